//! Tells the agent and the user of the changes that were observed after a call.

use std::path::Path;

use super::cadence::Timing;
use super::{Input, Note};
use crate::facts::touched::Touch;
use crate::lang::paths::Access;
use crate::os_path::slashed;
use crate::rules::evidence::Hit;
use crate::text::excerpt;

/// How many files one report names. The rest are only counted.
const MOST_NAMED: usize = 10;

/// For each delivered doc that only observed changes have selected, a line for the agent that names the files. If the
/// doc would have stopped the call, a line for the user is added to `notices`.
pub fn report(input: &Input<'_>, selected: &[(Hit<'_>, Timing)], notices: &mut Vec<String>) -> Vec<Note> {
    let late = selected.iter().filter(|(hit, timing)| timing.delivers() && !hit.observed.is_empty());
    let note = |(hit, _): &(Hit<'_>, Timing)| {
        let (files, doc) = (named(&hit.observed, &input.catalog.roots[0].session_tops), excerpt(&hit.doc.label, 200));
        let mut text = format!("While this call ran, files changed that {doc} is about: {files}.");
        if hit.settings.enforce.is_strict() {
            notices.push(format!("ctxroute: files that {doc} guards changed during a call, and stay changed: {files}"));
            text += " Nothing was undone. If this call did that against the rule, stop and tell the user, who can restore them.";
        }
        Note { label: "ctxroute watch".into(), text }
    };
    late.map(note).collect()
}

fn named(changes: &[&Touch], tops: &[impl AsRef<Path>]) -> String {
    let name = |change: &&Touch| {
        let path = Path::new(&*change.shown.text);
        let inside = tops.iter().find_map(|top| path.strip_prefix(top).ok()).unwrap_or(path);
        let what = match change.access {
            Access::Create => "created",
            Access::Delete => "deleted",
            _ => "modified",
        };
        format!("`{}` ({what})", excerpt(&slashed(inside), 200))
    };
    let more = (changes.len() > MOST_NAMED).then(|| format!("and {} more", changes.len() - MOST_NAMED));
    changes.iter().take(MOST_NAMED).map(name).chain(more).collect::<Vec<_>>().join(", ")
}
