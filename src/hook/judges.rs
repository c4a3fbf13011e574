//! Runs the judges and checks that the engine has asked for, and fits their output into a reply.

use std::io::Write;
use std::path::Path;
use std::thread::ScopedJoinHandle;
use std::time::Duration;

use serde::Deserialize;

use crate::engine::judges::{JudgeResult, JudgeRun};
use crate::platform::Env;
use crate::platform::child::{self, Ended};

/// The longest reason of a held stop, in bytes. Every harness carries a reason of this size whole.
const LONGEST_REASON: usize = 8000;

/// The JSON that a judge may print in the place of plain text.
#[derive(Deserialize)]
struct Findings {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    file: Option<String>,
    message: String,
    severity: Option<String>,
}

/// How many programs run at the same time.
const AT_ONCE: usize = 16;

/// Runs the programs side by side, and returns the result of each.
pub fn run(env: &Env, runs: &[JudgeRun]) -> Vec<JudgeResult> {
    let side_by_side = |runs: &[JudgeRun]| {
        std::thread::scope(|scope| {
            let running: Vec<_> = runs.iter().map(|run| scope.spawn(|| run_one(env, run))).collect();
            let result =
                |it: ScopedJoinHandle<'_, _>| it.join().unwrap_or(JudgeResult::Broken("an internal error".into()));
            running.into_iter().map(result).collect::<Vec<_>>()
        })
    };
    runs.chunks(AT_ONCE).flat_map(side_by_side).collect()
}

pub fn run_one(env: &Env, run: &JudgeRun) -> JudgeResult {
    let Some((program, arguments)) = run.command.split_first() else {
        let why = if run.is_check {
            "no trusted config has a `command` for it under `checks`; a project's config needs `ctxroute trust`"
        } else {
            "its `command` is empty"
        };
        return JudgeResult::Broken(why.into());
    };
    // `ctxroute` means this very executable, so the built-in judge works even where that is not on `PATH`.
    let own = env.program.clone().filter(|_| program == "ctxroute");
    let mut command = env.command(own.unwrap_or_else(|| program.into()));
    let (stdin, patience) = (run.stdin.to_string().into(), Duration::from_secs(run.seconds));
    match child::run_watched(env, command.args(arguments).current_dir(&run.folder), stdin, patience) {
        Ok(ended) if ended.status.success() => JudgeResult::Pass,
        // A shell says so that it has not found its program, or cannot run it.
        Ok(ended) if run.is_check && matches!(ended.status.code(), Some(126 | 127)) => {
            JudgeResult::Broken(format!("a program that it needs cannot be run, so it ended with {}", ended.status))
        }
        Ok(ended) if run.is_check && ended.status.code().is_none() => {
            JudgeResult::Broken(format!("it ended with {}", ended.status))
        }
        Ok(ended) => JudgeResult::Fail(findings(&ended)),
        Err(why) => JudgeResult::Broken(why),
    }
}

/// What a failed judge has reported: its JSON findings as a list, or else its stdout, its stderr or its exit status.
fn findings(ended: &Ended) -> String {
    let line = |finding: Finding| {
        let severity = finding.severity.map_or(String::new(), |severity| format!("[{severity}] "));
        format!("- {severity}{}{}", finding.file.map_or(String::new(), |file| file + ": "), finding.message)
    };
    let listed = serde_json::from_str(&ended.stdout)
        .map(|it: Findings| it.findings.into_iter().map(line).collect::<Vec<_>>().join("\n"));
    let texts = [&listed.unwrap_or_default(), &ended.stdout, &ended.stderr].map(|text| text.trim().to_owned());
    texts
        .into_iter()
        .find(|text| !text.is_empty())
        .unwrap_or_else(|| format!("It ended with {}, and said nothing.", ended.status))
}

/// Cuts a reason that is too long. The whole of it is saved in the file `report`, which the cut reason then names.
pub fn fit(reason: &mut String, report: &Path) {
    if reason.len() <= LONGEST_REASON {
        return;
    }
    let file = crate::platform::open_private(report, std::fs::File::options().write(true).truncate(true));
    let ending = match file.and_then(|mut file| file.write_all(reason.as_bytes())) {
        Ok(()) => format!("\n\n[Cut here. Read the whole report in {}]", report.display()),
        Err(error) => format!("\n\n[Cut here. The whole report could not be saved: {error}]"),
    };
    reason.truncate(reason.floor_char_boundary(LONGEST_REASON.saturating_sub(ending.len())));
    reason.push_str(&ending);
}
