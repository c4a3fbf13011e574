//! The terms that selection and cadence share.

/// The kind of trigger that selected a doc, which chooses the doc's `defaults` in the config. The variants stand in the
/// order in which docs sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    File,
    Tool,
    Mcp,
    Skill,
    Session,
}

/// A value of the key `enforce`, which says whether a doc only informs, refuses a call, or puts it to the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Enforce {
    False,
    True,
    Always,
    Ask,
}
