//! The domains of docs that depend on the context's usage.

use ctxroute_spec::cadence::settings::{self, Layer, Unit};
use ctxroute_spec::selection::RuleSet;
use ctxroute_spec::selection::doc::Doc;
use ctxroute_spec::terms::Source;
use ctxroute_spec::zones::Moment::{Call, Compaction, Prompt};
use ctxroute_spec::zones::reports::Mode;

use super::{Zones, under};
use crate::cadence::sized;
use crate::selection::build::doc;
use crate::step::runs::{Run, run, shell};
use crate::step::walk::{compare, each};

fn selecting() -> Run {
    shell("run key-doc", None)
}

/// Returns a rule set with one doc, which `selecting` fires, and with this value of `zones.report`.
fn one_doc(zone: Option<&'static str>, cadence: Layer, report: Option<Mode>) -> RuleSet {
    RuleSet { docs: vec![Doc { zone, cadence, ..doc("match=key-doc") }], ..under(Zones { report, ..Zones::default() }) }
}

/// Returns a rule set with one `smart` doc, from the cadence keys of the doc, of `defaults.file` and of the config.
fn smart([own, defaults, global]: [Layer; 3]) -> RuleSet {
    let mut set = one_doc(None, own, Some(Mode::Off));
    set.project.defaults.entry(Source::File).or_default().cadence = defaults;
    set.project.cadence = global;
    set
}

#[test]
fn zone_key() {
    let measured = [59_999, 60_000, 79_999, 80_000, 90_000].map(|tokens| selecting().at(tokens));
    let events = each(measured.into_iter().chain([selecting(), selecting().by("x"), run(Compaction).at(80_000)]));
    let dumb = Layer { mode: Some(settings::Mode::Dumb), ..Layer::NONE };
    let walks = ["green", "yellow", "red", "purple"]
        .map(|name| [None, Some(Mode::Off)].map(|report| (one_doc(Some(name), dumb, report), events.clone())));
    compare(&walks.concat(), sized(2, 4)).conclude("docs with a zone", 8_500);
}

#[test]
fn drift_by_token() {
    let own = Layer { unit: Some(Unit::Token), threshold: Some(10_000), ..Layer::NONE };
    let set = smart([own, Layer::NONE, Layer::NONE]);
    let measured = [10_000, 19_999, 20_000, 30_000].map(|tokens| selecting().at(tokens));
    let others = [selecting(), run(Call).at(20_000), run(Prompt).growing(5_000), run(Compaction)];
    compare(&[(set, each(measured.into_iter().chain(others)))], sized(4, 6)).conclude("drift by token", 10_000);
}

/// The doc, the defaults and the global config each set either unit or none, and a threshold or none.
#[test]
fn inherited_thresholds() {
    let layers = |n| {
        [None, Some(Unit::Tool), Some(Unit::Token)]
            .map(|unit| [None, Some(n)].map(|threshold| Layer { unit, threshold, ..Layer::NONE }))
            .concat()
    };
    let probe = |gap: u64| {
        let (first, last) = (selecting().at(10_000), selecting().at(10_000 + 5 - gap));
        [vec![first], vec![run(Call); gap as usize], vec![last]].concat()
    };
    // These two probes lie on either side of the built-in threshold in tokens.
    let far = [59_999, 60_000].map(|tokens| vec![selecting().at(10_000), selecting().at(tokens)]);
    let probes: Vec<_> = (0..=5).map(probe).chain(far).collect();
    let mut walks = Vec::new();
    for own in layers(1) {
        for defaults in layers(2) {
            walks.extend(layers(3).into_iter().map(|global| (smart([own, defaults, global]), probes.clone())));
        }
    }
    let mut tally = compare(&walks, 1);
    // Every probe opens with a delivery, so silence is counted on a second call that follows at once.
    walks.iter_mut().for_each(|walk| walk.1 = each([selecting().at(10_000)]));
    tally = tally.merge(compare(&walks, 2));
    tally.conclude("inherited thresholds", 2_100);
}
