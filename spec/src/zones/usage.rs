//! Usage, as `docs/zones.md` describes it: how many tokens a context holds, measured or estimated.

use super::Moment;

/// What the harness reports of a context at one event.
#[derive(Clone, Copy)]
pub struct ReportedUsage {
    /// The measured usage in tokens, if the harness gives it.
    pub measured: Option<u64>,
    /// The usable window: the usage at which the harness compacts the context.
    pub window: Option<u64>,
    /// The size in tokens of the event's prompt or answer, which an estimate adds when nothing is measured.
    pub growth: u64,
    /// Whether a person can see notices.
    pub attended: bool,
}

/// What is known of one context's usage after the events so far.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct UsageState {
    /// The usage, or `None` while it is unknown.
    pub tokens: Option<u64>,
    pub estimated: bool,
    pub window: Option<u64>,
    pub calls: u64,
    pub has_compacted: bool,
    /// The last measurement that was believed since the last compaction.
    measured: Option<u64>,
    /// The last measurement before the last compaction. It is kept because the harness may report it again.
    old_measured: Option<u64>,
    /// The time of the last compaction, or of the start that followed it.
    compacted_at: u64,
    awaits_start: bool,
    /// The step from the estimate to the first measurement, which does not count as growth.
    correction: i64,
}

impl UsageState {
    /// Takes in what the harness reports at one event. `now` is in seconds.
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

    /// Returns the same usage in another window.
    pub fn within(&self, window: Option<u64>) -> Self {
        Self { window, ..self.clone() }
    }

    pub fn percent(&self) -> Option<u64> {
        Some(self.tokens? * 100 / self.window?)
    }

    /// Returns a number whose differences are the growth of the context.
    pub fn size(&self) -> i64 {
        self.tokens.unwrap_or(0) as i64 - self.correction
    }
}
