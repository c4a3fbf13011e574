//! What a context is taken to hold is what it holds.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::ADVICE;
use super::handoff::{BRIEF, MARK};
use crate::e2e::Rig;
use crate::e2e::script::{Script, say, shell, tool};

const EARLY: &str = "Tests come first.";

/// Plays two turns, which bring the docs `EARLY` and `ADVICE`. Returns the ids of the session and of the first turn's
/// last row.
fn two_turns(rig: &Rig) -> Result<[String; 2]> {
    rig.init(&[])?;
    rig.doc("early", "match: a.rs\nmode: once", EARLY)?;
    rig.doc("money", "match: b.rs\nmode: once", ADVICE)?;
    rig.run(&Script::new([shell("echo a.rs"), say("First.")]).prompt("More.", [shell("echo b.rs"), say("Second.")]))?;
    let output = rig.command("sh").args(["-c", "cat ~/.claude/projects/*/*.jsonl"]).output()?;
    let mut rows = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let row = rows.find(|row| row["type"] == "assistant" && row["message"]["content"][0]["text"] == "First.");
    let row = row.context("the transcript lacks the first turn")?;
    Ok(["sessionId", "uuid"].map(|key| row[key].as_str().unwrap_or_default().to_owned()))
}

/// Goes on with these arguments. The model must have `ADVICE` so many times at first, and both docs once after a call.
fn goes_on(rig: &Rig, args: &[&str], at_first: usize) -> Result<()> {
    let run = rig.run(&Script::new([shell("echo a.rs b.rs"), say("Done.")]).args(args))?;
    let [first, next] = run.main()?;
    first.has(ADVICE, at_first)?;
    next.has(ADVICE, 1)?;
    next.has(EARLY, 1)
}

pub fn a_doc_that_a_rewind_has_dropped_comes_again(rig: &Rig) -> Result<()> {
    let [session, row] = two_turns(rig)?;
    goes_on(rig, &["--resume", &session, "--resume-session-at", &row], 0)
}

pub fn a_resumed_or_forked_session_gets_no_doc_twice(rig: &Rig) -> Result<()> {
    let [session, row] = two_turns(rig)?;
    goes_on(rig, &["--resume", &session], 1)?;
    goes_on(rig, &["--resume", &session, "--fork-session"], 1)?;
    goes_on(rig, &["--resume", &session, "--fork-session", "--resume-session-at", &row], 0)
}

pub fn a_rule_in_two_formats_comes_once(rig: &Rig) -> Result<()> {
    rig.write(".claude/rules/money.md", &format!("---\npaths: \"**/*.ts\"\n---\n{ADVICE}\n"))?;
    rig.write(".cursor/rules/money.mdc", &format!("---\nglobs: **/*.ts\n---\n{ADVICE}\n"))?;
    rig.write("src/a.ts", "x\n")?;
    rig.init(&[])?;
    let read = tool("Read", json!({"file_path": rig.project().join("src/a.ts")}));
    rig.run(&Script::new([read, say("Done.")]))?.main::<2>()?[1].has(ADVICE, 1)
}

pub fn an_attached_file_brings_its_doc(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "paths: src/billing/**", ADVICE)?;
    rig.write("src/billing/a.ts", "The attached text.\n")?;
    let run = rig.run(&Script::default().prompt("explain @src/billing/a.ts", [say("Done.")]))?;
    let [request] = run.main()?;
    request.has("The attached text.", 1)?;
    request.has(ADVICE, 1)
}

pub fn a_headless_run_leaves_a_brief_until_it_asks(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    let terminal = rig.terminal(&Script::new([say(BRIEF)]), 160)?;
    terminal.exchange("/wash mid", "saved the brief")?;
    terminal.close()?;
    let unrelated = rig.run(&Script::new([say("Done.")]))?;
    let [request] = unrelated.main()?;
    request.has(MARK, 0)?;
    ensure!(request.text.contains("ctxroute brief show"), "the brief was not offered");
    let asking = Script::default().prompt("/wash load", []).prompt("Go on.", [say("Yes.")]);
    rig.run(&asking)?.main::<1>()?[0].has(MARK, 1)
}
