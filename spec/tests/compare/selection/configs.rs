//! The domains in which the config and other docs matter: `category`, the target filter, the two roots, and order.

use ctxroute_spec::selection::call::{Change, Data};
use ctxroute_spec::selection::config::{Config, FilterMode, Target};
use ctxroute_spec::selection::doc::{Doc, Root};
use ctxroute_spec::selection::event::{Agent, Role};
use ctxroute_spec::selection::{RuleSet, Word};
use ctxroute_spec::terms::{Enforce, Source};

use super::build::{alone, doc, enforcing, keys, lists, pattern_filter, tier, tuples, words};
use super::events::{DescribedEvent, call, patch, prompt};
use super::run::compare;

/// A doc of each source.
const SOURCES: [(Word, Source); 5] = [
    ("match=hit;prompt=hit", Source::File),
    ("tool=mcp__*,Read", Source::Tool),
    ("mcp=db", Source::Mcp),
    ("skill;match=hit", Source::Skill),
    ("session", Source::Session),
];

fn on(tool: Word, path: Word) -> DescribedEvent {
    call(tool, &[("file_path", Data::Text(path))])
}

#[test]
fn categories_by_agents() {
    let names = words("role:main -role:subagent type:Plan -type:Plan ops -ops -role:main role:subagent type:plan dev");
    let flat = lists(&names, 2).into_iter().skip(1).map(|list| vec![list]);
    let grouped = lists(&[words("role:subagent"), words("-type:Plan"), words("ops dev"), words("role:main -dev")], 2);
    let categories: Vec<_> = flat.chain(grouped).collect();
    let defaults = [Vec::new(), vec![words("role:subagent")], vec![words("-type:Plan")]];
    let mut sets = Vec::new();
    for [own, default, source] in tuples([categories.len(), defaults.len(), SOURCES.len()], 3) {
        let is_plain = categories[own].concat().len() < 2;
        if tier((default + source == 0) || (is_plain && (default == 0 || own < 2 || categories[own].is_empty())), true)
        {
            let (trigger, source) = SOURCES[source];
            let mut set = alone(Doc { category: categories[own].clone(), name: "db", ..doc(trigger) });
            set.project.defaults.entry(source).or_default().category = defaults[default].clone();
            sets.push(set);
        }
    }
    let mut events = Vec::new();
    for role in [Role::Main, Role::Subagent(None), Role::Subagent(Some("Plan")), Role::Subagent(Some("ops"))] {
        for free_names in ["", "ops", "dev", "ops dev"].map(words) {
            let agent = Agent { role, free_names };
            events.extend(
                [on("mcp__db__who", "hit"), DescribedEvent::default()]
                    .map(|e| DescribedEvent { agent: agent.clone(), ..e }),
            );
            events.extend(matches!(role, Role::Main).then(|| DescribedEvent { agent, ..prompt("who hit") }));
        }
    }
    compare("selection: category x agents", 60_000, &sets, &events);
}

#[test]
fn target_filters_by_tools() {
    let modes = [None, Some(FilterMode::Blacklist), Some(FilterMode::Whitelist), Some(FilterMode::None)];
    let listed = ["Read db", "", "*", "mcp__db__get Edit", "mcp__db__* read"];
    let target = |mode: usize, list: usize| Target { mode: modes[mode], list: words(listed[list]) };
    let mut sets = Vec::new();
    for [mode, list, own_mode, own_list, source] in tuples([4, 5, 4, 5, 5], tier(2, 5)) {
        let docs = SOURCES.map(|(trigger, _)| doc(trigger));
        let mut set = RuleSet { docs: docs.into(), ..RuleSet::default() };
        set.docs[1].name = "tool";
        set.project.target = target(mode, list);
        if SOURCES[source].1 != Source::Session {
            set.project.defaults.entry(SOURCES[source].1).or_default().target = target(own_mode, own_list);
        }
        sets.push(set);
    }
    let mut events = vec![DescribedEvent::default(), prompt("hit"), prompt("miss")];
    events.push(call("apply_patch", &[("command", patch(&[Change::Update("hit")]))]));
    events.extend(words("Read Edit mcp__db__get mcp__db__put mcp__web__db").into_iter().map(|tool| on(tool, "hit")));
    compare("selection: target filter x tools", 13_000, &sets, &events);
}

#[test]
fn user_by_project_configs() {
    let settings: [fn(&mut Config, Source); 12] = [
        |_, _| {},
        |config, _| config.enabled = Some(false),
        |config, _| config.enabled = Some(true),
        |config, _| config.target = Target { mode: Some(FilterMode::Blacklist), list: words("db") },
        |config, _| config.target.list = words("Read"),
        |config, source| config.defaults.entry(source).or_default().cadence.enforce = Some(Enforce::Always),
        |config, source| config.defaults.entry(source).or_default().cadence.enforce = Some(Enforce::False),
        |config, source| config.defaults.entry(source).or_default().filters.pattern_filter = pattern_filter("", "too"),
        |config, source| config.defaults.entry(source).or_default().filters.keys = keys("query"),
        |config, source| config.defaults.entry(source).or_default().category = vec![words("role:subagent")],
        |config, _| config.defaults.entry(Source::Tool).or_default().cadence.enforce = Some(Enforce::Ask),
        |config, _| config.defaults.entry(Source::File).or_default().category = vec![words("role:main")],
    ];
    let docs = [("match=hit;tool=Read", Source::File), SOURCES[1], SOURCES[2], SOURCES[3]];
    let enforces = [Some(Enforce::True), None, Some(Enforce::Ask), Some(Enforce::False), Some(Enforce::Always)];
    let mut sets = Vec::new();
    for [user, project, kind, enforce, root] in tuples([12, 12, 4, 5, 2], 5) {
        let varied = [user, project, kind, enforce, root].iter().filter(|&&index| index != 0).count();
        if tier(varied < 2 || (user + kind + root == 0) || (kind + root == 0 && enforce == 1), true) {
            let (trigger, source) = docs[kind];
            let mut set = alone(Doc {
                root: [Root::User, Root::Project][root],
                cadence: enforcing(enforces[enforce]),
                ..doc(trigger)
            });
            settings[user](&mut set.user, source);
            settings[project](&mut set.project, source);
            sets.push(set);
        }
    }
    let mut events = Vec::new();
    for [tool, path, role] in tuples([2, 3, 2], 3) {
        let agent = Agent { role: [Role::Main, Role::Subagent(Some("Plan"))][role], free_names: Vec::new() };
        events.push(DescribedEvent { agent, ..on(["Read", "mcp__db__set"][tool], ["a/hit", "hit/too", "miss"][path]) });
    }
    compare("selection: user x project config", 60_000, &sets, &events);
}

#[test]
fn order_of_docs() {
    let mut shapes = Vec::new();
    for trigger in ["match=one", "paths=two;tool=mcp__*", "tool=mcp__*"] {
        shapes.extend([None, Some(2), Some(-1)].map(|rank| Doc { rank, ..doc(trigger) }));
    }
    let mut ranked = Doc { rank: Some(1), ..doc("rules=one,two,three") };
    (ranked.rules[0].rank, ranked.rules[1].rank) = (Some(3), Some(-2));
    shapes.push(ranked);
    shapes.extend(["mcp=db", "mcp=db/get", "mcp=db/drop", "session"].map(doc));
    shapes.extend(["skill;match=one", "skill;servers=db;match=two", "skill;tool=mcp__*"].map(doc));
    let placed = |docs: Vec<Doc>, names: &[Word], roots: &[usize]| {
        let place = |((doc, name), root): ((Doc, &Word), &usize)| {
            let name = if doc.name == "doc" { name } else { doc.name };
            Doc { name, root: [Root::Project, Root::User][*root], ..doc }
        };
        let docs: Vec<Doc> = docs.into_iter().zip(names).zip(roots).map(place).collect();
        let same = |a: &Doc, b: &Doc| (a.root, a.kind, a.name) == (b.root, b.kind, b.name);
        let is_possible = docs.iter().all(|a| docs.iter().filter(|b| same(a, b)).count() == 1);
        let mut set = RuleSet { docs, ..RuleSet::default() };
        set.project.sub_tool_params.insert("db", "op");
        is_possible.then_some(set)
    };
    let mut sets = Vec::new();
    for docs in lists(&shapes, tier(2, 3)).into_iter().filter(|docs| docs.len() > 1) {
        let same_kind = docs[0].kind == docs[1].kind;
        for roots in tuples([2; 3], tier(1, 3))
            .into_iter()
            .filter(|roots| tier(roots[0] == 0 && same_kind || *roots == [0; 3], true))
        {
            sets.extend(placed(docs.clone(), &["m", "z", "a"], &roots));
        }
    }
    // These names sort differently by code units, by bytes, by folders and by the alphabet.
    for (trigger, names) in [
        ("match=one", "a a-b a/b B \u{ff5e} \u{1f600}"),
        ("tool=mcp__*", "a a-b a/b B \u{ff5e} \u{1f600}"),
        ("session", "a B c/a d"),
    ] {
        let names = words(names);
        sets.extend(placed(vec![doc(trigger); names.len()], &names, &[0; 6]));
    }
    let mut events = vec![DescribedEvent::default(), on("Read", "none")];
    for path in words("none one two three one/two one/three") {
        events.push(call("mcp__db__get", &[("file_path", Data::Text(path)), ("op", Data::Text("drop"))]));
    }
    compare("selection: order", 300_000, &sets, &events);
}
