//! Patterns, which triggers and filters are made of. A prefix such as `re:` chooses the kind of pattern.

use pest::Parser;
use pest::iterators::Pairs;
use serde::{Deserialize, Serialize};

use super::command::CommandPattern;
use super::glob::{Dialect, Glob};
use super::node::Node;
use super::parameter::ParameterPattern;
use super::regex::Regex;
use super::value::Lower;
use super::{Code, Diagnostic, Span};
use crate::text::fold;
use crate::words::Word;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/pattern.pest"]
struct Grammar;

words! {
    /// The word before a pattern's colon, which chooses its kind. A pattern without one is text.
    Prefix {
        Text = "text",
        Regex = "re",
        Glob = "glob",
        Command = "cmd",
        Parameter = "param",
    }
}

/// One checked pattern of a trigger, a filter or a condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    /// The pattern as its author wrote it, for messages.
    pub written: String,
    pub span: Span,
    pub test: Test,
}

/// The parsed form of a pattern, with one variant for each kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test {
    /// A substring to look for, already folded by [`fold`].
    Text(String),
    Regex(Regex),
    Glob(Glob),
    Command(CommandPattern),
    Parameter(ParameterPattern),
}

/// How much of a call a trigger sees if all its commands are `git`. This keeps a commit message from firing docs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnGitLine {
    Whole,
    WithoutMessages,
    Muted,
}

/// What is wrong with the body of a pattern, and at which byte of it.
#[derive(Debug)]
pub struct PatternError {
    pub at: usize,
    pub message: String,
    pub help: Option<&'static str>,
}

impl PatternError {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), help: None }
    }

    /// Turns this error into a diagnostic that points into `node`. `body` is the slice of the node's text that was
    /// parsed, and `what` names the kind of pattern.
    pub fn in_node(self, node: &Node, what: &str, body: &str) -> Diagnostic {
        let part = node.span_of(body);
        let at = if part.end - part.start == body.len() && self.at < body.len() { self.at } else { 0 };
        let message = format!("bad {what} `{}`: {}", crate::text::excerpt(body, 60), self.message);
        Diagnostic {
            help: self.help.map(Into::into),
            ..Diagnostic::new(Code::BadPattern, Span::new(part.start + at, part.end), message)
        }
    }
}

/// Parses `text` by one rule of the grammar and returns its parts. The error is the byte at which parsing failed.
pub fn parse(rule: Rule, text: &str) -> Result<Pairs<'_, Rule>, usize> {
    let mut whole = Grammar::parse(rule, text).map_err(|error| match error.location {
        pest::error::InputLocation::Pos(at) | pest::error::InputLocation::Span((at, _)) => at,
    })?;
    whole.next().map(|pair| pair.into_inner()).ok_or(0)
}

/// Splits a pattern into its prefix, if it has one, and its body.
pub fn split_prefix(written: &str) -> (Option<Prefix>, &str) {
    // Most patterns have no colon, and need no parser.
    let parts = written.contains(':').then(|| parse(Rule::pattern, written).ok()).flatten();
    let part = |rule| parts.clone()?.find(|pair| pair.as_rule() == rule).map(|pair| pair.as_str());
    (part(Rule::prefix).and_then(Prefix::parse), part(Rule::body).unwrap_or(written))
}

impl Pattern {
    /// The pattern's needles: folded texts, at least one of which is in everything that it matches. They rule a pattern
    /// out without running it. An empty needle is in every text, so it rules nothing out.
    pub fn needles(&self) -> Vec<String> {
        match &self.test {
            Test::Text(text) => vec![text.clone()],
            Test::Regex(regex) => regex.needles.clone(),
            Test::Glob(glob) => glob.needles(),
            Test::Command(command) => command.needles(),
            Test::Parameter(parameter) => vec![fold(&parameter.path[0])],
        }
    }

    /// Whether the pattern is tested against values, and not against paths or commands.
    pub fn reads_text(&self) -> bool {
        matches!(self.test, Test::Text(_) | Test::Regex(_))
    }

    /// What the pattern is tried on, as a trigger, in a call whose commands are all `git`.
    pub fn on_git_line(&self) -> OnGitLine {
        let body = fold(split_prefix(&self.written).1).replace('\t', " ");
        match self.test {
            Test::Glob(_) | Test::Command(_) | Test::Parameter(_) => OnGitLine::Whole,
            Test::Text(_) if body.starts_with("git ") => OnGitLine::Whole,
            Test::Text(_) if !body.starts_with('-') => OnGitLine::Muted,
            Test::Regex(_) if body.starts_with("git commit") || body.starts_with("git tag") => OnGitLine::Whole,
            Test::Text(_) | Test::Regex(_) => OnGitLine::WithoutMessages,
        }
    }
}

/// A pattern of a key such as `prompt`, which has only text to test it against. `glob:` and `cmd:` are errors there,
/// and `param:` is plain text.
pub struct TextPattern(pub Pattern);

impl TextPattern {
    pub fn unwrap_all(patterns: Vec<Self>) -> Vec<Pattern> {
        patterns.into_iter().map(|pattern| pattern.0).collect()
    }
}

impl Lower for TextPattern {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let written = node.text()?;
        if split_prefix(written).0 == Some(Prefix::Parameter) {
            return Ok(Self(Pattern { written: written.into(), span: node.span, test: Test::Text(fold(written)) }));
        }
        let message = format!("`{written}` cannot match here, where there is only text");
        let error = Diagnostic::new(Code::BadPattern, node.span, message).help("use plain text or `re:`");
        Some(Pattern::lower(node)?).filter(Pattern::reads_text).map(Self).ok_or(error)
    }
}

impl Lower for Pattern {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let written = node.text()?;
        let (prefix, body) = split_prefix(written);
        let (what, test) = match prefix {
            _ if body.is_empty() => {
                let error =
                    Diagnostic::new(Code::BadPattern, node.span, format!("nothing follows `{}`", written.trim()));
                return Err(error.help(format!("for these very characters, write `text:{}`", written.trim())));
            }
            None | Some(Prefix::Text) => ("text", Ok(Test::Text(fold(body)))),
            Some(Prefix::Regex) => ("regex", Regex::parse(body).map(Test::Regex)),
            Some(Prefix::Glob) => ("glob", Glob::parse(body, Dialect::OWN).map(Test::Glob)),
            Some(Prefix::Command) => ("command pattern", CommandPattern::parse(body).map(Test::Command)),
            Some(Prefix::Parameter) => ("parameter pattern", ParameterPattern::parse(body).map(Test::Parameter)),
        };
        Ok(Self {
            written: written.to_owned(),
            span: node.span,
            test: test.map_err(|error| error.in_node(node, what, body))?,
        })
    }
}

/// Picks the more selective of two lists of needles, which is the one whose shortest needle is longer.
pub fn better_needles(a: Vec<String>, b: Vec<String>) -> Vec<String> {
    let shortest = |needles: &[String]| needles.iter().map(String::len).min();
    if shortest(&b) > shortest(&a) { b } else { a }
}

/// The longest run of `pattern` that has no `*`, folded.
pub fn longest_literal(pattern: &str) -> String {
    fold(pattern.split('*').max_by_key(|part| part.len()).unwrap_or_default())
}
