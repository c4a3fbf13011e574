//! The rules that teams want most, as `init` sets them up.

use anyhow::{Result, ensure};

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::script::{Script, create, edit, say, shell};

const APPLIED: &str = "db/migrations/001.sql";
const RULE: &str = "Add a new migration that makes the change.";

pub fn migrations_are_append_only(rig: &Rig) -> Result<()> {
    rig.write(APPLIED, "create table old;\n")?;
    rig.init(&["--starter", "migrations"])?;

    let run = rig.run(&Script::new([
        shell(&format!("cat {APPLIED}")),
        create("db/migrations/002.sql", "create table added;\n"),
        edit(APPLIED, "create table old;", "create table new;"),
        shell(&format!("sed -i s/old/new/ {APPLIED}")),
        say("Done."),
    ]))?;

    let [_, read, added, edited, streamed] = run.main()?;
    read.has("create table old;", 1)?;
    added.has(RULE, 0)?;
    edited.has(RULE, 1)?;
    streamed.has(RULE, 2)?;
    ensure!(rig.read("db/migrations/002.sql")? == "create table added;\n", "the new migration was not written");
    ensure!(rig.read(APPLIED)? == "create table old;\n", "the applied migration was changed");
    Ok(())
}

pub fn a_cursor_rule_reaches_the_model(rig: &Rig) -> Result<()> {
    rig.write(
        ".cursor/rules/money.mdc",
        &format!("---\ndescription: \nglobs: **/*.ts\nalwaysApply: false\n---\n{ADVICE}\n"),
    )?;
    rig.write("src/pay.ts", "x\n")?;
    rig.init(&[])?;

    let run = rig.run(&Script::new([shell("cat src/pay.ts | wc -l"), say("Done.")]))?;

    let [before, after] = run.main()?;
    before.has(ADVICE, 0)?;
    after.has(ADVICE, 1)
}

/// Claude Code asks, and a headless run says no. Codex cannot ask, so the call is refused.
pub fn a_question_holds_the_call(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "match: cmd:touch\nenforce: ask", ADVICE)?;

    let run = rig.run(&Script::new([shell("touch made"), say("Done.")]))?;

    let [_, after] = run.main()?;
    ensure!(!rig.exists("made"), "the call ran");
    after.has(ADVICE, 1)
}
