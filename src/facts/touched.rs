//! The paths that a call touches, and how.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::disk::{self, Disk, Found};
use super::patch::{self, Change};
use super::shell::{WILDCARDS, Word};
use super::values::Value;
use crate::lang::paths::Access;
use crate::limits::{DERIVED_BYTES, LISTED_FOLDERS, LONGEST_PATH};
use crate::os_path::{self, clean};
use crate::text::wildcard;
use crate::words::Word as _;

/// One path that a call touches, and what it does to that path.
#[derive(Clone, Debug)]
pub struct Touch {
    /// The spellings of the path: as it is written and, if that differs, with its links resolved.
    pub paths: Vec<PathBuf>,
    pub access: Access,
    pub is_folder: bool,
    /// The indices of the simple commands that make it. There are none for the touch of a tool's own parameter.
    pub commands: Vec<usize>,
    /// The access and the path as written, which the evidence of a match shows.
    pub shown: Value<'static>,
}

impl Touch {
    pub fn new(paths: Vec<PathBuf>, access: Access, is_folder: bool) -> Self {
        let shown = Value::new(access.word(), paths.first().map(|path| os_path::slashed(path)).unwrap_or_default());
        Self { paths, access, is_folder, commands: Vec::new(), shown }
    }

    pub fn writes(&self) -> bool {
        matches!(self.access, Access::Create | Access::Modify)
    }

    pub fn deletes_folder(&self) -> bool {
        self.is_folder && self.access == Access::Delete
    }
}

/// What a call says that it does to a path, before the disk is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// This access, whatever is on the disk.
    Is(Access),
    /// `modify` if the file exists, else `create`.
    Writes,
    /// The same for a file that is edited in place, so that a name with an unknown part is not taken for a new one.
    Edits,
    /// `create`, unless the file exists.
    Creates,
    /// This access if the path exists. Otherwise the word is taken not to be a path.
    IfPresent(Access),
    /// `delete` of the name itself, even if it is a link. It is nothing if the same call has made the file.
    Deletes,
    /// The same, but a path that is missing from its folder is only named, as by `rm -f`.
    Clears,
}

impl Use {
    pub const MAY_READ: Self = Self::IfPresent(Access::Read);

    fn changes(self) -> bool {
        !matches!(self, Self::Is(access) | Self::IfPresent(access) if !access.changes())
    }
}

/// Gathers the touches of one call, without repeats and within the limits on their size and on listing folders.
pub struct Collector<'a> {
    pub disk: &'a dyn Disk,
    pub touches: Vec<Touch>,
    /// The index of the command whose touches are being added.
    pub command: Option<usize>,
    /// For each use of a path so far, the index of its touch. The flag tells a deletion of `link/` from one of `link`,
    /// which compare as equal paths.
    seen: HashMap<(PathBuf, Use, bool), usize>,
    /// The paths that the call has created so far.
    made: HashSet<PathBuf>,
    size: usize,
    /// How many folders have been listed for reads, and how many for changes. A wide read must not hide a change.
    listings: [usize; 2],
    /// The names in each folder that has been listed.
    names: HashMap<PathBuf, Vec<String>>,
    /// Whether a wildcard was not expanded in some folder, because of the limit on listings.
    pub has_unlisted: bool,
    /// Whether a path was left out for its length.
    pub has_too_long: bool,
}

impl<'a> Collector<'a> {
    pub fn new(disk: &'a dyn Disk) -> Self {
        Self {
            disk,
            touches: Vec::new(),
            command: None,
            seen: HashMap::new(),
            made: HashSet::new(),
            size: 0,
            listings: [0; 2],
            names: HashMap::new(),
            has_unlisted: false,
            has_too_long: false,
        }
    }

    /// Whether the limit on size has been passed, so that paths have been left out.
    pub fn is_full(&self) -> bool {
        self.size > DERIVED_BYTES
    }

    /// Counts a path against the limit on size, and returns whether it still fits.
    pub fn has_room_for(&mut self, path: &Path) -> bool {
        self.size += path.as_os_str().len();
        !self.is_full()
    }

    /// The path that `name` means in `folder`. A leading `~` is the home folder.
    pub fn locate(&self, folder: &Path, name: &str) -> PathBuf {
        disk::locate(self.disk, folder, name)
    }

    /// Counts one more folder that is listed for this use, and returns whether that is within the limit.
    pub fn may_list(&mut self, how: Use) -> bool {
        let listings = &mut self.listings[usize::from(how.changes())];
        *listings += 1;
        self.has_unlisted |= *listings > LISTED_FOLDERS;
        *listings <= LISTED_FOLDERS
    }

    pub fn add(&mut self, folder: &Path, name: &str, how: Use) {
        if !name.is_empty() {
            self.add_path(self.locate(folder, name), how);
        }
    }

    pub fn add_path(&mut self, path: PathBuf, how: Use) {
        // A harness drops the `.` and `..` parts before it opens a path, so they do not make it too long.
        let path = if path.as_os_str().len() > LONGEST_PATH { clean(&path) } else { path };
        if path.as_os_str().len() > LONGEST_PATH {
            // A long argument of a command is prose or code far more often than a path.
            self.has_too_long |= !matches!(how, Use::IfPresent(_));
            return;
        }
        if !self.has_room_for(&path) {
            return;
        }
        let deletes = matches!(how, Use::Deletes | Use::Clears);
        let key = (path.clone(), how, deletes && disk::follows_last_link(&path));
        let earlier = self.seen.get(&key).and_then(|at| self.touches.get_mut(*at));
        // What an earlier command could only name, this one may delete.
        if let Some(touch) = earlier.filter(|touch| touch.access != Access::Name || !how.changes()) {
            return touch.commands.extend(self.command.filter(|command| touch.commands.last() != Some(command)));
        }
        let (found, written) = (self.disk.find(&path), clean(&path));
        let is_in_folder = || written.parent().is_some_and(|folder| self.disk.find(folder) == Found::Folder);
        let access = match (how, found) {
            (Use::Is(access), _) => access,
            (Use::Writes | Use::Edits | Use::Creates, Found::Nothing) => Access::Create,
            (Use::Writes | Use::Edits, _) => Access::Modify,
            (Use::Creates, _) | (Use::IfPresent(_), Found::Nothing) => return,
            (Use::IfPresent(access), _) => access,
            (Use::Deletes | Use::Clears, Found::Nothing) if self.made.contains(&written) => return,
            (Use::Clears, Found::Nothing) if is_in_folder() => Access::Name,
            (Use::Deletes | Use::Clears, _) => Access::Delete,
        };
        self.made.extend((access == Access::Create).then(|| written.clone()));
        let real = self.disk.resolve(&path);
        let own = deletes.then(|| disk::resolve_folder(self.disk, &path));
        let is_folder = found == Found::Folder && own.as_ref().is_none_or(|own| *own == real);
        let mut paths = vec![written, own.unwrap_or(real)];
        paths.dedup();
        self.seen.insert(key, self.touches.len());
        self.touches.push(Touch { commands: Vec::from_iter(self.command), ..Touch::new(paths, access, is_folder) });
    }

    /// Has the folders among the touches from index `first` on only named, because their command cannot delete one.
    pub fn spare_folders(&mut self, first: usize) {
        for touch in self.touches[first..].iter_mut().filter(|touch| touch.is_folder) {
            *touch = Touch { commands: touch.commands.clone(), ..Touch::new(touch.paths.clone(), Access::Name, true) };
        }
    }

    /// Adds a word of a shell command. One with a wildcard counts both as it is typed and as each path that it matches.
    pub fn add_word(&mut self, folder: &Path, word: &Word, how: Use) {
        let matches = self.expand(folder, word, how);
        let mut fixed = Path::new(&word.text).ancestors().filter(|start| !start.to_string_lossy().contains(WILDCARDS));
        let in_folder = word.wild
            && fixed
                .next()
                .is_some_and(|start| self.disk.find(&self.locate(folder, &start.to_string_lossy())) == Found::Folder);
        let typed = match how {
            Use::IfPresent(access) if in_folder && !access.changes() => Use::Is(access),
            Use::Writes | Use::Edits if !matches.is_empty() => Use::Is(Access::Modify),
            Use::Clears if !matches.is_empty() || word.is_uncertain || (word.wild && self.has_unlisted) => Use::Deletes,
            Use::Deletes if in_folder && matches.is_empty() && !word.is_uncertain && !self.has_unlisted => Use::Clears,
            how => how,
        };
        self.add(folder, &word.text, typed);
        matches.into_iter().for_each(|path| self.add_path(path, how));
    }

    /// The paths that a word's wildcards match. `how` is what the call does to them.
    pub fn expand(&mut self, folder: &Path, word: &Word, how: Use) -> Vec<PathBuf> {
        // An argument with an unknown part is taken for a path only if the command changes it, or it names a folder.
        // As the target of a write it is far more often a new name, such as one with a date.
        let pattern = word.pattern.as_ref().filter(|pattern| how.changes() || pattern.contains('/'));
        let pattern = pattern.filter(|_| !matches!(how, Use::Writes | Use::Creates));
        let Some(pattern) = pattern.or(word.wild.then_some(&word.text)).filter(|it| it.len() <= LONGEST_PATH) else {
            return Vec::new();
        };
        let mut found = vec![PathBuf::new()];
        for part in &self.locate(folder, pattern) {
            let pattern = part.to_string_lossy();
            if !pattern.contains(WILDCARDS)
                || folder.starts_with(found.first().map_or(PathBuf::new(), |so_far| so_far.join(part)))
            {
                found.iter_mut().for_each(|path| path.push(part));
                continue;
            }
            found.retain(|path| self.disk.find(path) == Found::Folder && self.may_list(how));
            if found.is_empty() {
                break;
            }
            let glob = pattern
                .contains(['?', '['])
                .then(|| Some(globset::Glob::new(&pattern).ok()?.compile_matcher()))
                .flatten();
            let matches =
                |name: &String| glob.as_ref().map_or_else(|| wildcard(&pattern, name), |glob| glob.is_match(name));
            let fits = |name: &&String| matches(name) && (pattern.starts_with('.') || !name.starts_with('.'));
            for path in std::mem::take(&mut found) {
                let names = self.names.entry(path.clone()).or_insert_with(|| self.disk.list(&path));
                found.extend(names.iter().filter(fits).map(|name| path.join(name)));
            }
        }
        found.retain(|path| self.disk.find(path) != Found::Nothing);
        found
    }

    /// Adds the files that a patch names. A move deletes the old name and creates the new one.
    pub fn add_patch(&mut self, folder: &Path, text: &str) {
        let mut headers = patch::headers(text).filter(|(_, name)| !name.is_empty()).peekable();
        while let Some((change, name)) = headers.next() {
            let moves = headers.peek().is_some_and(|(next, _)| *next == Change::MoveTo);
            let access = match change {
                Change::Update if !moves => Access::Modify,
                Change::Update | Change::Delete => Access::Delete,
                Change::Add | Change::MoveTo => Access::Create,
            };
            let path = patch::locate(folder, name);
            self.add_path(path.clone(), Use::Is(access));
            // A patch may put a new file in the place of one that exists, which changes that file.
            if access == Access::Create && self.disk.find(&path) == Found::File {
                self.add_path(path, Use::Is(Access::Modify));
            }
        }
    }
}
