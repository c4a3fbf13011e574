//! A harness's terminal UI, under a tmux server of its own.

use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::harness::Marks;
use super::json_lines::PATIENCE;
use super::mock::Mock;
use super::run::{Report, Run};
use crate::process;
use crate::sandbox::Sandbox;

/// A running terminal UI, which is ended when this is dropped.
pub struct Terminal<'a> {
    tmux: Tmux<'a>,
    marks: Marks,
    mock: Mock,
}

impl<'a> Terminal<'a> {
    pub(super) fn open(sandbox: &'a Sandbox, ui: &Command, marks: Marks, columns: u16, mock: Mock) -> Result<Self> {
        let socket = tempfile::tempdir_in(sandbox.root())?.keep().join("tmux");
        let tmux = Tmux { sandbox, socket };
        let variables = ui.get_envs().filter_map(|(name, value)| Some((name, value?)));
        process::stdout(
            tmux.command()
                .envs(variables)
                .args(["new-session", "-d", "-x", &columns.to_string(), "-y", "50"])
                .arg(ui.get_program())
                .args(ui.get_args()),
        )
        .context("the terminal tests need tmux")?;
        let terminal = Self { tmux, marks, mock };
        terminal.wait_for(marks.ready)?;
        Ok(terminal)
    }

    /// Types `text`, waits for its echo, and presses Enter.
    pub fn submit(&self, text: &str) -> Result<()> {
        let echoes = self.screen()?.matches(text).count();
        self.tmux.run(&["send-keys", "-l", "--", text])?;
        self.wait_until(text, |screen| screen.matches(text).count() > echoes)?;
        // Gemini CLI takes an Enter that follows at once for a line break in pasted text.
        thread::sleep(Duration::from_millis(100));
        self.press("Enter")
    }

    /// Submits `text`, and waits until the screen shows `answer` and the turn is over, its last hooks too.
    pub fn exchange(&self, text: &str, answer: &str) -> Result<()> {
        self.submit(text)?;
        self.wait_for(answer)?;
        self.wait_for_no(self.marks.busy)
    }

    /// Waits until `text` has left the screen.
    pub fn wait_for_no(&self, text: &str) -> Result<()> {
        self.wait_until(&format!("the end of {text}"), |screen| !screen.contains(text)).map(drop)
    }

    /// Presses a key by its tmux name, such as `Escape` or `C-c`.
    pub fn press(&self, key: &str) -> Result<()> {
        self.tmux.run(&["send-keys", key]).map(drop)
    }

    /// Answers the dialog that shows `question`. A dialog ignores the keys that come just after it opens.
    pub fn answer(&self, question: &str, key: &str) -> Result<()> {
        for _ in 0..20 {
            self.press(key)?;
            std::thread::sleep(std::time::Duration::from_millis(500));
            if !self.screen()?.contains(question) {
                return Ok(());
            }
        }
        anyhow::bail!("`{question}` stays on the screen")
    }

    /// The text on the screen.
    pub fn screen(&self) -> Result<String> {
        self.tmux.run(&["capture-pane", "-p"])
    }

    /// Returns the screen once it shows `text`.
    pub fn wait_for(&self, text: &str) -> Result<String> {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Ends the UI. Every step must have been played.
    pub fn close(self) -> Result<Run> {
        drop(self.tmux);
        Ok(Run { requests: self.mock.finish()?, report: Report::default() })
    }

    /// Returns the screen once `shown` holds. `text` names what is awaited.
    pub fn wait_until(&self, text: &str, shown: impl Fn(&str) -> bool) -> Result<String> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let screen = self.screen().context("the harness has exited")?;
            if shown(&screen) {
                return Ok(screen);
            }
            ensure!(Instant::now() < deadline, "`{text}` never came on the screen:\n{screen}");
            thread::sleep(Duration::from_millis(100));
        }
    }
}

struct Tmux<'a> {
    sandbox: &'a Sandbox,
    socket: PathBuf,
}

impl Tmux<'_> {
    fn command(&self) -> Command {
        let mut command = self.sandbox.command("tmux");
        command.args(["-f", "/dev/null", "-S"]).arg(&self.socket);
        command
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        process::stdout(self.command().args(args))
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.run(&["kill-server"]);
    }
}
