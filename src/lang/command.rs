//! `cmd:` patterns: a program, its first operands, and options that may stand anywhere.

use serde::{Deserialize, Serialize};

use super::pattern::{self, PatternError, Rule, better_needles, longest_literal};
use crate::text::{composed, wildcard};

/// The alternatives for one word of a pattern, which are written `a|b`.
type Choice = Vec<String>;

/// A parsed `cmd:` pattern, which is tested against one simple command at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandPattern {
    pub program: Choice,
    /// The operands that the command must start with, in this order.
    pub operands: Vec<Choice>,
    /// The options that the command must have, in any order.
    pub options: Vec<Choice>,
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-" && word != "--"
}

impl CommandPattern {
    pub fn parse(body: &str) -> Result<Self, PatternError> {
        let help = Some("`cmd:` names one simple command, and `a|b` takes no blanks; put a second command in `scope`");
        let words = pattern::parse(Rule::command, body)
            .map_err(|at| PatternError { help, ..PatternError::new(at, "expected a word") })?;
        let words = words.filter(|word| word.as_rule() == Rule::word);
        let mut choices = words
            .map(|word| word.into_inner().map(|choice| composed(choice.as_str()).into_owned()).collect::<Choice>());
        let program = choices.next().unwrap_or_default();
        if program.iter().any(|name| is_option(name)) {
            return Err(PatternError {
                help: Some("name the program first, or `*` for any"),
                ..PatternError::new(0, "it starts with an option")
            });
        }
        let (options, operands) = choices.partition(|choice| choice.iter().any(|word| is_option(word)));
        Ok(Self {
            program: program.iter().filter_map(|name| name.rsplit('/').next()).map(Into::into).collect(),
            operands,
            options,
        })
    }

    /// Folded texts, one of which is in every command that matches. Options give none, since `-f` also matches `-uf`.
    pub fn needles(&self) -> Vec<String> {
        let plain = std::iter::once(&self.program).chain(&self.operands);
        plain.map(|choice| choice.iter().map(|word| longest_literal(word)).collect()).fold(Vec::new(), better_needles)
    }

    /// Whether the pattern matches a command, whose words must be [`composed`].
    pub fn matches(&self, program: &str, arguments: &[&str]) -> bool {
        // After `--` everything is an operand.
        let (mixed, rest) =
            arguments.split_at(arguments.iter().position(|word| *word == "--").unwrap_or(arguments.len()));
        let stands = |wanted: &String| {
            if is_option(wanted) {
                mixed.iter().any(|word| has_option(word, wanted))
            } else {
                arguments.iter().any(|word| wildcard(wanted, word))
            }
        };
        self.program.iter().any(|name| wildcard(name, program))
            && self.options.iter().all(|choice| choice.iter().any(stands))
            && self.leads(mixed, rest.get(1..).unwrap_or_default())
    }

    /// Whether the command's operands start with the pattern's. A word after an option may be that option's value or an
    /// operand, so both are tried.
    fn leads(&self, mixed: &[&str], rest: &[&str]) -> bool {
        let before = std::iter::once("").chain(mixed.iter().copied());
        let words = mixed.iter().zip(before).filter(|(word, _)| !is_option(word));
        let words = words
            .map(|(word, before)| (*word, is_option(before) && !before.contains('=')))
            .chain(rest.iter().map(|word| (*word, false)));
        // How many of the pattern's operands have matched, for each way to interpret the words so far.
        let mut counts = vec![0];
        for (word, may_be_value) in words {
            let fits = |seen: &&usize| {
                self.operands.get(**seen).is_some_and(|choice| choice.iter().any(|wanted| wildcard(wanted, word)))
            };
            let mut next: Vec<_> = counts.iter().filter(fits).map(|seen| seen + 1).collect();
            next.extend(counts.iter().filter(|seen| may_be_value || **seen == self.operands.len()));
            next.sort_unstable();
            next.dedup();
            counts = next;
        }
        counts.contains(&self.operands.len())
    }
}

fn has_option(word: &str, wanted: &str) -> bool {
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    let letters = name
        .strip_prefix('-')
        .filter(|_| value.is_none())
        .and_then(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric()).next());
    wildcard(wanted, word)
        || wildcard(wanted, name)
        || (wanted.len() == 2 && letters.is_some_and(|letters| letters.contains(&wanted[1..])))
}
