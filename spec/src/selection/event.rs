//! What can happen, and who is acting: `category`.

use super::Word;
use super::call::Facts;
use super::pattern::Text;

pub struct Event {
    pub moment: Moment,
    pub agent: Agent,
}

pub enum Moment {
    /// Of a session or a subagent.
    Start,
    Prompt(Text),
    Before(Facts),
    /// With the strings of the response.
    After(Facts, Vec<Text>),
}

#[derive(Clone, Copy, Default)]
pub enum Role {
    #[default]
    Main,
    /// With its type, if that is known.
    Subagent(Option<Word>),
}

#[derive(Clone, Default)]
pub struct Agent {
    pub role: Role,
    pub free_names: Vec<Word>,
}

impl Agent {
    /// `None` if nobody can tell.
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
