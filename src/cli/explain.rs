//! `ctxroute explain`.

mod one_doc;
mod report;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use report::Report;

use super::{Location, harness_parser, print_json};
use crate::catalog::Workspace;
use crate::engine::State;
use crate::event::Event;
use crate::harness::payload::Payload;
use crate::harness::{Harness, Invocation};
use crate::probe::{self, Probe};
use crate::simulator::Simulator;
use crate::store::session::SessionFile;

/// Show which docs an event fires, on what evidence, and what the agent would receive
///
/// The event comes from the flags or, without any, from a harness's payload on stdin. Nothing is recorded.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxroute explain --file src/billing.ts
  ctxroute explain --command 'git push -f' --doc force-push
  ctxroute explain --tool WebFetch --input '{\"url\": \"https://example.org\"}'
  ctxroute explain --command 'cargo build' --response 'error[E0502]'
  ctxroute explain --file src/billing.ts --session $CLAUDE_CODE_SESSION_ID
  ctxroute explain --harness codex < payload.json")]
pub struct Explain {
    #[command(flatten)]
    probe: Probe,
    /// Give the exact reason for the one doc whose path has this in it
    #[arg(long, value_name = "NAME")]
    doc: Option<String>,
    /// Start from the state of this live session, and not from a fresh one
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The harness that the event is from
    #[arg(long, value_name = "ID", value_parser = harness_parser(), default_value = "claude-code")]
    harness: &'static dyn Harness,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    location: Location,
}

impl Explain {
    fn event(&self) -> Result<Event> {
        if !self.probe.is_empty() {
            return self
                .probe
                .event(&self.location.cwd()?, self.harness)
                .map_err(|why| anyhow!("the call is not valid: {why}"));
        }
        let hint = "name a call with `--file`, `--command`, `--prompt` or `--tool`, or give a payload on stdin";
        ensure!(!std::io::stdin().is_terminal(), hint);
        let decoded = Payload::read(std::io::stdin().lock())
            .and_then(|payload| self.harness.decode(payload, Invocation::default()));
        let event = decoded.map_err(|why| anyhow!("{why}; {hint}"))?.event;
        let cwd = if self.location.cwd.is_some() { self.location.cwd()? } else { event.cwd };
        Ok(Event { id: None, cwd, channel: probe::roomy(event.channel), ..event })
    }

    fn state(&self, workspace: &Workspace) -> Result<State> {
        let Some(id) = &self.session else { return Ok(State::default()) };
        let file = SessionFile::new(workspace.state_dir(), id);
        if !file.path.exists() {
            bail!("no session `{id}` has state in {}", workspace.state_dir().display());
        }
        file.read().map_err(|error| anyhow!("{} {error}", file.path.display()))
    }

    pub fn run(self) -> Result<ExitCode> {
        let event = self.event()?;
        let declared = self.harness.project_dir().filter(|_| self.probe.is_empty());
        let workspace = self.location.workspace_at(declared.as_deref(), &event.cwd)?;
        let (mut state, disk) = (self.state(&workspace)?, self.probe.disk(&event, &workspace.places));
        Simulator::new(&workspace).in_zone_of(&self.probe).map_err(|why| anyhow!(why))?.step(
            self.harness,
            &event,
            &disk,
            &mut state,
            |input, outcome, problems| {
                match (&self.doc, self.json) {
                    (Some(name), json) => one_doc::explain(name, &workspace, input, outcome, json)?,
                    (None, true) => print_json(&Report::new(input, outcome, problems))?,
                    (None, false) => Report::new(input, outcome, problems).print(),
                }
                Ok(ExitCode::SUCCESS)
            },
        )
    }
}
