//! What one step of the engine is given.

use super::Look;
use super::Outcome;
use super::handoff::HandoffInputs;
use super::judges::JudgeResult;
use super::wrap_up::JudgeResponse;
use crate::config::Settings;
use crate::event::usage::Usage;
use crate::event::{Capabilities, Continuity, Event, ModelReply};
use crate::facts::Facts;
use crate::lang::Problem;
use crate::rules::world::World;
use crate::rules::{Catalog, ContextView, Doc};

/// All that one step depends on, apart from the session's state.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub event: &'a Event,
    pub facts: &'a Facts<'a>,
    /// The facts of a read of each file that is attached to the prompt.
    pub reads: &'a [Facts<'a>],
    pub catalog: &'a Catalog,
    /// The settings of the session, from the project's config over the user's.
    pub settings: &'a Settings,
    pub harness: Capabilities,
    /// What the harness reports of the context at this event, which may be nothing.
    pub usage: Usage,
    /// What the judges have said, in the second step of a stop that has asked for them.
    pub judge_response: Option<&'a JudgeResponse>,
    /// What the checks have said, by the labels of their docs. It is `None` in a trial step, which finds out which to run.
    pub checks: Option<&'a [(String, JudgeResult)]>,
    pub world: &'a dyn World,
    pub handoff: &'a HandoffInputs,
    /// The free `category` names of the session, which `CTXROUTE_CATEGORIES` lists.
    pub categories: &'a [String],
    /// The time, in seconds since the epoch.
    pub now: u64,
    /// Whether the state has the session's earlier events. If it is lost, nothing may be refused or held just once,
    /// because with no record that would happen every time.
    pub remembers: bool,
    /// Whether the state will be stored. If not, no call is refused until something has happened, since that would
    /// never be known.
    pub can_store: bool,
    /// Whether the host records deliveries, and what the agent does after a refusal.
    pub keeps_ledger: bool,
    pub notes: &'a [Note],
    /// The look at the watched files before a call that may change them unseen.
    pub look: Option<&'a Look>,
    /// What has kept this event's look from being whole.
    pub look_problems: &'a [Problem],
    /// Gives the body of a doc. It is called only for a doc that is due.
    pub body: &'a dyn Fn(&Doc) -> Option<String>,
    /// Gives the reply that the event's call belongs to. It is called only if an `enforce: true` depends on it.
    pub model_reply: &'a dyn Fn() -> ModelReply,
    /// Says what the conversation has kept from the prompt with this id on, or at all. It is called once in a turn at most.
    pub continuity: &'a dyn Fn(Option<&str>) -> Continuity,
}

/// A text for the model that comes from the program itself, and is delivered like a doc.
#[derive(Clone, Debug)]
pub struct Note {
    pub label: String,
    pub text: String,
}

impl<'a> Input<'a> {
    /// The event's context as rules see it, once a step has brought its usage and its bits up to date.
    pub fn context<'o>(&self, outcome: &'o Outcome<'a>) -> ContextView<'o> {
        let (agent, usage) = (&self.event.agent, outcome.usage);
        ContextView { agent, categories: self.categories, usage, world: self.world, bits: &outcome.bits }
    }
}
