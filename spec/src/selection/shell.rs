//! What a shell line runs, derives, touches and writes. The line is given as its structure, so that the spec needs no
//! shell parser.

use super::Word;
use super::call::{Change, Facts, Origin, Written};
use super::command::{base_name, is_option};
use super::disk::{Access, Disk, Path, resolve};
use super::pattern::Text;

/// One part of a shell line.
#[derive(Clone)]
pub enum Step {
    /// A simple command, with its unquoted words and its redirections.
    Run(Vec<Word>, Vec<Redirect>),
    /// A wrapper such as `sudo`, with its own words and those of the command that it wraps.
    Wrap(Vec<Word>, Vec<Word>),
    Subshell(Vec<Step>),
    /// A call of `sh -c`, with its string as text and as structure.
    Script(Word, Vec<Step>),
}

/// A redirection of a simple command, with its file or its text.
#[derive(Clone)]
pub enum Redirect {
    From(Word),
    To(Word),
    Append(Word),
    Heredoc(Word),
    HereString(Word),
    /// A heredoc that holds a patch, as text and as structure.
    Patch(Word, Vec<Change>),
}

/// The folder in which the next command runs, which a `cd` changes.
#[derive(Clone)]
struct Shell<'a> {
    folder: Path,
    /// The last `commandCwd`.
    typed: Option<String>,
    disk: &'a Disk,
}

pub(super) fn read(steps: &[Step], folder: &Path, disk: &Disk, facts: &mut Facts) {
    Shell { folder: folder.clone(), typed: None, disk }.walk(steps, facts);
}

impl Shell<'_> {
    fn walk(mut self, steps: &[Step], facts: &mut Facts) {
        for step in steps {
            match step {
                Step::Run(words, _) if words[0] == "cd" => {
                    facts.commands.push(words.clone());
                    self.touch(words, facts);
                    let typed = self.join(words[1]);
                    facts.add_value("commandCwd", &typed, Origin::Derived);
                    self.typed = Some(typed);
                    self.folder = resolve(&self.folder, words[1]);
                }
                Step::Run(words, redirects) => {
                    self.run(words, facts);
                    self.touch(words, facts);
                    redirects.iter().for_each(|redirect| self.redirect(redirect, facts));
                    self.carry(words, redirects, facts);
                    self.write(words, redirects, facts);
                }
                Step::Wrap(wrapper, words) => {
                    self.run(&[&wrapper[..], words].concat(), facts);
                    self.run(words, facts);
                    self.touch(words, facts);
                    self.carry(words, &[], facts);
                }
                Step::Subshell(steps) => self.clone().walk(steps, facts),
                Step::Script(text, steps) => {
                    self.run(&["sh", "-c", text], facts);
                    self.clone().walk(steps, facts);
                }
            }
        }
    }

    fn join(&self, word: Word) -> String {
        match &self.typed {
            Some(folder) if !word.starts_with('/') => format!("{folder}/{word}"),
            _ => word.into(),
        }
    }

    fn run(&self, words: &[Word], facts: &mut Facts) {
        facts.commands.push(words.to_vec());
        self.derive(words, facts);
    }

    fn derive(&self, words: &[Word], facts: &mut Facts) {
        if self.typed.is_some() {
            words.iter().for_each(|word| facts.add_value("commandPaths", &self.join(word), Origin::Derived));
        }
    }

    fn redirect(&self, redirect: &Redirect, facts: &mut Facts) {
        if let Redirect::From(file) | Redirect::To(file) | Redirect::Append(file) = redirect {
            self.derive(&[file], facts);
        }
        match redirect {
            Redirect::From(file) => facts.touched.push(self.disk.touch(resolve(&self.folder, file), Access::Read)),
            Redirect::To(file) | Redirect::Append(file) if file.starts_with("/dev/") => {}
            Redirect::To(file) | Redirect::Append(file) => {
                facts.touched.push(self.disk.write(resolve(&self.folder, file)));
            }
            Redirect::Heredoc(_) | Redirect::HereString(_) => {}
            Redirect::Patch(_, changes) => drop(facts.apply(changes, &self.folder, self.disk)),
        }
    }

    /// Adds the text that one command writes, with the files that it goes to.
    fn write(&self, words: &[Word], redirects: &[Redirect], facts: &mut Facts) {
        let (mut texts, mut targets) = (Vec::new(), Vec::new());
        for redirect in redirects {
            match *redirect {
                Redirect::To(file) | Redirect::Append(file) if !file.starts_with("/dev/") => targets.push(file),
                Redirect::Heredoc(text) | Redirect::HereString(text) => texts.push(text),
                _ => {}
            }
        }
        match base_name(words[0]) {
            "echo" | "printf" if !targets.is_empty() => texts.extend(&words[1..]),
            "tee" => targets.extend(words[1..].iter().filter(|word| !is_option(word))),
            "cat" => {}
            _ => targets.clear(),
        }
        if targets.iter().any(|file| file.contains('*')) {
            targets.clear();
        }
        let files: Vec<_> = targets.iter().map(|file| resolve(&self.folder, file)).collect();
        let piece = |text| Written { text: Text::new(text), files: files.clone(), by_shell: true };
        facts.written.extend(texts.into_iter().map(piece));
    }

    /// Lets earlier text go to any file if this command may copy it, and has one of its files or a wildcard as an
    /// operand or after `<`.
    fn carry(&self, words: &[Word], redirects: &[Redirect], facts: &mut Facts) {
        let to_file =
            |it: &Redirect| matches!(it, Redirect::To(file) | Redirect::Append(file) if !file.starts_with("/dev/"));
        let program = base_name(words[0]);
        let copies = ["cat", "cp", "mv"].contains(&program) || (program == "git" && words.contains(&"mv"));
        if !copies && !redirects.iter().any(to_file) {
            return;
        }
        let sources = redirects.iter().filter_map(|redirect| match redirect {
            Redirect::From(file) => Some(file),
            _ => None,
        });
        for word in words[1..].iter().chain(sources) {
            let is_named = |piece: &Written| word.contains('*') || piece.files.contains(&resolve(&self.folder, word));
            let carried = facts.written.iter_mut().filter(|piece| piece.by_shell && is_named(piece));
            carried.for_each(|piece| piece.files.clear());
        }
    }

    /// Adds the paths that one command touches, by the table under "Touched paths" in `LANGUAGE.md`.
    fn touch(&self, words: &[Word], facts: &mut Facts) {
        let disk = self.disk;
        let (folder, program, arguments) = match words {
            ["git", "-C", folder, rest @ ..] => {
                self.touch(&["git", folder], facts);
                (resolve(&self.folder, folder), "git", rest)
            }
            _ => (self.folder.clone(), base_name(words[0]), &words[1..]),
        };
        let operands: Vec<Word> = arguments.iter().copied().filter(|word| !is_option(word)).collect();
        let (program, operands) = match (program, &operands[..]) {
            ("git", [action @ ("rm" | "mv"), rest @ ..]) => (*action, rest),
            (_, all) => (program, all),
        };
        let paths = |words: &[Word]| -> Vec<Path> {
            words.iter().flat_map(|word| disk.expand(resolve(&folder, word))).collect()
        };
        let values = arguments.iter().filter(|word| word.starts_with("--")).filter_map(|word| word.split_once('='));
        let mut read = paths(&values.map(|(_, value)| value).collect::<Vec<_>>());
        let (mut written, mut deleted) = (Vec::new(), Vec::new());
        match (program, operands) {
            ("echo" | "printf", _) => return,
            ("rm", files) => deleted = paths(files),
            ("tee" | "touch" | "truncate", files) => written = paths(files),
            ("sed", [_script, files @ ..]) if arguments.contains(&"-i") => written = paths(files),
            ("cp" | "mv", [sources @ .., target]) => {
                let target = resolve(&folder, target);
                for source in paths(sources) {
                    let name = source.last().filter(|_| disk.is_folder(&target));
                    written.push(target.iter().chain(name).copied().collect());
                    if program == "mv" { deleted.push(source) } else { read.push(source) }
                }
            }
            (_, others) => read.extend(paths(others)),
        }
        read.retain(|path| {
            let is_wildcard = |(name, folder): (&Word, &[Word])| name.contains('*') && disk.is_folder(folder);
            disk.exists(path) || path.split_last().is_some_and(is_wildcard)
        });
        facts.touched.extend(read.into_iter().map(|path| disk.touch(path, Access::Read)));
        facts.touched.extend(written.into_iter().map(|path| disk.write(path)));
        facts.touched.extend(deleted.into_iter().map(|path| disk.touch(path, Access::Delete)));
    }
}
