//! The engine with its files in memory, for the tests of the executable spec. Not a stable interface.
//!
//! Paths are those of a scenario: they start with `home/` or `project/`, which are folders of [`TOP`].

pub mod fuzz;

pub use crate::engine::wrap_up::{JudgeResult, JudgeResult as Ruling};
pub use crate::facts::tree::{PROJECT, TOP, Tree};

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::config::layer::ConfigLayer;
use crate::engine::wrap_up::JudgeResponse;
use crate::engine::{self, Input, State, Verdict};
use crate::event::Event;
use crate::event::usage::{TokenCount, Usage, Window, WindowSource};
use crate::facts::Facts;
use crate::harness::payload::Payload;
use crate::lang::document::Document;
use crate::platform::Env;
use crate::platform::disk::RealDisk;
use crate::rules::{Body, Catalog, DocQuery};
use crate::workspace::index::{Compiled, Index};
use crate::workspace::project::{Project, ROOT_NAME};
use crate::workspace::trust::Trust;
use crate::workspace::user_dirs::UserDirs;
use crate::workspace::{FILE_NAMES, Workspace, read_body, skill};

/// Docs and configs of the user's and the project's roots, compiled into indexes.
pub struct Rules {
    all: Catalog,
    /// For each doc, the shelf that it is on and its needles.
    guards: Vec<(crate::lang::format::Format, String)>,
    widened: bool,
    /// The catalog for each set of candidates, so that a regex is compiled once.
    catalogs: RefCell<HashMap<Vec<bool>, Catalog>>,
    /// What the user would be told.
    pub problems: Vec<String>,
}

impl Rules {
    pub fn compile(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let files: Vec<_> =
            files.iter().map(|(path, text)| (Path::new(TOP).join(path.as_ref()), text.as_ref())).collect();
        let text_of = |path: &Path| files.iter().find(|(name, _)| name == path).map(|(_, text)| *text);
        let body_of = |path: &Path| {
            text_of(path).map(|text| Document::split(&crate::text::decode(text.as_bytes()).0).body.to_owned())
        };
        let (mut docs, mut guards, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        let workspace = workspace(|root| {
            let found = FILE_NAMES.iter().find_map(|name| Some((root.join(name), text_of(&root.join(name))?)));
            found.map(|(path, text)| ConfigLayer::parse(&path, text.to_owned(), &mut problems)).unwrap_or_default()
        });
        let roots = workspace.roots(&DocQuery::around(&Facts::default(), None), &mut problems);
        for doc_folder in roots.iter().flat_map(|root_folders| &root_folders.doc_folders) {
            let names = files
                .iter()
                .filter_map(|(path, text)| Some((path, path.strip_prefix(&doc_folder.folder).ok()?.to_str()?, text)));
            let names =
                names.filter(|(_, name, _)| doc_folder.skips.iter().all(|skip| !Path::new(name).starts_with(skip)));
            let compiled: Vec<_> = names
                .map(|(path, name, text)| (name, Compiled::of_doc(path, name, text.as_bytes(), doc_folder.format)))
                .collect();
            let bytes =
                Index { trust: 0, entries: compiled.iter().map(|(name, doc)| doc.entry(name, 0)).collect() }.encode(0);
            let index = Index::decode(&bytes, 0).unwrap_or_default();
            doc_folder.take(&index, None, &mut docs, &mut problems);
            guards.extend(
                index
                    .entries
                    .iter()
                    .filter(|entry| entry.candidate(None).is_some())
                    .map(|entry| (doc_folder.format, entry.needles.to_owned())),
            );
        }
        for doc in &mut docs {
            if let Body::File(path) = &doc.body {
                doc.body = Body::Text(body_of(path).unwrap_or_default());
            }
        }
        for skill in skill::registered(&workspace, &roots) {
            guards.push((crate::lang::format::Format::Own(crate::lang::key::DocKind::Routed), skill.needles()));
            let body = skill.files.iter().find_map(|(path, _)| body_of(path));
            docs.push(skill.with_body(body));
        }
        Self {
            widened: roots.iter().any(|root_folders| root_folders.layer.settings.widens_match()),
            all: Catalog {
                roots: roots.into_iter().map(|root_folders| root_folders.root).collect(),
                docs,
                ..Catalog::default()
            },
            guards,
            catalogs: RefCell::default(),
            problems: problems.iter().map(ToString::to_string).collect(),
        }
    }
}

fn workspace(mut layer_of: impl FnMut(&Path) -> ConfigLayer) -> Workspace {
    let home = Path::new(TOP).join("home");
    let env = Arc::new(Env { config_dir: home.join(".config"), home, ..Env::default() });
    let dirs = UserDirs::new(&env, None);
    let project = Project { top: PROJECT.into(), real_top: PROJECT.into(), in_git: false };
    let root = project.top.join(ROOT_NAME);
    let (user_layer, project_layer) = (layer_of(&dirs.root), layer_of(&root));
    let (trust, merged) = (Trust::new(&dirs, &project), user_layer.merged(&project_layer));
    Workspace {
        disk: RealDisk { home: env.home.clone() },
        env,
        dirs,
        project,
        trust,
        root,
        user_layer,
        project_layer,
        merged,
        problems: Vec::new(),
    }
}

/// One payload, decoded and with its facts read. It is never freed, so make it once and use it often.
pub struct TestEvent {
    event: &'static Event,
    facts: Facts<'static>,
    query: DocQuery,
    /// `CTXROUTE_CATEGORIES`.
    pub categories: Vec<String>,
    /// In seconds.
    pub now: u64,
    /// `false` is a run whose state cannot be kept.
    pub remembers: bool,
    /// `None` is an event that is not metered, and so has no zones, gate or wrap-up.
    pub reading: Option<Reading>,
    /// What the judges say, if they are asked. One that is not named here passes.
    pub rulings: Vec<(String, JudgeResult)>,
}

/// What the harness says of the context at one event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// A measured figure.
    pub tokens: Option<u64>,
    /// The usable window.
    pub window: Option<u64>,
    /// The tokens that the event is estimated to add.
    pub growth: u64,
    pub attended: bool,
}

/// How the hook is declared.
#[derive(Clone, Copy, Default)]
pub struct Declaration {
    /// `--frame`.
    pub frame: Option<usize>,
    /// In the place of the harness's cap on context. At least 200.
    pub context_cap: Option<usize>,
    /// In the place of its cap on a reason. At least 300.
    pub reason_cap: Option<usize>,
}

impl TestEvent {
    pub fn new(
        harness: &str,
        payload: &serde_json::Value,
        tree: &Tree,
        declaration: Declaration,
    ) -> Result<Self, String> {
        let harness = crate::harness::find(harness).ok_or("unknown harness")?;
        let payload = Payload::read(payload.to_string().replace("$PROJECT", PROJECT).as_bytes())?;
        let crate::harness::Decoded { mut event, .. } =
            harness.decode(payload, crate::harness::Invocation { frame: declaration.frame, ..Default::default() })?;
        for (cap, size) in
            [(&mut event.channel.context, declaration.context_cap), (&mut event.channel.reason, declaration.reason_cap)]
        {
            cap.iter_mut().for_each(|cap| cap.size = size.unwrap_or(cap.size));
        }
        let event = &*Box::leak(Box::new(event));
        let facts = Facts::read(event, tree);
        let query = DocQuery::by(event, &facts, harness.profile().own_rules);
        Ok(Self {
            event,
            facts,
            query,
            categories: Vec::new(),
            now: 0,
            remembers: true,
            reading: None,
            rulings: Vec::new(),
        })
    }
}

/// What the hook would print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// `deny`, `ask`, or `block` for a stop that is held.
    pub decision: Option<&'static str>,
    pub reason: String,
    pub context: String,
    /// For the user.
    pub notices: Vec<String>,
    /// The judges that were run, each with its standard input.
    pub judges: Vec<(String, serde_json::Value)>,
}

/// The state of one session.
#[derive(Clone, Debug, Default)]
pub struct Session(State);

impl Session {
    pub fn step(&mut self, rules: &Rules, test_event: &TestEvent) -> Reply {
        let haystack = test_event.query.haystack.as_deref().filter(|_| !rules.widened);
        let loads = |(format, needles): &(_, String)| {
            test_event.query.takes(*format) && crate::rules::needles::may_fire(needles, haystack)
        };
        let mut catalogs = rules.catalogs.borrow_mut();
        let catalog = catalogs.entry(rules.guards.iter().map(loads).collect()).or_insert_with_key(|loaded| {
            let docs = rules.all.docs.iter().zip(loaded).filter(|(_, loaded)| **loaded);
            Catalog {
                roots: rules.all.roots.clone(),
                docs: docs.map(|(doc, _)| doc.clone()).collect(),
                ..Catalog::default()
            }
        });
        let TestEvent { event, facts, categories, now, remembers, .. } = test_event;
        let usage = test_event.reading.map(|Reading { tokens, window, growth, attended }| Usage {
            count: tokens.map(|tokens| TokenCount { tokens, estimated: false }),
            window: window.map(|tokens| Window { tokens, source: WindowSource::Table }),
            growth,
            attended,
        });
        let input = Input {
            categories,
            now: *now,
            remembers: *remembers,
            usage: usage.as_ref(),
            body: &read_body,
            ..Input::new(event, facts, catalog)
        };
        let mut outcome = engine::step(&input, &mut self.0);
        let (judge_request, judge_response) = (outcome.judge_request.take(), std::cell::OnceCell::new());
        if let Some(judge_request) = &judge_request {
            let result = |name: &String| {
                test_event
                    .rulings
                    .iter()
                    .find(|(named, _)| named == name)
                    .map_or(JudgeResult::Pass, |(_, result)| result.clone())
            };
            let results = judge_request.judges.iter().map(|(name, _)| (name.clone(), result(name))).collect();
            outcome = engine::step(
                &Input {
                    judge_response: Some(
                        judge_response.get_or_init(|| JudgeResponse { nudges: judge_request.nudges, results }),
                    ),
                    ..input
                },
                &mut self.0,
            );
        }
        let (decision, reason) = match outcome.verdict {
            Verdict::Pass => (None, String::new()),
            Verdict::Refuse(reason) => (Some("deny"), reason),
            Verdict::Ask(reason) => (Some("ask"), reason),
            Verdict::Hold(reason) | Verdict::Answer(reason) => (Some("block"), reason),
        };
        Reply {
            decision,
            reason,
            context: outcome.context,
            notices: outcome.notices,
            judges: judge_request.map(|judge_request| judge_request.judges).unwrap_or_default(),
        }
    }

    /// The state as it is stored. Sessions with the same behave the same from here on.
    pub fn stored(&self) -> Vec<u8> {
        serde_json::to_vec(&self.0).unwrap_or_default()
    }
}

/// The name under which [`TestEvent`] was released.
pub type Occasion = TestEvent;
