//! `param:` patterns, which test one parameter of a call.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::pattern::{self, PatternError, Rule};
use crate::words::Word;

words! {
    /// How a `param:` pattern compares its parameter with its value.
    Comparison {
        Equal = "=",
        Unequal = "!=",
        Less = "<",
        AtMost = "<=",
        Greater = ">",
        AtLeast = ">=",
    }
}

/// A parsed `param:` pattern.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParameterPattern {
    /// The keys, or the indices in a list, that lead to the parameter.
    pub path: Vec<String>,
    /// Without a comparison, the parameter must only be there.
    pub test: Option<(Comparison, String)>,
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

impl ParameterPattern {
    pub fn parse(body: &str) -> Result<Self, PatternError> {
        let help = Some("write `param:PATH` or `param:PATH OP VALUE`; for these very characters, start with `text:`");
        let error = |at, message| PatternError { help, ..PatternError::new(at, message) };
        let parts = pattern::parse(Rule::parameter, body)
            .map_err(|at| error(at, "expected a name, or a comparison and a value"))?;
        let all = |rule| parts.clone().filter(move |part| part.as_rule() == rule).map(|part| part.as_str().trim());
        let comparison = all(Rule::comparison).next().map(|it| Comparison::parse(it).unwrap_or(Comparison::Equal));
        let test = comparison.zip(all(Rule::operand).next().map(|it| it.trim_matches(['"', '\'']).to_owned()));
        match &test {
            Some((how, value))
                if !matches!(how, Comparison::Equal | Comparison::Unequal) && number(value).is_none() =>
            {
                Err(PatternError::new(body.rfind(value).unwrap_or(0), format!("`{how}` needs a number")))
            }
            _ => Ok(Self { path: all(Rule::name).map(str::to_owned).collect(), test }),
        }
    }

    /// Whether the parameters of a call meet the pattern. One that is missing or null meets nothing.
    pub fn matches(&self, input: &Json) -> bool {
        let found = self
            .path
            .iter()
            .try_fold(input, |json, key| json.get(key).or_else(|| json.get(key.parse::<usize>().ok()?)));
        let Some(found) = found.filter(|found| !found.is_null()) else { return false };
        let Some((comparison, value)) = &self.test else { return true };
        let text = found.as_str().map_or_else(|| found.to_string(), str::to_owned);
        let order = number(&text).zip(number(value)).and_then(|(found, value)| found.partial_cmp(&value));
        let is_equal = order.map_or(text == *value, Ordering::is_eq);
        match comparison {
            Comparison::Equal => is_equal,
            Comparison::Unequal => !is_equal,
            Comparison::Less => order.is_some_and(Ordering::is_lt),
            Comparison::AtMost => order.is_some_and(Ordering::is_le),
            Comparison::Greater => order.is_some_and(Ordering::is_gt),
            Comparison::AtLeast => order.is_some_and(Ordering::is_ge),
        }
    }
}
