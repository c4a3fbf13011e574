//! A diagnostic that is tied to a file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Diagnostic;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
    pub diagnostic: Diagnostic,
}

impl Problem {
    pub fn new(path: &Path, text: &str, diagnostic: Diagnostic) -> Self {
        let (line, column) = diagnostic.span.position(text);
        Self { path: path.to_owned(), line, column, diagnostic }
    }

    /// The message and its help, in one printable line.
    pub fn wording(&self) -> String {
        let help = self.diagnostic.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
        crate::text::excerpt(&format!("{}{help}", self.diagnostic.message), 600)
    }

    /// `file:line:column`.
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", crate::text::excerpt(&self.place(), 800), self.wording())
    }
}
