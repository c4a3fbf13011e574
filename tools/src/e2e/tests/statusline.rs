//! The status line, in Claude Code's terminal UI.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::e2e::Rig;
use crate::e2e::script::{Script, say, shell};

/// The screen once it shows `expected`, after a reply at 62% of the window.
fn screen(rig: &Rig, columns: u16, expected: &str) -> Result<String> {
    screen_after(rig, 20_000, columns, expected)
}

fn screen_after(rig: &Rig, first: u64, columns: u16, expected: &str) -> Result<String> {
    rig.git(&["checkout", "-qb", "billing-retries"])?;
    rig.init(&[])?;
    let steps = [shell("true").tokens(first), say("Finished.").tokens(231_000)];
    let terminal = rig.terminal(&Script::new(steps), columns)?;
    terminal.submit("Go.")?;
    terminal.wait_for(expected)
}

pub fn at_120_columns(rig: &Rig) -> Result<()> {
    screen(rig, 120, "Opus 5.6 │ medium │ ██████░░░░ 231k/367k 62% │ billing-retries")?;
    let status = rig.ctxroute(&["status"])?;
    ensure!(status.contains("compacts at 367k"), "the status is {status}");
    Ok(())
}

/// Claude Code raises the window of a session whose first request is large.
pub fn follows_a_raised_window(rig: &Rig) -> Result<()> {
    screen_after(rig, 231_000, 120, "231k/458k 50%").map(drop)
}

pub fn at_80_columns(rig: &Rig) -> Result<()> {
    screen(rig, 80, "Opus 5.6 │ medium │ ██████░░░░ 231k/367k 62% │ billing-retries").map(drop)
}

pub fn at_40_columns(rig: &Rig) -> Result<()> {
    screen(rig, 40, "Opus 5.6 │ 62% │ billing-retries").map(drop)
}

fn beside(rig: &Rig, theirs: &str) -> Result<String> {
    let settings = json!({"statusLine": {"type": "command", "command": theirs}});
    rig.write(rig.home().join(".claude/settings.json"), &settings.to_string())?;
    screen(rig, 120, "231k/367k 62%")
}

pub fn beside_one_that_works(rig: &Rig) -> Result<()> {
    let screen = beside(rig, "echo THEIRS $(grep -c 231000)")?;
    ensure!(
        screen.find("THEIRS 1").is_some_and(|at| screen[at..].contains("62%")),
        "theirs is not above ours:\n{screen}"
    );
    Ok(())
}

pub fn beside_one_that_fails(rig: &Rig) -> Result<()> {
    beside(rig, "exit 1").map(drop)
}

pub fn beside_one_that_hangs(rig: &Rig) -> Result<()> {
    beside(rig, "sleep 30").map(drop)
}
