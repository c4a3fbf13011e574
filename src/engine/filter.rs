//! Tests patterns against facts, and applies `scope` and `exclude`.

use super::evidence::Objection;
use crate::event::values::Value;
use crate::lang::pattern::Test;
use crate::lang::{Key, Pattern};

/// The values that meet a pattern.
pub fn meeting<'a>(pattern: &Pattern, values: &[&'a Value<'a>]) -> Vec<&'a Value<'a>> {
    match &pattern.test {
        Test::Text(text) => values.iter().copied().filter(|value| value.folded().contains(text)).collect(),
    }
}

/// Each group of `scope` must be met. `key` is what an objection names.
pub fn scope<'a>(key: Key, groups: &'a [Vec<Pattern>], values: &[&'a Value<'a>]) -> Result<(), Objection<'a>> {
    match groups.iter().find(|group| group.iter().all(|pattern| meeting(pattern, values).is_empty())) {
        Some(group) => Err(Objection::Unmet(key, group)),
        None => Ok(()),
    }
}

/// No pattern of `exclude` may be.
pub fn exclude<'a>(key: Key, patterns: &'a [Pattern], values: &[&'a Value<'a>]) -> Result<(), Objection<'a>> {
    match patterns.iter().find_map(|pattern| Some((pattern, *meeting(pattern, values).first()?))) {
        Some((pattern, value)) => Err(Objection::Excluded(key, pattern, &value.text)),
        None => Ok(()),
    }
}
