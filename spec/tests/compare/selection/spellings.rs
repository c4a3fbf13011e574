//! The spellings of a known program that a `cmd:` pattern meets.

use ctxroute_spec::selection::Word;
use ctxroute_spec::selection::doc::Doc;
use ctxroute_spec::selection::pattern::Pattern;
use ctxroute_spec::selection::shell::Step;

use super::build::{alone, doc, leak, lists, tier, words};
use super::events::bash;
use super::run::compare;

/// Each row has the start of a command, what follows it in the patterns, and the arguments that it is given. In those a
/// `~` stands for the blank between an option and its value.
const ROWS: [(Word, Word, Word); 12] = [
    ("rm", "-rf,-r,-R --force,--recursive x", "-r -f -fr -Rv --force --recur x"),
    ("kubectl", "delete --namespace=prod,delete -n prod,-n,delete pod", "delete pod -n~prod --namespace=prod -n~dev"),
    ("curl", "-X DELETE,--request=DELETE,-X", "url -XDELETE -X~DELETE --request~DELETE -X~GET"),
    ("git reset", "--hard,--soft", "--hard --har --so main"),
    ("git push", "-f,--force main", "-f -uf --force --force-with-lease main"),
    ("git commit", "-n,--no-verify,-m,-a", "-n -an -m~-n -am~-n -mn --message~-a --no-verify"),
    ("make", "deploy,deploy build", "deploy build ENV=prod"),
    ("cargo", "publish", "+stable publish build"),
    ("pnpm", "run build,build,run install", "run build install"),
    ("npm", "test,run test,run build", "run test build"),
    ("python", ",x.py", "x.py -u"),
    ("python3", "", "x.py -u"),
];

#[test]
fn command_patterns_by_spellings() {
    let (mut sets, mut events) = (Vec::new(), Vec::new());
    for (start, patterns, arguments) in ROWS {
        for rest in patterns.split(',').filter(|_| !patterns.is_empty()) {
            let pattern = Pattern::Command(leak(format!("{start} {rest}")).trim_end());
            sets.push(alone(Doc { matches: vec![pattern], ..doc("") }));
        }
        for given in lists(&words(arguments), tier(2, 3)) {
            let command = words(leak(format!("{start} {}", given.join(" ").replace('~', " "))));
            events.push(bash(&[Step::Run(command, Vec::new())]));
        }
    }
    compare("selection: cmd patterns x spellings", 46_000, &sets, &events);
}
