//! Events as selection sees them, and the key `category`, which asks who is acting.

use super::Word;
use super::call::Facts;
use super::pattern::Text;

/// One report from the harness: what happens, and in which agent.
#[derive(Clone)]
pub struct Event {
    pub moment: Moment,
    pub agent: Agent,
}

/// The kinds of event, each with its facts. A batch, a stop and a compaction select no docs.
#[derive(Clone)]
pub enum Moment {
    /// The start of a session or a subagent, which may be that of an earlier session that is resumed.
    Start {
        resumes: bool,
    },
    Prompt(Text),
    /// A call that is about to be made.
    Before(Facts),
    /// A call that has answered, with the strings of its response.
    After(Facts, Vec<Text>),
    /// The end of a group of calls.
    Batch,
    /// The end of an agent's turn.
    Stop {
        has_background_tasks: bool,
    },
    Compaction,
}

/// Whether an agent is the main one or a subagent.
#[derive(Clone, Copy, Default)]
pub enum Role {
    #[default]
    Main,
    /// A subagent, with its type if that is known.
    Subagent(Option<Word>),
}

/// What `category` can ask of an agent: its role, and the free names in `CTXROUTE_CATEGORIES`.
#[derive(Clone, Default)]
pub struct Agent {
    pub role: Role,
    pub free_names: Vec<Word>,
}

impl Agent {
    /// Whether the agent carries a name. It is `None` for a `type:` name if the subagent's type is unknown.
    fn carries(&self, name: &str) -> Option<bool> {
        match (self.role, name.strip_prefix("type:")) {
            (Role::Subagent(own), Some(wanted)) => own.map(|own| own == wanted),
            (Role::Subagent(_), None) => Some(name == "role:subagent" || self.free_names.contains(&name)),
            (Role::Main, _) => Some(name == "role:main" || self.free_names.contains(&name)),
        }
    }

    pub fn passes(&self, list: &[Word]) -> bool {
        let plain = || list.iter().filter(|name| !name.starts_with('-'));
        let mut dashed = list.iter().filter_map(|name| name.strip_prefix('-'));
        (plain().next().is_none() || plain().any(|name| self.carries(name) == Some(true)))
            && dashed.all(|name| self.carries(name) == Some(false))
    }
}

pub fn has_free_name(lists: &[Vec<Word>]) -> bool {
    lists.iter().flatten().any(|name| !name.contains("role:") && !name.contains("type:"))
}
