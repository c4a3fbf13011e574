//! Compares delivery over every order of runs with small docs and caps, and over every size near a boundary.

use ctxroute_spec::cadence::settings::{Layer, Mode, Unit};
use ctxroute_spec::terms::{Enforce, Source};

use crate::cadence::docs::{Doc, Docs};
use crate::cadence::runs::{
    CLAUDE, CODEX, Events, Harness, Run, RunKind, call, compaction, prompt, response, run, start,
};
use crate::cadence::session::compare;
use crate::cadence::{layer, sized};
use crate::report::Tally;

/// Text to repeat: short lines, blank lines, longer lines, and one line each of ASCII and of characters of every width.
const TEXTURES: [&str; 6] =
    ["ab\n", "é😀\n\n語", "0123456789 abcdefghijklmnopqrstuvwxyz 語😀\n", "0123456789", "aé語😀", "😀"];

/// Returns a `dumb` doc whose body is its marker, `length` characters of `texture`, and `tail`.
fn doc(name: &'static str, enforce: Enforce, texture: &str, length: usize, tail: &str) -> Doc {
    let text: String = texture.chars().cycle().take(length).collect();
    Doc::new(name, layer(Mode::Dumb, Unit::Tool, 1, enforce)).saying(format!("@@{name}@@{text}{tail}"))
}

/// Adds up the tallies of both harnesses under each pair of caps.
fn under(caps: &[(usize, usize)], tally: impl Fn(Harness) -> Tally) -> Tally {
    let harnesses =
        caps.iter().flat_map(|&caps| [CLAUDE, CODEX].map(|harness| Harness { caps: Some(caps), ..harness }));
    harnesses.map(tally).fold(Tally::default(), Tally::merge)
}

/// Compares sessions that open with one of `firsts`, and then drain the outbox until nothing is left.
fn drained(harness: Harness, firsts: &[Run], sets: &[Docs]) -> Tally {
    let firsts = firsts.iter().map(|first| Run { opens: true, ..first.clone() });
    compare(sets, &Events::of(harness, firsts.chain([response(&[], &[])])), 100)
}

#[test]
fn orders_of_runs() {
    let shapes = [("ab\n", 20), ("ab\n", 330), ("aé語😀", 260), (TEXTURES[2], 150)];
    let (no, yes) = (Enforce::False, Enforce::True);
    let enforces = [(no, no), (no, yes), (Enforce::Always, no), (no, Enforce::Ask), (yes, Enforce::Always)];
    let session = Doc::of_kind("s", Source::Session, Layer::default()).saying(format!("@@s@@{}.", "line\n".repeat(45)));
    let mut sets = Vec::new();
    for (first, second) in enforces {
        for a in sized(&shapes[1..2], &shapes) {
            for b in sized(&shapes[2..3], &shapes) {
                sets.push(Docs::of([doc("a", first, a.0, a.1, "."), doc("b", second, b.0, b.1, "."), session.clone()]));
            }
        }
    }
    let tally = under(&[(200, 300)], |harness| {
        let mut runs = vec![call(&["a"]), call(&["b"]), call(&["a", "b"]), response(&[], &[]), prompt(&[])];
        runs.extend([start(Some(1)), start(Some(2)), run("Stop", RunKind::Mute), compaction()]);
        runs.push(if harness.is_codex() {
            call(&["a", "b"]).id("exec-1")
        } else {
            Run { frame: Some(1), ..run("PostToolBatch", RunKind::Drains) }
        });
        compare(&sets, &Events::of(harness, runs), sized(3, 5))
    });
    tally.conclude("delivery in every order", 400_000);
}

#[test]
fn outboxes_of_subagents() {
    let sets = [Enforce::False, Enforce::Always].map(|enforce| Docs::of([doc("a", enforce, "ab\n", 400, ".")]));
    let main = [call(&["a"]), response(&[], &[]), compaction()];
    let runs = [main.clone(), main.clone().map(|run| run.by("x")), main.map(|run| run.by("y"))].concat();
    under(&[(200, 300)], |harness| compare(&sets, &Events::of(harness, runs.clone()), sized(3, 8)))
        .conclude("delivery to subagents", 2_000);
}

/// Doc `a` takes every length, and doc `b` has to fit in what is left, or to wait.
#[test]
fn sizes_of_docs() {
    let mut sets = Vec::new();
    let mut add = |texture, length, tail: &str| {
        let b = doc("b", Enforce::False, "\ncd", if length % 2 == 0 { 0 } else { 90 }, "");
        sets.push(Docs::of([doc("a", Enforce::False, texture, length, tail), b]));
    };
    for length in sized(40..165, 0..400) {
        for texture in sized(&TEXTURES[3..4], &TEXTURES) {
            add(texture, length, ".");
        }
        add(TEXTURES[length % 6], length, &format!(".\n{}\nend", "x".repeat(length % 7 + 120)));
    }
    let firsts = [call(&["a"]), call(&["a", "b"])];
    under(sized(&[(200, 300)], &[(200, 300), (201, 300), (333, 300)]), |harness| drained(harness, &firsts, &sets))
        .conclude("delivery of every size", 120_000);
}

#[test]
fn sizes_of_reasons() {
    let mut sets = Vec::new();
    for length in sized(100..270, 0..330) {
        let enforces = [Enforce::True, Enforce::Always, Enforce::Ask];
        for &enforce in sized(&enforces[length % 3..][..1], &enforces) {
            for texture in sized(&TEXTURES[..1], &TEXTURES[1..5]) {
                sets.push(Docs::of([
                    doc("a", Enforce::False, "ab\n", 40, "."),
                    doc("b", enforce, texture, length, "."),
                ]));
            }
        }
    }
    let firsts = [call(&["b"]), call(&["a", "b"]), call(&["a", "b"]).id("exec-1")];
    under(sized(&[(200, 300)], &[(200, 300), (400, 301)]), |harness| drained(harness, &firsts, &sets))
        .conclude("delivery of reasons", 130_000);
}

#[test]
fn sizes_of_labels() {
    let mut sets = Vec::new();
    for letter in ["n", "語", "😀"] {
        for length in sized(vec![8, 31, 32, 33, 50], (1..=60).collect()) {
            for size in sized(vec![5, 200], (0..300).step_by(11).collect()) {
                let enforce = if size % 2 == 0 { Enforce::False } else { Enforce::Always };
                let label = format!(".ctxroute/docs/{}.md", letter.repeat(length));
                sets.push(Docs::of([Doc { label, ..doc("a", enforce, TEXTURES[size % 5], size, ".") }]));
            }
        }
    }
    under(&[(200, 300)], |harness| drained(harness, &[call(&["a"])], &sets))
        .conclude("delivery of long labels", 42_000);
}

#[test]
fn the_cap_of_claude_code() {
    let lengths = sized(9_962..9_966, 9_900..10_050);
    let sets: Vec<_> = lengths.map(|length| Docs::of([doc("a", Enforce::False, "語b\n", length, ".")])).collect();
    drained(CLAUDE, &[call(&["a"])], &sets).conclude("delivery at 10,000 units", 500);
}
