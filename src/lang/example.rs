//! `examples`: events on which a doc must fire, and events on which it must not.

use super::node::{Node, Value};
use super::value::field;
use super::{Diagnostic, Span};

words! {
    /// A key of `examples`, which says what the doc must do on the events that it lists.
    Expectation {
        Fires = "fires",
        Silent = "silent",
    }
}

/// One event under `examples`, which `ctxroute test` runs.
#[derive(Debug)]
pub struct Example {
    pub fires: bool,
    pub span: Span,
    /// The event as it is written. It is checked only when it is run, so that a mistake in it never disables the doc.
    pub event: serde_json::Value,
}

pub fn lower(node: &Node) -> Result<Vec<Example>, Diagnostic> {
    let Value::Map(entries) = &node.value else { return Err(node.expected("a map of `fires` and `silent`")) };
    let mut examples = Vec::new();
    for entry in entries {
        let fires = field::<Expectation>(entry)? == Expectation::Fires;
        let events = entry.node.items().iter().filter(|item| item.value != Value::Empty);
        examples.extend(events.map(|item| Example { fires, span: item.span, event: item.to_json() }));
    }
    Ok(examples)
}
