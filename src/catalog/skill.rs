//! Turns the `skills` of a config into docs.

use std::path::{Path, PathBuf};

use super::config::Skill;
use super::{Body, Doc, Origin, Problem};
use crate::lang::document::Document;
use crate::{limits, platform, text};

/// The files that may hold a skill's body, in a folder of commands and in one of skills.
pub fn files(commands: &Path, skills: &Path, name: &str) -> [PathBuf; 2] {
    [commands.join(format!("{name}.md")), skills.join(name).join("SKILL.md")]
}

/// The first body among `files` that is not blank.
pub fn body(files: impl IntoIterator<Item = PathBuf>, problems: &mut Vec<Problem>) -> Option<String> {
    files.into_iter().find_map(|path| match platform::read(&path, limits::DOC_BYTES) {
        Ok(bytes) => Some(Document::split(&text::decode(&bytes).0).body.to_owned()).filter(|body| !body.is_empty()),
        Err(error) => {
            problems.extend((!platform::is_absent(&error)).then(|| Problem::unreadable(&path, &error)));
            None
        }
    })
}

pub fn doc(root: usize, place: usize, label: &str, name: &str, skill: &Skill, body: Option<String>) -> Doc {
    let body = body.unwrap_or_else(|| format!("Load the `{name}` skill before you go on."));
    Doc {
        root,
        origin: Origin::Skill(place),
        name: name.to_owned(),
        label: format!("{label}skill/{name}"),
        header: skill.header(),
        hash: text::hash(&body),
        body: Body::Text(body),
    }
}
