//! If `init` and `doctor` say that all is well, the hooks run. Otherwise both name what is in the way.

use serde_json::json;

use crate::world::*;

const LOCAL: &str = ".claude/settings.local.json";

/// What `doctor` finds when it is run in `folder`.
fn findings(world: &World, folder: &str) -> String {
    world.sh(&format!("cd {folder}; {BINARY} doctor --quiet; true"))
}

fn with_binary_on_path() -> World {
    let mut world = World::new();
    world.set("PATH", "$TOP/home/bin:/usr/bin:/bin");
    world.sh(&format!("mkdir ~/bin sub; ln -s {BINARY} ~/bin/ctxroute"));
    world
}

#[test]
fn a_file_that_the_harness_ignores_is_named_with_its_line_and_cause() {
    let entry = |event: &str, entry: &str| format!("{{\"hooks\": {{\"{event}\": [\n{entry}\n]}}}}");
    for (harness, file, text, said) in [
        ("claude-code", LOCAL, "{\n\"env\": {\"A\": \"x\",}\n}".to_owned(), ":2: trailing commas are not allowed"),
        ("claude-code", LOCAL, "{\n// mine\n}".into(), ":2: comments are not allowed"),
        (
            "claude-code",
            LOCAL,
            entry("PreToolUse", r#"{"matcher": "Bash"}"#),
            "`hooks.PreToolUse[0]`: the entry has no `hooks` list",
        ),
        (
            "claude-code",
            LOCAL,
            entry("PermissionRequest", r#"{"hooks": [{"command": "x"}]}"#),
            "the hook has no `type`",
        ),
        ("claude-code", LOCAL, "{\n\"model\": 5\n}".into(), ":2: `model`: it is not a text"),
        ("claude-code", "~/.claude/settings.json", "{\n\"disableAllHooks\": true}".into(), ":2 turns all hooks off"),
        (
            "claude-code",
            "~/.claude/settings.json",
            r#"{"env": {"CLAUDE_CODE_SIMPLE": "1"}}"#.into(),
            "`env.CLAUDE_CODE_SIMPLE`",
        ),
        ("codex", ".codex/hooks.json", "{\n\"version\": 1\n}".into(), ":2: `version`: the key is unknown"),
        ("codex", ".codex/hooks.json", entry("Stop", r#"{"hooks": [{"type": "http"}]}"#), "`type` is unknown"),
        ("codex", "~/.codex/config.toml", "[features]\ncodex_hooks = false".into(), ":2 turns all hooks off"),
        ("gemini-cli", ".gemini/settings.json", "\u{feff}{}".into(), ":1: it starts with a byte-order mark"),
        (
            "gemini-cli",
            "~/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["ctxroute"]}}"#.into(),
            "`hooksConfig.disabled`",
        ),
        ("github-copilot-cli", ".claude/settings.json", r#"{"disableAllHooks": true}"#.into(), "`disableAllHooks`"),
        (
            "oh-my-pi",
            ".omp/config.yml",
            "disabledExtensions: [extension-module:ctxroute]".into(),
            "`disabledExtensions`",
        ),
    ] {
        let world = World::new();
        let by_init = world.write(file, &text).ok(&["init", "--harness", harness]);
        assert!(by_init.contains("does not work yet") && !by_init.contains("Done."), "{text}: {by_init}");
        for output in [by_init, world.ok(&["init", "--harness", harness, "--json"]), findings(&world, ".")] {
            has(&output, file.trim_start_matches('~'));
            has(&output, said);
        }
    }
}

#[test]
fn what_a_harness_puts_up_with_is_no_finding() {
    let entry = r#"{"hooks": {"Stop": [{"matcher": "x"}]}}"#;
    for (harness, file, text) in [
        ("claude-code", LOCAL, entry),
        ("claude-code", LOCAL, "\u{feff}{}"),
        ("gemini-cli", ".gemini/settings.json", "// mine\n{}"),
    ] {
        let world = World::new();
        has(&world.write(file, text).ok(&["init", "--harness", harness]), "Done.");
        assert_eq!(findings(&world, "."), "");
    }
}

#[test]
fn the_harness_is_asked_what_it_has_loaded() {
    let mut world = World::new();
    let error = json!({"file": "$PROJECT/.claude/settings.local.json", "path": "theme", "message": "Expected string"});
    let answer = |id, body| world.expand(&json!({"response": {"request_id": id, "response": body}}).to_string());
    let answers =
        [answer("get_settings", json!({"errors": [error]})), answer("get_hooks_listing", json!({}))].join("\n");
    world.program("claude", &format!("echo '{answers}'; cat > /dev/null")).write(LOCAL, "{\n\"theme\": 5\n}");
    has(&world.ok(&["init", "--harness", "claude-code"]), "settings.local.json:2: `theme`: Expected string");
}

#[test]
fn trust_that_is_withheld_is_found_with_the_step_that_gives_it() {
    for (harness, file, text, step) in [
        ("codex", "~/.codex/config.toml", "", "codex  # trust the project, then"),
        (
            "gemini-cli",
            "~/.gemini/trustedFolders.json",
            r#"{"/elsewhere": "TRUST_FOLDER"}"#,
            "gemini  # trust the folder",
        ),
        ("pi", "~/.pi/agent/trust.json", r#"{"/": false}"#, "pi  # trust the project"),
    ] {
        let world = World::new();
        world.write(file, text).ok(&["init", "--harness", harness]);
        has(&findings(&world, "."), &format!("fix: {step}"));
    }
}

#[test]
fn wiring_that_a_subfolder_does_not_see_is_named_and_init_there_mends_it() {
    for (harness, scope) in [("claude-code", "--shared"), ("gemini-cli", "--shared"), ("gemini-cli", "--yes")] {
        let world = with_binary_on_path();
        has(&world.ok(&["init", "--harness", harness, scope]), "only when it is started in the project's top folder");
        has(&world.ok(&["doctor"]), "for a start in the top folder alone");
        has(&findings(&world, "sub"), "hook-out-of-reach");
        has(&world.sh(&format!("cd sub; ctxroute init --harness {harness}")), "Done.");
        assert_eq!([findings(&world, "sub"), findings(&world, ".")], ["", ""], "{harness} {scope}");
    }
    let world = with_binary_on_path();
    world.sh("cd sub; ctxroute init --harness claude-code --shared");
    assert_eq!(world.json(LOCAL)["hooks"], world.json(".claude/settings.json")["hooks"]);
    has(&world.sh("cd sub; ctxroute init --harness pi"), "fix: ctxroute init --harness pi --user");
}

#[test]
fn shared_wiring_that_git_ignores_is_named() {
    let world = with_binary_on_path();
    let by_init = world.write(".gitignore", "target\n.claude/\n").ok(&["init", "--harness", "claude-code", "--shared"]);
    for output in [by_init, findings(&world, ".")] {
        has(&output, ".claude/settings.json, by `.gitignore:2:.claude/`, so no teammate gets it");
    }
    world.sh("git add --force .claude/settings.json");
    assert_eq!(findings(&world, "."), "");
    world.write(".gitignore", "docs/").sh("git add --force .ctxroute");
    has(&findings(&world, "."), "each new doc in $TOP/project/.ctxroute/docs, by `.gitignore:1:docs/`");
}

#[test]
fn removing_shared_wiring_takes_along_what_was_added_for_a_subfolder() {
    let world = with_binary_on_path();
    let before = world.sh("mkdir sub; find . ~ -name '*.json' -not -path '*/state/*'");
    world.sh("cd sub; ctxroute init --shared --harness claude-code --harness gemini-cli; ctxroute remove --shared");
    assert_eq!(world.sh("find . ~ -name '*.json' -not -path '*/state/*'"), before);
}

#[test]
fn a_new_worktree_has_the_hooks_of_claude_code_and_is_told_of_those_of_codex() {
    let world = World::new();
    has(&world.ok(&["init", "--harness", "claude-code,codex"]), "a worktree that you add later");
    world.sh("git add -A; git commit -qm x; git worktree add -q ../w");
    let found = findings(&world, "../w");
    assert!(found.starts_with("hook-out-of-reach: Codex") && found.lines().count() == 2, "{found}");
    has(&world.sh(&format!("cd ../w; {BINARY} doctor; true")), "wired in $TOP/project/.claude/settings.local.json");
    world.sh(&format!("cd ../w; {BINARY} init --harness codex"));
    assert!(findings(&world, "../w").starts_with("hook-untrusted"));
}

#[test]
fn init_through_a_link_that_is_off_the_path_wires_the_link() {
    let world = World::new();
    world.sh(&format!("mkdir ~/opt; ln -s {BINARY} ~/opt/ctxroute; ../home/opt/ctxroute init --harness claude-code"));
    assert!(
        world.read(LOCAL).contains(&world.expand("$TOP/home/opt/ctxroute hook")) && !world.read(LOCAL).contains(BINARY)
    );
    assert_eq!(findings(&world, "."), "");
}

#[test]
fn removing_committed_wiring_leaves_no_empty_file() {
    let world = with_binary_on_path();
    world.ok(&["init", "--shared", "--harness", EVERY_HARNESS]);
    world.sh("git add -A; git commit -qm x; rm -r ~/.local; ctxroute remove --shared");
    assert_eq!(world.sh("find . -type f -not -path './.git/*' -not -path './.ctxroute/*'"), "");
}

#[test]
fn a_plugins_failure_is_found_until_a_later_run_comes_through_a_turn() {
    let world = World::new();
    world.ok(&["init", "--harness", "oh-my-pi"]);
    world.hook_as("oh-my-pi", &with(event("PluginFailure"), json!({"error": "TypeError: x is not a function"})));
    world.hook_as("oh-my-pi", &event("Stop"));
    has(&findings(&world, "."), "plugin-failed: the plugin for Oh-My-Pi has failed: TypeError: x is not a function");
    world
        .write("~/stop", world.expand(&event("Stop").to_string()))
        .sh(&format!("{BINARY} hook --harness oh-my-pi < ~/stop; true"));
    assert_eq!(findings(&world, "."), "");
}

#[test]
fn init_warns_of_the_reply_to_antigravity_before_it_writes() {
    let said = World::new().ok(&["init", "--harness", "antigravity-cli", "--dry-run"]);
    assert!(said.find("answers `allow`").unwrap() < said.find("  create ").unwrap(), "{said}");
}
