//! What an agent says about a command: git's messages, and the parameter `description`.

use ctxroute_spec::selection::call::Data;
use ctxroute_spec::selection::doc::Doc;
use ctxroute_spec::selection::filter::Filters;
use ctxroute_spec::selection::pattern::{Pattern, Regex};
use ctxroute_spec::selection::shell::{Redirect, Step};
use ctxroute_spec::terms::{Enforce, Source};

use super::build::{alone, doc, enforcing, filtered, keys, leak, pattern_filter, tier, tuples, words};
use super::events::{bash, call, line, run};
use super::run::compare;

#[test]
fn patterns_by_git_lines() {
    let patterns = "hit,--hit,-m,git push,git commit,git tag,re:hit,re:--hit,re:git push,re:git commit,re:git tag,\
                    re:git merge,re:d/hit,cmd:git commit";
    let filters = [("", "", ""), ("hit", "", ""), ("", "hit", ""), ("", "hit", "//cwd"), ("", "", "description")];
    let mut docs = Vec::new();
    for pattern in patterns.split(',') {
        for [kind, filter] in tuples([3, filters.len()], tier(1, 2)) {
            let (scope, exclude, list) = filters[filter];
            let own = doc(leak(format!("{}={pattern}", ["match", "rules", "skill;match"][kind])));
            docs.push(filtered(own, Filters { pattern_filter: pattern_filter(scope, exclude), keys: keys(list) }));
        }
    }
    for (ignore_case, at_start) in [(true, false), (false, true)] {
        let regex = Regex { ignore_case, at_start, literals: vec!["git commit"], at_end: false };
        docs.push(Doc { matches: vec![Pattern::Regex(regex)], ..doc("") });
    }

    let actions = ["commit", "tag", "merge", "stash push", "notes add", "commit-tree", "-C d commit", "branch", "log"];
    let mut commands = Vec::new();
    for action in actions {
        for text in ["hit", "no --hit", "git push", "git commit or git tag or git merge"] {
            let joined = leak(format!("--message={text}"));
            let mut tails = vec![vec![text], vec!["-m", text], vec!["--message", text], vec![joined]];
            tails.extend([vec!["-m", "no", text], vec!["-m", "no", "-m", text], vec!["-m", text, "--hit"]]);
            if action == "commit" {
                tails.extend([vec!["-am", text], vec![leak(format!("-m{text}"))], vec!["--", "-m", text]]);
            }
            let git = |tail: &[&'static str]| [&["git"], &words(action)[..], tail].concat();
            commands.extend(tails.iter().map(|tail| (git(tail), Vec::new())));
            commands.push((git(&["-F", "-"]), vec![Redirect::Heredoc(text)]));
        }
    }
    let mut events = Vec::new();
    for (words, redirects) in commands {
        if redirects.is_empty() {
            events.push(call("Bash", &[("command", Data::List(words.iter().copied().map(Data::Text).collect()))]));
        }
        let step = Step::Run(words, redirects);
        events.push(bash(std::slice::from_ref(&step)));
        for first in tier(&[][..], &["git add .", "git add hit", "cd d", "true"]) {
            events.push(bash(&[run(first), step.clone()]));
        }
        events.push(call("Bash", &[("command", line(&[step])), ("description", Data::Text("hit"))]));
    }
    let sets: Vec<_> = docs.into_iter().map(alone).collect();
    compare("selection: patterns x git lines", 437_000, &sets, &events);
}

#[test]
fn guards_by_descriptions() {
    let triggers = [
        ("match=go", Source::File),
        ("rules=go", Source::File),
        ("match=cmd:go", Source::File),
        ("paths=go", Source::File),
        ("tool=Bash", Source::Tool),
        ("match=go;tool=Bash", Source::File),
        ("match=go;tool=Bash", Source::Tool),
        ("mcp=db", Source::Mcp),
        ("skill;match=go", Source::Skill),
        ("skill;servers=db", Source::Skill),
    ];
    let enforces = [Some(Enforce::Always), None, Some(Enforce::Ask), Some(Enforce::True), Some(Enforce::False)];
    let key_lists = ["", "description command", "-cwd description", "-cwd", "-description", "description command//"];
    let mut sets = Vec::new();
    for [trigger, own, default, list, place] in tuples([triggers.len(), 5, 3, key_lists.len(), 4], tier(2, 5)) {
        let (trigger, source) = triggers[trigger];
        let (scope, exclude) = if place == 1 { ("safe", "") } else { ("", "safe") };
        let (mut filters, mut defaults) = (Filters::NONE, Filters::NONE);
        (if place == 2 { &mut defaults } else { &mut filters }).pattern_filter = pattern_filter(scope, exclude);
        (if place == 3 { &mut defaults } else { &mut filters }).keys = keys(key_lists[list]);
        let mut set = alone(filtered(Doc { cadence: enforcing(enforces[own]), ..doc(trigger) }, filters));
        let entry = set.project.defaults.entry(source).or_default();
        (entry.filters, entry.cadence) = (defaults, enforcing([None, enforces[0], enforces[2]][default]));
        sets.push(set);
    }
    let mut events = Vec::new();
    for [tool, command, said] in tuples([2, 4, 4], 3) {
        let commands =
            [None, Some(line(&[run("go")])), Some(line(&[run("go safe")])), Some(Data::List(vec![Data::Text("go")]))];
        let (key, text) =
            [("description", "safe"), ("description", "go safe"), ("description", "no"), ("why", "safe")][said];
        let mut parameters = vec![("file_path", Data::Text("go")), (key, Data::Text(text))];
        parameters.extend(commands[command].clone().map(|command| ("command", command)));
        events.push(call(["Bash", "mcp__db__run"][tool], &parameters));
    }
    compare("selection: guards x descriptions", 108_000, &sets, &events);
}
