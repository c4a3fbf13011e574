//! Edits the `hooks` of a JSON settings file, keeping all else as the user typed it.

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value as Json, json};

use super::plan::Format;
use crate::harness::wiring::is_ours;

pub const HOOKS: Format =
    Format { without_ours: |text| super::statusline::set(&set(text, &is_ours, &[])?, None, None) };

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
    change(&root)?;
    Ok(format!("{}{root}", &text[..text.len() - json.len()]))
}

/// Makes `wanted` the only handlers whose commands `owns` claims.
pub fn set(text: &str, owns: &dyn Fn(&str) -> bool, wanted: &[(&str, Vec<Json>)]) -> Result<String> {
    edit(text, |root| set_handlers(root, owns, wanted))
}

fn set_handlers(root: &CstRootNode, owns: &dyn Fn(&str) -> bool, wanted: &[(&str, Vec<Json>)]) -> Result<()> {
    if let Some(hooks) = root.object_value().and_then(|top| top.get("hooks")) {
        let events = hooks.object_value().context("expected `hooks` to be an object")?;
        if remove_stale(&events, owns, wanted) && events.properties().is_empty() && wanted.is_empty() {
            hooks.remove();
        }
    }
    for (event, handlers) in wanted {
        let groups = root.object_value_or_set().object_value_or_set("hooks").array_value_or_create(event);
        let groups = groups.with_context(|| format!("expected `hooks.{event}` to be a list"))?;
        // Codex keys its trust by position, so a new group goes last.
        if ours(&groups, owns).is_empty() {
            groups.append(input(&json!({"hooks": handlers})));
        }
    }
    Ok(())
}

/// Takes out our handlers of each event where they are not those wanted. Returns whether there were any.
fn remove_stale(events: &CstObject, owns: &dyn Fn(&str) -> bool, wanted: &[(&str, Vec<Json>)]) -> bool {
    let mut removed = false;
    for event in events.properties() {
        let Some(groups) = event.array_value() else { continue };
        let found = ours(&groups, owns);
        let wanted = wanted
            .iter()
            .find(|(name, _)| event.decoded_name().as_deref() == Some(name))
            .map_or(&[][..], |(_, handlers)| handlers);
        if found.iter().filter_map(|(_, handler)| handler.to_serde_value()).eq(wanted.iter().cloned()) {
            continue;
        }
        for (group, handler) in found {
            removed = true;
            handler.remove();
            if handlers_of(&group).is_empty() {
                group.remove();
            }
        }
        if groups.elements().is_empty() && wanted.is_empty() {
            event.remove();
        }
    }
    removed
}

fn handlers_of(group: &CstNode) -> Vec<CstNode> {
    group
        .as_object()
        .and_then(|group| group.array_value("hooks"))
        .map(|handlers| handlers.elements())
        .unwrap_or_default()
}

/// Our handlers, each with its group.
fn ours(groups: &CstArray, owns: &dyn Fn(&str) -> bool) -> Vec<(CstNode, CstNode)> {
    let is_owned = |handler: &CstNode| {
        handler.to_serde_value().is_some_and(|handler| handler["command"].as_str().is_some_and(owns))
    };
    let groups = groups.elements().into_iter();
    groups
        .flat_map(|group| handlers_of(&group).into_iter().filter(is_owned).map(move |handler| (group.clone(), handler)))
        .collect()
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
