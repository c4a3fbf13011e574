//! What keeps a harness from running the hooks that are declared for it, and the checks that several adapters share.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value as Json;

use super::declared;
use super::wiring::quote;
use crate::config::locate::{self, Segment, locate};
use crate::platform::{self, Env, child};
use crate::{limits, text};

/// How long a harness may take to say what it has loaded.
const PATIENCE: Duration = Duration::from_secs(10);

/// The kinds of [`Obstacle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The user has yet to tell the harness to trust the project or the hooks.
    Untrusted,
    /// A setting or a variable turns the hooks off.
    SwitchedOff,
    /// The harness cannot use the file that declares them.
    BadSettings,
    /// The harness does not look for that file from the current folder.
    OutOfReach,
    /// Git ignores a file that the team is meant to get.
    NotShared,
}

/// One reason why hooks that are declared do not run.
#[derive(Debug)]
pub struct Obstacle {
    pub cause: Cause,
    pub message: String,
    /// A shell command that removes it, or is the first step towards that.
    pub fix: String,
}

/// A shell command that opens `path` in the user's editor.
pub fn edit(path: &Path) -> String {
    format!("${{EDITOR:-vi}} {}", quote(path))
}

/// A file and the line in it of the value at `path`, as `FILE:LINE`.
fn place(file: &Path, path: &[Segment]) -> String {
    let text = declared::text(file).unwrap_or_default();
    let line = match path.last() {
        Some(Segment::Key(key)) if crate::os_path::has_ending(file, &["toml"]) => {
            let sets = |line: &str| line.split_once('=').is_some_and(|(name, _)| name.trim().ends_with(key.as_str()));
            text.lines().position(sets).unwrap_or(0) + 1
        }
        // A value that is missing is shown where its parent is.
        _ => {
            (0..=path.len())
                .rev()
                .map(|end| locate(file, &text, &path[..end]))
                .find(|span| span.start > 0)
                .unwrap_or_default()
                .position(&text)
                .0
        }
    };
    format!("{}:{line}", file.display())
}

/// Reads a path with dots between its parts, in which a number is an item of a list.
pub fn dotted(path: &str) -> Vec<Segment> {
    let segment = |part: &str| part.parse().map_or_else(|_| Segment::Key(part.to_owned()), Segment::Item);
    path.split('.').filter(|part| !part.is_empty()).map(segment).collect()
}

impl Obstacle {
    /// The user has not trusted `what`. `how` says what to do once the harness, whose `program` this is, has started.
    pub fn untrusted(name: &str, what: &str, program: &str, how: &str) -> Self {
        let message = format!("{name} does not trust {what}, and skips the hooks until you do");
        Self { cause: Cause::Untrusted, message, fix: format!("{program}  # {how}") }
    }

    /// The setting at the dotted path `key` in `file` turns the hooks off.
    pub fn switched_off(file: &Path, key: &str) -> Self {
        let message = format!("`{key}` in {} turns all hooks off", place(file, &dotted(key)));
        Self { cause: Cause::SwitchedOff, message, fix: edit(file) }
    }

    /// The obstacle, if the first of `files` that has a boolean at the dotted path `key` has it set to `off`.
    pub fn switch(files: &[PathBuf], key: &str, off: bool) -> Option<Self> {
        let (file, value) = files.iter().find_map(|file| Some((file, value_at(file, key).as_bool()?)))?;
        (value == off).then(|| Self::switched_off(file, key))
    }

    /// The obstacle, if one of these variables is on.
    pub fn variable(env: &Env, names: &[&str]) -> Option<Self> {
        let name = names.iter().find(|name| env.is_on(name))?;
        let message = format!("the variable `{name}` turns the hooks off");
        Some(Self { cause: Cause::SwitchedOff, message, fix: format!("unset {name}") })
    }

    /// The harness with this name cannot use `file`, because of the value at `path`.
    pub fn bad_value(name: &str, file: &Path, path: &[Segment], why: &str) -> Self {
        let what = if path.is_empty() { String::new() } else { format!("`{}`: ", locate::name(path)) };
        Self::bad_file(name, file, place(file, path), &format!("{what}{why}"))
    }

    fn bad_file(name: &str, file: &Path, place: String, why: &str) -> Self {
        let message = format!("{place}: {why}, so {name} cannot use the file, and runs no hook from it");
        Self { cause: Cause::BadSettings, message, fix: edit(file) }
    }
}

/// The value at a dotted path in a settings file. It is null if there is none.
pub fn value_at(file: &Path, key: &str) -> Json {
    let mut settings = declared::settings(file).unwrap_or_default();
    settings.pointer_mut(&format!("/{}", key.replace('.', "/"))).map(Json::take).unwrap_or_default()
}

/// What a harness allows in its JSON files beyond the standard.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub comments: bool,
    pub byte_order_mark: bool,
}

impl Syntax {
    pub const STRICT: Self = Self { comments: false, byte_order_mark: false };

    /// Reads `file` as the harness with this name does. A file that is missing or blank holds null.
    pub fn read(self, name: &str, file: &Path) -> Result<Json, Obstacle> {
        let bytes = platform::read(file, limits::PAYLOAD_BYTES).unwrap_or_default();
        let bad = |line: usize, why: &str| Obstacle::bad_file(name, file, format!("{}:{line}", file.display()), why);
        if encoding_rs::Encoding::for_bom(&bytes).is_some() && !self.byte_order_mark {
            return Err(bad(1, "it starts with a byte-order mark"));
        }
        let options = jsonc_parser::ParseOptions {
            allow_comments: self.comments,
            allow_trailing_commas: false,
            ..declared::JSON
        };
        jsonc_parser::parse_to_serde_value(&text::decode(&bytes).0, &options)
            .map_err(|error| bad(error.line_display(), &error.kind().to_string().to_lowercase()))
    }
}

/// What a harness demands of each entry under an event, in settings of Claude Code's shape.
pub struct EntryRules {
    pub needs_hooks: bool,
    pub handler_types: &'static [&'static str],
    pub is_timeout: fn(&Json) -> bool,
}

impl EntryRules {
    /// The path of the first thing under `event` that breaks a rule, and what is wrong with it.
    pub fn first_fault(&self, settings: &Json, event: &str) -> Option<(Vec<Segment>, &'static str)> {
        let at = |rest: String, why| Some((dotted(&format!("hooks.{event}.{rest}")), why));
        let entries = match &settings["hooks"][event] {
            Json::Null => return None,
            Json::Array(entries) => entries,
            _ => return at(String::new(), "it is not a list"),
        };
        entries.iter().enumerate().find_map(|(number, entry)| match entry.get("hooks") {
            _ if !entry.is_object() => at(number.to_string(), "the entry is not an object"),
            _ if entry["matcher"].is_number() || entry["matcher"].is_array() => {
                at(format!("{number}.matcher"), "it is not a text")
            }
            None => at(number.to_string(), "the entry has no `hooks` list").filter(|_| self.needs_hooks),
            Some(Json::Array(handlers)) => handlers
                .iter()
                .enumerate()
                .find_map(|(place, handler)| at(format!("{number}.hooks.{place}"), self.fault_of(handler)?)),
            Some(_) => at(format!("{number}.hooks"), "it is not a list"),
        })
    }

    fn fault_of(&self, handler: &Json) -> Option<&'static str> {
        match handler["type"].as_str() {
            None => Some("the hook has no `type`"),
            Some(kind) if !self.handler_types.contains(&kind) => Some("the hook's `type` is unknown"),
            Some("command") if !handler["command"].is_string() => Some("the hook has no `command` text"),
            _ => handler
                .get("timeout")
                .filter(|it| !(self.is_timeout)(it))
                .map(|_| "the hook's `timeout` is no valid number"),
        }
    }
}

/// Sends `requests` to a harness's program, and returns the first JSON object of its output that `is_answer` accepts,
/// with those before it. There are none if it gives no such answer.
pub fn ask(command: &mut Command, requests: String, is_answer: fn(&Json) -> bool) -> Vec<Json> {
    let objects = |output: &str| -> Vec<Json> {
        let first = |line: &str| serde_json::Deserializer::from_str(line).into_iter().next()?.ok();
        output.lines().filter(|line| line.starts_with('{')).filter_map(first).collect()
    };
    let has_answer = |output: &str| objects(output).iter().any(is_answer);
    child::converse(command, requests.into(), PATIENCE, &has_answer)
        .filter(|it| has_answer(it))
        .map(|it| objects(&it))
        .unwrap_or_default()
}
