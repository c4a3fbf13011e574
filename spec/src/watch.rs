//! The section "Watched files" of `LANGUAGE.md`: which calls get a look, which changes are observed, and which docs
//! those select. Git's HEAD, ignored folders and the limits are left out.

use std::collections::{BTreeMap, BTreeSet};

use crate::cadence::AgentId;
use crate::cadence::settings::{Mode, cascade};
use crate::selection::call::Facts;
use crate::selection::config::Config;
use crate::selection::disk::{Path, Touch};
use crate::selection::doc::{Doc, Root};
use crate::selection::event::{Event, Moment};
use crate::selection::{RuleSet, Selected, Word};
use crate::terms::{Enforce, Source};
use crate::zones::usage::UsageState;

/// Whether the `paths` of any doc are watched. A doc of the user's is watched if the user's config alone says so.
fn watches_anything(rules: &RuleSet) -> bool {
    let merged = rules.merged();
    rules.docs.iter().any(|doc| is_watched(doc, &merged) || (doc.root == Root::User && is_watched(doc, &rules.user)))
}

fn is_watched(doc: &Doc, config: &Config) -> bool {
    let enforce = cascade(Source::File, doc.cadence, config.defaults(Source::File).cadence, config.cadence).enforce;
    let is_on = config.is_enabled() && config.watch != Some(false) && doc.watch != Some(false);
    is_on && doc.is_valid() && !doc.blank && enforce != Enforce::False && doc.access.iter().any(|name| *name != "read")
}

/// A call that has started and has not ended.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Flight {
    agent: AgentId,
    is_in_flight: bool,
    has_look: bool,
    /// The paths that the call shows that it changes.
    declared: Vec<Path>,
    /// The paths that other calls have declared or observed during this one.
    of_others: BTreeSet<Path>,
}

/// The calls of a session that have started and have not ended, by their ids.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Flights(BTreeMap<Word, Flight>);

impl Flights {
    /// Takes in the start of a call that is not refused.
    pub fn start(&mut self, id: Word, agent: AgentId, call: &Facts, rules: &RuleSet) {
        if !watches_anything(rules) {
            return;
        }
        let changes = call.touched.iter().filter(|touch| touch.access.changes());
        let declared: Vec<_> = changes.map(|touch| touch.path.clone()).collect();
        let of_others = self.in_flight().flat_map(|other| other.declared.clone()).collect();
        self.in_flight().for_each(|other| other.of_others.extend(declared.clone()));
        self.0.insert(id, Flight { agent, is_in_flight: true, has_look: call.may_change_more, declared, of_others });
    }

    /// Takes in the end of a call, and returns those of the changes to watched files that it observes.
    pub fn end(&mut self, id: Word, changes: &[Touch]) -> Vec<Touch> {
        let Some(flight) = self.0.remove(id).filter(|flight| flight.has_look) else { return Vec::new() };
        let is_own = |touch: &&Touch| !flight.of_others.iter().any(|path| touch.path.starts_with(path));
        let observed: Vec<_> = changes.iter().filter(is_own).cloned().collect();
        if flight.is_in_flight {
            self.in_flight().for_each(|other| other.of_others.extend(observed.iter().map(|touch| touch.path.clone())));
        }
        observed
    }

    /// Takes in an agent's prompt, stop or end of a batch, after which none of its calls is in flight.
    pub fn land(&mut self, agent: AgentId) {
        self.in_flight().for_each(|flight| flight.is_in_flight = flight.agent != agent);
    }

    fn in_flight(&mut self) -> impl Iterator<Item = &mut Flight> {
        self.0.values_mut().filter(|flight| flight.is_in_flight)
    }
}

/// A doc without `response` that observed touches select.
pub struct Finding {
    /// The doc, with the cadence by which it is due after the call.
    pub selected: Selected,
    /// The files that the line before the doc names.
    pub files: Vec<String>,
    pub tells_user: bool,
}

/// Returns the event after a call with the observed touches among its own.
pub fn with_observed(event: &Event, observed: &[Touch]) -> Event {
    let mut event = event.clone();
    if let Moment::After(call, _) = &mut event.moment {
        call.touched.extend_from_slice(observed);
    }
    event
}

/// Returns the docs that the call which ends selects with the observed touches, and would not without them.
pub fn findings(rules: &RuleSet, end: &Event, observed: &[Touch], usage: &UsageState) -> Vec<Finding> {
    let select = |Event { moment, agent }| match moment {
        Moment::After(call, _) => rules.select(&Event { moment: Moment::Before(call), agent }, usage),
        _ => Vec::new(),
    };
    let without = select(end.clone());
    let finding = |mut selected: Selected| {
        let is_strict = matches!(selected.cadence.enforce, Enforce::Always | Enforce::Ask);
        if is_strict {
            selected.cadence.mode = Mode::Dumb;
        }
        let files = observed.iter().filter(|touch| selected.is_met_by(&touch.path)).map(Touch::name).collect();
        Finding { selected, files, tells_user: is_strict }
    };
    let is_new = |selected: &Selected| without.iter().all(|other| other.doc != selected.doc);
    select(with_observed(end, observed)).into_iter().filter(is_new).map(finding).collect()
}
