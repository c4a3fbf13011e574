//! Finds the line of a config key.
//!
//! The YAML reader gives positions only with errors, so this walks to the key and fails there on purpose.

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};

use crate::lang::Span;

const FOUND: &str = "\0found";

/// Where the key at `path` stands in a YAML or JSON text.
pub fn locate(text: &str, path: &[String]) -> Span {
    let error = Walk(path).deserialize(serde_yaml::Deserializer::from_str(text)).err();
    let start = error.filter(|error| error.to_string().contains(FOUND)).and_then(|error| error.location());
    let found = start.zip(path.last()).and_then(|(start, key)| {
        let start = start.index() + text.get(start.index()..)?.find(key.as_str())?;
        Some(Span::new(start, start + key.len()))
    });
    found.unwrap_or_default()
}

struct Walk<'a>(&'a [String]);

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(leads_on) = map.next_key_seed(Key(self.0))? {
            match leads_on {
                true => map.next_value_seed(Walk(&self.0[1..]))?,
                false => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }
}

/// Tells whether a key is on the path, and fails if it is the last.
struct Key<'a>(&'a [String]);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<bool, D::Error> {
        from.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<bool, E> {
        match self.0 {
            [last] if last == key => Err(E::custom(FOUND)),
            path => Ok(path.first().is_some_and(|next| next == key)),
        }
    }
}
