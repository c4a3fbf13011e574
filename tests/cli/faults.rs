//! Races, kills and damage: the call goes ahead, `enforce: always` holds, and `doctor` names the cause.

use std::time::Instant;

use serde_json::{Value, json};

use crate::world::*;

const SESSIONS: &str = "~/.local/state/ctxroute/sessions";

fn numbered(payload: Value, number: usize) -> Value {
    with(payload, json!({"tool_use_id": number.to_string()}))
}

#[test]
fn parallel_calls_deliver_a_once_doc_once() {
    let world = World::new();
    world.doc("a", "match: a.rs\nmode: once");
    let replies = world.hooks_at_once((0..64).map(|id| (Vec::new(), numbered(read("a.rs"), id))));
    assert_eq!(replies.iter().flat_map(Reply::markers).collect::<Vec<_>>(), ["a"]);
}

#[test]
fn parallel_writes_are_all_in_touched() {
    let world = World::new();
    let config = "zones: {window: 100}\nwrapUp: {enabled: true, judges: {j: {command: [sh, -c, 'cat > heard']}}}";
    world.write("~/.config/ctxroute/config.yaml", config);
    let files: Vec<_> = (0..64).map(|id| world.expand(&format!("$PROJECT/{id:02}.rs"))).collect();
    let write = |(id, file)| (Vec::new(), numbered(call("Write", json!({"file_path": file, "content": ""})), id));
    world.hooks_at_once(files.iter().enumerate().map(write));
    world.hook(&with(event("Stop"), json!({"context_tokens": 90})));
    assert_eq!(world.json("heard")["touched"], json!({"files": files, "complete": true}));
}

#[test]
fn kills_lose_no_doc_stall_no_call_and_leave_no_growing_litter() {
    let world = World::new();
    // Each round has a new body, so each run rewrites the index as well as the state.
    let edit =
        |round: usize| world.write(".ctxroute/docs/a.md", format!("---\nmatch: a.rs\nmode: once\n---\n@@{round}@@"));
    let (mut span, mut cut_short) = (std::time::Duration::ZERO, 0);
    for round in 0.. {
        edit(round);
        let mut child = world.start_hook(&[], &numbered(read("a.rs"), 2 * round));
        // The golden ratio spreads the moments evenly over the length of a run.
        std::thread::sleep(span.mul_f64((round as f64 * 0.618_034).fract()));
        child.kill().unwrap();
        let killed = world.finish(child);
        let began = Instant::now();
        let next = world.hook(&numbered(read("a.rs"), 2 * round + 1));
        span = began.elapsed();
        let was_printed = serde_json::from_str::<Value>(&killed.stdout).is_ok();
        assert!(was_printed || next.markers() == [round.to_string()], "round {round} lost the doc");
        assert!(!next.notice.contains("state"), "{}", next.notice);
        cut_short += usize::from(killed.code.is_none());
        if cut_short == 200 {
            break;
        }
    }
    // The state, its lock, its draft, the index and the journal.
    let files = world.sh("find ~/.local ~/.cache -type f");
    assert!(files.lines().count() <= 5, "{files}");
}

/// The doc as the parts of parallel drains give it back, in the order of their numbers.
fn drained(body: &str) -> String {
    let world = World::new();
    world.write(".ctxroute/docs/long.md", format!("---\nmatch: a.rs\n---\n{body}"));
    let mut replies = vec![world.hook(&read("a.rs"))];
    while !replies.iter().any(|reply| reply.context.contains("[source: ")) {
        assert!(replies.len() < 100);
        replies.extend(
            world.hooks_at_once((1..=16).map(|frame| (flags(&format!("--frame {frame}")), event("PostToolBatch")))),
        );
    }
    let parts = replies.iter().filter(|reply| !reply.context.is_empty()).map(|reply| {
        assert!(reply.context.encode_utf16().count() <= 10_000);
        let (heading, rest) = reply.context.split_once('\n').unwrap();
        let (text, footer) = rest.rsplit_once('\n').unwrap();
        let line_break = if footer.starts_with("[text continues") { "\n" } else { "" };
        (heading.split(' ').nth(1).unwrap().parse::<usize>().unwrap(), format!("{text}{line_break}"))
    });
    let mut parts: Vec<_> = parts.collect();
    parts.sort();
    parts.into_iter().map(|(_, text)| text).collect()
}

#[test]
fn half_a_megabyte_arrives_whole_under_parallel_drains() {
    let lines =
        (0..12_500).map(|line| format!("Rule {line:05} of a very long doc, é and all.")).collect::<Vec<_>>().join("\n");
    let emoji: String = (0..125_000).filter_map(|at| char::from_u32(0x1F600 + at % 79)).collect();
    for body in [lines, emoji] {
        assert!(body.len() >= 500_000 && drained(&body) == body);
    }
}

/// With a session that has state and an index.
fn guarded() -> World {
    let world = World::new();
    world.doc("advice", "match: a.rs\nmode: dumb").doc("guard", "match: secret\nenforce: always");
    world.ok(&["init", "--harness", "claude-code"]);
    world.sh("sleep 0.1");
    world.hook(&read("a.rs"));
    for (name, file) in [("advised", "a.rs"), ("forbidden", "secret")] {
        world.write(name, world.expand(&read(file).to_string()));
    }
    world
}

/// The damage is done again before each of the three runs, all in the shell that `start` begins.
#[track_caller]
fn withstands(start: &str, damage: &str, cause: &str) {
    let world = guarded();
    let runs = ["hook < advised > 1", "hook < forbidden > 2", "doctor > 3 || true"];
    world.write("script", runs.map(|run| format!("{damage}\n{BINARY} {run}\n")).concat());
    world.sh(&format!("{start} -e script"));
    let [advised, forbidden] =
        ["1", "2"].map(|file| Output { code: Some(0), stdout: world.read(file), stderr: String::new() }.reply());
    assert_eq!((advised.markers(), advised.decision.as_str()), (vec!["advice".to_owned()], ""));
    assert_eq!((forbidden.markers(), forbidden.decision.as_str()), (vec!["guard".to_owned()], "deny"));
    has(&world.read("3"), cause);
}

#[test]
fn a_corrupt_truncated_or_newer_state_file() {
    for (damage, cause) in [
        ("head -c 99 /dev/urandom > $f", ".json is corrupt"),
        ("head -c 40 $f > part; cat part > $f", ".json is corrupt"),
        (": > $f", ".json is corrupt"),
        ("echo '{\"version\": 99}' > $f", "has format 99, which needs a newer ctxroute"),
        ("rm $f; mkfifo $f", "it is not a regular file"),
    ] {
        withstands("sh", &format!("for f in {SESSIONS}/*.json; do {damage}; done"), cause);
    }
}

#[test]
fn a_corrupt_truncated_or_newer_index() {
    for (damage, cause) in [
        ("LC_ALL=C sed s/secret/public/g $f > part; cat part > $f", ".index was damaged"),
        ("head -c 40 $f > part; cat part > $f", ".index was damaged"),
        (&format!("cp {BINARY} newer; ./newer hook < advised > /dev/null"), ".index was written by another build"),
    ] {
        withstands("sh", &format!("for f in ~/.cache/ctxroute/*.index; do {damage}; done"), cause);
    }
}

#[test]
#[ignore = "needs Linux, with root or unprivileged user namespaces"]
fn a_read_only_or_full_disk() {
    let mount = |options: &str| format!("for d in ~/.local ~/.cache; do mount -t tmpfs -o {options} none $d; ");
    let start = "unshare --mount --map-root-user sh";
    withstands(start, &(mount("ro") + "done"), "Read-only file system");
    withstands(start, &(mount("size=4k") + "head -c 4096 /dev/zero > $d/filler; done"), "No space left on device");
}

#[test]
fn a_lock_that_a_stopped_process_holds() {
    let holder = "import fcntl, os, signal, sys
lock = open(sys.argv[1]); fcntl.flock(lock, fcntl.LOCK_EX)
if child := os.fork(): print(child); sys.exit()
os.close(1); os.close(2); os.kill(os.getpid(), signal.SIGSTOP)";
    let damage =
        format!("test -e pid || python3 -c '{holder}' {SESSIONS}/*.lock > pid; trap 'kill -9 $(cat pid)' EXIT");
    withstands("sh", &damage, "state-locked");
}

#[test]
fn a_loop_of_links_and_a_fifo_among_the_docs() {
    for (damage, cause) in [
        ("ln -sfn . .ctxroute/docs/loop", "loop:1:1: cannot read it: the link leads back to a folder above it"),
        (
            "ln -sfn a.md .ctxroute/docs/b.md; ln -sfn b.md .ctxroute/docs/a.md",
            "a.md:1:1: cannot read it: Too many levels",
        ),
        ("rm -f .ctxroute/docs/p.md; mkfifo .ctxroute/docs/p.md", "p.md:1:1: cannot read it: it is not a regular file"),
    ] {
        withstands("sh", damage, cause);
    }
}

#[test]
fn a_reply_to_a_closed_stdout_does_not_count_as_given() {
    let world = guarded();
    world.doc("once", "match: a.rs\nmode: once");
    world.sh(&format!("{BINARY} hook < advised >&-"));
    let mut unread = world.command(BINARY).arg("hook").spawn().unwrap();
    drop(unread.stdout.take());
    std::io::Write::write_all(&mut unread.stdin.take().unwrap(), world.read("advised").as_bytes()).unwrap();
    assert!(unread.wait().unwrap().success());
    assert_eq!(world.fired(&read("a.rs")), ["advice", "once"]);
    assert_eq!(world.hook(&read("secret")).decision, "deny");
    assert_eq!(world.run(&["doctor"]).stdout.matches("bad-stdout: the reply cannot be written").count(), 2);
}

/// A session in which a write has armed a guard, and a doc would hold the stop.
fn armed() -> World {
    let world = World::new();
    world.doc("guard", "match: secret\nenforce: always").doc("stop", "stop: true\nenforce: always");
    world.doc("tests", "match: cmd:git commit\nafter: {tool: Write}\nuntil: cmd:make\nenforce: always");
    world.hook(&prompt("Go."));
    world.hook(&ended(&write("a.rs", "")));
    assert!(world.refuses(&bash("git commit")));
    world
}

/// Leaves the state as release 0.1 does, which keeps only the fields that it knows.
fn rewrite_as_released(world: &World) {
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/stored/v1/sessions");
    let [old, own] = [released, SESSIONS].map(|folder| world.sh(&format!("ls {folder}/*.json | head -1")));
    let [old, own] = [old, own].map(|file| world.expand(file.trim()));
    let (known, mut state) = (world.json(&old), world.json(&own));
    state["data"].as_object_mut().unwrap().retain(|key, _| known["data"].get(key).is_some());
    world.write(&own, state.to_string());
}

#[test]
fn a_state_that_is_deleted_or_rewritten_in_mid_session_is_told_and_holds_no_stop() {
    let delete = |world: &World| drop(world.sh(&format!("rm -r {STATE}")));
    for (damage, cause) in [(delete as fn(&World), "was deleted"), (rewrite_as_released, "by an older ctxroute")] {
        let world = armed();
        damage(&world);
        let reply = world.hook(&read("secret"));
        assert_eq!(reply.decision, "deny");
        has(&reply.notice, cause);
        has(&world.run(&["doctor"]).stdout, cause);
        // From then on the session is as good as a new one.
        assert_eq!(world.hook(&ended(&write("a.rs", ""))).notice, "");
        assert!(world.refuses(&bash("git commit")));
        assert_eq!(world.fired(&event("Stop")), ["stop"]);
        // The count of held stops is lost each time, so the holds would never end.
        damage(&world);
        assert_eq!(world.hook(&event("Stop")).hold, "");
    }
}

#[test]
fn a_cache_that_is_deleted_in_mid_session_costs_nothing() {
    let world = armed();
    world.sh("rm -r ~/.cache");
    let reply = world.hook(&bash("git commit"));
    assert_eq!((&*reply.decision, reply.notice.contains("state")), ("deny", false));
}

/// Leaves the state as a later release would, so that this one can neither read nor replace it.
fn rewrite_as_newer(world: &World) {
    world.sh(&format!("for f in {SESSIONS}/*.json; do echo '{{\"version\": 99}}' > $f; done"));
}

#[test]
fn a_state_that_cannot_be_kept_is_told_wherever_it_matters_and_nowhere_else() {
    let world = armed();
    rewrite_as_newer(&world);
    for payload in [bash("git commit"), ended(&write("a.rs", ""))] {
        let reply = world.hook(&payload);
        assert_eq!(reply.decision, "");
        has(&reply.notice, "a guard may not hold: the session's state");
    }
    for payload in [prompt("Go on."), event("Stop"), event("SessionStart")] {
        has(&world.hook(&payload).notice, "needs a newer ctxroute");
    }
    world.doc("broken", "match: [\nenforce: always").doc("advice", "match: x\nafter: {tool: Read}");
    world.sh("rm .ctxroute/docs/tests.md");
    let notice = world.hook(&read("a.rs")).notice;
    assert!(notice.contains("broken.md") && !notice.contains("state"), "{notice}");
    assert_eq!(world.hook(&ended(&read("a.rs"))).notice, "");
    assert_eq!(world.sh(&format!("cat {SESSIONS}/*.json")), "{\"version\": 99}\n");
}

#[test]
fn a_state_that_cannot_be_kept_refuses_no_call_for_what_it_could_never_record() {
    let world = armed();
    world.doc("push", "match: cmd:git push\nuntil: cmd:make\nenforce: always");
    // A state that starts anew can record the `make`.
    world.sh(&format!("rm -r {STATE}"));
    assert!(world.refuses(&bash("git push")));
    rewrite_as_newer(&world);
    let reply = world.hook(&bash("git push"));
    assert_eq!((&*reply.decision, reply.markers()), ("", vec!["push".to_owned()]));
    has(&reply.notice, "a guard may not hold");
    assert!(world.refuses(&read("secret")));
}

#[test]
fn a_brief_is_saved_though_the_state_that_asked_for_it_is_lost() {
    let delete = |world: &World| drop(world.sh(&format!("rm -r {STATE}")));
    for damage in [delete as fn(&World), rewrite_as_newer] {
        let world = World::new();
        let stop = |reply: &str| world.hook(&with(event("Stop"), json!({"last_assistant_message": reply})));
        world.hook(&prompt("/wash"));
        damage(&world);
        assert!(!stop("# Brief summary of the bug").notice.contains("brief"));
        damage(&world);
        let reply = stop(&format!("# Brief\n@@kept@@{}", " and more".repeat(500)));
        assert!(reply.hold.is_empty() && reply.notice.contains("saved the brief"), "{reply:?}");
        assert!(!reply.notice.contains("over its cap"), "{reply:?}");
        has(&world.ok(&["brief", "show"]), "@@kept@@");
        has(&world.hook(&prompt("/wash discard")).hold, "Discarded");
        has(&world.ok(&["brief"]), "There is no brief");
    }
}

#[test]
fn a_folder_of_briefs_that_cannot_be_listed_and_a_corrupt_token_are_named() {
    let world = guarded();
    world.sh(&format!("cd {STATE}; ln -s briefs briefs; mkdir -p server; echo x > server/token.json"));
    has(&world.hook(&event("SessionStart")).notice, "briefs cannot be read");
    let report = world.run(&["doctor"]).stdout;
    has(&report, "briefs cannot be read");
    has(&report, "token.json is corrupt");
}
