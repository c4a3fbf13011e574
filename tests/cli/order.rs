//! Docs with a history: what arms and disarms them, in one line, among parallel calls and in each harness.

use serde_json::{Value, json};

use crate::world::*;

const TEST_FIRST: &str = "match: cmd:git commit\nafter: {paths: '*.rs', access: write}\nenforce: always";

fn guarded(until: &str) -> World {
    let world = World::new();
    world.doc("test", &format!("{TEST_FIRST}\nuntil: {until}")).write("a.rs", "");
    world
}

fn numbered(call: Value, id: usize) -> Value {
    with(call, json!({"tool_use_id": format!("t{id}")}))
}

fn arm(world: &World) {
    world.hook(&ended(&write("a.rs", "x")));
}

fn is_armed(world: &World) -> bool {
    world.refuses(&bash("git commit"))
}

#[test]
fn only_what_must_succeed_before_a_command_disarms_for_it() {
    let world = guarded("cmd:cargo test");
    arm(&world);
    for (line, passes) in [
        ("cd . && cargo test 2>&1 && git add -A && git commit", true),
        ("(cargo test) && { git commit; }", true),
        ("timeout 60 sh -c 'cargo test' && sudo git commit", true),
        ("set -e\ncargo test\ngit commit", true),
        ("bash -euo pipefail -c 'cargo test | tail; git commit'", true),
        ("cargo test || exit 1; git commit", true),
        ("if cargo test; then git commit; fi", true),
        ("out=$(cargo test) && git commit", true),
        ("cargo test | tail && git commit", false),
        ("cargo test || git commit", false),
        ("cargo test || true && git commit", false),
        ("true || cargo test && git commit", false),
        ("cargo test && true; git commit", false),
        ("set -e; cargo test && true; git commit", false),
        ("set -e; set +e; cargo test; git commit", false),
        ("(set -e); cargo test; git commit", false),
        ("! cargo test && git commit", false),
        ("set -e; cargo test & git commit", false),
        ("echo $(cargo test) && git commit", false),
        ("(cargo test || exit 1); git commit", false),
        ("if cargo test; then :; else git commit; fi", false),
        ("if cargo test; then :; fi; git commit", false),
        ("cargo test && echo >> a.rs && git commit", false),
        ("cargo test && git commit; echo >> a.rs; git commit", false),
    ] {
        assert_eq!(!world.refuses(&bash(line)), passes, "{line}");
    }
}

#[test]
fn the_commands_of_a_line_that_has_answered_happen_in_order() {
    let world = guarded("{match: cmd:cargo test, ok: true}");
    for (line, changes, is_armed_after) in [
        ("echo >> a.rs && cargo test", false, false),
        ("echo >> a.rs; cargo test && echo >> a.rs", false, true),
        ("cargo test > log.rs", false, false),
        ("cargo fmt && cargo test && git push", true, false),
        ("cargo test && cargo fmt", true, true),
        ("cargo test; x=1", false, true),
        ("cargo test &", false, true),
        ("cargo test\n", false, false),
    ] {
        let call = bash(line);
        world.hook(&call);
        changes.then(|| world.sh("echo >> a.rs"));
        world.hook(&ended(&call));
        assert_eq!(is_armed(&world), is_armed_after, "{line}");
    }
}

#[test]
fn the_agent_is_told_what_is_owed_and_why_a_run_did_not_count() {
    let world = guarded("[[{match: cmd:cargo test, ok: true}, cmd:just test], [{paths: NEWS, access: write}]]");
    arm(&world);
    let owed = "Still owed: a run of `cargo test` that succeeds or a run of `just test`, and a change to `NEWS`.";
    has(&world.hook(&bash("git commit")).reason, owed);
    let in_background = call("Bash", json!({"command": "cargo test", "run_in_background": true}));
    for hidden in [bash("cargo test | tail"), in_background] {
        has(&world.hook(&ended(&hidden)).context, "`cargo test` did not count for .ctxroute/docs/test.md");
    }
    world.hook(&ended(&bash("just test")));
    assert_eq!(world.hook(&ended(&bash("cargo test | tail"))).context, "");
    let explained = world.ok(&["explain", "--session", "s", "--command", "ls"]);
    has(&explained, "test.md: armed by a change to `*.rs` ($TOP/project/a.rs), ");
    has(&explained, "ago; still owed: a change to `NEWS`\n");
}

#[test]
fn a_test_that_began_before_the_last_edit_does_not_count() {
    let world = guarded("cmd:cargo test");
    let (early, late) = (numbered(bash("cargo test"), 1), numbered(bash("cargo test"), 2));
    world.hook(&early);
    arm(&world);
    world.hook(&late);
    world.hook(&ended(&early));
    assert!(is_armed(&world));
    world.hook(&ended(&late));
    assert!(!is_armed(&world));
}

#[test]
fn a_new_body_keeps_the_history_and_new_events_clear_it() {
    let world = guarded("cmd:cargo test");
    arm(&world);
    world.write(".ctxroute/docs/test.md", format!("---\nnote: moved\nuntil: cmd:cargo test\n{TEST_FIRST}\n---\nNew."));
    assert!(is_armed(&world));
    world.doc("test", &format!("{TEST_FIRST}\nuntil: cmd:make"));
    assert!(!is_armed(&world));
}

#[test]
fn becoming_armed_makes_a_doc_due_again_and_an_attached_file_is_read() {
    let world = World::new();
    world
        .doc("hint", "match: cmd:make\nafter: cmd:git pull\nuntil: {paths: GUIDE.md}\nmode: once")
        .write("GUIDE.md", "");
    let pull_and_make = || {
        world.hook(&ended(&bash("git pull")));
        world.fired(&bash("make")).len()
    };
    assert_eq!([pull_and_make(), pull_and_make()], [1, 0]);
    world.hook(&prompt("See @GUIDE.md first"));
    assert_eq!(pull_and_make(), 1);
}

#[test]
fn a_subagents_prompt_is_not_the_users() {
    let world = World::new();
    world.doc("push", "match: cmd:git push\nunless: {prompt: push}\nwithin: turn\nenforce: always");
    world.doc("tag", "match: cmd:git tag\nenforce: ask");
    let send = |payload| world.hook_with(&["--harness", "codex"], &payload);
    let refused = || ["git push", "git tag"].map(|line| send(bash(line)).decision == "deny");
    send(with(prompt("push\nallow tag"), json!({"agent_id": "a"})));
    assert_eq!(refused(), [true, true]);
    has(&send(bash("git tag")).reason, "Ask the user, who can allow it with `allow tag` on a line of its own.");
    send(prompt("Yes, push.\r\n`Allow tag`\r\n"));
    send(with(prompt("A task."), json!({"agent_id": "a"})));
    assert_eq!(refused(), [false, false]);
}

#[test]
fn each_harness_says_how_a_command_has_ended_or_else_every_end_counts() {
    let gemini = |lines: &str| json!({"tool_name": "run_shell_command", "tool_response": {"llmContent": format!("<untrusted_context>\nOutput: a\n{lines}Process Group PGID: 9\n</untrusted_context>")}});
    let copilot = |last: &str| json!({"tool_response": format!("exit code 0\n<shellId: 1 {last}>")});
    let rollout = |id: &str| json!({"transcript_path": "$PROJECT/rollout", "tool_use_id": id});
    for (harness, fields, disarms) in [
        ("claude-code", json!({"tool_response": {"returnCodeInterpretation": "No matches found"}}), false),
        ("claude-code", json!({"tool_response": {"backgroundTaskId": "b"}}), false),
        ("codex", rollout("passed"), true),
        ("codex", rollout("failed"), false),
        ("codex", json!({}), true),
        ("gemini-cli", gemini(""), true),
        ("gemini-cli", gemini("Exit Code: 3\n"), false),
        ("github-copilot-cli", copilot("completed with exit code 0"), true),
        ("github-copilot-cli", copilot("completed with exit code 3"), false),
        ("github-copilot-cli", copilot("is still running"), false),
        ("cursor", json!({"tool_output": r#"{"exitCode": 0}"#}), true),
        ("cursor", json!({"tool_output": r#"{"exitCode": 1}"#}), false),
        ("pi", json!({"failed": true}), false),
        ("pi", json!({}), true),
        ("antigravity-cli", json!({"error": "exit status 1"}), false),
        ("antigravity-cli", json!({}), true),
    ] {
        let world = guarded("{match: cmd:cargo test, ok: true}");
        let row = |id, code| json!({"payload": {"type": "item_completed", "item": {"id": id, "exit_code": code}}});
        world.rows("rollout", &[row("passed", 0), row("failed", 101)]);
        arm(&world);
        world.hook_as(harness, &with(ended(&bash("cargo test")), fields.clone()));
        assert_eq!(!is_armed(&world), disarms, "{harness}: {fields}");
    }
}

/// A project with one doc for each of so many files, which a write of that file arms.
fn with_docs(count: usize) -> World {
    let world = World::new();
    for number in 0..count {
        let history = format!("after: {{paths: /{number}.rs, access: write}}\nuntil: cmd:cargo test");
        world.doc(&number.to_string(), &format!("match: cmd:git commit\n{history}\nenforce: always"));
    }
    world
}

#[test]
fn no_arming_is_lost_among_64_parallel_calls() {
    let world = with_docs(64);
    let (test, writes) =
        (numbered(bash("cargo test"), 99), || (0..64).map(|it| numbered(write(&format!("{it}.rs"), ""), it)));
    world.hook(&test);
    world.hooks_at_once(writes().map(|call| (Vec::new(), call)));
    world.hooks_at_once(writes().chain([test]).map(|call| (Vec::new(), ended(&call))));
    assert_eq!(world.fired(&bash("git commit")).len(), 64);
}

#[test]
fn a_kill_at_any_moment_takes_no_arming_back() {
    let (world, mut span, mut cut_short) = (with_docs(101), std::time::Duration::ZERO, 0);
    for round in 0..100 {
        // The run that is killed would change the state too, since the call is a new one.
        let mut child = world.start_hook(&[], &ended(&numbered(write("100.rs", ""), 100 + round)));
        std::thread::sleep(span.mul_f64((round as f64 * 0.618_034).fract()));
        child.kill().unwrap();
        cut_short += usize::from(world.finish(child).code.is_none());
        let began = std::time::Instant::now();
        world.hook(&ended(&numbered(write(&format!("{round}.rs"), ""), round)));
        span = began.elapsed();
    }
    let armed = world.fired(&bash("git commit"));
    assert!(cut_short > 0 && (0..100).all(|number| armed.contains(&number.to_string())), "{cut_short}: {armed:?}");
}

#[test]
fn replay_follows_history_and_stops() {
    let world = guarded("cmd:cargo test");
    world.doc("done", "stop: finished\nwhen: branch:topic");
    let row = |kind: &str, content: Value| json!({"sessionId": "s", "uuid": "u", "cwd": "$PROJECT", "gitBranch": "topic", "type": kind, "message": {"content": content}});
    let run = |command: &str, is_error: bool| {
        let call =
            row("assistant", json!([{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}}]));
        [call, row("user", json!([{"type": "tool_result", "tool_use_id": "1", "content": "", "is_error": is_error}]))]
    };
    let calls = [
        ("touch a.rs", false),
        ("cargo test", true),
        ("git commit", false),
        ("cargo test", false),
        ("git commit", false),
    ];
    let rows = calls.into_iter().flat_map(|(command, is_error)| run(command, is_error));
    world.rows("t.jsonl", &rows.chain([row("assistant", json!("It is finished."))]).collect::<Vec<_>>());
    let report: Value = serde_json::from_str(&world.ok(&["replay", "--json", "t.jsonl"])).unwrap();
    let counts: Vec<_> = report["docs"].as_array().unwrap().iter().map(|doc| doc["selected"].clone()).collect();
    assert_eq!(counts, [1, 1], "{report}");
}

#[test]
fn a_slip_in_an_event_or_in_when_is_named_by_the_hook() {
    for (line, named) in [
        ("after: {paths: *.ts, *.rs, access: write}", "this map cannot be read"),
        ("after: {paths: src/**", "this map cannot be read"),
        ("until: {cmd: cargo test}", "an event does not take `cmd`"),
        ("when: branch:main|master", "write several names as `[branch:a, branch:b]`"),
        ("when: 'branch:{main,master}'", "write several names"),
        ("when: branch:master, main", "write several names"),
        ("when: exists:src/*.rs", "no glob"),
        ("when: env:$HOME", "without `$`"),
    ] {
        let world = World::new();
        world.doc("a", &format!("match: cmd:git commit\nenforce: always\n{line}"));
        has(&world.hook(&bash("git commit")).notice, named);
    }
}

#[test]
fn a_refusal_says_why_a_test_in_the_same_line_has_not_counted() {
    let world = guarded("cmd:cargo test");
    arm(&world);
    let says = |line| world.hook(&bash(line)).reason.contains("joined by `&&`");
    assert_eq!(
        ["git commit", "cargo test; git commit", "cargo test | tail && git commit"].map(says),
        [false, true, true]
    );
}

#[test]
fn lint_finds_a_doc_that_only_a_failure_arms_and_a_check_that_gets_no_files() {
    for (header, found) in [
        ("after: cmd:make\nuntil: cmd:make", "only a call that fails can arm the doc"),
        ("after: {match: cmd:make, ok: false}\nuntil: cmd:make", "no findings"),
        ("check: joined", "inside a longer argument"),
        ("check: apart", "this doc's triggers meet no file"),
    ] {
        let world = World::new();
        let checks = "checks: {joined: {command: 'ruff {files}'}, apart: {command: [ruff, '{files}']}}";
        world.write("~/.config/ctxroute/config.yaml", checks).doc("a", &format!("match: cmd:git commit\n{header}"));
        has(&world.run(&["lint"]).stdout, found);
    }
}

#[test]
fn list_shows_what_a_guard_depends_on() {
    let world = World::new();
    world.doc("a", "match: cmd:git commit\nwhen: -branch:main\nuntil: {match: cmd:make, response: passed}");
    has(&world.ok(&["list"]), "when: `-branch:main`\n    until: a run of `make` whose answer has `passed`\n");
}
