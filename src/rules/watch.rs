//! Says which files are watched: those that a call must not change unseen.

use std::path::PathBuf;

use super::doc_settings::resolve;
use super::{Catalog, Root};
use crate::config::{Settings, Source};
use crate::lang::Header;
use crate::lang::paths::PathGlob;
use crate::lang::rule::Enforce;

/// The files that one doc has watched.
#[derive(Clone, Debug)]
pub struct Watch<'a> {
    pub label: &'a str,
    /// The folder that the globs are relative to.
    pub base: &'a PathBuf,
    pub globs: &'a [PathGlob],
}

impl<'a> Watch<'a> {
    /// What the doc with this label and header watches.
    pub fn of(label: &'a str, header: &'a Header, root: &'a Root) -> Option<Self> {
        let is_watched = header.may_watch() && is_on(root, |it| resolve(&header.options, Source::File, it).enforce);
        Some(Self { label, base: root.bases.first().filter(|_| is_watched)?, globs: &header.paths })
    }

    pub fn all(catalog: &'a Catalog) -> Vec<Self> {
        catalog.docs.iter().filter_map(|doc| Self::of(&doc.label, &doc.header, &catalog.roots[doc.root])).collect()
    }
}

/// Whether a root's settings let a doc watch, where `enforce` gives the doc's under each. The user's docs go by the
/// user's own config too, so that no project turns their look off.
pub fn is_on(root: &Root, enforce: impl Fn(&Settings) -> Enforce) -> bool {
    root.own_settings.iter().chain([&root.settings]).any(|it| it.enabled && it.watch && enforce(it) != Enforce::Off)
}
