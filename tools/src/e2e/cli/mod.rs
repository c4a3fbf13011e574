//! Drives the harnesses that take a headless prompt as an argument. Each is one [`Cli`] value.

mod chat;
mod copilot;
mod gemini;
mod generate;
mod oh_my_pi;
mod opencode;
mod pi;

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use wait_timeout::ChildExt;

use super::harness::{Harness, Launch, Marks};
use super::json_lines::PATIENCE;
use super::mock::Api;
use super::npm::Package;
use super::run::Report;
use super::script::{Action, Turn, task};
pub use {copilot::COPILOT, gemini::GEMINI, oh_my_pi::OH_MY_PI, opencode::OPENCODE, pi::PI};

const API_KEY: &str = "made-up-key-for-the-mock-model";

/// The model of the harnesses that let their user describe one.
const MODEL: &str = "mock-1";
const WINDOW: u64 = 200_000;
const MAX_OUTPUT: u64 = 8_000;

pub struct Cli {
    id: &'static str,
    package: Package,
    api: &'static dyn Api,
    marks: Marks,
    /// Stores the user's settings and trust, and points the command at the mock.
    set_up: fn(&Launch, &mut Command) -> Result<()>,
    /// The argument before a headless prompt.
    headless: &'static str,
    /// The argument that continues the last session.
    resume: &'static str,
}

impl Harness for Cli {
    fn id(&self) -> &'static str {
        self.id
    }

    fn package(&self) -> Package {
        self.package
    }

    fn api(&self) -> &'static dyn Api {
        self.api
    }

    fn marks(&self) -> Marks {
        self.marks
    }

    fn prepare(&self, launch: &Launch) -> Result<Command> {
        let mut command = launch.command();
        command.env("PWD", launch.sandbox.project()).env("DO_NOT_TRACK", "1");
        (self.set_up)(launch, &mut command)?;
        Ok(command)
    }

    /// Each prompt is a process of its own. None of these harnesses reports its hook runs.
    fn play(&self, prepared: Command, launch: &Launch) -> Result<Report> {
        for (index, turn) in launch.script.turns.iter().enumerate() {
            let Turn::Prompt(prompt) = turn else { bail!("`{}` compacts on request only in a terminal", self.id) };
            let mut command = launch.sandbox.command(prepared.get_program());
            command.envs(prepared.get_envs().filter_map(|(name, value)| Some((name, value?))));
            command.args(prepared.get_args()).args([self.headless, prompt]).args((index > 0).then_some(self.resume));
            finish(command, launch.sandbox.root())?;
        }
        Ok(Report::default())
    }
}

/// Runs `command`, which must succeed in time. What it prints goes to `harness.log` in `logs`.
fn finish(mut command: Command, logs: &Path) -> Result<()> {
    let log = File::options().create(true).append(true).open(logs.join("harness.log"))?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    let mut child = command.spawn().context("cannot start the harness")?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill().and_then(|()| child.wait())?;
        bail!("the harness hangs");
    };
    ensure!(status.success(), "the harness ended with {status}");
    Ok(())
}

/// A tool's name and input.
type Call = (&'static str, Value);

/// How one harness spells the actions of a script.
struct Tools {
    shell: fn(command: &str) -> Call,
    create: fn(path: &Path, text: &str) -> Call,
    edit: fn(path: &Path, old: &str, new: &str) -> Call,
    subagent: Option<fn(task: &str) -> Call>,
}

/// One piece of the model's reply.
enum Piece {
    Text(String),
    Call(String, Value),
}

impl Tools {
    fn spell(&self, action: &Action, project: &Path) -> Piece {
        let (name, input) = match action {
            Action::Say(text) => return Piece::Text(text.clone()),
            Action::Tool { name, input } => (name.as_str(), input.clone()),
            Action::Shell(command) => (self.shell)(command),
            Action::Create { path, text } => (self.create)(&project.join(path), text),
            Action::Edit { path, old, new } => (self.edit)(&project.join(path), old, new),
            Action::Subagent { lane, .. } => match self.subagent {
                Some(start) => start(&task(lane)),
                None => return Piece::Text("This harness has no subagents.".into()),
            },
        };
        Piece::Call(name.into(), input)
    }
}
