//! A refusal holds for a whole reply, and follows its file.

use anyhow::{Result, ensure};
use serde_json::json;

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::script::{Script, create, edit, say, shell, tool};

const GUARD: &str = "paths: db/**\naccess: write\nenforce: always";

pub fn no_write_of_one_reply_lands_and_all_of_the_next_do(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "paths: billing/**\naccess: write\nenforce: true", ADVICE)?;
    rig.write("billing/keep", "")?;
    let three = |round: u8| {
        let [a, b, c] = ["a", "b", "c"].map(|name| create(&format!("billing/{name}{round}"), "x\n"));
        a.and(b).and(c)
    };
    let run = rig.run(&Script::new([three(1), three(2), say("Done.")]))?;
    let landed = ["a1", "b1", "c1", "a2", "b2", "c2"].map(|name| rig.exists(format!("billing/{name}")));
    ensure!(landed == [false, false, false, true, true, true], "these writes landed: {landed:?}");
    run.main::<3>()?[1].has(ADVICE, 1)
}

pub fn a_guard_follows_its_file_into_a_worktree(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("db", GUARD, ADVICE)?;
    rig.write("db/a.sql", "old\n")?;
    rig.commit()?;
    rig.git(&["worktree", "add", "-q", ".worktrees/w"])?;
    let file = ".worktrees/w/db/a.sql";
    let run = rig.run(&Script::new([shell(&format!("cat {file}")), edit(file, "old", "new"), say("Done.")]))?;
    ensure!(rig.read(file)? == "old\n", "the edit ran");
    run.main::<3>()?[2].has(ADVICE, 1)
}

pub fn a_workdir_turns_no_rule_off(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("touch", "match: cmd:touch\nenforce: always", ADVICE)?;
    rig.git(&["init", "-q", "nested"])?;
    let folders = [rig.home(), rig.project().join("nested")];
    let [outside, nested] =
        folders.each_ref().map(|it| tool("exec_command", json!({"cmd": "touch made", "workdir": it})));
    let run = rig.run(&Script::new([outside, nested, say("Done.")]))?;
    ensure!(!folders.iter().any(|folder| folder.join("made").exists()), "a call ran");
    run.main::<3>()?[2].has(ADVICE, 2)
}

pub fn a_path_that_gemini_resolves_is_guarded(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("db", GUARD, ADVICE)?;
    rig.write("db/a.sql", "old\n")?;
    let bare = json!({"file_path": "a.sql", "instruction": "Edit.", "old_string": "old", "new_string": "new"});
    let steps =
        [tool("replace", bare), tool("write_file", json!({"file_path": "@db/b.sql", "content": "x"})), say("Done.")];
    let run = rig.run(&Script::new(steps))?;
    ensure!(rig.read("db/a.sql")? == "old\n" && !rig.exists("db/b.sql"), "a call ran");
    run.main::<3>()?[2].has(ADVICE, 2)
}
