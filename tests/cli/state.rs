//! The state store and the index.

use serde_json::json;

use crate::world::*;

const SESSIONS: &str = "~/.local/state/ctxroute/sessions";

#[test]
fn parallel_calls_deliver_a_once_doc_once() {
    let world = World::new();
    world.doc("a", "match: a.rs\nmode: once");
    let replies =
        world.hooks_at_once((0..64).map(|id| (Vec::new(), with(read("a.rs"), json!({"tool_use_id": id.to_string()})))));
    assert_eq!(replies.iter().flat_map(Reply::markers).collect::<Vec<_>>(), ["a"]);
}

#[test]
fn state_is_private_and_no_id_becomes_a_path() {
    let world = World::new();
    world.doc("a", "match: a.rs");
    world.hook(&with(read("a.rs"), json!({"session_id": "../../../escape", "agent_id": "../x"})));
    assert_eq!(world.sh(&format!("stat -c %a {SESSIONS} {SESSIONS}/*.json")), "700\n600\n");
    assert_eq!(world.sh("find .. -name '*escape*'"), "");
}

#[test]
fn with_bad_state_enforce_only_informs() {
    for (contents, cause, kept) in
        [("{\"version\":1,", "was corrupt", false), ("{\"version\":99}", "needs a newer ctxroute", true)]
    {
        let world = World::new();
        world.doc("a", "match: a.rs\nenforce: true").hook(&read("b.rs"));
        world.hook(&read("a.rs"));
        world.sh(&format!("for f in {SESSIONS}/*.json; do printf %s '{contents}' > $f; done"));
        let reply = world.hook(&read("a.rs"));
        assert_eq!((reply.markers(), reply.decision.as_str()), (vec!["a".to_owned()], ""));
        has(&reply.notice, cause);
        assert_eq!(world.sh(&format!("cat {SESSIONS}/*.json")) == contents, kept);
    }
}

#[test]
fn a_reply_that_cannot_be_printed_is_not_committed() {
    let world = World::new();
    world.doc("a", "match: a.rs\nmode: once").write("payload", world.expand(&read("a.rs").to_string()));
    world.sh(&format!("{BINARY} hook < payload > /dev/full"));
    assert_eq!(world.fired(&read("a.rs")), ["a"]);
}

#[test]
fn idle_sessions_are_pruned_at_a_start() {
    let world = World::new();
    world.doc("a", "match: a.rs\nmode: once");
    let in_session = |id| with(read("a.rs"), json!({"session_id": id}));
    world.hook(&in_session("old"));
    world.sh(&format!("touch -d '15 days ago' {SESSIONS}/*"));
    world.hook(&in_session("recent"));
    world.hook(&event("SessionStart"));
    assert_eq!(world.fired(&in_session("old")), ["a"]);
    assert_eq!(world.fired(&in_session("recent")), NONE);
}

#[test]
fn an_edit_that_keeps_size_and_mtime_counts_on_the_next_call() {
    let world = World::new();
    world.doc("a", "match: a.rs\nmode: dumb");
    world.sh("touch -d 2020-01-01 .ctxroute/docs/a.md; sleep 0.1");
    assert_eq!(world.fired(&read("a.rs")), ["a"]);
    world.doc("a", "match: b.rs\nmode: dumb").sh("touch -d 2020-01-01 .ctxroute/docs/a.md");
    assert_eq!(world.fired(&read("a.rs")), NONE);
    assert_eq!(world.fired(&read("b.rs")), ["a"]);
}

#[test]
fn a_damaged_index_is_rebuilt() {
    let world = World::new();
    world.doc("a", "match: needle\nmode: dumb").sh("sleep 0.1");
    world.hook(&read("needle"));
    for damage in ["sed -i s/needle/noodle/g", "truncate -s 20"] {
        world.sh(&format!("{damage} ~/.cache/ctxroute/*.index"));
        assert_eq!(world.fired(&read("needle")), ["a"]);
    }
}
