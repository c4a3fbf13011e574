//! The keys of a header, and which kind of doc admits each.

words! {
    /// A key at the top level of a doc's header.
    Key {
        Match = "match",
        Rules = "rules",
        Paths = "paths",
        Prompt = "prompt",
        Stop = "stop",
        Tool = "tool",
        Inject = "inject",
        Scope = "scope",
        Exclude = "exclude",
        Keys = "keys",
        Access = "access",
        Content = "content",
        Added = "added",
        Removed = "removed",
        Contains = "contains",
        Response = "response",
        Ok = "ok",
        When = "when",
        Category = "category",
        Zone = "zone",
        After = "after",
        Until = "until",
        Unless = "unless",
        Within = "within",
        Check = "check",
        Rank = "rank",
        Mode = "mode",
        Threshold = "threshold",
        DriftUnit = "driftUnit",
        Enforce = "enforce",
        Watch = "watch",
        Description = "description",
        Examples = "examples",
        Note = "note",
    }
}

words! {
    /// How a doc is selected, which follows from the folder that it is in.
    DocKind {
        /// Selected by the triggers in its header.
        Routed = "routed",
        /// Selected by its file name, which names an MCP server or one of its tools.
        Mcp = "MCP",
        /// Selected at every start of a context.
        Session = "session",
    }
}

impl Key {
    pub fn is_trigger(self) -> bool {
        matches!(self, Self::Match | Self::Rules | Self::Paths | Self::Prompt | Self::Stop | Self::Tool)
    }

    /// Whether an event of `after`, `until` or `unless` may have the key: it is a trigger, a filter or a condition.
    pub fn is_for_events(self) -> bool {
        (Self::Match..=Self::Zone).contains(&self) && !matches!(self, Self::Stop | Self::Inject)
    }
}

impl DocKind {
    /// Whether the header of a doc of this kind may have the key.
    pub fn admits(self, key: Key) -> bool {
        match self {
            Self::Routed => true,
            Self::Mcp => !key.is_trigger() && !matches!(key, Key::Rank | Key::Access | Key::Watch),
            Self::Session => matches!(
                key,
                Key::Inject | Key::When | Key::Category | Key::Check | Key::Description | Key::Examples | Key::Note
            ),
        }
    }
}
