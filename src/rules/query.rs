//! Says which docs an event needs, so that no others are loaded.

use std::path::{Path, PathBuf};

use crate::event::EventKind;
use crate::facts::Facts;
use crate::lang::format::Format;
use crate::lang::key::DocKind;
use crate::lang::vendor::Vendor;

/// Which docs are needed.
pub struct DocQuery<'a> {
    pub kinds: &'static [DocKind],
    /// Leaves out the docs that have no needle in it.
    pub haystack: Option<&'a str>,
    /// Leaves out the packages that none of these is in.
    pub paths: Option<Vec<&'a Path>>,
    /// The format that the harness reads by itself.
    native: Option<Vendor>,
    /// Whether the docs have been checked for edits during this same call.
    pub is_checked: bool,
}

impl<'a> DocQuery<'a> {
    pub const ALL: Self = Self {
        kinds: &[DocKind::Routed, DocKind::Mcp, DocKind::Session],
        haystack: None,
        paths: None,
        native: None,
        is_checked: false,
    };

    /// All docs of the user's root and the project's.
    pub fn without_packages() -> Self {
        Self { paths: Some(Vec::new()), ..Self::ALL }
    }

    /// Those that may fire on one event.
    pub fn by(facts: &'a Facts<'_>, native: Option<Vendor>) -> Self {
        let (kinds, haystack): (&[_], _) = match facts.event.kind {
            EventKind::Start(_) => (&[DocKind::Session], None),
            EventKind::Compact { .. } | EventKind::UsageCheck | EventKind::Stop { .. } | EventKind::Other => {
                return Self { kinds: &[], ..Self::without_packages() };
            }
            _ if facts.mcp.is_some() => (&[DocKind::Routed, DocKind::Mcp], facts.haystack()),
            _ => (&[DocKind::Routed], facts.haystack()),
        };
        Self { kinds, haystack, ..Self::around(facts, native) }
    }

    /// All docs of the roots that apply to an event, whether they can fire or not.
    pub fn around(facts: &'a Facts<'_>, native: Option<Vendor>) -> Self {
        let touched = facts.touched.iter().flat_map(|touch| &touch.paths);
        Self { paths: Some(facts.folders.iter().chain(touched).map(PathBuf::as_path).collect()), native, ..Self::ALL }
    }

    pub fn takes(&self, format: Format) -> bool {
        match format {
            Format::Own(kind) => self.kinds.contains(&kind),
            Format::Vendor(vendor) => !self.kinds.is_empty() && Some(vendor) != self.native,
        }
    }
}
