//! Compares each harness's wiring with what `init` would write, and tries it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::{Code, Finding, Report, edit, trial};
use crate::catalog::Workspace;
use crate::harness::declared::{self, Declared};
use crate::harness::frames::{Frames, Load};
use crate::harness::profile::{Kind, Restart};
use crate::harness::wiring::{self, Form, Obstacle, PROGRAM, Scope, Setup, Site};
use crate::harness::{Harness, Moment, contract};
use crate::install::plan::Plan;
use crate::install::{self, choices, owned, settings};
use crate::platform;
use crate::words::{Word, listed};

/// A harness that is wired or in use.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Wired {
    pub id: &'static str,
    pub name: &'static str,
    /// Empty if it is not wired.
    pub files: Vec<String>,
    pub version: Option<String>,
    pub tested: Option<&'static str>,
    pub support: String,
    /// Of one run of the hook.
    pub overhead_ms: Option<f64>,
}

struct Check<'a> {
    harness: &'static dyn Harness,
    workspace: &'a Workspace,
    wired: Wired,
    findings: Vec<Finding>,
}

/// Checks the places that `init` writes to.
pub fn examine(workspace: &Workspace, harnesses: &[&'static dyn Harness], report: &mut Report) -> Result<()> {
    let in_use = choices::in_use(workspace);
    for harness in harnesses {
        let mut check = Check::new(*harness, workspace);
        check.scopes()?;
        if !check.wired.files.is_empty() || in_use.iter().any(|used| used.profile().id == check.wired.id) {
            report.harnesses.push(check.wired);
        }
        report.findings.extend(check.findings);
    }
    if report.findings.is_empty() && report.harnesses.iter().all(|wired| wired.files.is_empty()) {
        report.findings.push(Finding::new(Code::NotWired, "no hook is wired for this project".into(), "ctxroute init"));
    }
    let wired: Vec<_> = report.harnesses.iter_mut().filter(|wired| !wired.files.is_empty()).collect();
    let wants_mod = workspace.config().wants_mod();
    // Some harnesses take seconds to start.
    let too_old: Vec<_> = wired.into_par_iter().filter_map(|wired| version(wired, wants_mod)).collect();
    report.findings.extend(too_old);
    Ok(())
}

/// Checks a file that the user names.
pub fn examine_file(
    workspace: &Workspace,
    harness: &'static dyn Harness,
    file: &Path,
    report: &mut Report,
) -> Result<()> {
    let mut check = Check::new(harness, workspace);
    match declared::in_file(harness.profile(), file).map(|all| all.into_iter().next()) {
        Err(why) => check.unreadable(file, &why),
        Ok(None) => {
            check.found(Code::HookMissing, format!("{} has no hook of ctxroute's", file.display()), Scope::Personal)
        }
        Ok(Some(first)) => {
            let forms = [Form::Portable, Form::OnlyIn(workspace.project.identity())];
            let form = forms.into_iter().find(|form| form.owns(first.command())).unwrap_or(Form::FullPath);
            let scope = if form == Form::Portable { Scope::Shared } else { Scope::Personal };
            check.site(&Site { path: file.to_owned(), form, is_mixed: true }, scope, None)?;
        }
    }
    report.harnesses.push(check.wired);
    report.findings.extend(check.findings);
    Ok(())
}

fn version(wired: &mut Wired, wants_mod: bool) -> Option<Finding> {
    let profile = crate::harness::find(wired.id)?.profile();
    let version = wired.version.insert(trial::version(profile)?);
    let Restart::ByMod { since, .. } = profile.restart else { return None };
    let message = format!("{} is at {version}, and the mod that restarts a session needs {since}", profile.name);
    let fix = format!("{} update", profile.program);
    (wants_mod && trial::is_older(version, since)).then(|| Finding::new(Code::HarnessTooOld, message, fix))
}

impl<'a> Check<'a> {
    fn new(harness: &'static dyn Harness, workspace: &'a Workspace) -> Self {
        let profile = harness.profile();
        let (id, name, tested, support) = (profile.id, profile.name, profile.tested, contract::summary(profile));
        let wired = Wired { id, name, files: Vec::new(), version: None, tested, support, overhead_ms: None };
        Self { harness, workspace, wired, findings: Vec::new() }
    }

    fn command(&self, verb: &str, scope: Scope) -> String {
        let scope = if scope == Scope::Personal { String::new() } else { format!(" --{scope}") };
        format!("ctxroute {verb} --harness {}{scope}", self.wired.id)
    }

    /// What `init` mends.
    fn found(&mut self, code: Code, message: String, scope: Scope) {
        self.findings.push(Finding::new(code, message, self.command("init", scope)));
    }

    fn unreadable(&mut self, file: &Path, why: &str) {
        let message = format!("{} cannot read {}: {why}", self.wired.name, file.display());
        self.findings.push(Finding::new(Code::BadSettings, message, edit(file)));
    }

    fn scopes(&mut self) -> Result<()> {
        let (harness, workspace) = (self.harness, self.workspace);
        let (mut scopes, mut seen) = (Vec::new(), Vec::new());
        for scope in Scope::ALL.iter().copied() {
            let plan = Plan::new(&workspace.places.state)?;
            for site in wiring::sites(harness, workspace, scope) {
                let text = plan.text_of(&site.path);
                let (is_recorded, has_ours) =
                    (plan.has_record_of(&site.path), text.contains(" hook --harness ") || owned::is_ours(&text));
                if matches!(site.form, Form::OnlyIn(_)) || seen.contains(&site.path) || !(is_recorded || has_ours) {
                    continue;
                }
                match declared::in_file(harness.profile(), &site.path) {
                    Err(why) => self.unreadable(&site.path, &why),
                    Ok(_) if has_ours => {}
                    Ok(_) => {
                        self.found(Code::HookMissing, format!("the wiring in {} is gone", site.path.display()), scope)
                    }
                }
                seen.push(site.path);
            }
            if let Some(site) = install::wired_sites(&plan, workspace, harness, scope).first() {
                self.site(site, scope, Some(plan))?;
                scopes.push(scope);
            }
        }
        // Neither the team's wiring nor that of every project can give way to the other.
        if let [Scope::Personal, other, ..] = scopes[..] {
            let message =
                format!("{} runs the hook twice, from your personal and from the {other} wiring", self.wired.name);
            self.findings.push(Finding::new(Code::HookDoubled, message, self.command("remove", Scope::Personal)));
        }
        Ok(())
    }

    /// With a `plan`, all the files of the scope are compared.
    fn site(&mut self, site: &Site, scope: Scope, plan: Option<Plan>) -> Result<()> {
        let (profile, config, file) = (self.harness.profile(), self.workspace.config(), site.path.display());
        self.wired.files.push(file.to_string());
        let (text, declared) =
            (declared::text(&site.path).unwrap_or_default(), declared::at(profile, site).unwrap_or_default());
        let choices = Plan::new(&self.workspace.places.state)?.choices(self.workspace, scope).clone();
        let setup = Setup { frames: Frames::among(profile, &declared, config), ..choices.setup(self.workspace)? };
        let program =
            owned::program_of(&text).or_else(|| declared.iter().find_map(|it| wiring::program_of(it.command())));
        let so_far = self.findings.len();
        self.program(program.as_deref(), &setup, site, scope);
        self.handlers(&declared, &setup, site, scope);
        if self.findings.len() == so_far {
            let entries = setup.entries(self.harness, &site.form);
            let outdated: Option<PathBuf> = match plan {
                Some(mut plan) => {
                    install::rewire(&mut plan, &setup, self.harness, scope)?;
                    plan.changes().next().map(|(path, _)| path.clone())
                }
                None => (settings::set(&text, profile.kind, &|it| site.owns(it), &entries)? != text)
                    .then(|| site.path.clone()),
            };
            match outdated {
                Some(path) => {
                    self.found(Code::HookOutdated, format!("{} is not as `init` writes it", path.display()), scope)
                }
                // Only a command that we would write ourselves is run: the file may have come with a clone.
                None => self.try_out(&declared, program.as_deref(), site, scope),
            }
        }
        self.frames(setup.frames, scope);
        for obstacle in self.harness.obstacles(self.workspace, site) {
            self.findings.push(match obstacle {
                Obstacle::Untrusted(what) => {
                    let message =
                        format!("{} does not trust {what}, and skips the hooks in {file} until you do", profile.name);
                    Finding::new(Code::HookUntrusted, message, profile.program)
                }
                Obstacle::SwitchedOff { file, key } => Finding::new(
                    Code::HooksOff,
                    format!("`{key}` in {} turns all hooks off", file.display()),
                    edit(&file),
                ),
            });
        }
        Ok(())
    }

    fn program(&mut self, wired: Option<&Path>, setup: &Setup<'_>, site: &Site, scope: Scope) {
        let (Some(wired), file) = (wired, site.path.display()) else { return };
        let real = |path: &Path| path.canonicalize().ok();
        let is_portable = wired == Path::new(PROGRAM);
        let found = if is_portable { platform::find_program(PROGRAM) } else { Some(wired.to_owned()) };
        let (code, message) = match found.as_deref().and_then(real) {
            Some(found) if Some(&found) == real(&setup.program).as_ref() => return,
            Some(found) => (Code::OtherBinary, format!("{file} runs {}, which is not this program", found.display())),
            None => (Code::BinaryMissing, format!("{file} runs {}, which is not there", wired.display())),
        };
        let folder = wiring::quote(setup.program.parent().unwrap_or(&setup.program));
        let fix = if is_portable { format!("export PATH={folder}:\"$PATH\"") } else { self.command("init", scope) };
        self.findings.push(Finding::new(code, message, fix));
    }

    fn handlers(&mut self, declared: &[Declared], setup: &Setup<'_>, site: &Site, scope: Scope) {
        let (mut missing, mut doubled) = (Vec::new(), Vec::new());
        for (event, entry) in setup.entries(self.harness, &site.form) {
            let present: Vec<_> = declared.iter().filter(|it| it.event == event).collect();
            match present.len().cmp(&declared::handlers(&entry).len()) {
                std::cmp::Ordering::Less => missing.push(event),
                std::cmp::Ordering::Greater => doubled.push(event),
                std::cmp::Ordering::Equal => {}
            }
        }
        for (code, events, verb) in
            [(Code::HookMissing, missing, "lacks a hook"), (Code::HookDoubled, doubled, "has a hook twice")]
        {
            if !events.is_empty() {
                self.found(code, format!("{} {verb} for {}", site.path.display(), listed(events)), scope);
            }
        }
    }

    fn frames(&mut self, frames: Frames, scope: Scope) {
        let (profile, config) = (self.harness.profile(), self.workspace.config());
        let load = Load::of(profile, self.workspace, scope);
        for (at_start, size, what) in
            [(false, load.after_calls, "the largest doc has"), (true, load.at_start, "the session docs have")]
        {
            let room = frames.room(profile, config, at_start);
            let message = format!("{what} {size} characters, and {} takes about {room} in one step", profile.name);
            match Frames::sized(profile, config, &load).room(profile, config, at_start) {
                _ if size <= room => {}
                enough if size <= enough => self.found(Code::TooFewFrames, message, scope),
                _ => {
                    let message = format!("{message}; split it, or raise `{}`", Frames::setting(config, at_start).0);
                    self.findings.push(Finding::new(Code::TooFewFrames, message, "ctxroute list"));
                }
            }
        }
    }

    fn try_out(&mut self, declared: &[Declared], program: Option<&Path>, site: &Site, scope: Scope) {
        let profile = self.harness.profile();
        let line = declared.iter().find(|it| profile.is_at(&it.event, Moment::Before)).map(Declared::command);
        let command = || match profile.kind {
            Kind::Commands { .. } => platform::shell(line.unwrap_or_default()),
            Kind::Plugin(_) => {
                let mut command = Command::new(program.unwrap_or(Path::new(PROGRAM)));
                command.args(["hook", "--harness", profile.id]);
                command
            }
        };
        match trial::overhead(profile, self.workspace, &command) {
            Ok(milliseconds) => self.wired.overhead_ms = Some(milliseconds),
            Err(why) => self.found(Code::HookFails, format!("the hook in {} fails: {why}", site.path.display()), scope),
        }
    }
}
