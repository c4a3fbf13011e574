//! Decides `added`, `removed` and `contains`, which compare what a call writes with what was there.

use std::collections::HashMap;
use std::path::Path;

use super::evidence::Rejection;
use super::matcher::Matcher;
use super::world::World;
use crate::facts::values::Value;
use crate::lang::pattern::Test;
use crate::lang::rule::PatternFilter;
use crate::lang::{Key, Pattern};
use crate::limits::{CONTAINS_BYTES, PAYLOAD_BYTES};

fn count(pattern: &Pattern, texts: &[&Value<'_>]) -> usize {
    let in_one = |text: &&Value<'_>| match &pattern.test {
        Test::Text(wanted) => text.folded().matches(wanted).count(),
        Test::Regex(regex) => regex.count_in(&text.text, text.folded()),
        _ => 0,
    };
    texts.iter().map(in_one).sum()
}

/// The lines that `texts` have more often than `others`.
fn own_lines(texts: &[&Value<'_>], others: &[&Value<'_>]) -> String {
    let mut spare = HashMap::<&str, usize>::new();
    others.iter().flat_map(|it| it.text.lines()).for_each(|line| *spare.entry(line).or_default() += 1);
    let is_own = |line: &&str| spare.get_mut(*line).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
    texts.iter().flat_map(|it| it.text.lines()).filter(is_own).flat_map(|line| [line, "\n"]).collect()
}

/// Tests the filter of one of the three keys on one file or, without a file, on all that the call touches.
pub fn check<'a>(
    (key, filter): &'a (Key, PatternFilter),
    matcher: Matcher<'a>,
    file: Option<&Path>,
    world: &dyn World,
) -> Result<(), Rejection<'a>> {
    let facts = matcher.facts;
    let read = |path: &Path, limit| Some(Value::new("file", world.text(path, limit)?));
    let on_disk: Vec<_> = match (key, file) {
        (Key::Contains, Some(file)) => Vec::from_iter(read(file, CONTAINS_BYTES)),
        (Key::Contains, None) => {
            facts.touched.iter().filter_map(|it| read(it.paths.first()?, CONTAINS_BYTES)).collect()
        }
        _ => {
            let overwritten = facts.overwritten.iter().filter(|path| file.is_none_or(|file| file == *path));
            overwritten.filter_map(|path| read(path, PAYLOAD_BYTES)).collect()
        }
    };
    let (new, old) = (facts.written.reaching(file), [facts.replaced.reaching(file), on_disk.iter().collect()].concat());
    let (more, fewer) = match key {
        Key::Added => (new, old),
        Key::Removed => (old, new),
        _ => (on_disk.iter().collect(), Vec::new()),
    };
    let is_unmet = |group: &&Vec<Pattern>| group.iter().all(|pattern| count(pattern, &more) <= count(pattern, &fewer));
    if let Some(group) = filter.scope.iter().find(is_unmet) {
        return Err(Rejection::Unmet(*key, group));
    }
    let lines = (!filter.exclude.is_empty()).then(|| Value::new("lines", own_lines(&more, &fewer)));
    let excluded = filter.exclude.iter().find(|pattern| count(pattern, &Vec::from_iter(&lines)) > 0);
    excluded.map_or(Ok(()), |pattern| Err(Rejection::Excluded(*key, pattern, "")))
}
