//! Tests of the language, which start from a doc's text.

mod laws;
mod lowering;
mod patterns;
mod syntax;
mod vendors;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use super::document::Document;
use super::key::DocKind;
use super::lower::lower;
use super::node::{Entry, Node, Value};
use super::{Diagnostic, Header};

/// Configures proptest to run the same cases every time, and few of them in a mutation run.
pub fn seeded(cases: u32) -> Config {
    let cases = if std::env::var_os("CTXROUTE_QUICK").is_some() { cases / 50 } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn doc(header: &str) -> String {
    format!("---\n{header}\n---\nBody.\n")
}

/// Writes each diagnostic as `line:column code «the text that it points at» message | help`.
fn shown(text: &str, found: &[Diagnostic]) -> String {
    let one = |found: &Diagnostic| {
        let (line, column) = found.span.position(text);
        let help = found.help.as_ref().map_or(String::new(), |help| format!(" | {help}"));
        format!("{line}:{column} {} «{}» {}{help}", found.code, &text[found.span.start..found.span.end], found.message)
    };
    found.iter().map(one).collect::<Vec<_>>().join("\n")
}

fn json_of(entries: &[Entry]) -> Json {
    fn of_node(node: &Node) -> Json {
        match &node.value {
            Value::Text(text) => json!(text),
            Value::List(items) => items.iter().map(of_node).collect(),
            Value::Map(entries) => json_of(entries),
            Value::Marked(text) => json!({"marked": text}),
            _ => Json::Null,
        }
    }
    entries.iter().map(|entry| (entry.key.clone(), of_node(&entry.node))).collect()
}

/// Parses a header. Returns its values as JSON, and its diagnostics.
fn read(header: &str) -> (Json, String) {
    let (text, mut found) = (doc(header), Vec::new());
    let entries = Document::split(&text).entries(&mut found).map_err(|error| found.push(error)).unwrap_or_default();
    (json_of(&entries), shown(&text, &found))
}

#[track_caller]
fn valid(header: &str) -> Header {
    let text = doc(header);
    let lowered = lower(&Document::split(&text), DocKind::Routed);
    assert_eq!(shown(&text, &lowered.diagnostics), "", "{header}");
    lowered.header.unwrap()
}
