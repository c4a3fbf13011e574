//! Walks the engine beside a part of the spec that reads its replies.

use std::fmt::Debug;
use std::hash::Hash;

use ctxroute::lab::{Reply, Rules, Session};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::runs::Run;
use crate::explore::{Machine, Step, explore};
use crate::report::Tally;

/// A rule set, as both sides know it.
pub trait Setup: Sync {
    type Model: Clone + Default + Eq + Hash;

    fn config(&self) -> Value;
    /// Returns the header of each doc. Every body is `@@doc@@`.
    fn docs(&self) -> Vec<String>;
    /// Advances the spec by one run. Returns whether it has the run say anything, or else how the reply differs.
    fn check(&self, model: &mut Self::Model, run: &Run, now: u64, reply: &Reply) -> Result<bool, String>;
}

pub fn same<T: Debug + PartialEq>(what: &str, engine: T, spec: T) -> Result<(), String> {
    if engine == spec { Ok(()) } else { Err(format!("{what} {engine:?} where the spec has {spec:?}")) }
}

/// The alphabet of a walk. The runs of one event follow each other directly.
pub type Events = Vec<Vec<Run>>;

pub fn each(runs: impl IntoIterator<Item = Run>) -> Events {
    runs.into_iter().map(|run| vec![run]).collect()
}

/// Compares every sequence of up to `depth` of its events under each setup.
pub fn compare<S: Setup>(walks: &[(S, Events)], depth: usize) -> Tally {
    let walk = |(setup, events): &(S, Events)| {
        let doc = |(n, header)| (format!("project/.ctxroute/docs/{n}.md"), format!("---\n{header}\n---\n@@doc@@\n"));
        let mut files: Vec<_> = setup.docs().into_iter().enumerate().map(doc).collect();
        files.push(("project/.ctxroute/config.yaml".into(), setup.config().to_string()));
        let rules = Rules::compile(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
        assert!(rules.problems.is_empty(), "{:?} in {files:?}", rules.problems);
        explore(&World { setup, files, rules, events }, depth)
    };
    walks.par_iter().map(walk).reduce(Tally::default, Tally::merge)
}

struct World<'a, S> {
    setup: &'a S,
    files: Vec<(String, String)>,
    rules: Rules,
    events: &'a Events,
}

impl<S: Setup> Machine for World<'_, S> {
    /// The engine's state, the spec's state, and the time in seconds.
    type State = (Session, S::Model, u64);
    type Key = (Vec<u8>, S::Model, u64);

    fn events(&self) -> usize {
        self.events.len()
    }

    fn step(&self, (session, model, now): &mut Self::State, event: usize) -> Step {
        let mut fires = false;
        for run in &self.events[event] {
            let reply = session.step(&self.rules, &run.occasion(*now));
            match self.setup.check(model, run, *now, &reply) {
                Ok(says) => fires |= says,
                Err(difference) => {
                    let Reply { reason, context, notices, .. } = reply;
                    return Step::Disagreed(format!("{difference} ({reason:?}, {context:?}, {notices:?})"));
                }
            }
            *now += run.pause;
        }
        Step::Agreed { fires }
    }

    fn key(&self, (session, model, now): &Self::State) -> Self::Key {
        (session.stored(), model.clone(), *now)
    }

    fn scenario(&self, events: &[usize]) -> Value {
        let (mut now, mut steps) = (0, Vec::new());
        for run in events.iter().flat_map(|event| &self.events[*event]) {
            steps.push(run.describe(now));
            now += run.pause;
        }
        json!({"id": "spec-usage", "files": self.files.iter().cloned().collect::<Value>(), "steps": steps})
    }
}
