//! Decides whether a turn may end. Several features can hold a stop, and this is the one place that ranks them.

use super::handoff::{self, HandoffStep, restart, wash};
use super::wrap_up::WrapUpVerdict;
use super::{Input, Outcome, State, Verdict};
use crate::rules::CurrentZone;

/// The first of these that has something to say decides, and the later ones wait for the next stop:
///
/// 1. A brief that was asked for, and is missing or too long, holds the stop.
/// 2. Wrap-up holds it, or asks for its judges.
/// 3. The turn ends, and a restart that the agent has asked for takes place.
pub fn decide<'a>(
    input: &Input<'a>,
    zone: &CurrentZone<'_>,
    is_busy: bool,
    reply: &str,
    state: &mut State,
    outcome: &mut Outcome<'a>,
) {
    // A subagent's stop is never held. Nor is any stop while the state is lost, since without a count of the stops that
    // were held, the holds might never end.
    if !handoff::applies(input.event, input.settings) || !input.remembers {
        return;
    }
    // The second step of a stop, after the judges, has the same reply, which the first step has dealt with.
    if input.judge_response.is_none() {
        let hold = HandoffStep::run(input, state, outcome, |handoff, step| {
            restart::take_request(handoff, step, reply);
            wash::take_brief(handoff, step, reply)
        });
        if let Some(reason) = hold {
            outcome.verdict = Verdict::Hold(reason);
            return;
        }
    }
    // While tasks run in the background the agent will be woken again, so wrap-up and a restart wait for a later stop.
    if is_busy {
        return;
    }
    match state.wrap_up.stop(input, &zone.usage, &mut outcome.notices) {
        WrapUpVerdict::Hold(reason) => outcome.verdict = Verdict::Hold(reason),
        WrapUpVerdict::AskJudges(request) => outcome.judge_request = Some(request),
        WrapUpVerdict::Pass => HandoffStep::run(input, state, outcome, restart::conclude),
    }
}
