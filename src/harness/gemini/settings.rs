//! Where Gemini CLI finds its settings, and what makes it skip its hooks.

use std::path::{Path, PathBuf};

use super::PROFILE;
use crate::harness::declared;
use crate::harness::obstacles::{Obstacle, Syntax, value_at};
use crate::harness::wiring::{PROGRAM, Site};
use crate::platform::by_system;
use crate::workspace::Workspace;

const SYSTEM_FOLDER: &str =
    by_system(r"C:\ProgramData\gemini-cli", "/Library/Application Support/GeminiCli", "/etc/gemini-cli");

/// The system's settings, the project's, the user's and the system's defaults, which is their order of precedence.
pub fn files(workspace: &Workspace) -> [PathBuf; 4] {
    let env = &workspace.env;
    let home = env.path("GEMINI_CLI_HOME").unwrap_or_else(|| env.home.clone());
    let [project, user] = [&workspace.project.top, &home].map(|folder| folder.join(".gemini/settings.json"));
    let system =
        env.path("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or_else(|| Path::new(SYSTEM_FOLDER).join("settings.json"));
    let defaults =
        env.path("GEMINI_CLI_SYSTEM_DEFAULTS_PATH").unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    [system, project, user, defaults]
}

pub fn obstacles(workspace: &Workspace, site: &Site) -> Vec<Obstacle> {
    const DISABLED: &str = "hooksConfig.disabled";
    let files = files(workspace);
    let lists_ours =
        |file: &&PathBuf| value_at(file, DISABLED).as_array().is_some_and(|names| names.contains(&PROGRAM.into()));
    let all = [
        Syntax { comments: true, byte_order_mark: false }.read(PROFILE.name, &site.path).err(),
        Obstacle::switch(&files, "hooksConfig.enabled", false),
        files.iter().find(lists_ours).map(|file| Obstacle::switched_off(file, DISABLED)),
        Obstacle::variable(&workspace.env, &["GEMINI_RESTRICTED_MODE"]),
        is_untrusted(workspace, &files).then(|| {
            Obstacle::untrusted(
                PROFILE.name,
                "this folder",
                PROFILE.program,
                "trust the folder when it asks, or with /permissions",
            )
        }),
    ];
    all.into_iter().flatten().collect()
}

/// Whether Gemini CLI has a list of trusted folders that leaves the project out. Without a list it has yet to ask.
fn is_untrusted(workspace: &Workspace, [system, _, user, defaults]: &[PathBuf; 4]) -> bool {
    let is_checked =
        [system, user, defaults].into_iter().find_map(|file| value_at(file, "security.folderTrust.enabled").as_bool());
    let list = workspace
        .env
        .path("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
        .unwrap_or_else(|| user.with_file_name("trustedFolders.json"));
    let list = declared::settings(&list).unwrap_or_default();
    let Some(rules) =
        list.as_object().filter(|_| is_checked != Some(false) && !workspace.env.is_on("GEMINI_CLI_TRUST_WORKSPACE"))
    else {
        return false;
    };
    let covering = rules.iter().filter(|(folder, rule)| {
        let covered = Path::new(folder).ancestors().nth(usize::from(*rule == "TRUST_PARENT"));
        covered.is_some_and(|covered| workspace.current_folder().starts_with(covered))
    });
    covering.max_by_key(|(folder, _)| folder.len()).is_none_or(|(_, rule)| rule == "DO_NOT_TRUST")
}
