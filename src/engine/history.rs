//! Keeps the bits of each doc that has a history, as calls answer, prompts are sent and turns begin.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::outbox::OutboxEntry;
use super::{Input, Outcome, State, Verdict, open_calls};
use crate::event::{AgentId, EventKind, Status};
use crate::facts::Facts;
use crate::lang::history::{Bits, History, Role, Within};
use crate::limits::WRITTEN_FILES;
use crate::os_path::slashed;
use crate::rules::history::{Fate, Happening, happenings};
use crate::rules::{ContextView, Doc};
use crate::text::excerpt;

/// How many running calls one doc keeps in mind. A call that the user declines never ends, so the oldest are dropped.
const MOST_RUNNING: usize = 256;

/// The records of the docs that have left the start of their span, by their labels.
pub type Records = BTreeMap<String, Record>;

/// What a session or a context knows of one doc's history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The hash of the doc's events. After an edit of those it no longer matches, and the record does not count.
    hash: u64,
    pub bits: Bits,
    /// Whether it lasts only until the next prompt.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_for_turn: bool,
    /// Whether the doc has no `after` and is disarmed, so that the end of its span arms it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    awaits_span: bool,
    /// What has last armed the doc, in words, and when, in seconds since the epoch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<(String, u64)>,
    /// The folder of the doc's package, from which a stop must load it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// The files that have met `after` since the doc was disarmed, if it has a check to give them to at a stop.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub files: BTreeSet<String>,
    /// The keys of the running calls that may meet `until`, each with whether the doc has been armed since it began.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    running: Vec<(u64, bool)>,
}

/// The record of a doc for one agent, unless the doc is at the start of its span.
pub fn record<'s>(state: &'s State, agent: &AgentId, doc: &Doc) -> Option<&'s Record> {
    let hash = doc.header.history.as_ref()?.hash;
    let records =
        if doc.header.within() == Within::Context { &state.contexts.get(agent)?.history } else { &state.history };
    records.get(&doc.label).filter(|record| record.hash == hash)
}

/// The bits of the catalog's docs, in the form that [`ContextView`] takes.
pub fn bits<'a>(input: &Input<'a>, state: &State) -> BTreeMap<(&'a str, u64), Bits> {
    let of = |doc: &'a Doc| {
        record(state, &input.event.agent.id, doc).map(|record| ((&*doc.label, record.hash), record.bits))
    };
    input.catalog.docs.iter().filter_map(of).collect()
}

/// The folders of the packages whose docs have a record.
pub fn packages(state: &State) -> Vec<String> {
    let records = state.history.values().chain(state.contexts.values().flat_map(|context| context.history.values()));
    records.filter_map(|record| record.package.clone()).collect()
}

/// Begins a turn of the user's.
pub fn start_turn(state: &mut State) {
    state.turn = Default::default();
    let ended: Records = state.history.extract_if(.., |_, record| record.is_for_turn).collect();
    for (label, _) in ended.iter().filter(|(_, record)| record.awaits_span) {
        state.contexts.values_mut().for_each(|context| _ = context.records.remove(label));
    }
    state.history.extend(renewed(ended));
}

/// What is left of records at the start of a new span. A call that is still running began before any arming in it.
pub fn renewed(records: Records) -> Records {
    let kept = records.into_iter().filter(|(_, record)| !record.running.is_empty());
    let renew = |Record { hash, is_for_turn, package, running, .. }| Record {
        hash,
        is_for_turn,
        package,
        running,
        ..Record::default()
    };
    kept.map(|(label, record)| (label, renew(record))).collect()
}

/// Has the event happen for each doc with a history. Before a call that will run, it only notes that the call has begun.
pub fn follow<'a>(input: &Input<'a>, outcome: &Outcome<'a>, state: &mut State) {
    let (agent, context) = (&input.event.agent, input.context(outcome));
    let is_users_prompt = matches!(input.event.kind, EventKind::Prompt(_)) && agent.is_main();
    if !is_users_prompt && (input.event.kind.call().is_none() || matches!(outcome.verdict, Verdict::Refuse(_))) {
        return;
    }
    // Of a doc's copies in several worktrees, the session's own comes first.
    let mut seen = HashSet::new();
    for doc in input.catalog.docs.iter().filter(|doc| doc.header.history.is_some() && seen.insert(&doc.label)) {
        let Some(history) = &doc.header.history else { continue };
        let is_shared = doc.header.within() != Within::Context;
        let records = if is_shared {
            &mut state.history
        } else {
            &mut state.contexts.entry(agent.id.clone()).or_default().history
        };
        let root = &input.catalog.roots[doc.root];
        let package =
            root.bases.first().filter(|_| doc.root > 1 && doc.header.stop.is_some()).map(|base| slashed(base));
        let fresh = Record {
            hash: history.hash,
            is_for_turn: doc.header.within() == Within::Turn,
            package,
            ..Record::default()
        };
        let own = records.remove(&doc.label).filter(|record| record.hash == history.hash);
        let mut update = Update { doc, history, input, record: own.unwrap_or(fresh), has_armed: false, hidden: None };
        std::iter::once(input.facts).chain(input.reads).for_each(|facts| update.follow(facts, &context));
        let Update { record, has_armed, hidden, .. } = update;
        let note = hidden.filter(|_| history.is_armed(record.bits)).map(|command| {
            let text = format!(
                "`{command}` did not count for {}, because its own exit status is not known: a pipe, a `;`, a `||` or a \
                 run in the background hides it. Run it alone, or after `set -o pipefail`.",
                excerpt(&doc.label, 200)
            );
            OutboxEntry::new("ctxroute history", text)
        });
        records.extend(
            (record.bits != Bits::default() || !record.running.is_empty()).then(|| (doc.label.clone(), record)),
        );
        note.into_iter().for_each(|note| state.contexts.entry(agent.id.clone()).or_default().outbox.add(vec![note]));
        // A doc that has become armed is due again. One that holds stops has a count of its own.
        let is_due = |id: &AgentId| has_armed && doc.header.stop.is_none() && (is_shared || *id == agent.id);
        for (_, context) in state.contexts.iter_mut().filter(|(id, _)| is_due(id)) {
            context.records.remove(&doc.label);
            context.inherited.remove(&doc.hash);
        }
    }
}

/// The change that one event makes to the record of one doc.
struct Update<'a, 'i> {
    doc: &'a Doc,
    history: &'a History,
    input: &'i Input<'a>,
    record: Record,
    /// Whether the doc has gone from disarmed to armed.
    has_armed: bool,
    /// A command that would have helped to disarm the doc, had the line not hidden its status.
    hidden: Option<String>,
}

impl<'a> Update<'a, '_> {
    fn follow(&mut self, facts: &'a Facts<'a>, context: &ContextView<'_>) {
        let (kind, running) = (&self.input.event.kind, &mut self.record.running);
        let line = happenings(self.doc, &self.input.catalog.roots[self.doc.root], facts, context);
        if line.is_empty() && running.is_empty() {
            return;
        }
        let key = kind.call().map(|_| open_calls::key(facts));
        let is_stale = running.iter().position(|(own, _)| Some(*own) == key).is_some_and(|at| running.remove(at).1);
        if let EventKind::Before(_) = kind {
            let may_disarm = !self.history.after.is_empty() && line.iter().any(|it| matches!(it.role, Role::Until(_)));
            running.extend(key.filter(|_| may_disarm).map(|key| (key, false)));
            running.drain(..running.len().saturating_sub(MOST_RUNNING));
            return;
        }
        let (status, own_status) =
            (kind.call().map_or(Status::Succeeded, |call| call.status), facts.commands.with_own_status());
        for happening in line.iter().filter(|it| !(is_stale && matches!(it.role, Role::Until(_)))) {
            match happening.fate(status, &own_status) {
                Fate::Happened => self.happen(happening),
                Fate::Hidden
                    if happening.role != Role::After
                        && self.history.next(self.record.bits, happening.role) != self.record.bits =>
                {
                    let shown = happening.command.map(|at| &facts.commands.list[at].shown).or(facts.names.first());
                    self.hidden = shown.map(|shown| excerpt(&shown.text, 100));
                }
                _ => {}
            }
        }
    }

    fn happen(&mut self, Happening { role, event, file, .. }: &Happening<'_>) {
        let (was_armed, record, header) = (self.history.is_armed(self.record.bits), &mut self.record, &self.doc.header);
        record.bits = self.history.next(record.bits, *role);
        let is_armed = self.history.is_armed(record.bits);
        self.has_armed |= is_armed && !was_armed;
        record.awaits_span = !is_armed && self.history.after.is_empty() && header.stop.is_none();
        if *role == Role::After {
            let file = file.as_deref().map(slashed);
            let what = file.as_ref().map_or(String::new(), |file| format!(" ({})", excerpt(file, 200)));
            record.cause = Some((excerpt(&event.wording(), 200) + &what, self.input.now));
            record.running.iter_mut().for_each(|(_, is_stale)| *is_stale = true);
            let is_kept = header.check.is_some() && header.stop.is_some() && record.files.len() < WRITTEN_FILES;
            record.files.extend(file.filter(|_| is_kept));
        }
        if !is_armed {
            (record.cause, record.files) = Default::default();
        }
    }
}
