//! A rule follows the file, wherever the session stands.

use serde_json::json;

use crate::world::*;

const GUARD: &str = "paths: db/**\naccess: write\nenforce: always";

#[test]
fn into_a_worktree_and_back_with_each_doc_once() {
    let world = World::new();
    world.doc("db", GUARD).write("pkg/.ctxroute/docs/p.md", "---\npaths: /x\nmode: dumb\n---\n@@p@@");
    world.sh("git add -A; git commit -qm x; git worktree add -q .worktrees/w; git worktree add -q ../beside");
    world.write(".worktrees/w/.ctxroute/docs/new.md", "---\npaths: /new\n---\n@@new@@");
    for file in [".worktrees/w/db/a.sql", "../beside/db/a.sql"] {
        assert_eq!(world.fired(&write(file, "")), ["db"], "{file}");
    }
    assert_eq!(world.fired(&bash("cd .worktrees/w && rm db/a.sql")), ["db"]);
    assert_eq!(world.fired(&read(".worktrees/w/pkg/x")), ["p"]);
    assert_eq!(world.fired(&read(".worktrees/w/new")), ["new"]);
    assert_eq!(world.fired(&write(".worktrees/w/lib/db/a.sql", "")), NONE);
    assert_eq!(world.fired(&with(write("db/a.sql", ""), json!({"cwd": "$TOP/beside"}))), ["db"]);
    has(&world.ok(&["explain", "--file", ".worktrees/w/db/a.sql", "--content", "x"]), "refuses the call");
}

#[test]
fn a_worktree_without_a_root_goes_by_that_of_the_main_checkout() {
    let world = World::new();
    world.sh("git commit -q --allow-empty -m x; git worktree add -q ../beside");
    assert!(world.doc("db", GUARD).refuses(&with(write("../beside/db/a.sql", ""), json!({"cwd": "$TOP/beside"}))));
}

#[test]
fn another_project_guards_its_files_and_gives_no_advice() {
    let world = World::new();
    world.doc("db", GUARD).doc("advice", "paths: db/**").doc("reads", "paths: .env\nenforce: always");
    world.sh("git init -q ../other");
    let from_other = |payload| world.fired(&with(payload, json!({"cwd": "$TOP/other"})));
    assert_eq!(from_other(write("db/a.sql", "")), ["db"]);
    assert_eq!(from_other(read(".env")), NONE);
    assert_eq!(from_other(write("../other/db/a.sql", "")), NONE);
}

#[test]
fn the_workdir_of_a_codex_call_turns_no_rule_off() {
    let world = World::new();
    world.doc("push", "match: cmd:git push\nenforce: always").sh("git init -q nested; mkdir ../outside");
    world.rows("~/rollout.jsonl", &[json!({"type": "session_meta", "payload": {"cwd": "$PROJECT"}})]);
    for workdir in ["$TOP/outside", "$PROJECT/nested"] {
        let payload = with(bash("git push"), json!({"cwd": workdir}));
        has(&world.hook_as("codex", &payload), "@@push@@");
        for more in [json!({"transcript_path": "$TOP/home/rollout.jsonl"}), json!({"workspace_cwd": "$PROJECT"})] {
            world.write("~/payload", world.expand(&with(payload.clone(), more).to_string()));
            has(&world.sh(&format!("cd; {BINARY} hook --harness codex < payload")), "@@push@@");
        }
    }
}

#[test]
fn a_guard_of_the_user_holds_for_a_folder_that_is_a_repository() {
    let world = World::new();
    world.write("~/.config/ctxroute/docs/keys.md", "---\npaths: .keys\nenforce: always\n---\nNo.");
    world.sh("git init -q ../home/.keys");
    assert!(world.refuses(&write("../home/.keys/a", "")) && world.refuses(&bash("rm -r ~/.keys")));
}

#[test]
fn the_folders_above_the_worktree_of_a_session_are_no_part_of_its_paths() {
    let world = World::new();
    world.sh("git commit -q --allow-empty -m x; git worktree add -q .claude/w");
    world.doc("settings", "paths: .claude/**\naccess: write\nenforce: always");
    world.doc("sql", "paths: ['*.sql', '!.claude/**']\nenforce: always");
    let fired = |file| world.fired(&with(write(file, ""), json!({"cwd": "$PROJECT/.claude/w"})));
    assert_eq!(fired(".claude/w/a.ts"), NONE);
    assert_eq!(fired(".claude/w/a.sql"), ["sql"]);
    assert_eq!([fired(".claude/w/.claude/a"), fired(".claude/a")], [["settings"]; 2]);
}

#[test]
fn of_two_copies_of_a_doc_the_stricter_counts() {
    for (own, other) in [(GUARD, "paths: db/**\nrank: 1"), ("paths: db/**\nrank: 1", GUARD)] {
        let world = World::new();
        world.doc("db", own).sh("git add -A; git commit -qm x; git worktree add -q w");
        world.write("w/.ctxroute/docs/db.md", format!("---\n{other}\n---\nText."));
        assert!(world.refuses(&bash("touch db/a w/db/a")), "{own}");
    }
}
