//! Loads a doc folder through its cached index, and rebuilds the index when a file has changed.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use rayon::prelude::*;

use super::doc_folder::{DocFolder, Item};
use super::index::{Compiled, Entry, Index};
use super::trust::Trust;
use crate::lang::{Code, Problem};
use crate::limits::DOC_BYTES;
use crate::platform::{self, Folder, Stamp};
use crate::rules::Catalog;
use crate::text::hash;

/// The stamp stored for a file that could still change without its times showing it. No real stamp equals it.
const UNSETTLED: u64 = 0;
/// The stamp stored for a path that leads nowhere, such as a broken link.
const ABSENT: u64 = 1;
/// Compiling fewer docs than this is not worth starting a thread pool.
const PARALLEL_FROM: usize = 64;
/// Checking this many stamps takes several times as long as starting a thread.
const STAMPS_FOR_A_HELPER: usize = 200;
const MOST_HELPERS: usize = 3;

/// The folder of index files, and what one run needs in order to tell whether an index is current.
pub struct Cache<'a> {
    pub folder: &'a Path,
    /// Identifies this executable. An index stores headers as one build lays them out, so no other build may read it.
    pub build: u64,
    /// Whether an earlier run for the same call found the indexes current, so that the stamps need no second check.
    pub is_checked: bool,
}

impl Cache<'_> {
    /// Hands the current index of a folder to `take`. It is made anew, and saved, if any file has changed.
    pub fn with_index(&self, docs: &DocFolder, catalog: &mut Catalog, take: impl FnOnce(&Index<'_>, &mut Catalog)) {
        let path = &docs.folder;
        let Some(folder) = Folder::open(path) else {
            let cause = path.symlink_metadata().ok().filter(|it| !it.is_file()).and_then(|_| path.read_dir().err());
            return catalog.problems.extend(cause.map(|error| platform::unreadable(path, &error)));
        };
        let Some(trust) = docs.trust.as_deref().map_or(Some(0), Trust::generation) else {
            return docs.rebuild(&folder, &Index::default(), |entries| take(&Index { trust: 0, entries }, catalog));
        };
        let name = hash(format!("{}\0{:?}\0{:?}", path.display(), docs.format, docs.skips));
        let file = self.folder.join(format!("{name:016x}.index"));
        let bytes = platform::read(&file, usize::MAX).unwrap_or_default();
        let cached = Index::decode(&bytes, self.build).unwrap_or_else(|why| {
            let message = || format!("{} {why}, and is made anew", file.display());
            catalog.repairs.extend((!bytes.is_empty()).then(|| Problem::without_place(Code::BadIndex, message())));
            Index::default()
        });
        let cached = if cached.trust == trust { cached } else { Index::default() };
        if !cached.entries.is_empty() && (self.is_checked || all_current(path, &cached.entries)) {
            return take(&cached, catalog);
        }
        docs.rebuild(&folder, &cached, |entries| {
            let index = Index { trust, entries };
            take(&index, catalog);
            let fresh = index.encode(self.build);
            if fresh != bytes {
                // An error is ignored: without the index file, the next run is only slower.
                save(&file, &fresh).ok();
            }
        });
    }
}

impl DocFolder {
    /// Compiles the docs that have changed, and hands all entries to `then`.
    fn rebuild(&self, folder: &Folder, cached: &Index<'_>, then: impl FnOnce(Vec<Entry<'_>>)) {
        let began = platform::now();
        let known: HashMap<_, _> = cached.entries.iter().map(|entry| (entry.name, *entry)).collect();
        let (mut kept, mut changed) = (Vec::new(), Vec::new());
        for (name, item) in self.items() {
            let stamp = folder.stamp(&name).map_or(ABSENT, |stamp| settled(stamp, began));
            match (known.get(name.as_str()), &item) {
                (Some(entry), Item::Doc) if entry.stamp == stamp && stamp != UNSETTLED => kept.push(*entry),
                _ => changed.push((name, stamp, item)),
            }
        }
        let compile = |(name, _, item): &(String, u64, Item)| match item {
            Item::Folder => Compiled::default(),
            Item::Problem(problem) => Compiled::of_problems(std::slice::from_ref(problem)),
            Item::Doc => {
                let path = self.folder.join(name);
                match platform::read(&path, DOC_BYTES) {
                    Ok(bytes) => Compiled::of_doc(&path, name, &bytes, self.format),
                    Err(error) => Compiled::of_problems(&[platform::unreadable(&path, &error)]),
                }
            }
        };
        let compiled: Vec<_> =
            match changed.iter().filter(|(.., item)| matches!(item, Item::Doc)).count() < PARALLEL_FROM {
                true => changed.iter().map(compile).collect(),
                false => changed.par_iter().map(compile).collect(),
            };
        kept.extend(changed.iter().zip(&compiled).map(|((name, stamp, _), compiled)| compiled.entry(name, *stamp)));
        kept.sort_by_key(|entry| entry.name);
        then(kept);
    }
}

/// Whether every entry's file still has its stamp. With many docs this is most of a run's time, so threads share it.
fn all_current(path: &Path, entries: &[Entry<'_>]) -> bool {
    const BATCH: usize = 8;
    let (next, is_stale) = (AtomicUsize::new(0), AtomicBool::new(false));
    let check = || {
        // Each thread opens its own handle: sharing one makes every `stat` contend for its reference count.
        let folder = Folder::open(path);
        let stamp = |name: &str| folder.as_ref()?.stamp(name);
        let is_current = |entry: &Entry<'_>| stamp(entry.name).map_or(ABSENT, |stamp| stamp.hash) == entry.stamp;
        while let Some(rest) = entries.get(next.fetch_add(BATCH, Relaxed)..).filter(|_| !is_stale.load(Relaxed)) {
            is_stale.fetch_or(!rest.iter().take(BATCH).all(is_current), Relaxed);
        }
    };
    platform::with_helpers((entries.len() / STAMPS_FOR_A_HELPER).min(MOST_HELPERS), check);
    !is_stale.into_inner()
}

/// The stamp to store for a file, which is [`UNSETTLED`] if the file has only just changed.
///
/// File times advance in ticks, so a second edit within the tick of the first would not show.
fn settled(stamp: Stamp, now: Duration) -> u64 {
    let tick = if stamp.changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(25) };
    if stamp.changed + tick < now { stamp.hash } else { UNSETTLED }
}

/// Writes an index file. It needs no temporary file: the checksum exposes what a killed or overtaken writer leaves.
fn save(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    std::fs::remove_file(file).ok();
    platform::open_private(file, std::fs::File::options().write(true).create_new(true))?.write_all(bytes)
}
