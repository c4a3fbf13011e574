//! When a doc reaches the model, and what `enforce` does to its call.

use anyhow::{Result, ensure};

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::script::{Script, Step, edit, say, shell};

pub fn doc_follows_its_shell_command(rig: &Rig) -> Result<()> {
    doc_follows(rig, shell("echo new > a.rs"))
}

pub fn doc_follows_its_edit(rig: &Rig) -> Result<()> {
    doc_follows(rig, edit("a.rs", "old", "new"))
}

pub fn enforce_stops_an_edit_and_says_why(rig: &Rig) -> Result<()> {
    enforce_stops(rig, edit("a.rs", "old", "new"))
}

pub fn enforce_stops_a_shell_command_and_says_why(rig: &Rig) -> Result<()> {
    enforce_stops(rig, shell("echo new > a.rs"))
}

/// `change` turns `a.rs` from `old` to `new`.
fn doc_follows(rig: &Rig, change: Step) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "match: a.rs", ADVICE)?;
    rig.write("a.rs", "old\n")?;

    let run = rig.run(&Script::new([shell("echo other"), change, say("Done.")]))?;

    let [first, before, after] = run.main()?;
    first.has(ADVICE, 0)?;
    before.has(ADVICE, 0)?;
    after.has(ADVICE, 1)?;
    after.has(&format!("{ADVICE}\n[source: "), 1)?;
    ensure!(rig.read("a.rs")? == "new\n", "the call did not run");
    Ok(())
}

/// `change` turns `a.rs` from `old` to `new`. Its second try goes through.
fn enforce_stops(rig: &Rig, change: Step) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "match: a.rs\nmode: once\nenforce: true", ADVICE)?;
    rig.write("a.rs", "old\n")?;

    // The wildcard keeps the copy from being a call that the doc selects.
    let copy = shell("cp a.r? between");
    let run = rig.run(&Script::new([change.clone(), copy, change, say("Done.")]))?;

    let [before, refused, _, _] = run.main()?;
    before.has(ADVICE, 0)?;
    refused.has(ADVICE, 1)?;
    ensure!(rig.read("between")? == "old\n", "the call was not stopped");
    ensure!(rig.read("a.rs")? == "new\n", "the second try was stopped");
    Ok(())
}
