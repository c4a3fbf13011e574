//! The section "Filters" of `LANGUAGE.md`: `scope`, `exclude` and `keys`.

use super::Word;
use super::pattern::{Pattern, Text};

/// The patterns of `scope` and `exclude`. A flat `scope` is held as one group.
#[derive(Clone, Default, PartialEq)]
pub struct PatternFilter {
    pub scope: Vec<Vec<Pattern>>,
    pub exclude: Vec<Pattern>,
}

/// The value of `keys`: the lists that choose what `match`, `scope` and `exclude` read.
#[derive(Clone, Default, PartialEq)]
pub struct Keys {
    pub matches: Vec<Word>,
    pub scope: Vec<Word>,
    pub exclude: Vec<Word>,
}

/// The filters of a doc, of an entry of `rules`, or of a source's defaults.
#[derive(Clone, Default, PartialEq)]
pub struct Filters {
    pub pattern_filter: PatternFilter,
    pub keys: Keys,
}

impl Keys {
    pub const NONE: Self = Self { matches: Vec::new(), scope: Vec::new(), exclude: Vec::new() };
}

impl Filters {
    pub const NONE: Self =
        Self { pattern_filter: PatternFilter { scope: Vec::new(), exclude: Vec::new() }, keys: Keys::NONE };
}

impl PatternFilter {
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.scope.iter().flatten().chain(&self.exclude)
    }

    /// Whether the filter accepts these texts alone, which are a prompt, the written text or a response.
    pub fn accepts(&self, texts: &[Text]) -> bool {
        let is_met = |pattern: &Pattern| texts.iter().any(|text| pattern.is_in(text));
        self.scope.iter().all(|group| group.iter().any(is_met)) && !self.exclude.iter().any(is_met)
    }

    pub fn over(&self, under: &Self) -> Self {
        Self {
            scope: own_or(&self.scope, &under.scope).to_vec(),
            exclude: own_or(&self.exclude, &under.exclude).to_vec(),
        }
    }
}

pub fn own_or<'a, T>(own: &'a [T], default: &'a [T]) -> &'a [T] {
    if own.is_empty() { default } else { own }
}

/// Whether an operator reads a key, given its own list, the default list, and whether it would without either.
pub fn reads(own: &[Word], default: &[Word], key: Word, built_in: bool) -> bool {
    let replaces = |list: &[Word]| !list.is_empty() && !list.iter().any(|name| name.starts_with('-'));
    let drops = |list: &[Word]| list.iter().any(|name| name.strip_prefix('-') == Some(key));
    if replaces(own) {
        own.contains(&key)
    } else if replaces(default) {
        own.contains(&key) || (default.contains(&key) && !drops(own))
    } else {
        own.contains(&key) || default.contains(&key) || (built_in && !drops(own) && !drops(default))
    }
}
