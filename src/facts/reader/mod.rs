//! Goes through the steps of a shell line as the shell would, to find the commands that it runs. Nothing is executed.

mod run;
mod words;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::Hints;
use super::commands::{Command, Commands, join};
use super::disk::Disk;
use super::expansion::Variables;
use super::shell::{self, Joint, Simple, Step, Word};
use super::successes::{Options, Progress, Set};
use crate::limits::{EXPANDED_BYTES, FOUND_ENTRIES, LONGEST_PATH, SHELL_LEVELS};

/// The commands that set the variables which their arguments name.
const SETTERS: [&str; 4] = ["read", "mapfile", "readarray", "getopts"];
/// The length from which a folder counts without its `.` and `..` parts, so that many `cd`s do not make it grow.
const LONGEST_AS_TYPED: usize = 200;

/// The language that a line is in.
#[derive(Clone, Copy)]
pub enum Language {
    Posix,
    PowerShell,
}

type Folder = Option<Arc<str>>;

/// Where a shell stands. A subshell has its own copy.
#[derive(Clone, Default)]
struct Position {
    folder: Folder,
    /// The folder that `cd -` leads to.
    previous: Folder,
    /// The index in [`Reader::pushed`] of where the last `pushd` was run.
    pushed: Option<usize>,
    options: Options,
}

/// One shell that is being followed.
#[derive(Default)]
struct Shell {
    position: Position,
    variables: Variables,
    /// For each open subshell or branch, the position, the variables' mark and what had succeeded at its start.
    open: Vec<(Position, usize, Set)>,
    progress: Progress,
    /// How many wrappers and loops the present command is within.
    level: usize,
    /// Whether the line is the argument of a command, and not the call's own.
    is_nested: bool,
    is_remote: bool,
}

impl Shell {
    fn in_folder(folder: Folder) -> Self {
        Self { position: Position { folder, ..Position::default() }, ..Self::default() }
    }
}

/// Reads the commands of one call, within the limits that they share.
pub struct Reader<'a> {
    pub commands: Commands,
    cwd: &'a Path,
    disk: &'a dyn Disk,
    hints: Hints<'a>,
    /// Where each `pushd` so far was run.
    pushed: Vec<Position>,
    deadline: Instant,
    bytes_left: usize,
    entries_left: usize,
}

impl<'a> Reader<'a> {
    pub fn new(cwd: &'a Path, disk: &'a dyn Disk, hints: Hints<'a>) -> Self {
        let (commands, deadline) = (Commands::default(), shell::deadline());
        Self {
            commands,
            cwd,
            disk,
            hints,
            pushed: Vec::new(),
            deadline,
            bytes_left: EXPANDED_BYTES,
            entries_left: FOUND_ENTRIES,
        }
    }

    pub fn read_line(&mut self, line: &str, language: Language, folder: Folder) {
        let mut shell = Shell::in_folder(folder);
        self.parse(line, language, &mut shell);
        self.commands.if_ok = self.commands.sets.union(self.commands.if_ok, shell.progress.if_ok);
    }

    pub fn read_words(&mut self, words: Vec<Word>, folder: Folder) {
        let mut shell = Shell::in_folder(folder);
        self.run(Simple { words, ..Simple::default() }, false, &mut shell);
        self.commands.if_ok = self.commands.sets.union(self.commands.if_ok, shell.progress.if_ok);
    }

    /// Notes the folder that a `cd` leads to from `before`. `None` if its path is too long.
    pub fn enter(&mut self, before: Option<&str>, target: &str) -> Folder {
        let before = before.filter(|_| !target.starts_with(['/', '~']) && Path::new(target).is_relative());
        let typed = before.map_or_else(|| target.to_owned(), |before| join(before, target));
        let folder: Arc<str> = if typed.len() > LONGEST_AS_TYPED { shortened(&typed) } else { typed }.into();
        self.commands.too_long |= folder.len() > LONGEST_PATH;
        let folder = Some(folder).filter(|folder| folder.len() <= LONGEST_PATH);
        self.commands.folders.extend(folder.clone());
        folder
    }

    fn parse(&mut self, line: &str, language: Language, shell: &mut Shell) {
        let script = match language {
            Language::Posix => shell::parse(line, self.deadline),
            Language::PowerShell => Some(super::powershell::parse(line)),
        };
        self.commands.broken |= script.as_ref().is_none_or(|script| script.broken);
        self.commands.timed_out |= script.is_none();
        self.follow(&script.unwrap_or_default().steps, shell);
    }

    fn follow(&mut self, steps: &[Step], shell: &mut Shell) {
        for (at, step) in steps.iter().enumerate() {
            match step {
                Step::Run(simple) => {
                    let simple = self.expand_command(simple, shell);
                    self.run(simple, false, shell);
                }
                Step::Assign(name, value) => {
                    let items = value.as_ref().and_then(|(words, is_array)| self.items(words, *is_array, shell));
                    shell.variables.set(name, items);
                }
                Step::For { name, values, length } => self.repeat(name, values, &steps[at + 1..][..*length], shell),
                Step::Line(_) if shell.level >= SHELL_LEVELS => self.commands.too_deep = true,
                Step::Line(line) => {
                    let outer = (shell.level, shell.is_nested);
                    (shell.level, shell.is_nested) = (shell.level + 1, true);
                    self.parse(line, Language::Posix, shell);
                    (shell.level, shell.is_nested) = outer;
                }
                Step::Enter => shell.open.push((shell.position.clone(), shell.variables.mark(), shell.progress.given)),
                Step::LeaveSubshell => {
                    let mark;
                    (shell.position, mark, shell.progress.given) = shell.open.pop().unwrap_or_default();
                    shell.progress.has_exited = false;
                    shell.variables.undo(mark);
                }
                Step::LeaveBranch => {
                    let (_, mark, given) = shell.open.pop().unwrap_or_default();
                    (shell.progress.given, shell.progress.if_ok) = (given, given);
                    shell.variables.doubt(mark);
                }
                Step::Join(joint) => {
                    self.commands.list.last_mut().into_iter().for_each(|last| last.is_piped |= *joint == Joint::Pipe);
                    shell.progress.follow(*joint, shell.position.options, &mut self.commands.sets);
                }
            }
        }
    }

    /// Runs a loop's body for all its values but the last, and sets the variable to that one for the caller's own run.
    fn repeat(&mut self, name: &str, values: &[Word], body: &[Step], shell: &mut Shell) {
        let mut values = self.items(values, true, shell).unwrap_or_default();
        let mut last = values.pop();
        self.commands.too_deep |= shell.level >= SHELL_LEVELS && !values.is_empty();
        for value in values {
            if shell.level >= SHELL_LEVELS || !self.spend(body.iter().map(words::size_of).sum()) {
                last = None;
                break;
            }
            shell.variables.set(name, Some(vec![value]));
            shell.level += 1;
            self.follow(body, shell);
            shell.level -= 1;
        }
        shell.variables.set(name, last.map(|last| vec![last]));
    }

    /// Follows a command that changes the shell itself: its folder, an option or a variable.
    fn change_shell(&mut self, command: &Command, shell: &mut Shell) {
        let words = || command.arguments().iter().map(|word| word.text.as_str());
        if command.program() == "set" {
            return shell.position.options.set(words());
        }
        let before = &shell.position;
        let last = before.pushed.map(|at| self.pushed[at].clone());
        let (target, pushed) = match (command.program(), words().find(|text| *text == "-" || !text.starts_with('-'))) {
            ("cd", Some("-")) => (before.previous.as_deref().map(|folder| (None, folder)), before.pushed),
            // A target that starts with an unknown part is most often an absolute path.
            ("cd", Some(target)) if target.starts_with(['$', '`']) => (Some((None, target)), before.pushed),
            ("cd", target) => (Some((before.folder.as_deref(), target.unwrap_or("~"))), before.pushed),
            ("pushd", Some(target)) => {
                self.pushed.push(before.clone());
                (Some((before.folder.as_deref(), target)), Some(self.pushed.len() - 1))
            }
            ("popd", _) => match &last {
                Some(last) => (last.folder.as_deref().map(|folder| (None, folder)), last.pushed),
                None => return,
            },
            (program, _) if SETTERS.contains(&program) => return words().for_each(|it| shell.variables.set(it, None)),
            _ => return,
        };
        let folder = target.and_then(|(from, target)| self.enter(from, target));
        shell.position = Position { folder, previous: before.folder.clone(), pushed, options: before.options };
    }
}

/// A path as text without the parts that cancel out. It keeps a leading `/`, `~` or `..`.
fn shortened(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| !matches!(*last, ".." | "~")).is_none() {
            parts.push(part);
        }
    }
    match path.starts_with('/') {
        true => format!("/{}", parts.join("/")),
        false if parts.is_empty() => ".".into(),
        false => parts.join("/"),
    }
}

#[cfg(test)]
#[test]
fn a_line_that_is_not_parsed_in_time_is_noted() {
    let mut reader = Reader::new(Path::new(""), &super::disk::EmptyDisk, Hints::default());
    reader.deadline -= std::time::Duration::from_secs(crate::limits::SHELL_SECONDS);
    reader.read_line(&"a; ".repeat(100), Language::Posix, None);
    assert!(reader.commands.timed_out && reader.commands.list.is_empty());
}
