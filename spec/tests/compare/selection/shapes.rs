//! The shapes of one doc: its triggers, filters and narrowing keys, and whether they make it valid.

use ctxroute_spec::selection::Word;
use ctxroute_spec::selection::call::{Change, Data};
use ctxroute_spec::selection::config::Defaults;
use ctxroute_spec::selection::doc::{Doc, DocKind};
use ctxroute_spec::selection::filter::Filters;
use ctxroute_spec::selection::shell::{Redirect, Step};
use ctxroute_spec::terms::{Enforce, Source};

use super::build::{alone, doc, enforcing, filtered, keys, leak, lists, pattern_filter, tier, tuples, words};
use super::events::{DescribedEvent, bash, call, json, line, patch, prompt, run};
use super::run::compare;

const TRIGGERS: [Word; 20] = [
    "match=ab",
    "rules=ab",
    "paths=ab*",
    "tool=Bash",
    "mcp=db",
    "skill;match=ab",
    "skill;servers=db",
    "match=re:ab",
    "match=glob:ab*",
    "match=cmd:ab",
    "match=ab,yy",
    "rules=re:ab,yy",
    "rules=cmd:ab,glob:yy",
    "paths=*,!yy;access=read",
    "tool=mcp__*",
    "match=ab;tool=Bash",
    "mcp=db/query",
    "skill;rules=ab",
    "skill;tool=Bash",
    "skill;match=glob:ab*;servers=db/query",
];

/// Returns calls with at most `most` of six parameters, each one of three texts, and some more calls in a folder, after
/// a `cd` or with a patch.
fn calls(most: usize) -> Vec<DescribedEvent> {
    let texts = ["", "ab", "AB xx", "yy"];
    let parameter = |slot: usize, text: Word| match slot {
        0 => ("file_path", Data::Text(text)),
        1 => ("command", line(&[run(text)])),
        2 => ("cwd", Data::Text(text)),
        3 => ("opts", Data::Map(vec![("query", Data::List(vec![Data::Number(1), Data::Text(text)]))])),
        4 => ("content", Data::Text(text)),
        _ => ("body", Data::Map(vec![("query", Data::Text(text))])),
    };
    let mut calls = Vec::new();
    for tuple in tuples([texts.len(); 6], most) {
        let given = tuple.into_iter().enumerate().filter(|(_, text)| *text != 0);
        let parameters: Vec<_> = given.map(|(slot, text)| parameter(slot, texts[text])).collect();
        calls.extend(["Bash", "mcp__db__query"].map(|tool| call(tool, &parameters)));
    }
    for text in ["xx", "yy"] {
        let with = |slot| [parameter(0, "ab"), parameter(slot, text)];
        calls.extend((1..6).map(|slot| call("mcp__db__query", &with(slot))));
        calls.push(call("Bash", &[parameter(1, "ab"), parameter(0, text)]));
        calls.push(DescribedEvent { folder: text, ..call("mcp__db__query", &with(3)[..1]) });
        calls.push(DescribedEvent { folder: "ab", ..call("Bash", &with(3)[1..]) });
        calls.push(bash(&[run("cd ab"), run(text)]));
        calls.push(call("apply_patch", &[("command", patch(&[Change::Update("ab"), Change::AddedLine(text)]))]));
        calls.push(call("apply_patch", &[("input", patch(&[Change::Update(text), Change::AddedLine("ab")]))]));
    }
    calls
}

#[test]
fn trigger_by_scope_exclude_and_keys() {
    let scopes = ["", "xx", "xx,yy", "xx&ab", "re:AB", "glob:yy", "cmd:yy,xx&ab", "bash,query"];
    let excludes = ["", "xx", "bash,query", "ab/yy,re:AB", "glob:yy,cmd:yy"];
    let key_lists = [
        "",
        "query content",
        "-command -file_path query",
        "file_path",
        "-cwd -query -commandPaths body",
        "-file_path file_path -opts",
        "commandCwd commandPaths",
        "query/-file_path content/command",
        "//cwd",
    ];
    let mut sets = Vec::new();
    for (index, trigger) in TRIGGERS.into_iter().enumerate() {
        let most = tier(if index == 0 { 2 } else { 1 }, 3);
        for [scope, exclude, list] in tuples([scopes.len(), excludes.len(), key_lists.len()], most) {
            let filters = Filters {
                pattern_filter: pattern_filter(scopes[scope], excludes[exclude]),
                keys: keys(key_lists[list]),
            };
            sets.push(alone(filtered(doc(trigger), filters)));
        }
    }
    compare("selection: trigger x scope x exclude x keys", 2_300_000, &sets, &calls(tier(1, 2)));
}

#[test]
fn own_by_default_filters() {
    let pattern_filters = [
        pattern_filter("", ""),
        pattern_filter("xx", ""),
        pattern_filter("", "xx"),
        pattern_filter("yy", "yy"),
        pattern_filter("ab", "yy"),
    ];
    let key_lists = ["", "file_path query", "-file_path content", "-query file_path", "/content/-query"];
    let filters = |pattern_filter: usize, list: usize| Filters {
        pattern_filter: pattern_filters[pattern_filter].clone(),
        keys: keys(key_lists[list]),
    };
    let mut sets = Vec::new();
    for (index, trigger) in TRIGGERS[..7].iter().enumerate() {
        for [own, own_keys, default, default_keys] in tuples([5; 4], tier(if index == 0 { 2 } else { 1 }, 4)) {
            if default + default_keys > 0 {
                let mut set = alone(filtered(doc(trigger), filters(own, own_keys)));
                let defaults = Defaults { filters: filters(default, default_keys), ..Defaults::default() };
                let sources = [Source::File, Source::Tool, Source::Mcp, Source::Skill];
                set.project.defaults.extend(sources.map(|source| (source, defaults.clone())));
                sets.push(set);
            }
        }
    }
    for [entry, own, skill] in tuples([5, 5, 2], 3) {
        let mut doc = filtered(doc(["rules=ab,xx", "skill;match=yy;rules=ab,xx"][skill]), filters(0, entry));
        doc.filters = filters(skill, own);
        sets.push(alone(doc));
    }
    compare("selection: own x default filters", 250_000, &sets, &calls(1));
}

#[test]
fn trigger_by_content_and_response() {
    let pattern_filters = [("", ""), ("xx", ""), ("", "xx"), ("xx,yy", "re:XX"), ("xx&yy", "")];
    let key = |index: usize| (index > 0).then(|| pattern_filter(pattern_filters[index].0, pattern_filters[index].1));
    let mut sets = Vec::new();
    for trigger in TRIGGERS[..tier(7, 20)].iter().chain(&["prompt=ab"]) {
        for [content, response, default, scope] in tuples([5, 5, 3, 2], tier(1, 4)) {
            let own = Doc { content: key(content), response: key(response), ..doc(trigger) };
            if content + response + default > 0 && (content == 0 || own.kind != DocKind::Skill) {
                let mut set =
                    alone(filtered(own, Filters { pattern_filter: key(scope).unwrap_or_default(), keys: keys("") }));
                let defaults = Defaults { response: key(default), ..Defaults::default() };
                set.project.defaults.extend([Source::File, Source::Mcp, Source::Skill].map(|s| (s, defaults.clone())));
                sets.push(set);
            }
        }
    }
    let (mut calls, mut responses) = (Vec::new(), vec![None, Some(Ok(Data::Number(1)))]);
    for text in tier(&["xx"][..], &["xx", "XX yy", "yy"]) {
        let value = Data::Text(text);
        for key in ["content", "new_string", "new_source", "old_string"] {
            calls.push(call("mcp__db__query", &[("file_path", Data::Text("ab")), (key, value.clone())]));
        }
        calls.push(bash(&[Step::Run(vec!["echo", text], vec![Redirect::To("ab")])]));
        calls.push(bash(&[Step::Run(vec!["ab"], vec![Redirect::Heredoc(text)])]));
        for change in [Change::AddedLine(text), Change::RemovedLine(text)] {
            calls.push(call("apply_patch", &[("command", patch(&[Change::Update("ab"), change]))]));
        }
        let keyed = Data::Map(vec![(text, Data::List(vec![Data::Text("yy")]))]);
        let encoded = Data::Json(leak(json(&keyed).to_string()), Box::new(keyed));
        let nested = Data::Map(vec![("content", Data::List(vec![value.clone(), Data::Text("yy")]))]);
        responses.extend([Ok(value), Ok(nested), Ok(encoded), Err(*text)].map(Some));
    }
    let mut events = vec![prompt("ab"), prompt("ab xx")];
    for call in calls {
        // Codex has no event for a call that failed.
        let can_fail = call.pair().harness != "codex";
        let possible = responses.iter().filter(|response| can_fail || !matches!(response, Some(Err(_))));
        events.extend(possible.map(|response| DescribedEvent { response: response.clone(), ..call.clone() }));
    }
    compare("selection: trigger x content x response", 800_000, &sets, &events);
}

#[test]
fn combinations_of_keys() {
    let additions: [fn(&mut Doc); 18] = [
        |own| own.matches = doc("match=ok").matches,
        |own| own.rules = doc("rules=ok").rules,
        |own| own.paths = vec!["ok"],
        |own| own.prompt = doc("prompt=ok").prompt,
        |own| own.tool.push("Write"),
        |own| own.tool.push("*"),
        |own| own.never = true,
        |own| own.filters.pattern_filter.scope = pattern_filter("ok", "").scope,
        |own| own.filters.pattern_filter.exclude = pattern_filter("", "no").exclude,
        |own| own.filters.keys = keys("file_path"),
        |own| own.access = vec!["write"],
        |own| own.content = Some(pattern_filter("", "no")),
        |own| own.response = Some(pattern_filter("ok", "")),
        |own| own.cadence.enforce = Some(Enforce::True),
        |own| own.cadence.enforce = own.cadence.enforce.map_or(Some(Enforce::False), |_| Some(Enforce::Ask)),
        |own| own.unknown_key = true,
        |own| own.blank = true,
        |own| own.content = Some(pattern_filter("ok,glob:ok", "")),
    ];
    let with = |mut doc: Doc, chosen: &[usize]| {
        additions.iter().zip(chosen).filter(|(_, chosen)| **chosen == 1).for_each(|(add, _)| add(&mut doc));
        alone(doc)
    };
    let mut sets: Vec<_> = tuples([2; 18], tier(2, 5)).iter().map(|chosen| with(doc(""), chosen)).collect();
    for enforce in [Enforce::False, Enforce::True, Enforce::Always, Enforce::Ask] {
        sets.push(alone(Doc {
            cadence: enforcing(Some(enforce)),
            response: Some(pattern_filter("ok", "")),
            ..doc("match=ok")
        }));
    }
    sets.push(alone(doc("match=ok;prompt=cmd:ok")));
    for kind in ["mcp=db", "session"] {
        for [never, unknown_key, blank] in tuples([2; 3], 3).into_iter().map(|tuple| tuple.map(|index| index == 1)) {
            sets.push(alone(Doc { never, unknown_key, blank, ..doc(kind) }));
        }
    }
    let mut events = vec![DescribedEvent { folder: "ok", ..DescribedEvent::default() }, prompt("ok"), prompt("ok no")];
    for tool in ["Write", "mcp__db__ok"] {
        for texts in lists(&words("ok no"), 2).into_iter().skip(1) {
            let parameters: Vec<_> =
                ["file_path", "content"].into_iter().zip(texts.into_iter().map(Data::Text)).collect();
            events.extend(
                [None, Some(Ok(Data::Text("ok")))]
                    .map(|response| DescribedEvent { response, ..call(tool, &parameters) }),
            );
        }
    }
    compare("selection: combinations of keys", 250_000, &sets, &events);
}
