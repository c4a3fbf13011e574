//! Reads the rule files of other vendors into a [`Header`]. Each format keeps the meaning that its vendor gives it.

use super::Header;
use super::document::Document;
use super::glob::{Anchoring, Dialect};
use super::key::DocKind;
use super::lower::Lowered;
use super::node::{Entry, Node, Value};
use super::paths::{self, PathGlob};
use super::rule::Mode;

words! {
    /// Another tool whose rule files ctxroute can deliver.
    Vendor {
        Claude = "claude",
        Cursor = "cursor",
        Copilot = "copilot",
        Windsurf = "windsurf",
        Kiro = "kiro",
        Cline = "cline",
    }
}

/// The keys by which the vendors' headers say when a rule applies.
pub const KEYS: [&str; 6] = ["globs", "alwaysApply", "applyTo", "trigger", "inclusion", "fileMatchPattern"];

/// Where a vendor keeps its rule files, and how it reads their globs.
pub struct Format {
    pub folders: &'static [&'static str],
    pub endings: &'static [&'static str],
    /// Whether rule files may be in subfolders.
    pub nests: bool,
    /// The key of the header that holds the globs.
    pub glob_key: &'static str,
    dialect: Dialect,
}

/// When a vendor's rule file applies.
enum When {
    Always,
    /// When a call touches a path that its globs match. A file without globs never applies.
    OnGlobs,
    /// Only when the user or the model picks it, so ctxroute never delivers it.
    Never,
}

impl Vendor {
    pub fn format(self) -> Format {
        let format = |folders, endings, nests, glob_key, anchoring| Format {
            folders,
            endings,
            nests,
            glob_key,
            dialect: Dialect { anchoring, wild_covers: self == Self::Claude },
        };
        match self {
            Self::Claude => format(&[".claude/rules"], &[".md"], true, "paths", Anchoring::InnerSlashBeforeTail),
            Self::Cursor => format(&[".cursor/rules"], &[".mdc"], true, "globs", Anchoring::Always),
            Self::Copilot => {
                format(&[".github/instructions"], &[".instructions.md"], true, "applyTo", Anchoring::Never)
            }
            Self::Windsurf => {
                format(&[".windsurf/rules", ".devin/rules"], &[".md"], false, "globs", Anchoring::InnerSlash)
            }
            Self::Kiro => format(&[".kiro/steering"], &[".md"], false, "fileMatchPattern", Anchoring::InnerSlash),
            Self::Cline => format(&[".clinerules"], &[".md", ".txt"], false, "paths", Anchoring::Always),
        }
    }

    /// Whether a glob without a slash, such as `*.ts`, matches only in the top folder.
    pub fn anchors_every_glob(self) -> bool {
        self.format().dialect.anchoring == Anchoring::Always
    }

    /// Works out when a rule file applies. A key that sets the mode, such as `alwaysApply`, wins over the globs.
    fn when(self, entries: &[Entry], globs: &[&str]) -> When {
        let word = |key| find(entries, key).and_then(|node| node.text().ok()).unwrap_or_default().to_lowercase();
        let any_of = |catch_alls: &[&str]| {
            globs.iter().any(|glob| catch_alls.contains(glob)) && !globs.iter().any(|glob| glob.starts_with('!'))
        };
        let always_if = |always| if always { When::Always } else { When::OnGlobs };
        match self {
            Self::Claude => always_if(globs.is_empty() || any_of(&["**"])),
            Self::Cursor => always_if(word("alwaysApply") == "true"),
            Self::Copilot => always_if(any_of(&["*", "**", "**/*"])),
            Self::Cline => always_if(!find(entries, "paths").is_some_and(|node| matches!(node.value, Value::List(_)))),
            Self::Windsurf => match word("trigger").as_str() {
                "always_on" => When::Always,
                "glob" => When::OnGlobs,
                _ => When::Never,
            },
            Self::Kiro => match word("inclusion").as_str() {
                "" | "always" => When::Always,
                "filematch" => When::OnGlobs,
                _ => When::Never,
            },
        }
    }
}

fn find<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Node> {
    entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(key)).map(|entry| &entry.node)
}

/// Lowers a vendor's rule file. Unknown keys are ignored, and a bad glob is dropped while the others still count.
pub fn lower(document: &Document<'_>, vendor: Vendor) -> Lowered {
    let mut lowered = Lowered::new(DocKind::Routed);
    let entries = match document.entries(&mut Vec::new()) {
        Ok(entries) => entries,
        Err(error) => return Lowered { diagnostics: vec![error], ..lowered },
    };
    let format = vendor.format();
    let node = find(&entries, format.glob_key).filter(|node| node.items().iter().any(|item| item.text().is_ok()));
    let written = node.map(paths::written).transpose().unwrap_or_else(|error| {
        lowered.diagnostics.push(error);
        None
    });
    let written = written.unwrap_or_default();
    let mut header = Header::default();
    header.options.mode = Some(Mode::Once);
    header.description = find(&entries, "description").and_then(|node| node.text().ok()).map(Into::into);
    match vendor.when(&entries, &written.iter().map(|(_, glob)| *glob).collect::<Vec<_>>()) {
        When::Always => lowered.kind = DocKind::Session,
        When::OnGlobs => {
            for (node, glob) in written {
                // The vendors that match with picomatch read `*.(ts|tsx)` as a choice.
                let braced = (vendor.anchors_every_glob() && glob.contains('|')).then(|| braces_for_group(glob));
                match PathGlob::parse(node, braced.as_deref().unwrap_or(glob), format.dialect) {
                    Ok(glob) => header.paths.push(glob),
                    Err(error) => lowered.diagnostics.push(error),
                }
            }
        }
        When::Never => {}
    }
    header.silent = lowered.kind == DocKind::Routed && header.paths.is_empty();
    Lowered { header: (!document.body.is_empty()).then_some(header), ..lowered }
}

fn braces_for_group(glob: &str) -> String {
    glob.replace("@(", "{").replace('(', "{").replace(')', "}").replace('|', ",")
}
