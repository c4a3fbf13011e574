//! The paths that one program touches through its operands and options, by "Touched paths" of `LANGUAGE.md`.

use super::Word;
use super::disk::{Access, Disk, Path, Touch, resolve};
use super::expansion::as_wildcard;
use super::invocation::Invocation;
use super::program::{Files, Runs};

/// Returns the touches of a command, without those of the command that it runs.
pub(super) fn touches(command: &Invocation, folder: &Path, disk: &Disk) -> Vec<Touch> {
    let Invocation { program, options, operands, inner } = command;
    let mut effects = Effects { folder: folder.clone(), disk, touches: Vec::new() };
    if let Some(folder) = command.value("-C") {
        effects.existing(&[folder], Access::Read);
        effects.folder = resolve(&effects.folder, folder);
    }
    effects.write(program.output.and_then(|option| command.value(option)).as_slice());
    if program.runs == Runs::Script && !command.has("-m") {
        effects.existing(inner.first().copied().as_slice(), Access::Read);
    }
    if program.files != Files::Ignores {
        let unknown = options.iter().filter(|(name, _)| program.option(name).is_none());
        effects.existing(&unknown.filter_map(|(_, value)| *value).collect::<Vec<_>>(), Access::Read);
    }

    let files = operands.get(usize::from(program.skips_first)..).unwrap_or_default();
    match program.files {
        Files::Ignores => {}
        Files::Deletes | Files::Modifies | Files::Moves if command.is_idle() && program.name != "gzip" => {
            effects.existing(files, Access::Named)
        }
        _ if command.is_idle() => effects.existing(files, Access::Read),
        Files::Names => effects.existing(files, Access::Named),
        Files::Edits if command.has("-i") => effects.write(&files.iter().map(|it| as_wildcard(it)).collect::<Vec<_>>()),
        Files::Reads | Files::Edits => effects.existing(files, Access::Read),
        Files::Writes => effects.write(files),
        Files::Modifies => effects.existing(files, Access::Modify),
        Files::Deletes => effects.delete(files, program.name == "rm" && command.has("-f")),
        Files::Copies | Files::Moves | Files::Links => effects.copy(command, files),
    }
    effects.touches
}

/// The touches of one command so far.
struct Effects<'a> {
    folder: Path,
    disk: &'a Disk,
    touches: Vec<Touch>,
}

impl Effects<'_> {
    fn paths(&self, words: &[Word]) -> Vec<Path> {
        words.iter().flat_map(|word| self.disk.expand(resolve(&self.folder, as_wildcard(word)))).collect()
    }

    fn is_in_folder(&self, path: &Path) -> bool {
        path.split_last().is_some_and(|(_, folder)| self.disk.is_folder(folder))
    }

    /// Touches the paths that exist, and the wildcards in a folder that does.
    fn existing(&mut self, words: &[Word], access: Access) {
        for path in self.paths(words) {
            if self.disk.exists(&path) || (is_wildcard(&path) && self.is_in_folder(&path)) {
                self.touches.push(self.disk.touch(path, access));
            }
        }
    }

    fn write(&mut self, words: &[Word]) {
        let paths = words.iter().flat_map(|word| self.disk.expand(resolve(&self.folder, word)));
        self.touches.extend(paths.map(|path| self.disk.write(path)));
    }

    fn delete(&mut self, words: &[Word], is_forced: bool) {
        for path in self.paths(words) {
            let is_lacking = !self.disk.exists(&path) && !is_wildcard(&path) && self.is_in_folder(&path);
            let access = if is_forced && is_lacking { Access::Named } else { Access::Delete };
            self.touches.push(self.disk.touch(path, access));
        }
    }

    fn copy(&mut self, command: &Invocation, operands: &[Word]) {
        let [sources @ .., target] = operands else { return };
        match command.program.files {
            Files::Moves => self.delete(sources, false),
            Files::Links => self.existing(sources, Access::Named),
            _ => self.existing(sources, Access::Read),
        }
        let target = resolve(&self.folder, target);
        for source in self.paths(sources) {
            let name = source.last().filter(|_| self.disk.is_folder(&target));
            let copy: Path = target.iter().chain(name).copied().collect();
            let copies = if self.disk.is_folder(&source) && self.disk.is_folder(&copy) {
                let within = self.disk.files.iter().filter_map(|file| file.strip_prefix(&source[..]));
                within.map(|names| [&copy, names].concat()).collect()
            } else {
                self.disk.expand(copy)
            };
            let only_creates = command.program.name == "cp" && command.has("-n");
            let written = copies.into_iter().map(|path| self.disk.write(path));
            self.touches.extend(written.filter(|touch| !only_creates || touch.access == Access::Create));
        }
    }
}

fn is_wildcard(path: &Path) -> bool {
    path.last().is_some_and(|name| name.contains('*'))
}
