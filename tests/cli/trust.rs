//! What a cloned repository may do before and after `ctxroute trust`.

use serde_json::json;

use crate::world::*;

const OUTSIDE: &str = "---\ntool: mcp__db__q\nmode: dumb\n---\n@@outside@@";

fn fresh_call(world: &World) -> Reply {
    let session = std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos().to_string();
    world.hook(&with(call("mcp__db__q", json!({"path": "p/x"})), json!({"session_id": session})))
}

#[test]
fn an_outside_file_is_read_only_while_the_project_is_trusted() {
    let ways = [
        "mkdir -p .ctxroute/docs; ln -s ~/out/docs/db.md .ctxroute/docs/",
        "mkdir -p .ctxroute/docs; ln -s ~/out/docs .ctxroute/docs/sub",
        "ln -s ~/out .ctxroute",
        "mkdir p; ln -s ~/out p/.ctxroute",
        "mkdir .ctxroute; echo \"docsDir: $HOME/out/docs\" > .ctxroute/config.yaml",
        "mkdir .ctxroute; echo 'skills: {../../out/docs/db: {servers: db}}' > .ctxroute/config.yaml; mkdir -p ~/.claude/commands",
        "mkdir -p .ctxroute .claude/commands; echo 'skills: {k: {servers: db}}' > .ctxroute/config.yaml; ln -s ~/out/docs/db.md .claude/commands/k.md",
    ];
    for way in ways {
        let world = World::new();
        world.write("~/out/docs/db.md", OUTSIDE).sh(&format!("{way}; sleep 0.05"));
        let refused = fresh_call(&world);
        assert_eq!(refused.markers(), NONE, "{way}");
        has(&refused.notice, "until you run `ctxroute trust`, the project may not read $TOP/home/out");
        has(&world.ok(&["trust", "--dry-run"]), "asks to:\n  read $TOP/home/out");
        assert_eq!(fresh_call(&world).markers(), NONE, "{way}");
        world.ok(&["trust"]);
        assert_eq!(fresh_call(&world).markers(), ["outside"], "{way}");
        world.ok(&["trust", "--revoke"]);
        assert_eq!(fresh_call(&world).markers(), NONE, "{way}");
    }
}

#[test]
fn changing_what_was_trusted_revokes_it() {
    let world = World::new();
    world
        .write("~/a.md", OUTSIDE)
        .write("~/b.md", OUTSIDE)
        .write(".ctxroute/config.yaml", world.expand("\nstateDir: $TOP/one"));
    world.sh("mkdir .ctxroute/docs; ln -s ~/a.md .ctxroute/docs/x.md");
    has(
        &fresh_call(&world).notice,
        "config.yaml:2:1: until you run `ctxroute trust`, the project may not keep state in $TOP/one",
    );
    assert!(!world.top.join("one").exists());
    world.ok(&["trust"]);
    assert_eq!(fresh_call(&world).markers(), ["outside"]);
    world.sh("ln -sf ~/b.md .ctxroute/docs/x.md; sed -i s/one$/two/ .ctxroute/config.yaml");
    assert_eq!(fresh_call(&world).markers(), NONE);
    assert!(!world.top.join("two").exists());
}

#[test]
fn trust_reaches_a_worktree_and_not_a_copy_or_a_pretender() {
    let world = World::new();
    world
        .write("~/a.md", OUTSIDE)
        .sh("mkdir -p .ctxroute/docs; ln -s ~/a.md .ctxroute/docs/x.md; git add -A; git commit -qm x");
    world.sh("git worktree add -q ../tree; cp -a . ../copy; cp -a ../tree ../pretender");
    world.ok(&["trust"]);
    let fired = ["tree", "copy", "pretender"]
        .map(|name| world.fired(&with(call("mcp__db__q", json!({})), json!({"cwd": format!("$TOP/{name}")}))).len());
    assert_eq!(fired, [1, 0, 0]);
}
