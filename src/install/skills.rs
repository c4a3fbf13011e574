//! The skills that `init` installs. A file is ours only while it has our mark.

use super::plan::Format;
use crate::harness::wiring::Scope;

const MARK: &str = "<!-- Kept by `ctxroute init`";

/// Each name, and its `SKILL.md`.
pub const SKILLS: &[(&str, &str)] = &[("ctxroute", include_str!("../harness/skills/ctxroute.md"))];

pub const WHOLE_FILE: Format =
    Format { without_ours: |text| Ok(if text.contains(MARK) { "" } else { text }.to_owned()) };

/// The new text of a skill's file. One of the user's, or of another scope, stays as it is.
pub fn set(text: &str, skill: Option<&str>, scope: Scope) -> String {
    let mark = format!("{MARK} ({scope}). Delete this line to make the skill your own. -->");
    match text.is_empty() || text.contains(&mark) {
        true => skill.map_or(String::new(), |skill| format!("{skill}\n{mark}\n")),
        false => text.to_owned(),
    }
}
