//! A rule set with wrap-up, and what the spec expects of each reply under it.

use ctxroute::lab::Reply;
use ctxroute_spec::wrap_up::{Judge, Outcome, Question, Ruling, Settings, WrapUp};
use ctxroute_spec::zones::Moment;
use ctxroute_spec::zones::meter::Meter;
use serde_json::{Value, json};

use crate::zones::runs::{Run, findings};
use crate::zones::walk::{Setup, same};

pub struct Judged {
    settings: Settings,
    pub config: Value,
}

impl Judged {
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

    fn stdin(&self, question: &Question, meter: &Meter, cwd: &str) -> Value {
        let files: Vec<_> = question.files.iter().map(|file| format!("{cwd}/{file}")).collect();
        json!({
            "version": 2, "sessionId": "s", "cwd": cwd, "atPercent": self.settings.at_percent, "nudges": question.nudges,
            "context": {"tokens": meter.tokens, "window": meter.window, "percent": meter.percent()},
            "touched": {"files": files, "complete": question.complete},
        })
    }

    fn read(&self, outcome: &Outcome, meter: &Meter, reply: &Reply) -> Result<(), String> {
        let ran = reply.judges.iter().map(|judge| &*judge.0).collect::<Vec<_>>();
        same("the judges", ran, outcome.asked.iter().map(|question| question.judge).collect())?;
        for ((_, stdin), question) in reply.judges.iter().zip(&outcome.asked) {
            same("the input", stdin, &self.stdin(question, meter, stdin["cwd"].as_str().unwrap_or("")))?;
        }
        if outcome.held {
            same("the message first", reply.reason.contains(&format!("<{}>", meter.percent().unwrap())), true)?;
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

impl Setup for Judged {
    /// The meter is the main agent's.
    type Model = (Meter, WrapUp);

    fn config(&self) -> Value {
        self.config.clone()
    }

    fn docs(&self) -> Vec<String> {
        vec!["match: refused\nenforce: always".into(), "match: asked\nenforce: ask".into()]
    }

    fn check(&self, (meter, wrap_up): &mut Self::Model, run: &Run, now: u64, reply: &Reply) -> Result<bool, String> {
        let is_on = self.config["enabled"] != false && self.config["wrapUp"]["enabled"] == true;
        if run.agent.is_none() {
            meter.take(run.moment, run.reading, now);
        }
        let (mut outcome, mut decision) = (Outcome::default(), None);
        match run.moment {
            Moment::Call if run.mentions("refused") => decision = Some("deny"),
            Moment::Call if run.mentions("asked") => decision = Some("ask"),
            Moment::Call | Moment::Answer => run.writes.iter().for_each(|file| wrap_up.write(file)),
            Moment::Compaction if run.agent.is_none() => wrap_up.compact(),
            Moment::Stop if is_on && run.agent.is_none() && run.payload["background_tasks"] == json!([]) => {
                let ruling =
                    |name: &str| run.rulings.iter().find(|own| own.0 == name).map_or(Ruling::Pass, |own| own.1);
                outcome = wrap_up.stop(&self.settings, meter, ruling);
                decision = outcome.held.then_some("block");
            }
            _ => {}
        }
        same("the decision", reply.decision, decision)?;
        self.read(&outcome, meter, reply).map(|()| outcome != Outcome::default())
    }
}
