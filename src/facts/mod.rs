//! Everything that a rule can ask about an event, read once.

pub mod arguments;
mod call;
pub mod commands;
mod copies;
mod diff;
pub mod disk;
mod effects;
mod expansion;
mod find;
mod git_messages;
pub mod parameters;
pub mod patch;
pub mod powershell;
pub mod programs;
mod reader;
pub mod shell;
mod successes;
#[cfg(test)]
mod tests;
pub mod touched;
#[cfg(any(test, feature = "unstable-lab"))]
pub mod tree;
pub mod values;
mod wrappers;
pub mod written;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use commands::{COMMAND_KEY, Commands};
use disk::Disk;
use parameters::ToolUse;
use touched::{Collector, Touch, Use};
use values::Value;
use written::Written;

use crate::config::Settings;
use crate::event::{Event, EventKind};
use crate::lang::Problem;
use crate::lang::rule::STOP_NEEDLE;
use crate::os_path::clean;

pub const CWD_KEY: &str = "cwd";
/// The key of the values in [`Facts::patched`].
pub const PATCH_HEADER: &str = "patch";
const COMMAND_CWD: &str = "commandCwd";
pub const COMMAND_PATHS: &str = "commandPaths";
/// The parameters and derived facts that `match` reads unless `keys` says otherwise.
pub const MATCH_KEYS: &[&str] =
    &["file_path", "path", "notebook_path", "remotePath", CWD_KEY, COMMAND_KEY, COMMAND_CWD, COMMAND_PATHS];

/// The parameters that name a file which the tool touches.
pub const PATH_KEYS: &[&str] = &["file_path", "path", "notebook_path"];
/// The parameters that hold text which the tool writes.
pub const WRITTEN_KEYS: &[&str] = &["content", "new_string", "new_source", "newText"];

/// The parameters that hold the text which the tool replaces.
pub const REPLACED_KEYS: &[&str] = &["old_string", "oldText"];

/// What reading a call goes by, besides the call and the disk.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hints<'a> {
    /// The user's settings and the project's. What they say of wrappers and servers adds up, so that no project can
    /// take back what the user has said.
    pub configs: [Option<&'a Settings>; 2],
    /// The variable in which the harness names the project.
    pub project_variable: Option<&'a str>,
}

/// What rules can ask of one event. The texts are borrowed from it wherever they can be.
#[derive(Clone, Debug)]
pub struct Facts<'a> {
    pub event: &'a Event,
    /// The tool's name, then its aliases.
    pub names: Vec<Value<'a>>,
    /// The names of the server and the tool, if the call is to an MCP server.
    pub mcp: Option<(&'a str, &'a str)>,
    /// The strings among the call's parameters.
    pub values: Vec<Value<'a>>,
    /// The index in `values` of the patch, if the tool applies one.
    pub patch: Option<usize>,
    /// The files that the patch's headers name.
    pub patched: Vec<Value<'a>>,
    /// `commandCwd`, each folder that a `cd` leads to, and `commandPaths`, each later word joined to that folder.
    pub derived: Vec<Value<'a>>,
    /// The event's folder, which only skills see.
    pub cwd: Option<Value<'a>>,
    pub commands: Commands,
    /// Whether every command of the call is `git`, which limits what the patterns of `match` and `rules` see.
    pub only_git: bool,
    pub touched: Vec<Touch>,
    /// Whether the call may change files that its parameters do not show.
    pub may_change_more: bool,
    /// These facts without the observed touches, if there are any.
    pub declared: Option<Box<Facts<'a>>>,
    /// The folders that the event and its commands run in.
    pub folders: Vec<PathBuf>,
    /// For each simple command, the index in `folders` of the folder that it runs in.
    folder_places: Vec<usize>,
    pub written: Written<'a>,
    /// The text that the call names as the one that it replaces.
    pub replaced: Written<'a>,
    /// The files whose whole text the call replaces.
    pub overwritten: Vec<PathBuf>,
    /// After a call, the results that conditions on files and branches had before it ran, by a hash of each.
    pub early: BTreeMap<u64, bool>,
    /// The agent's last reply, at a stop.
    pub reply: Option<Value<'a>>,
    pub prompt: Option<Value<'a>>,
    /// The files and folders that are attached to the prompt. Each counts as read, by a call of its own.
    pub attached: Vec<Touch>,
    pub response: Vec<Value<'a>>,
    /// The limits that kept the call from being read in full.
    pub problems: Vec<Problem>,
    haystack: OnceLock<Option<String>>,
}

impl<'a> Facts<'a> {
    pub fn read(event: &'a Event, disk: &dyn Disk, hints: Hints<'_>) -> Self {
        let mut facts = Self {
            event,
            names: Vec::new(),
            mcp: None,
            values: Vec::new(),
            patch: None,
            patched: Vec::new(),
            derived: Vec::new(),
            cwd: None,
            commands: Commands::default(),
            only_git: false,
            touched: Vec::new(),
            may_change_more: false,
            declared: None,
            folders: vec![clean(&event.cwd)],
            folder_places: Vec::new(),
            written: Written::default(),
            replaced: Written::default(),
            overwritten: Vec::new(),
            early: BTreeMap::new(),
            reply: None,
            prompt: None,
            attached: Vec::new(),
            response: Vec::new(),
            problems: Vec::new(),
            haystack: OnceLock::new(),
        };
        if let EventKind::Prompt(prompt) = &event.kind {
            facts.prompt = Some(Value::new("prompt", prompt));
            let mut paths = Collector::new(disk);
            event.attachments.iter().for_each(|name| paths.add(&event.cwd, name, Use::MAY_READ));
            facts.attached = paths.touches;
        }
        if let EventKind::Stop { reply, .. } = &event.kind {
            facts.reply = Some(Value::new("reply", reply));
        }
        if let Some(call) = event.kind.call() {
            facts.cwd = Some(Value::new(CWD_KEY, event.cwd.to_string_lossy()));
            facts.read_call(call, disk, hints);
            facts.read_effects(call, &ToolUse::of(call, facts.mcp, hints), disk);
        }
        if let Some(response) = event.kind.response() {
            facts.response = values::of_response(response);
        }
        facts
    }

    /// These facts with other touches. After a call, those that were found before it ran are more accurate than what
    /// the disk shows.
    pub fn with_touches(&self, touched: Vec<Touch>) -> Self {
        Self { touched, haystack: OnceLock::new(), ..self.clone() }
    }

    /// These facts with the changes that were observed after the call, as touches that follow its own.
    pub fn with_observed(&self, mut observed: Vec<Touch>) -> Self {
        let changed = self.touched.iter().filter(|touch| touch.access.changes());
        let declared: HashMap<_, _> =
            changed.flat_map(|touch| touch.paths.iter().map(move |path| (path, touch))).collect();
        let last = self.commands.last_to_change();
        for touch in &mut observed {
            let own = touch.paths.iter().find_map(|path| declared.get(path));
            touch.commands = own.map_or(Vec::from_iter(last), |own| own.commands.clone());
        }
        Self { declared: Some(Box::new(self.clone())), ..self.with_touches([self.touched.clone(), observed].concat()) }
    }

    /// The folder that the simple command with this index runs in, after `cd` and `git -C`.
    pub fn folder_of(&self, command: usize) -> &Path {
        &self.folders[self.folder_places[command]]
    }

    pub fn observed(&self) -> &[Touch] {
        self.declared.as_ref().map_or(&[], |declared| &self.touched[declared.touched.len()..])
    }

    /// The values that `match` may read, which are all but the patch.
    pub fn matchable(&self) -> impl Iterator<Item = &Value<'a>> {
        self.values.iter().enumerate().filter(|(at, _)| Some(*at) != self.patch).map(|(_, value)| value)
    }

    /// One folded text with everything that triggers read by default. A doc can fire only if one of its needles, the
    /// literal texts that its triggers require, is in it.
    ///
    /// It is `None` if the call deletes a folder, which fires globs for paths that the call never names, and for a
    /// prompt with attachments.
    pub fn haystack(&self) -> Option<&str> {
        self.haystack.get_or_init(|| self.fold_all()).as_deref()
    }

    fn fold_all(&self) -> Option<String> {
        let by_default = self.matchable().filter(|value| MATCH_KEYS.contains(&value.key));
        let values = by_default
            .chain(&self.names)
            .chain(&self.patched)
            .chain(&self.derived)
            .chain(&self.commands.without_messages)
            .chain(&self.cwd)
            .chain(&self.prompt);
        let values = values.chain(self.commands.list.iter().map(|command| &command.shown));
        let mut haystack: String = values.flat_map(|value| [value.folded(), "\n"]).collect();
        haystack.extend(self.reply.iter().map(|_| STOP_NEEDLE));
        let keys = self.event.kind.call().and_then(|call| call.input.as_object()).into_iter().flat_map(|it| it.keys());
        haystack.extend(keys.map(|key| crate::text::fold(key) + "\n"));
        let spellings = self.commands.list.iter().flat_map(|command| &command.spellings);
        haystack.extend(spellings.map(|words| crate::text::fold(&words.join(" ")) + "\n"));
        haystack.extend(
            self.touched
                .iter()
                .flat_map(|touch| &touch.paths)
                .map(|path| crate::text::fold(&path.to_string_lossy()) + "\n"),
        );
        (self.attached.is_empty() && !self.touched.iter().any(Touch::deletes_folder)).then_some(haystack)
    }
}

/// Splits a tool's name of the form `mcp__SERVER__TOOL` into the server and the tool.
pub fn split_mcp(name: &str) -> Option<(&str, &str)> {
    let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
    let is_name = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    server.split('_').all(is_name).then_some((server, tool))
}
