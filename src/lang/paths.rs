//! The `paths` trigger, and the `access` key that narrows it.

use serde::{Deserialize, Serialize};

use super::glob::{Dialect, Glob};
use super::node::{Node, Value};
use super::pattern::{self, PatternError, Prefix, Rule, split_prefix};
use super::value::{Lower, word};
use super::{Diagnostic, Span};

/// One glob of `paths`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathGlob {
    pub written: String,
    pub span: Span,
    /// Whether it starts with `!`, and so leaves out paths that the other globs match.
    pub negated: bool,
    pub glob: Glob,
}

words! {
    /// What a call does to a path.
    Access {
        /// The call only names the path, as `ls` does.
        Name = "name",
        Read = "read",
        Create = "create",
        Modify = "modify",
        Delete = "delete",
    }
}

impl Access {
    pub fn changes(self) -> bool {
        !matches!(self, Self::Name | Self::Read)
    }
}

words! {
    /// A value of `access`. `write` stands for every [`Access`] that changes a path.
    AccessWord {
        Read = "read",
        Create = "create",
        Modify = "modify",
        Delete = "delete",
        Write = "write",
    }
}

impl Lower for AccessWord {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        word(node)
    }
}

impl AccessWord {
    pub fn covers(self, access: Access) -> bool {
        use crate::words::Word;
        self.word() == access.word() || (self == Self::Write && access.changes())
    }
}

/// Splits the value of `paths` into its globs, each with the node that it is in. A single text is split at its commas,
/// but the items of a list are not.
pub fn written(node: &Node) -> Result<Vec<(&Node, &str)>, Diagnostic> {
    if let Value::List(items) = &node.value {
        return items.iter().map(|item| Ok((item, item.text()?))).collect();
    }
    let listed = pattern::parse(Rule::globs, node.text()?).into_iter().flatten();
    Ok(listed
        .map(|glob| (node, glob.as_str().trim().trim_matches(['"', '\''])))
        .filter(|(_, glob)| !glob.is_empty())
        .collect())
}

impl PathGlob {
    /// Parses one glob. `written` must be a slice of the node's text, so that an error can point at it.
    pub fn parse(node: &Node, written: &str, dialect: Dialect) -> Result<Self, Diagnostic> {
        let positive = written.strip_prefix('!');
        let (prefix, body) = split_prefix(positive.unwrap_or(written));
        let glob = match prefix {
            _ if body.is_empty() => Err(PatternError::new(0, "it is empty")),
            None | Some(Prefix::Glob) => Glob::parse(body, dialect),
            Some(other) => Err(PatternError {
                help: Some("other kinds of pattern go under `match`"),
                ..PatternError::new(0, format!("`{other}:` is no glob"))
            }),
        };
        let glob = glob.map_err(|error| error.in_node(node, "glob", body))?;
        Ok(Self { written: written.to_owned(), span: node.span_of(written), negated: positive.is_some(), glob })
    }
}

/// The value of `paths`.
#[derive(Clone, Debug, Default)]
pub struct Paths(pub Vec<PathGlob>);

impl Lower for Paths {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        match written(node)? {
            globs if globs.is_empty() => Err(node.bad("there is no glob")),
            globs => globs
                .into_iter()
                .map(|(node, glob)| PathGlob::parse(node, glob, Dialect::OWN))
                .collect::<Result<_, _>>()
                .map(Self),
        }
    }
}
