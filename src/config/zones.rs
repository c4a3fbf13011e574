//! The config's `zones` key, and the settings that it resolves to.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Count;
use super::types::{Listed, Ranged};
use crate::words::Word;

/// The default of `approach`, in percent of the window.
pub const APPROACH: u64 = 5;
/// The default of a gate's `grace`.
pub const GRACE: u64 = 20;
/// A window over this size belongs to a model with a million tokens.
const LARGE_WINDOW: u64 = 300_000;

/// Tells the agent and the user how full a context is. Its zone is the highest level that it has reached.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Zones {
    /// When, and to whom, the zone is reported.
    pub report: Option<Report>,
    /// The levels, from the lowest to the highest. Below the first, the zone is `green`.
    pub levels: Option<Listed<Level>>,
    /// Another tool's levels, used if `levels` is not given.
    pub preset: Option<Preset>,
    /// The usage, in tokens, at which the context is compacted. It replaces the window that the harness reports.
    pub window: Option<Count>,
    /// The model is warned once this many more percent of the window would reach the next level. 0 turns that off.
    pub approach: Option<Ranged<0, 100>>,
    /// Which numbers a report includes.
    pub figures: Option<Listed<Shown>>,
    /// Report after every call, and ask the agent to repeat the usage.
    pub debug: bool,
    /// The zone that a context is in, at least, once it has been compacted.
    pub after_compaction: Option<String>,
}

/// A threshold of usage. A context reaches it by any one of `percent`, `tokens` and `calls`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Level {
    /// The name of the zone that starts at this level.
    pub name: String,
    /// The usage that reaches this level, in percent of the window.
    pub percent: Option<Ranged<1, 100>>,
    /// The usage that reaches this level, in tokens.
    pub tokens: Option<Count>,
    /// The number of completed tool calls that reaches this level.
    pub calls: Option<Count>,
    /// What the report tells the agent to do.
    pub message: Option<String>,
    /// Refuse writes and new subagents from this level on.
    pub gate: Option<Gate>,
}

/// Refuses writes and new subagents once its level is reached. Reads and shell commands still pass.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// How many writes and new subagents pass before the gate refuses any.
    pub grace: Option<Ranged<0, { u32::MAX as u64 }>>,
    /// Refuse also in a run that nobody attends. Otherwise the gate acts there only after a compaction.
    pub unattended: bool,
}

words! {
    /// `crossing` tells the model and the user when a higher zone is entered. `always` also tells the model after every
    /// call. `operator` tells only the user, unless nobody attends. `off` tells nobody.
    Report {
        Crossing = "crossing",
        Always = "always",
        Operator = "operator",
        Off = "off",
    }
}

words! {
    /// A set of levels that matches those of another tool.
    Preset {
        ContextBrake = "context-brake",
        PfHandoff = "pf-handoff",
        ContextGuard = "context-guard",
    }
}

words! {
    /// A number that a report can include: the usage in `percent`, the usage in `tokens`, or the `window`.
    Shown {
        Percent = "percent",
        Tokens = "tokens",
        Window = "window",
    }
}

/// What `zones` resolves to.
#[derive(Clone, Debug)]
pub struct ZoneSettings {
    pub report: Report,
    levels: Vec<LevelSettings>,
    /// The same levels with other thresholds, where a preset has those for a window over [`LARGE_WINDOW`].
    large_window_levels: Option<Vec<LevelSettings>>,
    /// The configured window, which replaces the one that the harness reports.
    pub window: Option<u64>,
    pub approach: u64,
    pub shown: Vec<Shown>,
    pub debug: bool,
    pub after_compaction: Option<String>,
}

/// What one level resolves to. A threshold that it does not have is never reached.
#[derive(Clone, Debug, Default)]
pub struct LevelSettings {
    pub name: String,
    pub percent: Option<u64>,
    pub tokens: Option<u64>,
    pub calls: Option<u64>,
    pub message: Option<String>,
    pub gate: Option<GateSettings>,
}

/// What a level's `gate` resolves to.
#[derive(Clone, Copy, Debug)]
pub struct GateSettings {
    pub grace: u64,
    pub unattended: bool,
}

impl Zones {
    pub fn into_settings(self) -> ZoneSettings {
        let named = |name: &str| LevelSettings { name: name.into(), ..LevelSettings::default() };
        let at = |name, percent| LevelSettings { percent: Some(percent), ..named(name) };
        let colours = |yellow, red, critical| {
            vec![named("green"), at("yellow", yellow), at("red", red), at("critical", critical)]
        };
        // The zones of context-guard begin past their thresholds, not at them.
        let past =
            |name, percent: u64, tokens: u64| LevelSettings { tokens: Some(tokens + 1), ..at(name, percent + 1) };
        let guard = |acceptable, dumb| vec![named("smart"), past("acceptable", 50, acceptable), past("dumb", 75, dumb)];
        let (levels, large_window_levels) = match (self.levels, self.preset) {
            (Some(own), _) => {
                ([named("green")].into_iter().chain(own.0.into_iter().map(Level::into_settings)).collect(), None)
            }
            (None, None | Some(Preset::PfHandoff)) => (colours(60, 80, 90), None),
            (None, Some(Preset::ContextBrake)) => (colours(50, 66, 75), None),
            (None, Some(Preset::ContextGuard)) => (guard(100_000, 150_000), Some(guard(128_000, 250_000))),
        };
        ZoneSettings {
            report: self.report.unwrap_or(Report::Crossing),
            levels,
            large_window_levels,
            window: self.window.map(|tokens| tokens.0),
            approach: self.approach.map_or(APPROACH, |points| points.0),
            shown: self.figures.map_or_else(|| Shown::ALL.to_vec(), |shown| shown.0),
            debug: self.debug,
            after_compaction: self.after_compaction,
        }
    }
}

impl Level {
    fn into_settings(self) -> LevelSettings {
        let gate =
            |gate: Gate| GateSettings { grace: gate.grace.map_or(GRACE, |calls| calls.0), unattended: gate.unattended };
        LevelSettings {
            name: self.name,
            percent: self.percent.map(|percent| percent.0),
            tokens: self.tokens.map(|tokens| tokens.0),
            calls: self.calls.map(|calls| calls.0),
            message: self.message,
            gate: self.gate.map(gate),
        }
    }
}

impl ZoneSettings {
    /// The levels for a window of this many tokens, from the lowest to the highest. The first has no threshold.
    pub fn levels(&self, window: Option<u64>) -> &[LevelSettings] {
        self.large_window_levels.as_ref().filter(|_| window > Some(LARGE_WINDOW)).unwrap_or(&self.levels)
    }

    /// The index of the level that has this name, in any letter case.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.levels.iter().position(|level| level.name.eq_ignore_ascii_case(name))
    }
}
