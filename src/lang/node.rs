//! Values as they were written, before a key gives them a type.

use super::{Code, Diagnostic, Span};

/// An untyped value of a header or a config, with the place where it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub value: Value,
    pub span: Span,
    /// The source text of a map that fits on one line. `cmd: git push` parses as a map, but counts as text for a key
    /// that needs text.
    pub as_text: Option<String>,
}

/// The content of a [`Node`].
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Empty,
    /// Any scalar of a header, or a string of a config. A key that needs a number or a boolean parses it as one.
    Text(String),
    /// A number of a config. Only in a config do numbers and booleans keep their types.
    Number(f64),
    Boolean(bool),
    List(Vec<Node>),
    Map(Vec<Entry>),
    /// Text that starts with a YAML anchor or tag. Neither is supported, so lowering it is an error.
    Marked(String),
}

/// One key of a map, with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self { value, span, as_text: None }
    }

    /// Converts a value of a config. The nodes have empty spans, since the JSON value has no positions.
    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        let entry = |(key, json): (&String, _)| Entry {
            key: key.clone(),
            key_span: Span::default(),
            node: Self::from_json(json),
        };
        let value = match json {
            Json::Null => Value::Empty,
            Json::Bool(boolean) => Value::Boolean(*boolean),
            Json::Number(number) => number.as_f64().map_or(Value::Empty, Value::Number),
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => Value::List(items.iter().map(Self::from_json).collect()),
            Json::Object(map) => Value::Map(map.iter().map(entry).collect()),
        };
        Self::new(value, Span::default())
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Empty => serde_json::Value::Null,
            Value::Text(text) | Value::Marked(text) => text.as_str().into(),
            Value::Number(number) => (*number).into(),
            Value::Boolean(boolean) => (*boolean).into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), entry.node.to_json())).collect(),
        }
    }

    /// The items of a list. One value stands for a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The items of a list, or an error if it is empty.
    pub fn some_items(&self) -> Result<&[Node], Diagnostic> {
        match self.items() {
            [] => Err(self.bad("the list is empty")),
            items => Ok(items),
        }
    }

    /// The node's text, or an error if it is blank or is not text.
    pub fn text(&self) -> Result<&str, Diagnostic> {
        match (&self.value, &self.as_text) {
            (Value::Text(text), _) | (_, Some(text)) if !text.trim().is_empty() => Ok(text),
            _ => Err(self.expected("text")),
        }
    }

    /// The span of `part`, which is a slice of this node's text. If escapes or folded lines have moved the text from
    /// its place in the source, it is the span of the whole node.
    pub fn span_of(&self, part: &str) -> Span {
        let text = self.text().unwrap_or_default();
        let offset = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        match (self.span.end - self.span.start).checked_sub(text.len()) {
            Some(quotes @ (0 | 2)) if offset <= text.len() => {
                let start = self.span.start + quotes / 2 + offset;
                Span::new(start, start + part.len())
            }
            _ => self.span,
        }
    }

    /// An error that points at this node.
    pub fn bad(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Code::BadValue, self.span, message)
    }

    /// An error that says what was expected here, and what was found.
    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match &self.value {
            Value::Marked(_) => {
                return self.bad("YAML anchors and tags are not supported").help("if this is text, put it in quotes");
            }
            Value::Text(text) if !text.trim().is_empty() => format!("`{}`", crate::text::excerpt(text, 60)),
            Value::Empty | Value::Text(_) => "nothing".into(),
            Value::Number(number) => format!("the number {number}"),
            Value::Boolean(boolean) => format!("the boolean {boolean}"),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "a map".into(),
        };
        self.bad(format!("expected {wanted}, found {found}"))
    }
}
