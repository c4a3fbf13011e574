//! Finds the paths and the commands that a section of an instruction file names.

use std::collections::BTreeSet;
use std::path::Path;

use crate::facts::commands::{Command, Commands};
use crate::lang::markdown::{self, LineKind};
use crate::os_path::{clean, slashed};

/// The programs whose name in backticks starts a command, with blanks between. In a block of shell code any name does.
const TOOLS: &str = "alembic ansible ansible-playbook aws az bazel biome black bun bundle cargo cdk cmake composer conda dbt \
    deno docker dotnet eslint flutter fly gcloud gh git glab go golangci-lint gradle hatch helm jest jlpm just kubectl make \
    mise mix mkdocs mvn mypy nix nox npm npx nx pdm pip playwright pnpm poetry pre-commit prettier prisma psql pulumi pyright \
    pytest rails rake rspec rubocop ruff sbt swift task terraform tofu tox tsc turbo uv vercel vitest wrangler xcodebuild yarn";
/// The programs that any task may run, so that they say nothing of what it is about.
const EVERYDAY: &str = ". awk bash cat cd chmod cp curl echo env exit export find grep head jq ls mkdir mv node open printf pwd \
    python python3 rg rm sed set sh sleep sort source tail test touch wc which xargs brew apt apt-get";
const EVERYDAY_GIT: [&str; 5] = ["status", "diff", "log", "show", "grep"];
/// The words after which one more is needed to say what a command does.
const GROUPS: [&str; 8] = ["run", "pr", "issue", "release", "compose", "pip", "labextension", "workflow"];
const SHELLS: [&str; 5] = ["bash", "sh", "shell", "console", "zsh"];

/// The files of a project.
pub struct Tree {
    /// Sorted paths within the project.
    files: Vec<String>,
    /// A glob for each ending of its main languages.
    pub(super) source_globs: Vec<String>,
}

/// A project as one of its files names it, which is relative to its own folder or to the top.
pub struct View<'a> {
    pub tree: &'a Tree,
    folder: &'a str,
}

/// One thing that a section names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Named {
    /// A file, or with a slash at its end a folder.
    Path(String),
    /// A program and the words that say what it is to do.
    Command(String),
}

/// All that a section names.
#[derive(Default)]
pub struct Evidence {
    /// What each paragraph, item, row or block of code names, in their order.
    pub blocks: Vec<BTreeSet<Named>>,
    /// The commands that come after a word such as "never". `None` stands for one that is too common to guard, as `rm` is.
    pub forbidden: BTreeSet<Option<String>>,
    /// Whether a command is given for the reader to run or to avoid. Others may be what the project's own code runs.
    pub instructs: bool,
}

impl Tree {
    pub fn new(mut files: Vec<String>) -> Self {
        files.retain(|file| !file.starts_with(".ctxroute/"));
        files.sort();
        Self { source_globs: super::topics::source_globs(&files), files }
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    /// The file itself, or the first file in the folder.
    pub fn first_at(&self, path: &str) -> Option<&str> {
        let found = self.files.get(self.files.partition_point(|file| file.as_str() < path))?;
        (found == path || (path.ends_with('/') && found.starts_with(path))).then_some(found)
    }

    pub fn seen_from<'a>(&'a self, file: &'a str) -> View<'a> {
        let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
        View { tree: self, folder: if folder.starts_with('.') { "" } else { folder } }
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

impl View<'_> {
    /// The file or folder that a word names. In prose only a word with a slash or a dot can name one.
    fn path(&self, word: &str, is_code: bool) -> Option<Named> {
        let word = word
            .trim_start_matches(['(', '[', '"', '\'', '*'])
            .trim_end_matches([')', ']', '"', '\'', ',', '.', ';', ':']);
        let word = word.split(['#', ':']).next()?;
        // A glob stands for the folder before its first wildcard.
        let word = word.find(['*', '{', '<']).map_or(Some(word), |at| Some(&word[..=word[..at].rfind('/')?]))?;
        let is_like_path = word.contains(['/', '.']) || (is_code && word.ends_with("file"));
        [self.folder, ""].iter().filter(|_| is_like_path).find_map(|folder| {
            let path = slashed(&clean(&Path::new(folder).join(word.trim_start_matches("./").trim_start_matches('/'))));
            let exists = |path: &String| self.tree.first_at(path).is_some();
            [path.clone(), path + "/"].into_iter().find(exists).map(Named::Path)
        })
    }

    /// The commands of a line. `is_shell` says that it is known to be one.
    fn commands(&self, line: &str, is_shell: bool) -> Vec<Named> {
        let line = line.trim().trim_start_matches("$ ").replace(['<', '>'], "_");
        let first = line.split(' ').find(|word| !word.contains('=')).unwrap_or_default();
        let is_script = |word: &str| {
            word.contains('/') && matches!(self.path(word, true), Some(Named::Path(it)) if !it.ends_with('/'))
        };
        let is_run = is_script(first) && (first.starts_with("./") || first.ends_with(".sh"));
        if line.len() > 1000 || !(is_shell || is_in(TOOLS, first) || is_run) {
            return Vec::new();
        }
        let commands = Commands::of_line(&line);
        let named = |command: &Command| {
            let (program, arguments) = (command.program(), command.arguments().iter().map(|word| word.text.as_str()));
            let is_name = |word: &&str| {
                word.starts_with(|c: char| c.is_ascii_lowercase())
                    && word.chars().all(|c| c.is_ascii_alphanumeric() || "-:_".contains(c))
            };
            let mut words: Vec<_> = arguments.take_while(is_name).take(2).collect();
            words.truncate(if words.first().is_some_and(|first| GROUPS.contains(first)) { 2 } else { 1 });
            let is_everyday = is_in(EVERYDAY, program)
                || (program == "git" && words.first().is_none_or(|it| EVERYDAY_GIT.contains(it)));
            let is_plain = program.starts_with(char::is_alphabetic)
                && program.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            (is_plain && !is_everyday && !command.wraps)
                .then(|| Named::Command([&[program][..], &words].concat().join(" ")))
        };
        commands.list.iter().filter_map(named).collect()
    }

    /// What a line of prose names. What it says of its commands is noted in `found`.
    fn in_prose(&self, line: &str, found: &mut Evidence) -> Vec<Named> {
        let (mut named, mut before, mut is_forbidden) = (Vec::new(), "", false);
        for (piece, is_code) in markdown::pieces(line) {
            let commands = if is_code { self.commands(piece, false) } else { Vec::new() };
            if is_code {
                let last_words =
                    || before.split_whitespace().rev().take(3).map(|word| word.to_lowercase().replace(['*', ':'], ""));
                let goes_on =
                    is_forbidden && before.split([' ', ',', '/']).all(|word| ["", "or", "nor", "and"].contains(&word));
                is_forbidden = goes_on || last_words().any(|word| is_in("never not don't forbidden avoid", &word));
                found.instructs |= !commands.is_empty()
                    && (is_forbidden || last_words().any(|word| is_in("run use using with always", &word)));
                let is_common =
                    commands.is_empty() && piece.split_once(' ').is_some_and(|(program, _)| is_in(EVERYDAY, program));
                let own = commands
                    .iter()
                    .filter_map(|it| if let Named::Command(it) = it { Some(Some(it.clone())) } else { None });
                found.forbidden.extend(own.chain(is_common.then_some(None)).filter(|_| is_forbidden));
            }
            let words = piece.split([' ', '(']).filter(|_| commands.is_empty());
            named.extend(words.filter_map(|word| self.path(word, is_code)));
            named.extend(commands);
            before = piece;
        }
        named
    }

    pub fn evidence(&self, text: &str) -> Evidence {
        let (mut found, mut language, mut is_open) = (Evidence::default(), None, false);
        for line in markdown::lines(text) {
            let (typed, mut named) = (line.text.trim(), Vec::new());
            let starts_item =
                line.text.starts_with(['-', '*', '|', '#']) || line.text.starts_with(|c: char| c.is_ascii_digit());
            match line.kind {
                LineKind::Comment => continue,
                LineKind::Fence => {
                    language = Some(typed.trim_start_matches(['`', '~']).trim()).filter(|_| language.is_none())
                }
                LineKind::Code if language.is_some_and(|it| it.is_empty() || SHELLS.contains(&it)) => {
                    let is_shell =
                        language.is_some_and(|it| !it.is_empty() && (it != "console" || typed.starts_with("$ ")));
                    named = self.commands(typed, is_shell);
                    found.instructs |= !named.is_empty();
                }
                LineKind::Code => {}
                LineKind::Prose if typed.is_empty() => is_open = false,
                LineKind::Prose => {
                    if !std::mem::replace(&mut is_open, true) || starts_item {
                        found.blocks.push(BTreeSet::new());
                    }
                    named = self.in_prose(typed, &mut found);
                }
            }
            if found.blocks.is_empty() && !named.is_empty() {
                found.blocks.push(BTreeSet::new());
            }
            found.blocks.last_mut().into_iter().for_each(|block| block.extend(named.drain(..)));
        }
        found
    }
}

impl Evidence {
    pub fn all(&self) -> BTreeSet<&Named> {
        self.blocks.iter().flatten().collect()
    }
}
