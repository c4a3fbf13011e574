//! Everything that differs between operating systems.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

mod stdout;

pub use stdout::stdout_was_closed;
pub use system::{Folder, in_own_group, kill_group, parent_process, shell};

/// What a file looked like: an edit of any kind changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub hash: u64,
    /// When the file last changed, since the epoch.
    pub changed: Duration,
}

impl Stamp {
    /// `None` if nothing is there. Follows links.
    pub fn of(path: &Path) -> Option<Self> {
        system::stamp(path)
    }

    fn new(identity: [u64; 4], changed: Duration) -> Self {
        Self { hash: crate::text::hash(identity.map(u64::to_le_bytes).as_flattened()), changed }
    }
}

/// The time since the epoch.
pub fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// Opens a regular file. Anything else is an error, since a pipe or a device might never end.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let file = system::reading().open(path)?;
    let metadata = file.metadata()?;
    match metadata.is_file() {
        true => Ok((file, metadata.len())),
        false => Err(io::Error::other("it is not a regular file")),
    }
}

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let (file, length) = open(path)?;
    if length > limit as u64 {
        let message = format!("it is over the limit of {}", crate::limits::size(limit));
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether an error says only that a path leads nowhere.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Creates a folder, with its parents, that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    system::private_dir().recursive(true).create(path)
}

/// Opens a file that only this user can read, creating it and its folder if need be.
pub fn open_private(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
    let options = system::private_file(options.create(true));
    options.open(path).or_else(|error| match path.parent() {
        Some(folder) if is_absent(&error) => create_private_dir(folder).and_then(|()| options.open(path)),
        _ => Err(error),
    })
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

/// A name for a process. Where the system tells when it started, no later process has the same.
pub fn process_name(id: u32) -> String {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    format!("{id}:{}", stat.rsplit(')').next().and_then(|fields| fields.split_whitespace().nth(19)).unwrap_or_default())
}

/// Whether the process of that name is known to be gone.
pub fn has_ended(name: &str) -> bool {
    name.split(':')
        .next()
        .and_then(|id| id.parse().ok())
        .is_some_and(|id| process_name(id) != name || system::is_gone(id))
}

/// Whether a file's name has one of these after its last dot.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|found| endings.iter().any(|ending| found == *ending))
}

/// Where `PATH` has a program.
pub fn find_program(name: &str) -> Option<std::path::PathBuf> {
    which::which(name).ok()
}

/// A path with `/` between its parts.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(unix)]
mod system {
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{Child, Command, Duration, Path, Stamp, fs};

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

    /// So that the program's children can be killed with it.
    pub fn in_own_group(command: &mut Command) -> &mut Command {
        std::os::unix::process::CommandExt::process_group(command, 0)
    }

    /// They may all have ended already.
    pub fn kill_group(child: &mut Child) {
        rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL)
            .ok();
        child.wait().ok();
    }

    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]);
        command
    }

    pub fn parent_process() -> Option<u32> {
        Some(std::os::unix::process::parent_id())
    }

    pub fn is_gone(id: u32) -> bool {
        let process = i32::try_from(id).ok().and_then(rustix::process::Pid::from_raw);
        process.is_some_and(|process| rustix::process::test_kill_process(process) == Err(rustix::io::Errno::SRCH))
    }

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
}

#[cfg(not(unix))]
mod system {
    use super::{Child, Command, Path, Stamp, UNIX_EPOCH, fs};

    pub struct Folder(std::path::PathBuf);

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
        Some(Stamp::new([0, metadata.len(), changed.as_nanos() as u64, 0], changed))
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

    pub fn reading() -> fs::OpenOptions {
        let mut options = fs::OpenOptions::new();
        options.read(true);
        options
    }

    pub fn private_dir() -> fs::DirBuilder {
        fs::DirBuilder::new()
    }

    pub fn private_file(options: &mut fs::OpenOptions) -> &mut fs::OpenOptions {
        options
    }
}
