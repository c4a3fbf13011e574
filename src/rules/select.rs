//! Which docs an event selects: a trigger fires, and nothing that narrows objects.

use super::doc_settings::{DocSettings, resolve};
use super::evidence::{Hit, Miss, Rejection};
use super::matcher::Matcher;
use super::{Doc, order, trigger};
use crate::config::sources::TargetFilter;
use crate::config::{FilterMode, Settings, Source};
use crate::engine::Input;
use crate::facts::values::Value;
use crate::lang::Key;
use crate::lang::category::{Category, Trait};
use crate::lang::rule::{Enforce, Name, PatternFilter};

/// The selected docs, in the order of delivery.
pub fn select<'a>(input: &Input<'a>) -> Vec<Hit<'a>> {
    let mut hits: Vec<_> = input.catalog.docs.iter().filter_map(|doc| evaluate(input, doc).ok()).collect();
    order::sort(input, &mut hits);
    // One text that is kept for several vendors comes once.
    let mut seen = std::collections::HashSet::new();
    hits.retain(|hit| seen.insert(hit.doc.key()));
    hits
}

pub fn evaluate<'a>(input: &Input<'a>, doc: &'a Doc) -> Result<Hit<'a>, Miss<'a>> {
    let root = &input.catalog.roots[doc.root];
    // What the user enforces is decided by the user's config alone, so that no project can weaken it.
    let guard = root.own_settings.as_ref().and_then(|settings| evaluate_under(input, doc, settings).ok());
    guard
        .filter(|hit| hit.settings.enforce != Enforce::Off)
        .map_or_else(|| evaluate_under(input, doc, &root.settings), Ok)
}

fn evaluate_under<'a>(input: &Input<'a>, doc: &'a Doc, settings: &'a Settings) -> Result<Hit<'a>, Miss<'a>> {
    if !settings.enabled {
        return Err(Miss::Disabled);
    }
    if doc.header.silent {
        return Err(Miss::Silent);
    }
    let trigger::Fired { source, rank, evidence } = trigger::fire(input, doc, settings)?;
    let own = resolve(&doc.header.options, source, settings);
    narrow(input, doc, settings, source, &own).map_err(|rejection| Miss::Rejected(evidence, rejection))?;
    Ok(Hit { doc, source, rank, evidence, settings: own })
}

fn narrow<'a>(
    input: &Input<'a>,
    doc: &'a Doc,
    settings: &Settings,
    source: Source,
    own: &DocSettings<'a>,
) -> Result<(), Rejection<'a>> {
    if input.event.kind.call().is_some() && is_filtered(input, settings, source) {
        return Err(Rejection::Filtered);
    }
    if own.category.is_some_and(|category| !is_in(input, category)) {
        return Err(Rejection::Category);
    }
    let is_reached =
        |name: &Name| input.settings.zones.place_of(&name.text).is_some_and(|place| input.current.zone >= place);
    if !doc.header.zone.iter().all(is_reached) {
        return Err(Rejection::Zone);
    }
    if own.response.is_some() != input.event.kind.ends_call() {
        return Err(Rejection::Phase);
    }
    apply_filter(input.matcher(doc), Key::Content, doc.header.content.as_ref(), &input.facts.written)?;
    apply_filter(input.matcher(doc), Key::Response, own.response, &input.facts.response)
}

fn apply_filter<'a>(
    matcher: Matcher<'a>,
    key: Key,
    filter: Option<&'a PatternFilter>,
    values: &'a [Value<'a>],
) -> Result<(), Rejection<'a>> {
    let Some(filter) = filter else { return Ok(()) };
    let values: Vec<_> = values.iter().collect();
    matcher.scope(key, &filter.scope, &values)?;
    matcher.exclude(key, &filter.exclude, &values)
}

/// The target filter.
fn is_filtered(input: &Input<'_>, settings: &Settings, source: Source) -> bool {
    let TargetFilter { mode, list } = &settings.of_source(source).targets;
    let facts = input.facts;
    let names = |item: &String| {
        item == "*"
            || facts.names.iter().any(|name| name.text == **item)
            || facts.mcp.is_some_and(|(server, _)| server == item)
    };
    *mode == if list.iter().any(names) { FilterMode::Blacklist } else { FilterMode::Whitelist }
}

fn is_in(input: &Input<'_>, category: &Category) -> bool {
    let agent = &input.event.agent;
    // `None` if it is not known.
    let carries = |name: &Trait| match name {
        Trait::Main => Some(agent.is_main()),
        Trait::Subagent => Some(!agent.is_main()),
        Trait::Type(_) if agent.is_main() => Some(false),
        Trait::Type(wanted) => agent.kind.as_ref().map(|kind| kind == wanted),
        Trait::Free(wanted) => Some(input.categories.contains(wanted)),
    };
    category.0.iter().all(|group| {
        let mut positive = group.iter().filter(|term| !term.negated).peekable();
        (positive.peek().is_none() || positive.any(|term| carries(&term.name) == Some(true)))
            && group.iter().filter(|term| term.negated).all(|term| carries(&term.name) == Some(false))
    })
}
