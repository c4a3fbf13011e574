//! The strings in a call's parameters and in its answer.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::Value as Json;

/// The parameters that hold what a tool writes or removes. Filters skip them unless `keys` names them.
pub const CONTENT_KEYS: &[&str] = &["content", "body", "old_string", "new_string"];

/// One string that patterns are tested against.
#[derive(Clone, Debug)]
pub struct Value<'a> {
    /// The nearest object key, or the name of a derived fact.
    pub key: &'a str,
    pub text: Cow<'a, str>,
    /// Whether it is in one of the [`CONTENT_KEYS`], at any depth.
    pub content: bool,
    /// Whether its key is a parameter of the call itself, and not a key of an object nested in one.
    pub top: bool,
    /// The values of one JSON object have the same number here, which ties a `content` to the `path` beside it.
    pub object: usize,
    folded: OnceLock<String>,
}

impl<'a> Value<'a> {
    pub fn new(key: &'a str, text: impl Into<Cow<'a, str>>) -> Self {
        Self { key, text: text.into(), content: false, top: true, object: 0, folded: OnceLock::new() }
    }

    /// The text in the form in which text patterns compare. It is worked out once.
    pub fn folded(&self) -> &str {
        self.folded.get_or_init(|| crate::text::fold(&self.text))
    }
}

/// Every string of a call's parameters, in order.
pub fn of_input(input: &Json) -> Vec<Value<'_>> {
    fn walk<'a>(json: &'a Json, parent: &Value<'a>, values: &mut Vec<Value<'a>>) {
        match json {
            Json::String(text) => values.push(Value { text: text.into(), ..parent.clone() }),
            Json::Array(items) => items.iter().for_each(|item| walk(item, parent, values)),
            Json::Object(map) => {
                let object = std::ptr::from_ref(map).addr();
                for (key, inner) in map {
                    let content = parent.content || CONTENT_KEYS.contains(&key.as_str());
                    walk(inner, &Value { content, top: parent.key.is_empty(), object, ..Value::new(key, "") }, values);
                }
            }
            _ => {}
        }
    }
    let mut values = Vec::new();
    walk(input, &Value::new("", ""), &mut values);
    values
}

/// Every string of a tool's answer. A string that holds a JSON object or array is replaced by the strings in that.
pub fn of_response(response: &Json) -> Vec<Value<'_>> {
    let mut values = Vec::new();
    for value in of_input(response) {
        match value.text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str::<Json>(&value.text)) {
            Some(Ok(inner)) => {
                values.extend(of_input(&inner).into_iter().map(|found| Value::new("response", found.text.into_owned())))
            }
            _ => values.push(Value::new("response", value.text)),
        }
    }
    values
}
