//! The settings that each source gives its docs: the source's own default, else the global one, else the built-in one.

use super::{Config, FilterMode, Source, SourceDefaults};
use crate::lang::category::Category;
use crate::lang::rule::{Enforce, Filters, Mode, PatternFilter, Unit};

pub const MODE: Mode = Mode::Smart;
pub const SKILL_MODE: Mode = Mode::Once;
pub const THRESHOLD: u64 = 4;
pub const TOKEN_THRESHOLD: u64 = 50_000;
pub const UNIT: Unit = Unit::Tool;

/// The settings of every source, in the order of [`Source`].
#[derive(Clone, Debug)]
pub struct Sources([SourceSettings; 5]);

/// The values that a doc of one source has for the keys that its header leaves out.
#[derive(Clone, Debug)]
pub struct SourceSettings {
    pub mode: Mode,
    pub unit: Unit,
    /// The threshold of a doc whose unit is calls or turns.
    pub threshold: u64,
    /// The threshold of a doc whose unit is tokens.
    pub token_threshold: u64,
    pub enforce: Enforce,
    pub category: Option<Category>,
    pub response: Option<PatternFilter>,
    /// The `scope`, `exclude` and `keys` of the triggers that test patterns.
    pub filters: Filters,
    pub targets: TargetFilter,
}

/// `filterMode` and `filterList`, which drop a source's docs on calls of the listed tools, or on all other calls.
#[derive(Clone, Debug)]
pub struct TargetFilter {
    pub mode: FilterMode,
    /// Names of tools, names of MCP servers, or `*`.
    pub list: Vec<String>,
}

impl Sources {
    pub fn of(config: &Config, targets: &TargetFilter) -> Self {
        let (all, mode) = (&config.defaults, config.mode.unwrap_or(MODE));
        // A session doc comes at every start, and takes nothing from the config but a category.
        let session = SourceDefaults { category: all.session.category.clone(), ..SourceDefaults::default() };
        let sources =
            [(&all.file, mode), (&all.tool, mode), (&all.mcp, mode), (&all.skill, SKILL_MODE), (&session, Mode::Dumb)];
        Self(sources.map(|(own, mode)| resolve(own.clone(), mode, targets, config)))
    }

    pub fn get(&self, source: Source) -> &SourceSettings {
        &self.0[source as usize]
    }
}

fn resolve(own: SourceDefaults, global_mode: Mode, global_targets: &TargetFilter, config: &Config) -> SourceSettings {
    let global_unit = config.default_drift_unit.unwrap_or(UNIT);
    let unit = own.drift_unit.unwrap_or(global_unit);
    // A threshold in calls or turns makes no sense in tokens, nor the other way round, so a threshold applies only to
    // the kind of unit that it was written for.
    let threshold = |in_tokens: bool| {
        let written = [(own.threshold, unit), (config.default_threshold, global_unit)];
        written.into_iter().find_map(|(count, unit)| Some(count.filter(|_| (unit == Unit::Token) == in_tokens)?.0))
    };
    SourceSettings {
        mode: own.mode.unwrap_or(global_mode),
        unit,
        threshold: threshold(false).unwrap_or(THRESHOLD),
        token_threshold: threshold(true).unwrap_or(TOKEN_THRESHOLD),
        enforce: own.enforce.map_or(Enforce::Off, |written| written.0),
        category: own.category.map(|written| written.0),
        response: own.response.map(|written| written.0),
        filters: Filters {
            filter: PatternFilter { scope: own.scope.0.0, exclude: own.exclude.0 },
            keys: own.keys.map(|written| written.0),
        },
        targets: own
            .filter_mode
            .map_or_else(|| global_targets.clone(), |mode| TargetFilter { mode, list: own.filter_list.0 }),
    }
}
