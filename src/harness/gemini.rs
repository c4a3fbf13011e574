//! The adapter for Gemini CLI.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::payload::Payload;
use super::replies::fields;
use super::servers::{self, Server};
use super::tools::{Tool, Tools};
use super::usage::{self, PayloadDetails, ReportedUsage};
use super::wiring::{Files, Obstacle, Site};
use super::{Capability, Decoded, Harness, Hook, Invocation, Moment, Profile, Reply, dialect};
use crate::event::{Action, Agent, AgentId, EventKind, RestartMethod};
use crate::workspace::Workspace;

/// Gemini CLI, which appends the hook's text to a tool's result and does not mark a subagent's calls.
pub struct Gemini;

/// A tool result over this size loses its end, where the hook's text is. A shell command's result loses its middle.
const RESULT_BYTES: usize = 64 << 10;
/// Less room than this is not worth cutting a doc for.
const LEAST_ROOM: usize = 1000;
const SHELL: &str = "run_shell_command";
const SPAWN: &str = "invoke_agent";

const PROFILE: Profile = Profile {
    id: "gemini-cli",
    name: "Gemini CLI",
    tested: Some("0.72.0"),
    program: "gemini",
    marks: &[".gemini/settings.json"],
    hooks: &[
        // Text sent here is lost after `/clear`, and becomes part of the prompt in a headless run.
        Hook::new("SessionStart", Moment::Start, 0),
        Hook::new("BeforeAgent", Moment::Prompt, 200_000),
        Hook::new("BeforeTool", Moment::Before, 0),
        // A long shell result keeps its last 32,000 characters, and escaping makes the hook's text grow.
        Hook::new("AfterTool", Moment::After, 24_000),
        Hook::new("AfterAgent", Moment::Stop, 0),
    ],
    capabilities: &[
        Capability::Notices,
        Capability::Usage,
        Capability::Window,
        Capability::Reply,
        Capability::Subagents,
        Capability::ServerNames,
        Capability::Transcript,
    ],
    spellings: &[("/prompt_response", "last_assistant_message")],
    tools: Tools {
        built_in: &[
            Tool::shell(SHELL),
            Tool::plain("read_file", &["Read"]),
            Tool::writing("write_file", &["Write"]),
            Tool::writing("replace", &["Edit"]),
            Tool::plain("glob", &["Glob"]),
            Tool::plain("list_directory", &[]),
            Tool::plain("grep_search", &["Grep"]),
            Tool::plain("web_fetch", &["WebFetch"]),
            Tool::plain("google_web_search", &["WebSearch"]),
            Tool::plain("activate_skill", &["Skill"]),
            Tool::spawning(SPAWN),
        ],
        parameters: &[("dir_path", "path")],
        shell_folder: "dir_path",
    },
    is_stamped: true,
    fails_closed: true,
    project_variable: Some("GEMINI_PROJECT_DIR"),
    restart: RestartMethod::InPlace,
    trust_step: Some("Gemini CLI runs hooks only in a folder that you trust. Start `gemini` here, and trust it."),
    caveats: &[
        "It turns `<` and `>` in delivered text into `&lt;` and `&gt;`.",
        "Its docs say that it masks old tool results, and the docs in them, with no signal.",
        "It does not mark a subagent's calls, so they are told apart by the transcript.",
    ],
    ..Profile::USUAL
};

/// The project's and the user's settings files, which is their order of precedence.
fn settings_files(workspace: &Workspace) -> [PathBuf; 2] {
    let home = workspace.env.path("GEMINI_CLI_HOME").unwrap_or_else(|| workspace.env.home.clone());
    [&workspace.project.top, &home].map(|folder| folder.join(".gemini/settings.json"))
}

/// The subagent that makes a call, if the main agent's last reply started one and did not itself ask for this call.
fn subagent(reply: &Json, tool: &Json, input: &Json) -> Option<Agent> {
    let calls = reply["toolCalls"].as_array()?;
    let spawn = calls.iter().find(|call| call["name"] == SPAWN)?;
    let (id, kind) = (spawn["id"].as_str()?.to_owned(), spawn["args"]["agent_name"].as_str().map(str::to_owned));
    (!calls.iter().any(|call| call["name"] == *tool && call["args"] == *input)).then_some(Agent::subagent(id, kind))
}

impl Harness for Gemini {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
        let (tool, response, mcp) =
            (payload.get("tool_name"), payload.get("tool_response"), payload.get("mcp_context"));
        let reply = payload.text("transcript_path").and_then(|path| usage::gemini::last_reply(path.as_ref()));
        let reply = reply.unwrap_or_default();
        let agent = subagent(&reply, tool, payload.get("tool_input")).filter(|_| tool.is_string() && tool != SPAWN);
        let alias = mcp["server_name"].as_str().zip(mcp["tool_name"].as_str());
        let alias = alias.map(|(server, tool)| servers::tool_name(server, tool));
        let room = match &response["llmContent"] {
            _ if !response["error"].is_null() => 0,
            Json::String(result) if tool != SHELL => RESULT_BYTES.saturating_sub(result.len()) / 2,
            _ => usize::MAX,
        };
        let Decoded { mut event, name, mut details } = dialect::decode(&PROFILE, payload, invocation)?;
        event.channel.context.take_if(|_| room < LEAST_ROOM);
        event.channel.context.iter_mut().for_each(|cap| cap.size = cap.size.min(room));
        if let Some(call) = event.kind.call_mut() {
            call.aliases.extend(alias);
            event.agent = agent.filter(|_| call.action != Action::Spawn).unwrap_or_default();
            details.agent = event.agent.id.clone();
        }
        // The payload joins all replies of the turn, and only the last is wanted.
        if let (EventKind::Stop { reply: all, .. }, Some(last)) = (&mut event.kind, reply["content"].as_str())
            && !last.is_empty()
            && all.ends_with(last)
        {
            *all = last.to_owned();
        }
        if details.agent == AgentId::Main {
            details.tokens = reply["tokens"]["input"].as_u64();
            details.model = reply["model"].as_str().unwrap_or_default().to_owned();
        }
        Ok(Decoded { event, name, details })
    }

    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json> {
        let (denied, held) = (reply.refusal().or(reply.answer()), reply.hold().or(reply.restart.as_deref()));
        let specific = fields([
            ("hookEventName", json!(event_name)),
            ("additionalContext", json!(reply.context)),
            ("clearContext", json!(reply.restart.as_ref().map(|_| true))),
        ]);
        fields([
            ("decision", json!(denied.map(|_| "deny").or(held.map(|_| "block")))),
            ("reason", json!(denied.or(held))),
            ("hookSpecificOutput", json!(specific.filter(|_| !reply.context.is_empty() || reply.restart.is_some()))),
            ("systemMessage", json!(reply.notices.join("\n"))),
        ])
    }

    fn files(&self, workspace: &Workspace) -> Files {
        let [shared, user] = settings_files(workspace);
        Files { personal: None, shared, user }
    }

    fn handler(&self, hook: &Hook, command: &dyn Fn(&str) -> String) -> Json {
        json!({"name": "ctxroute", "type": "command", "command": command(""), "timeout": hook.seconds() * 1000})
    }

    fn obstacles(&self, workspace: &Workspace, _: &Site) -> Vec<Obstacle> {
        Vec::from_iter(Obstacle::switch(&settings_files(workspace), "/hooksConfig/enabled", false))
    }

    fn read_usage(&self, details: &PayloadDetails, workspace: &Workspace) -> ReportedUsage {
        let window = usage::gemini::usable_window(&details.model, &settings_files(workspace));
        ReportedUsage { window: Some(window), ..usage::in_payload(details) }
    }

    fn mcp_servers(&self, workspace: &Workspace) -> Vec<Server> {
        servers::declared(settings_files(workspace), "mcpServers")
    }
}
