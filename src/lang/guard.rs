//! Finds the slips that keep a guard from guarding. A guard is a doc that is meant to refuse or to ask.
//!
//! The hook reports these in the session, though in a doc that only advises most of them are left to `lint`.

use super::diagnostic::finding;
use super::document::Document;
use super::lower::Lowered;
use super::rule::Name;
use super::{Code, Diagnostic, Header, Key, Span, misspelled, never_fires};
use crate::words::{Word, nearest};

/// The tools that guards are mostly written for, by the names that every harness knows them by.
const COMMON_TOOLS: [&str; 6] = ["Bash", "Edit", "Read", "Write", "Agent", "WebFetch"];

/// Where a text has a key like `enforce` whose value is not a no, however that key is indented, nested or misspelled.
pub fn enforce_in(text: &str) -> Option<Span> {
    text.match_indices([':', '=']).find_map(|(at, _)| {
        let before = text[..at].trim_end_matches([' ', '\t', '"', '\'']);
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
        nearest(Some(&before[start..]).filter(|key| key.len() > 4)?, [Key::Enforce.word(), "enforcement"])?;
        let value =
            text[at + 1..].trim_start_matches([' ', '\t', '"', '\'']).split(|c: char| !c.is_alphabetic()).next()?;
        let is_comment = text[..start].rsplit('\n').next()?.contains('#');
        let is_off = ["false", "no", "off"].iter().any(|no| value.eq_ignore_ascii_case(no));
        (!is_comment && !is_off).then(|| Span::new(start, before.len()))
    })
}

/// Whether a doc is meant as a guard, whether or not it is valid.
pub fn is_meant(document: &Document<'_>) -> bool {
    // Without a header that is closed, its keys may stand anywhere.
    let end = document.second_header.or(document.header).map_or(document.text.len(), |header| header.end);
    enforce_in(&document.text[..end]).is_some()
}

/// Reports an `enforce` on a line of its own that has become a part of the value above it.
pub fn swallowed(document: &Document<'_>, lowered: &Lowered) -> Option<Diagnostic> {
    let header = document.header.filter(|_| lowered.place(Key::Enforce).is_none() && lowered.diagnostics.is_empty())?;
    let found = enforce_in(&document.text[header.start..header.end])?;
    let span = Span::new(header.start + found.start, header.start + found.end);
    let opens_line = document.text[..span.start].trim_end_matches([' ', '\t', '-']).ends_with('\n');
    let message = "this `enforce` is a part of the value above it, so the doc only advises";
    opens_line.then(|| finding(Code::SkippedLine, span, message, "line the key up with the other keys"))
}

/// The slips in a guard's valid header.
pub fn slips(lowered: &Lowered, header: &Header) -> Vec<Diagnostic> {
    let has_only_prompt =
        !header.prompt.is_empty() && header.rules.is_empty() && header.paths.is_empty() && header.tools.is_empty();
    let on_prompt = lowered.place(Key::Enforce).filter(|_| has_only_prompt);
    let on_prompt =
        on_prompt.map(|span| finding(Code::NoEffect, span, "`enforce` does nothing on a prompt", "delete it"));
    let tools = header.tools.iter().filter_map(|name| mistyped_tool(name, &header.tools));
    [misspelled::patterns(header), never_fires::check(lowered, header), tools.chain(on_prompt).collect()].concat()
}

/// Reports a tool's name that is one letter from a common one, unless the list has that one too, or that is no name.
fn mistyped_tool(name: &Name, all: &[Name]) -> Option<Diagnostic> {
    let is_near = |tool: &&str| strsim::osa_distance(&tool.to_lowercase(), &name.text.to_lowercase()) <= 1;
    let help = match COMMON_TOOLS.into_iter().find(is_near) {
        _ if name.text.contains([',', '|', ' ', '(']) => "`tool` takes exact names, several as a list".to_owned(),
        Some(meant) if !name.text.contains('*') && all.iter().all(|other| other.text != meant) => {
            format!("did you mean `{meant}`?")
        }
        _ => return None,
    };
    Some(finding(Code::UnknownTool, name.span, format!("`{}` is not a tool's name in every harness", name.text), help))
}
