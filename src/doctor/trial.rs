//! Runs programs for `doctor`: the wired hook command as the harness would run it, and the harness for its version.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::harness::{Moment, Profile};
use crate::platform::{Env, child};
use crate::store::session::SessionFile;
use crate::workspace::Workspace;

const RUNS: usize = 7;
const TIMEOUT: Duration = Duration::from_secs(20);
const SESSION: &str = "ctxroute-doctor";

/// Runs the hook on a made-up call and the real docs. Returns the median time in milliseconds, or why the command does
/// not work. The runs use a temporary state folder, so no real state is touched.
pub fn overhead(profile: &Profile, workspace: &Workspace, command: &dyn Fn() -> Command) -> Result<f64, String> {
    let (top, state) = (&workspace.project.top, tempfile::tempdir().map_err(|error| error.to_string())?);
    let run = |number: usize| {
        let payload = json!({
            "hook_event_name": profile.at(Moment::Before).map(|hook| hook.name),
            "session_id": SESSION,
            "cwd": top.to_string_lossy(),
            "tool_use_id": number.to_string(),
            "tool_name": "Read",
            "tool_input": {"file_path": top.join(SESSION).to_string_lossy()},
        });
        let mut command = command();
        command.current_dir(top).env("CTXROUTE_STATE_DIR", state.path()).envs(profile.project_variable.zip(Some(top)));
        let began = Instant::now();
        let ended = child::run(&mut command, payload.to_string().into(), TIMEOUT)?;
        let is_json = |line: &str| serde_json::from_str::<serde_json::Value>(line).is_ok();
        match ended.stdout.lines().all(is_json) {
            _ if !ended.status.success() => Err(format!("it ended with {}: {}", ended.status, ended.stderr.trim())),
            false => Err("it printed something that is not JSON".into()),
            true => Ok(began.elapsed()),
        }
    };
    let mut times = (0..RUNS).map(run).collect::<Result<Vec<_>, String>>()?;
    if !SessionFile::new(state.path(), SESSION).path.exists() {
        return Err("it ran, and did not decide the call".into());
    }
    times.sort();
    Ok((times[RUNS / 2].as_secs_f64() * 10_000.0).round() / 10.0)
}

/// The version that the harness prints for `--version`. `None` if it is not on `PATH` or prints no version.
pub fn version(env: &Env, profile: &Profile) -> Option<String> {
    let ended =
        child::run(env.command(env.find_program(profile.program)?).arg("--version"), Vec::new(), TIMEOUT).ok()?;
    let words = ended.stdout.split(|c: char| !c.is_ascii_digit() && c != '.').map(|word| word.trim_matches('.'));
    words.into_iter().find(|word| word.contains('.')).map(str::to_owned)
}

pub fn is_older(version: &str, than: &str) -> bool {
    let numbers = |version: &str| version.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u64>>();
    numbers(version) < numbers(than)
}
