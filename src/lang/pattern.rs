//! Patterns: the leaves of every trigger and filter.

use serde::{Deserialize, Serialize};

use super::node::Node;
use super::value::Lower;
use super::{Diagnostic, Span};
use crate::text::fold;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    /// As the author wrote it, for messages.
    pub written: String,
    pub span: Span,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test {
    /// A substring, folded.
    Text(String),
}

impl Pattern {
    /// Folded texts, one of which is in everything that this pattern matches.
    pub fn needles(&self) -> Option<Vec<String>> {
        match &self.test {
            Test::Text(text) => Some(vec![text.clone()]),
        }
    }

    /// Whether the pattern is about git itself, so that the git rule leaves it alone.
    pub fn survives_git(&self) -> bool {
        match &self.test {
            Test::Text(text) => text.starts_with("git "),
        }
    }
}

impl Lower for Pattern {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let written = node.text()?;
        Ok(Self { written: written.to_owned(), span: node.span, test: Test::Text(fold(written)) })
    }
}
