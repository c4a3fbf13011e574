//! The conditions that a doc must meet once one of its triggers has fired.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::doc_settings::DocSettings;
use super::evidence::Rejection;
use super::history::{self, Fate};
use super::matcher::Matcher;
use super::place::Place;
use super::world::{Unknown, World};
use super::{CurrentZone, changes, when};
use crate::config::sources::TargetFilter;
use crate::config::zones::ZoneSettings;
use crate::config::{FilterMode, Settings, Source};
use crate::event::usage_state::UsageState;
use crate::event::{Agent, EventKind};
use crate::facts::Facts;
use crate::facts::values::Value;
use crate::lang::category::{Category, Trait};
use crate::lang::history::{Bits, Ending};
use crate::lang::rule::{Name, PatternFilter};
use crate::lang::{Header, Key, Pattern};
use crate::text::hash;

/// What rules can ask of the context that an event takes place in.
#[derive(Clone, Copy)]
pub struct ContextView<'a> {
    pub agent: &'a Agent,
    /// The free `category` names of the session, which `CTXROUTE_CATEGORIES` lists.
    pub categories: &'a [String],
    pub usage: UsageState,
    pub world: &'a dyn World,
    /// The bits of each doc that has a history, by the doc's label and the hash of that history. A doc that is not here
    /// is at the start of its span.
    pub bits: &'a BTreeMap<(&'a str, u64), Bits>,
}

impl<'a> ContextView<'a> {
    /// A context that has just begun, in a world of which nothing is known.
    pub fn fresh(agent: &'a Agent) -> Self {
        const NO_BITS: &BTreeMap<(&str, u64), Bits> = &BTreeMap::new();
        Self { agent, categories: &[], usage: UsageState::default(), world: &Unknown, bits: NO_BITS }
    }
}

/// One test that a doc must pass. They are tried in this order, and the first that fails is the reason for the miss.
#[derive(Clone, Copy)]
pub enum Condition<'a> {
    /// `filterMode` and `filterList` must not drop the docs of this source on this call.
    Target(&'a TargetFilter),
    /// A stop must be the main agent's, unless the doc names subagents.
    MainStop,
    /// The context must fit the doc's `category` or `when`.
    Category(Key, &'a Category),
    /// The context must have reached this zone, as these settings define it.
    Zone(&'a Name, &'a ZoneSettings),
    /// A doc with `response` or `ok` is decided at the end of a call, and any other doc at every other event.
    Phase { at_end_of_call: bool },
    /// The text that the call writes must pass the doc's `content`.
    Content(&'a PatternFilter),
    /// The filter of `added`, `removed` or `contains` must pass.
    Change(&'a (Key, PatternFilter)),
    /// The tool's answer must pass the doc's `response`.
    Response(&'a PatternFilter),
    /// The call must have ended as `ok` says.
    Ending(Ending),
}

/// What the conditions of one header are tested on.
pub struct Subject<'a, 'c> {
    pub matcher: Matcher<'a>,
    pub context: &'c ContextView<'c>,
    /// Whether text is judged for each file apart, as it is if only files have met the triggers.
    is_by_file: bool,
    own_status: OnceCell<HashSet<usize>>,
}

impl<'a> Condition<'a> {
    /// All the conditions of a doc that has fired as a doc of `source`. One that `is_late` is decided at the end of a call.
    pub fn all(
        header: &'a Header,
        own: &DocSettings<'a>,
        source: Source,
        settings: &'a Settings,
        is_late: bool,
    ) -> Vec<Self> {
        let terms = header.when.iter().chain(own.category).flat_map(Category::terms);
        let names_subagents =
            terms.filter(|term| !term.negated).any(|term| matches!(term.name, Trait::Subagent | Trait::Type(_)));
        let first = [
            Some(Self::Target(&settings.of_source(source).targets)),
            (header.stop.is_some() && !names_subagents).then_some(Self::MainStop),
            own.category.map(|names| Self::Category(Key::Category, names)),
            header.when.as_ref().map(|names| Self::Category(Key::When, names)),
            header.zone.as_ref().map(|name| Self::Zone(name, &settings.zones)),
            Some(Self::Phase { at_end_of_call: is_late || own.response.is_some() || header.options.ok.is_some() }),
            header.content.as_ref().map(Self::Content),
        ];
        let last = [own.response.map(Self::Response), header.options.ok.map(Self::Ending)];
        first
            .into_iter()
            .flatten()
            .chain(header.changes.iter().map(Self::Change))
            .chain(last.into_iter().flatten())
            .collect()
    }

    /// If the call itself may change whether the condition holds at a place, a hash of the two. Its result from before
    /// the call is kept under that.
    pub fn early_key(self, place: &Place<'_>) -> Option<u64> {
        let written = match self {
            Self::Category(_, names) if names.has_circumstance() => postcard::to_allocvec(names),
            Self::Change(filter) => postcard::to_allocvec(filter),
            _ => return None,
        };
        let place = format!("{:?} {:?}", place.command, place.file);
        Some(hash([written.unwrap_or_default(), place.into_bytes()].concat()))
    }

    pub fn check(self, subject: &Subject<'a, '_>, place: &Place<'a>) -> Result<(), Rejection<'a>> {
        let Subject { matcher, context, .. } = *subject;
        let (facts, kind) = (matcher.facts, &matcher.facts.event.kind);
        let file = place.file.as_deref().filter(|_| subject.is_by_file);
        let require = |holds: bool, rejection| if holds { Ok(()) } else { Err(rejection) };
        let early = (!facts.early.is_empty()).then(|| facts.early.get(&self.early_key(place)?).copied()).flatten();
        match self {
            Self::Target(filter) => require(kind.call().is_none() || admits(filter, facts), Rejection::Filtered),
            Self::MainStop => {
                require(context.agent.is_main() || !matches!(kind, EventKind::Stop { .. }), Rejection::Subagent)
            }
            Self::Category(key, names) => {
                require(early.unwrap_or_else(|| when::holds(names, matcher, place, context)), Rejection::Category(key))
            }
            Self::Zone(name, zones) => {
                require(CurrentZone::of(zones, &context.usage).has_reached(&name.text), Rejection::Zone)
            }
            Self::Phase { at_end_of_call } => require(at_end_of_call == kind.ends_call(), Rejection::Phase),
            Self::Content(filter) => apply(matcher, Key::Content, filter, facts.written.reaching(file)),
            Self::Change(change @ (key, filter)) => match early {
                Some(holds) => require(holds, Rejection::Unmet(*key, filter.scope.first().unwrap_or(&filter.exclude))),
                None => changes::check(change, matcher, file, context.world),
            },
            Self::Response(filter) => apply(matcher, Key::Response, filter, facts.response.iter().collect()),
            Self::Ending(ok) => {
                let has_own = |at| subject.own_status.get_or_init(|| facts.commands.with_own_status()).contains(&at);
                match history::fate(ok, kind.call().map(|call| call.status).unwrap_or_default(), || {
                    place.command.is_none_or(has_own)
                }) {
                    Fate::Happened => Ok(()),
                    Fate::Missed => Err(Rejection::Ending),
                    Fate::Hidden => Err(Rejection::HiddenStatus),
                }
            }
        }
    }
}

impl<'a, 'c> Subject<'a, 'c> {
    /// Also takes the files whose text fails the header's `content` out of `places`, unless that would leave none.
    pub fn new(
        header: &'a Header,
        matcher: Matcher<'a>,
        context: &'c ContextView<'c>,
        places: &mut Vec<Place<'a>>,
    ) -> Self {
        let is_by_file = places.iter().all(|place| place.file.is_some());
        if let Some(content) = header.content.as_ref().filter(|_| is_by_file) {
            let (passing, mut index) = (passing(matcher, content, places), 0..);
            places.retain(|_| index.next().is_some_and(|at| passing.contains(&at) || (at == 0 && passing.is_empty())));
        }
        Self { matcher, context, is_by_file, own_status: OnceCell::new() }
    }
}

/// The indices of the places whose file's own text, with the text that may go to any file, passes `content`.
fn passing<'a>(matcher: Matcher<'a>, content: &'a PatternFilter, files: &[Place<'a>]) -> BTreeSet<usize> {
    let (written, shared) = (&matcher.facts.written, matcher.facts.written.unplaced());
    let is_met = |pattern, values: &[_]| !matcher.meeting(pattern, values).is_empty();
    let own = |at: usize| files[at].file.as_ref().map_or(Vec::new(), |file| written.to(file));
    // One pattern is tried on all files before the next, because only a few regexes are kept compiled.
    let unmet_by = |group: &'a [Pattern], mut places: BTreeSet<usize>| {
        group.iter().for_each(|pattern| places.retain(|at| !is_met(pattern, &own(*at))));
        places
    };
    // The text that all files share is searched once, however many they are.
    let is_excluded = content.exclude.iter().any(|pattern| is_met(pattern, &shared));
    let mut passing: BTreeSet<_> = (0..files.len()).filter(|_| !is_excluded).collect();
    for group in content.scope.iter().filter(|group| !group.iter().any(|pattern| is_met(pattern, &shared))) {
        passing = &passing - &unmet_by(group, passing.clone());
    }
    unmet_by(&content.exclude, passing)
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
