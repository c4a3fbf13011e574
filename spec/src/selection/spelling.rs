//! The other spellings of a known program that a `cmd:` pattern meets, from the section "Commands" of `LANGUAGE.md`.

use super::Word;
use super::command::{base_name, is_option, matches_as_typed};
use super::invocation::Invocation;
use super::program::{self, Runs};

/// Whether the pattern meets the command as it was typed or, if the program is known, in another spelling.
pub fn matches(pattern: Word, command: &[Word]) -> bool {
    let wanted: Vec<_> = pattern.split(' ').collect();
    if program::known(base_name(command[0])).is_none() {
        return matches_as_typed(&wanted, command);
    }
    let given = Invocation::of(command, &[]);
    matches_as_typed(&wanted, &without_dashed_values(command, &given)) || means(&given, &Invocation::of(&wanted, &[]))
}

/// Cuts out the values that could be taken for options.
fn without_dashed_values(command: &[Word], given: &Invocation) -> Vec<Word> {
    let values = || given.options.iter().filter_map(|(_, value)| *value);
    let cut = |word: &Word| match values().find_map(|value| word.strip_suffix(value)) {
        Some(option) if is_option(word) && !option.starts_with("--") => option,
        _ => word,
    };
    command.iter().map(cut).collect()
}

/// Whether a command has the program, the options and the first operands of another.
fn means(given: &Invocation, wanted: &Invocation) -> bool {
    let has = |(name, value): &(String, Option<Word>)| {
        given.options.iter().any(|own| own.0 == *name && (value.is_none() || own.1 == *value))
    };
    let (own, first) = (operands(given), operands(wanted));
    let has_operands = match given.program.name {
        "make" => first.iter().all(|target| own.contains(target)),
        _ => own.starts_with(&first),
    };
    given.program.name == wanted.program.name && wanted.options.iter().all(has) && has_operands
}

/// Returns the operands in their longest spelling, and without a toolchain.
fn operands(command: &Invocation) -> Vec<Word> {
    match (command.program.name, &command.operands[..]) {
        ("cargo", [toolchain, rest @ ..]) if toolchain.starts_with('+') => rest.to_vec(),
        ("npm", all @ ["test", ..]) => [&["run"], all].concat(),
        ("pnpm", all @ [first, ..]) if !["run", "install"].contains(first) => [&["run"], all].concat(),
        (_, all) if command.program.runs == Runs::Nothing => all.to_vec(),
        (_, all) => [all, &command.inner].concat(),
    }
}
