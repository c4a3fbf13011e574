//! Judges hold the end of a turn.

use anyhow::{Result, ensure};

use crate::e2e::Rig;
use crate::e2e::script::{Script, Step, create, say, shell};

pub const FINDING: &str = "There are no notes yet.";

/// Sets up a judge that wants notes. The script plays the steps in a context that is over 70% full.
pub fn judged<const N: usize>(rig: &Rig, steps: [Step; N]) -> Result<Script> {
    rig.init(&[])?;
    let judge = format!("[sh, -c, 'echo ran >> ../runs; test -e NOTES.md || ! echo {FINDING}']");
    rig.write(".ctxroute/config.yaml", &format!("zones: {{window: 100000}}\nwrapUp:\n  enabled: true\n  maxNudges: 2\n  judges:\n    notes: {{command: {judge}}}\n"))?;
    rig.ctxroute(&["trust"])?;
    Ok(Script::new(steps.map(|step| step.tokens(75_000))))
}

fn play<const N: usize>(rig: &Rig, steps: [Step; N]) -> Result<crate::e2e::run::Run> {
    rig.run(&judged(rig, steps)?)
}

pub fn a_failing_judge_holds_the_stop_until_the_work_is_done(rig: &Rig) -> Result<()> {
    let run = play(rig, [shell("sleep 0.3"), say("Done."), create("NOTES.md", "Notes.\n"), say("Now done.")])?;

    let [_, before, held, _] = run.main()?;
    before.has(FINDING, 0)?;
    ensure!(held.text.contains(FINDING) && held.text.contains("75% full"), "the findings did not reach the model");
    ensure!(rig.read("../runs")? == "ran\nran\n", "the judge did not run twice");
    Ok(())
}

pub fn a_judge_that_always_fails_lets_go(rig: &Rig) -> Result<()> {
    let run = play(rig, [shell("sleep 0.3"), say("One."), shell("true"), say("Two."), shell("true"), say("Three.")])?;

    run.main::<6>()?;
    ensure!(rig.read("../runs")? == "ran\nran\n", "the judge did not run twice");
    Ok(())
}
