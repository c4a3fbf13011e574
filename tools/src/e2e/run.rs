//! What a session showed: the model's requests, and what the harness told its user.

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

/// The conversation that a request belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Main,
    Subagent(String),
    /// The harness asks for the summary of a compaction.
    Compaction,
    /// A request that takes no step of the script, such as one for a title.
    Aside,
}

/// One request to the model.
#[derive(Clone)]
pub struct Request {
    pub lane: Lane,
    pub arrived: std::time::Instant,
    /// The request as it was sent.
    pub body: Value,
    /// Every string of the conversation, decoded, one after another.
    pub text: String,
    /// Names the request in a failure and in the sandbox's `requests.log`.
    pub(super) label: String,
}

impl Request {
    /// Fails unless `needle` is in the request exactly `times` times.
    pub fn has(&self, needle: &str, times: usize) -> Result<()> {
        let found = self.text.matches(needle).count();
        ensure!(found == times, "{} has `{needle}` {found} times, not {times}", self.label);
        Ok(())
    }
}

/// What the harness reported to its user.
#[derive(Default)]
pub struct Report {
    /// How often it asked for permission.
    pub permission_prompts: usize,
    /// How many hook runs it reported.
    pub hook_runs: usize,
    /// The reports of hooks that failed or wrote to stderr, and of settings that it disliked.
    pub hook_errors: Vec<String>,
}

/// A session that has ended.
pub struct Run {
    /// Every request, in order of arrival.
    pub requests: Vec<Request>,
    /// Empty for a session in a terminal, where the screen is the report.
    pub report: Report,
}

impl Run {
    /// The requests of one lane. Request `i` is the one that the lane's step `i` answered.
    pub fn lane(&self, lane: &Lane) -> Vec<&Request> {
        self.requests.iter().filter(|request| request.lane == *lane).collect()
    }

    /// The main agent's requests, which must be `N`.
    pub fn main<const N: usize>(&self) -> Result<[&Request; N]> {
        self.exactly(&Lane::Main)
    }

    /// A subagent's requests, which must be `N`.
    pub fn subagent<const N: usize>(&self, lane: &str) -> Result<[&Request; N]> {
        self.exactly(&Lane::Subagent(lane.into()))
    }

    /// The requests for the summary of a compaction, which must be `N`.
    pub fn compactions<const N: usize>(&self) -> Result<[&Request; N]> {
        self.exactly(&Lane::Compaction)
    }

    fn exactly<const N: usize>(&self, lane: &Lane) -> Result<[&Request; N]> {
        <[_; N]>::try_from(self.lane(lane)).map_err(|found| anyhow!("{lane:?} has {} requests, not {N}", found.len()))
    }
}
