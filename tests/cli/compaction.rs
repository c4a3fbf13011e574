//! The window follows each switch that moves a harness's compaction, or turns it off.

use serde_json::{Value, json};

use crate::world::*;

/// The report after a call, with the variables `env` set, the `files` written and `more` in the payload.
fn report(harness: &str, env: &str, files: &[(&str, String)], more: Value) -> String {
    let mut world = World::new();
    env.split_whitespace().filter_map(|pair| pair.split_once('=')).for_each(|(name, value)| world.set(name, value));
    world.write(".ctxroute/config.yaml", "zones: {report: always}");
    files.iter().for_each(|(name, text)| _ = world.write(name, text));
    world.hook_as(harness, &with(with(read("a"), json!({"hook_event_name": "PostToolUse", "tool_response": ""})), more))
}

fn in_claude_code(env: &str, file: &str, settings: &Value, tokens: u64) -> String {
    let usage = json!({"model": "claude-opus-5-6", "context_tokens": tokens, "context_window": {"context_window_size": 1_000_000}});
    report("claude-code", env, &[(file, settings.to_string())], usage)
}

#[test]
fn in_claude_code_by_variables_and_settings() {
    let (user, none, off) = ("~/.claude/settings.json", json!({}), json!({"autoCompactEnabled": false}));
    let own = |window: Value| json!({"autoCompactWindow": 200_000, "modelSettings": {"claude-opus-5-6": {"autoCompactWindow": window}}});
    for (env, file, settings, window) in [
        ("", user, &none, "367k"),
        ("", user, &off, "977k"),
        ("", "~/.claude.json", &off, "977k"),
        ("DISABLE_AUTO_COMPACT=1 CLAUDE_CODE_AUTO_COMPACT_WINDOW=300000", user, &none, "977k"),
        ("DISABLE_COMPACT=true", user, &none, "977k"),
        ("DISABLE_COMPACT=0 CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=0", user, &none, "367k"),
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=40", user, &none, "392k"),
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=99", user, &none, "967k"),
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=40 CLAUDE_CODE_AUTO_COMPACT_WINDOW=300k", user, &none, "112k"),
        ("CLAUDE_CODE_AUTO_COMPACT_WINDOW=300", user, &none, "67k"),
        ("CLAUDE_CODE_MAX_OUTPUT_TOKENS=8000", user, &none, "379k"),
        ("", user, &json!({"autoCompactWindow": 50_000}), "367k"),
        ("", user, &own(json!(500_000)), "467k"),
        ("", user, &own(json!("auto")), "367k"),
        ("CLAUDE_PROJECT_DIR=$PROJECT/sub", "sub/.claude/settings.json", &off, "977k"),
    ] {
        has(&in_claude_code(env, file, settings, 10_000), &format!("10k of {window} tokens"));
    }
    has(&in_claude_code("", user, &off, 340_000), "zone=green");
    has(&in_claude_code("", user, &off, 900_000), "nearly full, and is not compacted by itself");
}

#[test]
fn in_the_other_harnesses() {
    let path = || json!({"transcript_path": "$TOP/home/t.jsonl"});
    let info = json!({"last_token_usage": {"total_tokens": 10_000}, "model_context_window": 258_400});
    let rollout = json!({"type": "event_msg", "payload": {"type": "token_count", "info": info}});
    for (config, window) in [
        ("model_auto_compact_token_limit = 900000", "244k"),
        ("model_auto_compact_token_limit = 900000\nmodel_auto_compact_token_limit_scope = 'body_after_prefix'", "258k"),
        ("model_post_turn_compact_threshold_percent = 50", "129k"),
    ] {
        let files = [("~/t.jsonl", rollout.to_string()), ("~/.codex/config.toml", config.into())];
        has(&report("codex", "", &files, path()), &format!("10k of {window}"));
    }
    let usage = json!({"interactionType": "conversation-agent", "inputTokens": 10_000, "maxPromptTokens": 100_000});
    let events = [("~/t.jsonl", json!({"type": "session.usage_record", "data": {"usage": usage}}).to_string())];
    has(&report("github-copilot-cli", "COPILOT_BACKGROUND_COMPACTION_THRESHOLD=0.5", &events, path()), "10k of 50k");
    let zero = [("~/.gemini/settings.json", json!({"model": {"compressionThreshold": 0}}).to_string())];
    has(&report("gemini-cli", "", &zero, json!({})), "of 524k");
    has(&report("pi", "", &[], json!({"context_tokens": 95, "usable_window": 100, "compacts": false})), "nearly full");
}

#[test]
fn an_image_is_estimated_as_an_image() {
    let bytes = "QUJD".repeat(300_000);
    let estimate = |response: Value| report("cursor", "", &[], json!({"tool_response": response}));
    for image in
        [json!({"file": {"base64": bytes}}), json!([{"data": bytes}]), json!(format!("data:image/png;base64,{bytes}"))]
    {
        has(&estimate(json!(image.to_string())), "(1k tokens, estimated)");
        has(&estimate(image), "(1k tokens, estimated)");
    }
    has(&estimate(json!({"stdout": bytes})), "(300k tokens, estimated)");
}
