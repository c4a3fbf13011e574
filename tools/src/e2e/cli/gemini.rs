//! Gemini CLI.

use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::generate::GenerateContent;
use super::{API_KEY, Cli, Tools};
use crate::e2e::harness::{Launch, Marks};
use crate::e2e::npm::{NODE, Package};

pub const GEMINI: Cli = Cli {
    id: "gemini-cli",
    package: Package {
        name: "@google/gemini-cli",
        version: "0.72.0",
        program: "@google/gemini-cli/bundle/gemini.js",
        runtime: Some(&NODE),
    },
    api: &GenerateContent(Tools {
        shell: |command| ("run_shell_command", json!({"command": command})),
        create: |path, text| ("write_file", json!({"file_path": path, "content": text})),
        edit: |path, old, new| {
            ("replace", json!({"file_path": path, "instruction": "Edit.", "old_string": old, "new_string": new}))
        },
        subagent: Some(|task| ("invoke_agent", json!({"agent_name": "generalist", "prompt": task}))),
    }),
    marks: Marks { ready: "Type your message", busy: "esc to cancel" },
    set_up,
    headless: "--prompt",
    resume: "--resume=latest",
};

fn set_up(launch: &Launch, command: &mut Command) -> Result<()> {
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
    });
    launch.store(".gemini/settings.json", &settings)?;
    launch.store(".gemini/trustedFolders.json", &json!({launch.project(): "TRUST_FOLDER"}))?;
    command
        .env("GEMINI_API_KEY", API_KEY)
        .env("GOOGLE_GEMINI_BASE_URL", launch.url)
        // Otherwise it starts a second process, which a kill would miss.
        .env("GEMINI_CLI_NO_RELAUNCH", "true")
        .args(["--yolo", "--model=gemini-2.5-pro"]);
    Ok(())
}
