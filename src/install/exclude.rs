//! Adds and removes our lines in `.git/info/exclude` and other ignore files. Each follows a comment that marks it as
//! ours.

use crate::install::plan::Format;

const MARK: &str = "# ctxroute: personal wiring";

/// The format of an ignore file: our part is each [`MARK`] and the line after it.
pub const LINES: Format = Format { without_ours: |text| Ok(without(text, |_| true)) };

/// The text without those of our lines that `is_meant` picks, and without their marks.
fn without(text: &str, is_meant: impl Fn(&str) -> bool) -> String {
    let (mut lines, mut kept) = (text.split_inclusive('\n').peekable(), String::new());
    while let Some(line) = lines.next() {
        if line.trim_end() != MARK || lines.next_if(|next| is_meant(next.trim_end_matches(['\r', '\n']))).is_none() {
            kept += line;
        }
    }
    kept
}

/// Returns `text` with our `line` in it if `present`, and otherwise without it.
pub fn set(text: &str, line: &str, present: bool) -> String {
    let rest = without(text, |ours| ours == line);
    match (present, rest != text) {
        (false, _) => rest,
        (true, true) => text.to_owned(),
        (true, false) if text.is_empty() || text.ends_with('\n') => format!("{text}{MARK}\n{line}\n"),
        (true, false) => format!("{text}\n{MARK}\n{line}\n"),
    }
}
