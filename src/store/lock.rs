//! The lock that lets only one process at a time write a stored file.

use std::fs::File;
use std::fs::TryLockError;
use std::io;
use std::path::Path;
use std::time::Duration;
use std::time::Instant;

use crate::platform;
use crate::platform::Stamp;

/// How long one holder may keep the lock without changing the file.
const LONGEST_HOLD: Duration = Duration::from_secs(1);
/// How long a writer waits in all, while others take their turns.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// The system's lock on a `.lock` file beside a stored one. It is released when dropped, or when the process dies.
pub struct Lock(#[expect(dead_code, reason = "held for its lock")] File);

impl Lock {
    /// Locks the stored file at `path`. It gives up on a holder that is stuck, since a hook must not hang.
    pub fn take(path: &Path) -> io::Result<Self> {
        let (file, began) = (open_beside(path)?, Instant::now());
        let (mut seen, mut since) = (None, began);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {}
            }
            let stamp = Stamp::of(path);
            if stamp != seen {
                (seen, since) = (stamp, Instant::now());
            }
            if since.elapsed() > LONGEST_HOLD || began.elapsed() > LONGEST_WAIT {
                let message = "another process has held its lock for over a second";
                return Err(io::Error::new(io::ErrorKind::TimedOut, message));
            }
            std::thread::sleep((began.elapsed() / 4).clamp(Duration::from_micros(100), Duration::from_millis(10)));
        }
    }

    /// Locks the file however long that takes, since the holder may be waiting for a person's answer.
    ///
    /// `on_wait` is called each time that the wait has lasted as long as [`Lock::take`] allows.
    pub fn wait_for(path: &Path, mut on_wait: impl FnMut()) -> io::Result<Self> {
        loop {
            match Self::take(path) {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => on_wait(),
                taken => return taken,
            }
        }
    }
}

fn open_beside(path: &Path) -> io::Result<File> {
    platform::open_private(&path.with_extension("lock"), File::options().write(true))
}
