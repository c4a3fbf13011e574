//! Puts together a context's usage from its harness, the config, and what earlier sessions have shown.

use super::{Clues, Sighting};
use crate::event::usage::{Usage, Window, WindowSource};
use crate::harness::Harness;
use crate::store::session::SessionFile;
use crate::store::windows::Learned;
use crate::workspace::Workspace;

/// The last reply takes a context past the point of compaction, by up to this many percent of the window.
const OVERSHOOT: u64 = 15;

#[derive(Clone, Copy)]
pub struct Gauge<'a> {
    pub harness: &'a dyn Harness,
    pub workspace: &'a Workspace,
    pub clues: &'a Clues,
    pub session: &'a SessionFile,
}

impl Gauge<'_> {
    pub fn sight(&self) -> Sighting {
        self.harness.sight(self.clues, self.workspace)
    }

    pub fn usage(&self, sighting: &Sighting) -> Usage {
        Usage {
            figure: sighting.figure,
            window: self.window(sighting),
            growth: self.clues.size.div_ceil(4) as u64,
            attended: sighting.attended,
        }
    }

    /// The record of this model. `None` if the user's settings say where it compacts, which holds for them alone.
    fn learned(&self, sighting: &Sighting) -> Option<Learned> {
        let reported = sighting
            .reported_window
            .filter(|_| sighting.window.is_some_and(|window| window.source == WindowSource::Table))?;
        Some(Learned::of_model(self.workspace.state_dir(), self.harness.profile().id, &self.clues.model, reported))
    }

    /// The record of what the status line has shown, which is about the main agent.
    pub fn shown(&self, sighting: &Sighting) -> Option<Learned> {
        self.learned(sighting).filter(|_| self.clues.agent.is_none()).map(|learned| learned.in_session(self.session))
    }

    fn window(&self, sighting: &Sighting) -> Option<Window> {
        let declared = self
            .workspace
            .config()
            .zones
            .window
            .map(|tokens| Window { tokens: tokens.0, source: WindowSource::Config });
        declared.or_else(|| self.shown(sighting)?.get()).or_else(|| self.learned(sighting)?.get()).or(sighting.window)
    }

    /// Notes where an automatic compaction began. `sighting` is from the last event before it.
    pub fn learn_from_compaction(&self, sighting: &Sighting) -> std::io::Result<()> {
        let (Some(learned), Some(figure), Some(table)) = (self.learned(sighting), sighting.figure, sighting.window)
        else {
            return Ok(());
        };
        // A session whose window the harness has moved says nothing about the next one.
        let is_moved =
            self.shown(sighting).and_then(|shown| shown.get()).is_some_and(|shown| shown.tokens != table.tokens);
        if figure.estimated || is_moved {
            return Ok(());
        }
        // A large tool result can set off a compaction well before the point, but not from half of it.
        match table.percent(figure.tokens) {
            ..50 => Ok(()),
            percent if percent.abs_diff(100) <= OVERSHOOT => {
                learned.set(Window { source: WindowSource::Compaction, ..table })
            }
            _ => learned.set(Window { tokens: figure.tokens, source: WindowSource::Compaction }),
        }
    }
}
