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

/// What `doctor` finds. It may ask the harness, which is on `PATH` and has no network.
fn findings(rig: &Rig) -> Result<String> {
    Ok(String::from_utf8(rig.command("ctxroute").args(["doctor", "--quiet"]).output()?.stdout)?)
}

/// A call must bring its doc just if `doctor` finds nothing, and otherwise `doctor` must say `cause`.
fn agrees(rig: &Rig, cause: Option<&str>) -> Result<()> {
    let run = rig.run(&Script::new([shell("touch a.rs"), say("Done.")]))?;
    run.main::<2>()?[1].has(ADVICE, usize::from(cause.is_none()))?;
    let found = findings(rig)?;
    ensure!(cause.map_or(found.is_empty(), |cause| found.contains(cause)), "doctor reports `{found}`, not {cause:?}");
    Ok(())
}

/// The last slip is one that only Claude Code itself knows of.
pub fn names_the_settings_that_claude_code_ignores(rig: &Rig) -> Result<()> {
    rig.put_harness_on_path()?;
    rig.doc("money", "match: a.rs", ADVICE)?;
    for (settings, cause) in [
        ("{\n\"env\": {\"A\": \"x\",}\n}", Some("settings.local.json:2: trailing commas")),
        // `init` writes its keys after the last one, which makes this comma right.
        ("{\n\"model\": \"opus\",\n}", None),
        ("// Mine.\n{}", Some("settings.local.json:1: comments")),
        (r#"{"hooks": {"PreToolUse": [{"matcher": "Bash"}]}}"#, Some("no `hooks` list")),
        (r#"{"hooks": {"Stop": [{"matcher": "Bash"}]}}"#, None),
        ("{\n\"cleanupPeriodDays\": 0\n}", Some("settings.local.json:2: `cleanupPeriodDays`")),
    ] {
        rig.write(".claude/settings.local.json", settings)?;
        let said = rig.init(&[])?;
        ensure!(said.contains(cause.unwrap_or("Done.")), "init says {said}");
        agrees(rig, cause)?;
    }
    Ok(())
}

pub fn is_content_with_what_the_harness_says(rig: &Rig) -> Result<()> {
    rig.put_harness_on_path()?;
    rig.init(&[])?;
    rig.doc("money", "match: a.rs", ADVICE)?;
    agrees(rig, None)
}

pub fn asks_codex_about_a_file_that_looks_sound(rig: &Rig) -> Result<()> {
    is_content_with_what_the_harness_says(rig)?;
    let hooks = rig.read(".codex/hooks.json")?;
    rig.write(".codex/hooks.json", &hooks.replacen('{', r#"{"description": 5,"#, 1))?;
    let found = findings(rig)?;
    ensure!(found.contains("failed to parse hooks config"), "doctor reports `{found}`");
    Ok(())
}

pub fn in_a_subfolder_shared_wiring_needs_init(rig: &Rig) -> Result<()> {
    rig.init(&["--shared"])?;
    rig.doc("money", "match: a.rs", ADVICE)?;
    let below = rig.in_folder("sub")?;
    agrees(&below, Some("hook-out-of-reach"))?;
    below.init(&[])?;
    agrees(&below, None)?;
    agrees(rig, None)
}

/// `INHERITS` says whether the harness runs the personal wiring of the main checkout.
pub fn in_a_new_worktree<const INHERITS: bool>(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "match: a.rs", ADVICE)?;
    rig.commit()?;
    rig.git(&["worktree", "add", "-q", "../tree"])?;
    let tree = rig.in_folder("../tree")?;
    if !INHERITS {
        agrees(&tree, Some("hook-out-of-reach"))?;
        tree.init(&[])?;
    }
    agrees(&tree, None)
}

/// The plugin is made to call something that the harness lacks, as it would after a change of the harness.
pub fn finds_a_plugin_that_fails_in_part(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "match: a.rs", ADVICE)?;
    let plugin = ".omp/extensions/ctxroute.ts";
    rig.write(plugin, &rig.read(plugin)?.replace("settings.getGroup?.(", "settings.gone("))?;
    rig.run(&Script::new([shell("touch a.rs"), say("Done.")]))?.main::<2>()?[1].has(ADVICE, 1)?;
    let found = findings(rig)?;
    ensure!(found.contains("plugin-failed") && found.contains("gone"), "doctor reports `{found}`");
    Ok(())
}

/// After a session that got a doc, nothing is wrong, and the doc is found in the transcript.
pub fn is_content(rig: &Rig) -> Result<()> {
    let report: Value = serde_json::from_str(&rig.ctxroute(&["doctor", "--json"])?)?;
    let session = &report["sessions"][0];
    // OpenCode keeps its sessions in a database.
    ensure!(session["canary"] == "alive" || session["harness"] == "opencode", "doctor reports {report:#}");
    Ok(())
}
