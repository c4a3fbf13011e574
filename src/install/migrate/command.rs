//! Parses another tool's hook command. It may be written for Windows, so a backslash is usually part of a path.

use std::path::Path;
use std::path::PathBuf;

use crate::workspace::Workspace;

/// Splits a command line into simple commands, and each of those into words without their quotes.
pub fn split(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word, mut quote) = (Vec::new(), Vec::new(), String::new(), None);
    let mut chars = line.chars().peekable();
    loop {
        match (chars.next(), quote) {
            (Some('\\'), None | Some('"')) => word.push(chars.next_if(|next| " \"'$".contains(*next)).unwrap_or('\\')),
            (Some(c), Some(open)) if c == open => quote = None,
            (Some(c @ ('"' | '\'')), None) => quote = Some(c),
            (Some(c), _) if quote.is_some() || !" \t\r\n;&|".contains(c) || (c == '&' && word.ends_with('>')) => {
                word.push(c)
            }
            (end, _) => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                if !matches!(end, Some(' ' | '\t')) && !words.is_empty() {
                    commands.push(std::mem::take(&mut words));
                }
                if end.is_none() {
                    return commands;
                }
            }
        }
    }
}

/// Resolves `word` as a path from `folder`, expanding a leading `~` or variable. An unset variable stays as written.
pub fn path(word: &str, folder: &Path, workspace: &Workspace) -> PathBuf {
    let word = word.replace('\\', "/");
    let (first, rest) = word.split_once('/').unwrap_or((&word, ""));
    let name = first.trim_matches(['$', '{', '}', '%']).trim_start_matches("env:");
    let base = match name {
        "~" => Some(workspace.env.home.clone()),
        _ if name == first => None,
        "HOME" | "USERPROFILE" => Some(workspace.env.home.clone()),
        _ if name.ends_with("_PROJECT_DIR") => Some(workspace.project.top.clone()),
        _ => workspace.env.path(name),
    };
    match base {
        Some(base) => base.join(rest),
        None if name != first || first.ends_with(':') => word.into(),
        None => folder.join(word),
    }
    .components()
    .collect()
}
