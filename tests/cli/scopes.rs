//! Personal, shared and user-wide wiring beside each other, and in awkward repositories.

use crate::doctor::codes;
use crate::world::*;

/// With the binary behind a link on `PATH`, as a package manager installs it.
fn world() -> World {
    let mut world = World::new();
    world.set("PATH", "$TOP/home/bin:/usr/bin:/bin");
    world.sh(&format!("mkdir ~/bin; ln -s {BINARY} ~/bin/ctxroute"));
    world
}

#[test]
fn beside_the_teams_wiring_a_teammate_gets_no_second_hook_and_removes_none() {
    let world = world();
    world.sh("ctxroute init --shared --harness claude-code,cursor,pi; git add -A; git commit -qm x");
    world.sh("sed -i 's/$/\\r/' .pi/extensions/* .agents/skills/*/*; git commit -qam crlf");
    has(&world.sh("ctxroute init"), "Claude Code runs the hook from its shared wiring already.");
    let personal = world.json(".claude/settings.local.json");
    assert!(personal["hooks"].is_null() && !world.path("~/.cursor").exists());
    has(personal["statusLine"]["command"].as_str().unwrap(), &world.expand("exec $TOP/home/bin/ctxroute statusline"));
    assert_eq!(codes(&world), NONE);
    assert_eq!(world.sh("ctxroute remove > /dev/null; git status --porcelain --ignored"), "");
}

#[test]
fn a_tracked_personal_file_is_left_alone() {
    let world = world();
    world
        .doc("a", "match: a")
        .write(".claude/settings.local.json", "{}")
        .sh("git add -A; git commit -qm x; ctxroute init");
    assert_eq!(world.sh("git status --porcelain"), "");
    has(&world.read("~/.claude/settings.json"), " --only-in ");
    assert_eq!(codes(&world), NONE);
}

#[test]
fn a_committed_link_does_not_lead_edits_out_of_the_project() {
    let world = world();
    world.write("~/.claude/settings.json", "{}").sh("ln -s ../home/.claude .claude; git add -A; git commit -qm x");
    let before = world.files();
    for scope in ["--yes", "--shared"] {
        has(&world.run(&["init", scope]).stderr, "is a link of the repository's that leads out of it");
    }
    assert_eq!(world.files(), before);
}

#[test]
fn worktrees_do_not_undo_each_other() {
    let world = world();
    world.doc("a", "match: a").sh("git add -A; git commit -qm x; git worktree add -q ../other");
    let in_both = |command: &str| world.sh(&format!("(cd ../other && {command}) && {command}"));
    in_both("ctxroute init --harness claude-code,cursor");
    assert_eq!(in_both("ctxroute doctor -q && git status --porcelain"), "");
    world.sh("ctxroute remove --harness claude-code");
    assert_eq!(in_both("git status --porcelain"), "");
}

#[test]
fn two_folders_of_skills_may_be_one() {
    let world = world();
    world.doc("a", "match: a").sh("mkdir -p .claude/skills .agents; ln -s ../.claude/skills .agents/skills");
    let before = world.files();
    world.sh("ctxroute init --harness claude-code,codex; ctxroute remove --harness codex; test -s .claude/skills/wash/SKILL.md");
    world.sh("ctxroute remove");
    assert_eq!(world.files(), before);
}

#[test]
fn a_binary_that_cannot_start_blocks_nothing_where_a_failure_would() {
    let world = World::new();
    world.sh(&format!(
        "cp {BINARY} ~/ctxroute; ~/ctxroute init --harness gemini-cli,github-copilot-cli; echo 'exit 9' > ~/ctxroute"
    ));
    let gemini = world.json(".gemini/settings.json")["hooks"]["BeforeTool"][0]["hooks"][0].take();
    let copilot = world.json(".github/hooks/ctxroute.local.json")["hooks"]["preToolUse"][0].take();
    for handler in [gemini, copilot] {
        assert_eq!(world.sh(handler["command"].as_str().unwrap()), "");
    }
}

/// Starts a command in each of eight projects of one home at once, and waits for all of them to succeed.
fn in_eight_projects(world: &World, command: &str) {
    world.sh(&format!(
        "for n in 1 2 3 4 5 6 7 8; do (cd p$n; {BINARY} {command} || touch ../failed) & done; wait; ! test -e failed"
    ));
}

#[test]
fn runs_at_once_in_separate_projects_lose_no_record() {
    let world = World::outside_git();
    for number in 1..=8 {
        world.write(&format!("p{number}/.ctxroute/config.yaml"), "wrapUp: {judges: {a: {command: make}}}");
        // With a tracked file of hooks, the wiring for Codex goes to one file in the home folder.
        world.write(&format!("p{number}/.codex/hooks.json"), "{}");
        world.sh(&format!("cd p{number}; git init -q; git add -A"));
    }
    in_eight_projects(&world, "trust");
    assert_eq!(world.json("~/.local/state/ctxroute/trust.json")["data"].as_object().unwrap().len(), 8);
    let before = world.files();
    in_eight_projects(&world, "init --harness claude-code,codex");
    assert_eq!(world.json("~/.codex/hooks.json")["hooks"]["Stop"].as_array().unwrap().len(), 8);
    let record = world.read("~/.local/state/ctxroute/installs.json");
    assert_eq!(record.matches("/.claude/settings.local.json\":").count(), 8);
    in_eight_projects(&world, "remove");
    assert_eq!(world.files(), before);
}
