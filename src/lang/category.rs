//! The `category` condition, which limits a doc to certain agents or sessions.

use serde::{Deserialize, Serialize};

use super::Diagnostic;
use super::node::Node;
use super::value::{Lower, groups};

/// The value of `category`: groups of terms, all of which must pass. A group passes if none of its negated terms holds,
/// and if one of its other terms does or it has no others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Category(pub Vec<Vec<Term>>);

/// One name in `category`. A leading `-` negates it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub negated: bool,
    pub name: Trait,
}

/// What a name in `category` says of the agent or its session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trait {
    /// `role:main`: the agent is the main agent.
    Main,
    /// `role:subagent`: the agent is a subagent.
    Subagent,
    /// `type:NAME`: the agent is a subagent of this type.
    Type(String),
    /// A free name, which a session has if `CTXROUTE_CATEGORIES` lists it.
    Free(String),
}

impl Category {
    pub fn has_free_name(&self) -> bool {
        self.0.iter().flatten().any(|term| matches!(term.name, Trait::Free(_)))
    }
}

impl Lower for Category {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        groups(node).map(Self)
    }
}

impl Lower for Term {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let typed = node.text()?;
        let name = typed.strip_prefix('-').unwrap_or(typed);
        let (fact, value) =
            name.split_once(':').map_or((String::new(), name), |(fact, value)| (fact.to_lowercase(), value.trim()));
        let name = match fact.as_str() {
            "role" if value.eq_ignore_ascii_case("main") => Trait::Main,
            "role" if value.eq_ignore_ascii_case("subagent") => Trait::Subagent,
            "type" if !value.is_empty() => Trait::Type(value.to_owned()),
            _ if ["role", "type", "depth"].contains(&fact.as_str()) || name.is_empty() || name.starts_with('-') => {
                return Err(node.expected("`role:main`, `role:subagent`, `type:NAME` or a free name"));
            }
            _ => Trait::Free(name.to_owned()),
        };
        Ok(Self { negated: typed.starts_with('-'), name })
    }
}
