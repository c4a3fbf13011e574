//! The gate: in a zone that has one, no new work starts once its grace is used up.

use super::Input;
use crate::event::{Action, EventKind};
use crate::rules::CurrentZone;

/// Relative to the project.
pub const HANDOFF_FOLDER: &str = ".agents/runtime/handoff";

/// The reason to refuse the call, if there is one. `passed` counts the calls that the gate has let through.
pub fn check(input: &Input<'_>, attended: bool, passed: &mut u64) -> Option<String> {
    let CurrentZone { usage, levels, place, .. } = input.zone();
    let Some(gate) = levels[..=place].iter().rev().find_map(|level| level.gate) else {
        *passed = 0;
        return None;
    };
    let EventKind::Before(call) = &input.event.kind else { return None };
    let to_handoff =
        |path: &std::path::PathBuf| path.ancestors().skip(1).any(|folder| folder.ends_with(HANDOFF_FOLDER));
    let touched = &input.facts.touched;
    let is_handoff = !touched.is_empty() && touched.iter().all(|touch| touch.paths.iter().any(to_handoff));
    // The second report of a call is about a shell command.
    let is_new_work = call.action != Action::Read && call.parent.is_none() && !is_handoff;
    if !is_new_work || usage.count.is_none() || !(attended || usage.compacted || gate.unattended) {
        return None;
    }
    if *passed < gate.grace {
        *passed += 1;
        return None;
    }
    Some(format!(
        "[ctxroute] The context is {}, so writes and new subagents are refused. Write the state and the next step to a file in \
         {HANDOFF_FOLDER}/, then end your turn. Reads and shell commands still work.",
        levels[place].name
    ))
}
