//! The adapters, on the payloads of `corpus/payloads/`. Those of Cursor and Antigravity are composed from their docs.

use serde_json::{Value, json};

use crate::world::*;

const BRIEF: &str = "# Brief\nNext is @@brief@@.";

fn payload(name: &str) -> Value {
    let text = std::fs::read_to_string(format!("{}/corpus/payloads/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap();
    serde_json::from_str(&text.replace("/home/dev/project", "$PROJECT").replace("/home/dev", "$TOP/home")).unwrap()
}

/// The reply, which is the last line.
fn send(world: &World, command: &str, payload: &Value) -> Value {
    let output = world
        .finish(world.start_hook(&[&["--harness"], &command.split(' ').collect::<Vec<_>>()[..]].concat(), payload));
    assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
    output.stdout.lines().last().map_or(Value::Null, |line| serde_json::from_str(line).unwrap())
}

fn marks(reply: &Value) -> Vec<String> {
    markers(reply.as_str().unwrap_or_default())
}

fn cursor(world: &World, name: &str, more: Value) -> Value {
    send(world, "cursor", &with(payload(&format!("cursor/{name}.docs")), more))
}

fn antigravity(world: &World, event: &str, name: &str, more: Value) -> Value {
    send(world, &format!("antigravity-cli --event {event}"), &with(payload(&format!("antigravity/{name}.docs")), more))
}

/// With a window of 100 tokens, any call makes it time to wrap up.
fn with_failing_judge(world: &World) {
    let config = "zones: {window: 100}\nwrapUp: {enabled: true, maxNudges: 1, judges: {j: {command: [sh, -c, 'echo @@finding@@; false']}}}";
    world.write("~/.config/ctxroute/config.yaml", config);
}

#[test]
fn cursor_from_docs_routes_refuses_and_starts_anew_after_a_compaction() {
    let world = World::new();
    world.doc("a", "paths: src/a.txt\nmode: once").doc("shell", "tool: Bash\nenforce: always").doc("session/s", "");
    assert_eq!(marks(&cursor(&world, "session-start", json!({}))["additional_context"]), ["session/s"]);
    let read = |id: &str| {
        assert_eq!(cursor(&world, "pre-tool-use-read", json!({"tool_use_id": id})), json!({}));
        marks(&cursor(&world, "post-tool-use-read", json!({"tool_use_id": id}))["additional_context"])
    };
    assert_eq!((read("1"), read("2")), (vec!["a".to_owned()], vec![]));
    let refusal = cursor(&world, "pre-tool-use-shell", json!({}));
    assert_eq!((&refusal["permission"], marks(&refusal["user_message"])), (&json!("deny"), vec!["shell".to_owned()]));
    assert_eq!(cursor(&world, "pre-compact", json!({})), json!({}));
    assert_eq!(read("3"), ["session/s", "a"]);
    has(&world.ok(&["status"]), "compacts at 180k");
}

#[test]
fn cursor_from_docs_holds_a_stop_and_hands_a_brief_on() {
    let world = World::new();
    cursor(&world, "before-submit-prompt", json!({"prompt": "/wash"}));
    let held = cursor(&world, "stop", json!({}))["followup_message"].clone();
    has(held.as_str().unwrap(), "A brief is needed");
    cursor(&world, "before-submit-prompt", json!({"prompt": held}));
    cursor(&world, "stop", json!({"hook_event_name": "afterAgentResponse", "text": BRIEF}));
    assert_eq!(cursor(&world, "stop", json!({})), json!({}));
    assert_eq!(
        marks(&cursor(&world, "session-start", json!({"conversation_id": "next"}))["additional_context"]),
        ["brief"]
    );
    assert_eq!(cursor(&world, "before-submit-prompt", json!({"prompt": "/wash help"}))["continue"], false);
    with_failing_judge(&world);
    has(cursor(&world, "post-tool-use-read", json!({}))["additional_context"].as_str().unwrap(), "zone=critical");
    assert_eq!(cursor(&world, "stop", json!({"status": "aborted"})), json!({}));
    assert_eq!(marks(&cursor(&world, "stop", json!({}))["followup_message"]), ["finding"]);
}

#[test]
fn antigravity_from_docs_gets_its_text_before_the_next_request_and_always_a_decision() {
    let world = World::new();
    world.doc("a", "paths: src/a.txt\nmode: once").doc("no", "match: cmd:rm\nenforce: always").write("src/a.txt", "");
    let next = || antigravity(&world, "PreInvocation", "pre-invocation", json!({}));
    let run = |step: u8, line: &str| {
        let call = json!({"name": "run_command", "args": {"CommandLine": line, "Cwd": "$PROJECT/src"}});
        antigravity(&world, "PreToolUse", "pre-tool-use-run-command", json!({"stepIdx": step, "toolCall": call}))
    };
    assert_eq!(antigravity(&world, "SessionStart", "session-start", json!({})), json!({}));
    assert_eq!(run(1, "cat a.txt"), json!({"decision": "allow"}));
    assert_eq!(marks(&next()["injectSteps"][0]["systemMessage"]["systemMessage"]), ["a"]);
    run(2, "cat a.txt");
    assert_eq!(next(), json!({}));
    let refusal = run(3, "rm b");
    assert_eq!((&refusal["decision"], marks(&refusal["reason"])), (&json!("deny"), vec!["no".to_owned()]));
    assert_eq!(send(&world, "antigravity-cli --event PreToolUse", &json!("garbage")), json!({"decision": "allow"}));
    with_failing_judge(&world);
    assert_eq!(antigravity(&world, "PostToolUse", "post-tool-use-view-file", json!({})), json!({}));
    assert_eq!(antigravity(&world, "Stop", "stop", json!({"fullyIdle": false})), json!({}));
    let held = antigravity(&world, "Stop", "stop", json!({}));
    assert_eq!((&held["decision"], marks(&held["reason"])), (&json!("continue"), vec!["finding".to_owned()]));
}

#[test]
fn without_the_binary_the_wiring_from_docs_gives_the_neutral_reply() {
    let world = World::new();
    world.ok(&["init", "--shared", "--harness", "cursor,antigravity-cli"]);
    let run = |command: &Value| world.sh(command.as_str().unwrap());
    assert_eq!(run(&world.json(".cursor/hooks.json")["hooks"]["preToolUse"][0]["command"]), "{}\n");
    let hooks = world.json(".agents/hooks.json")["ctxroute"].take();
    assert_eq!(run(&hooks["PreToolUse"][0]["hooks"][0]["command"]), "{\"decision\":\"allow\"}\n");
    assert_eq!(run(&hooks["Stop"][0]["command"]), "{}\n");
}

#[test]
fn a_guest_in_claude_codes_settings_is_answered_only_while_it_has_no_wiring_of_its_own() {
    let world = World::new();
    world.doc("a", "match: a.txt\nenforce: always");
    let guests = [
        ("cursor", "cursor/pre-tool-use-shell.docs", "user_message"),
        ("github-copilot-cli", "copilot/claude-settings-pre-tool-use-bash", "permissionDecisionReason"),
    ];
    for (guest, name, field) in guests {
        assert_eq!(marks(&send(&world, "claude-code", &payload(name))[field]), ["a"]);
        world.ok(&["init", "--harness", guest]);
        assert_eq!(marks(&send(&world, "claude-code", &payload(name))[field]), NONE);
    }
    assert_eq!(world.fired(&bash("cat a.txt")), ["a"]);
}

#[test]
fn one_doc_knows_the_tools_and_parameters_of_every_harness() {
    let world = World::new();
    world.doc("edit", "paths: src/*.txt\naccess: write\ncontent: new\nenforce: always");
    world.doc("read", "paths: src/a.txt\naccess: read\nenforce: always").write("src/a.txt", "");
    let patch = "*** Begin Patch\n*** Add File: src/n.txt\n+new\n*** End Patch\n";
    let copilot = "github-copilot-cli --event preToolUse";
    let cases = [
        ("gemini-cli", payload("gemini/before-tool-run-shell-command"), "read"),
        ("gemini-cli", payload("gemini/before-tool-read-file"), "read"),
        (copilot, payload("copilot/pre-tool-use-create"), "edit"),
        (copilot, with(payload("copilot/pre-tool-use-apply-patch"), json!({"toolArgs": patch})), "edit"),
        (
            "claude-code",
            with(payload("copilot/claude-settings-pre-tool-use-edit"), json!({"tool_input": patch})),
            "edit",
        ),
        ("opencode", call("edit", json!({"filePath": "src/a.txt", "oldString": "x", "newString": "new"})), "edit"),
        ("opencode", call("apply_patch", json!({"patchText": patch})), "edit"),
        ("opencode", call("bash", json!({"command": "cat a.txt", "workdir": "src"})), "read"),
        ("pi", call("edit", json!({"path": "src/a.txt", "edits": [{"oldText": "x", "newText": "new"}]})), "edit"),
        ("oh-my-pi", call("read", json!({"path": "src/a.txt:1-2:raw"})), "read"),
        ("oh-my-pi", call("edit", json!({"input": "+new", "path": "b", "paths": ["b", "src/a.txt"]})), "edit"),
    ];
    for (harness, payload, doc) in cases {
        assert_eq!(markers(&send(&world, harness, &payload).to_string()), [doc], "{harness}: {payload}");
    }
}

#[test]
fn mcp_docs_fire_however_a_harness_joins_server_and_tool() {
    let world = World::new();
    world.doc("mcp/notes", "enforce: always").doc("mcp/my_notes/get-all", "enforce: always");
    world
        .write(".mcp.json", r#"{"mcpServers": {"my": {}, "my_notes": {}}}"#)
        .write("opencode.jsonc", "// x\n{\"mcp\": {\"my_notes\": {}}}");
    let copilot = "github-copilot-cli --event preToolUse";
    let cases = [
        ("gemini-cli", payload("gemini/before-tool-mcp"), "mcp/notes"),
        (copilot, payload("copilot/pre-tool-use-mcp"), "mcp/notes"),
        (
            copilot,
            with(payload("copilot/pre-tool-use-mcp"), json!({"toolName": "my_notes-get-all"})),
            "mcp/my_notes/get-all",
        ),
        ("opencode", call("notes_look_up", json!({})), "mcp/notes"),
        ("opencode", call("my_notes_get-all", json!({})), "mcp/my_notes/get-all"),
        ("pi", call("mcp__notes__lookup", json!({})), "mcp/notes"),
        ("oh-my-pi", call("mcp__my_notes_get-all", json!({})), "mcp/my_notes/get-all"),
    ];
    let explained =
        world.start(&["explain", "--harness", "opencode"], world.expand(&cases[3].1.to_string()).as_bytes());
    has(&world.finish(explained).stdout, "@@mcp/notes@@");
    for (harness, payload, doc) in cases {
        assert_eq!(markers(&send(&world, harness, &payload).to_string()), [doc], "{harness}: {payload}");
    }
}

#[test]
fn gemini_is_given_no_text_that_it_would_lose() {
    let world = World::new();
    world.doc("a", "match: a.txt\nmode: dumb");
    let after = |payload: Value| markers(&send(&world, "gemini-cli", &payload).to_string());
    // The same stamp is the same call, which two settings files have passed on.
    assert_eq!([(); 2].map(|()| after(payload("gemini/before-tool-read-file"))), [NONE, NONE]);
    assert_eq!(after(payload("gemini/after-tool-read-file-failed")), NONE);
    let read = payload("gemini/after-tool-read-file");
    assert_eq!(after(with(read.clone(), json!({"tool_response": {"llmContent": "x".repeat(65_000)}}))), NONE);
    assert_eq!(after(read.clone()), ["a"]);
    assert_eq!((after(payload("gemini/before-tool-read-file")), after(read)), (vec![], vec![]));
}
