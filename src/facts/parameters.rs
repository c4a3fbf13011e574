//! The files that a tool's own parameters name, and what the tool does to them.

use super::shell::{WILDCARDS, Word};
use super::touched::Use;
use super::values::Value;
use super::{Hints, PATH_KEYS};
use crate::config::ServerSettings;
use crate::event::{Action, Call};
use crate::lang::paths::Access;
use crate::text::wildcard;

/// What a tool does to the files that it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Reads,
    Writes,
    Deletes,
    Moves,
    Copies,
}

/// The words in the name of an MCP tool that say what it does. The first of them in the name counts.
pub const VERBS: &[(Verb, &str)] = &[
    (Verb::Reads, "fetch get list query read show view"),
    (Verb::Writes, "append create edit insert modify overwrite patch replace save update write"),
    (Verb::Deletes, "delete remove rm unlink"),
    (Verb::Moves, "move mv rename"),
    (Verb::Copies, "copy cp"),
];
/// The words that make a tool one that reads unless it has a verb, as `search_replace` has.
pub const SEARCHES: &[&str] = &["find", "search"];
/// The words that make a tool one that reads, wherever they stand in its name. It acts on that, and only names a file.
pub const OTHER_THINGS: &[&str] =
    &["comment", "discussion", "issue", "message", "request", "review", "thread", "ticket"];
/// The last words of the names of parameters that hold paths, as in `relative_path` and `filePaths`.
pub const PATH_WORDS: &[&str] = &["path", "paths", "file", "files", "filename", "filepath", "include"];
/// The first words of the names of parameters that say where a move or a copy starts, and where it ends.
pub const SOURCE_WORDS: &[&str] = &["source", "src", "from", "old"];
pub const TARGET_WORDS: &[&str] = &["destination", "dest", "dst", "target", "to", "new"];

/// What is known of the tool of one call.
pub struct ToolUse<'a> {
    /// What the harness, the tool's name and the configs say that it does. It is empty if none of them knows.
    pub verbs: Vec<Verb>,
    servers: Vec<&'a ServerSettings>,
    /// Whether it makes a folder, which changes none that exists.
    makes_folder: bool,
}

/// The words of a name such as `write_file` or `writeFile`, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let is_same_word =
        |a: &u8, b: &u8| b.is_ascii_alphanumeric() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let word = |bytes| String::from_utf8_lossy(bytes).trim_matches(['_', '-', '.']).to_ascii_lowercase();
    name.as_bytes().chunk_by(is_same_word).map(word).collect()
}

impl<'a> ToolUse<'a> {
    /// `mcp` has the names of the server and the tool, if the call is to an MCP server.
    pub fn of(call: &Call, mcp: Option<(&str, &str)>, hints: Hints<'a>) -> Self {
        let Some((server, tool)) = mcp else {
            let verb = match call.action {
                Action::Write => Some(Verb::Writes),
                Action::Delete => Some(Verb::Deletes),
                _ => call.is_built_in.then_some(Verb::Reads),
            };
            return Self { verbs: Vec::from_iter(verb), servers: Vec::new(), makes_folder: false };
        };
        let words = words_of(tool);
        let servers: Vec<_> = hints.configs.iter().flatten().filter_map(|it| it.servers.get(server)).collect();
        let lists = servers.iter().flat_map(|it| [(Verb::Writes, &it.writes), (Verb::Deletes, &it.deletes)]);
        let listed = lists.filter(|(_, tools)| tools.iter().any(|it| wildcard(it, tool))).map(|(verb, _)| verb);
        let named = words.iter().find_map(|word| VERBS.iter().find(|(_, all)| all.split(' ').any(|it| it == word)));
        let is_trial = ["dryRun", "dry_run"].iter().any(|key| call.input[key] == true);
        let has = |all: &[&str]| words.iter().any(|word| all.contains(&word.trim_end_matches('s')));
        let reads = is_trial || has(OTHER_THINGS) || (named.is_none() && has(SEARCHES));
        let named = if reads { Some(Verb::Reads) } else { named.map(|(verb, _)| *verb) };
        let makes_folder = words[0] == "create" && ["dir", "directory", "folder"].contains(&&*words[words.len() - 1]);
        Self { verbs: listed.chain(named).collect(), servers, makes_folder }
    }

    /// The path in a value, with each thing that the tool does to it. There is nothing for a value that is no path.
    pub fn paths(&self, value: &Value<'_>) -> Vec<(Word, Use)> {
        let is_standard = PATH_KEYS.contains(&value.key);
        if !is_standard && (value.content || value.text.contains('\n')) {
            return Vec::new();
        }
        let key = words_of(value.key);
        let is = |word: Option<&String>, all: &[&str]| word.is_some_and(|word| all.contains(&word.as_str()));
        if is(key.first(), &["exclude", "ignore"]) {
            return Vec::new();
        }
        let is_listed = self.servers.iter().any(|server| server.path_params.iter().any(|it| it == value.key));
        let is_path = is_standard || is_listed || is(key.last(), PATH_WORDS) || is(key.first(), &["path"]);
        let is_end = |words| is(key.first(), words) && (is_path || key.len() == 1);
        let how = |verb: &Verb| match verb {
            Verb::Moves | Verb::Copies if is_end(TARGET_WORDS) => Some(Use::Writes),
            Verb::Moves if is_path || is_end(SOURCE_WORDS) => Some(Use::Is(Access::Delete)),
            Verb::Copies if is_end(SOURCE_WORDS) => Some(Use::Is(Access::Read)),
            _ if !is_path => None,
            Verb::Writes => Some(if self.makes_folder { Use::Creates } else { Use::Writes }),
            Verb::Deletes => Some(Use::Is(Access::Delete)),
            _ => Some(if is_standard { Use::Is(Access::Read) } else { Use::MAY_READ }),
        };
        let verbs = if self.verbs.is_empty() { &[Verb::Reads] } else { &self.verbs[..] };
        // A name such as `app/[id].tsx` stands for itself too, so it does no harm to try it as a pattern.
        let word = || Word { wild: !is_standard && value.text.contains(WILDCARDS), ..Word::plain(&*value.text) };
        verbs.iter().filter_map(how).map(|how| (word(), how)).collect()
    }
}
