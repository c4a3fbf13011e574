//! Files, processes, the clock and the environment. Apart from `os_path`, only this module knows the operating system.

pub mod child;
pub mod disk;
mod env;
pub mod git;
mod heap;
mod stdout;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod threads;
#[cfg_attr(not(target_os = "linux"), path = "no_watcher.rs")]
mod watcher;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crate::lang::{Code, Diagnostic, Problem, Span};

pub use env::{Env, is_yes};
pub use heap::share_one_heap;
pub use stdout::Stdout;
pub use system::{
    Folder, LocalListener, LocalStream, arguments_of, detach, inherited_local_listener, kill, make_private, mode,
};
pub use system::{replace, survive_file_size_limit, without_terminal};
pub use threads::with_helpers;
pub use watcher::Watcher;

/// Of three values, the one for this system: that for Windows, that for macOS, or that for any other.
pub const fn by_system<T: Copy>(windows: T, mac: T, other: T) -> T {
    match (cfg!(windows), cfg!(target_os = "macos")) {
        (true, _) => windows,
        (_, true) => mac,
        _ => other,
    }
}

/// Whether this program loads shared libraries at each start, though it could have been built without.
pub const LINKS_DYNAMICALLY: bool = cfg!(all(target_os = "linux", not(target_feature = "crt-static")));

/// A fingerprint of a file's metadata, by which any edit can be detected without reading the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// A hash of the file's identity, size and times.
    pub hash: u64,
    /// When the file last changed, since the epoch.
    pub changed: Duration,
}

impl Stamp {
    /// The stamp of the file or folder at `path`, following links. `None` if nothing is there.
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

/// Polls until `is_pending` returns false, for `patience` at most.
pub fn wait_while(patience: Duration, mut is_pending: impl FnMut() -> bool) {
    let began = Instant::now();
    while is_pending() && began.elapsed() < patience {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Opens a regular file, and returns its length too. Anything else is an error: a pipe or a device might never end.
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

/// Whether an error says only that nothing is at the path.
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

/// Writes a file so that it is never seen half written, even if it is new or the machine stops. A link is followed, and
/// a file that exists keeps its permissions.
pub fn put(path: &Path, text: &str) -> io::Result<()> {
    put_as(path, text, false)
}

/// The same. With `is_private`, no other user can read the text at any time.
pub fn put_as(path: &Path, text: &str, is_private: bool) -> io::Result<()> {
    let create = |path: &Path, options: &mut fs::OpenOptions| match is_private {
        true => system::private_file(options.write(true)).open(path),
        false => options.write(true).open(path),
    };
    let path = &disk::resolve(path);
    if path.is_symlink() {
        // The link leads to a file that has yet to be made, so nothing can be lost.
        return create(path, File::options().create(true))?.write_all(text.as_bytes());
    }
    let draft = path.with_file_name(format!(".#{}.draft", path.file_name().unwrap_or_default().to_string_lossy()));
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // A draft that a killed run has left is replaced. It may be a link, which must not be followed.
    fs::remove_file(&draft).ok();
    let mut file = create(&draft, File::options().create_new(true))?;
    let prepared =
        path.metadata().ok().filter(|_| !is_private).map_or(Ok(()), |old| file.set_permissions(old.permissions()));
    let written = prepared.and_then(|()| file.write_all(text.as_bytes())).and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A name for a process: its id and, where the system tells it, its start time, since ids are reused.
pub fn process_name(id: u32) -> String {
    format!("{id}:{}", system::started(id).unwrap_or_default())
}

/// Whether the process with this [`process_name`] is known to be gone.
pub fn has_ended(name: &str) -> bool {
    name.split(':')
        .next()
        .and_then(|id| id.parse().ok())
        .is_some_and(|id| process_name(id) != name || system::is_gone(id))
}

/// The path with every link followed, spelled as other programs spell it: on Windows, without `\\?\`.
pub fn real(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// The problem of a file or folder that could not be read.
pub fn unreadable(path: &Path, error: &io::Error) -> Problem {
    let code = if error.kind() == io::ErrorKind::FileTooLarge { Code::OverLimit } else { Code::Unreadable };
    let message = match path.is_symlink() && is_absent(error) {
        true => "the link leads nowhere".into(),
        false => format!("cannot read it: {error}"),
    };
    Problem::new(path, "", Diagnostic::new(code, Span::default(), message))
}
