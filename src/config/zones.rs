//! `zones`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Count;
use super::types::{Listed, Ranged};

/// A usable window over this belongs to a model with a million tokens.
const LARGE_WINDOW: u64 = 300_000;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Zones {
    /// When, and to whom, the zone is reported.
    pub report: Option<Report>,
    /// From the mildest to the worst.
    pub levels: Option<Listed<Level>>,
    /// Another tool's levels, used if `levels` is not given.
    pub preset: Option<Preset>,
    /// The usable window in tokens, whatever the harness says.
    pub window: Option<Count>,
    /// Within how many points of the next level the model is warned. 0 is never.
    pub approach: Option<Ranged<0, 100>>,
    /// The figures in a report.
    pub figures: Option<Listed<Shown>>,
    /// Report on every call, and ask the agent to repeat the reading.
    pub debug: bool,
    /// The zone that a context is in, at least, once it has been compacted.
    pub after_compaction: Option<String>,
}

/// It is reached by any of `percent`, `tokens` and `calls`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub name: String,
    /// Of the usable window.
    pub percent: Option<Ranged<1, 100>>,
    pub tokens: Option<Count>,
    /// Completed tool calls.
    pub calls: Option<Count>,
    /// What the report tells the agent to do.
    pub message: Option<String>,
    /// Refuse writes and new subagents from this level on.
    pub gate: Option<Gate>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// How many of them pass first.
    pub grace: Option<Ranged<0, { u32::MAX as u64 }>>,
    /// Refuse also when nobody attends and there has been no compaction.
    pub unattended: bool,
}

words! {
    Report {
        Crossing = "crossing",
        Always = "always",
        Operator = "operator",
        Off = "off",
    }
}

words! {
    Preset {
        ContextBrake = "context-brake",
        PfHandoff = "pf-handoff",
        ContextGuard = "context-guard",
    }
}

words! {
    Shown {
        Percent = "percent",
        Tokens = "tokens",
        Window = "window",
    }
}

impl Zones {
    /// Every zone from the mildest on. The first lies below all thresholds, and has none.
    pub fn all_levels(&self, window: Option<u64>) -> Vec<Level> {
        let named = |name: &str| Level { name: name.into(), ..Level::default() };
        let at = |name, percent| Level { percent: Some(Ranged(percent)), ..named(name) };
        let colours = |yellow, red, critical| {
            vec![named("green"), at("yellow", yellow), at("red", red), at("critical", critical)]
        };
        match (&self.levels, self.preset) {
            (Some(levels), _) => std::iter::once(named("green")).chain(levels.0.iter().cloned()).collect(),
            (None, None | Some(Preset::PfHandoff)) => colours(60, 80, 90),
            (None, Some(Preset::ContextBrake)) => colours(50, 66, 75),
            (None, Some(Preset::ContextGuard)) => {
                let (acceptable, dumb) =
                    if window > Some(LARGE_WINDOW) { (128_000, 250_000) } else { (100_000, 150_000) };
                // That tool's zones begin past their figures, not at them.
                let past = |name, percent: u64, tokens: u64| Level {
                    tokens: Some(Ranged(tokens + 1)),
                    ..at(name, percent + 1)
                };
                vec![named("smart"), past("acceptable", 50, acceptable), past("dumb", 75, dumb)]
            }
        }
    }

    /// The place of a zone on the ladder.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.all_levels(None).iter().position(|level| level.name.eq_ignore_ascii_case(name))
    }
}
