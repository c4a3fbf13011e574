//! One adapter for each harness: all that the rest of the program knows of it.

mod claude_code;
mod codex;
pub mod meter;
mod nested;
pub mod payload;
pub mod servers;
pub mod statusline;
pub mod transcript;
pub mod wiring;

use std::path::PathBuf;

use payload::Payload;
use serde_json::Value as Json;
use wiring::{Scope, Setup, Site};

use crate::catalog::{Config, Workspace};
use crate::engine::Verdict;
use crate::event::{Call, Cap, Event};
use crate::lang::vendor::Vendor;

pub static ALL: &[&dyn Harness] = &[&claude_code::ClaudeCode, &codex::Codex];

pub fn find(id: &str) -> Option<&'static dyn Harness> {
    // The JavaScript ctxroute's hooks spell it so.
    let id = if id == "claudeCode" { "claude-code" } else { id };
    ALL.iter().copied().find(|harness| harness.profile().id == id)
}

pub fn ids() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|harness| harness.profile().id)
}

pub struct Profile {
    pub id: &'static str,
    pub name: &'static str,
    /// The command that starts it.
    pub program: &'static str,
    /// Its folder, in a project or in the home folder.
    pub folder: &'static str,
    /// The variable in which it names the project's directory.
    pub project_variable: Option<&'static str>,
    /// The variable in which it gives the session's id to the commands that it runs.
    pub session_variable: &'static str,
    /// The format of rule files that it reads by itself.
    pub own_rules: Option<Vendor>,
    /// Whether a hook can put a call to the user.
    pub can_ask: bool,
    /// The names of its built-in tools.
    pub tools: &'static [&'static str],
    /// Where it looks for skills, in a project and in the home folder.
    pub skills: &'static str,
    /// What a skill's name is typed after, and the command that starts a new session.
    pub sigil: char,
    pub new_session: &'static str,
    /// Whether its plugin can do that with no keystroke.
    pub can_restart: bool,
    /// The files of that plugin, within the folder of skills.
    pub plugin: &'static [(&'static str, &'static str)],
    /// What the user must do before hooks run.
    pub trust_step: Option<&'static str>,
}

/// How one declaration of the hook was started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Invocation<'a> {
    pub event: Option<&'a str>,
    pub frame: Option<usize>,
    /// The size of output that the declaration allows. 0 is no limit.
    pub budget: Option<usize>,
}

pub struct Decoded {
    pub event: Event,
    /// The harness's name for it.
    pub name: String,
    pub clues: meter::Clues,
}

/// What one run has to say.
#[derive(Debug, Default)]
pub struct Reply {
    pub verdict: Verdict,
    /// For the model.
    pub context: String,
    /// For the user.
    pub notices: Vec<String>,
    /// For the model that summarises the context.
    pub for_summary: Option<&'static str>,
}

pub trait Harness: Sync {
    fn profile(&self) -> &'static Profile;

    fn decode(&self, payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String>;

    /// A call of one of the harness's tools.
    fn call(&self, tool: String, input: Json) -> Call;

    /// `None` prints nothing, and a string is printed as it is.
    fn encode(&self, event_name: &str, reply: &Reply) -> Option<Json>;

    /// The settings files that may hold this scope's wiring. `init` writes to the first.
    fn sites(&self, setup: &Setup<'_>, scope: Scope) -> Vec<Site>;

    /// The handlers of each event. `command` takes the arguments to add to the hook's.
    fn handlers(&self, setup: &Setup<'_>, command: &dyn Fn(&str) -> String) -> Vec<(&'static str, Vec<Json>)>;

    /// About how much text its wiring carries into the model's next request, from a call or from a start.
    fn room_in_one_step(&self, config: &Config, at_start: bool) -> Cap;

    /// How full the context is that `clues` lead to.
    fn sight(&self, clues: &meter::Clues, in_subagent: bool, workspace: &Workspace) -> meter::Sighting;

    /// If the scope can have a status line: the settings files whose own it would hide, by precedence.
    fn beneath_status_line(&self, _: &Workspace, _: Scope) -> Option<Vec<PathBuf>> {
        None
    }

    fn mcp_servers(&self, workspace: &Workspace) -> Vec<servers::Server>;

    /// The transcripts that may be of this project's sessions.
    fn transcripts(&self, workspace: &Workspace) -> Vec<PathBuf>;

    /// What a line of a transcript says. `None` if it is not one of this harness's.
    fn read_transcript(&self, row: &mut Json) -> Option<Vec<transcript::Happening>>;

    /// The harness's own process, which outlives its sessions.
    fn process(&self) -> Option<u32> {
        crate::platform::parent_process()
    }

    fn project_dir(&self) -> Option<PathBuf> {
        self.profile().project_variable.and_then(crate::catalog::places::variable)
    }
}
