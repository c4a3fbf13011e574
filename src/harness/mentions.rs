//! Finds the files that a prompt attaches by naming them after an `@`.

use crate::event::EventKind;

/// How a harness reads `@path` in a prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mentions {
    /// It attaches nothing, or its payload lists the files.
    None,
    /// A mention follows a blank, and runs to the next one.
    BetweenBlanks,
    /// A mention may also stand in brackets or quotes, have escaped blanks, and end in a line number after a colon.
    InPunctuation,
}

/// The full-width punctuation that parts words as a blank does.
const WIDE_PUNCTUATION: &str = "。、？！";

impl Mentions {
    /// The paths that a prompt mentions. Whether they exist is left to the caller.
    pub fn in_event(self, kind: &EventKind) -> Vec<String> {
        let (EventKind::Prompt(prompt), true) = (kind, self != Self::None) else { return Vec::new() };
        let is_loose = self == Self::InPunctuation;
        let is_blank = |c: char| c.is_whitespace() || WIDE_PUNCTUATION.contains(c);
        let mut paths = Vec::new();
        for (at, _) in prompt.match_indices('@') {
            let before = prompt[..at].chars().next_back();
            if !before.is_none_or(|c| is_blank(c) || (is_loose && "([{<\"'`,".contains(c))) {
                continue;
            }
            let rest = &prompt[at + 1..prompt.floor_char_boundary(at + crate::limits::LONGEST_PATH)];
            let quoted = ['"', '\''].into_iter().find_map(|quote| Some(rest.strip_prefix(quote)?.split_once(quote)?.0));
            let is_end = |(end, c): &(usize, char)| {
                (is_blank(*c) || (is_loose && ",;:".contains(*c))) && !(is_loose && rest[..*end].ends_with('\\'))
            };
            let plain = &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(end, _)| end)];
            let plain = plain.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
            // What follows a `#` chooses lines.
            paths.extend(quoted.unwrap_or(plain).split('#').next().map(|path| path.replace("\\ ", " ")));
        }
        paths
    }
}
