//! Keeps the file from which other programs read how full a session's context is.

use crate::compat::context_file;
use crate::event::{Beginning, Event, EventKind};
use crate::harness::usage::reader::UsageReader;
use crate::store::journal::Journal;

/// Runs `decide`, and then brings the session's context file up to date, if one is kept.
pub fn keep(event: &Event, reader: UsageReader<'_>, journal: &Journal, decide: impl FnOnce()) {
    let (workspace, state) = (reader.workspace, || reader.session.read().unwrap_or_default());
    if !workspace.settings().zones.context_files || !event.agent.is_main() || matches!(event.kind, EventKind::Other) {
        return decide();
    }
    // The decision on the start that follows a compaction takes this out of the state.
    let is_continued = matches!(event.kind, EventKind::Start(Beginning::Continued));
    let compaction = is_continued.then(|| state().handoff.is_compaction_automatic()).flatten();
    decide();
    let state = state();
    let noted =
        compaction.map_or(Ok(()), |is_automatic| context_file::note_compaction(workspace, &state, is_automatic));
    if let Err(error) = noted.and_then(|()| context_file::refresh(workspace, &state)) {
        journal.error("bad-state", &format!("the context file cannot be written: {error}"));
    }
}
