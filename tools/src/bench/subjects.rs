//! The processes that the benchmarks time.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tempfile::TempDir;

use super::corpus::{self, PROBE_FILE, PROBE_MARKS};
use super::measure::{Invocation, Subject};
use super::transcripts;
use crate::sandbox::Sandbox;

/// Longer than the age below which the index does not trust a file's timestamps.
const SETTLE: Duration = Duration::from_millis(250);

/// The binary under test, and a scratch folder that lasts for one case.
pub struct Lab {
    binary: PathBuf,
    scratch: TempDir,
}

impl Lab {
    pub fn new(binary: &Path) -> Result<Self> {
        Ok(Self { binary: binary.to_owned(), scratch: tempfile::tempdir()? })
    }

    fn sandbox(&self) -> Result<Sandbox> {
        Sandbox::new(self.scratch.path(), &self.binary)
    }

    fn project_with(&self, docs: impl Iterator<Item = (String, String)>) -> Result<Sandbox> {
        let sandbox = self.sandbox()?;
        for (path, text) in docs {
            sandbox.write(format!(".ctxroute/docs/{path}"), &text)?;
        }
        thread::sleep(SETTLE);
        Ok(sandbox)
    }
}

/// Another program, started as the hook is. `argv[0]` is a full path.
pub fn program(lab: &Lab, argv: &'static [&str]) -> Result<Subject> {
    let sandbox = lab.sandbox()?;
    Ok(Box::new(move |_| {
        let mut command = sandbox.command(argv[0]);
        command.args(&argv[1..]);
        Ok(Invocation { command, stdin: String::new(), expected: &[] })
    }))
}

/// The first call of a new session, which delivers the three probes.
pub fn first_call(lab: &Lab, docs: impl Iterator<Item = (String, String)>) -> Result<Subject> {
    let (sandbox, binary) = (lab.project_with(docs)?, lab.binary.clone());
    Ok(Box::new(move |round| Ok(edit_call(&sandbox, &binary, round, round, &PROBE_MARKS))))
}

/// A further call of one session. It selects the three probes and delivers the `dumb` one.
pub fn later_call(lab: &Lab, docs: impl Iterator<Item = (String, String)>) -> Result<Subject> {
    let (sandbox, binary) = (lab.project_with(docs)?, lab.binary.clone());
    Ok(Box::new(move |round| Ok(edit_call(&sandbox, &binary, 0, round, &PROBE_MARKS[2..]))))
}

/// Claude Code's PreToolUse hook for an edit of the file that the probes match.
fn edit_call(sandbox: &Sandbox, binary: &Path, session: u32, call: u32, expected: &'static [&str]) -> Invocation {
    let project = sandbox.project();
    let payload = json!({
        "session_id": format!("session-{session}"),
        "transcript_path": sandbox.home().join("transcript.jsonl"),
        "cwd": project,
        "permission_mode": "default",
        "model": "claude-opus-5-6",
        "context_window": {"context_window_size": 1_000_000},
        "hook_event_name": "PreToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": project.join(PROBE_FILE), "old_string": "a()", "new_string": "b()"},
        "tool_use_id": format!("toolu_{call}"),
    });
    let mut command = sandbox.command(binary);
    command.args(["hook", "--harness", "claude-code"]).env("CLAUDE_PROJECT_DIR", project);
    Invocation { command, stdin: payload.to_string(), expected }
}

/// `ctxroute lint` over generated docs, none of which has an error.
pub fn lint(lab: &Lab, docs: usize) -> Result<Subject> {
    Ok(tool(lab, lab.project_with((0..docs).map(corpus::doc))?, &["lint"], "", &["no findings"]))
}

/// One `cat` that is given the names of the same docs, with its output thrown away.
pub fn cat(lab: &Lab, docs: usize) -> Result<Subject> {
    let sandbox = lab.project_with((0..docs).map(corpus::doc))?;
    let names: Vec<_> = (0..docs).map(|i| format!(".ctxroute/docs/{}", corpus::doc(i).0)).collect();
    Ok(Box::new(move |_| {
        let mut command = sandbox.command("/bin/cat");
        command.args(&names);
        Ok(Invocation { command, stdin: String::new(), expected: &[] })
    }))
}

/// `ctxroute replay` of one transcript over 100 docs.
pub fn replay(lab: &Lab, megabytes: usize) -> Result<Subject> {
    let sandbox = lab.project_with((0..100).map(corpus::doc))?;
    transcripts::write(&sandbox.project().join("t.jsonl"), sandbox.project(), megabytes)?;
    Ok(tool(lab, sandbox, &["replay", "t.jsonl"], "", &["1 session with", "█"]))
}

fn tool(lab: &Lab, sandbox: Sandbox, args: &'static [&str], stdin: &str, expected: &'static [&str]) -> Subject {
    let (binary, stdin) = (lab.binary.clone(), stdin.to_owned());
    Box::new(move |_| {
        let mut command = sandbox.command(&binary);
        command.args(args);
        Ok(Invocation { command, stdin: stdin.clone(), expected })
    })
}

/// A later call of a session whose transcript has this size.
pub fn metered_call(lab: &Lab, megabytes: usize) -> Result<Subject> {
    let (sandbox, binary) = (lab.project_with((0..100).map(corpus::doc))?, lab.binary.clone());
    transcripts::write(&sandbox.home().join("transcript.jsonl"), sandbox.project(), megabytes)?;
    // The first call shows that the transcript is read.
    Ok(Box::new(move |round| {
        Ok(edit_call(&sandbox, &binary, 0, round, if round == 0 { &["zone=yellow"] } else { &PROBE_MARKS[2..] }))
    }))
}

/// `ctxroute statusline` outside a git repository.
pub fn status_line(lab: &Lab) -> Result<Subject> {
    let sandbox = lab.sandbox()?;
    let context =
        json!({"context_window_size": 1_000_000, "current_usage": {"input_tokens": 231_000}, "used_percentage": 58});
    let input = json!({
        "session_id": "s", "cwd": sandbox.home(), "model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"},
        "context_window": context, "cost": {"total_cost_usd": 1.2, "total_duration_ms": 60_000},
    });
    Ok(tool(lab, sandbox, &["statusline"], &input.to_string(), &["231k/367k"]))
}
