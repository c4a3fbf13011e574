//! OpenCode, which has no trust step.

use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::chat::Chat;
use super::{API_KEY, Cli, MAX_OUTPUT, MODEL, Tools, WINDOW};
use crate::e2e::harness::{Launch, Marks};
use crate::e2e::npm::Package;

pub const OPENCODE: Cli = Cli {
    id: "opencode",
    package: Package {
        name: "opencode-ai",
        version: "1.19.5",
        program: "opencode-linux-{cpu}/bin/opencode",
        runtime: None,
    },
    api: &Chat {
        tools: Tools {
            shell: |command| ("bash", json!({"command": command, "description": "Run"})),
            create: |path, text| ("write", json!({"filePath": path, "content": text})),
            edit: |path, old, new| ("edit", json!({"filePath": path, "oldString": old, "newString": new})),
            subagent: Some(|task| {
                ("task", json!({"description": "Subtask", "prompt": task, "subagent_type": "general"}))
            }),
        },
        compaction: "context summarization",
    },
    marks: Marks { ready: MODEL, busy: "esc interrupt" },
    set_up,
    headless: "run",
    resume: "--continue",
};

fn set_up(launch: &Launch, command: &mut Command) -> Result<()> {
    let config = json!({
        "autoupdate": false,
        "share": "disabled",
        "permission": "allow",
        "enabled_providers": ["mock"],
        "model": format!("mock/{MODEL}"),
        "provider": {"mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{}/v1", launch.url), "apiKey": API_KEY},
            "models": {MODEL: {"limit": {"context": WINDOW, "output": MAX_OUTPUT}}},
        }},
    });
    launch.store(".config/opencode/opencode.json", &config)?;
    command
        .envs(["MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map(|it| (format!("OPENCODE_DISABLE_{it}"), "1")))
        // It tries to install a package before it loads a plugin, and goes on once that has failed.
        .env("npm_config_offline", "true");
    Ok(())
}
