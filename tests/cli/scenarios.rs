//! Replays the scenarios of `corpus/scenarios/` through the hook.

use rayon::prelude::*;
use serde_json::Value;

use crate::world::World;

fn write_files(world: &World, files: &Value) {
    for (name, text) in files.as_object().into_iter().flatten() {
        match text.as_str() {
            Some(text) => _ = world.write(&format!("../{name}"), text),
            None => std::fs::remove_file(world.top.join(name)).unwrap(),
        }
    }
}

/// What `explain` says that the hook is about to deliver.
fn explain(world: &World, harness: &str, payload: &Value) -> (String, String) {
    let run = |session: &[&str]| {
        let args = [&["explain", "--json", "--harness", harness], session].concat();
        world.finish(world.start(&args, world.expand(&payload.to_string()).as_bytes()))
    };
    let live = run(&["--session", payload["session_id"].as_str().unwrap()]);
    let output = if live.stderr.contains("no session") { run(&[]) } else { live };
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let [reason, context] = ["reason", "context"].map(|key| report[key].as_str().unwrap().to_owned());
    for doc in report["docs"].as_array().unwrap() {
        let tag = format!("[source: {}]", doc["doc"].as_str().unwrap());
        assert_eq!(doc["delivered"], reason.contains(&tag) || context.contains(&tag));
    }
    (reason, context)
}

fn play(case: &Value) {
    let harness = case["harness"].as_str().unwrap_or("claude-code");
    let mut world = World::outside_git();
    write_files(&world, &case["files"]);
    if case["steps"].to_string().contains("$PROJECT") {
        world.sh(&format!("git init -q . && {}", case["setup"].as_str().unwrap_or("true")));
        world.set("CLAUDE_PROJECT_DIR", "$PROJECT");
    }
    for (number, step) in (1..).zip(case["steps"].as_array().unwrap()) {
        write_files(&world, &step["files"]);
        let place = format!("{}, step {number}", case["id"]);
        let explained = explain(&world, harness, &step["payload"]);
        let reply = world.hook_with(&["--harness", harness], &step["payload"]);
        assert_eq!(explained, (reply.reason.clone(), reply.context.clone()), "{place}: `explain` differs");
        let (mut delivered, mut expected) =
            (reply.markers(), serde_json::from_value::<Vec<String>>(step["inject"].clone()).unwrap());
        assert_eq!(reply.decision, step["decision"].as_str().unwrap_or_default(), "{place}");
        assert!(delivered.is_empty() || step["payload"]["hook_event_name"] == reply.event, "{place}");
        if !reply.decision.is_empty() {
            for markers in [&mut delivered, &mut expected] {
                markers.sort();
                markers.dedup();
            }
        }
        assert_eq!(delivered, expected, "{place}");
    }
}

fn play_all(lines: &str, count: usize) {
    let cases: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(cases.len() >= count);
    cases.par_iter().for_each(play);
}

#[test]
fn compat() {
    play_all(include_str!("../../corpus/scenarios/compat.jsonl"), 284);
}

#[test]
fn corrections() {
    play_all(include_str!("../../corpus/scenarios/corrections.jsonl"), 29);
}

#[test]
fn extensions() {
    play_all(include_str!("../../corpus/scenarios/extensions.jsonl"), 29);
}

#[test]
fn vendors() {
    play_all(include_str!("../../corpus/scenarios/vendors.jsonl"), 53);
}
