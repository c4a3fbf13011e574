//! A `once` doc comes once to each context.

use anyhow::Result;

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::run::Run;
use crate::e2e::script::{Script, Step, say, shell, subagent};

pub fn once_comes_once(rig: &Rig) -> Result<()> {
    let script = Script::new([read(), read(), say("Done.")]).prompt("Again.", [read(), say("Done.")]);
    let run = play(rig, &script)?;

    let [_, first, second, _, next_turn] = run.main()?;
    first.has(ADVICE, 1)?;
    second.has(ADVICE, 1)?;
    next_turn.has(ADVICE, 1)
}

pub fn once_comes_again_after_a_manual_compaction(rig: &Rig) -> Result<()> {
    let script = Script::new([read(), say("Done.")]).compact().prompt("Again.", [read(), read(), say("Done.")]);
    comes_again(&play(rig, &script)?)
}

pub fn once_comes_again_after_an_automatic_compaction(rig: &Rig) -> Result<()> {
    let filler = shell("echo other").fills_context();
    let script = Script::new([read(), filler, read(), read(), say("Done.")]);
    comes_again(&play(rig, &script)?)
}

pub fn once_comes_separately_to_a_subagent(rig: &Rig) -> Result<()> {
    let helper = subagent("helper", [read(), read(), say("Helped.")]);
    let run = play(rig, &Script::new([read(), helper, read(), say("Done.")]))?;

    let [start, first, second] = run.subagent("helper")?;
    start.has(ADVICE, 0)?;
    first.has(ADVICE, 1)?;
    second.has(ADVICE, 1)?;
    let [_, before_helper, _, last] = run.main()?;
    before_helper.has(ADVICE, 1)?;
    last.has(ADVICE, 1)
}

fn read() -> Step {
    shell("cat a.rs")
}

fn play(rig: &Rig, script: &Script) -> Result<Run> {
    rig.init(&[])?;
    rig.doc("money", "match: a.rs\nmode: once", ADVICE)?;
    rig.write("a.rs", "old\n")?;
    rig.run(script)
}

/// The run has a read, another step, a compaction and two more reads.
fn comes_again(run: &Run) -> Result<()> {
    let [_] = run.compactions()?;
    let [_, delivered, compacted, again, last] = run.main()?;
    delivered.has(ADVICE, 1)?;
    compacted.has(ADVICE, 0)?;
    again.has(ADVICE, 1)?;
    last.has(ADVICE, 1)
}
