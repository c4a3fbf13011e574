//! A doc and its keys, from the sections "Kinds of doc" and "Keys" of `LANGUAGE.md`.

use super::Word;
use super::disk::Access;
use super::filter::{Filters, PatternFilter};
use super::pattern::Pattern;
use crate::cadence::settings::Layer;
use crate::terms::Enforce;

/// The folder of docs and config that a doc comes from. The variants stand in the order in which docs sort.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    User,
    #[default]
    Project,
}

/// The kind of a doc, which follows from where it is kept and decides what can select it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DocKind {
    #[default]
    Routed,
    Mcp,
    Session,
    Skill,
}

/// An entry of `rules`.
#[derive(Clone)]
pub struct Rule {
    pub pattern: Pattern,
    pub filters: Filters,
    pub rank: Option<i32>,
}

/// A doc, or a skill's entry, with its header already parsed. An empty list stands for an absent key.
#[derive(Clone, Default)]
pub struct Doc {
    pub root: Root,
    pub kind: DocKind,
    /// The path within the kind's folder without `.md`, or the skill's name.
    pub name: Word,
    pub blank: bool,
    pub unknown_key: bool,
    pub never: bool,
    pub matches: Vec<Pattern>,
    pub rules: Vec<Rule>,
    pub paths: Vec<Word>,
    pub prompt: Vec<Pattern>,
    pub servers: Vec<Word>,
    pub tool: Vec<Word>,
    pub filters: Filters,
    pub access: Vec<Word>,
    pub content: Option<PatternFilter>,
    pub response: Option<PatternFilter>,
    pub category: Vec<Vec<Word>>,
    pub rank: Option<i32>,
    pub zone: Option<Word>,
    pub cadence: Layer,
    pub watch: Option<bool>,
}

impl Doc {
    /// Whether the keys go together. Only a routed doc can be invalid, since other docs ignore a bad key.
    pub fn is_valid(&self) -> bool {
        let has_rules = !self.rules.is_empty();
        let has_trigger = has_rules
            || !(self.matches.is_empty() && self.paths.is_empty() && self.prompt.is_empty() && self.tool.is_empty());
        let is_filtered = self.filters.pattern_filter.patterns().next().is_some();
        let narrowing = || self.content.iter().chain(&self.response).flat_map(PatternFilter::patterns);
        let mistakes = [
            self.unknown_key,
            narrowing().chain(&self.prompt).any(|pattern| !pattern.reads_text()),
            has_trigger == self.never,
            has_rules && (!self.matches.is_empty() || is_filtered),
            !self.access.is_empty() && self.paths.is_empty(),
            self.tool.contains(&"*") && !is_filtered && narrowing().next().is_none(),
            self.response.is_some() && self.cadence.enforce.is_some_and(|enforce| enforce != Enforce::False),
        ];
        self.kind != DocKind::Routed || !mistakes.contains(&true)
    }

    pub fn admits(&self, access: Access) -> bool {
        let names: &[Word] = match access {
            Access::Named => &[],
            Access::Read => &["read"],
            Access::Create => &["create", "write"],
            Access::Modify => &["modify", "write"],
            Access::Delete => &["delete", "write"],
        };
        self.access.is_empty() || self.access.iter().any(|name| names.contains(name))
    }
}
