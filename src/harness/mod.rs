//! One adapter for each harness: all that the rest of the program knows of it.

mod antigravity;
pub mod claude_code;
mod codex;
pub mod contract;
mod copilot;
mod cursor;
pub mod declared;
mod dialect;
pub mod frames;
mod gemini;
mod oh_my_pi;
mod opencode;
pub mod payload;
mod pi;
pub mod profile;
pub mod replies;
pub mod servers;
pub mod skills;
pub mod tools;
pub mod transcript;
pub mod usage;
pub mod wiring;

pub use profile::{Capability, Hook, Moment, Profile};

use std::path::{Path, PathBuf};

use payload::Payload;
use serde_json::{Value as Json, json};
use wiring::{Files, Obstacle, Scope, Site};

use crate::engine::Verdict;
use crate::event::Event;
use crate::platform::Env;
use crate::store::session::SessionFile;
use crate::workspace::Workspace;

/// The harness that is meant where none is named. Docs know tools by its names for them.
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

pub fn find(id: &str) -> Option<&'static dyn Harness> {
    // The JavaScript ctxroute's hooks spell it so.
    let id = if id == "claudeCode" { "claude-code" } else { id };
    ALL.iter().copied().find(|harness| harness.profile().id == id)
}

pub fn ids() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|harness| harness.profile().id)
}

/// The harness that has run a hook from the settings of `host`, if that is not `host` itself.
pub fn guest(host: &dyn Harness, payload: &Payload) -> Option<&'static dyn Harness> {
    ALL.iter().copied().find(|guest| guest.is_guest_of(host.profile().id, payload))
}

/// How one declaration of the hook was started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Invocation<'a> {
    /// The folder that it runs in, for a payload that names none.
    pub cwd: Option<&'a Path>,
    pub event: Option<&'a str>,
    pub frame: Option<usize>,
    /// The size of output that the declaration allows. 0 is no limit.
    pub budget: Option<usize>,
}

pub struct Decoded {
    pub event: Event,
    /// The harness's name for it.
    pub name: String,
    pub details: usage::PayloadDetails,
}

/// What one run has to say.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub verdict: Verdict,
    /// For the model.
    pub context: String,
    /// For the user.
    pub notices: Vec<String>,
    /// For the model that summarises the context.
    pub for_summary: Option<&'static str>,
    /// Start a new session, with this prompt.
    pub restart: Option<String>,
}

pub trait Harness: Sync {
    fn profile(&self) -> &'static Profile;

    /// `None` prints nothing, and a string is printed as it is.
    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json>;

    /// The files that declare hooks, or that are the plugin.
    fn files(&self, workspace: &Workspace) -> Files;

    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
        dialect::decode(self.profile(), payload, invocation)
    }

    /// Adds what the payload leaves out and the disk knows.
    fn complete(&self, _: &mut Decoded, _: &Workspace, _: &SessionFile) {}

    /// Whether it has sent this payload to a hook in the settings of the harness `host`.
    fn is_guest_of(&self, _host: &str, _: &Payload) -> bool {
        false
    }

    /// One declaration of a hook. `command` takes the arguments to add to the hook's.
    fn handler(&self, hook: &Hook, command: &dyn Fn(&str) -> String) -> Json {
        json!({"type": "command", "command": command(""), "timeout": hook.seconds()})
    }

    /// The item of an event's list that holds its declarations.
    fn entry(&self, _: &Hook, handlers: Vec<Json>) -> Json {
        json!({"hooks": handlers})
    }

    /// What keeps it from running the hooks that are declared at a site.
    fn obstacles(&self, _: &Workspace, _: &Site) -> Vec<Obstacle> {
        Vec::new()
    }

    /// How full the context is that `clues` lead to.
    fn read_usage(&self, details: &usage::PayloadDetails, _: &Workspace) -> usage::ReportedUsage {
        usage::in_payload(details)
    }

    /// If the scope can have a status line: the settings files whose own it would hide, by precedence.
    fn beneath_status_line(&self, _: &Workspace, _: Scope) -> Option<Vec<PathBuf>> {
        None
    }

    fn mcp_servers(&self, _: &Workspace) -> Vec<servers::Server> {
        Vec::new()
    }

    /// The transcripts that may be of this project's sessions.
    fn transcripts(&self, _: &Workspace) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What a line of a transcript says. `None` if it is not one of this harness's.
    fn read_transcript(&self, _: &mut Json) -> Option<Vec<transcript::TranscriptItem>> {
        None
    }

    /// The harness's own process, which outlives its sessions.
    fn process(&self, env: &Env) -> Option<u32> {
        let named = env.number(wiring::PARENT_VARIABLE).filter(|_| self.profile().fails_closed);
        named.or(env.parent_pid)
    }

    fn project_dir(&self, env: &Env) -> Option<PathBuf> {
        env.path(self.profile().project_variable?)
    }
}
