//! Finds docs that can never fire because of their name or the config. `lang::never_fires` checks the header itself.

use super::File;
use crate::config::Settings;
use crate::config::checks::FILES;
use crate::facts::split_mcp;
use crate::harness;
use crate::lang::Code;
use crate::lang::category::{Circumstance, Trait};
use crate::lang::diagnostic::finding;
use crate::lang::key::DocKind;
use crate::lang::never_fires::{self, never};
use crate::lang::pattern::Test;
use crate::lang::rule::Enforce;
use crate::lang::{Diagnostic, Header, Key};
use crate::rules::doc_settings::resolve;

pub fn check(file: &File<'_>, header: &Header) -> Vec<Diagnostic> {
    let mut found = never_fires::check(&file.lowered, header);
    found.extend(unknown_zone(file, header));
    found.extend(unreachable_name(file));
    found.extend(unknown_check(file, header).or_else(|| check_without_files(file, header)));
    found.extend(unknown_harness(file, header));
    found
}

fn unknown_zone(file: &File<'_>, header: &Header) -> Option<Diagnostic> {
    let (root, name) = (&file.root_folders.root, header.zone.as_ref()?);
    let sources = super::inert::sources(file.lowered.kind, header);
    let is_guard =
        |own: &&Settings| sources.iter().any(|it| resolve(&header.options, *it, own).enforce != Enforce::Off);
    // A user's doc with `enforce` is also evaluated under the user's own levels, whatever the project's are.
    let mut all = root.own_settings.as_deref().filter(is_guard).into_iter().chain([&*root.settings]);
    all.all(|settings| settings.zones.place_of(&name.text).is_none()).then(|| {
        let known = crate::words::listed(root.settings.zones.levels(None).iter().map(|level| &level.name));
        never(name.span, format!("no zone is named `{}`", name.text), &format!("the zones are {known}"))
    })
}

fn unknown_check(file: &File<'_>, header: &Header) -> Option<Diagnostic> {
    let (name, root_folders) = (header.check.as_ref()?, file.root_folders);
    // A check that is not trusted has been taken out of the settings, and is reported as that.
    let is_untrusted = root_folders.layer.text.contains("checks") && root_folders.layer.text.contains(&name.text);
    (!root_folders.root.settings.checks.contains_key(&name.text) && !is_untrusted).then(|| {
        never(
            name.span,
            format!("no check is named `{}`", name.text),
            "give its `command` under `checks` in the config",
        )
    })
}

/// Reports a check whose `{files}` would not become the files that its author has in mind.
fn check_without_files(file: &File<'_>, header: &Header) -> Option<Diagnostic> {
    let name = header.check.as_ref()?;
    let command = &file.root_folders.root.settings.checks.get(&name.text)?.command;
    let only_commands = header.rules.iter().all(|rule| matches!(rule.pattern.test, Test::Command(_)));
    let meets_files = !(only_commands && header.paths.is_empty() && header.tools.is_empty() && header.stop.is_none());
    let (message, help) = match command.iter().find(|word| word.contains(FILES))? {
        word if word != FILES => (
            "has `{files}` inside a longer argument, where it stays as it is",
            "give the `command` as a list, with `\"{files}\"` as an item of its own",
        ),
        _ if !meets_files => (
            "takes `{files}`, but this doc's triggers meet no file",
            "give the doc `paths` or `stop`, or let the check find its files by itself",
        ),
        _ => return None,
    };
    Some(finding(Code::NoEffect, name.span, format!("the check `{}` {message}", name.text), help))
}

fn unknown_harness(file: &File<'_>, header: &Header) -> Option<Diagnostic> {
    let unknown = header.when.as_ref()?.terms().find_map(|term| match &term.name {
        Trait::Circumstance(Circumstance::Harness, id, _) => harness::find(&id.to_lowercase()).is_none().then_some(id),
        _ => None,
    })?;
    let help = format!("the ids are {}", crate::words::listed(harness::ids()));
    Some(never(file.lowered.place(Key::When)?, format!("no harness has the id `{unknown}`"), &help))
}

/// Reports an MCP doc whose file name fits no `mcp__SERVER__TOOL` name.
fn unreachable_name(file: &File<'_>) -> Option<Diagnostic> {
    let parts: Vec<_> = file.name.trim_end_matches(".md").split('/').collect();
    let is_reachable = parts.len() <= 2
        && split_mcp(&format!("mcp__{}__tool", parts[0])).is_some_and(|(server, _)| server == parts[0]);
    (file.lowered.kind == DocKind::Mcp && !is_reachable).then(|| {
        never(
            file.top(),
            format!("no MCP call is named like `{}`", file.name),
            "name the file `SERVER.md` or `SERVER/TOOL.md`, with SERVER as in `mcp__SERVER__TOOL`",
        )
    })
}
