//! The settings of one doc: what its header says, else what the settings give its source.

use crate::config::{Settings, Source};
use crate::lang::category::Category;
use crate::lang::rule::{DocOptions, Enforce, Mode, PatternFilter, Unit};

/// A doc's [`DocOptions`], with the defaults of its source filled in.
#[derive(Clone, Copy, Debug)]
pub struct DocSettings<'a> {
    pub mode: Mode,
    pub threshold: u64,
    pub unit: Unit,
    pub enforce: Enforce,
    pub category: Option<&'a Category>,
    pub response: Option<&'a PatternFilter>,
}

pub fn resolve<'a>(own: &'a DocOptions, source: Source, settings: &'a Settings) -> DocSettings<'a> {
    let source = settings.of_source(source);
    let (unit, response) = (own.unit.unwrap_or(source.unit), own.response.as_ref().or(source.response.as_ref()));
    DocSettings {
        mode: own.mode.unwrap_or(source.mode),
        threshold: own.threshold.unwrap_or(if unit == Unit::Token { source.token_threshold } else { source.threshold }),
        unit,
        // A call that has answered can no longer be refused.
        enforce: if response.is_some() || own.ok.is_some() {
            Enforce::Off
        } else {
            own.enforce.unwrap_or(source.enforce)
        },
        category: own.category.as_ref().or(source.category.as_ref()),
        response,
    }
}
