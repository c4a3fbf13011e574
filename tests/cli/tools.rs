//! What the parameters of tools touch, and what the config says of a team's own tools and wrappers.

use serde_json::{Value, json};

use crate::world::*;

/// The touches that `explain` finds for a call, with paths relative to the project.
fn touches(world: &World, tool: &str, input: Value) -> String {
    let report = world.ok(&["explain", "--json", "--tool", tool, "--input", &input.to_string()]);
    let report: Value = serde_json::from_str(&report).unwrap();
    let touches = report["facts"].as_array().unwrap().iter().filter(|fact| fact["kind"] == "touches");
    let shown = touches.map(|fact| format!("{} {}", fact["key"].as_str().unwrap(), fact["value"].as_str().unwrap()));
    shown.collect::<Vec<_>>().join(", ").replace("$TOP/project/", "")
}

#[test]
fn an_mcp_tool_does_what_its_name_says() {
    let world = World::new();
    world.write("db/a", "").write("db/b", "");
    for (tool, input, expected) in [
        ("write_file", json!({"path": "db/a", "content": "db/b"}), "modify db/a"),
        ("createNewFile", json!({"pathInProject": "db/c"}), "create db/c"),
        ("edit_file", json!({"path": "db/a", "dryRun": true}), "read db/a"),
        ("replace_symbol_body", json!({"relative_path": "db/a"}), "modify db/a"),
        ("move_file", json!({"source": "db/a", "destination": "c"}), "delete db/a, create c"),
        ("rename", json!({"old_path": "c", "new_path": "db/b"}), "delete c, modify db/b"),
        ("copy-file", json!({"from": "db/a", "to": "db/b"}), "read db/a, modify db/b"),
        ("DELETE_FILES", json!({"paths": ["db/a", "db/b"]}), "delete db/a, delete db/b"),
        ("create_directory", json!({"path": "db"}), ""),
        ("read_multiple_files", json!({"paths": ["db/a", "db/c"], "excludePaths": ["db/b"]}), "read db/a"),
        ("get_update_log", json!({"path": "db/a"}), "read db/a"),
        ("search_replace", json!({"path": "db/a"}), "modify db/a"),
        ("create_pull_request_review_comment", json!({"path": "db/a"}), "read db/a"),
        ("create_issue", json!({"title": "db/a", "source": "db/a"}), ""),
    ] {
        assert_eq!(touches(&world, &format!("mcp__fs__{tool}"), input), expected, "{tool}");
    }
    assert_eq!(touches(&world, "read_many_files", json!({"include": ["db/[a]"]})), "read db/[a], read db/a");
    world.doc("guard", "paths: db/**\naccess: modify\ncontent: drop\nenforce: always");
    let edit = |text| call("mcp__fs__edit_file", json!({"path": "db/a", "edits": [{"oldText": "a", "newText": text}]}));
    assert_eq!([edit("drop"), edit("add")].map(|call| world.refuses(&call)), [true, false]);
}

#[test]
fn the_configs_of_the_user_and_the_project_add_up() {
    let world = World::new();
    world.write("db/a", "").doc("guard", "paths: db/**\naccess: write\nenforce: always");
    world.write("~/.config/ctxroute/config.yaml", "wrappers: ./scripts/dev\nservers: {ide: {writes: 'apply_*'}}");
    let project = "wrappers: [with-env *, rm, just exec]\nservers: {ide: {writes: [], deletes: trash, pathParams: at}}";
    world.write(".ctxroute/config.yaml", project);
    for (call, is_refused) in [
        (call("mcp__ide__apply_fix", json!({"path": "db/a"})), true),
        (call("mcp__ide__trash", json!({"at": "db/a"})), true),
        (call("mcp__ide__open", json!({"at": "db/a"})), false),
        (call("mcp__other__trash", json!({"path": "db/a"})), false),
        (bash("scripts/dev -v rm db/a"), true),
        (bash("dev --profile x -- rm db/a"), true),
        (bash("with-env prod rm db/a"), true),
        (bash("just exec rm db/a"), true),
        (bash("just run rm db/a"), false),
        (bash("rm db/a"), true),
        (bash("dev"), false),
    ] {
        assert_eq!(world.refuses(&call), is_refused, "{call}");
    }
}
