//! What a context is taken to hold is what it holds: after a rewind or a fork, with attachments, and beside own rules.

use serde_json::{Value, json};

use crate::world::*;

fn row(id: &str, parent: &str, more: Value) -> Value {
    with(json!({"parentUuid": Some(parent).filter(|parent| !parent.is_empty()), "uuid": id}), more)
}

fn typed(id: &str, parent: &str) -> Value {
    row(id, parent, json!({"type": "user", "promptId": id, "message": {"content": "words"}}))
}

/// The rows of a turn whose one call has brought `text`. As in Claude Code, that row is off the way of parents.
fn turn(id: &str, parent: &str, text: &str) -> [Value; 4] {
    let [call, end] = ["call", "end"].map(|part| format!("{id}-{part}"));
    let said = || json!({"type": "assistant"});
    let context = json!({"type": "attachment", "attachment": {"content": [text]}});
    [typed(id, parent), row(&call, id, said()), row("context", &call, context), row(&end, &call, said())]
}

fn in_turn(id: &str, payload: Value) -> Value {
    with(payload, json!({"prompt_id": id, "transcript_path": "$TOP/home/t.jsonl"}))
}

/// A session of two turns, which have brought the docs `a` and `b`, and the rows of its transcript.
fn two_turns() -> (World, Vec<Value>) {
    let (world, mut rows) = (World::new(), Vec::new());
    for (name, parent) in [("a", ""), ("b", "a-end")] {
        world.doc(name, &format!("match: {name}.rs\nprompt: about-{name}\nmode: once"));
        world.rows("~/t.jsonl", &[&rows[..], &[typed(name, parent)]].concat()).hook(&in_turn(name, prompt("Go.")));
        rows.extend(turn(name, parent, &world.hook(&in_turn(name, read(&format!("{name}.rs")))).context));
    }
    (world, rows)
}

#[test]
fn after_a_rewind_in_claude_code_just_the_docs_that_have_left_come_again() {
    for (parent, again) in [("b-end", &NONE[..]), ("a-end", &["b"]), ("", &["a", "b"])] {
        for words in ["Go.", "about-a about-b"] {
            let (world, rows) = two_turns();
            assert_eq!(world.rows("~/t.jsonl", &rows).fired(&in_turn("c", prompt(words))), NONE);
            world.rows("~/t.jsonl", &[rows, vec![typed("c", parent)]].concat());
            let line = if words == "Go." { "cat a.rs b.rs" } else { "true" };
            assert_eq!(world.fired(&in_turn("c", bash(line))), again, "{parent} {words}");
            assert_eq!(world.fired(&in_turn("c", bash("cat a.rs b.rs"))), NONE);
        }
    }
}

#[test]
fn a_rewind_is_found_behind_a_turn_without_calls() {
    let (world, mut rows) = two_turns();
    ["c", "d"].iter().for_each(|id| drop(world.hook(&in_turn(id, prompt("Go.")))));
    rows.extend([typed("c", "a-end"), row("c-end", "c", json!({"type": "assistant"})), typed("d", "c-end")]);
    assert_eq!(world.rows("~/t.jsonl", &rows).fired(&in_turn("d", bash("cat a.rs b.rs"))), ["b"]);
}

#[test]
fn a_fork_does_not_get_again_what_it_has_taken_along() {
    let (world, rows) = two_turns();
    let forked = |payload| world.fired(&with(in_turn("c", payload), json!({"session_id": "fork"})));
    forked(with(event("SessionStart"), json!({"source": "fork"})));
    forked(prompt("Go."));
    world.rows("~/t.jsonl", &[&rows[..4], &[typed("c", "a-end")]].concat());
    assert_eq!(forked(bash("cat a.rs b.rs")), ["b"]);
}

#[test]
fn after_a_rewind_elsewhere_every_doc_comes_again() {
    let start =
        |source: &str, file: &str| with(event("SessionStart"), json!({"source": source, "transcript_path": file}));
    let in_file = with(prompt("Go."), json!({"transcript_path": "$TOP/home/t.jsonl"}));
    for (harness, rows, signal) in [
        ("pi", vec![], start("rewind", "t")),
        ("codex", vec![], start("resume", "another")),
        ("gemini-cli", vec![json!({"$rewindTo": "1"})], in_file.clone()),
        ("github-copilot-cli", vec![json!({"type": "session.info", "data": {"infoType": "rewind"}})], in_file),
    ] {
        let world = World::new();
        world.doc("a", "prompt: about-a\nmode: once").doc("session/s", "");
        let send = |payloads: &[Value]| {
            payloads.iter().flat_map(|it| markers(&world.hook_as(harness, it))).collect::<Vec<_>>()
        };
        let ask = |time: u8| with(prompt("about-a"), json!({"timestamp": time}));
        assert_eq!(send(&[start("startup", "t"), ask(1), ask(2)]), ["session/s", "a"], "{harness}");
        world.rows("~/t.jsonl", &rows);
        assert_eq!(send(&[signal, ask(3)]), ["session/s", "a"], "{harness}");
    }
}

#[test]
fn an_attached_file_is_read_and_cannot_be_refused() {
    let world = World::new();
    world
        .doc("money", "paths: src/billing/**\naccess: read\nenforce: always\nmode: dumb")
        .write("src/billing/a b.ts", "");
    world.doc("word", "prompt: secret").write("src/billing/a.ts", "");
    for (words, is_attached) in [
        ("explain @src/billing/a.ts", true),
        ("@src/billing/a.ts#L1-2, please", true),
        ("and @\"src/billing/a b.ts\"?", true),
        ("list @src/billing/.", true),
        ("explain src/billing/a.ts", false),
        ("mail me@src/billing/a.ts", false),
        ("@src/billing/missing.ts", false),
    ] {
        let reply = world.hook(&prompt(words));
        assert_eq!((reply.markers().len(), reply.decision.as_str()), (usize::from(is_attached), ""), "{words}");
    }
    let listed = json!({"attachments": [{"type": "file", "file_path": "$PROJECT/src/billing/a.ts"}]});
    let appended = "see (@src/billing/a.ts:3)\n--- Content from referenced files ---\nsecret";
    assert_eq!(markers(&world.hook_as("opencode", &with(prompt("See."), listed))), ["money"]);
    assert_eq!(markers(&world.hook_as("gemini-cli", &prompt(appended))), ["money"]);
    assert_eq!(markers(&world.hook_as("codex", &prompt("@src/billing/a.ts"))), NONE);
    has(&world.ok(&["explain", "--prompt", "explain @src/billing/a.ts"]), "money.md: delivered");
}

#[test]
fn a_rule_that_the_harness_has_in_its_own_format_is_left_to_it() {
    let world = World::new();
    world.write(".ctxroute/config.yaml", "vendorRules: [cursor]").write("a.ts", "");
    world.write(".claude/rules/a.md", "---\npaths: '**/*.ts'\n---\n@@both@@\n");
    for name in ["both", "only"] {
        world.write(&format!(".cursor/rules/{name}.mdc"), format!("---\nglobs: **/*.ts\n---\n@@{name}@@"));
    }
    assert_eq!(world.fired(&read("a.ts")), ["only"]);
    world.write(".cursor/rules/wider.mdc", "---\nglobs: **/*.ts,**/*.js\n---\n@@both@@");
    assert_eq!(world.fired(&read("b.ts")), NONE);
    assert_eq!(world.fired(&read("b.js")), ["both"]);
    assert_eq!(markers(&world.hook_as("codex", &with(bash("cat a.ts"), json!({"session_id": "c"})))), ["both", "only"]);
}

#[test]
fn a_headless_run_is_offered_a_waiting_brief_and_gets_it_by_asking() {
    let mut world = World::new();
    world.set("CLAUDE_PID", "4194000");
    world.hook(&prompt("/wash"));
    world.hook(&with(event("Stop"), json!({"last_assistant_message": "# Brief\n@@brief@@"})));
    world.set("CLAUDE_PID", "4194001");
    world.set("CLAUDE_CODE_SESSION_ATTENDED", "0");
    let in_script = |payload| world.hook(&with(payload, json!({"session_id": "script", "source": "startup"})));
    let start = in_script(event("SessionStart"));
    let id = start.notice.rsplit('\n').next().unwrap().split_whitespace().next().unwrap().to_owned();
    assert_eq!(start.markers(), NONE);
    has(&start.context, &id);
    in_script(prompt(&format!("/wash load {id}")));
    assert_eq!(in_script(prompt("Go on.")).markers(), ["brief"]);
}
