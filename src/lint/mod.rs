//! Checks docs, vendor rules and config for mistakes that keep docs from firing as their authors meant.

mod breadth;
mod config;
mod dead;
pub mod fix;
mod history;
pub mod inert;
pub mod render;
mod repository;
mod spelling;
mod witness;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::lang::diagnostic::finding;
use crate::lang::document::Document;
use crate::lang::example::Example;
use crate::lang::format::{Format, read_doc};
use crate::lang::lower::Lowered;
use crate::lang::{Code, Diagnostic, Problem, Span};
use crate::rules::DocQuery;
use crate::simulator::described::DescribedEvent;
use crate::workspace::doc_folder::{DocFolder, Item};
use crate::workspace::roots::RootFolders;
use crate::workspace::{Workspace, misplaced};
use crate::{limits, platform};

/// A doc's file, read in full. Unlike a doc in the catalog it may be invalid, and it keeps the text to point into.
pub struct File<'a> {
    pub doc_folder: &'a DocFolder,
    pub root_folders: &'a RootFolders,
    /// The file's path relative to its doc folder.
    pub name: String,
    pub text: String,
    /// What parsing the text gave: the header if it is valid, the examples and the diagnostics.
    pub lowered: Lowered,
}

impl<'a> File<'a> {
    fn read(root_folders: &'a RootFolders, doc_folder: &'a DocFolder, name: String) -> Result<Self, Box<Problem>> {
        let path = doc_folder.folder.join(&name);
        let bytes = platform::read(&path, limits::DOC_BYTES).map_err(|error| platform::unreadable(&path, &error))?;
        Ok(Self::with_contents(root_folders, doc_folder, name, &bytes))
    }

    /// Parses `bytes` as the doc called `name`, whatever its file on disk holds.
    fn with_contents(root_folders: &'a RootFolders, doc_folder: &'a DocFolder, name: String, bytes: &[u8]) -> Self {
        let (text, lowered) = read_doc(bytes, doc_folder.format);
        Self { doc_folder, root_folders, name, text, lowered }
    }

    pub fn path(&self) -> PathBuf {
        self.doc_folder.folder.join(&self.name)
    }

    /// The name that identifies this doc in the catalog and in messages.
    pub fn label(&self) -> String {
        format!("{}{}", self.doc_folder.label, self.name)
    }

    pub fn body(&self) -> &str {
        Document::split(&self.text).body
    }

    /// The span in the file of a range of bytes in the body.
    pub fn in_body(&self, range: std::ops::Range<usize>) -> Span {
        let start = self.text.trim_end().len() - self.body().len();
        Span::new(start + range.start, start + range.end)
    }

    /// The span for a finding about the whole doc: the `---` that opens its header, if there is one.
    pub fn top(&self) -> Span {
        Document::split(&self.text).fence.unwrap_or_default()
    }

    pub fn problem(&self, diagnostic: Diagnostic) -> Problem {
        Problem::new(&self.path(), &self.text, diagnostic)
    }

    /// Runs the checks that need neither the other docs nor the repository's files.
    fn check(&self, workspace: &Workspace) -> Vec<Problem> {
        let mut found = self.lowered.diagnostics.clone();
        found.extend(spelling::of_body(self));
        let bad_example = |example: &Example| {
            let why = DescribedEvent::of_example(example).err()?;
            Some(Diagnostic::new(Code::BadExample, example.span, format!("the example is not valid: {why}")))
        };
        found.extend(self.lowered.examples.iter().filter_map(bad_example));
        if let Format::Vendor(vendor) = self.doc_folder.format {
            found.extend(spelling::of_vendor_rule(self, vendor));
        }
        if let Some(header) = self.lowered.header.as_ref().filter(|header| !header.silent) {
            found.extend(spelling::of_header(header));
            found.extend(dead::check(self, header));
            found.extend(inert::check(self, header));
            found.extend(breadth::too_large(self, workspace));
        }
        found.into_iter().map(|diagnostic| self.problem(diagnostic)).collect()
    }
}

fn doc_folders(roots: &[RootFolders]) -> impl Iterator<Item = (&RootFolders, &DocFolder)> {
    roots
        .iter()
        .flat_map(|root_folders| root_folders.doc_folders.iter().map(move |doc_folder| (root_folders, doc_folder)))
}

/// Reads every doc of `roots`, sorted by root and label. Whatever cannot be read is added to `problems`.
pub fn files<'a>(roots: &'a [RootFolders], problems: &mut Vec<Problem>) -> Vec<File<'a>> {
    let mut names = Vec::new();
    for (root_folders, doc_folder) in doc_folders(roots) {
        for (name, item) in doc_folder.items() {
            match item {
                Item::Doc => names.push((root_folders, doc_folder, name)),
                Item::Problem(problem) => problems.push(*problem),
                Item::Folder => {}
            }
        }
    }
    names.sort_by(|a, b| (a.1.root, &a.1.label, &a.2).cmp(&(b.1.root, &b.1.label, &b.2)));
    let read: Vec<_> = names
        .into_par_iter()
        .map(|(root_folders, doc_folder, name)| File::read(root_folders, doc_folder, name))
        .collect();
    read.into_iter().filter_map(|file| file.map_err(|problem| problems.push(*problem)).ok()).collect()
}

/// Runs every check. Returns the findings, sorted by file and position, and the number of docs that were read.
pub fn everything(workspace: &Workspace) -> (Vec<Problem>, usize) {
    let mut found = workspace.problems.clone();
    let roots = workspace.roots(&DocQuery::ALL, &mut found);
    found.extend(misplaced::all(workspace, &roots));
    let files = files(&roots, &mut found);
    let samples = breadth::samples(workspace);
    let samples = breadth::Samples::new(&samples, workspace);
    found.par_extend(
        files.par_iter().flat_map_iter(|file| file.check(workspace).into_iter().chain(samples.too_broad(file))),
    );
    found.extend(repository::unmatched_globs(workspace, &files));
    found.extend(repository::unwatched(workspace, &files));
    found.extend(history::all(&files));
    found.extend(repository::duplicates(&files));
    found.extend(roots.iter().flat_map(config::of_layer));
    found.extend(config::skills_without_body(workspace, &roots));
    found.extend(config::servers_without_doc(workspace, &roots, &files));
    found.sort_by(|a, b| a.place.cmp(&b.place));
    found.dedup();
    (found, files.len())
}

/// Checks the docs and config files among `written`, the paths that a call wrote. Checks that need the other docs or
/// the repository's files are left out.
pub fn of_written(workspace: &Workspace, query: &DocQuery<'_>, written: &[&Path]) -> Vec<Problem> {
    let mut found = workspace.problems.clone();
    let roots = workspace.roots(query, &mut found);
    found.extend(
        roots
            .iter()
            .filter(|root_folders| written.contains(&root_folders.layer.path.as_path()))
            .flat_map(config::of_layer),
    );
    found.extend(misplaced::all(workspace, &roots));
    found.retain(|problem| written.contains(&problem.path()));
    for (root_folders, doc_folder) in doc_folders(&roots) {
        for (name, item) in written.iter().filter_map(|path| doc_folder.item_at(path)) {
            match item {
                Item::Doc => found.extend(File::read(root_folders, doc_folder, name).map_or_else(
                    |problem| vec![*problem],
                    |file| [file.check(workspace), history::all(&[file])].concat(),
                )),
                Item::Problem(problem) => found.push(*problem),
                Item::Folder => {}
            }
        }
    }
    found
}
