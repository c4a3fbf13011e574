//! The agents of a session. Each has a context of its own.

use serde::Deserialize;
use serde::Serialize;

/// The agent that an event is about. The default is the main agent.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub id: AgentId,
    /// A subagent's type, if its harness names one.
    pub kind: Option<String>,
}

/// Tells the agents of one session apart. It is stored as a subagent's id, or as empty text for the main agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum AgentId {
    #[default]
    Main,
    Subagent(String),
}

impl Agent {
    pub fn subagent(id: String, kind: Option<String>) -> Self {
        Self { id: AgentId::Subagent(id), kind }
    }

    pub fn is_main(&self) -> bool {
        self.id == AgentId::Main
    }
}

impl AgentId {
    /// The harness's id of a subagent. The main agent has none.
    pub fn of_subagent(&self) -> Option<&str> {
        if let Self::Subagent(id) = self { Some(id) } else { None }
    }
}

impl From<String> for AgentId {
    fn from(id: String) -> Self {
        if id.is_empty() { Self::Main } else { Self::Subagent(id) }
    }
}

impl From<AgentId> for String {
    fn from(id: AgentId) -> Self {
        id.of_subagent().unwrap_or_default().to_owned()
    }
}
