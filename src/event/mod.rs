//! What a harness reports, in terms that belong to no one harness.

mod agent;
mod capabilities;
mod channel;
mod conversation;
pub mod usage;
pub mod usage_state;

pub use agent::{Agent, AgentId};
pub use capabilities::{Capabilities, RestartMethod};
pub use channel::{Cap, Channel, Measure};
pub use conversation::{Continuity, ModelReply, Rewind};

use std::path::PathBuf;

use serde::Deserialize;
use serde::Serialize;
use serde_json::Value as Json;

/// One report from the harness.
#[derive(Clone, Debug, Default)]
pub struct Event {
    pub session: String,
    pub agent: Agent,
    pub cwd: PathBuf,
    /// Lets another run of the hook recognise this same event. It is `None` if the payload has no id for that.
    pub id: Option<EventId>,
    /// The harness's id of the prompt that the event belongs to.
    pub turn: Option<String>,
    pub kind: EventKind,
    pub channel: Channel,
    /// The paths that the user has attached to a prompt, as they were typed. Some may name no file.
    pub attachments: Vec<String>,
    /// Whether the user has taken the conversation back to an earlier point since the last event.
    pub rewind: Rewind,
    /// Whether the engine has inferred this event from another. The harness then takes no reply to it.
    pub is_implied: bool,
}

/// What two runs of the hook have in common when the harness has sent one event to both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventId {
    /// The harness's id of the call or the prompt.
    pub name: String,
    /// A hash of the whole payload.
    pub fingerprint: u64,
}

/// What has happened, or is about to.
#[derive(Clone, Debug, Default)]
pub enum EventKind {
    /// The context of a session or a subagent begins, or is taken up again.
    Start(Beginning),
    /// The user has sent these words.
    Prompt(String),
    /// A tool is about to run.
    Before(Call),
    /// A tool has answered, with this response. The call's status says whether it has succeeded.
    After(Call, Json),
    /// A tool has failed, with this error.
    Failure(Call, Json),
    /// The context is about to be replaced by a summary. It is `automatic` if the harness began that by itself.
    Compact { automatic: bool },
    /// The calls of one reply have ended. This is a chance to read the context's usage again, and to reach the model.
    BatchEnd,
    /// The agent wants to end its turn with `reply`. It is `busy` while tasks run in the background.
    Stop { busy: bool, reply: String },
    /// There is nothing to decide, though the event may be a chance to reach the model.
    #[default]
    Other,
}

/// Why a context starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beginning {
    /// The harness was started. Some harnesses also report a new session in the same terminal this way.
    Fresh,
    /// The session before it, in the same terminal, was cleared.
    Cleared,
    /// The session was resumed, forked or compacted.
    Continued,
    /// The user has taken the conversation back to an earlier point, and what it still holds is not known.
    Rewound,
}

/// One use of a tool.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// The harness's id of the call, which is the same before and after it runs.
    pub id: Option<String>,
    pub tool: String,
    /// Other names that docs know this tool by.
    pub aliases: Vec<String>,
    pub input: Json,
    pub action: Action,
    /// Whether it is one of the harness's own tools that ctxroute knows.
    pub is_built_in: bool,
    /// The folder in which its shell command starts, if that is not the event's folder.
    pub folder: Option<String>,
    /// The files that it deletes, if it is a writing tool that can do that too.
    pub deleted: Vec<String>,
    /// If the harness reports one call twice and this is the second report, the id of the first.
    pub parent: Option<String>,
    pub status: Status,
}

/// How a call has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// It has not ended yet, or the harness does not say how.
    #[default]
    Unknown,
    Succeeded,
    Failed,
    /// It has answered, and its command goes on in the background.
    Running,
}

impl Status {
    pub fn of(has_succeeded: bool) -> Self {
        if has_succeeded { Self::Succeeded } else { Self::Failed }
    }
}

/// What a tool does with the paths among its parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Read,
    Write,
    Patch,
    Delete,
    /// The tool starts a subagent.
    Spawn,
}

impl EventKind {
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Before(call) | Self::After(call, _) | Self::Failure(call, _) => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Before(call) | Self::After(call, _) | Self::Failure(call, _) => Some(call),
            _ => None,
        }
    }

    /// The answer or the error of a call that has ended.
    pub fn response(&self) -> Option<&Json> {
        if let Self::After(_, response) | Self::Failure(_, response) = self { Some(response) } else { None }
    }

    /// Whether this is the end of a call, be it a success or a failure.
    pub fn ends_call(&self) -> bool {
        self.response().is_some()
    }
}
