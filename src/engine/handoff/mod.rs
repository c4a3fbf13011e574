//! Carries work into the next context. Briefs, sheets and snapshots all reach it through the outbox.

pub mod arrival;
pub mod brief;
pub mod restart;
pub mod wash;

use brief::Brief;
use serde::{Deserialize, Serialize};

use super::outbox::{Outbox, OutboxEntry};
use super::{Input, Outcome, Verdict};
use crate::event::EventKind;
use crate::text::excerpt;

const PROMPTS_KEPT: usize = 3;
const PROMPT_WIDTH: usize = 400;

/// What lies outside the session, as far as this event needs it.
#[derive(Clone, Debug, Default)]
pub struct HandoffInputs {
    /// Those that have not expired, the newest first.
    pub briefs: Vec<Brief>,
    /// The project's top.
    pub folder: String,
    /// The harness's process.
    pub terminal: Option<String>,
    pub sheets: Vec<Sheet>,
    /// For a compaction: where its snapshot is, or why there is none.
    pub snapshot: Option<Result<String, String>>,
    pub can_stop_compaction: bool,
    /// Whether the prompt calls a command of the user's own that has the name of one of ours.
    pub is_users_command: bool,
    /// What a command starts with, and the command that starts a new session.
    pub sigil: char,
    pub new_session: &'static str,
    /// Why the session cannot be restarted with no keystroke, if it cannot.
    pub no_restart: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Sheet {
    /// Within the project.
    pub path: String,
    pub task: String,
    pub session: String,
    pub text: String,
}

/// What the engine wants done to the briefs.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Before the reply is printed.
    Save(Brief),
    /// These two once it is committed.
    Delivered(Brief),
    Discard(String),
}

/// The main agent's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Handoff {
    /// The brief that has been asked for.
    pub pending: Option<wash::Request>,
    /// Whether one has been saved since the last prompt.
    pub has_brief: bool,
    /// The last few, for a snapshot.
    pub prompts: Vec<String>,
    compaction: Option<arrival::Compaction>,
    restart: restart::Restart,
    #[serde(rename = "cues")]
    pub plugin_actions: PluginActions,
}

/// What a harness's plugin is to show or do next. It takes each once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PluginActions {
    pub toast: Option<String>,
    pub suggestion: Option<String>,
    /// The prompt with which to resume, after clearing the session.
    pub restart: Option<String>,
}

/// One step's worth of all that these decisions read and write.
pub struct Step<'s, 'a> {
    pub input: &'s Input<'a>,
    pub inputs: &'s HandoffInputs,
    pub outbox: &'s mut Outbox,
    pub outcome: &'s mut Outcome<'a>,
}

impl Step<'_, '_> {
    fn send(&mut self, label: &str, text: String) {
        self.outbox.add(vec![OutboxEntry::new(label, text)]);
    }

    fn tell(&mut self, notice: String) {
        self.outcome.notices.push(format!("ctxroute: {notice}"));
    }
}

/// The reason to stop a compaction that would leave nothing behind.
pub fn reason_to_stop_compaction(input: &Input<'_>) -> Option<Verdict> {
    let inputs = input.handoff_inputs.filter(|inputs| inputs.can_stop_compaction)?;
    (matches!(input.event.kind, EventKind::Compact { automatic: false }) || input.settings.handoff.gate_compaction)
        .then_some(())?;
    let why = inputs.snapshot.as_ref()?.as_ref().err()?;
    Some(Verdict::Hold(format!(
        "ctxroute has stopped the compaction, because it could not write a snapshot first: {why}"
    )))
}

impl Handoff {
    /// Before the docs and wrap-up have their say.
    pub fn step(&mut self, step: &mut Step<'_, '_>) {
        match &step.input.event.kind {
            EventKind::Start(beginning) => arrival::start(self, step, *beginning),
            EventKind::Compact { automatic } => self.compaction = Some(arrival::compact(step, *automatic)),
            EventKind::Before(_) => self.restart.has_worked = true,
            EventKind::Prompt(prompt) => {
                (self.pending, self.has_brief, self.plugin_actions.restart) = (None, false, None);
                self.restart.prompted(prompt);
                self.prompts.push(excerpt(prompt, PROMPT_WIDTH));
                self.prompts.drain(..self.prompts.len().saturating_sub(PROMPTS_KEPT));
                wash::prompt(self, step, prompt);
            }
            // The step after a hearing is about the same stop.
            EventKind::Stop { reply, .. } if step.input.judge_response.is_none() && step.input.remembers => {
                restart::take_request(self, step, reply);
                wash::stop(self, step, reply);
            }
            _ => {}
        }
    }
}
