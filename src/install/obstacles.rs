//! Finds what keeps wiring that is written from running, for `init` and `doctor` to report.

use std::path::Path;

use crate::harness::Harness;
use crate::harness::obstacles::{Cause, Obstacle, edit};
use crate::harness::profile::WiringKind;
use crate::harness::wiring::{self, Form, Scope, Site, quote};
use crate::platform::git;
use crate::workspace::Workspace;

/// What the files on disk show to be in the way of the hooks at `site`. If they show nothing, the harness is asked.
pub fn of_site(harness: &dyn Harness, workspace: &Workspace, site: &Site, scope: Scope) -> Vec<Obstacle> {
    let mut found = harness.obstacles(workspace, site);
    if let Some(program) = workspace.env.find_program(harness.profile().program).filter(|_| found.is_empty()) {
        found = harness.ask_for_obstacles(&program, workspace, site);
    }
    if scope == Scope::Shared {
        found.extend(not_shared(workspace, site));
    }
    found
}

/// The obstacles, if git ignores the shared wiring, or would ignore the next doc.
fn not_shared(workspace: &Workspace, site: &Site) -> impl Iterator<Item = Obstacle> {
    let obstacle = |what: String, rule: &str, fix| {
        let message = format!("git ignores {what}, by `{rule}`, so no teammate gets it");
        Obstacle { cause: Cause::NotShared, message, fix }
    };
    let wiring = ignoring_rule(workspace, &site.path)
        .map(|rule| obstacle(site.path.display().to_string(), &rule, format!("git add --force {}", quote(&site.path))));
    let docs = workspace.root.join("docs");
    let next_doc = ignoring_rule(workspace, &docs.join("a-doc-to-come.md")).map(|rule| {
        let file = workspace.project.top.join(rule.split(':').next().unwrap_or_default());
        obstacle(format!("each new doc in {}", docs.display()), &rule, edit(&file))
    });
    wiring.into_iter().chain(next_doc)
}

/// The line that makes git ignore a path, as `FILE:LINE:PATTERN`.
fn ignoring_rule(workspace: &Workspace, path: &Path) -> Option<String> {
    let git = |flag| {
        git::output(
            &workspace.env,
            &workspace.project.top,
            &["check-ignore", flag, "--", &path.to_string_lossy()],
            git::PATIENCE,
        )
    };
    // With `--verbose` git also succeeds for a line that takes the path out of the ignored ones.
    git("--quiet").ok()?;
    git("--verbose").ok()?.split('\t').next().map(str::to_owned)
}

/// The obstacle for a harness that is started in a subfolder, if it would find none of these sites from there.
pub fn in_subfolders(harness: &dyn Harness, workspace: &Workspace, wired: &[(Scope, Site)]) -> Option<Obstacle> {
    let profile = harness.profile();
    let is_seen = |(scope, site): &(Scope, Site)| {
        matches!(site.form, Form::OnlyIn(_)) || wiring::is_seen_from_subfolders(profile, workspace, *scope)
    };
    let (_, site) = wired.first().filter(|_| !wired.iter().any(is_seen))?;
    let message =
        format!("{} reads {} only when it is started in the project's top folder", profile.name, site.path.display());
    let ending =
        if matches!(profile.kind, WiringKind::Plugin(_)) { " --user" } else { "  # run this once in any subfolder" };
    Some(Obstacle { cause: Cause::OutOfReach, message, fix: format!("ctxroute init --harness {}{ending}", profile.id) })
}

/// The harness's name, if all its wiring is in files that a new worktree would neither have nor read.
pub fn in_later_worktrees(
    harness: &dyn Harness,
    workspace: &Workspace,
    wired: &[(Scope, Site)],
) -> Option<&'static str> {
    let is_local = |(scope, site): &(Scope, Site)| *scope == Scope::Personal && site.form == Form::FullPath;
    let is_missing = workspace.project.in_git && !wired.is_empty() && wired.iter().all(is_local);
    (is_missing && !harness.profile().reads_main_checkout).then_some(harness.profile().name)
}
