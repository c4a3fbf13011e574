//! Reads a header with the pest grammar, and nests its rows by indentation.

use std::iter::Peekable;
use std::num::NonZeroUsize;

use pest::Parser;
use pest::iterators::Pair;

use super::node::{Entry, Node, Value};
use super::{Code, Diagnostic, Span};
use crate::limits::HEADER_LEVELS;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/header.pest"]
struct Grammar;

/// Bounds the parser's work. A header at the size limit needs far fewer steps, unless it is full of unclosed brackets.
const GRAMMAR_STEPS: Option<NonZeroUsize> = NonZeroUsize::new(20_000_000);
const TAB_WIDTH: usize = 4;

/// Parses the header at `span` of `text`, whose last line ends in a line break. Warnings go to `found`.
pub fn parse(text: &str, span: Span, found: &mut Vec<Diagnostic>) -> Result<Vec<Entry>, Diagnostic> {
    pest::set_call_limit(GRAMMAR_STEPS);
    let rows = Grammar::parse(Rule::header, &text[span.start..span.end])
        .map_err(|_| Diagnostic::new(Code::OverLimit, span, "the header has too many unclosed brackets or quotes"))?;
    let rows = rows.flat_map(Pair::into_inner).filter(|row| row.as_rule() == Rule::row);
    let tokens: Vec<_> = rows.flat_map(tokens).collect();
    let margin = tokens.iter().filter(|token| token.opens_row && token.is(Rule::key)).map(|token| token.column).min();
    let mut reader = Reader { text, offset: span.start, tokens: tokens.into_iter().peekable(), json: false, found };
    reader.header(margin)
}

/// A dash, a key or a value, with the column at which it starts.
struct Token<'a> {
    pair: Pair<'a, Rule>,
    column: usize,
    opens_row: bool,
}

impl Token<'_> {
    fn is(&self, rule: Rule) -> bool {
        self.pair.as_rule() == rule
    }
}

fn tokens(row: Pair<'_, Rule>) -> impl Iterator<Item = Token<'_>> {
    let (line, start) = (row.as_str(), row.as_span().start());
    let (mut measured, mut column) = (0, 0);
    row.into_inner().enumerate().map(move |(index, pair)| {
        let at = pair.as_span().start() - start;
        column += line[measured..at].chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum::<usize>();
        measured = at;
        Token { pair, column, opens_row: index == 0 }
    })
}

/// Builds nested nodes from the flat list of a header's tokens.
struct Reader<'a> {
    text: &'a str,
    /// Where the header starts in `text`. The grammar's spans are counted from there.
    offset: usize,
    tokens: Peekable<std::vec::IntoIter<Token<'a>>>,
    /// Whether double quotes take JSON's escapes in the value being read.
    json: bool,
    found: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    fn span(&self, pair: &Pair<'_, Rule>) -> Span {
        Span::new(self.offset + pair.as_span().start(), self.offset + pair.as_span().end())
    }

    fn header(&mut self, margin: Option<usize>) -> Result<Vec<Entry>, Diagnostic> {
        let mut entries = Vec::new();
        while let Some(token) = self.tokens.next() {
            if token.is(Rule::key) && Some(token.column) == margin {
                self.json =
                    self.tokens.peek().is_some_and(|value| takes_json(token.pair.as_str(), value.pair.as_str()));
                entries.push(self.entry(&token, 1)?);
            } else {
                self.skip_row(&token);
            }
        }
        Ok(entries)
    }

    fn skip_row(&mut self, first: &Token<'_>) {
        let mut span = self.span(&first.pair);
        while let Some(token) = self.tokens.next_if(|token| !token.opens_row) {
            span.end = self.span(&token.pair).end;
        }
        let help = match first.pair.as_rule() {
            Rule::key => "line the key up with the other keys",
            Rule::dash => "a list starts on the line after a key that has no value",
            _ => "an entry is `key: value` on one line, and a comment starts with `#`",
        };
        self.found.push(
            Diagnostic::new(Code::SkippedLine, span, "this line is no part of any value, and is skipped").help(help),
        );
    }

    fn entry(&mut self, key: &Token<'_>, level: usize) -> Result<Entry, Diagnostic> {
        Ok(Entry { key: self.key(&key.pair), key_span: self.span(&key.pair), node: self.value_after(key, level)? })
    }

    fn key(&self, pair: &Pair<'_, Rule>) -> String {
        unquote(pair.as_str(), self.json)
    }

    /// Reads the value that belongs to `owner`, a key or a dash that is inside `level` collections.
    fn value_after(&mut self, owner: &Token<'_>, level: usize) -> Result<Node, Diagnostic> {
        // Under a key, a list or a bracket need not be indented.
        let flush = |token: &Token<'_>| owner.is(Rule::key) && matches!(token.pair.as_rule(), Rule::dash | Rule::list);
        let owned = |token: &Token<'_>| token.column + usize::from(flush(token)) > owner.column;
        let Some(first) = self.tokens.next_if(owned) else {
            return Ok(Node::new(Value::Empty, self.span(&owner.pair)));
        };
        let (kind, start) = (first.pair.as_rule(), self.span(&first.pair));
        if !matches!(kind, Rule::dash | Rule::key) {
            let heads_block = self.tokens.peek().is_some_and(owned);
            return self.inline(first.pair, level, heads_block);
        }
        deeper(level, start)?;
        let (mut items, mut entries, mut end) = (Vec::new(), Vec::new(), start.end);
        let mut next = Some(first);
        while let Some(token) = next {
            if !token.is(kind) {
                self.skip_row(&token);
            } else if kind == Rule::dash {
                let item = self.value_after(&token, level + 1)?;
                end = item.span.end;
                items.extend((item.value != Value::Empty).then_some(item));
            } else {
                let entry = self.entry(&token, level + 1)?;
                end = entry.node.span.end;
                entries.push(entry);
            }
            next = self.tokens.next_if(owned);
        }
        let span = Span::new(start.start, end);
        Ok(if kind == Rule::dash { Node::new(Value::List(items), span) } else { self.map(entries, span) })
    }

    fn map(&self, entries: Vec<Entry>, mut span: Span) -> Node {
        // The span of a key without a value stops short of its colon.
        span.end += usize::from(self.text[span.end..].starts_with(':'));
        let typed = &self.text[span.start..span.end];
        Node { value: Value::Map(entries), span, as_text: (!typed.contains('\n')).then(|| typed.to_owned()) }
    }

    /// Converts a value that the grammar has read whole. `heads_block` says whether indented rows follow it.
    fn inline(&self, pair: Pair<'_, Rule>, level: usize, heads_block: bool) -> Result<Node, Diagnostic> {
        let (typed, span) = (pair.as_str(), self.span(&pair));
        let value = match pair.as_rule() {
            Rule::list => {
                deeper(level, span)?;
                Value::List(
                    pair.into_inner().map(|item| self.inline(item, level + 1, false)).collect::<Result<_, _>>()?,
                )
            }
            Rule::map => {
                deeper(level, span)?;
                let mut entries = Vec::new();
                for mut parts in pair.into_inner().map(Pair::into_inner) {
                    let Some(key) = parts.next() else { continue };
                    let key_span = self.span(&key);
                    let node = parts.next().map(|value| self.inline(value, level + 1, false)).transpose()?;
                    entries.push(Entry {
                        key: self.key(&key),
                        key_span,
                        node: node.unwrap_or(Node::new(Value::Empty, key_span)),
                    });
                }
                return Ok(self.map(entries, span));
            }
            Rule::block => Value::Text(block(
                typed.starts_with('>'),
                pair.into_inner().next_back().map_or("", |text| text.as_str()),
            )),
            Rule::wrapped => Value::Text(unquote(&block(true, typed), false)),
            Rule::double | Rule::double_raw | Rule::single => Value::Text(unquote(typed, self.json)),
            _ if is_marked(typed, heads_block) => Value::Marked(typed.to_owned()),
            _ => {
                // The grammar leaves brackets past its own bound as text.
                deeper(level + bracket_depth(typed).saturating_sub(1), span)
                    .or_else(|error| if typed.starts_with(['[', '{']) { Err(error) } else { Ok(()) })?;
                Value::Text(strip_quotes(typed).map_or(typed, |(_, inner)| inner).to_owned())
            }
        };
        Ok(Node::new(value, span))
    }
}

/// Checks that a collection may open inside `level` others.
fn deeper(level: usize, span: Span) -> Result<(), Diagnostic> {
    match level < HEADER_LEVELS {
        true => Ok(()),
        false => Err(Diagnostic::new(
            Code::OverLimit,
            span,
            format!("the header nests past the limit of {HEADER_LEVELS} levels"),
        )),
    }
}

fn bracket_depth(text: &str) -> usize {
    let depths = text.chars().scan(0usize, |depth, c| {
        *depth = (*depth + usize::from("[{".contains(c))).saturating_sub(usize::from("]}".contains(c)));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Whether a value is read with JSON's escapes. That holds for valid JSON under `rules` or `response`, and for a list
/// of lists that is valid JSON.
fn takes_json(key: &str, value: &str) -> bool {
    let grouped = value.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('['));
    let key = key.to_ascii_lowercase();
    (key == "rules" || key == "response" || grouped)
        && value.starts_with(['[', '{'])
        && serde_json::from_str::<serde::de::IgnoredAny>(value).is_ok()
}

/// Whether a plain value is `&anchor` or `!tag` before another value. Alone, `!vendor` is text.
fn is_marked(typed: &str, heads_block: bool) -> bool {
    let Some(marked) = ["&", "!!", "!"].iter().find_map(|mark| typed.strip_prefix(mark)) else { return false };
    let rest = marked.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
    rest != marked && rest.chars().next().map_or(heads_block, char::is_whitespace)
}

fn strip_quotes(typed: &str) -> Option<(char, &str)> {
    ['"', '\''].into_iter().find_map(|quote| Some((quote, typed.strip_prefix(quote)?.strip_suffix(quote)?)))
}

fn unquote(typed: &str, json: bool) -> String {
    if json && let Ok(text) = serde_json::from_str(typed) {
        return text;
    }
    match strip_quotes(typed) {
        Some(('"', inner)) => inner.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\"),
        Some((_, inner)) => inner.replace("''", "'"),
        None => typed.to_owned(),
    }
}

fn block(folded: bool, lines: &str) -> String {
    if folded {
        return lines.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    }
    let margin = &lines[..lines.len() - lines.trim_start().len()];
    let lines: Vec<_> = lines.lines().map(|line| line.strip_prefix(margin).unwrap_or("")).collect();
    lines.join("\n").trim_end().to_owned()
}
