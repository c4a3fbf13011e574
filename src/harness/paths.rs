//! Turns the path that a model gives a file tool into the file that its harness opens, where the two differ.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value as Json;

use crate::event::Call;
use crate::os_path::slashed;

/// How many folders are searched for a name. Gemini CLI gives up after 50, but may skip some that count here.
const SEARCHED_FOLDERS: usize = 200;

/// Replaces each `file_path` of a call, at any depth, by the paths that `resolve` gives for it.
pub fn rewrite(call: &mut Call, resolve: &dyn Fn(&str) -> Vec<String>) {
    fn walk(json: &mut Json, is_path: bool, resolve: &dyn Fn(&str) -> Vec<String>) {
        match json {
            Json::String(path) if is_path => {
                *json = <[_; 1]>::try_from(resolve(path)).map_or_else(Json::from, |[only]| only.into());
            }
            Json::Array(items) => items.iter_mut().for_each(|item| walk(item, is_path, resolve)),
            Json::Object(map) => map.iter_mut().for_each(|(key, value)| walk(value, key == "file_path", resolve)),
            _ => {}
        }
    }
    walk(&mut call.input, false, resolve);
    call.deleted = call.deleted.iter().flat_map(|path| resolve(path)).collect();
}

/// The path without a leading `@`, unless its first part really has one.
pub fn without_at<'p>(path: &'p str, cwd: &Path) -> &'p str {
    let is_real = || cwd.join(path.split('/').next().unwrap_or(path)).exists();
    path.strip_prefix('@').filter(|rest| !rest.is_empty() && !is_real()).unwrap_or(path)
}

pub fn percent_decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8().map_or_else(|_| path.to_owned(), Into::into)
}

/// The path that Pi or Oh-My-Pi means: it may be a `file://` address, follow an `@`, or have odd kinds of space.
pub fn of_pi(path: &str, cwd: &Path) -> String {
    let path = without_at(path, cwd);
    let address = path.get(..7).filter(|scheme| scheme.eq_ignore_ascii_case("file://"));
    let path = address.map_or_else(|| path.to_owned(), |_| percent_decoded(path[7..].trim_start_matches("localhost")));
    let is_odd_space = |c: char| c.is_whitespace() && !c.is_ascii();
    if path.contains(is_odd_space) && !cwd.join(&path).exists() { path.replace(is_odd_space, " ") } else { path }
}

/// The files near the top of `cwd` whose path ends in `name`, if there is no such file in `cwd` itself. Otherwise, and
/// if none is found, `name` alone.
pub fn searched(name: &str, cwd: &Path) -> Vec<String> {
    let (mut found, mut folders) =
        (Vec::new(), VecDeque::from_iter((!cwd.join(name).exists()).then(|| cwd.to_owned())));
    let is_searched = Path::new(name).is_relative();
    for _ in (0..SEARCHED_FOLDERS).filter(|_| is_searched) {
        let Some(folder): Option<PathBuf> = folders.pop_front() else { break };
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.hidden(false).ignore(false).max_depth(Some(1)).sort_by_file_name(Ord::cmp);
        for entry in walk.build().flatten().filter(|entry| entry.depth() == 1 && entry.file_name() != ".git") {
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                folders.push_back(entry.into_path());
            } else if Some(entry.file_name()) == Path::new(name).file_name() {
                found.extend(Some(slashed(entry.path())).filter(|path| path.ends_with(name)));
            }
        }
    }
    if found.is_empty() { vec![name.to_owned()] } else { found }
}
