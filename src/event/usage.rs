//! How full a context is, as far as its harness lets us know.

use serde::Deserialize;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// `None` if the harness has given no figure.
    pub count: Option<TokenCount>,
    pub window: Option<Window>,
    /// About how many tokens this event adds. It counts only when there is no figure.
    pub growth: u64,
    /// Whether a person is there to read a notice.
    pub attended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenCount {
    pub tokens: u64,
    pub estimated: bool,
}

/// The usable window: the point at which the harness compacts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    pub tokens: u64,
    pub source: WindowSource,
}

words! {
    /// By precedence.
    WindowSource {
        Config = "config",
        Settings = "settings",
        Harness = "harness",
        StatusLine = "status line",
        Compaction = "compaction",
        Table = "table",
    }
}

impl Window {
    /// Rounded down.
    pub fn percent(self, tokens: u64) -> u64 {
        tokens.saturating_mul(100) / self.tokens.max(1)
    }
}
