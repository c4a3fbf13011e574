//! Pi.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::chat::Chat;
use super::{API_KEY, Cli, MAX_OUTPUT, MODEL, Tools, WINDOW};
use crate::e2e::harness::{Launch, Marks};
use crate::e2e::npm::{NODE, Package};

pub const PI: Cli = Cli {
    id: "pi",
    package: Package {
        name: "@earendil-works/pi-coding-agent",
        version: "1.11.0",
        program: "@earendil-works/pi-coding-agent/dist/bundle/cli.js",
        runtime: Some(&NODE),
    },
    api: &Chat { tools: TOOLS, compaction: "context summarization assistant" },
    marks: Marks { ready: MODEL, busy: "Working" },
    set_up,
    headless: "--print",
    resume: "--continue",
};

pub(super) const TOOLS: Tools = Tools {
    shell: |command| ("bash", json!({"command": command})),
    create: |path, text| ("write", json!({"path": path, "content": text})),
    edit: |path, old, new| ("edit", json!({"path": path, "edits": [{"oldText": old, "newText": new}]})),
    subagent: None,
};

/// A scripted history is short, whatever usage it reports. By default a compaction would keep all of it.
pub(super) const KEEP_RECENT_TOKENS: u64 = 10;

pub(super) fn models(launch: &Launch) -> Value {
    json!({"providers": {"mock": {
        "baseUrl": format!("{}/v1", launch.url),
        "api": "openai-completions",
        "apiKey": API_KEY,
        "models": [{"id": MODEL, "contextWindow": WINDOW, "maxTokens": MAX_OUTPUT}],
    }}})
}

fn set_up(launch: &Launch, command: &mut Command) -> Result<()> {
    launch.store(".pi/agent/models.json", &models(launch))?;
    launch.store(".pi/agent/settings.json", &json!({"compaction": {"keepRecentTokens": KEEP_RECENT_TOKENS}}))?;
    launch.store(".pi/agent/trust.json", &json!({launch.project(): true}))?;
    command.env("PI_OFFLINE", "1").env("PI_TELEMETRY", "0").args(["--provider", "mock", "--model", MODEL]);
    Ok(())
}
