//! Replaces the characters that the parser cannot be given, keeping every byte at its offset. All text is later taken
//! from the line as it was typed.

use std::collections::{HashSet, VecDeque};

/// DEL, which has no meaning in the grammar.
const NOTHING: u8 = 0x7f;
/// The length from which a line of a heredoc is masked.
const LONG_LINE: usize = 500;

pub fn masked(line: &str) -> Vec<u8> {
    // The grammar takes a here-string after another redirection for an error, so it is shown every `<<<` as a `<`.
    let text = line.replace("<<<", "<  ");
    let long_lines = long_heredoc_lines(&text);
    let mut bytes = text.into_bytes();
    long_lines.into_iter().for_each(|place| shorten(&mut bytes[place]));
    // Within what may be `{1..9}`, the grammar's scanner gives any character to C's `isdigit`, which reads past its
    // table for one that is not ASCII.
    for (brace, _) in line.match_indices('{') {
        let rest = line[brace + 1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        if let Some(next) = rest.chars().next().filter(|next| !next.is_ascii()) {
            bytes[line.len() - rest.len()..][..next.len_utf8()].fill(NOTHING);
        }
    }
    bytes
}

/// The places of the long lines that stand between a `<<WORD` and a line of that word.
fn long_heredoc_lines(text: &str) -> Vec<std::ops::Range<usize>> {
    if text.len() < LONG_LINE || !text.contains("<<") {
        return Vec::new();
    }
    let all: HashSet<_> = text.lines().map(str::trim).collect();
    let (mut found, mut awaited, mut start) = (Vec::new(), VecDeque::new(), 0);
    for line in text.split_inclusive('\n') {
        match awaited.front() {
            Some(marker) if line.trim() == *marker => drop(awaited.pop_front()),
            Some(_) => found.extend((line.len() > LONG_LINE).then_some(start..start + line.len())),
            None => {
                let afters =
                    line.split("<<").skip(1).map(|after| after.trim_start_matches(['-', ' ', '"', '\'', '\\']));
                let markers = afters.filter_map(|after| after.split(|c| " \t\n\"';|&<>)".contains(c)).next());
                awaited.extend(markers.filter(|marker| !marker.is_empty() && all.contains(marker)));
            }
        }
        start += line.len();
    }
    found
}

/// At each expansion in a heredoc, the grammar's scanner goes back to the start of the line, which takes quadratic
/// time. So the variables of the line are hidden, and each `$(…)` starts a new one.
fn shorten(line: &mut [u8]) {
    let mut depth = 0_usize;
    for at in 0..line.len() {
        let is_escaped = at > 0 && line[at - 1] == b'\\';
        match line[at] {
            b'$' if depth == 0 && (is_escaped || line.get(at + 1) != Some(&b'(')) => line[at] = NOTHING,
            b'$' if depth == 0 && at > 0 && line[at - 1].is_ascii() && line[at - 1] != b')' => {
                // The grammar misses a `$(` after a blank at the start of a line, but not one right at the start.
                line[at - 1] = b'\n';
            }
            b'(' if depth > 0 || (at > 0 && line[at - 1] == b'$') => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
}
