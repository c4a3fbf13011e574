//! `ctxroute init`.

use std::process::ExitCode;

use anyhow::Result;

use super::setup::{Options, setup};
use super::{Location, shown};
use crate::catalog::Workspace;
use crate::harness::wiring::Scope;
use crate::harness::{self, Harness};
use crate::install::plan::Plan;
use crate::install::{self, starter};

/// Wire ctxroute into your agents, and start a .ctxroute/ folder
///
/// By default this wires the harnesses that you use, in this project, for you alone, and keeps that wiring out of git.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxroute init                   this project, for you
  ctxroute init --shared          this project, for everyone who clones it
  ctxroute init --user --dry-run  show what wiring every project would change")]
pub struct Init {
    #[command(flatten)]
    options: Options,
}

impl Init {
    pub fn run(self) -> Result<ExitCode> {
        let (options, scope) = (&self.options, self.options.scope());
        let workspace = Location::default().workspace()?;
        let setup = setup(&workspace)?;
        let harnesses = if options.harnesses.is_empty() { in_use(&workspace) } else { options.harnesses.clone() };
        let mut plan = Plan::new(&workspace.places.state)?;
        for harness in &harnesses {
            install::wire(&mut plan, &setup, *harness, scope)?;
        }
        if scope != Scope::User {
            starter::plan(&mut plan, &workspace.root);
        }
        let names = harnesses.iter().map(|harness| harness.profile().name).collect::<Vec<_>>().join(" and ");
        if plan.changes().next().is_none() {
            say!("Nothing to change: ctxroute is wired into {names} already.");
        } else if options.carry_out(plan)? {
            let root = if scope == Scope::User { &workspace.places.root } else { &workspace.root };
            say!(
                "\nctxroute is wired into {names}. Write docs in {}/, and try them with `ctxroute explain`.",
                shown(&root.join("docs"))
            );
        } else {
            return Ok(ExitCode::SUCCESS);
        }
        for step in harnesses.iter().filter_map(|harness| harness.profile().trust_step) {
            say!("{step}");
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The harnesses that are installed or have left a folder. If none has, all of them.
fn in_use(workspace: &Workspace) -> Vec<&'static dyn Harness> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = harness::ALL.iter().copied().filter(|harness| {
        let profile = harness.profile();
        [&workspace.project.top, &workspace.places.home].iter().any(|folder| folder.join(profile.folder).exists())
            || std::env::split_paths(&path).any(|folder| folder.join(profile.program).is_file())
    });
    Some(found.collect::<Vec<_>>()).filter(|found| !found.is_empty()).unwrap_or_else(|| harness::ALL.to_vec())
}
