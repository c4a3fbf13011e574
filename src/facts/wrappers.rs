//! Recognises wrappers: commands such as `sudo` and `sh -c` that run another command.

use super::arguments::{Arguments, Valued};
use super::shell::Word;

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh"];

/// What a wrapper runs.
pub enum Wrapped<'a> {
    /// The words of one simple command, such as those after `sudo`.
    Command(&'a [Word]),
    /// A shell line that has yet to be parsed: the string of `sh -c`.
    Line(&'a str),
}

/// What `program` runs, if it is a known wrapper and its arguments name a command.
pub fn unwrap<'a>(program: &str, arguments: &'a [Word]) -> Option<Wrapped<'a>> {
    if SHELLS.contains(&program) {
        let (options, rest) = Arguments::leading(arguments, Valued { short: "oO", long: &[] });
        return rest.first().filter(|_| options.has(&["c"])).map(|line| Wrapped::Line(&line.text));
    }
    let (short, long, own_operands): (_, &[_], _) = match program {
        "sudo" => ("CDghpRrTtUu", &["user", "group", "host", "prompt", "chdir", "role", "type"], 0),
        "env" => ("Cu", &["chdir", "unset"], 0),
        "time" => ("fo", &["format", "output"], 0),
        "timeout" => ("ks", &["kill-after", "signal"], 1),
        "nohup" => ("", &[], 0),
        "xargs" => ("adEILnPs", &["arg-file", "delimiter", "max-args", "max-procs", "max-chars"], 0),
        _ => return None,
    };
    let rest = Arguments::leading(arguments, Valued { short, long }).1.get(own_operands..)?;
    let start = rest.iter().position(|word| !word.text.contains('=') && word.text != "-")?;
    Some(Wrapped::Command(&rest[start..]))
}
