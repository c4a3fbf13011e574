//! Gives every sequence of events to the engine and to the spec's `step`, and compares each reply.

use std::cell::RefCell;

use ctxroute::testing::{Reply, Rules, Session, TestEvent};
use ctxroute_spec::cadence::Capabilities;
use ctxroute_spec::cadence::pass::Attempt;
use ctxroute_spec::selection::RuleSet;
use ctxroute_spec::selection::config::Config;
use ctxroute_spec::selection::event::Event;
use ctxroute_spec::step::{Input, Outcome, State, Verdict, step};
use ctxroute_spec::wrap_up;
use ctxroute_spec::zones::reports::ZoneReport;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::calls::Calls;
use super::reply::check;
use super::runs::Run;
use crate::explore::{Machine, Step, explore};
use crate::report::Tally;
use crate::selection::render;

/// The alphabet of a walk. The runs of one event follow each other directly.
pub type Events = Vec<Vec<Run>>;

pub fn each(runs: impl IntoIterator<Item = Run>) -> Events {
    runs.into_iter().map(|run| vec![run]).collect()
}

/// Compares every sequence of up to `depth` of its events under each rule set.
pub fn compare(walks: &[(RuleSet, Events)], depth: usize) -> Tally {
    let walk = |(set, events): &(RuleSet, Events)| {
        let files = render::files(set);
        let rules = Rules::compile(&files);
        assert!(rules.problems.is_empty(), "{:?} in {files:?}", rules.problems);
        let events = events.iter().map(|runs| runs.iter().map(Prepared::of).collect()).collect();
        explore(&World { set, merged: &set.merged(), files, rules, events }, depth)
    };
    walks.par_iter().map(walk).reduce(Tally::default, Tally::merge)
}

/// A run with its event for each side. The engine's is made once because it is never freed, and only its time changes.
struct Prepared<'a> {
    run: &'a Run,
    spec: Event,
    attempt: Attempt,
    engine: RefCell<TestEvent>,
}

impl<'a> Prepared<'a> {
    fn of(run: &'a Run) -> Self {
        Self { run, spec: run.event(), attempt: run.attempt(), engine: run.test_event().into() }
    }
}

/// One rule set and its alphabet of events, in the form for each side.
struct World<'a> {
    set: &'a RuleSet,
    merged: &'a Config,
    files: Vec<(String, String)>,
    rules: Rules,
    events: Vec<Vec<Prepared<'a>>>,
}

fn is_silent(outcome: &Outcome) -> bool {
    outcome.verdict == Verdict::Pass
        && outcome.outbox.is_empty()
        && outcome.report == ZoneReport::default()
        && outcome.wrap_up == wrap_up::Outcome::default()
}

impl Machine for World<'_> {
    /// The engine's state, the spec's state, the time in seconds, and the calls so far.
    type State = (Session, State, u64, Calls);
    type Key = (Vec<u8>, State, u64, Calls);

    fn events(&self) -> usize {
        self.events.len()
    }

    fn step(&self, (session, state, now, calls): &mut Self::State, event: usize) -> Step {
        let mut fires = false;
        for Prepared { run, spec, attempt, engine } in &self.events[event] {
            if !calls.admit(run) {
                return Step::Impossible;
            }
            engine.borrow_mut().now = 1_000_000 + *now;
            let reply = session.step(&self.rules, &engine.borrow());
            let input = Input {
                event: spec,
                agent: run.agent,
                call_id: run.id.unwrap_or_default(),
                attempt: *attempt,
                changes: &run.touches(),
                usage: run.reported,
                capabilities: Capabilities { asks: run.harness != "codex", remembers: true },
                now: *now,
                judge_result: &|judge| run.judge_result(judge),
            };
            let outcome = step(self.set, &input, state);
            if let Err(difference) = check(&reply, &outcome, self.merged, input.changes) {
                let Reply { reason, context, notices, .. } = reply;
                return Step::Disagreed(format!("{difference} ({reason:?}, {context:?}, {notices:?})"));
            }
            fires |= !is_silent(&outcome);
            calls.take_in(run, outcome.verdict);
            *now += run.pause;
        }
        Step::Agreed { fires }
    }

    fn key(&self, (session, state, now, calls): &Self::State) -> Self::Key {
        (session.stored(), state.clone(), *now, calls.clone())
    }

    fn scenario(&self, events: &[usize]) -> Value {
        let (mut now, mut steps) = (0, Vec::new());
        for Prepared { run, .. } in events.iter().flat_map(|event| &self.events[*event]) {
            steps.push(run.describe(now));
            now += run.pause;
        }
        json!({"id": "spec-usage", "files": self.files.iter().cloned().collect::<Value>(), "steps": steps})
    }
}
