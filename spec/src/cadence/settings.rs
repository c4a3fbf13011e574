//! The cadence keys, and the cascade that gives each its value.

use crate::terms::{Enforce, Source};

/// A value of the key `mode`: a selected doc is due every time, once in a context, or after it has drifted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Dumb,
    Once,
    Smart,
}

/// A value of `driftUnit`. The unit `token` needs the context's usage, so `zones::docs` defines it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Tool,
    Turn,
}

/// The cadence keys of one doc, with every default filled in.
#[derive(Clone, Copy)]
pub struct Settings {
    pub mode: Mode,
    pub threshold: u32,
    pub unit: Unit,
    pub enforce: Enforce,
}

/// The cadence keys that one place sets: a doc, `defaults.SOURCE`, or the top of the config.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Layer {
    pub mode: Option<Mode>,
    pub threshold: Option<u32>,
    pub unit: Option<Unit>,
    pub enforce: Option<Enforce>,
}

impl Layer {
    pub const NONE: Self = Self { mode: None, threshold: None, unit: None, enforce: None };

    /// Merges this layer of one config over the same layer of another.
    pub fn over(self, under: Self) -> Self {
        Self {
            mode: self.mode.or(under.mode),
            threshold: self.threshold.or(under.threshold),
            unit: self.unit.or(under.unit),
            enforce: self.enforce.or(under.enforce),
        }
    }
}

/// Takes each setting from the doc, else from its source's defaults, else from the global or the built-in value.
pub fn cascade(source: Source, own: Layer, defaults: Layer, global: Layer) -> Settings {
    let mode = if source == Source::Skill { Mode::Once } else { global.mode.unwrap_or(Mode::Smart) };
    Settings {
        mode: own.mode.or(defaults.mode).unwrap_or(mode),
        threshold: own.threshold.or(defaults.threshold).or(global.threshold).unwrap_or(4),
        unit: own.unit.or(defaults.unit).or(global.unit).unwrap_or(Unit::Tool),
        enforce: own.enforce.or(defaults.enforce).unwrap_or(Enforce::False),
    }
}
