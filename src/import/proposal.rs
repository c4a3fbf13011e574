//! Proposes the header for one section, from its heading and from what it names.

use std::collections::BTreeSet;

use super::evidence::{Evidence, Named, View};
use super::topics::{Topic, Usual};
use crate::lang::vendor::Vendor;

/// A section that names more unrelated places or programs than this is a survey of the project.
const MOST_PLACES: usize = 4;

/// Why a section stays where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NamesNothing,
    /// Its heading has a topic that it could be routed by, but it names nothing that belongs to that topic.
    OnlyHeading,
    InPassing,
    Orientation,
    Survey,
    /// It has an `@path`, which the harness follows only in the instruction file.
    Reference,
    /// It forbids a command, which the agent must know beforehand, and it is about more than commands.
    Forbids,
    /// It is between two comments by which another tool marks the text that it rewrites.
    Managed,
}

/// When a doc is to fire.
#[derive(Clone, Debug, Default)]
pub struct Proposal {
    paths: Vec<String>,
    commands: Vec<String>,
    prompt: Option<&'static str>,
    is_read_first: bool,
    /// A file that meets `paths`.
    example: Option<String>,
}

impl Reason {
    pub fn wording(self) -> &'static str {
        match self {
            Self::NamesNothing => "names no path or command",
            Self::OnlyHeading => "has only its heading to go by; --by-heading moves it",
            Self::InPassing => "names paths or commands only in passing",
            Self::Orientation => "is needed from the start",
            Self::Survey => "is about many parts of the project",
            Self::Reference => "has an @ reference",
            Self::Forbids => "forbids a command, which must be known beforehand",
            Self::Managed => "is kept up by another tool",
        }
    }
}

/// Writes `text` as a single-quoted YAML string.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Whether a path is named as something to read, and not as what the section is about.
fn is_further_reading(path: &str) -> bool {
    Vendor::owns(path) && !path.starts_with(".github/workflows")
        || [".md", ".mdx", ".rst"].iter().any(|it| path.ends_with(it))
}

/// Whether a word of a heading is in a path.
fn is_about(title: &str, path: &str) -> bool {
    title
        .to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| word.len() > 3 && path.contains(word.trim_end_matches('s')))
}

/// The fewest paths that cover these. Two files of one folder stand for that folder.
fn covering<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<String> {
    let paths: BTreeSet<_> = paths.collect();
    let folder = |path: &'a String| path.rfind('/').map(|at| &path[..=at]);
    let widened = |path: &&'a String| match folder(path) {
        Some(own) if paths.iter().filter(|other| folder(other) == Some(own)).count() > 1 => own,
        _ => path.as_str(),
    };
    let all: BTreeSet<_> = paths.iter().map(widened).collect();
    let is_covered =
        |path: &&str| all.iter().any(|other| other != path && other.ends_with('/') && path.starts_with(other));
    all.iter().copied().filter(|path| !is_covered(path)).map(Into::into).collect()
}

/// Whether one of the patterns matches a command.
fn runs(patterns: &[String], command: &str) -> bool {
    patterns.iter().any(|pattern| {
        let mut words = command.split(' ');
        pattern.split(' ').all(|known| words.next().is_some_and(|word| known.split('|').any(|it| it == word)))
    })
}

/// One pattern for each program, with the words that follow it as alternatives.
fn merged<'a>(commands: impl Iterator<Item = &'a String>) -> Vec<String> {
    let commands: BTreeSet<_> = commands.collect();
    let mut by_start = indexmap::IndexMap::<&str, Vec<&str>>::new();
    for command in commands.iter().filter(|it| !commands.iter().any(|other| it.starts_with(&format!("{other} ")))) {
        let (start, last) = command.rsplit_once(' ').unwrap_or((command, ""));
        by_start.entry(start).or_default().push(last);
    }
    let pattern = |(start, lasts): (&str, Vec<&str>)| {
        format!("{start} {}", if lasts.len() > 6 { String::new() } else { lasts.join("|") })
    };
    by_start.into_iter().map(|it| pattern(it).trim().to_owned()).collect()
}

fn paths<'a>(named: impl IntoIterator<Item = &'a Named>) -> impl Iterator<Item = &'a String> {
    named.into_iter().filter_map(|it| if let Named::Path(path) = it { Some(path) } else { None })
}

fn commands<'a>(named: impl IntoIterator<Item = &'a Named>) -> impl Iterator<Item = &'a String> {
    named.into_iter().filter_map(|it| if let Named::Command(command) = it { Some(command) } else { None })
}

impl Proposal {
    /// `text` is the section without its heading. `topic` is that of the heading or, if it has none, of one above it.
    pub fn of(
        title: &str,
        topic: Option<Topic>,
        text: &str,
        view: &View<'_>,
        by_heading: bool,
    ) -> Result<Self, Reason> {
        let (in_title, evidence) = (view.evidence(title), view.evidence(text));
        let in_title = covering(paths(in_title.all()).filter(|path| !is_further_reading(path)));
        let mut proposal = match topic {
            _ if !in_title.is_empty() => Self { paths: in_title, ..Self::default() },
            Some(Topic::Orientation) => return Err(Reason::Orientation),
            // A section on code that is all about some folders is for those alone.
            Some(Topic::Code)
                if let Ok(own) = Self::by_names(&evidence, 2)
                    && own.commands.is_empty() =>
            {
                own
            }
            Some(topic) => Some(Self::by_topic(topic, &evidence, view))
                .filter(|it| by_heading || evidence.all().into_iter().any(|named| it.covers(named)))
                .ok_or(Reason::OnlyHeading)?,
            None => match (Self::by_names(&evidence, 1), Self::by_source(&evidence, view)) {
                // A rule for all code often names the file that implements it, but its heading does not.
                (Ok(own), Some(all)) if !own.paths.iter().any(|path| path.ends_with('/') || is_about(title, path)) => {
                    all
                }
                (Err(reason), Some(all)) if reason != Reason::Survey => all,
                (own, _) => own?,
            },
        };
        if !evidence.forbidden.is_empty() {
            // Only a refusal comes before the call.
            let is_of_commands = proposal.paths.is_empty() || topic == Some(Topic::Dependencies);
            let forbidden: Option<Vec<_>> = evidence.forbidden.iter().map(Option::as_ref).collect();
            let forbidden = forbidden.filter(|_| is_of_commands).ok_or(Reason::Forbids)?;
            let more = merged(forbidden.into_iter().filter(|it| !runs(&proposal.commands, it)));
            proposal = Self {
                paths: Vec::new(),
                commands: [proposal.commands, more].concat(),
                is_read_first: true,
                ..proposal
            };
        }
        let mut files = view.tree.files();
        proposal.example = proposal.paths.first().and_then(|path| match path.strip_prefix('*') {
            Some(ending) => files.find(|file| file.ends_with(ending)).map(Into::into),
            None => view.tree.first_at(path).map(Into::into),
        });
        Some(proposal).filter(|it| !(it.paths.is_empty() && it.commands.is_empty())).ok_or(Reason::NamesNothing)
    }

    /// Whether the doc would fire on a file or a command.
    fn covers(&self, named: &Named) -> bool {
        let meets = |own: &String, path: &String| {
            own.strip_prefix('*').map_or(path.starts_with(own), |ending| path.ends_with(ending))
        };
        match named {
            Named::Path(path) => self.paths.iter().any(|own| meets(own, path)),
            Named::Command(command) => runs(&self.commands, command),
        }
    }

    /// What is usual for the topic in this project, with those of the section's own names that fit it.
    fn by_topic(topic: Topic, evidence: &Evidence, view: &View<'_>) -> Self {
        let Usual { paths: mut usual, commands: mut patterns, prompt } = topic.usual(view.tree);
        let fits = |name: &&String| match topic {
            Topic::Tests => name.contains("test") || name.contains("cover"),
            Topic::Docs => name.contains("doc") && !name.contains("docker"),
            Topic::Releases => ["release", "publish"].iter().any(|word| name.contains(word)),
            _ => false,
        };
        if !topic.is_read_first() {
            let own = paths(evidence.all()).filter(fits).filter(|path| !is_further_reading(path));
            usual = covering(usual.iter().chain(own));
        }
        let takes_all = matches!(topic, Topic::Tooling | Topic::Tests);
        let own = commands(evidence.all())
            .filter(|it| (takes_all && !it.starts_with("git ") && !it.starts_with("gh ")) || fits(it));
        patterns.extend(merged(own.filter(|it| !runs(&patterns, it))));
        Self { paths: usual, commands: patterns, prompt, is_read_first: topic.is_read_first(), example: None }
    }

    /// What the section names, if `thirds` thirds of its paragraphs name something, or the first of a few does.
    fn by_names(evidence: &Evidence, thirds: usize) -> Result<Self, Reason> {
        let counts = |named: &&Named| match named {
            Named::Path(path) => !is_further_reading(path),
            Named::Command(_) => evidence.instructs,
        };
        let is_naming = |block: &&BTreeSet<Named>| block.iter().any(|it| counts(&it));
        let (blocks, all) = (&evidence.blocks, || evidence.all().into_iter().filter(counts));
        let opens = thirds == 1 && blocks.len() <= 6 && blocks.first().is_some_and(|first| is_naming(&first));
        let (paths, commands) = (covering(paths(all())), merged(commands(all())));
        match () {
            _ if paths.is_empty() && commands.is_empty() => Err(Reason::NamesNothing),
            _ if paths.len() > MOST_PLACES || commands.len() > MOST_PLACES => Err(Reason::Survey),
            _ if !opens && blocks.iter().filter(is_naming).count() * 3 < blocks.len() * thirds => {
                Err(Reason::InPassing)
            }
            _ => Ok(Self { paths, commands, ..Self::default() }),
        }
    }

    /// A section that names only source files, in passing, is about the code as a whole.
    fn by_source(evidence: &Evidence, view: &View<'_>) -> Option<Self> {
        let globs = view.tree.source_globs.clone();
        let is_source = |path: &String| globs.iter().any(|glob| path.ends_with(&glob[1..]));
        let own: Vec<_> =
            paths(evidence.all()).filter(|path| !is_further_reading(path) && !path.ends_with('/')).collect();
        let is_about_code = !own.is_empty() && own.into_iter().all(is_source) && !evidence.instructs;
        is_about_code.then(|| Self { paths: globs, ..Self::default() })
    }

    /// The lines of the header that say when the doc fires, and what it does then.
    pub fn trigger(&self) -> String {
        let glob = |path: &String| {
            let escaped = crate::lang::glob::escape(path);
            match path {
                _ if path.starts_with('*') => path.clone(),
                _ if path.ends_with('/') => escaped + "**",
                _ if path.contains('/') => escaped,
                _ => format!("/{escaped}"),
            }
        };
        let lists: [(_, Vec<_>); 3] = [
            ("paths", self.paths.iter().map(glob).collect()),
            ("match", self.commands.iter().map(|it| format!("cmd:{it}")).collect()),
            ("prompt", self.prompt.iter().map(|it| it.to_string()).collect()),
        ];
        let line = |(key, items): &(&str, Vec<String>)| {
            format!("{key}: [{}]\n", Vec::from_iter(items.iter().map(|it| quoted(it))).join(", "))
        };
        let lines: String = lists.iter().filter(|(_, items)| !items.is_empty()).map(line).collect();
        lines + "mode: once\n" + if self.is_read_first { "enforce: true\n" } else { "" }
    }

    pub fn examples(&self) -> String {
        let first = |words: &'_ str| words.split('|').next().unwrap_or_default().to_owned();
        let line = self.commands.first().map(|pattern| pattern.split(' ').map(first).collect::<Vec<_>>().join(" "));
        let events = [("file", self.example.clone()), ("command", line)];
        let items =
            events.iter().filter_map(|(key, value)| Some(format!("    - {key}: {}\n", quoted(value.as_ref()?))));
        format!("examples:\n  fires:\n{}", items.collect::<String>())
    }
}
