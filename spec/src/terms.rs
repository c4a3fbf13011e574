//! The terms that selection and cadence share.

/// In the order in which docs sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    File,
    Tool,
    Mcp,
    Skill,
    Session,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Enforce {
    False,
    True,
    Always,
    Ask,
}
