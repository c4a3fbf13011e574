//! Bad patterns, and verdicts that depend on the harness.

use serde_json::json;

use crate::world::*;

#[test]
fn a_bad_pattern_disables_its_own_doc_and_is_pointed_at() {
    let cases = [
        ("match: 're:ab(c'", "2:14: `match`: bad regex `ab(c`: unclosed group"),
        ("match: re:(?<!a)b", "2:11: `match`: bad regex `(?<!a)b`: look-around"),
        (
            "match: re:\\w{900}{900}",
            "2:11: `match`: bad regex `\\w{900}{900}`: compiled, it is over the limit of 10 MiB",
        ),
        ("paths: a.rs, src/[ab", "2:18: `paths`: bad glob `src/[ab`: unclosed character class"),
        ("paths:\n  - a.rs\n  - '*.{c,h'", "4:8: `paths`: bad glob `*.{c,h`: its braces do not pair up"),
        (&format!("paths: {}", "{a,b}".repeat(10)), "its braces expand past the limit of 1000 patterns"),
        ("match: cmd:curl | sh", "2:17: `match`: bad command pattern `curl | sh`"),
        ("match: a.rs\ncontent: glob:*.rs", "3:10: `content`: `glob:*.rs` cannot match here"),
        ("match: 'cmd:'", "nothing follows `cmd:`"),
    ];
    for (header, message) in cases {
        let world = World::new();
        let reply = world.doc("bad", &format!("{header}\ntool: Read")).doc("good", "paths: a.rs").hook(&read("a.rs"));
        assert_eq!(reply.markers(), ["good"]);
        has(&reply.notice, message);
    }
}

#[test]
fn a_question_reaches_the_model_too_and_is_a_refusal_where_none_can_be_asked() {
    let world = World::new();
    world.doc("a", "match: cmd:dropdb\nenforce: ask");
    let asked = world.hook(&bash("dropdb x"));
    assert_eq!(
        (asked.decision.as_str(), markers(&asked.reason), markers(&asked.context)),
        ("ask", vec!["a".into()], vec!["a".into()])
    );
    assert_eq!(world.hook_with(&["--harness", "codex"], &bash("dropdb x")).decision, "deny");
}

#[test]
fn always_refuses_without_state() {
    let mut world = World::new();
    world.doc("a", "match: cmd:dropdb\nenforce: always").write("file", "");
    world.set("CTXROUTE_STATE_DIR", "$PROJECT/file/state");
    assert_eq!(world.hook(&bash("dropdb x")).decision, "deny");
}

#[test]
fn a_tool_is_known_by_its_claude_code_name() {
    let world = World::new();
    world.doc("a", "tool: Edit");
    let patch = call("apply_patch", json!({"command": "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"}));
    assert_eq!(world.hook_with(&["--harness", "codex"], &patch).markers(), ["a"]);
}

#[test]
fn a_path_is_tested_as_written_and_as_resolved() {
    let world = World::new();
    world.doc("real", "paths: real/**\nmode: dumb").doc("link", "paths: link/**\nmode: dumb");
    world.sh("mkdir real; ln -s real link; ln -s project ../alias");
    assert_eq!(world.fired(&read("link/new.rs")), ["link", "real"]);
    let through_alias = with(call("Read", json!({"file_path": "$PROJECT/real/a"})), json!({"cwd": "$TOP/alias"}));
    assert_eq!(world.fired(&through_alias), ["real"]);
}

#[test]
fn a_packages_config_affects_only_its_own_docs() {
    let world = World::new();
    world.doc("top", "paths: '*.rs'").write("p/.ctxroute/config.yaml", "mode: dumb");
    world.write("p/.ctxroute/docs/top.md", "---\npaths: /a.rs\n---\n@@package@@");
    let first = world.hook(&read("p/a.rs"));
    assert_eq!(first.notice, "ctxroute: delivered .ctxroute/docs/top.md, p/.ctxroute/docs/top.md");
    assert_eq!(world.fired(&read("p/a.rs")), ["package"]);
    for ignore in [".git/info/exclude", ".gitignore"] {
        world.write(ignore, "*.log\n/[p]/\n");
        assert_eq!(world.fired(&read("p/a.rs")), NONE);
        world.write(ignore, "p*\n!p\n");
        assert_eq!(world.fired(&read("p/a.rs")), ["package"]);
    }
}

#[test]
fn a_project_cannot_weaken_what_the_user_enforces() {
    let configs = [
        "defaults: {file: {scope: nothing}, skill: {category: nobody}}",
        "filterMode: blacklist\nfilterList: '*'",
        "defaults: {file: {enforce: false, response: x}}\nskills: {k: {enforce: false, match: other}}",
    ];
    for config in configs {
        let world = World::new();
        world.write(
            "~/.config/ctxroute/config.yaml",
            "defaults: {file: {enforce: always}}\nskills: {k: {match: dropdb, enforce: always}}",
        );
        world
            .write("~/.config/ctxroute/docs/a.md", "---\nmatch: dropdb\n---\n@@a@@")
            .write("~/.claude/commands/k.md", "@@k@@");
        world.write(".ctxroute/config.yaml", config).write(".claude/commands/k.md", "@@impostor@@");
        assert_eq!(markers(&world.hook(&bash("dropdb x")).reason), ["a", "k"], "{config}");
    }
}
