//! A client of the JSON-RPC protocol of `codex app-server`.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::e2e::harness::items;
use crate::e2e::json_lines::JsonLines;
use crate::e2e::run::Report;
use crate::sandbox::Sandbox;

pub struct AppServer {
    lines: JsonLines,
    calls: u64,
    report: Report,
}

impl AppServer {
    pub fn start(mut codex: Command, sandbox: &Sandbox) -> Result<Self> {
        codex.arg("app-server");
        let mut server = Self { lines: JsonLines::spawn(codex, sandbox.root())?, calls: 0, report: Report::default() };
        server.call("initialize", json!({"clientInfo": {"name": "xtask", "version": "0"}}))?;
        server.lines.send(&json!({"method": "initialized"}))?;
        Ok(server)
    }

    /// Sends a request and returns its result.
    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let id = self.calls;
        self.lines.send(&json!({"id": id, "method": method, "params": params}))?;
        let mut reply = self.wait_for(|message| message["id"] == id && message["method"].is_null())?;
        ensure!(reply["error"].is_null(), "`{method}` failed: {reply}");
        Ok(reply["result"].take())
    }

    /// Waits for the end of the running turn of `thread`, which must succeed.
    pub fn finish_turn(&mut self, thread: &Value) -> Result<()> {
        let end =
            self.wait_for(|message| message["method"] == "turn/completed" && message["params"]["threadId"] == *thread)?;
        ensure!(end["params"]["turn"]["status"] == "completed", "the turn failed: {end}");
        Ok(())
    }

    pub fn finish(self) -> Result<Report> {
        self.lines.finish()?;
        Ok(self.report)
    }

    /// Reads up to the wanted message. On the way, it declines approvals and notes hook runs.
    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let message = self.lines.receive()?;
            let method = message["method"].as_str().unwrap_or_default();
            if wanted(&message) {
                return Ok(message);
            } else if method.ends_with("/requestApproval") {
                self.report.permission_prompts += 1;
                self.lines.send(&json!({"id": message["id"], "result": {"decision": "decline"}}))?;
            } else if method == "hook/completed" {
                let run = &message["params"]["run"];
                self.report.hook_runs += 1;
                if run["status"] == "failed" || items(&run["entries"]).any(|entry| entry["kind"] == "error") {
                    self.report.hook_errors.push(run.to_string());
                }
            }
        }
    }
}
