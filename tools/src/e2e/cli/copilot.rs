//! GitHub Copilot CLI, offline with a provider of the user's own.

use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::chat::Chat;
use super::{API_KEY, Cli, MODEL, Tools, WINDOW};
use crate::e2e::harness::{Launch, Marks};
use crate::e2e::npm::Package;

pub const COPILOT: Cli = Cli {
    id: "github-copilot-cli",
    package: Package {
        name: "@github/copilot",
        version: "1.0.102",
        program: "@github/copilot-linux-{cpu}/copilot",
        runtime: None,
    },
    api: &Chat {
        tools: Tools {
            shell: |command| ("bash", json!({"command": command, "description": "Run"})),
            create: |path, text| ("create", json!({"path": path, "file_text": text})),
            edit: |path, old, new| ("edit", json!({"path": path, "old_str": old, "new_str": new})),
            subagent: Some(|task| {
                let input = json!({
                    "name": "helper", "description": "Subtask", "prompt": task,
                    "agent_type": "general-purpose", "mode": "sync",
                });
                ("task", input)
            }),
        },
        compaction: "create a detailed summary of the conversation",
    },
    marks: Marks { ready: MODEL, busy: "esc interrupt" },
    set_up,
    headless: "--prompt",
    resume: "--continue",
};

fn set_up(launch: &Launch, command: &mut Command) -> Result<()> {
    launch.store(".copilot/config.json", &json!({"trustedFolders": [launch.project()]}))?;
    command
        .env("COPILOT_OFFLINE", "true")
        .env("COPILOT_AUTO_UPDATE", "false")
        .env("COPILOT_MODEL", MODEL)
        .env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", launch.url))
        .env("COPILOT_PROVIDER_API_KEY", API_KEY)
        .env("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", WINDOW.to_string())
        .arg("--allow-all-tools");
    Ok(())
}
