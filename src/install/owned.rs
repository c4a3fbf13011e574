//! The files that `init` installs whole: skills, and a harness's plugin or mod. One is ours only while it has our mark.

use std::path::PathBuf;

use super::plan::Format;
use crate::harness::wiring::{PROGRAM, Scope, Setup, Site};
use crate::harness::{Profile, skills};

const MARK: &str = "Kept by `ctxroute init`";
/// Stands in a plugin's file for the mark.
const MARK_HERE: &str = "@MARK@";
const PROGRAM_HERE: &str = "\"@PROGRAM@\"";

const SKILLS: [(&str, &str); 4] = [
    ("ctxroute", include_str!("../harness/skills/ctxroute.md")),
    ("wash", include_str!("../harness/skills/wash.md")),
    ("handoff", include_str!("../harness/skills/handoff.md")),
    ("pickup", include_str!("../harness/skills/pickup.md")),
];

/// What the plugins share.
const MODULES: [(&str, &str); 2] = [
    ("ask", include_str!("../harness/plugins/ask.ts")),
    ("pi_family", include_str!("../harness/plugins/pi_family.ts")),
];

pub const WHOLE_FILE: Format =
    Format { without_ours: |text| Ok(if text.contains(MARK) { "" } else { text }.to_owned()) };

pub struct Owned {
    pub path: PathBuf,
    pub purpose: String,
    /// `None` if it should not be there.
    pub text: Option<String>,
}

fn mark(scope: Scope) -> String {
    format!("{MARK} ({scope}). Delete this sentence to make the file your own.")
}

pub fn is_ours(text: &str) -> bool {
    text.contains(MARK)
}

pub fn is_marked(text: &str, scope: Scope) -> bool {
    text.contains(&mark(scope))
}

pub fn skills(setup: &Setup<'_>, profile: &Profile, scope: Scope, wanted: bool) -> impl Iterator<Item = Owned> {
    let folder = skills::folder(profile, setup.workspace, scope);
    SKILLS.iter().map(move |(name, skill)| {
        // A command or a skill of the user's would be hidden by ours, or hide it.
        let is_taken = scope != Scope::Shared
            && skills::texts_named(profile, setup.workspace, scope, name).iter().any(|text| !is_ours(text));
        let text = (wanted && !is_taken).then(|| format!("{skill}\n<!-- {} -->\n", mark(scope)));
        Owned { path: folder.join(name).join("SKILL.md"), purpose: "a skill".into(), text }
    })
}

pub fn r#mod(setup: &Setup<'_>, profile: &Profile, scope: Scope, wired: bool) -> impl Iterator<Item = Owned> {
    let files = profile.r#mod.as_ref().map_or(&[][..], |it| it.files);
    files.iter().map(move |(name, source)| Owned {
        path: skills::folder(profile, setup.workspace, scope).join(name),
        purpose: format!("the mod for {}", profile.name),
        text: (wired && setup.with_mod).then(|| filled(source, setup, scope)),
    })
}

/// A harness loads each file of its folder as a plugin, so the modules that `source` imports are put into it.
pub fn plugin(setup: &Setup<'_>, profile: &Profile, scope: Scope, site: &Site, source: &str, wired: bool) -> Owned {
    let line = |line: &str| match MODULES
        .iter()
        .find(|(name, _)| line.trim_end().ends_with(&format!(" from \"./{name}\";")))
    {
        Some((_, module)) => module.replace("\nexport ", "\n"),
        None => line.to_owned(),
    };
    let text = wired.then(|| filled(&source.split_inclusive('\n').map(line).collect::<String>(), setup, scope));
    Owned { path: site.path.clone(), purpose: format!("the plugin for {}", profile.name), text }
}

fn filled(source: &str, setup: &Setup<'_>, scope: Scope) -> String {
    let program = if scope == Scope::Shared { PROGRAM.into() } else { setup.program.to_string_lossy() };
    source.replace(MARK_HERE, &mark(scope)).replace(PROGRAM_HERE, &serde_json::json!(program).to_string())
}

/// The program that an installed plugin runs.
pub fn program_of(plugin: &str) -> Option<PathBuf> {
    let value = plugin.lines().find_map(|line| line.strip_prefix("const PROGRAM = "))?;
    serde_json::from_str(value.trim_end_matches(';')).ok()
}
