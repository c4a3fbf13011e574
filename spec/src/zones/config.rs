//! The `zones` key of a config, and the levels and window that follow from it.

use super::docs;
use super::levels::{Level, Levels};
use super::reports::Mode;
use super::usage::UsageState;

/// The `zones` key of one root as it is written, or of two merged. `approach`, `figures` and `debug` are left out.
#[derive(Clone, Default, PartialEq)]
pub struct Config {
    pub levels: Option<Vec<Level>>,
    pub preset: Option<&'static str>,
    pub window: Option<u64>,
    pub after_compaction: Option<&'static str>,
    pub report: Option<Mode>,
}

impl Config {
    /// Merges this config over another one. `levels` is a list, so it replaces the other's as a whole.
    pub fn over(&self, under: &Self) -> Self {
        Self {
            levels: self.levels.clone().or(under.levels.clone()),
            preset: self.preset.or(under.preset),
            window: self.window.or(under.window),
            after_compaction: self.after_compaction.or(under.after_compaction),
            report: self.report.or(under.report),
        }
    }

    /// Returns the window in force: `zones.window`, else the one that the harness reports.
    pub fn window(&self, reported: Option<u64>) -> Option<u64> {
        self.window.or(reported)
    }

    /// Returns the levels in force: `levels`, else the preset's, else the default ones. A preset can depend on the
    /// window, so this takes the one that the harness reports.
    pub fn levels(&self, reported: Option<u64>) -> Levels {
        let preset = || Levels::preset(self.preset?, self.window(reported));
        let levels = self.levels.clone().map(Levels::of).or_else(preset).unwrap_or_default();
        Levels { after_compaction: self.after_compaction, ..levels }
    }

    /// Whether a doc with `zone: name` may be selected under this config. `usage` has the harness's window.
    pub fn accepts(&self, name: &str, usage: &UsageState) -> bool {
        docs::accepts(name, &self.levels(usage.window), &usage.within(self.window(usage.window)))
    }
}
