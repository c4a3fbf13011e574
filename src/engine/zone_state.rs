//! What follows from the reading of a context: reports, the gate and wrap-up.

use serde::{Deserialize, Serialize};

use super::handoff::restart;
use super::zones::{Audience, ReportedZones};
use super::{Input, Outcome, State, Verdict, gate};
use crate::event::EventKind;
use crate::event::usage::Usage;
use crate::event::usage_state::UsageState;
use crate::rules::CurrentZone;

/// One context's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ZoneState {
    #[serde(rename = "meter")]
    pub usage: UsageState,
    /// The `zones.window` that was in force at the last event, for commands that are run outside the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    configured_window: Option<u64>,
    /// The zone's name at the last reading.
    pub zone: String,
    #[serde(rename = "told")]
    reported: ReportedZones,
    /// The calls that the gate has let through.
    passed: u64,
}

impl ZoneState {
    /// The usage as the session's reports gave it, with the window that its config set.
    pub fn shown_usage(&self) -> UsageState {
        self.usage.with_configured_window(self.configured_window)
    }
}

/// Brings the context's reading up to date.
pub fn read(input: &Input<'_>, usage: &Usage, state: &mut State) {
    let (event, zones) = (input.event, &input.settings.zones);
    let zone_state = state.zones.entry(event.agent.id.clone()).or_default();
    let (had_measured, estimate) = (zone_state.usage.has_measured, zone_state.usage.tokens().unwrap_or(0));
    zone_state.usage.read(usage, &event.kind, input.now);
    if matches!(event.kind, EventKind::Compact { .. }) {
        zone_state.usage.compact(input.now);
        zone_state.reported.compact();
        zone_state.passed = 0;
    }
    zone_state.configured_window = zones.window;
    zone_state.zone = CurrentZone::of(zones, &zone_state.usage).level().name.clone();
    // An estimate leaves out the harness's own prompt, so the step to the first real figure is no growth.
    if let Some(context) =
        state.contexts.get_mut(&event.agent.id).filter(|_| zone_state.usage.has_measured && !had_measured)
    {
        context.records.values_mut().for_each(|record| record.rebase(estimate, zone_state.usage.tokens().unwrap_or(0)));
    }
}

/// After the docs have had their say.
pub fn react(input: &Input<'_>, usage: &Usage, state: &mut State, outcome: &mut Outcome<'_>) {
    let event = input.event;
    let Some(zone_state) = state.zones.get_mut(&event.agent.id).filter(|_| input.settings.enabled) else { return };
    if let EventKind::Stop { busy, .. } = event.kind {
        zone_state.reported.settle(&input.zone());
        if !busy && event.agent.is_main() && input.remembers {
            state.wrap_up.stop(input, &input.zone().usage, outcome);
        }
        return;
    }
    // With no record of what has been said, every event would be a crossing: the model hears one for each call.
    if input.remembers || event.kind.ends_call() {
        let has_user = input.remembers && event.agent.is_main();
        let inputs = input.handoff_inputs;
        let advice = inputs.and_then(|_| restart::advice(input.settings, input.zone().place));
        let audience =
            Audience { attended: usage.attended, has_user, sigil: inputs.map_or('/', |inputs| inputs.sigil), advice };
        let report = zone_state.reported.report(&input.zone(), &event.kind, &audience);
        if let Some(notice) = report.to_user {
            if inputs.is_some() {
                (state.handoff.plugin_actions.toast, state.handoff.plugin_actions.suggestion) =
                    (Some(notice.clone()), report.withheld);
            }
            outcome.notices.push(notice);
        }
        if !report.to_model.is_empty() {
            state.contexts.entry(event.agent.id.clone()).or_default().outbox.announce(report.to_model.join("\n"));
        }
    }
    if !matches!(outcome.verdict, Verdict::Refuse(_))
        && let Some(reason) = gate::check(input, usage.attended, &mut zone_state.passed)
    {
        outcome.verdict = Verdict::Refuse(reason);
    }
    // Not every harness reports the end of every call, and a call that was put to the user may not run.
    if outcome.verdict == Verdict::Pass {
        state.wrap_up.note_writes(input.facts);
    }
}
