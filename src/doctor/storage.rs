//! Checks that the hook can write to its state and cache folders, and that the trust file, the token and the briefs can be read.

use std::io::Write;
use std::path::Path;

use super::{Code, Finding, on_path};
use crate::platform;
use crate::store::briefs::Briefs;
use crate::store::server::ServerFiles;
use crate::store::versioned::ReadError;
use crate::store::{session, trust};
use crate::workspace::Workspace;

pub fn examine(workspace: &Workspace, findings: &mut Vec<Finding>) {
    let folders = [
        (session::folder(workspace.state_dir()), Code::StateUnwritable, "so docs repeat and no stop is held"),
        (workspace.dirs.cache.clone(), Code::CacheUnwritable, "so every call reads all docs anew"),
    ];
    for (folder, code, effect) in folders {
        if let Err(error) = write_in(&folder) {
            let message = format!("{} cannot be written, {effect}: {error}", folder.display());
            findings.push(Finding::new(code, message, remedy(&folder, &error)));
        }
    }
    let grants = trust::file(&workspace.dirs.state);
    findings.extend(trust::read(&grants).err().map(|error| unreadable(&grants, &error)));
    let server = ServerFiles::of(&workspace.dirs.state);
    findings.extend(server.read_token().err().map(|error| unreadable(&server.token_file(), &error)));
    let mut briefs = Vec::new();
    Briefs::new(workspace.state_dir()).all(platform::now().as_secs(), &mut briefs);
    findings.extend(briefs.iter().map(|brief| unreadable(&brief.file, &brief.error)));
}

/// The finding for a state file that cannot be read. Its fix renames the file, so that nothing is lost.
pub fn unreadable(file: &Path, error: &ReadError) -> Finding {
    Finding::new(Code::BadState, format!("{} {error}", file.display()), set_aside(file))
}

fn set_aside(file: &Path) -> String {
    on_path(&on_path("mv", file), &file.with_added_extension("bad"))
}

fn write_in(folder: &Path) -> std::io::Result<()> {
    platform::create_private_dir(folder)?;
    tempfile::tempfile_in(folder)?.write_all(&[0; 4096])
}

/// The fix for a folder that cannot be written, aimed at the nearest part of its path that exists.
fn remedy(folder: &Path, error: &std::io::Error) -> String {
    let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(folder);
    match error.kind() {
        _ if !nearest.is_dir() => set_aside(nearest),
        std::io::ErrorKind::PermissionDenied => on_path("chmod u+rwx", nearest),
        _ => on_path("df -h", nearest),
    }
}
