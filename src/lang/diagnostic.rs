//! What is wrong with a text, and where.

use serde::Deserialize;
use serde::Serialize;

/// A range of bytes in a decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The line and column of the start, both counted from 1.
    pub fn position(self, text: &str) -> (usize, usize) {
        let before = &text[..text.floor_char_boundary(self.start)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}

words! {
    Severity {
        Error = "error",
        Warning = "warning",
    }
}

words! {
    /// The stable name of a kind of finding.
    Code {
        Unreadable = "unreadable",
        OverLimit = "over-limit",
        NoHeader = "no-header",
        UnknownKey = "unknown-key",
        BadValue = "bad-value",
        BadPattern = "bad-pattern",
        NoTrigger = "no-trigger",
        Conflict = "conflict",
        BadConfig = "bad-config",
        Untrusted = "untrusted",
        BadFlag = "bad-flag",
        BadState = "bad-state",
        BadIndex = "bad-index",
        BadHandoff = "bad-handoff",
        NotUtf8 = "not-utf8",
        SkippedLine = "skipped-line",
        RepeatedKey = "repeated-key",
        EmptyBody = "empty-body",
        NotADoc = "not-a-doc",
        BadExample = "bad-example",
        SourceTag = "source-tag",
        Misspelled = "misspelled",
        PlainText = "plain-text",
        UnknownTool = "unknown-tool",
        NeverFires = "never-fires",
        NoEffect = "no-effect",
        NoMatch = "no-match",
        TooBroad = "too-broad",
        Duplicate = "duplicate",
        VendorKey = "vendor-key",
        TooLarge = "too-large",
        NoServerDoc = "no-server-doc",
        NoSkillBody = "no-skill-body",
    }
}

impl Code {
    /// An error costs a doc or a setting; after a warning it still works as written.
    pub fn severity(self) -> Severity {
        if self < Self::NotUtf8 { Severity::Error } else { Severity::Warning }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub code: Code,
    pub span: Span,
    /// One line in lower case, with the user's input in backticks.
    pub message: String,
    pub help: Option<String>,
    /// What stands at the span, and what it should be. Given only where there is one reading.
    pub fix: Option<Box<(String, String)>>,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, span, message: message.into(), help: None, fix: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn replace(self, old: &str, new: &str) -> Self {
        Self { fix: Some(Box::new((old.into(), new.into()))), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}
