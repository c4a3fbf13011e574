//! Runs events through the real engine, and keeps nothing.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use crate::catalog::load::Wanted;
use crate::catalog::{Catalog, Doc, Problem, Workspace};
use crate::engine::evidence::Trigger;
use crate::engine::{self, Input, Outcome, State};
use crate::event::disk::Disk;
use crate::event::{Event, Facts};
use crate::harness::Harness;
use crate::probe::Probe;

pub struct Simulator<'w> {
    workspace: &'w Workspace,
    categories: Vec<String>,
    /// By the harness and the packages that apply.
    loaded: HashMap<(&'static str, BTreeSet<PathBuf>), (Catalog, Vec<Problem>)>,
}

impl<'w> Simulator<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, categories: crate::hook::categories(), loaded: HashMap::new() }
    }

    /// Hands `look` the step, and the problems of the docs that it had.
    pub fn step<T>(
        &mut self,
        harness: &dyn Harness,
        event: &Event,
        disk: &dyn Disk,
        state: &mut State,
        look: impl FnOnce(&Input<'_>, &Outcome<'_>, &[Problem]) -> T,
    ) -> T {
        let facts = Facts::read(event, disk);
        let wanted = Wanted::around(&facts, harness.profile().own_rules);
        let key = (harness.profile().id, self.workspace.packages(&wanted));
        let (catalog, problems) = self.loaded.entry(key).or_insert_with(|| self.workspace.load(&wanted));
        let input = Input {
            event,
            facts: &facts,
            catalog,
            categories: &self.categories,
            now: 0,
            remembers: true,
            notes: &[],
            body: &Doc::read_body,
        };
        look(&input, &engine::step(&input, state), problems)
    }

    /// Whether a doc is selected by the path of a call, in a fresh context.
    pub fn covers(&mut self, probe: &Probe) -> bool {
        let (workspace, harness) = (self.workspace, crate::harness::ALL[0]);
        let Ok(event) = probe.event(&workspace.project.top, harness) else { return false };
        self.step(harness, &event, &probe.disk(&event, &workspace.places), &mut State::default(), |_, outcome, _| {
            outcome.selected.iter().any(|(hit, _)| matches!(hit.evidence.trigger, Trigger::Match | Trigger::Paths))
        })
    }
}
