//! The engine's host in a run of the hook: docs and state on disk, the session's lock, real judges, and a reply.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use super::reply_writer::ReplyWriter;
use super::{handoff, judges, ledger, saved_file};
use crate::compat::review;
use crate::compat::telemetry::Sink;
use crate::engine::handoff::brief::Brief;
use crate::engine::handoff::{Effect, HandoffInputs};
use crate::engine::judges::{JudgeResult, JudgeRun};
use crate::engine::{Decided, Host, Look, Note, State, Verdict, notices};
use crate::event::usage::Usage;
use crate::event::{Beginning, Continuity, Event, EventKind, ModelReply};
use crate::facts::Facts;
use crate::facts::touched::Touch;
use crate::harness::usage::PayloadDetails;
use crate::harness::usage::reader::UsageReader;
use crate::harness::{Reply, instructions};
use crate::lang::{Code, Problem};
use crate::platform;
use crate::rules::watch::Watch;
use crate::rules::world::World;
use crate::rules::{Catalog, Doc, DocQuery};
use crate::store::journal::Journal;
use crate::store::lock::Lock;
use crate::store::versioned::ReadError;
use crate::workspace::world::RealWorld;
use crate::workspace::{read_body, watch};

/// A run journals no more problems than this, however many docs are bad.
const MOST_JOURNALLED: usize = 100;

/// What one run of the hook has found out before the engine decides, and where its results go.
pub struct HookHost<'a, 'o> {
    pub writer: &'a ReplyWriter<'o>,
    /// Reads the usage. The host also takes the harness, the workspace and the session's file from it.
    pub reader: UsageReader<'a>,
    pub journal: &'a Journal,
    pub categories: Vec<String>,
    pub world: RealWorld<'a>,
    /// What is wrong with the hook's own command line.
    pub bad_flag: Option<Problem>,
    pub runner: Option<&'a super::Runner<'a>>,
    pub sink: Option<Sink<'a>>,
    pub began: Instant,
    /// The model's context size, as the harness reported it when the usage was last read.
    pub reported_window: Cell<Option<u64>>,
}

impl Host for HookHost<'_, '_> {
    fn now(&self) -> u64 {
        platform::now().as_secs()
    }

    fn categories(&self) -> &[String] {
        &self.categories
    }

    fn keeps_ledger(&self) -> bool {
        self.reader.workspace.keeps_ledger()
    }

    fn load(&self, facts: &Facts<'_>, query: &DocQuery<'_>) -> Rc<Catalog> {
        let UsageReader { harness, workspace, .. } = self.reader;
        let mut catalog = workspace.load(query);
        instructions::leave_to(harness, workspace, &facts.event.cwd, &mut catalog);
        self.journal.problems(&catalog.repairs);
        catalog.problems.splice(..0, self.bad_flag.clone());
        Rc::new(catalog)
    }

    fn body(&self, doc: &Doc) -> Option<String> {
        read_body(doc)
    }

    fn notes(&self, facts: &Facts<'_>) -> Vec<Note> {
        let UsageReader { harness, workspace, .. } = self.reader;
        saved_file::note(workspace, facts)
            .into_iter()
            .chain(review::note(workspace, harness.profile(), &facts.event.kind))
            .collect()
    }

    fn look(&self, watches: &[Watch<'_>], problems: &mut Vec<Problem>) -> Option<Look> {
        watch::look(self.reader.workspace, watches, problems)
    }

    fn changes_since(&self, look: &Look, problems: &mut Vec<Problem>) -> Vec<Touch> {
        watch::changes_since(self.reader.workspace, look, problems)
    }

    fn usage(&self, event: &Event) -> Usage {
        // The payload describes the context that has just been cleared, and not the empty one that follows it.
        let is_emptied = event.is_implied && matches!(event.kind, EventKind::Start(Beginning::Cleared));
        let nothing = PayloadDetails::default();
        let reader = if is_emptied { UsageReader { details: &nothing, ..self.reader } } else { self.reader };
        let reported = reader.read_usage();
        self.reported_window.set(reported.reported_window);
        reader.usage(&reported)
    }

    fn model_reply(&self) -> ModelReply {
        self.reader.harness.model_reply(self.reader.details, self.reader.workspace)
    }

    fn continuity(&self, event: &Event, since: Option<&str>) -> Continuity {
        self.reader.harness.continuity(event, self.reader.details, since)
    }

    fn handoff_inputs(&self, event: &Event) -> HandoffInputs {
        handoff::gather(event, self.reader, self.journal)
    }

    fn save_brief(&self, brief: &Brief) -> Result<(), Problem> {
        handoff::save(self.reader.workspace, brief)
    }

    fn world(&self) -> &dyn World {
        &self.world
    }

    fn run_judges(&self, runs: &[JudgeRun]) -> Vec<JudgeResult> {
        self.runner.map_or_else(|| judges::run(&self.reader.workspace.env, runs), |runner| runner(runs))
    }

    fn with_event_lock<T>(&self, event: &Event, decide: impl FnOnce() -> T) -> T {
        // Without the lock a check may run twice, which does no harm.
        let path =
            event.id.as_ref().map(|id| self.reader.session.path.with_extension(format!("{:x}.lock", id.fingerprint)));
        // In the server, running no program tells the waiting hook that the server is not stuck.
        let lock = path.as_ref().map(|path| Lock::wait_for(path, || _ = self.run_judges(&[])));
        let decided = decide();
        // A run that comes later finds the decision, and needs no lock.
        path.map(std::fs::remove_file);
        drop(lock);
        decided
    }

    fn peek<T>(&self, read: impl FnOnce(&State) -> T) -> Option<T> {
        self.reader.session.read().ok().map(|state| read(&state))
    }

    fn transact<'a>(
        &self,
        decide: impl FnOnce(&mut State, Option<Problem>) -> Decided<'a>,
    ) -> Result<Decided<'a>, Problem> {
        let file = self.reader.session;
        let problem = |what: &str| {
            Problem::without_place(Code::BadState, format!("the session's state in {} {what}", file.path.display()))
        };
        let unkept = |why: String| {
            problem(&format!(
                "{why}; docs may repeat, no stop is held, `enforce: true` refuses nothing, and a guard with a history may not"
            ))
        };
        let lock = file.lock().map_err(|error| unkept(format!("cannot be locked: {error}")))?;
        let before = match file.read() {
            Ok(state) => Some(state),
            Err(ReadError::Corrupt) => None,
            Err(error) => return Err(unkept(error.to_string())),
        };
        let mut state = before.clone().unwrap_or_default();
        let (mark, was_marked) = (file.mark(&self.reader.workspace.dirs.cache), state.is_marked);
        let loss = match before {
            None => Some("was corrupt, and starts anew, without what docs with a history have seen"),
            _ if was_marked || !mark.exists() => None,
            _ if !file.path.exists() => {
                Some("was deleted, and starts anew, without what docs with a history have seen")
            }
            _ => Some("was rewritten by an older ctxroute, which drops what docs with a history have seen"),
        };
        let decided = decide(&mut state, loss.map(problem));
        self.describe_session(&decided, &mut state);
        // A session begins with a start or a prompt, so no call needs to spend time on making the mark.
        state.is_marked |= loss.is_some() || decided.input.event.kind.call().is_none();
        let staged = (before.as_ref() != Some(&state)).then(|| file.stage(&lock, &state)).transpose();
        let staged = staged.map_err(|error| unkept(format!("cannot be written: {error}")))?;
        // A kill between printing and committing repeats a doc, and never loses one.
        if !decided.is_final() || self.print(&decided) {
            match staged.map_or(Ok(()), |staged| staged.commit()) {
                Ok(()) => {
                    if state.is_marked && !was_marked {
                        // Without the mark, only a later loss of the state goes unnoticed.
                        platform::open_private(&mark, std::fs::File::options().write(true)).ok();
                    }
                    handoff::settle(self.reader.workspace, &decided.outcome.effects, self.journal);
                }
                Err(error) => self.journal.problem(&problem(&format!("cannot be replaced: {error}"))),
            }
        }
        Ok(decided)
    }

    fn send(&self, decided: &Decided<'_>) {
        // No brief is marked as delivered, since each later frame must find it waiting in order to send its own part.
        let discards = decided.outcome.effects.iter().filter(|it| matches!(it, Effect::Discard(_)));
        if self.print(decided) {
            handoff::settle(self.reader.workspace, &Vec::from_iter(discards.cloned()), self.journal);
        }
    }

    fn forget(&self) {
        // An error is ignored. If the file stays, `once` docs are not delivered again, but the brief still is.
        std::fs::remove_file(self.reader.session.mark(&self.reader.workspace.dirs.cache)).ok();
        std::fs::remove_file(&self.reader.session.path).ok();
    }
}

impl HookHost<'_, '_> {
    /// Adds to the state what `status` and `doctor` show, and no decision depends on.
    fn describe_session(&self, Decided { input, outcome }: &Decided<'_>, state: &mut State) {
        let (event, details) = (input.event, self.reader.details);
        if !matches!(event.kind, EventKind::Other) {
            state.identify(event, self.reported_window.get().map(|window| (details.model.clone(), window)));
        }
        if event.agent.is_main() {
            state.trace.harness = self.reader.harness.profile().id.into();
            state.trace.transcript = details.transcript.clone().or(state.trace.transcript.take());
            state.trace.follow(&event.kind, if details.is_off_record { "" } else { &outcome.context }, input.now);
        }
    }

    /// Journals what has gone wrong, and prints the reply. Returns whether the reply has gone out.
    fn print(&self, decided: &Decided<'_>) -> bool {
        let outcome = &decided.outcome;
        self.journal.problems(&outcome.problems[..outcome.problems.len().min(MOST_JOURNALLED)]);
        outcome.skipped_restart.inspect(|why| self.journal.error("restart-skipped", why));
        notices::of_delivery(outcome).inspect(|delivery| self.journal.debug("delivery", delivery));
        self.writer.keep(&notices::for_user(decided));
        let record = || {
            ledger::record(decided, self.reader.workspace, self.journal);
            self.sink.iter().for_each(|sink| sink.follow(decided, self.began.elapsed()));
        };
        if decided.input.event.is_implied {
            record();
            return true;
        }
        let mut verdict = outcome.verdict.clone();
        if let Verdict::Hold(reason) = &mut verdict {
            judges::fit(reason, &self.reader.session.path.with_extension("report"));
        }
        let printed = self.writer.write(Reply {
            verdict,
            context: outcome.context.clone(),
            // Without a transcript there is nothing to summarise.
            for_summary: outcome.for_summary.filter(|_| self.reader.details.transcript.is_some()),
            restart: outcome.restart.clone(),
            notices: Vec::new(),
        });
        printed
            .inspect(|()| record())
            .inspect_err(|error| self.journal.error("bad-stdout", &format!("the reply cannot be written: {error}")))
            .is_ok()
    }
}
