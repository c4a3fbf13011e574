//! A folder of docs of one kind, and the keeping of its index.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::index::{Compiled, Entry, Format, Index, Rule};
use super::trust::Trust;
use super::{Body, Doc, Origin, Problem};
use crate::lang::{Code, Diagnostic, Span};
use crate::limits::{DOC_BYTES, DOCS_IN_FOLDER};
use crate::platform::{self, Folder, Stamp};
use crate::text::hash;

/// The stamp of a file that could still change without its times showing it. No file has it.
const UNSETTLED: u64 = 0;
const ABSENT: u64 = 1;
/// Fewer files than this are not worth a thread pool.
const PARALLEL_FROM: usize = 64;

#[derive(Clone, Debug)]
pub struct Shelf<'a> {
    pub folder: PathBuf,
    pub format: Format,
    /// `None` for the user's own, whose links may lead anywhere.
    pub trust: Option<&'a Trust>,
    /// What a doc's label starts with.
    pub label: String,
    pub root: usize,
    /// Subfolders that are shelves of their own.
    pub skips: &'static [&'static str],
}

/// Something on a shelf, by its path within it.
pub enum Item {
    Folder,
    Doc,
    Trouble(Box<Problem>),
}

impl Shelf<'_> {
    /// Adds the docs that a call with this haystack may trigger, and the problems of all docs.
    pub fn load(
        &self,
        cache: &Path,
        build: u64,
        haystack: Option<&str>,
        docs: &mut Vec<Doc>,
        problems: &mut Vec<Problem>,
    ) {
        let Some(folder) = Folder::open(&self.folder) else {
            let cause = self.folder.is_symlink().then(|| self.folder.read_dir().err()).flatten();
            let denied = self.folder.is_dir().then(|| std::io::ErrorKind::PermissionDenied.into());
            return problems.extend(cause.or(denied).map(|error| Problem::unreadable(&self.folder, &error)));
        };
        let Some(key) = self.trust.map_or(Some(0), Trust::generation).map(|generation| generation ^ build) else {
            return self.rebuild(&folder, &Index::default(), |entries| {
                self.take(&Index { key: 0, entries }, haystack, docs, problems)
            });
        };
        let name = hash(format!("{}\0{:?}\0{:?}", self.folder.display(), self.format, self.skips));
        let file = cache.join(format!("{name:016x}.index"));
        let bytes = platform::read(&file, usize::MAX).unwrap_or_default();
        let cached = Index::decode(&bytes).filter(|index| index.key == key).unwrap_or_default();
        let holds = |entry: &Entry<'_>| folder.stamp(entry.name).map_or(ABSENT, |stamp| stamp.hash) == entry.stamp;
        if !cached.entries.is_empty() && cached.entries.iter().all(holds) {
            return self.take(&cached, haystack, docs, problems);
        }
        self.rebuild(&folder, &cached, |entries| {
            let index = Index { key, entries };
            self.take(&index, haystack, docs, problems);
            let fresh = index.encode();
            if fresh != bytes {
                // Without its cache a run is only slower.
                save(&file, &fresh).ok();
            }
        });
    }

    pub fn take(&self, index: &Index<'_>, haystack: Option<&str>, docs: &mut Vec<Doc>, problems: &mut Vec<Problem>) {
        for entry in &index.entries {
            problems.extend(entry.problems());
            if let Some(Rule { kind, header, hash }) = entry.candidate(haystack) {
                let (name, label) = (entry.name.to_owned(), format!("{}{}", self.label, entry.name));
                let body = Body::File(self.folder.join(entry.name));
                let vendor = if let Format::Vendor(vendor) = self.format { Some(vendor) } else { None };
                docs.push(Doc { root: self.root, origin: Origin::Doc(kind), vendor, name, label, header, body, hash });
            }
        }
    }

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
            Item::Trouble(problem) => Compiled::of_problems(std::slice::from_ref(problem)),
            Item::Doc => {
                let path = self.folder.join(name);
                match platform::read(&path, DOC_BYTES) {
                    Ok(bytes) => Compiled::of_doc(&path, name, &bytes, self.format),
                    Err(error) => Compiled::of_problems(&[Problem::unreadable(&path, &error)]),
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

    /// Walks the shelf, following links.
    pub fn items(&self) -> Vec<(String, Item)> {
        let name_of = |path: &Path| match platform::slashed(path.strip_prefix(&self.folder).unwrap_or(path)) {
            name if name.is_empty() => ".".to_owned(),
            name => name,
        };
        let (mut items, mut docs) = (Vec::new(), 0);
        if !self.folder.is_dir() && !self.folder.is_symlink() {
            return items;
        }
        let mut walk = WalkDir::new(&self.folder).follow_links(true).into_iter();
        while let Some(found) = walk.next() {
            let path = found
                .as_ref()
                .map_or_else(|error| error.path().unwrap_or(&self.folder), |entry| entry.path())
                .to_owned();
            let name = name_of(&path);
            let item = match found {
                _ if is_litter(&name) => None,
                Ok(entry) => {
                    let item = self.item(
                        entry.path(),
                        &name,
                        entry.file_type().is_dir(),
                        entry.depth() == 0 || entry.path_is_symlink(),
                    );
                    if entry.file_type().is_dir() && !matches!(item, Some(Item::Folder)) {
                        walk.skip_current_dir();
                    }
                    item
                }
                Err(error) => {
                    let error = error
                        .into_io_error()
                        .unwrap_or_else(|| std::io::Error::other("the link leads back to a folder above it"));
                    Some(Item::Trouble(Problem::unreadable(&path, &error).into()))
                }
            };
            docs += usize::from(matches!(item, Some(Item::Doc)));
            items.extend(item.map(|item| (name, item)));
            // Links can make a few folders look like any number of them.
            if docs > DOCS_IN_FOLDER || items.len() > 2 * DOCS_IN_FOLDER {
                let message = format!("the folder is over the limit of {DOCS_IN_FOLDER} docs, so none of them is read");
                let problem =
                    Problem::new(&self.folder, "", Diagnostic::new(Code::OverLimit, Span::default(), message));
                items.retain(|(_, item)| matches!(item, Item::Folder));
                items.push((".".into(), Item::Trouble(problem.into())));
                break;
            }
        }
        items
    }

    /// What the shelf makes of one file, if that is on it.
    pub fn item_at(&self, path: &Path) -> Option<(String, Item)> {
        let inside = path.strip_prefix(&self.folder).ok()?;
        let mut folders = inside.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        let name = platform::slashed(inside);
        let is_walked = folders.all(|folder| self.item(path, &platform::slashed(folder), true, false).is_some());
        self.item(path, &name, false, true).filter(|_| is_walked && path.exists()).map(|item| (name, item))
    }

    fn item(&self, path: &Path, name: &str, is_folder: bool, may_lead_out: bool) -> Option<Item> {
        let (endings, nests, near_endings): (&[_], _, &[_]) = match self.format {
            Format::Own(_) => (&[".md"], true, &[".md", ".markdown", ".mdc", ".md.txt"]),
            Format::Vendor(vendor) => (vendor.format().endings, vendor.format().nests, &[]),
        };
        let item = match is_folder {
            true => (name == "." || (nests && !self.skips.contains(&name))).then_some(Item::Folder)?,
            false if endings.iter().any(|ending| name.ends_with(ending)) => Item::Doc,
            false => {
                near_endings.iter().find(|ending| name.to_lowercase().ends_with(**ending))?;
                let misnamed = Diagnostic::new(Code::NotADoc, Span::default(), "this file is not read as a doc");
                Item::Trouble(Problem::new(path, "", misnamed.help("end its name in `.md`, in lower case")).into())
            }
        };
        Some(
            self.trust
                .filter(|_| may_lead_out)
                .and_then(|trust| trust.check_path(path).err())
                .map_or(item, Item::Trouble),
        )
    }
}

/// Emacs's lock links and the resource forks of macOS are named after a doc without being one.
fn is_litter(name: &str) -> bool {
    name.rsplit('/').next().is_some_and(|base| base.starts_with(".#") || base.starts_with("._"))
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
