//! Writes into the ledger what one reply of the hook has done.

use std::collections::BTreeMap;

use crate::engine::cadence::Timing;
use crate::engine::refusals::Reaction;
use crate::engine::{Decided, Verdict};
use crate::event::EventKind;
use crate::store::journal::Journal;
use crate::store::ledger::{Counts, Ledger};
use crate::workspace::Workspace;

/// Adds an entry if the reply has delivered or refused anything, or if it is the first at a session's start.
pub fn record(Decided { input, outcome }: &Decided<'_>, workspace: &Workspace, journal: &Journal) {
    let (event, mut docs) = (input.event, BTreeMap::<String, Counts>::new());
    for sent in &outcome.sent {
        let counts = docs.entry(sent.label.clone()).or_default();
        counts.deliveries += u64::from(sent.is_first);
        counts.tokens += sent.tokens as u64;
    }
    for (hit, timing) in outcome.selected.iter().filter(|(_, timing)| *timing != Timing::Due) {
        let counts = || (hit.doc.label.clone(), Counts::default());
        let (label, mut own) = docs.remove_entry(&hit.doc.label).unwrap_or_else(counts);
        match (&outcome.verdict, timing) {
            (Verdict::Refuse(_), _) => own.refusals += u64::from(timing.refuses()),
            (Verdict::Ask(_), Timing::Asks) => own.asks += 1,
            (Verdict::Hold(_), Timing::Holds) => own.holds += 1,
            _ => {}
        }
        docs.extend((own != Counts::default()).then_some((label, own)));
    }
    for (label, reaction) in &outcome.reactions {
        let counts = docs.entry(label.clone()).or_default();
        match reaction {
            Reaction::Repeated => counts.repeated += 1,
            Reaction::ChangedCourse => counts.changed_course += 1,
        }
    }
    let is_start = matches!(event.kind, EventKind::Start(_)) && event.agent.is_main();
    let is_wanted = !docs.is_empty() || (is_start && event.channel.is_first_frame());
    if input.keeps_ledger && is_wanted {
        let ledger = Ledger::of(workspace.state_dir(), &workspace.project.identity());
        if let Err(error) = ledger.add(&event.session, input.now, docs) {
            journal.error("bad-state", &format!("the ledger cannot be written: {error}"));
        }
    }
}
