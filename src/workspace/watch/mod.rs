//! Looks at the watched files before and after a call, to find what the call has changed.

mod head;
mod listing;
mod scan;

use listing::{Listing, Wanted};

use super::Workspace;
use crate::engine::Look;
use crate::facts::touched::Touch;
use crate::lang::{Code, Problem};
use crate::limits::WATCHED_NAMES;
use crate::os_path::{native, slashed};
use crate::rules::watch::Watch;
use crate::store::listings::{Listings, Saved};
use crate::text::{excerpt, hash};

/// What to do about a doc that has more files watched than the limit allows.
pub const NARROWING: &str = "anchor its globs in a folder, as in `db/**/*.sql`, or give it `watch: false`";

pub fn past_the_limit() -> String {
    format!("looking for its files takes more than the limit of {WATCHED_NAMES} names, so only some are watched")
}

/// The watches within the project, in a form that can be stored.
fn wanted(workspace: &Workspace, watches: &[Watch<'_>]) -> Vec<Wanted> {
    let one = |watch: &Watch<'_>| {
        let (label, base) = (watch.label.to_owned(), slashed(workspace.project.inside(watch.base)?));
        Some(Wanted { label, base, globs: watch.globs.iter().map(|glob| glob.written.clone()).collect() })
    };
    watches.iter().filter_map(one).collect()
}

fn decode(saved: Option<&Saved>) -> Option<Listing<'_>> {
    postcard::from_bytes(saved?.bytes()).ok()
}

fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap_or_default()
}

/// Brings the stored listing of the watched files up to date. `None` if it cannot be stored.
pub fn look(workspace: &Workspace, watches: &[Watch<'_>], problems: &mut Vec<Problem>) -> Option<Look> {
    let (top, wanted) = (&workspace.project.real_top, wanted(workspace, watches));
    let key = hash(encode(&(top.to_string_lossy(), &wanted)));
    let listings = Listings::new(workspace.state_dir(), key);
    let saved = listings.latest();
    let known = decode(saved.as_ref()).unwrap_or(Listing { wanted, ..Listing::default() });
    let fresh = (!known.is_current(top)).then(|| scan::scan(workspace, &known, true));
    for label in &fresh.as_ref().unwrap_or(&known).cut_short {
        let message = format!("{}: {} ({NARROWING})", excerpt(label, 200), past_the_limit());
        problems.push(Problem::without_place(Code::OverLimit, message).of_guard(true));
    }
    let id = match fresh.map(|fresh| listings.save(&encode(&fresh))) {
        None => saved?.id(),
        Some(stored) => stored.map_err(|error| problems.push(failure(&format!("cannot be stored: {error}")))).ok()?,
    };
    let (head_log, merging) = head::position(&workspace.project);
    Some(Look { listing: (key, id), head_log, merging })
}

/// The changes to the watched files since a look, without those that have come from moving git's `HEAD`.
pub fn changes_since(workspace: &Workspace, look: &Look, problems: &mut Vec<Problem>) -> Vec<Touch> {
    let (project, listings) = (&workspace.project, Listings::new(workspace.state_dir(), look.listing.0));
    let saved = listings.with_id(look.listing.1);
    let Some(before) = decode(saved.as_ref()) else {
        problems.push(failure("from before a call is gone"));
        return Vec::new();
    };
    if before.is_current(&project.real_top) {
        return Vec::new();
    }
    let after = scan::scan(workspace, &before, true);
    // An error is ignored here. The look before the next call meets it again, and reports it.
    listings.save(&encode(&after)).ok();
    let mut changes = after.changes_since(&before);
    if let Err(why) = head::drop_moved(workspace, look, &mut changes) {
        problems.push(failure(&format!("cannot be set against the moves of git's `HEAD`: {}", excerpt(&why, 200))));
        return Vec::new();
    }
    let spellings = |name| project.tops().map(|top| top.join(native(name))).collect();
    changes.into_iter().map(|(name, access)| Touch::new(spellings(name), access, false)).collect()
}

/// The labels of the docs whose files the limit would keep a look from seeing all of.
pub fn cut_short(workspace: &Workspace, watches: &[Watch<'_>]) -> Vec<String> {
    scan::scan(workspace, &Listing { wanted: wanted(workspace, watches), ..Listing::default() }, false).cut_short
}

fn failure(what: &str) -> Problem {
    let message = format!("the list of watched files {what}, so what a call changes may go unreported");
    Problem::without_place(Code::BadState, message).of_guard(true)
}
