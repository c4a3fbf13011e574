//! Briefs, restarts and snapshots, through the hook.

use serde_json::{Value, json};

use crate::world::*;

const BRIEFS: &str = "~/.local/state/ctxroute/briefs";
/// No process has an id this high, so these terminals count as closed.
const CLOSED: [u32; 2] = [2_000_000_001, 2_000_000_002];

thread_local! {
/// Gives each prompt an id of its own.
static PROMPTS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

/// One session in one terminal.
struct Session<'w>(&'w World, u32, &'static str);

impl Session<'_> {
    fn start_hook(&self, name: &str, fields: Value) -> std::process::Child {
        let payload =
            with(with(event(name), json!({"session_id": self.2, "prompt_id": PROMPTS.get().to_string()})), fields);
        self.0.write("../payload", self.0.expand(&payload.to_string()));
        let stdin = std::fs::File::open(self.0.path("../payload")).unwrap();
        self.0.command(BINARY).arg("hook").env("CLAUDE_PID", self.1.to_string()).stdin(stdin).spawn().unwrap()
    }

    fn send(&self, name: &str, fields: Value) -> Output {
        self.0.finish(self.start_hook(name, fields))
    }

    fn prompt(&self, prompt: &str) -> String {
        PROMPTS.set(PROMPTS.get() + 1);
        self.send("UserPromptSubmit", json!({"prompt": prompt})).stdout
    }

    fn stop(&self, reply: &str) -> String {
        self.send("Stop", json!({"last_assistant_message": reply})).stdout
    }

    fn start(&self, source: &str) -> Reply {
        self.send("SessionStart", json!({"source": source})).reply()
    }

    fn wash(&self) {
        self.prompt("/wash");
        has(&self.stop(&format!("# Brief\n@@{}@@", self.2)), "saved the brief");
    }

    fn work(&self) {
        self.send("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "true"}}));
    }
}

fn briefs(world: &World) -> Vec<Value> {
    serde_json::from_str::<Value>(&world.ok(&["brief", "--json"])).unwrap()["briefs"].as_array().unwrap().clone()
}

fn age(world: &World, hours: u64) {
    let created = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() - hours * 3600;
    world.sh(&format!("sed -i -E 's/\"created\": ?[0-9]+/\"created\":{created}/' {BRIEFS}/*.json"));
}

#[test]
fn each_terminal_gets_its_own_brief_once() {
    let (world, [one, two]) = (World::new(), [std::process::id(), 1]);
    Session(&world, one, "a").wash();
    assert_eq!(Session(&world, two, "x").start("clear").markers(), NONE);
    assert_eq!(Session(&world, two, "y").start("startup").markers(), NONE);
    Session(&world, two, "b").wash();
    assert_eq!(world.sh(&format!("stat -c %a {BRIEFS} {BRIEFS}/*")), "700\n600\n600\n");
    assert_eq!(Session(&world, one, "c").start("clear").markers(), ["a"]);
    assert_eq!(Session(&world, one, "d").start("clear").markers(), NONE);
    assert_eq!(Session(&world, two, "e").start("clear").markers(), ["b"]);
}

#[test]
fn with_two_waiting_a_fresh_start_lists_both_and_one_can_be_loaded() {
    let world = World::new();
    Session(&world, CLOSED[0], "a").wash();
    Session(&world, CLOSED[1], "b").wash();
    let fresh = Session(&world, 1, "c");
    let (start, briefs) = (fresh.start("startup"), briefs(&world));
    assert_eq!((start.markers().len(), briefs.len()), (0, 2));
    briefs.iter().for_each(|brief| has(&start.notice, brief["id"].as_str().unwrap()));
    has(&fresh.prompt(&format!("/wash load {}", briefs[0]["id"].as_str().unwrap())), "Loaded the brief");
    assert_eq!(markers(&fresh.prompt("Go on.")), [briefs[0]["session"].as_str().unwrap()]);
}

#[test]
fn age_decides_where_a_brief_still_loads() {
    for (hours, terminal, loads) in [(11, 1, true), (13, 1, false), (47, CLOSED[0], true), (49, CLOSED[0], false)] {
        let world = World::new();
        Session(&world, CLOSED[0], "a").wash();
        age(&world, hours);
        assert_eq!(Session(&world, terminal, "b").start("startup").markers() == ["a"], loads, "{hours} hours");
    }
}

#[test]
fn a_long_brief_is_sent_back_twice_and_then_kept() {
    let world = World::new();
    let (session, long) = (Session(&world, 1, "a"), format!("# Brief\n{}", "word ".repeat(1000)));
    session.prompt("/wash light");
    let replies = [(); 3].map(|()| session.stop(&long));
    assert_eq!(replies.each_ref().map(|reply| reply.contains("\"block\"")), [true, true, false]);
    has(&replies[2], "over its cap of 300");
    assert_eq!(briefs(&world)[0]["text"], long.trim());
}

#[test]
fn no_other_reply_becomes_the_brief() {
    let world = World::new();
    let session = Session(&world, 1, "a");
    // Interrupted: the next stop answers another prompt, which the hook has or has not seen.
    session.prompt("/wash");
    session.prompt("Write a memo.");
    session.stop("# Brief\nA memo.");
    session.prompt("/wash");
    session.send("Stop", json!({"prompt_id": "q", "last_assistant_message": "# Brief\nA memo."}));
    // Followed by a call.
    session.prompt("/wash");
    session.work();
    has(&session.stop("I ran it."), "A brief is needed");
    has(&session.stop("# Briefing"), "A brief is needed");
    has(&session.stop("No."), "it was not saved");
    assert_eq!(briefs(&world).len(), 0);
}

#[test]
fn a_brief_can_be_shown_and_discarded() {
    let world = World::new();
    let session = Session(&world, 1, "a");
    session.wash();
    assert_eq!(world.ok(&["brief", "show"]), "# Brief\n@@a@@\n");
    has(&session.prompt("/wash discard"), "Discarded");
    assert_eq!(world.ok(&["brief"]), "There is no brief.\n");
    session.wash();
    world.ok(&["brief", "discard", briefs(&world)[0]["id"].as_str().unwrap()]);
    has(&world.run(&["brief", "show"]).stderr, "this project has no brief");
}

/// The delays only spread the kills over a run. What is asserted holds wherever one lands.
#[test]
fn a_kill_leaves_a_brief_whole() {
    let world = World::new();
    let session = Session(&world, 1, "a");
    let texts = ["old ", "new "].map(|word| format!("# Brief\n{}end", word.repeat(250)));
    let kill = |mut child: std::process::Child, step: u64| {
        std::thread::sleep(std::time::Duration::from_micros(step * 200));
        child.kill().unwrap();
        child.wait().unwrap();
        let [brief] = &briefs(&world)[..] else { panic!("the brief is gone") };
        assert!(texts.iter().any(|text| brief["text"] == **text));
    };
    for step in 0..60 {
        session.prompt("/wash");
        has(&session.stop(&texts[0]), "saved the brief");
        session.prompt("/wash");
        kill(session.start_hook("Stop", json!({"last_assistant_message": texts[1]})), step);
        kill(session.start_hook("SessionStart", json!({"source": "clear", "session_id": step.to_string()})), step);
    }
}

#[test]
fn a_restart_needs_a_brief_a_call_and_permission() {
    const RESET: &str = "# Brief\nGo.\n[REQUEST_SESSION_RESET]";
    let mut world = World::new();
    world.write(".ctxroute/config.yaml", "autoRestart: {}");
    let is_cued = |world: &World, id| world.ok(&["cues", "--idle", id]).contains("Carry on");
    let session = Session(&world, 1, "a");
    has(&session.stop(RESET), "has called no tool");
    assert!(!is_cued(&world, "a"));
    session.prompt("Work.");
    session.work();
    has(&session.stop("[REQUEST_SESSION_RESET]"), "A brief is needed");
    assert!(!is_cued(&world, "a"));
    has(&session.stop(RESET), "restarting the session");
    assert_eq!([is_cued(&world, "a"), is_cued(&world, "a")], [true, false]);
    world.set("CTXROUTE_AUTO_RESTART", "0");
    let session = Session(&world, 1, "b");
    session.work();
    has(&session.stop(RESET), "`CTXROUTE_AUTO_RESTART` is 0");
}

#[test]
fn a_snapshot_falls_back_and_then_stops_a_manual_compaction() {
    let world = World::new();
    let session = Session(&world, 1, "a");
    let compact = |trigger| session.send("PreCompact", json!({"trigger": trigger})).stdout;
    world.write("notes.txt", "");
    session.prompt("Fix the refunds.");
    compact("manual");
    let snapshot = world.sh("cat .agents/runtime/handoff/snapshots/*.md");
    ["?? notes.txt", "Fix the refunds."].iter().for_each(|part| has(&snapshot, part));
    assert_eq!(world.sh("git status --short"), "?? notes.txt\n");
    has(&world.read("~/.local/state/ctxroute/compactions.jsonl"), "\"automatic\":false");
    world.sh("rm -r .agents; touch .agents");
    compact("manual");
    has(&session.start("compact").context, "state/ctxroute/snapshots/");
    world.sh("cd ~/.local/state/ctxroute; rm -r snapshots; touch snapshots");
    has(&compact("manual"), "has stopped the compaction");
    assert!(!compact("auto").contains("\"block\""));
}

#[test]
fn init_sets_and_unsets_the_restart_and_spares_the_users_skill() {
    let world = World::new();
    world.write(".claude/skills/pickup/SKILL.md", "Mine.");
    let init = |flags: &[&str]| world.ok(&[&["init", "--harness", "claude-code", "--yes"], flags].concat());
    let has_mod = || world.path(".claude/skills/ctxroute-mod/hooks/register.ts").exists();
    init(&["--max-restarts", "3", "--snapshot-command", "make save: now"]);
    let config = world.sh("cat .ctxroute/config.*");
    ["maxConsecutiveRestarts", "make save: now"].iter().for_each(|part| has(&config, part));
    assert!(has_mod());
    world.ok(&["lint"]);
    init(&["--no-auto-restart", "--no-snapshot-command"]);
    assert!(!has_mod() && !world.sh("cat .ctxroute/config.*").contains("make save"));
    Session(&world, 1, "a").wash();
    has(&world.ok(&["remove", "--yes"]), "brief");
    assert_eq!((world.read(".claude/skills/pickup/SKILL.md").as_str(), briefs(&world).len()), ("Mine.", 1));
}

#[test]
fn a_command_of_the_users_own_keeps_its_prompt() {
    let places = [
        "~/.claude/commands/NAME.md",
        ".claude/commands/NAME.md",
        "~/.claude/skills/NAME/SKILL.md",
        ".claude/skills/NAME/SKILL.md",
    ];
    for (place, name) in places.into_iter().flat_map(|place| ["wash", "handoff", "pickup"].map(|name| (place, name))) {
        let world = World::new();
        let (session, file) = (Session(&world, CLOSED[0], "s"), place.replace("NAME", name));
        world.write(&file, "Do the laundry.");
        assert_eq!(session.prompt(&format!("/{name}")), "", "{file}");
        assert_eq!(session.stop("Done."), "", "{file}");
        assert!(!world.path(".agents").exists());
        assert!(!world.ok(&["explain", "--prompt", &format!("/{name}")]).contains("The agent receives"));
        has(&session.prompt(&format!("${name}")), "[source: ctxroute");
        // A copy of ours that the user has made their own still counts on the hook.
        world.write(&file, "Follow the note from ctxroute.");
        has(&session.prompt(&format!("/{name}")), "[source: ctxroute");
    }
}

#[test]
fn a_brief_that_cannot_be_saved_is_named_and_not_asked_for_again() {
    for length in [1, 2000] {
        let world = World::new();
        let session = Session(&world, 1, "a");
        world.write(BRIEFS, "a file in the place of the folder");
        session.prompt("/wash");
        let reply = session.stop(&format!("# Brief\n{}", "word ".repeat(length)));
        has(&reply, "the brief could not be saved");
        assert!(!reply.contains("saved the brief") && !reply.contains("block"), "{reply}");
    }
}

#[test]
fn no_message_sends_the_user_to_their_own_command() {
    let world = World::new();
    let session = Session(&world, 1, "a");
    world.write(".claude/commands/wash.md", "Do the laundry.").write(".ctxroute/config.yaml", "zones: {window: 100}");
    let introduction = session.send("SessionStart", json!({"source": "startup"})).stdout;
    let introduction = introduction + &world.hook_with(&["--frame", "1"], &event("SessionStart")).notice;
    let help = session.prompt("$wash help");
    let crossing = session.send("PreToolUse", json!({"tool_name": "Read", "tool_input": {}, "context_tokens": 85}));
    for message in [introduction, help, crossing.stdout] {
        assert!(message.contains("$wash") && !message.contains("/wash"), "{message}");
    }
}
