//! The section "Triggers" of `LANGUAGE.md`: when each trigger fires, and the filters that it must then pass.

use super::Word;
use super::call::{Facts, Origin, Value};
use super::config::Config;
use super::doc::{Doc, DocKind, Root};
use super::event::{Event, Moment};
use super::filter::{Filters, Keys, PatternFilter, own_or, reads};
use super::glob;
use super::pattern::{Pattern, Text, wildcard};
use crate::terms::Source;

const CANDIDATE_KEYS: [Word; 8] =
    ["file_path", "path", "notebook_path", "remotePath", "cwd", "command", "commandCwd", "commandPaths"];

static NO_FILTERS: Filters = Filters::NONE;

/// A trigger that fired and passed its filters, with what is needed to sort its doc.
pub struct Hit {
    pub source: Source,
    pub rank: Option<i32>,
    /// The position of the trigger among those of an MCP doc or a skill, which breaks ties in the order.
    pub step: usize,
}

/// Returns the first trigger that fires and passes its `scope` and `exclude`.
pub fn first(doc: &Doc, config: &Config, event: &Event) -> Option<Hit> {
    let hit = |source, step| Hit { source, rank: doc.rank.filter(|_| doc.kind == DocKind::Routed), step };
    let call = match &event.moment {
        Moment::Start { .. } => return (doc.kind == DocKind::Session).then(|| hit(Source::Session, 0)),
        Moment::Prompt(prompt) => {
            let fires = doc.kind == DocKind::Routed && doc.prompt.iter().any(|pattern| pattern.is_in(prompt));
            return (fires && doc.filters.pattern_filter.accepts(std::slice::from_ref(prompt)))
                .then(|| hit(Source::File, 0));
        }
        Moment::Before(call) | Moment::After(call, _) => call,
        Moment::Batch | Moment::Stop { .. } | Moment::Compaction => return None,
    };
    let Filters { pattern_filter, keys } = &doc.filters;
    let view = View { call, root: doc.root, pattern_filter, keys, default: &NO_FILTERS, hidden: Origin::Folder };
    let passes_by_name = || view.passes(|pattern| call.names.iter().any(|name| pattern.is_in(name)));
    let by_tool = || doc.tool.iter().any(|tool| call.names.iter().any(|name| wildcard(tool, &name.raw)));
    match doc.kind {
        DocKind::Session => None,
        DocKind::Routed => {
            let view = View { default: &config.defaults(Source::File).filters, ..view };
            let mut ranks = view.passing_rules(doc);
            ranks.extend((by_paths(doc, call) && view.passes(|_| false)).then_some(doc.rank));
            if ranks.is_empty() {
                (by_tool() && passes_by_name()).then(|| hit(Source::Tool, 0))
            } else {
                Some(Hit { source: Source::File, rank: ranks.into_iter().flatten().min(), step: 0 })
            }
        }
        DocKind::Mcp => {
            mcp_step(doc.name, config, call).filter(|_| passes_by_name()).map(|step| hit(Source::Mcp, step))
        }
        DocKind::Skill => {
            let view = View { default: &config.defaults(Source::Skill).filters, hidden: Origin::Cwd, ..view };
            let by_server = doc.servers.iter().any(|name| mcp_step(name, config, call).is_some());
            let ways =
                [!view.passing_rules(doc).is_empty(), by_server && passes_by_name(), by_tool() && passes_by_name()];
            ways.iter().position(|&fires| fires).map(|step| hit(Source::Skill, step))
        }
    }
}

fn by_paths(doc: &Doc, call: &Facts) -> bool {
    call.touched.iter().any(|touch| {
        doc.admits(touch.access)
            && doc.paths.iter().any(|glob| !glob.starts_with('!') && glob::meets(glob, doc.root, touch))
            && !doc.paths.iter().filter_map(|glob| glob.strip_prefix('!')).any(|g| glob::matches(g, doc.root, touch))
    })
}

/// Returns 0 if the name is the call's `SERVER`, 1 if it is `SERVER/TOOL`, and 2 if it is `SERVER/SUB`.
fn mcp_step(name: Word, config: &Config, call: &Facts) -> Option<usize> {
    let (server, tool) = call.mcp?;
    if name == server {
        return Some(0);
    }
    let rest = name.strip_prefix(server)?.strip_prefix('/').filter(|rest| !rest.contains('/'))?;
    if rest == tool {
        return Some(1);
    }
    (call.at(config.sub_tool_params.get(server)?)? == rest).then_some(2)
}

/// A call as one trigger and its filters see it.
#[derive(Clone, Copy)]
struct View<'a> {
    call: &'a Facts,
    root: Root,
    pattern_filter: &'a PatternFilter,
    keys: &'a Keys,
    default: &'a Filters,
    /// The value that this trigger does not see: the parameter `cwd` for a skill's `match`, else the event's folder.
    hidden: Origin,
}

impl View<'_> {
    /// Returns the rank of each rule that passes. The rules are those of `rules`, else those of `match`.
    fn passing_rules(self, doc: &Doc) -> Vec<Option<i32>> {
        if doc.rules.is_empty() {
            return doc.matches.iter().filter(|pattern| self.fires(pattern)).map(|_| doc.rank).collect();
        }
        let passing = doc.rules.iter().filter(|rule| {
            let keys = if rule.filters.keys == Keys::NONE { self.keys } else { &rule.filters.keys };
            View { pattern_filter: &rule.filters.pattern_filter, keys, ..self }.fires(&rule.pattern)
        });
        passing.map(|rule| rule.rank.or(doc.rank)).collect()
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.call.values.iter().filter(|value| value.origin != self.hidden)
    }

    fn candidates(&self) -> impl Iterator<Item = &Text> {
        let is_candidate = |value: &&Value| {
            value.origin != Origin::Patch
                && reads(&self.keys.matches, &self.default.keys.matches, value.key, CANDIDATE_KEYS.contains(&value.key))
        };
        self.values().filter(is_candidate).map(|value| &value.text).chain(&self.call.headers)
    }

    fn fires(&self, trigger: &Pattern) -> bool {
        if !trigger.reads_text() {
            return trigger.is_met_by(self.call, self.root) && self.passes(|_| false);
        }
        let commands = &self.call.commands;
        let is_muted = !commands.is_empty() && commands.iter().all(|words| words[0] == "git");
        let met = || self.candidates().filter(|text| trigger.is_in(text));
        (!is_muted || trigger.starts_with_git())
            && met().next().is_some()
            && self.passes(|pattern| met().any(|text| pattern.is_in(text)))
    }

    /// Whether `scope` and `exclude` accept the call. `also_excludes` tries a pattern on the texts that `exclude` sees
    /// whatever `keys` says.
    fn passes(&self, also_excludes: impl Fn(&Pattern) -> bool) -> bool {
        let is_met = |pattern: &Pattern, own: &[Word], default: &[Word]| {
            pattern.is_met_by(self.call, self.root)
                || self.values().any(|value| {
                    value.origin != Origin::Derived
                        && reads(own, default, value.key, value.origin != Origin::Content)
                        && pattern.is_in(&value.text)
                })
        };
        let Filters { pattern_filter, keys } = self.default;
        let in_scope = |pattern| is_met(pattern, &self.keys.scope, &keys.scope);
        let excludes = |pattern| is_met(pattern, &self.keys.exclude, &keys.exclude) || also_excludes(pattern);
        own_or(&self.pattern_filter.scope, &pattern_filter.scope).iter().all(|group| group.iter().any(in_scope))
            && !own_or(&self.pattern_filter.exclude, &pattern_filter.exclude).iter().any(excludes)
    }
}
