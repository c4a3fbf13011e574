//! No rule is dead in silence: a near miss of a place or a name is named.

use serde_json::json;

use crate::world::*;

const DOC: &str = "---\nglobs: **/*.ts\n---\nText.\n";

fn with_vendors() -> World {
    let world = World::new();
    world.write(".ctxroute/config.yaml", "vendorRules: [claude, cursor, copilot, windsurf]").write("a.ts", "");
    world
}

#[test]
fn lint_list_doctor_and_a_start_name_each_near_miss() {
    for file in [
        ".ctxroute/a.md",
        ".ctxroute/rules/a.md",
        ".ctxroute/Docs/a.md",
        ".ctxroute/session/a.md",
        ".ctxroute/docs/a.txt",
        ".ctxroute/config.json",
        ".ctxroute/config.yaml.txt",
        ".ctxroute/docs/config.yaml",
        ".ctxroute.yaml",
        ".ctxroutes/docs/a.md",
        "ctxroute/docs/a.md",
        "~/.config/ctxroute/a.md",
        "~/.ctxroute/docs/a.md",
        ".cursor/rules/a.md",
        ".cursor/rule/a.mdc",
        ".cursor/a.mdc",
        ".cursorrules",
        ".claude/rules/a.mdc",
        ".github/instructions/a.md",
        ".windsurf/rules/deep/a.md",
    ] {
        let (world, name) = (with_vendors(), file.trim_start_matches('~'));
        world.write(file, DOC);
        for command in ["lint", "list", "doctor"] {
            let said = world.run(&[command]).stdout;
            assert!(said.contains(name) && said.contains("is not read as a"), "{command} {file}: {said}");
        }
        // A session does not read the rules that its own harness loads, so no single harness hears of all.
        let harness = if file.starts_with(".claude") { "codex" } else { "claude-code" };
        has(&[event("SessionStart"), read("a.ts")].map(|payload| world.hook_as(harness, &payload)).concat(), name);
    }
}

#[test]
fn an_agent_that_saves_a_doc_beside_the_docs_is_told_at_once() {
    let world = World::new();
    let saved = with(write(".ctxroute/a.md", ""), json!({"hook_event_name": "PostToolUse", "tool_response": ""}));
    has(&world.write(".ctxroute/a.md", DOC).hook(&saved).context, "move it into `$TOP/project/.ctxroute/docs/`");
}

#[test]
fn files_with_a_purpose_of_their_own_are_no_near_misses() {
    let world = with_vendors();
    world.write(".ctxroute/config.yaml", "vendorRules: [cursor]\nwrapUp: {messageFile: message.md}");
    for file in [
        "README.md",
        "message.md",
        "judges/notes.md",
        "tests/a.md",
        "docs/a.md.bak",
        "docs/notes.txt",
        "../.cursor/rules/README.md",
    ] {
        world.write(&format!(".ctxroute/{file}"), "Notes.");
    }
    world.write(".ctxroute/shared/a.md", "---\nmatch: a.ts\n---\nText.").sh("ln -s ../shared/a.md .ctxroute/docs/a.md");
    assert_eq!(world.ok(&["lint"]), "1 doc: no findings.\n");
}

#[test]
fn a_second_header_is_named_and_not_delivered() {
    let world = with_vendors();
    world.write(".cursor/rules/a.mdc", "---\nglobs: **/*.ts\n---\n\n---\ndescription: x\nglobs: *.js\n---\nText.");
    let reply = world.hook(&read("a.ts"));
    assert_eq!(reply.context, "Text.\n[source: .cursor/rules/a.mdc]");
    has(&reply.notice, "a.mdc:6:1: these keys stand below the header");
    world.write(".cursor/rules/a.mdc", "---\nglobs: **/*.ts\n---\n---\nA rule\n---\nnote: prose");
    assert_eq!(world.ok(&["lint"]), "1 doc: no findings.\n");
}

#[test]
fn a_doc_made_by_new_is_reported_once_its_file_is_gone() {
    let world = World::new();
    world.write("a.ts", "").write("lib/b.ts", "");
    ["a.ts", "lib", "later.ts"].iter().for_each(|file| drop(world.ok(&["new", "--file", file, "--text", file])));
    assert_eq!([world.ok(&["lint", "-q"]), world.ok(&["test"])], ["", "3 passed, 0 failed\n"]);
    world.sh("rm -r a.ts lib");
    let found = world.run(&["lint", "-q"]).stdout;
    assert_eq!(["`/a.ts`", "`lib/**`", "later.ts"].map(|glob| found.contains(glob)), [true, true, false], "{found}");
}

#[test]
fn the_hint_about_the_top_folder_is_only_for_a_glob_that_it_fits() {
    for (glob, has_hint) in [("*.go", true), ("**/*.go", false), ("src/*.go", false)] {
        let world = with_vendors();
        world.write(".cursor/rules/a.mdc", format!("---\nglobs: {glob}\n---\nText."));
        let found = world.run(&["lint"]).stdout;
        assert_eq!((found.contains("no-match"), found.contains("top folder")), (true, has_hint), "{glob}");
    }
}

#[test]
fn nothing_behind_a_link_out_of_the_project_is_named() {
    for link in [".ctxroute/rules", ".ctxroutes", "ctxroute", ".cursor/rule", ".ctxroute/config.json"] {
        let world = with_vendors();
        world.write("~/private/docs/secret.md", DOC).write(".cursor/keep", "");
        world.sh(&format!("ln -s ~/private{} {link}", if link.ends_with("json") { "/docs/secret.md" } else { "" }));
        assert_eq!(world.ok(&["lint", "-q"]), "", "{link}");
    }
}

#[test]
fn a_doc_that_is_misplaced_during_a_session_is_named_at_the_next_prompt() {
    let world = World::new();
    world.hook(&event("SessionStart"));
    has(&world.write(".ctxroute/a.md", DOC).hook(&prompt("Go on.")).notice, ".ctxroute/a.md");
}
