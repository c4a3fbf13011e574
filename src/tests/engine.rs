//! Tests of what the comparison with the spec does not cover, such as evidence, the wording of verdicts and the outbox.

use std::rc::Rc;

use serde_json::json;

use crate::config::Source;
use crate::config::layer::ConfigLayer;
use crate::engine::cadence::Timing;
use crate::engine::outbox::{Outbox, OutboxEntry, bodies_in};
use crate::engine::{Decided, State, Verdict, history};
use crate::event::{AgentId, Beginning, Call, Cap, Channel, Event, EventKind, Measure};
use crate::facts::Facts;
use crate::facts::tree::{PROJECT, Tree};
use crate::lang::document::Document;
use crate::lang::history::Bits;
use crate::lang::key::DocKind;
use crate::lang::lower::lower;
use crate::lang::rule::Enforce;
use crate::lang::vendor::Vendor;
use crate::rules::doc_settings::resolve;
use crate::rules::evidence::{Miss, Rejection};
use crate::rules::world::{Unknown, World};
use crate::rules::{Body, Catalog, Doc, Origin, Root};
use crate::simulator::memory_host::{Assumptions, drive_in_memory};

const ROOMY: Cap = Cap { size: 1000, measure: Measure::Bytes };

fn catalog(kind: DocKind, docs: &[(&str, &str)]) -> Rc<Catalog> {
    let doc = |(name, header): &(&str, &str)| Doc {
        root: 0,
        origin: Origin::Doc(kind),
        vendor: None,
        name: name.to_string(),
        label: name.to_string(),
        header: lower(&Document::split(&format!("---\n{header}\n---\nx")), kind).header.unwrap(),
        body: Body::Text(format!("<{name}>")),
        hash: 0,
        loaded_by: &[],
    };
    Rc::new(Catalog {
        roots: vec![Root { bases: vec![format!("{PROJECT}/p").into()], ..Root::default() }],
        docs: docs.iter().map(doc).collect(),
        ..Catalog::default()
    })
}

fn run(line: &str) -> EventKind {
    EventKind::Before(Call { tool: "Bash".into(), input: json!({"command": line}), ..Call::default() })
}

fn decide<T>(catalog: &Rc<Catalog>, kind: EventKind, state: &mut State, look: impl Fn(&Decided<'_>) -> T) -> T {
    let channel = Channel { context: Some(ROOMY), reason: Some(ROOMY), can_ask: true, ..Channel::default() };
    let event = Event { cwd: format!("{PROJECT}/p").into(), kind, channel, ..Event::default() };
    let facts =
        Facts::read(&event, &Tree::new(&["project/p/a.rs", "project/p/b.rs", "project/q/a.rs"]), Default::default());
    let (harness, mut seen) = (crate::harness::DEFAULT.profile().for_engine(), None);
    let observe = |decided: &Decided<'_>| seen = Some(look(decided));
    drive_in_memory(&facts, harness, Assumptions::default(), state, |_, _| catalog.clone(), observe);
    seen.unwrap()
}

/// Says in one line why a doc with this header is selected by a shell line, or why it is not.
fn account(header: &str, line: &str) -> String {
    let catalog = catalog(DocKind::Routed, &[("d", header)]);
    let account = decide(&catalog, run(line), &mut State::default(), |decided| {
        match decided.evaluate(&decided.input.catalog.docs[0]) {
            Ok(hit) => {
                format!(
                    "{} {} by {} {}",
                    hit.evidence.trigger, hit.evidence.pattern, hit.evidence.fact, hit.evidence.value
                )
            }
            Err(Miss::Rejected(evidence, Rejection::Unmet(key, group))) => {
                format!("{}: {key} lacks {}", evidence.pattern, group[0].written)
            }
            Err(Miss::Rejected(evidence, Rejection::Excluded(key, pattern, value))) => {
                format!("{}: {key} has {} in {value}", evidence.pattern, pattern.written)
            }
            Err(Miss::Rejected(evidence, rejection)) => format!("{}: {rejection:?}", evidence.pattern),
            Err(miss) => format!("{miss:?}"),
        }
    });
    account.replace(PROJECT, "")
}

#[test]
fn every_hit_and_every_miss_carries_its_cause() {
    for (header, line, expected) in [
        ("match: [x, a.rs]", "cat a.rs", "match a.rs by command cat a.rs"),
        ("match: cmd:cat", "ls; cat a.rs", "match cmd:cat by simple command cat a.rs"),
        ("paths: '*.rs'\naccess: write", "cat a.rs > b.rs", "paths *.rs by modify /p/b.rs"),
        ("paths: src/**", "rm -r ../p/..", "paths src/** by delete "),
        ("paths: src/**", "rm -r ../q", "NoTrigger"),
        ("match: cmd:*", "> a.rs", "NoTrigger"),
        ("inject: never", "ls", "Silent"),
        ("match: [a.rs, add]", "git add a.rs", "a.rs: Git"),
        ("match: cat\nscope: [[a.rs], [z]]", "cat a.rs", "cat: scope lacks z"),
        ("tool: Bash\nexclude: [z, rs]", "cat a.rs", "Bash: exclude has rs in cat a.rs"),
        ("paths: '*.rs, !a*'", "cat a.rs", "*.rs: Negated(\"!a*\")"),
        ("paths: '*.rs'\naccess: write", "cat a.rs", "*.rs: Access"),
        ("paths: '*.rs, !a*'\nscope: z", "cat a.rs b.rs", "*.rs: scope lacks z"),
        ("match: cat\ncontent: z", "cat", "cat: content lacks z"),
        ("paths: '*.rs'\ncontent: z", "echo y > a.rs", "*.rs: content lacks z"),
        ("paths: '*.rs'\ncontent: z\nadded: q", "echo y > a.rs; echo z > b.rs", "*.rs: added lacks q"),
        ("match: cat\nresponse: z", "cat", "cat: Phase"),
        ("match: cat\ncategory: ops", "cat", "cat: Category(Category)"),
    ] {
        assert_eq!(account(header, line), expected, "{header}");
    }
}

#[test]
fn a_doc_that_is_not_due_says_how_far_off_it_is() {
    let catalog =
        catalog(DocKind::Routed, &[("once", "match: cat\nmode: once"), ("smart", "match: cat\nthreshold: 5")]);
    let mut state = State::default();
    let mut timings = |line| {
        decide(&catalog, run(line), &mut state, |it| {
            it.outcome.selected.iter().map(|(_, timing)| *timing).collect::<Vec<_>>()
        })
    };
    assert_eq!(timings("cat"), [Timing::Due; 2]);
    assert_eq!([timings("ls"), timings("ls")], [[], []]);
    assert_eq!(timings("cat"), [Timing::Delivered, Timing::Early(3)]);
}

#[test]
fn a_refusal_outranks_a_question_and_says_whether_to_try_again() {
    let catalog = catalog(
        DocKind::Routed,
        &[
            ("a", "match: cmd:a\nenforce: ask"),
            ("b", "match: cmd:b\nenforce: true"),
            ("c", "match: cmd:c\nenforce: always"),
        ],
    );
    let reply = |line| {
        decide(&catalog, run(line), &mut State::default(), |it| {
            (it.outcome.verdict.clone(), it.outcome.context.clone())
        })
    };
    assert_eq!(reply("a"), (Verdict::Ask("<a>\n[source: a]".into()), "<a>\n[source: a]".into()));
    let (Verdict::Refuse(reason), context) = reply("a; b") else { panic!() };
    assert!(
        reason.starts_with("<b>\n[source: b] [DOC 2/2]\n\n")
            && reason.ends_with("make it again.")
            && context.starts_with("<a>")
    );
    assert!(matches!(reply("b; c").0, Verdict::Refuse(reason) if reason.ends_with("or ask the user.")));
}

#[test]
fn session_docs_sort_as_in_a_dictionary() {
    let sorted = ["a_z", "a-a", "a.md", "a/a", "a1", "ab", "Éa", "eb", "F"];
    let catalog = catalog(DocKind::Session, &sorted.map(|name| (name, "")).into_iter().rev().collect::<Vec<_>>());
    let names = |it: &Decided<'_>| it.outcome.selected.iter().map(|(hit, _)| hit.doc.name.clone()).collect::<Vec<_>>();
    assert_eq!(decide(&catalog, EventKind::Start(Beginning::Fresh), &mut State::default(), names), sorted);
}

#[test]
fn of_vendor_rules_with_one_body_the_first_comes() {
    let mut catalog = catalog(DocKind::Routed, &[("a", "match: cat"), ("b", "match: cat")]);
    Rc::get_mut(&mut catalog).unwrap().docs.iter_mut().for_each(|doc| doc.vendor = Some(Vendor::Kiro));
    let names = |it: &Decided<'_>| it.outcome.selected.iter().map(|(hit, _)| hit.doc.name.clone()).collect::<Vec<_>>();
    assert_eq!(decide(&catalog, run("cat"), &mut State::default(), names), ["a"]);
}

#[test]
fn the_user_is_told_each_thing_once() {
    let mut state = State::default();
    assert_eq!(["a", "b", "a"].map(|message| state.first_telling(message)), [true, true, false]);
}

#[test]
fn an_outbox_drops_only_what_is_queued_under_the_same_label_with_the_same_body() {
    let mut outbox = Outbox::default();
    for (label, body) in [("a", "x"), ("a", "y"), ("b", "x"), ("a", "x")] {
        outbox.add(vec![OutboxEntry::new(label, body.into())]);
    }
    assert_eq!(
        outbox.drain(ROOMY, &mut Vec::new()),
        "x\n[source: a]\n\n---\n\ny\n[source: a]\n\n---\n\nx\n[source: b]"
    );
    assert!(outbox.is_empty());
}

#[test]
fn an_event_with_nothing_to_decide_leaves_no_trace() {
    let mut state = State::default();
    decide(&catalog(DocKind::Routed, &[("d", "match: cat")]), EventKind::Other, &mut state, |_| ());
    assert_eq!(state, State::default());
}

#[test]
fn of_the_copies_of_a_doc_only_the_first_keeps_a_history() {
    let catalog =
        catalog(DocKind::Routed, &[("d", "match: x\nafter: {prompt: a}"), ("d", "match: x\nafter: {prompt: b}")]);
    let mut state = State::default();
    decide(&catalog, EventKind::Prompt("a".into()), &mut state, |_| ());
    assert!(history::record(&state, &AgentId::Main, &catalog.docs[0]).is_some());
}

#[test]
fn a_new_span_keeps_only_the_calls_that_are_running() {
    let kept = json!({"hash": 1, "bits": Bits::default(), "is_for_turn": true, "package": "p", "running": [[2, true]]});
    let mut running = kept.clone();
    running["bits"]["after"] = true.into();
    let records = serde_json::from_value(json!({"running": running, "ended": {"bits": {"after": true}}})).unwrap();
    assert_eq!(json!(history::renewed(records)), json!({"running": kept}));
}

#[test]
fn an_outbox_knows_its_size_and_its_first_parts_and_its_bodies_can_be_found_again() {
    let (mut outbox, mut sent) = (Outbox::default(), Vec::new());
    outbox.add(vec![OutboxEntry::new("a", "x".into())]);
    assert_eq!([17, 18].map(|bytes| outbox.exceeds(bytes)), [true, false]);
    outbox.add(vec![OutboxEntry::new("b", "y".into()), OutboxEntry::new("c", "z\n".repeat(600))]);
    let text = outbox.drain(ROOMY, &mut sent);
    outbox.drain(ROOMY, &mut sent);
    assert_eq!(sent.iter().map(|it| it.is_first).collect::<Vec<_>>(), [true, true, true, false]);
    assert!(["x", "y"].iter().all(|body| bodies_in(&text).any(|found| found == crate::text::hash(body))));
}

#[test]
fn a_state_says_what_other_commands_ask_of_it() {
    let (mut state, stop) = (State::default(), EventKind::Stop { busy: false, reply: String::new() });
    state.identify(&Event { session: "s".into(), ..Event::default() }, None);
    assert_eq!((&*state.session, state.owes_text(&AgentId::Main)), ("s", false));
    state.trace.follow(&run("x"), "x\n[source: a]\ny\n[source: b] [DOC 2/2]", 5);
    assert_eq!((&*state.trace.tag, state.trace.at, state.trace.is_settled), ("[source: b", 5, false));
    state.trace.follow(&stop, "", 6);
    assert!(state.trace.is_settled);
    decide(&catalog(DocKind::Routed, &[]), EventKind::Compact { automatic: false }, &mut state, |_| ());
    assert_eq!(state.handoff.is_compaction_automatic(), Some(false));
}

#[test]
fn a_doc_for_the_end_of_a_call_takes_no_enforce_from_the_defaults() {
    let config =
        ConfigLayer::parse("config.yaml".as_ref(), "defaults: {file: {enforce: always}}".into(), &mut Vec::new());
    let docs =
        catalog(DocKind::Routed, &[("a", "match: a"), ("b", "match: a\nok: true"), ("c", "match: a\nresponse: b")]);
    let enforced = docs.docs.iter().map(|doc| resolve(&doc.header.options, Source::File, &config.settings).enforce);
    assert_eq!(enforced.collect::<Vec<_>>(), [Enforce::Always, Enforce::Off, Enforce::Off]);
}

#[test]
fn a_doc_has_a_file_and_a_root_with_settings_of_its_own_is_the_users() {
    assert_eq!(Body::File("a".into()).file(), Some(&"a".into()));
    assert!(Root { own_settings: Some(Default::default()), ..Root::default() }.is_users());
}

#[test]
fn nothing_is_known_of_the_unknown_world() {
    let path = std::path::Path::new(PROJECT);
    assert!(Unknown.checkout(path).is_none() && !Unknown.exists(path) && Unknown.harness().is_none());
    assert_eq!([Unknown.variable("HOME"), Unknown.text(path, 1)], [None, None]);
}

#[test]
fn no_refusal_is_followed_without_a_ledger() {
    let mut state = State::default();
    decide(&catalog(DocKind::Routed, &[("d", "match: cat\nenforce: always")]), run("cat"), &mut state, |_| ());
    assert_eq!(json!(state).get("refusals"), None);
}
