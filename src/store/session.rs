//! The state file of one session, and its lock.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::versioned::{self, ReadError, Staged, Versioned};
use crate::engine::State;
use crate::platform::{self, Stamp};

/// How long one holder may keep the lock.
const PATIENCE: Duration = Duration::from_secs(1);
/// How long a run waits in all, while other runs take their turns.
const LONGEST_QUEUE: Duration = Duration::from_secs(5);

impl Versioned for State {
    const VERSION: u32 = 1;
}

pub struct SessionFile {
    pub path: PathBuf,
}

/// Released when dropped, or when the process dies.
pub struct Lock(#[expect(dead_code, reason = "held for its lock")] File);

pub fn folder(state_dir: &Path) -> PathBuf {
    state_dir.join("sessions")
}

/// Deletes what idle sessions left behind.
pub fn prune(state_dir: &Path) {
    let is_left_over = |path: &Path| !path.with_extension("").with_extension("json").exists();
    super::prune(&folder(state_dir), super::KEPT_FOR, |path| {
        path.extension().is_some_and(|extension| extension == "json")
    });
    super::prune(&folder(state_dir), super::KEPT_FOR, |path| {
        path.extension()
            .is_some_and(|extension| ["lock", "draft", "report", "window"].iter().any(|ours| extension == *ours))
            && is_left_over(path)
    });
}

pub fn changed_within(state_dir: &Path, age: Duration) -> Vec<SessionFile> {
    let paths = folder(state_dir).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_recent = |path: &PathBuf| {
        path.metadata().and_then(|it| it.modified()).is_ok_and(|at| at.elapsed().unwrap_or_default() <= age)
    };
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "json") && is_recent(path))
        .map(|path| SessionFile { path })
        .collect()
}

impl SessionFile {
    pub fn new(state_dir: &Path, session: &str) -> Self {
        Self { path: folder(state_dir).join(format!("{:032x}.json", xxhash_rust::xxh3::xxh3_128(session.as_bytes()))) }
    }

    /// Needs no lock: the file is replaced in one step.
    pub fn read(&self) -> Result<State, ReadError> {
        versioned::read(&self.path)
    }

    pub fn lock(&self) -> io::Result<Lock> {
        let file = platform::open_private(&self.path.with_extension("lock"), File::options().write(true))?;
        let began = Instant::now();
        let (mut seen, mut since) = (None, began);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock(file)),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {}
            }
            let stamp = Stamp::of(&self.path);
            if stamp != seen {
                (seen, since) = (stamp, Instant::now());
            }
            if since.elapsed() > PATIENCE || began.elapsed() > LONGEST_QUEUE {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    "another process has held its lock for over a second",
                ));
            }
            std::thread::sleep((began.elapsed() / 4).clamp(Duration::from_micros(100), Duration::from_millis(10)));
        }
    }

    pub fn stage(&self, _: &Lock, state: &State) -> io::Result<Staged> {
        versioned::stage(&self.path, state)
    }
}
