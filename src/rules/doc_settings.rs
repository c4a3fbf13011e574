//! The cascade: a doc's own setting, else its source's, else the global one, else the built-in one.

use crate::config::{Config, Source};
use crate::lang::category::Category;
use crate::lang::rule::{DocOptions, Enforce, Mode, PatternFilter, Unit};

pub const MODE: Mode = Mode::Smart;
pub const SKILL_MODE: Mode = Mode::Once;
pub const THRESHOLD: u64 = 4;
pub const TOKEN_THRESHOLD: u64 = 50_000;
pub const UNIT: Unit = Unit::Tool;

#[derive(Clone, Copy, Debug)]
pub struct DocSettings<'a> {
    pub mode: Mode,
    pub threshold: u64,
    pub unit: Unit,
    pub enforce: Enforce,
    pub category: Option<&'a Category>,
    pub response: Option<&'a PatternFilter>,
}

pub fn resolve<'a>(own: &'a DocOptions, source: Source, config: &'a Config) -> DocSettings<'a> {
    let Some(defaults) = config.defaults_of(source) else {
        let category = own.category.as_ref().or(config.defaults.session.category.as_ref().map(|written| &written.0));
        return DocSettings {
            mode: Mode::Dumb,
            threshold: THRESHOLD,
            unit: UNIT,
            enforce: Enforce::Off,
            category,
            response: None,
        };
    };
    let global_mode = if source == Source::Skill { SKILL_MODE } else { config.mode.unwrap_or(MODE) };
    let global_unit = config.default_drift_unit.unwrap_or(UNIT);
    let source_unit = defaults.drift_unit.unwrap_or(global_unit);
    let unit = own.unit.unwrap_or(source_unit);
    // A count of calls or turns is no sensible count of tokens, nor the other way round.
    let levels = [(defaults.threshold, source_unit), (config.default_threshold, global_unit)];
    let inherited = levels
        .into_iter()
        .find_map(|(count, of)| count.filter(|_| (of == Unit::Token) == (unit == Unit::Token)))
        .map(|count| count.0);
    let response = own.response.as_ref().or(defaults.response.as_ref().map(|written| &written.0));
    let enforce = own.enforce.or(defaults.enforce.map(|written| written.0));
    DocSettings {
        mode: own.mode.or(defaults.mode).unwrap_or(global_mode),
        threshold: own.threshold.or(inherited).unwrap_or(if unit == Unit::Token { TOKEN_THRESHOLD } else { THRESHOLD }),
        unit,
        // A call that has answered can no longer be refused.
        enforce: enforce.filter(|_| response.is_none()).unwrap_or(Enforce::Off),
        category: own.category.as_ref().or(defaults.category.as_ref().map(|written| &written.0)),
        response,
    }
}
