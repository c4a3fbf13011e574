//! `re:` patterns. A regex is compiled for matching only once a text has a literal that the regex requires.

use std::cell::RefCell;
use std::collections::HashMap;

use regex_syntax::ast::{self, Ast, ClassSetItem, Flag};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde::{Deserialize, Serialize};

use super::pattern::{PatternError, better_needles};
use crate::limits::{self, REGEX_BYTES, WIDE_CLASSES};
use crate::text::{composed, fold};

/// How many compiled regexes a thread keeps. One with a class such as `\w` takes about 400 KB.
const MOST_COMPILED: usize = 32;

thread_local! {
    /// The regexes that were compiled last, by their source.
    static COMPILED: RefCell<HashMap<String, regex::Regex>> = RefCell::default();
}

/// A checked regex, without its compiled form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regex {
    source: String,
    /// Folded texts, one of which is in the folded form of every match.
    pub needles: Vec<String>,
}

fn compile(source: &str) -> Result<regex::Regex, regex::Error> {
    regex::RegexBuilder::new(source).size_limit(REGEX_BYTES).build()
}

impl Regex {
    pub fn parse(source: &str) -> Result<Self, PatternError> {
        let source = &*composed(source);
        if let Ok(tree) = ast::parse::Parser::new().parse(source) {
            ast::visit(&tree, WideClasses::default())?;
        }
        let hir = regex_syntax::parse(source).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => PatternError::new(error.span().start.offset, error.kind().to_string()),
            regex_syntax::Error::Translate(error) => {
                PatternError::new(error.span().start.offset, error.kind().to_string())
            }
            other => PatternError::new(0, other.to_string()),
        })?;
        compile(source).map_err(|_| {
            PatternError::new(0, format!("compiled, it is over the limit of {}", limits::size(REGEX_BYTES)))
        })?;
        Ok(Self { source: source.to_owned(), needles: needles(&hir) })
    }

    /// Whether the regex matches somewhere in `text`. `folded` must be `text` after [`fold`].
    pub fn is_in(&self, text: &str, folded: &str) -> bool {
        self.may_be_in(folded) && self.with_compiled(|regex| regex.is_match(&composed(text)))
    }

    /// How often the regex matches in `text`, without overlaps.
    pub fn count_in(&self, text: &str, folded: &str) -> usize {
        if self.may_be_in(folded) { self.with_compiled(|regex| regex.find_iter(&composed(text)).count()) } else { 0 }
    }

    fn may_be_in(&self, folded: &str) -> bool {
        self.needles.iter().any(|needle| folded.contains(needle))
    }

    fn with_compiled<T: Default>(&self, search: impl FnOnce(&regex::Regex) -> T) -> T {
        COMPILED.with_borrow_mut(|compiled| {
            if let Some(regex) = compiled.get(&self.source) {
                return search(regex);
            }
            if compiled.len() == MOST_COMPILED {
                compiled.clear();
            }
            compile(&self.source).map_or(T::default(), |new| search(compiled.entry(self.source.clone()).or_insert(new)))
        })
    }
}

/// Counts the classes after a `(?i)` that may hold much of Unicode. The regex crate folds their case one character
/// at a time, which takes milliseconds for each and does not show in the compiled size.
#[derive(Default)]
struct WideClasses {
    ignores_case: bool,
    count: usize,
}

impl WideClasses {
    fn add(&mut self, span: &ast::Span) -> Result<(), PatternError> {
        self.count += usize::from(self.ignores_case);
        if self.count <= WIDE_CLASSES {
            return Ok(());
        }
        let message = format!("after `(?i)` it is over the limit of {WIDE_CLASSES} wide classes");
        Err(PatternError {
            help: Some("split it into several patterns, or leave out `(?i)`"),
            ..PatternError::new(span.start.offset, message)
        })
    }
}

impl ast::Visitor for WideClasses {
    type Output = ();
    type Err = PatternError;

    fn finish(self) -> Result<(), PatternError> {
        Ok(())
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), PatternError> {
        let flags = match node {
            Ast::ClassUnicode(class) => return self.add(&class.span),
            Ast::Flags(set) => Some(&set.flags),
            Ast::Group(group) => group.flags(),
            _ => None,
        };
        self.ignores_case |= flags.and_then(|flags| flags.flag_state(Flag::CaseInsensitive)) == Some(true);
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), PatternError> {
        let is_wide = match item {
            ClassSetItem::Range(range) => u32::from(range.end.c) - u32::from(range.start.c) > 0x1000,
            ClassSetItem::Perl(class) => class.negated,
            ClassSetItem::Ascii(class) => class.negated,
            // What an inner class holds is folded again with the outer one.
            ClassSetItem::Unicode(_) | ClassSetItem::Bracketed(_) => true,
            _ => false,
        };
        if is_wide { self.add(item.span()) } else { Ok(()) }
    }
}

/// Folded texts, one of which is in every match of `hir`. An empty one means that no literal is required.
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
