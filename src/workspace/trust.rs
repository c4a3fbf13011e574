//! What a project may do only after `ctxroute trust`: run a judge, choose where state goes, and have outside files read.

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

#[derive(Debug)]
pub struct Trust {
    project: Project,
    file: PathBuf,
    /// Read when the first wish comes up, which in most projects is never.
    granted: OnceLock<(PathBuf, Grants)>,
    /// While `ctxroute trust` looks, every wish is noted here and granted.
    survey: Option<Mutex<BTreeSet<Permission>>>,
}

impl Trust {
    pub fn new(dirs: &UserDirs, project: &Project) -> Self {
        Self { project: project.clone(), file: trust::file(&dirs.state), granted: OnceLock::new(), survey: None }
    }

    pub fn surveying(self) -> Self {
        Self { survey: Some(Mutex::default()), ..self }
    }

    /// What a survey has noted.
    pub fn permissions(&self) -> BTreeSet<Permission> {
        self.survey.as_ref().and_then(|permissions| Some(permissions.lock().ok()?.clone())).unwrap_or_default()
    }

    /// Changes whenever a verdict may. `None` in a survey, whose verdicts must not be kept.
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
        // A record that cannot be read grants nothing, and `ctxroute trust` then says why.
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

    /// Checks a file or folder that the project would have read.
    pub fn check_path(&self, path: &Path) -> Result<(), Box<Problem>> {
        let Some(outside) = platform::real(path).ok().filter(|real| !real.starts_with(&self.project.real_top)) else {
            return Ok(());
        };
        self.check(&Permission::Read(outside)).map_err(|refusal| Problem::new(path, "", refusal).into())
    }
}
