//! Gathers the roots, shelves and skills of a workspace into a catalog.

use std::path::{Path, PathBuf};

use super::doc_folder::Shelf;
use super::index_cache::Cache;
use super::project::ROOT_NAME;
use super::trust::Trust;
use super::{Workspace, packages, skill};
use crate::config::layer::Layer;
use crate::config::types::Absolute;
use crate::lang::Problem;
use crate::lang::format::Format;
use crate::lang::key::Kind;
use crate::os_path::slashed;
use crate::platform::Stamp;
use crate::rules::needles::may_fire;
use crate::rules::{Catalog, Root, Wanted};

/// A root, with where its files are.
pub struct Site<'a> {
    pub root: Root,
    /// Its own config file.
    pub layer: Layer,
    /// What the labels of its docs start with: the package's path and a slash, or nothing.
    pub prefix: String,
    pub shelves: Vec<Shelf<'a>>,
}

/// The three shelves of a root. Its config may move two of them.
fn own_shelves<'a>(root: usize, folder: &Path, label: &str, layer: &Layer, trust: Option<&'a Trust>) -> Vec<Shelf<'a>> {
    let shelf = |kind, name: &str, moved: Option<&Absolute>, skips| {
        let folder = moved.map_or_else(|| folder.join(name), |moved| moved.0.clone());
        Shelf { folder, format: Format::Own(kind), trust, label: format!("{label}{name}/"), root, skips }
    };
    vec![
        shelf(Kind::Routed, "docs", None, &["mcp", "session"]),
        shelf(Kind::Mcp, "docs/mcp", layer.config.docs_dir.as_ref(), &[]),
        shelf(Kind::Session, "docs/session", layer.config.session_docs_dir.as_ref(), &[]),
    ]
}

impl Workspace {
    /// The user's, the project's, then those of the packages that are wanted.
    pub fn sites(&self, wanted: &Wanted, problems: &mut Vec<Problem>) -> Vec<Site<'_>> {
        let project = self.site(1, Path::new(""), &self.root, self.project_layer.clone(), &self.merged);
        let mut sites = vec![self.user_site(&project), project];
        for package in self.packages(wanted) {
            let folder = self.project.top.join(&package).join(ROOT_NAME);
            let layer = Layer::of_root(&folder, Some(&self.trust), problems);
            let merged = self.merged.merged(&layer);
            sites.push(self.site(sites.len(), &package, &folder, layer, &merged));
        }
        sites
    }

    pub fn packages(&self, wanted: &Wanted) -> std::collections::BTreeSet<PathBuf> {
        let vendors = self.config().vendor_rules.0.iter().filter(|vendor| wanted.takes(Format::Vendor(**vendor)));
        let marks: Vec<_> = vendors.flat_map(|vendor| vendor.format().folders).copied().chain([ROOT_NAME]).collect();
        match &wanted.paths {
            Some(paths) => packages::above(&self.project, paths, &marks),
            None => packages::all(&self.project, &marks),
        }
    }

    fn user_site(&self, project: &Site<'_>) -> Site<'_> {
        let (places, layer) = (&self.places, self.user_layer.clone());
        let mut shelves = own_shelves(0, &places.root, "", &layer, None);
        for (shelf, moved) in shelves[1..].iter_mut().zip([&places.mcp_docs, &places.session_docs]) {
            shelf.folder = moved.as_ref().unwrap_or(&shelf.folder).clone();
        }
        // People link or point the old folder at the new one, and its docs must not come twice.
        let legacy = Stamp::of(&places.legacy_docs);
        if legacy.is_none() || [&shelves[0], &project.shelves[0]].iter().all(|shelf| Stamp::of(&shelf.folder) != legacy)
        {
            shelves.push(Shelf {
                folder: places.legacy_docs.clone(),
                label: ".claude/hooks/docs/".into(),
                skips: &[],
                ..shelves[0].clone()
            });
        }
        Site {
            root: Root { own_config: Some(layer.config.clone()), ..project.root.clone() },
            layer,
            prefix: String::new(),
            shelves,
        }
    }

    /// The project's, for an empty `package`.
    fn site(&self, root: usize, package: &Path, folder: &Path, layer: Layer, merged: &Layer) -> Site<'_> {
        let prefix = if package == Path::new("") { String::new() } else { slashed(package) + "/" };
        let mut shelves = own_shelves(root, folder, &format!("{prefix}{ROOT_NAME}/"), &layer, self.trust_for(folder));
        for (vendor, name) in merged
            .config
            .vendor_rules
            .0
            .iter()
            .flat_map(|vendor| vendor.format().folders.iter().map(move |name| (*vendor, name)))
        {
            let (folder, label) = (self.project.top.join(package).join(name), format!("{prefix}{name}/"));
            shelves.push(Shelf {
                folder,
                format: Format::Vendor(vendor),
                trust: Some(&self.trust),
                label,
                root,
                skips: &[],
            });
        }
        let bases = self.project.tops().map(|top| top.join(package)).collect();
        Site { root: Root { bases, config: merged.config.clone(), own_config: None }, layer, prefix, shelves }
    }

    /// Returns what loaded together with the problems, those of the config first.
    pub fn load(&self, wanted: &Wanted) -> (Catalog, Vec<Problem>) {
        let (mut catalog, mut problems) = (Catalog::default(), self.problems.clone());
        let sites = self.sites(wanted, &mut problems);
        let widened = sites.iter().any(|site| site.layer.config.widens_match());
        let haystack = wanted.haystack.as_deref().filter(|_| !widened);
        if !wanted.kinds.is_empty() {
            let build =
                std::env::current_exe().ok().and_then(|program| Stamp::of(&program)).map_or(0, |stamp| stamp.hash);
            let cache = Cache { folder: &self.places.cache, build, is_checked: wanted.is_checked };
            for shelf in sites.iter().flat_map(|site| &site.shelves).filter(|shelf| wanted.takes(shelf.format)) {
                shelf.load(&cache, haystack, &mut catalog, &mut problems);
            }
        }
        if wanted.kinds.contains(&Kind::Routed) {
            for skill in
                skill::registered(self, &sites).into_iter().filter(|skill| may_fire(&skill.needles(), haystack))
            {
                let body = skill.body(&self.trust, &mut problems);
                catalog.docs.push(skill.with_body(body));
            }
        }
        (Catalog { roots: sites.into_iter().map(|site| site.root).collect(), ..catalog }, problems)
    }
}
