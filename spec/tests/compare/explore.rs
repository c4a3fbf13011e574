//! Walks every sequence of events through a deterministic machine, visiting each state once.

use std::collections::HashSet;
use std::hash::Hash;

use serde_json::Value;

use crate::report::Tally;

/// The result of giving one event to both sides.
pub enum Step {
    /// The event cannot happen in this state.
    Impossible,
    Agreed {
        fires: bool,
    },
    /// The sides differ, and the text says what the engine did.
    Disagreed(String),
}

/// The engine and the spec side by side. Events are numbered from 0.
pub trait Machine {
    type State: Clone + Default;
    type Key: Eq + Hash;

    fn events(&self) -> usize;
    fn step(&self, state: &mut Self::State, event: usize) -> Step;
    /// Returns a key that is equal only for states from which both sides will behave alike.
    fn key(&self, state: &Self::State) -> Self::Key;
    /// Returns a scenario that holds what the spec expects of these events.
    fn scenario(&self, events: &[usize]) -> Value;
}

/// Covers every sequence of up to `depth` events. A case is one event in one distinct state. The walk is
/// breadth-first and ends at its first disagreement, which is therefore a shortest one.
pub fn explore<M: Machine>(machine: &M, depth: usize) -> Tally {
    let mut tally = Tally::default();
    let mut seen = HashSet::from([machine.key(&M::State::default())]);
    let mut frontier = vec![(M::State::default(), Vec::new())];
    for length in 1..=depth {
        for (state, path) in std::mem::take(&mut frontier) {
            for event in 0..machine.events() {
                let mut next = state.clone();
                let path = || [&path[..], &[event]].concat();
                match machine.step(&mut next, event) {
                    Step::Impossible => continue,
                    Step::Agreed { fires } => tally.count(fires),
                    Step::Disagreed(engine) => {
                        tally.disagree(&machine.scenario(&path()), engine);
                        return tally;
                    }
                }
                if length < depth && seen.insert(machine.key(&next)) {
                    frontier.push((next, path()));
                }
            }
        }
    }
    tally
}
