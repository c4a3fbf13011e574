//! Expands the parts of a word whose value is certain: braces, and variables that the line itself has set.

use std::collections::HashMap;

use super::shell::{Piece, WILDCARDS, Word};
use crate::limits::{BRACE_WORDS, LONGEST_PATH};

/// The value of a variable: one word, or the items of an array. `None` if it is not known.
pub type Items = Option<Vec<Word>>;

/// The variables that a line has set so far.
#[derive(Default)]
pub struct Variables {
    values: HashMap<String, Items>,
    /// Each assignment's name, with what that name held before.
    history: Vec<(String, Option<Items>)>,
    /// The places in `history` of the assignments that are not in doubt yet, in order.
    certain: Vec<usize>,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Items> {
        self.values.get(name)
    }

    pub fn set(&mut self, name: &str, items: Items) {
        let before = self.values.insert(name.to_owned(), items);
        self.certain.push(self.history.len());
        self.history.push((name.to_owned(), before));
    }

    /// The present point, to go back to.
    pub fn mark(&self) -> usize {
        self.history.len()
    }

    /// Undoes the assignments since `mark`, as the end of a subshell does.
    pub fn undo(&mut self, mark: usize) {
        self.certain.truncate(self.certain.partition_point(|at| *at < mark));
        for (name, before) in self.history.drain(mark..).rev() {
            match before {
                Some(before) => self.values.insert(name, before),
                None => self.values.remove(&name),
            };
        }
    }

    /// Makes the variables that were set since `mark` unknown, because those assignments may not have run.
    pub fn doubt(&mut self, mark: usize) {
        while let Some(at) = self.certain.pop_if(|at| *at >= mark) {
            self.values.insert(self.history[at].0.clone(), None);
        }
    }
}

/// The name in `$name`, `${name}` or `${name[@]}`, and whether all items of an array are meant.
pub fn variable(typed: &str) -> Option<(&str, bool)> {
    let name = typed.strip_prefix("${").map_or(typed.strip_prefix('$'), |rest| rest.strip_suffix('}'))?;
    let (name, is_all) = name.strip_suffix("[@]").map_or((name, false), |name| (name, true));
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some((name, is_all))
}

/// The words that the shell makes of `word`. `value` gives the value of an expansion from its text. Unless `splits`, as
/// in an assignment, the result is one word. `None` if the word grows past a limit.
pub fn expand(word: &Word, splits: bool, value: &dyn Fn(&str) -> Items) -> Option<Vec<Word>> {
    let mut words = Vec::new();
    for pieces in if splits { braces(&word.pieces)? } else { vec![word.pieces.clone()] } {
        let mut fields = Fields::default();
        pieces.iter().try_for_each(|piece| fields.add(piece, splits, value))?;
        fields.end_word();
        words.extend(fields.words);
    }
    let is_changed = !matches!(&words[..], [only] if only.text == word.text);
    let mut typed = word.text.clone();
    for new in &mut words {
        new.place = word.place.clone();
        new.typed = is_changed.then(|| std::mem::take(&mut typed));
    }
    Some(words)
}

/// The words that one word is being split into.
#[derive(Default)]
struct Fields {
    words: Vec<Word>,
    /// The word that is being added to, with its text in which `*` stands for each unknown part.
    open: Option<(Word, String)>,
    /// The size of the values that have been put in.
    size: usize,
}

impl Fields {
    fn add(&mut self, piece: &Piece, splits: bool, value: &dyn Fn(&str) -> Items) -> Option<()> {
        let is_bare = !piece.is_quoted && splits;
        if !piece.is_expansion {
            self.push(&piece.text, is_bare && piece.text.contains(WILDCARDS));
            return Some(());
        }
        let Some(items) = value(&piece.text) else {
            let (word, pattern) = self.open.get_or_insert_default();
            word.text += &piece.text;
            word.is_uncertain = true;
            pattern.push('*');
            return Some(());
        };
        for (at, item) in items.iter().enumerate() {
            self.size = Some(self.size + item.text.len() + 1).filter(|size| *size <= 16 * LONGEST_PATH)?;
            for (place, field) in item.text.split(|c: char| is_bare && c.is_ascii_whitespace()).enumerate() {
                if at + place > 0 {
                    self.end_word();
                }
                if !(is_bare && field.is_empty()) {
                    self.push(field, item.wild || (is_bare && field.contains(WILDCARDS)));
                }
            }
        }
        Some(())
    }

    fn push(&mut self, text: &str, is_wild: bool) {
        let (word, pattern) = self.open.get_or_insert_default();
        word.text += text;
        word.wild |= is_wild;
        pattern.push_str(text);
    }

    fn end_word(&mut self) {
        let Some((word, pattern)) = self.open.take() else { return };
        // An unknown start may be any folder, and words with blanks are prose far more often than paths.
        let is_path = word.is_uncertain && !pattern.starts_with('*') && !pattern.contains(char::is_whitespace);
        self.words.push(Word { pattern: is_path.then_some(pattern), ..word });
    }
}

/// The pieces of each word that the braces in a word stand for. `None` if they are too many, or the word is too long.
fn braces(pieces: &[Piece]) -> Option<Vec<Vec<Piece>>> {
    let is_bare = |piece: &Piece| !piece.is_quoted && !piece.is_expansion;
    if !pieces.iter().any(|piece| is_bare(piece) && piece.text.contains('{')) {
        return Some(vec![pieces.to_vec()]);
    }
    if pieces.iter().map(|piece| piece.text.len()).sum::<usize>() > LONGEST_PATH {
        return None;
    }
    // Each brace and comma becomes a piece of its own.
    let mut marks = Vec::new();
    for piece in pieces {
        let is_mark = |byte: &u8| is_bare(piece) && b"{,}".contains(byte);
        let parts = piece.text.as_bytes().chunk_by(|a, b| !is_mark(a) && !is_mark(b));
        marks.extend(parts.map(|part| Piece { text: String::from_utf8_lossy(part).into(), ..*piece }));
    }
    let (mut done, mut pending) = (Vec::new(), vec![marks]);
    while let Some(pieces) = pending.pop() {
        match first_group(&pieces) {
            Some((place, choices)) if done.len() + pending.len() + choices.len() <= BRACE_WORDS => {
                let word = |choice: &Vec<Piece>| [&pieces[..place.start], choice, &pieces[place.end..]].concat();
                pending.extend(choices.iter().rev().map(word));
            }
            Some(_) => return None,
            None => done.push(pieces),
        }
    }
    Some(done)
}

/// The place of the first `{a,b}` or `{1..3}` to be closed, and its choices.
fn first_group(pieces: &[Piece]) -> Option<(std::ops::Range<usize>, Vec<Vec<Piece>>)> {
    let is = |piece: &Piece, mark: &str| !piece.is_quoted && !piece.is_expansion && piece.text == mark;
    let mut open = None;
    pieces.iter().enumerate().find_map(|(at, piece)| {
        open = if is(piece, "{") { Some(at) } else { open };
        let start = open.take_if(|_| is(piece, "}"))?;
        let choices = match &pieces[start + 1..at] {
            [only] if !is(only, ",") => numbers(&only.text)?.map(|text| vec![Piece { text, ..*only }]).collect(),
            inner => {
                Some(inner.split(|it| is(it, ",")).map(<[_]>::to_vec).collect::<Vec<_>>()).filter(|it| it.len() > 1)?
            }
        };
        Some((start..at + 1, choices))
    })
}

/// The numbers of a range such as `1..3` or `008..010`, up to one more than the limit.
fn numbers(range: &str) -> Option<impl Iterator<Item = String>> {
    let (first, last) = range.split_once("..")?;
    let width = if first.starts_with('0') { first.len() } else { 0 };
    let (first, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
    Some((first.min(last)..=first.max(last)).take(BRACE_WORDS + 1).map(move |number| format!("{number:0width$}")))
}
