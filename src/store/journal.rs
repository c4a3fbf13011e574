//! The journal, which records what went wrong. It holds no prompt, command or file text.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::{JournalSettings, LogLevel};
use crate::lang::Problem;
use crate::platform;
use crate::words::Word;

const VERSION: u32 = 1;

/// One line of the journal.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    /// When the entry was written, in seconds since the epoch.
    pub time: u64,
    pub level: LogLevel,
    pub code: String,
    pub detail: String,
}

/// Appends to the journal and to the log of compactions in the state folder, and rotates their files by size.
pub struct Journal {
    folder: PathBuf,
    settings: JournalSettings,
}

impl Journal {
    pub fn new(state_dir: &Path, settings: &JournalSettings) -> Self {
        Self { folder: state_dir.to_owned(), settings: *settings }
    }

    /// The path of one file of a log. Generation 0 is the current file, and higher ones are older.
    fn file(&self, log: &str, generation: u64) -> PathBuf {
        self.folder.join(if generation == 0 { format!("{log}.jsonl") } else { format!("{log}.{generation}.jsonl") })
    }

    /// Adds an entry to the log of compactions, which lies beside the journal and rotates as it does.
    pub fn compaction(&self, mut entry: serde_json::Value) {
        (entry["version"], entry["time"]) = (VERSION.into(), platform::now().as_secs().into());
        if let Err(error) = self.write("compactions", &entry) {
            self.error("bad-state", &format!("the compaction cannot be logged: {error}"));
        }
    }

    /// The entries of the journal's two newest files, oldest first. A line that cannot be parsed is skipped.
    pub fn recent(&self) -> Vec<Entry> {
        let files =
            [1, 0].map(|generation| platform::read(&self.file("journal", generation), usize::MAX).unwrap_or_default());
        files.iter().flat_map(|bytes| bytes.split(|byte| *byte == b'\n')).flat_map(serde_json::from_slice).collect()
    }

    pub fn problem(&self, problem: &Problem) {
        self.error(problem.diagnostic.code.word(), &problem.for_journal());
    }

    pub fn problems(&self, problems: &[Problem]) {
        problems.iter().for_each(|problem| self.problem(problem));
    }

    /// Records an error. If the journal cannot be written, the error goes to stderr, so that it is not lost.
    pub fn error(&self, code: &str, detail: &str) {
        if let Err(error) = self.append(LogLevel::Error, code, detail) {
            writeln!(io::stderr(), "ctxroute: {code}: {detail} (the journal cannot be written: {error})").ok();
        }
    }

    /// Records a detail, if the settings ask for the debug level.
    pub fn debug(&self, code: &str, detail: &str) {
        if self.settings.level == LogLevel::Debug {
            self.append(LogLevel::Debug, code, detail).ok();
        }
    }

    fn append(&self, level: LogLevel, code: &str, detail: &str) -> io::Result<()> {
        let entry = Entry {
            version: VERSION,
            time: platform::now().as_secs(),
            level,
            code: code.into(),
            detail: crate::text::excerpt(detail, 1000),
        };
        self.write("journal", &entry)
    }

    fn write(&self, log: &str, entry: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(entry)? + "\n";
        let limit = self.settings.max_bytes;
        if self.file(log, 0).metadata().is_ok_and(|file| file.len() + line.len() as u64 > limit) {
            self.rotate(log);
        }
        platform::open_private(&self.file(log, 0), std::fs::File::options().append(true))?.write_all(line.as_bytes())
    }

    /// Makes each file of a log one generation older, and deletes the oldest.
    ///
    /// Errors are ignored: a file may be missing, or another run may be rotating too.
    fn rotate(&self, log: &str) {
        let oldest = self.settings.kept_files - 1;
        std::fs::remove_file(self.file(log, oldest)).ok();
        for generation in (0..oldest).rev() {
            std::fs::rename(self.file(log, generation), self.file(log, generation + 1)).ok();
        }
    }
}
