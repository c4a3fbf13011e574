//! Finds headers that can never fire, whatever the config. A finding is certain or nearly so, but not every such header
//! is found.

use super::category::{Category, Trait};
use super::diagnostic::finding;
use super::lower::Lowered;
use super::paths::AccessWord;
use super::pattern::Test;
use super::rule::PatternFilter;
use super::{Code, Diagnostic, Header, Key, Pattern, Span};
use crate::text::fold;

pub fn check(lowered: &Lowered, header: &Header) -> Vec<Diagnostic> {
    let mut found = of_header(&|key| lowered.place(key).unwrap_or_default(), header);
    found.extend(header.events().flat_map(|event| of_header(&|_| event.span, &event.header)));
    found
}

fn of_header(place: &dyn Fn(Key) -> Span, header: &Header) -> Vec<Diagnostic> {
    let mut found = excluded_triggers(header);
    found.extend(header.pattern_filters().filter_map(|(_, filter)| contradiction(filter)));
    found.extend(wrong_event(place, header));
    let categories = [(Key::Category, &header.options.category), (Key::When, &header.when)];
    found.extend(categories.into_iter().filter_map(|(key, names)| impossible_category(place(key), names.as_ref()?)));
    found
}

pub fn never(span: Span, why: String, help: &str) -> Diagnostic {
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
                && outer.negated.iter().all(|word| inner.negated.contains(word))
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
fn wrong_event(place: &dyn Fn(Key) -> Span, header: &Header) -> Option<Diagnostic> {
    let scope = &header.filters.filter.scope;
    let needs = |is: fn(&Pattern) -> bool| scope.iter().find(|group| group.iter().all(is)).map(|group| group[0].span);
    let needs_content = header.content.as_ref().is_some_and(|content| !content.scope.is_empty());
    if !header.prompt.is_empty() || header.stop.is_some() {
        let options = &header.options;
        let keys = [
            (needs_content, Key::Content),
            (options.response.is_some(), Key::Response),
            (options.ok.is_some(), Key::Ok),
        ];
        let mut keys =
            keys.into_iter().chain(header.changes.iter().map(|(key, filter)| (!filter.scope.is_empty(), *key)));
        let span =
            needs(|pattern| !pattern.reads_text()).or_else(|| keys.find(|(has, _)| *has).map(|(_, key)| place(key)))?;
        let trigger = if header.prompt.is_empty() { Key::Stop } else { Key::Prompt };
        let help = if header.prompt.is_empty() {
            "put it in an event of `after`"
        } else {
            "give the `prompt` trigger a doc of its own"
        };
        return Some(never(span, format!("a {trigger} is no call, so it can never meet this"), help));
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
            place(Key::Content),
            "`content` is the text that a call writes, and this doc is for reads".into(),
            "for the text that is read, use `response`",
        )
    })
}

/// Reports a `category` that neither the main agent nor any subagent can be in.
fn impossible_category(span: Span, Category(groups): &Category) -> Option<Diagnostic> {
    // Assume the best case: any agent may carry a free-form name, and a subagent may be of any type.
    let admits = |main: bool| {
        groups.iter().all(|group| {
            let may_carry = |name: &Trait| {
                if *name == Trait::Main {
                    main
                } else {
                    !main || matches!(name, Trait::Free(_) | Trait::Circumstance(..))
                }
            };
            let role = if main { Trait::Main } else { Trait::Subagent };
            let (negative, positive): (Vec<_>, Vec<_>) = group.iter().partition(|term| term.negated);
            (positive.is_empty() || positive.iter().any(|term| may_carry(&term.name)))
                && negative.iter().all(|term| term.name != role)
        })
    };
    (!admits(true) && !admits(false)).then(|| {
        never(span, "no agent is in this category".into(), "every inner list must pass, and one name of each is enough")
    })
}
