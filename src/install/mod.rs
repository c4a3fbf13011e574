//! Wires the hook into harnesses' settings, and takes it out again.

mod exclude;
pub mod plan;
mod settings;
pub mod starter;

use anyhow::Result;
use plan::Plan;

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
        if let (Scope::Personal, Ok(inside), Some(git)) =
            (scope, site.path.strip_prefix(&project.top), project.common_git_dir())
        {
            let line = format!("/{}", slashed(inside));
            plan.edit(&git.join("info/exclude"), "what git ignores in this clone", &exclude::LINES, |text| {
                Ok(exclude::set(text, &line, here))
            })?;
        }
    }
    Ok(())
}
