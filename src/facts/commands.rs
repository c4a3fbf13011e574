//! The simple commands of a call, each with the folder that it runs in.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value as Json;

use super::git_messages;
use super::shell::{self, Simple, Step, Word};
use super::values::Value;
use super::wrappers::{self, Wrapped};
use crate::limits::{LONGEST_PATH, SHELL_LEVELS};

pub const COMMAND_KEY: &str = "command";

/// One simple command of a call, with the folder that it runs in.
#[derive(Clone, Debug)]
pub struct Command {
    pub simple: Simple,
    /// The folder that the `cd`s before it lead to, joined as they were typed. `None` is the event's folder.
    pub folder: Option<Arc<str>>,
    /// Whether it only runs another command, which is in the list too.
    pub wraps: bool,
    /// Whether its output goes into a pipe.
    pub is_piped: bool,
    /// Its words in one line, which the evidence of a match shows.
    pub shown: Value<'static>,
}

/// All the simple commands of one call, and what kept any of them from being read.
#[derive(Clone, Debug, Default)]
pub struct Commands {
    pub list: Vec<Command>,
    /// Every folder that a `cd` led to.
    pub folders: Vec<Arc<str>>,
    /// The values of the `command` parameters that run only `git`, without the messages of commits and tags.
    pub without_messages: Vec<Value<'static>>,
    /// Whether some line did not parse.
    pub broken: bool,
    /// Whether the parser ran out of time.
    pub timed_out: bool,
    /// Whether wrappers nested past the limit.
    pub too_deep: bool,
    /// Whether a `cd` led to a folder whose path is too long for any system.
    pub too_long: bool,
}

/// The time and the levels of wrappers that are left for reading a call's commands.
#[derive(Clone, Copy)]
struct Allowance {
    deadline: Instant,
    levels: usize,
}

impl Command {
    /// The base name of the program.
    pub fn program(&self) -> &str {
        self.simple.words.first().map_or("", |word| crate::os_path::program_name(&word.text))
    }

    pub fn arguments(&self) -> &[Word] {
        self.simple.words.get(1..).unwrap_or_default()
    }
}

impl Commands {
    /// Reads each `command` parameter, at any depth. An array of strings is one simple command.
    ///
    /// Starting in a `folder` is the same as a `cd` to it.
    pub fn of_input(input: &Json, folder: Option<&str>) -> Self {
        let mut commands = Self::default();
        let folder = folder.and_then(|folder| commands.enter(folder));
        let allowance = Allowance { deadline: shell::deadline(), levels: SHELL_LEVELS };
        let mut pending = vec![("", input)];
        while let Some((key, json)) = pending.pop() {
            let first = commands.list.len();
            match json {
                Json::String(line) if key == COMMAND_KEY => {
                    commands.read_line(line, folder.clone(), allowance);
                    commands.keep_without_messages(first, |read| vec![git_messages::cut_from_line(line, read)]);
                }
                Json::Array(items) if key == COMMAND_KEY && items.iter().all(Json::is_string) => {
                    let words =
                        items.iter().filter_map(Json::as_str).map(|text| Word { text: text.into(), ..Word::default() });
                    commands.run(
                        Simple { words: words.collect(), ..Simple::default() },
                        &mut folder.clone(),
                        allowance,
                    );
                    commands.keep_without_messages(first, |read| git_messages::cut_from_words(&read[0]).collect());
                }
                Json::Array(items) => pending.extend(items.iter().rev().map(|item| (key, item))),
                Json::Object(map) => pending.extend(map.iter().rev().map(|(key, inner)| (key.as_str(), inner))),
                _ => {}
            }
        }
        commands
    }

    /// Whether there are commands, and each of them starts with the word `git`.
    pub fn only_git(&self) -> bool {
        let mut typed =
            self.list.iter().map(|command| &command.simple).filter(|simple| !simple.words.is_empty()).peekable();
        !self.broken && typed.peek().is_some() && typed.all(|simple| !simple.assigns && simple.words[0].text == "git")
    }

    /// Adds to `without_messages` what `cut` makes of the commands from index `first` on, if they are all `git`.
    fn keep_without_messages(&mut self, first: usize, cut: impl Fn(&[Command]) -> Vec<String>) {
        let read = &self.list[first..];
        if !read.is_empty() && read.iter().all(|command| matches!(command.program(), "git" | "")) {
            self.without_messages.extend(cut(read).into_iter().map(|text| Value::new(COMMAND_KEY, text)));
        }
    }

    /// Notes a folder that commands run in. One that is too long as typed counts without its `.` and `..` parts.
    fn enter(&mut self, typed: &str) -> Option<Arc<str>> {
        let folder: Arc<str> = if typed.len() > LONGEST_PATH { shortened(typed).into() } else { typed.into() };
        self.too_long |= folder.len() > LONGEST_PATH;
        self.folders.extend((folder.len() <= LONGEST_PATH).then(|| folder.clone()));
        (folder.len() <= LONGEST_PATH).then_some(folder)
    }

    fn read_line(&mut self, line: &str, mut folder: Option<Arc<str>>, allowance: Allowance) {
        let Some(script) = shell::parse(line, allowance.deadline) else {
            (self.broken, self.timed_out) = (true, true);
            return;
        };
        self.broken |= script.broken;
        let mut outer = Vec::new();
        for step in script.steps {
            match step {
                Step::Enter => outer.push(folder.clone()),
                Step::Leave => folder = outer.pop().flatten(),
                Step::Pipe => self.list.last_mut().into_iter().for_each(|last| last.is_piped = true),
                Step::Run(simple) => self.run(simple, &mut folder, allowance),
            }
        }
    }

    fn run(&mut self, simple: Simple, folder: &mut Option<Arc<str>>, allowance: Allowance) {
        let line = simple.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        let mut command = Command {
            simple,
            folder: folder.clone(),
            wraps: false,
            is_piped: false,
            shown: Value::new("simple command", line),
        };
        if command.program() == "cd" {
            let target = command
                .arguments()
                .iter()
                .map(|word| word.text.as_str())
                .find(|text| *text == "-" || !text.starts_with('-'));
            let typed: Option<Arc<str>> = match (target.unwrap_or("~"), folder.as_deref()) {
                ("-", _) => self
                    .list
                    .iter()
                    .rfind(|earlier| earlier.program() == "cd")
                    .and_then(|earlier| earlier.folder.clone()),
                (target, Some(before)) if !target.starts_with(['/', '~']) && Path::new(target).is_relative() => {
                    Some(join(before, target).into())
                }
                (target, _) => Some(target.into()),
            };
            *folder = typed.and_then(|typed| self.enter(&typed));
        }
        let place = self.list.len();
        match (wrappers::unwrap(command.program(), command.arguments()), allowance.levels.checked_sub(1)) {
            (None, _) => {}
            (Some(_), None) => self.too_deep = true,
            (Some(wrapped), Some(levels)) => {
                let allowance = Allowance { levels, ..allowance };
                match wrapped {
                    Wrapped::Line(line) => self.read_line(line, folder.clone(), allowance),
                    Wrapped::Command(words) => {
                        // The wrapper's input and redirections belong to the command that it wraps.
                        let inner = Simple { words: words.to_vec(), ..command.simple.clone() };
                        command.simple.input.clear();
                        self.run(inner, &mut folder.clone(), allowance);
                    }
                }
                command.wraps = true;
            }
        }
        self.list.insert(place, command);
    }
}

/// Joins two paths as text, with no cleaning.
pub fn join(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.strip_suffix('/').unwrap_or(folder))
}

/// A path as text without the parts that cancel out. It keeps a leading `/`, `~` or `..`.
fn shortened(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| !matches!(*last, ".." | "~")).is_none() {
            parts.push(part);
        }
    }
    let start = if path.starts_with('/') {
        "/"
    } else if parts.is_empty() {
        "."
    } else {
        ""
    };
    start.to_owned() + &parts.join("/")
}
