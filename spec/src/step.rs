//! What one event does to a session. The other modules each define one part of that, and [`step`] says how they meet.
//!
//! Every output is taken to have room for all of its docs, and every event to come once. [`crate::delivery`] defines
//! how a long doc is cut, and [`crate::cadence::reports`] what becomes of an event that comes twice.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::cadence::pass::Attempt;
use crate::cadence::{self, AgentId, Capabilities, Due};
use crate::selection::config::Config;
use crate::selection::disk::{Access, Touch};
use crate::selection::event::{Event, Moment};
use crate::selection::{RuleSet, Selected, Word};
use crate::watch::{self, Finding, Flights};
use crate::wrap_up::{self, JudgeResult, WrapUp};
use crate::zones;
use crate::zones::reports::{Reporting, ZoneReport};
use crate::zones::usage::{ReportedUsage, UsageState};

/// One event, with everything outside the session that its outcome depends on.
pub struct Input<'a> {
    pub event: &'a Event,
    pub agent: AgentId,
    /// The id of the call that starts or ends. Calls that are in flight together differ in it.
    pub call_id: Word,
    pub attempt: Attempt,
    /// What has happened to the watched files during the call that ends.
    pub changes: &'a [Touch],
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
    flights: Flights,
}

/// What becomes of an event. A call can be put to the user or refused, and a stop can be held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Pass,
    Ask,
    Refuse,
    Hold,
}

/// The reply to one event. Docs are named by their indices in `RuleSet::docs`, in the order of delivery.
pub struct Outcome {
    pub verdict: Verdict,
    /// The docs in the reason for a refusal or a question.
    pub reason: Vec<usize>,
    /// The docs that the model gets through the outbox, after the zone report.
    pub outbox: Vec<usize>,
    /// The docs of the outbox that observed touches have selected.
    pub findings: Vec<Finding>,
    pub report: ZoneReport,
    /// The usage that the report and the judges are given.
    pub usage: UsageState,
    pub wrap_up: wrap_up::Outcome,
}

/// Decides one event, and updates the session's state.
///
/// Zone reports, the gate and wrap-up follow the merged config. Each doc follows the config that
/// [`RuleSet::select`] evaluates it under, which also gives the zone for its `zone` key.
pub fn step(rules: &RuleSet, input: &Input, state: &mut State) -> Outcome {
    let config = rules.merged();
    let (usage, report) = state.read_usage(&config, input);
    // Selection gets the harness's window, so that the project's `zones.window` cannot reach the user's config.
    let own_usage = usage.within(input.usage.window);
    let observed = state.observed(input);
    let (mut findings, mut event) = (Vec::new(), Cow::Borrowed(input.event));
    if !observed.is_empty() {
        findings = watch::findings(rules, input.event, &observed, &own_usage);
        event = Cow::Owned(watch::with_observed(input.event, &observed));
    }
    let input = &Input { event: &event, ..*input };
    let mut selected = rules.select(input.event, &own_usage);
    selected.extend(findings.iter().map(|finding| finding.selected.clone()));
    let due = state.due_docs(&rules.in_order(selected), input, &usage);
    findings.retain(|finding| due.iter().any(|doc| doc.0 == finding.selected.doc));
    let verdict = match cadence::verdict(&due) {
        // A call that a doc refuses does not reach the gate, so it uses up no grace.
        cadence::Verdict::RefuseUnseen | cadence::Verdict::RefuseOnce | cadence::Verdict::RefuseAlways => {
            Verdict::Refuse
        }
        _ if state.gate_refuses(&config, input) => Verdict::Refuse,
        cadence::Verdict::Ask => Verdict::Ask,
        cadence::Verdict::Pass => Verdict::Pass,
    };
    if let Moment::Before(call) = &input.event.moment
        && verdict != Verdict::Refuse
    {
        state.flights.start(input.call_id, input.agent, call, rules);
    }
    let wrap_up = state.wrap_up(&config, input, &usage, verdict);
    let verdict = if wrap_up.held { Verdict::Hold } else { verdict };
    let (reason, outbox) = deliver(&due, verdict);
    Outcome { verdict, reason, outbox, findings, report, usage, wrap_up }
}

impl State {
    /// Takes in the usage and makes the zone report. The usage is kept even if the merged config has `enabled: false`,
    /// because a doc of the user's may still depend on it.
    fn read_usage(&mut self, config: &Config, input: &Input) -> (UsageState, ZoneReport) {
        let moment = match input.event.moment {
            Moment::Start { resumes: false } => zones::Moment::Start,
            Moment::Start { resumes: true } => zones::Moment::Resume,
            Moment::Prompt(_) => zones::Moment::Prompt,
            Moment::Before(_) => zones::Moment::Call,
            Moment::After(..) => zones::Moment::Answer,
            Moment::Batch => zones::Moment::Batch,
            Moment::Stop { .. } => zones::Moment::Stop,
            Moment::Compaction => zones::Moment::Compaction,
        };
        let levels = config.zones.levels(input.usage.window);
        let reporting = if config.is_enabled() { config.zones.reporting() } else { Reporting::OFF };
        let reported = ReportedUsage { window: config.zones.window(input.usage.window), ..input.usage };
        let context = self.zones.entry(input.agent).or_default();
        let report = context.step(&levels, reporting, moment, reported, input.now);
        // The user is told only of the main agent's zone.
        (context.usage.clone(), ZoneReport { notice: report.notice.filter(|_| input.agent.is_none()), ..report })
    }

    /// Ends the flights that the event ends, and returns the touches that are observed.
    fn observed(&mut self, input: &Input) -> Vec<Touch> {
        match input.event.moment {
            Moment::After(..) => return self.flights.end(input.call_id, input.changes),
            Moment::Prompt(_) | Moment::Batch | Moment::Stop { .. } => self.flights.land(input.agent),
            Moment::Start { .. } | Moment::Before(_) | Moment::Compaction => {}
        }
        Vec::new()
    }

    /// Returns the selected docs that cadence makes due. A compaction clears the records of docs instead.
    fn due_docs(&mut self, selected: &[Selected], input: &Input, usage: &UsageState) -> Due<usize> {
        let moment = match input.event.moment {
            Moment::Start { .. } => cadence::Moment::Start,
            Moment::Prompt(_) => cadence::Moment::Prompt,
            Moment::Before(_) => cadence::Moment::Call,
            Moment::After(..) => cadence::Moment::Response,
            Moment::Batch | Moment::Stop { .. } => {
                self.cadence.get_mut(&input.agent).into_iter().for_each(cadence::Context::end_reply);
                return Due::new();
            }
            Moment::Compaction => {
                self.cadence.retain(|agent, _| !cadence::clears(input.agent, *agent));
                return Due::new();
            }
        };
        let selected: Vec<_> = selected
            .iter()
            .map(|selected| cadence::Selected { name: selected.doc, edition: 0, settings: selected.cadence })
            .collect();
        self.cadence.entry(input.agent).or_default().decide(moment, input.attempt, &selected, usage, input.capabilities)
    }

    /// Returns whether the event is a call that the gate refuses. A gated call that passes uses up grace.
    fn gate_refuses(&mut self, config: &Config, input: &Input) -> bool {
        let Moment::Before(call) = &input.event.moment else { return false };
        let zones::Context { gate, usage, .. } = self.zones.entry(input.agent).or_default();
        config.is_enabled() && gate.refuses(&config.zones.levels(input.usage.window), usage, call, input.usage.attended)
    }

    /// Records the files that any agent writes, and decides the main agent's stops. `verdict` is that of the docs and
    /// the gate, since a call that is refused or put to the user has not written anything yet.
    fn wrap_up(&mut self, config: &Config, input: &Input, usage: &UsageState, verdict: Verdict) -> wrap_up::Outcome {
        let Some(settings) = config.wrap_up.settings().filter(|_| config.is_enabled()) else {
            return wrap_up::Outcome::default();
        };
        match &input.event.moment {
            Moment::Before(call) | Moment::After(call, _) if verdict == Verdict::Pass => {
                let written =
                    call.touched.iter().filter(|touch| matches!(touch.access, Access::Create | Access::Modify));
                written.for_each(|touch| self.wrap_up.write(&touch.name()));
            }
            Moment::Compaction if input.agent.is_none() => self.wrap_up.compact(),
            Moment::Stop { has_background_tasks: false } if input.agent.is_none() => {
                return self.wrap_up.stop(&settings, usage, input.judge_result);
            }
            _ => {}
        }
        wrap_up::Outcome::default()
    }
}

/// Divides the due docs into those of the reason and those of the outbox. The reason for a question is shown to the
/// user, so the model gets the docs that ask through the outbox too. A doc whose pass is unseen is in neither.
fn deliver(due: &Due<usize>, verdict: Verdict) -> (Vec<usize>, Vec<usize>) {
    let docs = |keep: fn(cadence::Verdict) -> bool| due.iter().filter(|doc| keep(doc.1)).map(|doc| doc.0).collect();
    match verdict {
        Verdict::Refuse => (docs(|own| own > cadence::Verdict::RefuseUnseen), docs(|own| own <= cadence::Verdict::Ask)),
        Verdict::Ask => (docs(|own| own == cadence::Verdict::Ask), docs(|_| true)),
        Verdict::Pass | Verdict::Hold => (Vec::new(), docs(|_| true)),
    }
}
