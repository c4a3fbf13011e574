//! Keeps a walk to the orders in which calls with an id can start and end.

use std::collections::BTreeMap;

use ctxroute_spec::cadence::AgentId;
use ctxroute_spec::selection::Word;
use ctxroute_spec::step::Verdict;
use ctxroute_spec::zones::Moment;

use super::runs::Run;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    InFlight(AgentId),
    /// Its agent has gone on, and its end is yet to come.
    Late,
    Over,
}

/// The stage of each call that has started.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Calls(BTreeMap<Word, Stage>);

impl Calls {
    /// Whether a run can come next. A call starts once, and ends once unless it was refused.
    pub fn admit(&self, run: &Run) -> bool {
        let Some(id) = run.id else { return true };
        let is_alone = !self.0.values().any(|stage| matches!(stage, Stage::InFlight(_)));
        match self.0.get(id) {
            None => run.moment == Moment::Call,
            Some(Stage::InFlight(_)) => run.moment == Moment::Answer,
            // The engine hides what a late call observes from the calls in flight, which the manual does not say.
            Some(Stage::Late) => run.moment == Moment::Answer && (run.changes.is_empty() || is_alone),
            Some(Stage::Over) => false,
        }
    }

    pub fn take_in(&mut self, run: &Run, verdict: Verdict) {
        let own = Stage::InFlight(run.agent);
        if matches!(run.moment, Moment::Prompt | Moment::Batch | Moment::Stop) {
            self.0.values_mut().filter(|stage| **stage == own).for_each(|stage| *stage = Stage::Late);
        }
        let starts = run.moment == Moment::Call && verdict != Verdict::Refuse;
        self.0.extend(run.id.map(|id| (id, if starts { own } else { Stage::Over })));
    }
}
