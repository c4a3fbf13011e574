//! Makes a listing of the watched files. It lists only the folders, and reads only the files, that have changed since an
//! earlier listing.

use std::collections::{BTreeSet, HashMap};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::listing::{Contents, Entry, Kind, Listing, Wanted, parent};
use crate::lang::glob::{Dialect, Glob, Subject};
use crate::lang::pattern::split_prefix;
use crate::limits::{WATCHED_BYTES, WATCHED_NAMES};
use crate::platform::{self, Folder};
use crate::text::{hash, lowercase};
use crate::workspace::Workspace;
use crate::workspace::ignored::IgnoreFiles;
use crate::workspace::stamps::{UNSETTLED, settled};

/// The globs of one doc, parsed.
struct Globs {
    base: Vec<String>,
    positive: Vec<Glob>,
    negative: Vec<Glob>,
}

/// A folder that has yet to be listed. Those that an anchored glob leads to come first, and the nearest to its anchor
/// first of all, so that a doc which is past the limit takes nothing from a narrow one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    is_unanchored: bool,
    below_anchor: usize,
    name: String,
    anchoring: usize,
}

/// One scan in progress.
struct Scan<'a> {
    workspace: &'a Workspace,
    top: Option<Folder>,
    began: Duration,
    globs: Vec<Globs>,
    known: &'a Listing<'a>,
    /// The names in the earlier listing by their folder, each with its entry unless it was passed over.
    known_in: HashMap<&'a str, Vec<(&'a str, Option<Kind>)>>,
    ignore_files: Option<IgnoreFiles<'a>>,
    pending: BTreeSet<Pending>,
    listing: Listing<'static>,
    names_left: usize,
    /// How many more names may be read in folders that then turn out to be too large.
    waste_left: usize,
    bytes_left: usize,
}

fn parts(name: &str) -> Vec<String> {
    name.split('/').filter(|part| !part.is_empty()).map(lowercase).collect()
}

impl Globs {
    fn of(wanted: &Wanted) -> Self {
        let parse = |written: &str| Glob::parse(split_prefix(written).1, Dialect::OWN).ok();
        Self {
            base: parts(&wanted.base),
            positive: wanted.globs.iter().filter_map(|it| parse(it)).collect(),
            negative: wanted.globs.iter().filter_map(|it| parse(it.strip_prefix('!')?)).collect(),
        }
    }

    fn match_file(&self, path: &[String]) -> bool {
        let Some(parts) = path.strip_prefix(&self.base[..]) else { return false };
        let matches = |glob: &Glob| glob.matches(&Subject { parts, is_folder: false });
        self.positive.iter().any(matches) && !self.negative.iter().any(matches)
    }

    /// How many fixed parts lead from the project's top to the files that may be in a folder. `None` if none may.
    fn anchoring_under(&self, folder: &[String]) -> Option<usize> {
        let Some(parts) = folder.strip_prefix(&self.base[..]) else {
            return self.base.starts_with(folder).then_some(self.base.len());
        };
        let is_left_out = self.negative.iter().any(|glob| glob.matches(&Subject { parts, is_folder: true }));
        let fixed = self.positive.iter().filter_map(|glob| glob.anchoring_under(parts)).max();
        fixed.filter(|_| !is_left_out).map(|fixed| self.base.len() + fixed)
    }
}

/// Lists the files that `known` asks for as they are now. Their bytes are hashed only if `reads_files`.
pub fn scan<'a>(workspace: &'a Workspace, known: &'a Listing<'a>, reads_files: bool) -> Listing<'static> {
    let mut scan = Scan {
        workspace,
        top: Folder::open(&workspace.project.real_top),
        began: platform::now(),
        globs: known.wanted.iter().map(Globs::of).collect(),
        known,
        known_in: HashMap::new(),
        ignore_files: None,
        pending: BTreeSet::new(),
        listing: Listing { wanted: known.wanted.clone(), ..Listing::default() },
        names_left: WATCHED_NAMES,
        waste_left: 2 * WATCHED_NAMES,
        bytes_left: if reads_files { WATCHED_BYTES } else { 0 },
    };
    let mut ignore_files = known.entries.iter().filter(|entry| is_ignore_file(&entry.name));
    let are_rules_same = ignore_files.all(|entry| scan.stamp(&entry.name) == entry.stamp && entry.stamp != UNSETTLED);
    let entries = known.entries.iter().map(|entry| (&*entry.name, Some(entry.kind)));
    for (name, kind) in entries.chain(known.passed_over.iter().map(|name| (&**name, None))) {
        parent(name).into_iter().for_each(|folder| scan.known_in.entry(folder).or_default().push((name, kind)));
    }
    scan.queue(String::new(), 0);
    while let Some(folder) = scan.pending.pop_first() {
        scan.visit(folder, are_rules_same);
    }
    let mut listing = scan.listing;
    listing.entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    listing.passed_over.sort_unstable();
    listing
}

fn is_ignore_file(name: &str) -> bool {
    name.rsplit('/').next() == Some(".gitignore")
}

impl Scan<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.workspace.project.real_top.join(name)
    }

    fn stamp(&self, name: &str) -> u64 {
        settled(self.top.as_ref().and_then(|top| top.stamp(if name.is_empty() { "." } else { name })), self.began)
    }

    /// Has a folder listed later, if a glob with at least `anchoring` fixed parts leads into it.
    fn queue(&mut self, name: String, anchoring: usize) {
        let parts = parts(&name);
        match self.globs.iter().filter_map(|globs| globs.anchoring_under(&parts)).max() {
            Some(fixed) if fixed >= anchoring => {
                let below_anchor = parts.len().saturating_sub(fixed);
                self.pending.insert(Pending { is_unanchored: fixed == 0, below_anchor, name, anchoring });
            }
            Some(_) => self.listing.passed_over.push(name),
            None => {}
        }
    }

    fn visit(&mut self, Pending { name, anchoring, .. }: Pending, are_rules_same: bool) {
        let stamp = self.stamp(&name);
        let same = self.known.get(&name).filter(|old| old.stamp == stamp && stamp != UNSETTLED && are_rules_same);
        let names = match same.map(|old| old.kind) {
            Some(Kind::Folder { names, anchoring: old }) if old == anchoring && names <= self.names_left => {
                self.take_known(&name);
                Some(names)
            }
            _ => self.list(&name, anchoring),
        };
        self.names_left -= names.unwrap_or(0);
        let kind = names.map_or(Kind::Unlisted { anchoring }, |names| Kind::Folder { names, anchoring });
        self.listing.entries.push(Entry { name: name.into(), stamp, kind });
    }

    /// Takes the names in an unchanged folder from the earlier listing.
    fn take_known(&mut self, folder: &str) {
        for (name, kind) in self.known_in.remove(folder).unwrap_or_default() {
            match kind {
                Some(Kind::Folder { anchoring, .. } | Kind::Unlisted { anchoring }) => {
                    self.queue(name.into(), anchoring)
                }
                Some(kind) => self.add_file(name.into(), matches!(kind, Kind::File(_))),
                None => self.listing.passed_over.push(name.into()),
            }
        }
    }

    /// Reads the names in a folder, and returns how many they are. `None` if they cannot all be read.
    fn list(&mut self, folder: &str, anchoring: usize) -> Option<usize> {
        let (room, mut path) = (self.names_left.min(self.waste_left), parts(folder));
        let found: Vec<_> = self.path(folder).read_dir().ok()?.take(room + 1).collect::<Result<_, _>>().ok()?;
        if found.len() > room {
            self.waste_left -= room;
            let is_cut = |globs: &Globs| globs.anchoring_under(&path).is_some_and(|fixed| fixed >= anchoring);
            for (wanted, _) in self.known.wanted.iter().zip(&self.globs).filter(|(_, globs)| is_cut(globs)) {
                if !self.listing.cut_short.contains(&wanted.label) {
                    self.listing.cut_short.push(wanted.label.clone());
                }
            }
            return None;
        }
        for entry in &found {
            let Ok(own) = entry.file_name().into_string() else { continue };
            let name = || if folder.is_empty() { own.clone() } else { format!("{folder}/{own}") };
            let Ok(kind) = entry.file_type() else { continue };
            path.push(lowercase(&own));
            if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
                if self.globs.iter().any(|globs| globs.anchoring_under(&path).is_some()) {
                    let needed = self.anchoring_needed(entry, path.len());
                    self.queue(name(), anchoring.max(needed));
                }
            } else {
                let is_watched = self.globs.iter().any(|globs| globs.match_file(&path));
                if is_watched || is_ignore_file(&own) {
                    self.add_file(name(), is_watched);
                }
            }
            path.pop();
        }
        Some(found.len())
    }

    /// How many fixed parts a glob needs to lead into a folder at this depth. An ignored folder, a link and another
    /// repository are entered only by a glob that is anchored in them.
    fn anchoring_needed(&mut self, folder: &DirEntry, depth: usize) -> usize {
        let (workspace, path) = (self.workspace, folder.path());
        let ignore_files =
            self.ignore_files.get_or_insert_with(|| IgnoreFiles::new(&workspace.env, &workspace.project));
        if ignore_files.names(&path) {
            // A line such as `dist/*` ignores all that is in a folder, and so as good as the folder itself.
            return depth - usize::from(depth > 1 && ignore_files.names(&path.with_file_name("*")));
        }
        let is_link = folder.file_type().is_ok_and(|kind| kind.is_symlink());
        if is_link || path.ends_with(".git") || path.join(".git").exists() { depth } else { 0 }
    }

    fn add_file(&mut self, name: String, is_watched: bool) {
        let stamp = self.stamp(&name);
        let kind = match self.known.get(&name).filter(|old| old.stamp == stamp && stamp != UNSETTLED) {
            _ if !is_watched => Kind::IgnoreFile,
            Some(Entry { kind: kind @ Kind::File(_), .. }) => *kind,
            _ => match self.contents(&self.path(&name)) {
                Ok(contents) => Kind::File(contents),
                Err(error) if platform::is_absent(&error) && !self.path(&name).is_symlink() => return,
                Err(_) => return self.listing.passed_over.push(name),
            },
        };
        self.listing.entries.push(Entry { name: name.into(), stamp, kind });
    }

    fn contents(&mut self, path: &Path) -> std::io::Result<Contents> {
        let metadata = path.metadata()?;
        // No one file may take more than an eighth of what a look reads.
        let limit = self.bytes_left.min(WATCHED_BYTES / 8);
        let bytes = (metadata.is_file() && limit > 0).then(|| platform::read(path, limit).ok()).flatten();
        self.bytes_left -= bytes.as_ref().map_or(0, Vec::len);
        let written = metadata.modified()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
        let outline = hash([metadata.len(), platform::mode(&metadata)].map(u64::to_le_bytes).as_flattened());
        Ok(Contents { outline, written: written.as_nanos() as u64, bytes: bytes.map(hash) })
    }
}
