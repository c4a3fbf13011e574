//! One run of the hook: load, lock, decide, print, and only then commit.

use std::time::{Duration, Instant};

use super::reply_writer::ReplyWriter;
use super::{judges, notices, write_guard};
use crate::engine::handoff::Effect;
use crate::engine::wrap_up::JudgeRequest;
use crate::engine::{self, Input, State, Verdict};
use crate::event::usage_state::UsageState;
use crate::event::{Event, EventKind};
use crate::facts::Facts;
use crate::harness::Reply;
use crate::harness::profile::Restart;
use crate::harness::usage::reader::UsageReader;
use crate::lang::{Code, Problem};
use crate::rules::{CurrentZone, DocQuery};
use crate::store::journal::Journal;
use crate::store::session::{self, SessionFile};
use crate::store::versioned::ReadError;
use crate::workspace::{Workspace, read_body};
use crate::{os_path, platform};

/// How long a run waits for the harness to record the reply that it is about.
const LAG: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Run<'a, 'o> {
    pub writer: &'a ReplyWriter<'o>,
    pub event: &'a Event,
    /// Whether the harness has not sent this event, and so takes no reply to it.
    pub is_implied: bool,
    pub frame: Option<usize>,
    pub workspace: &'a Workspace,
    pub reader: UsageReader<'a>,
    pub file: &'a SessionFile,
    pub journal: &'a Journal,
}

/// What a reply says beside the engine's part.
#[derive(Clone)]
struct Extra {
    problems: Vec<Problem>,
    notices: Vec<String>,
}

/// One step's result, before any of it is printed.
#[derive(Default)]
struct Decided {
    reply: Reply,
    /// Those that are news.
    problems: Vec<Problem>,
    effects: Vec<Effect>,
    judge_request: Option<JudgeRequest>,
}

impl Run<'_, '_> {
    /// Returns whether the reply has asked for a new session.
    pub fn go(&self, mut problems: Vec<Problem>) -> bool {
        let (event, workspace) = (self.event, self.workspace);
        let is_owed =
            |state: State| state.contexts.get(&event.agent.id).is_some_and(|context| !context.outbox.is_empty());
        match event.kind {
            EventKind::Other if !self.file.read().is_ok_and(is_owed) => return false,
            EventKind::UsageCheck => self.await_reply(),
            EventKind::After(..) | EventKind::Failure(..) if self.reader.details.sent.is_some() => self.await_reply(),
            EventKind::Compact { automatic: true } => self.learn_window(),
            _ => {}
        }
        let facts = Facts::read(event, &workspace.disk);
        let now = platform::now().as_secs();
        let mut query = DocQuery::by(&facts, self.writer.harness.profile().own_rules);
        // The call itself may have changed a doc.
        let writes_doc =
            || facts.touched.iter().flat_map(|touch| &touch.paths).any(|path| os_path::has_ending(path, &["md"]));
        query.is_checked =
            event.kind.ends_call() && !writes_doc() && self.file.read().is_ok_and(|state| state.has_seen(event, now));
        let catalog = workspace.load(&query);
        catalog.repairs.iter().for_each(|repair| self.journal.problem(repair));
        problems.extend(catalog.problems.iter().cloned());
        problems.extend(facts.problems.iter().cloned());
        let (notes, categories) = (Vec::from_iter(write_guard::note(workspace, event, &facts)), workspace.categories());
        let handoff_inputs = self.handoff_inputs(now, &mut problems);
        let input = Input {
            categories: &categories,
            now,
            handoff_inputs: handoff_inputs.as_ref(),
            notes: &notes,
            body: &read_body,
            ..Input::new(&facts, &catalog)
        };
        // The judges run between two steps, while no lock is held.
        let mut extra = Extra { problems, notices: Vec::from_iter(self.introduction()) };
        let mut decided = self.step(&input, extra.clone());
        if let Some(judge_request) = &decided.judge_request {
            extra.notices = decided.reply.notices;
            let judge_response = judges::run(&workspace.env, judge_request, &workspace.settings().wrap_up, &event.cwd);
            decided = self.step(&Input { judge_response: Some(&judge_response), ..input }, extra);
        }
        if matches!(event.kind, EventKind::Start(_))
            && event.agent.is_main()
            && self.frame.is_none_or(|frame| frame == 1)
        {
            session::prune(workspace.state_dir());
            crate::store::prune(&workspace.dirs.cache, |path| os_path::has_ending(path, &["index"]));
        }
        decided.reply.restart.is_some()
    }

    /// A figure that is a reply behind matters only once the context is filling up.
    fn await_reply(&self) {
        let (began, mut reported) = (Instant::now(), self.reader.read_usage());
        let mut usage = UsageState::default();
        usage.read(&self.reader.usage(&reported), &self.event.kind, 0);
        let is_filling = [self.workspace.settings(), &self.workspace.user_layer.settings]
            .iter()
            .any(|it| CurrentZone::of(&it.zones, &usage).place > 0);
        while is_filling && reported.lags && began.elapsed() < LAG {
            std::thread::sleep(LAG / 20);
            reported = self.reader.read_usage();
        }
    }

    fn learn_window(&self) {
        // A compaction's payload may not name the model, so the context's last event has to.
        let last = self.file.read().ok().and_then(|mut state| state.models.remove(&self.event.agent.id));
        let (model, reported_window) =
            last.map_or((self.reader.details.model.clone(), None), |(model, window)| (model, Some(window)));
        let reader = UsageReader {
            details: &crate::harness::usage::PayloadDetails { model, reported_window, ..self.reader.details.clone() },
            ..self.reader
        };
        if let Err(error) = reader.learn_from_compaction(&reader.read_usage()) {
            self.journal.error("bad-state", &format!("the window cannot be recorded: {error}"));
        }
    }

    /// Prints the reply, unless judges must be heard first.
    fn step(&self, input: &Input<'_>, mut extra: Extra) -> Decided {
        self.with_state(input, extra.clone()).unwrap_or_else(|why| {
            let message = format!("the session's state in {} {why}; docs may repeat", self.file.path.display());
            extra.problems.push(Problem::without_place(Code::BadState, message));
            self.without_state(input, &extra)
        })
    }

    /// An error means that nothing has been printed.
    fn with_state(&self, input: &Input<'_>, mut extra: Extra) -> Result<Decided, String> {
        let file = self.file;
        let lock = file.lock().map_err(|error| format!("cannot be locked: {error}"))?;
        let before = match file.read() {
            Ok(state) => Some(state),
            Err(ReadError::Corrupt) => {
                let message = format!("the session's state in {} was corrupt, and starts anew", file.path.display());
                extra.problems.push(Problem::without_place(Code::BadState, message));
                None
            }
            Err(error) => return Err(error.to_string()),
        };
        let mut state = before.clone().unwrap_or_default();
        let decided = self.decide(&Input { remembers: before.is_some(), ..*input }, &mut state, &extra);
        let staged = (before.as_ref() != Some(&state)).then(|| file.stage(&lock, &state)).transpose();
        let staged = staged.map_err(|error| format!("cannot be written: {error}"))?;
        // A kill between printing and committing repeats a doc, and never loses one.
        if decided.judge_request.is_some() || self.print(&decided) {
            match staged.map_or(Ok(()), |staged| staged.commit()) {
                Ok(()) => self.settle_briefs(&decided.effects),
                Err(error) => {
                    self.journal.error("bad-state", &format!("{} cannot be replaced: {error}", file.path.display()))
                }
            }
        }
        Ok(decided)
    }

    /// Decides as in a fresh context. Each frame then prints the output that falls to its number.
    fn without_state(&self, input: &Input<'_>, extra: &Extra) -> Decided {
        let (input, mut state) = (Input { remembers: false, ..*input }, State::default());
        let steps = std::iter::repeat_with(|| self.decide(&input, &mut state, extra));
        let mut decided = steps.take(self.frame.unwrap_or(1).min(256)).last().unwrap_or_default();
        // With no record of what was told, a complaint rides only on a start or a delivery.
        let reply = &mut decided.reply;
        if reply.context.is_empty() && reply.verdict == Verdict::Pass && !matches!(self.event.kind, EventKind::Start(_))
        {
            reply.notices.clear();
        }
        self.print(&decided);
        decided
    }

    fn decide(&self, input: &Input<'_>, state: &mut State, extra: &Extra) -> Decided {
        // Read under the lock, so that parallel runs never take an older figure after a newer one.
        let reported = (!matches!(self.event.kind, EventKind::Other)).then(|| self.reader.read_usage());
        let usage = reported.as_ref().map(|reported| self.reader.usage(reported));
        if let Some(reported) = &reported {
            state.identify(
                self.event,
                reported.reported_window.map(|window| (self.reader.details.model.clone(), window)),
            );
        }
        let mut outcome = engine::step(&Input { usage: usage.as_ref(), ..*input }, state);
        if let Verdict::Hold(reason) = &mut outcome.verdict {
            judges::fit(reason, &self.file.path.with_extension("report"));
        }
        if let Some(why) = outcome.skipped_restart {
            self.journal.error("restart-skipped", why);
        }
        // No session may be cleared on the strength of a brief that is not there.
        if let Err(failure) = self.save_briefs(&outcome.effects) {
            self.journal.error("bad-handoff", &failure);
            (outcome.notices, state.handoff) = (vec![format!("ctxroute: {failure}")], Default::default());
        }
        let is_news = |problem: &&Problem| outcome.judge_request.is_none() && state.first_telling(&problem.to_string());
        let problems: Vec<_> = extra.problems.iter().filter(is_news).cloned().collect();
        let mut notices = [extra.notices.clone(), notices::of_problems(&problems)].concat();
        notices.extend(outcome.notices.iter().map(|notice| crate::text::printable(notice)));
        if let Some(delivery) = notices::of_delivery(&outcome) {
            self.journal.debug("delivery", &delivery);
            notices.extend(self.workspace.settings().show_notification.then_some(delivery));
        }
        // Without a transcript there is nothing to summarise.
        let for_summary = outcome.for_summary.filter(|_| self.reader.details.transcript.is_some());
        let profile = self.writer.harness.profile();
        let restart = state
            .handoff
            .plugin_actions
            .restart
            .take_if(|_| matches!(profile.restart, Restart::InReply | Restart::InPlace));
        if self.event.agent.is_main() {
            state.trace.harness = profile.id.into();
            state.trace.transcript = self.reader.details.transcript.clone().or(state.trace.transcript.take());
            let on_record = if self.reader.details.is_off_record { "" } else { &outcome.context };
            state.trace.follow(&self.event.kind, on_record, input.now);
        }
        let reply = Reply { verdict: outcome.verdict, context: outcome.context, notices, for_summary, restart };
        Decided { reply, problems, effects: outcome.effects, judge_request: outcome.judge_request }
    }

    fn print(&self, decided: &Decided) -> bool {
        decided.problems.iter().take(100).for_each(|problem| self.journal.problem(problem));
        if self.is_implied {
            self.writer.keep(&decided.reply.notices);
            return true;
        }
        let printed = self.writer.say(&decided.reply);
        printed
            .inspect_err(|error| self.journal.error("bad-stdout", &format!("the reply cannot be written: {error}")))
            .is_ok()
    }
}
