//! Runs the judges that the engine has asked for, and fits their output into a reply.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use crate::engine::wrap_up::{JudgeRequest, JudgeResponse, JudgeResult};
use crate::platform::child::{self, Ended};
use crate::workspace::Workspace;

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

/// Runs the requested judges at the same time, in the session's working folder `cwd`.
pub fn run(request: &JudgeRequest, workspace: &Workspace, cwd: &Path) -> JudgeResponse {
    let (env, settings) = (&workspace.env, &workspace.settings().wrap_up);
    let result = |name: &str, stdin: &serde_json::Value| {
        let Some((program, arguments)) = settings.judges.get(name).and_then(|judge| judge.command.split_first()) else {
            return JudgeResult::Broken("its `command` is empty".into());
        };
        // `ctxroute` means this very executable, so the built-in judge works even where that is not on `PATH`.
        let own = env.program.clone().filter(|_| program == "ctxroute");
        let mut command = env.command(own.unwrap_or_else(|| program.into()));
        match child::run_watched(
            env,
            command.args(arguments).current_dir(cwd),
            stdin.to_string().into(),
            Duration::from_secs(settings.judge_timeout_seconds),
        ) {
            Ok(ended) if ended.status.success() => JudgeResult::Pass,
            Ok(ended) => JudgeResult::Fail(findings(&ended)),
            Err(why) => JudgeResult::Broken(why),
        }
    };
    let results = std::thread::scope(|scope| {
        let running: Vec<_> =
            request.judges.iter().map(|(name, stdin)| (name, scope.spawn(|| result(name, stdin)))).collect();
        running
            .into_iter()
            .map(|(name, judge)| {
                (name.clone(), judge.join().unwrap_or(JudgeResult::Broken("an internal error".into())))
            })
            .collect()
    });
    JudgeResponse { nudges: request.nudges, results }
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
