//! Everything that a rule can ask about an event, read once.

use super::commands::{self, COMMAND_KEY, Commands};
use super::patch::{self, PATCH_KEYS};
use super::values::{self, Value};
use super::{Action, Call, Event, Kind};
use crate::limits::{self, DERIVED_BYTES, SHELL_SECONDS};

pub const CWD_KEY: &str = "cwd";
const COMMAND_CWD: &str = "commandCwd";
const COMMAND_PATHS: &str = "commandPaths";
/// What `match` reads unless `keys` says otherwise.
pub const MATCH_KEYS: &[&str] =
    &["file_path", "path", "notebook_path", "remotePath", CWD_KEY, COMMAND_KEY, COMMAND_CWD, COMMAND_PATHS];

#[derive(Debug, Default)]
pub struct Facts<'a> {
    /// The tool's name, then its aliases.
    pub names: Vec<Value<'a>>,
    /// The MCP server and its tool.
    pub mcp: Option<(&'a str, &'a str)>,
    /// The strings among the parameters.
    pub values: Vec<Value<'a>>,
    /// Which of the values is a patch.
    pub patch: Option<usize>,
    /// The files that its headers name.
    pub patched: Vec<Value<'a>>,
    /// `commandCwd` and `commandPaths`.
    pub derived: Vec<Value<'a>>,
    /// The event's folder, which only skills see.
    pub cwd: Option<Value<'a>>,
    pub commands: Commands,
    pub only_git: bool,
    pub response: Vec<Value<'a>>,
    /// What could not be read in full, for the user.
    pub shortfalls: Vec<String>,
}

impl<'a> Facts<'a> {
    pub fn read(event: &'a Event) -> Self {
        let mut facts = Self::default();
        if let Some(call) = event.kind.call() {
            facts.cwd = Some(Value::new(CWD_KEY, event.cwd.to_string_lossy()));
            facts.read_call(call);
        }
        if let Kind::After(_, response) = &event.kind {
            facts.response = values::of_response(response);
        }
        facts
    }

    fn read_call(&mut self, call: &'a Call) {
        let names = || std::iter::once(&call.tool).chain(&call.aliases);
        self.names = names().map(|name| Value::new("tool", name)).collect();
        self.mcp = names().find_map(|name| split_mcp(name));
        self.values = values::of_input(&call.input);
        if call.action == Action::Patch {
            let holds = |key: &&str| {
                self.values.iter().position(|value| value.top && value.key == *key && !value.text.is_empty())
            };
            self.patch = PATCH_KEYS.iter().find_map(holds);
            let headers = self.patch.into_iter().flat_map(|at| patch::headers(&self.values[at].text));
            self.patched = headers.map(|(_, file)| Value::new("patch", file.to_owned())).collect();
        } else {
            self.commands = Commands::of_input(&call.input);
            self.only_git = self.commands.only_git();
            self.derive();
        }
        if self.commands.timed_out {
            self.shortfalls.push(format!("a shell command was not parsed within the limit of {SHELL_SECONDS} seconds, so only its text was matched"));
        }
    }

    fn derive(&mut self) {
        let folders = self.commands.folders.iter().map(|folder| Value::new(COMMAND_CWD, folder.to_string()));
        let moved = self.commands.list.iter().filter(|command| command.program() != "cd");
        let paths = moved.filter_map(|command| Some((command.folder.as_ref()?, &command.simple))).flat_map(
            |(folder, simple)| {
                let words = simple.words.iter().chain(&simple.sources).chain(&simple.targets);
                words.map(|word| Value::new(COMMAND_PATHS, commands::join(folder, &word.text)))
            },
        );
        let mut size = 0;
        for value in folders.chain(paths) {
            size += value.text.len();
            if size > DERIVED_BYTES {
                self.shortfalls.push(format!(
                    "the paths in a shell command are over the limit of {}, so the last were not matched",
                    limits::size(DERIVED_BYTES)
                ));
                break;
            }
            self.derived.push(value);
        }
    }

    /// The values that `match` may read: no patch is among them.
    pub fn matchable(&self) -> impl Iterator<Item = &Value<'a>> {
        self.values.iter().enumerate().filter(|(at, _)| Some(*at) != self.patch).map(|(_, value)| value)
    }

    /// Folded text that holds all that a trigger reads by default, so it holds a needle of each doc that can fire.
    pub fn haystack(&self) -> String {
        let by_default = self.matchable().filter(|value| MATCH_KEYS.contains(&value.key));
        let values = by_default.chain(&self.names).chain(&self.patched).chain(&self.derived).chain(&self.cwd);
        values.flat_map(|value| [value.folded(), "\n"]).collect()
    }
}

/// Splits `mcp__SERVER__TOOL`.
fn split_mcp(name: &str) -> Option<(&str, &str)> {
    let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
    let is_name = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    server.split('_').all(is_name).then_some((server, tool))
}
