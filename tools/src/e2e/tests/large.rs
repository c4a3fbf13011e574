//! A doc of 50,000 characters, five times what one hook may print, arrives whole in one request.

use anyhow::Result;

use crate::e2e::Rig;
use crate::e2e::run::{Request, Run};
use crate::e2e::script::{Script, say, shell, subagent};

const LINES: usize = 500;

pub fn from_a_tool_call(rig: &Rig) -> Result<()> {
    let run = with_file_doc(rig, &Script::new([shell("cat a.rs"), say("Done.")]))?;
    let [before, after] = run.main()?;
    has_every_line(before, 0)?;
    has_every_line(after, 1)
}

pub fn at_session_start(rig: &Rig) -> Result<()> {
    let run = with_session_doc(rig, &Script::new([shell("echo other"), say("Done.")]))?;
    let [first, second] = run.main()?;
    has_every_line(first, 1)?;
    has_every_line(second, 1)
}

pub fn after_a_manual_compaction(rig: &Rig) -> Result<()> {
    let script = Script::new([shell("echo other"), say("Done.")]).compact().prompt("Again.", [say("Done.")]);
    follows_the_compaction(&with_session_doc(rig, &script)?)
}

pub fn after_an_automatic_compaction(rig: &Rig) -> Result<()> {
    let filler = shell("echo more").fills_context();
    let script = Script::new([shell("echo other"), filler, say("Done.")]);
    follows_the_compaction(&with_session_doc(rig, &script)?)
}

pub fn at_subagent_start(rig: &Rig) -> Result<()> {
    let helper = subagent("helper", [say("Helped.")]);
    let run = with_session_doc(rig, &Script::new([helper, say("Done.")]))?;
    let [first] = run.subagent("helper")?;
    has_every_line(first, 1)
}

pub fn from_a_tool_call_in_a_subagent(rig: &Rig) -> Result<()> {
    let helper = subagent("helper", [shell("cat a.rs"), say("Helped.")]);
    let run = with_file_doc(rig, &Script::new([helper, say("Done.")]))?;
    let [before, after] = run.subagent("helper")?;
    has_every_line(before, 0)?;
    has_every_line(after, 1)?;
    let [_, parent] = run.main()?;
    has_every_line(parent, 0)
}

/// Distinct lines of 100 characters, newline included.
pub fn lines(count: usize) -> impl Iterator<Item = String> {
    (1..=count).map(|number| format!("{:.<98}|\n", format!("Rule {number:04} of the large doc ")))
}

fn with_file_doc(rig: &Rig, script: &Script) -> Result<Run> {
    rig.init(&[])?;
    rig.doc("large", "match: a.rs", &lines(LINES).collect::<String>())?;
    rig.write("a.rs", "old\n")?;
    rig.run(script)
}

fn with_session_doc(rig: &Rig, script: &Script) -> Result<Run> {
    rig.init(&[])?;
    rig.doc("session/large", "", &lines(LINES).collect::<String>())?;
    rig.run(script)
}

/// The run has two steps, a compaction, which drops the first copy, and one more step.
fn follows_the_compaction(run: &Run) -> Result<()> {
    let [_] = run.compactions()?;
    let [_, _, compacted] = run.main()?;
    has_every_line(compacted, 1)
}

/// The parts of a cut doc may arrive in any order.
fn has_every_line(request: &Request, times: usize) -> Result<()> {
    lines(LINES).try_for_each(|line| request.has(line.trim_end(), times))
}
