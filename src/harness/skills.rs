//! Where a harness looks for skills, and whether the user has one of their own under a name that ctxroute uses.

use std::path::PathBuf;

use super::Profile;
use super::wiring::{PROGRAM, Scope};
use crate::engine::handoff::wash::Command;
use crate::words::Word;
use crate::workspace::Workspace;

/// The folder that holds a scope's skills.
pub fn folder(profile: &Profile, workspace: &Workspace, scope: Scope) -> PathBuf {
    if scope == Scope::User { &workspace.env.home } else { &workspace.project.top }.join(profile.skills)
}

/// The text of each skill or command of this name that applies in a scope.
pub fn texts_named(profile: &Profile, workspace: &Workspace, scope: Scope, name: &str) -> Vec<String> {
    let folders = [Scope::User, scope].map(|scope| folder(profile, workspace, scope));
    let files = folders.iter().flat_map(|skills| {
        [skills.join(name).join("SKILL.md"), skills.with_file_name("commands").join(format!("{name}.md"))]
    });
    files.filter_map(|file| super::declared::text(&file).ok()).filter(|text| !text.is_empty()).collect()
}

/// Those of ctxroute's commands whose name the user has given to a skill or a command of their own.
///
/// One of ctxroute's skills that the user has edited still names ctxroute, and still relies on the hook.
pub fn taken_commands(profile: &Profile, workspace: &Workspace) -> Vec<Command> {
    let is_taken = |command: &Command| {
        texts_named(profile, workspace, Scope::Personal, command.word()).iter().any(|text| !text.contains(PROGRAM))
    };
    Command::ALL.iter().copied().filter(is_taken).collect()
}
