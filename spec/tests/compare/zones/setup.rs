//! A rule set with zones, and what the spec expects of each reply under it.

use std::collections::BTreeMap;

use ctxroute::lab::Reply;
use ctxroute_spec::cadence::{AgentId, clears};
use ctxroute_spec::zones::docs::{Layer, Record, accepts, cascade};
use ctxroute_spec::zones::levels::{Level, Levels};
use ctxroute_spec::zones::reports::{Line, Reporting};
use ctxroute_spec::zones::{Context, Moment};
use serde_json::{Value, json};

use super::runs::Run;
use super::text::{check_figures, notices, zone_lines};
use super::walk::{Setup, same};

/// A doc that a call selects by mentioning `key-doc`.
#[derive(Clone, Copy)]
pub enum Doc {
    /// A doc with `enforce: always`.
    Refusing,
    /// A `dumb` doc with this `zone`.
    InZone(&'static str),
    /// A `smart` doc, under its own layer, `defaults.file` and the global layer.
    Smart([Layer; 3]),
}

/// The zone settings of one walk, and the doc that it has, if any.
#[derive(Clone, Default)]
pub struct Zones {
    pub levels: Levels,
    /// The preset to name in the config. Without one, the levels are written out unless they are the default ones.
    pub preset: Option<&'static str>,
    pub reporting: Reporting,
    pub figures: Option<Vec<&'static str>>,
    pub doc: Option<Doc>,
    pub disabled: bool,
}

fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(map) => map.into_iter().filter(|e| !e.1.is_null()).map(|(k, v)| (k, without_nulls(v))).collect(),
        other => other,
    }
}

fn written(levels: &Levels) -> Value {
    let level = |&Level { name, percent, tokens, calls, gate }| {
        let gate = gate.map(|gate| {
            json!({"grace": (gate.grace != 20).then_some(gate.grace), "unattended": gate.unattended.then_some(true)})
        });
        without_nulls(json!({"name": name, "percent": percent, "tokens": tokens, "calls": calls, "gate": gate}))
    };
    levels.list.iter().map(level).collect()
}

impl Setup for Zones {
    type Model = BTreeMap<AgentId, (Context, Record)>;

    /// Writes the config. A setting that has its default is left out, so that the defaults are compared too.
    fn config(&self) -> Value {
        let Self { levels, reporting, .. } = self;
        let is_own = self.preset.is_none() && written(levels) != written(&Levels::default());
        let mut config = json!({"enabled": self.disabled.then_some(false), "zones": {
            "report": (reporting.mode != Default::default()).then(|| word(reporting.mode)),
            "debug": reporting.debug.then_some(true),
            "levels": is_own.then(|| written(levels)),
            "preset": self.preset,
            "approach": (levels.approach != 5).then_some(levels.approach),
            "afterCompaction": levels.after_compaction,
            "figures": self.figures,
        }});
        if let Some(Doc::Smart([_, defaults, global])) = self.doc {
            config["defaults"]["file"] = json!({"driftUnit": defaults.unit.map(word), "threshold": defaults.threshold});
            config["defaultDriftUnit"] = global.unit.map(word).into();
            config["defaultThreshold"] = global.threshold.into();
        }
        without_nulls(config)
    }

    fn docs(&self) -> Vec<String> {
        let keys = |doc| match doc {
            Doc::Refusing => "\nenforce: always".into(),
            Doc::InZone(name) => format!("\nmode: dumb\nzone: {name}"),
            Doc::Smart([own, ..]) => {
                let unit = own.unit.map(|unit| format!("\ndriftUnit: {}", word(unit)));
                unit.into_iter().chain(own.threshold.map(|n| format!("\nthreshold: {n}"))).collect()
            }
        };
        self.doc.iter().map(|doc| format!("match: key-doc{}", keys(*doc))).collect()
    }

    fn check(&self, model: &mut Self::Model, run: &Run, now: u64, reply: &Reply) -> Result<bool, String> {
        if self.disabled {
            let said = (reply.decision, &*reply.context, reply.notices.len());
            return same("when disabled", said, (None, "", 0)).map(|()| false);
        }
        for (agent, (_, record)) in model.iter_mut() {
            if run.moment == Moment::Compaction && clears(run.agent, *agent) {
                *record = Record::default();
            }
        }
        let (context, record) = model.entry(run.agent).or_default();
        let report = context.step(&self.levels, self.reporting, run.moment, run.reported, now);
        let (usage, is_call) = (&context.usage, run.moment == Moment::Call);

        let selects = is_call && run.mentions("key-doc");
        let delivers = match self.doc {
            Some(Doc::Refusing) => selects,
            Some(Doc::InZone(name)) => selects && accepts(name, &self.levels, usage),
            Some(Doc::Smart(layers)) if is_call => {
                let (unit, threshold) = cascade(layers);
                record.call(selects, unit, threshold.unwrap(), usage)
            }
            _ => false,
        };
        let refuses = (selects && matches!(self.doc, Some(Doc::Refusing)))
            || (is_call && context.gate.refuses(&self.levels, usage, &run.kind, run.reported.attended));
        same("the decision", reply.decision, refuses.then_some("deny"))?;
        same("a reason", !reply.reason.is_empty(), refuses)?;
        same("the doc", [&reply.reason, &reply.context].iter().any(|text| text.contains("@@doc@@")), delivers)?;

        let head = report.line.map(|line| match line {
            Line::Zone(name) => format!("zone={name}"),
            Line::Nearing(name) => format!("nearing={name}"),
        });
        let ahead_of_docs = reply.context.split("@@doc@@").next().unwrap();
        let lines = zone_lines(ahead_of_docs);
        same("the lines", lines.iter().map(|line| line.0).collect(), Vec::from_iter(head.as_deref()))?;
        for (_, rest) in lines {
            check_figures(rest, usage, self.figures.as_deref().unwrap_or(&["percent", "tokens", "window"]))?;
        }
        same("a void line", ahead_of_docs.contains("void"), report.void)?;
        let notice = report.notice.filter(|_| run.agent.is_none());
        same("the notices", notices(reply), Vec::from_iter(notice))?;
        Ok(refuses || delivers || report.void || head.is_some() || notice.is_some())
    }
}
