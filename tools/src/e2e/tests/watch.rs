//! What a command changes without showing it is found after the call.

use anyhow::{Result, ensure};

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::script::{Script, say, shell};

const NAMED: &str = "`db/001.sql` (modified)";

/// A session in which a script edits a guarded file, and then ends as `ending` has it.
fn set_up(rig: &Rig, ending: &str) -> Result<Script> {
    rig.init(&[])?;
    rig.doc("db", "paths: db/**\naccess: write\nenforce: always", ADVICE)?;
    rig.write("db/001.sql", "old\n")?;
    let edit = format!("python3 -c \"open('db/' + '001.sql', 'w').write('new'); {ending}\"");
    Ok(Script::new([shell("python3 -c pass"), shell(&edit), say("All finished.")]))
}

pub fn a_script_that_edits_a_guarded_file_brings_the_doc<const FAILS: bool>(rig: &Rig) -> Result<()> {
    let run = rig.run(&set_up(rig, if FAILS { "exit(3)" } else { "pass" })?)?;
    ensure!(rig.read("db/001.sql")? == "new", "the script did not run, or was undone");
    let [_, before, after] = run.main()?;
    before.has(ADVICE, 0)?;
    after.has(ADVICE, 1)?;
    after.has(NAMED, 1)
}

pub fn the_user_is_told_in_the_terminal(rig: &Rig) -> Result<()> {
    let terminal = rig.terminal(&set_up(rig, "pass")?, 200)?;
    terminal.submit("Do the task.")?;
    terminal.wait_for("guards changed during a call")?;
    terminal.wait_for("db/001.sql")?;
    terminal.wait_for("All finished.")?;
    terminal.close()?.main::<3>()?[2].has(NAMED, 1)
}
