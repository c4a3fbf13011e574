//! Turns another tool's thresholds into our `zones.levels`.

use serde_json::{Value as Json, json};

use crate::config::zones::{Preset, Zones};

/// How an old tool's threshold relates to one of our levels.
#[derive(Clone, Copy)]
pub enum Bound {
    /// The level begins at this percentage.
    From,
    /// The zone below ends with this percentage, so the level begins one higher.
    Past,
    /// The zone below ends with this number of calls, so the level begins one higher.
    PastCalls,
}

/// An old tool's default levels, overridden by the thresholds in its config.
pub struct Levels {
    preset: Preset,
    defaults: Vec<Json>,
    levels: Vec<Json>,
    /// The keys of the old config that set a threshold, for notes to name.
    pub keys: Vec<String>,
}

impl Levels {
    pub fn new(preset: Preset) -> Self {
        let zones = Zones { preset: Some(preset), ..Zones::default() }.into_settings();
        let levels = zones.levels(None)[1..].iter().map(|it| json!({"name": it.name, "percent": it.percent}));
        let levels: Vec<_> = levels.collect();
        Self { preset, defaults: levels.clone(), levels, keys: Vec::new() }
    }

    /// Sets a threshold of the level at index `level` from the old config's `key`. An error says why `value` is
    /// invalid.
    pub fn set(&mut self, key: &str, level: usize, bound: Bound, value: &Json) -> Result<(), String> {
        let (field, past, most) = match bound {
            Bound::From => ("percent", 0, 100),
            Bound::Past => ("percent", 1, 100),
            Bound::PastCalls => ("calls", 1, 1_000_000),
        };
        let (least, most) = (1 - past, most - past);
        let number = value.as_f64().filter(|it| it.fract() == 0.0 && (f64::from(least)..=f64::from(most)).contains(it));
        let number =
            number.ok_or_else(|| format!("expected a whole number from {least} to {most}, found `{value}`"))?;
        self.levels[level][field] = json!(number as i32 + past);
        self.keys.push(key.to_owned());
        Ok(())
    }

    /// Sets the percentage at which each level begins, from a list. If one is invalid, `keys` is left empty, so that
    /// none is carried over.
    pub fn set_all(&mut self, key: &str, value: &Json) -> Result<(), String> {
        let percents = value.as_array().filter(|percents| percents.len() == self.levels.len());
        let percents = percents.ok_or_else(|| format!("expected {} numbers, found `{value}`", self.levels.len()))?;
        let set = percents.iter().enumerate().try_for_each(|(level, it)| self.set(key, level, Bound::From, it));
        self.keys.truncate(usize::from(set.is_ok()));
        set
    }

    /// The key under `zones` that expresses these levels, and its value.
    pub fn setting(&self) -> Result<(&'static str, Json), &'static str> {
        let rises = |field: &str| self.levels.iter().filter_map(|level| level[field].as_u64()).is_sorted();
        match self.preset {
            _ if !rises("percent") || !rises("calls") => Err("the thresholds do not rise"),
            // Keep this preset if nothing differs: it also has token limits that depend on the window, which `levels`
            // cannot express.
            Preset::ContextGuard if self.levels == self.defaults => Ok(("preset", json!(self.preset))),
            _ => Ok(("levels", json!(self.levels))),
        }
    }
}
