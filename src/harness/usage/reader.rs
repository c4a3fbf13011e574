//! Puts together a context's usage from its harness, and from what earlier sessions have shown.

use super::{PayloadDetails, ReportedUsage};
use crate::event::AgentId;
use crate::event::usage::{Usage, Window, WindowSource};
use crate::harness::Harness;
use crate::store::session::SessionFile;
use crate::store::windows::WindowCache;
use crate::workspace::Workspace;

/// The last reply takes a context past the point of compaction, by up to this many percent of the window.
const OVERSHOOT: u64 = 15;

#[derive(Clone, Copy)]
pub struct UsageReader<'a> {
    pub harness: &'a dyn Harness,
    pub workspace: &'a Workspace,
    pub details: &'a PayloadDetails,
    pub session: &'a SessionFile,
}

impl UsageReader<'_> {
    pub fn read_usage(&self) -> ReportedUsage {
        self.harness.read_usage(self.details, self.workspace)
    }

    pub fn usage(&self, reported: &ReportedUsage) -> Usage {
        Usage {
            count: reported.count,
            window: self.window(reported),
            growth: self.details.size.div_ceil(4) as u64,
            attended: reported.attended,
        }
    }

    /// The record of this model. `None` if the user's settings say where it compacts, which holds for them alone.
    fn cache(&self, reported: &ReportedUsage) -> Option<WindowCache> {
        let window = reported
            .reported_window
            .filter(|_| reported.window.is_some_and(|window| window.source == WindowSource::Table))?;
        Some(WindowCache::of_model(self.workspace.state_dir(), self.harness.profile().id, &self.details.model, window))
    }

    /// The record of what the status line has shown, which is about the main agent.
    pub fn shown(&self, reported: &ReportedUsage) -> Option<WindowCache> {
        self.cache(reported).filter(|_| self.details.agent == AgentId::Main).map(|cache| cache.in_session(self.session))
    }

    fn window(&self, reported: &ReportedUsage) -> Option<Window> {
        let seen = |cache: Option<WindowCache>| cache?.get();
        seen(self.shown(reported)).or_else(|| seen(self.cache(reported))).or(reported.window)
    }

    /// Notes where an automatic compaction began. `sighting` is from the last event before it.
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
        // A large tool result can set off a compaction well before the point, but not from half of it.
        match table.percent(count.tokens) {
            ..50 => Ok(()),
            percent if percent.abs_diff(100) <= OVERSHOOT => {
                cache.set(Window { source: WindowSource::Compaction, ..table })
            }
            _ => cache.set(Window { tokens: count.tokens, source: WindowSource::Compaction }),
        }
    }
}
