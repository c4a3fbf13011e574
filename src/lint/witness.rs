//! Makes up the plainest calls and prompts that meet an event of a doc's history.
//!
//! Each has nothing but what its event asks for. So if another pattern meets them all, it meets whatever the event does.

use std::path::Path;

use crate::event::{Event, Status};
use crate::facts::disk::EmptyDisk;
use crate::facts::{Facts, Hints};
use crate::harness;
use crate::lang::command::CommandPattern;
use crate::lang::paths::AccessWord;
use crate::lang::pattern::Test;
use crate::lang::{Header, Pattern};
use crate::simulator::described::DescribedEvent;

/// How many commands are made from the alternatives of one pattern. An event with more is not looked into.
const MOST_COMMANDS: usize = 32;

/// One made-up call or prompt.
pub struct Witness {
    /// The words for it in a message, such as "`cargo test`".
    pub wording: String,
    described: DescribedEvent,
    pub event: Event,
}

impl Witness {
    pub fn facts(&self) -> Facts<'_> {
        Facts::read(&self.event, &self.described.disk(&self.event, &EmptyDisk), Hints::default())
    }

    /// The ways in which it can end.
    pub fn statuses(&self) -> &'static [Status] {
        if self.event.kind.call().is_some() { &[Status::Succeeded, Status::Failed] } else { &[Status::Succeeded] }
    }
}

fn commands(pattern: &CommandPattern) -> Option<Vec<String>> {
    let mut choices = std::iter::once(&pattern.program).chain(&pattern.operands).chain(&pattern.options);
    choices.try_fold(vec![String::new()], |lines, choice| {
        let words =
            choice.iter().map(|word| shlex::try_quote(&word.replace('*', "x")).unwrap_or_default().into_owned());
        let longer = words.flat_map(|word| lines.iter().map(move |line| format!("{line} {word}").trim().to_owned()));
        Some(longer.collect::<Vec<_>>()).filter(|lines| lines.len() <= MOST_COMMANDS)
    })
}

/// Whether a header meets a call by its triggers alone, so that no other call of the same kind fares differently.
pub fn is_plain(header: &Header) -> bool {
    let is_negating =
        |(_, pattern): (_, &Pattern)| matches!(&pattern.test, Test::Command(it) if !it.negated.is_empty());
    header.pattern_filters().all(|(_, filter)| filter.is_empty())
        && !header.patterns().any(is_negating)
        && header.paths.iter().all(|path| !path.negated)
        && header.when.is_none()
        && header.options.category.is_none()
        && header.zone.is_none()
        && header.check.is_none()
}

/// The witnesses of an event whose globs are relative to `base`. `None` if it has a part for which none can be made.
pub fn of(event: &Header, base: &Path) -> Option<Vec<Witness>> {
    let (mut all, nothing) = (Vec::new(), DescribedEvent::default);
    let command = |line: &str| (format!("`{line}`"), DescribedEvent { command: Some(line.into()), ..nothing() });
    for rule in &event.rules {
        let Test::Command(pattern) = &rule.pattern.test else { return None };
        all.extend(commands(pattern)?.iter().map(|line| command(line)));
    }
    for path in &event.paths {
        for file in Some(path.glob.samples()).filter(|samples| !samples.is_empty())? {
            let has =
                |words: &[AccessWord]| event.access.is_empty() || event.access.iter().any(|it| words.contains(it));
            let by = |tool: &str| DescribedEvent { file: Some(file.clone()), tool: Some(tool.into()), ..nothing() };
            let ways = [
                (AccessWord::Read, AccessWord::Read, (format!("a read of `{file}`"), by("Read"))),
                (AccessWord::Modify, AccessWord::Write, (format!("an edit of `{file}`"), by("Edit"))),
                (AccessWord::Create, AccessWord::Write, (format!("a new `{file}`"), by("Write"))),
                (AccessWord::Delete, AccessWord::Write, command(&format!("rm {}", shlex::try_quote(&file).ok()?))),
            ];
            all.extend(ways.into_iter().filter(|(own, wider, _)| has(&[*own, *wider])).map(|(.., way)| way));
        }
    }
    for tool in event.tools.iter().map(|tool| tool.text.replace('*', "x")) {
        all.push((format!("a call of `{tool}`"), DescribedEvent { tool: Some(tool), ..nothing() }));
    }
    for pattern in &event.prompt {
        let Test::Text(words) = &pattern.test else { return None };
        all.push((format!("the prompt `{words}`"), DescribedEvent { prompt: Some(words.clone()), ..nothing() }));
    }
    let witness = |(wording, described): (String, DescribedEvent)| {
        Some(Witness { wording, event: described.event(base, harness::DEFAULT).ok()?, described })
    };
    all.into_iter().map(witness).collect::<Option<_>>().filter(|_| is_plain(event))
}
