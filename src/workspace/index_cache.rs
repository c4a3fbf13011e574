//! Loads a shelf through its index, and keeps that current.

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

/// The stamp of a file that could still change without its times showing it. No file has it.
const UNSETTLED: u64 = 0;
const ABSENT: u64 = 1;
/// Fewer files than this are not worth a thread pool.
const PARALLEL_FROM: usize = 64;
/// Checking this many stamps takes several times as long as starting a thread.
const STAMPS_FOR_A_HELPER: usize = 200;
const MOST_HELPERS: usize = 3;

pub struct Cache<'a> {
    pub folder: &'a Path,
    /// An index holds the IR as this very build lays it out.
    pub build: u64,
    /// Whether a run for this same call has found the indexes current.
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
        if !cached.entries.is_empty() && (self.is_checked || all_hold(path, &cached.entries)) {
            return take(&cached, catalog);
        }
        docs.rebuild(&folder, &cached, |entries| {
            let index = Index { trust, entries };
            take(&index, catalog);
            let fresh = index.encode(self.build);
            if fresh != bytes {
                // Without its cache a run is only slower.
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

/// Asking the system for each stamp is most of a run's time over many docs, so threads share that work.
fn all_hold(path: &Path, entries: &[Entry<'_>]) -> bool {
    const BATCH: usize = 8;
    let (next, is_stale) = (AtomicUsize::new(0), AtomicBool::new(false));
    let check = || {
        // A handle that threads shared would be counted up and down at each use.
        let folder = Folder::open(path);
        let stamp = |name: &str| folder.as_ref()?.stamp(name);
        let holds = |entry: &Entry<'_>| stamp(entry.name).map_or(ABSENT, |stamp| stamp.hash) == entry.stamp;
        while let Some(rest) = entries.get(next.fetch_add(BATCH, Relaxed)..).filter(|_| !is_stale.load(Relaxed)) {
            is_stale.fetch_or(!rest.iter().take(BATCH).all(holds), Relaxed);
        }
    };
    platform::with_helpers((entries.len() / STAMPS_FOR_A_HELPER).min(MOST_HELPERS), check);
    !is_stale.into_inner()
}

/// File times advance in ticks, so a second edit within the tick of the first would not show.
fn settled(stamp: Stamp, now: Duration) -> u64 {
    let tick = if stamp.changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(25) };
    if stamp.changed + tick < now { stamp.hash } else { UNSETTLED }
}

/// The checksum guards a reader against a writer that is killed or overtaken, so no temporary file is needed.
fn save(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    std::fs::remove_file(file).ok();
    platform::open_private(file, std::fs::File::options().write(true).create_new(true))?.write_all(bytes)
}
