//! `ctxroute statusline`, and its wiring.

use serde_json::{Value, json};

use crate::world::*;

const LOCAL: &str = ".claude/settings.local.json";

fn input() -> Value {
    let resets_at = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 7_830;
    json!({
        "cwd": "$PROJECT",
        "model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"},
        "effort": {"level": "medium"},
        "cost": {"total_cost_usd": 1.234, "total_duration_ms": 125_000},
        "context_window": {"context_window_size": 1_000_000, "current_usage": {"input_tokens": 231_000}, "used_percentage": 58},
        "rate_limits": {"five_hour": {"used_percentage": 23.4, "resets_at": resets_at}, "seven_day": {"used_percentage": 41}},
    })
}

fn drawn(world: &World, input: &Value) -> String {
    world.finish(world.start(&["statusline"], world.expand(&input.to_string()).as_bytes())).stdout
}

fn plain() -> World {
    let mut world = World::new();
    world.set("NO_COLOR", "1");
    world.sh("git checkout -qb billing-retries; echo a > f; git add f; git commit -qm x; seq 3 > f");
    world
}

#[test]
fn a_narrow_terminal_drops_detail_and_then_widgets() {
    let mut world = plain();
    for (columns, expected) in [
        (
            "120",
            "Opus 5.6 │ medium │ ██████░░░░ 231k/367k 62% │ billing-retries +3 -1 │ /wash\n5h 23%, resets in 2h10m │ 7d 41% │ $1.23 │ 2m\n",
        ),
        (
            "72",
            "Opus 5.6 │ medium │ ██████░░░░ 62% │ billing-retries +3 -1 │ /wash\n5h 23%, resets in 2h10m │ 7d 41% │ $1.23 │ 2m\n",
        ),
        ("40", "Opus 5.6 │ 62% │ billing-retries\n5h 23% │ 7d 41% │ $1.23 │ 2m\n"),
        ("8", "62%\n"),
    ] {
        world.set("COLUMNS", columns);
        assert_eq!(drawn(&world, &input()), expected);
    }
}

#[test]
fn widgets_without_data_disappear_and_names_cannot_steer_the_terminal() {
    let mut world = World::outside_git();
    assert_eq!(drawn(&world, &json!({"model": {"display_name": "a\x1b[2J\nb"}})), "\x1b[36ma\\u{1b}[2J\\nb\x1b[0m\n");
    assert_eq!(world.finish(world.start(&["statusline"], b"garbage")).code, Some(0));
    world.write(".ctxroute/config.yaml", "statusline: {line1: [context, cost], line2: [], barWidth: 3, barFilled: '#', barEmpty: '-', separator: ' ', colors: {yellow: blue}}");
    assert_eq!(drawn(&world, &input()), "\x1b[34m##- 231k/367k 62%\x1b[0m\x1b[90m \x1b[0m$1.23\n");
    world.set("NO_COLOR", "1");
    assert_eq!(world.ok(&["statusline", "--preview"]).matches("/367k").count(), 4);
}

#[test]
fn an_earlier_status_line_keeps_running_and_comes_back() {
    let theirs = |command: &str| {
        json!({"statusLine": {"type": "command", "command": command, "refreshInterval": 7}}).to_string()
    };
    for (file, command, first) in [
        (LOCAL, "grep -c 'it'\\''s\\|Opus' # mine", "1\n"),
        ("~/.claude/settings.json", "echo theirs", "theirs\n"),
        (LOCAL, "echo half; exit 1", ""),
        (LOCAL, "command -v echo >/dev/null || exit 0; exec echo statusline", "statusline\n"),
        (LOCAL, "sleep 600", ""),
    ] {
        let world = plain();
        world.write(file, theirs(command)).write("input", world.expand(&input().to_string())).ok(&[
            "init",
            "--harness",
            "claude-code",
        ]);
        has(&world.ok(&["init", "--harness", "claude-code"]), "Nothing to change");
        let line = serde_json::from_str::<Value>(&world.read(LOCAL)).unwrap()["statusLine"].take();
        assert_eq!(line["refreshInterval"], 7);
        let run = |wired: &str| world.write("line.sh", wired).sh("sh line.sh < input");
        assert!(run(line["command"].as_str().unwrap()).starts_with(&format!("{first}Opus 5.6 │")));
        if !first.is_empty() {
            assert_eq!(run(&line["command"].as_str().unwrap().replace(BINARY, "/gone")), first);
        }
        // An edit in between rules out the recorded original.
        world.write(LOCAL, world.read(LOCAL) + "\n").ok(&["remove"]);
        assert_eq!(serde_json::from_str::<Value>(&world.read(file)).unwrap().to_string(), theirs(command));
        assert!(file == LOCAL || !world.path(LOCAL).exists());
    }
}

#[test]
fn ours_for_every_project_and_ours_for_this_one_draw_once() {
    let world = plain();
    world.write("~/.claude/settings.json", r#"{"statusLine": {"type": "command", "command": "echo theirs"}}"#);
    world.ok(&["init", "--harness", "claude-code"]);
    world.sh(&format!("cd; {BINARY} init --harness claude-code --user"));
    let settings: Value = serde_json::from_str(&world.read(LOCAL)).unwrap();
    world.write("line.sh", settings["statusLine"]["command"].as_str().unwrap()).write("input", input().to_string());
    let drawn = world.sh("sh line.sh < input");
    assert_eq!((drawn.matches("theirs").count(), drawn.matches("Opus").count()), (1, 1));
}

#[test]
fn in_a_reftable_repository_git_is_asked_for_the_branch() {
    // Git before 2.45 cannot make one, so a script gives the answers of a later git.
    for (on_branch, shown) in [("echo billing-retries", "│ billing-retries │"), ("exit 1", "│ 1a2b3c4 │")] {
        let mut world = plain();
        world.write(".git/HEAD", "ref: refs/heads/.invalid\n");
        world.program("git", &format!("case $* in *symbolic-ref*) {on_branch};; *rev-parse*) echo 1a2b3c4;; esac"));
        has(&drawn(&world, &input()), shown);
    }
}

#[test]
fn nothing_that_only_looks_writes_in_the_git_folder() {
    let world = plain();
    world.sh("echo a > g; git add g; git commit -qm y; touch -d yesterday g");
    let listing = || world.sh("find .git -type f -exec stat -c '%n %i %z' {} + | sort");
    let before = listing();
    has(&drawn(&world, &input()), "billing-retries +3 -1");
    world.hook(&event("PreCompact"));
    world.doc("g", "paths: g").doc("f", "paths: f");
    world.finish(world.start(&["judge", "undocumented"], b"{}"));
    assert_eq!(listing(), before);
}

#[test]
fn two_status_lines_that_wrap_each_other_come_to_an_end() {
    let world = plain();
    world.write("input", world.expand(&input().to_string()));
    world.write("other.sh", "echo run >> runs; echo other; test $(wc -l < runs) -gt 5 || sh line.sh");
    let wrap = |command: String| {
        world.write(LOCAL, json!({"statusLine": {"type": "command", "command": command}}).to_string());
        world.ok(&["init", "--harness", "claude-code"]);
        world.json(LOCAL)["statusLine"]["command"].as_str().unwrap().to_owned()
    };
    let ours = wrap("sh other.sh".into());
    let line = world.write("line.sh", &ours).sh("sh line.sh < input");
    assert_eq!((world.read("runs").as_str(), line.matches("Opus").count()), ("run\n", 1));
    // A wrapper that has our whole command as an argument is still the user's.
    has(&wrap(format!("wrapper \"{ours}\"")), "wrapper");
}
