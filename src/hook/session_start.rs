//! What the hook does once at the start of a session: introduce itself to a new user, and delete old files.

use crate::engine::handoff::wash::Command;
use crate::event::{Event, EventKind};
use crate::harness::usage::reader::UsageReader;
use crate::harness::wiring::Scope;
use crate::harness::{Moment, skills};
use crate::store::briefs::Briefs;
use crate::store::{self, clock, listings, session};
use crate::workspace::Workspace;
use crate::{os_path, platform};

fn is_session_start(event: &Event) -> bool {
    matches!(event.kind, EventKind::Start(_)) && event.agent.is_main()
}

/// A notice that each user gets once, at the first start that they attend.
pub fn introduction(event: &Event, reader: UsageReader<'_>) -> Option<String> {
    let (marker, profile) = (reader.workspace.dirs.state.join("introduced"), reader.harness.profile());
    let is_framed = || profile.at(Moment::Start).is_some_and(|hook| hook.is_framed);
    let is_first_run = || event.channel.frame.map_or(!is_framed(), |frame| frame == 1);
    if !(is_session_start(event) && is_first_run() && !marker.exists() && reader.read_usage().attended) {
        return None;
    }
    platform::open_private(&marker, std::fs::File::options().write(true).create_new(true)).ok()?;
    let has_line = reader.harness.beneath_status_line(reader.workspace, Scope::User).is_some();
    let meter = if has_line { ", and the bar of our status line shows how near it is to a compaction" } else { "" };
    Some(format!(
        "ctxroute: you and the agent will be told as the context fills up{meter}. Then {0} has it write a brief, and {1} starts \
         afresh from that. See {0} help. This notice is shown once.",
        Command::Wash.spelled(profile.sigil, &skills::taken_commands(profile, reader.workspace)),
        profile.new_session
    ))
}

/// Once at the start of each session, deletes the briefs that have expired, and the files that have long been idle.
pub fn prune(event: &Event, workspace: &Workspace) {
    if is_session_start(event) && event.channel.is_first_frame() {
        let (state_dir, time) = (workspace.state_dir(), clock::confirmed_time(workspace.state_dir()));
        session::prune(state_dir, time);
        listings::prune(state_dir, time);
        Briefs::new(state_dir).prune(time);
        store::prune(&workspace.dirs.cache, time, |path| os_path::has_ending(path, &["index", "session"]));
    }
}
