//! The conditions that a doc must meet once one of its triggers has fired.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::CurrentZone;
use super::doc_settings::DocSettings;
use super::evidence::Rejection;
use super::matcher::Matcher;
use crate::config::sources::TargetFilter;
use crate::config::zones::ZoneSettings;
use crate::config::{FilterMode, Settings, Source};
use crate::event::Agent;
use crate::event::usage_state::UsageState;
use crate::facts::Facts;
use crate::facts::values::Value;
use crate::lang::category::{Category, Trait};
use crate::lang::rule::{Name, PatternFilter};
use crate::lang::{Header, Key, Pattern};

/// What rules can ask of the context that an event takes place in.
#[derive(Clone, Copy, Debug)]
pub struct ContextView<'a> {
    pub agent: &'a Agent,
    /// The free `category` names of the session, which `CTXROUTE_CATEGORIES` lists.
    pub categories: &'a [String],
    pub usage: UsageState,
}

/// One test that a doc must pass. They are tried in this order, and the first that fails is the reason for the miss.
#[derive(Clone, Copy)]
pub enum Condition<'a, 'f> {
    /// `filterMode` and `filterList` must not drop the docs of this source on this call.
    Target(&'a TargetFilter),
    /// The agent and its session must fit the doc's `category`.
    Category(&'a Category),
    /// The context must have reached this zone, as these settings define it.
    Zone(&'a Name, &'a ZoneSettings),
    /// A doc with `response` is decided at the end of a call, and any other doc at every other event.
    Phase { at_end_of_call: bool },
    /// The text that the call writes, to this file if one is given, must pass the doc's `content`.
    Content(&'a PatternFilter, Option<&'f Path>),
    /// The tool's answer must pass the doc's `response`.
    Response(&'a PatternFilter),
}

impl<'a, 'f> Condition<'a, 'f> {
    /// All the conditions of a doc that has fired as a doc of `source`, on one `file` or on the whole call. A doc
    /// that `is_late` is decided at the end of a call.
    pub fn all(
        header: &'a Header,
        own: &DocSettings<'a>,
        source: Source,
        file: Option<&'f Path>,
        settings: &'a Settings,
        is_late: bool,
    ) -> impl Iterator<Item = Self> {
        let all = [
            Some(Self::Target(&settings.of_source(source).targets)),
            own.category.map(Self::Category),
            header.zone.as_ref().map(|name| Self::Zone(name, &settings.zones)),
            Some(Self::Phase { at_end_of_call: is_late || own.response.is_some() }),
            header.content.as_ref().map(|filter| Self::Content(filter, file)),
            own.response.map(Self::Response),
        ];
        all.into_iter().flatten()
    }

    pub fn check(self, matcher: Matcher<'a>, context: &ContextView<'_>) -> Result<(), Rejection<'a>> {
        let (facts, kind) = (matcher.facts, &matcher.facts.event.kind);
        let require = |holds: bool, rejection| if holds { Ok(()) } else { Err(rejection) };
        match self {
            Self::Target(filter) => require(kind.call().is_none() || admits(filter, facts), Rejection::Filtered),
            Self::Category(category) => require(is_in(category, context), Rejection::Category),
            Self::Zone(name, zones) => {
                require(CurrentZone::of(zones, &context.usage).has_reached(&name.text), Rejection::Zone)
            }
            Self::Phase { at_end_of_call } => require(at_end_of_call == kind.ends_call(), Rejection::Phase),
            Self::Content(filter, None) => apply(matcher, Key::Content, filter, facts.written.texts.iter().collect()),
            Self::Content(filter, Some(file)) => {
                apply(matcher, Key::Content, filter, [facts.written.to(file), facts.written.unplaced()].concat())
            }
            Self::Response(filter) => apply(matcher, Key::Response, filter, facts.response.iter().collect()),
        }
    }
}

/// The first of the `files` whose own text, with the text that may go to any file, passes `content`.
pub fn first_passing<'a, 'f, T>(
    matcher: Matcher<'a>,
    content: &'a PatternFilter,
    files: &'f [(PathBuf, T)],
) -> Option<&'f (PathBuf, T)> {
    let (written, shared) = (&matcher.facts.written, matcher.facts.written.unplaced());
    let is_met = |pattern, values: &[_]| !matcher.meeting(pattern, values).is_empty();
    // One pattern is tried on all files before the next, because only a few regexes are kept compiled.
    let unmet_by = |group: &'a [Pattern], mut places: BTreeSet<usize>| {
        group.iter().for_each(|pattern| places.retain(|at| !is_met(pattern, &written.to(&files[*at].0))));
        places
    };
    let mut passing: BTreeSet<_> = (0..files.len()).collect();
    // The text that all files share is searched once, however many they are.
    for group in content.scope.iter().filter(|group| !group.iter().any(|pattern| is_met(pattern, &shared))) {
        passing = &passing - &unmet_by(group, passing.clone());
    }
    unmet_by(&content.exclude, passing).first().map(|at| &files[*at])
}

fn apply<'a>(
    matcher: Matcher<'a>,
    key: Key,
    filter: &'a PatternFilter,
    values: Vec<&'a Value<'a>>,
) -> Result<(), Rejection<'a>> {
    matcher.scope(key, &filter.scope, &values)?;
    matcher.exclude(key, &filter.exclude, &values)
}

fn admits(filter: &TargetFilter, facts: &Facts<'_>) -> bool {
    let names_call = |item: &String| {
        item == "*"
            || facts.names.iter().any(|name| name.text == **item)
            || facts.mcp.is_some_and(|(server, _)| server == item)
    };
    filter.mode != if filter.list.iter().any(names_call) { FilterMode::Blacklist } else { FilterMode::Whitelist }
}

fn is_in(category: &Category, context: &ContextView<'_>) -> bool {
    let agent = context.agent;
    // Whether a subagent has a type is `None` where its harness does not say, and then neither form of the term holds.
    let carries = |name: &Trait| match name {
        Trait::Main => Some(agent.is_main()),
        Trait::Subagent => Some(!agent.is_main()),
        Trait::Type(_) if agent.is_main() => Some(false),
        Trait::Type(wanted) => agent.kind.as_ref().map(|kind| kind == wanted),
        Trait::Free(wanted) => Some(context.categories.contains(wanted)),
    };
    category.0.iter().all(|group| {
        let mut positive = group.iter().filter(|term| !term.negated).peekable();
        (positive.peek().is_none() || positive.any(|term| carries(&term.name) == Some(true)))
            && group.iter().filter(|term| term.negated).all(|term| carries(&term.name) == Some(false))
    })
}
