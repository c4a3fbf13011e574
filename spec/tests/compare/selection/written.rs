//! The domains in which one call writes to several files, so that `content` must judge each text with its own file.

use ctxroute_spec::selection::RuleSet;
use ctxroute_spec::selection::call::{Change, Data};
use ctxroute_spec::selection::doc::Doc;
use ctxroute_spec::selection::shell::{Redirect, Step};

use super::build::{alone, doc, lists, pattern_filter, tier, words};
use super::events::{DescribedEvent, bash, call, patch, patch_text, run};
use super::run::compare;

fn patches() -> Vec<DescribedEvent> {
    let mut parts = vec![vec![Change::Delete("p.rs")]];
    for header in [Change::Add("p.rs"), Change::Update("q.rs"), Change::Update("r.md"), Change::Move("r.md", "q.rs")] {
        parts.extend(["xx", "yy"].map(|text| vec![header, Change::AddedLine(text)]));
    }
    let mut events = Vec::new();
    for changes in lists(&parts, tier(2, 3)).iter().map(|parts| parts.concat()) {
        events.push(call("apply_patch", &[("command", patch(&changes))]));
        events.push(bash(&[Step::Run(words("apply_patch"), vec![Redirect::Patch(patch_text(&changes), changes)])]));
    }
    events
}

fn lines() -> Vec<DescribedEvent> {
    use Redirect::{Append, From, HereString, Heredoc, To};
    let commands = [
        ("echo xx", vec![To("p.rs")]),
        ("echo yy", vec![Append("./p.rs")]),
        ("echo xx", vec![To("r.md")]),
        ("printf yy", vec![To("q.rs")]),
        ("echo xx", vec![To("r.md"), To("q.rs")]),
        ("cat", vec![HereString("yy"), To("r.md")]),
        ("cat", vec![To("r.md"), HereString("yy")]),
        ("cat", vec![HereString("xx")]),
        ("tee -a r.md s.md", vec![HereString("xx")]),
        ("tee *.md", vec![HereString("xx")]),
        ("tool", vec![To("r.md"), HereString("xx")]),
        ("cat r.md", vec![To("p.rs")]),
        ("cat", vec![From("r.md"), To("p.rs")]),
    ];
    let mut steps: Vec<_> = commands.map(|(command, redirects)| Step::Run(words(command), redirects)).into();
    steps.extend(["cp r.md p.rs", "mv r.md p.rs", "cp s.md r.md", "touch p.rs", "cd d"].map(run));
    let mut lines = lists(&steps, tier(2, 3));
    for start in lists(&steps, 1) {
        let heredoc = |file| Step::Run(words("cat"), vec![To(file), Heredoc("xx")]);
        lines.extend(["p.rs", "s.md"].map(|file| [&start[..], &[heredoc(file)]].concat()));
    }
    lines.iter().skip(1).map(|steps| bash(steps)).collect()
}

fn pipes_and_groups() -> Vec<DescribedEvent> {
    let to = |command, file| Step::Run(words(command), vec![Redirect::To(file)]);
    let mut steps =
        vec![run("echo xx"), to("echo xx", "r.md"), to("echo yy", "p.rs"), to("echo xx", "$u"), run("touch p.rs")];
    let given = Step::Run(words("tee r.md"), vec![Redirect::HereString("xx")]);
    for first in [run("echo xx"), run("sort r.md"), given] {
        let ends =
            [vec![run("sort")], vec![run("tee s.md")], vec![to("sort", "q.rs")], vec![run("sort"), run("tee p.rs")]];
        steps.extend(ends.map(|end| Step::Pipe([vec![first.clone()], end].concat())));
    }
    steps.extend(["p.rs", "r.md"].map(|file| Step::Group(vec![run("true"), run("printf yy")], file)));
    steps.push(run("rsync r.md q.rs"));
    let lines = lists(&steps, 2).into_iter().skip(1);
    lines.map(|steps| DescribedEvent { files: &["project/q.rs"], ..bash(&steps) }).collect()
}

fn objects() -> Vec<DescribedEvent> {
    let mut objects = vec![vec![("path", Data::Text("p.rs"))], vec![("remotePath", Data::Text("p.rs"))]];
    for text in ["xx", "yy"].map(Data::Text) {
        objects.push(vec![("content", text.clone())]);
        objects.push(vec![("path", Data::Text("p.rs")), ("content", text.clone())]);
        objects.push(vec![("file_path", Data::Text("q.rs")), ("new_string", text.clone())]);
        objects.push(vec![("notebook_path", Data::Text("r.md")), ("new_source", text)]);
    }
    let mut events = Vec::new();
    for list in lists(&objects, tier(2, 3)).into_iter().skip(1) {
        let files = |list: &[Vec<_>]| ("files", Data::List(list.iter().cloned().map(Data::Map).collect()));
        events.push(call("mcp__git__push", &[files(&list)]));
        events.push(call("mcp__git__push", &[&list[0][..], &[files(&list[1..])]].concat()));
    }
    events
}

fn sets() -> Vec<RuleSet> {
    let triggers = [
        "paths=*.rs",
        "match=p.rs",
        "match=glob:p.rs",
        "paths=*,!*.md;access=write",
        "rules=re:p.rs,glob:q.rs",
        "match=cmd:echo;paths=p.rs",
        "paths=p.rs;tool=Bash,Edit,mcp__*",
    ];
    let contents = [("xx", ""), ("", "xx"), ("xx&yy", ""), ("xx", "yy")];
    let mut sets = Vec::new();
    for trigger in &triggers[..tier(3, 7)] {
        sets.extend(contents.map(|own| alone(Doc { content: Some(pattern_filter(own.0, own.1)), ..doc(trigger) })));
    }
    sets
}

#[test]
fn content_by_patches() {
    compare("selection: content x patches of several files", 45_000, &sets(), &patches());
}

#[test]
fn content_by_lines() {
    compare("selection: content x lines that write several files", 173_000, &sets(), &lines());
}

#[test]
fn content_by_pipes_and_groups() {
    compare("selection: content x pipes and groups", 11_000, &sets(), &pipes_and_groups());
}

#[test]
fn content_by_objects() {
    compare("selection: content x objects with paths", 62_000, &sets(), &objects());
}
