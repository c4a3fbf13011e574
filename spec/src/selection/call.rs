//! The section "The facts of a call" of `LANGUAGE.md`: what a rule can ask of one use of a tool.

use super::Word;
use super::disk::{Access, Disk, Path, Touch, resolve};
use super::pattern::Text;
use super::shell::{self, Step};

const CONTENT_KEYS: [Word; 4] = ["content", "body", "old_string", "new_string"];
const WRITTEN_KEYS: [Word; 3] = ["content", "new_string", "new_source"];
const PATH_KEYS: [Word; 3] = ["file_path", "path", "notebook_path"];
pub(crate) const WRITING_TOOLS: [Word; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

/// A parameter or a response. A string that has a structure is held both as text and as that structure.
#[derive(Clone)]
pub enum Data {
    Text(Word),
    Number(u32),
    List(Vec<Data>),
    Map(Vec<(Word, Data)>),
    Line(Word, Vec<Step>),
    Patch(Word, Vec<Change>),
    /// A string that holds JSON, as text and as structure.
    Json(Word, Box<Data>),
}

/// A header or a changed line of a patch.
#[derive(Clone, Copy)]
pub enum Change {
    Add(Word),
    Update(Word),
    Delete(Word),
    Move(Word, Word),
    AddedLine(Word),
    RemovedLine(Word),
}

/// A string of a call that patterns can be tried on, with its nearest object key.
pub struct Value {
    pub key: Word,
    pub text: Text,
    pub origin: Origin,
}

/// Where a value comes from, which decides the triggers and filters that see it.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Plain,
    /// A value at or below a content key.
    Content,
    /// The parameter `cwd`, which skills do not see.
    Cwd,
    /// The event's folder, which only skills see.
    Folder,
    Derived,
    Patch,
}

/// Everything that a rule can ask of one call.
#[derive(Default)]
pub struct Facts {
    /// The tool's own name, and its Claude Code names.
    pub names: Vec<Text>,
    /// The server and the tool, if this is a call of an MCP tool.
    pub mcp: Option<(Word, Word)>,
    pub parameters: Vec<(Word, Data)>,
    pub values: Vec<Value>,
    pub commands: Vec<Vec<Word>>,
    pub headers: Vec<Text>,
    pub touched: Vec<Touch>,
    pub written: Vec<Text>,
}

impl Data {
    /// Returns the strings in a response, which are what the key `response` reads.
    pub fn strings(&self) -> Vec<Text> {
        match self {
            Self::Text(text) | Self::Line(text, _) | Self::Patch(text, _) => vec![Text::new(text)],
            Self::Number(_) => Vec::new(),
            Self::List(items) => items.iter().flat_map(Self::strings).collect(),
            Self::Map(entries) => entries.iter().flat_map(|(_, data)| data.strings()).collect(),
            Self::Json(_, data) => data.strings(),
        }
    }
}

impl Facts {
    pub fn of(tool: Word, parameters: &[(Word, Data)], folder: &Path, disk: &Disk) -> Self {
        let aliases: &[Word] = if tool == "apply_patch" { &["Edit", "Write"] } else { &[] };
        let mut facts = Self {
            names: [tool].iter().chain(aliases).map(|name| Text::new(name)).collect(),
            mcp: split_mcp(tool),
            parameters: parameters.to_vec(),
            ..Self::default()
        };
        facts.add_value("cwd", &format!("/{}", folder.join("/")), Origin::Folder);
        for (key, data) in parameters {
            facts.read(key, data, if *key == "cwd" { Origin::Cwd } else { Origin::Plain }, folder, disk);
        }
        facts
    }

    fn read(&mut self, key: Word, data: &Data, origin: Origin, folder: &Path, disk: &Disk) {
        let origin = if CONTENT_KEYS.contains(&key) { Origin::Content } else { origin };
        match data {
            Data::Number(_) => {}
            Data::Map(entries) => entries.iter().for_each(|(key, data)| self.read(key, data, origin, folder, disk)),
            Data::List(items) => {
                items.iter().for_each(|item| self.read(key, item, origin, folder, disk));
                if key == "command" {
                    let words =
                        items.iter().filter_map(|item| if let Data::Text(word) = item { Some(*word) } else { None });
                    shell::read(&[Step::Run(words.collect(), Vec::new())], folder, disk, self);
                }
            }
            Data::Line(text, steps) => {
                self.add_value(key, text, origin);
                shell::read(steps, folder, disk, self);
            }
            Data::Patch(text, changes) => {
                self.add_value(key, text, Origin::Patch);
                let headers = self.apply(changes, folder, disk);
                self.headers.extend(headers);
            }
            Data::Text(text) | Data::Json(text, _) => {
                self.add_value(key, text, origin);
                if WRITTEN_KEYS.contains(&key) {
                    self.written.push(Text::new(text));
                }
                if PATH_KEYS.contains(&key) {
                    let path = resolve(folder, text);
                    let writes = WRITING_TOOLS.contains(&self.names[0].raw.as_str());
                    self.touched.push(if writes { disk.write(path) } else { disk.touch(path, Access::Read) });
                }
            }
        }
    }

    pub(super) fn add_value(&mut self, key: Word, text: &str, origin: Origin) {
        self.values.push(Value { key, text: Text::new(text), origin });
    }

    /// Notes what a patch touches and writes, and returns its headers.
    pub(super) fn apply(&mut self, changes: &[Change], folder: &Path, disk: &Disk) -> Vec<Text> {
        let mut files = Vec::new();
        for change in changes {
            match *change {
                Change::Add(file) => files.push((file, Access::Create)),
                Change::Update(file) => files.push((file, Access::Modify)),
                Change::Delete(file) => files.push((file, Access::Delete)),
                Change::Move(from, to) => files.extend([(from, Access::Delete), (to, Access::Create)]),
                Change::AddedLine(line) => self.written.push(Text::new(line)),
                Change::RemovedLine(_) => {}
            }
        }
        for &(file, access) in &files {
            self.touched.push(disk.touch(resolve(folder, file), access));
            if access == Access::Create {
                self.touched.push(disk.write(resolve(folder, file)));
            }
        }
        files.iter().map(|(file, _)| Text::new(file)).collect()
    }

    /// Returns the text or number at a dotted path in the parameters.
    pub fn at(&self, dotted: &str) -> Option<String> {
        fn find(entries: &[(Word, Data)], dotted: &str) -> Option<String> {
            let (first, rest) = dotted.split_once('.').map_or((dotted, None), |(first, rest)| (first, Some(rest)));
            match (&entries.iter().find(|(key, _)| *key == first)?.1, rest) {
                (Data::Map(entries), Some(rest)) => find(entries, rest),
                (Data::Text(text), None) => Some(text.to_string()),
                (Data::Number(number), None) => Some(number.to_string()),
                _ => None,
            }
        }
        find(&self.parameters, dotted)
    }
}

fn split_mcp(name: Word) -> Option<(Word, Word)> {
    let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    server.split('_').all(is_word).then_some((server, tool))
}
