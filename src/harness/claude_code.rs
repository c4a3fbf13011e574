//! The adapter for Claude Code.

mod settings;

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::instructions::{Instructions, Nested};
use super::mentions::Mentions;
use super::obstacles::Obstacle;
use super::payload::Payload;
use super::profile::Mod;
use super::servers::{self, Server};
use super::tools::{Tool, Tools};
use super::transcript::{self, TranscriptItem};
use super::usage::{self, PayloadDetails, ReportedUsage};
use super::wiring::{self, Files, Form, Scope, Site};
use super::{Capability, Decoded, Harness, Hook, Invocation, Moment, Profile, Reply, declared, dialect, replies};
use crate::engine::Verdict;
use crate::event::{Action, Continuity, Event, EventKind, ModelReply, RestartMethod, Rewind};
use crate::lang::vendor::Vendor;
use crate::platform::Env;
use crate::rules::native::FILE_VIEWS;
use crate::workspace::Workspace;

/// Claude Code, whose names for events, fields and tools are the standard ones.
pub struct ClaudeCode;

const ROOM: usize = 10_000;
/// The end of the pattern of `claudeMdExcludes` by which a user leaves every nested `CLAUDE.md` to ctxroute.
const ALL_NESTED: &str = "/[^.]*/**/CLAUDE.md";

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
        Hook::new("SubagentStop", Moment::SubagentStop, 0),
    ],
    capabilities: &[
        Capability::Ask,
        Capability::Notices,
        Capability::Usage,
        Capability::Window,
        Capability::Reply,
        Capability::Status,
        Capability::Subagents,
        Capability::ModelReplies,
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
            Tool { name: "Workflow", known_as: &[], action: Action::Spawn },
            Tool::writing("Write", &[]),
            // The JavaScript ctxroute's hooks for Codex name no harness, so Codex's patches reach this adapter too.
            Tool { name: "apply_patch", known_as: &[], action: Action::Patch },
        ],
        ..Tools::NONE
    },
    reason_room: 50_000,
    turn_key: "prompt_id",
    echoes_holds: false,
    needs_no_shell: true,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    mentions: Mentions::BetweenBlanks,
    seen_from_subfolders: if settings::FINDS_TOP { &[Scope::Personal] } else { &[] },
    reads_main_checkout: settings::FINDS_TOP,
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
    caveats: &[
        "A restart needs the terminal UI.",
        "Started in a subfolder, it reads the personal wiring of the repository's top, and not the shared wiring.",
        "A rewind shows only at the next call, so a `once` doc that the prompt itself selects comes with that call.",
    ],
    instructions: Instructions {
        names: &[&["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], &["AGENTS.md"]],
        nested_by: &["Read", "Edit", "MultiEdit", "Write", FILE_VIEWS],
        follows_references: true,
        drops_comments: true,
        skills: &[".claude/skills"],
        hides_scoped_skills: true,
        ..Instructions::NONE
    },
    ..Profile::USUAL
};

/// Whether the session runs the hook from its settings, so that the plugin's hooks have nothing to do.
pub fn is_wired_in_settings(workspace: &Workspace) -> bool {
    let forms = || [Form::Portable, Form::FullPath, Form::OnlyIn(workspace.project.identity())];
    let declared = settings::in_force(workspace).into_iter().flat_map(|file| declared::in_file(&PROFILE, &file));
    declared.flatten().any(|declared| forms().iter().any(|form| form.owns(&declared.command())))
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
        if matches!(&event.kind, EventKind::Prompt(prompt) if prompt.starts_with("<task-notification>")) {
            event.kind = EventKind::Other;
        }
        if transcript.is_some()
            && event.agent.is_main()
            && (event.turn.is_some() || !matches!(event.kind, EventKind::Prompt(_)))
        {
            event.rewind = Rewind::NotYetKnown;
        }
        let has_id = event.kind.call().is_some_and(|call| call.id.is_some());
        let model_reply = if has_id { ModelReply::UntilBatchEnd } else { ModelReply::Unknown };
        let details = PayloadDetails { transcript, reported_window, awaited, model_reply, ..details };
        Ok(Decoded { event, name, details })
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
        let [personal, shared, user] = settings::of_scopes(workspace);
        Files { personal: Some(personal), shared, user }
    }

    fn obstacles(&self, workspace: &Workspace, site: &Site) -> Vec<Obstacle> {
        settings::obstacles(workspace, site)
    }

    fn ask_for_obstacles(&self, program: &Path, workspace: &Workspace, site: &Site) -> Vec<Obstacle> {
        settings::ask_for_obstacles(program, workspace, site)
    }

    fn nested(&self, file: &Path, workspace: &Workspace) -> Nested {
        let has_own = |folder: &Path| PROFILE.instructions.names[0].iter().any(|name| folder.join(name).is_file());
        match settings::exclusion(workspace, file) {
            Some(pattern) if pattern.ends_with(ALL_NESTED) => Nested::Handed,
            Some(_) => Nested::Unwanted,
            None if !file.ends_with("AGENTS.md") => Nested::LoadedBy(PROFILE.instructions.nested_by),
            // It falls back to `AGENTS.md` only in a project that has no file of its own at the top.
            None if has_own(&workspace.project.top) => Nested::Unread,
            None => Nested::LoadedBy(&["Read"]),
        }
    }

    fn has_our_plugin(&self, workspace: &Workspace) -> bool {
        settings::has_plugin(workspace, wiring::PROGRAM)
    }

    fn variable(&self, workspace: &Workspace, name: &str) -> Option<String> {
        let value = |file: &PathBuf| Some(declared::settings(file).ok()?["env"][name].as_str()?.to_owned());
        settings::in_force(workspace).iter().find_map(value)
    }

    fn runs_hookify(&self, workspace: &Workspace) -> bool {
        settings::has_plugin(workspace, "hookify")
    }

    fn model_reply(&self, details: &PayloadDetails, workspace: &Workspace) -> ModelReply {
        // Wiring that `init` did not write, such as the JavaScript ctxroute's, may lack the hook for a batch's end.
        let texts = settings::in_force(workspace).into_iter().filter_map(|file| declared::text(&file).ok());
        let ours: Vec<_> = texts.filter(|text| text.contains(wiring::PROGRAM) && text.contains("PreToolUse")).collect();
        let reports_batches = ours.is_empty() || ours.iter().any(|text| text.contains("PostToolBatch"));
        if reports_batches { details.model_reply } else { ModelReply::Unknown }
    }

    fn continuity(&self, event: &Event, details: &PayloadDetails, since: Option<&str>) -> Continuity {
        let known = details.transcript.as_ref().zip(event.turn.as_ref());
        known.map_or(Continuity::Unbroken, |(transcript, prompt)| {
            transcript::claude_history::read(transcript, prompt, since)
        })
    }

    fn read_usage(&self, details: &PayloadDetails, workspace: &Workspace) -> ReportedUsage {
        let (files, own_file) = (settings::in_force(workspace), settings::own_file(workspace));
        usage::claude_code::read_usage(details, &workspace.env, &files, &own_file)
    }

    fn beneath_status_line(&self, workspace: &Workspace, scope: Scope) -> Option<Vec<PathBuf>> {
        match scope {
            Scope::Personal => Some(settings::of_scopes(workspace)[1..].to_vec()),
            // A shared status line would hide each teammate's own.
            Scope::Shared => None,
            Scope::User => Some(Vec::new()),
        }
    }

    fn mcp_servers(&self, workspace: &Workspace) -> Vec<Server> {
        let top = &workspace.project.top;
        let own = settings::own_file(workspace);
        let mut found = servers::declared([top.join(".mcp.json"), own.clone()], "mcpServers");
        found.extend(servers::declared_at(&own, &["projects", &top.to_string_lossy(), "mcpServers"]));
        found
    }

    fn transcripts(&self, workspace: &Workspace) -> Vec<PathBuf> {
        transcript::claude_code::of_project(&settings::config_dir(workspace), &workspace.project.real_top)
    }

    fn read_transcript(&self, row: &mut Json) -> Option<Vec<TranscriptItem>> {
        transcript::claude_code::read(&PROFILE.tools, row)
    }
}
