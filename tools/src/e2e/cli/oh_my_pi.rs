//! Oh-My-Pi, a fork of Pi that has no trust step.

use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::chat::Chat;
use super::{Cli, MODEL, Tools, pi};
use crate::e2e::harness::{Launch, Marks};
use crate::e2e::npm::{BUN, Package};

pub const OH_MY_PI: Cli = Cli {
    id: "oh-my-pi",
    package: Package {
        name: "@oh-my-pi/pi-coding-agent",
        version: "18.2.3",
        program: "@oh-my-pi/pi-coding-agent/dist/cli.js",
        runtime: Some(&BUN),
    },
    api: &Chat {
        tools: Tools {
            edit: |path, old, new| ("edit", json!({"path": path, "old_string": old, "new_string": new})),
            ..pi::TOOLS
        },
        compaction: "handoff document",
    },
    marks: Marks { ready: MODEL, busy: "Working" },
    set_up,
    headless: "--print",
    resume: "--continue",
};

fn set_up(launch: &Launch, command: &mut Command) -> Result<()> {
    let config = json!({
        "startup": {"checkUpdate": false, "setupWizard": false},
        // It would look for these on their local ports.
        "disabledProviders": ["ollama", "llama.cpp", "lm-studio"],
        // An edit in the default mode needs a hash from an earlier read.
        "edit": {"mode": "replace"},
        "compaction": {"keepRecentTokens": pi::KEEP_RECENT_TOKENS},
    });
    launch.store(".omp/agent/config.yml", &config)?;
    launch.store(".omp/agent/models.yml", &pi::models(launch))?;
    command.env("AWS_EC2_METADATA_DISABLED", "true").args(["--no-lsp", "--model", &format!("mock/{MODEL}")]);
    Ok(())
}
