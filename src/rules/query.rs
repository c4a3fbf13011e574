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
    pub facts: Option<&'a Facts<'a>>,
    /// The paths that the event is about. A package that holds none of them is left out. `None` asks for all.
    pub paths: Option<Vec<&'a Path>>,
    /// Those of the paths that the event changes.
    pub changed: Vec<&'a Path>,
    /// Whether to look for docs and configs in nearly the right place, which takes listing some folders.
    pub finds_misplaced: bool,
    /// The format of rule files that the harness reads by itself, which is left out.
    pub native: Option<Vendor>,
    /// Whether the docs were checked for edits earlier in this same call, so that the cached index can be trusted.
    pub is_checked: bool,
}

impl<'a> DocQuery<'a> {
    pub const ALL: Self = Self {
        kinds: &[DocKind::Routed, DocKind::Mcp, DocKind::Session],
        facts: None,
        paths: None,
        changed: Vec::new(),
        finds_misplaced: true,
        native: None,
        is_checked: false,
    };

    /// All docs of the user's root and the project's.
    pub fn without_packages() -> Self {
        Self { paths: Some(Vec::new()), finds_misplaced: false, ..Self::ALL }
    }

    /// The docs that may fire on one event.
    pub fn by(facts: &'a Facts<'a>, native: Option<Vendor>) -> Self {
        let (kinds, narrowing): (&[_], _) = match facts.event.kind {
            EventKind::Start(_) => (&[DocKind::Session], None),
            EventKind::Compact { .. } | EventKind::BatchEnd | EventKind::Other => {
                return Self { kinds: &[], native, ..Self::without_packages() };
            }
            _ if facts.mcp.is_some() => (&[DocKind::Routed, DocKind::Mcp], Some(facts)),
            _ => (&[DocKind::Routed], Some(facts)),
        };
        Self { kinds, facts: narrowing, ..Self::around(facts, native) }
    }

    /// All docs of the roots that apply to an event, whether they can fire or not.
    pub fn around(facts: &'a Facts<'_>, native: Option<Vendor>) -> Self {
        let touched = facts.touched.iter().chain(&facts.attached).flat_map(|touch| &touch.paths);
        let changed = facts.touched.iter().filter(|touch| touch.access.changes()).flat_map(|touch| &touch.paths);
        let event = facts.event;
        let is_first_run = event.agent.is_main() && event.channel.is_first_frame();
        Self {
            paths: Some(facts.folders.iter().chain(touched).map(PathBuf::as_path).collect()),
            changed: changed.map(PathBuf::as_path).collect(),
            finds_misplaced: matches!(event.kind, EventKind::Start(_) | EventKind::Prompt(_)) && is_first_run,
            native,
            ..Self::ALL
        }
    }

    /// The folded text of the event. A doc is left out if none of its needles, the literal texts that its triggers
    /// require, is in it. `None` leaves out no doc.
    pub fn haystack(&self) -> Option<&'a str> {
        self.facts?.haystack()
    }

    /// Whether the docs that have files watched are needed, though they cannot fire on the event.
    pub fn takes_watching(&self) -> bool {
        self.facts.is_some_and(|facts| facts.may_change_more && !facts.event.kind.ends_call())
    }

    /// Whether a folder of files in this format is needed.
    pub fn takes(&self, format: Format) -> bool {
        match format {
            Format::Own(kind) => self.kinds.contains(&kind),
            Format::Vendor(vendor) => !self.kinds.is_empty() && Some(vendor) != self.native,
        }
    }
}
