//! Runs of the hook that carry a reading: an occasion for the engine, and what it means to the spec.

use ctxroute::lab::{self, Declaration, Occasion, Tree};
use ctxroute_spec::cadence::Agent;
use ctxroute_spec::wrap_up::Ruling;
use ctxroute_spec::zones::Moment;
use ctxroute_spec::zones::gate::Act;
use ctxroute_spec::zones::meter::Reading;
use serde_json::{Value, json};

pub const WINDOW: u64 = 100_000;

#[derive(Clone)]
pub struct Run {
    pub harness: &'static str,
    pub payload: Value,
    pub moment: Moment,
    pub agent: Agent,
    pub reading: Reading,
    pub act: Act,
    /// The files that the call creates or modifies, by any means.
    pub writes: &'static [&'static str],
    pub rulings: Vec<(&'static str, Ruling)>,
    /// The seconds from this run to the next.
    pub pause: u64,
}

pub fn run(moment: Moment) -> Run {
    let (event, mut payload) = match moment {
        Moment::Start => ("SessionStart", json!({"source": "startup"})),
        Moment::Resume => ("SessionStart", json!({"source": "resume"})),
        Moment::Prompt => ("UserPromptSubmit", json!({"prompt": "go"})),
        Moment::Call => ("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "true"}})),
        Moment::Answer => {
            ("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_response": "ok"}))
        }
        Moment::Batch => ("PostToolBatch", json!({"tool_calls": []})),
        Moment::Stop => ("Stop", json!({"background_tasks": []})),
        Moment::Compaction => ("PreCompact", json!({"trigger": "auto"})),
    };
    for (key, value) in [("hook_event_name", event), ("session_id", "s"), ("cwd", "$PROJECT")] {
        payload[key] = value.into();
    }
    let reading = Reading { figure: None, window: Some(WINDOW), growth: 0, attended: true };
    // Unless a domain says otherwise, no figure comes soon enough after a compaction to be taken for an old one.
    let pause = if moment == Moment::Compaction { 60 } else { 0 };
    let (harness, agent, act) = ("claude-code", None, Act::Shell);
    Run { harness, payload, moment, agent, reading, act, writes: &[], rulings: Vec::new(), pause }
}

pub fn tool(name: &str, input: Value, act: Act) -> Run {
    let writes = if let Act::Write(files) = act { files } else { &[] };
    Run { act, writes, ..run(Moment::Call).with("tool_name", name).with("tool_input", input) }
}

pub fn write(file: &'static str) -> Run {
    tool("Write", json!({"file_path": format!("$PROJECT/{file}"), "content": "x"}), Act::Write(vec![file].leak()))
}

pub fn patch(files: &'static [&'static str]) -> Run {
    let added: String = files.iter().map(|file| format!("*** Add File: {file}\n+x\n")).collect();
    tool("apply_patch", json!({"command": format!("*** Begin Patch\n{added}*** End Patch")}), Act::Write(files))
}

pub fn shell(command: &str, writes: &'static [&'static str]) -> Run {
    Run { writes, ..tool("Bash", json!({"command": command}), Act::Shell) }
}

pub fn findings(judge: &str) -> String {
    format!("findings-of-{judge}")
}

impl Run {
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.payload[key] = value.into();
        self
    }

    pub fn at(self, tokens: u64) -> Self {
        Self { reading: Reading { figure: Some(tokens), ..self.reading }, ..self }
    }

    pub fn growing(self, growth: u64) -> Self {
        Self { reading: Reading { growth, ..self.reading }, ..self }
    }

    pub fn within(self, window: Option<u64>) -> Self {
        Self { reading: Reading { window, ..self.reading }, ..self }
    }

    pub fn attended(self, attended: bool) -> Self {
        Self { reading: Reading { attended, ..self.reading }, ..self }
    }

    pub fn pausing(self, pause: u64) -> Self {
        Self { pause, ..self }
    }

    pub fn in_codex(self) -> Self {
        Self { harness: "codex", ..self }
    }

    pub fn by(self, agent: &'static str) -> Self {
        Self { agent: Some(agent), ..self.with("agent_id", agent).with("agent_type", "Explore") }
    }

    /// Whether the tool's input holds this text.
    pub fn mentions(&self, text: &str) -> bool {
        self.payload["tool_input"].to_string().contains(text)
    }

    pub fn occasion(&self, now: u64) -> Occasion {
        let declaration = Declaration { frame: None, context_cap: None, reason_cap: None };
        let mut occasion = Occasion::new(self.harness, &self.payload, &Tree::new(&[""; 0]), declaration).unwrap();
        let Reading { figure, window, growth, attended } = self.reading;
        occasion.reading = Some(lab::Reading { tokens: figure, window, growth, attended });
        occasion.now = 1_000_000 + now;
        let ruling = |judge, ruling| match ruling {
            Ruling::Pass => lab::Ruling::Pass,
            Ruling::Fail => lab::Ruling::Fail(findings(judge)),
            Ruling::Broken => lab::Ruling::Broken("it cannot start".into()),
        };
        occasion.rulings = self.rulings.iter().map(|&(judge, own)| (judge.into(), ruling(judge, own))).collect();
        occasion
    }

    /// As a step of a scenario.
    pub fn describe(&self, now: u64) -> Value {
        let Reading { figure, window, growth, attended } = self.reading;
        let reading = json!({"tokens": figure, "window": window, "growth": growth, "attended": attended});
        let rulings: Value = self.rulings.iter().map(|(judge, ruling)| (*judge, format!("{ruling:?}"))).collect();
        json!({"harness": self.harness, "payload": self.payload, "reading": reading, "rulings": rulings, "now": now})
    }
}
