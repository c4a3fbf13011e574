//! The compiled index of one folder of docs.
//!
//! Reading it borrows from its bytes. A doc's rule is decoded only if one of its needles is in the call.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::lang::document::Document;
use crate::lang::format::{Format, read_doc};
use crate::lang::key::DocKind;
use crate::lang::{Code, Header, Problem};
use crate::rules::needles::{joined, may_fire};
use crate::text::{fold, hash};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Index<'a> {
    /// Changes with what the user trusts.
    pub trust: u64,
    #[serde(borrow)]
    pub entries: Vec<Entry<'a>>,
}

/// A folder or a file. Its stamp tells whether the entry still holds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Entry<'a> {
    pub name: &'a str,
    pub stamp: u64,
    /// See [`may_fire`].
    pub needles: &'a str,
    /// A [`IndexedDoc`]. Empty unless this is a valid doc.
    doc: &'a [u8],
    /// Empty if there are none.
    problems: &'a [u8],
}

/// What an [`Entry`] borrows while an index is built.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    needles: String,
    doc: Vec<u8>,
    problems: Vec<u8>,
}

/// What the index keeps of a valid doc.
#[derive(Debug, Serialize, Deserialize)]
pub struct IndexedDoc {
    pub kind: DocKind,
    pub header: Header,
    /// Of the body.
    pub hash: u64,
}

impl Compiled {
    pub fn of_doc(path: &Path, name: &str, bytes: &[u8], format: Format) -> Self {
        let (text, lowered) = read_doc(bytes, format);
        let told = lowered.diagnostics.into_iter().filter(|found| found.is_error() || found.code == Code::NotUtf8);
        let mut compiled =
            Self::of_problems(&told.take(10).map(|found| Problem::new(path, &text, found)).collect::<Vec<_>>());
        if let Some(header) = lowered.header {
            let needles = match lowered.kind {
                DocKind::Mcp => vec![fold(name.trim_end_matches(".md").split('/').next().unwrap_or_default())],
                _ => header.needles(),
            };
            compiled.needles = joined(needles);
            compiled.doc = encode(&IndexedDoc { kind: lowered.kind, header, hash: hash(Document::split(&text).body) });
        }
        compiled
    }

    pub fn of_problems(problems: &[Problem]) -> Self {
        Self { problems: if problems.is_empty() { Vec::new() } else { encode(&problems) }, ..Self::default() }
    }

    pub fn entry<'a>(&'a self, name: &'a str, stamp: u64) -> Entry<'a> {
        Entry { name, stamp, needles: &self.needles, doc: &self.doc, problems: &self.problems }
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap_or_default()
}

impl Entry<'_> {
    /// The doc's rule, unless no call with this haystack can trigger it.
    pub fn candidate(&self, haystack: Option<&str>) -> Option<IndexedDoc> {
        let possible = !self.doc.is_empty() && may_fire(self.needles, haystack);
        possible.then(|| postcard::from_bytes(self.doc).ok())?
    }

    pub fn problems(&self) -> Vec<Problem> {
        if self.problems.is_empty() { Vec::new() } else { postcard::from_bytes(self.problems).unwrap_or_default() }
    }
}

impl<'a> Index<'a> {
    /// The entries, the `build` that wrote them, and a checksum.
    pub fn encode(&self, build: u64) -> Vec<u8> {
        let mut bytes = encode(self);
        bytes.extend(build.to_le_bytes());
        bytes.extend(hash(&bytes).to_le_bytes());
        bytes
    }

    /// An error says what is wrong with the bytes.
    pub fn decode(bytes: &'a [u8], build: u64) -> Result<Self, &'static str> {
        const DAMAGED: &str = "was damaged";
        let checked = bytes.split_last_chunk().filter(|(rest, checksum)| hash(rest) == u64::from_le_bytes(**checksum));
        match checked.and_then(|(rest, _)| rest.split_last_chunk()).ok_or(DAMAGED)? {
            (contents, writer) if u64::from_le_bytes(*writer) == build => {
                postcard::from_bytes(contents).or(Err(DAMAGED))
            }
            _ => Err("was written by another build"),
        }
    }
}
