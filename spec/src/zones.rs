//! `docs/zones.md`: what one agent's context is told, and is refused, as it fills.

pub mod docs;
pub mod gate;
pub mod levels;
pub mod reports;
pub mod usage;

use levels::Levels;
use reports::{ReportedZones, Reporting, ZoneReport};
use usage::{ReportedUsage, UsageState};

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

/// One agent in one session. No other agent's event reaches it, not even the main agent's compaction.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub usage: UsageState,
    pub gate: gate::GraceCount,
    reported_zones: ReportedZones,
}

impl Context {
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
