//! A rule set with wrap-up, and what the spec expects of each reply under it.

use ctxroute::lab::Reply;
use ctxroute_spec::wrap_up::{Judge, JudgeRequest, JudgeResult, Outcome, Settings, WrapUp};
use ctxroute_spec::zones::Moment;
use ctxroute_spec::zones::usage::UsageState;
use serde_json::{Value, json};

use crate::zones::runs::{Run, findings};
use crate::zones::walk::{Setup, same};

/// The wrap-up settings of one walk, for the spec and as a config for the engine.
pub struct WrapUpSetup {
    settings: Settings,
    pub config: Value,
}

impl WrapUpSetup {
    /// Each judge comes with the keys of its perimeter. A setting that has its default is left out of the config.
    pub fn new(at_percent: u64, max_nudges: u32, judges: &[(Judge, Value)]) -> Self {
        let mut config = json!({"enabled": true, "message": "<{percent}>"});
        for (key, value, default) in [("atPercent", at_percent, 70), ("maxNudges", max_nudges.into(), 3)] {
            if value != default {
                config[key] = value.into();
            }
        }
        for (judge, perimeter) in judges {
            config["judges"][judge.name] = perimeter.clone();
            config["judges"][judge.name]["command"] = json!(["true"]);
        }
        let settings = Settings { at_percent, max_nudges, judges: judges.iter().map(|judge| judge.0).collect() };
        Self { settings, config: json!({"zones": {"report": "off"}, "wrapUp": config}) }
    }

    fn stdin(&self, request: &JudgeRequest, usage: &UsageState, cwd: &str) -> Value {
        let files: Vec<_> = request.files.iter().map(|file| format!("{cwd}/{file}")).collect();
        json!({
            "version": 2, "sessionId": "s", "cwd": cwd, "atPercent": self.settings.at_percent, "nudges": request.nudges,
            "context": {"tokens": usage.tokens, "window": usage.window, "percent": usage.percent()},
            "touched": {"files": files, "complete": request.complete},
        })
    }

    fn read(&self, outcome: &Outcome, usage: &UsageState, reply: &Reply) -> Result<(), String> {
        let ran = reply.judges.iter().map(|judge| &*judge.0).collect::<Vec<_>>();
        same("the judges", ran, outcome.requests.iter().map(|request| request.judge).collect())?;
        for ((_, stdin), request) in reply.judges.iter().zip(&outcome.requests) {
            same("the input", stdin, &self.stdin(request, usage, stdin["cwd"].as_str().unwrap_or("")))?;
        }
        if outcome.held {
            same("the message first", reply.reason.contains(&format!("<{}>", usage.percent().unwrap())), true)?;
        }
        let notice =
            |words: &[&str]| reply.notices.iter().filter(|text| words.iter().all(|word| text.contains(word))).count();
        let names = || self.settings.judges.iter().map(|judge| judge.name);
        let after_message = reply.reason.split_once('>').map_or("", |parts| parts.1);
        same(
            "findings of",
            &names().filter(|name| after_message.contains(&findings(name))).collect(),
            &outcome.failed,
        )?;
        same("as broken", &names().filter(|name| notice(&["is broken", name]) > 0).collect(), &outcome.broken)?;
        same("notices of giving up", notice(&["lets it end"]), outcome.gives_up.into())?;
        same("warnings", notice(&["no measured reading"]), outcome.warns.into())
    }
}

impl Setup for WrapUpSetup {
    /// The main agent's usage, and the session's wrap-up state.
    type Model = (UsageState, WrapUp);

    fn config(&self) -> Value {
        self.config.clone()
    }

    fn docs(&self) -> Vec<String> {
        vec!["match: refused\nenforce: always".into(), "match: asked\nenforce: ask".into()]
    }

    fn check(&self, (usage, wrap_up): &mut Self::Model, run: &Run, now: u64, reply: &Reply) -> Result<bool, String> {
        let is_on = self.config["enabled"] != false && self.config["wrapUp"]["enabled"] == true;
        if run.agent.is_none() {
            usage.take(run.moment, run.reported, now);
        }
        let (mut outcome, mut decision) = (Outcome::default(), None);
        match run.moment {
            Moment::Call if run.mentions("refused") => decision = Some("deny"),
            Moment::Call if run.mentions("asked") => decision = Some("ask"),
            Moment::Call | Moment::Answer => run.writes.iter().for_each(|file| wrap_up.write(file)),
            Moment::Compaction if run.agent.is_none() => wrap_up.compact(),
            Moment::Stop if is_on && run.agent.is_none() && run.payload["background_tasks"] == json!([]) => {
                let result = |name: &str| {
                    run.judge_results.iter().find(|own| own.0 == name).map_or(JudgeResult::Pass, |own| own.1)
                };
                outcome = wrap_up.stop(&self.settings, usage, result);
                decision = outcome.held.then_some("block");
            }
            _ => {}
        }
        same("the decision", reply.decision, decision)?;
        self.read(&outcome, usage, reply).map(|()| outcome != Outcome::default())
    }
}
