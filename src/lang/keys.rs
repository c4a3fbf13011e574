//! The `keys` filter, which says which parameters of a call `match`, `scope` and `exclude` read.

use serde::{Deserialize, Serialize};

use super::Diagnostic;
use super::node::{Node, Value};
use super::value::{Lower, field};

words! {
    /// A key of a header whose patterns are tested against the parameters of a call.
    Operator {
        Match = "match",
        Scope = "scope",
        Exclude = "exclude",
    }
}

/// The value of `keys`: an optional list for each operator, in the order of [`Operator`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys([Option<KeyList>; 3]);

/// The parameters that `keys` lists for one operator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyList {
    /// The names without a dash, which the operator reads.
    pub named: Vec<String>,
    /// The names with a dash, which it does not read. A list that has some adjusts what is read by default, and a list
    /// that has none replaces that.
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

/// Whether an operator reads the parameter `key`. `own` is the doc's list and `default` is the config's. `by_default`
/// is the answer if there is neither.
pub fn reads(own: Option<&KeyList>, default: Option<&KeyList>, key: &str, by_default: bool) -> bool {
    let has = |names: &[String]| names.iter().any(|name| name == key);
    let apply =
        |before: bool, list: &KeyList| has(&list.named) || (before && !list.dropped.is_empty() && !has(&list.dropped));
    match (own, default) {
        // Two lists that both drop names act as one list, in which a name that is both named and dropped is read.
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
