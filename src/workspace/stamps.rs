//! Tells from the stored stamps of many files that none of them has changed, without reading any.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use crate::platform::{self, Folder, Stamp};

/// The stamp stored for a file that could still change without its times showing it. No real stamp equals it.
pub const UNSETTLED: u64 = 0;
/// The stamp stored for a path that leads nowhere, such as a broken link.
const ABSENT: u64 = 1;
/// Checking this many stamps takes several times as long as starting a thread.
const STAMPS_FOR_A_HELPER: usize = 200;
const MOST_HELPERS: usize = 3;

/// Whether each entry's file in the folder at `path` still has its stamp. `stamped` gives an entry's name and stamp.
///
/// With many files this is most of a run's time, so threads share it.
pub fn all_current<T: Sync>(path: &Path, entries: &[T], stamped: impl Fn(&T) -> (&str, u64) + Sync) -> bool {
    const BATCH: usize = 8;
    let (next, is_stale) = (AtomicUsize::new(0), AtomicBool::new(false));
    let check = || {
        // Each thread opens its own handle: sharing one makes every `stat` contend for its reference count.
        let folder = Folder::open(path);
        let stamp = |name: &str| folder.as_ref()?.stamp(name);
        let is_current = |(name, known)| stamp(name).map_or(ABSENT, |stamp| stamp.hash) == known;
        while let Some(rest) = entries.get(next.fetch_add(BATCH, Relaxed)..).filter(|_| !is_stale.load(Relaxed)) {
            is_stale.fetch_or(!rest.iter().take(BATCH).map(&stamped).all(is_current), Relaxed);
        }
    };
    platform::with_helpers((entries.len() / STAMPS_FOR_A_HELPER).min(MOST_HELPERS), check);
    !is_stale.into_inner()
}

/// The stamp to store for a file, which is [`UNSETTLED`] if the file has only just changed.
///
/// File times advance in ticks, so a second edit within the tick of the first would not show.
pub fn settled(stamp: Option<Stamp>, now: Duration) -> u64 {
    let Some(stamp) = stamp else { return ABSENT };
    let tick = if stamp.changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(25) };
    if stamp.changed + tick < now { stamp.hash } else { UNSETTLED }
}
