//! Runs the small cases of `corpus/cases/` in memory, and compares what comes out with what the file says.
//! `CTXROUTE_BLESS=1` rewrites that.
//!
//! A line that starts with `>` is input, and the indented lines under it are its output. In both, `⏎` is a line break.
//! An input may have `«TEXT×N»` for N times that text, in which `№` counts from 1.

mod calls;
mod docs;
mod host;
mod sessions;

/// An output of more characters than this is cut, and given with its size.
const LONGEST_LINE: usize = 300;

/// Gives each input of a file to `run`, in order.
fn check(name: &str, mut run: impl FnMut(&str) -> Vec<String>) {
    let path = format!("{}/corpus/cases/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let (written, mut current) = (std::fs::read_to_string(&path).unwrap(), String::new());
    for line in written.lines().filter(|line| !line.starts_with("    ")) {
        current.extend([line, "\n"]);
        let output = line.strip_prefix("> ").map(|input| run(&expanded(input))).unwrap_or_default();
        current.extend(output.iter().map(|line| format!("    {}\n", shortened(line))));
    }
    if std::env::var_os("CTXROUTE_BLESS").is_some() {
        return std::fs::write(&path, current).unwrap();
    }
    let difference = written.lines().zip(current.lines()).zip(1..).find(|((written, current), _)| written != current);
    assert!(written == current, "{path} is out of date: {difference:#?}");
}

fn expanded(input: &str) -> String {
    let mut parts = input.split('«');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (repeat, rest) = part.split_once('»').unwrap();
        let (unit, count) = repeat.split_once('×').unwrap();
        text.extend((1..=count.parse().unwrap()).map(|number: usize| unit.replace('№', &number.to_string())));
        text += rest;
    }
    text.replace('⏎', "\n")
}

fn shortened(line: &str) -> String {
    let line = line.replace("/0/project/", "").replace('\n', "⏎").replace('\0', "␀");
    let run =
        |run: &[char]| if run.len() > 40 { format!("«{}×{}»", run[0], run.len()) } else { run.iter().collect() };
    let line: String = Vec::from_iter(line.trim_end().chars()).chunk_by(char::eq).map(run).collect();
    let all = Vec::from_iter(line.chars());
    if all.len() <= LONGEST_LINE {
        return String::from_iter(all);
    }
    let [start, end] = [&all[..90], &all[all.len() - 90..]].map(String::from_iter);
    format!("{start} … {end} ({} characters)", all.len())
}

/// The line `label: a, b`, or none if there is nothing to list.
fn listing<T: ToString>(label: &str, items: impl IntoIterator<Item = T>) -> Option<String> {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    (!items.is_empty()).then(|| format!("{label}: {}", items.join(", ")))
}

/// The names whose flag is set.
fn those<const N: usize>(flags: [(bool, &str); N]) -> impl Iterator<Item = &str> {
    flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
