//! Checks that each file which a release has stored, kept in `corpus/stored/`, still opens with nothing lost.

use std::path::Path;
use std::path::PathBuf;

use serde_json::Value as Json;

use crate::config::Config;
use crate::config::permission::Permission;
use crate::engine::State;
use crate::engine::handoff::brief::Brief;
use crate::install::plan::Record;
use crate::store::journal::Journal;
use crate::store::trust::Grants;
use crate::store::versioned;
use crate::store::versioned::Versioned;
use crate::store::windows::Windows;

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/stored/v1").join(name)
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let files: Vec<_> = released(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files
}

fn json_in(file: &Path) -> Json {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

/// Fails unless every value of `old` is in the same place in `new`. Descriptions in a schema may be reworded.
fn assert_kept(old: &Json, new: &Json, path: &str) {
    match old {
        Json::Object(map) => {
            assert!(new.is_object(), "{path} is lost");
            let kept = map.iter().filter(|(key, value)| !(*key == "description" && value.is_string()));
            kept.for_each(|(key, value)| assert_kept(value, &new[key], &format!("{path}/{key}")));
        }
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| assert_kept(item, &new[at], &format!("{path}/{at}")))
        }
        _ => assert_eq!(old, new, "at {path}"),
    }
}

fn assert_opens_whole<T: Versioned>(file: &Path) {
    let read: T = versioned::read(file).unwrap();
    assert_kept(&json_in(file)["data"], &serde_json::to_value(read).unwrap(), &file.to_string_lossy());
}

#[test]
fn each_versioned_file_opens_whole() {
    files_in("sessions").iter().for_each(|file| assert_opens_whole::<State>(file));
    files_in("briefs").iter().for_each(|file| assert_opens_whole::<Brief>(file));
    assert_opens_whole::<Grants>(&released("trust.json"));
    assert_opens_whole::<Record>(&released("installs.json"));
    assert_opens_whole::<Windows>(&released("windows.json"));
}

#[test]
fn the_journal_opens_whole() {
    let entries = Journal::new(&released(""), &Default::default()).recent();
    let lines: String = entries.iter().map(|entry| serde_json::to_string(entry).unwrap() + "\n").collect();
    assert_eq!(lines, std::fs::read_to_string(released("journal.jsonl")).unwrap());
}

#[test]
fn what_was_trusted_is_still_allowed() {
    let grants: Grants = versioned::read(&released("trust.json")).unwrap();
    let config =
        "{stateDir: /srv/home/.local/state/ctxroute, wrapUp: {judges: {notes: {command: [test, -e, NOTES.md]}}}}";
    let config: Config = serde_yaml::from_str(config).unwrap();
    let asked = config
        .into_settings()
        .permissions()
        .into_iter()
        .map(|(_, permission)| permission)
        .chain([Permission::Read("/srv/home/outside.md".into())]);
    assert_eq!(asked.filter(|permission| grants.allows(Path::new("/srv/shop"), permission)).count(), 3);
}

#[test]
fn the_schema_keeps_every_type_and_key() {
    assert_kept(&json_in(&released("schema.json")), schemars::schema_for!(Config).as_value(), "");
}
