//! Checks the active sessions: their state files, their usage, and whether delivered docs reach their transcripts.

use std::io::{BufRead, BufReader};

use serde::Serialize;

use super::{Code, Finding, on_path, storage};
use crate::engine::state::Trace;
use crate::event::AgentId;
use crate::harness::{self, Capability};
use crate::platform;
use crate::store::session;
use crate::workspace::Workspace;

/// How long a harness may take to write a delivery to its transcript, if the turn does not end sooner.
const SETTLING_SECONDS: u64 = 120;

words! {
    /// Whether the last delivered doc shows up in the session's transcript, which proves that the harness passed it on.
    Canary {
        Alive = "alive",
        Dead = "dead",
        /// Nothing was delivered, it is too early to tell, or there is no transcript.
        Undecidable = "undecidable",
    }
}

/// An active session as the report lists it, with the usage of its main agent.
#[derive(Serialize)]
pub struct Session {
    pub session: String,
    pub harness: String,
    pub cwd: String,
    pub zone: String,
    pub tokens: Option<u64>,
    pub percent: Option<u64>,
    pub canary: Canary,
}

pub fn examine(workspace: &Workspace, findings: &mut Vec<Finding>) -> Vec<Session> {
    let mut sessions = Vec::new();
    for file in session::active(workspace.state_dir()) {
        if let Some(error) = file.lock().err().filter(|error| error.kind() == std::io::ErrorKind::TimedOut) {
            let message = format!("{} cannot be locked, so docs repeat: {error}", file.path.display());
            findings.push(Finding::new(Code::StateLocked, message, on_path("rm", &file.path.with_extension("lock"))));
        }
        let mut state = match file.read() {
            Ok(state) => state,
            Err(error) => {
                findings.push(storage::unreadable(&file.path, &error));
                continue;
            }
        };
        let (zone_state, canary) = (state.zones.remove(&AgentId::Main).unwrap_or_default(), canary(&state.trace));
        let Trace { harness, tag, transcript, .. } = state.trace;
        if let (Canary::Dead, Some(transcript)) = (canary, transcript) {
            let message = format!(
                "session {} was given `{tag}]`, and {} does not have it; if a new session shows the same, this version of the harness drops a hook's text",
                state.session,
                transcript.display()
            );
            findings.push(Finding::new(
                Code::CanaryDead,
                message,
                format!(
                    "{}  # start a new session, and run `ctxroute doctor` after it has had a doc",
                    harness::find(&harness).map_or("", |it| it.profile().program)
                ),
            ));
        }
        let (tokens, percent) = (zone_state.usage.tokens(), zone_state.shown_usage().percent());
        sessions.push(Session {
            session: state.session,
            harness,
            cwd: state.folder,
            zone: zone_state.zone,
            tokens,
            percent,
            canary,
        });
    }
    sessions.sort_by(|a, b| (&a.cwd, &a.session).cmp(&(&b.cwd, &b.session)));
    sessions
}

/// Searches the transcript for the source tag that ended the last delivered doc.
fn canary(trace: &Trace) -> Canary {
    let is_kept = harness::find(&trace.harness).is_some_and(|harness| harness.profile().has(Capability::Transcript));
    let transcript = trace.transcript.as_ref().filter(|_| is_kept && !trace.tag.is_empty());
    let Some((file, _)) = transcript.and_then(|path| platform::open(path).ok()) else { return Canary::Undecidable };
    // Search only for the tag's plain start, because JSON may escape other characters in several ways.
    let needle =
        trace.tag.split(|c: char| !c.is_ascii_alphanumeric() && !"[: ._-/".contains(c)).next().unwrap_or_default();
    let finder = memchr::memmem::Finder::new(needle);
    match BufReader::new(file).split(b'\n').map_while(Result::ok).any(|line| finder.find(&line).is_some()) {
        true => Canary::Alive,
        false if trace.is_settled || platform::now().as_secs() > trace.at + SETTLING_SECONDS => Canary::Dead,
        false => Canary::Undecidable,
    }
}
