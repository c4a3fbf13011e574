//! What follows from the reading of a context: reports, the gate and wrap-up.

use serde::{Deserialize, Serialize};

use super::handoff::restart;
use super::zones::{self, Audience, Told};
use super::{Input, Outcome, State, Verdict, gate};
use crate::event::Kind;
use crate::event::usage::Usage;
use crate::event::usage_state::UsageState;

/// One context's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    #[serde(rename = "meter")]
    pub usage: UsageState,
    /// The zone's name at the last reading.
    pub zone: String,
    told: Told,
    /// The calls that the gate has let through.
    passed: u64,
}

/// Brings the context's reading up to date.
pub fn read(input: &Input<'_>, usage: &Usage, state: &mut State) {
    let (event, zones) = (input.event, &input.config.zones);
    let watch = state.watches.entry(event.context().to_owned()).or_default();
    let (had_measured, estimate) = (watch.usage.has_measured, watch.usage.tokens().unwrap_or(0));
    watch.usage.read(usage, &event.kind, input.now);
    if matches!(event.kind, Kind::Compact) {
        watch.usage.compact(input.now);
        watch.told.compact();
        watch.passed = 0;
    }
    watch.zone = zones::ladder(zones, &watch.usage).swap_remove(zones::standing(zones, &watch.usage).zone).name;
    // An estimate leaves out the harness's own prompt, so the step to the first real figure is no growth.
    if let Some(context) = state.contexts.get_mut(event.context()).filter(|_| watch.usage.has_measured && !had_measured)
    {
        context.records.values_mut().for_each(|record| record.rebase(estimate, watch.usage.tokens().unwrap_or(0)));
    }
}

/// After the docs have had their say.
pub fn react(input: &Input<'_>, usage: &Usage, state: &mut State, outcome: &mut Outcome<'_>) {
    let event = input.event;
    let Some(watch) = state.watches.get_mut(event.context()).filter(|_| input.config.is_enabled()) else { return };
    if let Kind::Stop { busy } = event.kind {
        watch.told.settle(&input.config.zones, &watch.usage);
        if !busy && event.agent.is_none() && input.remembers {
            state.wrap_up.stop(input, &watch.usage, outcome);
        }
        return;
    }
    // With no record of what has been said, every event would be a crossing: the model hears one for each call.
    if input.remembers || matches!(event.kind, Kind::After(..)) {
        let has_user = input.remembers && event.agent.is_none();
        let around = input.surroundings;
        let advice = around.and_then(|_| restart::advice(input.config, input.standing.zone));
        let audience =
            Audience { attended: usage.attended, has_user, sigil: around.map_or('/', |around| around.sigil), advice };
        let said = watch.told.report(&input.config.zones, &watch.usage, &event.kind, &audience);
        if let Some(notice) = said.to_user {
            if around.is_some() {
                (state.handoff.cues.toast, state.handoff.cues.suggestion) = (Some(notice.clone()), said.withheld);
            }
            outcome.notices.push(notice);
        }
        if !said.to_model.is_empty() {
            state.contexts.entry(event.context().to_owned()).or_default().outbox.announce(said.to_model.join("\n"));
        }
    }
    if !matches!(outcome.verdict, Verdict::Refuse(_))
        && let Some(reason) = gate::check(input, &watch.usage, usage.attended, &mut watch.passed)
    {
        outcome.verdict = Verdict::Refuse(reason);
    }
    // Not every harness reports the end of every call, and a call that was put to the user may not run.
    if outcome.verdict == Verdict::Pass {
        state.wrap_up.note_writes(input.facts);
    }
}
