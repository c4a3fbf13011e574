//! Notes one simple command, and then each command that it runs in turn.

use super::{Language, Reader, Shell};
use crate::facts::arguments::Arguments;
use crate::facts::commands::Command;
use crate::facts::find::Find;
use crate::facts::programs::{Known, Role, aliases};
use crate::facts::shell::{Simple, Word};
use crate::facts::successes::Options;
use crate::facts::values::Value;
use crate::facts::wrappers::{self, Wrapped};
use crate::limits::SHELL_LEVELS;

/// The wrappers whose command runs in the shell itself, so that its `cd`s and assignments last.
const IN_SAME_SHELL: [&str; 4] = ["builtin", "command", "eval", "time"];

impl Reader<'_> {
    pub(super) fn run(&mut self, simple: Simple, is_script: bool, shell: &mut Shell) {
        let texts: Vec<_> = simple.words.iter().map(|word| word.text.as_str()).collect();
        let known = if is_script { Known::nothing() } else { Known::of(&texts) };
        let (mut spellings, shown) = (aliases::of(&texts, &known), Value::new("simple command", texts.join(" ")));
        if simple.words.iter().any(|word| word.typed.is_some()) {
            let typed = simple.words.iter().map(|word| word.typed.as_ref().unwrap_or(&word.text));
            spellings.push(typed.filter(|text| !text.is_empty()).cloned().collect());
        }
        spellings.extend(simple.spellings.iter().cloned());
        if known.row().role == Role::RunsPackage {
            spellings.push(texts.iter().map(|text| wrappers::without_version(text).to_owned()).collect());
        }
        let (folder, is_remote) = (shell.position.folder.clone(), shell.is_remote);
        let (wraps, is_piped, deleted) = (false, false, Vec::new());
        let (place, needs) = (self.commands.list.len(), shell.progress.given);
        let mut command = Command {
            simple,
            known,
            folder,
            wraps,
            is_script,
            is_remote,
            is_piped,
            end: place,
            needs,
            deleted,
            spellings,
            shown,
        };
        self.change_shell(&command, shell);
        let role = command.known.row().role;
        let inner = if role == Role::Find {
            self.find(&mut command, shell)
        } else {
            Vec::from_iter(wrappers::unwrap(&command, self.hints))
        };
        let runs_unread_code = matches!(role, Role::Shell | Role::PowerShell | Role::Interpreter | Role::RunsByName)
            && inner.iter().all(|it| matches!(it, Wrapped::Script(_)));
        if runs_unread_code || command.program() == "xargs" {
            self.commands.unknown.push(Value::new("effects", command.shown.text.clone()));
        }
        self.commands.too_deep |= shell.level >= SHELL_LEVELS && !inner.is_empty();
        let mut if_ok = self.commands.sets.with(needs, place);
        if !inner.is_empty() && shell.level < SHELL_LEVELS {
            // The wrapper's place is taken now, so that the commands within it have their final indices.
            self.commands.list.push(command.clone());
            for wrapped in inner {
                self.run_wrapped(&mut command, wrapped, shell);
                if_ok = self.commands.sets.union(if_ok, shell.progress.if_ok.filter(|_| role != Role::Find));
                shell.progress.given = needs;
            }
            command.end = self.commands.list.len() - 1;
        }
        let status = command.arguments().first().map(|word| word.text.as_str());
        (shell.progress.if_ok, shell.progress.has_exited) = (if_ok, command.program() == "exit" && status != Some("0"));
        match self.commands.list.get_mut(place) {
            Some(taken) => *taken = command,
            None => self.commands.list.push(command),
        }
    }

    fn run_wrapped(&mut self, wrapper: &mut Command, wrapped: Wrapped, shell: &mut Shell) {
        let options = Arguments::leading(wrapper.own_arguments(), &wrapper.known);
        let folders = wrapper.known.folders.iter().map(String::as_str).chain(options.values_marked('@'));
        let folder = folders.fold(wrapper.folder.clone(), |folder, next| self.enter(folder.as_deref(), next));
        let outer = (shell.position.clone(), shell.variables.mark(), shell.is_nested, shell.is_remote);
        (shell.position.folder, shell.level, shell.is_nested) = (folder, shell.level + 1, true);
        shell.is_remote |= wrapper.known.row().is_remote;
        if matches!(wrapper.known.row().role, Role::Shell | Role::PowerShell) {
            shell.position.options = Options::default();
        }
        if wrapper.known.row().role == Role::Shell {
            shell.position.options.set(wrapper.own_arguments()[..options.end].iter().map(|word| word.text.as_str()));
        }
        // A wrapper that only the config names may do anything else with its arguments too.
        wrapper.wraps =
            !matches!((&wrapped, wrapper.known.row().role), (Wrapped::Script(_), _) | (_, Role::Find | Role::Plain));
        match wrapped {
            Wrapped::Line(line) => self.parse(&line, Language::Posix, shell),
            Wrapped::PowerShell(line) => self.parse(&line, Language::PowerShell, shell),
            Wrapped::Script(words) => self.run(Simple { words, ..Simple::default() }, true, shell),
            Wrapped::Command(words) => {
                // The wrapper's input goes to the command that it wraps, and so do its redirections unless they are
                // relative to another folder.
                let own =
                    if shell.position.folder == wrapper.folder { wrapper.simple.clone() } else { Simple::default() };
                let input = std::mem::take(&mut wrapper.simple.input);
                self.run(Simple { words, input, spellings: Vec::new(), ..own }, false, shell);
            }
        }
        let (position, mark);
        (position, mark, shell.is_nested, shell.is_remote) = outer;
        shell.level -= 1;
        if !IN_SAME_SHELL.contains(&wrapper.program()) {
            shell.position = position;
            shell.variables.undo(mark);
        }
    }

    /// Notes what a `find` deletes, and returns the commands that it runs.
    fn find(&mut self, command: &mut Command, shell: &Shell) -> Vec<Wrapped> {
        let find = Find::of(command.arguments());
        if !find.deletes() && find.commands().next().is_none() {
            return Vec::new();
        }
        let folder = self.folder_of(shell);
        let found = (!shell.is_remote).then(|| find.found(&folder, self.disk, &mut self.entries_left)).flatten();
        if found.is_none() || self.entries_left == 0 {
            self.commands.unknown.push(Value::new("effects", command.shown.text.clone()));
        }
        let mut found = found.unwrap_or_default();
        let deleted = if find.deletes() { found.clone() } else { Vec::new() };
        // Only the first action is sure to get all that passes the tests before it.
        let with_paths = |words: &[Word]| {
            let paths: Vec<_> = std::mem::take(&mut found).into_iter().map(Word::plain).collect();
            let at = words.iter().position(|word| word.text == "{}").filter(|_| !paths.is_empty());
            Wrapped::Command(at.map_or_else(|| words.to_vec(), |at| [&words[..at], &paths, &words[at + 1..]].concat()))
        };
        let inner = find.commands().map(with_paths).collect();
        command.deleted = deleted;
        inner
    }
}
