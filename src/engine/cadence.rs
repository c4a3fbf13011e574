//! Which of the selected docs are due, and which of those refuse the call.

use serde::{Deserialize, Serialize};

use super::evidence::Hit;
use super::state::Context;
use crate::event::Kind;
use crate::lang::rule::{Enforce, Mode, Unit};

/// What a context remembers of the last time that it selected a doc.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Of the body. An edited doc has no record.
    hash: u64,
    /// The calls since then. Only a doc that was `smart` by `tool` counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    drift: Option<u64>,
    turn: u64,
    /// Whether the doc refused that call, so that the next one passes.
    denied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Due,
    /// Due, and it stops the call.
    Refuses,
    /// A `once` doc that this context has had.
    Delivered,
    /// A `smart` doc that would have been due after this much more distance.
    Early(u64),
}

impl Timing {
    pub fn delivers(self) -> bool {
        !matches!(self, Self::Delivered | Self::Early(_))
    }
}

/// Times each hit, and brings the records up to date. `drifts` says whether the event counts as a call.
pub fn advance(context: &mut Context, kind: &Kind, drifts: bool, hits: &[Hit<'_>], remembers: bool) -> Vec<Timing> {
    context.turn += u64::from(matches!(kind, Kind::Prompt(_)));
    let record_of = |hit: &Hit<'_>| context.records.get(&hit.doc.label).filter(|record| record.hash == hit.doc.hash);
    let is_retry = hits
        .iter()
        .any(|hit| hit.settings.enforce == Enforce::Due && record_of(hit).is_some_and(|record| record.denied));
    let timing = |hit: &Hit<'_>| match timing(hit, record_of(hit), context.turn, kind) {
        Timing::Due if hit.settings.enforce == Enforce::Due && remembers && !is_retry => Timing::Refuses,
        timing => timing,
    };
    let timings: Vec<_> = hits.iter().map(timing).collect();
    for (label, record) in &mut context.records {
        if let Some(drift) = record.drift.as_mut().filter(|_| drifts && hits.iter().all(|hit| hit.doc.label != *label))
        {
            *drift += 1;
        }
    }
    for (hit, timing) in hits.iter().zip(&timings) {
        let settings = &hit.settings;
        if settings.mode != Mode::Dumb || settings.enforce != Enforce::Off {
            let drift = (settings.mode == Mode::Smart && settings.unit == Unit::Tool).then_some(0);
            let record = Record { hash: hit.doc.hash, drift, turn: context.turn, denied: *timing == Timing::Refuses };
            context.records.insert(hit.doc.label.clone(), record);
        }
    }
    timings
}

fn timing(hit: &Hit<'_>, record: Option<&Record>, turn: u64, kind: &Kind) -> Timing {
    let settings = &hit.settings;
    let Some(record) = record else { return Timing::Due };
    let distance = match settings.unit {
        // A doc that is decided on the answer has drifted by its own call.
        Unit::Tool => record.drift.unwrap_or(0).saturating_sub(u64::from(matches!(kind, Kind::After(..)))),
        Unit::Turn => turn.saturating_sub(record.turn),
    };
    match settings.mode {
        Mode::Once => Timing::Delivered,
        Mode::Smart if distance < settings.threshold => Timing::Early(settings.threshold - distance),
        Mode::Smart | Mode::Dumb => Timing::Due,
    }
}
