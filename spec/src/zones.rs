//! `docs/zones.md`: what one agent's context is told, and is refused, as it fills.

pub mod docs;
pub mod gate;
pub mod levels;
pub mod meter;
pub mod reports;

use levels::Levels;
use meter::{Meter, Reading};
use reports::{Reporting, Reports, Told};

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
    pub meter: Meter,
    pub gate: gate::Count,
    reports: Reports,
}

impl Context {
    pub fn step(&mut self, levels: &Levels, how: Reporting, moment: Moment, reading: Reading, now: u64) -> Told {
        self.meter.take(moment, reading, now);
        if moment == Moment::Compaction || levels.gate(&self.meter).is_none() {
            self.gate = gate::Count::default();
        }
        self.reports.step(levels, how, moment, &self.meter, reading.attended)
    }
}
