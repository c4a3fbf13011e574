//! Gathers the roots, shelves and skills of a workspace into a catalog.

use std::path::{Path, PathBuf};

use super::doc_folder::DocFolder;
use super::index_cache::Cache;
use super::project::ROOT_NAME;
use super::trust::Trust;
use super::{Workspace, packages, skill};
use crate::config::layer::ConfigLayer;
use crate::lang::Problem;
use crate::lang::format::Format;
use crate::lang::key::DocKind;
use crate::os_path::slashed;
use crate::platform::Stamp;
use crate::rules::needles::may_fire;
use crate::rules::{Catalog, DocQuery, Root};

/// A root, with where its files are.
pub struct RootFolders<'a> {
    pub root: Root,
    /// Its own config file.
    pub layer: ConfigLayer,
    /// What the labels of its docs start with: the package's path and a slash, or nothing.
    pub prefix: String,
    pub doc_folders: Vec<DocFolder<'a>>,
}

/// The three shelves of a root. Its config may move two of them.
fn own_folders<'a>(
    root: usize,
    folder: &Path,
    label: &str,
    layer: &ConfigLayer,
    trust: Option<&'a Trust>,
) -> Vec<DocFolder<'a>> {
    let doc_folder = |kind, name: &str, moved: Option<&PathBuf>, skips| {
        let folder = moved.map_or_else(|| folder.join(name), PathBuf::clone);
        DocFolder { folder, format: Format::Own(kind), trust, label: format!("{label}{name}/"), root, skips }
    };
    vec![
        doc_folder(DocKind::Routed, "docs", None, &["mcp", "session"]),
        doc_folder(DocKind::Mcp, "docs/mcp", layer.settings.docs_dir.as_ref(), &[]),
        doc_folder(DocKind::Session, "docs/session", layer.settings.session_docs_dir.as_ref(), &[]),
    ]
}

impl Workspace {
    /// The user's, the project's, then those of the packages that are wanted.
    pub fn roots(&self, query: &DocQuery, problems: &mut Vec<Problem>) -> Vec<RootFolders<'_>> {
        let project = self.root_folders(1, Path::new(""), &self.root, self.project_layer.clone(), &self.merged);
        let mut roots = vec![self.user_folders(&project), project];
        for package in self.packages(query) {
            let folder = self.project.top.join(&package).join(ROOT_NAME);
            let layer = ConfigLayer::of_root(&folder, Some(&self.trust), problems);
            let merged = self.merged.with_package(&layer);
            roots.push(self.root_folders(roots.len(), &package, &folder, layer, &merged));
        }
        roots
    }

    pub fn packages(&self, query: &DocQuery) -> std::collections::BTreeSet<PathBuf> {
        let vendors = self.settings().vendor_rules.iter().filter(|vendor| query.takes(Format::Vendor(**vendor)));
        let marks: Vec<_> = vendors.flat_map(|vendor| vendor.format().folders).copied().chain([ROOT_NAME]).collect();
        match &query.paths {
            Some(paths) => packages::above(&self.env, &self.project, paths, &marks),
            None => packages::all(&self.env, &self.project, &marks),
        }
    }

    fn user_folders(&self, project: &RootFolders<'_>) -> RootFolders<'_> {
        let (dirs, layer) = (&self.dirs, self.user_layer.clone());
        let mut doc_folders = own_folders(0, &dirs.root, "", &layer, None);
        for (doc_folder, moved) in doc_folders[1..].iter_mut().zip([&dirs.mcp_docs, &dirs.session_docs]) {
            doc_folder.folder = moved.as_ref().unwrap_or(&doc_folder.folder).clone();
        }
        // People link or point the old folder at the new one, and its docs must not come twice.
        let legacy = Stamp::of(&dirs.legacy_docs);
        if legacy.is_none()
            || [&doc_folders[0], &project.doc_folders[0]]
                .iter()
                .all(|doc_folder| Stamp::of(&doc_folder.folder) != legacy)
        {
            doc_folders.push(DocFolder {
                folder: dirs.legacy_docs.clone(),
                label: ".claude/hooks/docs/".into(),
                skips: &[],
                ..doc_folders[0].clone()
            });
        }
        RootFolders {
            root: Root { own_settings: Some(layer.settings.clone()), ..project.root.clone() },
            layer,
            prefix: String::new(),
            doc_folders,
        }
    }

    /// The project's, for an empty `package`.
    fn root_folders(
        &self,
        root: usize,
        package: &Path,
        folder: &Path,
        layer: ConfigLayer,
        merged: &ConfigLayer,
    ) -> RootFolders<'_> {
        let prefix = if package == Path::new("") { String::new() } else { slashed(package) + "/" };
        let mut doc_folders =
            own_folders(root, folder, &format!("{prefix}{ROOT_NAME}/"), &layer, self.trust_for(folder));
        for (vendor, name) in merged
            .settings
            .vendor_rules
            .iter()
            .flat_map(|vendor| vendor.format().folders.iter().map(move |name| (*vendor, name)))
        {
            let (folder, label) = (self.project.top.join(package).join(name), format!("{prefix}{name}/"));
            doc_folders.push(DocFolder {
                folder,
                format: Format::Vendor(vendor),
                trust: Some(&self.trust),
                label,
                root,
                skips: &[],
            });
        }
        let bases = self.project.tops().map(|top| top.join(package)).collect();
        RootFolders {
            root: Root { bases, settings: merged.settings.clone(), own_settings: None },
            layer,
            prefix,
            doc_folders,
        }
    }

    /// Returns what loaded together with the problems, those of the config first.
    pub fn load(&self, query: &DocQuery) -> (Catalog, Vec<Problem>) {
        let (mut catalog, mut problems) = (Catalog::default(), self.problems.clone());
        let roots = self.roots(query, &mut problems);
        let widened = roots.iter().any(|root_folders| root_folders.layer.settings.widens_match());
        let haystack = query.haystack.as_deref().filter(|_| !widened);
        if !query.kinds.is_empty() {
            let build = self.env.program.as_deref().and_then(Stamp::of).map_or(0, |stamp| stamp.hash);
            let cache = Cache { folder: &self.dirs.cache, build, is_checked: query.is_checked };
            for doc_folder in roots
                .iter()
                .flat_map(|root_folders| &root_folders.doc_folders)
                .filter(|doc_folder| query.takes(doc_folder.format))
            {
                doc_folder.load(&cache, haystack, &mut catalog, &mut problems);
            }
        }
        if query.kinds.contains(&DocKind::Routed) {
            for skill in
                skill::registered(self, &roots).into_iter().filter(|skill| may_fire(&skill.needles(), haystack))
            {
                let body = skill.body(&self.trust, &mut problems);
                catalog.docs.push(skill.with_body(body));
            }
        }
        (Catalog { roots: roots.into_iter().map(|root_folders| root_folders.root).collect(), ..catalog }, problems)
    }
}
