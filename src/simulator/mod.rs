//! Runs events through the engine as the hook does, over a workspace's real docs, and writes nothing.

pub mod assumed_world;
pub mod described;
pub mod memory_host;
pub mod overlay_disk;
mod zone;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use assumed_world::AssumedWorld;
use described::{CheckResult, DescribedEvent};
use memory_host::{Assumptions, CheckRunner, ContinuityReader, drive_in_memory};

use crate::engine::judges::{JudgeResult, JudgeRun};
use crate::engine::{Decided, State};
use crate::event::usage::Usage;
use crate::event::{Event, EventKind, ModelReply};
use crate::facts::Facts;
use crate::facts::disk::Disk;
use crate::harness::{self, Harness, instructions, skills};
use crate::platform;
use crate::rules::evidence::Trigger;
use crate::rules::{Catalog, DocQuery};
use crate::workspace::Workspace;
use crate::workspace::world::RealWorld;

/// The docs that events can see, by the id of their harness, the folder that it was started in, and a set of paths.
type Catalogs = RefCell<HashMap<(&'static str, PathBuf, BTreeSet<PathBuf>), Rc<Catalog>>>;

/// Simulates events in one workspace. It loads each set of docs once.
pub struct Simulator<'w> {
    workspace: &'w Workspace,
    /// Where the docs are read from. It is `workspace`, or a copy of its project as that was at another commit.
    docs: &'w Workspace,
    categories: Vec<String>,
    by_packages: Catalogs,
    /// The same catalogs by an event's own paths, which saves asking the disk for their packages again.
    by_paths: Catalogs,
}

/// An event to simulate, and the world that it takes place in.
#[derive(Clone, Copy)]
pub struct Simulation<'a> {
    pub harness: &'a dyn Harness,
    pub event: &'a Event,
    pub disk: &'a dyn Disk,
    /// What the harness reports of the context.
    pub usage: Usage,
    pub model_reply: ModelReply,
    pub continuity: Option<&'a ContinuityReader<'a>>,
    /// What a person has said of the event besides: its zone, its `when`, the text of its file, and its `check`.
    pub described: &'a DescribedEvent,
    /// Gives the result of a check that `described` does not state. Without it, such a check passes.
    pub run_check: Option<&'a CheckRunner<'a>>,
    /// Whether the real branch and environment count, and not only what `described` states of them.
    pub is_live: bool,
    /// The name of the model.
    pub model: Option<&'a str>,
    /// The files that simulated calls have written, and that the disk therefore lacks.
    pub written: &'a [PathBuf],
}

/// What a sequence of described events has left.
#[derive(Default)]
pub struct Played {
    state: State,
    written: Vec<PathBuf>,
}

static NOTHING_DESCRIBED: LazyLock<DescribedEvent> = LazyLock::new(DescribedEvent::default);

impl<'a> Simulation<'a> {
    /// An event in an attended session, of whose usage nothing is reported.
    pub fn new(harness: &'a dyn Harness, event: &'a Event, disk: &'a dyn Disk) -> Self {
        let (usage, described) = (Usage { attended: true, ..Usage::default() }, &*NOTHING_DESCRIBED);
        let (model_reply, continuity, run_check) = (ModelReply::Unknown, None, None);
        let (is_live, model, written) = (false, None, &[][..]);
        Self { harness, event, disk, usage, model_reply, continuity, described, run_check, is_live, model, written }
    }
}

impl<'w> Simulator<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self::with_docs_of(workspace, workspace)
    }

    /// A simulator of events in `workspace`, under the docs and configs of a copy of its project.
    pub fn with_docs_of(workspace: &'w Workspace, docs: &'w Workspace) -> Self {
        Self {
            workspace,
            docs,
            categories: workspace.categories(),
            by_packages: Catalogs::default(),
            by_paths: Catalogs::default(),
        }
    }

    /// Takes an event through the engine, and returns what `inspect` makes of the step that decides it.
    ///
    /// An error says why the context cannot be in the zone that is asked for.
    pub fn run<T>(
        &self,
        simulation: Simulation<'_>,
        state: &mut State,
        inspect: impl FnOnce(&Decided<'_>) -> T,
    ) -> Result<T, String> {
        let Simulation { harness, event, disk, mut usage, model_reply, continuity, described, .. } = simulation;
        let Simulation { run_check, is_live, model, written, .. } = simulation;
        let (capabilities, now) = (harness.profile().for_engine(), platform::now().as_secs());
        let mut real_usage = None;
        if let Some(name) = &described.zone {
            let known = state.zones.get(&event.agent.id).map(|own| own.usage).unwrap_or_default();
            let mut simulated = zone::least_usage(name, self.workspace, &known)?;
            // The engine is about to count the end of this call, so start one call short.
            simulated.calls = simulated.calls.saturating_sub(u64::from(event.kind.ends_call()));
            real_usage = Some(state.replace_usage(&event.agent.id, simulated));
            usage = Usage { attended: usage.attended, ..Usage::default() };
        }
        let is_prompt = matches!(event.kind, EventKind::Prompt(_));
        let taken = is_prompt.then(|| skills::taken_commands(harness.profile(), self.workspace));
        let real = RealWorld::new(&self.workspace.env, harness.profile().id, || model.map(str::to_owned));
        let file = described.file.as_ref().map(|file| crate::os_path::clean(&event.cwd.join(file)));
        let texts = Vec::from_iter(file.zip(described.contains.clone()));
        let world = AssumedWorld { names: &described.when, texts, written, disk, beneath: &real, is_live };
        // A stated branch is the one before the call, which a command of the line may leave.
        let stated = described.when.iter().filter(|name| !name.starts_with("branch:"));
        let categories: Vec<_> = self.categories.iter().chain(stated).cloned().collect();
        let run_check = |run: &JudgeRun| match described.check {
            Some(CheckResult::Fail) => JudgeResult::Fail("It is taken to fail.".into()),
            _ => run_check.map_or(JudgeResult::Pass, |run_check| run_check(run)),
        };
        let assumptions = Assumptions {
            now,
            categories: &categories,
            world: Some(&world),
            run_check: Some(&run_check),
            usage,
            model_reply,
            continuity,
            taken_commands: taken.as_deref(),
            ..Assumptions::default()
        };
        let (mut inspect, mut seen) = (Some(inspect), None);
        let observe = |decided: &Decided<'_>| {
            if let Some(inspect) = inspect.take_if(|_| decided.is_final() && !decided.input.event.is_implied) {
                seen = Some(inspect(decided));
            }
        };
        let load = |facts: &Facts<'_>, query: &DocQuery<'_>| self.load(harness, facts, query);
        let facts = Facts::read(event, disk, self.docs.hints(harness.profile().project_variable));
        drive_in_memory(&facts, capabilities, assumptions, state, load, observe);
        if let Some(mut real_usage) = real_usage {
            real_usage.read(&simulation.usage, &event.kind, now);
            state.replace_usage(&event.agent.id, real_usage);
        }
        seen.ok_or_else(|| "the event was not decided".into())
    }

    /// Takes a described event through the engine as a harness would, and returns what `inspect` makes of it.
    ///
    /// The end of a call comes after its start. A start is followed by a successful end if `goes_on` says so of it.
    pub fn play<T>(
        &self,
        described: &DescribedEvent,
        (harness, base, model_reply): (&dyn Harness, &Path, ModelReply),
        Played { state, written }: &mut Played,
        goes_on: impl FnOnce(&Decided<'_>) -> bool,
        inspect: impl FnOnce(&Decided<'_>) -> T,
    ) -> Result<T, String> {
        let event = described.event(base, harness)?;
        let disk = described.disk(&event, &self.workspace.disk);
        let start = Simulation { described, model_reply, written, ..Simulation::new(harness, &event, &disk) };
        let file = described.content.as_ref().and(described.file.as_ref());
        let all_written: Vec<_> =
            written.iter().cloned().chain(file.map(|file| crate::os_path::clean(&event.cwd.join(file)))).collect();
        let end = Simulation { written: &all_written, ..start };
        let has_ended = matches!(event.kind, EventKind::After(..));
        if let EventKind::After(call, _) = &event.kind {
            let before = Event { kind: EventKind::Before(call.clone()), ..event.clone() };
            self.run(Simulation { event: &before, ..start }, state, |_| ())?;
        }
        let own = if has_ended { end } else { start };
        let (goes_on, seen) = self.run(own, state, |decided| (goes_on(decided), inspect(decided)))?;
        if let (EventKind::Before(call), true) = (&event.kind, goes_on) {
            let after = Event { kind: described.answered(call.clone()), ..event.clone() };
            self.run(Simulation { event: &after, ..end }, state, |_| ())?;
        }
        if has_ended || goes_on {
            *written = all_written;
        }
        Ok(seen)
    }

    /// Loads all docs of the roots that apply, and not only those that can fire, so that a miss can be explained too.
    fn load(&self, harness: &dyn Harness, facts: &Facts<'_>, wanted: &DocQuery<'_>) -> Rc<Catalog> {
        let (around, of_history) =
            (DocQuery::around(facts, None), wanted.paths.iter().flatten().filter(|_| facts.reply.is_some()));
        let paths: BTreeSet<_> =
            around.paths.iter().flatten().chain(of_history).map(|path| self.in_docs(path)).collect();
        let (id, cwd) = (harness.profile().id, self.in_docs(&facts.event.cwd));
        let start = instructions::start_folder(harness, self.docs, &cwd);
        let key = (id, start.clone(), paths.clone());
        if let Some(catalog) = self.by_paths.borrow().get(&key) {
            return catalog.clone();
        }
        let paths = Some(paths.iter().map(PathBuf::as_path).collect());
        let query = DocQuery { paths, changed: around.changed, native: wanted.native, ..DocQuery::ALL };
        let load = || {
            let mut catalog = self.docs.load(&query);
            instructions::leave_to(harness, self.docs, &cwd, &mut catalog);
            self.rebase(&mut catalog);
            Rc::new(catalog)
        };
        if !self.docs.other_checkouts(&query).is_empty() {
            return load();
        }
        let catalog =
            self.by_packages.borrow_mut().entry((id, start, self.docs.packages(&query))).or_insert_with(load).clone();
        self.by_paths.borrow_mut().insert(key, catalog.clone());
        catalog
    }

    /// The place of a path in the project that the docs are read from.
    pub fn in_docs(&self, path: &Path) -> PathBuf {
        let inside = self.workspace.project.inside(path).filter(|_| !std::ptr::eq(self.workspace, self.docs));
        inside.map_or_else(|| path.to_owned(), |inside| self.docs.project.top.join(inside))
    }

    /// Makes the globs of docs that were read from a copy relative to the project itself.
    pub fn rebase(&self, catalog: &mut Catalog) {
        let project = &self.workspace.project;
        for root in catalog.roots.iter_mut().filter(|_| !std::ptr::eq(self.workspace, self.docs)) {
            let moved = |base: &PathBuf| match self.docs.project.inside(base) {
                Some(inside) => project.tops().map(|top| top.join(inside)).collect(),
                None => vec![base.clone()],
            };
            (root.bases, root.session_tops) =
                (root.bases.iter().flat_map(moved).collect(), project.tops().cloned().collect());
        }
    }

    /// Whether `match` or `paths` selects some doc when `tool` is called on `file` in a fresh context.
    pub fn covers(&self, tool: &str, file: &str) -> bool {
        let described =
            DescribedEvent { file: Some(file.into()), tool: Some(tool.into()), ..DescribedEvent::default() };
        let Ok(event) = described.event(&self.workspace.project.top, harness::DEFAULT) else { return false };
        let disk = described.disk(&event, &self.workspace.disk);
        let by_path = |decided: &Decided<'_>| {
            decided
                .outcome
                .selected
                .iter()
                .any(|(hit, _)| matches!(hit.evidence.trigger, Trigger::Match | Trigger::Paths))
        };
        self.run(Simulation::new(harness::DEFAULT, &event, &disk), &mut State::default(), by_path) == Ok(true)
    }
}
