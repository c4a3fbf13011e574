//! The two keys of a doc that depend on the context's usage: `zone` and `driftUnit: token`.

use super::levels::Levels;
use super::usage::UsageState;

/// Whether a doc with `zone: name` may be selected, which it may in that zone and in any worse one.
pub fn accepts(name: &str, levels: &Levels, usage: &UsageState) -> bool {
    levels.named(name).is_some_and(|zone| levels.zone(usage) >= zone)
}

/// A value of `driftUnit`. `Tool` stands for both units that are not tokens, since they inherit thresholds alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Tool,
    Token,
}

/// The unit and threshold that one place sets: a doc, `defaults.SOURCE`, or the top of the config.
#[derive(Clone, Copy, Default)]
pub struct Layer {
    pub unit: Option<Unit>,
    pub threshold: Option<i64>,
}

/// Returns the unit and threshold of a doc, from its own layer, its source's defaults and the global layer.
pub fn cascade(layers: [Layer; 3]) -> (Unit, Option<i64>) {
    let built_in = Layer { unit: Some(Unit::Tool), threshold: Some(4) };
    let layers = [&layers[..], &[built_in]].concat();
    let unit = |level: usize| layers[level..].iter().find_map(|layer| layer.unit).unwrap_or(Unit::Tool);
    (unit(0), (0..layers.len()).filter(|level| unit(*level) == unit(0)).find_map(|level| layers[level].threshold))
}

/// What a context remembers of one `smart` doc, in order to tell when it is due again.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Record {
    /// The context's size at the last delivery.
    delivered_at: Option<i64>,
    drift: i64,
}

impl Record {
    /// Counts one call, and returns whether it delivers the doc.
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
