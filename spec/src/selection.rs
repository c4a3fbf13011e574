//! Which docs an event selects, and in what order. Packages and other vendors' rules are left out.

pub mod call;
pub mod command;
pub mod config;
pub mod disk;
pub mod doc;
mod effects;
pub mod event;
mod expansion;
pub mod filter;
mod git;
pub mod glob;
mod invocation;
mod parameters;
pub mod pattern;
mod program;
pub mod shell;
mod spelling;
mod trigger;

use std::borrow::Cow;

use crate::cadence::settings::{Settings, cascade};
use crate::terms::{Enforce, Source};
use crate::zones::usage::UsageState;
use call::Facts;
use config::{Config, Hints};
use disk::Path;
use doc::{Doc, DocKind, Root};
use event::{Event, Moment};

/// Any text that a doc or an event holds.
pub type Word = &'static str;

/// The docs and configs of both roots. Skills stand in the order of their config.
#[derive(Clone, Default)]
pub struct RuleSet {
    pub docs: Vec<Doc>,
    pub user: Config,
    pub project: Config,
}

/// A doc that an event selects.
#[derive(Clone)]
pub struct Selected {
    /// The doc's index in `RuleSet::docs`.
    pub doc: usize,
    /// The doc's cadence under the config that selected it. Its `enforce` is `False` unless the event is a call.
    pub cadence: Settings,
    hit: trigger::Hit,
}

impl Selected {
    /// Whether this file is among those that met the doc's triggers.
    pub fn is_met_by(&self, file: &Path) -> bool {
        self.hit.files.iter().flatten().any(|own| own == file)
    }
}

impl RuleSet {
    /// Returns what both configs say of wrappers and of the tools of servers.
    pub fn hints(&self) -> Hints {
        self.project.hints.plus(&self.user.hints)
    }

    /// Returns the project's config merged over the user's.
    pub fn merged(&self) -> Cow<'_, Config> {
        self.project.over(&self.user)
    }

    /// Returns the selected docs in the order of delivery. A doc of the user's is tried under the user's config alone
    /// first, so that a project cannot silence or weaken one that has `enforce`.
    ///
    /// `usage` has the harness's window, because each config works out its own window and zone from it.
    pub fn select(&self, event: &Event, usage: &UsageState) -> Vec<Selected> {
        let merged = self.merged();
        let mut selected = Vec::new();
        for (index, doc) in self.docs.iter().enumerate() {
            let guarded = (doc.root == Root::User)
                .then(|| select_one(index, doc, &self.user, event, usage))
                .flatten()
                .filter(|selected| selected.cadence.enforce != Enforce::False);
            selected.extend(guarded.or_else(|| select_one(index, doc, &merged, event, usage)));
        }
        self.in_order(selected)
    }

    /// Sorts docs into the order of delivery.
    pub fn in_order(&self, mut selected: Vec<Selected>) -> Vec<Selected> {
        selected.sort_by_key(|Selected { doc, hit, .. }| {
            let doc = &self.docs[*doc];
            (hit.source, hit.rank.is_none(), hit.rank, doc.root, hit.step, tie(hit.source, doc.name))
        });
        selected
    }
}

fn select_one(index: usize, doc: &Doc, config: &Config, event: &Event, usage: &UsageState) -> Option<Selected> {
    if !config.is_enabled() || doc.blank || doc.never || !doc.is_valid() {
        return None;
    }
    let hit = trigger::first(doc, config, event)?;
    let defaults = config.defaults(hit.source);
    let is_session = doc.kind == DocKind::Session;

    // A free name is a bad value in a session doc, where a bad key is ignored.
    let usable = |groups: &&Vec<Vec<Word>>| !(groups.is_empty() || (is_session && event::has_free_name(groups)));
    let category = [&doc.category, &defaults.category].into_iter().find(usable);
    let category_accepts = category.is_none_or(|groups| groups.iter().all(|group| event.agent.passes(group)));

    let zone_accepts = is_session || doc.zone.is_none_or(|name| config.zones.accepts(name, usage));

    let response = doc.response.as_ref().or(defaults.response.as_ref());
    let content_accepts = |call: &Facts| {
        doc.content.as_ref().is_none_or(|content| match &hit.files {
            Some(files) => files.iter().any(|file| content.accepts(&call.written_to(Some(file)))),
            None => content.accepts(&call.written_to(None)),
        })
    };
    let moment_accepts = match (&event.moment, response) {
        (Moment::Start { .. }, _) => true,
        (Moment::Prompt(_), None) => content_accepts(&Facts::default()),
        (Moment::Before(call), None) => content_accepts(call) && config.targets(hit.source, call),
        (Moment::After(call, answer), Some(response)) => {
            content_accepts(call) && config.targets(hit.source, call) && response.accepts(answer)
        }
        _ => false,
    };
    let mut cadence = cascade(hit.source, doc.cadence, defaults.cadence, config.cadence);
    if !matches!(event.moment, Moment::Before(_)) {
        cadence.enforce = Enforce::False;
    }
    (category_accepts && zone_accepts && moment_accepts).then_some(Selected { doc: index, cadence, hit })
}

/// Returns the last sort key. MCP docs and skills need none, because the sort is stable.
fn tie(source: Source, name: Word) -> Vec<Vec<u16>> {
    let path = format!("{name}.md");
    match source {
        Source::File => vec![path.encode_utf16().collect()],
        Source::Tool => path.split('/').map(|name| name.bytes().map(u16::from).collect()).collect(),
        Source::Session => vec![path.to_lowercase().encode_utf16().collect()],
        Source::Mcp | Source::Skill => Vec::new(),
    }
}
