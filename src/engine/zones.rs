//! Which zone a context is in, and who is told of it.

use serde::{Deserialize, Serialize};

use crate::config::zones::{LevelSettings, Report, Shown, ZoneSettings};
use crate::event::EventKind;
use crate::event::usage_state::UsageState;
use crate::text::thousands;

const VOID: &str = "[ctxroute] The context was compacted, so earlier zone lines are void.";
const REPEAT: &str = " End your reply with this reading.";
/// For the worst zone, the one before it, and any other past the first.
const ADVICE: [&str; 3] = [
    "Compaction is imminent. Write down the state and the next step now, and start nothing new.",
    "Finish the current step, write down what must not be lost, and start nothing large.",
    "Keep reads and outputs small, and plan for a good stopping point.",
];

/// Where a context stands. The rules of docs can ask about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CurrentZone {
    /// The zone's place on the ladder.
    pub zone: usize,
    pub tokens: u64,
}

/// What has been said in one context.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReportedZones {
    /// The worst zone that has been reported.
    zone: usize,
    /// The worst zone that the model has been warned of.
    nearing: usize,
    /// Whether the model holds a line that a compaction would make wrong.
    has_line: bool,
    owes_void: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ZoneReport {
    pub to_model: Vec<String>,
    pub to_user: Option<String>,
    /// The line that the model would have had, for the user to pass on.
    pub withheld: Option<String>,
}

pub struct Audience {
    pub attended: bool,
    /// Whether the context is one that a person sees, and can resume.
    pub has_user: bool,
    /// What the user starts a command with.
    pub sigil: char,
    /// In the place of the zone's own.
    pub advice: Option<String>,
}

pub fn all_levels<'a>(zones: &'a ZoneSettings, usage: &UsageState) -> &'a [LevelSettings] {
    zones.levels(usage.window.map(|window| window.tokens))
}

/// Whether a level is reached, or would be with `margin` more points of the window.
fn reaches(level: &LevelSettings, usage: &UsageState, margin: u64) -> bool {
    let more_tokens = usage.window.map_or(0, |window| window.tokens * margin / 100);
    level.percent.zip(usage.percent()).is_some_and(|(wanted, percent)| percent + margin >= wanted)
        || level.tokens.zip(usage.tokens()).is_some_and(|(wanted, tokens)| tokens + more_tokens >= wanted)
        || level.calls.is_some_and(|wanted| usage.calls >= wanted)
}

pub fn current(zones: &ZoneSettings, usage: &UsageState) -> CurrentZone {
    let reached = all_levels(zones, usage).iter().rposition(|level| reaches(level, usage, 0));
    let held = zones.after_compaction.as_ref().filter(|_| usage.compacted).and_then(|name| zones.place_of(name));
    CurrentZone { zone: reached.max(held).unwrap_or(0), tokens: usage.tokens().unwrap_or(0) }
}

/// `62% used, 228k of 367k tokens`, or as much of it as is wanted and known.
pub fn figures(zones: &ZoneSettings, usage: &UsageState) -> String {
    let Some(count) = usage.count else { return "usage unknown".into() };
    let wants = |shown| zones.shown.contains(&shown);
    let percent = usage.percent().filter(|_| wants(Shown::Percent)).map(|percent| format!("{percent}% used"));
    let window = usage.window.filter(|_| wants(Shown::Window)).map(|window| thousands(window.tokens));
    let sizes = match (wants(Shown::Tokens).then(|| thousands(count.tokens)), window) {
        (Some(tokens), Some(window)) => Some(format!("{tokens} of {window} tokens")),
        (Some(tokens), None) => Some(format!("{tokens} tokens")),
        (None, window) => window.map(|window| format!("window {window}")),
    };
    percent.into_iter().chain(sizes).chain(count.estimated.then(|| "estimated".into())).collect::<Vec<_>>().join(", ")
}

impl ReportedZones {
    pub fn compact(&mut self) {
        *self = Self { owes_void: self.owes_void || self.has_line, ..Self::default() };
    }

    /// Re-arms the reports if the context is back in the first zone. Returns its zone, and the one that it nears.
    pub fn settle(&mut self, zones: &ZoneSettings, usage: &UsageState) -> (usize, usize) {
        let (zone, margin) = (current(zones, usage).zone, zones.approach);
        let near =
            zone + usize::from(all_levels(zones, usage).get(zone + 1).is_some_and(|next| reaches(next, usage, margin)));
        if zone == 0 {
            (self.zone, self.nearing) = (0, self.nearing.min(near));
        }
        (zone, near)
    }

    pub fn report(
        &mut self,
        zones: &ZoneSettings,
        usage: &UsageState,
        kind: &EventKind,
        audience: &Audience,
    ) -> ZoneReport {
        let Audience { attended, has_user, sigil, .. } = *audience;
        let mut report = ZoneReport {
            to_model: Vec::from_iter(std::mem::take(&mut self.owes_void).then(|| VOID.into())),
            ..ZoneReport::default()
        };
        let (all_levels, (zone, near)) = (all_levels(zones, usage), self.settle(zones, usage));
        let resumes = has_user && zone > 0 && matches!(kind, EventKind::Start(_));
        let (crosses, nears) = (zone > self.zone, near > self.nearing);
        (self.zone, self.nearing) = (self.zone.max(zone), self.nearing.max(near));
        let mode = zones.report;
        let every_call = (zones.debug || mode == Report::Always) && kind.ends_call();
        let tells_model = mode != Report::Off && !(mode == Report::Operator && attended);
        let name = if zone == 0 && usage.count.is_none() { "unknown" } else { &all_levels[zone].name };
        let figures = figures(zones, usage);
        let figures = if figures.is_empty() { figures } else { format!(" ({figures})") };
        let built_in = if zone == 0 { "No action is needed." } else { ADVICE[(all_levels.len() - 1 - zone).min(2)] };
        let advice = audience.advice.as_deref().or(all_levels[zone].message.as_deref()).unwrap_or(built_in);
        let line = format!("[ctxroute] zone={name}{figures}. {advice}{}", if zones.debug { REPEAT } else { "" });
        if every_call || ((crosses || resumes) && tells_model) {
            report.to_model.push(line);
            self.has_line = true;
        } else if crosses && has_user && mode == Report::Operator {
            report.withheld = Some(line);
        } else if nears && tells_model && mode != Report::Always {
            report
                .to_model
                .push(format!("[ctxroute] nearing={}{figures}. Do not start a large step now.", all_levels[near].name));
            self.has_line = true;
        }
        let notice = || {
            format!(
                "ctxroute: the context is {name}{figures}. You can go on, `/compact`, or `{sigil}wash` to start afresh from a brief."
            )
        };
        report.to_user = (crosses && has_user && mode != Report::Off).then(notice);
        report
    }
}
