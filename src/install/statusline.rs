//! Adds and removes our command in a settings file's `statusLine`. The user's earlier command is kept as an argument of
//! ours, so that it still runs and can be put back.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use super::settings::{edit, input};
use crate::harness::wiring::{PROGRAM, guard, quote, quote_text};

const KEY: &str = "statusLine";
const REPLACES: &str = "--replaces";

fn is_ours(command: &str) -> bool {
    let guard = command.split_once(" >/dev/null || ").map_or("", |(guard, _)| guard);
    // Another status line may have our whole command among its arguments.
    let opens_right = guard.trim_start_matches(&format!(": {PROGRAM}; ")).starts_with("command -v ");
    opens_right && guard.contains(PROGRAM) && command.contains(" statusline")
}

/// The user's command that `ours` replaced in the same file, which is the value of its `--replaces`.
fn replaced(ours: &str) -> Option<String> {
    let mut words = shlex::split(ours)?;
    words.pop().filter(|_| words.last().is_some_and(|flag| flag == REPLACES))
}

/// Our shell command. `earlier` is a flag and the user's own command, which runs alone if the program is missing.
fn command(program: &Path, earlier: Option<(&str, &str)>) -> String {
    let program = quote(program);
    match earlier.map(|(flag, theirs)| (flag, quote_text(theirs))) {
        Some((flag, theirs)) => {
            format!("{}exec {program} statusline {flag} {theirs}", guard(&program, &format!("exec sh -c {theirs}")))
        }
        None => format!("{}exec {program} statusline", guard(&program, "exit 0")),
    }
}

/// The user's own `statusLine` in a settings file, even if ours has replaced it. A file that does not parse has none,
/// since the harness cannot read it either.
pub fn of_text(text: &str) -> Option<Json> {
    let mut settings: Json =
        jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default()).ok()?;
    let mut line = settings.get_mut(KEY)?.take();
    if let Some(ours) = Some(line["command"].as_str()?).filter(|command| is_ours(command)) {
        line["command"] = json!(replaced(ours)?);
    }
    Some(line)
}

/// Puts our status line in, or with no `program` takes it out. `beneath` is the status line of another settings file
/// that this file's would hide.
pub fn set(text: &str, program: Option<&Path>, beneath: Option<&Json>) -> Result<String> {
    edit(text, |root| {
        let entry = root.object_value().and_then(|top| top.get(KEY));
        let current = entry.as_ref().and_then(|entry| entry.to_serde_value()).unwrap_or_default();
        let typed = current["command"].as_str();
        let theirs = typed.and_then(|typed| if is_ours(typed) { replaced(typed) } else { Some(typed.to_owned()) });
        let earlier = theirs
            .as_deref()
            .map(|theirs| (REPLACES, theirs))
            .or(beneath.and_then(|line| Some(("--after", line["command"].as_str()?))));
        match (entry, program.map(|program| command(program, earlier)).or(theirs.clone())) {
            (_, wanted) if wanted.as_deref() == typed => {}
            (Some(entry), Some(wanted)) => {
                let field = entry
                    .object_value()
                    .and_then(|line| line.get("command"))
                    .context("expected `statusLine` to have a `command`")?;
                field.set_value(input(&json!(wanted)));
            }
            (None, Some(wanted)) => {
                // Copy the hidden status line, so that its refresh interval and padding carry over.
                let mut line = beneath.cloned().unwrap_or(json!({"type": "command"}));
                line["command"] = json!(wanted);
                root.object_value_or_set().append(KEY, input(&line));
            }
            (entry, None) => entry.into_iter().for_each(|entry| entry.remove()),
        }
        Ok(())
    })
}
