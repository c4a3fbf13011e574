//! Replaces the characters that the parser cannot be given, keeping every byte at its offset. All text is later taken
//! from the line as it was typed.

use super::heredocs::Heredoc;

/// DEL, which has no meaning in the grammar.
const NOTHING: u8 = 0x7f;

/// The line for the parser, in which each of these heredocs is a `<` of its marker, and its body is blank.
pub fn masked(line: &str, heredocs: &[Heredoc]) -> Vec<u8> {
    // The grammar takes a here-string after another redirection for an error, so it is shown every `<<<` as a `<`.
    let mut bytes = line.replace("<<<", "<  ").into_bytes();
    // Within what may be `{1..9}`, the grammar's scanner gives any character to C's `isdigit`, which reads past its
    // table for one that is not ASCII.
    for (brace, _) in line.match_indices('{') {
        let rest = line[brace + 1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        if let Some(next) = rest.chars().next().filter(|next| !next.is_ascii()) {
            bytes[line.len() - rest.len()..][..next.len_utf8()].fill(NOTHING);
        }
    }
    for heredoc in heredocs {
        bytes[heredoc.operator.start + 1..heredoc.operator.end].fill(b' ');
        bytes[heredoc.body.start..heredoc.end].fill(b' ');
    }
    bytes
}
