//! Reads the patches of `apply_patch`, whose format starts with `*** Begin Patch`.

use std::path::{Path, PathBuf};

use crate::os_path::{clean, native};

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
    patch.lines().filter_map(header)
}

/// The path that a name in a patch means. A `~` there is a name like any other.
pub fn locate(folder: &Path, name: &str) -> PathBuf {
    clean(&folder.join(native(name)))
}

fn header(line: &str) -> Option<(Change, &str)> {
    HEADERS.iter().find_map(|(prefix, change)| Some((*change, line.trim_start().strip_prefix(prefix)?.trim())))
}

/// The lines that a patch adds to one file, or removes from it.
#[derive(Default)]
pub struct Lines<'a> {
    /// The file's name and, if the patch moves it, its new name. It is empty for lines before the first header.
    pub files: Vec<&'a str>,
    pub lines: Vec<&'a str>,
}

/// The lines that start with `sign`, which is `+` or `-`, for each file that has some.
pub fn lines(patch: &str, sign: char) -> Vec<Lines<'_>> {
    let (mut all, mut current) = (Vec::new(), Lines::default());
    for line in patch.lines() {
        match header(line) {
            Some((Change::MoveTo, file)) => current.files.push(file),
            Some((_, file)) => all.push(std::mem::replace(&mut current, Lines { files: vec![file], lines: vec![] })),
            None => current.lines.extend(line.strip_prefix(sign)),
        }
    }
    all.into_iter().chain([current]).filter(|it| !it.lines.is_empty()).collect()
}
