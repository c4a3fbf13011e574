//! `re:` patterns. One is compiled only once a text holds a literal that it requires.

use std::sync::OnceLock;

use regex_syntax::hir::{Class, Hir, HirKind};
use serde::{Deserialize, Serialize};

use super::pattern::{Flaw, better_needles};
use crate::limits::{self, REGEX_BYTES};
use crate::text::fold;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Regex {
    source: String,
    /// Every match holds one of these, once folded.
    pub needles: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Option<regex::Regex>>,
}

impl PartialEq for Regex {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

fn compile(source: &str) -> Result<regex::Regex, regex::Error> {
    regex::RegexBuilder::new(source).size_limit(REGEX_BYTES).build()
}

impl Regex {
    pub fn parse(source: &str) -> Result<Self, Flaw> {
        let hir = regex_syntax::parse(source).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => Flaw::new(error.span().start.offset, error.kind().to_string()),
            regex_syntax::Error::Translate(error) => Flaw::new(error.span().start.offset, error.kind().to_string()),
            other => Flaw::new(0, other.to_string()),
        })?;
        let compiled = compile(source)
            .map_err(|_| Flaw::new(0, format!("compiled, it is over the limit of {}", limits::size(REGEX_BYTES))))?;
        Ok(Self { source: source.to_owned(), needles: needles(&hir), compiled: Some(compiled).into() })
    }

    /// `folded` is the folded `text`.
    pub fn is_in(&self, text: &str, folded: &str) -> bool {
        self.needles.iter().any(|needle| folded.contains(needle))
            && self
                .compiled
                .get_or_init(|| compile(&self.source).ok())
                .as_ref()
                .is_some_and(|regex| regex.is_match(text))
    }
}

fn needles(hir: &Hir) -> Vec<String> {
    match hir.kind() {
        HirKind::Capture(group) => needles(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => needles(&repetition.sub),
        HirKind::Alternation(choices) => choices.iter().flat_map(needles).collect(),
        HirKind::Concat(parts) => {
            let runs =
                parts.split(|part| literal(part).is_none()).map(|run| vec![run.iter().filter_map(literal).collect()]);
            runs.chain(parts.iter().map(needles)).fold(Vec::new(), better_needles)
        }
        _ => vec![literal(hir).unwrap_or_default()],
    }
}

/// The one folded text that `hir` matches. Under `(?i)` a letter is a class of its cases.
fn literal(hir: &Hir) -> Option<String> {
    match hir.kind() {
        HirKind::Literal(bytes) => std::str::from_utf8(&bytes.0).ok().map(fold),
        HirKind::Class(Class::Unicode(class)) => {
            let mut members = class.iter().flat_map(|range| range.start()..=range.end()).map(|c| fold(&c.to_string()));
            let first = members.next()?;
            members.all(|member| member == first).then_some(first)
        }
        _ => None,
    }
}
