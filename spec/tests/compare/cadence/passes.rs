//! The domains of the pass: replies of several calls, what ends a reply, and the lapse.

use ctxroute_spec::cadence::settings::{Mode, Unit};
use ctxroute_spec::terms::Enforce;
use serde_json::json;

use super::docs::{Doc, Docs};
use super::runs::{CLAUDE, CODEX, Events, PI, Run, RunKind, call, compaction, prompt, response, run};
use super::session::compare;
use super::{ENFORCES, layer, sized};
use crate::report::Tally;

/// Returns doc `a` with `enforce: true` in each mode, beside a `dumb` doc `b` under each of `enforces`.
fn sets(enforces: &[Enforce]) -> Vec<Docs> {
    let doc = |name, mode, enforce| Doc::new(name, layer(mode, Unit::Tool, 1, enforce));
    let beside =
        |mode| enforces.iter().map(move |&b| Docs::of([doc("a", mode, Enforce::True), doc("b", Mode::Dumb, b)]));
    [Mode::Dumb, Mode::Smart, Mode::Once].into_iter().flat_map(beside).collect()
}

/// Returns a call whose reply lasts until the end of the batch.
fn batched(docs: &[&'static str]) -> Run {
    call(docs).id("fresh")
}

/// Changes a call's parameters, so that it selects the same docs and is no repeat.
fn reworded(mut call: Run) -> Run {
    call.payload["tool_input"]["timeout"] = json!(5);
    call
}

fn batch_end(frame: Option<usize>) -> Run {
    Run { frame, ..run("PostToolBatch", RunKind::Drains) }
}

fn in_batches(sets: &[Docs], events: &[Vec<Run>], depth: usize) -> Tally {
    compare(sets, &Events::with_fresh_ids(CLAUDE, events, depth), depth)
}

#[test]
fn parallel_calls() {
    let calls = [batched(&["a"]), reworded(batched(&["a"])), batched(&["b"]), batched(&["a", "b"]), batched(&[])];
    let events: Vec<_> = calls.into_iter().chain([batch_end(Some(1))]).map(|run| vec![run]).collect();
    in_batches(&sets(&ENFORCES), &events, sized(4, 5)).conclude("passes of parallel calls", 111_000);
}

#[test]
fn ends_of_replies() {
    let calls = [batched(&["a"]), reworded(batched(&["a"])), batched(&["a"]).with("tool_name", "Run"), call(&[])];
    let ends = [batch_end(None), batch_end(Some(2)), prompt(&[]), run("Stop", RunKind::Mute), compaction()];
    let others = [response(&[], &[]), batched(&["a"]).by("x"), batch_end(Some(1)).by("x")];
    let events: Vec<_> = calls.into_iter().chain(ends).chain(others).map(|run| vec![run]).collect();
    in_batches(&sets(&[Enforce::False]), &events, sized(3, 5)).conclude("passes at the ends of replies", 97_000);
}

#[test]
fn lapses() {
    let sets = sets(&[Enforce::True]);
    let others = |count| vec![batched(&[]); count];
    let events = [vec![batched(&["a"])], vec![batched(&["a", "b"])], others(1), others(3), vec![batch_end(None)]];
    let alone = [call(&["a"]), call(&["b"]), call(&["a", "b"]), call(&[]), response(&[], &[])];
    let tallies = [CLAUDE, CODEX].map(|harness| compare(&sets, &Events::of(harness, alone.clone()), sized(6, 12)));
    let in_batches = in_batches(sized(&sets[..1], &sets), &events, sized(5, 6));
    tallies.into_iter().fold(in_batches, Tally::merge).conclude("passes that lapse", 60_000);
}

#[test]
fn named_replies() {
    let calls = [call(&["a"]), reworded(call(&["a"])), call(&["a", "b"]), call(&[])];
    let named = ["1", "2"].into_iter().flat_map(|name| calls.clone().map(|call| call.in_reply(name)));
    let events = Events::grouped(PI, named.map(|call| vec![call, response(&[], &[])]));
    compare(&sets(&ENFORCES[..3]), &events, sized(4, 7)).conclude("passes in named replies", 61_000);
}
