//! The project of an event, and the config in force there.

mod body;
mod config_files;
pub mod doc_folder;
mod ignored;
pub mod index;
pub mod index_cache;
pub mod load;
pub mod packages;
pub mod project;
pub mod skill;
pub mod trust;
pub mod user_dirs;

pub use body::read_body;
pub use config_files::FILE_NAMES;

use std::path::{Path, PathBuf};

use project::{Project, ROOT_NAME};
use trust::Trust;
use user_dirs::Places;

use crate::config::Config;
use crate::config::layer::Layer;
use crate::lang::Problem;
use crate::platform::disk::RealDisk;
use crate::rules::Wanted;

#[derive(Debug)]
pub struct Workspace {
    pub places: Places,
    pub disk: RealDisk,
    pub project: Project,
    pub trust: Trust,
    /// The project's root.
    pub root: PathBuf,
    pub user_layer: Layer,
    pub project_layer: Layer,
    /// The project's over the user's.
    pub merged: Layer,
    /// What is wrong with those files.
    pub problems: Vec<Problem>,
}

impl Workspace {
    pub fn open(places: Places, project: Project) -> Self {
        let root = project.top.join(ROOT_NAME);
        Self::with_root(places, project, root)
    }

    /// With another folder in the place of the project's root.
    pub fn with_root(places: Places, project: Project, root: PathBuf) -> Self {
        Self::new(Trust::new(&places, &project), places, project, root)
    }

    /// All that the project and its packages would need trust for.
    pub fn wishes(places: Places, project: Project) -> std::collections::BTreeSet<String> {
        let root = project.top.join(ROOT_NAME);
        let workspace = Self::new(Trust::new(&places, &project).surveying(), places, project, root);
        workspace.load(&Wanted::ALL);
        workspace.trust.wishes()
    }

    /// A root that the user has named needs no trust.
    pub fn trust_for(&self, root: &Path) -> Option<&Trust> {
        root.ends_with(ROOT_NAME).then_some(&self.trust)
    }

    fn new(trust: Trust, places: Places, project: Project, root: PathBuf) -> Self {
        let mut problems = Vec::new();
        let user_layer = match &places.config_file {
            Some(file) => Layer::read(file, None, &mut problems),
            None => Layer::of_root(&places.root, None, &mut problems),
        };
        let project_layer = Layer::of_root(&root, root.ends_with(ROOT_NAME).then_some(&trust), &mut problems);
        Self {
            merged: user_layer.merged(&project_layer),
            disk: RealDisk { home: places.home.clone() },
            places,
            project,
            trust,
            root,
            user_layer,
            project_layer,
            problems,
        }
    }

    /// The home folder's settings are those of every project.
    pub fn is_at_home(&self) -> bool {
        self.project.real_top == crate::platform::disk::resolve(&self.places.home)
    }

    pub fn config(&self) -> &Config {
        &self.merged.config
    }

    pub fn state_dir(&self) -> &Path {
        let configured = self.config().state_dir.as_ref().map(|folder| &folder.0);
        self.places.forced_state.as_ref().or(configured).unwrap_or(&self.places.state)
    }
}
