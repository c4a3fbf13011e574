//! A host in memory that has briefs and task sheets too, and notes all that the engine asks of it and sends through it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::{listing, those};
use crate::engine::handoff::brief::Brief;
use crate::engine::handoff::{Effect, HandoffInputs};
use crate::engine::judges::{JudgeResult, JudgeRun};
use crate::engine::{Decided, Host, Look, Note, State, Verdict, drive, notices};
use crate::event::usage::Usage;
use crate::event::{Capabilities, Continuity, Event, ModelReply};
use crate::facts::Facts;
use crate::facts::touched::Touch;
use crate::lang::Problem;
use crate::lang::format::Format;
use crate::lang::key::DocKind;
use crate::lang::vendor::Vendor;
use crate::rules::watch::Watch;
use crate::rules::world::World;
use crate::rules::{Catalog, Doc, DocQuery};
use crate::testing::Rules;
use crate::words::Word;

/// What lasts from one event of a case to the next.
#[derive(Default)]
pub struct Surroundings {
    pub state: RefCell<State>,
    pub briefs: RefCell<Vec<Brief>>,
    /// The inputs of handoff, but for the briefs.
    pub handoff: HandoffInputs,
    pub now: u64,
    pub usage: Usage,
    pub model_reply: ModelReply,
    pub changes: Vec<Touch>,
    /// Whether a second hook decides the same event while the first one's judges run.
    pub has_second_hook: Cell<bool>,
    /// Whether the transcript shows that all docs have left the conversation.
    pub is_cut: bool,
    /// Whether to note what is asked of the loader.
    pub shows_loading: bool,
    pub notes: RefCell<Vec<String>>,
}

/// The host of one event. Every judge and every check fails.
pub struct NotingHost<'a> {
    pub around: &'a Surroundings,
    pub rules: &'a Rules,
    pub world: &'a dyn World,
    pub facts: &'a Facts<'a>,
    pub harness: Capabilities,
}

impl NotingHost<'_> {
    fn note(&self, lines: impl IntoIterator<Item = Option<String>>) {
        self.around.notes.borrow_mut().extend(lines.into_iter().flatten());
    }
}

impl Host for NotingHost<'_> {
    fn now(&self) -> u64 {
        self.around.now
    }

    fn categories(&self) -> &[String] {
        &[]
    }

    fn keeps_ledger(&self) -> bool {
        true
    }

    fn load(&self, _: &Facts<'_>, query: &DocQuery<'_>) -> Rc<Catalog> {
        let catalog = self.rules.load(query);
        let wanted = [
            (query.takes(Format::Own(DocKind::Routed)), "routed docs"),
            (query.takes(Format::Own(DocKind::Mcp)), "docs of servers"),
            (query.takes(Format::Own(DocKind::Session)), "session docs"),
            (query.takes(Format::Vendor(Vendor::Claude)), "Claude's rules"),
            (query.takes(Format::Vendor(Vendor::Cursor)), "Cursor's rules"),
            (query.takes_watching(), "watching docs"),
            (query.paths.is_none(), "all packages"),
            (query.finds_misplaced, "misplaced docs"),
            (!query.is_checked, "a check for edits"),
        ];
        let lines = [
            listing("asks for", those(wanted)),
            listing("harness reads", query.native.map(Word::word)),
            listing("changed", query.changed.iter().map(|path| path.display())),
            listing("loads", catalog.docs.iter().map(|doc| &doc.name)),
        ];
        self.note(lines.into_iter().filter(|_| self.around.shows_loading));
        catalog
    }

    fn body(&self, doc: &Doc) -> Option<String> {
        crate::workspace::read_body(doc)
    }

    fn notes(&self, _: &Facts<'_>) -> Vec<Note> {
        Vec::new()
    }

    fn look(&self, watches: &[Watch<'_>], _: &mut Vec<Problem>) -> Option<Look> {
        self.note([listing("looks for", watches.iter().map(|watch| watch.label))]);
        Some(Look::default())
    }

    fn changes_since(&self, _: &Look, _: &mut Vec<Problem>) -> Vec<Touch> {
        self.around.changes.clone()
    }

    fn usage(&self, _: &Event) -> Usage {
        self.around.usage
    }

    fn model_reply(&self) -> ModelReply {
        self.around.model_reply
    }

    fn continuity(&self, _: &Event, _: Option<&str>) -> Continuity {
        if self.around.is_cut { Continuity::Holds(BTreeSet::new()) } else { Continuity::Unbroken }
    }

    fn handoff_inputs(&self, _: &Event) -> HandoffInputs {
        let mut briefs = self.around.briefs.borrow().clone();
        briefs.retain(|brief| !brief.has_expired(self.around.now));
        HandoffInputs { briefs, ..self.around.handoff.clone() }
    }

    fn save_brief(&self, brief: &Brief) -> Result<(), Problem> {
        self.note([listing("saves a brief, with restarts in a row", [brief.restarts.unwrap_or(0)])]);
        self.around.briefs.borrow_mut().retain(|old| old.id != brief.id);
        self.around.briefs.borrow_mut().push(brief.clone());
        Ok(())
    }

    fn world(&self) -> &dyn World {
        self.world
    }

    fn run_judges(&self, runs: &[JudgeRun]) -> Vec<JudgeResult> {
        for JudgeRun { command, stdin, .. } in runs {
            let told = format!("{} at {}, ok {}", stdin["touched"], stdin["event"], stdin["call"]["ok"]);
            self.note([Some(format!("runs `{}` with {told}", command.join(" ")))]);
        }
        if self.around.has_second_hook.take() {
            drive(self.facts, self.harness, self);
        }
        vec![JudgeResult::Fail("No.".into()); runs.len()]
    }

    fn with_event_lock<T>(&self, _: &Event, decide: impl FnOnce() -> T) -> T {
        decide()
    }

    fn peek<T>(&self, read: impl FnOnce(&State) -> T) -> Option<T> {
        Some(read(&self.around.state.borrow()))
    }

    fn transact<'a>(
        &self,
        decide: impl FnOnce(&mut State, Option<Problem>) -> Decided<'a>,
    ) -> Result<Decided<'a>, Problem> {
        let decided = decide(&mut self.around.state.borrow_mut(), None);
        if decided.is_final() {
            self.send(&decided);
        }
        Ok(decided)
    }

    fn send(&self, decided: &Decided<'_>) {
        let (event, outcome) = (decided.input.event, &decided.outcome);
        let verdict = match outcome.verdict {
            Verdict::Pass => "passes",
            Verdict::Refuse(_) => "refuses",
            Verdict::Ask(_) => "asks",
            Verdict::Hold(_) => "holds",
            Verdict::Answer(_) => "answers",
        };
        let implied =
            format!("{:?} of {:?} in {} at {}", event.kind, event.agent.id, event.session, event.cwd.display());
        let zones = outcome
            .zone_line
            .iter()
            .map(|it| format!("{} to {}, at most {}", it.previous, it.zone, it.highest_reported));
        let is_stop = matches!(event.kind, crate::event::EventKind::Stop { .. });
        self.note([
            listing("implies", event.is_implied.then_some(implied)),
            listing(verdict, Some(outcome.verdict.reason()).filter(|reason| !reason.is_empty())),
            (is_stop && outcome.verdict == Verdict::Pass).then(|| "the turn ends".into()),
            listing("agent", Some(&outcome.context).filter(|text| !text.is_empty())),
            listing("user", notices::for_user(decided)),
            listing("zone", zones),
            listing("reaction", outcome.reactions.iter().map(|(doc, reaction)| format!("{reaction:?} after {doc}"))),
            listing("restarts with", &outcome.restart),
        ]);
        for effect in &outcome.effects {
            let mut briefs = self.around.briefs.borrow_mut();
            match effect {
                Effect::Save(_) => {}
                Effect::Delivered(new) => {
                    briefs.iter_mut().filter(|it| it.id == new.id).for_each(|it| *it = new.clone())
                }
                Effect::Discard(id) => briefs.retain(|it| it.id != *id),
            }
        }
    }

    fn forget(&self) {
        self.around.state.take();
    }
}
