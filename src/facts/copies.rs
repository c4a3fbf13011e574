//! Finds what a command such as `cp`, `mv`, `ln` or `rsync` writes.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::commands::Command;
use super::disk::Found;
use super::shell::Word;
use super::touched::{Collector, Use};

/// Adds what the command writes, and leaves only the sources in `operands`.
pub fn touch_target(
    command: &Command,
    arguments: &Arguments<'_>,
    operands: &mut Vec<&Word>,
    folder: &Path,
    paths: &mut Collector<'_>,
) {
    let named = arguments.named("--target-directory").filter_map(|flag| flag.value).last().map(Word::plain);
    let has_source = operands.len() > 1;
    let Some(target) = named.as_ref().or_else(|| operands.pop_if(|_| has_source)) else { return };
    let is_rsync = command.program() == "rsync";
    if is_rsync && target.text.split('/').next().is_some_and(|start| start.contains(':')) {
        return;
    }
    let how = if arguments.has("--no-clobber --ignore-existing") { Use::Creates } else { Use::Writes };
    let place = paths.locate(folder, &target.text);
    let is_folder = named.is_some() || target.text.ends_with('/') || paths.disk.find(&place) == Found::Folder;
    if !is_folder {
        return paths.add_word(folder, target, how);
    }
    let is_whole = arguments.has("--no-target-directory");
    for source in operands.iter() {
        let is_contents = is_whole || source.text.ends_with("/.") || (is_rsync && source.text.ends_with('/'));
        let matches = Some(paths.expand(folder, source, Use::Edits)).filter(|matches| !matches.is_empty());
        for from in matches.unwrap_or_else(|| vec![paths.locate(folder, &source.text)]) {
            let name = from.file_name().filter(|_| !is_contents);
            let to = name.map_or_else(|| place.clone(), |name| place.join(name));
            merge(from, to, how, paths);
        }
    }
}

/// Adds what a copy of `from` to `to` writes. A folder that is copied onto another changes only what both have.
fn merge(from: PathBuf, to: PathBuf, how: Use, paths: &mut Collector<'_>) {
    let mut pending = vec![(from, to)];
    while let Some((from, to)) = pending.pop() {
        if paths.disk.find(&to) == Found::Folder && paths.disk.find(&from) == Found::Folder && paths.may_list(how) {
            pending.extend(paths.disk.list(&from).iter().rev().map(|name| (from.join(name), to.join(name))));
        } else {
            paths.add_path(to, how);
        }
    }
}
