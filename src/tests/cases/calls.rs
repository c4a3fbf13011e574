//! Cases of the facts that are read from a call.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{check, first_word, listing, those};
use crate::event::{Action, Call, Event, EventKind};
use crate::facts::commands::Commands;
use crate::facts::disk::{Disk, Found};
use crate::facts::shell::Word;
use crate::facts::tree::{PROJECT, Tree};
use crate::facts::written::Written;
use crate::facts::{Facts, Hints};
use crate::lang::command::CommandPattern;
use crate::rules::command::meets_command;
use crate::rules::native::{FILE_VIEWS, is_call_of};
use crate::rules::world::World;

/// Of a line with more commands than this, only the last are shown.
const MOST_COMMANDS: usize = 4;

/// The project of all cases. Its `link` leads to `d`, and each of its files has the text `word`.
pub struct Project(Tree);

impl Project {
    pub fn new() -> Self {
        let files = [".git/HEAD", "a", "b", "d/sub/z.sql", "d/x.sql", "d/y.txt", "e/x.sql", "link", "../home/h"];
        Self(Tree::new(&files.map(|file| format!("project/{file}").replace("project/../", ""))))
    }
}

impl Disk for Project {
    fn find(&self, path: &Path) -> Found {
        self.0.find(&self.resolve(path))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        let (path, top) = (self.0.resolve(path), Path::new(PROJECT));
        self.0.resolve(&path.strip_prefix(top.join("link")).map_or(path.clone(), |rest| top.join("d").join(rest)))
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.0.list(&self.resolve(folder))
    }

    fn home(&self) -> &Path {
        self.0.home()
    }
}

impl World for Project {
    fn exists(&self, path: &Path) -> bool {
        self.find(path) != Found::Nothing
    }

    fn text(&self, file: &Path, _: usize) -> Option<String> {
        (self.find(file) == Found::File).then(|| "word".into())
    }
}

/// The call that `@TOOL PARAMETERS` stands for. Any other input is a line for the tool `shell`.
pub fn call(shell: &str, input: &str) -> Call {
    let named = input.strip_prefix('@').map(first_word).filter(|(tool, _)| tool.starts_with(char::is_alphabetic));
    let (tool, input) = named.map_or((shell, json!({"command": input})), |it| (it.0, it.1.parse().unwrap()));
    let action = match tool {
        "Write" | "Edit" => Action::Write,
        "Delete" => Action::Delete,
        _ => Action::Read,
    };
    let is_built_in = tool != "Other" && !tool.starts_with("mcp__");
    Call { tool: tool.into(), input, action, is_built_in, ..Call::default() }
}

fn with_facts<T>(call: Call, look: impl FnOnce(&Facts<'_>) -> T) -> T {
    let event = Event { cwd: PROJECT.into(), kind: EventKind::Before(call), ..Event::default() };
    look(&Facts::read(&event, &Project::new(), Hints { project_variable: Some("PROJECT_DIR"), ..Hints::default() }))
}

/// A word, with `{*}` after it if the shell expands its wildcards, and `{?}` if a part of it is not known.
fn word(word: &Word) -> String {
    let text =
        if word.text.is_empty() || word.text.contains(' ') { format!("'{}'", word.text) } else { word.text.clone() };
    those([(word.wild, "{*}"), (word.is_uncertain, "{?}")]).fold(text, |text, mark| text + mark)
}

fn commands(all: &Commands) -> impl Iterator<Item = String> {
    let own_status = all.with_own_status();
    let shown = all.list.iter().enumerate().skip(all.list.len().saturating_sub(MOST_COMMANDS));
    shown.map(move |(at, it)| {
        let traits = [
            (it.is_script, "script"),
            (it.is_remote, "remote"),
            (it.is_piped, "piped"),
            (!own_status.contains(&at), "status hidden"),
            (all.last_to_change() == Some(at), "last to change"),
        ];
        let notes = [
            listing("in", &it.folder),
            listing("input", it.simple.input.iter().map(word)),
            listing("wraps to", (it.end != at).then_some(it.end)),
            listing("needs", BTreeSet::from_iter(all.needed_by(at))),
            listing("also", it.spellings.iter().map(|words| words.join(" "))),
        ];
        let notes = notes.into_iter().flatten().chain(those(traits).map(str::to_owned));
        let words: Vec<_> = it.simple.words.iter().map(word).collect();
        notes.fold(format!("{at}: {}", words.join(" ")), |line, note| format!("{line} | {note}"))
    })
}

fn texts(label: &str, written: &Written<'_>, facts: &Facts<'_>) -> Option<String> {
    let files: BTreeSet<_> = facts.touched.iter().map(|touch| &touch.paths[0]).collect();
    let placed = files.into_iter().flat_map(|file| written.to(file).into_iter().map(move |it| (it, file.as_path())));
    let all = placed.chain(written.unplaced().into_iter().map(|it| (it, Path::new("any file"))));
    listing(label, all.map(|(value, file)| format!("'{}' in {}", value.text, file.display())))
}

fn described(facts: &Facts<'_>) -> Vec<String> {
    let touches = facts.touched.iter().map(|touch| {
        let paths: Vec<_> = touch.paths.iter().map(|path| path.to_string_lossy()).collect();
        format!("{} {}{} {:?}", touch.access, paths.join("="), if touch.is_folder { "/" } else { "" }, touch.commands)
    });
    let lines = [
        listing("touches", touches),
        texts("writes", &facts.written, facts),
        texts("replaces", &facts.replaced, facts),
        listing("overwrites", facts.overwritten.iter().map(|path| path.display())),
        listing("without messages", facts.commands.without_messages.iter().map(|it| &it.text)),
        listing("unknown", facts.commands.unknown.iter().filter(|it| it.key == "effects").map(|it| &it.text)),
        listing("problems", &facts.problems),
        listing("it", those([(facts.commands.broken, "is broken"), (facts.may_change_more, "may change more")])),
    ];
    commands(&facts.commands).chain(lines.into_iter().flatten()).collect()
}

#[test]
fn calls() {
    check("calls", |input| with_facts(call("Bash", input), described));
}

#[test]
fn shell_limits() {
    check("shell_limits", |input| with_facts(call("Bash", input), described));
}

#[test]
fn powershell() {
    check("powershell", |input| with_facts(call("PowerShell", input), described));
}

/// An input is a pattern of `cmd:`, a `⇐`, and a line.
#[test]
fn command_patterns() {
    check("command_patterns", |input| {
        let (pattern, line) = input.split_once(" ⇐ ").unwrap();
        let is_met = meets_command(&CommandPattern::parse(pattern).unwrap(), &Commands::of_line(line).list[0]);
        vec![if is_met { "matches" } else { "does not match" }.into()]
    });
}

#[test]
fn views() {
    check("views", |input| {
        let is_view = with_facts(call("Bash", input), |facts| is_call_of(&[FILE_VIEWS], facts, &Project::new()));
        vec![if is_view { "a view" } else { "no view" }.into()]
    });
}
