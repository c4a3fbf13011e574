//! Codex's settings: the mock model on the command line, and trust in the user's `config.toml`.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::app_server::AppServer;
use crate::e2e::harness::{Launch, items};

const SETTINGS: &[&str] = &[
    "model=gpt-5.5",
    "model_provider=mock",
    "model_providers.mock.name=mock",
    "model_providers.mock.env_key=MOCK_API_KEY",
    "model_providers.mock.wire_api=responses",
    "analytics.enabled=false",
    "feedback.enabled=false",
    "check_for_update_on_startup=false",
    "features.plugins=false",
    // Keys from tmux come so fast that Enter would count as a pasted newline.
    "disable_paste_burst=true",
    // Without this, the terminal UI opens with an offer of a newer model.
    r#"notice.model_migrations={"gpt-5.5"="gpt-6-sol"}"#,
];

/// Codex, pointed at the mock model.
pub fn command(launch: &Launch) -> Command {
    let url = format!("model_providers.mock.base_url={}/v1", launch.url);
    let permissions = match launch.script.asks_permission {
        true => ["approval_policy=on-request", "sandbox_mode=read-only"],
        false => ["approval_policy=never", "sandbox_mode=danger-full-access"],
    };
    let mut command = launch.command();
    command.env("MOCK_API_KEY", "made-up");
    for setting in SETTINGS.iter().chain(&permissions).chain([&url.as_str()]) {
        command.args(["-c", setting]);
    }
    command
}

/// Stores what a user's answers at start-up would: trust in the project, then in each hook.
pub fn store_trust(launch: &Launch) -> Result<()> {
    let project = launch.sandbox.project();
    fs::create_dir_all(launch.sandbox.home().join(".codex"))?;
    let mut codex = AppServer::start(command(launch), launch.sandbox)?;
    let trusted = json!({project.display().to_string(): {"trust_level": "trusted"}});
    merge(&mut codex, "projects", trusted)?;

    let listed = codex.call("hooks/list", json!({"cwds": [project]}))?;
    let listed = &listed["data"][0];
    let mut complaints = items(&listed["warnings"]).chain(items(&listed["errors"]));
    ensure!(complaints.next().is_none(), "Codex dislikes the hooks: {listed}");
    let hashes = items(&listed["hooks"])
        .filter_map(|hook| Some((hook["key"].as_str()?, json!({"trusted_hash": hook["currentHash"]}))))
        .collect();
    merge(&mut codex, "hooks.state", hashes)?;
    codex.finish().map(drop)
}

/// Has Codex merge `table` into the one at `key` in the user's `config.toml`.
fn merge(codex: &mut AppServer, key: &str, table: Value) -> Result<()> {
    let edit = json!({"keyPath": key, "value": table, "mergeStrategy": "upsert"});
    codex.call("config/value/write", edit).map(drop)
}
