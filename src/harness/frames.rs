//! How often a hook is declared where one output is too small for a doc.

use std::path::Path;

use super::wiring::Scope;
use super::{Harness, Hook, Moment, Profile, declared};
use crate::config::Settings;
use crate::lang::key::DocKind;
use crate::rules::{Doc, DocQuery, Origin};
use crate::workspace::{Workspace, read_body};

const USUAL: Frames = Frames { after_calls: 4, at_start: 16 };
/// Each frame is a process, so more than these are declared only if the config says so.
const MOST: Frames = Frames { after_calls: 32, at_start: 64 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frames {
    after_calls: u64,
    at_start: u64,
}

/// The most text that one step must carry.
#[derive(Default)]
pub struct Load {
    /// The largest doc.
    pub after_calls: usize,
    /// All session docs.
    pub at_start: usize,
}

impl Load {
    /// Of the docs that a scope's wiring is for. Nothing, for a harness without frames.
    pub fn of(profile: &Profile, workspace: &Workspace, scope: Scope) -> Self {
        if !profile.hooks.iter().any(|hook| hook.is_framed) {
            return Self::default();
        }
        let catalog = workspace.load(&DocQuery::ALL);
        let counts = |doc: &&Doc| scope != Scope::Shared || !catalog.roots[doc.root].is_users();
        let (session, others): (Vec<_>, Vec<_>) =
            catalog.docs.iter().filter(counts).partition(|doc| doc.origin == Origin::Doc(DocKind::Session));
        let size = |doc: &Doc| profile.measure.of(&read_body(doc).unwrap_or_default());
        Self {
            after_calls: others.into_iter().map(size).max().unwrap_or(0),
            at_start: session.into_iter().map(size).sum(),
        }
    }

    /// Counts a file that is about to be written, if it is a doc.
    pub fn add_planned(&mut self, path: &Path, text: &str) {
        let is_in =
            |folder| crate::os_path::has_ending(path, &["md"]) && path.ancestors().any(|it| it.ends_with(folder));
        if is_in("docs/session") {
            self.at_start += text.len();
        } else if is_in("docs") {
            self.after_calls = self.after_calls.max(text.len());
        }
    }
}

impl Frames {
    pub fn of(self, at_start: bool) -> u64 {
        if at_start { self.at_start } else { self.after_calls }
    }

    fn each(count: impl Fn(bool) -> u64) -> Self {
        Self { after_calls: count(false), at_start: count(true) }
    }

    /// The config's key, and its value.
    pub fn setting(settings: &Settings, at_start: bool) -> (&'static str, Option<u64>) {
        match at_start {
            true => ("startFrames", settings.start_frames),
            false => ("frames", settings.frames),
        }
    }

    pub fn configured(settings: &Settings) -> Self {
        Self::each(|at_start| Self::setting(settings, at_start).1.unwrap_or(USUAL.of(at_start)))
    }

    /// Those that the config sets, or else enough for the load.
    pub fn sized(profile: &Profile, settings: &Settings, load: &Load) -> Self {
        Self::each(|at_start| {
            let size = if at_start { load.at_start } else { load.after_calls };
            let fits = |frames: &u64| Self::each(|_| *frames).room(profile, settings, at_start) >= size;
            let enough = || (USUAL.of(at_start)..MOST.of(at_start)).find(fits).unwrap_or(MOST.of(at_start));
            Self::setting(settings, at_start).1.unwrap_or_else(enough)
        })
    }

    /// No fewer than `earlier`, unless the config says so.
    pub fn keeping(self, earlier: Self, settings: &Settings) -> Self {
        Self::each(|at_start| {
            Self::setting(settings, at_start).1.unwrap_or(self.of(at_start).max(earlier.of(at_start)))
        })
    }

    /// Those that `init` has declared, or else those that it would for small docs.
    pub fn wired(harness: &dyn Harness, workspace: &Workspace) -> Self {
        Self::among(harness.profile(), &declared::in_force(harness, workspace), workspace.settings())
    }

    /// By the highest frame of each kind, and at least those of the config.
    pub fn among(profile: &Profile, declared: &[declared::Declared], settings: &Settings) -> Self {
        Self::each(|at_start| {
            let is_of_kind = |hook: &Hook| hook.is_framed && hook.is_start() == at_start;
            let frames = declared.iter().filter(|it| profile.hook(&it.event).is_some_and(is_of_kind));
            frames
                .filter_map(declared::Declared::frame)
                .fold(Self::configured(settings).of(at_start), u64::max)
                .min(256)
        })
    }

    /// About how much text reaches the model's next request, from a call or from a start.
    pub fn room(self, profile: &Profile, settings: &Settings, at_start: bool) -> usize {
        let moments: &[_] = if at_start { &[Moment::Start] } else { &[Moment::Before, Moment::After, Moment::Batch] };
        let budget = settings.output_budget;
        let room = |hook: &Hook| hook.room.min(budget) * if hook.is_framed { self.of(at_start) as usize } else { 1 };
        // Labels and the ends of lines take about a twelfth of each output.
        moments.iter().filter_map(|moment| profile.at(*moment)).map(room).sum::<usize>() * 11 / 12
    }
}
