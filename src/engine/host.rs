//! What the engine needs from the world around it.

use std::rc::Rc;

use super::handoff::HandoffInputs;
use super::handoff::brief::Brief;
use super::judges::{JudgeResult, JudgeRun};
use super::{Decided, Look, Note, State};
use crate::event::usage::Usage;
use crate::event::{Continuity, Event, ModelReply};
use crate::facts::Facts;
use crate::facts::touched::Touch;
use crate::lang::Problem;
use crate::rules::watch::Watch;
use crate::rules::world::World;
use crate::rules::{Catalog, Doc, DocQuery};

/// Gives [`drive`](super::drive) its inputs, keeps the session's state and takes the reply. A host decides nothing.
///
/// The hook is the host that has the disk, the locks and the judges. The simulator is the one that has only memory.
pub trait Host {
    /// The time, in seconds since the epoch.
    fn now(&self) -> u64;

    /// The free `category` names of the session, which `CTXROUTE_CATEGORIES` lists.
    fn categories(&self) -> &[String];

    /// Whether the host records deliveries for `stats`.
    fn keeps_ledger(&self) -> bool;

    /// A catalog with at least the docs that the query asks for.
    fn load(&self, facts: &Facts<'_>, query: &DocQuery<'_>) -> Rc<Catalog>;

    /// The body of a doc. `None` if it cannot be read.
    fn body(&self, doc: &Doc) -> Option<String>;

    /// What the program itself has to say to the model at this event.
    fn notes(&self, facts: &Facts<'_>) -> Vec<Note>;

    /// Looks at the watched files before a call. `None` if that has failed.
    fn look(&self, watches: &[Watch<'_>], problems: &mut Vec<Problem>) -> Option<Look>;

    /// How the watched files have changed since a look, without what has come from moving git's `HEAD`.
    fn changes_since(&self, look: &Look, problems: &mut Vec<Problem>) -> Vec<Touch>;

    /// What the harness reports of the event's context.
    fn usage(&self, event: &Event) -> Usage;

    /// The reply of the model that the event's call belongs to.
    fn model_reply(&self) -> ModelReply;

    /// The docs that the conversation still holds, if a rewind has cut it at or after the prompt with the id `since`.
    /// Without an id they are wanted in any case.
    fn continuity(&self, event: &Event, since: Option<&str>) -> Continuity;

    /// The briefs, the task sheets and the snapshot, as far as this event of the main agent needs them.
    fn handoff_inputs(&self, event: &Event) -> HandoffInputs;

    fn save_brief(&self, brief: &Brief) -> Result<(), Problem>;

    /// What conditions can ask of the machine.
    fn world(&self) -> &dyn World;

    /// Runs judges or checks, and returns the result of each. The session is not locked meanwhile.
    fn run_judges(&self, runs: &[JudgeRun]) -> Vec<JudgeResult>;

    /// Calls `decide` while the other runs of the hook for this very event wait, so that its checks run only once.
    fn with_event_lock<T>(&self, event: &Event, decide: impl FnOnce() -> T) -> T;

    /// Reads the session's state without locking it. `None` if it cannot be read.
    fn peek<T>(&self, read: impl FnOnce(&State) -> T) -> Option<T>;

    /// Locks the session's state, has `decide` change it, sends the reply if that is final, and only then commits.
    ///
    /// If the earlier state is lost, `decide` gets a fresh one and the problem that says so. An error means that the
    /// state cannot be kept at all, and that nothing has been sent.
    fn transact<'a>(
        &self,
        decide: impl FnOnce(&mut State, Option<Problem>) -> Decided<'a>,
    ) -> Result<Decided<'a>, Problem>;

    /// Sends a reply that no state is committed with.
    fn send(&self, decided: &Decided<'_>);

    /// Deletes the session's state.
    fn forget(&self);
}
