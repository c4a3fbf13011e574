//! The words of a shell line, read from its syntax tree.

use std::ops::Range;

use tree_sitter::Node;

use super::walk::{children, source};

/// One word of a command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Its text without quotes. An expansion whose value is not known stands as it was typed.
    pub text: String,
    /// Whether it has a `*`, `?` or `[` that the shell would expand.
    pub wild: bool,
    /// The bytes that it takes in the call's own line. The range is empty for a word from anywhere else.
    pub place: Range<usize>,
    /// What it is made of, until it has been expanded. It is empty if there is nothing to expand.
    pub pieces: Vec<Piece>,
    /// What was typed, if that was expanded to this word. Of several words from one, the later ones have an empty text.
    pub typed: Option<String>,
    /// Whether a part of it is not known.
    pub is_uncertain: bool,
    /// Its text with `*` for each part that is not known, if it starts with one that is.
    pub pattern: Option<String>,
}

/// A part of a word that is quoted in one way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    pub is_quoted: bool,
    /// Whether it is a `$…` or a command in backticks, and `text` is that as it was typed.
    pub is_expansion: bool,
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl Word {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

pub const WILDCARDS: [char; 3] = ['*', '?', '['];
const TEXTS: &[&str] = &["word", "number", "string", "raw_string", "ansi_c_string", "brace_expression"];
const SEQUENCES: &[&str] = &["command_name", "concatenation", "translated_string"];
const EXPANSIONS: &[&str] =
    &["simple_expansion", "expansion", "arithmetic_expansion", "command_substitution", "process_substitution"];

pub fn is_word(node: &Node<'_>) -> bool {
    [TEXTS, SEQUENCES, EXPANSIONS].iter().any(|kinds| kinds.contains(&node.kind()))
}

pub fn word(line: &str, node: Node<'_>) -> Word {
    let mut pieces = Vec::new();
    read_pieces(line, node, false, &mut pieces);
    let bare = || pieces.iter().filter(|piece| !piece.is_quoted && !piece.is_expansion);
    let (text, wild) = (pieces.iter().map(|it| &*it.text).collect(), bare().any(|it| it.text.contains(WILDCARDS)));
    if !pieces.iter().any(|piece| piece.is_expansion) && !bare().any(|piece| piece.text.contains('{')) {
        pieces.clear();
    }
    Word { text, wild, place: node.byte_range(), pieces, ..Word::default() }
}

fn read_pieces(line: &str, node: Node<'_>, is_quoted: bool, pieces: &mut Vec<Piece>) {
    let typed = source(line, node);
    let between = |open: &str, close: char| {
        typed.strip_prefix(open).map_or(typed, |rest| rest.strip_suffix(close).unwrap_or(rest))
    };
    let quoted = |text: String| Piece { text, is_quoted: true, is_expansion: false };
    match node.kind() {
        kind if SEQUENCES.contains(&kind) => {
            node.children(&mut node.walk()).for_each(|part| read_pieces(line, part, is_quoted, pieces));
        }
        kind if EXPANSIONS.contains(&kind) => {
            // Copying these whole at each level of nesting would take quadratic time.
            let text = if typed.len() > 200 { "$(…)" } else { typed.trim_start() };
            pieces.push(Piece { text: text.into(), is_quoted, is_expansion: true });
        }
        "raw_string" => pieces.push(quoted(between("'", '\'').into())),
        "ansi_c_string" => {
            pieces.push(quoted(between("$'", '\'').replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")));
        }
        "string" => {
            let mut at = node.start_byte() + 1;
            let text = |from, to| quoted(unescape_in_quotes(line.get(from..to).unwrap_or_default()));
            for part in children(node).into_iter().filter(is_word) {
                // The grammar counts the blanks before an expansion as a part of it.
                pieces.push(text(at, part.end_byte() - source(line, part).trim_start().len()));
                read_pieces(line, part, true, pieces);
                at = part.end_byte();
            }
            pieces.push(text(at, node.end_byte() - 1));
        }
        _ => {
            let mut rest = typed.trim_start();
            loop {
                let (bare, escaped) = rest.split_once('\\').map_or((rest, None), |(bare, after)| (bare, Some(after)));
                pieces.push(Piece { text: bare.into(), is_quoted, is_expansion: false });
                let Some(mut after) = escaped.map(str::chars) else { break };
                pieces.extend(Some(after.next().unwrap_or('\\')).filter(|c| *c != '\n').map(|c| quoted(c.into())));
                rest = after.as_str();
            }
        }
    }
}

fn unescape_in_quotes(typed: &str) -> String {
    let mut text = String::with_capacity(typed.len());
    let mut chars = typed.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '\\' && "\n\"\\$`".contains(*next)) {
            Some('\n') => {}
            escaped => text.push(escaped.unwrap_or(c)),
        }
    }
    text
}
