//! The engine's host for simulations, which writes no file and runs no program.

use std::cell::RefCell;
use std::rc::Rc;

use crate::engine::handoff::HandoffInputs;
use crate::engine::handoff::brief::Brief;
use crate::engine::handoff::wash::Command;
use crate::engine::judges::{JudgeResult, JudgeRun};
use crate::engine::{Decided, Host, Look, Note, State};
use crate::event::usage::Usage;
use crate::event::{Capabilities, Continuity, Event, ModelReply};
use crate::facts::Facts;
use crate::facts::touched::Touch;
use crate::lang::{Code, Problem};
use crate::rules::watch::Watch;
use crate::rules::world::{Unknown, World};
use crate::rules::{Catalog, Doc, DocQuery};
use crate::workspace::read_body;

/// Answers [`Host::continuity`].
pub type ContinuityReader<'a> = dyn Fn(Option<&str>) -> Continuity + 'a;

/// Runs a check, or gives the result that it is assumed to have.
pub type CheckRunner<'a> = dyn Fn(&JudgeRun) -> JudgeResult + 'a;

/// What a simulation assumes in the place of the clock, the environment, the harness and the judges.
#[derive(Clone, Copy, Default)]
pub struct Assumptions<'a> {
    /// The time, in seconds since the epoch.
    pub now: u64,
    /// The free `category` names of the session.
    pub categories: &'a [String],
    /// What the harness reports of the context.
    pub usage: Usage,
    pub model_reply: ModelReply,
    /// Reads what the conversation has kept from a prompt on. Without it, nothing ever leaves the conversation.
    pub continuity: Option<&'a ContinuityReader<'a>>,
    /// Whether the engine is told that the state of the earlier events is lost.
    pub has_lost_state: bool,
    /// The commands whose name the user has taken for one of their own, if that has been looked up.
    pub taken_commands: Option<&'a [Command]>,
    /// The result of each judge, by name. A judge that is not named here passes.
    pub judge_results: &'a [(String, JudgeResult)],
    /// Gives the result of a check. Without it, a check is taken for a judge of its name.
    pub run_check: Option<&'a CheckRunner<'a>>,
    pub world: Option<&'a dyn World>,
    /// The changes that the look after a call finds, if there was a look before it.
    pub changes: &'a [Touch],
}

/// A host whose session is a value in memory. It has no briefs and no task sheets.
struct MemoryHost<'a, L, O> {
    assumptions: Assumptions<'a>,
    state: RefCell<&'a mut State>,
    load: L,
    observe: RefCell<O>,
}

/// Drives the engine as the hook does. `load` gives the docs, and `observe` is shown each step that is taken.
pub fn drive_in_memory(
    facts: &Facts<'_>,
    harness: Capabilities,
    assumptions: Assumptions<'_>,
    state: &mut State,
    load: impl Fn(&Facts<'_>, &DocQuery<'_>) -> Rc<Catalog>,
    observe: impl FnMut(&Decided<'_>),
) {
    let host = MemoryHost { assumptions, state: RefCell::new(state), load, observe: RefCell::new(observe) };
    crate::engine::drive(facts, harness, &host);
}

impl<L, O> Host for MemoryHost<'_, L, O>
where
    L: Fn(&Facts<'_>, &DocQuery<'_>) -> Rc<Catalog>,
    O: FnMut(&Decided<'_>),
{
    fn now(&self) -> u64 {
        self.assumptions.now
    }

    fn categories(&self) -> &[String] {
        self.assumptions.categories
    }

    fn keeps_ledger(&self) -> bool {
        false
    }

    fn load(&self, facts: &Facts<'_>, query: &DocQuery<'_>) -> Rc<Catalog> {
        (self.load)(facts, query)
    }

    fn body(&self, doc: &Doc) -> Option<String> {
        read_body(doc)
    }

    fn notes(&self, _: &Facts<'_>) -> Vec<Note> {
        Vec::new()
    }

    fn look(&self, _: &[Watch<'_>], _: &mut Vec<Problem>) -> Option<Look> {
        Some(Look::default())
    }

    fn changes_since(&self, _: &Look, _: &mut Vec<Problem>) -> Vec<Touch> {
        self.assumptions.changes.to_vec()
    }

    fn usage(&self, _: &Event) -> Usage {
        self.assumptions.usage
    }

    fn model_reply(&self) -> ModelReply {
        self.assumptions.model_reply
    }

    fn continuity(&self, _: &Event, since: Option<&str>) -> Continuity {
        self.assumptions.continuity.map_or(Continuity::Unbroken, |read| read(since))
    }

    fn handoff_inputs(&self, _: &Event) -> HandoffInputs {
        HandoffInputs { taken_commands: self.assumptions.taken_commands.map(<[_]>::to_vec), ..HandoffInputs::default() }
    }

    fn save_brief(&self, _: &Brief) -> Result<(), Problem> {
        Ok(())
    }

    fn world(&self) -> &dyn World {
        self.assumptions.world.unwrap_or(&Unknown)
    }

    fn run_judges(&self, runs: &[JudgeRun]) -> Vec<JudgeResult> {
        let Assumptions { judge_results, run_check, .. } = self.assumptions;
        let assumed = |run: &JudgeRun| {
            judge_results.iter().find(|(name, _)| *name == run.name).map_or(JudgeResult::Pass, |(_, it)| it.clone())
        };
        runs.iter()
            .map(|run| run_check.filter(|_| run.is_check).map_or_else(|| assumed(run), |check| check(run)))
            .collect()
    }

    fn with_event_lock<T>(&self, _: &Event, decide: impl FnOnce() -> T) -> T {
        decide()
    }

    fn peek<T>(&self, read: impl FnOnce(&State) -> T) -> Option<T> {
        Some(read(&self.state.borrow()))
    }

    fn transact<'a>(
        &self,
        decide: impl FnOnce(&mut State, Option<Problem>) -> Decided<'a>,
    ) -> Result<Decided<'a>, Problem> {
        let lost = || Problem::without_place(Code::BadState, "the session's state is taken to be lost");
        let decided = decide(&mut self.state.borrow_mut(), self.assumptions.has_lost_state.then(lost));
        self.send(&decided);
        Ok(decided)
    }

    fn send(&self, decided: &Decided<'_>) {
        self.observe.borrow_mut()(decided);
    }

    fn forget(&self) {
        **self.state.borrow_mut() = State::default();
    }
}
