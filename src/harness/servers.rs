//! The MCP servers that a harness's settings declare, and the names of their tools.

use std::path::{Path, PathBuf};

use super::{Harness, declared};
use crate::event::Event;
use crate::workspace::Workspace;

/// An MCP server, and the place in a harness's settings that declares it.
pub struct Server {
    pub name: String,
    pub file: PathBuf,
    pub line: usize,
}

/// The servers that each of `files` declares under its top-level `key`.
pub fn declared(files: impl IntoIterator<Item = PathBuf>, key: &str) -> Vec<Server> {
    files.into_iter().flat_map(|file| declared_at(&file, &[key])).collect()
}

/// The servers named by the keys of the map at the path `keys` in a JSON or TOML file.
///
/// A file that cannot be read gives none. Reporting that is left to its harness.
pub fn declared_at(file: &Path, keys: &[&str]) -> Vec<Server> {
    let text = declared::text(file).unwrap_or_default();
    let config = declared::parse(file, &text).unwrap_or_default();
    let map = keys.iter().try_fold(&config, |json, key| json.get(key)).and_then(|json| json.as_object());
    let server = |name: &String| {
        let line =
            text.lines().position(|line| line.contains(&format!("\"{name}\"")) || line.contains(&format!(".{name}]")));
        Server { name: name.clone(), file: file.to_owned(), line: line.unwrap_or(0) + 1 }
    };
    map.into_iter().flat_map(|map| map.keys()).map(server).collect()
}

/// A server's name as it stands in the name of a tool, and so of a doc.
pub fn plain_name(server: &str) -> String {
    server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// The name that docs know an MCP tool by.
pub fn tool_name(server: &str, tool: &str) -> String {
    format!("mcp__{}__{tool}", plain_name(server))
}

/// Adds the alias `mcp__SERVER__TOOL` to a call that is named by a prefix, the server, a separator and the tool.
///
/// Both names may hold the separator, so the longest declared server that fits is taken. If none fits, `guess` splits
/// the name into server and tool.
pub fn name_server(
    harness: &dyn Harness,
    event: &mut Event,
    workspace: &Workspace,
    (prefix, separator): (&str, char),
    guess: fn(&str) -> Option<(&str, &str)>,
) {
    let Some(call) = event.kind.call_mut() else { return };
    let is_built_in = harness.profile().tools.find(&call.tool).is_some();
    let Some(name) = call.tool.strip_prefix(prefix).filter(|name| !is_built_in && name.contains(separator)) else {
        return;
    };
    let loose = |name: &str| plain_name(name).replace('-', "_").to_ascii_lowercase();
    let servers = harness.mcp_servers(workspace);
    let splits = name.rmatch_indices(separator).map(|(at, _)| (&name[..at], &name[at + 1..]));
    let mut known = splits.filter_map(|(start, tool)| {
        Some((servers.iter().find(|server| loose(&server.name) == loose(start))?.name.as_str(), tool))
    });
    let alias = known.next().or_else(|| guess(name)).map(|(server, tool)| tool_name(server, tool));
    call.aliases.extend(alias);
}
