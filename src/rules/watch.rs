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
    /// What the doc with this label and header watches: its own `paths` if it is a guard, and those of its events.
    pub fn of(label: &'a str, header: &'a Header, root: &'a Root) -> impl Iterator<Item = Self> {
        let is_guard = || is_on(root, |it| resolve(&header.options, Source::File, it).enforce);
        let own = Some(header).filter(|_| header.is_about_changes() && is_guard());
        let events = header
            .events()
            .map(|event| &event.header)
            .filter(|it| it.is_about_changes() && is_on(root, |_| Enforce::Always));
        let headers = own.into_iter().chain(events).filter(|_| !header.is_unwatched);
        headers.filter_map(move |header| Some(Self { label, base: root.bases.first()?, globs: &header.paths }))
    }

    pub fn all(catalog: &'a Catalog) -> Vec<Self> {
        catalog.docs.iter().flat_map(|doc| Self::of(&doc.label, &doc.header, &catalog.roots[doc.root])).collect()
    }
}

/// What the index keeps of a header, to tell without decoding it that it has nothing watched. It is `None` then, and else
/// the `enforce` that the look depends on, unless that is left to the config.
pub fn summary(header: &Header) -> Option<Option<Enforce>> {
    let by_history = header.events().any(|event| event.header.is_about_changes()).then_some(Some(Enforce::Always));
    by_history.or(header.is_about_changes().then_some(header.options.enforce)).filter(|_| !header.is_unwatched)
}

/// Whether a root's settings let a doc watch, where `enforce` gives the doc's under each. The user's docs go by the
/// user's own config too, so that no project turns their look off.
pub fn is_on(root: &Root, enforce: impl Fn(&Settings) -> Enforce) -> bool {
    root.own_settings.iter().chain([&root.settings]).any(|it| it.enabled && it.watch && enforce(it) != Enforce::Off)
}
