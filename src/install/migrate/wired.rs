//! Finds the old tools' entries in the harnesses' settings files, and takes them out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstNode, CstObject, CstObjectProp};
use serde_json::{Value as Json, json};

use super::carried::Carried;
use super::tools::{self, Hook, recognise};
use crate::harness::profile::WiringKind;
use crate::harness::wiring::Files;
use crate::harness::{self, Harness};
use crate::install::plan::Plan;
use crate::install::{settings, statusline};
use crate::text::wildcard;
use crate::workspace::Workspace;
use crate::{limits, platform};

/// A harness's id, and the one file in which an old tool declares hooks but `init` never does.
const OWN_FILE: (&str, &str) = ("github-copilot-cli", ".github/hooks/context-brake.json");

/// A settings file with entries of old tools.
pub struct Wired {
    pub path: PathBuf,
    pub harness: &'static dyn Harness,
    pub is_user_wide: bool,
    pub hooks: Vec<Hook>,
}

/// Finds the settings files with entries of old tools. What the user must see to by hand is noted in `carried`.
pub fn find(workspace: &Workspace, carried: &mut Carried) -> Vec<Wired> {
    let with_settings =
        harness::ALL.iter().filter(|harness| matches!(harness.profile().kind, WiringKind::Commands { .. }));
    let all = with_settings.flat_map(|harness| {
        let Files { personal, shared, user } = harness.files(workspace);
        let own = (harness.profile().id == OWN_FILE.0).then(|| workspace.project.top.join(OWN_FILE.1));
        let of_project = [Some(shared), personal, own].into_iter().flatten().map(|path| (path, false));
        std::iter::once((user, true)).chain(of_project).map(|(path, is_user_wide)| (*harness, path, is_user_wide))
    });
    let (mut seen, mut files) = (BTreeSet::new(), Vec::new());
    for (harness, path, is_user_wide) in all {
        if !platform::real(&path).is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        match read(&path).and_then(|text| unwire(&text, workspace)) {
            Err(error) => carried.note(&path, format!("not searched for old hooks: {error}")),
            Ok(Unwired { hooks, status_line, .. }) => {
                for hook in hooks.iter().filter(|hook| hook.does_more) {
                    let tool = hook.tool;
                    carried
                        .note(&path, format!("a command runs {tool} among other things; take that part out by hand"));
                }
                if let Some(tool) = status_line {
                    let note = format!("if you had a status line of your own before that of {tool}, set it again");
                    carried.note(&path, note);
                }
                files.extend((!hooks.is_empty()).then_some(Wired { path, harness, is_user_wide, hooks }));
            }
        }
    }
    files
}

fn read(path: &Path) -> Result<String> {
    Ok(String::from_utf8(platform::read(path, limits::DOC_BYTES)?)?)
}

impl Wired {
    /// The tool of each entry that can be taken out.
    pub fn unwired(&self) -> impl Iterator<Item = &'static str> {
        self.hooks.iter().filter(|hook| !hook.does_more).map(|hook| hook.tool)
    }

    /// Plans to take the old tools' entries out of this file.
    pub fn plan(&self, plan: &mut Plan, workspace: &Workspace) -> Result<()> {
        let tools: Vec<_> = self.unwired().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        if tools.is_empty() {
            return Ok(());
        }
        plan.rewrite(&self.path, &format!("unwires {}", tools.join(", ")), |text| Ok(unwire(text, workspace)?.text))
    }
}

/// A settings file's text without the old tools' entries, and all the entries that were found in it.
struct Unwired {
    text: String,
    hooks: Vec<Hook>,
    /// The tool whose status line was taken out.
    status_line: Option<&'static str>,
}

fn unwire(text: &str, workspace: &Workspace) -> Result<Unwired> {
    let has_our_line = statusline::set(text, None, None)? != text;
    let (mut hooks, mut status_line) = (Vec::new(), None);
    let mut text = settings::edit(text, |root| {
        let Some(top) = root.object_value() else { return Ok(()) };
        let mut take = |handler: &Json| {
            hooks.extend([recognise(handler, workspace)?]);
            hooks.last().filter(|hook| !hook.does_more).map(|hook| hook.tool)
        };
        // Antigravity has no `hooks` key: its hooks are at the top level of the file.
        if let Some(events) = top.get("hooks").map_or(root.value(), |events| events.value()) {
            prune(&events, &mut |handler| take(handler).is_some());
        }
        if let Some(entry) = top.get("statusLine") {
            let line = entry.to_serde_value().unwrap_or_default();
            // If the status line is ours, an old tool's command can only be its last argument, which it runs first.
            let followed = || json!({"command": line["command"].as_str().and_then(shlex::split).and_then(|mut words| words.pop())});
            status_line = take(&if has_our_line { followed() } else { line.clone() }).inspect(|_| entry.remove());
        }
        hooks.extend(take_plugins(&top));
        Ok(())
    })?;
    if has_our_line && status_line.is_some() {
        text = statusline::set(
            &text,
            Some(workspace.env.program.as_deref().context("cannot tell where this program is")?),
            None,
        )?;
    }
    Ok(Unwired { text, hooks, status_line })
}

/// Removes the handlers that `take` accepts from every list below `node`, however a harness nests them. Returns whether
/// that emptied `node`, so that the caller removes it too.
fn prune(node: &CstNode, take: &mut dyn FnMut(&Json) -> bool) -> bool {
    let mut has_changed = false;
    if let Some(list) = node.as_array() {
        for item in list.elements() {
            if item.to_serde_value().is_some_and(|handler| take(&handler)) || prune(&item, take) {
                item.remove();
                has_changed = true;
            }
        }
        return has_changed && list.elements().is_empty();
    }
    let entries = || node.as_object().map(|object| object.properties()).unwrap_or_default();
    for entry in entries() {
        if entry.value().is_some_and(|value| prune(&value, take)) {
            entry.remove();
            has_changed = true;
        }
    }
    has_changed && entries().iter().all(|entry| entry.array_value().is_none())
}

/// Removes the old tools' plugins from `enabledPlugins`, and returns them.
fn take_plugins(top: &CstObject) -> Vec<Hook> {
    let take = |entry: CstObjectProp| {
        let name = entry.decoded_name().filter(|_| entry.to_serde_value() == Some(Json::Bool(true)))?;
        let tool = tools::ALL.iter().find(|tool| tool.plugins.iter().any(|pattern| wildcard(pattern, &name)))?;
        entry.remove();
        Some(Hook { tool: tool.name, ..Hook::default() })
    };
    top.object_value("enabledPlugins").iter().flat_map(CstObject::properties).filter_map(take).collect()
}
