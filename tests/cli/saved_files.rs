//! Each kind of file that people write for us, saved as editors and Windows save it, gives what the plain file gives.

use serde_json::{Value, json};

use crate::world::*;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn ways_to_save(text: &str) -> [(&'static str, Vec<u8>); 8] {
    let windows = text.replace('\n', "\r\n");
    [
        ("as it is", text.into()),
        ("with CRLF", windows.clone().into()),
        ("with a byte-order mark", format!("\u{feff}{windows}").into()),
        ("as UTF-16 LE", utf16(&windows, u16::to_le_bytes)),
        ("as UTF-16 BE", utf16(text, u16::to_be_bytes)),
        ("with no last line break", text.trim_end().into()),
        ("among blank lines", format!("\n\n{text}\n \n\n").into()),
        ("with blanks at the ends of lines", text.replace('\n', " \n").into()),
    ]
}

/// However `file` is saved, the payload must draw the marker `@@é@@`, and the user must hear of no problem.
#[track_caller]
fn is_read_alike(others: &[(&str, &str)], file: &str, text: &str, payload: &Value) {
    for (way, bytes) in ways_to_save(text) {
        let world = World::new();
        others.iter().for_each(|(name, text)| _ = world.write(name, text));
        world.write(file, bytes).write("api/a.rs", "");
        // Codex loads none of these files by itself, but takes no usage from a payload.
        let harness = if payload["context_tokens"].is_null() { "codex" } else { "claude-code" };
        let reply = world.hook_with(&["--harness", harness], payload);
        assert_eq!(reply.markers(), ["é"], "{file} {way}: {}", reply.notice);
        assert!(!(reply.context + &reply.reason + &reply.hold).contains(['\r', '\u{feff}']), "{file} {way}");
        assert!(!reply.notice.contains(":1:") && !reply.notice.contains("lint"), "{file} {way}: {}", reply.notice);
    }
}

const CONFIG: &str = "~/.config/ctxroute/config.yaml";

fn reading() -> Value {
    bash("cat api/a.rs")
}

#[test]
fn docs() {
    let header = "---\npaths:\n  - api/**\nunless:\n  match: cmd:make\n---\nFirst.\n@@é@@\n";
    for name in ["a.md", "Upper.md", "with blank é.md"] {
        is_read_alike(&[], &format!(".ctxroute/docs/{name}"), header, &reading());
    }
    is_read_alike(&[], ".ctxroute/docs/a.md", "---\nPaths: API/**\nMode: Once\n---\n@@é@@\n", &reading());
    is_read_alike(&[], ".ctxroute/docs/session/a.md", "First.\n@@é@@\n", &event("SessionStart"));
    is_read_alike(&[], ".ctxroute/docs/mcp/db.md", "First.\n@@é@@\n", &call("mcp__db__query", json!({})));
}

#[test]
fn configs() {
    let skill = [(".claude/commands/s.md", "@@é@@")];
    for name in [CONFIG, ".ctxroute/config.yaml", ".ctxroute/config.yml", ".ctxroute/local/config.yaml"] {
        is_read_alike(&skill, name, "# Skills\nskills:\n  s:\n    match: a.rs\n", &reading());
    }
    let json = "{\n  // Skills\n  \"skills\": {\"s\": {\"match\": \"a.rs\"}},\n}\n";
    is_read_alike(&skill, ".ctxroute/ctxroute-config.json", json, &reading());
}

#[test]
fn what_a_doc_or_a_config_names() {
    let doc = [(".ctxroute/docs/a.md", "---\nmatch: a.rs\ninclude: notes.md#b\n---\n")];
    is_read_alike(&doc, "notes.md", "# A\n@@no@@\n# B\n@@é@@\n# C\n@@no@@\n", &reading());
    let skill = [(CONFIG, "skills: {s: {match: a.rs}}")];
    is_read_alike(&skill, ".claude/skills/s/SKILL.md", "---\nname: '@@no@@'\n---\nFirst.\n@@é@@\n", &reading());
    let wrap_up = [(CONFIG, "zones: {window: 100}\nwrapUp: {enabled: true, messageFile: m.txt}")];
    let stop = with(event("Stop"), json!({"context_tokens": 90}));
    is_read_alike(&wrap_up, "~/.config/ctxroute/m.txt", "First.\n@@é@@\n", &stop);
}

#[test]
fn the_rules_of_other_vendors() {
    for (vendor, file, header) in [
        ("claude", ".claude/rules/a.md", "---\npaths:\n  - api/**\n---\n"),
        ("cursor", ".cursor/rules/a.mdc", "---\nglobs: api/**\nalwaysApply: false\n---\n"),
        ("copilot", ".github/instructions/a.instructions.md", "---\napplyTo: 'api/**'\n---\n"),
        ("windsurf", ".windsurf/rules/a.md", "---\ntrigger: glob\nglobs: api/**\n---\n"),
        ("kiro", ".kiro/steering/a.md", "---\ninclusion: fileMatch\nfileMatchPattern: 'api/**'\n---\n"),
        ("cline", ".clinerules/a.md", "---\npaths:\n  - api/**\n---\n"),
        ("skills", ".claude/skills/a/SKILL.md", "---\nname: a\npaths: api/**\n---\n"),
        ("agents", "api/AGENTS.md", ""),
        ("hookify", ".claude/hookify.a.local.md", "---\nname: a\nenabled: true\nevent: bash\npattern: cat\\s\n---\n"),
    ] {
        let config = format!("vendorRules: [{vendor}]");
        is_read_alike(&[(".ctxroute/config.yaml", &config)], file, &format!("{header}First.\n@@é@@\n"), &reading());
    }
}

#[test]
fn a_task_sheet() {
    let sheet = "---\nstatus: Active\ntask: '@@é@@'\nsession_id: other\n---\nText.\n";
    is_read_alike(&[], ".agents/runtime/handoff/2026-01-01-a.md", sheet, &event("SessionStart"));
}

#[test]
fn an_ignore_file_with_other_line_ends() {
    let (world, init) = (World::new(), ["init", "--harness", "claude-code"]);
    let before = world.read(".git/info/exclude");
    world.ok(&init);
    let saved = world.read(".git/info/exclude").replace('\n', "\r\n");
    world.write(".git/info/exclude", &saved).ok(&init);
    assert_eq!(world.read(".git/info/exclude"), saved);
    world.ok(&["remove"]);
    assert_eq!(world.read(".git/info/exclude"), before.replace('\n', "\r\n"));
}
