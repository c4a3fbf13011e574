//! Edits the hooks of a JSON settings file, keeping all else as the user typed it.

use anyhow::Context;
use anyhow::Result;
use anyhow::bail;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstArray;
use jsonc_parser::cst::CstInputValue;
use jsonc_parser::cst::CstNode;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value as Json;
use serde_json::json;

use crate::harness;
use crate::harness::declared;
use crate::harness::profile::WiringKind;
use crate::harness::wiring::is_ours;
use crate::install::plan::Format;

pub const HOOKS: Format = Format { without_ours };
const VERSION: &str = "version";

/// JSON, with comments and trailing commas.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The text with a change to its tree.
pub fn edit(text: &str, change: impl FnOnce(&CstRootNode) -> Result<()>) -> Result<String> {
    let json = text.trim_start_matches('\u{feff}');
    let root = CstRootNode::parse(json, &OPTIONS)?;
    if root.value().is_some_and(|value| value.as_object().is_none()) {
        bail!("expected a JSON object");
    }
    // Harnesses read the last of two, and an edit would go to the first.
    let keys = root.object_value().map(|top| top.properties()).unwrap_or_default();
    let mut seen = std::collections::HashSet::new();
    if let Some(key) = keys.iter().filter_map(|key| key.decoded_name()).find(|key| !seen.insert(key.clone())) {
        bail!("the key `{key}` is there twice");
    }
    change(&root)?;
    Ok(format!("{}{root}", &text[..text.len() - json.len()]))
}

fn without_ours(text: &str) -> Result<String> {
    let bare =
        harness::ALL.iter().try_fold(text.to_owned(), |text, it| set(&text, it.profile().kind, &is_ours, &[]))?;
    super::statusline::set(&bare, None, None)
}

/// Makes the handlers of `wanted` the only ones whose commands `owns` claims. Each event has one entry there.
pub fn set(text: &str, kind: WiringKind, owns: &dyn Fn(&str) -> bool, wanted: &[(&str, Json)]) -> Result<String> {
    let WiringKind::Commands { key, versioned } = kind else { return Ok(text.to_owned()) };
    let is_owned = |handler: &Json| handler["command"].as_str().is_some_and(owns);
    edit(text, |root| {
        remove_stale(root, key, &is_owned, wanted)?;
        for (event, entry) in wanted {
            let top = root.object_value_or_set();
            if versioned && top.get(VERSION).is_none() {
                top.insert(0, VERSION, input(&json!(1)));
            }
            let entries = top.object_value_or_set(key).array_value_or_create(event);
            let entries = entries.with_context(|| format!("expected `{key}.{event}` to be a list"))?;
            // Codex keys its trust by position, so a new entry goes last.
            if matching(&entries, &is_owned).is_empty() {
                entries.append(input(entry));
            }
        }
        Ok(())
    })
}

/// Takes out the owned handlers of each event where they are not those wanted.
fn remove_stale(
    root: &CstRootNode,
    key: &str,
    is_owned: &dyn Fn(&Json) -> bool,
    wanted: &[(&str, Json)],
) -> Result<()> {
    let Some(table) = root.object_value().and_then(|top| top.get(key)) else { return Ok(()) };
    let events = table.object_value().with_context(|| format!("expected `{key}` to be an object"))?;
    let mut has_removed = false;
    for event in events.properties() {
        let Some(entries) = event.array_value() else { continue };
        let found = matching(&entries, is_owned);
        let wanted = wanted.iter().find(|(name, _)| event.decoded_name().as_deref() == Some(name));
        let matcher = wanted.and_then(|(_, entry)| entry.get("matcher"));
        let wanted = wanted.map_or(&[][..], |(_, entry)| declared::handlers(entry));
        if found.iter().filter_map(|(_, handler)| handler.to_serde_value()).eq(wanted.iter().cloned())
            && found.iter().all(|(entry, _)| entry.to_serde_value().unwrap_or_default().get("matcher") == matcher)
        {
            continue;
        }
        for (entry, handler) in found {
            has_removed = true;
            let group = group_of(&entry);
            handler.remove();
            if group.is_some_and(|group| group.elements().is_empty()) {
                entry.remove();
            }
        }
        if entries.elements().is_empty() && wanted.is_empty() {
            event.remove();
        }
    }
    if has_removed && wanted.is_empty() && events.properties().is_empty() {
        table.remove();
        // By itself it declares nothing.
        let rest = root.object_value().filter(|top| top.properties().len() == 1);
        rest.and_then(|top| top.get(VERSION)).into_iter().for_each(|version| version.remove());
    }
    Ok(())
}

/// `None` for an entry that is a handler itself.
fn group_of(entry: &CstNode) -> Option<CstArray> {
    entry.as_object()?.array_value("hooks")
}

/// The handlers that pass a test, each with its entry.
fn matching(entries: &CstArray, test: &dyn Fn(&Json) -> bool) -> Vec<(CstNode, CstNode)> {
    let with_entry = |entry: CstNode| {
        let handlers = group_of(&entry).map_or_else(|| vec![entry.clone()], |group| group.elements());
        handlers.into_iter().map(move |handler| (entry.clone(), handler))
    };
    let all = entries.elements().into_iter().flat_map(with_entry);
    all.filter(|(_, handler)| handler.to_serde_value().is_some_and(|handler| test(&handler))).collect()
}

pub fn input(json: &Json) -> CstInputValue {
    match json {
        Json::Null => CstInputValue::Null,
        Json::Bool(boolean) => CstInputValue::Bool(*boolean),
        Json::Number(number) => CstInputValue::Number(number.to_string()),
        Json::String(text) => CstInputValue::String(text.clone()),
        Json::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Json::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
