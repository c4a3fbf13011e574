//! A doc is advice: it never stands in for the user's permission.

use anyhow::{Result, ensure};

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::script::{Script, create, say};

pub fn doc_does_not_skip_the_prompt(rig: &Rig) -> Result<()> {
    let run = rig.run(&set_up(rig)?)?;

    let prompts = run.report.permission_prompts;
    ensure!(prompts == 1, "the user was asked {prompts} times");
    ensure!(!rig.exists("a.rs"), "the call ran though the user said no");
    let [_, after] = run.main()?;
    after.has(ADVICE, 1)
}

pub fn doc_does_not_skip_the_prompt_in_the_terminal(rig: &Rig) -> Result<()> {
    let terminal = rig.terminal(&set_up(rig)?, 120)?;
    terminal.submit("Do the task.")?;
    terminal.wait_for("Do you want to create a.rs?")?;
    ensure!(!rig.exists("a.rs"), "the call ran before the user answered");

    terminal.answer("Do you want to create a.rs?", "Enter")?;
    terminal.wait_for("All finished.")?;
    ensure!(rig.exists("a.rs"), "the call did not run once allowed");
    let run = terminal.close()?;
    let [_, after] = run.main()?;
    after.has(ADVICE, 1)
}

fn set_up(rig: &Rig) -> Result<Script> {
    rig.init(&[])?;
    rig.doc("money", "match: a.rs", ADVICE)?;
    Ok(Script::new([create("a.rs", "new\n"), say("All finished.")]).asking_permission())
}
