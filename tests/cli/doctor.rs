//! `ctxroute doctor`.

use serde_json::{Value, json};

use crate::world::*;

const LOCAL: &str = ".claude/settings.local.json";

fn wired() -> World {
    let world = World::new();
    world.doc("a", "match: a.rs").ok(&["init", "--harness", "claude-code"]);
    world
}

pub fn report(world: &World, flags: &[&str]) -> Value {
    let output = world.run(&[&["doctor", "--json"], flags].concat());
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(output.code, Some(i32::from(report["findings"] != json!([]))), "{}", output.stderr);
    report
}

pub fn codes(world: &World) -> Vec<String> {
    report(world, &[])["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["code"].as_str().unwrap().to_owned())
        .collect()
}

/// There must be this finding alone, and its command must fix it.
#[track_caller]
fn finds_and_fixes(world: &World, code: &str, message: &str) {
    let findings = report(world, &[])["findings"].take();
    assert_eq!((findings.as_array().unwrap().len(), &findings[0]["code"]), (1, &json!(code)), "{findings}");
    has(findings[0]["message"].as_str().unwrap(), message);
    let fix = world.expand(findings[0]["fix"].as_str().unwrap());
    world.sh(&format!("ctxroute() {{ {BINARY} \"$@\"; }}; EDITOR='cp /dev/null'; {fix}"));
    assert_eq!(codes(world), NONE, "after `{fix}`");
}

fn change(world: &World, file: &str, edit: impl FnOnce(&mut Value)) {
    let mut settings = world.json(file);
    edit(&mut settings);
    world.write(file, settings.to_string());
}

#[test]
fn it_is_clean_after_init_in_every_scope_and_runs_each_hook() {
    for scope in [&[][..], &["--shared"], &["--user"]] {
        let mut world = World::new();
        world.set("PATH", "$TOP/home/bin:/usr/bin:/bin");
        world.sh(&format!("mkdir ~/bin; ln -s {BINARY} ~/bin/ctxroute"));
        assert_eq!(codes(&world), ["not-wired"]);
        world.ok(&[&["init", "--harness", &EVERY_HARNESS.replace("codex,", "")], scope].concat());
        let report = report(&world, &[]);
        assert_eq!(report["findings"], json!([]));
        let tried = report["harnesses"].as_array().unwrap().iter().filter(|it| it["overheadMs"].as_f64() > Some(0.0));
        assert_eq!((tried.count(), &report["sessions"]), (EVERY_HARNESS.split(',').count() - 1, &json!([])));
        assert_eq!(world.ok(&["doctor", "--quiet"]), "");
    }
}

#[test]
fn a_hook_that_is_deleted_doubled_or_outdated() {
    let world = wired();
    change(&world, LOCAL, |it| drop(it["hooks"].as_object_mut().unwrap().remove("PreToolUse")));
    finds_and_fixes(&world, "hook-missing", "lacks a hook for `PreToolUse`");
    change(&world, LOCAL, |it| drop(it["hooks"]["SessionStart"][0]["hooks"].as_array_mut().unwrap().pop()));
    finds_and_fixes(&world, "hook-missing", "`SessionStart`");
    change(&world, LOCAL, |it| it["hooks"]["Stop"] = json!([it["hooks"]["Stop"][0], it["hooks"]["Stop"][0]]));
    finds_and_fixes(&world, "hook-doubled", "twice for `Stop`");
    change(&world, LOCAL, |it| it["hooks"]["Stop"][0]["hooks"][0]["timeout"] = json!(1));
    finds_and_fixes(&world, "hook-outdated", LOCAL);
    world.sh(&format!("rm {LOCAL}"));
    finds_and_fixes(&world, "hook-missing", "is gone");
    change(&world, LOCAL, |it| it["hooks"]["PreToolUse"][0]["matcher"] = json!("Nothing"));
    finds_and_fixes(&world, "hook-outdated", LOCAL);
    world.sh(&format!("cd; {BINARY} init --harness claude-code && {BINARY} doctor && {BINARY} remove"));
    finds_and_fixes(&world, "hook-doubled", "from the user wiring");
    world.ok(&["init", "--harness", "pi"]);
    world.sh("echo '// older' >> .pi/extensions/ctxroute.ts");
    finds_and_fixes(&world, "hook-outdated", "ctxroute.ts");
    world.sh("rm .pi/extensions/ctxroute.ts");
    finds_and_fixes(&world, "hook-missing", "ctxroute.ts");
    world.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    finds_and_fixes(&world, "hooks-off", "`disableAllHooks`");
}

#[test]
fn a_binary_that_is_moved_or_is_another() {
    for harness in ["claude-code", "opencode"] {
        let world = World::new();
        let wire = || world.sh(&format!("cp {BINARY} ~/ctxroute; ~/ctxroute init --harness {harness}"));
        wire();
        finds_and_fixes(&world, "other-binary", "runs $TOP/home/ctxroute, which is not this program");
        wire();
        world.sh("mv ~/ctxroute ~/moved");
        finds_and_fixes(&world, "binary-missing", "runs $TOP/home/ctxroute, which is not there");
    }
}

#[test]
fn a_command_that_came_with_a_clone_is_not_run() {
    let world = wired();
    world.write(LOCAL, world.read(LOCAL).replace("command -v", "touch ran; command -v"));
    assert_eq!(codes(&world), ["hook-outdated"]);
    let sound = wired().read(LOCAL);
    world.write(LOCAL, format!("{},{}", sound.trim_end().trim_end_matches('}'), &world.read(LOCAL)[1..]));
    assert_eq!(codes(&world), ["bad-settings"]);
    assert!(!world.path("ran").exists());
}

#[test]
fn docs_config_trust_and_state() {
    let world = wired();
    world.sh("ln -s nowhere \".ctxroute/docs/it's.md\"");
    finds_and_fixes(&world, "bad-doc", "it's.md:1:1: the link leads nowhere");
    world.write(".ctxroute/config.yaml", "mode: [");
    finds_and_fixes(&world, "bad-config", "does not parse");
    world.write(".ctxroute/config.yaml", "enabled: false");
    finds_and_fixes(&world, "disabled", "silences");
    world.write(".ctxroute/config.yaml", "wrapUp: {judges: {j: {command: [make]}}}");
    finds_and_fixes(&world, "untrusted", "run the judge `j`");
    // Permissions would not stop a test that runs as root.
    world.sh("rm -r ~/.local/state/ctxroute/sessions; touch ~/.local/state/ctxroute/sessions");
    finds_and_fixes(&world, "state-unwritable", "sessions cannot be written");
    world.write(".ctxroute/docs/big.md", format!("---\nmatch: a.rs\n---\n{}", "A line of a rule.\n".repeat(5000)));
    finds_and_fixes(&world, "too-few-frames", "the largest doc has 89999 characters");
}

#[test]
fn a_codex_hook_is_untrusted_until_its_very_hash_is_stored() {
    let world = World::new();
    world.ok(&["init", "--user", "--harness", "codex"]);
    has(&world.run(&["doctor"]).stdout, "hook-untrusted: Codex does not trust 8 hooks");
    // Codex 0.177.3 gave the hash of this handler.
    let handler = json!({"type": "command", "command": "ctxroute hook --harness codex", "timeout": 600});
    world.write("~/.codex/hooks.json", json!({"hooks": {"Stop": [{"hooks": [handler]}]}}).to_string());
    let is_trusted = |hash: &str| {
        let state =
            format!("[hooks.state.\"$TOP/home/.codex/hooks.json:stop:0:0\"]\ntrusted_hash = \"sha256:{hash}\"\n");
        !codes(world.write("~/.codex/config.toml", world.expand(&state))).contains(&"hook-untrusted".to_owned())
    };
    assert!(is_trusted("4c77756b476e0127bad1422ef59628be773b4f5630dde1cb6964249c8ada4715") && !is_trusted("0"));
}

#[test]
fn the_canary_looks_for_the_last_delivery_in_the_transcript() {
    let world = wired();
    let send = |payload: Value| world.hook(&with(payload, json!({"transcript_path": "$PROJECT/log"})));
    let canary = || report(&world, &[])["sessions"][0]["canary"].take();
    world.write("log", "{\"text\": \"[source: .ctxroute/docs/another.md]\"}\n");
    let delivered = send(read("a.rs")).context;
    assert_eq!(canary(), "undecidable");
    send(event("Stop"));
    assert_eq!((canary(), codes(&world)), (json!("dead"), vec!["canary-dead".to_owned()]));
    world.write("log", json!({"text": delivered}).to_string());
    assert_eq!((canary(), codes(&world)), (json!("alive"), vec![]));
}

#[test]
fn it_shows_versions_sessions_and_the_journal() {
    let mut world = wired();
    world.program("claude", "echo '2.1.99 (Claude Code)'");
    world.write(".ctxroute/config.yaml", "zones: {window: 1000}").ok(&[
        "init",
        "--harness",
        "claude-code",
        "--auto-restart",
    ]);
    world.hook(&with(event("SessionStart"), json!({"context_tokens": 650})));
    world.hook(&json!({}));
    let shown = world.run(&["doctor"]).stdout;
    has(&shown, "Claude Code 2.1.99 (tested with 2.1.358)\n  wired in .claude/settings.local.json; a run takes ");
    has(&shown, ": yellow, 65%, 650 tokens; canary undecidable");
    has(&shown, "bad-payload: the payload has no `hook_event_name`");
    has(
        &shown,
        "harness-too-old: Claude Code is at 2.1.99, and the mod that restarts a session needs 2.1.287\n  fix: claude update",
    );
}

#[test]
fn a_given_file_is_checked_in_the_place_of_the_usual_ones() {
    let world = wired();
    world.sh(&format!("mv {LOCAL} mine.json; echo '{{}}' > empty.json; echo '{{' > broken.json"));
    let code = |flag, file| report(&world, &[flag, file])["findings"][0]["code"].clone();
    assert_eq!(code("--settings", "mine.json"), Value::Null);
    assert_eq!(code("--codex-hooks", "empty.json"), "hook-missing");
    assert_eq!(code("--settings", "broken.json"), "bad-settings");
    assert_eq!(world.run(&["doctor", "--settings", "absent.json"]).code, Some(2));
}

#[test]
fn a_payload_is_rated_point_by_point() {
    let world = World::new();
    let rate = |payload: Value| {
        let output = world.write("payload.json", payload.to_string()).run(&["doctor", "--harness", "payload.json"]);
        (output.code.unwrap(), output.stdout)
    };
    let (code, shown) = rate(with(bash("ls"), json!({"transcript_path": "t", "agent_id": "a"})));
    assert_eq!(
        (code, shown.lines().last().unwrap()),
        (0, "supported, as `ctxroute hook --harness claude-code` reads it.")
    );
    let (code, shown) = rate(json!({"toolName": "bash", "toolArgs": {}, "cwd": "/"}));
    has(&shown, "  no   session id (`session_id`)  Shared cadence");
    assert_eq!(
        (code, shown.lines().last().unwrap()),
        (0, "degraded, as `ctxroute hook --harness github-copilot-cli --event preToolUse` reads it.")
    );
    let (code, shown) = rate(json!({"tool": "bash", "session_id": "s"}));
    assert!(code == 1 && shown.contains("\nincompatible"), "{shown}");
}

#[test]
fn damaged_records_are_findings_and_wiring_that_is_gone_can_be_forgotten() {
    let world = wired();
    world.write("~/.local/state/ctxroute/installs.json", "{");
    finds_and_fixes(&world, "bad-state", "installs.json is corrupt");
    world.ok(&["init", "--harness", "cursor"]);
    world.sh("rm .cursor/hooks.json");
    world.ok(&["remove", "--harness", "cursor"]);
    assert_eq!(codes(&world), NONE);
    world.sh(&format!("iconv -t UTF-16 {LOCAL} > x; mv x {LOCAL}"));
    has(&world.run(&["doctor"]).stdout, "settings.local.json: save it as UTF-8 first");
}
