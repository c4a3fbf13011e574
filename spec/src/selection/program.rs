//! Some rows of the table "Programs" of `LANGUAGE.md`. The manual does not list options, so they are those of the real
//! programs, as far as the comparison uses them.

use super::Word;

/// Where the command that a program runs begins.
#[derive(Clone, Copy, PartialEq)]
pub enum Runs {
    Nothing,
    /// After this many operands.
    After(usize),
    /// At the first operand, which loses its `@version`.
    Package,
    AfterDashes,
    /// At the first operand or the value of `-m`, unless `-c` or `-e` holds the code.
    Script,
}

/// What a program does to its operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Files {
    /// They are no paths.
    Ignores,
    Names,
    Reads,
    /// It reads them, or writes them if it has `-i`.
    Edits,
    Writes,
    Modifies,
    Deletes,
    /// It writes the last operand, and reads the others.
    Copies,
    /// It writes the last operand, and deletes the others.
    Moves,
    /// It writes the last operand, and only names the others.
    Links,
}

/// A program, or a program with its subcommand.
#[derive(Clone, Copy)]
pub struct Program {
    pub name: Word,
    /// Its options, with blanks between them. The names of one have commas between them, and an `=` follows those of
    /// one that takes a value.
    pub options: Word,
    pub runs: Runs,
    /// Whether the paths of what it runs are not ours.
    pub is_remote: bool,
    pub files: Files,
    /// Whether its first operand is no path.
    pub skips_first: bool,
    /// The option whose value it writes.
    pub output: Option<Word>,
    /// The options with which it does nothing.
    pub idle: &'static [Word],
    pub needs_look: bool,
}

pub const UNKNOWN: Program = row("", "", Files::Reads);

const fn row(name: Word, options: Word, files: Files) -> Program {
    let (runs, output) = (Runs::Nothing, None);
    Program { name, options, runs, is_remote: false, files, skips_first: false, output, idle: &[], needs_look: true }
}

pub const fn wrapper(name: Word, options: Word, runs: Runs) -> Program {
    Program { runs, needs_look: false, ..row(name, options, Files::Ignores) }
}

const fn harmless(name: Word, files: Files) -> Program {
    Program { needs_look: false, ..row(name, "", files) }
}

const PROGRAMS: &[Program] = &[
    wrapper("sudo", "-u=", Runs::After(0)),
    wrapper("env", "", Runs::After(0)),
    wrapper("nohup", "", Runs::After(0)),
    wrapper("nice", "-n=", Runs::After(0)),
    wrapper("xargs", "", Runs::After(0)),
    wrapper("poetry run", "", Runs::After(0)),
    Program { idle: &["-v", "-V"], ..wrapper("command", "", Runs::After(0)) },
    Program { output: Some("-o"), ..wrapper("time", "-o=", Runs::After(0)) },
    wrapper("timeout", "-s=", Runs::After(1)),
    wrapper("npx", "", Runs::Package),
    wrapper("uv run", "", Runs::Package),
    wrapper("mise exec", "", Runs::AfterDashes),
    Program { is_remote: true, ..wrapper("docker exec", "-u=", Runs::After(1)) },
    Program { is_remote: true, ..wrapper("kubectl exec", "", Runs::AfterDashes) },
    Program { runs: Runs::Script, ..row("bash", "", Files::Reads) },
    Program { runs: Runs::Script, ..row("source", "", Files::Reads) },
    Program { runs: Runs::Script, ..row("python", "-m= -c=", Files::Reads) },
    Program { runs: Runs::Script, ..row("perl", "-e=", Files::Edits) },
    row("rm", "-r,-R,--recursive -f,--force -v,--verbose", Files::Deletes),
    row("unlink", "", Files::Deletes),
    row("tee", "", Files::Writes),
    row("touch", "", Files::Writes),
    row("truncate", "-s=", Files::Writes),
    row("shred", "", Files::Modifies),
    Program { skips_first: true, ..row("chmod", "", Files::Modifies) },
    Program { skips_first: true, ..row("sed", "", Files::Edits) },
    Program { idle: &["-c", "-k", "-l", "-t"], ..row("gzip", "", Files::Deletes) },
    Program { output: Some("-o"), ..row("sort", "-o=", Files::Reads) },
    Program { output: Some("-o"), ..row("curl", "-o= -X,--request=", Files::Reads) },
    row("cp", "", Files::Copies),
    Program { idle: &["-n"], ..row("rsync", "", Files::Copies) },
    row("mv", "", Files::Moves),
    row("ln", "", Files::Links),
    Program { skips_first: true, ..row("git", "-C=", Files::Reads) },
    Program { idle: &["-n", "--cached"], ..row("git rm", "", Files::Deletes) },
    Program { idle: &["-n"], ..row("git mv", "", Files::Moves) },
    row("git checkout", "", Files::Modifies),
    row("git commit", "-m,--message= -F= -n,--no-verify -a,--all", Files::Reads),
    row("git push", "-f,--force", Files::Reads),
    row("git reset", "--hard --soft", Files::Reads),
    row("kubectl", "-n,--namespace=", Files::Reads),
    row("make", "-C=", Files::Reads),
    row("cargo", "", Files::Reads),
    row("npm", "", Files::Reads),
    row("pnpm", "", Files::Reads),
    Program { skips_first: true, ..harmless("grep", Files::Reads) },
    harmless("git status", Files::Names),
    harmless("ls", Files::Names),
    harmless("test", Files::Names),
    harmless("echo", Files::Ignores),
    harmless("printf", Files::Ignores),
    harmless("cat", Files::Reads),
    harmless("cd", Files::Reads),
    harmless("true", Files::Reads),
];

pub fn known(name: &str) -> Option<Program> {
    let name = if name == "python3" { "python" } else { name };
    PROGRAMS.iter().find(|program| program.name == name).copied()
}

impl Program {
    /// Returns the first name of an option, and whether it takes a value. Git and the GNU tools also take the start of
    /// a long option.
    pub fn option(&self, typed: &str) -> Option<(Word, bool)> {
        let abbreviates = typed.starts_with("--") && (self.name.starts_with("git ") || self.name == "rm");
        let is_typed = |name: &str| name == typed || (abbreviates && name.starts_with(typed));
        let names = |option: Word| option.trim_end_matches('=').split(',');
        let option = self.options.split_whitespace().find(|option| names(option).any(is_typed))?;
        Some((names(option).next()?, option.ends_with('=')))
    }
}
