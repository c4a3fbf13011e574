//! Drives Claude Code, headless through its stream-json protocol.

mod api;

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::harness::{Harness, Launch, Marks};
use super::json_lines::JsonLines;
use super::mock::Api;
use super::npm::Package;
use super::run::Report;
use super::script::Turn;
use crate::sandbox::Sandbox;

const API_KEY: &str = "made-up-key-for-the-mock-model";

pub struct ClaudeCode;

impl Harness for ClaudeCode {
    fn id(&self) -> &'static str {
        "claude-code"
    }

    fn package(&self) -> Package {
        Package {
            name: "@anthropic-ai/claude-code",
            version: "2.1.358",
            program: "@anthropic-ai/claude-code-linux-{cpu}/claude",
            runtime: None,
        }
    }

    fn api(&self) -> &'static dyn Api {
        &api::Messages
    }

    fn marks(&self) -> Marks {
        Marks { ready: "❯", busy: "esc to interrupt" }
    }

    fn prepare(&self, launch: &Launch) -> Result<Command> {
        finish_onboarding(launch.sandbox)?;
        let mut command = launch.command();
        command
            .env("ANTHROPIC_API_KEY", API_KEY)
            .env("ANTHROPIC_BASE_URL", launch.url)
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .arg("--permission-mode=manual");
        if !launch.script.asks_permission {
            command.arg("--allowedTools=Bash,Read,Edit,Write,Agent");
        }
        Ok(command)
    }

    fn play(&self, mut command: Command, launch: &Launch) -> Result<Report> {
        command
            .args(["--print", "--verbose", "--include-hook-events"])
            .args(["--input-format=stream-json", "--output-format=stream-json"])
            .arg("--permission-prompt-tool=stdio");
        let mut claude = JsonLines::spawn(command, launch.sandbox.root())?;
        let mut report = Report::default();
        for turn in &launch.script.turns {
            let prompt = match turn {
                Turn::Prompt(text) => text,
                Turn::Compact => "/compact",
            };
            claude.send(&json!({"type": "user", "message": {"role": "user", "content": prompt}}))?;
            finish_turn(&mut claude, &mut report)?;
        }
        claude.finish()?;
        Ok(report)
    }
}

/// Answers the questions of a first start: the key is approved and the project trusted.
fn finish_onboarding(sandbox: &Sandbox) -> Result<()> {
    let path = sandbox.home().join(".claude.json");
    let mut config = match path.exists() {
        true => serde_json::from_str(&sandbox.read(&path)?)?,
        false => json!({}),
    };
    config["hasCompletedOnboarding"] = json!(true);
    config["customApiKeyResponses"] = json!({"approved": [API_KEY[API_KEY.len() - 20..]], "rejected": []});
    config["projects"][sandbox.project().display().to_string()]["hasTrustDialogAccepted"] = json!(true);
    sandbox.write(path, &config.to_string())
}

fn finish_turn(claude: &mut JsonLines, report: &mut Report) -> Result<()> {
    loop {
        let message = claude.receive()?;
        if message["type"] == "result" {
            ensure!(message["is_error"] == false, "the turn failed: {message}");
            return Ok(());
        } else if message["request"]["subtype"] == "can_use_tool" {
            report.permission_prompts += 1;
            claude.send(&refusal(&message["request_id"]))?;
        } else if message["subtype"] == "hook_response" {
            report.hook_runs += 1;
            if message["outcome"] != "success" || message["stderr"] != "" {
                report.hook_errors.push(message.to_string());
            }
        }
    }
}

fn refusal(request_id: &Value) -> Value {
    json!({"type": "control_response", "response": {
        "subtype": "success",
        "request_id": request_id,
        "response": {"behavior": "deny", "message": "The user said no."},
    }})
}
