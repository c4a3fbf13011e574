//! The adapter for Oh-My-Pi.

use std::path::PathBuf;

use serde_json::Value as Json;

use super::payload::Payload;
use super::profile::{PLUGIN_HOOKS, WiringKind};
use super::servers::{self, Server};
use super::tools::{Tool, Tools};
use super::wiring::Files;
use super::{Capability, Decoded, Harness, Invocation, Profile, Reply, dialect, replies};
use crate::store::session::SessionFile;
use crate::workspace::Workspace;

/// Oh-My-Pi, which runs the hook through the extension in `plugins/oh_my_pi.ts`.
pub struct OhMyPi;

const PROFILE: Profile = Profile {
    id: "oh-my-pi",
    name: "Oh-My-Pi",
    tested: Some("18.2.3"),
    program: "omp",
    marks: &[".omp"],
    kind: WiringKind::Plugin(include_str!("plugins/oh_my_pi.ts")),
    hooks: PLUGIN_HOOKS,
    capabilities: &[
        Capability::Notices,
        Capability::Usage,
        Capability::Window,
        Capability::Reply,
        Capability::Subagents,
        Capability::ServerNames,
        Capability::Transcript,
        Capability::StartAfterCompaction,
    ],
    tools: Tools {
        built_in: &[
            Tool::shell("bash"),
            Tool::plain("read", &["Read"]),
            Tool::writing("write", &["Write"]),
            Tool::writing("edit", &["Edit"]),
            Tool::plain("glob", &["Glob"]),
            Tool::plain("grep", &["Grep"]),
            Tool::plain("web_search", &["WebSearch"]),
            Tool::spawning("task"),
        ],
        // An edit of several files names them all in `paths`, and the first in `path`.
        parameters: &[("paths", "file_path"), ("path", "file_path"), ("input", "new_string")],
        shell_folder: "cwd",
    },
    skips_ignored: true,
    caveats: &["It lets a stop be held eight times in a row at most, and gives judges 25 seconds in all."],
    ..Profile::USUAL
};

/// The folders of Oh-My-Pi's settings: the project's, then the user's.
fn folders(workspace: &Workspace) -> [PathBuf; 2] {
    [workspace.project.top.join(".omp"), workspace.env.home.join(".omp/agent")]
}

/// Strips the selectors that the path of a read may end in, as in `a.txt:1-20:raw`.
fn without_selectors(path: &str) -> &str {
    let is_range = |text: &str| text.chars().all(|c| c.is_ascii_digit() || "L-+,".contains(c));
    let is_selector = |text: &str| is_range(text) || ["raw", "conflicts"].contains(&text);
    let shorter =
        std::iter::successors(Some(path), |path| Some(path.rsplit_once(':').filter(|(_, end)| is_selector(end))?.0));
    shorter.last().unwrap_or(path)
}

impl Harness for OhMyPi {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn encode(&self, _: &str, reply: &Reply) -> Option<Json> {
        replies::for_plugin(reply)
    }

    fn decode(&self, mut payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
        let is_read = payload.text("tool_name") == Some("read");
        if let Some(Json::String(path)) = payload.fields.get_mut("tool_input").and_then(|input| input.get_mut("path"))
            && is_read
        {
            path.truncate(without_selectors(path).len());
        }
        dialect::decode(&PROFILE, payload, invocation)
    }

    fn complete(&self, decoded: &mut Decoded, workspace: &Workspace, _: &SessionFile) {
        servers::name_server(self, &mut decoded.event, workspace, ("mcp__", '_'), |name| name.split_once('_'));
    }

    fn files(&self, workspace: &Workspace) -> Files {
        Files::of_plugin(folders(workspace).map(|folder| folder.join("extensions")))
    }

    fn mcp_servers(&self, workspace: &Workspace) -> Vec<Server> {
        let files = folders(workspace).map(|folder| folder.join("mcp.json"));
        let files = files.into_iter().chain([workspace.project.top.join(".mcp.json")]);
        servers::declared(files, "mcpServers")
    }
}
