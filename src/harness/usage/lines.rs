//! Reads a file's lines from the last to the first, at a cost that depends only on how many are read.

use std::fs::File;
use std::io::Read;
use std::io::Seek;
use std::io::SeekFrom;
use std::path::Path;

use crate::limits::TRANSCRIPT_LINE_BYTES;

const FIRST_READ: u64 = 8 << 10;
/// How far from the end the search gives up. It leaves room for a line at the limit, and for others after it.
const FARTHEST: u64 = 2 * TRANSCRIPT_LINE_BYTES as u64;

/// Gives each line to `find`, the last first, and returns its first `Some`. A file that cannot be read gives `None`.
pub fn find_from_end<T>(path: &Path, mut find: impl FnMut(&[u8]) -> Option<T>) -> Option<T> {
    let (mut file, length) = crate::platform::open(path).ok()?;
    // `unseen` holds the bytes from `start` on that have not been looked at.
    let (mut unseen, mut start) = (Vec::new(), length);
    loop {
        while let Some(end) = memchr::memrchr(b'\n', &unseen) {
            if let Some(found) = find(&unseen[end + 1..]) {
                return Some(found);
            }
            unseen.truncate(end);
        }
        if start == 0 {
            return find(&unseen);
        }
        if length - start >= FARTHEST {
            return None;
        }
        let size = (length - start).max(FIRST_READ).min(start);
        start -= size;
        unseen = [read_at(&mut file, start, size)?, unseen].concat();
    }
}

pub fn read_at(file: &mut File, start: u64, size: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size as usize);
    file.seek(SeekFrom::Start(start)).and_then(|_| file.take(size).read_to_end(&mut bytes)).ok().map(|_| bytes)
}
