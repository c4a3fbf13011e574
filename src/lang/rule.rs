//! The rule IR: what a header means, with every value checked.

use serde::{Deserialize, Serialize};

use super::category::Category;
use super::keys::Keys;
use super::paths::{AccessWord, PathGlob};
use super::pattern::longest_literal;
use super::{Pattern, Span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The entries of `rules`, or one rule for each pattern of `match`.
    pub rules: Vec<Rule>,
    pub paths: Vec<PathGlob>,
    /// Empty admits all.
    pub access: Vec<AccessWord>,
    pub prompt: Vec<Pattern>,
    pub tools: Vec<Name>,
    /// Only a skill has these.
    pub servers: Vec<Name>,
    pub filters: Filters,
    pub content: Option<PatternFilter>,
    /// The mildest zone in which the doc is selected.
    pub zone: Option<Name>,
    pub description: Option<String>,
    pub rank: Option<f64>,
    /// `inject: never`.
    pub silent: bool,
    pub options: DocOptions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub pattern: Pattern,
    /// The filters of a `rules` entry. A pattern of `match` has the header's instead.
    pub filters: Option<Filters>,
    pub rank: Option<f64>,
}

/// The name of a tool or an MCP server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// `scope` and `exclude`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PatternFilter {
    /// Every group needs one of its patterns. A flat list is one group.
    pub scope: Vec<Vec<Pattern>>,
    pub exclude: Vec<Pattern>,
}

impl PatternFilter {
    pub fn is_empty(&self) -> bool {
        self.scope.is_empty() && self.exclude.is_empty()
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.scope.iter().flatten().chain(&self.exclude)
    }
}

/// A sieve over the parameters of a call, and the parameters that each operator reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Filters {
    pub filter: PatternFilter,
    pub keys: Option<Keys>,
}

/// The keys that fall back to the config when a doc leaves them out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DocOptions {
    pub mode: Option<Mode>,
    pub threshold: Option<u64>,
    pub unit: Option<Unit>,
    pub enforce: Option<Enforce>,
    pub category: Option<Category>,
    pub response: Option<PatternFilter>,
}

words! {
    Mode {
        /// Every time.
        Dumb = "dumb",
        /// Once in a context.
        Once = "once",
        /// Again after it has gone unselected for a while.
        Smart = "smart",
    }
}

words! {
    /// What the distance of a `smart` doc counts.
    Unit {
        Tool = "tool",
        Turn = "turn",
        /// The growth of the context since the doc was delivered.
        Token = "token",
    }
}

words! {
    Enforce {
        Off = "false",
        /// Refuse the call that delivers the doc, and let the next one pass.
        Due = "true",
        /// Refuse every call that selects the doc.
        Always = "always",
        /// Put every such call to the user.
        Ask = "ask",
    }
}

impl Rule {
    pub fn of_match(pattern: Pattern) -> Self {
        Self { pattern, filters: None, rank: None }
    }
}

impl Header {
    /// Folded texts, one of which is in every event that can trigger this doc. An empty one is in all.
    pub fn needles(&self) -> Vec<String> {
        let of_rule = |rule: &Rule| {
            let keys = rule.filters.as_ref().and_then(|filters| filters.keys.as_ref()).or(self.filters.keys.as_ref());
            if keys.is_some_and(Keys::widens_match) { vec![String::new()] } else { rule.pattern.needles() }
        };
        let servers = self.servers.iter().filter_map(|name| name.text.split('/').next());
        (self.rules.iter().flat_map(of_rule))
            .chain(self.paths.iter().flat_map(|path| path.glob.needles()))
            .chain(self.prompt.iter().flat_map(Pattern::needles))
            .chain(self.tools.iter().map(|name| name.text.as_str()).chain(servers).map(longest_literal))
            .collect()
    }
}
