//! `ctxroute explain`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value as Json, json};

use super::{Location, harness_parser, wording};
use crate::catalog::Doc;
use crate::catalog::load::Wanted;
use crate::engine::evidence::Miss;
use crate::engine::{self, Input, State, Verdict, select};
use crate::event::{Cap, Channel, Event, Facts, Kind, Measure};
use crate::harness::Harness;
use crate::text::printable;

/// Show which docs a call fires, on what evidence, and what the agent would receive
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("call").required(true).multiple(true), after_help = "\
Examples:
  ctxroute explain --file src/billing.ts
  ctxroute explain --command './deploy.sh --prod'
  ctxroute explain --tool WebFetch --input '{\"url\": \"https://example.org\"}'")]
pub struct Explain {
    /// A call on this file; a Read unless --tool says otherwise
    #[arg(long, value_name = "PATH", group = "call")]
    file: Option<PathBuf>,
    /// A shell command
    #[arg(long, value_name = "LINE", group = "call")]
    command: Option<String>,
    /// The tool's name
    #[arg(long, value_name = "NAME", group = "call")]
    tool: Option<String>,
    /// The tool's parameters, as a JSON object
    #[arg(long, value_name = "JSON")]
    input: Option<String>,
    /// The harness whose tools the call names
    #[arg(long, value_name = "ID", value_parser = harness_parser(), default_value = "claude-code")]
    harness: &'static dyn Harness,
    #[command(flatten)]
    location: Location,
}

impl Explain {
    fn event(&self) -> Result<Event> {
        let cwd = self.location.cwd()?;
        let mut input: Json =
            serde_json::from_str(self.input.as_deref().unwrap_or("{}")).context("`--input` is not JSON")?;
        let parameters = input.as_object_mut().ok_or_else(|| anyhow!("`--input` is not a JSON object"))?;
        parameters
            .extend(self.file.iter().map(|file| ("file_path".to_owned(), json!(cwd.join(file).to_string_lossy()))));
        parameters.extend(self.command.iter().map(|line| ("command".to_owned(), json!(line))));
        let tool = self.tool.as_deref().unwrap_or(if self.command.is_some() { "Bash" } else { "Read" });
        let all = Some(Cap { size: usize::MAX, measure: Measure::Bytes });
        let channel = Channel { context: all, reason: all, can_ask: true, ..Channel::default() };
        Ok(Event {
            session: String::new(),
            agent: None,
            cwd,
            id: None,
            kind: Kind::Before(self.harness.call(tool.into(), input)),
            channel,
        })
    }

    pub fn run(self) -> Result<ExitCode> {
        let (event, categories) = (self.event()?, crate::hook::categories());
        let workspace = self.location.workspace()?;
        let facts = Facts::read(&event, &workspace.places);
        let (catalog, problems) = workspace.load(&Wanted::around(&facts, self.harness.profile().own_rules));
        let input = Input {
            event: &event,
            facts: &facts,
            catalog: &catalog,
            categories: &categories,
            now: 0,
            remembers: true,
            body: &Doc::read_body,
        };
        let outcome = engine::step(&input, &mut State::default());
        for problem in &problems {
            say!("problem    {problem}");
        }
        for (hit, timing) in &outcome.selected {
            say!(
                "fires      {}: {}\n           {}",
                printable(&hit.doc.label),
                wording::timing(hit, *timing),
                wording::evidence(&hit.evidence)
            );
        }
        for doc in &catalog.docs {
            if let Err(miss @ Miss::Rejected(..)) = select::judge(&input, doc) {
                say!("near miss  {}\n           {}", printable(&doc.label), wording::miss(&miss));
            }
        }
        if outcome.selected.is_empty() {
            say!("No doc fires.");
        }
        if let Verdict::Ask(_) = &outcome.verdict {
            say!("\nThe call is put to the user.");
        }
        if let Verdict::Refuse(reason) = &outcome.verdict {
            say!("\nThe call is refused, with this reason:\n\n{}", printable(reason));
        }
        if !outcome.context.is_empty() {
            say!("\nThe agent receives:\n\n{}", printable(&outcome.context));
        }
        Ok(ExitCode::SUCCESS)
    }
}
