//! Gives every sequence of events to the engine and to the spec of history, and compares each reply.

use std::collections::BTreeSet;

use ctxroute::testing::{Declaration, Reply, Rules, Session, TestEvent, Tree};
use ctxroute_spec::cadence::AgentId;
use ctxroute_spec::history::Deed;
use ctxroute_spec::history::session::{Call, Doc, Moment, Outcome, State};
use ctxroute_spec::selection::Word;
use ctxroute_spec::step::Verdict;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::render::{self, BODY};
use crate::explore::{Machine, Step, explore};
use crate::report::Tally;

/// The runs of one event of a walk. They follow each other directly, up to one that is refused.
pub type Runs = Vec<(AgentId, Moment)>;

/// Compares every sequence of up to `depth` events under each doc.
pub fn compare(harness: Word, docs: &[Doc], events: &[Runs], depth: usize) -> Tally {
    let prepare = |(agent, moment): &(AgentId, Moment)| {
        let payload = render::payload(*agent, moment);
        let mut engine = TestEvent::new(harness, &payload, &Tree::new(&[""; 0]), Declaration::default()).unwrap();
        if let Moment::After(Call::Script(file), ..) = moment {
            engine.observe("modify", &format!("project/{file}"));
        }
        Prepared { agent: *agent, moment: moment.clone(), payload, engine }
    };
    let events: Vec<_> = events.iter().map(|runs| runs.iter().map(prepare).collect()).collect();
    let walk = |doc: &Doc| {
        let files = [render::file(doc)];
        let rules = Rules::compile(&files);
        assert!(rules.problems.is_empty(), "{:?} in {files:?}", rules.problems);
        explore(&World { harness, doc, rules, events: &events }, depth)
    };
    docs.par_iter().map(walk).reduce(Tally::default, Tally::merge)
}

/// A run in the form for each side.
struct Prepared {
    agent: AgentId,
    moment: Moment,
    payload: Value,
    engine: TestEvent,
}

struct World<'a> {
    harness: Word,
    doc: &'a Doc,
    rules: Rules,
    events: &'a [Vec<Prepared>],
}

fn decision(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Pass => None,
        Verdict::Ask => Some("ask"),
        Verdict::Refuse => Some("deny"),
        Verdict::Hold => Some("block"),
    }
}

impl World<'_> {
    fn spec(&self, state: &mut State, run: &Prepared) -> Outcome {
        state.step(self.doc, run.agent, &run.moment, self.harness != "codex")
    }

    fn agrees(&self, reply: &Reply, outcome: &Outcome, tells_of_hidden_status: Option<bool>) -> bool {
        let text = if outcome.verdict == Verdict::Pass { &reply.context } else { &reply.reason };
        let owed = text.split_once(BODY).map(|(_, rest)| {
            let line = rest.lines().find(|line| line.starts_with("Still owed")).unwrap_or("");
            let until = &self.doc.history.until;
            let is_named = |&group: &usize| {
                let (Deed::Command(name) | Deed::Write(name) | Deed::Prompt(name)) = until[group][0].deed;
                line.contains(name)
            };
            (0..until.len()).filter(is_named).collect()
        });
        reply.decision == decision(outcome.verdict)
            && owed == outcome.delivered
            && tells_of_hidden_status.is_none_or(|tells| tells == (!reply.context.is_empty() && owed.is_none()))
            && reply.notices.len() == usize::from(outcome.gives_up)
    }
}

impl Machine for World<'_> {
    /// The engine's state, the spec's state, and the ids of the calls that have started.
    type State = (Session, State, BTreeSet<Word>);
    type Key = (Vec<u8>, State, BTreeSet<Word>);

    fn events(&self) -> usize {
        self.events.len()
    }

    fn step(&self, (session, state, started): &mut Self::State, event: usize) -> Step {
        let mut fires = false;
        for run in &self.events[event] {
            match run.moment {
                Moment::Before(_, Some(id)) if !started.insert(id) => return Step::Impossible,
                Moment::After(_, Some(id), _) if !state.is_in_flight(id) => return Step::Impossible,
                _ => {}
            }
            let (reply, outcome) = (session.step(&self.rules, &run.engine), self.spec(state, run));
            if !self.agrees(&reply, &outcome, state.tells_of_hidden_status(self.doc, run.agent, &run.moment)) {
                return Step::Disagreed(format!("{reply:?} where the spec has {:?}", outcome.delivered));
            }
            fires |= outcome.delivered.is_some();
            if outcome.verdict == Verdict::Refuse {
                break;
            }
        }
        Step::Agreed { fires }
    }

    fn key(&self, (session, state, started): &Self::State) -> Self::Key {
        (session.stored(), state.clone(), started.clone())
    }

    fn scenario(&self, events: &[usize]) -> Value {
        let (mut state, mut steps) = (State::default(), Vec::new());
        for event in events {
            for run in &self.events[*event] {
                let outcome = self.spec(&mut state, run);
                let inject = Vec::from_iter(outcome.delivered.map(|_| "0"));
                steps.push(json!({"payload": run.payload, "inject": inject, "decision": decision(outcome.verdict)}));
                if outcome.verdict == Verdict::Refuse {
                    break;
                }
            }
        }
        let files: Value = [render::file(self.doc)].into_iter().collect();
        json!({"id": "spec-history", "harness": self.harness, "files": files, "steps": steps})
    }
}
