//! The model is told its zone in time, and the gate holds.

use anyhow::{Result, ensure};

use crate::e2e::Rig;
use crate::e2e::run::{Lane, Run};
use crate::e2e::script::{Script, create, say, shell};

pub const ZONES: [&str; 3] = ["yellow", "red", "critical"];
const VOID: &str = "earlier zone lines are void";

pub fn by_default(rig: &Rig) -> Result<()> {
    fills(rig, 367_000, 150_000, 16_000, &[])
}

pub fn in_codex(rig: &Rig) -> Result<()> {
    fills(rig, 244_800, 100_000, 11_000, &[])
}

pub fn with_a_small_window(rig: &Rig) -> Result<()> {
    fills(rig, 167_000, 70_000, 8_000, &[("CLAUDE_CODE_DISABLE_1M_CONTEXT", "1")])
}

pub fn with_a_window_from_a_variable(rig: &Rig) -> Result<()> {
    fills(rig, 267_000, 110_000, 12_000, &[("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "300000")])
}

pub fn with_a_window_from_the_settings(rig: &Rig) -> Result<()> {
    rig.write(".claude/settings.json", r#"{"autoCompactWindow": 250000}"#)?;
    fills(rig, 217_000, 90_000, 10_000, &[])
}

pub fn with_a_percentage_from_a_variable(rig: &Rig) -> Result<()> {
    let percent = ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "40");
    fills(rig, 392_000, 160_000, 17_000, &[percent])?;
    fills(rig, 112_000, 45_000, 5_000, &[percent, ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "300k")])
}

pub fn with_a_window_from_the_command_line(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    let script = Script::new([shell("sleep 0.3").tokens(140_000), say("Done.")]).args(&["--autocompact", "200k"]);
    rig.run(&script)?.main::<2>()?[1].has("140k of 167k", 1)
}

pub fn without_automatic_compaction(rig: &Rig) -> Result<()> {
    rig.write(".claude/settings.json", r#"{"autoCompactEnabled": false}"#)?;
    rig.init(&[])?;
    let steps = [340_000, 400_000, 900_000].map(|tokens| shell("sleep 0.3").tokens(tokens));
    let run = rig.run(&Script::new(steps.into_iter().chain([say("Done.")])))?;
    let ([], [.., early, late]) = (run.compactions()?, run.main::<4>()?);
    early.has("[ctxroute]", 0)?;
    late.has("900k of 977k tokens). The context is nearly full", 1)
}

/// Each reply is 9% of the window, so a reading that is one behind comes too late.
pub fn in_long_strides_from_eight_starts(rig: &Rig) -> Result<()> {
    (0..8).try_for_each(|start| {
        fills(rig, 167_000, 60_000 + 1_900 * start, 15_000, &[("CLAUDE_CODE_DISABLE_1M_CONTEXT", "1")])
    })
}

/// Grows the context until it is past `window`, where the harness must compact.
fn fills(rig: &Rig, window: u64, start: u64, stride: u64, env: &[(&str, &str)]) -> Result<()> {
    rig.init(&[])?;
    let last = (start..).step_by(stride as usize).position(|tokens| tokens > window + 1_000).unwrap_or(0);
    let sizes: Vec<_> = (0..=last as u64).map(|step| start + step * stride).collect();
    // The harness adds its own guess for the last answer, so it may compact at a size just below the window.
    let sizes: Vec<_> =
        sizes.iter().map(|tokens| if tokens.abs_diff(window) <= 1_000 { window - 1_500 } else { *tokens }).collect();
    // Below the first level the hook does not wait for the transcript, so the call that reaches it gives that time.
    let first_level = sizes.iter().find(|tokens| **tokens * 100 >= window * 60);
    let call = |tokens: &u64| shell(if Some(tokens) == first_level { "sleep 0.3" } else { "true" }).tokens(*tokens);
    let steps = sizes.iter().map(call).chain([shell("true"), say("Done.")]);
    let run = rig.run(&env.iter().fold(Script::new(steps), |script, (name, value)| script.env(name, value)))?;

    let [_] = run.compactions()?;
    let (before, after) = around_compaction(&run);
    ensure!(before.len() == sizes.len(), "it compacted after {} of the replies {sizes:?}", before.len());
    for (request, tokens) in before[1..].iter().zip(&sizes).filter(|(_, tokens)| **tokens * 100 < window * 55) {
        ensure!(!request.contains("[ctxroute]"), "the model was told something at {tokens} tokens");
    }
    for zone in ZONES {
        let times = before[before.len() - 1].matches(&format!("[ctxroute] zone={zone}")).count();
        ensure!(times == 1, "from {start}, the model was told {zone} {times} times before the compaction");
    }
    for request in after {
        let (void, line) =
            (request.rfind(VOID), request.rfind("[ctxroute] zone=").max(request.rfind("[ctxroute] nearing=")));
        ensure!(void.is_some() && void > line, "from {start}, a line from before the compaction stands uncorrected");
    }
    Ok(())
}

/// The texts of the main agent's requests.
fn around_compaction(run: &Run) -> (Vec<&str>, Vec<&str>) {
    let at = run.requests.iter().position(|request| request.lane == Lane::Compaction).unwrap_or(0);
    let [before, after] = [&run.requests[..at], &run.requests[at..]]
        .map(|part| part.iter().filter(|it| it.lane == Lane::Main).map(|it| it.text.as_str()).collect());
    (before, after)
}

pub fn the_gate_refuses_a_write_past_its_grace_and_lets_the_handoff_pass(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.write(
        ".ctxroute/config.yaml",
        "zones:\n  levels: [{name: red, tokens: 50000, gate: {grace: 1, unattended: true}}]\n",
    )?;
    let handoff = ".agents/runtime/handoff/task.md";
    // The pause lets the first figure reach the transcript.
    let steps =
        [shell("sleep 0.5"), create("first", "x\n"), create("second", "x\n"), create(handoff, "x\n"), say("Done.")];

    let run = rig.run(&Script::new(steps.map(|step| step.tokens(60_000))))?;

    let [.., passed, refused, _] = run.main::<5>()?;
    passed.has("writes and new subagents are refused", 0)?;
    refused.has("writes and new subagents are refused", 1)?;
    ensure!(
        ["first", "second", handoff].map(|file| rig.exists(file)) == [true, false, true],
        "the wrong files were written"
    );
    Ok(())
}
