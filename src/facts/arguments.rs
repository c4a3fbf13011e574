//! Tells a command's options from its operands.

use crate::facts::shell::Word;

/// The options of a program that take the next word as their value.
#[derive(Clone, Copy, Default)]
pub struct Valued {
    pub short: &'static str,
    pub long: &'static [&'static str],
}

/// The arguments of a command, split into options and operands.
#[derive(Debug, Default)]
pub struct Arguments<'a> {
    /// Each one-letter or long option without its dashes, and its value.
    pub options: Vec<(&'a str, Option<&'a str>)>,
    pub operands: Vec<&'a Word>,
}

impl<'a> Arguments<'a> {
    /// Splits all the words. Options may stand anywhere before a `--`.
    pub fn of(words: &'a [Word], valued: Valued) -> Self {
        let (mut arguments, mut rest) = (Self::default(), words);
        loop {
            let (operands, ended) = arguments.read_options(rest, valued);
            match operands.split_first().filter(|_| !ended) {
                Some((operand, more)) => {
                    arguments.operands.push(operand);
                    rest = more;
                }
                None => {
                    arguments.operands.extend(operands);
                    return arguments;
                }
            }
        }
    }

    /// Reads only the options before the first operand. Returns them, and the words from that operand on.
    pub fn leading(words: &'a [Word], valued: Valued) -> (Self, &'a [Word]) {
        let mut arguments = Self::default();
        let (rest, _) = arguments.read_options(words, valued);
        (arguments, rest)
    }

    /// Reads options up to the next operand. Returns the words that are left, and whether a `--` ended the options.
    fn read_options(&mut self, mut words: &'a [Word], valued: Valued) -> (&'a [Word], bool) {
        while let Some(option) =
            words.first().and_then(|word| word.text.strip_prefix('-')).filter(|option| !option.is_empty())
        {
            words = &words[1..];
            let mut next = || words.split_off_first().map(|word| word.text.as_str());
            match option.strip_prefix('-') {
                Some("") => return (words, true),
                Some(long) => match long.split_once('=') {
                    Some((name, value)) => self.options.push((name, Some(value))),
                    None => self.options.push((long, valued.long.contains(&long).then(next).flatten())),
                },
                None => {
                    // One word may hold several one-letter options, up to one that takes a value or to an `=`.
                    let end = option.find(|c: char| valued.short.contains(c) || !c.is_ascii_alphanumeric());
                    let (letters, rest) = option.split_at(end.unwrap_or(option.len()));
                    self.options.extend((0..letters.len()).map(|at| (&letters[at..=at], None)));
                    if let Some((name, value)) = rest.split_at_checked(1) {
                        self.options.push((name, if value.is_empty() { next() } else { Some(value) }));
                    }
                }
            }
        }
        (words, false)
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|(name, _)| names.contains(name))
    }

    pub fn values(&self, names: &'static [&'static str]) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(|(name, _)| names.contains(name)).filter_map(|(_, value)| *value)
    }
}
