//! The section "Levels" of `docs/zones.md`: which zone a context is in, and which level it nears.

use super::gate::Gate;
use super::usage::UsageState;

/// A configured threshold. A context reaches it by any one of `percent`, `tokens` and `calls`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Level {
    pub name: &'static str,
    pub percent: Option<u64>,
    pub tokens: Option<u64>,
    pub calls: Option<u64>,
    pub gate: Option<Gate>,
}

impl Level {
    pub fn at(name: &'static str, percent: u64) -> Self {
        Self { name, percent: Some(percent), ..Self::default() }
    }

    /// Whether the context would reach this level with `more` percent of its window added.
    fn is_reached(&self, usage: &UsageState, more: u64) -> bool {
        let reaches = |have: Option<u64>, need: Option<u64>| have.zip(need).is_some_and(|(have, need)| have >= need);
        reaches(usage.percent().map(|percent| percent + more), self.percent)
            || reaches(usage.tokens.map(|tokens| tokens + usage.window.unwrap_or(0) * more / 100), self.tokens)
            || reaches(Some(usage.calls), self.calls)
    }
}

/// The levels in force, lowest first. A zone is a number: 0 lies below the first level, and `n` starts at the `n`th.
#[derive(Clone)]
pub struct Levels {
    /// The name of zone 0.
    pub lowest: &'static str,
    pub list: Vec<Level>,
    pub approach: u64,
    pub after_compaction: Option<&'static str>,
}

impl Default for Levels {
    fn default() -> Self {
        Self::colours([60, 80, 90])
    }
}

impl Levels {
    pub fn of(list: impl Into<Vec<Level>>) -> Self {
        Self { lowest: "green", list: list.into(), approach: 5, after_compaction: None }
    }

    fn colours([yellow, red, critical]: [u64; 3]) -> Self {
        Self::of([Level::at("yellow", yellow), Level::at("red", red), Level::at("critical", critical)])
    }

    pub fn preset(name: &str, window: Option<u64>) -> Option<Self> {
        let past = |name, percent: u64, tokens: u64| Level { tokens: Some(tokens + 1), ..Level::at(name, percent + 1) };
        let [acceptable, dumb] = if window > Some(300_000) { [128_000, 250_000] } else { [100_000, 150_000] };
        let guard = [past("acceptable", 50, acceptable), past("dumb", 75, dumb)];
        match name {
            "pf-handoff" => Some(Self::colours([60, 80, 90])),
            "context-brake" => Some(Self::colours([50, 66, 75])),
            "context-guard" => Some(Self { lowest: "smart", ..Self::of(guard) }),
            _ => None,
        }
    }

    pub fn name(&self, zone: usize) -> &'static str {
        if zone == 0 { self.lowest } else { self.list[zone - 1].name }
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        (0..=self.list.len()).find(|zone| self.name(*zone) == name)
    }

    pub fn zone(&self, usage: &UsageState) -> usize {
        let reached = self.list.iter().rposition(|level| level.is_reached(usage, 0)).map_or(0, |index| index + 1);
        let least = self.after_compaction.filter(|_| usage.has_compacted).and_then(|name| self.named(name));
        reached.max(least.unwrap_or(0))
    }

    pub fn nears_next(&self, usage: &UsageState) -> bool {
        self.list.get(self.zone(usage)).is_some_and(|next| next.is_reached(usage, self.approach))
    }

    /// Returns the gate of the highest level that has been reached and has one.
    pub fn gate(&self, usage: &UsageState) -> Option<Gate> {
        self.list[..self.zone(usage)].iter().rev().find_map(|level| level.gate)
    }
}
