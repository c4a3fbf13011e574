//! Docs with `stop`, which hold the end of a turn.

use serde_json::json;

use crate::world::*;

#[test]
fn a_doc_holds_by_the_last_reply_and_by_its_mode() {
    let world = World::new();
    world.doc("said", "stop: [all done, 're:\\bfixed\\b']\nexclude: not all").doc("once", "stop: Yes\nmode: once");
    let stop = |reply: &str| world.fired(&with(event("Stop"), json!({"last_assistant_message": reply})));
    assert_eq!(stop("Not all done."), ["once"]);
    assert_eq!([stop("All done."), stop("All done.")], [vec!["said"], vec![]]);
    world.hook(&prompt("<task-notification>"));
    assert_eq!(stop("All done."), NONE);
    world.hook(&prompt("More."));
    assert_eq!(stop("It is fixed."), ["said"]);
}

#[test]
fn the_user_is_told_once_when_a_doc_gives_up() {
    let world = World::new();
    world.doc("test", "stop: true\nuntil: cmd:make\nenforce: always");
    let replies: Vec<_> = (0..5).map(|_| world.hook(&event("Stop"))).collect();
    assert_eq!(replies.iter().map(|reply| reply.markers().len()).collect::<Vec<_>>(), [1, 1, 1, 0, 0]);
    has(&replies[3].notice, "test.md has held the turn 3 times, and now lets it end; still owed: a run of `make`");
    assert_eq!(replies[4], Reply::default());
}

#[test]
fn nothing_is_held_while_tasks_run_and_a_subagent_only_if_it_is_named() {
    let world = World::new();
    world.doc("main", "stop: true").doc("review", "stop: true\nwhen: type:reviewer");
    let of = |id: &str, kind: &str| with(event("SubagentStop"), json!({"agent_id": id, "agent_type": kind}));
    assert_eq!(world.fired(&with(event("Stop"), json!({"background_tasks": [{"id": "a"}]}))), NONE);
    let stops =
        [of("a", "coder"), of("b", ""), of("c", "reviewer"), of("c", "reviewer"), of("d", "reviewer"), event("Stop")];
    assert_eq!(stops.map(|stop| world.fired(&stop).concat()), ["", "", "review", "", "review", "main"]);
}

#[test]
fn docs_and_wrap_up_go_in_one_hold() {
    let world = World::new();
    let config =
        "zones: {window: 100}\nwrapUp: {enabled: true, judges: {notes: {command: [sh, -c, '! echo @@judge@@']}}}";
    world.doc("a", "stop: true").doc("b", "stop: true").write("~/.config/ctxroute/config.yaml", config);
    assert_eq!(world.fired(&with(event("Stop"), json!({"context_tokens": 90}))), ["a", "b", "judge"]);
}

#[test]
fn a_reason_that_comes_back_as_a_prompt_starts_no_turn() {
    let world = World::new();
    world.doc("a", "stop: true");
    let send = |payload| world.hook_with(&["--harness", "gemini-cli"], &payload);
    let reason = send(event("Stop")).hold;
    send(prompt(&reason));
    assert_eq!((markers(&reason), send(event("Stop")).hold), (vec!["a".into()], String::new()));
}

#[test]
fn without_prompts_a_turn_ends_with_the_stop_that_passes() {
    let world = World::new();
    world.doc("a", "stop: true");
    let held =
        |step: u8| world.hook_as("antigravity-cli", &with(event("Stop"), json!({"step": step}))).contains("@@a@@");
    assert_eq!([1, 2, 3].map(held), [true, false, true]);
}

#[test]
fn a_package_that_was_changed_holds_a_stop_at_the_top() {
    let world = World::new();
    world.write("api/.ctxroute/docs/a.md", "---\nstop: true\nafter: {paths: src/**, access: write}\n---\n@@api@@");
    assert_eq!(world.fired(&event("Stop")), NONE);
    world.hook(&ended(&write("api/src/a.ts", "")));
    assert_eq!(world.fired(&event("Stop")), ["api"]);
}
