//! Compares wrap-up over every sequence of stops, judge results, writes and compactions.

use ctxroute_spec::selection::RuleSet;
use ctxroute_spec::selection::doc::Doc;
use ctxroute_spec::terms::Enforce;
use ctxroute_spec::wrap_up::{Config, Judge, JudgeResult};
use ctxroute_spec::zones::Moment::{Answer, Compaction, Prompt, Stop};
use ctxroute_spec::zones::reports::Mode;
use serde_json::json;

use crate::cadence::sized;
use crate::selection::build::{doc, enforcing};
use crate::step::runs::{Run, file_path, patch, run, shell, tool, write};
use crate::step::walk::{compare, each};
use crate::zones::disabled;

const NAMES: [&str; 2] = ["alpha", "beta"];

fn judge(index: usize, perimeter: &'static str, covers: fn(&str) -> bool) -> Judge {
    Judge { name: NAMES[index], perimeter, covers }
}

fn everywhere(judges: usize) -> Vec<Judge> {
    (0..judges).map(|index| judge(index, "{}", |_| true)).collect()
}

/// Returns a rule set with wrap-up, a doc that refuses and a doc that asks. A key that has its default is left out, so
/// that the defaults are compared too.
fn rules(at_percent: u64, max_nudges: u32, judges: &[Judge]) -> RuleSet {
    let docs = [("refused", "match=refused", Enforce::Always), ("asked", "match=asked", Enforce::Ask)]
        .map(|(name, trigger, enforce)| Doc { name, cadence: enforcing(Some(enforce)), ..doc(trigger) });
    let mut set = RuleSet { docs: docs.into(), ..RuleSet::default() };
    set.project.zones.report = Some(Mode::Off);
    set.project.wrap_up = Config {
        enabled: Some(true),
        at_percent: (at_percent != 70).then_some(at_percent),
        max_nudges: (max_nudges != 3).then_some(max_nudges),
        judges: judges.to_vec(),
    };
    set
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
        walks.extend([1, 2, 3].map(|max_nudges| (rules(70, max_nudges, &everywhere(judges)), events.clone())));
    }
    compare(&walks, sized(4, 7)).conclude("judge results at a stop", 2_300);
}

#[test]
fn between_stops() {
    let stops = [failing(), stop(&[]), failing().by("x"), in_background()].map(|stop| stop.at(70_000));
    let others = [failing().at(69_999), run(Answer), run(Compaction), run(Compaction).by("x")];
    let events = each(stops.into_iter().chain(others));
    let walks = [(0, 2), (1, 2)].map(|(judges, most)| (rules(70, most, &everywhere(judges)), events.clone()));
    compare(sized(&walks[1..], &walks), sized(3, 6)).conclude("events between stops", 38_000);
}

#[test]
fn settings() {
    let mut walks = Vec::new();
    for percent in [1, 70, 99] {
        let runs = [failing().at(percent * 1_000 - 1), failing().at(percent * 1_000), run(Prompt), run(Compaction)];
        walks.push((rules(percent, 3, &everywhere(1)), each(runs.clone())));
        if percent == 70 {
            walks.push((rules(percent, 3, &everywhere(1)), each(runs.map(Run::in_codex))));
        }
    }
    let mut by_default = rules(70, 3, &everywhere(1));
    by_default.project.wrap_up.enabled = None;
    walks.extend(
        [by_default, disabled(rules(70, 3, &everywhere(1)))].map(|off| (off, each([failing().at(70_000), failing()]))),
    );
    compare(&walks, sized(4, 7)).conclude("settings of wrap-up", 6_500);
}

#[test]
fn unmeasured_stops() {
    let stops = [failing(), failing().at(10_000), failing().at(70_000), failing().by("x"), in_background()];
    let runs = [&stops[..], &[run(Prompt).growing(70_000), run(Compaction)]].concat();
    let without_window = each(sized(&runs[2..4], &runs).iter().map(|run| run.clone().within(None)));
    let walks = [each(runs), without_window].map(|events| (rules(70, 1, &everywhere(1)), events));
    compare(&walks, sized(4, 7)).conclude("unmeasured stops", 15_000);
}

#[test]
fn perimeters() {
    let perimeters = [
        judge(0, r#"{"match": "billing"}"#, |path| path.contains("billing")),
        judge(0, r#"{"match": "glob:*.md"}"#, |path| path.ends_with(".md")),
        judge(0, r#"{"paths": "src/**"}"#, |path| path.starts_with("src/")),
        judge(0, r#"{"paths": "src/**", "exclude": "billing"}"#, |path| {
            path.starts_with("src/") && !path.contains("billing")
        }),
        judge(0, r#"{"exclude": "billing"}"#, |path| !path.contains("billing")),
    ];
    let claude = vec![
        write("src/billing.rs").by("x"),
        shell("echo x", Some("notes.md")),
        shell("rm src/gone.md", None),
        tool("Read", &[file_path("src/read.md")]),
        write("src/refused.md"),
        write("src/asked.md"),
        write("src/asked.md").answered(),
        failing().at(70_000),
        run(Compaction),
    ];
    let codex = [patch(&["src/billing.rs", "notes.md"]), patch(&["src/a.rs"]), failing().at(70_000)].map(Run::in_codex);
    let mut walks = Vec::new();
    for first in perimeters {
        let judges = [first, judge(1, r#"{"paths": "*.rs"}"#, |path| path.ends_with(".rs"))];
        walks.extend([each(claude.clone()), each(codex.clone())].map(|events| (rules(70, 3, &judges), events)));
    }
    compare(&walks, sized(2, 4)).conclude("perimeters of judges", 9_400);
}

#[test]
fn a_thousand_files() {
    let many = (0..999).map(|n| &*format!("f{n}").leak()).collect::<Vec<_>>().leak();
    let walks = [vec![], vec!["x"], vec!["x", "x", "f0"], vec!["x", "y"], vec!["x", "y", "x"]].map(|more| {
        let writes = [patch(many)].into_iter().chain(more.into_iter().map(|file| patch(&[file])));
        let events = [writes.collect(), vec![failing().at(70_000)], vec![run(Compaction)]];
        let events = events.map(|runs: Vec<Run>| runs.into_iter().map(Run::in_codex).collect());
        (rules(70, 3, &everywhere(1)), Vec::from(events))
    });
    compare(&walks, sized(2, 3)).conclude("a thousand written files", 180);
}
