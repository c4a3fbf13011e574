//! A refusal holds: for the whole reply, on git lines, for each file of a call, and for a path however it is spelled.

use serde_json::{Value, json};

use crate::world::*;

fn billing(mode: &str) -> World {
    let world = World::new();
    world.doc("money", &format!("paths: billing/**\naccess: write\nenforce: true\nmode: {mode}"));
    world
}

/// Whether each of three writes in one reply is refused. `more` gives the fields of the call with this number.
fn three_writes(world: &World, harness: &str, first: usize, more: impl Fn(usize) -> Value) -> [bool; 3] {
    [0, 1, 2].map(|place| {
        let file = format!("billing/{}.ts", first + place);
        let patch = json!({"command": format!("*** Begin Patch\n*** Add File: {file}\n+x\n*** End Patch")});
        let payload = if harness == "codex" { call("apply_patch", patch) } else { write(&file, "x") };
        world.hook_as(harness, &with(payload, more(first + place))).contains("make it again")
    })
}

fn with_id(number: usize) -> Value {
    json!({"tool_use_id": number.to_string()})
}

#[test]
fn in_claude_code_a_reply_lasts_until_its_batch_ends_or_a_prompt_comes() {
    for (mode, ending) in [("smart", event("PostToolBatch")), ("once", prompt("Go on.")), ("dumb", event("Stop"))] {
        let world = billing(mode);
        assert_eq!(three_writes(&world, "claude-code", 0, with_id), [true; 3], "{mode}");
        world.hook(&ending);
        assert_eq!(three_writes(&world, "claude-code", 3, with_id), [false; 3], "{mode}");
        world.hook(&ending);
        assert_eq!(three_writes(&world, "claude-code", 6, with_id), [mode == "dumb"; 3], "{mode}");
    }
}

#[test]
fn the_doc_comes_with_the_first_refusal_alone_and_other_calls_of_the_reply_do_not_use_up_its_pass() {
    let world = billing("dumb");
    let send = |payload, id| world.hook(&with(payload, with_id(id)));
    assert_eq!(send(write("billing/a", "x"), 0).markers(), ["money"]);
    let second = send(write("billing/b", "x"), 1);
    assert_eq!((second.markers().len(), second.decision.as_str()), (0, "deny"));
    has(&second.reason, ".ctxroute/docs/money.md");
    (2..8).for_each(|id| drop(send(read("other"), id)));
    world.hook(&event("PostToolBatch"));
    assert_eq!(send(write("billing/c", "x"), 8).decision, "");
}

#[test]
fn a_retry_passes_where_no_end_of_a_batch_is_reported() {
    let world = billing("smart");
    assert!(world.refuses(&with(write("billing/a", "x"), with_id(0))));
    assert!(!world.refuses(&with(write("billing/a", "x"), with_id(1))));

    let world = billing("smart");
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "ctxroute hook"}]}]}});
    world.write(".claude/settings.json", hooks.to_string());
    assert_eq!(three_writes(&world, "claude-code", 0, with_id), [true, false, false]);
}

#[test]
fn the_other_harnesses_name_each_reply() {
    type Fields = fn(&World, usize) -> Value;
    let harnesses: [(&str, Fields); 4] = [
        ("pi", |_, reply| json!({"reply_id": reply.to_string()})),
        ("github-copilot-cli", |_, reply| json!({"timestamp": reply})),
        ("codex", |world, reply| {
            let call = json!({"payload": {"type": "function_call"}, "metadata": {"sampled_through_sequence": reply}});
            world.rows("~/t.jsonl", &[call, json!({"payload": {"type": "function_call_output"}})]);
            json!({"transcript_path": "$TOP/home/t.jsonl"})
        }),
        ("gemini-cli", |world, reply| {
            let calls = json!([{"name": "Write"}]);
            world.rows(
                "~/t.jsonl",
                &[json!({"id": reply.to_string(), "type": "gemini", "tokens": {"input": 9}, "toolCalls": calls})],
            );
            json!({"transcript_path": "$TOP/home/t.jsonl"})
        }),
    ];
    for (harness, fields) in harnesses {
        let world = billing("smart");
        let reply = |first| three_writes(&world, harness, first, |number| fields(&world, number / 3));
        assert_eq!([reply(0), reply(3)], [[true; 3], [false; 3]], "{harness}");
    }
}

#[test]
fn a_scenario_can_put_calls_in_one_reply() {
    let steps = json!([
        {"file": "billing/a", "content": "x", "fires": "money", "verdict": "refuse"},
        {"file": "billing/b", "content": "x", "sameReply": true, "verdict": "refuse"},
        {"file": "billing/b", "content": "x"},
    ]);
    let world = billing("smart");
    assert_eq!(
        world.write(".ctxroute/tests/t.yaml", json!({"steps": steps}).to_string()).ok(&["test"]),
        "3 passed, 0 failed\n"
    );
}

#[test]
fn the_pass_lapses_after_four_other_calls() {
    for (others, is_refused) in [(3, false), (4, true), (12, true)] {
        let world = World::new();
        assert!(world.doc("pnpm", "match: cmd:npm install\nenforce: true\nthreshold: 1").refuses(&bash("npm install")));
        (0..others).for_each(|number| drop(world.hook(&bash(&format!("pnpm add p{number}")))));
        assert_eq!(world.refuses(&bash("npm install")), is_refused, "{others}");
    }
}

#[test]
fn a_regex_or_an_option_is_tried_on_a_git_line_without_its_messages() {
    let world = World::new();
    world.doc("verify", "match: --no-verify\nenforce: always").doc("wip", "match: re:git commit.*WIP\nenforce: always");
    for (line, is_refused) in [
        ("git commit -m x --no-verify", true),
        ("git add . && git -C d commit -am'x' --no-verify", true),
        ("git revert -m 1 --no-verify", true),
        ("git commit --no-verify -F - <<< verify", true),
        ("git commit -m \"$(git push --no-verify)\"", true),
        ("git commit -m 'WIP'", true),
        ("git commit -m --no-verify", false),
        ("git commit -qam'--no-verify'", false),
        ("git tag v1 --message='no --no-verify' --message \"nor --no-verify\"", false),
        ("git commit -F - <<E\nnever --no-verify\nE", false),
    ] {
        assert_eq!(world.refuses(&bash(line)), is_refused, "{line}");
    }
    let array = |words| world.refuses(&call("shell", json!({"command": words})));
    assert_eq!(
        [array(json!(["git", "push", "--no-verify"])), array(json!(["git", "commit", "-m", "--no-verify"]))],
        [true, false]
    );
}

#[test]
fn a_description_excuses_no_command_from_a_strict_guard() {
    let described = call("Bash", json!({"command": "./deploy.sh", "description": "Not a --dry-run"}));
    for (more, fires) in
        [("always", true), ("ask", true), ("true", false), ("always\nkeys: {exclude: description}", false)]
    {
        let world = World::new();
        world.doc("deploy", &format!("match: deploy.sh\nexclude: --dry-run\nenforce: {more}"));
        assert_eq!(!world.fired(&described).is_empty(), fires, "{more}");
    }
}

#[test]
fn text_is_judged_with_its_own_file() {
    for trigger in ["paths: '*.ts'", "match: glob:*.ts"] {
        let world = World::new();
        world.doc("log", &format!("{trigger}\ncontent: {{scope: console.log, exclude: allowed}}\nenforce: always"));
        for (code, notes, is_refused) in [("clean", "console.log", false), ("console.log", "allowed", true)] {
            let patch = format!("*** Update File: a.ts\n+{code}\n*** Add File: NOTES.md\n+{notes}\n");
            let files = json!([{"path": "a.ts", "content": code}, {"path": "NOTES.md", "content": notes}]);
            for payload in [
                call("apply_patch", json!({"command": patch})),
                bash(&format!("apply_patch <<'P'\n{patch}P")),
                bash(&format!("echo {code} > a.ts; tee NOTES.md <<E\n{notes}\nE")),
                call("mcp__git__push", json!({"files": files})),
            ] {
                assert_eq!(world.refuses(&payload), is_refused, "{trigger}: {payload}");
            }
        }
        assert!(world.refuses(&bash("echo console.log > draft; mv draft a.ts")));
        assert!(world.refuses(&bash("cat <<E | tee a.ts\nconsole.log\nE")));
    }
}

#[test]
fn a_path_is_resolved_as_its_harness_resolves_it() {
    let world = World::new();
    world
        .doc("src", "paths: src/**\naccess: write\nenforce: always")
        .doc("gone", "paths: old\naccess: delete\nenforce: always");
    world.write("src/a.ts", "").write("b.ts", "").write("src/b.ts", "").write("@src/keep", "");
    let edit = |path: &str| json!({"file_path": path, "old_string": "a", "new_string": "b"});
    let refuses = |harness, tool, input| world.hook_as(harness, &call(tool, input)).contains("would be again");
    assert!(!refuses("gemini-cli", "write_file", json!({"file_path": "@src/other.ts"})));
    world.sh("rm -r @src");
    for (harness, tool, input, is_refused) in [
        ("gemini-cli", "replace", edit("a.ts"), true),
        ("gemini-cli", "replace", edit("b.ts"), false),
        ("gemini-cli", "write_file", json!({"file_path": "a.ts"}), false),
        ("gemini-cli", "write_file", json!({"file_path": "@src/new.ts"}), true),
        ("gemini-cli", "write_file", json!({"file_path": "%73rc/new.ts"}), true),
        ("pi", "write", json!({"path": "@src/new.ts"}), true),
        ("pi", "write", json!({"path": "file://$PROJECT/src/new.ts"}), true),
        ("oh-my-pi", "write", json!({"path": "[src/new.ts#1A2B]"}), true),
        ("oh-my-pi", "write", json!({"path": "@src/new.ts"}), false),
        ("oh-my-pi", "edit", json!({"input": "[b.ts#1A2B]\nMV src/c.ts", "paths": ["b.ts"]}), true),
        ("oh-my-pi", "edit", json!({"input": "[old#1A2B]\nREM", "paths": ["old"]}), true),
        ("oh-my-pi", "edit", json!({"input": "[old#1A2B]\n+src/a.ts", "paths": ["old"]}), false),
        ("oh-my-pi", "edit", json!({"path": "b.ts", "edits": [{"rename": "src/c.ts"}]}), true),
        ("oh-my-pi", "edit", json!({"input": "*** Begin Patch\n*** Add File: src/c.ts\n+x"}), true),
        ("github-copilot-cli", "str_replace_editor", json!({"command": "create", "path": "src/c.ts"}), true),
        ("github-copilot-cli", "str_replace_editor", json!({"command": "view", "path": "src/a.ts"}), false),
        ("opencode", "write", json!({"filePath": format!("{}src/a.ts", "./x/../".repeat(900))}), true),
    ] {
        assert_eq!(refuses(harness, tool, input.clone()), is_refused, "{harness} {tool} {input}");
    }
}

#[test]
fn text_that_a_line_passes_on_is_judged_with_every_file() {
    let world = World::new();
    world.doc("log", "paths: '*.ts'\ncontent: {scope: console.log}\nenforce: always");
    for (line, is_refused) in [
        ("cat 2>err.log <<E | tee a.ts\nconsole.log\nE", true),
        ("tee copy.txt <<E | cat > a.ts\nconsole.log\nE", true),
        ("tee copy.txt <<< console.log | cat > a.ts", true),
        ("echo console.log > draft && git mv draft a.ts", true),
        ("echo console.log > draft && sed s/a/b/ draft > a.ts", true),
        ("echo console.log > draft && sort draft | tee a.ts", true),
        ("echo console.log > draft && cat dra* > a.ts", true),
        ("echo console.log > draft && echo x > a.ts && git add draft a.ts && make | tail", false),
        ("cat > draft <<< console.log && echo x > a.ts", false),
    ] {
        assert_eq!(world.refuses(&bash(line)), is_refused, "{line}");
    }
}
