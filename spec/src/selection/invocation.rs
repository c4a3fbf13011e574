//! A simple command as its program reads it: its options, its operands, and the command that it runs.

use super::Word;
use super::command::{base_name, is_option};
use super::pattern::wildcard;
use super::program::{self, Files, Program, Runs};

/// The words of a simple command, sorted by their part.
pub struct Invocation {
    pub program: Program,
    /// Each option under its first name, with its value.
    pub options: Vec<(String, Option<Word>)>,
    /// The operands, without the subcommand and the command that is run.
    pub operands: Vec<Word>,
    /// The command that is run. It is empty if there is none.
    pub inner: Vec<Word>,
}

impl Invocation {
    /// `wrappers` is the config's key of that name.
    pub fn of(words: &[Word], wrappers: &[Word]) -> Self {
        let name = base_name(words[0]);
        let program = program::known(name).unwrap_or(Program { name, ..program::UNKNOWN });
        let plain = Self::read(program, &words[1..]);
        let runs_or_copies = plain.program.runs != Runs::Nothing || plain.copies();
        match wrappers.iter().find_map(|wrapper| after_wrapper(wrapper, words)) {
            Some(rest) if !runs_or_copies => Self::read(program::wrapper(name, "", Runs::After(0)), rest),
            _ => plain,
        }
    }

    fn read(program: Program, mut rest: &[Word]) -> Self {
        let mut own = Self { program, options: Vec::new(), operands: Vec::new(), inner: Vec::new() };
        let mut after_dashes = false;
        while let [word, tail @ ..] = rest {
            if own.starts_inner(word, after_dashes) {
                own.inner = own.value("-m").into_iter().chain(rest.iter().copied()).collect();
                break;
            }
            rest = tail;
            let subcommand = program::known(&format!("{} {word}", own.program.name));
            match subcommand {
                _ if *word == "--" && !after_dashes => after_dashes = true,
                _ if is_option(word) && !after_dashes => rest = own.read_option(word, rest),
                _ if own.program.name == "env" && word.contains('=') => {}
                Some(program) if own.operands.is_empty() => own.program = program,
                _ => own.operands.push(word),
            }
        }
        match (own.program.runs, own.value("-m")) {
            (Runs::Script, Some(module)) if own.inner.is_empty() => own.inner = vec![module],
            (Runs::Package, _) => own.inner.iter_mut().take(1).for_each(|name| *name = without_version(name)),
            _ if own.is_idle() => own.inner.clear(),
            _ => {}
        }
        own
    }

    fn starts_inner(&self, word: Word, after_dashes: bool) -> bool {
        let is_operand = after_dashes || !(is_option(word) || (self.program.name == "env" && word.contains('=')));
        match self.program.runs {
            Runs::Nothing => false,
            Runs::After(count) => is_operand && self.operands.len() == count,
            Runs::Package => is_operand,
            Runs::AfterDashes => after_dashes,
            Runs::Script => self.has("-m") || (is_operand && !self.has("-c") && !self.has("-e")),
        }
    }

    /// Takes in one word of options, and returns the words that are left after its value.
    fn read_option<'a>(&mut self, word: Word, rest: &'a [Word]) -> &'a [Word] {
        let is_long = word.starts_with("--");
        // Each option that the word may hold, with the text that follows it there.
        let held: Vec<(String, Word)> = if is_long {
            let (name, attached) = word.split_once('=').unwrap_or((word, ""));
            vec![(name.into(), attached)]
        } else {
            (1..word.len()).map(|at| (format!("-{}", &word[at..=at]), &word[at + 1..])).collect()
        };
        for (typed, attached) in held {
            let (name, takes_value) = self.program.option(&typed).unwrap_or((&typed, false));
            if !attached.is_empty() && (takes_value || is_long) {
                self.options.push((name.into(), Some(attached)));
                break;
            }
            self.options.push((name.into(), rest.first().copied().filter(|_| takes_value)));
            if takes_value {
                return rest.get(1..).unwrap_or_default();
            }
        }
        rest
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| name == option)
    }

    pub fn value(&self, option: &str) -> Option<Word> {
        self.options.iter().find(|(name, _)| name == option)?.1
    }

    pub fn is_idle(&self) -> bool {
        self.program.idle.iter().any(|option| self.has(option))
    }

    pub fn copies(&self) -> bool {
        matches!(self.program.files, Files::Copies | Files::Moves | Files::Links)
    }
}

fn without_version(name: Word) -> Word {
    name.split('@').next().unwrap_or(name)
}

/// Returns the words that follow those of a wrapper of the config, if the command starts with them.
fn after_wrapper(wrapper: Word, words: &[Word]) -> Option<&[Word]> {
    let own: Vec<_> = wrapper.split(' ').collect();
    let (start, rest) = words.split_at_checked(own.len())?;
    let same_words = own.iter().zip(start).skip(1).all(|(own, word)| wildcard(own, word));
    (base_name(own[0]) == base_name(start[0]) && same_words).then_some(rest)
}
