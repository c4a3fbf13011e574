//! What a harness tells us, in terms that belong to none of them.

mod agent;
pub mod usage;
pub mod usage_state;

use std::path::PathBuf;

pub use agent::{Agent, AgentId};
use serde_json::Value as Json;

#[derive(Clone, Debug)]
pub struct Event {
    pub session: String,
    pub agent: Agent,
    pub cwd: PathBuf,
    /// Set if another run of the hook can be told to be about this very event.
    pub id: Option<EventId>,
    pub kind: EventKind,
    pub channel: Channel,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct EventId {
    /// The harness's id of the call or the prompt.
    pub name: String,
    /// A hash of the whole payload.
    pub fingerprint: u64,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    /// A context begins or is taken up again: a session or a subagent.
    Start,
    /// The user's words.
    Prompt(String),
    /// A tool is about to run.
    Before(Call),
    /// A tool has answered, or failed.
    After(Call, Json),
    /// The context is about to be replaced by a summary.
    Compact,
    /// A chance to read the context's usage again, and to reach the model.
    UsageCheck,
    /// The agent wants to end its turn. It is `busy` while tasks run in the background.
    Stop { busy: bool },
    /// Nothing to decide, though perhaps a chance to reach the model.
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub tool: String,
    /// Other names that docs know this tool by.
    pub aliases: Vec<String>,
    pub input: Json,
    pub action: Action,
    /// Where its shell command starts, if not in the event's folder.
    pub folder: Option<String>,
    /// The id of the call that this one is a second report of.
    pub parent: Option<String>,
}

/// What a tool does with its parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Read,
    Write,
    Patch,
    Delete,
    /// It starts a subagent.
    Spawn,
}

/// What the reply to an event can carry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Channel {
    /// Room for text that the model reads. `None` if the event cannot reach it.
    pub context: Option<Cap>,
    /// Up to this many bytes wait for the call's answer, where the harness keeps text longer.
    pub deferred: usize,
    /// Room for the reason of a refusal.
    pub reason: Option<Cap>,
    /// Whether the model may never be shown that reason.
    pub reason_hidden: bool,
    /// Whether the harness can put a call to the user.
    pub can_ask: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cap {
    pub size: usize,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Utf16,
    Bytes,
}

impl Measure {
    pub fn of_char(self, c: char) -> usize {
        match self {
            Self::Utf16 => c.len_utf16(),
            Self::Bytes => c.len_utf8(),
        }
    }

    pub fn of(self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { text.chars().map(|c| self.of_char(c)).sum() }
    }
}

impl EventKind {
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Before(call) | Self::After(call, _) => Some(call),
            _ => None,
        }
    }
}
