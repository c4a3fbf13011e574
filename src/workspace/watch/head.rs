//! Tells which changes have come from moving git's `HEAD`: from a switch, a merge, a pull or a rebase.

use std::collections::HashSet;
use std::io::{Read, Seek, SeekFrom};

use crate::engine::Look;
use crate::lang::paths::Access;
use crate::platform::{self, git};
use crate::workspace::Workspace;
use crate::workspace::project::Project;

/// How the log of `HEAD` starts its messages for the moves that bring in the work of others. A commit or a reset does
/// not, so what a call changes and then commits or resets is still put down to it.
const MOVES: [&str; 5] = ["checkout", "commit (merge)", "merge", "pull", "rebase"];
const LOG: &str = "logs/HEAD";

/// The length of the log of `HEAD`, and the commit that an unfinished merge or rebase is bringing in.
pub fn position(project: &Project) -> (u64, Option<String>) {
    let Some(git) = project.git_dir() else { return (0, None) };
    let merging = ["MERGE_HEAD", "REBASE_HEAD"].iter().find_map(|name| platform::read(&git.join(name), 4096).ok());
    let merging = merging.map(|bytes| bytes.into_iter().take_while(u8::is_ascii_hexdigit).map(char::from).collect());
    (git.join(LOG).metadata().map_or(0, |log| log.len()), merging)
}

/// The commits before and after each run of moves that the log has got since it had this length.
fn moves_since(project: &Project, length: u64) -> Option<Vec<[String; 2]>> {
    let (mut log, _) = platform::open(&project.git_dir()?.join(LOG)).ok()?;
    let (mut bytes, mut moves) = (Vec::new(), Vec::<[String; 2]>::new());
    log.seek(SeekFrom::Start(length)).and_then(|_| log.read_to_end(&mut bytes)).ok()?;
    for (entry, message) in String::from_utf8_lossy(&bytes).lines().filter_map(|line| line.split_once('\t')) {
        let mut commits =
            entry.split(' ').filter(|it| it.len() >= 40 && it.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let is_move = MOVES.iter().any(|start| message.starts_with(start));
        match (commits.next().zip(commits.next()).filter(|_| is_move), moves.last_mut()) {
            (Some((old, new)), Some([_, end])) if end == old => *end = new.into(),
            (Some((old, new)), _) => moves.push([old.into(), new.into()]),
            (None, _) => {}
        }
    }
    // A branch without a commit is logged as zeros, which git cannot compare.
    moves.retain(|[old, new]| old != new && [old, new].iter().all(|it| it.bytes().any(|byte| byte != b'0')));
    Some(moves)
}

/// Takes the files that git has changed since the look out of `changes`. An error says why git could not tell.
pub fn drop_moved(workspace: &Workspace, look: &Look, changes: &mut Vec<(&str, Access)>) -> Result<(), String> {
    if changes.is_empty() {
        return Ok(());
    }
    let project = &workspace.project;
    let differing = |commits: &[&str]| -> Result<HashSet<String>, String> {
        let args = [&["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z"], commits, &["--"]].concat();
        let names = git::output(&workspace.env, &project.top, &args, git::PATIENCE)?;
        Ok(names.split_terminator('\0').map(str::to_owned).collect())
    };
    let mut moved = HashSet::new();
    let moves = moves_since(project, look.head_log).unwrap_or_default();
    for [old, new] in &moves {
        moved.extend(differing(&[old, new])?);
    }
    if let Some([_, end]) = moves.last() {
        // A file that is not as the last move has left it was changed by more than that.
        moved = &moved - &differing(&[end])?;
    }
    let merging = [look.merging.clone(), position(project).1];
    for commit in merging.iter().flatten().filter(|_| merging[0] != merging[1]) {
        moved.extend(differing(&[&format!("HEAD...{commit}")])?);
    }
    changes.retain(|(name, _)| !moved.contains(*name));
    Ok(())
}
