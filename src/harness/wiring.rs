//! Where a harness's settings declare the hook, and in which words.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::frames::Frames;
use super::profile::WiringKind;
use super::{Harness, Hook, Reply, declared};
use crate::workspace::Workspace;

pub const PROGRAM: &str = "ctxroute";
pub const PARENT_VARIABLE: &str = "CTXROUTE_HARNESS_PID";
/// A harness may take what a program says as it fails for a reply.
const QUIETLY: &str = " 2>/dev/null";

words! {
    Scope {
        /// This project, for this user.
        Personal = "personal",
        /// This project, for everyone who clones it.
        Shared = "shared",
        /// Every project of this user.
        User = "user",
    }
}

#[derive(Clone)]
pub struct Setup<'a> {
    pub workspace: &'a Workspace,
    /// The full path of this program.
    pub program: PathBuf,
    pub frames: Frames,
    /// Whether to install the harness's mod, where it has one.
    pub with_mod: bool,
    pub with_status_line: bool,
    /// Whether to keep personal wiring out of git.
    pub with_ignore: bool,
}

/// A harness's file for each scope.
pub struct Files {
    /// `None` if it has none but the one that a team may commit.
    pub personal: Option<PathBuf>,
    pub shared: PathBuf,
    pub user: PathBuf,
}

/// Why a harness does not run the hooks that are declared.
pub enum Obstacle {
    /// It has yet to be told to trust this.
    Untrusted(String),
    SwitchedOff {
        file: PathBuf,
        key: String,
    },
}

/// A settings file, and the form that our commands have in it.
#[derive(Clone, Debug)]
pub struct Site {
    pub path: PathBuf,
    pub form: Form,
    /// Whether the file may hold both personal and shared wiring.
    pub is_mixed: bool,
}

/// One file may hold the wiring of several scopes. The form of a command tells which it belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// The program is looked up in `PATH`, as it must be on a teammate's machine.
    Portable,
    FullPath,
    /// A full path, for one repository alone.
    OnlyIn(PathBuf),
}

impl Files {
    /// From the folders of plugins: the project's, and the user's.
    pub fn of_plugin(folders: [PathBuf; 2]) -> Self {
        let [shared, user] = folders.map(|folder| folder.join("ctxroute.ts"));
        Self { personal: Some(shared.clone()), shared, user }
    }
}

impl Obstacle {
    /// If the first of `files` that has the setting at `pointer` has it at `off`.
    pub fn switch(files: &[PathBuf], pointer: &str, off: bool) -> Option<Self> {
        let setting = |file: &PathBuf| declared::settings(file).ok()?.pointer(pointer)?.as_bool();
        let (file, value) = files.iter().find_map(|file| Some((file, setting(file)?)))?;
        (value == off).then(|| Self::SwitchedOff { file: file.clone(), key: pointer[1..].replace('/', ".") })
    }
}

/// The places that may hold a scope's wiring.
pub fn sites(harness: &dyn Harness, workspace: &Workspace, scope: Scope) -> Vec<Site> {
    let Files { personal, shared, user } = harness.files(workspace);
    let is_mixed = personal.is_none() && scope != Scope::User;
    let site = |path, form| Site { path, form, is_mixed };
    match scope {
        Scope::User => vec![site(user, Form::FullPath)],
        _ if workspace.is_at_home() => Vec::new(),
        Scope::Shared => vec![site(shared, Form::Portable)],
        Scope::Personal => {
            let in_home = Site { path: user, form: Form::OnlyIn(workspace.project.identity()), is_mixed: true };
            let in_home = matches!(harness.profile().kind, WiringKind::Commands { .. }).then_some(in_home);
            std::iter::once(site(personal.unwrap_or(shared), Form::FullPath)).chain(in_home).collect()
        }
    }
}

impl Setup<'_> {
    /// The one of [`sites`] that `init` writes to.
    pub fn chosen<'s>(&self, sites: &'s [Site]) -> Option<&'s Site> {
        let [in_project, in_home] = sites else { return sites.first() };
        // The team's file must not get our path, and Codex does not read an untracked one in a linked worktree.
        let project = &self.workspace.project;
        let is_shared =
            || declared::text(&in_project.path).is_ok_and(|text| text.lines().any(|line| Form::Portable.owns(line)));
        let is_unfit = in_project.is_mixed && (is_shared() || project.worktrees().len() > 1);
        Some(if is_unfit || self.workspace.tracks(&in_project.path) { in_home } else { in_project })
    }

    /// What each event's list must hold. Nothing, for a harness with a plugin.
    pub fn entries(&self, harness: &dyn Harness, form: &Form) -> Vec<(&'static str, Json)> {
        let profile = harness.profile();
        let entry = |hook: &Hook| {
            let handler = |frame: String| {
                harness.handler(hook, &|arguments| self.command(harness, hook, form, &format!("{frame}{arguments}")))
            };
            let handlers = match hook.is_framed {
                true => {
                    (1..=self.frames.of(hook.is_start())).map(|frame| handler(format!(" --frame {frame}"))).collect()
                }
                false => vec![handler(String::new())],
            };
            (hook.name, harness.entry(hook, handlers))
        };
        profile.hooks.iter().filter(|_| matches!(profile.kind, WiringKind::Commands { .. })).map(entry).collect()
    }

    /// A shell command that runs the hook. Where the program is missing, it gives the reply that changes nothing.
    fn command(&self, harness: &dyn Harness, hook: &Hook, form: &Form, arguments: &str) -> String {
        let program = if *form == Form::Portable { PROGRAM.into() } else { quote(&self.program) };
        let otherwise = harness.encode(hook.name, &Reply::default());
        let otherwise = otherwise.map_or("exit 0".into(), |reply| format!("exec echo '{reply}'"));
        let run = format!("{program} hook --harness {}{arguments}{}", harness.profile().id, form.limit());
        match harness.profile().fails_closed {
            // The shell stays, to cover for a program that cannot start. So it has to name the harness's process.
            true => format!("{}{PARENT_VARIABLE}=$PPID {run}{QUIETLY} || {otherwise}", guard(&program, &otherwise)),
            false => format!("{}exec {run}", guard(&program, &otherwise)),
        }
    }
}

impl Site {
    /// Where no other scope can have written it, a command in any form is this site's.
    pub fn owns(&self, command: &str) -> bool {
        let in_any_form = || [Form::Portable, Form::FullPath].iter().any(|form| form.owns(command));
        self.form.owns(command) || (!self.is_mixed && in_any_form())
    }
}

impl Form {
    fn limit(&self) -> String {
        if let Self::OnlyIn(repository) = self { format!(" --only-in {}", quote(repository)) } else { String::new() }
    }

    pub fn owns(&self, command: &str) -> bool {
        let portable = format!(" {command}").replace(['"', ';'], " ").contains(&format!(" {PROGRAM} hook "));
        is_ours(command)
            && match self {
                Self::Portable => portable,
                Self::FullPath => !portable && !command.contains(" --only-in "),
                Self::OnlyIn(_) => command.ends_with(&self.limit()) || command.contains(&(self.limit() + QUIETLY)),
            }
    }
}

/// The start of a command, which does `otherwise` where `program` is missing.
pub fn guard(program: &str, otherwise: &str) -> String {
    // A command is known for ours by our name, which the program may not have.
    let mark = if program.contains(PROGRAM) { String::new() } else { format!(": {PROGRAM}; ") };
    format!("{mark}command -v {program} >/dev/null || {otherwise}; ")
}

pub fn is_ours(command: &str) -> bool {
    command.contains(PROGRAM) && command.contains(" hook --harness ")
}

/// A path as one word of a shell command.
pub fn quote(path: &Path) -> String {
    quote_text(&crate::os_path::slashed(path))
}

pub fn quote_text(text: &str) -> String {
    // Only a NUL cannot be quoted, and no path or command has one.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// The program that a command of ours looks for.
pub fn program_of(command: &str) -> Option<PathBuf> {
    let words = shlex::split(command.split_once("command -v ")?.1.split_once(" >/dev/null")?.0)?;
    words.first().map(PathBuf::from)
}
