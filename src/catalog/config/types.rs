//! Config values that are checked as they are read.

use std::path::PathBuf;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::lang::node::Node;
use crate::lang::rule::Enforce;
use crate::lang::value::{Lower, groups};
use crate::lang::{Diagnostic, Pattern};
use crate::words::{Word, listed};

/// A value that is written as in a doc's header.
#[derive(Clone, Debug, Default)]
pub struct Written<T>(pub T);

impl<'de, T: Lower> Deserialize<'de> for Written<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        T::lower(&Node::from_json(&Json::deserialize(from)?)).map(Self).map_err(|error| D::Error::custom(error.message))
    }
}

/// The value of `scope`.
#[derive(Clone, Debug, Default)]
pub struct Groups(pub Vec<Vec<Pattern>>);

impl Lower for Groups {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        groups(node).map(Self)
    }
}

/// A list, for which one value may stand.
#[derive(Clone, Debug)]
pub struct Listed<T>(pub Vec<T>);

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Listed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let items = match Json::deserialize(from)? {
            Json::Array(items) => items,
            one => vec![one],
        };
        items.into_iter().map(T::deserialize).collect::<Result<_, _>>().map(Self).map_err(D::Error::custom)
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug)]
pub struct Ranged<const MIN: u64, const MAX: u64>(pub u64);

impl<'de, const MIN: u64, const MAX: u64> Deserialize<'de> for Ranged<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(from)?;
        let number = json.as_f64().filter(|number| number.fract() == 0.0 && (MIN as f64..=MAX as f64).contains(number));
        number.map(|number| Self(number as u64)).ok_or_else(|| {
            let range =
                if MAX < u32::MAX.into() { format!("from {MIN} to {MAX}") } else { format!("of at least {MIN}") };
            D::Error::custom(format!("expected a whole number {range}, found `{json}`"))
        })
    }
}

#[derive(Clone, Debug)]
pub struct Absolute(pub PathBuf);

impl<'de> Deserialize<'de> for Absolute {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let path = PathBuf::deserialize(from)?;
        match path.is_absolute() {
            true => Ok(Self(path)),
            false => Err(D::Error::custom(format!("expected an absolute path, found `{}`", path.display()))),
        }
    }
}

/// The value of `enforce`. Its booleans are real ones, not text.
#[derive(Clone, Copy, Debug)]
pub struct Enforcing(pub Enforce);

impl<'de> Deserialize<'de> for Enforcing {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(from)?;
        let enforce = match &json {
            Json::Bool(boolean) => Some(if *boolean { Enforce::Due } else { Enforce::Off }),
            _ => Enforce::deserialize(&json).ok().filter(|word| ![Enforce::Due, Enforce::Off].contains(word)),
        };
        enforce
            .map(Self)
            .ok_or_else(|| D::Error::custom(format!("expected one of {}, found `{json}`", listed(Enforce::words()))))
    }
}
