//! The adapter for Codex CLI.

use std::path::PathBuf;

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::declared::{self, Declared};
use super::payload::Payload;
use super::servers::{self, Server};
use super::tools::{Tool, Tools};
use super::transcript::{self, TranscriptItem};
use super::usage::{self, PayloadDetails, ReportedUsage};
use super::wiring::{Files, Obstacle, Site};
use super::{Capability, Decoded, Harness, Hook, Invocation, Moment, Profile, Reply, dialect, replies};
use crate::event::Measure;
use crate::text::counted;
use crate::workspace::Workspace;

/// Codex CLI, whose payloads and replies have Claude Code's format.
pub struct Codex;

/// The most text that is known to reach the model once a handler's `additionalContextLimit` has lifted the cap.
const ROOM: usize = 200_000;
/// The cap under a handler that has not lifted it, which is one whose command has no `--budget`.
const UNLIFTED_ROOM: usize = 10_000;

const PROFILE: Profile = Profile {
    id: "codex",
    name: "Codex",
    tested: Some("0.177.3"),
    program: "codex",
    marks: &[".codex"],
    hooks: &[
        Hook::new("SessionStart", Moment::Start, ROOM),
        Hook::new("SubagentStart", Moment::SubagentStart, ROOM),
        Hook::new("UserPromptSubmit", Moment::Prompt, ROOM),
        Hook::new("PreToolUse", Moment::Before, ROOM),
        Hook::new("PostToolUse", Moment::After, ROOM),
        Hook::new("Stop", Moment::Stop, 0),
        Hook::new("PreCompact", Moment::Compact, 0),
    ],
    capabilities: &[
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
            Tool::shell("Bash"),
            Tool::patching("apply_patch"),
            Tool::spawning("spawn_agent"),
            Tool::spawning("collaborationspawn_agent"),
        ],
        ..Tools::NONE
    },
    measure: Measure::Bytes,
    echoes_holds: false,
    session_variable: Some("CODEX_THREAD_ID"),
    trust_step: Some(
        "Codex runs a hook only once you trust it, and `codex exec` skips an untrusted one without a word. \
         Start `codex` here, trust the project, and accept the hooks when it asks.",
    ),
    caveats: &["It has no tool for reading, so the paths that are read come from its shell commands."],
    ..Profile::USUAL
};

fn home(workspace: &Workspace) -> PathBuf {
    workspace.env.path("CODEX_HOME").unwrap_or_else(|| workspace.env.home.join(".codex"))
}

/// The project's and the user's Codex config files, which is their order of precedence.
fn config_files(workspace: &Workspace) -> [PathBuf; 2] {
    [workspace.project.top.join(".codex"), home(workspace)].map(|folder| folder.join("config.toml"))
}

/// Whether the user has accepted this handler. Codex keeps a hash of each accepted one, under the handler's position.
fn is_trusted(config: &Json, site: &Site, declared: &Declared) -> bool {
    let words =
        declared.event.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    let event: String = words.skip(1).collect();
    let mut identity = json!({"event_name": event, "hooks": [declared.handler]});
    identity["hooks"][0]["async"] = json!(false);
    identity.sort_all_objects();
    let hash = format!("sha256:{}", crate::text::hex(&Sha256::digest(identity.to_string())));
    let (entry, handler) = declared.position;
    let files = [site.path.clone(), crate::platform::disk::resolve(&site.path)];
    files.iter().any(|file| {
        let state = &config["hooks"]["state"][format!("{}:{event}:{entry}:{handler}", file.display())];
        state["trusted_hash"] == hash && state["enabled"] != false
    })
}

impl Harness for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
        // In code mode a script makes the call. It may catch the refusal, and the model then never sees the reason.
        let in_script = payload.text("tool_use_id").is_some_and(|id| id.starts_with("exec-"))
            || payload.text("parent_tool_use_id").is_some();
        let mut decoded = dialect::decode(&PROFILE, payload, invocation)?;
        let channel = &mut decoded.event.channel;
        channel.reason_hidden = in_script;
        if let (Some(cap), None) = (&mut channel.context, invocation.budget) {
            cap.size = UNLIFTED_ROOM;
        }
        Ok(decoded)
    }

    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json> {
        match reply.hold().filter(|_| PROFILE.is_at(event_name, Moment::Compact)) {
            Some(reason) => Some(json!({"continue": false, "stopReason": reason})),
            None => replies::nested(event_name, reply),
        }
    }

    fn files(&self, workspace: &Workspace) -> Files {
        let shared = workspace.project.top.join(".codex/hooks.json");
        Files { personal: None, shared, user: home(workspace).join("hooks.json") }
    }

    fn handler(&self, hook: &Hook, command: &dyn Fn(&str) -> String) -> Json {
        let command = command(match hook.room {
            0 => "",
            _ if hook.is_start() => " --frame 1 --budget 0",
            _ => " --budget 0",
        });
        let mut handler = json!({"type": "command", "command": command, "timeout": hook.seconds()});
        if hook.room > 0 {
            handler["additionalContextLimit"] = json!(0);
        }
        handler
    }

    fn obstacles(&self, workspace: &Workspace, site: &Site) -> Vec<Obstacle> {
        let files = config_files(workspace);
        let config = declared::settings(&files[1]).unwrap_or_default();
        let ours = declared::at(&PROFILE, site).unwrap_or_default();
        let untrusted = ours.iter().filter(|declared| !is_trusted(&config, site, declared)).count();
        let project = &workspace.project;
        let trusts = |top: &PathBuf| config["projects"][&*top.to_string_lossy()]["trust_level"] == "trusted";
        let needs_project = site.path.parent() != files[1].parent() && site.path.starts_with(&project.top);
        let what = match untrusted {
            0 if needs_project && !project.tops().chain([&project.identity()]).any(trusts) => {
                Some("this project".into())
            }
            0 => None,
            hooks => Some(counted(hooks, "hook")),
        };
        Obstacle::switch(&files, "/features/hooks", false).into_iter().chain(what.map(Obstacle::Untrusted)).collect()
    }

    fn read_usage(&self, details: &PayloadDetails, workspace: &Workspace) -> ReportedUsage {
        usage::codex::read_usage(details, &config_files(workspace))
    }

    fn mcp_servers(&self, workspace: &Workspace) -> Vec<Server> {
        servers::declared(config_files(workspace), "mcp_servers")
    }

    fn transcripts(&self, workspace: &Workspace) -> Vec<PathBuf> {
        transcript::under(&home(workspace).join("sessions"))
    }

    fn read_transcript(&self, row: &mut Json) -> Option<Vec<TranscriptItem>> {
        transcript::codex::read(&PROFILE.tools, row)
    }
}
