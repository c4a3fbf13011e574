//! Reads the patches of `apply_patch`, whose format starts with `*** Begin Patch`.

/// The parameters in which a patch tool takes its patch, by precedence.
pub const PATCH_KEYS: &[&str] = &["input", "patch", "command"];

/// What one header line of a patch does to the file that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Add,
    Update,
    Delete,
    /// The new name of the file that the header before it updates.
    MoveTo,
}

const HEADERS: [(&str, Change); 4] = [
    ("*** Add File:", Change::Add),
    ("*** Update File:", Change::Update),
    ("*** Delete File:", Change::Delete),
    ("*** Move to:", Change::MoveTo),
];

/// The change and the file of each header line of a patch.
pub fn headers(patch: &str) -> impl Iterator<Item = (Change, &str)> {
    patch.lines().filter_map(|line| {
        HEADERS.iter().find_map(|(prefix, change)| Some((*change, line.trim_start().strip_prefix(prefix)?.trim())))
    })
}

/// The lines that a patch adds.
pub fn added(patch: &str) -> String {
    patch.lines().filter_map(|line| line.strip_prefix('+')).collect::<Vec<_>>().join("\n")
}
