//! `param:` patterns, against values of each type at each kind of path.

use ctxroute_spec::conditions::parameter::is_met;
use ctxroute_spec::selection::call::Data::{Flag, List, Map, Number, Text};
use serde_json::json;

use super::{Call, compare};
use crate::selection::build::words;
use crate::selection::events;

#[test]
fn patterns_by_values() {
    let mut docs = Vec::new();
    for path in words("a a.b a.0 a.1 b") {
        docs.push(((path, None), json!({"match": format!("param:{path}")})));
        for operator in words("= != < <= > >=") {
            let texts = if operator.contains(['<', '>']) { "" } else { "true x X" };
            for value in [words(r#"9 10 9.5 10.0 -1 "10""#), words(texts)].concat() {
                let header = json!({"match": format!("param:{path} {operator} {value}")});
                docs.push(((path, Some((operator, value))), header));
            }
        }
    }
    let mut values = vec![Number(0), Number(9), Number(10), Number(100), Flag(true), Flag(false)];
    values.extend(["10", "9.5", "-2", "x", "xx", "true", ""].map(Text));
    let mut calls = Vec::new();
    for value in values {
        for holder in [value.clone(), Map(vec![("b", value.clone())]), List(vec![Number(9), value])] {
            let parameters = Map(vec![("a", holder)]);
            let call = Call::before("mcp__shop__pay", events::json(&parameters), &[]);
            calls.push((parameters, call));
        }
    }
    let tally = compare(&docs, &calls, |(path, test), parameters| is_met(path, *test, parameters));
    tally.conclude("conditions: param patterns x values", 8_000);
}
