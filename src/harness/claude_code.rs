//! Claude Code.

use serde_json::{Value as Json, json};

use super::payload::Payload;
use super::wiring::{Form, Scope, Setup, Site, TIMEOUT_SECONDS};
use super::{Harness, Invocation, Profile, Reply, nested};
use crate::catalog::places::variable;
use crate::event::{Action, Call, Cap, Channel, Event, Kind, Measure};
use crate::lang::vendor::Vendor;

pub struct ClaudeCode;

const CONTEXT_CAP: usize = 10_000;
const REASON_CAP: usize = 50_000;
const REACH_THE_MODEL: &[&str] = &[
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
];
const WRITING_TOOLS: &[&str] = &["Write", "Edit", "MultiEdit", "NotebookEdit"];

impl Harness for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &Profile {
            id: "claude-code",
            name: "Claude Code",
            program: "claude",
            folder: ".claude",
            project_variable: Some("CLAUDE_PROJECT_DIR"),
            own_rules: Some(Vendor::Claude),
            trust_step: None,
        }
    }

    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<(Event, String), String> {
        let (mut event, name) = nested::decode(self, payload, invocation, "prompt_id")?;
        if matches!(&event.kind, Kind::Prompt(prompt) if prompt.starts_with("<task-notification>")) {
            event.kind = Kind::Other;
        }
        let cap = |size| Cap { size, measure: Measure::Utf16 };
        event.channel = Channel {
            context: REACH_THE_MODEL.contains(&name.as_str()).then(|| cap(CONTEXT_CAP)),
            reason: (name == "PreToolUse").then(|| cap(REASON_CAP)),
            reason_hidden: false,
            can_ask: true,
        };
        Ok((event, name))
    }

    fn call(&self, tool: String, input: Json) -> Call {
        let action = match tool.as_str() {
            "apply_patch" => Action::Patch,
            tool if WRITING_TOOLS.contains(&tool) => Action::Write,
            _ => Action::Read,
        };
        Call { tool, input, action, ..Call::default() }
    }

    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json> {
        nested::encode(event_name, reply)
    }

    fn sites(&self, setup: &Setup<'_>, scope: Scope) -> Vec<Site> {
        let project = setup.workspace.project.top.join(".claude");
        let user = variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| setup.workspace.places.home.join(".claude"));
        vec![match scope {
            Scope::Personal => Site { path: project.join("settings.local.json"), form: Form::FullPath },
            Scope::Shared => Site { path: project.join("settings.json"), form: Form::Portable },
            Scope::User => Site { path: user.join("settings.json"), form: Form::FullPath },
        }]
    }

    fn handlers(&self, setup: &Setup<'_>, command: &dyn Fn(&str) -> String) -> Vec<(&'static str, Vec<Json>)> {
        let handler =
            |arguments: &str| json!({"type": "command", "command": command(arguments), "timeout": TIMEOUT_SECONDS});
        let frames = |count| (1..=count).map(|frame| handler(&format!(" --frame {frame}"))).collect();
        vec![
            ("SessionStart", frames(setup.start_frames())),
            ("SubagentStart", frames(setup.start_frames())),
            ("UserPromptSubmit", vec![handler("")]),
            ("PreToolUse", vec![handler("")]),
            ("PostToolUse", vec![handler("")]),
            ("PostToolUseFailure", vec![handler("")]),
            ("PostToolBatch", frames(setup.frames())),
            ("PreCompact", vec![handler("")]),
        ]
    }
}
