//! Makes rules follow a file that lies outside the session's own checkout: in another worktree, or in another project.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::Workspace;
use super::project::Project;
use super::roots::{Owner, RootFolders};
use crate::lang::Problem;
use crate::os_path::slashed;
use crate::rules::DocQuery;

impl Workspace {
    /// The tops of the other git checkouts that hold the query's paths.
    pub fn other_checkouts(&self, query: &DocQuery<'_>) -> BTreeSet<PathBuf> {
        let (mut seen, mut tops) = (HashSet::new(), BTreeSet::new());
        for path in query.paths.iter().flatten() {
            let mut folders =
                path.ancestors().take_while(|it| self.project.tops().all(|top| top != it) && seen.insert(*it));
            tops.extend(folders.find(|it| it.join(".git").exists()).map(Path::to_owned));
        }
        // A new worktree has no root until the main checkout has committed one, and it goes by that one meanwhile.
        if !query.kinds.is_empty() && !self.root.exists() && self.project.is_linked_worktree() {
            tops.insert(self.project.identity());
        }
        tops
    }

    /// Adds the roots of the other checkouts. A glob of any worktree's doc is then relative to each of the worktrees.
    pub(super) fn add_checkouts(
        &self,
        query: &DocQuery<'_>,
        roots: &mut Vec<RootFolders>,
        problems: &mut Vec<Problem>,
    ) {
        let (mut worktrees, mut seen) = (Vec::new(), HashSet::new());
        for project in self.other_checkouts(query).iter().map(|top| Project::find(None, top)) {
            let is_changed = query.changed.iter().any(|path| project.inside(path).is_some());
            // A repository within the project, such as a dependency, is somebody else's.
            let is_nested = self.project.in_git && project.real_top.starts_with(&self.project.real_top);
            let owner = match project.identity() == self.project.identity() {
                true => Owner::Worktree,
                false if is_changed && !is_nested => Owner::OtherProject,
                false => continue,
            };
            if project.real_top == self.project.real_top || !seen.insert(project.real_top.clone()) {
                continue;
            }
            roots[0].root.bases.extend(project.tops().cloned());
            worktrees.extend(project.tops().filter(|_| owner == Owner::Worktree).cloned());
            let other = Self::open(&self.env, self.dirs.clone(), project);
            problems.extend(other.problems.iter().filter(|it| !self.problems.contains(it)).cloned());
            for mut added in other.own_roots(query, problems).into_iter().skip(1) {
                for folder in &mut added.doc_folders {
                    folder.root = roots.len();
                    // A doc keeps its label in every worktree, and so is delivered once.
                    if owner == Owner::OtherProject {
                        folder.label = format!("{}/{}", slashed(&other.project.top), folder.label);
                    }
                }
                added.root.session_tops.clone_from(&roots[0].root.session_tops);
                roots.push(RootFolders { owner, ..added });
            }
        }
        if !worktrees.is_empty() {
            worktrees.extend(self.project.tops().cloned());
            for it in roots.iter_mut().filter(|it| it.owner != Owner::OtherProject) {
                it.root.bases.extend(worktrees.iter().map(|top| top.join(&it.prefix)));
            }
        }
    }
}
