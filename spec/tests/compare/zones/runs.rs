//! Runs of the hook that carry a usage, each as an event for the engine and as what it means to the spec.

use ctxroute::lab::{self, Declaration, Occasion, Tree};
use ctxroute_spec::cadence::AgentId;
use ctxroute_spec::wrap_up::JudgeResult;
use ctxroute_spec::zones::Moment;
use ctxroute_spec::zones::gate::CallKind;
use ctxroute_spec::zones::usage::ReportedUsage;
use serde_json::{Value, json};

pub const WINDOW: u64 = 100_000;

/// One run of the hook: its payload, and what the spec needs to know of it.
#[derive(Clone)]
pub struct Run {
    pub harness: &'static str,
    pub payload: Value,
    pub moment: Moment,
    pub agent: AgentId,
    pub reported: ReportedUsage,
    pub kind: CallKind,
    /// The files that the call creates or modifies, by any means.
    pub writes: Vec<String>,
    pub judge_results: Vec<(&'static str, JudgeResult)>,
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
    let reported = ReportedUsage { measured: None, window: Some(WINDOW), growth: 0, attended: true };
    // By default a minute follows a compaction, so that no measurement is taken for one from before it.
    let pause = if moment == Moment::Compaction { 60 } else { 0 };
    let (harness, agent, kind) = ("claude-code", None, CallKind::Shell);
    Run { harness, payload, moment, agent, reported, kind, writes: Vec::new(), judge_results: Vec::new(), pause }
}

pub fn tool(name: &str, input: Value, kind: CallKind) -> Run {
    let writes = if let CallKind::Write(files) = &kind { files.clone() } else { Vec::new() };
    Run { kind, writes, ..run(Moment::Call).with("tool_name", name).with("tool_input", input) }
}

fn owned(files: &[&str]) -> Vec<String> {
    files.iter().map(ToString::to_string).collect()
}

pub fn write(file: &'static str) -> Run {
    tool("Write", json!({"file_path": format!("$PROJECT/{file}"), "content": "x"}), CallKind::Write(owned(&[file])))
}

pub fn patch(files: &[&str]) -> Run {
    let added: String = files.iter().map(|file| format!("*** Add File: {file}\n+x\n")).collect();
    tool(
        "apply_patch",
        json!({"command": format!("*** Begin Patch\n{added}*** End Patch")}),
        CallKind::Write(owned(files)),
    )
}

pub fn shell(command: &str, writes: &[&str]) -> Run {
    Run { writes: owned(writes), ..tool("Bash", json!({"command": command}), CallKind::Shell) }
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
        Self { reported: ReportedUsage { measured: Some(tokens), ..self.reported }, ..self }
    }

    pub fn growing(self, growth: u64) -> Self {
        Self { reported: ReportedUsage { growth, ..self.reported }, ..self }
    }

    pub fn within(self, window: Option<u64>) -> Self {
        Self { reported: ReportedUsage { window, ..self.reported }, ..self }
    }

    pub fn attended(self, attended: bool) -> Self {
        Self { reported: ReportedUsage { attended, ..self.reported }, ..self }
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
        let ReportedUsage { measured, window, growth, attended } = self.reported;
        occasion.reading = Some(lab::Reading { tokens: measured, window, growth, attended });
        occasion.now = 1_000_000 + now;
        let result = |judge, result| match result {
            JudgeResult::Pass => lab::Ruling::Pass,
            JudgeResult::Fail => lab::Ruling::Fail(findings(judge)),
            JudgeResult::Broken => lab::Ruling::Broken("it cannot start".into()),
        };
        occasion.rulings = self.judge_results.iter().map(|&(judge, own)| (judge.into(), result(judge, own))).collect();
        occasion
    }

    /// Writes the run as a step of a scenario.
    pub fn describe(&self, now: u64) -> Value {
        let ReportedUsage { measured, window, growth, attended } = self.reported;
        let usage = json!({"tokens": measured, "window": window, "growth": growth, "attended": attended});
        let judge_results: Value =
            self.judge_results.iter().map(|(judge, result)| (*judge, format!("{result:?}"))).collect();
        json!({"harness": self.harness, "payload": self.payload, "usage": usage, "judge_results": judge_results, "now": now})
    }
}
