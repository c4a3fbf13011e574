//! `ctxroute brief`.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::{Location, print_json, shown};
use crate::engine::handoff::brief::Brief as Stored;
use crate::platform::Env;
use crate::store::briefs::Briefs;
use crate::text::printable;

/// List, show and discard the briefs that sessions have left
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxroute brief               all of them, the newest first
  ctxroute brief show          the newest of this project
  ctxroute brief discard 3fa2  the one whose id starts so")]
pub struct Brief {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List them
    List,
    /// Print one
    Show { id: Option<String> },
    /// Delete one
    Discard { id: String },
}

/// The one brief whose id starts with `id`.
fn named<'a>(briefs: &'a [Stored], id: &str) -> Result<&'a Stored> {
    match briefs.iter().filter(|brief| brief.id.starts_with(id)).collect::<Vec<_>>()[..] {
        [brief] => Ok(brief),
        [] => bail!("no brief has the id `{id}`"),
        _ => bail!("several briefs have an id that starts with `{id}`"),
    }
}

impl Brief {
    pub fn run(self, env: &Arc<Env>) -> Result<ExitCode> {
        let workspace = Location::default().workspace(env)?;
        let (store, now, mut unreadable) =
            (Briefs::new(workspace.state_dir()), crate::platform::now().as_secs(), Vec::new());
        let briefs = store.all(now, &mut unreadable);
        for brief in unreadable {
            eprintln!("warning: {}", printable(&brief.to_string()));
        }
        let row = |brief: &Stored| json!({"id": brief.id, "folder": brief.folder, "session": brief.session, "created": brief.created, "delivered": brief.delivered, "text": brief.text});
        match self.action.unwrap_or(Action::List) {
            Action::List if self.json => print_json(&json!({"briefs": briefs.iter().map(row).collect::<Vec<_>>()}))?,
            Action::List if briefs.is_empty() => say!("There is no brief."),
            Action::List => {
                for brief in &briefs {
                    say!(
                        "{} {} in {}",
                        brief.summary(now),
                        if brief.delivered.is_some() { "was delivered" } else { "waits" },
                        shown(env, brief.folder.as_ref())
                    );
                }
            }
            Action::Show { id } => {
                let newest = || {
                    briefs
                        .iter()
                        .find(|brief| workspace.project.real_top == std::path::Path::new(&brief.folder))
                        .context("this project has no brief")
                };
                let brief = id.map_or_else(newest, |id| named(&briefs, &id))?;
                if self.json { print_json(&row(brief))? } else { say!("{}", printable(&brief.text)) }
            }
            Action::Discard { id } => {
                let brief = named(&briefs, &id)?;
                store.discard(&brief.id).context("cannot delete the brief")?;
                if self.json {
                    print_json(&json!({"discarded": brief.id}))?
                } else {
                    say!("Discarded {}.", brief.summary(now))
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
