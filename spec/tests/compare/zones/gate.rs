//! The domains of the gate.

use ctxroute_spec::zones::Moment::{Answer, Compaction, Prompt};
use ctxroute_spec::zones::gate::{CallKind, Gate};
use ctxroute_spec::zones::levels::Levels;
use serde_json::json;

use super::runs::{Run, patch, run, shell, tool, write};
use super::setup::{Doc, Zones};
use super::walk::{compare, each};
use crate::cadence::sized;

/// Returns the default levels, with these graces at yellow and at red.
fn gated(graces: [Option<u32>; 2], unattended: bool) -> Zones {
    let mut levels = Levels::default();
    for (level, grace) in levels.list.iter_mut().zip(graces) {
        level.gate = grace.map(|grace| Gate { grace, unattended });
    }
    Zones { levels, doc: Some(Doc::Refusing), ..Zones::default() }
}

#[test]
fn graces() {
    let writes = [59_999, 60_000, 80_000, 90_000].map(|tokens| write("a.rs").at(tokens));
    let runs = [&writes[..], &[write("a.rs"), run(Prompt).at(79_999), run(Compaction).at(80_000)]].concat();
    let mut walks = Vec::new();
    let all = [[None, Some(1)], [Some(2), Some(1)], [None, Some(0)], [None, Some(2)], [Some(0), Some(2)]];
    for &graces in sized(&all[..2], &all) {
        for (attended, unattended) in [(true, false), (false, false), (false, true)] {
            walks.push((gated(graces, unattended), each(runs.iter().map(|run| run.clone().attended(attended)))));
        }
    }
    walks.push((Zones { disabled: true, ..gated([Some(0), None], false) }, each(runs)));
    compare(&walks, sized(3, 6)).conclude("graces of the gate", 56_000);
}

#[test]
fn calls() {
    const SHEET: &str = ".agents/runtime/handoff/task.md";
    let claude = vec![
        write("a.rs"),
        write("a.rs").by("x"),
        write(SHEET),
        write(".agents/runtime/handoffs/task.md"),
        write("key-doc.rs"),
        tool("Edit", json!({"file_path": "$PROJECT/a.rs", "new_string": "x"}), CallKind::Write(vec!["a.rs".into()])),
        tool(
            "Write",
            json!({"file_path": "$PROJECT/.agents/runtime/handoff/../a.rs"}),
            CallKind::Write(vec![".agents/runtime/a.rs".into()]),
        ),
        tool("Agent", json!({"prompt": "go"}), CallKind::NewSubagent),
        tool("Read", json!({"file_path": "$PROJECT/a.rs"}), CallKind::Read),
        shell("echo x > a.rs", &["a.rs"]),
    ];
    let codex = [patch(&["a.rs"]), patch(&[SHEET]), patch(&[SHEET, "a.rs"]), patch(&["key-doc.rs"]), shell("ls", &[])];
    let mut walks = Vec::new();
    for calls in [claude, codex.map(Run::in_codex).into()] {
        let compaction = Run { harness: calls[0].harness, ..run(Compaction) };
        let events = each(calls.into_iter().map(|call| call.at(80_000)).chain([compaction]));
        walks.extend(
            sized(&[1][..], &[0, 1, 2]).iter().map(|&grace| (gated([None, Some(grace)], false), events.clone())),
        );
    }
    let default_grace = vec![vec![write("a.rs").at(80_000); 19], vec![write("a.rs").at(80_000)]];
    walks.push((gated([None, Some(20)], false), default_grace));
    compare(&walks, sized(3, 6)).conclude("calls at the gate", 32_000);
}

/// The gate is reached without a measurement here: by calls, by `afterCompaction`, or by an estimate.
#[test]
fn unknown_usage() {
    let events =
        each([write("a.rs"), write("a.rs").at(10_000), run(Answer), run(Prompt).growing(80_000), run(Compaction)]);
    let walks = [(Some(1), None), (None, Some("red"))].map(|(calls, after_compaction)| {
        let mut zones = gated([None, Some(1)], false);
        (zones.levels.list[1].calls, zones.levels.after_compaction) = (calls, after_compaction);
        (zones, events.clone())
    });
    compare(&walks, sized(4, 6)).conclude("the gate without measured usage", 2_900);
}
