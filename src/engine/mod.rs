//! The decisions. Nothing here does I/O, reads a clock or knows which harness is calling.

pub mod cadence;
mod delivery;
pub mod gate;
pub mod handoff;
pub mod outbox;
pub mod state;
#[cfg(test)]
mod tests;
pub mod wrap_up;
pub mod zone_state;
pub mod zones;

pub use state::State;

use std::collections::HashSet;

use cadence::Timing;
use handoff::Handoff;
use wrap_up::{JudgeRequest, JudgeResponse};

use crate::config::Settings;
use crate::event::usage::Usage;
use crate::event::usage_state::UsageState;
use crate::event::{AgentId, Event, EventKind};
use crate::facts::Facts;
use crate::rules::evidence::{Hit, Miss};
use crate::rules::{Catalog, ContextView, CurrentZone, Doc, select};

/// All that one step depends on, but the state.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub event: &'a Event,
    pub facts: &'a Facts<'a>,
    pub catalog: &'a Catalog,
    /// The project's over the user's.
    pub settings: &'a Settings,
    /// `None` leaves the context's reading as it is, and decides nothing by it.
    pub usage: Option<&'a Usage>,
    /// The usage that the context is taken to have until [`step`] has read it.
    pub known_usage: UsageState,
    /// The answer to a [`JudgeRequest`] for this very event.
    pub judge_response: Option<&'a JudgeResponse>,
    /// `None` hands nothing on, and takes nothing over.
    pub handoff_inputs: Option<&'a handoff::HandoffInputs>,
    /// The free `category` names of the session.
    pub categories: &'a [String],
    /// In seconds since the epoch.
    pub now: u64,
    /// Whether the new state will be kept. If not, a refusal that counts on it would never end.
    pub remembers: bool,
    /// For the model, from the program itself.
    pub notes: &'a [Note],
    /// The body of a doc, asked for only when it is due.
    pub body: &'a dyn Fn(&Doc) -> Option<String>,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub label: String,
    pub text: String,
}

impl<'a> Input<'a> {
    /// With no usage, no notes, and no body for any doc.
    pub fn new(facts: &'a Facts<'a>, catalog: &'a Catalog) -> Self {
        let (event, settings) = (facts.event, catalog.settings());
        Self {
            event,
            facts,
            catalog,
            settings,
            usage: None,
            known_usage: UsageState::default(),
            judge_response: None,
            handoff_inputs: None,
            categories: &[],
            now: 0,
            remembers: true,
            notes: &[],
            body: &|_| None,
        }
    }

    pub fn context(&self) -> ContextView<'a> {
        ContextView { agent: &self.event.agent, categories: self.categories, usage: self.known_usage }
    }

    pub fn zone(&self) -> CurrentZone<'a> {
        CurrentZone::of(&self.settings.zones, &self.known_usage)
    }

    pub fn evaluate(&self, doc: &'a Doc) -> Result<Hit<'a>, Miss<'a>> {
        select::evaluate(doc, &self.catalog.roots[doc.root], self.facts, &self.context())
    }
}

#[derive(Debug, Default)]
pub struct Outcome<'a> {
    pub verdict: Verdict,
    /// For the model.
    pub context: String,
    /// The docs that the event selected, in order, due or not.
    pub selected: Vec<(Hit<'a>, Timing)>,
    /// For the user.
    pub notices: Vec<String>,
    pub usage: UsageState,
    /// If set, the event is not decided yet: step again with what the judges say.
    pub judge_request: Option<JudgeRequest>,
    pub effects: Vec<handoff::Effect>,
    /// For the model that is about to summarise the context.
    pub for_summary: Option<&'static str>,
    /// Why the agent did not get the new session that it asked for.
    pub skipped_restart: Option<&'static str>,
}

/// There is no verdict that grants permission.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    #[default]
    Pass,
    Refuse(String),
    /// Put the call to the user.
    Ask(String),
    /// Do not let the turn end, or the compaction begin.
    Hold(String),
    /// The prompt is answered here, and does not go to the model.
    Answer(String),
}

/// Decides an event, then drains as much of its context's outbox as the reply can carry.
pub fn step<'a>(input: &Input<'a>, state: &mut State) -> Outcome<'a> {
    let event = input.event;
    let mut outcome = Outcome::default();
    match state.decision_on(event, input.now) {
        // Another declaration of the hook has decided. The harness may heed either reply, so both must agree.
        Some(decision) => outcome.verdict = decision.verdict.clone(),
        None => decide(input, state, &mut outcome),
    }
    // What rides on a prompt that the model never gets would be lost.
    let cap = event.channel.context.filter(|_| !matches!(outcome.verdict, Verdict::Answer(_)));
    if let Some((context, cap)) = state.contexts.get_mut(&event.agent.id).zip(cap)
        && (outcome.verdict != Verdict::Pass || context.outbox.exceeds(event.channel.deferred))
    {
        outcome.context = context.outbox.drain(cap);
    }
    outcome
}

fn decide<'a>(input: &Input<'a>, state: &mut State, outcome: &mut Outcome<'a>) {
    let event = input.event;
    if let Some(rejection) = handoff::reason_to_stop_compaction(input) {
        outcome.verdict = rejection;
        return;
    }
    if let Some(usage) = input.usage {
        zone_state::read(input, usage, state);
    }
    outcome.usage = state.zones.get(&event.agent.id).map_or(input.known_usage, |zone_state| zone_state.usage);
    let input = &Input { known_usage: outcome.usage, ..*input };
    hand_off(input, state, outcome, Handoff::step);
    match event.kind {
        _ if matches!(outcome.verdict, Verdict::Answer(_) | Verdict::Hold(_)) => {
            return state.remember(event, input.now, outcome);
        }
        EventKind::Other => return,
        EventKind::Compact { .. } => return state.compact(&event.agent.id),
        EventKind::UsageCheck | EventKind::Stop { .. } => {}
        EventKind::Start(_)
        | EventKind::Prompt(_)
        | EventKind::Before(_)
        | EventKind::After(..)
        | EventKind::Failure(..) => route(input, state, outcome),
    }
    if let Some(usage) = input.usage {
        zone_state::react(input, usage, state, outcome);
    }
    if matches!(event.kind, EventKind::Stop { busy: false, .. })
        && outcome.verdict == Verdict::Pass
        && outcome.judge_request.is_none()
    {
        hand_off(input, state, outcome, handoff::restart::conclude);
    }
    state.remember(event, input.now, outcome);
}

fn hand_off<'a>(
    input: &Input<'a>,
    state: &mut State,
    outcome: &mut Outcome<'a>,
    part: fn(&mut Handoff, &mut handoff::Step<'_, 'a>),
) {
    if let Some(inputs) = input.handoff_inputs {
        let outbox = &mut state.contexts.entry(AgentId::Main).or_default().outbox;
        part(&mut state.handoff, &mut handoff::Step { input, inputs, outbox, outcome });
    }
}

/// The docs' part.
fn route<'a>(input: &Input<'a>, state: &mut State, outcome: &mut Outcome<'a>) {
    let event = input.event;
    let mut hits = select::select(input.catalog, input.facts, &input.context());
    // A call that is reported twice selects each doc once, and is one call to the docs that drift.
    let first_report = state.parent_of(event);
    let reported: HashSet<_> = first_report.iter().flat_map(|first| &first.selected).collect();
    hits.retain(|hit| !reported.contains(&hit.doc.label));
    let drifts = matches!(event.kind, EventKind::Before(_)) && first_report.is_none();
    let context = state.contexts.entry(event.agent.id.clone()).or_default();
    let timings = cadence::advance(context, input, drifts, &hits);
    outcome.selected = hits.into_iter().zip(timings).collect();
    context
        .outbox
        .add(input.notes.iter().map(|note| outbox::OutboxEntry::new(&note.label, note.text.clone())).collect());
    outcome.verdict = delivery::deliver(input, &outcome.selected, &mut context.outbox);
}
