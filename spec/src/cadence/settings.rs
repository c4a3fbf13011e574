//! The cadence keys, and the cascade that gives each its value.

use crate::terms::{Enforce, Source};

/// A value of the key `mode`: a selected doc is due every time, once in a context, or after it has drifted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Dumb,
    Once,
    Smart,
}

/// A value of the key `driftUnit`, which says whether a doc's `threshold` counts calls, turns or tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Tool,
    Turn,
    Token,
}

/// The cadence keys of one doc, after the defaults have been applied.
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

/// Takes each setting from the doc, else from its source's defaults, else from the global or the built-in value. A
/// threshold is taken only from a place that agrees with the doc on whether the unit is `token`.
pub fn cascade(source: Source, own: Layer, defaults: Layer, global: Layer) -> Settings {
    let mode = if source == Source::Skill { Mode::Once } else { global.mode.unwrap_or(Mode::Smart) };
    let places = [own, defaults, global];
    let unit_at = |place: usize| places[place..].iter().find_map(|layer| layer.unit).unwrap_or(Unit::Tool);
    let in_tokens = |place| unit_at(place) == Unit::Token;
    let threshold = (0..3).filter(|&place| in_tokens(place) == in_tokens(0)).find_map(|place| places[place].threshold);
    Settings {
        mode: own.mode.or(defaults.mode).unwrap_or(mode),
        threshold: threshold.unwrap_or(if in_tokens(0) { 50_000 } else { 4 }),
        unit: unit_at(0),
        enforce: own.enforce.or(defaults.enforce).unwrap_or(Enforce::False),
    }
}
