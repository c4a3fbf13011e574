//! Where a harness's settings declare the hook, and in which words.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::catalog::{Config, Workspace};
use crate::event::Cap;

const FRAMES: u64 = 4;
const START_FRAMES: u64 = 16;
/// Well over the longest wait for a session's lock.
pub const TIMEOUT_SECONDS: u64 = 30;
/// Well over the longest time that a judge may be given.
pub const STOP_TIMEOUT_SECONDS: u64 = 600;
pub const PROGRAM: &str = "ctxroute";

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

pub struct Setup<'a> {
    pub workspace: &'a Workspace,
    /// The full path of this program.
    pub program: PathBuf,
    /// Whether to install the harness's plugin, where it has one.
    pub with_plugin: bool,
}

/// A settings file, and the form that our commands have in it.
#[derive(Clone, Debug)]
pub struct Site {
    pub path: PathBuf,
    pub form: Form,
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

/// How many declarations drain the outbox after a batch of calls, or at a start.
pub fn frames(config: &Config, at_start: bool) -> u64 {
    if at_start {
        config.start_frames.map_or(START_FRAMES, |frames| frames.0)
    } else {
        config.frames.map_or(FRAMES, |frames| frames.0)
    }
}

/// The text that some outputs carry. Labels and the ends of lines take about a twelfth of each.
pub fn room(config: &Config, cap: Cap, outputs: u64) -> Cap {
    let size = config.budget_injection.map_or(cap.size, |budget| cap.size.min(budget.0 as usize));
    Cap { size: size * outputs as usize * 11 / 12, ..cap }
}

impl Setup<'_> {
    pub fn is_tracked(&self, path: &Path) -> bool {
        let mut git = Command::new("git");
        git.args(["ls-files", "--error-unmatch", "--"]).arg(path).current_dir(&self.workspace.project.top);
        git.stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
    }

    /// A shell command that runs the hook, and is silent where the program is missing.
    pub fn command(&self, harness: &str, form: &Form, arguments: &str) -> String {
        let program = if *form == Form::Portable { PROGRAM.into() } else { quote(&self.program) };
        format!("{} hook --harness {harness}{arguments}{}", guarded(&program, "exit 0"), form.limit())
    }
}

impl Form {
    fn limit(&self) -> String {
        if let Self::OnlyIn(repository) = self { format!(" --only-in {}", quote(repository)) } else { String::new() }
    }

    pub fn owns(&self, command: &str) -> bool {
        let portable = command
            .split(['|', ';'])
            .any(|part| part.trim_start().trim_start_matches("exec ").starts_with(&format!("{PROGRAM} hook ")));
        is_ours(command)
            && match self {
                Self::Portable => portable,
                Self::FullPath => !portable && !command.contains(" --only-in "),
                Self::OnlyIn(_) => command.ends_with(&self.limit()),
            }
    }
}

/// The start of a command that runs `program`, and does `otherwise` where that is missing.
pub fn guarded(program: &str, otherwise: &str) -> String {
    // A command is known for ours by our name, which the program may not have.
    let mark = if program.contains(PROGRAM) { String::new() } else { format!(": {PROGRAM}; ") };
    format!("{mark}command -v {program} >/dev/null || {otherwise}; exec {program}")
}

pub fn is_ours(command: &str) -> bool {
    command.contains(PROGRAM) && command.contains(" hook --harness ")
}

pub fn quote(path: &Path) -> String {
    // Only a NUL cannot be quoted, and no path has one.
    shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned()
}
