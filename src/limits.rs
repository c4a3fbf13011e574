//! The sizes past which an input is refused.

pub const PAYLOAD_BYTES: usize = 64 << 20;
/// The depth at which `serde_json` gives up.
pub const PAYLOAD_LEVELS: usize = 128;
pub const DOC_BYTES: usize = 4 << 20;
pub const HEADER_BYTES: usize = 64 << 10;
pub const HEADER_LEVELS: usize = 16;
pub const DOCS_IN_FOLDER: usize = 100_000;
/// What one glob's braces may expand to.
pub const GLOB_PATTERNS: usize = 1000;
pub const GLOB_BYTES: usize = 256 << 10;
pub const REGEX_BYTES: usize = 10 << 20;
/// Classes such as `\p{L}` in a regex that ignores case.
pub const WIDE_CLASSES: usize = 32;
/// No system opens a longer one.
pub const LONGEST_PATH: usize = 4096;
/// Wrappers and `sh -c` strings within each other.
pub const SHELL_LEVELS: usize = 16;
/// All the paths that are derived from the shell commands of one call.
pub const DERIVED_BYTES: usize = 16 << 20;
pub const SHELL_SECONDS: u64 = 2;
/// Each stream of a judge.
pub const CHILD_OUTPUT_BYTES: usize = 1 << 20;
/// One line of a transcript.
pub const TRANSCRIPT_LINE_BYTES: usize = 8 << 20;

/// A size as messages and the manual name it.
pub fn size(bytes: usize) -> String {
    match bytes >> 20 {
        0 => format!("{} KiB", bytes >> 10),
        mebibytes => format!("{mebibytes} MiB"),
    }
}
