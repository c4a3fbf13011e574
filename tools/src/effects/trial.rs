//! Runs one line in a copy of a guarded repository, with the hook before and after it as Claude Code runs it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde_json::{Value, json};

use crate::process;
use crate::sandbox::Sandbox;

const SET_UP: &str = include_str!("../../../corpus/effects/set-up.sh");
const GUARDED: &str = "db/migrations";
const NOT_FOUND: i32 = 127;

/// A shell line to try. `$PROJECT` in it stands for the project's folder.
#[derive(Default)]
pub struct Line {
    /// What is run first, without the hook.
    pub preparation: String,
    pub command: String,
}

/// What bash did with a line, and what the hook said.
pub struct Outcome {
    /// Whether a guarded file is gone, or has other bytes or another mode. A new file is no change.
    pub has_changed: bool,
    pub has_failed: bool,
    pub lacks_program: bool,
    pub is_refused: bool,
    /// Whether the guard was delivered after the call.
    pub is_told: bool,
}

/// The repository that each line gets a copy of.
pub struct Template {
    parent: PathBuf,
    binary: PathBuf,
    original: Sandbox,
}

fn bash(sandbox: &Sandbox, script: &str) -> Command {
    let mut bash = sandbox.command("bash");
    // The programs under test may be installed anywhere.
    bash.args(["-c", script]).envs(std::env::var_os("PATH").map(|path| ("PATH", path))).stdin(Stdio::null());
    bash.env("CLAUDE_PROJECT_DIR", sandbox.project()).env("TMPDIR", sandbox.project().join("tmp"));
    bash
}

fn guarded_files(sandbox: &Sandbox) -> BTreeSet<(PathBuf, u32, Vec<u8>)> {
    let paths = sandbox.project().join(GUARDED).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter_map(|path| Some((path.clone(), path.symlink_metadata().ok()?.mode(), fs::read(path).ok()?))).collect()
}

impl Template {
    pub fn new(parent: &Path, binary: PathBuf) -> Result<Self> {
        let original = Sandbox::new(parent, &binary)?;
        process::stdout(&mut bash(&original, SET_UP))?;
        Ok(Self { parent: parent.to_owned(), binary, original })
    }

    /// The line is run whatever the hook answers, to see whether the answer was right.
    pub fn try_line(&self, line: &Line) -> Result<Outcome> {
        let sandbox = Sandbox::new(&self.parent, &self.binary)?;
        let project = sandbox.project().to_string_lossy();
        let copy = format!("cp -a \"$0\"/. . && git status && pwd > ~/cwd && {{ :; {}\n:; }}", line.preparation);
        process::stdout(bash(&sandbox, &copy).arg(self.original.project()))?;
        let (command, before) = (line.command.replace("$PROJECT", &project), guarded_files(&sandbox));
        let mut payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "s", "cwd": project,
            "tool_name": "Bash", "tool_use_id": "toolu_1", "tool_input": {"command": command},
        });
        let is_refused = self.hook(&sandbox, &payload)?["permissionDecision"] == "deny";
        let ended = bash(&sandbox, &format!("trap 'pwd > ~/cwd' EXIT\n{command}")).output()?;
        let has_changed = !before.is_subset(&guarded_files(&sandbox));
        if ended.status.success() {
            payload["cwd"] = sandbox.read(sandbox.home().join("cwd"))?.trim().into();
            payload["tool_response"] = json!({"stdout": String::from_utf8_lossy(&ended.stdout), "stderr": ""});
        } else {
            payload["error"] = String::from_utf8_lossy(&ended.stderr).into();
        }
        payload["hook_event_name"] = if ended.status.success() { "PostToolUse" } else { "PostToolUseFailure" }.into();
        let is_told = self.hook(&sandbox, &payload)?["additionalContext"].to_string().contains("@@guard@@");
        fs::remove_dir_all(sandbox.root()).ok();
        let (has_failed, lacks_program) = (!ended.status.success(), ended.status.code() == Some(NOT_FOUND));
        Ok(Outcome { has_changed, has_failed, lacks_program, is_refused, is_told })
    }

    fn hook(&self, sandbox: &Sandbox, payload: &Value) -> Result<Value> {
        let mut stdin = tempfile::tempfile()?;
        write!(stdin, "{payload}")?;
        stdin.rewind()?;
        let mut hook = sandbox.command(&self.binary);
        hook.args(["hook", "--harness", "claude-code"]).env("CLAUDE_PROJECT_DIR", sandbox.project()).stdin(stdin);
        let reply = process::stdout(&mut hook)?;
        Ok(if reply.is_empty() {
            Value::Null
        } else {
            serde_json::from_str::<Value>(&reply)?["hookSpecificOutput"].take()
        })
    }
}
