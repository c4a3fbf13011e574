//! `cmd:` patterns: a program, its first operands, and options that may stand anywhere.

use pest::iterators::Pair;
use serde::{Deserialize, Serialize};

use super::pattern::{self, PatternError, Rule, better_needles, longest_literal};
use crate::text::composed;

/// The alternatives for one word of a pattern, which are written `a|b`.
pub type Choice = Vec<String>;

/// A parsed `cmd:` pattern, which is tested against one simple command at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandPattern {
    pub program: Choice,
    /// The operands that the command must start with, in this order.
    pub operands: Vec<Choice>,
    /// The options that the command must have, in any order.
    pub options: Vec<Choice>,
    /// The words that no argument of the command may match, which are written `!word`.
    pub negated: Vec<String>,
    /// The index of each option that an operand follows, and that of the operand, which may be meant as its value.
    pub pairs: Vec<(usize, usize)>,
}

pub fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-" && word != "--"
}

impl CommandPattern {
    pub fn parse(body: &str) -> Result<Self, PatternError> {
        let help = Some("`cmd:` names one simple command, and `a|b` takes no blanks; put a second command in `scope`");
        let words = pattern::parse(Rule::command, body)
            .map_err(|at| PatternError { help, ..PatternError::new(at, "expected a word") })?;
        let choice =
            |word: Pair<'_, Rule>| word.into_inner().map(|it| composed(it.as_str()).into_owned()).collect::<Choice>();
        if words.peek().is_some_and(|first| first.as_rule() == Rule::negated) {
            let help = Some("name the program first, or `*` for any; to leave a program out, use `exclude`");
            return Err(PatternError { help, ..PatternError::new(0, "it starts with `!`") });
        }
        let negated = words.clone().filter(|word| word.as_rule() == Rule::negated).flat_map(Pair::into_inner);
        let negated = negated.flat_map(choice).collect();
        let mut choices = words.filter(|word| word.as_rule() == Rule::word).map(choice);
        let program = choices.next().unwrap_or_default();
        if program.iter().any(|name| is_option(name)) {
            return Err(PatternError {
                help: Some("name the program first, or `*` for any"),
                ..PatternError::new(0, "it starts with an option")
            });
        }
        let (mut options, mut operands, mut pairs, mut last_option) = (Vec::new(), Vec::new(), Vec::new(), None);
        // A `--` says only that the words after it are operands.
        for choice in choices.filter(|choice| *choice != ["--"]) {
            if choice.iter().any(|word| is_option(word)) {
                last_option = Some(options.len());
                options.push(choice);
            } else {
                pairs.extend(last_option.take().map(|option| (option, operands.len())));
                operands.push(choice);
            }
        }
        Ok(Self {
            program: program.iter().filter_map(|name| name.rsplit('/').next()).map(Into::into).collect(),
            operands,
            options,
            negated,
            pairs,
        })
    }

    /// Folded texts, one of which is in every command that matches. Options give none, since `-f` also matches `-uf`.
    pub fn needles(&self) -> Vec<String> {
        let plain = std::iter::once(&self.program).chain(&self.operands);
        plain.map(|choice| choice.iter().map(|word| longest_literal(word)).collect()).fold(Vec::new(), better_needles)
    }
}
