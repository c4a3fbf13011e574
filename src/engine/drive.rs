//! Takes one event of a harness through the engine, together with the events that it implies.

use std::path::Path;

use super::handoff::{self, Effect, HandoffInputs};
use super::judges::JudgeRun;
use super::step::step;
use super::wrap_up::JudgeResponse;
use super::{Decided, Host, Input, Outcome, State, Verdict, checks, history, implied, open_calls};
use crate::event::usage::Usage;
use crate::event::{Beginning, Capabilities, EventKind, RestartMethod};
use crate::facts::Facts;
use crate::facts::Hints;
use crate::facts::disk::EmptyDisk;
use crate::facts::touched::Touch;
use crate::lang::Problem;
use crate::lang::rule::Enforce;
use crate::os_path::has_ending;
use crate::rules::watch::Watch;
use crate::rules::{Doc, DocQuery};

/// The most frames that an event can have: no hook is declared more often than this.
const MOST_FRAMES: usize = 256;
/// The endings of docs, in our format and in those of other vendors.
const DOC_ENDINGS: &[&str] = &["md", "mdc", "txt"];

/// Decides the event that `facts` were read from, and has the host send the one reply to it.
pub fn drive(facts: &Facts<'_>, harness: Capabilities, host: &impl Host) {
    let event = facts.event;
    let imply = |kind| {
        decide_event(&Facts::read(&implied::event(event, kind), &EmptyDisk, Hints::default()), harness, host);
    };
    implied::before(event, harness, host).into_iter().for_each(imply);
    let restarts = decide_event(facts, harness, host);
    if matches!(event.kind, EventKind::Compact { .. }) && !harness.starts_after_compaction {
        imply(EventKind::Start(Beginning::Continued));
    }
    if restarts && harness.restart == RestartMethod::InPlace {
        host.forget();
        imply(EventKind::Start(Beginning::Cleared));
    }
}

/// Gathers the input of one event and decides it. Returns whether the reply has asked for a new session.
fn decide_event(facts: &Facts<'_>, harness: Capabilities, host: &impl Host) -> bool {
    let (event, now) = (facts.event, host.now());
    let recall = |state: &State| (state.has_seen(event, now), state.open_calls.of(facts).cloned());
    let (was_seen, open) = event.kind.ends_call().then(|| host.peek(recall)).flatten().unwrap_or_default();
    let (open, mut look_problems) = (open.unwrap_or_default(), Vec::new());
    let as_begun = open.restore(facts);
    let facts = as_begun.as_ref().unwrap_or(facts);
    let mut observed = open.look.as_ref().map_or(Vec::new(), |look| host.changes_since(look, &mut look_problems));
    observed.retain(|change| !open.is_by_another(change));
    let with_observed = (!observed.is_empty()).then(|| facts.with_observed(observed));
    let facts = with_observed.as_ref().unwrap_or(facts);

    let packages = facts.reply.as_ref().and_then(|_| host.peek(history::packages)).unwrap_or_default();
    let mut query = DocQuery::by(facts, harness.own_rules);
    query.paths.iter_mut().for_each(|paths| paths.extend(packages.iter().map(Path::new)));
    // The docs were checked for edits before the call, and only the call itself can have changed one since.
    query.is_checked =
        was_seen && !facts.touched.iter().flat_map(|it| &it.paths).any(|path| has_ending(path, DOC_ENDINGS));
    let (catalog, notes) = (host.load(facts, &query), host.notes(facts));
    let watches = if query.takes_watching() { Watch::all(&catalog) } else { Vec::new() };
    let look = if watches.is_empty() { None } else { host.look(&watches, &mut look_problems) };
    let settings = catalog.settings();
    let handoff = if handoff::applies(event, settings) { host.handoff_inputs(event) } else { HandoffInputs::default() };
    let read_events: Vec<_> = facts.attached.iter().map(|touch| implied::read(event, touch)).collect();
    let with_touch =
        |(read, touch): (_, &Touch)| Facts::read(read, &EmptyDisk, Hints::default()).with_touches(vec![touch.clone()]);
    let reads: Vec<_> = read_events.iter().zip(&facts.attached).map(with_touch).collect();
    let input = Input {
        event,
        facts,
        reads: &reads,
        catalog: &catalog,
        settings,
        harness,
        usage: Usage::default(),
        judge_response: None,
        checks: Some(&[]),
        world: host.world(),
        handoff: &handoff,
        categories: host.categories(),
        now,
        remembers: true,
        can_store: true,
        keeps_ledger: host.keeps_ledger(),
        notes: &notes,
        look: look.as_ref(),
        look_problems: &look_problems,
        body: &|doc| host.body(doc),
        model_reply: &|| host.model_reply(),
        continuity: &|since| host.continuity(event, since),
    };

    if wanted_checks(input, host).is_empty() {
        return conclude(input, host);
    }
    // Another run may have decided the event meanwhile, and then no check is wanted any more.
    host.with_event_lock(event, || {
        let (wanted, mut runs) = (wanted_checks(input, host), Vec::new());
        wanted.iter().for_each(|(_, run)| runs.extend((!runs.contains(run)).then(|| run.clone())));
        let results: Vec<_> = runs.iter().zip(host.run_judges(&runs)).collect();
        let result = |(label, run): (String, _)| Some((label, results.iter().find(|(own, _)| **own == run)?.1.clone()));
        conclude(Input { checks: Some(&wanted.into_iter().filter_map(result).collect::<Vec<_>>()), ..input }, host)
    })
}

/// The checks of the docs that all else has selected. They are found by a trial step on a copy of the state.
fn wanted_checks(input: Input<'_>, host: &impl Host) -> Vec<(String, JudgeRun)> {
    if input.catalog.docs.iter().all(|doc| doc.header.check.is_none()) {
        return Vec::new();
    }
    let mut state = host.peek(State::clone).unwrap_or_default();
    let input = Input { checks: None, usage: host.usage(input.event), body: &|_| None, ..input };
    checks::wanted(&input, &step(&input, &mut state), &state)
}

/// Takes the step, and a second one if that asks for judges. Returns whether the reply has asked for a new session.
fn conclude(input: Input<'_>, host: &impl Host) -> bool {
    let first = take_step(input, &Outcome::default(), host);
    let Some(request) = &first.judge_request else { return first.restart.is_some() };
    let names = request.judges.iter().map(|run| run.name.clone());
    let response =
        JudgeResponse { nudges: request.nudges, results: names.zip(host.run_judges(&request.judges)).collect() };
    take_step(Input { judge_response: Some(&response), ..input }, &first, host).restart.is_some()
}

/// Takes one step on the session's state or, if that cannot be kept, on a fresh one. `unsent` is the outcome of the
/// step that asked for the judges, whose notices and problems have not been sent.
fn take_step<'a>(input: Input<'a>, unsent: &Outcome<'_>, host: &impl Host) -> Outcome<'a> {
    let decided = host.transact(|state, loss| decide(input, state, loss, unsent, host)).unwrap_or_else(|loss| {
        let (input, mut state) = (Input { can_store: false, ..input }, State::default());
        // Without stored state the frames of an event share no outbox. Each repeats the steps of the frames before it,
        // and sends only its own part.
        let mut on_state = || decide(input, &mut state, Some(loss.clone()), unsent, host);
        let mut decided = on_state();
        for _ in 1..input.event.channel.frame.unwrap_or(1).min(MOST_FRAMES) {
            decided = on_state();
        }
        // With no record of what the user has been told, most calls would repeat it.
        let outcome = &mut decided.outcome;
        let is_of_turn =
            matches!(input.event.kind, EventKind::Start(_) | EventKind::Prompt(_) | EventKind::Stop { .. });
        outcome.is_quiet = outcome.context.is_empty() && outcome.verdict == Verdict::Pass && !is_of_turn;
        host.send(&decided);
        decided
    });
    decided.outcome
}

/// Reads the usage, takes one step, saves its briefs and gathers its problems. If `state` is a fresh one because the
/// session's was lost, `loss` says why.
fn decide<'a>(
    input: Input<'a>,
    state: &mut State,
    loss: Option<Problem>,
    unsent: &Outcome<'_>,
    host: &impl Host,
) -> Decided<'a> {
    // The usage is read under the lock, so that parallel runs never take an older count after a newer one.
    let mut usage = if matches!(input.event.kind, EventKind::Other) { input.usage } else { host.usage(input.event) };
    if input.event.is_implied {
        // The payload's text counts once, at the event that the harness has sent.
        usage.growth = 0;
    }
    let input = Input { usage, remembers: loss.is_none(), ..input };
    let needs_state =
        |doc: &Doc| doc.header.history.is_some() && doc.header.options.enforce.is_some_and(Enforce::is_strict);
    let loss = loss.map(|loss| loss.of_guard(input.catalog.docs.iter().any(needs_state)));
    let mut outcome = step(&input, state);
    open_calls::follow(&input, &outcome, state);

    let save = |effect: &Effect| if let Effect::Save(brief) = effect { host.save_brief(brief) } else { Ok(()) };
    if let Err(problem) = outcome.effects.iter().try_for_each(save) {
        // A shorter brief could not be saved either, so none is asked for.
        if state.handoff.pending.is_some() {
            outcome.verdict = Verdict::Pass;
        }
        // The brief was not saved, so the restart and the notices that depend on it are dropped.
        (outcome.notices, outcome.problems, state.handoff) = (Vec::new(), vec![problem], Default::default());
    }
    let is_in_reply =
        matches!(input.harness.restart, RestartMethod::InReply | RestartMethod::InPlace | RestartMethod::Offered);
    outcome.restart = state.handoff.plugin_actions.restart.take_if(|_| is_in_reply);

    outcome.notices.splice(..0, unsent.notices.iter().cloned());
    outcome.problems.extend(unsent.problems.iter().cloned());
    if outcome.judge_request.is_none() {
        // A limit that a call has passed is told for each such call, and all else once in a session.
        outcome.problems.extend(input.facts.problems.iter().filter(|_| !input.event.kind.ends_call()).cloned());
        let all = input.catalog.problems.iter().chain(&input.handoff.problems).chain(input.look_problems);
        outcome.problems.extend(all.chain(&loss).filter(|problem| state.first_telling(&problem.to_string())).cloned());
    }
    Decided { input, outcome }
}
