//! Docs and configs that are held in memory, and loaded by the same steps as those on disk.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::config::Settings;
use crate::config::layer::ConfigLayer;
use crate::facts::tree::{PROJECT, TOP};
use crate::lang::Problem;
use crate::lang::document::Document;
use crate::lang::format::Format;
use crate::lang::key::DocKind;
use crate::platform::Env;
use crate::platform::disk::RealDisk;
use crate::rules::needles::may_fire;
use crate::rules::{Body, Catalog, DocQuery};
use crate::text::decode;
use crate::workspace::assemble::{DocSource, assemble};
use crate::workspace::doc_folder::DocFolder;
use crate::workspace::index::{Compiled, Index};
use crate::workspace::project::Project;
use crate::workspace::roots::RootFolders;
use crate::workspace::skill::{self, Registered};
use crate::workspace::trust::Trust;
use crate::workspace::user_dirs::UserDirs;
use crate::workspace::{FILE_NAMES, Workspace};

/// The docs and configs of the user's root and the project's.
pub struct Rules {
    workspace: Workspace,
    roots: Vec<RootFolders>,
    files: Files,
    /// The format and the needles of each doc. Two queries load the same docs if they agree on all of these.
    needles: Vec<(Format, String)>,
    /// A catalog for each set of answers that a query gives on `needles`. Reusing it decodes each header only once.
    catalogs: RefCell<HashMap<Vec<[bool; 3]>, Rc<Catalog>>>,
    /// The problems of the docs and configs, as the user would be told them.
    pub problems: Vec<String>,
}

/// The texts by their paths, and the encoded index of each folder that has docs.
#[derive(Default)]
struct Files {
    texts: Vec<(PathBuf, String)>,
    indexes: Vec<(PathBuf, Vec<u8>)>,
}

impl Rules {
    /// Compiles the docs and configs among `files`, which are pairs of a scenario's path and the file's text.
    pub fn compile(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let texts = files.iter().map(|(path, text)| (Path::new(TOP).join(path.as_ref()), text.as_ref().to_owned()));
        let mut files = Files { texts: texts.collect(), ..Files::default() };
        let (mut problems, mut needles) = (Vec::new(), Vec::new());
        let workspace = workspace(|root| {
            let found = FILE_NAMES.iter().find_map(|name| Some((root.join(name), files.text(&root.join(name))?)));
            found.map(|(path, text)| ConfigLayer::parse(&path, text.to_owned(), &mut problems)).unwrap_or_default()
        });
        let roots = workspace.roots(&DocQuery::without_packages(), &mut problems);
        for folder in roots.iter().flat_map(|it| &it.doc_folders) {
            let compiled = files.compile(folder);
            let index = Index { trust: 0, entries: compiled.iter().map(|(name, doc)| doc.entry(name, 0)).collect() };
            problems.extend(index.entries.iter().flat_map(|entry| entry.problems()));
            needles.extend(index.entries.iter().map(|entry| (folder.format, entry.needles.to_owned())));
            files.indexes.extend((!compiled.is_empty()).then(|| (folder.folder.clone(), index.encode(0))));
        }
        let skills = skill::registered(&workspace, &roots);
        needles.extend(skills.iter().map(|skill| (Format::Own(DocKind::Routed), skill.needles())));
        let problems = problems.iter().map(ToString::to_string).collect();
        Self { workspace, roots, files, needles, catalogs: RefCell::default(), problems }
    }

    pub(super) fn configs(&self) -> [Option<&Settings>; 2] {
        self.workspace.hints(None).configs
    }

    pub(crate) fn load(&self, query: &DocQuery<'_>) -> Rc<Catalog> {
        let answers = |(format, needles): &(_, String)| {
            [query.takes(*format), may_fire(needles, query.haystack()), query.takes_watching()]
        };
        let assembled = || {
            let mut catalog = assemble(&self.workspace, &self.roots, query, &self.files, Vec::new());
            for doc in &mut catalog.docs {
                if let Body::File(path) = &doc.body {
                    doc.body = Body::Text(self.files.body(path).unwrap_or_default());
                }
            }
            Rc::new(catalog)
        };
        self.catalogs.borrow_mut().entry(self.needles.iter().map(answers).collect()).or_insert_with(assembled).clone()
    }
}

impl Files {
    fn text(&self, path: &Path) -> Option<&str> {
        self.texts.iter().find(|(known, _)| known == path).map(|(_, text)| text.as_str())
    }

    fn body(&self, path: &Path) -> Option<String> {
        Some(Document::split(&decode(self.text(path)?.as_bytes()).0).body.to_owned())
    }

    /// The docs of one folder, each with its name there.
    fn compile(&self, folder: &DocFolder) -> Vec<(String, Compiled)> {
        let compile = |(path, text): &(PathBuf, String)| {
            let inside = path.strip_prefix(&folder.folder).ok()?;
            let name = inside.to_str().filter(|_| folder.skips.iter().all(|skip| !inside.starts_with(skip)))?;
            Some((name.to_owned(), Compiled::of_doc(path, name, text.as_bytes(), folder.format)))
        };
        self.texts.iter().filter_map(compile).collect()
    }
}

impl DocSource for Files {
    fn with_index(
        &self,
        folder: &DocFolder,
        _: Option<&str>,
        catalog: &mut Catalog,
        take: impl FnOnce(&Index<'_>, &mut Catalog),
    ) {
        if let Some((_, bytes)) = self.indexes.iter().find(|(path, _)| *path == folder.folder) {
            take(&Index::decode(bytes, 0).unwrap_or_default(), catalog);
        }
    }

    fn skill_body(&self, skill: &Registered, _: &mut Vec<Problem>) -> Option<String> {
        skill.files.iter().find_map(|(path, _)| self.body(path))
    }
}

/// A workspace at [`PROJECT`], whose configs are those that `layer_of` gives for each root.
fn workspace(mut layer_of: impl FnMut(&Path) -> ConfigLayer) -> Workspace {
    let home = Path::new(TOP).join("home");
    let env = Arc::new(Env { config_dir: home.join(".config"), home: home.clone(), ..Env::default() });
    let dirs = UserDirs::new(&env, None);
    let project = Project { top: PROJECT.into(), real_top: PROJECT.into(), in_git: false };
    let root = project.top.join(crate::workspace::project::ROOT_NAME);
    let (user_layer, project_layer) = (layer_of(&dirs.root), layer_of(&root));
    let (trust, merged) = (Arc::new(Trust::new(&dirs, &project)), user_layer.merged(&project_layer));
    let disk = RealDisk { home };
    let (users, (user_stack, project_stack, problems)) = (user_layer.clone(), Default::default());
    Workspace {
        env,
        dirs,
        disk,
        project,
        trust,
        root,
        user_layer,
        project_layer,
        user_stack,
        project_stack,
        users,
        merged,
        problems,
        kept: None,
    }
}
