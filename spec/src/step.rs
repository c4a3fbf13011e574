//! One event of a session, from its usage to its verdict. The other modules each define one part of a decision, and
//! this one says how the parts meet.
//!
//! Each doc is evaluated under one config, which also gives the zone for its `zone` key: a doc of the user's that has
//! `enforce` first under the user's config alone, and otherwise under the merged one. Reports, the gate and wrap-up
//! always use the merged config.
//!
//! Resumed sessions, batches of calls, repeated reports, edited docs, `driftUnit: token` and the cutting of long docs
//! are left out. Their own modules define them.

use std::collections::BTreeMap;

use crate::cadence::{self, AgentId, Capabilities};
use crate::selection::RuleSet;
use crate::selection::call::Facts;
use crate::selection::disk::{Access, Touch};
use crate::selection::event::{Event, Moment};
use crate::wrap_up::{self, JudgeResult, WrapUp};
use crate::zones;
use crate::zones::gate::CallKind;
use crate::zones::reports::{Mode, Reporting, ZoneReport};
use crate::zones::usage::ReportedUsage;

/// One event, with everything outside the session that its outcome depends on.
pub struct Input<'a> {
    pub event: &'a Event,
    pub agent: AgentId,
    pub usage: ReportedUsage,
    pub capabilities: Capabilities,
    /// The time in seconds.
    pub now: u64,
    /// The result that each judge gives if it is run.
    pub judge_result: &'a dyn Fn(&str) -> JudgeResult,
}

/// Everything that is remembered of a session between two events.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    zones: BTreeMap<AgentId, zones::Context>,
    cadence: BTreeMap<AgentId, cadence::Context<usize>>,
    wrap_up: WrapUp,
}

/// What becomes of an event. A call can be put to the user or refused, and a stop can be held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Pass,
    Ask,
    Refuse,
    Hold,
}

/// The reply to one event.
pub struct Outcome {
    pub verdict: Verdict,
    /// The docs that are delivered, in order, as indices into `RuleSet::docs`.
    pub docs: Vec<usize>,
    pub report: ZoneReport,
    pub wrap_up: wrap_up::Outcome,
}

/// Decides one event, and updates the session's state.
pub fn step(rules: &RuleSet, input: &Input, state: &mut State) -> Outcome {
    let &Input { event, agent, usage: reported, .. } = input;
    let merged = rules.project.over(&rules.user);
    let is_enabled = merged.enabled != Some(false);
    let (zone_moment, cadence_moment) = moments(&event.moment);

    // The usage is tracked even if the merged config turns everything off, because the user's docs may need it.
    let context = state.zones.entry(agent).or_default();
    let levels = merged.zones.levels(reported.window);
    let mode = if is_enabled { merged.zones.report.unwrap_or_default() } else { Mode::Off };
    let usage = ReportedUsage { window: merged.zones.window(reported.window), ..reported };
    let mut report = context.step(&levels, Reporting { mode, debug: false }, zone_moment, usage, input.now);
    report.notice = report.notice.filter(|_| agent.is_none());

    // Selection gets the harness's window, since each doc's own config decides whether to override it.
    let selected: Vec<_> = (rules.select(event, &context.usage.within(reported.window)).iter())
        .map(|selected| cadence::Selected { name: selected.doc, edition: 0, settings: selected.cadence })
        .collect();
    let decide = |moment| state.cadence.entry(agent).or_default().decide(moment, &selected, input.capabilities);
    let due = cadence_moment.map(decide).unwrap_or_default();
    let mut verdict = match cadence::verdict(&due) {
        cadence::Verdict::Pass => Verdict::Pass,
        cadence::Verdict::Ask => Verdict::Ask,
        cadence::Verdict::RefuseOnce | cadence::Verdict::RefuseAlways => Verdict::Refuse,
    };

    // A call that a doc refuses never reaches the gate, so it uses up no grace.
    if let Moment::Before(call) = &event.moment
        && is_enabled
        && verdict != Verdict::Refuse
        && context.gate.refuses(&levels, &context.usage, &CallKind::of(call), reported.attended)
    {
        verdict = Verdict::Refuse;
    }

    let mut wrap_up = wrap_up::Outcome::default();
    match &event.moment {
        Moment::Before(call) | Moment::After(call, _) if verdict == Verdict::Pass => {
            written_files(call).for_each(|file| state.wrap_up.write(&file));
        }
        Moment::Stop { has_background_tasks: false } if is_enabled && agent.is_none() => {
            if let Some(settings) = merged.wrap_up.settings() {
                wrap_up = state.wrap_up.stop(&settings, &context.usage, input.judge_result);
                verdict = if wrap_up.held { Verdict::Hold } else { Verdict::Pass };
            }
        }
        Moment::Compaction => {
            state.cadence.retain(|other, _| !cadence::clears(agent, *other));
            if agent.is_none() {
                state.wrap_up.compact();
            }
        }
        _ => {}
    }
    Outcome { verdict, docs: due.iter().map(|(doc, _)| *doc).collect(), report, wrap_up }
}

/// Returns the kind of an event as zones see it, and as cadence does if the event can select docs.
fn moments(moment: &Moment) -> (zones::Moment, Option<cadence::Moment>) {
    match moment {
        Moment::Start => (zones::Moment::Start, Some(cadence::Moment::Start)),
        Moment::Prompt(_) => (zones::Moment::Prompt, Some(cadence::Moment::Prompt)),
        Moment::Before(_) => (zones::Moment::Call, Some(cadence::Moment::Call)),
        Moment::After(..) => (zones::Moment::Answer, Some(cadence::Moment::Response)),
        Moment::Stop { .. } => (zones::Moment::Stop, None),
        Moment::Compaction => (zones::Moment::Compaction, None),
    }
}

/// Returns the files that a call creates or modifies, which are the ones that judges are told of.
fn written_files(call: &Facts) -> impl Iterator<Item = String> {
    call.touched.iter().filter(|touch| matches!(touch.access, Access::Create | Access::Modify)).map(Touch::name)
}
