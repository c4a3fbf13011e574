//! The docs that apply to an event, with the config of each.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::Settings;
use crate::lang::key::DocKind;
use crate::lang::vendor::Vendor;
use crate::lang::{Header, Problem};

#[derive(Debug, Default)]
pub struct Catalog {
    /// The user's, the project's, then those of packages.
    pub roots: Vec<Root>,
    pub docs: Vec<Doc>,
    /// What is wrong with the configs, and then with the docs.
    pub problems: Vec<Problem>,
    /// The indexes that could not be used, for the journal.
    pub repairs: Vec<Problem>,
}

#[derive(Clone, Debug, Default)]
pub struct Root {
    /// The folder that globs are relative to: as written and, if that differs, as resolved.
    pub bases: Vec<PathBuf>,
    pub settings: Arc<Settings>,
    /// For the user's root, its config before the project's overrides it.
    pub own_settings: Option<Arc<Settings>>,
}

#[derive(Clone, Debug)]
pub struct Doc {
    /// An index into [`Catalog::roots`].
    pub root: usize,
    pub origin: Origin,
    /// Whose format it is in, if not ours.
    pub vendor: Option<Vendor>,
    /// The path within its folder, or a skill's name.
    pub name: String,
    /// What the model and the user know the doc by. No two docs have the same.
    pub label: String,
    pub header: Header,
    pub body: Body,
    /// A hash of the body.
    pub hash: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Doc(DocKind),
    /// An entry of `skills`, with its place there.
    Skill(usize),
}

#[derive(Clone, Debug)]
pub enum Body {
    /// Read only when the doc is due.
    File(PathBuf),
    Text(String),
}

impl Catalog {
    /// The settings of the session: the project's config over the user's.
    pub fn settings(&self) -> &Settings {
        &self.roots[0].settings
    }
}

impl Root {
    pub fn is_users(&self) -> bool {
        self.own_settings.is_some()
    }
}

impl Doc {
    /// A doc of the first root with no name and no body, for asking what a header would match.
    pub fn of_header(origin: Origin, header: Header) -> Self {
        let (name, label, body) = Default::default();
        Self { root: 0, origin, vendor: None, name, label, header, body: Body::Text(body), hash: 0 }
    }

    /// What its delivery is recorded under. Vendor rules with the same body share a record.
    pub fn key(&self) -> Cow<'_, str> {
        if self.vendor.is_some() {
            format!("vendor rule {:016x}", self.hash).into()
        } else {
            self.label.as_str().into()
        }
    }
}
