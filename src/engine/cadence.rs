//! Which of the selected docs are due, and which of those refuse the call.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Input;
use super::state::Context;
use crate::event::EventKind;
use crate::lang::rule::{Enforce, Mode, Unit};
use crate::rules::evidence::Hit;

/// What a context remembers of the last time that it selected a doc.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// A hash of the doc's body. After an edit it no longer matches, so the doc counts as never delivered.
    hash: u64,
    /// The calls since the doc was last selected. Only a `smart` doc whose unit is `tool` counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    drift: Option<u64>,
    /// The context's count of prompts when the doc was last selected.
    turn: u64,
    /// The context's usage when the doc was last delivered.
    tokens: u64,
    /// Whether the doc refused the last call that selected it, so that the next one passes.
    denied: bool,
}

impl Record {
    /// Adjusts the record when the context's usage is corrected from `from` to `to`, so that the correction does not
    /// count as growth.
    pub fn rebase(&mut self, from: u64, to: u64) {
        self.tokens = (self.tokens + to).saturating_sub(from);
    }
}

/// What cadence and `enforce` make of a selected doc: whether it is delivered, and what it does to the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The doc is delivered, and the call runs.
    Due,
    /// The doc is due and refuses the call, which passes if it is made again.
    RefuseOnce,
    /// The doc refuses the call, whatever its cadence.
    RefuseAlways,
    /// The doc has the user asked about the call, whatever its cadence.
    Asks,
    /// The doc is a `once` doc that this context has already had.
    Delivered,
    /// The doc is a `smart` doc that would have been due after this many more calls, turns or tokens.
    Early(u64),
}

impl Timing {
    pub fn delivers(self) -> bool {
        !matches!(self, Self::Delivered | Self::Early(_))
    }
}

/// Works out the [`Timing`] of each hit, and brings the context's records up to date.
///
/// `size` is the context's usage in tokens, and `drifts` says whether the event counts as a call.
pub fn advance(context: &mut Context, input: &Input<'_>, size: u64, drifts: bool, hits: &[Hit<'_>]) -> Vec<Timing> {
    let kind = &input.event.kind;
    context.turn += u64::from(matches!(kind, EventKind::Prompt(_)));
    // Only a call that is about to run can be stopped.
    let enforce =
        |hit: &Hit<'_>| if matches!(kind, EventKind::Before(_)) { hit.settings.enforce } else { Enforce::Off };
    let records: Vec<_> = hits
        .iter()
        .map(|hit| context.records.get(&*hit.doc.key()).filter(|record| record.hash == hit.doc.hash).cloned())
        .collect();
    let was_denied = |record: &Option<Record>| record.as_ref().is_some_and(|record| record.denied);
    let is_retry = hits.iter().zip(&records).any(|(hit, record)| enforce(hit) == Enforce::Due && was_denied(record));
    let selected: HashSet<_> = hits.iter().map(|hit| hit.doc.key()).collect();
    for (key, record) in &mut context.records {
        if let Some(drift) = record.drift.as_mut().filter(|_| drifts && !selected.contains(key.as_str())) {
            *drift += 1;
        }
    }
    let timed = hits.iter().zip(&records).map(|(hit, record)| {
        let timing = match (enforce(hit), timing(hit, record.as_ref(), context.turn, size, input)) {
            (Enforce::Ask, _) if input.event.channel.can_ask => Timing::Asks,
            (Enforce::Ask | Enforce::Always, _) => Timing::RefuseAlways,
            (Enforce::Due, Timing::Due) if input.remembers && !is_retry => Timing::RefuseOnce,
            (_, timing) => timing,
        };
        let settings = &hit.settings;
        if settings.mode != Mode::Dumb || enforce(hit) != Enforce::Off {
            let drift = (settings.mode == Mode::Smart && settings.unit == Unit::Tool).then_some(0);
            let tokens = record.as_ref().filter(|_| !timing.delivers()).map_or(size, |record| record.tokens);
            let denied = if enforce(hit) == Enforce::Due { timing == Timing::RefuseOnce } else { was_denied(record) };
            context.records.insert(
                hit.doc.key().into_owned(),
                Record { hash: hit.doc.hash, drift, turn: context.turn, tokens, denied },
            );
        }
        timing
    });
    timed.collect()
}

fn timing(hit: &Hit<'_>, record: Option<&Record>, turn: u64, size: u64, input: &Input<'_>) -> Timing {
    let settings = &hit.settings;
    let Some(record) = record else { return Timing::Due };
    let distance = match settings.unit {
        // At the end of a call, that call has already been counted as drift, so it is taken off again.
        Unit::Tool => record.drift.unwrap_or(0).saturating_sub(u64::from(input.event.kind.ends_call())),
        Unit::Turn => turn.saturating_sub(record.turn),
        Unit::Token => size.saturating_sub(record.tokens),
    };
    match settings.mode {
        Mode::Once => Timing::Delivered,
        Mode::Smart if distance < settings.threshold => Timing::Early(settings.threshold - distance),
        Mode::Smart | Mode::Dumb => Timing::Due,
    }
}
