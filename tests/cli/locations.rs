//! The JavaScript ctxroute's folders, variables and flags.

use serde_json::json;

use crate::world::*;

#[test]
fn variables_move_each_folder() {
    let mut world = World::new();
    world
        .write("~/fleet/docs/f.md", "---\ntool: mcp__db__q\n---\n@@fleet@@")
        .write("~/files/f.md", "---\ntool: mcp__db__q\n---\n@@files@@");
    world.write("~/mcp/db.md", "@@mcp@@").write("~/start/s.md", "@@session@@").write("~/skills/k.md", "@@skill@@");
    world.write("~/c.json", r#"{"mode": "dumb", "skills": {"k": {"servers": "db", "mode": "dumb"}}}"#);
    for (name, folder) in [
        ("FLEET_HOOKS_DIR", "fleet"),
        ("DOCS_DIR", "mcp"),
        ("SESSIONDOCS_DIR", "start"),
        ("SKILLS_DIR", "skills"),
        ("STATE_DIR", "state"),
        ("CONFIG_PATH", "c.json"),
    ] {
        world.set(&format!("CTXROUTE_{name}"), &format!("$TOP/home/{folder}"));
    }
    let reply = world.hook(&with(call("mcp__db__q", json!({})), json!({"tool_use_id": "1"})));
    assert_eq!(reply.markers(), ["fleet", "mcp", "skill"]);
    assert_eq!(reply.notice, "ctxroute: delivered .claude/hooks/docs/f.md, docs/mcp/db.md, skill/k");
    assert_eq!(world.fired(&event("SessionStart")), ["session"]);
    assert!(world.path("~/state/sessions").is_dir());
    world.set("CTXROUTE_FILEDOCS_DIR", "$TOP/home/files");
    assert_eq!(world.fired(&call("mcp__db__q", json!({}))), ["files", "mcp", "skill"]);
}

#[test]
fn the_config_flag_and_folder_keys_hold() {
    let world = World::new();
    world.write("~/mcp/db.md", "@@mcp@@").write(
        "~/c.json",
        world.expand(r#"{"docsDir": "$TOP/home/mcp", "stateDir": "$TOP/home/st", "http": {"port": 1}}"#),
    );
    let reply = world.hook_with(
        &["--harness", "claudeCode", "--frames", "12", "--ctxroute-config", "$TOP/home/c.json"],
        &call("mcp__db__q", json!({})),
    );
    assert_eq!(reply.notice, "ctxroute: delivered docs/mcp/db.md");
    assert!(world.path("~/st/sessions").is_dir());
}

#[test]
fn a_skill_is_looked_up_in_the_project_first_and_may_have_no_body() {
    let world = World::new();
    world.write(".ctxroute/config.yaml", "skills: {a: {tool: Read}, b: {tool: Read}}");
    world
        .write("~/.claude/commands/a.md", "@@user@@")
        .write(".claude/skills/a/SKILL.md", "---\nname: a\n---\n@@project@@");
    let reply = world.hook(&read("x"));
    assert_eq!(reply.markers(), ["project"]);
    has(&reply.context, "Load the `b` skill");
}

#[test]
fn outside_git_the_nearest_root_is_the_project() {
    let world = World::outside_git();
    world.doc("a", "match: a.rs");
    assert_eq!(world.fired(&with(read("a.rs"), json!({"cwd": "$PROJECT/gone/deeper"}))), ["a"]);
}

#[test]
fn free_categories_come_from_the_environment() {
    let mut world = World::new();
    world.doc("ops", "match: a.rs\ncategory: ops").doc("not-ops", "match: a.rs\ncategory: -ops");
    world.set("CTXROUTE_CATEGORIES", "web, ops");
    assert_eq!(world.fired(&read("a.rs")), ["ops"]);
}

#[test]
fn a_package_that_the_user_has_git_ignore_everywhere_is_not_read() {
    let cases = [("", "~/.config/git/ignore"), ("[core]\n\texcludesFile = \"~/my ignores\"\n", "~/my ignores")];
    for (config, ignores) in cases {
        let world = World::new();
        world
            .write("~/.gitconfig", config)
            .write("vendor/p/.ctxroute/docs/a.md", "---\nmatch: a.rs\nmode: dumb\n---\n@@a@@");
        assert_eq!(world.fired(&read("vendor/p/a.rs")), ["a"]);
        assert_eq!(world.write(ignores, "vendor/\n").fired(&read("vendor/p/a.rs")), NONE);
    }
}
