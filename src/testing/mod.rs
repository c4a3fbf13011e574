//! The engine with its files in memory, for the tests of the executable spec. Not a stable interface.
//!
//! Paths are those of a scenario: they start with `home/` or `project/`, which are folders of [`TOP`].

pub mod fuzz;
mod rules;

pub use rules::Rules;

pub use crate::engine::wrap_up::{JudgeResult, JudgeResult as Ruling};
pub use crate::facts::tree::{PROJECT, TOP, Tree};

use crate::engine::wrap_up::JudgeResponse;
use crate::engine::{self, Input, State, Verdict};
use crate::event::usage::{TokenCount, Usage, Window, WindowSource};
use crate::facts::Facts;
use crate::harness::payload::Payload;
use crate::rules::DocQuery;
use crate::workspace::read_body;

/// One payload, decoded and with its facts read. It is never freed, so make it once and use it often.
pub struct TestEvent {
    facts: &'static Facts<'static>,
    query: DocQuery<'static>,
    /// `CTXROUTE_CATEGORIES`.
    pub categories: Vec<String>,
    /// In seconds.
    pub now: u64,
    /// `false` is a run whose state cannot be kept.
    pub remembers: bool,
    /// `None` is an event that is not metered, and so has no zones, gate or wrap-up.
    pub reading: Option<Reading>,
    /// What the judges say, if they are asked. One that is not named here passes.
    pub rulings: Vec<(String, JudgeResult)>,
}

/// What the harness says of the context at one event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// A measured figure.
    pub tokens: Option<u64>,
    /// The usable window.
    pub window: Option<u64>,
    /// The tokens that the event is estimated to add.
    pub growth: u64,
    pub attended: bool,
}

/// How the hook is declared.
#[derive(Clone, Copy, Default)]
pub struct Declaration {
    /// `--frame`.
    pub frame: Option<usize>,
    /// In the place of the harness's cap on context. At least 200.
    pub context_cap: Option<usize>,
    /// In the place of its cap on a reason. At least 300.
    pub reason_cap: Option<usize>,
}

impl TestEvent {
    pub fn new(
        harness: &str,
        payload: &serde_json::Value,
        tree: &Tree,
        declaration: Declaration,
    ) -> Result<Self, String> {
        let harness = crate::harness::find(harness).ok_or("unknown harness")?;
        let payload = Payload::read(payload.to_string().replace("$PROJECT", PROJECT).as_bytes())?;
        let crate::harness::Decoded { mut event, .. } =
            harness.decode(payload, crate::harness::Invocation { frame: declaration.frame, ..Default::default() })?;
        for (cap, size) in
            [(&mut event.channel.context, declaration.context_cap), (&mut event.channel.reason, declaration.reason_cap)]
        {
            cap.iter_mut().for_each(|cap| cap.size = size.unwrap_or(cap.size));
        }
        let event = &*Box::leak(Box::new(event));
        let facts = &*Box::leak(Box::new(Facts::read(event, tree)));
        let query = DocQuery::by(facts, harness.profile().own_rules);
        Ok(Self { facts, query, categories: Vec::new(), now: 0, remembers: true, reading: None, rulings: Vec::new() })
    }
}

/// What the hook would print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// `deny`, `ask`, or `block` for a stop that is held.
    pub decision: Option<&'static str>,
    pub reason: String,
    pub context: String,
    /// For the user.
    pub notices: Vec<String>,
    /// The judges that were run, each with its standard input.
    pub judges: Vec<(String, serde_json::Value)>,
}

/// The state of one session.
#[derive(Clone, Debug, Default)]
pub struct Session(State);

impl Session {
    pub fn step(&mut self, rules: &Rules, test_event: &TestEvent) -> Reply {
        let catalog = &rules.load(&test_event.query);
        let TestEvent { facts, categories, now, remembers, .. } = test_event;
        let usage = test_event.reading.map(|Reading { tokens, window, growth, attended }| Usage {
            count: tokens.map(|tokens| TokenCount { tokens, estimated: false }),
            window: window.map(|tokens| Window { tokens, source: WindowSource::Table }),
            growth,
            attended,
        });
        let input = Input {
            categories,
            now: *now,
            remembers: *remembers,
            usage: usage.as_ref(),
            body: &read_body,
            ..Input::new(facts, catalog)
        };
        let mut outcome = engine::step(&input, &mut self.0);
        let (judge_request, judge_response) = (outcome.judge_request.take(), std::cell::OnceCell::new());
        if let Some(judge_request) = &judge_request {
            let result = |name: &String| {
                test_event
                    .rulings
                    .iter()
                    .find(|(named, _)| named == name)
                    .map_or(JudgeResult::Pass, |(_, result)| result.clone())
            };
            let results = judge_request.judges.iter().map(|(name, _)| (name.clone(), result(name))).collect();
            outcome = engine::step(
                &Input {
                    judge_response: Some(
                        judge_response.get_or_init(|| JudgeResponse { nudges: judge_request.nudges, results }),
                    ),
                    ..input
                },
                &mut self.0,
            );
        }
        let (decision, reason) = match outcome.verdict {
            Verdict::Pass => (None, String::new()),
            Verdict::Refuse(reason) => (Some("deny"), reason),
            Verdict::Ask(reason) => (Some("ask"), reason),
            Verdict::Hold(reason) | Verdict::Answer(reason) => (Some("block"), reason),
        };
        Reply {
            decision,
            reason,
            context: outcome.context,
            notices: outcome.notices,
            judges: judge_request.map(|judge_request| judge_request.judges).unwrap_or_default(),
        }
    }

    /// The state as it is stored. Sessions with the same behave the same from here on.
    pub fn stored(&self) -> Vec<u8> {
        serde_json::to_vec(&self.0).unwrap_or_default()
    }
}

/// The name under which [`TestEvent`] was released.
pub type Occasion = TestEvent;
