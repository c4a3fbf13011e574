//! Codex CLI.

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
use crate::event::{Action, Call, Cap, Channel, Measure};

pub struct Codex;

const CONTEXT_CAP: usize = 10_000;
/// The most that is known to arrive once a handler has lifted that cap.
const LIFTED_CAP: usize = 200_000;
const REASON_CAP: usize = 30_000;
const REACH_THE_MODEL: &[&str] = &["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"];

fn home(workspace: &Workspace) -> PathBuf {
    variable("CODEX_HOME").unwrap_or_else(|| workspace.places.home.join(".codex"))
}

/// By precedence.
fn config_files(workspace: &Workspace) -> [PathBuf; 2] {
    [workspace.project.top.join(".codex"), home(workspace)].map(|folder| folder.join("config.toml"))
}

impl Harness for Codex {
    fn profile(&self) -> &'static Profile {
        &Profile {
            id: "codex",
            name: "Codex",
            program: "codex",
            folder: ".codex",
            project_variable: None,
            session_variable: "CODEX_THREAD_ID",
            own_rules: None,
            can_ask: false,
            tools: &["Bash", "apply_patch", "spawn_agent"],
            skills: ".agents/skills",
            sigil: '$',
            new_session: "/new",
            can_restart: false,
            plugin: &[],
            trust_step: Some(
                "Codex runs a hook only once you trust it, and `codex exec` skips an untrusted one without a word. \
                 Start `codex` here, trust the project, and accept the hooks when it asks.",
            ),
        }
    }

    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
        // In code mode a script makes the call, and it may catch the refusal.
        let in_script = payload.text("tool_use_id").is_some_and(|id| id.starts_with("exec-"))
            || payload.text("parent_tool_use_id").is_some();
        let Decoded { mut event, name, clues } = nested::decode(self, payload, invocation, "turn_id")?;
        let cap = |size| Cap { size, measure: Measure::Bytes };
        event.channel = Channel {
            context: REACH_THE_MODEL
                .contains(&name.as_str())
                .then(|| cap(if invocation.budget.is_some() { LIFTED_CAP } else { CONTEXT_CAP })),
            reason: (name == "PreToolUse").then(|| cap(REASON_CAP)),
            reason_hidden: in_script,
            can_ask: self.profile().can_ask,
        };
        Ok(Decoded { event, name, clues })
    }

    fn call(&self, tool: String, input: Json) -> Call {
        let (action, aliases): (_, &[&str]) = match tool.as_str() {
            "apply_patch" => (Action::Patch, &["Edit", "Write"]),
            "spawn_agent" | "collaborationspawn_agent" => (Action::Spawn, &["Agent"]),
            _ => (Action::Read, &[]),
        };
        Call { tool, input, action, aliases: aliases.iter().map(|alias| alias.to_string()).collect(), parent: None }
    }

    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json> {
        match &reply.verdict {
            Verdict::Hold(reason) if event_name == "PreCompact" => {
                Some(json!({"continue": false, "stopReason": reason}))
            }
            _ => nested::encode(event_name, reply),
        }
    }

    fn sites(&self, setup: &Setup<'_>, scope: Scope) -> Vec<Site> {
        let project = &setup.workspace.project;
        let in_project = project.top.join(".codex/hooks.json");
        let in_home = home(setup.workspace).join("hooks.json");
        match scope {
            Scope::Shared => vec![Site { path: in_project, form: Form::Portable }],
            Scope::User => vec![Site { path: in_home, form: Form::FullPath }],
            Scope::Personal => {
                // There is no personal project file. The team's must not get our path, and a worktree's is not read.
                let is_shared = std::fs::read_to_string(&in_project)
                    .is_ok_and(|text| text.lines().any(|line| Form::Portable.owns(line)));
                let use_home = is_shared || setup.is_tracked(&in_project) || project.is_linked_worktree();
                let mut sites = vec![
                    Site { path: in_project, form: Form::FullPath },
                    Site { path: in_home, form: Form::OnlyIn(project.identity()) },
                ];
                sites.rotate_left(usize::from(use_home));
                sites
            }
        }
    }

    fn handlers(&self, _: &Setup<'_>, command: &dyn Fn(&str) -> String) -> Vec<(&'static str, Vec<Json>)> {
        let lifted = |frame: &str| {
            let command = command(&format!("{frame} --budget 0"));
            vec![
                json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS, "additionalContextLimit": 0}),
            ]
        };
        vec![
            ("SessionStart", lifted(" --frame 1")),
            ("SubagentStart", lifted(" --frame 1")),
            ("UserPromptSubmit", lifted("")),
            ("PreToolUse", lifted("")),
            ("PostToolUse", lifted("")),
            ("Stop", vec![json!({"type": "command", "command": command(""), "timeout": STOP_TIMEOUT_SECONDS})]),
            ("PreCompact", vec![json!({"type": "command", "command": command(""), "timeout": TIMEOUT_SECONDS})]),
        ]
    }

    fn room_in_one_step(&self, config: &Config, at_start: bool) -> Cap {
        wiring::room(config, Cap { size: LIFTED_CAP, measure: Measure::Bytes }, if at_start { 1 } else { 2 })
    }

    fn sight(&self, clues: &Clues, _: bool, workspace: &Workspace) -> Sighting {
        meter::codex::sight(clues, &config_files(workspace))
    }

    fn mcp_servers(&self, workspace: &Workspace) -> Vec<Server> {
        config_files(workspace).iter().flat_map(|file| servers::declared(file, &[&["mcp_servers"]])).collect()
    }

    fn transcripts(&self, workspace: &Workspace) -> Vec<PathBuf> {
        transcript::under(&home(workspace).join("sessions"))
    }

    fn read_transcript(&self, row: &mut Json) -> Option<Vec<Happening>> {
        transcript::codex::read(self, row)
    }
}
