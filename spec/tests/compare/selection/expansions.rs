//! The expansions whose value is certain, and the unknown ones.

use ctxroute_spec::selection::Word;
use ctxroute_spec::selection::shell::{Redirect, Step};

use super::build::{alone, doc, leak, lists, path_probes, tier, words};
use super::events::{DescribedEvent, bash, run};
use super::run::compare;

const FILES: &[Word] = &["project/p", "project/e/p.x", "project/e/q.x", "project/e/1.y"];

#[test]
fn probes_by_expansions() {
    let settings = [
        Step::Assign("v", "p"),
        Step::Assign("v", "q"),
        Step::Assign("v", "$u"),
        Step::Assign("w", "e/$v.x"),
        Step::Subshell(vec![Step::Assign("v", "1")]),
        Step::Branch(vec![Step::Assign("v", "1")]),
    ];
    let mut uses = Vec::new();
    for word in words("$v $w e/$v.x e/$v.y $v/p.x e/{p,$v}.x e/{1..2}.y {e/q.x,p} $PWD/p") {
        uses.extend(["rm", "cat"].map(|program| run(leak(format!("{program} {word}")))));
        if !word.contains('{') {
            uses.push(Step::Run(words("echo"), vec![Redirect::To(word)]));
        }
    }
    let mut ends = uses.clone();
    for list in ["p 1", "{q,2}", "e/*.x", "$u"] {
        ends.extend(uses.iter().map(|step| Step::For("v", words(list), vec![step.clone()])));
    }
    ends.extend(uses.iter().map(|step| Step::Branch(vec![Step::Assign("v", "q"), step.clone()])));
    let mut events = Vec::new();
    for start in lists(&settings, tier(1, 2)) {
        let line = |end: &Step| [&start[..], std::slice::from_ref(end)].concat();
        events.extend(ends.iter().map(|end| DescribedEvent { files: FILES, ..bash(&line(end)) }));
    }
    let mut probes = path_probes("/p /q e/p.x e/q.x e/1.y e/2.y");
    probes.extend(["match=cmd:rm p", "match=cmd:rm $v", "match=cmd:cat e/q.x"].map(doc).map(alone));
    compare("selection: facts x expansions", 204_000, &probes, &events);
}
