//! What the tests need from a harness.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::mock::Api;
use super::npm::Package;
use super::run::Report;
use super::script::Script;
use crate::sandbox::Sandbox;

/// The circumstances of one session.
pub struct Launch<'a> {
    /// The words that start the harness.
    pub program: &'a [PathBuf],
    pub sandbox: &'a Sandbox,
    pub script: &'a Script,
    /// The mock model's address, without a path.
    pub url: &'a str,
}

impl Launch<'_> {
    /// The harness in the sandbox, with the script's arguments and variables.
    pub fn command(&self) -> Command {
        let mut command = self.sandbox.command(&self.program[0]);
        command.args(&self.program[1..]).args(&self.script.args).envs(self.script.env.clone());
        command
    }

    /// Writes settings to a file in the user's home, and keeps the other keys that it has.
    pub fn store(&self, path: &str, settings: &Value) -> Result<()> {
        let path = self.sandbox.home().join(path);
        let stored = self.sandbox.read(&path).ok().and_then(|text| serde_json::from_str(&text).ok());
        let mut all: serde_json::Map<String, Value> = stored.unwrap_or_default();
        all.extend(settings.as_object().cloned().unwrap_or_default());
        self.sandbox.write(path, &serde_json::to_string_pretty(&all)?)
    }

    /// The project's path, as settings name it.
    pub fn project(&self) -> String {
        self.sandbox.project().display().to_string()
    }
}

/// What a terminal UI shows in each state.
#[derive(Clone, Copy)]
pub struct Marks {
    /// It reads keys. Keys typed earlier may be lost.
    pub ready: &'static str,
    /// A turn is under way.
    pub busy: &'static str,
}

pub trait Harness: Sync {
    /// The name that `ctxroute init --harness` takes.
    fn id(&self) -> &'static str;

    fn package(&self) -> Package;

    /// The wire format in which it talks to its model.
    fn api(&self) -> &'static dyn Api;

    fn marks(&self) -> Marks;

    /// Does the user's first-run steps, and returns the command that opens the terminal UI.
    fn prepare(&self, launch: &Launch) -> Result<Command>;

    /// Plays the script's turns through the prepared `command`, with no terminal.
    fn play(&self, command: Command, launch: &Launch) -> Result<Report>;
}

/// The items of a JSON array; none for any other value.
pub fn items(value: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
