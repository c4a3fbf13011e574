//! The pattern `param:`, from the section "Parameters" of `LANGUAGE.md`.

use crate::selection::Word;
use crate::selection::call::Data;

/// Whether the parameter at the dotted path is there, and passes the test if there is one: an operator and a value.
pub fn is_met(path: &str, test: Option<(Word, Word)>, parameters: &Data) -> bool {
    let Some(found) = path.split('.').try_fold(parameters, child) else { return false };
    let Some((operator, wanted)) = test else { return true };
    let own = match found {
        Data::Text(text) => text.to_string(),
        Data::Number(number) => number.to_string(),
        Data::Flag(flag) => flag.to_string(),
        _ => return operator == "!=",
    };
    let wanted = wanted.trim_matches('"');
    match (own.parse::<f64>(), operator, wanted.parse::<f64>()) {
        (Ok(own), "=" | "<=" | ">=", Ok(wanted)) if own == wanted => true,
        (Ok(own), "!=" | "<" | "<=", Ok(wanted)) if own < wanted => true,
        (Ok(own), "!=" | ">" | ">=", Ok(wanted)) if own > wanted => true,
        (Ok(_), _, Ok(_)) => false,
        (_, "=", _) => own == wanted,
        (_, "!=", _) => own != wanted,
        _ => false,
    }
}

fn child<'a>(data: &'a Data, name: &str) -> Option<&'a Data> {
    match data {
        Data::Map(entries) => entries.iter().find(|entry| entry.0 == name).map(|entry| &entry.1),
        Data::List(items) => items.get(name.parse::<usize>().ok()?),
        _ => None,
    }
}
