//! Wrap-up: a full context's turn does not end until the judges say that its knowledge is written down.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Input;
use crate::event::usage_state::UsageState;
use crate::facts::Facts;
use crate::rules::perimeter;
use crate::text::counted;

pub const MOST_FILES: usize = 1000;
const PROTOCOL: u32 = 2;
const UNMEASURED_TURNS: u64 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WrapUp {
    /// The files that the session and its subagents have written.
    pub touched: BTreeSet<String>,
    /// Whether there were more of them than are kept.
    overflowed: bool,
    nudges: u64,
    settled: bool,
    /// Stops in a row without a measured fill.
    unmeasured: u64,
}

/// The judges that must be heard before a stop can be decided.
#[derive(Clone, Debug, PartialEq)]
pub struct JudgeRequest {
    /// How many stops had been held when it was called.
    pub nudges: u64,
    /// Each judge's name, and its standard input.
    pub judges: Vec<(String, serde_json::Value)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JudgeResponse {
    /// That of the [`JudgeRequest`].
    pub nudges: u64,
    pub results: Vec<(String, JudgeResult)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JudgeResult {
    Pass,
    /// With its findings.
    Fail(String),
    /// It gave no ruling, for this reason.
    Broken(String),
}

/// What wrap-up makes of one stop.
pub enum WrapUpVerdict {
    Pass,
    Hold(String),
    AskJudges(JudgeRequest),
}

impl WrapUp {
    pub fn note_writes(&mut self, facts: &Facts<'_>) {
        for touch in facts.touched.iter().filter(|touch| touch.writes()) {
            if self.touched.len() < MOST_FILES {
                self.touched.insert(touch.shown.text.to_string());
            }
            self.overflowed |= !self.touched.contains(&*touch.shown.text);
        }
    }

    pub fn rearm(&mut self) {
        (self.nudges, self.settled) = (0, false);
    }

    /// Decides a stop of the main agent. `usage` has the window that the settings give.
    pub fn stop(&mut self, input: &Input<'_>, usage: &UsageState, notices: &mut Vec<String>) -> WrapUpVerdict {
        let settings = &input.settings.wrap_up;
        let verdict = match input.judge_response {
            Some(response) if response.nudges != self.nudges => return WrapUpVerdict::Pass,
            _ if !settings.enabled || self.settled => return WrapUpVerdict::Pass,
            Some(response) => self.weigh_results(input, usage, response, notices),
            None if usage.percent() >= Some(settings.at_percent) => self.choose_judges(input, usage, notices),
            None => WrapUpVerdict::Pass,
        };
        // A stop that waits for judges is counted when it is decided.
        if !matches!(verdict, WrapUpVerdict::AskJudges(_)) {
            let is_measured = usage.count.is_some_and(|count| !count.estimated) && usage.window.is_some();
            self.unmeasured = if is_measured { 0 } else { self.unmeasured + 1 };
            let warning = "ctxroute: wrap-up has had no measured usage of the context for three turns";
            notices.extend((self.unmeasured == UNMEASURED_TURNS).then(|| warning.into()));
        }
        verdict
    }

    fn choose_judges(&mut self, input: &Input<'_>, usage: &UsageState, notices: &mut Vec<String>) -> WrapUpVerdict {
        let (settings, event) = (&input.settings.wrap_up, input.event);
        if self.nudges >= settings.max_nudges {
            let times = counted(self.nudges as usize, "time");
            notices.push(format!("ctxroute: wrap-up has held the turn {times}, and now lets it end"));
            return self.settle();
        }
        let window = usage.window.map(|window| window.tokens);
        let judges = settings.judges.iter().filter_map(|(name, judge)| {
            let files = perimeter::covered(&judge.perimeter, &input.catalog.roots[0], &event.cwd, &self.touched)?;
            let stdin = json!({
                "version": PROTOCOL,
                "sessionId": event.session,
                "cwd": event.cwd.to_string_lossy(),
                "context": {"tokens": usage.tokens(), "window": window, "percent": usage.percent()},
                "atPercent": settings.at_percent,
                "nudges": self.nudges,
                "touched": {"files": files, "complete": !self.overflowed},
            });
            Some((name.clone(), stdin))
        });
        match judges.collect::<Vec<_>>() {
            judges if !judges.is_empty() => WrapUpVerdict::AskJudges(JudgeRequest { nudges: self.nudges, judges }),
            // With no judge to ask, the agent gets the message once.
            _ if self.nudges == 0 => self.hold(input, usage, Vec::new()),
            _ => self.settle(),
        }
    }

    fn weigh_results(
        &mut self,
        input: &Input<'_>,
        usage: &UsageState,
        response: &JudgeResponse,
        notices: &mut Vec<String>,
    ) -> WrapUpVerdict {
        let mut findings = Vec::new();
        for (name, result) in &response.results {
            match result {
                JudgeResult::Pass => {}
                JudgeResult::Fail(text) => findings.push(format!("The judge `{name}` says:\n{text}")),
                JudgeResult::Broken(why) => {
                    notices.push(format!("ctxroute: the judge `{name}` is broken, and was passed over: {why}"))
                }
            }
        }
        if findings.is_empty() { self.settle() } else { self.hold(input, usage, findings) }
    }

    fn settle(&mut self) -> WrapUpVerdict {
        self.settled = true;
        WrapUpVerdict::Pass
    }

    fn hold(&mut self, input: &Input<'_>, usage: &UsageState, mut findings: Vec<String>) -> WrapUpVerdict {
        let percent = usage.percent().unwrap_or(0).to_string();
        findings.insert(0, input.settings.wrap_up.message.replace("{percent}", &percent));
        self.nudges += 1;
        WrapUpVerdict::Hold(findings.join("\n\n"))
    }
}
