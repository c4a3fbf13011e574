//! What a simple command does to files: which it touches, and what text it writes.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::commands::{COMMAND_KEY, Command};
use super::find::Find;
use super::programs::Role;
use super::shell::Word;
use super::touched::{Collector, Use};
use super::values::Value;
use super::written::Written;
use super::{copies, diff};
use crate::lang::paths::Access;
use crate::os_path::clean;

/// The files that a command's output is sent to, without devices such as `/dev/null`.
fn targets(command: &Command) -> impl Iterator<Item = &Word> {
    command.simple.targets.iter().filter(|target| !target.text.starts_with("/dev/"))
}

fn patches(command: &Command) -> impl Iterator<Item = &String> {
    command.simple.input.iter().chain(command.arguments()).map(|word| &word.text)
}

/// Whether a command may take the text of a file that it names to another file.
fn may_copy(command: &Command) -> bool {
    command.known.row().role == Role::Copies
        || command.program() == "cat"
        || command.is_piped
        || targets(command).next().is_some()
}

/// For each command, whether its output may reach a file by the redirection of another: one that follows it in a
/// pipeline, or that of a group such as `{ a; b; } > FILE`, which comes before the group's commands in the list.
pub fn kept_outputs(commands: &[Command]) -> Vec<bool> {
    let saves = |command: &Command| command.program() == "tee" || targets(command).next().is_some();
    let group = commands.iter().position(|command| command.simple.words.is_empty() && saves(command));
    let (mut kept, mut is_saved) = (vec![false; commands.len()], false);
    for (at, command) in commands.iter().enumerate().rev() {
        is_saved &= command.is_piped;
        kept[at] = is_saved || group.is_some_and(|group| group < at);
        is_saved |= saves(command);
    }
    kept
}

/// Adds the texts that a command in `folder` writes: the lines that its patch adds, what it prints to a file, or else
/// its heredocs and here-strings. `is_kept` says that the line may put the command's output in a file further on.
pub fn write(command: &Command, is_kept: bool, folder: &Path, paths: &Collector<'_>, written: &mut Written<'_>) {
    let file = |name: &str| clean(&paths.locate(folder, name));
    if !written.texts.is_empty() && may_copy(command) {
        for word in command.arguments().iter().chain(&command.simple.sources) {
            if word.wild { written.unplace_all() } else { written.unplace(&file(&word.text)) }
        }
    }
    let role = command.known.row().role;
    let texts = match role {
        Role::AppliesPatch => {
            return patches(command).for_each(|text| written.add_patch(COMMAND_KEY, text, '+', folder));
        }
        Role::Prints if is_kept || targets(command).next().is_some() => {
            vec![command.arguments().iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")]
        }
        _ => command.simple.input.iter().map(|word| word.text.clone()).collect(),
    };
    // Another program, such as an interpreter, may put its input into any file.
    let operands = match command.program() {
        "tee" => Some(Arguments::of(command.arguments(), &command.known).operands),
        program => (program == "cat" || role == Role::Prints).then(Vec::new),
    };
    let files_of = |places: Vec<usize>| places.into_iter().map(|at| &command.arguments()[at]).chain(targets(command));
    let words: Vec<_> = operands.into_iter().flat_map(files_of).collect();
    let are_known = !texts.is_empty() && !command.is_piped && words.iter().all(|it| !it.wild && !it.is_uncertain);
    let files: Vec<_> = words.iter().filter(|_| are_known).map(|word| file(&word.text)).collect();
    texts.into_iter().for_each(|text| written.add(Value::new(COMMAND_KEY, text), &files));
}

/// Adds the lines that the patch of a command in `folder` removes.
pub fn replace(command: &Command, folder: &Path, replaced: &mut Written<'_>) {
    let patches = patches(command).filter(|_| command.known.row().role == Role::AppliesPatch);
    patches.for_each(|text| replaced.add_patch(COMMAND_KEY, text, '-', folder));
}

/// Adds the paths that a command touches to `paths`. Returns the folder that the command runs in.
pub fn touch(command: &Command, cwd: &Path, paths: &mut Collector<'_>) -> PathBuf {
    let mut folder = command.folder.as_ref().map_or(cwd.to_owned(), |folder| paths.locate(cwd, folder));
    if !command.has_effects() {
        return folder;
    }
    command.simple.sources.iter().for_each(|source| paths.add_word(&folder, source, Use::Is(Access::Read)));
    targets(command).for_each(|target| paths.add_word(&folder, target, Use::Writes));
    let (known, words) = (&command.known, command.own_arguments());
    let leading = Arguments::leading(words, known);
    if command.wraps {
        touch_values(command, &leading, &folder, paths);
        return folder;
    }
    for next in known.folders.iter().map(String::as_str).chain(leading.values_marked('@')) {
        folder = paths.locate(&folder, next);
    }
    match known.row().role {
        Role::Prints => {}
        Role::AppliesPatch => patches(command).for_each(|text| paths.add_patch(&folder, text)),
        Role::Find => {
            Find::of(words).starts.iter().for_each(|start| paths.add_word(&folder, start, Use::MAY_READ));
            command.deleted.iter().for_each(|name| paths.add(&folder, name, Use::Deletes));
        }
        _ => touch_arguments(command, &folder, paths),
    }
    folder
}

fn touch_arguments(command: &Command, folder: &Path, paths: &mut Collector<'_>) {
    let (known, words) = (&command.known, command.own_arguments());
    let arguments = Arguments::of(words, known);
    let mut operands: Vec<_> =
        arguments.operands.iter().map(|at| &words[*at]).filter(|it| !it.text.is_empty()).collect();
    match known.row().role {
        _ if arguments.is_idle() => {}
        Role::Copies => copies::touch_target(command, &arguments, &mut operands, folder, paths),
        Role::AppliesDiff if operands.is_empty() => diff::touch(command, &arguments, folder, paths),
        _ => {}
    }
    let first = paths.touches.len();
    for (operand, how) in operands.into_iter().zip(uses(command, &arguments)) {
        how.into_iter().for_each(|how| paths.add_word(folder, operand, how));
    }
    if command.program() == "rm" && !arguments.has("-r -d") && !words.iter().any(|word| word.is_uncertain) {
        paths.spare_folders(first);
    }
    touch_values(command, &arguments, folder, paths);
}

/// Adds the files that the values of a command's options name.
fn touch_values(command: &Command, arguments: &Arguments<'_>, folder: &Path, paths: &mut Collector<'_>) {
    let (known, words) = (&command.known, command.own_arguments());
    for flag in &arguments.flags {
        let (Some(text), own) = (flag.value, flag.value_at.map(|at| &words[at])) else { continue };
        let how = match known.mark(&flag.name) {
            Some('>') if text != "-" && !text.starts_with("/dev/") => Use::Writes,
            Some('=') | None => Use::MAY_READ,
            Some(_) => continue,
        };
        paths.add_word(folder, own.unwrap_or(&Word::plain(text)), how);
    }
}

/// What a command does to each of its operands in turn, by its row's `operands`. It is `None` for one that is no path.
fn uses(command: &Command, arguments: &Arguments<'_>) -> impl Iterator<Item = Option<Use>> {
    let row = command.known.row();
    let (is_idle, is_forced) = (arguments.is_idle(), arguments.has("-f"));
    let (single, repeated) = match row.operands.strip_suffix('*') {
        Some(letters) => letters.split_at(letters.len() - 1),
        None => (row.operands, ""),
    };
    let repeated = if arguments.has(row.in_place) { "i" } else { repeated };
    // A mode such as the one in `chmod -x FILE` looks like an option.
    let has_mode = command.program() == "chmod" && arguments.has("-r -w -x");
    let letters = single.chars().skip(usize::from(arguments.has(row.instead) || has_mode));
    let is_rm = command.program() == "rm";
    letters.chain(repeated.chars().cycle()).map(move |letter| match letter {
        '-' => None,
        'n' => Some(Use::IfPresent(Access::Name)),
        'd' | 'm' if is_idle => Some(Use::IfPresent(Access::Name)),
        _ if is_idle => Some(Use::MAY_READ),
        'i' => Some(Use::Edits),
        'w' => Some(Use::Writes),
        'm' => Some(Use::IfPresent(Access::Modify)),
        'e' => Some(Use::IfPresent(Access::Delete)),
        'd' => Some(if is_forced && is_rm { Use::Clears } else { Use::Deletes }),
        _ => Some(Use::MAY_READ),
    })
}
