//! Finds header keys that have no effect, given the doc's triggers and its other settings.

use super::{File, finding};
use crate::config::Source;
use crate::lang::key::DocKind;
use crate::lang::rule::{Enforce, Mode};
use crate::lang::{Code, Diagnostic, Header, Key};
use crate::rules::doc_settings::resolve;

/// The sources under which a doc can be selected. Each source has its own defaults in the config.
pub fn sources(kind: DocKind, header: &Header) -> Vec<Source> {
    let by_file =
        !(header.rules.is_empty() && header.paths.is_empty() && header.prompt.is_empty() && header.stop.is_none());
    let all = [
        (by_file, Source::File),
        (!header.tools.is_empty(), Source::Tool),
        (kind == DocKind::Mcp, Source::Mcp),
        (kind == DocKind::Session, Source::Session),
    ];
    all.into_iter().filter(|(can, _)| *can).map(|(_, source)| source).collect()
}

pub fn check(file: &File<'_>, header: &Header) -> Vec<Diagnostic> {
    let settings = &file.root_folders.root.settings;
    let resolved: Vec<_> = sources(file.lowered.kind, header)
        .into_iter()
        .map(|source| resolve(&header.options, source, settings))
        .collect();
    let mut found = Vec::new();
    let mut inert = |keys: &[Key], why: &str, help: &str| {
        let given = keys.iter().filter_map(|key| Some((key, file.lowered.place(*key)?)));
        found.extend(
            given.map(|(key, span)| finding(Code::NoEffect, span, format!("`{key}` does nothing {why}"), help)),
        );
    };
    let by_prompt_alone = !header.prompt.is_empty() && !header.has_call_trigger() && header.stop.is_none();
    if header.prompt.is_empty() && resolved.iter().all(|it| it.enforce.is_strict()) {
        inert(&[Key::Mode, Key::Threshold, Key::DriftUnit], "beside an `enforce` that acts on every call", "delete it");
    } else if let Some(first) = resolved.first().filter(|_| resolved.iter().all(|it| it.mode != Mode::Smart)) {
        inert(
            &[Key::Threshold, Key::DriftUnit],
            &format!("in mode `{}`", first.mode),
            "delete it, or set `mode: smart`",
        );
    }
    let is_guard = header.is_about_changes() && resolved.iter().any(|it| it.enforce != Enforce::Off);
    if !is_guard && !header.events().any(|event| event.header.is_about_changes()) {
        inert(&[Key::Watch], "without both `enforce` and an `access` that changes files", "delete it");
    }
    if header.events().next().is_none() {
        inert(&[Key::Within], "without `after`, `until` or `unless`", "delete it");
    }
    if by_prompt_alone {
        inert(&[Key::Enforce, Key::Keys], "on a prompt", "delete it");
    } else if settings.of_source(Source::File).filters.filter.is_empty()
        && !header.patterns().any(|(key, pattern)| matches!(key, Key::Match | Key::Scope) && pattern.reads_text())
    {
        inert(&[Key::Keys], "without a text or `re:` pattern in `match`, `scope` or `exclude`", "delete it");
    }
    found
}
