//! The order of delivery: by source, then rank, then root, then by an order that each source defines.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::evidence::Hit;
use super::trigger::mcp_levels;
use super::{Catalog, Origin};
use crate::config::Source;
use crate::facts::Facts;

/// Compares two ranks. A lower rank comes first, and a doc without one comes last.
pub fn by_rank(a: Option<f64>, b: Option<f64>) -> Ordering {
    a.unwrap_or(f64::INFINITY).total_cmp(&b.unwrap_or(f64::INFINITY))
}

pub fn sort(catalog: &Catalog, facts: &Facts<'_>, hits: &mut [Hit<'_>]) {
    hits.sort_by(|a, b| {
        (a.source.cmp(&b.source))
            .then(by_rank(a.rank, b.rank))
            .then(a.doc.root.cmp(&b.doc.root))
            .then_with(|| within_source(catalog, facts, a, b))
            .then(a.doc.label.cmp(&b.doc.label))
    });
}

fn within_source(catalog: &Catalog, facts: &Facts<'_>, a: &Hit<'_>, b: &Hit<'_>) -> Ordering {
    let (first, second) = (&a.doc.name, &b.doc.name);
    let level = |hit: &Hit<'_>| {
        let levels = mcp_levels(facts, &catalog.roots[hit.doc.root].settings);
        levels.iter().position(|level| level == hit.evidence.pattern)
    };
    let place = |hit: &Hit<'_>| {
        if let Origin::Skill(place) = hit.doc.origin { Some((hit.evidence.trigger, place)) } else { None }
    };
    match a.source {
        Source::File => first.encode_utf16().cmp(second.encode_utf16()),
        Source::Tool => first.split('/').cmp(second.split('/')),
        Source::Mcp => level(a).cmp(&level(b)),
        Source::Skill => place(a).cmp(&place(b)),
        Source::Session => alphabetical(first).cmp(alphabetical(second)),
    }
}

/// A key that sorts names as a dictionary does: punctuation first, and with no regard to case or accents.
fn alphabetical(name: &str) -> impl Iterator<Item = (usize, char)> {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let letters = name.nfd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase);
    letters.map(|c| (PUNCTUATION.find(c).unwrap_or(usize::MAX), c))
}
