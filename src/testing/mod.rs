//! Opens the engine, with its files in memory, to the executable spec and the fuzzer. This is not a stable interface.
//!
//! Paths are those of a scenario: they start with `home/` or `project/`, which are folders of [`TOP`].

pub mod fuzz;
mod rules;
mod stored;

pub use rules::Rules;

pub use crate::engine::judges::{JudgeResult, JudgeResult as Ruling};
pub use crate::facts::tree::{PROJECT, TOP, Tree};

use std::cell::RefCell;
use std::path::Path;

use crate::engine::judges::JudgeRun;
use crate::engine::{Decided, State, Verdict};
use crate::event::usage::{TokenCount, Usage, Window, WindowSource};
use crate::event::{Capabilities, ModelReply};
use crate::facts::touched::Touch;
use crate::facts::{Facts, Hints};
use crate::harness::payload::Payload;
use crate::lang::paths::Access;
use crate::rules::DocQuery;
use crate::rules::world::Unknown;
use crate::simulator::assumed_world::AssumedWorld;
use crate::simulator::memory_host::{Assumptions, drive_in_memory};
use crate::words::Word;

/// One payload, decoded and with its facts read. It is never freed, so make it once and use it often.
pub struct TestEvent {
    facts: Facts<'static>,
    harness: Capabilities,
    model_reply: ModelReply,
    /// The session's free `category` names, as `CTXROUTE_CATEGORIES` would give them.
    pub categories: Vec<String>,
    /// The time, in seconds since the epoch.
    pub now: u64,
    /// Whether the session's state can be kept. If not, the engine is told that it is lost.
    pub remembers: bool,
    /// The usage that the harness reports at this event. `None` if it reports nothing.
    pub reading: Option<Reading>,
    /// The result of each judge or check, by name, if it is run. One that is not named here passes.
    pub rulings: Vec<(String, JudgeResult)>,
    /// The watched files that have changed while the call ran, if this is its end and there was a look before it.
    changes: Vec<Touch>,
    /// The names that the context carries, as `when` takes them: `branch:main`, `checkout:linked`, `env:A=1`, `model:x`.
    pub when: Vec<String>,
    /// The text of each file that has one, by its path in a scenario.
    pub texts: Vec<(String, String)>,
    tree: Tree,
}

/// What the harness reports of a context's usage at one event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// The measured usage.
    pub tokens: Option<u64>,
    /// The usage at which the context is compacted.
    pub window: Option<u64>,
    /// The tokens that the event is estimated to add.
    pub growth: u64,
    pub attended: bool,
}

/// How the hook is declared.
#[derive(Clone, Copy, Default)]
pub struct Declaration {
    /// The value of `--frame`.
    pub frame: Option<usize>,
    /// Replaces the harness's cap on text for the model. It must be at least 200.
    pub context_cap: Option<usize>,
    /// Replaces the harness's cap on the reason of a refusal. It must be at least 300.
    pub reason_cap: Option<usize>,
}

impl TestEvent {
    /// Decodes a payload as the harness with this id would. `$PROJECT` in it stands for [`PROJECT`].
    pub fn new(
        harness: &str,
        payload: &serde_json::Value,
        tree: &Tree,
        declaration: Declaration,
    ) -> Result<Self, String> {
        Self::under(None, harness, payload, tree, declaration)
    }

    /// The same, with what the configs of `rules` say of wrappers and of the tools of servers.
    pub fn under(
        rules: Option<&Rules>,
        harness: &str,
        payload: &serde_json::Value,
        tree: &Tree,
        declaration: Declaration,
    ) -> Result<Self, String> {
        let harness = crate::harness::find(harness).ok_or("unknown harness")?;
        let payload = Payload::read(payload.to_string().replace("$PROJECT", PROJECT).as_bytes())?;
        let crate::harness::Decoded { mut event, details, .. } =
            harness.decode(payload, crate::harness::Invocation { frame: declaration.frame, ..Default::default() })?;
        for (cap, size) in
            [(&mut event.channel.context, declaration.context_cap), (&mut event.channel.reason, declaration.reason_cap)]
        {
            cap.iter_mut().for_each(|cap| cap.size = size.unwrap_or(cap.size));
        }
        let event = &*Box::leak(Box::new(event));
        let configs = rules.map(Rules::configs).unwrap_or_default();
        let facts = Facts::read(event, tree, Hints { configs, project_variable: harness.profile().project_variable });
        let (when, harness) = (vec![format!("harness:{}", harness.profile().id)], harness.profile().for_engine());
        Ok(Self {
            facts,
            harness,
            model_reply: details.model_reply,
            categories: Vec::new(),
            now: 0,
            remembers: true,
            reading: None,
            rulings: Vec::new(),
            changes: Vec::new(),
            when,
            texts: Vec::new(),
            tree: tree.clone(),
        })
    }

    /// Has the look after this call find a change to a file. `access` is `create`, `modify` or `delete`.
    pub fn observe(&mut self, access: &str, file: &str) {
        let access = Access::ALL.iter().find(|it| it.word() == access);
        self.changes.extend(access.map(|access| Touch::new(vec![Path::new(TOP).join(file)], *access, false)));
    }
}

/// What the hook would print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// `deny`, `ask`, or `block` for a stop that is held or a prompt that is answered. `None` if the event passes.
    pub decision: Option<&'static str>,
    pub reason: String,
    pub context: String,
    /// The lines for the user.
    pub notices: Vec<String>,
    /// The judges that were run, each with its standard input.
    pub judges: Vec<(String, serde_json::Value)>,
    /// The checks that were run, each with its program and arguments.
    pub checks: Vec<(String, Vec<String>)>,
}

impl Reply {
    /// Adds what one of an event's steps has decided.
    fn take_in(&mut self, Decided { input, outcome }: &Decided<'_>) {
        if let Some(request) = &outcome.judge_request {
            return self.judges.extend(request.judges.iter().map(|run| (run.name.clone(), run.stdin.clone())));
        }
        self.notices.extend_from_slice(&outcome.notices);
        if !input.event.is_implied {
            (self.reason, self.context) = (outcome.verdict.reason().to_owned(), outcome.context.clone());
            self.decision = match outcome.verdict {
                Verdict::Pass => None,
                Verdict::Refuse(_) => Some("deny"),
                Verdict::Ask(_) => Some("ask"),
                Verdict::Hold(_) | Verdict::Answer(_) => Some("block"),
            };
        }
    }
}

/// The state of one session.
#[derive(Clone, Debug, Default)]
pub struct Session(State);

impl Session {
    /// Takes one event through the engine as the hook does, together with the events that it implies.
    pub fn step(&mut self, rules: &Rules, test_event: &TestEvent) -> Reply {
        let Reading { tokens, window, growth, attended } = test_event.reading.unwrap_or_default();
        let count = tokens.map(|tokens| TokenCount { tokens, estimated: false });
        let window = window.map(|tokens| Window { tokens, source: WindowSource::Table });
        let texts = test_event.texts.iter().map(|(file, text)| (Path::new(TOP).join(file), text.clone())).collect();
        let world = AssumedWorld {
            names: &test_event.when,
            texts,
            written: &[],
            disk: &test_event.tree,
            beneath: &Unknown,
            is_live: false,
        };
        let checks = RefCell::new(Vec::new());
        let run_check = |run: &JudgeRun| {
            checks.borrow_mut().push((run.name.clone(), run.command.clone()));
            let stated = test_event.rulings.iter().find(|(name, _)| *name == run.name);
            stated.map_or(JudgeResult::Pass, |(_, result)| result.clone())
        };
        let assumptions = Assumptions {
            world: Some(&world),
            run_check: Some(&run_check),
            now: test_event.now,
            categories: &test_event.categories,
            usage: Usage { count, window, growth, attended, never_compacts: false },
            model_reply: test_event.model_reply,
            continuity: None,
            taken_commands: None,
            has_lost_state: !test_event.remembers,
            judge_results: &test_event.rulings,
            changes: &test_event.changes,
        };
        let mut reply = Reply::default();
        let load = |_: &Facts<'_>, query: &DocQuery<'_>| rules.load(query);
        let observe = |decided: &Decided<'_>| reply.take_in(decided);
        drive_in_memory(&test_event.facts, test_event.harness, assumptions, &mut self.0, load, observe);
        Reply { checks: checks.take(), ..reply }
    }

    /// The state as it is stored. Two sessions with the same bytes behave the same from here on.
    pub fn stored(&self) -> Vec<u8> {
        serde_json::to_vec(&self.0).unwrap_or_default()
    }

    /// The part of [`Self::stored`] that selection, cadence and delivery depend on, where no doc asks about usage.
    pub fn stored_for_docs(&self) -> Vec<u8> {
        let mut state = self.0.clone();
        (state.zones, state.handoff, state.wrap_up) = Default::default();
        Self(state).stored()
    }
}

/// The name under which [`TestEvent`] was released.
pub type Occasion = TestEvent;
