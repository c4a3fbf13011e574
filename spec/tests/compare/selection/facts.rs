//! What a shell line, a patch or a path parameter runs, derives, touches and writes.

use ctxroute_spec::selection::call::{Change, Data};
use ctxroute_spec::selection::doc::Doc;
use ctxroute_spec::selection::filter::Filters;
use ctxroute_spec::selection::pattern::{Pattern, Regex};
use ctxroute_spec::selection::shell::{Redirect, Step};
use ctxroute_spec::selection::{RuleSet, Word};

use super::build::{alone, doc, filtered, keys, leak, lists, pattern_filter, tier, words};
use super::events::{DescribedEvent, bash, call, patch, patch_text, run, script};
use super::run::compare;

const FILES: &[Word] = &["project/f", "project/d/f", "project/d/g.x", "project/d/d/f"];

/// Returns docs that each ask for one fact.
fn probes() -> Vec<RuleSet> {
    let mut docs = Vec::new();
    for path in words("/f /n d/f d/n d/g.x d/d/f null") {
        for access in words("read create modify delete write") {
            docs.push(Doc { paths: vec![path], access: vec![access], ..doc("") });
        }
    }
    for (key, values) in [("commandCwd", "d d/d d/.."), ("commandPaths", "d/cat d/f d/d/f d/cd d/d d/-i")] {
        for value in words(values) {
            let exactly = Regex { at_start: true, literals: vec![value], at_end: true, ignore_case: false };
            let own = Doc { matches: vec![Pattern::Regex(exactly)], ..doc("") };
            docs.push(filtered(own, Filters { keys: keys(key), ..Filters::NONE }));
        }
    }
    docs.extend(["text", "gone"].map(|text| Doc { content: Some(pattern_filter(text, "")), ..doc("tool=*") }));
    docs.extend(
        [
            "match=cmd:rm f",
            "match=cmd:sudo",
            "match=cmd:cd d",
            "match=cmd:git rm",
            "match=cmd:text",
            "match=f",
            "match=n",
            "match=re:rm",
            "match=git rm",
            "match=re:git rm",
            "match=glob:f",
            "rules=f",
            "skill;match=f",
        ]
        .map(doc),
    );
    docs.push(filtered(doc("tool=Bash"), Filters { pattern_filter: pattern_filter("rm", ""), ..Filters::NONE }));
    docs.into_iter().map(alone).collect()
}

fn commands() -> Vec<Step> {
    let plain = "cat f,cat n,cat d/*.x,cat n/*.x,cat ./d/../f,f,ls d,tool --in=f,echo f text,printf f,rm f,rm -r d,\
                 rm d/*.x,touch n,tee f n,truncate -s0 f,sed -i s/a/b/ f,sed s/a/b/ f,cp f n,cp f d,mv f n,mv f d,\
                 mv n f d,git rm f,git mv f n,git add f,git -C d rm f,/bin/git rm f,cd d,cd ..";
    let mut steps: Vec<Step> = plain.split(',').map(run).collect();
    let redirects = [
        ("cat", Redirect::From("f")),
        ("cat", Redirect::To("n")),
        ("echo text", Redirect::Append("f")),
        ("printf text", Redirect::To("n")),
        ("echo text", Redirect::To("/dev/null")),
        ("tool text", Redirect::To("f")),
        ("cat", Redirect::HereString("text")),
    ];
    steps.extend(redirects.map(|(command, redirect)| Step::Run(words(command), vec![redirect])));
    steps.push(Step::Run(vec!["git", "commit", "-m", "rm f"], Vec::new()));
    steps
        .extend(["sudo", "env A=1", "time", "timeout 5", "nohup", "xargs"].map(|own| run(leak(format!("{own} rm f")))));
    steps.push(run("sudo git add f"));
    for inner in [vec![run("cd d")], vec![run("cd d"), run("rm f")]] {
        steps.extend([script("sh -c", inner.clone()), Step::Subshell(inner)]);
    }
    steps
}

#[test]
fn probes_by_shell_lines() {
    let commands = commands();
    let changes = [Change::Update("f"), Change::RemovedLine("gone"), Change::AddedLine("text")];
    let heredocs = [
        Step::Run(words("cat"), vec![Redirect::To("n"), Redirect::Heredoc("text\nrm f")]),
        Step::Run(words("apply_patch"), vec![Redirect::Patch(patch_text(&changes), changes.into())]),
    ];
    let mut starts = vec![Vec::new(), vec![run("cd d")]];
    starts.extend(tier(Vec::new(), lists(&commands, 1)));
    starts.extend(tier(Vec::new(), commands.iter().map(|step| vec![run("cd d"), step.clone()]).collect()));
    let mut lines: Vec<Vec<Step>> = Vec::new();
    for start in starts {
        lines.extend(commands.iter().chain(&heredocs).map(|last| [&start[..], std::slice::from_ref(last)].concat()));
    }
    lines.extend(["cd d", "git add n"].map(|first| vec![run(first), run(first), run("git rm f")]));
    lines.push(vec![Step::Subshell(vec![run("cd d")]), run("rm f")]);
    let events: Vec<_> = lines.iter().map(|steps| DescribedEvent { files: FILES, ..bash(steps) }).collect();
    compare("selection: facts x shell lines", 300_000, &probes(), &events);
}

#[test]
fn probes_by_patches_and_parameters() {
    let parts = [
        vec![Change::Add("n"), Change::AddedLine("text")],
        vec![Change::Add("f")],
        vec![Change::Update("f"), Change::RemovedLine("gone"), Change::AddedLine("rm f")],
        vec![Change::Delete("d/f")],
        vec![Change::Move("f", "n")],
        vec![Change::Move("d/g.x", "f")],
    ];
    let mut calls = Vec::new();
    for parts in lists(&parts, tier(1, 3)) {
        calls.extend(["input", "patch", "command"].map(|key| call("apply_patch", &[(key, patch(&parts.concat()))])));
    }
    for tool in words("Read Write Edit MultiEdit NotebookEdit") {
        for key in words("file_path path notebook_path remotePath") {
            calls.extend(["f", "n"].map(|path| call(tool, &[(key, Data::Text(path))])));
        }
    }
    let edit = Data::Map(vec![("old_string", Data::Text("gone")), ("new_string", Data::Text("text"))]);
    calls.push(call("MultiEdit", &[("edits", Data::List(vec![edit]))]));
    for array in ["rm f", "git add f", "echo rm f"] {
        calls.push(call("Bash", &[("command", Data::List(array.split(' ').map(Data::Text).collect()))]));
    }
    let events: Vec<_> = calls
        .iter()
        .flat_map(|call| ["", "d"].map(|folder| DescribedEvent { folder, files: FILES, ..call.clone() }))
        .collect();
    compare("selection: facts x patches and parameters", 90_000, &probes(), &events);
}
