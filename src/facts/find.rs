//! Works out which files a `find` deletes or gives to a command, where its tests are simple enough to be sure of.

use std::collections::VecDeque;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use super::commands::join;
use super::disk::{Disk, Found};
use super::shell::Word;

const RUNS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];

/// The arguments of one `find`.
pub struct Find<'a> {
    pub starts: &'a [Word],
    /// The words between the starts and the first action.
    tests: &'a [Word],
    /// The words from the first action on.
    actions: &'a [Word],
}

enum Test {
    Name(GlobMatcher),
    Path(GlobMatcher),
    Type(Found),
    MinDepth(usize),
    MaxDepth(usize),
}

/// One condition of a `find`: whether it is negated, and tests of which any may hold.
type Term = (bool, Vec<Test>);

impl<'a> Find<'a> {
    pub fn of(words: &'a [Word]) -> Self {
        let words = &words[words.iter().take_while(|word| ["-H", "-L", "-P"].contains(&&*word.text)).count()..];
        let (starts, rest) =
            words.split_at(words.iter().take_while(|it| !it.text.starts_with(['-', '(', '!'])).count());
        let is_action = |word: &Word| word.text == "-delete" || RUNS.contains(&&*word.text);
        let (tests, actions) = rest.split_at(rest.iter().position(is_action).unwrap_or(rest.len()));
        Self { starts, tests, actions }
    }

    pub fn deletes(&self) -> bool {
        self.actions.first().is_some_and(|action| action.text == "-delete")
    }

    /// The command of each `-exec`, with its `{}`.
    pub fn commands(&self) -> impl Iterator<Item = &'a [Word]> {
        let parts = self.actions.split(|word| word.text == ";" || word.text == "+");
        parts.filter_map(|part| Some(&part[part.iter().position(|word| RUNS.contains(&&*word.text))? + 1..]))
    }

    /// The paths that reach the first action, as `find` would print them in `folder`. The search goes down level by
    /// level, and each entry uses up one of `entries_left`. `None` if a test is not known.
    pub fn found(&self, folder: &Path, disk: &dyn Disk, entries_left: &mut usize) -> Option<Vec<String>> {
        let terms = terms(self.tests).filter(|_| self.starts.iter().all(|start| !start.wild))?;
        let deepest = terms.iter().flat_map(|(_, tests)| tests).find_map(|test| match test {
            Test::MaxDepth(depth) => Some(*depth),
            _ => None,
        });
        let starts =
            self.starts.iter().map(|start| start.text.clone()).chain(self.starts.is_empty().then(|| ".".into()));
        let (mut found, mut queue) = (Vec::new(), VecDeque::from_iter(starts.map(|start| (start, 0))));
        while let Some((name, depth)) = queue.pop_front() {
            let path = super::disk::locate(disk, folder, &name);
            let kind = disk.find(&path);
            let is_link = kind == Found::Folder && super::disk::is_link(disk, &path);
            if kind == Found::Folder && !is_link && deepest.is_none_or(|deepest| depth < deepest) && *entries_left > 0 {
                let inner: Vec<_> =
                    disk.list(&path).into_iter().filter(|it| it != ".git").take(*entries_left).collect();
                *entries_left -= inner.len();
                queue.extend(inner.iter().map(|inner| (join(&name, inner), depth + 1)));
            }
            let holds = |test: &Test| match test {
                Test::Name(glob) => glob.is_match(name.trim_end_matches('/').rsplit('/').next().unwrap_or_default()),
                Test::Path(glob) => glob.is_match(&name),
                Test::Type(wanted) => kind == *wanted && !is_link,
                Test::MinDepth(least) => depth >= *least,
                Test::MaxDepth(_) => true,
            };
            if kind != Found::Nothing && terms.iter().all(|(is_negated, tests)| tests.iter().any(holds) != *is_negated)
            {
                found.push(name);
            }
        }
        Some(found)
    }
}

/// Reads conditions that must all hold, each a test or `( TEST -o TEST … )`. `None` for anything else.
fn terms(words: &[Word]) -> Option<Vec<Term>> {
    let mut words =
        words.iter().map(|word| word.text.as_str()).filter(|word| !["-a", "-print", "-depth"].contains(word));
    let (mut terms, mut is_negated) = (Vec::new(), false);
    while let Some(word) = words.next() {
        let mut tests = Vec::new();
        match word {
            "!" | "-not" => {
                is_negated = !is_negated;
                continue;
            }
            "(" => loop {
                tests.push(test(words.next()?, words.next()?)?);
                match words.next()? {
                    ")" => break,
                    "-o" | "-or" => {}
                    _ => return None,
                }
            },
            _ => tests.push(test(word, words.next()?)?),
        }
        terms.push((std::mem::take(&mut is_negated), tests));
    }
    Some(terms)
}

fn test(name: &str, value: &str) -> Option<Test> {
    let glob =
        || Some(GlobBuilder::new(value).case_insensitive(name.starts_with("-i")).build().ok()?.compile_matcher());
    match (name, value) {
        ("-name" | "-iname", _) => glob().map(Test::Name),
        ("-path" | "-ipath" | "-wholename", _) => glob().map(Test::Path),
        ("-type", "f") => Some(Test::Type(Found::File)),
        ("-type", "d") => Some(Test::Type(Found::Folder)),
        ("-mindepth", _) => value.parse().ok().map(Test::MinDepth),
        ("-maxdepth", _) => value.parse().ok().map(Test::MaxDepth),
        _ => None,
    }
}
