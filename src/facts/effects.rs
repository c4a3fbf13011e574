//! What a simple command does to files: which it touches, and what text it writes.

use std::path::{Path, PathBuf};

use super::arguments::{Arguments, Valued};
use super::commands::{COMMAND_KEY, Command};
use super::disk::Found;
use super::git_messages::GIT_OPTIONS;
use super::shell::Word;
use super::touched::{Collector, Use};
use super::values::Value;
use super::written::Written;
use crate::lang::paths::Access;
use crate::os_path::clean;

const DELETES: Use = Use::Is(Access::Delete);
const PRINTERS: &[&str] = &["echo", "printf"];
const COPIERS: &[&str] = &["cat", "cp", "mv"];
const PATCHERS: &[&str] = &["apply_patch", "applypatch"];

/// The files that a command's output is sent to, without devices such as `/dev/null`.
fn targets(command: &Command) -> impl Iterator<Item = &Word> {
    command.simple.targets.iter().filter(|target| !target.text.starts_with("/dev/"))
}

fn patches(command: &Command) -> impl Iterator<Item = &String> {
    command.simple.input.iter().chain(command.arguments()).map(|word| &word.text)
}

/// Whether a command may take the text of a file that it names to another file.
fn may_copy(command: &Command) -> bool {
    let is_git_move = command.program() == "git" && command.arguments().iter().any(|word| word.text == "mv");
    COPIERS.contains(&command.program()) || is_git_move || command.is_piped || targets(command).next().is_some()
}

/// Adds the texts that a command in `folder` writes: the lines that its patch adds, what it prints to a file, or else
/// its heredocs and here-strings.
pub fn write(command: &Command, folder: &Path, paths: &Collector<'_>, written: &mut Written<'_>) {
    let file = |name: &str| clean(&paths.locate(folder, name));
    if !written.texts.is_empty() && may_copy(command) {
        for word in command.arguments().iter().chain(&command.simple.sources) {
            if word.wild { written.unplace_all() } else { written.unplace(&file(&word.text)) }
        }
    }
    let texts = match command.program() {
        program if PATCHERS.contains(&program) => {
            return patches(command).for_each(|text| written.add_patch(COMMAND_KEY, text, folder));
        }
        program if PRINTERS.contains(&program) && targets(command).next().is_some() => {
            vec![command.arguments().iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")]
        }
        _ => command.simple.input.iter().map(|word| word.text.clone()).collect(),
    };
    // Another program, such as an interpreter, may put its input into any file.
    let operands = match command.program() {
        "tee" => Some(Arguments::of(command.arguments(), Valued::default()).operands),
        program => (program == "cat" || PRINTERS.contains(&program)).then(Vec::new),
    };
    let words: Vec<_> =
        operands.into_iter().flat_map(|operands| operands.into_iter().chain(targets(command))).collect();
    let are_known = !texts.is_empty() && !command.is_piped && words.iter().all(|word| !word.wild);
    let files: Vec<_> = words.iter().filter(|_| are_known).map(|word| file(&word.text)).collect();
    texts.into_iter().for_each(|text| written.add(Value::new(COMMAND_KEY, text), &files));
}

/// Adds the paths that a command touches to `paths`. Returns the folder that the command runs in.
pub fn touch(command: &Command, cwd: &Path, paths: &mut Collector<'_>) -> PathBuf {
    let mut folder = command.folder.as_ref().map_or(cwd.to_owned(), |folder| paths.locate(cwd, folder));
    command.simple.sources.iter().for_each(|source| paths.add_word(&folder, source, Use::Is(Access::Read)));
    targets(command).for_each(|target| paths.add_word(&folder, target, Use::Writes));
    let (mut program, mut words) = (command.program(), command.arguments());
    if program == "git" {
        let (options, rest) = Arguments::leading(words, GIT_OPTIONS);
        folder = options.values(&["C"]).fold(folder, |folder, next| paths.locate(&folder, next));
        words = rest.get(1..).unwrap_or_default();
        program =
            rest.first().map(|word| word.text.as_str()).filter(|verb| ["rm", "mv"].contains(verb)).unwrap_or(program);
    }
    match program {
        _ if command.wraps || PRINTERS.contains(&program) => {}
        _ if PATCHERS.contains(&program) => patches(command).for_each(|text| paths.add_patch(&folder, text)),
        _ => touch_arguments(program, words, &folder, paths),
    }
    folder
}

fn touch_arguments(program: &str, words: &[Word], folder: &Path, paths: &mut Collector<'_>) {
    let (short, long): (_, &[_]) = match program {
        "sed" => ("efl", &["expression", "file"]),
        "touch" => ("drt", &["date", "reference"]),
        "truncate" => ("rs", &["reference", "size"]),
        "cp" | "mv" => ("St", &["suffix", "target-directory"]),
        _ => ("", &[]),
    };
    let arguments = Arguments::of(words, Valued { short, long });
    let mut operands: Vec<_> = arguments.operands.iter().copied().filter(|word| !word.text.is_empty()).collect();
    let how = match program {
        "rm" => DELETES,
        "tee" | "touch" | "truncate" => Use::Writes,
        "sed" => {
            if !arguments.has(&["e", "f", "expression", "file"]) {
                operands.drain(..operands.len().min(1));
            }
            if arguments.has(&["i", "in-place"]) { Use::Writes } else { Use::MayRead }
        }
        "cp" | "mv" => {
            copy_targets(&arguments, &mut operands, folder, paths);
            if program == "mv" { DELETES } else { Use::MayRead }
        }
        _ => Use::MayRead,
    };
    operands.iter().for_each(|operand| paths.add_word(folder, operand, how));
    arguments.options.iter().filter_map(|(_, value)| *value).for_each(|value| paths.add(folder, value, Use::MayRead));
}

/// Adds what `cp` or `mv` writes, and leaves only the sources in `operands`.
fn copy_targets(arguments: &Arguments<'_>, operands: &mut Vec<&Word>, folder: &Path, paths: &mut Collector<'_>) {
    let named = arguments.values(&["t", "target-directory"]).last();
    let Some(target) = named.or_else(|| operands.pop().map(|word| word.text.as_str())) else { return };
    let place = paths.locate(folder, target);
    let is_folder = named.is_some() || target.ends_with('/') || paths.disk.find(&place) == Found::Folder;
    if !is_folder || arguments.has(&["T", "no-target-directory"]) {
        return paths.add_path(place, Use::Writes);
    }
    for source in operands.iter() {
        let matches = Some(paths.expand(folder, source, Use::Writes)).filter(|matches| !matches.is_empty());
        for source in matches.unwrap_or_else(|| vec![source.text.clone().into()]) {
            paths.add_path(place.join(source.file_name().unwrap_or_default()), Use::Writes);
        }
    }
}
