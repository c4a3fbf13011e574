//! What doc authors rely on, beyond the output of single commands.

use serde_json::{Value, json};

use crate::world::*;

fn saved(file: &str) -> Value {
    with(call("Write", json!({"file_path": format!("$PROJECT/{file}")})), json!({"hook_event_name": "PostToolUse"}))
}

#[test]
fn the_starter_docs_are_clean_and_pass_their_examples() {
    let world = World::new();
    world.ok(&["init", "--starter", "all"]);
    assert_eq!(world.ok(&["lint"]), "8 docs: no findings.\n");
    assert_eq!(world.ok(&["test"]), "28 passed, 0 failed\n");
    assert_eq!(world.sh("grep -rL '^  fires:' .ctxroute/docs; grep -rL '^  silent:' .ctxroute/docs; true"), "");
}

#[test]
fn the_skill_teaches_a_doc_that_works_and_never_replaces_the_users() {
    let world = World::new();
    world.write(".agents/skills/ctxroute/SKILL.md", "Mine.").ok(&["init", "--harness", "claude-code,codex"]);
    let skill = world.read(".claude/skills/ctxroute/SKILL.md");
    world.write(".ctxroute/docs/taught.md", skill.split("```").nth(1).unwrap().trim_start_matches("markdown"));
    assert_eq!(world.ok(&["lint", "-q"]) + &world.ok(&["test"]), "5 passed, 0 failed\n");
    assert_eq!(world.sh("git status --porcelain"), "?? .agents/\n?? .ctxroute/\n");
    world.ok(&["remove"]);
    assert_eq!(world.read(".agents/skills/ctxroute/SKILL.md"), "Mine.");
    assert!(!world.path(".claude").exists());
}

#[test]
fn an_agent_that_saves_a_bad_file_hears_of_it_in_that_step() {
    let cases = [
        (
            ".ctxroute/docs/a.md",
            "---\nmach: a\n---\nText.",
            "error[unknown-key]: unknown key `mach`\n --> .ctxroute/docs/a.md:2:1",
        ),
        (".ctxroute/docs/a.md", "---\nmatch: '*.ts'\n---\nText.", "warning[plain-text]"),
        (".ctxroute/docs/a.MD", "Text.", "warning[not-a-doc]"),
        (".ctxroute/docs/mcp/a.md", "---\nmatch: a\n---\nText.", "MCP docs do not take `match`"),
        ("p/.ctxroute/docs/session/a.md", "---\nmode: once\n---\nText.", "session docs do not take `mode`"),
        (".ctxroute/config.yaml", "mdoe: once", "unknown key `mdoe`"),
        ("p/.ctxroute/config.yaml", "mode: [", "does not parse"),
        (".ctxroute/docs/a.md", "---\nmatch: one.rs\n---\nText.", ""),
        (".ctxroute/docs/mcp/a.md", "Text.", ""),
        ("docs/a.md", "Text.", ""),
    ];
    for (file, text, expected) in cases {
        let world = World::new();
        world.doc("other", "broken: yes").write(file, text);
        let by_shell = with(bash(&format!("cat > {file}")), json!({"hook_event_name": "PostToolUse"}));
        for context in [world.hook(&saved(file)).context, world.hook(&by_shell).context] {
            has(&context, expected);
            assert_eq!(context.is_empty(), expected.is_empty(), "{context}");
            assert!(!context.contains("other.md") && !context.contains('\x1b'));
        }
        assert_eq!(world.hook(&with(read(file), json!({"hook_event_name": "PostToolUse"}))).context, "");
    }
}

/// Each way to save a text, and the cause that is named if it cannot be read.
fn savings(text: &str) -> Vec<(Vec<u8>, &'static str)> {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let windows = text.replace('\n', "\r\n");
    vec![
        (windows.clone().into(), ""),
        (text.replace('\n', "\r").into(), ""),
        (format!("\u{feff}{windows}").into(), ""),
        (utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes), ""),
        (utf16(&format!("\u{feff}{text}"), u16::to_be_bytes), ""),
        (format!("\n\n{}", text.replace('\n', "  \n")).into(), ""),
        (text.trim_end().into(), ""),
        (utf16(text, u16::to_le_bytes), "UTF-16 without a byte-order mark"),
        (text.chars().map(|c| c as u8).collect(), "not UTF-8"),
    ]
}

#[test]
fn a_doc_or_a_config_reads_the_same_however_it_is_saved() {
    let files = [
        ("docs/a.md", "---\nmatch:\n  - café\nmode: dumb\n---\nPrès.\n"),
        ("config.yaml", "skills:\n  a:\n    match: café\n"),
        ("ctxroute-config.json", "{\n\"skills\": {\"a\": {\"match\": \"café\"}}\n}\n"),
    ];
    for (name, text) in files {
        let reply = |bytes: &[u8]| World::new().write(&format!(".ctxroute/{name}"), bytes).hook(&read("café"));
        let clean = reply(text.as_bytes());
        assert_ne!(clean.context, "");
        for (bytes, cause) in savings(text) {
            if cause.is_empty() {
                assert_eq!(reply(&bytes), clean, "{bytes:?}")
            } else {
                has(&reply(&bytes).notice, cause)
            }
        }
    }
}

#[test]
fn every_tool_has_json_and_examples_and_no_colour_in_a_pipe() {
    let world = World::new();
    world.doc("a", "match: a.rs\nstray");
    for args in [&["explain", "--file", "a.rs"][..], &["lint"], &["test"], &["replay"], &["list"], &["schema"]] {
        assert!(!world.run(args).stdout.contains('\x1b'));
        serde_json::from_str::<Value>(&world.run(&[args, &["--json"]].concat()).stdout).unwrap();
        has(&world.ok(&[args[0], "--help"]), "Examples:\n  ctxroute ");
        assert_eq!(world.run(&[args[0], "--nope"]).code, Some(2));
    }
}

#[test]
fn a_tool_is_offered_by_the_name_that_every_harness_knows() {
    let world = World::new();
    world.doc("a", "tool: [bash, edit, shell, read_file]").doc("b", "tool: [Grep, grep]");
    let found = world.run(&["lint", "--quiet"]).stdout;
    let offered: Vec<_> = found.lines().filter_map(|line| line.rsplit('`').nth(1)).collect();
    assert_eq!(offered, ["Bash", "Edit", "Bash"], "{found}");
    assert_eq!(world.fired(&bash("ls")), NONE);
    world.run(&["lint", "--fix"]);
    has(&world.read(".ctxroute/docs/a.md"), "tool: [Bash, Edit, shell, read_file]");
}
