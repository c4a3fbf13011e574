//! Decides one event, given its input and the session's state.

use std::collections::HashSet;

use super::cadence::Record;
use super::handoff::{self, HandoffStep};
use super::outbox::OutboxEntry;
use super::{
    Input, Outcome, State, Verdict, cadence, checks, delivery, gate, history, observed, refusals, retry, rewind, stop,
    zone_state,
};
use crate::event::EventKind;
use crate::lang::rule::Enforce;
use crate::rules::evidence::Hit;
use crate::rules::select::select;
use crate::rules::{CurrentZone, native};

/// Decides an event, then drains as much of its context's outbox as the reply can carry.
pub fn step<'a>(input: &Input<'a>, state: &mut State) -> Outcome<'a> {
    let event = input.event;
    let mut outcome = Outcome::default();
    match state.decision_on(event, input.now) {
        // Another run of the hook has decided this event. The harness may act on either reply, so both must agree.
        Some(decision) => outcome.verdict = decision.verdict.clone(),
        None => decide(input, state, &mut outcome),
    }
    // An answered prompt never reaches the model, so the outbox is left for the next event.
    let cap = event.channel.context.filter(|_| !matches!(outcome.verdict, Verdict::Answer(_)));
    if let Some((context, cap)) = state.contexts.get_mut(&event.agent.id).zip(cap)
        && (outcome.verdict != Verdict::Pass || context.outbox.exceeds(event.channel.deferred))
    {
        outcome.context = context.outbox.drain(cap, &mut outcome.sent);
    }
    outcome
}

fn decide<'a>(input: &Input<'a>, state: &mut State, outcome: &mut Outcome<'a>) {
    let event = input.event;
    if matches!(event.kind, EventKind::Other) {
        return;
    }
    if let Some(reason) = handoff::reason_to_stop_compaction(input) {
        outcome.verdict = Verdict::Hold(reason);
        return;
    }
    rewind::follow(input, !state.zones.contains_key(&event.agent.id), state);
    if matches!(event.kind, EventKind::Prompt(_) | EventKind::BatchEnd | EventKind::Stop { .. }) {
        state.contexts.get_mut(&event.agent.id).into_iter().for_each(retry::end_reply);
    }
    outcome.earlier_zone = state.zones.get(&event.agent.id).map(|own| own.zone.clone()).unwrap_or_default();
    outcome.usage = zone_state::update(input, state);
    let zone = &CurrentZone::of(&input.settings.zones, &outcome.usage);
    if handoff::applies(event, input.settings) {
        HandoffStep::run(input, state, outcome, handoff::follow);
    }
    match &event.kind {
        _ if matches!(outcome.verdict, Verdict::Answer(_)) => {}
        EventKind::Compact { .. } => return state.compact(&event.agent.id),
        EventKind::Stop { busy, reply } => stop::decide(input, zone, *busy, reply, state, outcome),
        EventKind::BatchEnd => zone_state::report(input, zone, state, outcome),
        kind => {
            // A prompt has happened when its docs are selected, and a call has not.
            if let (EventKind::Prompt(prompt), true) = (kind, event.agent.is_main()) {
                history::start_turn(state);
                state.turn.read_prompt(prompt);
                history::follow(input, outcome, state);
            }
            route(input, state, outcome);
            zone_state::report(input, zone, state, outcome);
            gate::apply(input, zone, state, outcome);
            if kind.call().is_some() {
                history::follow(input, outcome, state);
            }
            // Writes are noted before the call, because not every harness reports its end. A call that is put to the
            // user may not run, so it counts only if its end is reported.
            if outcome.verdict == Verdict::Pass && input.settings.enabled {
                state.wrap_up.note_writes(input.facts);
            }
        }
    }
    refusals::follow(input, outcome, state);
    state.remember(event, input.now, outcome);
}

/// Selects the docs, applies their cadence, and puts those that are due in the verdict or in the outbox.
fn route<'a>(input: &Input<'a>, state: &mut State, outcome: &mut Outcome<'a>) {
    let event = input.event;
    let all_facts = std::iter::once(input.facts).chain(input.reads);
    outcome.bits = history::bits(input, state);
    let mut hits = select(input.catalog, all_facts, &input.context(outcome));
    for hit in hits.iter_mut().filter(|hit| hit.settings.enforce == Enforce::Ask && !event.channel.can_ask) {
        hit.settings.enforce = if state.turn.allows(hit.doc) { Enforce::Off } else { Enforce::Ask };
    }
    for hit in hits.iter_mut().filter(|hit| !input.can_store && hit.settings.enforce == Enforce::Always) {
        hit.settings.enforce = if delivery::owed(hit).is_some() { Enforce::Off } else { Enforce::Always };
    }
    checks::apply(input, &mut hits, state, &mut outcome.problems);
    // A call that the harness reports twice selects each doc only once, and counts only once as drift.
    let first_report = state.parent_of(event);
    let reported: HashSet<_> = first_report.iter().flat_map(|first| &first.selected).collect();
    hits.retain(|hit| !reported.contains(&hit.doc.label));
    let drifts = matches!(event.kind, EventKind::Before(_)) && first_report.is_none();
    let context = state.contexts.entry(event.agent.id.clone()).or_default();
    let is_native = |hit: &mut Hit<'_>| native::is_call_of(hit.doc.loaded_by, input.facts, input.world);
    outcome.left_to_harness = hits.extract_if(.., is_native).collect();
    let timings = cadence::advance(context, input, outcome.usage.tokens().unwrap_or(0), drifts, &hits);
    outcome.selected = hits.into_iter().zip(timings).collect();
    rewind::withhold(input, &outcome.selected, context);
    let reports = observed::report(input, &outcome.selected, &mut outcome.notices);
    let notes = input.notes.iter().chain(&reports);
    context.outbox.add(notes.map(|note| OutboxEntry::new(&note.label, note.text.clone())).collect());
    outcome.verdict = delivery::deliver(input, &outcome.selected, &mut context.outbox, &mut outcome.sent);
    // The harness loads nothing for a call that does not run.
    for hit in outcome.left_to_harness.iter().filter(|_| !matches!(outcome.verdict, Verdict::Refuse(_))) {
        context.records.insert(hit.doc.key().into_owned(), Record::new(hit, context.turn, 0));
    }
}
