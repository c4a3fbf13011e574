//! Where the user's files are, by the platform's conventions and the environment.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct UserDirs {
    pub home: PathBuf,
    /// The user's root.
    pub root: PathBuf,
    /// A config file that stands in for the one in the user's root.
    pub config_file: Option<PathBuf>,
    /// The JavaScript ctxroute's folder of file and tool docs.
    pub legacy_docs: PathBuf,
    pub mcp_docs: Option<PathBuf>,
    pub session_docs: Option<PathBuf>,
    pub skills: PathBuf,
    /// `CTXROUTE_STATE_DIR`, which wins over the config.
    pub forced_state: Option<PathBuf>,
    /// Where records are kept that no config may move.
    pub state: PathBuf,
    pub cache: PathBuf,
}

/// A variable that names a path. An empty one is not set.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The free `category` names that the environment gives this session.
pub fn categories() -> Vec<String> {
    let names = std::env::var("CTXROUTE_CATEGORIES").unwrap_or_default();
    names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

impl UserDirs {
    pub fn from_env(config_flag: Option<PathBuf>) -> Self {
        let home = ::dirs::home_dir().unwrap_or_default();
        let ours = |folder: Option<PathBuf>| folder.unwrap_or_else(|| home.clone()).join("ctxroute");
        let hooks = || variable("CTXROUTE_FLEET_HOOKS_DIR").unwrap_or_else(|| home.join(".claude/hooks"));
        let forced_state = variable("CTXROUTE_STATE_DIR");
        Self {
            root: ours(::dirs::config_dir()),
            config_file: variable("CTXROUTE_CONFIG_PATH").or(config_flag),
            legacy_docs: variable("CTXROUTE_FILEDOCS_DIR").unwrap_or_else(|| hooks().join("docs")),
            mcp_docs: variable("CTXROUTE_DOCS_DIR"),
            session_docs: variable("CTXROUTE_SESSIONDOCS_DIR"),
            skills: variable("CTXROUTE_SKILLS_DIR").unwrap_or_else(|| home.join(".claude/commands")),
            state: forced_state.clone().unwrap_or_else(|| ours(::dirs::state_dir().or_else(::dirs::data_local_dir))),
            forced_state,
            cache: ours(::dirs::cache_dir()),
            home,
        }
    }
}
