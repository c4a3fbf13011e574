//! Paths as text, in the spellings of each operating system. Nothing here looks at the disk.

use std::path::Component;
use std::path::Path;
use std::path::PathBuf;

/// The path that a harness or a shell command means by `name`.
///
/// On Windows, Git's shell writes `C:\src` as `/c/src`, and some programs write it as `\\?\C:\src`.
pub fn native(name: &str) -> PathBuf {
    match name.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => {
            format!("{}:/{}", char::from(drive.to_ascii_uppercase()), name.get(3..).unwrap_or_default()).into()
        }
        _ => dunce::simplified(Path::new(name)).to_owned(),
    }
}

/// The name of the program that a command's first word runs, without its folder. On Windows, `git.exe` is `git`.
pub fn program_name(word: &str) -> &str {
    let name = word.rsplit(std::path::is_separator).next().unwrap_or(word);
    let is_exe = |(_, ending): &(&str, &str)| cfg!(windows) && ending.eq_ignore_ascii_case("exe");
    name.rsplit_once('.').filter(is_exe).map_or(name, |(stem, _)| stem)
}

/// A path with `/` between its parts.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether a file's name has one of these endings after its last dot.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|found| endings.iter().any(|ending| found == *ending))
}

/// The path without its `.` and `..` parts. Links are not followed.
pub fn clean(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(cleaned.pop()),
            other => cleaned.push(other),
        }
    }
    cleaned
}

#[cfg(windows)]
#[test]
fn every_spelling_of_a_drive_is_one_path() {
    for name in [r"C:\src\a.rs", "c:/src/a.rs", "/c/src/a.rs", r"\\?\C:\src\a.rs"] {
        assert_eq!(native(name), Path::new(r"C:\src\a.rs"));
    }
    assert_eq!(native("/c"), Path::new(r"C:\"));
    assert_eq!(native("/code/a.rs"), Path::new("/code/a.rs"));
}

#[cfg(windows)]
#[test]
fn a_program_is_known_without_its_folder_and_ending() {
    assert_eq!(["git", "/c/bin/git.exe", r"C:\bin\git.EXE"].map(program_name), ["git"; 3]);
    assert_eq!(program_name("deploy.sh"), "deploy.sh");
}
