//! Wires the hook into harnesses' settings, and takes it out again.

mod config;
mod exclude;
mod owned;
pub mod plan;
mod settings;
pub mod starter;
mod statusline;

use std::path::Path;

use anyhow::Result;
use plan::Plan;

use crate::catalog::project::Project;
use crate::harness::Harness;
use crate::harness::wiring::{Scope, Setup};
use crate::platform::slashed;

/// Plans the wiring of one harness. Shared wiring takes the place of personal wiring.
pub fn wire(plan: &mut Plan, setup: &Setup<'_>, harness: &dyn Harness, scope: Scope) -> Result<()> {
    if scope == Scope::Shared {
        unwire(plan, setup, harness, Scope::Personal)?;
    }
    set(plan, setup, harness, scope, true)
}

pub fn unwire(plan: &mut Plan, setup: &Setup<'_>, harness: &dyn Harness, scope: Scope) -> Result<()> {
    set(plan, setup, harness, scope, false)
}

fn set(plan: &mut Plan, setup: &Setup<'_>, harness: &dyn Harness, scope: Scope, wired: bool) -> Result<()> {
    let (profile, project) = (harness.profile(), &setup.workspace.project);
    for (place, site) in harness.sites(setup, scope).iter().enumerate() {
        let here = wired && place == 0;
        let command = |arguments: &str| setup.command(profile.id, &site.form, arguments);
        let handlers = if here { harness.handlers(setup, &command) } else { Vec::new() };
        let purpose = format!("hooks for {}", profile.name);
        plan.edit(&site.path, &purpose, &settings::HOOKS, |text| {
            settings::set(text, &|command| site.form.owns(command), &handlers)
        })?;
        if let Some(beneath) = harness.beneath_status_line(setup.workspace, scope) {
            let program =
                (here && setup.workspace.config().statusline.enabled != Some(false)).then_some(setup.program.as_path());
            let hidden = beneath.iter().find_map(|file| statusline::of_file(file));
            plan.edit(&site.path, &purpose, &settings::HOOKS, |text| statusline::set(text, program, hidden.as_ref()))?;
        }
        keep_out_of_git(plan, project, &site.path, scope, here)?;
    }
    for file in owned::files(setup, harness, scope, wired) {
        let mut is_ours = false;
        plan.edit(&file.path, &file.purpose, &owned::WHOLE_FILE, |text| {
            is_ours = file.text.is_some() && owned::is_replaceable(text, scope);
            Ok(if owned::is_replaceable(text, scope) { file.text.unwrap_or_default() } else { text.to_owned() })
        })?;
        keep_out_of_git(plan, project, &file.path, scope, is_ours)?;
    }
    Ok(())
}

/// Lists a personal file in the clone's own ignore file, or takes it off again.
fn keep_out_of_git(plan: &mut Plan, project: &Project, path: &Path, scope: Scope, listed: bool) -> Result<()> {
    let (Scope::Personal, Ok(inside), Some(git)) = (scope, path.strip_prefix(&project.top), project.common_git_dir())
    else {
        return Ok(());
    };
    let line = format!("/{}", slashed(inside));
    plan.edit(&git.join("info/exclude"), "what git ignores in this clone", &exclude::LINES, |text| {
        Ok(exclude::set(text, &line, listed))
    })
}
