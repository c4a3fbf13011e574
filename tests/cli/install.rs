//! `ctxroute init` and `ctxroute remove`.

use serde_json::json;

use crate::world::*;

const BOTH: [&str; 2] = ["--harness", "claude-code,codex"];
/// Every file of a harness's that `init` edits.
const FILES: &[&str] = &[
    LOCAL,
    ".claude/settings.json",
    "~/.claude/settings.json",
    ".codex/hooks.json",
    "~/.codex/hooks.json",
    ".gemini/settings.json",
    "~/.gemini/settings.json",
    ".github/hooks/ctxroute.local.json",
    ".github/hooks/ctxroute.json",
    "~/.copilot/hooks/ctxroute.json",
    ".cursor/hooks.json",
    "~/.cursor/hooks.json",
    ".agents/hooks.json",
    "~/.gemini/config/hooks.json",
];
const LOCAL: &str = ".claude/settings.local.json";
const SETTINGS: &[&str] = &[
    "{}",
    "",
    "{\"hooks\":{}}\n",
    "\u{feff}{\r\n\t\"model\": \"x\" // mine\r\n}",
    "// top\n{\n    \"hooks\": {\"PreToolUse\": [{\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]},]},\n}\n",
];

fn init(world: &World, flags: &[&str]) -> String {
    world.ok(&[&["init"], &BOTH[..], flags].concat())
}

#[test]
fn init_twice_changes_nothing_and_remove_restores_every_byte() {
    let init = |world: &World, scope: &[&str]| world.ok(&[&["init", "--harness", EVERY_HARNESS], scope].concat());
    for scope in [&[][..], &["--shared"], &["--user"]] {
        for settings in SETTINGS.iter().map(Some).chain([None]) {
            let world = World::new();
            world.doc("mine", "match: a.rs").write(".git/info/exclude", "no-final-newline");
            for (file, settings) in FILES.iter().filter_map(|file| Some((file, settings?))) {
                world.write(file, settings);
            }
            let before = world.files();
            init(&world, scope);
            let wired = world.files();
            assert_ne!(wired, before);
            has(&init(&world, scope), "Nothing to change");
            assert_eq!(world.files(), wired);
            world.ok(&[&["remove"], scope].concat());
            assert_eq!(world.files(), before, "{scope:?} {settings:?}");
        }
    }
}

#[test]
fn only_the_starter_root_shows_in_git_and_it_outlives_remove() {
    let world = World::new();
    has(&init(&world, &[]), "Codex runs a hook only once you trust it");
    assert_eq!(world.sh("git status --porcelain"), "?? .ctxroute/\n");
    world.ok(&["remove", "--harness", "codex"]);
    assert_eq!(world.sh("git status --porcelain; ls -A"), "?? .ctxroute/\n.claude\n.ctxroute\n.git\n");
    world.ok(&["remove"]);
    assert_eq!(world.sh("ls -A"), ".ctxroute\n.git\n");
}

#[test]
fn edits_made_in_between_are_kept() {
    let world = World::new();
    let original = "{\n  // mine\n  \"model\": \"x\",\n  \"hooks\": {\n    \"PreToolUse\": [\n      { \"hooks\": [{ \"command\": \"mine\" }] }\n    ]\n  }\n}\n";
    world.write(LOCAL, original);
    init(&world, &[]);
    world.write(LOCAL, world.read(LOCAL).replace("\"x\"", "\"y\""));
    world.write(".ctxroute/config.yaml", "frames: 2");
    init(&world, &[]);
    assert_eq!(world.read(LOCAL).matches("--frame 3\"").count(), 2);
    world.ok(&["remove"]);
    assert_eq!(world.read(LOCAL), original.replace("\"x\"", "\"y\""));
}

#[test]
fn a_dry_run_and_a_file_that_does_not_parse_change_nothing() {
    let world = World::new();
    let before = world.files();
    has(&init(&world, &["--dry-run"]), "create  .claude/settings.local.json");
    assert_eq!(world.files(), before);
    for broken in ["{\n  \"a\": 1\n  \"b\": 2\n}", "[]", "{\"hooks\": []}"] {
        let before = world.write(".codex/hooks.json", broken).files();
        let output = world.run(&["init", BOTH[0], BOTH[1]]);
        assert_eq!(output.code, Some(2));
        has(&output.stderr, "cannot edit $TOP/project/.codex/hooks.json");
        has(&world.ok(&["remove"]), "Nothing to remove");
        assert_eq!(world.files(), before);
    }
}

#[test]
fn a_link_is_written_through_and_permissions_are_kept() {
    let world = World::new();
    world
        .write("~/dotfiles/claude.json", "{}\n")
        .sh("chmod 640 ~/dotfiles/*; mkdir ~/.claude; ln -s ../dotfiles/claude.json ~/.claude/settings.json");
    init(&world, &["--user"]);
    has(&world.read("~/dotfiles/claude.json"), " hook --harness claude-code");
    world.ok(&["remove", "--user"]);
    assert_eq!(world.sh("test -L ~/.claude/settings.json && stat -c %a ~/dotfiles/* && cat ~/dotfiles/*"), "640\n{}\n");
}

#[test]
fn shared_wiring_names_no_path_and_replaces_personal_wiring() {
    let world = World::new();
    init(&world, &[]);
    init(&world, &["--shared"]);
    for file in [".claude/settings.json", ".codex/hooks.json"] {
        has(&world.read(file), "command -v ctxroute >/dev/null || exit 0; exec ctxroute hook --harness");
        assert!(!world.read(file).contains(BINARY));
    }
    assert!(!world.path(LOCAL).exists());
    assert_eq!(world.sh("git status --porcelain"), "?? .agents/\n?? .claude/\n?? .codex/\n?? .ctxroute/\n");
}

#[test]
fn beside_a_tracked_codex_file_the_home_is_wired_for_this_repository() {
    let world = World::new();
    world.write(".codex/hooks.json", "{}").sh("git add -A; git commit -qm x; git init -q ../other");
    world.write("~/.config/ctxroute/docs/a.md", "---\nmatch: a.rs\nmode: dumb\n---\n@@a@@");
    init(&world, &[]);
    assert_eq!(world.read(".codex/hooks.json"), "{}");
    has(&world.read("~/.codex/hooks.json"), &world.expand("--only-in $PROJECT\""));
    // Codex runs the hook in the session's folder.
    let fired = |cwd: &str| {
        world.write("~/payload", world.expand(&with(bash("cat a.rs"), json!({"cwd": cwd})).to_string()));
        markers(
            &world
                .sh(&world.expand(&format!("cd {cwd}; {BINARY} hook --harness codex --only-in $PROJECT < ~/payload"))),
        )
    };
    assert_eq!(fired("$PROJECT"), ["a"]);
    assert_eq!(fired("$TOP/other"), NONE);
    world.ok(&["remove"]);
    assert!(!world.path("~/.codex").exists());
}

#[test]
fn a_renamed_binary_in_an_awkward_folder_wires_itself() {
    let world = World::new();
    world.doc("a", "match: a.rs").write("payload", world.expand(&read("a.rs").to_string()));
    world.sh(&format!(
        "mkdir \"$HOME/it's \\$x\"; cp {BINARY} \"$HOME/it's \\$x/cr\"; ~/it*/cr init --harness claude-code"
    ));
    let settings: serde_json::Value = serde_json::from_str(&world.read(LOCAL)).unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(markers(&world.sh(&format!("({command}) < payload"))), ["a"]);
}

#[test]
fn the_vendors_formats_that_the_project_has_are_turned_on() {
    for config in [None, Some("mode: once")] {
        let world = World::new();
        world
            .write(".cursor/rules/a.mdc", "---\nglobs: **/*.rs\n---\n@@cursor@@")
            .write("web/.kiro/steering/b.md", "@@kiro@@");
        if let Some(config) = config {
            world.write(".ctxroute/config.yaml", config);
        }
        init(&world, &[]);
        assert!(world.read(".ctxroute/config.yaml").ends_with("\nvendorRules: [cursor, kiro]\n"));
        has(&init(&world, &[]), "Nothing to change");
        assert_eq!(world.fired(&read("src/a.rs")), ["cursor"]);
    }
}

#[test]
fn starter_docs_are_offered_and_overwrite_nothing() {
    let world = World::new();
    has(&init(&world, &[]), "ctxroute init --starter NAME");
    world.write(".ctxroute/docs/secrets.md", "");
    init(&world, &["--starter", "all"]);
    assert_eq!(world.read(".ctxroute/docs/secrets.md"), "");
    let reply = world.hook(&bash("git push origin +main"));
    assert_eq!(reply.notice, "ctxroute: stopped the call and delivered .ctxroute/docs/force-push.md");
}

#[test]
fn another_tools_hook_of_the_same_shape_is_left_alone() {
    let world = World::new();
    let theirs = "command -v other >/dev/null || exit 0; exec other hook --harness claude-code";
    world.write(LOCAL, json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": theirs}]}]}}).to_string());
    init(&world, &[]);
    has(&world.read(LOCAL), theirs);
}

#[test]
fn in_every_harness_what_the_user_adds_in_between_outlives_remove() {
    let world = World::new();
    world.doc("mine", "match: a.rs").ok(&["init", "--harness", EVERY_HARNESS]);
    let theirs = json!({"command": "mine"});
    let edited = [
        (".gemini/settings.json", "AfterTool"),
        (".cursor/hooks.json", "stop"),
        (".github/hooks/ctxroute.local.json", "agentStop"),
    ];
    for (file, event) in edited {
        let mut settings = world.json(file);
        settings["hooks"][event].as_array_mut().unwrap().push(theirs.clone());
        world.write(file, settings.to_string());
    }
    world.write(
        ".agents/hooks.json",
        with(world.json(".agents/hooks.json"), json!({"mine": {"Stop": [theirs]}})).to_string(),
    );
    let adopted = world.read(".pi/extensions/ctxroute.ts").replace("Kept by `ctxroute init`", "Mine");
    world.write(".pi/extensions/ctxroute.ts", &adopted).write(".omp/extensions/mine.ts", "mine");
    world.ok(&["remove"]);
    assert_eq!(world.json(".gemini/settings.json"), json!({"hooks": {"AfterTool": [theirs]}}));
    assert_eq!(world.json(".cursor/hooks.json"), json!({"version": 1, "hooks": {"stop": [theirs]}}));
    assert_eq!(world.json(edited[2].0), json!({"version": 1, "hooks": {"agentStop": [theirs]}}));
    assert_eq!(world.json(".agents/hooks.json"), json!({"mine": {"Stop": [theirs]}}));
    assert_eq!(world.read(".pi/extensions/ctxroute.ts"), adopted);
    assert_eq!(
        world.sh("ls -A .omp/extensions; ls -A"),
        "mine.ts\n.agents\n.ctxroute\n.cursor\n.gemini\n.git\n.github\n.omp\n.pi\n"
    );
}

#[test]
fn skills_stay_while_a_harness_reads_them() {
    let world = World::new();
    world.ok(&["init", "--harness", "codex,pi"]);
    world.ok(&["remove", "--harness", "codex"]);
    assert!(world.path(".agents/skills/wash/SKILL.md").exists());
    world.ok(&["remove", "--harness", "pi"]);
    assert!(!world.path(".agents").exists());
}

#[test]
fn the_harnesses_in_use_are_found_and_what_is_left_out_is_remembered() {
    let mut world = World::new();
    world.program("omp", "").program("agy", "").write("~/.claude/x", "").write("opencode.json", "{}");
    let wired = |flags: &[&str]| {
        let report: serde_json::Value =
            serde_json::from_str(&world.ok(&[&["init", "--json"], flags].concat())).unwrap();
        report["harnesses"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["id"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(wired(&[]), ["claude-code", "opencode", "oh-my-pi", "antigravity-cli"]);
    has(&world.read(LOCAL), "statusLine");
    wired(&["--exclude-harness", "opencode", "--no-statusline", "--no-gitignore"]);
    assert_eq!(wired(&[]), ["claude-code", "oh-my-pi", "antigravity-cli"]);
    assert!(!world.read(LOCAL).contains("statusLine") && !world.path(".opencode").exists());
    has(&world.sh("git status --porcelain"), "?? .omp/");
    wired(&["--harness", "opencode", "--statusline", "--gitignore"]);
    assert_eq!(wired(&[]).len(), 4);
    has(&world.read(LOCAL), "statusLine");
    assert_eq!(world.sh("git status --porcelain"), "?? .ctxroute/\n?? opencode.json\n");
    has(
        &world.ok(&["init"]),
        "Antigravity CLI: refusals; in part: routing, history, stop docs, zones, wrap-up; no briefs, restart; known only from its docs",
    );
}

#[test]
fn json_gives_the_plan_and_a_dry_run_remembers_nothing() {
    let world = World::new();
    let before = world.files();
    let flags = ["init", "--json", "--dry-run", "--harness", "pi", "--exclude-harness", "codex"];
    let report: serde_json::Value = serde_json::from_str(&world.ok(&flags)).unwrap();
    assert_eq!((&report["scope"], &report["written"]), (&json!("personal"), &json!(false)));
    assert_eq!(report["harnesses"][0]["support"]["restart"], "yes");
    let plugin =
        json!({"path": "$TOP/project/.pi/extensions/ctxroute.ts", "action": "create", "purpose": "the plugin for Pi"});
    assert!(report["changes"].as_array().unwrap().contains(&plugin), "{report}");
    assert_eq!(world.files(), before);
    has(&world.ok(&["init"]), "Codex: ");
}

#[test]
fn frames_are_sized_to_the_largest_doc_unless_the_config_sets_them() {
    let world = World::new();
    let frames = || world.json(LOCAL)["hooks"]["PostToolBatch"][0]["hooks"].as_array().unwrap().len();
    world.write(".ctxroute/docs/big.md", format!("---\nmatch: a.rs\n---\n{}", "A line of a rule.\n".repeat(5000)));
    has(&world.run(&["lint"]).stdout, "too-large");
    init(&world, &[]);
    assert_eq!(frames(), 8);
    assert!(!world.run(&["lint"]).stdout.contains("too-large"));
    world.write(".ctxroute/config.yaml", "frames: 5");
    init(&world, &[]);
    assert_eq!(frames(), 5);
}

#[test]
fn an_entry_that_was_typed_by_hand_is_replaced_and_not_doubled() {
    let world = World::new();
    let typed = json!({"hooks": {"Stop": [{"hooks": [{"command": "ctxroute hook --harness claude-code"}]}]}});
    init(world.write("~/.claude/settings.json", typed.to_string()), &["--user"]);
    assert_eq!(world.json("~/.claude/settings.json")["hooks"]["Stop"].as_array().unwrap().len(), 1);
}
