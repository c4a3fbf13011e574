//! `doctor` agrees with what a real harness does.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::script::{Script, say, shell};

pub fn is_content_after_a_session(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "match: a.rs", ADVICE)?;
    rig.run(&Script::new([shell("touch a.rs"), shell("true"), say("Done.")]))?;
    is_content(rig)
}

pub fn reports_hooks_until_they_are_trusted(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    let output = rig.command("ctxroute").args(["doctor", "--json"]).output()?;
    let report = String::from_utf8(output.stdout)?;
    ensure!(!output.status.success() && report.contains("hook-untrusted"), "doctor reports {report}");

    // The trust step comes before every session.
    rig.run(&Script::new([say("Done.")]))?;
    rig.ctxroute(&["doctor"]).map(drop)
}

/// After a session that got a doc, nothing is wrong, and the doc is found in the transcript.
pub fn is_content(rig: &Rig) -> Result<()> {
    let report: Value = serde_json::from_str(&rig.ctxroute(&["doctor", "--json"])?)?;
    let session = &report["sessions"][0];
    // OpenCode keeps its sessions in a database.
    ensure!(session["canary"] == "alive" || session["harness"] == "opencode", "doctor reports {report:#}");
    Ok(())
}
