//! Zones, as `docs/zones.md` describes them: what one agent is told, and is refused, as its usage grows.

pub mod config;
pub mod gate;
pub mod levels;
pub mod reports;
pub mod usage;

use levels::Levels;
use reports::{ReportedZones, Reporting, ZoneReport};
use usage::{ReportedUsage, UsageState};

/// The kinds of event at which the usage is read. `Answer` follows one call, and `Batch` a group of calls.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Start,
    Resume,
    Prompt,
    Call,
    Answer,
    Batch,
    Stop,
    Compaction,
}

/// The zone state of one agent in one session. No other agent's event changes it, not even the main agent's compaction.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub usage: UsageState,
    pub gate: gate::GraceCount,
    reported_zones: ReportedZones,
}

impl Context {
    /// Takes in the usage at one event and returns the report. The gate is asked separately, because a call that a doc
    /// refuses does not use up grace.
    pub fn step(
        &mut self,
        levels: &Levels,
        reporting: Reporting,
        moment: Moment,
        reported: ReportedUsage,
        now: u64,
    ) -> ZoneReport {
        self.usage.take(moment, reported, now);
        if moment == Moment::Compaction || levels.gate(&self.usage).is_none() {
            self.gate = gate::GraceCount::default();
        }
        self.reported_zones.step(levels, reporting, moment, &self.usage, reported.attended)
    }
}
