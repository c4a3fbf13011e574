//! Compares each kind of pattern, and each kind of name, on all that it could be tried on.

use ctxroute_spec::selection::Word;
use ctxroute_spec::selection::call::Data;
use ctxroute_spec::selection::doc::{Doc, Root};
use ctxroute_spec::selection::filter::Filters;
use ctxroute_spec::selection::pattern::{Pattern, Regex, Text};
use ctxroute_spec::selection::shell::Step;

use super::build::{alone, doc, filtered, keys, leak, lists, pattern_filter, tier, tuples, words};
use super::events::{DescribedEvent, bash, call, prompt};
use super::run::compare;

#[test]
fn globs_by_paths() {
    const FILES: &[Word] =
        &["project/a/a/a", "project/a/b/c.x", "project/a/c.x", "project/b", "project/.d/a", "a/b/c.x"];
    let parts = words("a * ** B *.x ? {b,c.x} [a-b]");
    let mut bodies = lists(&parts[..tier(4, 8)], tier(2, 3));
    bodies.extend(lists(&parts, 1));
    bodies.extend([words("a ** c.x"), words("a b *"), words(r"c\.x"), words(r"\*")]);
    let mut sets = Vec::new();
    for body in bodies.iter().filter(|body| !body.is_empty()) {
        for [start, end, root] in tuples([3, 2, 2], tier(1, 3)) {
            let glob = leak([["", "/", "./"][start], &body.join("/"), ["", "/"][end]].concat());
            sets.push(alone(Doc { paths: vec![glob], root: [Root::Project, Root::User][root], ..doc("") }));
        }
    }
    for kept in words("a a/b/** *.x") {
        for dropped in words("!a !b/ !a/b/** !*.x") {
            sets.extend([[kept, dropped], [dropped, kept]].map(|paths| alone(Doc { paths: paths.into(), ..doc("") })));
        }
    }
    let inside = lists(&words("a b c.x .d"), tier(2, 3)).into_iter().skip(1).map(|names| names.join("/"));
    let outside =
        lists(&words("a b c.x"), tier(1, 3)).into_iter().skip(1).map(|names| format!("../{}", names.join("/")));
    let mut events = Vec::new();
    for path in inside.chain(outside).map(leak).chain(words("A/B a/b/c.x ../a/b a/../b")) {
        events.push(DescribedEvent { files: FILES, ..call("Read", &[("file_path", Data::Text(path))]) });
        events.push(DescribedEvent { files: FILES, ..bash(&[Step::Run(vec!["rm", "-r", path], Vec::new())]) });
    }
    compare("selection: globs x paths", 1_750_000, &sets, &events);
}

/// The program is an unknown one, so that no other spelling counts.
#[test]
fn command_patterns_by_arguments() {
    let mut sets = Vec::new();
    let wanted = words("push main -f --force p*|main --force|-f +*|-f --f*");
    for rest in lists(&wanted, tier(2, 3)) {
        sets.push([&["vcs"], &rest[..]].concat().join(" "));
    }
    sets.extend(["v* push", "hg|vcs -f", "Vcs", "* main"].map(String::from));
    let sets: Vec<_> =
        sets.into_iter().map(|text| alone(Doc { matches: vec![Pattern::Command(leak(text))], ..doc("") })).collect();
    let arguments = words("push main -f -uf --force=x --force-with-lease -- +x");
    let all = [lists(&arguments, tier(2, 3)), lists(&arguments[..7], tier(0, 4))].concat();
    let mut commands: Vec<_> = all.iter().map(|rest| [&["vcs"], &rest[..]].concat()).collect();
    commands.extend(["vcs -C app push", "vcs --force=x main push", "vcs -- -f push", "vcs -f +x push main"].map(words));
    for program in words("/bin/vcs hg Vcs vcsk") {
        commands.extend(lists(&arguments[..3], 1).iter().map(|rest| [&[program], &rest[..]].concat()));
    }
    // The engine takes a `+x` right after any program for a toolchain, which the manual says only of known ones.
    commands.retain(|words| words.get(1) != Some(&"+x"));
    let events: Vec<_> = commands.into_iter().map(|words| bash(&[Step::Run(words, Vec::new())])).collect();
    compare("selection: cmd patterns x arguments", 1_700_000, &sets, &events);
}

#[test]
fn text_and_regexes_by_values() {
    let strings = |longest| lists(&words(r"k K É é / \ *"), longest).into_iter().skip(1).map(|all| leak(all.concat()));
    let mut patterns: Vec<_> = strings(tier(1, 2)).chain(["re:k"]).map(|text| Pattern::Text(Text::new(text))).collect();
    for literals in strings(tier(1, 2)).map(|text| vec![text]).chain([vec!["k/", "É"]]) {
        for [ignore_case, at_start, at_end] in tuples([2; 3], tier(1, 3)).into_iter().map(|t| t.map(|index| index == 1))
        {
            patterns.push(Pattern::Regex(Regex { ignore_case, at_start, literals: literals.clone(), at_end }));
        }
    }
    let sets: Vec<_> = patterns
        .into_iter()
        .map(|pattern| alone(Doc { matches: vec![pattern.clone()], prompt: vec![pattern], ..doc("") }))
        .collect();
    let events: Vec<_> = strings(tier(2, 4))
        .chain(["re:k"])
        .flat_map(|text| [prompt(text), call("Fetch", &[("remotePath", Data::Text(text))])])
        .collect();
    compare("selection: text and regexes x values", 2_850_000, &sets, &events);
}

#[test]
fn prompts_by_filters() {
    let (scopes, excludes) = (["", "xx", "xx,yy", "xx&yy", "glob:*,cmd:*"], ["", "xx", "re:AB,cmd:*"]);
    let mut sets = Vec::new();
    for trigger in ["prompt=ab", "prompt=re:ab,yy", "prompt=ab;match=yy"] {
        for [scope, exclude, list] in tuples([5, 3, 2], tier(1, 3)) {
            let filters = Filters {
                pattern_filter: pattern_filter(scopes[scope], excludes[exclude]),
                keys: keys(["", "query"][list]),
            };
            sets.push(alone(filtered(doc(trigger), filters)));
        }
    }
    let texts = lists(&words("ab AB xx yy"), tier(2, 4)).into_iter().skip(1);
    let events: Vec<_> = texts.map(|words| prompt(leak(words.join(" ")))).collect();
    compare("selection: prompts x filters", 30_000, &sets, &events);
}

#[test]
fn names_by_tools() {
    let names = words("db DB d_b d-b db_ d.b db/get db/drop db/7 db/get__all db/a/b d_b/drop");
    let mut docs: Vec<_> = names.iter().map(|name| doc(leak(format!("mcp={name}")))).collect();
    docs.extend(names.iter().map(|name| Doc { servers: vec![name], ..doc("skill") }));
    for tool in words("Edit edit Write Edi Ed* *dit E*i*t apply_patch mcp__db__* mcp__*__get mcp__db__get db") {
        docs.extend(["", "skill"].map(|kind| Doc { tool: vec![tool], ..doc(kind) }));
    }
    let mut sets = Vec::new();
    for doc in docs {
        for path in [None, Some("op"), Some("args.op")] {
            let mut set = alone(doc.clone());
            set.project.sub_tool_params.extend(path.map(|path| ("db", path)));
            sets.push(set);
        }
    }
    let mut parameters = vec![Vec::new()];
    for sub in [Data::Text("drop"), Data::Number(7), Data::Text("a/b"), Data::List(vec![Data::Text("drop")])] {
        parameters.extend([vec![("op", sub.clone())], vec![("args", Data::Map(vec![("op", sub)]))]]);
    }
    let tools = words(
        "mcp__db__get mcp__DB__get mcp__d_b__get mcp__d-b__get mcp__d.b__get mcp__db___get mcp__db__get__all \
         mcp__db__a/b mcp__db__drop mcp__db db Edit MultiEdit apply_patch",
    );
    let events: Vec<_> = tuples([tools.len(), parameters.len()], tier(1, 2))
        .into_iter()
        .map(|[tool, given]| call(tools[tool], &parameters[given]))
        .collect();
    compare("selection: MCP and tool names x tools", 15_000, &sets, &events);
}

#[test]
fn negated_words_by_arguments() {
    let (plain, negated) = (["", " stash", " -f"], words("!list !list|show !-f !--force !l* !-f|list"));
    let mut sets = Vec::new();
    for start in plain {
        for absent in lists(&negated, 2).into_iter().filter(|absent| !absent.is_empty()) {
            let pattern = Pattern::Command(leak(format!("vcs{start} {}", absent.join(" "))));
            sets.push(alone(Doc { matches: vec![pattern], ..doc("") }));
        }
    }
    let mut events = Vec::new();
    for given in lists(&words("stash list show -f -uf --force=x --"), tier(2, 3)) {
        let command = Step::Run([&["vcs"], &given[..]].concat(), Vec::new());
        events.push(bash(std::slice::from_ref(&command)));
        if given.len() < 3 {
            events.push(bash(&[command, Step::Run(words("vcs stash list -f"), Vec::new())]));
        }
    }
    compare("selection: negated words x arguments", 57_000, &sets, &events);
}
