//! Applies the fixes that findings carry, and changes no other byte.

use std::collections::BTreeMap;

use anyhow::Context;
use anyhow::Result;

use crate::lang::Problem;

/// Returns how many were applied. A file that is not UTF-8 is left alone.
pub fn apply(found: &[Problem]) -> Result<usize> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for problem in found.iter().filter(|problem| problem.diagnostic.fix.is_some()) {
        by_file.entry(problem.path()).or_default().push(problem);
    }
    let mut applied = 0;
    for (path, problems) in by_file {
        let Ok(mut text) = std::fs::read_to_string(path) else { continue };
        // From the end, so that no fix moves the place of another.
        let count = problems.iter().rev().filter(|problem| apply_one(&mut text, problem).is_some()).count();
        if count > 0 {
            crate::platform::put(path, Some(&text)).with_context(|| format!("cannot write {}", path.display()))?;
        }
        applied += count;
    }
    Ok(applied)
}

/// Lines and columns hold in the file as it is saved, where offsets may not.
fn apply_one(text: &mut String, problem: &Problem) -> Option<()> {
    let (old, new) = problem.diagnostic.fix.as_deref()?;
    let line_start: usize = text.split_inclusive('\n').take(problem.position().0 - 1).map(str::len).sum();
    let start = line_start + text[line_start..].char_indices().nth(problem.position().1 - 1)?.0;
    let start = start + usize::from(text[start..].starts_with(['"', '\'']));
    text[start..].starts_with(old).then(|| text.replace_range(start..start + old.len(), new))
}
