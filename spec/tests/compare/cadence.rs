//! Compares cadence over every sequence of events, under every small setting.

pub mod docs;
mod passes;
pub mod runs;
pub mod session;

use ctxroute_spec::cadence::settings::{Layer, Mode, Unit};
use ctxroute_spec::terms::{Enforce, Source};
use docs::{Doc, Docs};
use runs::{CLAUDE, CODEX, Events, Run, call, compaction, prompt, response, start};
use serde_json::json;
use session::compare;

use crate::report::{Tally, quick};

const ENFORCES: [Enforce; 4] = [Enforce::False, Enforce::True, Enforce::Always, Enforce::Ask];

pub fn sized<T>(small: T, full: T) -> T {
    if quick() { small } else { full }
}

pub fn layer(mode: Mode, unit: Unit, threshold: u32, enforce: Enforce) -> Layer {
    Layer { mode: Some(mode), threshold: Some(threshold), unit: Some(unit), enforce: Some(enforce) }
}

/// Returns every mode, and for `smart` both units with each threshold, under each `enforce`.
fn layers(thresholds: &[u32], enforces: &[Enforce]) -> Vec<Layer> {
    let smart = thresholds.iter().flat_map(|&n| [(Mode::Smart, Unit::Tool, n), (Mode::Smart, Unit::Turn, n)]);
    let cadences = [(Mode::Dumb, Unit::Tool, 1), (Mode::Once, Unit::Tool, 1)].into_iter().chain(smart);
    cadences.flat_map(|(mode, unit, n)| enforces.iter().map(move |&enforce| layer(mode, unit, n, enforce))).collect()
}

fn product<T>(left: &[Layer], right: &[Layer], make: impl Fn(Layer, Layer) -> T) -> Vec<T> {
    left.iter().flat_map(|a| right.iter().map(|b| make(*a, *b))).collect()
}

/// Returns docs `a` and `b` with every pair of cadences. The quick tier keeps `b` dumb.
fn pairs(thresholds: &[u32], shape: impl Fn(Doc) -> Doc) -> Vec<Docs> {
    let all = layers(sized(&[2], thresholds), &ENFORCES);
    product(&all, sized(&all[..4], &all), |a, b| Docs::of([shape(Doc::new("a", a)), shape(Doc::new("b", b))]))
}

/// Returns doc `a` with every cadence, each time beside `other`.
fn singles(other: Doc) -> Vec<Docs> {
    let all = layers(sized(&[1], &[1, 2]), &ENFORCES);
    all.into_iter().map(|a| Docs::of([Doc::new("a", a), other.clone()])).collect()
}

fn calls() -> Vec<Run> {
    vec![call(&["a"]), call(&["b"]), call(&["a", "b"]), call(&[])]
}

#[test]
fn pairs_of_docs() {
    let others = [prompt(&[]), compaction(), call(&["a", "b"]).by("x"), compaction().by("x")];
    let events = Events::of(CLAUDE, calls().into_iter().chain(others));
    compare(&pairs(&[1, 2, 3], |doc| doc), &events, sized(4, 7)).conclude("cadence of pairs", 500_000);
}

#[test]
fn subagents() {
    let main = [call(&["a"]), call(&[]), prompt(&[]), compaction()];
    let subagents = ["x", "xy"].map(|id| [call(&["a"]).by(id), call(&[]).by(id), compaction().by(id)]);
    let events = Events::of(CLAUDE, main.into_iter().chain(subagents.concat()));
    let sets: Vec<_> =
        layers(sized(&[1], &[1, 2]), &ENFORCES[..2]).into_iter().map(|a| Docs::of([Doc::new("a", a)])).collect();
    compare(&sets, &events, sized(4, 8)).conclude("cadence of subagents", 89_000);
}

#[test]
fn prompt_docs() {
    let prompts = [prompt(&["a"]), prompt(&["a", "b"]), prompt(&[])];
    let events = Events::of(CLAUDE, [call(&["a"]), call(&["a", "b"]), call(&[])].into_iter().chain(prompts));
    compare(&pairs(&[2], |doc| doc.also("prompt")), &events, sized(3, 7)).conclude("cadence of prompt docs", 330_000);
}

/// Doc `a` is decided on the response and doc `b` before the call. An `enforce` reaches both from the defaults.
#[test]
fn response_docs() {
    let all: Vec<_> = layers(&[1, 2], &ENFORCES[..1]).into_iter().map(|own| Layer { enforce: None, ..own }).collect();
    let enforces = ENFORCES.map(|enforce| Layer { enforce: Some(enforce), ..Layer::default() });
    let sets = product(&all, sized(&enforces[..3], &enforces), |own, defaults| Docs {
        defaults: vec![(Source::File, defaults)],
        ..Docs::of([Doc::new("a", own).also("response"), Doc::new("b", own)])
    });
    let exchange = |called: &[&'static str], answered: &[&'static str]| {
        let early: Vec<_> = called.iter().copied().filter(|doc| *doc == "b").collect();
        vec![call(called).selecting(&early, Source::File), response(called, answered)]
    };
    let exchanges =
        [exchange(&["a"], &["a"]), exchange(&["a", "b"], &["a"]), exchange(&["a"], &[]), exchange(&[], &["a"])];
    let events = Events::grouped(CLAUDE, exchanges.into_iter().chain([vec![prompt(&[])], vec![compaction()]]));
    compare(&sets, &events, sized(4, 9)).conclude("cadence of response docs", 50_000);
}

/// Returns a call that selects doc `a` under `source`.
fn call_as(source: Source) -> Run {
    let bare = |tool: &str| call(&[]).with("tool_name", tool).with("tool_input", json!({}));
    let run = match source {
        Source::Tool => bare("key-a"),
        Source::Mcp => bare("mcp__a__get"),
        _ => call(&["a"]),
    };
    run.selecting(&["a"], source)
}

#[test]
fn two_sources() {
    let all = layers(sized(&[1], &[1, 2]), sized(&ENFORCES[..2], &ENFORCES));
    let sets = product(&all, &all, |file, tool| Docs {
        defaults: vec![(Source::File, file), (Source::Tool, tool)],
        ..Docs::of([Doc::new("a", Layer::default()).also("tool")])
    });
    let events = Events::of(CLAUDE, [call_as(Source::File), call_as(Source::Tool), call(&[]), prompt(&[])]);
    compare(&sets, &events, sized(4, 7)).conclude("cadence under two sources", 160_000);
}

/// Each setting in turn takes every value, or none, at each level. The other sources' defaults would show if read.
#[test]
fn cascade() {
    let none = Layer::default();
    let settings = [
        [Mode::Dumb, Mode::Once, Mode::Smart].map(|mode| Layer { mode: Some(mode), ..none }).to_vec(),
        [1, 2, 3].map(|threshold| Layer { threshold: Some(threshold), ..none }).to_vec(),
        [Unit::Tool, Unit::Turn].map(|unit| Layer { unit: Some(unit), ..none }).to_vec(),
        ENFORCES.map(|enforce| Layer { enforce: Some(enforce), ..none }).to_vec(),
    ];
    let sources = [Source::File, Source::Tool, Source::Mcp, Source::Skill];
    let decoy = layer(Mode::Dumb, Unit::Turn, 9, Enforce::Always);
    let tally = |source: Source| {
        let mut sets = Vec::new();
        for values in &settings {
            let levels = [&[none][..], sized(&values[..2], values)].concat();
            let is_mode = values[0].mode.is_some();
            for &global in levels.iter().filter(|global| global.enforce.is_none()) {
                sets.extend(product(&levels, &levels, |own, defaults| {
                    let own = if is_mode { own } else { Layer { mode: Some(Mode::Smart), ..own } };
                    let defaults = sources.map(|other| (other, if other == source { defaults } else { decoy }));
                    Docs { docs: vec![Doc::of_kind("a", source, own)], defaults: defaults.into(), global }
                }));
            }
        }
        // Each probe selects the doc after a gap of calls or of turns.
        let gaps = (0..=4).flat_map(|length| [vec![call(&[]); length], vec![prompt(&[]); length]]).skip(1);
        let probes = gaps.map(|gap| [gap, vec![call_as(source)]].concat());
        let first = vec![call_as(source)];
        let probes = probes.map(|probe| if quick() { [first.clone(), probe].concat() } else { probe });
        compare(&sets, &Events::grouped(CLAUDE, probes.chain([vec![call(&[])]])), sized(1, 3))
    };
    sources.map(tally).into_iter().fold(Tally::default(), Tally::merge).conclude("cadence by the cascade", 100_000);
}

#[test]
fn edited_bodies() {
    let mut sets = singles(Doc::new("b", layer(Mode::Smart, Unit::Tool, 2, Enforce::True)));
    for set in &mut sets {
        set.docs[0].bodies.push("@@a-edited@@".into());
    }
    let runs = [call(&["a"]), call(&["a", "b"]), call(&[]), prompt(&[])];
    let events =
        Events::of(CLAUDE, [0, 1].into_iter().flat_map(|edition| runs.clone().map(|run| Run { edition, ..run })));
    compare(&sets, &events, sized(3, 7)).conclude("cadence of edited docs", 100_000);
}

#[test]
fn a_harness_that_cannot_ask() {
    let events = Events::of(CODEX, calls().into_iter().chain([prompt(&[]), compaction()]));
    compare(&pairs(&[2], |doc| doc), &events, sized(2, 7)).conclude("cadence in Codex", 300_000);
}

#[test]
fn without_state() {
    let sets = pairs(&[1], |doc| doc);
    let tally = |harness| {
        compare(&sets, &Events::of(harness, calls().into_iter().map(|run| Run { remembers: false, ..run })), 1)
    };
    tally(CLAUDE).merge(tally(CODEX)).conclude("cadence without state", 2_048);
}

#[test]
fn repeated_reports() {
    let sets = singles(Doc::of_kind("s", Source::Session, Layer::default()));
    let calls =
        [call(&["a"]).id("1"), call(&["a"]).id("2"), call(&[]).id("1"), call(&["a"]), call(&["a"]).id("1").by("x")];
    let prompts = [prompt(&[]).id("p"), prompt(&[]).id("q")];
    let others = [start(Some(1)), start(Some(2)), start(None), compaction(), compaction().by("x")];
    let events = Events::of(CLAUDE, calls.into_iter().chain(prompts).chain(others));
    compare(&sets, &events, sized(3, 5)).conclude("repeated reports", 430_000);
}

#[test]
fn forgotten_reports() {
    let sets = ENFORCES.map(|enforce| Docs::of([Doc::new("a", layer(Mode::Dumb, Unit::Tool, 1, enforce))]));
    let runs = [call(&["a"]).id("1"), call(&["a"]).id("2"), call(&[])];
    let timed = [0, 1, 60, 61, 62, 121].into_iter().flat_map(|now| runs.clone().map(|run| Run { now, ..run }));
    let by_time = compare(sized(&sets[..2], &sets), &Events::of(CLAUDE, timed), sized(3, 6));

    let burst = (0..63).map(|n| call(&[]).id(format!("burst-{n}").leak())).collect();
    let events = Events::grouped(CLAUDE, runs.map(|run| vec![run]).into_iter().chain([burst]));
    by_time.merge(compare(sized(&sets[..1], &sets), &events, sized(4, 6))).conclude("forgotten reports", 9_000);
}

#[test]
fn second_reports() {
    let firsts = [call(&["a"]).id("1"), call(&[]).id("2"), call(&["a", "b"])];
    let seconds = [(&["a", "b"][..], "3", "1"), (&["a"], "4", "2"), (&[], "5", "1")];
    let seconds = seconds.map(|(docs, id, first)| call(docs).id(id).second_report_of(first));
    let events = Events::of(CODEX, firsts.into_iter().chain(seconds));
    let sets = singles(Doc::new("b", layer(Mode::Smart, Unit::Tool, 1, Enforce::False)));
    compare(&sets, &events, sized(3, 6)).conclude("second reports", 120_000);
}
