//! Wrap-up: a full context's turn does not end until the judges say that its knowledge is written down.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Input, Outcome, Verdict};
use crate::event::usage_state::UsageState;
use crate::facts::Facts;
use crate::rules::perimeter;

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

    pub fn stop(&mut self, input: &Input<'_>, usage: &UsageState, outcome: &mut Outcome<'_>) {
        let settings = &input.settings.wrap_up;
        match input.judge_response {
            // Another declaration of the hook has held this very stop meanwhile.
            Some(judge_response) if judge_response.nudges != self.nudges => return,
            _ if !settings.enabled || self.settled => return,
            Some(judge_response) => self.rule(input, usage, judge_response, outcome),
            None if usage.percent() >= Some(settings.at_percent) => self.open(input, usage, outcome),
            None => {}
        }
        // A stop that waits for judges is counted when it is decided.
        if outcome.judge_request.is_none() {
            self.unmeasured = if usage.count.is_some_and(|count| !count.estimated) && usage.window.is_some() {
                0
            } else {
                self.unmeasured + 1
            };
            let warning = "ctxroute: wrap-up has had no measured reading of the context for three turns";
            outcome.notices.extend((self.unmeasured == UNMEASURED_TURNS).then(|| warning.into()));
        }
    }

    fn open(&mut self, input: &Input<'_>, usage: &UsageState, outcome: &mut Outcome<'_>) {
        let settings = &input.settings.wrap_up;
        if self.nudges >= settings.max_nudges {
            self.settled = true;
            return outcome.notices.push(format!(
                "ctxroute: wrap-up has held the turn {}, and now lets it end",
                crate::text::counted(self.nudges as usize, "time")
            ));
        }
        let judges = settings.judges.iter().filter_map(|(name, judge)| {
            let files = perimeter::covered(&judge.perimeter, &input.catalog.roots[0], &input.event.cwd, &self.touched)?;
            let stdin = serde_json::json!({
                "version": PROTOCOL,
                "sessionId": input.event.session,
                "cwd": input.event.cwd.to_string_lossy(),
                "context": {"tokens": usage.tokens(), "window": usage.window.map(|window| window.tokens), "percent": usage.percent()},
                "atPercent": settings.at_percent,
                "nudges": self.nudges,
                "touched": {"files": files, "complete": !self.overflowed},
            });
            Some((name.clone(), stdin))
        });
        match judges.collect::<Vec<_>>() {
            judges if !judges.is_empty() => outcome.judge_request = Some(JudgeRequest { nudges: self.nudges, judges }),
            _ if self.nudges == 0 => self.hold(input, usage, Vec::new(), outcome),
            _ => self.settled = true,
        }
    }

    fn rule(
        &mut self,
        input: &Input<'_>,
        usage: &UsageState,
        judge_response: &JudgeResponse,
        outcome: &mut Outcome<'_>,
    ) {
        let mut findings = Vec::new();
        for (name, result) in &judge_response.results {
            match result {
                JudgeResult::Pass => {}
                JudgeResult::Fail(text) => findings.push(format!("The judge `{name}` says:\n{text}")),
                JudgeResult::Broken(why) => {
                    outcome.notices.push(format!("ctxroute: the judge `{name}` is broken, and was passed over: {why}"))
                }
            }
        }
        if findings.is_empty() { self.settled = true } else { self.hold(input, usage, findings, outcome) }
    }

    fn hold(&mut self, input: &Input<'_>, usage: &UsageState, mut findings: Vec<String>, outcome: &mut Outcome<'_>) {
        let message = &input.settings.wrap_up.message;
        findings.insert(0, message.replace("{percent}", &usage.percent().unwrap_or(0).to_string()));
        self.nudges += 1;
        outcome.verdict = Verdict::Hold(findings.join("\n\n"));
    }
}
