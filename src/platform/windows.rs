//! Windows.

use std::os::windows::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::UNIX_EPOCH;
use std::{fs, io};

use super::Stamp;

pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> Option<Self> {
        path.is_dir().then(|| Self(path.to_owned()))
    }

    pub fn stamp(&self, name: &str) -> Option<Stamp> {
        stamp(&self.0.join(name))
    }
}

pub fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok()?;
    let changed = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(Stamp::new([metadata.creation_time(), metadata.len(), metadata.last_write_time(), 0], changed))
}

pub fn in_own_group(command: &mut Command) -> &mut Command {
    command
}

pub fn kill_group(child: &mut Child) {
    Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output().ok();
    child.kill().ok();
}

/// Claude Code runs its commands in Git's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

pub fn parent_process() -> Option<u32> {
    None
}

pub fn is_gone(_: u32) -> bool {
    false
}

pub fn started(_: u32) -> Option<String> {
    None
}

pub fn replace(new: &Path, path: &Path) -> io::Result<()> {
    fs::rename(new, path)
}

/// Git's shell writes `C:\src` as `/c/src`, and some programs write it as `\\?\C:\src`.
pub fn native(name: &str) -> PathBuf {
    match name.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("{}:/{}", char::from(drive.to_ascii_uppercase()), name.get(3..).unwrap_or_default()).into()
        }
        _ => dunce::simplified(Path::new(name)).to_owned(),
    }
}

/// `git.exe` is `git`.
pub fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    name.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("exe")).map_or(name, |(stem, _)| stem)
}

pub fn reading() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    options.read(true);
    options
}

/// What is made in the user's profile is private by inheritance.
pub fn private_dir() -> fs::DirBuilder {
    fs::DirBuilder::new()
}

pub fn private_file(options: &mut fs::OpenOptions) -> &mut fs::OpenOptions {
    options
}

#[test]
fn every_spelling_of_a_drive_is_one_path() {
    for name in [r"C:\src\a.rs", "c:/src/a.rs", "/c/src/a.rs", r"\\?\C:\src\a.rs"] {
        assert_eq!(native(name), Path::new(r"C:\src\a.rs"));
    }
    assert_eq!(native("/c"), Path::new(r"C:\"));
    assert_eq!(native("/code/a.rs"), Path::new("/code/a.rs"));
}

#[test]
fn a_program_is_known_without_its_folder_and_ending() {
    assert_eq!(["git", "/c/bin/git.exe", r"C:\bin\git.EXE"].map(program_name), ["git"; 3]);
    assert_eq!(program_name("deploy.sh"), "deploy.sh");
}
