//! Values as they were written, before a key gives them a type.

use super::{Code, Diagnostic, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub value: Value,
    pub span: Span,
    /// How a map on one line was typed. Where text is wanted, `cmd: git push` is text.
    pub as_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Empty,
    /// Any scalar of a header. It is a number or a boolean where one is wanted.
    Text(String),
    /// A scalar of a config file, which keeps its type.
    Number(f64),
    Boolean(bool),
    List(Vec<Node>),
    Map(Vec<Entry>),
    /// Text that starts with a YAML anchor or tag.
    Marked(String),
}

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

    /// The items of a list that must have some.
    pub fn some_items(&self) -> Result<&[Node], Diagnostic> {
        match self.items() {
            [] => Err(self.bad("the list is empty")),
            items => Ok(items),
        }
    }

    /// Text that is not blank.
    pub fn text(&self) -> Result<&str, Diagnostic> {
        match (&self.value, &self.as_text) {
            (Value::Text(text), _) | (_, Some(text)) if !text.trim().is_empty() => Ok(text),
            _ => Err(self.expected("text")),
        }
    }

    /// Where `part`, a slice of this node's text, stands. All of the node if escapes or folding hide that.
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

    pub fn bad(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Code::BadValue, self.span, message)
    }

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
