//! "The reading": how full a context is.

use super::Moment;

/// What the harness gives at one event.
#[derive(Clone, Copy)]
pub struct ReportedUsage {
    pub measured: Option<u64>,
    /// The usable one.
    pub window: Option<u64>,
    /// The size of the event's prompt or answer.
    pub growth: u64,
    pub attended: bool,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct UsageState {
    /// `None` while the reading is unknown.
    pub tokens: Option<u64>,
    pub estimated: bool,
    pub window: Option<u64>,
    pub calls: u64,
    pub has_compacted: bool,
    /// The last figure that was believed since the last compaction.
    measured: Option<u64>,
    /// The last figure before the last compaction.
    old_measured: Option<u64>,
    /// The time of that compaction, or of the start that followed it.
    compacted_at: u64,
    awaits_start: bool,
    /// The step from the estimate to the first figure.
    correction: i64,
}

impl UsageState {
    pub fn take(&mut self, moment: Moment, reported: ReportedUsage, now: u64) {
        if moment == Moment::Start && std::mem::take(&mut self.awaits_start) {
            self.compacted_at = now;
        }
        self.window = reported.window;
        self.calls += u64::from(moment == Moment::Answer);

        let is_old = |measured| now <= self.compacted_at + 10 && self.old_measured.is_some_and(|old| measured >= old);
        if let Some(measured) = reported.measured.filter(|measured| self.measured.is_some() || !is_old(*measured)) {
            if self.measured.is_none() {
                self.correction = measured as i64 - self.tokens.unwrap_or(0) as i64;
            }
            (self.tokens, self.measured, self.estimated) = (Some(measured), Some(measured), false);
        } else if reported.growth > 0 {
            (self.tokens, self.estimated) = (Some(self.tokens.unwrap_or(0) + reported.growth), true);
        }

        if moment == Moment::Compaction {
            let old_measured = self.measured.or(self.old_measured);
            *self =
                Self { has_compacted: true, old_measured, compacted_at: now, awaits_start: true, ..Self::default() };
        }
    }

    pub fn percent(&self) -> Option<u64> {
        Some(self.tokens? * 100 / self.window?)
    }

    /// A number whose differences are the growth of the context.
    pub fn size(&self) -> i64 {
        self.tokens.unwrap_or(0) as i64 - self.correction
    }
}
