//! An agent that asks for a new session gets one, within limits.

use serde::{Deserialize, Serialize};

use super::brief::{Brief, HEADING};
use super::wash::{Level, Request};
use super::{Effect, Handoff, Step};
use crate::config::Config;

pub const RESET: &str = "[REQUEST_SESSION_RESET]";
/// A plugin's prompt to the new session. It is the one prompt that nobody typed.
const RESUME: &str = "Carry on from the brief that ctxroute has given you.";
const DEFAULT_ZONE: &str = "red";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Restart {
    /// Whether this session has called a tool.
    pub has_worked: bool,
    /// The restarts that led here since a prompt was typed.
    pub in_a_row: u64,
    is_requested: bool,
}

impl Restart {
    pub fn prompted(&mut self, prompt: &str) {
        self.is_requested = false;
        self.in_a_row = if prompt.contains(RESUME) { self.in_a_row } else { 0 };
    }

    /// The number of the restart that has been asked for.
    pub fn next(&self) -> Option<u64> {
        self.is_requested.then_some(self.in_a_row + 1)
    }
}

/// What a zone's report tells the agent, if it is time to ask for a new session.
pub fn advice(config: &Config, zone: usize) -> Option<String> {
    // Levels of the user's own need not have a red.
    let from = config.zones.place_of(config.snapshot.zone.as_deref().unwrap_or(DEFAULT_ZONE));
    let from = from.unwrap_or(config.zones.all_levels(None).len() - 1).max(1);
    (config.resets() && zone >= from).then(|| match &config.snapshot.command {
        Some(command) => format!("Run `{command}` now, then end your reply with {RESET}."),
        None => format!("Reply now with a brief under `{HEADING}` (goal, state, next step), and end with {RESET}."),
    })
}

/// A request needs something for the next session to start from.
pub fn take_request(handoff: &mut Handoff, step: &mut Step<'_, '_>, reply: &str) {
    let config = step.input.config;
    if !config.resets() || !reply.trim_end().ends_with(RESET) {
        return;
    }
    handoff.restart.is_requested = true;
    if handoff.has_brief || handoff.pending.is_some() {
        return;
    }
    let Some(command) = &config.snapshot.command else {
        handoff.pending = Some(Request::new(step, Level::Mid));
        return;
    };
    let resume = config
        .snapshot
        .resume_command
        .as_ref()
        .map_or("Find what that saved".into(), |command| format!("Run `{command}`"));
    let text = format!(
        "{HEADING}\nThe context was full, so the state was saved with `{command}`. {resume}, and continue the task."
    );
    step.outcome.effects.push(Effect::Save(Brief::new(step, &text, handoff.restart.next())));
    handoff.has_brief = true;
}

/// Once nothing holds the stop any more.
pub fn conclude(handoff: &mut Handoff, step: &mut Step<'_, '_>) {
    if !std::mem::take(&mut handoff.restart.is_requested) {
        return;
    }
    let (most, new_session) = (step.input.config.most_restarts(), step.inputs.new_session);
    let obstacle = match step.inputs.no_restart {
        _ if !handoff.has_brief => "there is no brief",
        _ if most == 0 => "`autoRestart` is off",
        Some(obstacle) => obstacle,
        None if !handoff.restart.has_worked => "the agent has called no tool in this session",
        None if handoff.restart.in_a_row >= most => "the limit of restarts in a row is reached",
        None => {
            handoff.plugin_actions.restart = Some(RESUME.into());
            return step
                .tell(format!("restarting the session. If nothing happens, type {new_session} and then any prompt."));
        }
    };
    let next = if handoff.has_brief {
        format!(" Type {new_session} and then any prompt, and it carries on from its brief.")
    } else {
        String::new()
    };
    step.tell(format!("the agent has asked for a new session, and none was started: {obstacle}.{next}"));
    step.outcome.skipped_restart = Some(obstacle);
}
