//! Keeps what a context is taken to hold equal to what it holds, when its conversation is rewound or forked.

use serde::{Deserialize, Serialize};

use super::cadence::Timing;
use super::outbox::OutboxEntry;
use super::state::Context;
use super::{Input, State};
use crate::event::{Beginning, Continuity, EventKind, Rewind};
use crate::rules::evidence::Hit;

/// The latest turns of a context, of which the transcript has yet to show whether one followed a rewind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UncheckedTurns {
    /// The id of the first one's prompt. `None` if the conversation is older than the session, and is all unknown.
    since: Option<String>,
    /// The docs that the last prompt has selected, and that the context was taken to hold already.
    withheld: Vec<OutboxEntry>,
}

/// Does what an event calls for before its docs are selected. `is_first` says that it is the first of its context.
pub fn follow(input: &Input<'_>, is_first: bool, state: &mut State) {
    let (event, agent) = (input.event, &input.event.agent.id);
    let has_report = state.zones.get(agent).is_some_and(|zone| zone.reported.has_line());
    let is_rewound = match (&event.kind, event.rewind) {
        (EventKind::Start(Beginning::Rewound), _) => state.contexts.remove(agent).is_some(),
        (EventKind::Start(Beginning::Continued), Rewind::NotYetKnown) if is_first => {
            state.contexts.entry(agent.clone()).or_default().unchecked = Some(UncheckedTurns::default());
            false
        }
        (EventKind::Prompt(_), Rewind::NotYetKnown) => {
            let context = state.contexts.entry(agent.clone()).or_default();
            if has_report || !(context.records.is_empty() && context.inherited.is_empty()) {
                context.unchecked.get_or_insert(UncheckedTurns { since: event.turn.clone(), withheld: Vec::new() });
            }
            false
        }
        (EventKind::Before(_), _) => state.contexts.get_mut(agent).is_some_and(|it| check(input, it)),
        (EventKind::Stop { .. }, _) => {
            // The turn is over, so a doc that its prompt should have brought would come too late.
            state
                .contexts
                .get_mut(agent)
                .into_iter()
                .flat_map(|it| &mut it.unchecked)
                .for_each(|it| it.withheld.clear());
            false
        }
        _ => false,
    };
    if let Some(zone) = state.zones.get_mut(agent).filter(|_| is_rewound) {
        zone.reported.rewind();
    }
}

/// Has the transcript read for the unchecked turns, and forgets what has left. Returns whether anything may have.
fn check(input: &Input<'_>, context: &mut Context) -> bool {
    let Some(UncheckedTurns { since, mut withheld }) = context.unchecked.take() else { return false };
    let Continuity::Holds(bodies) = (input.continuity)(since.as_deref()) else { return false };
    withheld.retain(|entry| !bodies.contains(&entry.hash()));
    let is_kept = |hash| bodies.contains(&hash) || withheld.iter().any(|entry| entry.hash() == hash);
    context.records.retain(|_, record| is_kept(record.hash));
    context.outbox.add(withheld);
    context.inherited = bodies;
    true
}

/// Keeps the docs that a prompt or its attachments have selected but not delivered, in case they have left.
pub fn withhold(input: &Input<'_>, selected: &[(Hit<'_>, Timing)], context: &mut Context) {
    let Some(turns) = &mut context.unchecked else { return };
    let withheld = selected.iter().filter(|(_, timing)| !timing.delivers());
    for entry in withheld.filter_map(|(hit, _)| Some(OutboxEntry::new(&hit.doc.label, (input.body)(hit.doc)?))) {
        if !turns.withheld.contains(&entry) {
            turns.withheld.push(entry);
        }
    }
}
