//! The condition `when`, also spelled `category`, which limits a doc to certain agents, sessions or places.

use serde::{Deserialize, Serialize};

use super::Diagnostic;
use super::node::Node;
use super::value::{Lower, groups};
use crate::words::Word;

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
    /// A name such as `branch:main`: its kind, what follows the colon, and all of it. A session may also have it as a
    /// free name.
    Circumstance(Circumstance, String, String),
}

words! {
    /// A kind of name that asks about the place where a call is made.
    Circumstance {
        Branch = "branch",
        Checkout = "checkout",
        Exists = "exists",
        Variable = "env",
        Harness = "harness",
        Model = "model",
    }
}

impl Circumstance {
    fn takes(self, value: &str) -> bool {
        match self {
            Self::Checkout => ["primary", "linked"].contains(&value),
            Self::Exists => {
                !value.starts_with(['/', '~'])
                    && value.split(['/', '\\']).all(|part| !part.ends_with(':') && part != "..")
            }
            _ => true,
        }
    }

    /// Why a value is not what its author meant, if it is written in a way that only other keys understand.
    fn slip(self, value: &str) -> Option<String> {
        let name = if self == Self::Variable { value.split('=').next()? } else { value };
        match self {
            _ if name.contains(['|', '{', ',']) => Some(format!("write several names as `[{self}:a, {self}:b]`")),
            Self::Exists if name.contains('*') => Some("`exists:` takes a path, and no glob".into()),
            Self::Variable if name.starts_with('$') => Some("`env:` takes the variable's name without `$`".into()),
            _ => None,
        }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (kind, name) = match &self.name {
            Trait::Main => ("role:", "main"),
            Trait::Subagent => ("role:", "subagent"),
            Trait::Type(name) => ("type:", name.as_str()),
            Trait::Free(name) | Trait::Circumstance(_, _, name) => ("", name.as_str()),
        };
        write!(f, "{}{kind}{name}", if self.negated { "-" } else { "" })
    }
}

impl Category {
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.0.iter().flatten()
    }

    /// Whether it asks for something that a call can change, such as the branch.
    pub fn has_circumstance(&self) -> bool {
        self.terms().any(|term| matches!(term.name, Trait::Circumstance(..)))
    }

    pub fn has_free_name(&self) -> bool {
        self.terms().any(|term| matches!(term.name, Trait::Free(_)))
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
            _ => match Circumstance::parse(&fact).filter(|kind| !value.is_empty() && kind.takes(value)) {
                Some(kind) => Trait::Circumstance(kind, value.to_owned(), name.to_owned()),
                None => Trait::Free(name.to_owned()),
            },
        };
        Ok(Self { negated: typed.starts_with('-'), name })
    }
}

/// Lowers the value of `when`. Unlike `category`, it takes no name with a colon for a free one.
pub fn when(node: &Node) -> Result<Category, Diagnostic> {
    for item in node.items().iter().flat_map(Node::items) {
        let name = match Term::lower(item)?.name {
            Trait::Free(name) => name,
            Trait::Circumstance(kind, value, _) => match kind.slip(&value) {
                Some(why) => return Err(item.bad(why)),
                None => continue,
            },
            _ => continue,
        };
        let Some((kind, _)) = name.split_once(':') else { continue };
        return Err(match Circumstance::parse(kind) {
            Some(Circumstance::Checkout) => item.expected("`checkout:primary` or `checkout:linked`"),
            Some(Circumstance::Exists) => item.expected("`exists:` and a path within the doc's folder"),
            Some(kind) => item.bad(format!("nothing follows `{kind}:`")),
            None => item
                .bad(format!("`{kind}:` is no kind of name"))
                .help(format!("the kinds are `role`, `type`, {}", crate::words::listed(Circumstance::words()))),
        });
    }
    Category::lower(node)
}
