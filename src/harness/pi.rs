//! The adapter for Pi.

use serde_json::Value as Json;

use super::profile::{PLUGIN_HOOKS, WiringKind};
use super::tools::{Tool, Tools};
use super::wiring::Files;
use super::{Capability, Harness, Profile, Reply, replies};
use crate::event::RestartMethod;
use crate::workspace::Workspace;

/// Pi, which runs the hook through the extension in `plugins/pi.ts`.
pub struct Pi;

const PROFILE: Profile = Profile {
    id: "pi",
    name: "Pi",
    tested: Some("1.10.0"),
    program: "pi",
    marks: &[".pi"],
    kind: WiringKind::Plugin(include_str!("plugins/pi.ts")),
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
            Tool::plain("find", &["Glob"]),
            Tool::plain("grep", &["Grep"]),
        ],
        parameters: &[("path", "file_path"), ("oldText", "old_string"), ("newText", "new_string")],
        ..Tools::NONE
    },
    restart: RestartMethod::InReply,
    trust_step: Some("Pi skips a project's extensions until you trust it. Start `pi` here, and trust the project."),
    caveats: &["It has no subagents of its own."],
    ..Profile::USUAL
};

impl Harness for Pi {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn encode(&self, _: &str, reply: &Reply) -> Option<Json> {
        replies::for_plugin(reply)
    }

    fn files(&self, workspace: &Workspace) -> Files {
        let home = workspace.env.path("PI_CODING_AGENT_DIR").unwrap_or_else(|| workspace.env.home.join(".pi/agent"));
        Files::of_plugin([workspace.project.top.join(".pi/extensions"), home.join("extensions")])
    }
}
