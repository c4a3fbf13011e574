//! Says which docs an event needs, so that no others are loaded.

use std::path::{Path, PathBuf};

use crate::event::EventKind;
use crate::facts::Facts;
use crate::lang::format::Format;
use crate::lang::key::DocKind;
use crate::lang::vendor::Vendor;

/// Tells the loader which docs are needed. It may leave out all others.
pub struct DocQuery<'a> {
    pub kinds: &'static [DocKind],
    /// The facts of the event, if docs that cannot fire on it may be left out.
    facts: Option<&'a Facts<'a>>,
    /// The paths that the event is about. A package that holds none of them is left out. `None` asks for all.
    pub paths: Option<Vec<&'a Path>>,
    /// The format of rule files that the harness reads by itself, which is left out.
    native: Option<Vendor>,
    /// Whether the docs were checked for edits earlier in this same call, so that the cached index can be trusted.
    pub is_checked: bool,
}

impl<'a> DocQuery<'a> {
    pub const ALL: Self = Self {
        kinds: &[DocKind::Routed, DocKind::Mcp, DocKind::Session],
        facts: None,
        paths: None,
        native: None,
        is_checked: false,
    };

    /// All docs of the user's root and the project's.
    pub fn without_packages() -> Self {
        Self { paths: Some(Vec::new()), ..Self::ALL }
    }

    /// The docs that may fire on one event.
    pub fn by(facts: &'a Facts<'a>, native: Option<Vendor>) -> Self {
        let (kinds, narrowing): (&[_], _) = match facts.event.kind {
            EventKind::Start(_) => (&[DocKind::Session], None),
            EventKind::Compact { .. } | EventKind::UsageCheck | EventKind::Stop { .. } | EventKind::Other => {
                return Self { kinds: &[], ..Self::without_packages() };
            }
            _ if facts.mcp.is_some() => (&[DocKind::Routed, DocKind::Mcp], Some(facts)),
            _ => (&[DocKind::Routed], Some(facts)),
        };
        Self { kinds, facts: narrowing, ..Self::around(facts, native) }
    }

    /// All docs of the roots that apply to an event, whether they can fire or not.
    pub fn around(facts: &'a Facts<'_>, native: Option<Vendor>) -> Self {
        let touched = facts.touched.iter().flat_map(|touch| &touch.paths);
        Self { paths: Some(facts.folders.iter().chain(touched).map(PathBuf::as_path).collect()), native, ..Self::ALL }
    }

    /// The folded text of the event. A doc is left out if none of its needles, the literal texts that its triggers
    /// require, is in it. `None` leaves out no doc.
    pub fn haystack(&self) -> Option<&'a str> {
        self.facts?.haystack()
    }

    /// Whether a folder of files in this format is needed.
    pub fn takes(&self, format: Format) -> bool {
        match format {
            Format::Own(kind) => self.kinds.contains(&kind),
            Format::Vendor(vendor) => !self.kinds.is_empty() && Some(vendor) != self.native,
        }
    }
}
