//! Runs of the hook, each as a payload for the engine and as what it means to the spec.

use ctxroute::testing::{Declaration, TestEvent, Tree};
use ctxroute_spec::cadence::pass::{Attempt, Reply};
use ctxroute_spec::cadence::{AgentId, Moment};
use ctxroute_spec::delivery::Cap;
use ctxroute_spec::terms::Source;
use serde_json::{Value, json};

/// The harness that a walk's payloads come from, and the room that its outputs have.
#[derive(Clone, Copy)]
pub struct Harness {
    pub name: &'static str,
    /// The caps on the context and on the reason, in the place of the harness's own.
    pub caps: Option<(usize, usize)>,
}

pub const CLAUDE: Harness = Harness { name: "claude-code", caps: None };
pub const CODEX: Harness = Harness { name: "codex", caps: None };
pub const PI: Harness = Harness { name: "pi", caps: None };

impl Harness {
    pub fn is_codex(self) -> bool {
        self.name == CODEX.name
    }

    pub fn cap(self, limit: usize) -> Cap {
        if self.is_codex() { Cap::Bytes(limit) } else { Cap::Utf16(limit) }
    }
}

/// What a run of the hook does to a context's docs.
#[derive(Clone, Copy, PartialEq)]
pub enum RunKind {
    /// A run that selects docs, and then delivers from the outbox.
    Decides(Moment),
    /// A run that only delivers from the outbox.
    Drains,
    /// A run that cannot reach the model.
    Mute,
    Compacts,
}

/// One run of the hook: its payload for the engine, and what the spec needs to know of it.
#[derive(Clone)]
pub struct Run {
    pub payload: Value,
    pub kind: RunKind,
    pub selects: Vec<(&'static str, Source)>,
    pub agent: AgentId,
    pub id: Option<&'static str>,
    pub parent: Option<&'static str>,
    /// The name of the reply, in a harness that names each.
    pub reply: Option<&'static str>,
    pub frame: Option<usize>,
    /// The time of the run, in seconds from the start of the session.
    pub now: u64,
    pub remembers: bool,
    /// Which edition of the docs is on disk.
    pub edition: usize,
    /// Whether the run can happen only as a session's first.
    pub opens: bool,
}

pub fn run(event: &str, kind: RunKind) -> Run {
    let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": "$PROJECT"});
    let (agent, id, parent, frame) = (None, None, None, None);
    Run {
        payload,
        kind,
        selects: Vec::new(),
        agent,
        id,
        parent,
        reply: None,
        frame,
        now: 0,
        remembers: true,
        edition: 0,
        opens: false,
    }
}

/// Returns the text that fires the triggers of these docs.
fn mention(docs: &[&str]) -> String {
    docs.iter().fold("run".to_owned(), |text, doc| format!("{text} key-{doc}"))
}

fn tool_run(event: &str, moment: Moment, docs: &[&str]) -> Run {
    run(event, RunKind::Decides(moment)).with("tool_name", "Bash").with("tool_input", json!({"command": mention(docs)}))
}

pub fn call(docs: &[&'static str]) -> Run {
    tool_run("PreToolUse", Moment::Call, docs).selecting(docs, Source::File)
}

/// Returns the response to a call that mentions `called`. The response itself mentions `answered`.
pub fn response(called: &[&'static str], answered: &[&'static str]) -> Run {
    let both: Vec<_> = called.iter().copied().filter(|doc| answered.contains(doc)).collect();
    let run = tool_run("PostToolUse", Moment::Response, called);
    run.with("tool_response", json!({"stdout": mention(answered)})).selecting(&both, Source::File)
}

pub fn prompt(docs: &[&'static str]) -> Run {
    run("UserPromptSubmit", RunKind::Decides(Moment::Prompt))
        .with("prompt", mention(docs))
        .selecting(docs, Source::File)
}

/// Returns the run of one of the hooks that are declared for a start. It selects the one session doc, `s`.
pub fn start(frame: Option<usize>) -> Run {
    let run = run("SessionStart", RunKind::Decides(Moment::Start)).with("source", "startup");
    Run { frame, id: frame.map(|_| "start"), ..run.selecting(&["s"], Source::Session) }
}

pub fn compaction() -> Run {
    run("PreCompact", RunKind::Compacts).with("trigger", "auto")
}

impl Run {
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.payload[key] = value.into();
        self
    }

    pub fn selecting(self, docs: &[&'static str], source: Source) -> Self {
        Self { selects: docs.iter().map(|doc| (*doc, source)).collect(), ..self }
    }

    pub fn by(self, agent: &'static str) -> Self {
        Self { agent: Some(agent), ..self.with("agent_id", agent).with("agent_type", "Explore") }
    }

    pub fn id(self, id: &'static str) -> Self {
        let key = if self.kind == RunKind::Decides(Moment::Prompt) { "prompt_id" } else { "tool_use_id" };
        Self { id: Some(id), ..self.with(key, id) }
    }

    pub fn in_reply(self, name: &'static str) -> Self {
        Self { reply: Some(name), ..self.with("reply_id", name) }
    }

    /// Whether the run is a stop, or the first of the hooks that are declared for the end of a batch.
    pub fn ends_reply(&self) -> bool {
        let event = &self.payload["hook_event_name"];
        event == "Stop" || (event == "PostToolBatch" && self.frame.is_none_or(|frame| frame == 1))
    }

    fn attempt(&self, harness: Harness) -> Attempt {
        let reply = match self.reply {
            Some(name) => Reply::Named(name),
            None if harness.name == CLAUDE.name && self.id.is_some() => Reply::Batch,
            None => Reply::Own,
        };
        Attempt { reply, call: format!("{} {}", self.payload["tool_name"], self.payload["tool_input"]).leak() }
    }

    pub fn second_report_of(self, id: &'static str) -> Self {
        Self { parent: Some(id), ..self.with("parent_tool_use_id", id) }
    }
}

/// A run that is ready for both sides.
pub struct Prepared {
    pub run: Run,
    pub payload: &'static str,
    pub attempt: Attempt,
    pub test_event: TestEvent,
}

/// The alphabet of a walk. The runs of one event follow each other directly.
pub struct Events {
    pub harness: Harness,
    /// The events for each place in a sequence. The last alphabet holds for later places too.
    pub alphabets: Vec<Vec<Vec<Prepared>>>,
}

impl Events {
    pub fn of(harness: Harness, runs: impl IntoIterator<Item = Run>) -> Self {
        Self::grouped(harness, runs.into_iter().map(|run| vec![run]))
    }

    pub fn grouped(harness: Harness, events: impl IntoIterator<Item = Vec<Run>>) -> Self {
        let prepare = |run: Run| {
            let payload: &str = run.payload.to_string().leak();
            let (context_cap, reason_cap) = harness.caps.unzip();
            let declaration = Declaration { frame: run.frame, context_cap, reason_cap };
            let mut test_event = TestEvent::new(harness.name, &run.payload, &Tree::new(&[""; 0]), declaration).unwrap();
            (test_event.now, test_event.remembers) = (1_000_000 + run.now, run.remembers);
            Prepared { attempt: run.attempt(harness), run, payload, test_event }
        };
        let alphabet = events.into_iter().map(|runs| runs.into_iter().map(prepare).collect()).collect();
        Self { harness, alphabets: vec![alphabet] }
    }

    /// Returns events for sequences of up to `depth`, in which each run that has an id gets one of its own.
    pub fn with_fresh_ids(harness: Harness, events: &[Vec<Run>], depth: usize) -> Self {
        let alphabet = |place| {
            let fresh = |(index, run): (usize, &Run)| match run.id {
                Some(_) => run.clone().id(format!("{place}-{index}").leak()),
                None => run.clone(),
            };
            Self::grouped(harness, events.iter().map(|runs| runs.iter().enumerate().map(fresh).collect())).alphabets
        };
        Self { harness, alphabets: (0..depth).flat_map(alphabet).collect() }
    }

    pub fn runs(&self, place: usize, event: usize) -> &[Prepared] {
        &self.alphabets[place.min(self.alphabets.len() - 1)][event]
    }
}
