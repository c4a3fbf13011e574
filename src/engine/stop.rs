//! Decides whether a turn may end. Several features can hold a stop, and this is the one place that ranks them.

use super::cadence::{Record, Timing};
use super::handoff::{self, HandoffStep, restart, wash};
use super::outbox::Outbox;
use super::wrap_up::WrapUpVerdict;
use super::{Input, Outcome, State, Verdict, checks, delivery, history};
use crate::event::{Cap, Measure};
use crate::lang::rule::{Enforce, Mode};
use crate::rules::CurrentZone;
use crate::rules::evidence::Hit;
use crate::rules::select::select;

/// How many stops of one turn a doc with `enforce: always` holds at most.
const MOST_HOLDS: u8 = 3;

/// The first of these that has something to say decides, and the later ones wait for the next stop:
///
/// 1. A brief that was asked for, and is missing or too long, holds the stop.
/// 2. Wrap-up asks for its judges.
/// 3. Docs with `stop` and wrap-up hold it, together.
/// 4. The turn ends, and a restart that the agent has asked for takes place.
pub fn decide<'a>(
    input: &Input<'a>,
    zone: &CurrentZone<'_>,
    is_busy: bool,
    reply: &str,
    state: &mut State,
    outcome: &mut Outcome<'a>,
) {
    // Only docs hold a subagent.
    let hands_off = handoff::applies(input.event, input.settings);
    // No stop is held while the state is lost, since without a count of the stops that were held, the holds might never end.
    if !input.remembers {
        if hands_off {
            HandoffStep::run(input, state, outcome, |handoff, step| wash::take_unasked_brief(handoff, step, reply));
        }
        return;
    }
    if input.judge_response.is_some_and(|response| state.wrap_up.has_moved_on(response)) {
        return;
    }
    // The second step of a stop, after the judges, has the same reply, which the first step has dealt with.
    if hands_off && input.judge_response.is_none() {
        let hold = HandoffStep::run(input, state, outcome, |handoff, step| {
            restart::take_request(handoff, step, reply);
            wash::take_brief(handoff, step, reply)
        });
        if let Some(reason) = hold {
            outcome.verdict = Verdict::Hold(reason);
            return;
        }
    }
    // While tasks run in the background the agent will be woken again, so all else waits for a later stop.
    if is_busy {
        return;
    }
    // A trial step, which has no results of checks, only finds out which docs' checks to run, and asks no judge.
    let wraps_up = hands_off && input.checks.is_some();
    let of_wrap_up = match wraps_up.then(|| state.wrap_up.stop(input, &zone.usage, &mut outcome.notices)) {
        Some(WrapUpVerdict::AskJudges(request)) => return outcome.judge_request = Some(request),
        Some(WrapUpVerdict::Hold(reason)) => Some(reason),
        _ => None,
    };
    let reasons: Vec<_> = reason_of_docs(input, state, outcome).into_iter().chain(of_wrap_up).collect();
    if !reasons.is_empty() {
        outcome.verdict = Verdict::Hold(reasons.join("\n\n---\n\n"));
    } else if hands_off {
        HandoffStep::run(input, state, outcome, restart::conclude);
        // Where no prompt is reported, the end of one turn is all that shows the start of the next.
        if !input.harness.announces_prompts {
            history::start_turn(state);
        }
    }
}

/// Selects the docs with `stop`, and returns the text of those that hold this one.
fn reason_of_docs<'a>(input: &Input<'a>, state: &mut State, outcome: &mut Outcome<'a>) -> Option<String> {
    outcome.bits = history::bits(input, state);
    let mut hits = select(input.catalog, std::iter::once(input.facts), &input.context(outcome));
    checks::apply(input, &mut hits, state, &mut outcome.problems);
    outcome.selected =
        hits.into_iter().map(|hit| (timing(input, &hit, state), hit)).map(|(timing, hit)| (hit, timing)).collect();
    for (hit, _) in outcome.selected.iter().filter(|(_, timing)| *timing == Timing::GivesUp) {
        let owed = hit.doc.header.history.as_ref().and_then(|history| history.owed(hit.bits));
        let owed = owed.map_or(String::new(), |owed| format!("; still owed: {owed}"));
        outcome.notices.push(format!(
            "ctxroute: {} has held the turn {MOST_HOLDS} times, and now lets it end{owed}",
            hit.doc.label
        ));
    }
    let holding: Vec<_> = outcome.selected.iter().filter(|(_, timing)| timing.delivers()).collect();
    let mut reasons = Outbox::default();
    reasons.add(
        (1..)
            .zip(&holding)
            .map(|(number, (hit, _))| delivery::entry(input, hit).numbered(number, holding.len()))
            .collect(),
    );
    (!holding.is_empty()).then(|| reasons.drain(Cap { size: usize::MAX, measure: Measure::Bytes }, &mut outcome.sent))
}

/// Whether a selected doc may hold this stop, which is then counted.
fn timing(input: &Input<'_>, hit: &Hit<'_>, state: &mut State) -> Timing {
    let (agent, is_always) = (&input.event.agent.id, hit.settings.enforce == Enforce::Always);
    let is_once = hit.settings.mode == Mode::Once && !is_always && hit.doc.header.check.is_none();
    let record = state.contexts.get(agent).and_then(|context| context.records.get(&hit.doc.label));
    if is_once && record.is_some_and(|record| record.hash == hit.doc.hash) {
        return Timing::Delivered;
    }
    let count = state.turn.holds.entry(agent.clone()).or_default().entry(hit.doc.label.clone()).or_default();
    let timing = match (*count, is_always) {
        (0, _) | (..MOST_HOLDS, true) => Timing::Holds,
        (MOST_HOLDS, true) => Timing::GivesUp,
        _ => return Timing::HasHeld,
    };
    *count += 1;
    if is_once {
        let context = state.contexts.entry(agent.clone()).or_default();
        context.records.insert(hit.doc.label.clone(), Record::new(hit, context.turn, 0));
    }
    timing
}
