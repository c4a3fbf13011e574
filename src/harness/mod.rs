//! One adapter for each harness. The rest of the program knows a harness only through [`Harness`] and its [`Profile`].

mod antigravity;
pub mod any_shell;
pub mod claude_code;
mod codex;
pub mod contract;
mod copilot;
pub mod cost;
mod cursor;
pub mod declared;
mod dialect;
pub mod frames;
mod gemini;
pub mod handlers;
pub mod instructions;
pub mod mentions;
pub mod obstacles;
mod oh_my_pi;
mod opencode;
mod paths;
pub mod payload;
mod pi;
pub mod profile;
pub mod replies;
pub mod servers;
pub mod skills;
mod status;
pub mod tools;
pub mod transcript;
pub mod usage;
pub mod wiring;

pub use profile::{Capability, Hook, Moment, Profile};

use std::path::{Path, PathBuf};

use obstacles::Obstacle;
use payload::Payload;
use serde_json::{Value as Json, json};
use wiring::{Files, Scope, Site};

use crate::engine::Verdict;
use crate::event::{Continuity, Event, ModelReply};
use crate::platform::Env;
use crate::store::session::SessionFile;
use crate::workspace::Workspace;

/// The harness that is meant where none is named. Docs refer to tools by this harness's names for them.
pub static DEFAULT: &dyn Harness = &claude_code::ClaudeCode;

/// Every harness, in the order in which they are listed to the user.
pub static ALL: &[&dyn Harness] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
    &opencode::OpenCode,
    &pi::Pi,
    &oh_my_pi::OhMyPi,
    &cursor::Cursor,
    &antigravity::Antigravity,
];

/// The harness with this id, as `--harness` takes it.
pub fn find(id: &str) -> Option<&'static dyn Harness> {
    // The JavaScript ctxroute's hooks use this spelling.
    let id = if id == "claudeCode" { "claude-code" } else { id };
    ALL.iter().copied().find(|harness| harness.profile().id == id)
}

pub fn ids() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|harness| harness.profile().id)
}

/// The harness that sent this payload to a hook in the settings of `host`, if that is not `host` itself.
///
/// Some harnesses also run the hooks that are declared for Claude Code.
pub fn guest(host: &dyn Harness, payload: &Payload) -> Option<&'static dyn Harness> {
    ALL.iter().copied().find(|guest| guest.is_guest_of(host.profile().id, payload))
}

/// What the hook's command line and process say about an event, beside its payload.
#[derive(Clone, Copy, Debug, Default)]
pub struct Invocation<'a> {
    /// The folder that the hook runs in, for a payload that names none.
    pub cwd: Option<&'a Path>,
    /// `--event`: the event's name, for a payload that has no known one.
    pub event: Option<&'a str>,
    /// `--frame`: which of an event's several declarations this run is, counted from 1.
    pub frame: Option<usize>,
    /// `--budget`: the size of output that the declaration allows. 0 is no limit beyond the harness's own.
    pub budget: Option<usize>,
}

/// What an adapter makes of a payload.
pub struct Decoded {
    pub event: Event,
    /// The harness's name for the event, which [`Harness::encode`] is given back.
    pub name: String,
    pub details: usage::PayloadDetails,
}

/// What one run of the hook answers, before it is put in a harness's format. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub verdict: Verdict,
    /// The text for the model.
    pub context: String,
    /// The lines for the user.
    pub notices: Vec<String>,
    /// Instructions for the model that summarises the context in a compaction.
    pub for_summary: Option<&'static str>,
    /// The first prompt of a new session, if the harness is to start one.
    pub restart: Option<String>,
}

/// The adapter for one harness: it decodes payloads, encodes replies, and says where the harness keeps its files.
///
/// A new adapter needs `profile`, `encode` and `files`, and a place in [`ALL`]. The other methods have defaults, which
/// suit a harness whose payloads and settings are shaped like Claude Code's.
pub trait Harness: Sync {
    /// The table that describes the harness.
    fn profile(&self) -> &'static Profile;

    /// Puts a reply in the harness's format. `None` prints nothing, and a JSON string is printed as plain text.
    ///
    /// The default reply must give an output that changes nothing: the wiring also prints it where ctxroute is missing.
    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json>;

    /// The file of each scope that declares the hooks, or that is the plugin.
    fn files(&self, workspace: &Workspace) -> Files;

    /// Turns a payload into an event. An error says why the payload cannot be understood.
    ///
    /// The default goes by the profile alone. Override it for what `spellings` cannot say, and call `dialect::decode`.
    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
        dialect::decode(self.profile(), payload, invocation)
    }

    /// Adds to a decoded event what the payload leaves out and the disk has. It is called once the workspace is known.
    fn complete(&self, _: &mut Decoded, _: &Workspace, _: &SessionFile) {}

    /// Whether this harness sent the payload, though the hook is declared in the settings of the one with id `host`.
    fn is_guest_of(&self, _host: &str, _: &Payload) -> bool {
        false
    }

    /// The JSON that declares one run of the hook in the settings.
    ///
    /// `command` returns the shell command. It takes any further arguments for the hook, each after a space.
    fn handler(&self, hook: &Hook, command: &dyn Fn(&str) -> String) -> Json {
        json!({"type": "command", "command": command(""), "timeout": hook.seconds})
    }

    /// The item of an event's list, in the settings, that holds these handlers. There is one handler for each frame.
    fn entry(&self, _: &Hook, handlers: Vec<Json>) -> Json {
        json!({"hooks": handlers})
    }

    /// What keeps the harness from running the hooks that are declared at a site, for `doctor` to report.
    fn obstacles(&self, _: &Workspace, _: &Site) -> Vec<Obstacle> {
        Vec::new()
    }

    /// What the harness's own program says keeps it from running them, if it can be asked.
    fn ask_for_obstacles(&self, _program: &Path, _: &Workspace, _: &Site) -> Vec<Obstacle> {
        Vec::new()
    }

    /// Whether, in this linked worktree, the harness runs the personal wiring of the main checkout.
    fn reads_main_checkout(&self, _: &Workspace) -> bool {
        self.profile().reads_main_checkout
    }

    /// Who brings an instruction file below the project's top into the context. The default goes by the profile.
    fn nested(&self, _file: &Path, _: &Workspace) -> instructions::Nested {
        instructions::Nested::LoadedBy(self.profile().instructions.nested_by)
    }

    /// Whether ctxroute's plugin from the harness's marketplace is on.
    fn has_our_plugin(&self, _: &Workspace) -> bool {
        false
    }

    /// The value that the harness's settings give a variable of its hooks.
    fn variable(&self, _: &Workspace, _name: &str) -> Option<String> {
        None
    }

    /// The files besides [`Self::files`] that may declare hooks, in TOML: the project's, the user's and an organisation's.
    fn hook_configs(&self, _: &Workspace) -> Option<[PathBuf; 3]> {
        None
    }

    /// Whether the hookify plugin is on, and runs its rules by itself.
    fn runs_hookify(&self, _: &Workspace) -> bool {
        false
    }

    /// The reply of the model that a call belongs to. The default takes it from the payload.
    fn model_reply(&self, details: &usage::PayloadDetails, _: &Workspace) -> ModelReply {
        details.model_reply
    }

    /// Answers `Host::continuity`, for an adapter that leaves it open at a prompt whether there was a rewind.
    fn continuity(&self, _: &Event, _: &usage::PayloadDetails, _since: Option<&str>) -> Continuity {
        Continuity::Unbroken
    }

    /// The usage and the window of the context that `details` describe. The default takes them from the payload.
    fn read_usage(&self, details: &usage::PayloadDetails, _: &Workspace) -> usage::ReportedUsage {
        usage::in_payload(details)
    }

    /// The settings files whose status line would be hidden by one in this scope, highest precedence first.
    ///
    /// `None` if the scope cannot have a status line.
    fn beneath_status_line(&self, _: &Workspace, _: Scope) -> Option<Vec<PathBuf>> {
        None
    }

    /// The MCP servers that the harness's settings declare for this project.
    fn mcp_servers(&self, _: &Workspace) -> Vec<servers::Server> {
        Vec::new()
    }

    /// The transcripts that may belong to this project's sessions, for `replay` to read.
    fn transcripts(&self, _: &Workspace) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What one line of a transcript records. `None` if the line is not in this harness's format.
    fn read_transcript(&self, _: &mut Json) -> Option<Vec<transcript::TranscriptItem>> {
        None
    }

    /// The id of the harness's own process. It outlives a session, and so ties a brief to the terminal that wrote it.
    fn process(&self, env: &Env) -> Option<u32> {
        let named = env.number(wiring::PARENT_VARIABLE).filter(|_| self.profile().fails_closed);
        named.or(env.parent_pid)
    }

    /// The session's own folder, if the event's may be another. The default takes it from the profile's variable.
    fn project_dir(&self, env: &Env, _: &Decoded) -> Option<PathBuf> {
        env.path(self.profile().project_variable?)
    }
}
