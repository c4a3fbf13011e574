//! Drives Codex, headless through `codex app-server`.
//!
//! Unlike `codex exec`, that takes several prompts in one session, compacts on request, asks for
//! approval and reports each hook run.

mod api;
mod app_server;
mod config;

use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::harness::{Harness, Launch, Marks};
use super::mock::Api;
use super::npm::Package;
use super::run::Report;
use super::script::Turn;
use app_server::AppServer;

pub struct Codex;

impl Harness for Codex {
    fn id(&self) -> &'static str {
        "codex"
    }

    fn package(&self) -> Package {
        Package {
            name: "@openai/codex",
            version: "0.177.3",
            program: "@openai/codex-linux-{cpu}/vendor/{arch}-unknown-linux-musl/bin/codex",
            runtime: None,
        }
    }

    fn api(&self) -> &'static dyn Api {
        &api::Responses
    }

    fn marks(&self) -> Marks {
        Marks { ready: "GPT-5.5 default", busy: "esc to interrupt" }
    }

    fn prepare(&self, launch: &Launch) -> Result<Command> {
        config::store_trust(launch)?;
        Ok(config::command(launch))
    }

    fn play(&self, command: Command, launch: &Launch) -> Result<Report> {
        let mut codex = AppServer::start(command, launch.sandbox)?;
        let started = codex.call("thread/start", json!({"cwd": launch.sandbox.project()}))?;
        let thread = &started["thread"]["id"];
        for turn in &launch.script.turns {
            match turn {
                Turn::Prompt(text) => {
                    codex.call("turn/start", json!({"threadId": thread, "input": [{"type": "text", "text": text}]}))
                }
                Turn::Compact => codex.call("thread/compact/start", json!({"threadId": thread})),
            }?;
            codex.finish_turn(thread)?;
        }
        codex.finish()
    }
}
