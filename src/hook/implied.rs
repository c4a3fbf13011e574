//! The events that a harness does not announce, and that follow from one that it does.

use super::run::Run;
use crate::event::{AgentId, Beginning, Event, EventKind};
use crate::harness::profile::Restart;
use crate::harness::usage::PayloadDetails;
use crate::harness::usage::reader::UsageReader;
use crate::harness::{Capability, Moment};
use crate::lang::Problem;

impl Run<'_, '_> {
    pub fn with_implied(&self, problems: Vec<Problem>) {
        let (profile, details) = (self.writer.harness.profile(), self.reader.details);
        let start = || EventKind::Start(Beginning::Continued);
        let is_work = matches!(
            self.event.kind,
            EventKind::Prompt(_)
                | EventKind::Before(_)
                | EventKind::After(..)
                | EventKind::Failure(..)
                | EventKind::Stop { .. }
        );
        match self.event.agent.id {
            AgentId::Subagent(_) if is_work && profile.at(Moment::SubagentStart).is_none() && self.is_new_context() => {
                self.imply(start(), details);
            }
            AgentId::Main if is_work && profile.at(Moment::Compact).is_none() && self.has_shrunk() => {
                self.imply(EventKind::Compact { automatic: true }, details);
                self.imply(start(), details);
            }
            _ => {}
        }
        let restarts = self.go(problems);
        if matches!(self.event.kind, EventKind::Compact { .. }) && !profile.has(Capability::StartAfterCompaction) {
            self.imply(start(), details);
        }
        if restarts && profile.restart == Restart::InPlace {
            // If it stays, `once` docs do not come again. The brief still does.
            std::fs::remove_file(&self.file.path).ok();
            self.imply(EventKind::Start(Beginning::Cleared), &PayloadDetails::default());
        }
    }

    fn is_new_context(&self) -> bool {
        self.file.read().is_ok_and(|state| !state.zones.contains_key(&self.event.agent.id))
    }

    /// Whether the context has lost a third of what it was measured at.
    fn has_shrunk(&self) -> bool {
        let before = self.file.read().ok().and_then(|state| state.zones.get(&AgentId::Main)?.usage.count);
        let figures = before.filter(|before| !before.estimated).zip(self.reader.read_usage().count);
        figures.is_some_and(|(before, now)| now.tokens < before.tokens / 3 * 2)
    }

    /// What it has for the model waits in the outbox.
    fn imply(&self, kind: EventKind, details: &PayloadDetails) {
        let Event { session, agent, cwd, .. } = self.event;
        let (session, agent, cwd) = (session.clone(), agent.clone(), cwd.clone());
        let event = Event { session, agent, cwd, kind, ..Event::default() };
        Run { event: &event, frame: None, reader: UsageReader { details, ..self.reader }, is_implied: true, ..*self }
            .go(Vec::new());
    }
}
