//! The system-specific half of `platform` on Linux, macOS and other Unix systems.

use std::fs;
use std::io;
use std::os::fd::AsFd;
use std::os::fd::OwnedFd;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::process::Child;
use std::process::Command;
use std::time::Duration;

use rustix::fs::AtFlags;
use rustix::fs::CWD;
use rustix::fs::Mode;
use rustix::fs::OFlags;

use crate::platform::Stamp;

/// An open folder. Stamping its files by name spares the system a walk of the whole path.
pub struct Folder(OwnedFd);

impl Folder {
    pub fn open(path: &Path) -> Option<Self> {
        rustix::fs::open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).ok().map(Self)
    }

    pub fn stamp(&self, name: &str) -> Option<Stamp> {
        stamp_at(&self.0, name)
    }
}

pub fn stamp(path: &Path) -> Option<Stamp> {
    stamp_at(CWD, path)
}

#[allow(clippy::unnecessary_cast, reason = "the field types differ between systems")]
fn stamp_at(folder: impl AsFd, name: impl rustix::path::Arg) -> Option<Stamp> {
    let stat = rustix::fs::statat(folder, name, AtFlags::empty()).ok()?;
    let modified = Duration::new(stat.st_mtime.max(0) as u64, stat.st_mtime_nsec as u32);
    let changed = Duration::new(stat.st_ctime.max(0) as u64, stat.st_ctime_nsec as u32);
    let identity = [stat.st_ino as u64, stat.st_size as u64, modified.as_nanos() as u64, changed.as_nanos() as u64];
    Some(Stamp::new(identity, changed))
}

/// Makes the command start a process group of its own, so that its children can be killed with it.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    std::os::unix::process::CommandExt::process_group(command, 0)
}

/// Kills a child and its process group. Errors are ignored, since they may all have ended already.
pub fn kill_group(child: &mut Child) {
    rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL).ok();
    child.wait().ok();
}

pub const SHELL: &str = "/bin/sh";

pub fn parent_process() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

/// Whether the system says that no process has this id.
pub fn is_gone(id: u32) -> bool {
    let process = i32::try_from(id).ok().and_then(rustix::process::Pid::from_raw);
    process.is_some_and(|process| rustix::process::test_kill_process(process) == Err(rustix::io::Errno::SRCH))
}

/// Puts the file `new` in the place of `path` in one step.
pub fn replace(new: &Path, path: &Path) -> io::Result<()> {
    // A rename over an existing file makes ext4 write the new one out at once; an exchange does not.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return fs::remove_file(new);
        }
    }
    fs::rename(new, path)
}

/// When a process started, in clock ticks since boot. `None` if it is gone, or the system has no `/proc`.
pub fn started(id: u32) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    stat.rsplit(')').next()?.split_whitespace().nth(19).map(str::to_owned)
}

/// Options that open a file for reading. They do not block, so opening a pipe cannot hang.
pub fn reading() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    options.read(true).custom_flags(OFlags::NONBLOCK.bits() as i32);
    options
}

pub fn private_dir() -> fs::DirBuilder {
    let mut builder = fs::DirBuilder::new();
    builder.mode(0o700);
    builder
}

pub fn private_file(options: &mut fs::OpenOptions) -> &mut fs::OpenOptions {
    options.mode(0o600).custom_flags(OFlags::NONBLOCK.bits() as i32)
}
