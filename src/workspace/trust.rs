//! What a project may do only after `ctxroute trust`: run a judge, choose where state goes, or have outside files read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::project::Project;
use super::user_dirs::UserDirs;
use crate::config::permission::Permission;
use crate::lang::{Code, Diagnostic, Problem, Span};
use crate::os_path::slashed;
use crate::platform::{self, Stamp};
use crate::store::trust::{self, Grants};

/// Checks the permissions that one project asks for against those that the user has granted it.
#[derive(Debug)]
pub struct Trust {
    project: Project,
    file: PathBuf,
    /// The project's identity and the stored grants. They are read at the first check, which most projects never need.
    granted: OnceLock<(PathBuf, Grants)>,
    /// In a survey, the permissions that have been asked for so far.
    survey: Option<Mutex<BTreeSet<Permission>>>,
}

impl Trust {
    pub fn new(dirs: &UserDirs, project: &Project) -> Self {
        Self { project: project.clone(), file: trust::file(&dirs.state), granted: OnceLock::new(), survey: None }
    }

    /// Starts a survey, in which every check passes and is noted. This tells `ctxroute trust` what to ask the user.
    pub fn surveying(self) -> Self {
        Self { survey: Some(Mutex::default()), ..self }
    }

    /// The permissions that a survey has noted.
    pub fn permissions(&self) -> BTreeSet<Permission> {
        self.survey.as_ref().and_then(|permissions| Some(permissions.lock().ok()?.clone())).unwrap_or_default()
    }

    /// A number that changes whenever a check's result may. `None` in a survey, whose results must not be cached.
    pub fn generation(&self) -> Option<u64> {
        let top = crate::text::hash(slashed(&self.project.real_top));
        self.survey.is_none().then(|| top ^ Stamp::of(&self.file).map_or(0, |stamp| stamp.hash))
    }

    /// Whether the user has granted exactly this permission. The error tells them how to.
    pub fn check(&self, permission: &Permission) -> Result<(), Diagnostic> {
        if let Some(mut permissions) = self.survey.as_ref().and_then(|permissions| permissions.lock().ok()) {
            permissions.insert(permission.clone());
            return Ok(());
        }
        // A trust file that cannot be read grants nothing, and `ctxroute trust` then says why.
        let (identity, grants) =
            self.granted.get_or_init(|| (self.project.identity(), trust::read(&self.file).unwrap_or_default()));
        match grants.allows(identity, permission) {
            true => Ok(()),
            false => Err(Diagnostic::new(
                Code::Untrusted,
                Span::default(),
                format!("until you run `ctxroute trust`, the project may not {permission}"),
            )),
        }
    }

    /// Checks that the project may have this file or folder read. One that really lies outside it needs a permission.
    pub fn check_path(&self, path: &Path) -> Result<(), Box<Problem>> {
        let Some(outside) = platform::real(path).ok().filter(|real| !real.starts_with(&self.project.real_top)) else {
            return Ok(());
        };
        self.check(&Permission::Read(outside)).map_err(|refusal| Problem::new(path, "", refusal).into())
    }
}
