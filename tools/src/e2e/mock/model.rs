//! Chooses the step that answers each request, and records the request.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Api, Purpose};
use crate::e2e::run::{Lane, Request};
use crate::e2e::script::{Action, SUMMARY, Script, Step, say, task};
use crate::sandbox::Sandbox;

pub struct Model {
    api: &'static dyn Api,
    project: PathBuf,
    lanes: HashMap<Lane, VecDeque<Step>>,
    requests: Vec<Request>,
    log: File,
}

impl Model {
    pub fn new(api: &'static dyn Api, script: &Script, sandbox: &Sandbox) -> Result<Self> {
        let log = sandbox.root().join("requests.log");
        let mut model = Self {
            api,
            project: sandbox.project().to_owned(),
            lanes: HashMap::new(),
            requests: Vec::new(),
            log: File::options().create(true).append(true).open(log)?,
        };
        model.add_lane(Lane::Main, &script.steps);
        Ok(model)
    }

    fn add_lane(&mut self, lane: Lane, steps: &[Step]) {
        self.lanes.insert(lane, steps.iter().cloned().collect());
        for action in steps.iter().flat_map(|step| &step.actions) {
            if let Action::Subagent { lane, steps } = action {
                self.add_lane(Lane::Subagent(lane.clone()), steps);
            }
        }
    }

    /// The events of the reply. A lane that has run out of steps ends its turn.
    pub fn answer(&mut self, body: Value) -> Result<Vec<Value>> {
        let (lane, step) = match self.api.purpose(&body) {
            Purpose::Aside(step) => (Lane::Aside, step),
            Purpose::Compaction => (Lane::Compaction, say(&format!("<summary>{SUMMARY}</summary>"))),
            Purpose::Step(prompts) => {
                let lane = self.lane_of(&text(prompts));
                let step = self.lanes.get_mut(&lane).and_then(VecDeque::pop_front);
                (lane, step.unwrap_or_else(|| say("The script has ended.")))
            }
        };
        let events = self.api.events(&step, self.requests.len(), &body, &self.project);
        let index = self.requests.iter().filter(|request| request.lane == lane).count();
        let label = format!("request {index} of {lane:?}");
        let text = text(self.api.conversation(&body));
        writeln!(self.log, "======== {label}\n{text}")?;
        self.requests.push(Request { lane, arrived: std::time::Instant::now(), body, text, label });
        Ok(events)
    }

    fn lane_of(&self, prompts: &str) -> Lane {
        let started = |lane: &&Lane| matches!(lane, Lane::Subagent(name) if prompts.contains(&task(name)));
        self.lanes.keys().find(started).cloned().unwrap_or(Lane::Main)
    }

    pub fn finish(self) -> Result<Vec<Request>> {
        for (lane, steps) in &self.lanes {
            ensure!(steps.is_empty(), "{} steps of {lane:?} were never played", steps.len());
        }
        Ok(self.requests)
    }
}

/// Every string in `values`, each ending a line.
fn text<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    values
        .into_iter()
        .map(|value| match value {
            Value::String(string) => format!("{string}\n"),
            Value::Array(items) => text(items),
            Value::Object(fields) => text(fields.values()),
            _ => String::new(),
        })
        .collect()
}
