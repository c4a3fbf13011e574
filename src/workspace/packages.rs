//! Finds packages: the folders below a project's top that have docs of their own.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::ignored::{is_ignored, unignored_folders};
use super::project::Project;
use crate::platform::{self, Env};

/// The packages at or above any of `paths`, relative to the project's top. A package holds one of `marks`.
pub fn above(env: &Env, project: &Project, paths: &[&Path], marks: &[&str]) -> BTreeSet<PathBuf> {
    let mut seen = HashSet::new();
    let mut packages = BTreeSet::new();
    for path in paths {
        let Some(inside) = project.inside(path) else { continue };
        for folder in inside.ancestors().take_while(|folder| *folder != Path::new("") && seen.insert(*folder)) {
            packages.extend(package_at(env, project, &project.real_top.join(folder), marks));
        }
    }
    packages
}

/// All packages of the project. This walks every folder that git does not ignore.
pub fn all(env: &Env, project: &Project, marks: &[&str]) -> BTreeSet<PathBuf> {
    unignored_folders(&project.real_top).filter_map(|folder| package_at(env, project, &folder, marks)).collect()
}

/// The path of `folder` within the project, if it is a package.
///
/// A folder that is ignored or in another repository holds somebody else's files, and so is none.
fn package_at(env: &Env, project: &Project, folder: &Path, marks: &[&str]) -> Option<PathBuf> {
    let real = marks.iter().any(|mark| folder.join(mark).exists()).then(|| platform::real(folder).ok())??;
    let inside = real.strip_prefix(&project.real_top).ok().filter(|inside| *inside != Path::new(""))?;
    let mut below_top = real.ancestors().take_while(|folder| *folder != project.real_top);
    (below_top.all(|folder| !folder.join(".git").exists()) && !is_ignored(env, project, &real))
        .then(|| inside.to_owned())
}
