//! Briefs, sheets and snapshots reach the next context.

use anyhow::{Result, ensure};

use crate::e2e::Rig;
use crate::e2e::run::Request;
use crate::e2e::script::{Script, say, shell};

pub const BRIEF: &str = "# Brief\nThe next step is the refund path.";
pub const MARK: &str = "refund path";
pub const RESET: &str = "# Brief\nThe next step is the refund path.\n[REQUEST_SESSION_RESET]";
const LINES: usize = 2000;

fn line(number: usize) -> String {
    format!("Fact {number:04} of the task, which is sixty characters in length.")
}

/// Of over 120,000 characters. That is over every cap, so the model gives it three times.
fn long_brief() -> String {
    format!("# Brief\n{}", (0..LINES).map(|number| line(number) + " \n").collect::<String>())
}

fn has_long_brief(request: &Request) -> Result<()> {
    (0..LINES).try_for_each(|number| request.has(&line(number), 1))
}

pub fn a_brief_crosses_one_clear(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    let script = Script::default().prompt("/wash help", []).prompt("/wash light Mind the tests.", [say(BRIEF)]);
    let script = script.prompt("/clear", []).prompt("Go on.", [say("Yes.")]);
    let run = rig.run(&script.prompt("/clear", []).prompt("Begin.", [say("Begun.")]))?;

    let [wash, next, third] = run.main()?;
    wash.has("The user adds: Mind the tests.", 1)?;
    next.has("The user adds", 0)?;
    next.has(MARK, 1)?;
    third.has(MARK, 0)
}

pub fn a_long_brief_arrives_whole(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    let script = Script::default().prompt("/wash", vec![say(&long_brief()); 3]);
    let run = rig.run(&script.prompt("/clear", []).prompt("Go on.", [say("Yes.")]))?;

    let [.., next] = run.main::<4>()?;
    has_long_brief(next)
}

pub fn a_long_brief_crosses_one_clear_in_the_terminal(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    let long = say(&long_brief());
    let terminal = rig.terminal(&Script::new([long.clone(), long.clone(), long, say("Went."), say("Begun.")]), 160)?;
    terminal.exchange("/wash help", "deletes the brief of this session")?;
    terminal.exchange("/wash mid", "saved the brief")?;
    terminal.exchange("/clear", "loaded the brief")?;
    terminal.exchange("Go on.", "Went.")?;
    terminal.submit("/clear")?;
    terminal.wait_for_no("Went.")?;
    terminal.exchange("Begin.", "Begun.")?;

    let run = terminal.close()?;
    let [.., next, third] = run.main::<5>()?;
    has_long_brief(next)?;
    third.has(&line(0), 0)
}

pub fn a_brief_waits_for_the_next_codex(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.run(&Script::default().prompt("$wash", [say(BRIEF)]))?;
    let run = rig.run(&Script::new([say("Yes.")]))?;
    run.main::<1>()?[0].has(MARK, 1)
}

pub fn a_brief_crosses_new_in_the_terminal(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    let terminal = rig.terminal(&Script::new([say(BRIEF), say("Went.")]), 160)?;
    terminal.exchange("$wash mid please", "saved the brief")?;
    terminal.exchange("/new", "Where should the new conversation run?")?;
    terminal.answer("Where should the new conversation run?", "Enter")?;
    terminal.exchange("Go on.", "Went.")?;

    let run = terminal.close()?;
    let [_, next] = run.main()?;
    next.has("mid please", 0)?;
    next.has(MARK, 1)
}

pub fn an_agent_in_the_red_restarts_itself(rig: &Rig) -> Result<()> {
    rig.init(&["--auto-restart"])?;
    let steps = [shell("true").tokens(20_000), shell("sleep 0.5").tokens(310_000), shell("true").tokens(310_000)];
    let steps = steps.into_iter().chain([say(RESET).tokens(310_000), say("Carried on.")]);
    let terminal = rig.terminal(&Script::new(steps), 160)?;
    terminal.exchange("Start the work.", "Carried on.")?;

    let run = terminal.close()?;
    let [.., told, next] = run.main::<5>()?;
    ensure!(told.text.contains("end with [REQUEST_SESSION_RESET]"), "the agent was not told how to ask");
    next.has("Start the work.", 0)?;
    next.has(MARK, 1)
}

pub fn restarts_stop_at_the_limit(rig: &Rig) -> Result<()> {
    rig.init(&["--max-restarts", "2"])?;
    let terminal = rig.terminal(&Script::new((0..3).flat_map(|_| [shell("true"), say(RESET)])), 200)?;
    terminal.exchange("Start the work.", "the limit of restarts in a row is reached")?;
    terminal.close()?.main::<6>().map(drop)
}

pub fn the_sheet_and_the_snapshot_follow_an_automatic_compaction(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    // Each harness names the session to its shell.
    let write = "mkdir -p .agents/runtime/handoff; printf -- '---\\nstatus: active\\ntask: Refunds\\nsession_id: %s\\n---\\n%s of the %s' \
                 \"$CLAUDE_CODE_SESSION_ID$CODEX_THREAD_ID\" Body sheet > .agents/runtime/handoff/2026-01-01-refunds.md";
    let run = rig.run(&Script::new([shell(write), shell("true").fills_context(), say("Done.")]))?;

    run.compactions::<1>()?;
    let [.., after] = run.main::<3>()?;
    after.has("Body of the sheet", 1)?;
    after.has(".agents/runtime/handoff/snapshots/", 1)
}

pub fn the_mod_draws_the_zone_and_offers_the_operators_line(rig: &Rig) -> Result<()> {
    rig.write(".ctxroute/config.yaml", "handoff: {zoneRow: true}\nzones: {report: operator}\n")?;
    rig.init(&[])?;
    let steps = [shell("true").tokens(20_000), shell("sleep 0.5").tokens(231_000), say("Finished.").tokens(231_000)];
    let terminal = rig.terminal(&Script::new(steps), 200)?;
    terminal.exchange("Go.", "yellow: 62% used")?;
    terminal.wait_for("[ctxroute] zone=yellow")?;
    terminal.close()?.main::<3>()?[2].has("zone=yellow", 0)
}
