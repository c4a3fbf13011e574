//! Finds the files that a unified diff changes, where `git apply` or `patch` is fed one in a heredoc.

use std::path::Path;

use super::arguments::Arguments;
use super::commands::Command;
use super::touched::{Collector, Use};

const NO_FILE: &str = "/dev/null";

pub fn touch(command: &Command, arguments: &Arguments<'_>, folder: &Path, paths: &mut Collector<'_>) {
    // Without `-p`, git drops one leading folder of each name, and `patch` drops all.
    let by_default = (command.program() == "git").then_some(1);
    let dropped = arguments.named("-p").find_map(|flag| flag.value?.parse::<usize>().ok()).or(by_default);
    let is_reversed = arguments.has("-R");
    for input in &command.simple.input {
        for (first, second) in input.text.lines().zip(input.text.lines().skip(1)) {
            let (Some(old), Some(new)) = (name(first, "--- "), name(second, "+++ ")) else { continue };
            let (old, new) = if is_reversed { (new, old) } else { (old, new) };
            let (file, how) = if new == NO_FILE { (old, Use::Deletes) } else { (new, Use::Writes) };
            let mut parts = file.splitn(dropped.map_or(usize::MAX, |count| count.saturating_add(1)), '/');
            paths.add(folder, parts.by_ref().last().unwrap_or_default(), how);
        }
    }
}

/// The file in a header line, without the time that may follow it.
fn name<'a>(line: &'a str, start: &str) -> Option<&'a str> {
    line.strip_prefix(start)?.split('\t').next().map(str::trim_end)
}
