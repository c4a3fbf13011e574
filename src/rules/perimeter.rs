//! Whether a judge applies. Its triggers are matched as a skill's are.

use std::collections::BTreeSet;

use super::{Body, Doc, Origin, trigger};
use crate::config::Settings;
use crate::engine::Input;
use crate::event::{Call, Event, EventKind};
use crate::facts::Facts;
use crate::facts::disk::EmptyDisk;
use crate::lang::Header;

/// The written files within the perimeter. `None` if it covers none of them, nor the session's folder.
pub fn covered<'f>(input: &Input<'_>, perimeter: Header, files: &'f BTreeSet<String>) -> Option<Vec<&'f String>> {
    let (name, label, body) = Default::default();
    let doc = Doc {
        root: 0,
        origin: Origin::Skill(0),
        vendor: None,
        name,
        label,
        header: perimeter,
        body: Body::Text(body),
        hash: 0,
    };
    let no_defaults = Settings::default();
    let covers = |path: &str| {
        let call = Call { input: serde_json::json!({"file_path": path}), ..Call::default() };
        let event = Event { kind: EventKind::Before(call), cwd: Default::default(), ..input.event.clone() };
        let facts = Facts::read(&event, &EmptyDisk);
        trigger::fire(&Input { event: &event, facts: &facts, ..*input }, &doc, &no_defaults).is_ok()
    };
    let inside: Vec<_> = files.iter().filter(|file| covers(file)).collect();
    (!inside.is_empty() || covers(&input.event.cwd.to_string_lossy())).then_some(inside)
}
