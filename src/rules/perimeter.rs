//! Decides whether a wrap-up judge applies. Its triggers are matched as those of a skill are.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::matcher::Matcher;
use super::{Doc, Origin, Root, trigger};
use crate::config::Settings;
use crate::event::{Call, Event, EventKind};
use crate::facts::Facts;
use crate::facts::Hints;
use crate::facts::disk::EmptyDisk;
use crate::lang::Header;

/// Picks the written `files` that a judge is about. `perimeter` holds the judge's triggers and filters.
///
/// Returns `None`, and the judge does not apply, if the perimeter covers neither one of the files nor `cwd`.
pub fn covered<'f>(
    perimeter: &Header,
    root: &Root,
    cwd: &Path,
    files: &'f BTreeSet<String>,
) -> Option<Vec<&'f String>> {
    let (doc, no_defaults) = (Doc::of_header(Origin::Skill(0), perimeter.clone()), Settings::default());
    let covers = |path: &str| {
        let call = Call { input: json!({"file_path": path}), ..Call::default() };
        let event = Event { kind: EventKind::Before(call), ..Event::default() };
        trigger::fire(&doc, &no_defaults, Matcher { facts: &Facts::read(&event, &EmptyDisk, Hints::default()), root })
            .is_ok()
    };
    let inside: Vec<_> = files.iter().filter(|file| covers(file)).collect();
    (!inside.is_empty() || covers(&cwd.to_string_lossy())).then_some(inside)
}
