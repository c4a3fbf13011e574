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

const BLANKS_AND_QUOTES: [char; 4] = [' ', '\t', '"', '\''];

/// Where a text has a key like `enforce` whose value is not a no, however that key is indented, nested or misspelled.
pub fn enforce_in(text: &str) -> Option<Span> {
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    text.lines().filter_map(|line| line.split('#').next()).find_map(|line| {
        let words = line.split(|c: char| !c.is_ascii_alphabetic());
        // `force` is near enough to be taken for it, and is a common parameter.
        let mut keys = words.filter(|word| (6..=12).contains(&word.len()) && word.contains(['f', 'F']));
        let key = keys.find(|key| {
            let (before, rest) = line.split_at(offset(key) - offset(line));
            nearest(key, [Key::Enforce.word(), "enforcement"]).is_some() && is_set(before, &rest[key.len()..])
        })?;
        Some(Span::new(offset(key), offset(key) + key.len()))
    })
}

/// Whether a word, with this text before and after it on its line, is meant as a key whose value is not a no.
fn is_set(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end_matches(BLANKS_AND_QUOTES), after.trim_start_matches(BLANKS_AND_QUOTES));
    let separated = after.strip_prefix([':', '=', '：']);
    let value = separated.unwrap_or(after).trim_start_matches(BLANKS_AND_QUOTES);
    let is_among = |word: &str, words: &[&str]| words.iter().any(|it| word.eq_ignore_ascii_case(it));
    let is_yes = is_among(value.trim_end(), &["always", "ask", "true", "yes"]);
    let is_no = is_among(value.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default(), &["false", "no", "off"]);
    if before.trim_end_matches([' ', '\t', '-']).is_empty() || before.ends_with(['{', ',']) {
        return if separated.is_some() { !is_no } else { is_yes };
    }
    // Two keys are on one line.
    separated.is_some() && is_yes && !before.ends_with(':') && !is_prose(before)
}

/// Whether a line of a header starts a value that is only for people.
fn is_prose(line: &str) -> bool {
    [Key::Description, Key::Note].iter().any(|key| line.starts_with(key.word()))
}

/// Whether a warning is about words for people alone: a lost letter in the body, or a description's second line.
pub fn is_harmless(document: &Document<'_>, found: &Diagnostic) -> bool {
    let (before, rest) = document.text.split_at_checked(found.span.start).unwrap_or_default();
    match found.code {
        Code::NotUtf8 => document.header.is_some_and(|header| found.span.start >= header.end),
        Code::SkippedLine => {
            let line = rest.lines().next().unwrap_or_default();
            let is_indented = before.ends_with([' ', '\t']) || line.starts_with([' ', '\t']);
            let key = before.lines().rfind(|above| !above.starts_with([' ', '\t']));
            let has_key = line.split_once(':').is_some_and(|(key, _)| Key::parse(key.trim()).is_some());
            is_indented && key.is_some_and(is_prose) && !has_key && enforce_in(line).is_none()
        }
        _ => false,
    }
}

/// Whether a doc is meant as a guard, whether or not it is valid.
pub fn is_meant(document: &Document<'_>) -> bool {
    // Without a header that is closed, its keys may stand anywhere.
    let end = document.second_header.or(document.header).map_or(document.text.len(), |header| header.end);
    enforce_in(&document.text[..end]).is_some()
}

/// Reports an `enforce` that has become a part of the value before it.
pub fn swallowed(document: &Document<'_>, lowered: &Lowered) -> Option<Diagnostic> {
    let header = document.header.filter(|_| lowered.place(Key::Enforce).is_none() && lowered.diagnostics.is_empty())?;
    let found = enforce_in(&document.text[header.start..header.end])?;
    let span = Span::new(header.start + found.start, header.start + found.end);
    let is_in_list = document.text[..span.start].trim_end_matches(BLANKS_AND_QUOTES).ends_with(['{', ',']);
    let message = "this `enforce` is a part of the value before it, so the doc only advises";
    let help = "give the key a line of its own, lined up with the other keys";
    (!is_in_list).then(|| finding(Code::SkippedLine, span, message, help))
}

/// The slips in a guard's valid header.
pub fn slips(lowered: &Lowered, header: &Header) -> Vec<Diagnostic> {
    let has_only_prompt = !header.prompt.is_empty() && !header.has_call_trigger() && header.stop.is_none();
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
