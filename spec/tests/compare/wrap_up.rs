//! Compares wrap-up over every sequence of stops, judge results, writes and compactions.

mod setup;

use ctxroute_spec::wrap_up::{Judge, JudgeResult};
use ctxroute_spec::zones::Moment::{Answer, Compaction, Prompt, Stop};
use ctxroute_spec::zones::gate::CallKind;
use serde_json::{Value, json};
use setup::WrapUpSetup;

use crate::cadence::sized;
use crate::zones::runs::{Run, patch, run, shell, tool, write};
use crate::zones::walk::{compare, each};

const NAMES: [&str; 2] = ["alpha", "beta"];

fn judge(index: usize, perimeter: Value, covers: fn(&str) -> bool) -> (Judge, Value) {
    (Judge { name: NAMES[index], covers }, perimeter)
}

fn everywhere(judges: usize) -> Vec<(Judge, Value)> {
    (0..judges).map(|index| judge(index, json!({}), |_| true)).collect()
}

/// Returns a stop at which the judges, if they run, give these results.
fn stop(judge_results: &[JudgeResult]) -> Run {
    Run { judge_results: NAMES.into_iter().zip(judge_results.iter().copied()).collect(), ..run(Stop) }
}

fn failing() -> Run {
    stop(&[JudgeResult::Fail; 2])
}

fn in_background() -> Run {
    failing().with("background_tasks", json!([{"id": "b", "type": "shell", "status": "running"}]))
}

#[test]
fn judge_results() {
    let all = [JudgeResult::Pass, JudgeResult::Fail, JudgeResult::Broken];
    let pairs = all.map(|beta| all.map(|alpha| stop(&[alpha, beta]).at(70_000))).concat();
    let mut walks = Vec::new();
    for (judges, distinct) in [(0, 1), (1, 3), (2, 9)] {
        let events = each([&pairs[..distinct], &[run(Compaction)]].concat());
        walks.extend(
            [1, 2, 3].map(|max_nudges| (WrapUpSetup::new(70, max_nudges, &everywhere(judges)), events.clone())),
        );
    }
    compare(&walks, sized(4, 7)).conclude("judge results at a stop", 2_300);
}

#[test]
fn between_stops() {
    let stops = [failing(), stop(&[]), failing().by("x"), in_background()].map(|stop| stop.at(70_000));
    let others = [failing().at(69_999), run(Answer), run(Compaction), run(Compaction).by("x")];
    let events = each(stops.into_iter().chain(others));
    let walks =
        [(0, 2), (1, 2)].map(|(judges, most)| (WrapUpSetup::new(70, most, &everywhere(judges)), events.clone()));
    compare(sized(&walks[1..], &walks), sized(3, 6)).conclude("events between stops", 38_000);
}

#[test]
fn settings() {
    let mut walks = Vec::new();
    for percent in [1, 70, 99] {
        let runs = [failing().at(percent * 1_000 - 1), failing().at(percent * 1_000), run(Prompt), run(Compaction)];
        walks.push((WrapUpSetup::new(percent, 3, &everywhere(1)), each(runs.clone())));
        if percent == 70 {
            walks.push((WrapUpSetup::new(percent, 3, &everywhere(1)), each(runs.map(Run::in_codex))));
        }
    }
    let [mut by_default, mut disabled] = [(); 2].map(|()| WrapUpSetup::new(70, 3, &everywhere(1)));
    by_default.config["wrapUp"].as_object_mut().unwrap().remove("enabled");
    disabled.config["enabled"] = false.into();
    walks.extend([by_default, disabled].map(|off| (off, each([failing().at(70_000), failing()]))));
    compare(&walks, sized(4, 7)).conclude("settings of wrap-up", 6_500);
}

#[test]
fn unmeasured_stops() {
    let stops = [failing(), failing().at(10_000), failing().at(70_000), failing().by("x"), in_background()];
    let runs = [&stops[..], &[run(Prompt).growing(70_000), run(Compaction)]].concat();
    let without_window = each(sized(&runs[2..4], &runs).iter().map(|run| run.clone().within(None)));
    let walks = [each(runs), without_window].map(|events| (WrapUpSetup::new(70, 1, &everywhere(1)), events));
    compare(&walks, sized(4, 7)).conclude("unmeasured stops", 15_000);
}

#[test]
fn perimeters() {
    let perimeters = [
        judge(0, json!({"match": "billing"}), |path| path.contains("billing")),
        judge(0, json!({"match": "glob:*.md"}), |path| path.ends_with(".md")),
        judge(0, json!({"paths": "src/**"}), |path| path.starts_with("src/")),
        judge(0, json!({"paths": "src/**", "exclude": "billing"}), |path| {
            path.starts_with("src/") && !path.contains("billing")
        }),
        judge(0, json!({"exclude": "billing"}), |path| !path.contains("billing")),
    ];
    let answered =
        |call: Run| Run { moment: Answer, ..call.with("hook_event_name", "PostToolUse").with("tool_response", "ok") };
    let claude = vec![
        write("src/billing.rs").by("x"),
        shell("echo x > notes.md", &["notes.md"]),
        shell("rm src/gone.md", &[]),
        tool("Read", json!({"file_path": "$PROJECT/src/read.md"}), CallKind::Read),
        write("src/refused.md"),
        write("src/asked.md"),
        answered(write("src/asked.md")),
        failing().at(70_000),
        run(Compaction),
    ];
    let codex = [patch(&["src/billing.rs", "notes.md"]), patch(&["src/a.rs"]), failing().at(70_000)].map(Run::in_codex);
    let mut walks = Vec::new();
    for first in perimeters {
        let judges = [first, judge(1, json!({"paths": "*.rs"}), |path| path.ends_with(".rs"))];
        walks.extend(
            [each(claude.clone()), each(codex.clone())].map(|events| (WrapUpSetup::new(70, 3, &judges), events)),
        );
    }
    compare(&walks, sized(2, 4)).conclude("perimeters of judges", 9_400);
}

#[test]
fn a_thousand_files() {
    let many = (0..999).map(|n| &*format!("f{n}").leak()).collect::<Vec<_>>().leak();
    let walks = [vec![], vec!["x"], vec!["x", "x", "f0"], vec!["x", "y"], vec!["x", "y", "x"]].map(|more| {
        let writes = [patch(many)].into_iter().chain(more.into_iter().map(|file| patch(vec![file].leak())));
        let events = [writes.collect(), vec![failing().at(70_000)], vec![run(Compaction)]];
        let events = events.map(|runs: Vec<Run>| runs.into_iter().map(Run::in_codex).collect());
        (WrapUpSetup::new(70, 3, &everywhere(1)), Vec::from(events))
    });
    compare(&walks, sized(2, 3)).conclude("a thousand written files", 180);
}
