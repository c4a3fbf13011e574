//! Docs and gates that depend on the zone, under the user's levels and the project's.

use serde_json::{Value, json};

use crate::world::*;

const USERS_GUARD: &str = "---\npaths: src/**\nzone: red\nenforce: always\n---\n@@guard@@\n";
const GATED: &str = "zones:
  levels:
    - { name: yellow, percent: 60 }
    - { name: red, percent: 80, gate: { grace: 1 } }
";

fn write(file: &str) -> Value {
    call("Write", json!({"file_path": format!("$PROJECT/{file}"), "content": "x"}))
}

/// The call, in a context that holds this many of its 100,000 tokens.
fn at(tokens: u64, payload: Value) -> Value {
    with(payload, json!({"context_tokens": tokens, "context_window": {"context_window_size": 133_000}}))
}

fn explain(world: &World, flags: &str) -> Value {
    let args: Vec<_> = ["explain", "--json"].into_iter().chain(flags.split(' ')).collect();
    serde_json::from_str(&world.ok(&args)).unwrap()
}

#[test]
fn no_zones_of_a_project_move_a_guard_of_the_users() {
    let projects = [
        "{}",
        "{window: 1000000}",
        "{window: 1000}",
        "{levels: [{name: red, percent: 99}]}",
        "{levels: [{name: red, percent: 1}]}",
        "{levels: [{name: amber, percent: 10}]}",
        "{levels: []}",
        "{preset: context-guard}",
    ];
    for zones in projects {
        let world = World::new();
        world.write("~/.config/ctxroute/docs/guard.md", USERS_GUARD);
        world.write(".ctxroute/config.yaml", format!("zones: {zones}\n"));
        let reply = world.hook(&at(85_000, write("src/a.rs")));
        assert_eq!((reply.decision.as_str(), reply.markers()), ("deny", vec!["guard".to_owned()]), "{zones}");
        assert!(!world.run(&["lint"]).stdout.contains("guard.md"), "{zones}");
    }
}

#[test]
fn a_guard_goes_by_the_users_window_and_reports_by_the_projects() {
    let world = World::new();
    world.write("~/.config/ctxroute/docs/guard.md", USERS_GUARD);
    world.write("~/.config/ctxroute/config.yaml", "zones: {window: 50000}\n");
    world.write(".ctxroute/config.yaml", "zones: {window: 200000}\n");
    assert_eq!(world.hook(&at(39_999, write("src/a.rs"))).decision, "");
    let reply = world.hook(&at(40_000, write("src/a.rs")));
    assert_eq!((reply.decision.as_str(), reply.context.as_str()), ("deny", ""));
    let status: Value = serde_json::from_str(&world.ok(&["status", "s", "--json"])).unwrap();
    let shown = ["zone", "percent", "window", "windowFrom"].map(|key| status["sessions"][0][key].clone());
    assert_eq!(shown, [json!("green"), json!(20), json!(200_000), json!("config")]);
}

#[test]
fn a_window_that_leaves_the_config_stops_counting() {
    let world = World::new();
    world
        .doc("late", "paths: src/**\nzone: red\nmode: dumb")
        .write(".ctxroute/config.yaml", "zones: {window: 10000}\n");
    assert_eq!(world.fired(&at(9_000, read("src/a.rs"))), ["late"]);
    world.write(".ctxroute/config.yaml", "");
    assert_eq!(world.fired(&with(read("src/a.rs"), json!({"context_tokens": 9_000}))), NONE);
}

#[test]
fn the_zones_of_a_package_do_nothing() {
    let world = World::new();
    world.write("web/.ctxroute/docs/late.md", "---\npaths: '*.ts'\nzone: red\nmode: dumb\n---\n@@late@@\n");
    world.write("web/.ctxroute/config.yaml", "zones: {window: 1000}\n");
    assert_eq!(world.fired(&at(10_000, read("web/a.ts"))), NONE);
    assert_eq!(world.fired(&at(80_000, read("web/a.ts"))), ["late"]);
}

#[test]
fn explain_test_and_the_hook_agree_on_the_gate() {
    let world = World::new();
    world.write(".ctxroute/config.yaml", GATED).doc("late", "paths: src/**\nzone: red\nmode: dumb");
    let steps = [("yellow", 60_000, "pass"), ("red", 80_000, "pass"), ("red", 80_000, "refuse"), ("green", 1, "pass")];
    world.hook(&at(1, event("SessionStart")));
    let mut scenario = Vec::new();
    for (zone, tokens, verdict) in steps {
        let explained = explain(&world, &format!("--session s --zone {zone} --file src/a.rs --content x"));
        let reply = world.hook(&at(tokens, write("src/a.rs")));
        assert_eq!(reply.decision, if verdict == "refuse" { "deny" } else { "" });
        assert_eq!((&explained["verdict"], &explained["reason"]), (&json!(verdict), &json!(reply.reason)));
        assert_eq!(explained["context"], reply.context);
        scenario.push(
            json!({"file": "src/a.rs", "content": "x", "zone": zone, "verdict": verdict, "fires": reply.markers()}),
        );
    }
    world.write(".ctxroute/tests/gate.yaml", json!({"steps": scenario}).to_string());
    has(&world.ok(&["test"]), "4 passed");
}

#[test]
fn explain_says_how_much_grace_is_left() {
    let world = World::new();
    world.write(".ctxroute/config.yaml", GATED.replace("grace: 1", "grace: 3"));
    let flags = ["explain", "--zone", "red", "--file", "a.rs", "--content", "x"];
    has(&world.ok(&flags), "The gate lets this call pass, and 2 more calls before it refuses.");
    assert_eq!(explain(&world, "--zone red --file a.rs --content x")["graceLeft"], 2);
    assert_eq!(explain(&world, "--zone red --file a.rs")["graceLeft"], Value::Null);
}

#[test]
fn the_gate_counts_anew_after_a_call_that_a_doc_refused_outside_its_zone() {
    let world = World::new();
    world.write(".ctxroute/config.yaml", GATED).doc("never", "paths: src/**\nenforce: always");
    let decisions = [(80_000, "b.rs"), (1000, "src/a.rs"), (80_000, "b.rs"), (80_000, "b.rs")];
    assert_eq!(decisions.map(|(tokens, file)| world.hook(&at(tokens, write(file))).decision), ["", "deny", "", "deny"]);
}

#[test]
fn any_zone_that_a_context_can_be_in_can_be_simulated() {
    let world = World::new();
    let levels = "[{name: a, calls: 5}, {name: b, tokens: 70000}, {name: c, percent: 77}, {name: d}, {name: e}]";
    world.write(".ctxroute/config.yaml", format!("zones: {{levels: {levels}, afterCompaction: d, window: 123457}}\n"));
    let names = ["a", "b", "c", "d"];
    for name in names {
        world.doc(name, &format!("match: ls\nzone: {name}"));
        world.doc(&format!("{name}-after"), &format!("match: ls\nresponse: done\nzone: {name}"));
    }
    for (reached, name) in std::iter::once("green").chain(names).enumerate() {
        for more in ["", " --response done"] {
            let report = explain(&world, &format!("--zone {name} --command ls{more}"));
            assert_eq!(report["docs"].as_array().unwrap().len(), reached, "{name}{more}");
        }
    }
    has(&world.run(&["explain", "--zone", "e", "--command", "ls"]).stderr, "no usage reaches the zone `e`");
    has(&world.run(&["explain", "--zone", "f", "--command", "ls"]).stderr, "no zone is named `f`");
}

#[test]
fn a_simulated_zone_lasts_for_one_step() {
    let world = World::new();
    world.doc("late", "match: ls\nzone: red\nmode: dumb");
    world.write(".ctxroute/tests/t.yaml", "steps:\n  - {command: ls, zone: red, fires: late}\n  - {command: ls}\n");
    has(&world.ok(&["test"]), "2 passed");
}

#[test]
fn explain_takes_the_usage_of_a_payload() {
    let world = World::new();
    world.doc("late", "match: ls\nzone: red");
    let payload = at(85_000, bash("ls"));
    let output = world.finish(world.start(&["explain", "--json"], world.expand(&payload.to_string()).as_bytes()));
    let explained: Value = serde_json::from_str(&output.stdout).unwrap();
    let reply = world.hook(&payload);
    assert_eq!((reply.markers(), &explained["context"]), (vec!["late".to_owned()], &json!(reply.context)));
}

#[test]
fn a_zone_that_only_some_windows_have_can_be_simulated() {
    let levels = [
        "[{name: yellow, tokens: 200000}, {name: red, percent: 80}]",
        "[{name: yellow, percent: 90}, {name: red, tokens: 150000}]",
    ];
    for levels in levels {
        let world = World::new();
        world.write(".ctxroute/config.yaml", format!("zones: {{levels: {levels}}}\n"));
        world.doc("yellow", "match: ls\nzone: yellow").doc("red", "match: ls\nzone: red");
        assert_eq!(explain(&world, "--zone yellow --command ls")["docs"].as_array().unwrap().len(), 1, "{levels}");
    }
}

#[test]
fn a_simulated_zone_is_no_growth_and_is_the_same_zone_to_the_users_guard() {
    let world = World::new();
    world.write("~/.config/ctxroute/docs/guard.md", USERS_GUARD);
    world.write(".ctxroute/config.yaml", "zones: {window: 367000}\n");
    world.doc("t", "match: npm\ndriftUnit: token\nthreshold: 20000");
    let steps =
        "[{command: npm i, fires: t}, {command: npm i, zone: red}, {command: npm i}, {file: src/a, zone: yellow}]";
    world.write(".ctxroute/tests/t.yaml", format!("steps: {steps}\n"));
    has(&world.ok(&["test"]), "4 passed");
}

#[test]
fn a_list_of_levels_that_are_all_bad_counts_as_not_given() {
    for levels in ["[60, 80]", "[{nmae: red, percent: 80}]"] {
        let world = World::new();
        world.write("~/.config/ctxroute/config.yaml", GATED.replace("grace: 1", "grace: 0"));
        world.write(".ctxroute/config.yaml", format!("zones: {{levels: {levels}}}\n"));
        let reply = world.hook(&at(85_000, write("a.rs")));
        assert_eq!(reply.decision, "deny", "{levels}");
        has(&reply.notice, "zones.levels[0]");
    }
}
