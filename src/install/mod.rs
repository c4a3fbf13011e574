//! Wires the hook into harnesses' settings, and takes it out again.

pub mod choices;
mod config;
mod exclude;
pub mod migrate;
pub mod owned;
pub mod plan;
pub mod settings;
pub mod starter;
mod statusline;

use std::path::Path;

use anyhow::Result;
use owned::Owned;
use plan::Plan;

use crate::catalog::Workspace;
use crate::harness::profile::Kind;
use crate::harness::wiring::{self, Scope, Setup, Site};
use crate::harness::{self, Harness, declared};
use crate::platform::slashed;

/// Plans the wiring of one harness. Shared wiring takes the place of personal wiring.
pub fn wire(plan: &mut Plan, setup: &Setup<'_>, harness: &dyn Harness, scope: Scope) -> Result<()> {
    if scope == Scope::Shared {
        unwire(plan, setup, harness, Scope::Personal)?;
    }
    rewire(plan, setup, harness, scope)
}

/// Plans one scope's wiring anew, and leaves the others alone.
pub fn rewire(plan: &mut Plan, setup: &Setup<'_>, harness: &dyn Harness, scope: Scope) -> Result<()> {
    set(plan, setup, harness, scope, true)
}

pub fn unwire(plan: &mut Plan, setup: &Setup<'_>, harness: &dyn Harness, scope: Scope) -> Result<()> {
    set(plan, setup, harness, scope, false)
}

/// The sites of a scope that hold our hooks or our plugin, once the plan is carried out.
pub fn wired_sites(plan: &Plan, workspace: &Workspace, harness: &dyn Harness, scope: Scope) -> Vec<Site> {
    let profile = harness.profile();
    let is_wired = |site: &Site| {
        let text = plan.text_of(&site.path);
        match profile.kind {
            Kind::Plugin(_) => owned::is_marked(&text, scope),
            Kind::Commands { .. } => declared::in_text(profile, &site.path, &text)
                .is_ok_and(|all| all.iter().any(|declared| site.owns(declared.command()))),
        }
    };
    wiring::sites(harness, workspace, scope).into_iter().filter(is_wired).collect()
}

fn set(plan: &mut Plan, setup: &Setup<'_>, harness: &dyn Harness, scope: Scope, wired: bool) -> Result<()> {
    let (profile, workspace) = (harness.profile(), setup.workspace);
    let sites = wiring::sites(harness, workspace, scope);
    let chosen = wired.then(|| &setup.chosen(&sites).path);
    for site in &sites {
        let here = chosen == Some(&site.path);
        match profile.kind {
            Kind::Plugin(source) => own(plan, setup, scope, owned::plugin(setup, profile, scope, site, source, here))?,
            Kind::Commands { .. } => declare(plan, setup, harness, scope, site, here)?,
        }
    }
    // Several harnesses read one folder of skills.
    let mut readers = harness::ALL.iter().filter(|other| other.profile().skills == profile.skills);
    let has_reader = wired || readers.any(|other| !wired_sites(plan, workspace, *other, scope).is_empty());
    let mut files = owned::skills(setup, profile, scope, has_reader).chain(owned::r#mod(setup, profile, scope, wired));
    files.try_for_each(|file| own(plan, setup, scope, file))
}

fn declare(
    plan: &mut Plan,
    setup: &Setup<'_>,
    harness: &dyn Harness,
    scope: Scope,
    site: &Site,
    here: bool,
) -> Result<()> {
    let purpose = format!("hooks for {}", harness.profile().name);
    // A file that has nothing of ours need not parse.
    if here || plan.text_of(&site.path).contains(wiring::PROGRAM) {
        let entries = if here { setup.entries(harness, &site.form) } else { Vec::new() };
        let owns = |command: &str| site.owns(command);
        plan.edit(&site.path, &purpose, &settings::HOOKS, |text| {
            settings::set(text, harness.profile().kind, &owns, &entries)
        })?;
        if let Some(beneath) = harness.beneath_status_line(setup.workspace, scope) {
            let program = (here && setup.with_status_line).then_some(setup.program.as_path());
            let hidden = beneath.iter().find_map(|file| statusline::of_text(&plan.text_of(file)));
            plan.edit(&site.path, &purpose, &settings::HOOKS, |text| statusline::set(text, program, hidden.as_ref()))?;
        }
    }
    keep_out_of_git(plan, setup, &site.path, scope, here)
}

fn own(plan: &mut Plan, setup: &Setup<'_>, scope: Scope, file: Owned) -> Result<()> {
    // That of the user, or of another scope, stays.
    let present = plan.text_of(&file.path);
    let is_replaceable = present.is_empty() || owned::is_marked(&present, scope);
    let is_ours = is_replaceable && file.text.is_some();
    if is_replaceable {
        plan.edit(&file.path, &file.purpose, &owned::WHOLE_FILE, |_| Ok(file.text.unwrap_or_default()))?;
    }
    keep_out_of_git(plan, setup, &file.path, scope, is_ours)
}

/// Lists a personal file in the clone's own ignore file, or takes it off again.
fn keep_out_of_git(plan: &mut Plan, setup: &Setup<'_>, path: &Path, scope: Scope, listed: bool) -> Result<()> {
    let project = &setup.workspace.project;
    let (Scope::Personal, Ok(inside), Some(git)) = (scope, path.strip_prefix(&project.top), project.common_git_dir())
    else {
        return Ok(());
    };
    let line = format!("/{}", slashed(inside));
    plan.edit(&git.join("info/exclude"), "what git ignores in this clone", &exclude::LINES, |text| {
        Ok(exclude::set(text, &line, listed && setup.with_ignore))
    })
}
