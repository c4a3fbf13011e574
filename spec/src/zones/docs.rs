//! `zone` and `driftUnit: token` of `LANGUAGE.md`, for one `smart` doc.

use super::levels::Levels;
use super::usage::UsageState;

/// Whether `zone: name` accepts.
pub fn accepts(name: &str, levels: &Levels, usage: &UsageState) -> bool {
    levels.named(name).is_some_and(|zone| levels.zone(usage) >= zone)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Tool,
    Token,
}

/// What one level of the cascade sets.
#[derive(Clone, Copy, Default)]
pub struct Layer {
    pub unit: Option<Unit>,
    pub threshold: Option<i64>,
}

/// The unit and threshold of a doc, from its own layer, its source's defaults and the global layer.
pub fn cascade(layers: [Layer; 3]) -> (Unit, Option<i64>) {
    let built_in = Layer { unit: Some(Unit::Tool), threshold: Some(4) };
    let layers = [&layers[..], &[built_in]].concat();
    let unit = |level: usize| layers[level..].iter().find_map(|layer| layer.unit).unwrap_or(Unit::Tool);
    (unit(0), (0..layers.len()).filter(|level| unit(*level) == unit(0)).find_map(|level| layers[level].threshold))
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Record {
    /// The context's size at the last delivery.
    delivered_at: Option<i64>,
    drift: i64,
}

impl Record {
    /// Whether a call delivers the doc.
    pub fn call(&mut self, selects: bool, unit: Unit, threshold: i64, usage: &UsageState) -> bool {
        let distance = |then| if unit == Unit::Token { usage.size() - then } else { self.drift };
        let is_due = selects && self.delivered_at.is_none_or(|then| distance(then) >= threshold);
        self.drift = if selects || unit == Unit::Token { 0 } else { self.drift + 1 };
        if is_due {
            self.delivered_at = Some(usage.size());
        }
        is_due
    }
}
