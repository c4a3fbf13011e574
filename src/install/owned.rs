//! The files that `init` installs whole: skills, and a harness's plugin. One is ours only while it has our mark.

use std::path::PathBuf;

use super::plan::Format;
use crate::harness::Harness;
use crate::harness::wiring::{Scope, Setup};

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

pub fn files(setup: &Setup<'_>, harness: &dyn Harness, scope: Scope, wired: bool) -> Vec<Owned> {
    let (profile, workspace) = (harness.profile(), setup.workspace);
    let folder =
        if scope == Scope::User { &workspace.places.home } else { &workspace.project.top }.join(profile.skills);
    let skills = SKILLS.iter().map(|(name, skill)| {
        // A command or a skill of the user's would be hidden by ours, or hide it.
        let others = [
            workspace.places.home.join(profile.skills).join(name).join("SKILL.md"),
            folder.with_file_name("commands").join(format!("{name}.md")),
        ];
        let is_taken = scope != Scope::Shared
            && others.iter().any(|path| std::fs::read_to_string(path).is_ok_and(|text| !text.contains(MARK)));
        let text = (wired && !is_taken).then(|| format!("{skill}\n<!-- {} -->\n", mark(scope)));
        Owned { path: folder.join(name).join("SKILL.md"), purpose: format!("a skill for {}", profile.name), text }
    });
    let program =
        serde_json::json!(if scope == Scope::Shared { "ctxroute".into() } else { setup.program.to_string_lossy() })
            .to_string();
    let plugin = profile.plugin.iter().map(|(name, text)| Owned {
        path: folder.join(name),
        purpose: format!("the mod for {}", profile.name),
        text: (wired && setup.with_plugin)
            .then(|| text.replace(MARK_HERE, &mark(scope)).replace(PROGRAM_HERE, &program)),
    });
    skills.chain(plugin).collect()
}

/// Whether `init` may replace this text. That of the user, or of another scope, stays.
pub fn is_replaceable(text: &str, scope: Scope) -> bool {
    text.is_empty() || text.contains(&mark(scope))
}
