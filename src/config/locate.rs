//! Names a key or a list item of a config, and finds it in the text.

use std::path::Path;

use jsonc_parser::common::Ranged;
use serde::Deserializer;
use serde::de::DeserializeSeed;
use serde::de::Error;
use serde::de::IgnoredAny;
use serde::de::MapAccess;
use serde::de::SeqAccess;
use serde::de::Visitor;

use crate::lang::Span;

/// One step of the path from the top of a config to a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    /// An item of a list, counted from 0.
    Item(usize),
}

/// The path to a value that is reached through maps alone.
pub fn keys(keys: &[&str]) -> Vec<Segment> {
    keys.iter().map(|key| Segment::Key(key.to_string())).collect()
}

/// Writes a path as messages name it, such as `zones.levels[1].percent`.
pub fn name(path: &[Segment]) -> String {
    path.iter().fold(String::new(), |name, segment| match segment {
        Segment::Key(key) if name.is_empty() => key.clone(),
        Segment::Key(key) => format!("{name}.{key}"),
        Segment::Item(number) => format!("{name}[{number}]"),
    })
}

/// Whether a config file is YAML, by its name. Any other is JSON, which may have comments.
pub fn is_yaml(file: &Path) -> bool {
    crate::os_path::has_ending(file, &["yaml", "yml"])
}

/// Finds the key or the item at `path` in the text of the config `file`. The span is empty if it is not found.
pub fn locate(file: &Path, text: &str, path: &[Segment]) -> Span {
    let start = if is_yaml(file) { in_yaml(text, path) } else { in_json(text, path) };
    let found = start.and_then(|start| {
        let rest = text.get(start..)?;
        // A key may be in quotes, which the span leaves out. The span of an item is its first word.
        let (skipped, length) = match path.last()? {
            Segment::Key(key) => (rest.find(key.as_str())?, key.len()),
            Segment::Item(_) => (0, rest.split([' ', '\n', ',', ':', ']']).next()?.len()),
        };
        Some(Span::new(start + skipped, start + skipped + length))
    });
    found.unwrap_or_default()
}

fn in_json(text: &str, path: &[Segment]) -> Option<usize> {
    let top = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let goal = path.iter().try_fold((0, &top), |(_, value), segment| match segment {
        // Of two entries with one key, the last counts.
        Segment::Key(key) => {
            let entry = value.as_object()?.properties.iter().rfind(|entry| entry.name.as_str() == key)?;
            Some((entry.start(), &entry.value))
        }
        Segment::Item(number) => value.as_array()?.elements.get(*number).map(|item| (item.start(), item)),
    });
    goal.map(|(start, _)| start)
}

/// The text that marks the error which a [`Walk`] raises at the end of its path.
const FOUND: &str = "\0found";

/// The YAML reader gives positions only with errors, so this walks to the end of the path and fails there on purpose.
fn in_yaml(text: &str, path: &[Segment]) -> Option<usize> {
    let error = Walk(path).deserialize(serde_yaml::Deserializer::from_str(text)).err()?;
    error.to_string().contains(FOUND).then(|| Some(error.location()?.index()))?
}

/// A visitor that follows the rest of a path. At the end of the path it rejects any value, with [`FOUND`] in the error.
struct Walk<'a>(&'a [Segment]);

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_empty() { FOUND } else { "a map or a list" })
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let (_, rest) = self.0.split_first().ok_or_else(|| M::Error::custom(FOUND))?;
        while let Some(leads_on) = map.next_key_seed(KeyTest(self.0))? {
            match leads_on {
                true => map.next_value_seed(Walk(rest))?,
                false => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<(), S::Error> {
        let [Segment::Item(number), rest @ ..] = self.0 else { return Err(S::Error::custom(FOUND)) };
        (0..*number).try_for_each(|_| items.next_element::<IgnoredAny>().map(drop))?;
        items.next_element_seed(Walk(rest)).map(drop)
    }
}

/// A visitor that tells whether a map's key is the next on a path. If the key ends the path, it fails with [`FOUND`].
struct KeyTest<'a>(&'a [Segment]);

impl<'de> DeserializeSeed<'de> for KeyTest<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<bool, D::Error> {
        from.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyTest<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<bool, E> {
        match self.0 {
            [Segment::Key(last)] if last == key => Err(E::custom(FOUND)),
            path => Ok(matches!(path.first(), Some(Segment::Key(next)) if next == key)),
        }
    }
}
