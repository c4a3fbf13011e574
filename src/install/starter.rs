//! The `.ctxroute/` that a project starts from.

use std::path::Path;

use super::plan::Plan;

const CONFIG: &str = include_str!("../../corpus/starter/config.yaml");
const FIRST_DOC: &str = include_str!("../../corpus/starter/docs/ctxroute-docs.md");

/// Does nothing where the project has a root already.
pub fn plan(plan: &mut Plan, root: &Path) {
    if root.symlink_metadata().is_err() {
        plan.give(root.join("config.yaml"), "the project's config; commit it", CONFIG);
        plan.give(root.join("docs/ctxroute-docs.md"), "a first doc; commit it", FIRST_DOC);
    }
}
