//! The adapter for Claude Code.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::payload::Payload;
use super::profile::Mod;
use super::servers::{self, Server};
use super::tools::{Tool, Tools};
use super::transcript::{self, TranscriptItem};
use super::usage::{self, PayloadDetails, ReportedUsage};
use super::wiring::{Files, Obstacle, Scope, Site};
use super::{Capability, Decoded, Harness, Hook, Invocation, Moment, Profile, Reply, dialect, replies};
use crate::engine::Verdict;
use crate::event::{Action, EventKind, RestartMethod};
use crate::lang::vendor::Vendor;
use crate::platform::Env;
use crate::workspace::Workspace;

/// Claude Code, whose names for events, fields and tools are the standard ones.
pub struct ClaudeCode;

const ROOM: usize = 10_000;

pub const PROFILE: Profile = Profile {
    id: "claude-code",
    name: "Claude Code",
    tested: Some("2.1.358"),
    program: "claude",
    marks: &[".claude"],
    hooks: &[
        Hook::new("SessionStart", Moment::Start, ROOM).framed(),
        Hook::new("SubagentStart", Moment::SubagentStart, ROOM).framed(),
        Hook::new("UserPromptSubmit", Moment::Prompt, ROOM),
        Hook::new("PreToolUse", Moment::Before, ROOM),
        Hook::new("PostToolUse", Moment::After, ROOM),
        Hook::new("PostToolUseFailure", Moment::Failure, ROOM),
        Hook::new("PostToolBatch", Moment::Batch, ROOM).framed(),
        Hook::new("PreCompact", Moment::Compact, 0),
        Hook::new("Stop", Moment::Stop, 0),
    ],
    capabilities: &[
        Capability::Ask,
        Capability::Notices,
        Capability::Usage,
        Capability::Window,
        Capability::Reply,
        Capability::Subagents,
        Capability::ServerNames,
        Capability::Transcript,
        Capability::StopCompaction,
        Capability::StartAfterCompaction,
    ],
    tools: Tools {
        built_in: &[
            Tool::spawning("Agent"),
            Tool::plain("AskUserQuestion", &[]),
            Tool::plain("Bash", &[]),
            Tool::writing("Edit", &[]),
            Tool::plain("EnterPlanMode", &[]),
            Tool::plain("ExitPlanMode", &[]),
            Tool::plain("Glob", &[]),
            Tool::plain("Grep", &[]),
            Tool::writing("MultiEdit", &[]),
            Tool::writing("NotebookEdit", &[]),
            Tool::plain("PowerShell", &[]),
            Tool::plain("Read", &[]),
            Tool::plain("Skill", &[]),
            Tool { name: "Task", known_as: &[], action: Action::Spawn },
            Tool::plain("TodoWrite", &[]),
            Tool::plain("WebFetch", &[]),
            Tool::plain("WebSearch", &[]),
            Tool::writing("Write", &[]),
            // The JavaScript ctxroute's hooks for Codex name no harness, so Codex's patches reach this adapter too.
            Tool { name: "apply_patch", known_as: &[], action: Action::Patch },
        ],
        ..Tools::NONE
    },
    reason_room: 50_000,
    turn_key: "prompt_id",
    echoes_holds: false,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    own_rules: Some(Vendor::Claude),
    skills: ".claude/skills",
    sigil: '/',
    new_session: "/clear",
    restart: RestartMethod::ByPlugin,
    r#mod: Some(Mod {
        files: &[
            ("ctxroute-mod/.claude-plugin/plugin.json", include_str!("claude_mod/plugin.json")),
            ("ctxroute-mod/hooks/hooks.json", include_str!("claude_mod/hooks.json")),
            ("ctxroute-mod/hooks/register.ts", include_str!("claude_mod/register.ts")),
        ],
        since: "2.1.287",
    }),
    caveats: &["A restart needs the terminal UI."],
    ..Profile::USUAL
};

fn config_dir(workspace: &Workspace) -> PathBuf {
    workspace.env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| workspace.env.home.join(".claude"))
}

/// The personal, the shared and the user's settings files, which is their order of precedence.
fn settings_files(workspace: &Workspace) -> [PathBuf; 3] {
    let project = workspace.project.top.join(".claude");
    [project.join("settings.local.json"), project.join("settings.json"), config_dir(workspace).join("settings.json")]
}

impl Harness for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
        let reported_window = payload.get("context_window")["context_window_size"].as_u64();
        let calls = payload.get("tool_calls").as_array().into_iter().flatten();
        let awaited = calls.filter_map(|call| call["tool_use_id"].as_str()).map(str::to_owned).collect();
        let Decoded { mut event, name, details } = dialect::decode(&PROFILE, payload, invocation)?;
        // A subagent's payload names its parent's transcript, from which the path of its own follows.
        let own = |parent: PathBuf, id: &str| {
            parent.with_extension("").join(format!("subagents/agent-{}.jsonl", id.replace(['/', '\\'], "_")))
        };
        let transcript = details.transcript.map(|path| event.agent.id.of_subagent().into_iter().fold(path, own));
        // At a call's own events the transcript is one reply behind, so the first frame after them reads it again.
        if PROFILE.is_at(&name, Moment::Batch) && invocation.frame.is_none_or(|frame| frame == 1) {
            event.kind = EventKind::UsageCheck;
        }
        if matches!(&event.kind, EventKind::Prompt(prompt) if prompt.starts_with("<task-notification>")) {
            event.kind = EventKind::Other;
        }
        Ok(Decoded { event, name, details: PayloadDetails { transcript, reported_window, awaited, ..details } })
    }

    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json> {
        let mut output = replies::nested(event_name, reply);
        if let (Some(output), Verdict::Answer(_)) = (&mut output, &reply.verdict) {
            output["hookSpecificOutput"] = json!({"hookEventName": event_name, "suppressOriginalPrompt": true});
        }
        // Only plain text reaches the model that writes a compaction's summary.
        output.or(reply.for_summary.map(Into::into))
    }

    fn process(&self, env: &Env) -> Option<u32> {
        env.number("CLAUDE_PID")
    }

    fn files(&self, workspace: &Workspace) -> Files {
        let [personal, shared, user] = settings_files(workspace);
        Files { personal: Some(personal), shared, user }
    }

    fn obstacles(&self, workspace: &Workspace, _: &Site) -> Vec<Obstacle> {
        Vec::from_iter(Obstacle::switch(&settings_files(workspace), "/disableAllHooks", true))
    }

    fn read_usage(&self, details: &PayloadDetails, workspace: &Workspace) -> ReportedUsage {
        usage::claude_code::read_usage(details, &workspace.env, &settings_files(workspace))
    }

    fn beneath_status_line(&self, workspace: &Workspace, scope: Scope) -> Option<Vec<PathBuf>> {
        match scope {
            Scope::Personal => Some(settings_files(workspace)[1..].to_vec()),
            // A shared status line would hide each teammate's own.
            Scope::Shared => None,
            Scope::User => Some(Vec::new()),
        }
    }

    fn mcp_servers(&self, workspace: &Workspace) -> Vec<Server> {
        let top = &workspace.project.top;
        let own =
            workspace.env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| workspace.env.home.clone()).join(".claude.json");
        let mut found = servers::declared([top.join(".mcp.json"), own.clone()], "mcpServers");
        found.extend(servers::declared_at(&own, &["projects", &top.to_string_lossy(), "mcpServers"]));
        found
    }

    fn transcripts(&self, workspace: &Workspace) -> Vec<PathBuf> {
        transcript::claude_code::of_project(&config_dir(workspace), &workspace.project.real_top)
    }

    fn read_transcript(&self, row: &mut Json) -> Option<Vec<TranscriptItem>> {
        transcript::claude_code::read(&PROFILE.tools, row)
    }
}
