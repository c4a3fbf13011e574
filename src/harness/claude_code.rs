//! Claude Code.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::payload::Payload;
use super::servers::{self, Server};
use super::transcript::{self, Happening};
use super::wiring::{self, Form, Scope, Setup, Site, TIMEOUT_SECONDS};
use super::{Harness, Invocation, Profile, Reply, nested};
use crate::catalog::places::variable;
use crate::catalog::{Config, Workspace};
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

const TOOLS: &[&str] = &[
    "Agent",
    "AskUserQuestion",
    "Bash",
    "Edit",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "MultiEdit",
    "NotebookEdit",
    "PowerShell",
    "Read",
    "Skill",
    "Task",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
    "Write",
];

fn config_dir(workspace: &Workspace) -> PathBuf {
    variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| workspace.places.home.join(".claude"))
}

impl Harness for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &Profile {
            id: "claude-code",
            name: "Claude Code",
            program: "claude",
            folder: ".claude",
            project_variable: Some("CLAUDE_PROJECT_DIR"),
            own_rules: Some(Vendor::Claude),
            can_ask: true,
            tools: TOOLS,
            skills: ".claude/skills",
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
            can_ask: self.profile().can_ask,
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
        let user = config_dir(setup.workspace);
        vec![match scope {
            Scope::Personal => Site { path: project.join("settings.local.json"), form: Form::FullPath },
            Scope::Shared => Site { path: project.join("settings.json"), form: Form::Portable },
            Scope::User => Site { path: user.join("settings.json"), form: Form::FullPath },
        }]
    }

    fn handlers(&self, setup: &Setup<'_>, command: &dyn Fn(&str) -> String) -> Vec<(&'static str, Vec<Json>)> {
        let handler =
            |arguments: &str| json!({"type": "command", "command": command(arguments), "timeout": TIMEOUT_SECONDS});
        let frames = |at_start| {
            (1..=wiring::frames(setup.workspace.config(), at_start))
                .map(|frame| handler(&format!(" --frame {frame}")))
                .collect()
        };
        vec![
            ("SessionStart", frames(true)),
            ("SubagentStart", frames(true)),
            ("UserPromptSubmit", vec![handler("")]),
            ("PreToolUse", vec![handler("")]),
            ("PostToolUse", vec![handler("")]),
            ("PostToolUseFailure", vec![handler("")]),
            ("PostToolBatch", frames(false)),
            ("PreCompact", vec![handler("")]),
        ]
    }

    fn room_in_one_step(&self, config: &Config, at_start: bool) -> Cap {
        let outputs = wiring::frames(config, at_start) + if at_start { 0 } else { 2 };
        wiring::room(config, Cap { size: CONTEXT_CAP, measure: Measure::Utf16 }, outputs)
    }

    fn mcp_servers(&self, workspace: &Workspace) -> Vec<Server> {
        let top = &workspace.project.top;
        let own = variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| workspace.places.home.clone()).join(".claude.json");
        let mut found = servers::declared(&top.join(".mcp.json"), &[&["mcpServers"]]);
        found.extend(servers::declared(&own, &[&["mcpServers"], &["projects", &top.to_string_lossy(), "mcpServers"]]));
        found
    }

    fn transcripts(&self, workspace: &Workspace) -> Vec<PathBuf> {
        transcript::claude_code::of_project(&config_dir(workspace), &workspace.project.real_top)
    }

    fn read_transcript(&self, row: &mut Json) -> Option<Vec<Happening>> {
        transcript::claude_code::read(self, row)
    }
}
