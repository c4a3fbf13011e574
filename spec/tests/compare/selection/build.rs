//! Short ways to write docs, and to list every combination of choices.

use ctxroute_spec::cadence::settings::Layer;
use ctxroute_spec::selection::doc::{Doc, DocKind, Rule};
use ctxroute_spec::selection::filter::{Filters, Keys, PatternFilter};
use ctxroute_spec::selection::pattern::{Pattern, Regex, Text};
use ctxroute_spec::selection::{RuleSet, Word};
use ctxroute_spec::terms::Enforce;

use crate::report::quick;

pub fn leak(text: String) -> Word {
    text.leak()
}

pub fn tier<T>(small: T, full: T) -> T {
    if quick() { small } else { full }
}

/// Returns every tuple of indices below `sizes` in which at most `most` are not 0.
pub fn tuples<const N: usize>(sizes: [usize; N], most: usize) -> Vec<[usize; N]> {
    (0..N).fold(vec![[0; N]], |tuples, axis| {
        let vary = |tuple: [usize; N]| {
            let may_vary = tuple.iter().filter(|&&index| index != 0).count() < most;
            (0..if may_vary { sizes[axis] } else { 1 }).map(move |index| {
                let mut tuple = tuple;
                tuple[axis] = index;
                tuple
            })
        };
        tuples.into_iter().flat_map(vary).collect()
    })
}

/// Returns every list of at most `longest` items, the empty one first.
pub fn lists<T: Clone>(items: &[T], longest: usize) -> Vec<Vec<T>> {
    let mut all = vec![Vec::new()];
    if longest > 0 {
        for rest in lists(items, longest - 1) {
            all.extend(items.iter().map(|item| [std::slice::from_ref(item), &rest].concat()));
        }
    }
    all
}

/// Splits a text at its blanks.
pub fn words(text: Word) -> Vec<Word> {
    text.split_whitespace().collect()
}

/// Reads one pattern by its prefix. What follows `re:` is taken as one literal.
pub fn pattern(text: Word) -> Pattern {
    match text.split_once(':') {
        Some(("re", literal)) => Pattern::Regex(Regex { literals: vec![literal], ..Regex::default() }),
        Some(("glob", glob)) => Pattern::Glob(glob),
        Some(("cmd", words)) => Pattern::Command(words),
        _ => Pattern::Text(Text::new(text)),
    }
}

/// Reads patterns that have commas between them.
pub fn patterns(text: Word) -> Vec<Pattern> {
    text.split_terminator(',').map(pattern).collect()
}

/// Reads a `scope`, whose groups have `&` between them, and an `exclude`.
pub fn pattern_filter(scope: Word, exclude: Word) -> PatternFilter {
    PatternFilter { scope: scope.split_terminator('&').map(patterns).collect(), exclude: patterns(exclude) }
}

/// Reads `keys` as one list, or as those of `match`, `scope` and `exclude` with `/` between them.
pub fn keys(text: Word) -> Keys {
    let list = |index| words(text.split('/').nth(index).unwrap_or(text));
    Keys { matches: list(0), scope: list(1), exclude: list(2) }
}

pub fn rule(text: Word) -> Rule {
    Rule { pattern: pattern(text), filters: Filters::NONE, rank: None }
}

/// Reads a doc from its triggers, as in `skill;match=a,b;tool=Read`. An MCP doc is `mcp=NAME`.
pub fn doc(triggers: Word) -> Doc {
    let mut doc = Doc { name: "doc", ..Doc::default() };
    for trigger in triggers.split_terminator(';') {
        let (key, value) = trigger.split_once('=').unwrap_or((trigger, ""));
        let items = value.split(',');
        match key {
            "match" => doc.matches = patterns(value),
            "rules" => doc.rules = items.map(rule).collect(),
            "paths" => doc.paths = items.collect(),
            "prompt" => doc.prompt = patterns(value),
            "tool" => doc.tool = items.collect(),
            "servers" => doc.servers = items.collect(),
            "access" => doc.access = items.collect(),
            "mcp" => (doc.kind, doc.name) = (DocKind::Mcp, value),
            "skill" => doc.kind = DocKind::Skill,
            "session" => doc.kind = DocKind::Session,
            _ => panic!("no such trigger: {key}"),
        }
    }
    doc
}

/// Gives the filters to the first entry of `rules` if there is one, else to the doc.
pub fn filtered(mut doc: Doc, filters: Filters) -> Doc {
    *doc.rules.first_mut().map_or(&mut doc.filters, |rule| &mut rule.filters) = filters;
    doc
}

/// Returns cadence keys of which only `enforce` may be set.
pub fn enforcing(enforce: Option<Enforce>) -> Layer {
    Layer { enforce, ..Layer::NONE }
}

pub fn alone(doc: Doc) -> RuleSet {
    RuleSet { docs: vec![doc], ..RuleSet::default() }
}

/// Returns docs that each ask for one of the paths, with one value of `access` or with none.
pub fn path_probes(paths: Word) -> Vec<RuleSet> {
    let probe = |path, access| alone(Doc { name: "path", paths: vec![path], access: words(access), ..doc("") });
    let accesses = ["", "read", "create", "modify", "delete"];
    words(paths).into_iter().flat_map(|path| accesses.map(|access| probe(path, access))).collect()
}
