//! `ctxroute explain`.

mod armed_state;
mod left;
mod one_doc;
mod report;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use report::Report;

use super::{Location, harness_parser, print_json};
use crate::engine::State;
use crate::engine::judges::{JudgeResult, JudgeRun};
use crate::event::{Continuity, Event, EventKind};
use crate::harness::payload::Payload;
use crate::harness::usage::PayloadDetails;
use crate::harness::usage::reader::UsageReader;
use crate::harness::{Decoded, Harness, Invocation};
use crate::platform::Env;
use crate::simulator::described::{self, DescribedEvent};
use crate::simulator::{Simulation, Simulator};
use crate::store::session::SessionFile;
use crate::workspace::Workspace;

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
  ctxroute explain --stop --session $CLAUDE_CODE_SESSION_ID
  ctxroute explain --command 'git commit' --when branch:main
  ctxroute explain --harness codex < payload.json")]
pub struct Explain {
    #[command(flatten)]
    described: DescribedEvent,
    /// Give the exact reason for the one doc whose path has this in it
    #[arg(long, value_name = "NAME")]
    doc: Option<String>,
    /// Start from the state of this live session, and not from a fresh one
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Run the checks of docs, which are otherwise taken to fail
    #[arg(long)]
    run_checks: bool,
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
    /// Builds the event from the flags, or from a payload on stdin. Also returns the payload's other details, if there
    /// was one, and the workspace that the event is in.
    fn event(&self, env: &Arc<Env>) -> Result<(Event, Option<PayloadDetails>, Workspace)> {
        if !self.described.is_empty() {
            let event = self.described.event(&self.location.cwd(env)?, self.harness);
            let event = event.map_err(|why| anyhow!("the call is not valid: {why}"))?;
            return self.location.workspace_at(env, None, &event.cwd).map(|workspace| (event, None, workspace));
        }
        if self.session.is_some() && std::io::stdin().is_terminal() {
            // With no event, what is left to show is the history.
            let event = described::event(EventKind::Other, &self.location.cwd(env)?, self.harness);
            return self.location.workspace_at(env, None, &event.cwd).map(|workspace| (event, None, workspace));
        }
        let hint = "name a call with `--file`, `--command`, `--prompt` or `--tool`, or give a payload on stdin";
        ensure!(!std::io::stdin().is_terminal(), hint);
        let decoded = Payload::read(std::io::stdin().lock()).and_then(|payload| {
            self.harness.decode(payload, Invocation { cwd: env.cwd.as_deref(), ..Invocation::default() })
        });
        let mut decoded = decoded.map_err(|why| anyhow!("{why}; {hint}"))?;
        let cwd = if self.location.cwd.is_some() { self.location.cwd(env)? } else { decoded.event.cwd.clone() };
        let workspace = self.location.workspace_at(env, self.harness.project_dir(env, &decoded).as_deref(), &cwd)?;
        // Let the adapter complete only a call: other events do not need it, and `explain` must record nothing.
        if decoded.event.kind.call().is_some() {
            let session = SessionFile::new(workspace.state_dir(), &decoded.event.session);
            self.harness.complete(&mut decoded, &workspace, &session);
        }
        let Decoded { event, details, .. } = decoded;
        Ok((Event { id: None, cwd, channel: described::roomy(event.channel), ..event }, Some(details), workspace))
    }

    /// The stored state of the session that `--session` names, or else a fresh state.
    fn state(&self, workspace: &Workspace) -> Result<State> {
        let Some(id) = &self.session else { return Ok(State::default()) };
        let file = SessionFile::new(workspace.state_dir(), id);
        if !file.path.exists() {
            bail!("no session `{id}` has state in {}", workspace.state_dir().display());
        }
        file.read().map_err(|error| anyhow!("{} {error}", file.path.display()))
    }

    pub fn run(self, env: &Arc<Env>) -> Result<ExitCode> {
        let (event, details, workspace) = self.event(env)?;
        let (mut state, disk) = (self.state(&workspace)?, self.described.disk(&event, &workspace.disk));
        let continuity = |since: Option<&str>| {
            details.as_ref().map_or(Continuity::Unbroken, |it| self.harness.continuity(&event, it, since))
        };
        let run_check = |run: &JudgeRun| match self.run_checks {
            true => crate::hook::run_check(env, run),
            false => JudgeResult::Fail("It was not run, and is taken to fail. `--run-checks` runs it.".into()),
        };
        let before = state.clone();
        let last_model = before.models.get(&event.agent.id).map(|(model, _)| model.as_str());
        let mut simulation = Simulation {
            described: &self.described,
            run_check: Some(&run_check),
            is_live: true,
            model: details.as_ref().map(|it| it.model.as_str()).filter(|it| !it.is_empty()).or(last_model),
            ..Simulation::new(self.harness, &event, &disk)
        };
        if let Some(details) = &details {
            let session = &SessionFile::new(workspace.state_dir(), &event.session);
            let reader = UsageReader { harness: self.harness, workspace: &workspace, details, session };
            simulation.usage = reader.usage(&reader.read_usage());
            simulation.model_reply = self.harness.model_reply(details, &workspace);
            simulation.continuity = Some(&continuity);
        }
        let printed = Simulator::new(&workspace).run(simulation, &mut state, |decided| match &self.doc {
            Some(name) => one_doc::explain(name, &workspace, decided, &before, self.json),
            None if self.json => print_json(&Report::new(&workspace, decided, &before)),
            None => {
                Report::new(&workspace, decided, &before).print();
                Ok(())
            }
        });
        printed.map_err(|why| anyhow!(why))?.map(|()| ExitCode::SUCCESS)
    }
}
