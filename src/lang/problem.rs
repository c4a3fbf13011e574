//! Anything wrong that the user is told of: an error in a file, or a failure while the program runs.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Code, Diagnostic, Span};
use crate::text::excerpt;

/// Something that is wrong, with the place where it is written if it has one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub place: Option<Box<Place>>,
    pub diagnostic: Diagnostic,
    /// Whether a guard may let a call pass because of it. The user is told of such problems first, and always.
    pub weakens_guard: bool,
}

/// A position in a file. Lines and columns are counted from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
}

impl Problem {
    /// A problem at the diagnostic's span in `text`, which is the text of the file at `path`.
    pub fn new(path: &Path, text: &str, diagnostic: Diagnostic) -> Self {
        let (line, column) = diagnostic.span.position(text);
        Self { place: Some(Place { path: path.to_owned(), line, column }.into()), diagnostic, weakens_guard: false }
    }

    /// A problem that no file of the user's has caused. Its message must quote no prompt, command or file text.
    pub fn without_place(code: Code, message: impl Into<String>) -> Self {
        Self { place: None, diagnostic: Diagnostic::new(code, Span::default(), message), weakens_guard: false }
    }

    pub fn of_guard(self, weakens_guard: bool) -> Self {
        Self { weakens_guard, ..self }
    }

    /// The file that the problem is in. The path is empty if there is none.
    pub fn path(&self) -> &Path {
        self.place.as_ref().map_or(Path::new(""), |place| &place.path)
    }

    /// The line and the column. Both are 0 for a problem without a place.
    pub fn position(&self) -> (usize, usize) {
        self.place.as_ref().map_or((0, 0), |place| (place.line, place.column))
    }

    /// The message and its help, in one printable line.
    pub fn wording(&self) -> String {
        let help = self.diagnostic.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
        excerpt(&format!("{}{help}", self.diagnostic.message), 600)
    }

    /// What the journal may keep. The message of a problem in a file can quote that file, so only its place is kept.
    pub fn for_journal(&self) -> String {
        self.place.as_deref().map_or_else(|| self.diagnostic.message.clone(), Place::to_string)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{}: {}", excerpt(&place.to_string(), 800), self.wording()),
            None => f.write_str(&self.wording()),
        }
    }
}
