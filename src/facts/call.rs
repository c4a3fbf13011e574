//! Fills in the facts of a call: its commands, the paths that it touches and the texts that it writes.

use std::collections::HashMap;

use super::commands::{self, Commands};
use super::disk::Disk;
use super::parameters::{ToolUse, Verb};
use super::patch::{self, PATCH_KEYS};
use super::touched::{Collector, Use};
use super::values::{self, Value};
use super::{COMMAND_CWD, COMMAND_PATHS, Facts, Hints, PATCH_HEADER, REPLACED_KEYS, WRITTEN_KEYS, effects, split_mcp};
use crate::event::{Action, Call};
use crate::lang::paths::Access;
use crate::lang::{Code, Problem};
use crate::limits::{self, DERIVED_BYTES, LISTED_FOLDERS, LONGEST_PATH, SHELL_LEVELS, SHELL_SECONDS};
use crate::os_path::clean;

impl<'a> Facts<'a> {
    pub(super) fn read_call(&mut self, call: &'a Call, disk: &dyn Disk, hints: Hints<'_>) {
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
            self.patched = headers.map(|(_, file)| Value::new(PATCH_HEADER, file.to_owned())).collect();
        } else {
            self.commands = Commands::of_call(call, &self.event.cwd, disk, hints);
            self.only_git = self.commands.only_git();
            self.derive();
        }
        if self.commands.too_deep {
            self.over_limit(format!(
                "a shell command wraps others past the limit of {SHELL_LEVELS} levels, so only their text was matched"
            ));
        }
        if self.commands.too_wide {
            let (words, in_all) = (limits::BRACE_WORDS, limits::size(limits::EXPANDED_BYTES));
            let limit = format!("{words} words for one of up to {LONGEST_PATH} bytes, or {in_all} in all");
            self.over_limit(format!(
                "the expansions of a call grow past the limit of {limit}, so the last stay as typed"
            ));
        }
        if self.commands.timed_out {
            self.over_limit(format!("a shell command was not parsed within the limit of {SHELL_SECONDS} seconds, so only its text was matched"));
        }
    }

    pub(super) fn read_effects(&mut self, call: &Call, tool: &ToolUse<'_>, disk: &dyn Disk) {
        let (mut paths, cwd) = (Collector::new(disk), &self.event.cwd);
        let mut files: HashMap<_, Vec<_>> = HashMap::new();
        for value in &self.values {
            for (word, how) in tool.paths(value) {
                paths.add_word(cwd, &word, how);
                files.entry(value.object).or_default().push(clean(&paths.locate(cwd, &word.text)));
            }
        }
        call.deleted.iter().for_each(|name| paths.add(cwd, name, Use::Is(Access::Delete)));
        let overwrites = call.is_built_in || call.tool.to_lowercase().contains("write");
        for value in &self.values {
            let own = files.get(&value.object).map_or(&[][..], Vec::as_slice);
            match value.key {
                key if WRITTEN_KEYS.contains(&key) => self.written.add(value.clone(), own),
                key if REPLACED_KEYS.contains(&key) => self.replaced.add(value.clone(), own),
                _ => {}
            }
            self.overwritten.extend(own.iter().filter(|_| overwrites && value.key == "content").cloned());
        }
        if let Some(patch) = self.patch.map(|at| &self.values[at].text) {
            paths.add_patch(cwd, patch);
            self.written.add_patch("patch", patch, '+', cwd);
            self.replaced.add_patch("patch", patch, '-', cwd);
        }
        for (command, is_kept) in self.commands.list.iter().zip(effects::kept_outputs(&self.commands.list)) {
            paths.command = Some(self.folder_places.len());
            let folder = clean(&effects::touch(command, cwd, &mut paths));
            effects::write(command, is_kept, &folder, &paths, &mut self.written);
            effects::replace(command, &folder, &mut self.replaced);
            if self.folders.last() != Some(&folder) && paths.has_room_for(&folder) {
                self.folders.push(folder);
            }
            self.folder_places.push(self.folders.len() - 1);
        }
        if paths.is_full() {
            self.overflow();
        }
        if paths.has_unlisted {
            self.over_limit(format!(
                "the wildcards of a call reach past the limit of {LISTED_FOLDERS} folders, so the last were not matched"
            ));
        }
        if paths.has_too_long || self.commands.too_long {
            self.over_limit(format!("a path in a call is over the limit of {LONGEST_PATH} bytes, and was not matched"));
        }
        self.touched = paths.touches;
        self.may_change_more = match self.commands.list.is_empty() && !self.commands.broken {
            true => tool.verbs.is_empty() || (!call.is_built_in && tool.verbs != [Verb::Reads]),
            false => !self.commands.only_read() || self.touched.iter().any(|touch| touch.access.changes()),
        };
    }

    fn over_limit(&mut self, message: String) {
        let problem = Problem::without_place(Code::OverLimit, message).of_guard(true);
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn overflow(&mut self) {
        let limit = limits::size(DERIVED_BYTES);
        self.over_limit(format!("the paths in a call are over the limit of {limit}, so the last were not matched"));
    }

    /// Fills in `derived`, up to the limit on its size.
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
        let within_limit = folders.chain(paths).take_while(|value| {
            size += value.text.len();
            size <= DERIVED_BYTES
        });
        self.derived = within_limit.collect();
        if size > DERIVED_BYTES {
            self.overflow();
        }
    }
}
