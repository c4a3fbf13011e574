//! What the tests need from a harness.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::claude::ClaudeCode;
use super::codex::Codex;
use super::mock::Api;
use super::npm::Package;
use super::run::Report;
use super::script::Script;
use crate::sandbox::Sandbox;

pub const ALL: &[&dyn Harness] = &[&ClaudeCode, &Codex];

/// The circumstances of one session.
pub struct Launch<'a> {
    pub program: &'a Path,
    pub sandbox: &'a Sandbox,
    pub script: &'a Script,
    /// The mock model's address, without a path.
    pub url: &'a str,
}

impl Launch<'_> {
    /// The harness in the sandbox, with the script's arguments and variables.
    pub fn command(&self) -> Command {
        let mut command = self.sandbox.command(self.program);
        command.args(&self.script.args).envs(self.script.env.clone());
        command
    }
}

pub trait Harness: Sync {
    /// The name that `ctxroute init --harness` takes.
    fn id(&self) -> &'static str;

    fn package(&self) -> Package;

    /// The wire format in which it talks to its model.
    fn api(&self) -> &'static dyn Api;

    /// What its terminal UI shows once it reads keys. Keys typed earlier may be lost.
    fn ready_mark(&self) -> &'static str;

    /// Does the user's first-run steps, and returns the command that opens the terminal UI.
    fn prepare(&self, launch: &Launch) -> Result<Command>;

    /// Plays the script's turns through the prepared `command`, with no terminal.
    fn play(&self, command: Command, launch: &Launch) -> Result<Report>;
}

/// The items of a JSON array; none for any other value.
pub fn items(value: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
