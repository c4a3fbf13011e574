//! "The git rule" of `LANGUAGE.md`: what a pattern sees of a call that runs nothing but git.

use super::Word;
use super::command::is_option;
use super::pattern::{Pattern, Regex};
use super::shell::{Redirect, Step};

const TAKE_MESSAGES: [Word; 6] = ["commit", "tag", "merge", "stash", "notes", "commit-tree"];

/// What a text or `re:` trigger is tried against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sight {
    Candidates,
    /// The candidates without `commandPaths`, and with the messages cut out of `command`.
    WithoutMessages,
    Nothing,
}

pub(super) fn sight(pattern: &Pattern, commands: &[Vec<Word>]) -> Sight {
    let names_messages = |literal: &str| literal.starts_with("git commit") || literal.starts_with("git tag");
    match pattern {
        _ if commands.is_empty() || commands.iter().any(|words| words[0] != "git") => Sight::Candidates,
        Pattern::Text(text) if text.raw.starts_with("git ") => Sight::Candidates,
        Pattern::Text(text) if text.raw.starts_with('-') => Sight::WithoutMessages,
        Pattern::Text(_) => Sight::Nothing,
        Pattern::Regex(Regex { ignore_case: false, at_start: false, literals, .. }) if matches!(literals[..], [only] if names_messages(only)) => {
            Sight::Candidates
        }
        _ => Sight::WithoutMessages,
    }
}

/// Returns the index of the first argument of a git command that takes messages.
fn first_argument(words: &[Word]) -> Option<usize> {
    let at = (1..words.len()).find(|&at| !is_option(words[at]) && !["-C", "-c"].contains(&words[at - 1]))?;
    (words[0] == "git" && TAKE_MESSAGES.contains(&words[at])).then_some(at + 1)
}

/// Returns what is left of each word of a simple command when its messages are cut out.
pub(super) fn cut_words(words: &[Word]) -> Vec<Word> {
    let mut left = words.to_vec();
    let mut at = first_argument(words).unwrap_or(words.len());
    while let Some(&word) = words.get(at).filter(|word| **word != "--") {
        let short = word.find('m').filter(|_| is_option(word) && !word.starts_with("--")).map(|m| &word[..=m]);
        if word == "--message" || short == Some(word) {
            at += 1;
            left.get_mut(at).into_iter().for_each(|message| *message = "");
        } else if word.starts_with("--message=") {
            left[at] = "--message=";
        } else if let Some(option) = short {
            left[at] = option;
        }
        at += 1;
    }
    left
}

/// Returns a line without its messages. Its words stand in `text` in order, and the bodies of heredocs after them.
pub(super) fn cut_line(mut text: &str, steps: &[Step]) -> String {
    let (mut words, mut bodies, mut line) = (Vec::new(), Vec::new(), String::new());
    pieces(steps, &mut words, &mut bodies);
    for (whole, left) in words.into_iter().chain(bodies) {
        if let Some((before, after)) = text.split_once(whole) {
            line.extend([before, left]);
            text = after;
        }
    }
    line + text
}

/// Lists each word and each body of a heredoc, with what is left of it.
fn pieces(steps: &[Step], words: &mut Vec<(Word, Word)>, bodies: &mut Vec<(Word, Word)>) {
    for step in steps {
        match step {
            Step::Run(own, redirects) => {
                words.extend(own.iter().copied().zip(cut_words(own)));
                for redirect in redirects {
                    if let Redirect::Heredoc(body) = redirect {
                        bodies.push((body, if first_argument(own).is_some() { "" } else { body }));
                    }
                }
            }
            Step::Subshell(steps) => pieces(steps, words, bodies),
            // The comparison gives no other step a message.
            _ => {}
        }
    }
}
