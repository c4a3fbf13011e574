//! The names of `when`, in each place and after a change of branch in the line.

use ctxroute_spec::conditions::when::Command::{Switch, Trigger};
use ctxroute_spec::conditions::when::{Command, Place, passes};
use ctxroute_spec::selection::Word;
use serde_json::json;

use super::{Call, compare};
use crate::selection::build::{leak, tier, tuples, words};

const LINES: [(Word, &[Command]); 6] = [
    ("ship", &[Trigger]),
    ("git switch main && ship", &[Switch("main"), Trigger]),
    ("git checkout -b fix/b; ship", &[Switch("fix/b"), Trigger]),
    ("ship && git switch main", &[Trigger, Switch("main")]),
    ("ship && git switch -c fix/b && ship", &[Trigger, Switch("fix/b"), Trigger]),
    ("git switch main && git switch fix/b && ship", &[Switch("main"), Switch("fix/b"), Trigger]),
];

#[test]
fn names_by_places() {
    let plain = "branch:main branch:fix/* checkout:primary checkout:linked model:big* harness:claude-code \
                 harness:codex exists:lock env:CI env:CI=1";
    let names: Vec<_> = words(plain).into_iter().flat_map(|name| [name, leak(format!("-{name}"))]).collect();
    let mut values: Vec<_> = names.iter().map(|name| vec![vec![*name]]).collect();
    for (index, &first) in names.iter().enumerate().take(tier(2, names.len())) {
        for &second in &names[index + 1..] {
            values.extend([vec![vec![first, second]], vec![vec![first], vec![second]]]);
        }
    }
    let docs: Vec<_> = values.iter().map(|lists| (lists, json!({"match": "cmd:ship", "when": lists}))).collect();

    let call = |[line, branch, checkout, model, variables, files]: [usize; 6]| {
        let place = Place {
            branch: [Some("main"), Some("fix/a"), None][branch],
            checkout: [Some("primary"), Some("linked"), None][checkout],
            model: [Some("big-1"), Some("small"), None][model],
            harness: "claude-code",
            variables: [&[][..], &[("CI", "1")], &[("CI", "10")], &[("CI", "")]][variables],
            files: [&[][..], &["lock"]][files],
        };
        let mut call = Call::before("Bash", json!({"command": LINES[line].0}), place.files);
        let known = [("branch", place.branch), ("checkout", place.checkout), ("model", place.model)];
        call.engine.when.extend(known.into_iter().filter_map(|(kind, own)| Some(format!("{kind}:{}", own?))));
        call.engine.when.extend(place.variables.iter().map(|(name, value)| format!("env:{name}={value}")));
        ((place, LINES[line].1), call)
    };
    let calls: Vec<_> = tuples([LINES.len(), 3, 3, 3, 4, 2], 2).into_iter().map(call).collect();
    compare(&docs, &calls, |lists, (place, line)| passes(lists, *place, line))
        .conclude("conditions: when x places", 42_000);
}
