//! Claude Code.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::meter::{self, Clues, Sighting};
use super::payload::Payload;
use super::servers::{self, Server};
use super::transcript::{self, Happening};
use super::wiring::{self, Form, STOP_TIMEOUT_SECONDS, Scope, Setup, Site, TIMEOUT_SECONDS};
use super::{Decoded, Harness, Invocation, Profile, Reply, nested};
use crate::catalog::places::variable;
use crate::catalog::{Config, Workspace};
use crate::engine::Verdict;
use crate::event::{Action, Call, Cap, Channel, Kind, Measure};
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

/// By precedence: personal, shared, and the user's.
fn settings_files(workspace: &Workspace) -> [PathBuf; 3] {
    let project = workspace.project.top.join(".claude");
    [project.join("settings.local.json"), project.join("settings.json"), config_dir(workspace).join("settings.json")]
}

impl Harness for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &Profile {
            id: "claude-code",
            name: "Claude Code",
            program: "claude",
            folder: ".claude",
            project_variable: Some("CLAUDE_PROJECT_DIR"),
            session_variable: "CLAUDE_CODE_SESSION_ID",
            own_rules: Some(Vendor::Claude),
            can_ask: true,
            tools: TOOLS,
            skills: ".claude/skills",
            sigil: '/',
            new_session: "/clear",
            can_restart: true,
            plugin: &[
                ("ctxroute-mod/.claude-plugin/plugin.json", include_str!("claude_mod/plugin.json")),
                ("ctxroute-mod/hooks/hooks.json", include_str!("claude_mod/hooks.json")),
                ("ctxroute-mod/hooks/register.ts", include_str!("claude_mod/register.ts")),
            ],
            trust_step: None,
        }
    }

    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
        let field = |key| payload.fields.get(key).unwrap_or(&Json::Null);
        let (reported_window, tokens) =
            (field("context_window")["context_window_size"].as_u64(), field("context_tokens").as_u64());
        let calls = field("tool_calls").as_array().into_iter().flatten();
        let awaited = calls.filter_map(|call| call["tool_use_id"].as_str()).map(str::to_owned).collect();
        let Decoded { mut event, name, clues } = nested::decode(self, payload, invocation, "prompt_id")?;
        // A subagent's payload names its parent's transcript.
        let own = |parent: PathBuf, id: &str| {
            parent.with_extension("").join(format!("subagents/agent-{}.jsonl", id.replace(['/', '\\'], "_")))
        };
        let transcript = clues.transcript.map(|path| event.agent.iter().fold(path, |path, agent| own(path, &agent.id)));
        // The transcript is a reply behind the tool's own events, so one frame reads it again.
        if name == "PostToolBatch" && invocation.frame.is_none_or(|frame| frame == 1) {
            event.kind = Kind::Look;
        }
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
        Ok(Decoded { event, name, clues: Clues { transcript, reported_window, tokens, awaited, ..clues } })
    }

    fn call(&self, tool: String, input: Json) -> Call {
        let action = match tool.as_str() {
            "apply_patch" => Action::Patch,
            "Agent" | "Task" => Action::Spawn,
            tool if WRITING_TOOLS.contains(&tool) => Action::Write,
            _ => Action::Read,
        };
        Call { tool, input, action, ..Call::default() }
    }

    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json> {
        let mut output = nested::encode(event_name, reply);
        if let (Some(output), Verdict::Answer(_)) = (&mut output, &reply.verdict) {
            output["hookSpecificOutput"] = json!({"hookEventName": event_name, "suppressOriginalPrompt": true});
        }
        // Only plain text reaches the summariser.
        output.or(reply.for_summary.map(Into::into))
    }

    fn process(&self) -> Option<u32> {
        std::env::var("CLAUDE_PID").ok()?.parse().ok()
    }

    fn sites(&self, setup: &Setup<'_>, scope: Scope) -> Vec<Site> {
        let [local, shared, user] = settings_files(setup.workspace);
        vec![match scope {
            Scope::Personal => Site { path: local, form: Form::FullPath },
            Scope::Shared => Site { path: shared, form: Form::Portable },
            Scope::User => Site { path: user, form: Form::FullPath },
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
            ("Stop", vec![json!({"type": "command", "command": command(""), "timeout": STOP_TIMEOUT_SECONDS})]),
        ]
    }

    fn room_in_one_step(&self, config: &Config, at_start: bool) -> Cap {
        let outputs = wiring::frames(config, at_start) + if at_start { 0 } else { 2 };
        wiring::room(config, Cap { size: CONTEXT_CAP, measure: Measure::Utf16 }, outputs)
    }

    fn sight(&self, clues: &Clues, in_subagent: bool, workspace: &Workspace) -> Sighting {
        meter::claude_code::sight(clues, in_subagent, &settings_files(workspace))
    }

    fn beneath_status_line(&self, workspace: &Workspace, scope: Scope) -> Option<Vec<PathBuf>> {
        match scope {
            Scope::Personal => Some(settings_files(workspace)[1..].to_vec()),
            // It would hide each teammate's own.
            Scope::Shared => None,
            Scope::User => Some(Vec::new()),
        }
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
