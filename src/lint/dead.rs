//! Finds rules that can never fire. A finding here is certain or nearly so, but not every such rule is found.

use super::{File, filters_of, finding};
use crate::config::Settings;
use crate::facts::split_mcp;
use crate::lang::category::Trait;
use crate::lang::key::DocKind;
use crate::lang::paths::AccessWord;
use crate::lang::pattern::Test;
use crate::lang::rule::{Enforce, PatternFilter};
use crate::lang::{Code, Diagnostic, Header, Key, Pattern, Span};
use crate::rules::doc_settings::resolve;
use crate::text::fold;

fn never(span: Span, why: String, help: &str) -> Diagnostic {
    finding(Code::NeverFires, span, why, help)
}

/// Whether everything that matches `inner` also matches `outer`. It is false where that cannot be shown.
fn implies(inner: &Pattern, outer: &Pattern) -> bool {
    match (&inner.test, &outer.test) {
        (inner, outer) if inner == outer => true,
        (Test::Command(inner), Test::Command(outer)) => {
            let within = |narrow: &Vec<String>, wide: &Vec<String>| {
                narrow.iter().all(|word| wide.iter().any(|wide| wide == word || wide == "*"))
            };
            within(&inner.program, &outer.program)
                && outer.operands.len() <= inner.operands.len()
                && inner.operands.iter().zip(&outer.operands).all(|(narrow, wide)| within(narrow, wide))
                && outer.options.iter().all(|wide| inner.options.iter().any(|narrow| within(narrow, wide)))
        }
        (_, Test::Text(_)) => has_text(&inner.needles(), outer),
        _ => false,
    }
}

/// Whether `pattern` is plain text that occurs in every one of `needles`. Whatever a trigger matches contains one of
/// its needles, so it then contains that text too.
fn has_text(needles: &[String], pattern: &Pattern) -> bool {
    matches!(&pattern.test, Test::Text(text) if needles.iter().all(|needle| needle.contains(text)))
}

pub fn check(file: &File<'_>, header: &Header) -> Vec<Diagnostic> {
    let mut found = excluded_triggers(header);
    found.extend(filters_of(header).filter_map(|(_, filter)| contradiction(filter)));
    found.extend(wrong_event(file, header));
    found.extend(impossible_category(file, header));
    found.extend(unknown_zone(file, header));
    found.extend(unreachable_name(file));
    found
}

fn unknown_zone(file: &File<'_>, header: &Header) -> Option<Diagnostic> {
    let (root, name) = (&file.root_folders.root, header.zone.as_ref()?);
    let sources = super::inert::sources(file.lowered.kind, header);
    let is_guard =
        |own: &&Settings| sources.iter().any(|it| resolve(&header.options, *it, own).enforce != Enforce::Off);
    // A user's doc with `enforce` is also evaluated under the user's own levels, whatever the project's are.
    let mut all = root.own_settings.as_deref().filter(is_guard).into_iter().chain([&*root.settings]);
    all.all(|settings| settings.zones.place_of(&name.text).is_none()).then(|| {
        let known = crate::words::listed(root.settings.zones.levels(None).iter().map(|level| &level.name));
        never(name.span, format!("no zone is named `{}`", name.text), &format!("the zones are {known}"))
    })
}

/// Reports triggers whose every match is taken out again, by `exclude` or by a negated glob.
fn excluded_triggers(header: &Header) -> Vec<Diagnostic> {
    let excluded = |written: &str, filter: &PatternFilter, by: &dyn Fn(&Pattern) -> bool| {
        let term = filter.exclude.iter().find(|term| by(term))?;
        Some(never(
            term.span,
            format!("`{}` excludes all that `{written}` matches", term.written),
            "make the excluded pattern narrower than the trigger",
        ))
    };
    let top = &header.filters.filter;
    let rules =
        header.rules.iter().map(|rule| (&rule.pattern, rule.filters.as_ref().map_or(top, |filters| &filters.filter)));
    let patterns = rules.chain(header.prompt.iter().map(|pattern| (pattern, top)));
    let mut found: Vec<_> = patterns
        .filter_map(|(pattern, filter)| excluded(&pattern.written, filter, &|term| implies(pattern, term)))
        .collect();
    found.extend(
        header.tools.iter().filter_map(|tool| excluded(&tool.text, top, &|term| has_text(&[fold(&tool.text)], term))),
    );
    for path in header.paths.iter().filter(|path| !path.negated) {
        found.extend(excluded(&path.written, top, &|term| {
            matches!(&term.test, Test::Glob(glob) if *glob == path.glob) || has_text(&path.glob.needles(), term)
        }));
        let negation = header.paths.iter().find(|other| other.negated && other.glob == path.glob);
        found.extend(negation.map(|other| {
            never(
                other.span,
                format!("`{}` takes out all that `{}` matches", other.written, path.written),
                "delete one of them",
            )
        }));
    }
    if let Some(first) = header.paths.first().filter(|_| header.paths.iter().all(|path| path.negated)) {
        found.push(never(
            first.span,
            "every glob is negated, so no path counts".into(),
            "add the paths to take these from, such as `**`",
        ));
    }
    found
}

/// Reports a `scope` group whose patterns are all excluded, so that the filter can never pass.
fn contradiction(filter: &PatternFilter) -> Option<Diagnostic> {
    let group = filter
        .scope
        .iter()
        .find(|group| group.iter().all(|wanted| filter.exclude.iter().any(|term| implies(wanted, term))))?;
    Some(never(
        group[0].span,
        format!("the scope needs `{}`, which is excluded", group[0].written),
        "take it out of one of the two",
    ))
}

/// Reports a filter or condition that asks for a fact which the events of the doc's triggers do not have.
fn wrong_event(file: &File<'_>, header: &Header) -> Option<Diagnostic> {
    let scope = &header.filters.filter.scope;
    let needs = |is: fn(&Pattern) -> bool| scope.iter().find(|group| group.iter().all(is)).map(|group| group[0].span);
    let needs_content = header.content.as_ref().is_some_and(|content| !content.scope.is_empty());
    if !header.prompt.is_empty() {
        let keys = [(needs_content, Key::Content), (header.options.response.is_some(), Key::Response)];
        let span = needs(|pattern| !pattern.reads_text())
            .or_else(|| keys.iter().find(|(has, _)| *has).map(|(_, key)| file.place(*key)))?;
        return Some(never(
            span,
            "a prompt is no call, so it can never meet this".into(),
            "give the `prompt` trigger a doc of its own",
        ));
    }
    let by_tools_alone = header.rules.is_empty() && header.paths.is_empty() && !header.tools.is_empty();
    let tools_are =
        |names: &[&str]| by_tools_alone && header.tools.iter().all(|tool| names.contains(&tool.text.as_str()));
    if let Some(span) = needs(|pattern| matches!(pattern.test, Test::Command(_)))
        .filter(|_| tools_are(&["Read", "Grep", "Glob", "Edit", "Write"]))
    {
        return Some(never(
            span,
            "the scope needs a shell command, and these tools run none".into(),
            "trigger on `Bash`, or on the command itself",
        ));
    }
    let only_reads = header.rules.is_empty() && header.tools.is_empty() && header.access == [AccessWord::Read];
    (needs_content && (only_reads || tools_are(&["Read", "Grep", "Glob"]))).then(|| {
        never(
            file.place(Key::Content),
            "`content` is the text that a call writes, and this doc is for reads".into(),
            "for the text that is read, use `response`",
        )
    })
}

/// Reports a `category` that neither the main agent nor any subagent can be in.
fn impossible_category(file: &File<'_>, header: &Header) -> Option<Diagnostic> {
    let groups = &header.options.category.as_ref()?.0;
    // Assume the best case: any agent may carry a free-form name, and a subagent may be of any type.
    let admits = |main: bool| {
        groups.iter().all(|group| {
            let may_carry =
                |name: &Trait| if *name == Trait::Main { main } else { !main || matches!(name, Trait::Free(_)) };
            let role = if main { Trait::Main } else { Trait::Subagent };
            let (negative, positive): (Vec<_>, Vec<_>) = group.iter().partition(|term| term.negated);
            (positive.is_empty() || positive.iter().any(|term| may_carry(&term.name)))
                && negative.iter().all(|term| term.name != role)
        })
    };
    (!admits(true) && !admits(false)).then(|| {
        never(
            file.place(Key::Category),
            "no agent is in this category".into(),
            "every inner list must pass, and one name of each is enough",
        )
    })
}

/// Reports an MCP doc whose file name fits no `mcp__SERVER__TOOL` name.
fn unreachable_name(file: &File<'_>) -> Option<Diagnostic> {
    let parts: Vec<_> = file.name.trim_end_matches(".md").split('/').collect();
    let is_reachable = parts.len() <= 2
        && split_mcp(&format!("mcp__{}__tool", parts[0])).is_some_and(|(server, _)| server == parts[0]);
    (file.lowered.kind == DocKind::Mcp && !is_reachable).then(|| {
        never(
            file.top(),
            format!("no MCP call is named like `{}`", file.name),
            "name the file `SERVER.md` or `SERVER/TOOL.md`, with SERVER as in `mcp__SERVER__TOOL`",
        )
    })
}
