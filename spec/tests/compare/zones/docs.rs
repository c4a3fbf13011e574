//! The domains of docs that depend on the context's usage.

use ctxroute_spec::zones::Moment::{Call, Compaction, Prompt};
use ctxroute_spec::zones::docs::{Layer, Unit, cascade};
use ctxroute_spec::zones::reports::{Mode, Reporting};

use super::runs::{Run, run, shell};
use super::setup::{Doc, Zones};
use super::walk::{compare, each};
use crate::cadence::sized;

fn selecting() -> Run {
    shell("run key-doc", &[])
}

fn with(doc: Doc, mode: Mode) -> Zones {
    Zones { doc: Some(doc), reporting: Reporting { mode, debug: false }, ..Zones::default() }
}

#[test]
fn zone_key() {
    let measured = [59_999, 60_000, 79_999, 80_000, 90_000].map(|tokens| selecting().at(tokens));
    let events = each(measured.into_iter().chain([selecting(), selecting().by("x"), run(Compaction).at(80_000)]));
    let walks = ["green", "yellow", "red", "purple"]
        .map(|name| [Mode::Crossing, Mode::Off].map(|mode| (with(Doc::InZone(name), mode), events.clone())));
    compare(&walks.concat(), sized(2, 4)).conclude("docs with a zone", 8_500);
}

#[test]
fn drift_by_token() {
    let own = Layer { unit: Some(Unit::Token), threshold: Some(10_000) };
    let zones = with(Doc::Smart([own, Layer::default(), Layer::default()]), Mode::Off);
    let measured = [10_000, 19_999, 20_000, 30_000].map(|tokens| selecting().at(tokens));
    let others = [selecting(), run(Call).at(20_000), run(Prompt).growing(5_000), run(Compaction)];
    compare(&[(zones, each(measured.into_iter().chain(others)))], sized(4, 6)).conclude("drift by token", 10_000);
}

/// The doc, the defaults and the global config each set either unit or none, and a threshold or none.
#[test]
fn inherited_thresholds() {
    let layers = |n| {
        [None, Some(Unit::Tool), Some(Unit::Token)]
            .map(|unit| [None, Some(n)].map(|threshold| Layer { unit, threshold }))
            .concat()
    };
    let probe = |gap: u64| {
        let (first, last) = (selecting().at(10_000), selecting().at(10_000 + 5 - gap));
        [vec![first], vec![run(Call); gap as usize], vec![last]].concat()
    };
    let mut walks = Vec::new();
    for own in layers(1) {
        for defaults in layers(2) {
            // The language gives no built-in threshold in tokens.
            let all =
                layers(3).into_iter().map(|global| [own, defaults, global]).filter(|all| cascade(*all).1.is_some());
            walks.extend(all.map(|all| (with(Doc::Smart(all), Mode::Off), (0..=5).map(probe).collect())));
        }
    }
    let mut tally = compare(&walks, 1);
    // Every probe opens with a delivery, so silence is counted on a second call that follows at once.
    walks.iter_mut().for_each(|walk| walk.1 = each([selecting().at(10_000)]));
    tally = tally.merge(compare(&walks, 2));
    tally.conclude("inherited thresholds", 1_400);
}
