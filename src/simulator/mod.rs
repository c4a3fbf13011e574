//! Runs events through the real engine, and keeps nothing.

pub mod described;
pub mod overlay_disk;
mod zone;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use described::DescribedEvent;

use crate::engine::{self, Input, Outcome, State};
use crate::event::Event;
use crate::event::usage_state::UsageState;
use crate::facts::Facts;
use crate::facts::disk::Disk;
use crate::harness::Harness;
use crate::lang::Problem;
use crate::rules::evidence::Trigger;
use crate::rules::{Catalog, DocQuery};
use crate::workspace::{Workspace, read_body};

/// The harness, and the packages that apply.
type View = (&'static str, BTreeSet<PathBuf>);

pub struct Simulator<'w> {
    workspace: &'w Workspace,
    categories: Vec<String>,
    /// The zone that the next step is in, at least.
    zone: UsageState,
    loaded: HashMap<View, Catalog>,
}

impl<'w> Simulator<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, categories: workspace.categories(), zone: UsageState::default(), loaded: HashMap::new() }
    }

    /// Has the next step take place in the zone that a probe names.
    pub fn in_zone_of(&mut self, described: &DescribedEvent) -> Result<&mut Self, String> {
        let usage = |name: &String| zone::least_usage(name, &self.workspace.settings().zones, &UsageState::default());
        self.zone = described.zone.as_ref().map(usage).transpose()?.unwrap_or_default();
        Ok(self)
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
        let query = DocQuery::around(&facts, harness.profile().own_rules);
        let key = (harness.profile().id, self.workspace.packages(&query));
        let catalog = self.loaded.entry(key).or_insert_with(|| self.workspace.load(&query));
        let input = Input {
            categories: &self.categories,
            known_usage: std::mem::take(&mut self.zone),
            body: &read_body,
            ..Input::new(&facts, catalog)
        };
        let outcome = engine::step(&input, state);
        look(&Input { known_usage: outcome.usage, ..input }, &outcome, &catalog.problems)
    }

    /// Whether a doc is selected by the path when `tool` is called on `file`, in a fresh context.
    pub fn covers(&mut self, tool: &str, file: &str) -> bool {
        let described =
            DescribedEvent { file: Some(file.into()), tool: Some(tool.into()), ..DescribedEvent::default() };
        let (workspace, harness) = (self.workspace, crate::harness::DEFAULT);
        let Ok(event) = described.event(&workspace.project.top, harness) else { return false };
        self.step(harness, &event, &described.disk(&event, &workspace.disk), &mut State::default(), |_, outcome, _| {
            outcome.selected.iter().any(|(hit, _)| matches!(hit.evidence.trigger, Trigger::Match | Trigger::Paths))
        })
    }
}
