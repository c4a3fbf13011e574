//! Selects the docs of an event. A doc is selected if a trigger fires and its filters and conditions pass.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::condition::{Condition, first_passing};
use super::doc_settings::resolve;
use super::evidence::{Hit, Miss};
use super::matcher::Matcher;
use super::{Catalog, ContextView, Doc, Root, order, trigger};
use crate::config::Settings;
use crate::facts::Facts;
use crate::lang::rule::Enforce;

/// The docs that any of these facts select. Those of each come in the order of delivery.
pub fn select<'a>(
    catalog: &'a Catalog,
    all_facts: impl Iterator<Item = &'a Facts<'a>>,
    context: &ContextView<'_>,
) -> Vec<Hit<'a>> {
    let mut hits = Vec::new();
    for facts in all_facts {
        let first = hits.len();
        hits.extend(catalog.docs.iter().filter_map(|doc| evaluate(doc, &catalog.roots[doc.root], facts, context).ok()));
        order::sort(catalog, facts, &mut hits[first..]);
    }
    without_copies(hits)
}

/// Keeps one hit of a body that is in the rule files of several vendors, or of a doc that is in several worktrees.
///
/// Of a doc's copies the strictest counts, and of equals the session's own, so that no other branch weakens a guard.
fn without_copies(hits: Vec<Hit<'_>>) -> Vec<Hit<'_>> {
    let weight = |hit: &Hit<'_>| {
        let strictness =
            [Enforce::Due, Enforce::Ask, Enforce::Always].iter().position(|it| *it == hit.settings.enforce);
        (strictness, hit.doc.vendor.is_none().then_some(Reverse(hit.doc.root)))
    };
    let (mut kept, mut places) = (Vec::with_capacity(hits.len()), HashMap::new());
    for hit in hits {
        let place = *places.entry(hit.doc.key()).or_insert(kept.len());
        match kept.get_mut(place) {
            None => kept.push(hit),
            Some(earlier) if weight(&hit) > weight(earlier) => *earlier = hit,
            Some(_) => {}
        }
    }
    kept
}

/// Decides whether a doc of this root is selected. Both a hit and a miss say why.
pub fn evaluate<'a>(
    doc: &'a Doc,
    root: &'a Root,
    facts: &'a Facts<'a>,
    context: &ContextView<'_>,
) -> Result<Hit<'a>, Miss<'a>> {
    let under = |settings| evaluate_under(doc, settings, Matcher { facts, root }, context);
    // A doc of the user's that has `enforce` is tried under the user's own settings first, so that no project can
    // weaken it.
    let guard = root.own_settings.as_deref().and_then(|own| under(own).ok());
    guard.filter(|hit| hit.settings.enforce != Enforce::Off).map_or_else(|| under(&root.settings), Ok)
}

fn evaluate_under<'a>(
    doc: &'a Doc,
    settings: &'a Settings,
    matcher: Matcher<'a>,
    context: &ContextView<'_>,
) -> Result<Hit<'a>, Miss<'a>> {
    if !settings.enabled {
        return Err(Miss::Disabled);
    }
    if doc.header.silent {
        return Err(Miss::Silent);
    }
    // After a call, a doc is selected by what was observed, unless the call as it was made had selected it.
    let was_missed = |facts| evaluate_as(doc, settings, Matcher { facts, ..matcher }, context, true).is_err();
    evaluate_as(doc, settings, matcher, context, matcher.facts.declared.as_deref().is_some_and(was_missed))
}

/// Tries a doc's triggers and conditions. If it `is_late`, it is decided at the end of a call even without `response`.
fn evaluate_as<'a>(
    doc: &'a Doc,
    settings: &'a Settings,
    matcher: Matcher<'a>,
    context: &ContextView<'_>,
    is_late: bool,
) -> Result<Hit<'a>, Miss<'a>> {
    let trigger::Fired { source, rank, evidence, files } = trigger::fire(doc, settings, matcher)?;
    let passing = doc.header.content.as_ref().and_then(|content| first_passing(matcher, content, &files));
    let (file, evidence) = passing.or(files.first()).map_or((None, evidence), |(file, own)| (Some(&**file), *own));
    let own = resolve(&doc.header.options, source, settings);
    Condition::all(&doc.header, &own, source, file, settings, is_late)
        .try_for_each(|condition| condition.check(matcher, context))
        .map_err(|rejection| Miss::Rejected(evidence, rejection))?;
    let observed =
        if is_late { trigger::touches_of(&doc.header, matcher, matcher.facts.observed()) } else { Vec::new() };
    Ok(Hit { doc, source, rank, evidence, settings: own, observed })
}
