//! The simple commands of a call, each with the folder that it runs in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value as Json;

use super::shell::{self, Simple, Step, Word};
use crate::limits::SHELL_SECONDS;

pub const COMMAND_KEY: &str = "command";
/// No system opens a longer path.
const LONGEST_FOLDER: usize = 4096;

#[derive(Debug)]
pub struct Command {
    pub simple: Simple,
    /// Where the `cd`s before it lead, as they were typed.
    pub folder: Option<Arc<str>>,
}

#[derive(Debug, Default)]
pub struct Commands {
    pub list: Vec<Command>,
    /// Every folder that a `cd` led to.
    pub folders: Vec<Arc<str>>,
    /// Whether some line did not parse.
    pub broken: bool,
    /// Whether the parser ran out of time.
    pub timed_out: bool,
}

impl Command {
    /// The base name of the program.
    pub fn program(&self) -> &str {
        self.simple.words.first().and_then(|word| word.text.rsplit('/').next()).unwrap_or_default()
    }

    pub fn arguments(&self) -> &[Word] {
        self.simple.words.get(1..).unwrap_or_default()
    }
}

impl Commands {
    /// Reads each `command` parameter, at any depth. An array is one simple command.
    pub fn of_input(input: &Json) -> Self {
        let mut commands = Self::default();
        let deadline = Instant::now() + Duration::from_secs(SHELL_SECONDS);
        let mut pending = vec![("", input)];
        while let Some((key, json)) = pending.pop() {
            match json {
                Json::String(line) if key == COMMAND_KEY => commands.read_line(line, None, deadline),
                Json::Array(items) if key == COMMAND_KEY && items.iter().all(Json::is_string) => {
                    let words =
                        items.iter().filter_map(Json::as_str).map(|text| Word { text: text.to_owned(), wild: false });
                    commands.run(Simple { words: words.collect(), ..Simple::default() }, &mut None);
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

    fn read_line(&mut self, line: &str, mut folder: Option<Arc<str>>, deadline: Instant) {
        let Some(script) = shell::parse(line, deadline) else {
            (self.broken, self.timed_out) = (true, true);
            return;
        };
        self.broken |= script.broken;
        let mut outer = Vec::new();
        for step in script.steps {
            match step {
                Step::Enter => outer.push(folder.clone()),
                Step::Leave => folder = outer.pop().flatten(),
                Step::Run(simple) => self.run(simple, &mut folder),
            }
        }
    }

    fn run(&mut self, simple: Simple, folder: &mut Option<Arc<str>>) {
        let command = Command { simple, folder: folder.clone() };
        if command.program() == "cd" {
            let target = command
                .arguments()
                .iter()
                .map(|word| word.text.as_str())
                .find(|text| *text == "-" || !text.starts_with('-'));
            *folder = match (target.unwrap_or("~"), folder.as_deref()) {
                ("-", _) => self
                    .list
                    .iter()
                    .rfind(|earlier| earlier.program() == "cd")
                    .and_then(|earlier| earlier.folder.clone()),
                (target, Some(before)) if !target.starts_with(['/', '~']) => Some(join(before, target).into()),
                (target, _) => Some(target.into()),
            };
            folder.take_if(|folder| folder.len() > LONGEST_FOLDER);
            self.folders.extend(folder.clone());
        }
        self.list.push(command);
    }
}

/// Joins two paths as text, with no cleaning.
pub fn join(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.strip_suffix('/').unwrap_or(folder))
}
