//! The reading of a context, from transcripts as the harnesses leave them.

use serde_json::{Value, json};

use crate::world::*;

pub fn reply(tokens: u64) -> String {
    let usage = json!({"input_tokens": 4, "cache_creation_input_tokens": 0, "cache_read_input_tokens": tokens - 4, "output_tokens": 50});
    json!({"type": "assistant", "message": {"model": "claude-opus-5-6", "usage": usage}}).to_string() + "\n"
}

/// With the transcript `t.jsonl`, and the default model's window.
pub fn metered(payload: Value) -> Value {
    with(
        payload,
        json!({"transcript_path": "$PROJECT/t.jsonl", "model": "claude-opus-5-6", "context_window": {"context_window_size": 1_000_000}}),
    )
}

fn answered() -> Value {
    metered(with(bash("ls"), json!({"hook_event_name": "PostToolUse", "tool_response": "x".repeat(4000)})))
}

fn status(world: &World) -> Value {
    serde_json::from_str::<Value>(&world.ok(&["status", "s", "--json"])).unwrap()["sessions"][0].take()
}

fn zone_lines(replies: &[Reply]) -> usize {
    replies.iter().map(|reply| reply.context.matches("[ctxroute] zone=").count()).sum()
}

#[test]
fn the_last_real_figure_is_found_behind_whatever_follows_it() {
    let zero =
        json!({"type": "assistant", "message": {"model": "<synthetic>", "usage": {"input_tokens": 0}}}).to_string();
    let of_subagent =
        json!({"type": "user", "toolUseResult": {"usage": {"input_tokens": 9000}}, "message": {"content": "usage"}})
            .to_string();
    let sidechain =
        json!({"type": "assistant", "isSidechain": true, "message": {"usage": {"input_tokens": 9000}}}).to_string();
    let iterations = json!([{"type": "message", "input_tokens": 229_000}, {"type": "message", "input_tokens": 231_000}, {"type": "advisor_message", "input_tokens": 5}]);
    let summed =
        json!({"type": "assistant", "message": {"usage": {"input_tokens": 460_005, "iterations": iterations}}})
            .to_string();
    let long = json!({"type": "attachment", "text": "\"usage\" ".repeat(30_000)}).to_string();
    let cases = [
        (long, 230_000),
        (reply(300_000)[..120].to_owned(), 230_000),
        (zero, 230_000),
        (of_subagent, 230_000),
        (sidechain, 230_000),
        (summed, 231_000),
    ];
    for (last, tokens) in cases {
        let world = World::new();
        let context = world.write("t.jsonl", reply(1000) + &reply(230_000) + &last).hook(&metered(bash("ls"))).context;
        assert!(
            context.starts_with(&format!("[ctxroute] zone=yellow (62% used, {}k of 367k tokens). ", tokens / 1000)),
            "{context}"
        );
        assert!(context.len() <= 200 && !context.contains('\n'));
        let status = status(&world);
        assert_eq!(
            json!([status["tokens"], status["tokensSource"], status["windowFrom"]]),
            json!([tokens, "measured", "table"])
        );
        assert_eq!(world.ok(&["zone"]), "yellow\n");
    }
}

#[test]
fn a_figure_from_before_a_compaction_is_never_reported() {
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"preTokens": 340_000, "postTokens": 2765}}).to_string() + "\n";
    let world = World::new();
    has(&world.write("t.jsonl", reply(340_000)).hook(&answered()).context, "zone=critical");
    world.finish(world.start_hook(&[], &metered(event("PreCompact"))));
    // The boundary is not on disk yet.
    let context = world.hook(&metered(event("SessionStart"))).context;
    has(&context, "[ctxroute] The context was compacted, so earlier zone lines are void.");
    assert!(!context.contains("zone="), "{context}");
    assert_eq!(world.hook(&metered(bash("ls"))).context, "");
    assert_eq!((world.ok(&["zone", "s"]).as_str(), &status(&world)["tokens"]), ("compacted\n", &Value::Null));
    world.write("t.jsonl", reply(340_000) + &boundary).hook(&answered());
    assert_eq!(json!([status(&world)["tokens"], status(&world)["tokensSource"]]), json!([2765, "estimated"]));
    world.write("t.jsonl", reply(340_000) + &boundary + &reply(12_000)).hook(&answered());
    assert_eq!(world.ok(&["zone", "s"]), "green\n");
    has(
        &world.ok(&["status"]),
        "green: 3%, 12k tokens (measured), compacts at 367k (from the table), 2 calls, compacted",
    );
}

#[test]
fn a_subagent_is_measured_on_its_own_transcript() {
    let world = World::new();
    world
        .write("t.jsonl", reply(340_000))
        .write("t/subagents/agent-a.jsonl", reply(230_000).replace("{\"type", "{\"isSidechain\":true,\"type"));
    let in_subagent = |id| world.hook(&with(answered(), json!({"agent_id": id})));
    has(&in_subagent("a").context, "zone=yellow");
    assert_eq!(in_subagent("new"), Reply::default());
    has(&world.hook(&answered()).notice, "the context is critical (92% used");
    assert_eq!(status(&world)["subagents"][0]["tokens"], 230_000);
}

#[test]
fn with_no_transcript_the_reading_is_unknown_and_then_estimated() {
    let world = World::new();
    world.write(".ctxroute/config.yaml", "zones: {report: always}").hook(&bash("ls"));
    assert_eq!((world.ok(&["zone"]).as_str(), &status(&world)["tokensSource"]), ("unknown\n", &json!("unknown")));
    let without_window = with(answered(), json!({"context_window": null}));
    assert_eq!(
        world.hook(&without_window).context,
        "[ctxroute] zone=green (1k tokens, estimated). No action is needed."
    );
    world.sh("sed -i 's/\"at\":[0-9]*/\"at\":1/g' ~/.local/state/ctxroute/sessions/*.json");
    assert_eq!(world.ok(&["zone"]), "unknown\n");
}

#[test]
fn parallel_calls_across_a_boundary_give_one_report() {
    let world = World::new();
    assert_eq!(world.write("t.jsonl", reply(100_000)).hook(&answered()), Reply::default());
    world.write("t.jsonl", reply(230_000));
    let replies =
        world.hooks_at_once((0..32).map(|id| (Vec::new(), with(answered(), json!({"tool_use_id": id.to_string()})))));
    assert_eq!((zone_lines(&replies), replies.iter().filter(|reply| !reply.notice.is_empty()).count()), (1, 1));
}

#[test]
fn the_window_comes_from_the_first_source_that_has_it() {
    let mut world = World::new();
    let window = |world: &World| {
        world.hook(&answered());
        json!([status(world)["window"], status(world)["windowFrom"]])
    };
    let compact_at = |world: &World, tokens| {
        let payload = with(event("PreCompact"), json!({"trigger": "auto", "transcript_path": "$PROJECT/t.jsonl"}));
        world.finish(world.write("t.jsonl", reply(tokens)).start_hook(&[], &payload));
    };
    assert_eq!(window(&world), json!([367_000, "table"]));
    compact_at(&world, 380_000);
    assert_eq!(window(&world), json!([367_000, "compaction"]));
    compact_at(&world, 600_000);
    assert_eq!(window(&world), json!([600_000, "compaction"]));
    let context =
        json!({"context_window_size": 1_000_000, "current_usage": {"input_tokens": 100_000}, "used_percentage": 20});
    world.finish(
        world.start(
            &["statusline"],
            json!({"session_id": "s", "model": {"id": "claude-opus-5-6"}, "context_window": context})
                .to_string()
                .as_bytes(),
        ),
    );
    assert_eq!(window(&world), json!([467_000, "status line"]));
    has(
        &world.write("t.jsonl", reply(400_000)).hook(&with(answered(), json!({"session_id": "other"}))).context,
        "of 600k tokens",
    );
    world.write("~/.claude/settings.json", r#"{"autoCompactWindow": 250000}"#);
    assert_eq!(window(&world), json!([217_000, "settings"]));
    world.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "300000");
    assert_eq!(window(&world), json!([267_000, "settings"]));
    world.write(".ctxroute/config.yaml", "zones: {window: 1234}");
    assert_eq!(window(&world), json!([1234, "config"]));
}

#[test]
fn codex_is_read_from_its_rollout() {
    let row =
        |kind: &str, payload: Value| json!({"timestamp": "t", "type": kind, "payload": payload}).to_string() + "\n";
    let started = row("event_msg", json!({"type": "task_started", "model_context_window": 258_400}));
    let recorded = row("token_usage_record", json!({"usage": {"input_tokens": 199_990, "total_tokens": 200_000}}));
    let estimate = row(
        "event_msg",
        json!({"type": "token_count", "info": {"last_token_usage": {"input_tokens": 0, "total_tokens": 6478}}}),
    );
    let compacted = row("compacted", json!({}));
    for (rollout, config, expected) in [
        (format!("{started}{recorded}"), "", json!([200_000, "measured", 244_800])),
        (
            format!("{started}{recorded}"),
            "model_auto_compact_token_limit = 210_000",
            json!([200_000, "measured", 210_000]),
        ),
        (format!("{started}{recorded}{compacted}"), "", json!([0, "estimated", 244_800])),
        (format!("{started}{recorded}{compacted}{estimate}"), "", json!([6478, "estimated", 244_800])),
    ] {
        let world = World::new();
        world
            .write("t.jsonl", rollout)
            .write("~/.codex/config.toml", config)
            .hook_with(&["--harness", "codex"], &metered(bash("ls")));
        assert_eq!(
            json!([status(&world)["tokens"], status(&world)["tokensSource"], status(&world)["window"]]),
            expected
        );
    }
}

#[test]
fn without_state_a_call_gets_one_report() {
    let mut world = World::new();
    world.write("t.jsonl", reply(230_000)).write("file", "");
    world.set("CTXROUTE_STATE_DIR", "$PROJECT/file/state");
    assert_eq!(
        zone_lines(
            &[metered(bash("ls")), answered(), metered(event("PostToolBatch"))].map(|payload| world.hook(&payload))
        ),
        1
    );
}
