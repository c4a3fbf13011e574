//! `check`, which gives a program the last word on a doc.

use serde_json::json;

use crate::world::*;

/// A project whose check `own` is this shell script. It gets the files as its arguments.
fn checking(script: &str, header: &str) -> World {
    let world = World::new();
    let config = json!({"checks": {"own": {"command": ["sh", "-c", script, "sh", "{files}"], "timeoutSeconds": 1}}});
    world.write(".ctxroute/config.yaml", config.to_string()).doc("doc", &format!("{header}\ncheck: own"));
    has(&world.ok(&["trust"]), "run the check `own`");
    world
}

#[test]
fn it_runs_in_the_docs_folder_with_the_call_on_stdin_and_only_if_all_else_selects() {
    let world =
        checking("cat >> heard; echo @@found@@; exit 1", "match: cmd:git commit\nexclude: --amend\nenforce: always");
    assert!(!world.refuses(&bash("git commit --amend")) && !world.path("heard").exists());
    let reply = world.write("sub/a", "").hook(&with(bash("git commit"), json!({"cwd": "$PROJECT/sub"})));
    has(&reply.reason, "@@doc@@\n\nThe check `own` says:\n@@found@@");
    let heard = world.json("heard");
    assert_eq!((&heard["event"], &heard["call"]["input"]["command"]), (&json!("before"), &json!("git commit")));
}

#[test]
fn one_that_hangs_crashes_or_is_missing_blocks_nothing_and_the_user_is_told() {
    for script in ["sleep 30", "kill -9 $$", "no-such-program"] {
        let reply = checking(script, "match: cmd:ls\nenforce: always").hook(&bash("ls"));
        assert_eq!((&*reply.decision, reply.markers().len()), ("", 0), "{script}");
        has(&reply.notice, "a guard may not hold: the check `own` of .ctxroute/docs/doc.md is broken");
    }
    let world = checking("false", "match: cmd:ls\nenforce: always");
    world.ok(&["trust", "--revoke"]);
    let reply = world.hook(&bash("ls"));
    assert_eq!((&*reply.decision, reply.notice.contains("ctxroute trust")), ("", true));
}

#[test]
fn at_a_stop_it_gets_the_files_that_have_armed_the_doc_and_still_exist() {
    let world = checking("echo \"$@\" >> runs; exit 1", "stop: true\nafter: {paths: '*.py', access: write}");
    world.write("a.py", "").write("b c.py", "");
    ["a.py", "b c.py", "gone.py", "a.md"].into_iter().for_each(|file| drop(world.hook(&ended(&write(file, "")))));
    assert_eq!([1, 2].map(|_| world.fired(&event("Stop")).len()), [1, 0]);
    assert_eq!(world.read("runs"), world.expand("$PROJECT/a.py $PROJECT/b c.py\n"));
    world.hook(&prompt("Next."));
    world.hook(&ended(&write("gone.py", "")));
    assert_eq!(world.fired(&event("Stop")), NONE);
}

#[test]
fn the_frames_of_a_start_run_it_once() {
    let world = checking("echo >> runs; sleep 0.2; echo @@state@@; exit 1", "match: nothing");
    world.doc("session/start", "check: own");
    let frames = (1..=8).map(|frame| (flags(&format!("--frame {frame}")), event("SessionStart")));
    assert_eq!(
        world.hooks_at_once(frames).iter().flat_map(Reply::markers).collect::<Vec<_>>(),
        ["session/start", "state"]
    );
    assert_eq!(world.read("runs"), "\n");
    assert_eq!(world.sh("ls ~/.local/state/ctxroute/sessions | wc -l"), "2\n");
}

#[test]
fn a_project_cannot_replace_the_check_of_the_users_guard() {
    let world = checking("true", "match: nothing");
    world.write("~/.config/ctxroute/config.yaml", "checks: {own: {command: 'false'}}");
    world.write("~/.config/ctxroute/docs/a.md", "---\nmatch: cmd:ls\ncheck: own\nenforce: always\n---\nNo.");
    assert!(world.refuses(&bash("ls")));
}

#[test]
fn only_the_hook_and_run_checks_run_it() {
    let examples = "examples: {fires: [{command: ls, check: fail}], silent: [{command: ls}]}";
    let world = checking("touch ran", &format!("match: cmd:ls\n{examples}"));
    has(&world.ok(&["explain", "--command", "ls"]), "It was not run, and is taken to fail.");
    assert_eq!((&*world.ok(&["test"]), world.path("ran").exists()), ("2 passed, 0 failed\n", false));
    has(&world.ok(&["explain", "--command", "ls", "--run-checks"]), "but its check has not failed");
    assert!(world.path("ran").exists());
}

#[test]
fn init_gives_the_hooks_the_time_of_the_longest_check() {
    let world = World::new();
    world.write("~/.config/ctxroute/config.yaml", "checks: {a: {command: a, timeoutSeconds: 100}, b: {command: b}}");
    world.ok(&["init", "--harness", "claude-code,pi"]);
    assert_eq!(world.json(".claude/settings.local.json")["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"], 105);
    has(&world.read(".pi/extensions/ctxroute.ts"), "const CHECK_SECONDS = 75;");
}
