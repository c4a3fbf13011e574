//! Finds what a command runs in its turn, as `sudo`, `npx`, `sh -c` and `python manage.py` do.

use super::Hints;
use super::arguments::Arguments;
use super::commands::Command;
use super::programs::{Role, aliases};
use super::shell::Word;
use crate::lang::command::is_option;
use crate::os_path::program_name;
use crate::text::wildcard;

/// What a command runs.
pub enum Wrapped {
    /// One simple command, whose words are then not the wrapper's own arguments.
    Command(Vec<Word>),
    /// A shell line that has yet to be parsed.
    Line(String),
    /// The same in PowerShell.
    PowerShell(String),
    /// A file or a name that is run with these arguments. What it does is not known, whatever it is called.
    Script(Vec<Word>),
}

/// What a command runs, if its program is known to run something and its arguments say what.
pub fn unwrap(command: &Command, hints: Hints<'_>) -> Option<Wrapped> {
    let (row, words) = (command.known.row(), command.own_arguments());
    if row.role == Role::Plain {
        let mut own = hints.configs.iter().flatten().flat_map(|settings| &settings.wrappers);
        return own.find_map(|wrapper| after_own_wrapper(wrapper, &command.simple.words));
    }
    let options = Some(Arguments::leading(words, &command.known)).filter(|options| !options.is_idle())?;
    let rest = &words[options.end..];
    let script = || rest.first().filter(|first| first.text != "-").map(|_| Wrapped::Script(rest.to_vec()));
    match row.role {
        Role::Runs(own) => match rest.get(own..)? {
            [option, line, ..] if option.text == "-c" => Some(Wrapped::Line(line.text.clone())),
            rest => as_command(rest),
        },
        Role::RunsPackage => {
            if let Some(line) = options.named("--call").find_map(|flag| flag.value) {
                return Some(Wrapped::Line(line.into()));
            }
            let (package, arguments) = rest.split_first()?;
            let (text, typed) = (without_version(&package.text).into(), Some(package.text.clone()));
            as_command(&[&[Word { text, typed, ..package.clone() }], arguments].concat())
        }
        Role::RunsAfterDashes => as_command(&words[words.iter().position(|word| word.text == "--")? + 1..]),
        Role::RunsLine(own) => {
            let texts: Vec<_> = rest.get(own..)?.iter().map(|word| word.text.as_str()).collect();
            (!texts.is_empty()).then(|| Wrapped::Line(texts.join(" "))).or_else(|| input(command))
        }
        Role::Shell if options.has("-c") => rest.first().map(|line| Wrapped::Line(line.text.clone())),
        Role::Shell => script().filter(|_| !options.has("-s")).or_else(|| input(command)),
        Role::PowerShell => {
            let is = |word: &Word, name: &str| word.text.len() > 1 && name.starts_with(&word.text.to_lowercase());
            let at = words.iter().position(|word| is(word, "-command") || is(word, "-file"));
            let texts = |words: &[Word]| words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            match at.map_or((None, rest), |at| (Some(&words[at]), &words[at + 1..])) {
                (_, []) => None,
                // The commands come from its input.
                (_, [first, ..]) if first.text == "-" => None,
                (Some(option), line) if is(option, "-command") => Some(Wrapped::PowerShell(texts(line))),
                (None, line) if !line[0].text.to_lowercase().ends_with(".ps1") => {
                    Some(Wrapped::PowerShell(texts(line)))
                }
                (_, file) => Some(Wrapped::Script(file.to_vec())),
            }
        }
        Role::Interpreter => match options.named("-m").find_map(|flag| flag.value_at) {
            Some(module) => as_command(&words[module..]),
            None => script().filter(|_| !options.has(row.instead)),
        },
        Role::RunsByName => match rest {
            [run, _, ..] if run.text == "run" => Some(Wrapped::Script(rest[1..].to_vec())),
            _ => script().filter(|_| !aliases::is_own_command(command.program(), &rest[0].text)),
        },
        _ => None,
    }
}

/// The command that follows a wrapper from the config, such as `./scripts/dev` or `with-env *`, and its options.
fn after_own_wrapper(wrapper: &str, words: &[Word]) -> Option<Wrapped> {
    let (mut wanted, mut rest) = (wrapper.split_whitespace(), words.split_first()?);
    let mut is_met = wildcard(program_name(wanted.next()?), program_name(&rest.0.text));
    for wanted in wanted {
        rest = rest.1.split_first()?;
        is_met &= wildcard(wanted, &rest.0.text);
    }
    let after_dashes = rest.1.iter().position(|word| word.text == "--").filter(|_| is_option(&rest.1[0].text));
    let start = after_dashes.or_else(|| rest.1.iter().position(|word| !is_option(&word.text)))?;
    as_command(&rest.1[start..]).filter(|_| is_met)
}

/// The command in these words, after any `NAME=value`.
fn as_command(words: &[Word]) -> Option<Wrapped> {
    let start = words.iter().position(|word| !word.text.contains('=') && word.text != "-" && word.text != "--")?;
    Some(Wrapped::Command(words[start..].to_vec()))
}

/// The lines of a heredoc or a here-string that a shell is fed.
fn input(command: &Command) -> Option<Wrapped> {
    command.simple.input.last().map(|input| Wrapped::Line(input.text.clone()))
}

/// A package's name without its version: `prisma` for `prisma@latest` or `prisma==5`.
pub fn without_version(name: &str) -> &str {
    &name[..name.rfind('@').filter(|at| *at > 0).or_else(|| name.find("==")).unwrap_or(name.len())]
}
