//! The hook fails open, and says what went wrong.

use serde_json::json;

use crate::world::*;

const JOURNAL: &str = "~/.local/state/ctxroute/journal.jsonl";

#[test]
fn garbage_on_stdin_is_named_and_blocks_nothing() {
    let world = World::new();
    let deep = "[".repeat(200);
    let cases: [(&[u8], &str); 6] = [
        (b"", "not JSON"),
        (b"\xff\xfe secret", "not JSON"),
        (b"[1]", "not a JSON object"),
        (b"{}", "no `hook_event_name`"),
        (br#"{"hook_event_name": "PreToolUse"}"#, "no `tool_name`"),
        (deep.as_bytes(), "limit of 128 levels"),
    ];
    for (stdin, cause) in cases {
        let reply = world.finish(world.start(&["hook", "--harness", "codex"], stdin)).reply();
        has(&reply.notice, cause);
        assert_eq!(reply.decision, "");
    }
    assert_eq!(world.read(JOURNAL).matches("bad-payload").count(), cases.len());
    assert!(!world.read(JOURNAL).contains("secret"));
}

#[test]
fn half_an_emoji_in_the_payload_does_not_hide_the_call() {
    let world = World::new();
    world.doc("a", "match: deploy");
    let payload = world.expand(&bash("deploy HALF \\ud83d 😀").to_string()).replace("HALF", r"\ud83d");
    assert_eq!(world.finish(world.start(&["hook"], payload.as_bytes())).reply().markers(), ["a"]);
}

#[test]
fn a_bad_flag_is_named_and_docs_still_fire() {
    let world = World::new();
    world.doc("a", "match: a.rs\nmode: dumb");
    for (flags, named) in
        [(["--harness", "codex", "--nope"], "--nope"), (["--harness=codex", "--frame", "x"], "--frame")]
    {
        let reply = world.hook_with(&flags, &read("a.rs"));
        assert_eq!(reply.markers(), ["a"]);
        has(&reply.notice, named);
    }
    let unknown = world.run(&["hook", "--harness", "emacs"]);
    assert_eq!((unknown.code, unknown.stdout.as_str()), (Some(0), ""));
    has(&unknown.stderr, "unknown harness `emacs`");
}

#[test]
fn a_broken_doc_costs_only_itself_and_is_told_once_a_session() {
    let world = World::new();
    world.doc("bad", "match: a.rs\nmdoe: secret").doc("good", "match: a.rs\nmode: dumb");
    let first = world.hook(&read("a.rs"));
    assert_eq!(first.markers(), ["good"]);
    has(&first.notice, "$TOP/project/.ctxroute/docs/bad.md:3:1: unknown key `mdoe` (did you mean `mode`?)");
    assert_eq!(world.hook(&read("a.rs")).notice, "ctxroute: delivered .ctxroute/docs/good.md");
    has(&world.hook(&with(read("a.rs"), json!({"session_id": "t"}))).notice, "bad.md:3:1");
    has(&world.read(JOURNAL), "bad.md:3:1");
    assert!(!world.read(JOURNAL).contains("mdoe"));
}

#[test]
fn a_broken_config_is_named_with_its_line() {
    let cases = [
        ("config.yaml", "mode: dumb\nskills: [\n", "config.yaml:3:1: the file does not parse", 1),
        (
            "config.yaml",
            "mode: dumb\ndefaults:\n  file:\n    mdoe: once\n",
            "config.yaml:4:5: unknown key `defaults.file.mdoe` is ignored (did you mean `mode`?)",
            2,
        ),
        (
            "config.yaml",
            "# é\nframes: 0\nmode: dumb\n",
            "config.yaml:2:1: `frames` is ignored: expected a whole number from 1 to 256",
            2,
        ),
        ("ctxroute-config.json", "{\n\"mode\": \"dumb\"\n]", "ctxroute-config.json:3:1: the file does not parse", 1),
        (
            "ctxroute-config.json",
            "{\n\t\"mode\": \"dumb\",\n\t\"enabled\": \"no\"\n}",
            "ctxroute-config.json:3:3: `enabled` is ignored",
            2,
        ),
    ];
    for (name, text, told, deliveries) in cases {
        let world = World::new();
        world.doc("a", "match: a.rs").write(&format!(".ctxroute/{name}"), text);
        let replies = [world.hook(&read("a.rs")), world.hook(&read("a.rs"))];
        has(&replies[0].notice, told);
        assert_eq!(replies.iter().flat_map(Reply::markers).count(), deliveries, "{text}");
    }
}

#[test]
fn a_line_that_does_not_parse_still_gets_its_text_patterns() {
    let world = World::new();
    world.doc("a", "match: deploy.sh\nmode: dumb");
    assert_eq!(world.fired(&bash("git add 'deploy.sh")), ["a"]);
    assert_eq!(world.fired(&bash("if (( ./deploy.sh")), ["a"]);
}

#[test]
fn the_journal_rotates() {
    let world = World::new();
    world.write(".ctxroute/config.yaml", "logging: {maxBytes: 16384, keptFiles: 2}");
    for number in 0..100 {
        world.doc(&format!("bad{number}"), "nope: 1");
    }
    for session in 0..4 {
        world.hook(&with(read("a"), json!({"session_id": session.to_string()})));
    }
    assert!(world.read(JOURNAL).len() <= 16384);
    assert_eq!(world.sh("ls ~/.local/state/ctxroute"), "journal.1.jsonl\njournal.jsonl\nsessions\n");
}

#[test]
fn a_slip_within_a_list_costs_only_its_key_or_item() {
    let world = World::new();
    let config = "zones:\n  levels:\n    - {name: mild, calls: 1}\n    - nmae: lost\n    - name: bad\n      precent: 80\n      calls: 2\n\
                  vendorRules: [curser, kiro, clin]\nwrapUp: {judges: {wait: {command: [sleep, 5]}}}";
    world.write(".ctxroute/config.yaml", config).write(".kiro/steering/a.md", "@@kiro@@");
    let found = world.run(&["lint", "--quiet"]).stdout;
    for finding in [
        "config.yaml:4:7: error[bad-config]: unknown key `zones.levels[1].nmae` is ignored (did you mean `name`?)",
        "config.yaml:4:7: error[bad-config]: `zones.levels[1]` is ignored: missing field `name`",
        "config.yaml:6:7: error[bad-config]: unknown key `zones.levels[2].precent` is ignored (did you mean `percent`?)",
        "config.yaml:8:15: error[bad-config]: `vendorRules[0]` is ignored: unknown value `curser`",
        "config.yaml:8:29: error[bad-config]: `vendorRules[2]` is ignored: unknown value `clin`",
        // Without one of its words a command would be another command.
        "`wrapUp.judges.wait` is ignored",
    ] {
        has(&found, finding);
    }
    assert_eq!(world.fired(&event("SessionStart")), ["kiro"]);
    let answer = with(read("a"), json!({"hook_event_name": "PostToolUse"}));
    ["zone=mild", "zone=bad"].into_iter().for_each(|zone| has(&world.hook(&answer).context, zone));
}

#[test]
fn a_key_of_a_json_config_is_found_whatever_stands_before_it() {
    for first in ["// mode: the default", "/* \"mode\": */", "\t\"$schema\": \"\\ud83d\\ude00\","] {
        let world = World::new();
        let config = format!(
            "{{\n{first}\n  \"mode\": \"onse\",\n  \"vendorRules\": [\"kiro\", \"x\"],\n  \"filterMode\": \"whitelist\",\n}}"
        );
        let found = world.write(".ctxroute/ctxroute-config.json", config).run(&["lint", "--quiet"]).stdout;
        let places: Vec<_> = found.lines().filter_map(|line| line.split_once(".json:")?.1.split(": ").next()).collect();
        assert_eq!(places, ["3:4", "4:27", "5:4"], "{found}");
    }
}
