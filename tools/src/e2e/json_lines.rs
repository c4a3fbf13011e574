//! Talks to a child process in JSON Lines.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wait_timeout::ChildExt;

/// How long a harness may take before it counts as hung.
pub const PATIENCE: Duration = Duration::from_secs(45);

/// A child that is killed when this is dropped.
pub struct JsonLines {
    child: Child,
    lines: Receiver<String>,
    log: File,
    deadline: Instant,
}

impl JsonLines {
    /// Starts `command`. Its stderr and the messages received go to `harness.log` in `logs`.
    pub fn spawn(mut command: Command, logs: &Path) -> Result<Self> {
        let log = File::options().create(true).append(true).open(logs.join("harness.log"))?;
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?)
            .spawn()
            .context("cannot start the harness")?;
        let stdout = BufReader::new(child.stdout.take().context("no stdout")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok(Self { child, lines, log, deadline: Instant::now() + PATIENCE })
    }

    pub fn send(&mut self, message: &Value) -> Result<()> {
        let stdin = self.child.stdin.as_mut().context("no stdin")?;
        stdin.write_all(format!("{message}\n").as_bytes()).context("the harness has stopped reading")
    }

    pub fn receive(&mut self) -> Result<Value> {
        let line = self.lines.recv_timeout(self.time_left()).context("the harness has exited or hangs")?;
        writeln!(self.log, "{line}")?;
        serde_json::from_str(&line).with_context(|| format!("the harness printed `{line}`"))
    }

    /// Closes the child's stdin, after which it must exit with status 0.
    pub fn finish(mut self) -> Result<()> {
        drop(self.child.stdin.take());
        let status = self.child.wait_timeout(self.time_left())?.context("the harness does not exit")?;
        ensure!(status.success(), "the harness ended with {status}");
        Ok(())
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

impl Drop for JsonLines {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
