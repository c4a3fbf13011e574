//! Compares zones over every sequence of usages and compactions, for reports, the gate and docs.

mod docs;
mod gate;
mod reports;

use ctxroute_spec::selection::RuleSet;
use ctxroute_spec::zones::config::Config as Zones;

/// Returns a rule set whose project has these `zones` and nothing else.
fn under(zones: Zones) -> RuleSet {
    let mut set = RuleSet::default();
    set.project.zones = zones;
    set
}

/// Puts `enabled: false` into the project's config.
pub fn disabled(mut set: RuleSet) -> RuleSet {
    set.project.enabled = Some(false);
    set
}
