//! Combines the usage that a harness reports with the windows that have been learned for its model.

use super::{PayloadDetails, ReportedUsage};
use crate::event::AgentId;
use crate::event::usage::{Usage, Window, WindowSource};
use crate::harness::Harness;
use crate::store::session::SessionFile;
use crate::store::windows::WindowCache;
use crate::workspace::Workspace;

/// The last reply takes a context past its window before it is compacted, by up to this percentage of the window.
const OVERSHOOT: u64 = 15;

/// Reads the usage of one event's context, and learns its window.
#[derive(Clone, Copy)]
pub struct UsageReader<'a> {
    pub harness: &'a dyn Harness,
    pub workspace: &'a Workspace,
    pub details: &'a PayloadDetails,
    pub session: &'a SessionFile,
}

impl UsageReader<'_> {
    /// The context's model. Not every payload names it, so it may be that of the context's last event.
    pub fn model(&self) -> Option<String> {
        let last = || Some(self.session.read().ok()?.models.remove(&self.details.agent)?.0);
        Some(self.details.model.clone()).filter(|model| !model.is_empty()).or_else(last)
    }

    /// Asks the harness's adapter for the usage. Each call reads the transcript anew.
    pub fn read_usage(&self) -> ReportedUsage {
        self.harness.read_usage(self.details, self.workspace)
    }

    /// The usage for the engine: what was reported, with the best known window and an estimate of the event's tokens.
    pub fn usage(&self, reported: &ReportedUsage) -> Usage {
        Usage {
            count: reported.count,
            window: self.window(reported),
            never_compacts: reported.never_compacts,
            growth: self.details.size.div_ceil(4) as u64,
            attended: reported.attended,
        }
    }

    /// Where this model's learned window is stored. `None` unless the window comes from the adapter's table: one from
    /// the harness's settings holds only under those settings.
    fn cache(&self, reported: &ReportedUsage) -> Option<WindowCache> {
        let window = reported
            .reported_window
            .filter(|_| reported.window.is_some_and(|window| window.source == WindowSource::Table))?;
        Some(WindowCache::of_model(self.workspace.state_dir(), self.harness.profile().id, &self.details.model, window))
    }

    /// Where the status line stores the window that it has worked out. That holds only for this session's main agent.
    pub fn shown(&self, reported: &ReportedUsage) -> Option<WindowCache> {
        self.cache(reported).filter(|_| self.details.agent == AgentId::Main).map(|cache| cache.in_session(self.session))
    }

    /// The best known window: the status line's, or else one learned from a compaction, or else the reported one.
    fn window(&self, reported: &ReportedUsage) -> Option<Window> {
        let seen = |cache: Option<WindowCache>| cache?.get();
        seen(self.shown(reported)).or_else(|| seen(self.cache(reported))).or(reported.window)
    }

    /// Learns the model's window from an automatic compaction. `reported` is the usage at which that began.
    pub fn learn_from_compaction(&self, reported: &ReportedUsage) -> std::io::Result<()> {
        let (Some(cache), Some(count), Some(table)) = (self.cache(reported), reported.count, reported.window) else {
            return Ok(());
        };
        // A session whose window the harness has moved says nothing about the next one.
        let is_moved =
            self.shown(reported).and_then(|shown| shown.get()).is_some_and(|shown| shown.tokens != table.tokens);
        if count.estimated || is_moved {
            return Ok(());
        }
        // A large tool result can set off a compaction early, so one below half of the table's window is ignored.
        match table.percent(count.tokens) {
            ..50 => Ok(()),
            percent if percent.abs_diff(100) <= OVERSHOOT => {
                cache.set(Window { source: WindowSource::Compaction, ..table })
            }
            _ => cache.set(Window { tokens: count.tokens, source: WindowSource::Compaction }),
        }
    }
}
