//! Copilot runs Claude Code's hooks as well as its own.

use anyhow::Result;

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::script::{Script, edit, say, shell};

const RULES: &str = "Every change needs a test.";

pub fn with_both_wired_each_doc_comes_once(rig: &Rig) -> Result<()> {
    rig.init(&["--harness", "claude-code"])?;
    each_doc_comes_once(rig)
}

pub fn with_only_claude_code_wired_each_doc_comes_once(rig: &Rig) -> Result<()> {
    rig.ctxroute(&["init", "--harness", "claude-code", "--yes"])?;
    each_doc_comes_once(rig)
}

/// A `dumb` doc comes with every call, so it shows a call that is handled twice.
fn each_doc_comes_once(rig: &Rig) -> Result<()> {
    rig.doc("session/rules", "", RULES)?;
    rig.doc("money", "match: a.rs\nmode: dumb", ADVICE)?;
    rig.write("a.rs", "old\n")?;

    let run = rig.run(&Script::new([shell("cat a.rs"), edit("a.rs", "old", "new"), say("Done.")]))?;

    for (calls, request) in run.main::<3>()?.into_iter().enumerate() {
        request.has(RULES, 1)?;
        request.has(ADVICE, calls)?;
    }
    Ok(())
}
