//! The decisions. Nothing here does I/O, reads a clock or knows which harness is calling.

pub mod cadence;
pub mod evidence;
pub mod filter;
pub mod order;
pub mod outbox;
pub mod reply;
pub mod select;
pub mod settings;
pub mod state;
#[cfg(test)]
mod tests;
pub mod trigger;

use cadence::Timing;
use evidence::Hit;
pub use state::State;

use crate::catalog::{Catalog, Doc};
use crate::event::{Event, Facts, Kind};

/// All that one step depends on, but the state.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub event: &'a Event,
    pub facts: &'a Facts<'a>,
    pub catalog: &'a Catalog,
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
    fn scene(&self, doc: &Doc) -> filter::Scene<'a> {
        filter::Scene { facts: self.facts, root: &self.catalog.roots[doc.root] }
    }
}

#[derive(Debug, Default)]
pub struct Outcome<'a> {
    pub verdict: Verdict,
    /// For the model.
    pub context: String,
    /// The docs that the event selected, in order, due or not.
    pub selected: Vec<(Hit<'a>, Timing)>,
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
    if let Some((context, cap)) = state.contexts.get_mut(event.context()).zip(event.channel.context) {
        outcome.context = context.outbox.drain(cap);
    }
    outcome
}

fn decide<'a>(input: &Input<'a>, state: &mut State, outcome: &mut Outcome<'a>) {
    let event = input.event;
    match event.kind {
        Kind::Other => return,
        Kind::Compact => return state.compact(event.context()),
        _ => {}
    }
    let mut hits = select::select(input);
    // A call that is reported twice selects each doc once, and is one call to the docs that drift.
    let first_report = state.parent_of(event);
    hits.retain(|hit| first_report.is_none_or(|first| !first.selected.contains(&hit.doc.label)));
    let drifts = matches!(event.kind, Kind::Before(_)) && first_report.is_none();
    let context = state.contexts.entry(event.context().to_owned()).or_default();
    let timings = cadence::advance(context, input, drifts, &hits);
    outcome.selected = hits.into_iter().zip(timings).collect();
    input.notes.iter().for_each(|note| context.outbox.push(outbox::Letter::new(&note.label, note.text.clone())));
    outcome.verdict = reply::deliver(input, &outcome.selected, &mut context.outbox);
    state.remember(event, input.now, outcome);
}
