//! The MCP servers that a harness's config declares.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::{limits, platform, text};

pub struct Server {
    pub name: String,
    pub file: PathBuf,
    pub line: usize,
}

/// The keys of the maps at `places` in a JSON or TOML file. A file that cannot be read is its harness's to report.
pub fn declared(file: &Path, places: &[&[&str]]) -> Vec<Server> {
    let (text, _) = text::decode(&platform::read(file, limits::PAYLOAD_BYTES).unwrap_or_default());
    let is_toml = file.extension().is_some_and(|ending| ending == "toml");
    let config: Json = if is_toml {
        toml::from_str(&text).unwrap_or_default()
    } else {
        serde_json::from_str(&text).unwrap_or_default()
    };
    let maps = places.iter().filter_map(|keys| keys.iter().try_fold(&config, |json, key| json.get(key))?.as_object());
    let server = |name: &String| {
        let line =
            text.lines().position(|line| line.contains(&format!("\"{name}\"")) || line.contains(&format!(".{name}]")));
        Server { name: name.clone(), file: file.to_owned(), line: line.unwrap_or(0) + 1 }
    };
    maps.flat_map(|map| map.keys()).map(server).collect()
}
