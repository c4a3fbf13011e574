//! Parses a shell line into its simple commands. Nothing is executed or expanded.

mod heredocs;
mod masking;
mod walk;
mod words;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use heredocs::Heredoc;
use tree_sitter::{ParseOptions, ParseState, Parser};
pub use words::{Piece, WILDCARDS, Word};

use crate::limits::SHELL_SECONDS;

/// A simple command: a program with its arguments and redirections.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Simple {
    /// The program and its arguments. A redirection without a command has none.
    pub words: Vec<Word>,
    /// Whether `NAME=value` comes before the first word.
    pub assigns: bool,
    /// The files that are redirected to its input.
    pub sources: Vec<Word>,
    /// The files that its output is redirected to.
    pub targets: Vec<Word>,
    /// The text of its heredocs and here-strings.
    pub input: Vec<Word>,
    /// How it was typed, and its other names, if `words` restate a command of PowerShell.
    pub spellings: Vec<Vec<String>>,
}

/// One step of a [`Script`].
#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Run(Simple),
    /// A variable is set to these words, which are the items of an array if the flag is set. `None` is a value that the
    /// line does not show.
    Assign(String, Option<(Vec<Word>, bool)>),
    /// The next `length` steps run once for each of the values.
    For {
        name: String,
        values: Vec<Word>,
        length: usize,
    },
    /// This line, which has yet to be parsed, runs. It has the substitutions in a heredoc.
    Line(String),
    /// A subshell begins, or a branch: steps that may not run.
    Enter,
    /// The innermost subshell ends, and with it what its `cd`s and assignments did.
    LeaveSubshell,
    /// The innermost branch ends.
    LeaveBranch,
    Join(Joint),
}

/// What stands between two commands, and so decides what the status of the first means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    /// A list with `&&` or `||`, a pipeline or an `if` begins.
    Open,
    /// The innermost of those ends.
    Close,
    /// What follows runs only after a success, as after `&&` and `then`.
    And,
    Or,
    /// The output of the last command goes into a pipe.
    Pipe,
    /// The next statement begins. Under `set -e` it does so only after a success.
    Next,
    /// The last status is lost, as by `!` or `&`.
    Hide,
}

/// A line's simple commands in the order in which they start.
#[derive(Debug, Default)]
pub struct Script {
    pub steps: Vec<Step>,
    /// Whether the line has a syntax error. `steps` then has what could be read.
    pub broken: bool,
}

/// The deadline for parsing all the shell lines of one call, counted from now.
pub fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(SHELL_SECONDS)
}

/// Parses a shell line. Returns `None` if the parser has not finished by the deadline.
pub fn parse(line: &str, deadline: Instant) -> Option<Script> {
    // The grammar does not end a heredoc without a line break.
    let text = &format!("{line}\n");
    let line = Line { text, heredocs: heredocs::candidates(text), met: RefCell::default() };
    let script = parse_masked(&line, deadline)?;
    let mut met = line.met.take();
    if met.len() == line.heredocs.len() {
        return Some(script);
    }
    // The others were in quotes or in a comment, so what was taken for their bodies may be commands.
    met.sort_by_key(|heredoc| heredoc.operator.start);
    parse_masked(&Line { heredocs: met, ..line }, deadline)
}

/// A line that is being parsed.
struct Line<'a> {
    text: &'a str,
    /// The heredocs that the parser is not shown, in order.
    heredocs: Vec<Heredoc>,
    /// Those of them that have turned out to be redirections.
    met: RefCell<Vec<Heredoc>>,
}

impl Line<'_> {
    /// The heredoc whose operator starts at this byte.
    fn meet_heredoc(&self, at: usize) -> Option<&Heredoc> {
        let heredoc = &self.heredocs[self.heredocs.binary_search_by_key(&at, |it| it.operator.start).ok()?];
        self.met.borrow_mut().push(heredoc.clone());
        Some(heredoc)
    }
}

fn parse_masked(line: &Line<'_>, deadline: Instant) -> Option<Script> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let bytes = masking::masked(line.text, &line.heredocs);
    let mut in_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let tree = parser.parse_with_options(&mut |at, _| bytes.get(at..).unwrap_or_default(), None, Some(options))?;
    Some(Script { steps: walk::steps(line, tree.root_node())?, broken: tree.root_node().has_error() })
}
