//! Tells a command's options from its operands, by what is known of its program.

use std::borrow::Cow;

use super::programs::{Known, Syntax};
use crate::lang::command::is_option;
use crate::text::wildcard;

/// One option of a command. A word such as `-rf` holds several.
#[derive(Debug)]
pub struct Flag<'a> {
    /// The word that it stands in.
    pub word: &'a str,
    /// Its name, with the dashes.
    pub name: Cow<'a, str>,
    pub value: Option<&'a str>,
    /// The index of its value, if that is a word of its own.
    pub value_at: Option<usize>,
}

/// The arguments of a command, split into options and operands.
#[derive(Debug)]
pub struct Arguments<'a> {
    known: &'a Known,
    pub flags: Vec<Flag<'a>>,
    /// The indices of the operands.
    pub operands: Vec<usize>,
    /// The index of the `--` after which every word is an operand.
    pub dashes: Option<usize>,
    /// How many words have been read.
    pub end: usize,
}

impl<'a> Arguments<'a> {
    /// Splits all the words. Options may stand anywhere before a `--`.
    pub fn of(words: &'a [impl AsRef<str>], known: &'a Known) -> Self {
        let mut arguments = Self::leading(words, known);
        while arguments.end < words.len() {
            arguments.operands.push(arguments.end);
            arguments.end += 1;
            arguments.read_options(words);
        }
        arguments
    }

    /// Reads only the options before the first operand.
    pub fn leading(words: &'a [impl AsRef<str>], known: &'a Known) -> Self {
        let mut arguments = Self { known, flags: Vec::new(), operands: Vec::new(), dashes: None, end: 0 };
        arguments.read_options(words);
        arguments
    }

    /// Reads options up to the next operand.
    fn read_options(&mut self, words: &'a [impl AsRef<str>]) {
        // `dd` has options without dashes, as in `of=FILE`.
        let is_named = |word: &str| word.split_once('=').is_some_and(|(name, _)| self.known.mark(name).is_some());
        while let Some(word) = words.get(self.end).map(AsRef::as_ref).filter(|_| self.dashes.is_none()) {
            match word {
                "--" => self.dashes = Some(self.end),
                _ if is_option(word) || is_named(word) => self.flags.extend(split(word, self.known)),
                _ => return,
            }
            self.end += 1;
            let awaits = |flag: &&mut Flag<'_>| {
                word != "--" && flag.value.is_none() && self.known.mark(&flag.name).is_some_and(|mark| mark != '?')
            };
            if let (Some(flag), Some(value)) = (self.flags.last_mut().filter(awaits), words.get(self.end)) {
                (flag.value, flag.value_at) = (Some(value.as_ref()), Some(self.end));
                self.end += 1;
            }
        }
    }

    /// The options that the program takes for the one with this name, which may have wildcards.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Flag<'a>> {
        self.flags.iter().filter(move |flag| wildcard(name, &flag.name) || self.known.takes_for(&flag.name, name))
    }

    /// Whether the command has the option `name`, and with a value that `value` matches if that is given.
    pub fn has_with(&self, name: &str, value: Option<&str>) -> bool {
        // As `--force` meets `--force=x`, `-Dname` meets `-Dname=x`.
        let fits = |value, own: &str| wildcard(value, own) || own.split_once('=').is_some_and(|(key, _)| key == value);
        self.named(name).any(|flag| value.is_none_or(|value| flag.value.is_some_and(|own| fits(value, own))))
    }

    /// Whether the command has one of these options. They have blanks between them, and each may have `=VALUE`.
    pub fn has(&self, options: &str) -> bool {
        options.split_whitespace().any(|option| match option.split_once('=') {
            Some((name, value)) => self.has_with(name, Some(value)),
            None => self.has_with(option, None),
        })
    }

    /// Whether the options make the program change and run nothing.
    pub fn is_idle(&self) -> bool {
        self.has(self.known.row().idle) && !self.has(self.known.row().active)
    }

    /// The values of the options that have this mark in the table of programs.
    pub fn values_marked(&self, mark: char) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |flag| self.known.mark(&flag.name) == Some(mark)).filter_map(|flag| flag.value)
    }
}

/// The options in one word, with the value that is attached to the last.
pub fn split<'a>(word: &'a str, known: &Known) -> Vec<Flag<'a>> {
    let flag = |name: Cow<'a, str>, value| Flag { word, name, value, value_at: None };
    let whole = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    let letters = word.strip_prefix('-').filter(|rest| !rest.starts_with('-') && known.syntax() != Syntax::OneDash);
    let mut flags = Vec::new();
    for (at, letter) in letters.unwrap_or_default().char_indices().take_while(|(_, c)| c.is_ascii_alphanumeric()) {
        let (name, rest) = (format!("-{letter}"), &word[at + 2..]);
        if known.mark(&name).is_some() {
            flags.push(flag(name.into(), Some(rest.strip_prefix('=').unwrap_or(rest)).filter(|_| !rest.is_empty())));
            return flags;
        }
        flags.push(flag(name.into(), None));
    }
    if flags.is_empty() || whole.1.is_some() { vec![flag(whole.0.into(), whole.1)] } else { flags }
}
