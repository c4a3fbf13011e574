//! Finds the first trigger of a doc that fires and passes its filters.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value as Json;

use super::command::meets_command;
use super::doc_settings::resolve;
use super::evidence::{Evidence, Miss, Rejection, Trigger};
use super::matcher::Matcher;
use super::narrowing::Narrowing;
use super::place::Place;
use super::{Doc, Origin, order};
use crate::config::{Settings, Source};
use crate::event::EventKind;
use crate::facts::commands::{COMMAND_KEY, Command};
use crate::facts::touched::Touch;
use crate::facts::values::Value;
use crate::facts::{COMMAND_PATHS, Facts, MATCH_KEYS, PATCH_HEADER, PATH_KEYS};
use crate::lang::key::DocKind;
use crate::lang::keys::Operator;
use crate::lang::paths::PathGlob;
use crate::lang::pattern::{OnGitLine, Test};
use crate::lang::rule::{Name, Rule};
use crate::lang::{Header, Key, Pattern, Span};
use crate::os_path::clean;
use crate::text::wildcard;

/// The settings of an empty config.
pub static NO_DEFAULTS: LazyLock<Settings> = LazyLock::new(Settings::default);

/// A trigger that has fired and passed its filters. The doc's conditions have yet to be checked.
pub struct Fired<'a> {
    pub source: Source,
    pub rank: Option<f64>,
    pub evidence: Evidence<'a>,
    /// Each part of the call that has met a trigger. It is empty unless that was asked for, and for the call as a whole.
    pub places: Vec<Place<'a>>,
}

impl<'a> Fired<'a> {
    fn new(source: Source, rank: Option<f64>, evidence: Evidence<'a>) -> Self {
        Self { source, rank, evidence, places: Vec::new() }
    }
}

/// The search for a trigger of one doc that fires.
struct Trial<'a> {
    matcher: Matcher<'a>,
    doc: &'a Doc,
    /// The doc's header, or that of an event of its history.
    header: &'a Header,
    /// Whether every place that meets a trigger is wanted, and not only the first.
    finds_places: bool,
    settings: &'a Settings,
    /// The first rejection by a filter. It is given as the reason if no trigger passes.
    miss: Option<Miss<'a>>,
}

/// Finds a trigger of the doc that fires on the event and passes its filters, or says why there is none.
pub fn fire<'a>(doc: &'a Doc, settings: &'a Settings, matcher: Matcher<'a>) -> Result<Fired<'a>, Miss<'a>> {
    let header = &doc.header;
    let finds_places = header.content.is_some()
        || header.reads_world()
        || header.history.is_some()
        || header.options.ok.is_some()
        || header.check.is_some();
    let mut trial = Trial { matcher, doc, header, finds_places, settings, miss: None };
    let fired = match (doc.origin, &matcher.facts.event.kind) {
        (Origin::Doc(DocKind::Session), EventKind::Start(_)) => {
            let evidence = Evidence {
                trigger: Trigger::Start,
                pattern: &doc.name,
                span: Span::default(),
                fact: "event",
                value: "start",
            };
            Some(Fired::new(Source::Session, None, evidence))
        }
        (Origin::Doc(DocKind::Session), _) => None,
        (_, EventKind::Prompt(_)) => trial.by_prompt(),
        (_, EventKind::Stop { .. }) => trial.by_stop(),
        (Origin::Doc(DocKind::Routed), _) => trial.by_patterns(Source::File).or_else(|| trial.by_tool(Source::Tool)),
        (Origin::Doc(DocKind::Mcp), _) => trial.by_file_name(),
        (Origin::Skill(_), _) => {
            trial.by_patterns(Source::Skill).or_else(|| trial.by_server()).or_else(|| trial.by_tool(Source::Skill))
        }
    };
    fired.ok_or(trial.miss.unwrap_or(Miss::NoTrigger))
}

/// The same for an event of the doc's history, which takes no defaults from the config.
pub fn fire_event<'a>(doc: &'a Doc, header: &'a Header, matcher: Matcher<'a>) -> Option<Fired<'a>> {
    let mut trial = Trial { matcher, doc, header, finds_places: true, settings: &NO_DEFAULTS, miss: None };
    match &matcher.facts.event.kind {
        EventKind::Prompt(_) => trial.by_prompt(),
        kind => kind.call().and_then(|_| trial.by_patterns(Source::File).or_else(|| trial.by_tool(Source::Tool))),
    }
}

/// The glob of `paths` that meets one spelling of a touched path, and what the `!` globs and `access` say to that.
fn try_paths<'a>(
    header: &'a Header,
    matcher: Matcher<'a>,
    touch: &Touch,
    path: &Path,
) -> Option<(&'a PathGlob, Result<(), Rejection<'a>>)> {
    let glob = header.paths.iter().find(|it| !it.negated && matcher.reaches(&it.glob, touch, path))?;
    let checked = match header.paths.iter().find(|it| it.negated && matcher.matches(&it.glob, touch, path)) {
        Some(negation) => Err(Rejection::Negated(&negation.written)),
        None if header.access.is_empty() || header.access.iter().any(|word| word.covers(touch.access)) => Ok(()),
        None => Err(Rejection::Access),
    };
    Some((glob, checked))
}

/// Those of `touches` that a header is about: they count for its `paths`, or meet a `glob:` of its triggers or `scope`.
pub fn touches_of<'a>(header: &'a Header, matcher: Matcher<'a>, touches: &'a [Touch]) -> Vec<&'a Touch> {
    let counts = |touch, path| {
        try_paths(header, matcher, touch, path).is_some_and(|(_, checked)| checked.is_ok())
            || header
                .patterns()
                .any(|(_, it)| matches!(&it.test, Test::Glob(glob) if matcher.reaches(glob, touch, path)))
    };
    touches.iter().filter(|touch| touch.paths.iter().any(|path| counts(touch, path))).collect()
}

impl<'a> Trial<'a> {
    fn own_narrowing(&self) -> Narrowing<'a> {
        let filters = &self.header.filters;
        Narrowing { filter: &filters.filter, keys: filters.keys.as_ref(), defaults: None, cwd: None }
    }

    /// Tries `match`, `rules` and `paths`. Of the triggers that pass, the one with the lowest rank counts.
    fn by_patterns(&mut self, source: Source) -> Option<Fired<'a>> {
        let mut passing: Vec<_> = self.header.rules.iter().filter_map(|rule| self.by_rule(rule, source)).collect();
        passing.extend(self.by_paths());
        let places = passing.iter_mut().flat_map(|fired| std::mem::take(&mut fired.places)).collect();
        passing.into_iter().min_by(|a, b| order::by_rank(a.rank, b.rank)).map(|first| Fired { places, ..first })
    }

    fn by_paths(&mut self) -> Option<Fired<'a>> {
        let (header, matcher, most) = (self.header, self.matcher, if self.finds_places { usize::MAX } else { 1 });
        let spellings =
            matcher.facts.touched.iter().flat_map(|touch| touch.paths.iter().map(move |path| (touch, path)));
        let counted = spellings.filter_map(|(touch, path)| {
            let (glob, checked) = try_paths(header, matcher, touch, path)?;
            let evidence = Evidence::new(Trigger::Paths, &glob.written, glob.span, &touch.shown);
            self.conclude(Fired::new(Source::File, header.rank, evidence), checked)?;
            Some(Place::of_touch(evidence, touch))
        });
        let places: Vec<_> = counted.flatten().take(most).collect();
        let counted = Fired::new(Source::File, header.rank, places.first()?.evidence);
        // One path has passed, so the rejections of other paths no longer explain a miss.
        self.miss = None;
        let checked = self.narrow(
            Narrowing { defaults: Some(&self.settings.of_source(Source::File).filters), ..self.own_narrowing() },
            Source::File,
            Vec::new(),
        );
        self.conclude(Fired { places, ..counted }, checked)
    }

    fn by_prompt(&mut self) -> Option<Fired<'a>> {
        let prompt = self.matcher.facts.prompt.as_ref()?;
        let pattern = self.header.prompt.iter().find(|pattern| !self.matcher.meeting(pattern, &[prompt]).is_empty())?;
        self.by_words(Evidence::new(Trigger::Prompt, &pattern.written, pattern.span, prompt), prompt)
    }

    fn by_stop(&mut self) -> Option<Fired<'a>> {
        let (stop, reply) = self.header.stop.as_ref().zip(self.matcher.facts.reply.as_ref())?;
        let met = stop.patterns.iter().find(|pattern| !self.matcher.meeting(pattern, &[reply]).is_empty());
        let (written, span) =
            met.map(|it| (&*it.written, it.span)).or(stop.patterns.is_empty().then_some(("true", stop.span)))?;
        self.by_words(Evidence::new(Trigger::Stop, written, span, reply), reply)
    }

    /// Applies the doc's own filters to a prompt or a reply, which is all that they read then.
    fn by_words(&mut self, evidence: Evidence<'a>, words: &'a Value<'a>) -> Option<Fired<'a>> {
        let (filter, matcher) = (&self.header.filters.filter, self.matcher);
        let checked = matcher
            .scope(Key::Scope, &filter.scope, &[words])
            .and_then(|()| matcher.exclude(Key::Exclude, &filter.exclude, &[words]));
        self.conclude(Fired::new(Source::File, self.header.rank, evidence), checked)
    }

    fn by_rule(&mut self, rule: &'a Rule, source: Source) -> Option<Fired<'a>> {
        let (facts, own) = (self.matcher.facts, self.own_narrowing());
        let narrowing = Narrowing {
            filter: rule.filters.as_ref().map_or(own.filter, |filters| &filters.filter),
            keys: rule.filters.as_ref().and_then(|filters| filters.keys.as_ref()).or(own.keys),
            defaults: Some(&self.settings.of_source(source).filters),
            cwd: facts.cwd.as_ref().filter(|_| source == Source::Skill),
        };
        let meeting = |values: &mut dyn Iterator<Item = &'a Value<'a>>| {
            let read =
                values.filter(|value| narrowing.reads(Operator::Match, value.key, MATCH_KEYS.contains(&value.key)));
            self.matcher.meeting_among(&rule.pattern, read.chain(&facts.patched))
        };
        let named = || narrowing.parameters(facts.matchable()).chain(&facts.derived);
        let whole = meeting(&mut named());
        let view = if facts.only_git { rule.pattern.on_git_line() } else { OnGitLine::Whole };
        let met = match view {
            OnGitLine::Whole => whole.clone(),
            OnGitLine::WithoutMessages => {
                let others = named().filter(|value| ![COMMAND_KEY, COMMAND_PATHS].contains(&value.key));
                meeting(&mut others.chain(&facts.commands.without_messages))
            }
            OnGitLine::Muted => Vec::new(),
        };
        let evidence = |value| Evidence::new(Trigger::Match, &rule.pattern.written, rule.pattern.span, value);
        let mut fired = Fired::new(source, rule.rank.or(self.header.rank), evidence(met.first().or(whole.first())?));
        if self.finds_places {
            fired.places = self.places_of(&rule.pattern, &met);
        }
        let checked = match view {
            OnGitLine::WithoutMessages if met.is_empty() => Err(Rejection::GitMessage),
            OnGitLine::Muted => Err(Rejection::Git),
            _ => self.narrow(narrowing, source, if rule.pattern.reads_text() { met } else { Vec::new() }),
        };
        self.conclude(fired, checked)
    }

    /// The files and the simple commands that meet a pattern of `match`. `met` has the values that meet it.
    fn places_of(&self, pattern: &'a Pattern, met: &[&'a Value<'a>]) -> Vec<Place<'a>> {
        let (matcher, facts) = (self.matcher, self.matcher.facts);
        let evidence = |value| Evidence::new(Trigger::Match, &pattern.written, pattern.span, value);
        let commands = |is_met: &dyn Fn(&'a Command) -> bool, value: Option<&'a Value<'a>>| {
            let all = facts.commands.list.iter().enumerate().filter(|(_, command)| is_met(command));
            all.map(|(at, it)| Place { command: Some(at), ..Place::whole(evidence(value.unwrap_or(&it.shown))) })
                .collect::<Vec<_>>()
        };
        let of_value = |value: &&'a Value<'a>| {
            let is_path = (value.key == PATCH_HEADER || PATH_KEYS.contains(&value.key)) && !value.text.starts_with('~');
            let is_in = |command: &'a Command| !matcher.meeting(pattern, &[&command.shown]).is_empty();
            let file = is_path.then(|| clean(&facts.event.cwd.join(&*value.text)));
            let own = if value.key == COMMAND_KEY { commands(&is_in, Some(value)) } else { Vec::new() };
            if own.is_empty() { vec![Place { file, ..Place::whole(evidence(value)) }] } else { own }
        };
        match &pattern.test {
            Test::Glob(glob) => {
                matcher.touches_meeting(glob).flat_map(|it| Place::of_touch(evidence(&it.shown), it)).collect()
            }
            Test::Command(wanted) => commands(&|command| meets_command(wanted, command), None),
            _ => met.iter().flat_map(of_value).collect(),
        }
    }

    fn by_tool(&mut self, source: Source) -> Option<Fired<'a>> {
        let names = &self.matcher.facts.names;
        let (tool, name) = self
            .header
            .tools
            .iter()
            .find_map(|tool| Some((tool, names.iter().find(|name| wildcard(&tool.text, &name.text))?)))?;
        self.by_name(source, Evidence::new(Trigger::Tool, &tool.text, tool.span, name))
    }

    fn by_server(&mut self) -> Option<Fired<'a>> {
        let levels = mcp_levels(self.matcher.facts, self.settings);
        let Name { text, span } = self.header.servers.iter().find(|server| levels.contains(&server.text))?;
        self.by_name(Source::Skill, Evidence::new(Trigger::Servers, text, *span, self.matcher.facts.names.first()?))
    }

    fn by_file_name(&mut self) -> Option<Fired<'a>> {
        let stem = self
            .doc
            .name
            .strip_suffix(".md")
            .filter(|stem| mcp_levels(self.matcher.facts, self.settings).iter().any(|level| level == stem))?;
        self.by_name(
            Source::Mcp,
            Evidence::new(Trigger::Name, stem, Span::default(), self.matcher.facts.names.first()?),
        )
    }

    /// Applies the filters to a trigger that fired on the tool's name. `exclude` is tested against that name too.
    fn by_name(&mut self, source: Source, evidence: Evidence<'a>) -> Option<Fired<'a>> {
        let checked = self.narrow(self.own_narrowing(), source, self.matcher.facts.names.iter().collect());
        self.conclude(Fired::new(source, self.header.rank, evidence), checked)
    }

    fn narrow(&self, narrowing: Narrowing<'a>, source: Source, met: Vec<&'a Value<'a>>) -> Result<(), Rejection<'a>> {
        // The agent's own words about a command must not excuse it from a guard.
        let is_strict = resolve(&self.header.options, source, self.settings).enforce.is_strict()
            && !self.matcher.facts.commands.list.is_empty();
        narrowing.apply(self.matcher, is_strict, met)
    }

    /// Returns the trigger if its filters have passed. Otherwise it keeps the rejection, if that is the first.
    fn conclude(&mut self, fired: Fired<'a>, checked: Result<(), Rejection<'a>>) -> Option<Fired<'a>> {
        match checked {
            Ok(()) => Some(fired),
            Err(rejection) => {
                self.miss.get_or_insert(Miss::Rejected(fired.evidence, rejection));
                None
            }
        }
    }
}

/// The names of an MCP call, from the widest on: `SERVER`, `SERVER/TOOL` and `SERVER/SUB`. Other calls have none.
pub fn mcp_levels(facts: &Facts<'_>, settings: &Settings) -> Vec<String> {
    let Some((server, tool)) = facts.mcp else { return Vec::new() };
    let sub = || {
        let path = settings.servers.get(server)?.sub_tool_param.as_ref()?;
        match facts.event.kind.call()?.input.pointer(&format!("/{}", path.replace('.', "/")))? {
            Json::String(text) => Some(text.clone()),
            Json::Number(number) => Some(number.to_string()),
            _ => None,
        }
    };
    let parts = [Some(tool.to_owned()), sub()].into_iter().flatten().filter(|part| !part.contains(['/', '\\']));
    std::iter::once(server.to_owned()).chain(parts.map(|part| format!("{server}/{part}"))).collect()
}
