//! Makes up a usage that puts a context into a named zone.

use crate::event::usage::{TokenCount, Window, WindowSource};
use crate::event::usage_state::UsageState;
use crate::rules::CurrentZone;
use crate::workspace::Workspace;

/// The window of a simulated context, where neither the config nor a live session has one.
const ASSUMED_WINDOW: u64 = 200_000;

/// The least usage with which a context is in the zone `name`. `known` is its usage so far, whose window is kept.
///
/// The name is looked up in the project's levels and then in the user's, by which the user's enforced docs go.
pub fn least_usage(name: &str, workspace: &Workspace, known: &UsageState) -> Result<UsageState, String> {
    let all = [&workspace.settings().zones, &workspace.user_layer.settings.zones];
    let found = all.into_iter().find_map(|zones| Some((zones, zones.place_of(name)?)));
    let (zones, place) = found.ok_or(format!("no zone is named `{name}`"))?;
    let mut empty = UsageState::default();
    empty.window = known.window.or(Some(Window { tokens: ASSUMED_WINDOW, source: WindowSource::Table }));
    let zone = CurrentZone::of(zones, &empty);
    let (level, window) = (&zone.levels[place], zone.usage.window.map_or(0, |window| window.tokens));
    let with = |tokens, calls, compacted| {
        let mut usage = empty;
        (usage.count, usage.calls, usage.compacted) = (Some(TokenCount { tokens, estimated: false }), calls, compacted);
        usage
    };
    let by_size = level.percent.map(|percent| (window * percent).div_ceil(100)).into_iter().chain(level.tokens).min();
    let candidates = [
        Some(with(0, 0, false)),
        by_size.map(|tokens| with(tokens, 0, false)),
        level.calls.map(|calls| with(0, calls, false)),
        Some(with(0, 0, true)),
    ];
    let is_in_zone = |usage: &UsageState| CurrentZone::of(zones, usage).place == place;
    candidates.into_iter().flatten().find(is_in_zone).ok_or(format!("no usage reaches the zone `{name}`"))
}
