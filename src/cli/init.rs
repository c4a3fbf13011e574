//! `ctxroute init`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::restart_flags::RestartFlags;
use super::setup::{Options, setup};
use super::{Location, shown};
use crate::catalog::{Config, Workspace};
use crate::harness::wiring::Scope;
use crate::harness::{self, Harness};
use crate::install;
use crate::install::plan::Plan;
use crate::install::starter::{self, Starter};
use crate::words::listed;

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
    /// Add these starter docs, or `all` of them
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(starter_names()))]
    starter: Vec<String>,
    #[command(flatten)]
    restart: RestartFlags,
}

fn starter_names() -> Vec<PossibleValue> {
    let named = starter::OFFERED.iter().map(|starter| PossibleValue::new(starter.name).help(starter.description()));
    named.chain([PossibleValue::new("all")]).collect()
}

impl Init {
    pub fn run(self) -> Result<ExitCode> {
        let (options, scope) = (&self.options, self.options.scope());
        let workspace = Location::default().workspace()?;
        let mut setup = setup(&workspace)?;
        let layer = if scope == Scope::User { &workspace.user_layer } else { &workspace.project_layer };
        let changes = self.restart.changes(&layer.json);
        let zone = self.restart.snapshot_trigger.as_ref();
        ensure!(
            zone.is_none_or(|zone| workspace.config().zones.place_of(zone).is_some()),
            "no zone is named `{}`",
            zone.map_or("", |zone| zone)
        );
        if let Some((_, restart)) = changes.iter().find(|(key, _)| *key == "autoRestart") {
            let mut config: Config = workspace.config().clone();
            config.auto_restart = restart.clone().map(serde_json::from_value).transpose()?;
            setup.with_plugin = config.wants_mod();
        }
        let harnesses = if options.harnesses.is_empty() { in_use(&workspace) } else { options.harnesses.clone() };
        let mut plan = Plan::new(&workspace.places.state)?;
        for harness in &harnesses {
            install::wire(&mut plan, &setup, *harness, scope)?;
        }
        let root = if scope == Scope::User { &workspace.places.root } else { &workspace.root };
        let is_new = !root.exists();
        let by_hand = (scope != Scope::User).then(|| starter::plan(&mut plan, &workspace)).flatten();
        for (key, value) in &changes {
            plan.configure(root, layer, key, value.as_ref())?;
        }
        for starter in self.starters(is_new)? {
            starter.plan(&mut plan, root);
        }
        let names = harnesses.iter().map(|harness| harness.profile().name).collect::<Vec<_>>().join(" and ");
        if plan.changes().next().is_none() {
            say!("Nothing to change: ctxroute is wired into {names} already.");
        } else if options.carry_out(plan)? {
            say!(
                "\nctxroute is wired into {names}. Write docs in {}/, and try them with `ctxroute explain`.",
                shown(&root.join("docs"))
            );
        } else {
            return Ok(ExitCode::SUCCESS);
        }
        if is_new && self.starter.is_empty() && !options.asks() {
            say!(
                "For ready-made rules, run `ctxroute init --starter NAME` with any of {}.",
                listed(starter::OFFERED.iter().map(|it| it.name))
            );
        }
        if let Some(setting) = by_hand {
            say!("This project has other agents' rules. To use them, add `{setting}` to its config.");
        }
        for step in harnesses.iter().filter_map(|harness| harness.profile().trust_step) {
            say!("{step}");
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Those that were named or, for a new root on a terminal, picked.
    fn starters(&self, is_new: bool) -> Result<Vec<&'static Starter>> {
        if !(is_new && self.starter.is_empty() && self.options.asks()) {
            return Ok(starter::OFFERED
                .iter()
                .filter(|it| self.starter.iter().any(|name| name == "all" || name == it.name))
                .collect());
        }
        let items = starter::OFFERED.iter().map(|starter| format!("{}: {}", starter.name, starter.description()));
        let question = dialoguer::MultiSelect::new().with_prompt("Add starter docs? Space picks, Enter goes on");
        Ok(question
            .items(items)
            .report(false)
            .interact()?
            .into_iter()
            .map(|picked| &starter::OFFERED[picked])
            .collect())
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
