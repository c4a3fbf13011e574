//! Adds and removes our lines in `.git/info/exclude` and other ignore files. Each follows a comment that marks it as
//! ours.

use crate::install::plan::Format;

const MARK: &str = "# ctxroute: personal wiring\n";

/// The format of an ignore file: our part is each [`MARK`] and the line after it.
pub const LINES: Format = Format {
    without_ours: |text| {
        let mut parts = text.split(MARK);
        let first = parts.next().unwrap_or_default().to_owned();
        Ok(parts.fold(first, |kept, part| kept + part.split_once('\n').map_or("", |(_, rest)| rest)))
    },
};

/// Returns `text` with our `line` in it if `present`, and otherwise without it.
pub fn set(text: &str, line: &str, present: bool) -> String {
    let ours = format!("{MARK}{line}\n");
    match (present, text.contains(&ours)) {
        (false, _) => text.replace(&ours, ""),
        (true, true) => text.to_owned(),
        (true, false) if text.is_empty() || text.ends_with('\n') => format!("{text}{ours}"),
        (true, false) => format!("{text}\n{ours}"),
    }
}
