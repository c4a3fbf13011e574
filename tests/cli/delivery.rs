//! The outbox, as the harness sees it.

use serde_json::json;

use crate::world::*;

fn long_body(lines: usize) -> String {
    (0..lines).map(|line| format!("@@{line}@@ {}\n", "é😀x".repeat(20))).collect()
}

fn assert_whole(replies: &[Reply], lines: usize, cap: usize) {
    assert!(replies.iter().all(|reply| reply.context.encode_utf16().count() <= cap));
    let mut seen: Vec<usize> = replies.iter().flat_map(Reply::markers).map(|marker| marker.parse().unwrap()).collect();
    seen.sort();
    assert_eq!(seen, (0..lines).collect::<Vec<_>>());
}

#[test]
fn docs_are_tagged_numbered_and_separated() {
    let world = World::new();
    world.doc("a", "match: x.rs").doc("b", "match: x.rs");
    let reply = world.hook(&read("x.rs"));
    assert_eq!(
        reply.context,
        "@@a@@\n[source: .ctxroute/docs/a.md] [DOC 1/2]\n\n---\n\n@@b@@\n[source: .ctxroute/docs/b.md] [DOC 2/2]"
    );
    assert_eq!(reply.decision, "");
}

#[test]
fn a_long_doc_is_drained_by_the_frames_of_its_call() {
    let world = World::new();
    world.write(".ctxroute/docs/long.md", format!("---\nmatch: x.rs\n---\n{}", long_body(500)));
    let mut replies =
        vec![world.hook(&read("x.rs")), world.hook(&with(read("x.rs"), json!({"hook_event_name": "PostToolUse"})))];
    replies
        .extend(world.hooks_at_once((1..=4).map(|frame| (flags(&format!("--frame {frame}")), event("PostToolBatch")))));
    assert_whole(&replies, 500, 10_000);
    assert!(replies[0].context.starts_with("[part 1 of .ctxroute/docs/long.md]\n@@0@@"));
    assert!(replies[0].context.ends_with("x\n[text continues in part 2]"));
}

#[test]
fn one_of_the_frames_of_a_start_decides() {
    for state_is_usable in [true, false] {
        let mut world = World::new();
        world.write(".ctxroute/docs/session/long.md", long_body(1000)).write("file", "");
        if !state_is_usable {
            world.set("CTXROUTE_STATE_DIR", "$PROJECT/file/state");
        }
        let replies =
            world.hooks_at_once((1..=16).map(|frame| (flags(&format!("--frame {frame}")), event("SessionStart"))));
        assert_whole(&replies, 1000, 10_000);
    }
}

#[test]
fn the_budget_lowers_the_cap_and_only_codex_can_lift_it() {
    let size = |config: &str, flags: &[&str]| {
        let world = World::new();
        world.write(".ctxroute/config.yaml", config).write(".ctxroute/docs/session/long.md", "a line\n".repeat(5000));
        world.hook_with(flags, &event("SessionStart")).context.len()
    };
    assert!((450..=500).contains(&size("budgetInjection: 500", &[])));
    assert!((9_950..=10_000).contains(&size("budgetInjection: 50000", &["--budget", "0"])));
    assert!((9_950..=10_000).contains(&size("", &["--harness", "codex"])));
    assert!(size("", &["--harness", "codex", "--budget", "0"]) > 35_000);
}

#[test]
fn a_call_that_two_settings_report_is_decided_once() {
    let world = World::new();
    world.doc("advice", "match: x.rs\nmode: dumb").doc("guard", "match: y.rs\nenforce: true\nmode: dumb");
    let call = |file, id| with(read(file), json!({"tool_use_id": id}));
    assert_eq!([world.fired(&call("x.rs", "1")), world.fired(&call("x.rs", "1"))].concat(), ["advice"]);
    let decisions = ["2", "2", "3", "3"].map(|id| world.hook(&call("y.rs", id)).decision);
    assert_eq!(decisions, ["deny", "deny", "", ""]);
}

#[test]
fn a_patch_that_codex_reports_twice_is_refused_once() {
    let world = World::new();
    world.doc("guard", "match: a.txt\nenforce: true\nmode: dumb");
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch";
    let shell = |id| with(bash(&format!("apply_patch <<'P'\n{patch}\nP")), json!({"tool_use_id": id}));
    let inner =
        with(call("apply_patch", json!({"command": patch})), json!({"tool_use_id": "3", "parent_tool_use_id": "2"}));
    let decisions =
        [shell("1"), shell("2"), inner].map(|payload| world.hook_with(&["--harness", "codex"], &payload).decision);
    assert_eq!(decisions, ["deny", "", ""]);
}

#[test]
fn a_reason_starts_with_the_doc_that_refuses_and_a_script_cannot_hide_it() {
    let world = World::new();
    world.doc("advice", "match: x.rs").doc("guard", "match: x.rs\nenforce: true");
    let reply = world.hook(&read("x.rs"));
    assert!(reply.reason.starts_with("@@guard@@"));
    assert_eq!(markers(&reply.context), ["advice"]);
    let scripted = with(bash("cat x.rs"), json!({"session_id": "t", "tool_use_id": "exec-1"}));
    assert_eq!(markers(&world.hook_with(&["--harness", "codex"], &scripted).context), ["advice", "guard"]);
}

#[test]
fn the_notification_can_be_turned_off() {
    let world = World::new();
    world.doc("a", "match: x.rs").write(".ctxroute/config.yaml", "showNotification: false");
    let reply = world.hook(&read("x.rs"));
    assert_eq!((reply.markers().len(), reply.notice.as_str()), (1, ""));
}
