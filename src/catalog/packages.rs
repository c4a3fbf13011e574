//! Finds the folders below a project's top that have docs of their own.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use ignore::gitignore::{GitignoreBuilder, gitconfig_excludes_path};

use super::project::Project;
use crate::{limits, platform, text};

/// Those at or above `paths`. A package is a folder that has one of `marks`.
pub fn above(project: &Project, paths: &[PathBuf], marks: &[&str]) -> BTreeSet<PathBuf> {
    let mut seen = HashSet::new();
    let mut packages = BTreeSet::new();
    for path in paths {
        let Some(inside) = project.tops().find_map(|top| path.strip_prefix(top).ok()) else { continue };
        for folder in inside.ancestors().take_while(|folder| *folder != Path::new("") && seen.insert(*folder)) {
            packages.extend(package_at(project, &project.real_top.join(folder), marks));
        }
    }
    packages
}

/// All of them.
pub fn all(project: &Project, marks: &[&str]) -> BTreeSet<PathBuf> {
    let is_own_folder =
        |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.file_name() != ".git";
    let mut walk = ignore::WalkBuilder::new(&project.real_top);
    let folders =
        walk.hidden(false).ignore(false).parents(false).require_git(false).filter_entry(is_own_folder).build();
    folders.flatten().filter_map(|entry| package_at(project, entry.path(), marks)).collect()
}

/// The package's path within the project. One that is ignored or in another repository is somebody else's.
fn package_at(project: &Project, folder: &Path, marks: &[&str]) -> Option<PathBuf> {
    let real = marks.iter().any(|mark| folder.join(mark).exists()).then(|| platform::real(folder).ok())??;
    let inside = real.strip_prefix(&project.real_top).ok().filter(|inside| *inside != Path::new(""))?;
    let mut below_top = real.ancestors().take_while(|folder| *folder != project.real_top);
    below_top.all(|folder| !folder.join(".git").exists() && !is_ignored(project, folder)).then(|| inside.to_owned())
}

/// The nearest ignore file that speaks of the folder decides.
fn is_ignored(project: &Project, folder: &Path) -> bool {
    let top = project.real_top.as_path();
    let nested = folder
        .ancestors()
        .skip(1)
        .take_while(|above| above.starts_with(top))
        .map(|above| (above, above.join(".gitignore")));
    let of_repository = [project.common_git_dir().map(|git| git.join("info/exclude")), gitconfig_excludes_path()];
    let mut files = nested.chain(of_repository.into_iter().flatten().map(|file| (top, file)));
    files.find_map(|(base, file)| verdict(base, &file, folder)).unwrap_or(false)
}

fn verdict(base: &Path, file: &Path, folder: &Path) -> Option<bool> {
    let (lines, _) = text::decode(&platform::read(file, limits::DOC_BYTES).ok()?);
    let path = platform::slashed(folder);
    // Compiling globs is slow, so only the lines whose plain runs are all in the path are given to the matcher.
    let may_match = |line: &&str| {
        let plain = line.trim().split(['[', '\\']).next().unwrap_or_default();
        !line.is_empty() && plain.split(['*', '?', '/', '!']).all(|run| path.contains(run))
    };
    let mut lines = lines.lines().filter(may_match).peekable();
    lines.peek()?;
    let mut builder = GitignoreBuilder::new(base);
    for line in lines {
        // As in git, a line that is no glob matches nothing.
        builder.add_line(None, line).ok();
    }
    let ignore = builder.build().ok()?;
    Some(ignore.matched(folder, true)).filter(|found| !found.is_none()).map(|found| found.is_ignore())
}
