//! Takes the messages of commits and tags out of git commands, so that a pattern is not met by prose.

use std::collections::BTreeSet;

use super::arguments::Arguments;
use super::commands::Command;
use super::programs::Known;
use super::shell::Word;

/// The subcommands in which `-m` gives a message. In others, such as `branch` and `revert`, it means something else.
const WITH_MESSAGE: &[&str] = &["commit", "commit-tree", "merge", "notes", "stash", "tag"];

/// The arguments of a git subcommand that takes a message. `None` for any other command.
fn arguments(command: &Command) -> Option<&[Word]> {
    let start = Arguments::leading(command.arguments(), &Known::of(&["git"])).end;
    let (subcommand, rest) = command.arguments()[start..].split_first()?;
    (command.program() == "git" && WITH_MESSAGE.contains(&subcommand.text.as_str())).then_some(rest)
}

/// Each word that holds a message, with what is left of it: nothing, or the option that the message is attached to.
fn messages(command: &Command) -> Vec<(&Word, &str)> {
    let mut words = arguments(command).unwrap_or_default().iter();
    let mut found = Vec::new();
    while let Some(word) = words.next().filter(|word| word.text != "--") {
        let text = word.text.as_str();
        let option = match text.strip_prefix('-') {
            Some("-message") => text,
            Some(rest) if rest.starts_with("-message=") => "--message=",
            // `-m` may end a run of one-letter options that take no value, as in `-am`.
            Some(rest) if rest.trim_start_matches(|c| "aefinopqsv".contains(c)).starts_with('m') => {
                text.split_inclusive('m').next().unwrap_or(text)
            }
            _ => continue,
        };
        let is_attached = option != text || option.ends_with('=');
        found.extend(if is_attached { Some((word, option)) } else { words.next().map(|message| (message, "")) });
    }
    found
}

/// A shell line without the messages of `commands`, which must be those that were read from it.
pub fn cut_from_line(line: &str, commands: &[Command]) -> String {
    let mut cuts: Vec<_> = commands.iter().flat_map(messages).map(|(word, left)| (word.place.clone(), left)).collect();
    // A heredoc gives a message through `-F -`.
    let inputs = commands.iter().filter(|command| arguments(command).is_some()).flat_map(|it| &it.simple.input);
    cuts.extend(inputs.map(|input| (input.place.clone(), "")));
    // A message stays if it runs a command, as `"$(git push)"` does.
    let starts: BTreeSet<_> = commands.iter().filter_map(|it| Some(it.simple.words.first()?.place.start)).collect();
    cuts.retain(|(place, _)| starts.range(place.clone()).next().is_none());
    cuts.sort_by_key(|(place, _)| place.start);
    let (mut kept, mut at) = (String::new(), 0);
    for (place, left) in cuts {
        kept.extend(line.get(at..place.start).into_iter().flat_map(|before| [before, left]));
        at = at.max(place.end);
    }
    kept + line.get(at..).unwrap_or_default()
}

/// The words of a command that was given as an array, without its messages.
pub fn cut_from_words(command: &Command) -> impl Iterator<Item = String> {
    let mut messages = messages(command).into_iter().peekable();
    command.simple.words.iter().map(move |word| {
        messages.next_if(|(message, _)| std::ptr::eq(*message, word)).map_or(&*word.text, |(_, left)| left).to_owned()
    })
}
