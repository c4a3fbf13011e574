//! The section "The parameters of tools" of `LANGUAGE.md`: which parameters hold paths, and what a tool does to them.

use super::Word;
use super::call::{Data, PATH_KEYS, WRITING_TOOLS};
use super::config::Hints;
use super::disk::{Access, Disk, Path, Touch};
use super::pattern::wildcard;

const ENDINGS: [Word; 7] = ["path", "paths", "file", "files", "filename", "filepath", "include"];
const SOURCES: [Word; 4] = ["source", "src", "from", "old"];
const TARGETS: [Word; 6] = ["destination", "dest", "dst", "target", "to", "new"];

/// What a tool does to its paths.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Read,
    Write,
    Delete,
    Move,
    Copy,
}

const VERBS: [(Verb, Word); 5] = [
    (Verb::Read, "fetch find get list query read search show view"),
    (Verb::Write, "append create edit insert modify overwrite patch replace save update write"),
    (Verb::Delete, "delete remove rm unlink"),
    (Verb::Move, "move mv rename"),
    (Verb::Copy, "copy cp"),
];

/// A tool as its name and the config describe it.
pub(super) struct Tool {
    /// `None` if neither says what the tool does. It then reads.
    pub verb: Option<Verb>,
    only_creates: bool,
    path_params: Vec<Word>,
}

impl Tool {
    pub fn of(name: Word, mcp: Option<(Word, Word)>, parameters: &[(Word, Data)], hints: &Hints) -> Self {
        let Some((server, tool)) = mcp else {
            let verb = WRITING_TOOLS.contains(&name).then_some(Verb::Write);
            return Self { verb, only_creates: false, path_params: Vec::new() };
        };
        let server = hints.servers.get(server).cloned().unwrap_or_default();
        let is_in = |list: &[Word]| list.iter().any(|pattern| wildcard(pattern, tool));
        let words = words(tool);
        let verb_of = |word: &String| VERBS.iter().find(|(_, all)| all.split(' ').any(|own| own == word));
        let verb = match words.iter().find_map(verb_of) {
            _ if is_in(&server.deletes) => Some(Verb::Delete),
            _ if is_in(&server.writes) => Some(Verb::Write),
            _ if parameters.iter().any(|given| matches!(given, ("dryRun", Data::Flag(true)))) => Some(Verb::Read),
            named => named.map(|(verb, _)| *verb),
        };
        Self { verb, only_creates: words == ["create", "directory"], path_params: server.path_params }
    }

    /// Whether a parameter holds a path. `is_content` says that it is at or below a content key.
    pub fn holds_path(&self, key: Word, text: Word, is_content: bool) -> bool {
        if PATH_KEYS.contains(&key) {
            return true;
        }
        let words = words(key);
        let (first, last) = (words[0].as_str(), words[words.len() - 1].as_str());
        let says_path = (first == "path" || ENDINGS.contains(&last)) && !["exclude", "ignore"].contains(&first);
        let is_an_end =
            matches!(self.verb, Some(Verb::Move | Verb::Copy)) && (SOURCES.contains(&key) || TARGETS.contains(&key));
        let is_one_line = !text.contains('\n') && !is_content;
        is_one_line && (says_path || is_an_end || self.path_params.contains(&key))
    }

    /// Returns the touches of a parameter that holds this path.
    pub fn touches(&self, key: Word, path: Path, disk: &Disk) -> Vec<Touch> {
        let is_certain = PATH_KEYS.contains(&key);
        let is_target = TARGETS.contains(&words(key)[0].as_str());
        let touch = |path: Path| match (self.verb.unwrap_or(Verb::Read), is_target) {
            (Verb::Write, _) if self.only_creates => (!disk.exists(&path)).then(|| disk.write(path)),
            (Verb::Write, _) | (Verb::Move | Verb::Copy, true) => Some(disk.write(path)),
            (Verb::Delete | Verb::Move, _) => Some(disk.touch(path, Access::Delete)),
            (Verb::Read | Verb::Copy, _) => (is_certain || disk.exists(&path)).then(|| disk.touch(path, Access::Read)),
        };
        let paths = if is_certain { vec![path] } else { disk.expand(path) };
        paths.into_iter().filter_map(touch).collect()
    }
}

/// Splits a name in snake, kebab or camel case into its words.
fn words(name: &str) -> Vec<String> {
    let spaced = |c: char| if c.is_ascii_uppercase() { format!("_{}", c.to_ascii_lowercase()) } else { c.into() };
    name.chars().map(spaced).collect::<String>().split(['_', '-']).map(String::from).collect()
}
