//! The keys of a header, and which kind of doc admits each.

words! {
    Key {
        Match = "match",
        Rules = "rules",
        Tool = "tool",
        Inject = "inject",
        Scope = "scope",
        Exclude = "exclude",
        Keys = "keys",
        Response = "response",
        Category = "category",
        Rank = "rank",
        Mode = "mode",
        Threshold = "threshold",
        DriftUnit = "driftUnit",
        Enforce = "enforce",
        Note = "note",
    }
}

words! {
    /// How a doc is chosen, which follows from the folder that it is in.
    Kind {
        /// By the triggers in its header.
        Routed = "routed",
        /// By its file name.
        Mcp = "MCP",
        /// At every start of a context.
        Session = "session",
    }
}

impl Key {
    pub fn is_trigger(self) -> bool {
        matches!(self, Self::Match | Self::Rules | Self::Tool)
    }
}

impl Kind {
    pub fn admits(self, key: Key) -> bool {
        match self {
            Self::Routed => true,
            Self::Mcp => !key.is_trigger() && key != Key::Rank,
            Self::Session => matches!(key, Key::Inject | Key::Category | Key::Note),
        }
    }
}
