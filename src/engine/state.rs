//! What a session remembers between runs of the hook.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::cadence::Record;
use super::handoff::Handoff;
use super::open_calls::OpenCalls;
use super::outbox::Outbox;
use super::wrap_up::WrapUp;
use super::zone_state::ZoneState;
use super::{Outcome, Verdict};
use crate::event::{AgentId, Event, EventId, EventKind};

/// The runs of the hook for one event start together, so a decision need not be kept for long.
const DECISION_SECONDS: u64 = 60;
const DECISIONS_KEPT: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// The session's id and its last folder, for `status`.
    pub session: String,
    pub folder: String,
    pub trace: Trace,
    /// By agent id: the model, and the window that its harness reports for it.
    pub models: BTreeMap<AgentId, (String, u64)>,
    /// By agent id.
    #[serde(rename = "watches")]
    pub zones: BTreeMap<AgentId, ZoneState>,
    pub wrap_up: WrapUp,
    pub handoff: Handoff,
    /// By agent id. That of the main agent is empty.
    pub contexts: BTreeMap<AgentId, Context>,
    #[serde(skip_serializing_if = "OpenCalls::is_empty")]
    pub(super) open_calls: OpenCalls,
    /// Hashes of what the user has been told once.
    told: BTreeSet<u64>,
    /// Oldest first.
    decisions: Vec<Decision>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    pub turn: u64,
    /// By the doc's key.
    pub records: BTreeMap<String, Record>,
    pub outbox: Outbox,
}

/// What `doctor` needs to find the main agent's last delivery again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    pub harness: String,
    pub transcript: Option<PathBuf>,
    /// The tag that ended the last doc, and when that went out.
    pub tag: String,
    pub at: u64,
    /// Whether a turn has ended since.
    pub is_settled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    id: EventId,
    at: u64,
    pub verdict: Verdict,
    /// Labels.
    pub selected: Vec<String>,
}

impl State {
    pub fn identify(&mut self, event: &Event, model: Option<(String, u64)>) {
        (self.session, self.folder) = (event.session.clone(), event.cwd.to_string_lossy().into_owned());
        self.models.extend(model.map(|model| (event.agent.id.clone(), model)));
    }

    /// Whether text is waiting in the outbox of this agent's context.
    pub fn owes_text(&self, agent: &AgentId) -> bool {
        self.contexts.get(agent).is_some_and(|context| !context.outbox.is_empty())
    }

    /// The decision that another run has made on this very event.
    pub fn decision_on(&self, event: &Event, now: u64) -> Option<&Decision> {
        self.decisions.iter().find(|decision| Some(&decision.id) == event.id.as_ref() && decision.is_recent(now))
    }

    /// Whether an earlier event of this call has just been decided.
    pub fn has_seen(&self, event: &Event, now: u64) -> bool {
        let call = event.id.as_ref().map(|id| &id.name);
        self.decisions.iter().any(|decision| Some(&decision.id.name) == call && decision.is_recent(now))
    }

    /// The decision on the first report of a call that is reported twice.
    pub fn parent_of(&self, event: &Event) -> Option<&Decision> {
        let EventKind::Before(call) = &event.kind else { return None };
        self.decisions.iter().rfind(|decision| Some(&decision.id.name) == call.parent.as_ref())
    }

    pub fn remember(&mut self, event: &Event, now: u64, outcome: &Outcome<'_>) {
        let Some(id) = event.id.clone() else { return };
        let selected = outcome.selected.iter().map(|(hit, _)| hit.doc.label.clone()).collect();
        self.decisions.retain(|decision| decision.is_recent(now));
        self.decisions.push(Decision { id, at: now, verdict: outcome.verdict.clone(), selected });
        self.decisions.drain(..self.decisions.len().saturating_sub(DECISIONS_KEPT));
    }

    /// Forgets what a context has been given. The main agent takes its subagents with it.
    pub fn compact(&mut self, agent: &AgentId) {
        self.contexts.retain(|id, _| *agent != AgentId::Main && id != agent);
        if *agent == AgentId::Main {
            self.wrap_up.rearm();
        }
        // The start that follows each compaction looks like the one before it.
        self.decisions.clear();
    }

    /// Whether the user has yet to hear this in this session. From now on they have.
    pub fn first_telling(&mut self, message: &str) -> bool {
        self.told.insert(crate::text::hash(message))
    }
}

impl Trace {
    /// `text` is what an event of the main agent has given the model.
    pub fn follow(&mut self, kind: &EventKind, text: &str, now: u64) {
        self.is_settled |= matches!(kind, EventKind::Stop { .. });
        if let Some(tag) = super::outbox::last_tag(text) {
            (self.tag, self.at, self.is_settled) = (tag.to_owned(), now, false);
        }
    }
}

impl Decision {
    fn is_recent(&self, now: u64) -> bool {
        now.abs_diff(self.at) <= DECISION_SECONDS
    }
}
