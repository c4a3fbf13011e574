//! Keeps the last error that a harness's plugin has reported, for `doctor`.

use crate::event::EventKind;
use crate::harness::profile::WiringKind;
use crate::harness::{Decoded, Profile};
use crate::platform;
use crate::store::journal::Journal;
use crate::store::plugin_failures::{self, Failure};
use crate::workspace::Workspace;

/// Records an error that a plugin reports. A stop shows that the plugin has come through a turn, and forgets the error
/// of an earlier run.
pub fn note(Decoded { event, details, .. }: &Decoded, profile: &Profile, workspace: &Workspace) {
    let WiringKind::Plugin(_) = profile.kind else { return };
    let (state, process) =
        (&workspace.dirs.state, workspace.env.parent_pid.map(platform::process_name).unwrap_or_default());
    let is_over = || plugin_failures::get(state, profile.id).is_some_and(|failure| failure.process != process);
    let failure = match &details.failure {
        Some(error) => Some(Failure { message: crate::text::excerpt(error, 300), process }),
        None if matches!(event.kind, EventKind::Stop { .. }) && is_over() => None,
        None => return,
    };
    if let Err(error) = plugin_failures::set(state, profile.id, failure) {
        Journal::new(state, &Default::default())
            .error("bad-state", &format!("the record of a plugin's failure {error}"));
    }
}
