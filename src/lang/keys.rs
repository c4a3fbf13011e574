//! `keys`: which parameters of a call an operator reads.

use serde::{Deserialize, Serialize};

use super::Diagnostic;
use super::node::{Node, Value};
use super::value::{Lower, field};

words! {
    Operator {
        Match = "match",
        Scope = "scope",
        Exclude = "exclude",
    }
}

/// A list for each operator, in the order of [`Operator`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys([Option<KeyList>; 3]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyList {
    pub named: Vec<String>,
    /// The names given with a dash. Without any, the list replaces the keys that are read.
    pub dropped: Vec<String>,
}

impl Keys {
    pub fn of(&self, operator: Operator) -> Option<&KeyList> {
        self.0[operator as usize].as_ref()
    }

    /// Whether `match` may read a parameter that it does not read by default.
    pub fn widens_match(&self) -> bool {
        self.of(Operator::Match).is_some_and(|list| !list.named.is_empty())
    }
}

/// Whether an operator reads `key`, given whether it does by default.
pub fn reads(own: Option<&KeyList>, default: Option<&KeyList>, key: &str, by_default: bool) -> bool {
    let has = |names: &[String]| names.iter().any(|name| name == key);
    let apply =
        |before: bool, list: &KeyList| has(&list.named) || (before && !list.dropped.is_empty() && !has(&list.dropped));
    match (own, default) {
        // Two adjusting lists are one list, in which a name given both ways stays.
        (Some(own), Some(default)) if !own.dropped.is_empty() && !default.dropped.is_empty() => {
            has(&default.named) || apply(apply(by_default, default), own)
        }
        _ => default.into_iter().chain(own).fold(by_default, apply),
    }
}

impl Lower for KeyList {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let mut list = Self { named: Vec::new(), dropped: Vec::new() };
        for item in node.some_items()? {
            let name = item.text()?;
            match name.strip_prefix('-') {
                Some("") => return Err(item.bad("a dash needs a name, as in `-command`")),
                Some(dropped) => list.dropped.push(dropped.to_owned()),
                None => list.named.push(name.to_owned()),
            }
        }
        Ok(list)
    }
}

impl Lower for Keys {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let Value::Map(entries) = &node.value else {
            let list = Some(KeyList::lower(node)?);
            return Ok(Self([list.clone(), list.clone(), list]));
        };
        if entries.is_empty() {
            return Err(node.bad("the map is empty"));
        }
        let mut keys = Self::default();
        for entry in entries {
            keys.0[field::<Operator>(entry)? as usize] = Some(KeyList::lower(&entry.node)?);
        }
        Ok(keys)
    }
}
