//! Sets top-level keys of a config file, which is the user's, and keeps the rest as it was typed.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value as Json;

use super::settings::{edit, input};

/// With no `value`, takes the key out.
pub fn set(path: &Path, text: &str, key: &str, value: Option<&Json>) -> Result<String> {
    if path.extension().is_some_and(|ending| ending == "json") {
        return edit(text, |root| {
            let top = root.object_value_or_set();
            match (top.get(key), value) {
                (Some(entry), Some(value)) => entry.set_value(input(value)),
                (None, Some(value)) => _ = top.append(key, input(value)),
                (entry, None) => entry.into_iter().for_each(|entry| entry.remove()),
            }
            Ok(())
        });
    }
    let edited = set_in_yaml(text, key, value);
    // Lines are edited, not values, so a file of another layout must be left to its author.
    let read = |text: &str| {
        Ok::<_, anyhow::Error>(
            serde_yaml::from_str::<Option<serde_json::Map<String, Json>>>(text.trim_start_matches('\u{feff}'))?
                .unwrap_or_default(),
        )
    };
    let mut expected = read(text)?;
    match value {
        Some(value) => expected.insert(key.into(), value.clone()),
        None => expected.remove(key),
    };
    ensure!(
        read(&edited).is_ok_and(|found| found == expected),
        "set `{key}` by hand: the file is not laid out one key to a line"
    );
    Ok(edited)
}

fn set_in_yaml(text: &str, key: &str, value: Option<&Json>) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let entry = value.map(|value| format!("{key}: {}{newline}", flow(value))).unwrap_or_default();
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let Some(first) = lines.iter().position(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
    else {
        return format!("{text}{}{entry}", if text.is_empty() || text.ends_with('\n') { "" } else { newline });
    };
    let length = 1 + lines[first + 1..].iter().take_while(|line| line.starts_with([' ', '\t', '-', '}', ']'])).count();
    lines.splice(first..first + length, [entry.as_str()]);
    lines.concat()
}

/// On one line, with quotes only around text that is more than a word.
fn flow(value: &Json) -> String {
    let is_word = |text: &str| {
        text.chars().all(|c| c.is_ascii_lowercase())
            && serde_yaml::from_str::<Json>(text).is_ok_and(|read| read == *value)
    };
    match value {
        Json::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Json::Object(map) => format!(
            "{{{}}}",
            map.iter().map(|(key, value)| format!("{key}: {}", flow(value))).collect::<Vec<_>>().join(", ")
        ),
        Json::String(text) if is_word(text) => text.clone(),
        other => other.to_string(),
    }
}
