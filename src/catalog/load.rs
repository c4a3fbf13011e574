//! Gathers the roots, shelves and skills of a workspace into a catalog.

use std::path::{Path, PathBuf};

use super::config::Config;
use super::project::ROOT_NAME;
use super::shelf::Shelf;
use super::{Catalog, Problem, Root, Workspace, skill};
use crate::event::{self, Event, Facts};
use crate::lang::key::Kind;
use crate::lang::rule::Enforce;
use crate::platform::Stamp;

const USER: usize = 0;
const PROJECT: usize = 1;

/// Which docs are needed.
pub struct Wanted {
    kinds: &'static [Kind],
    /// Leaves out the docs that have no needle in it.
    haystack: Option<String>,
}

impl Wanted {
    pub const ALL: Self = Self { kinds: &[Kind::Routed, Kind::Mcp, Kind::Session], haystack: None };

    /// Those that may fire on one event.
    pub fn by(event: &Event, facts: &Facts<'_>) -> Self {
        match event.kind {
            event::Kind::Start => Self { kinds: &[Kind::Session], haystack: None },
            event::Kind::Before(_) | event::Kind::After(..) => {
                let kinds: &[_] = if facts.mcp.is_some() { &[Kind::Routed, Kind::Mcp] } else { &[Kind::Routed] };
                Self { kinds, haystack: Some(facts.haystack()) }
            }
            _ => Self { kinds: &[], haystack: None },
        }
    }
}

/// The three shelves of a root. Its config may move two of them.
fn shelves_of(root: usize, folder: &Path, label: &str, config: &Config, moved: [Option<&PathBuf>; 2]) -> [Shelf; 3] {
    let shelf = |kind, name: &str, moved: Option<&PathBuf>, skips| {
        let folder = moved.cloned().unwrap_or_else(|| folder.join(name));
        Shelf { folder, kind, label: format!("{label}{name}/"), root, skips }
    };
    [
        shelf(Kind::Routed, "docs", None, &["mcp", "session"]),
        shelf(Kind::Mcp, "docs/mcp", moved[0].or(config.docs_dir.as_ref().map(|folder| &folder.0)), &[]),
        shelf(
            Kind::Session,
            "docs/session",
            moved[1].or(config.session_docs_dir.as_ref().map(|folder| &folder.0)),
            &[],
        ),
    ]
}

impl Workspace {
    pub fn shelves(&self) -> Vec<Shelf> {
        let places = &self.places;
        let moved = [places.mcp_docs.as_ref(), places.session_docs.as_ref()];
        let mut shelves = Vec::from(shelves_of(USER, &places.root, "", &self.user_layer.config, moved));
        shelves.extend(shelves_of(
            PROJECT,
            &self.root,
            &format!("{ROOT_NAME}/"),
            &self.project_layer.config,
            [None, None],
        ));
        // People link or point the old folder at the new one, and its docs must not come twice.
        let legacy = Stamp::of(&places.legacy_docs);
        if legacy.is_none()
            || !shelves.iter().any(|shelf| shelf.kind == Kind::Routed && Stamp::of(&shelf.folder) == legacy)
        {
            let label = ".claude/hooks/docs/".to_owned();
            shelves.push(Shelf {
                folder: places.legacy_docs.clone(),
                kind: Kind::Routed,
                label,
                root: USER,
                skips: &[],
            });
        }
        shelves
    }

    /// Returns what loaded together with the problems, those of the config first.
    pub fn load(&self, wanted: &Wanted) -> (Catalog, Vec<Problem>) {
        let root = Root { config: self.merged.config.clone(), own_config: None };
        let user = Root { own_config: Some(self.user_layer.config.clone()), ..root.clone() };
        let mut catalog = Catalog { roots: vec![user, root], docs: Vec::new() };
        let mut problems = self.problems.clone();
        if wanted.kinds.is_empty() {
            return (catalog, problems);
        }
        let widened = self.config().widens_match() || self.user_layer.config.widens_match();
        let haystack = wanted.haystack.as_deref().filter(|_| !widened);
        // An index holds the IR as this very build lays it out.
        let key = std::env::current_exe().ok().and_then(|program| Stamp::of(&program)).map_or(0, |stamp| stamp.hash);
        for shelf in self.shelves().iter().filter(|shelf| wanted.kinds.contains(&shelf.kind)) {
            shelf.load(&self.places.cache, key, haystack, &mut catalog.docs, &mut problems);
        }
        if wanted.kinds.contains(&Kind::Routed) {
            self.load_skills(haystack, &mut catalog, &mut problems);
        }
        (catalog, problems)
    }

    fn load_skills(&self, haystack: Option<&str>, catalog: &mut Catalog, problems: &mut Vec<Problem>) {
        let own = &self.user_layer.config;
        for (place, (name, merged)) in self.config().skills.iter().enumerate() {
            let users = own.skills.get(name);
            // A skill that the user enforces keeps the user's entry and the user's text.
            let guard = users.filter(|skill| {
                skill.enforce.or(own.defaults.skill.enforce).is_some_and(|enforce| enforce.0 != Enforce::Off)
            });
            let skill = guard.unwrap_or(merged);
            if haystack
                .zip(skill.header().needles())
                .is_some_and(|(haystack, needles)| !needles.iter().any(|needle| haystack.contains(needle)))
            {
                continue;
            }
            let top = self.project.top.join(".claude");
            let mut files = [
                skill::files(&top.join("commands"), &top.join("skills"), name),
                skill::files(&self.places.skills, &self.places.home.join(".claude/skills"), name),
            ];
            files.rotate_left(usize::from(guard.is_some()));
            let body = skill::body(files.into_iter().flatten(), problems);
            catalog.docs.push(skill::doc(if users.is_some() { USER } else { PROJECT }, place, "", name, skill, body));
        }
    }
}
