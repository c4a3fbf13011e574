//! One config file, read so that a bad key costs only itself, and the merging of several.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::Config;
use super::locate::{self, Segment, locate};
use crate::catalog::Problem;
use crate::catalog::trust::Trust;
use crate::lang::{Code, Diagnostic, Span};
use crate::words::nearest;
use crate::{limits, platform, text};

pub const FILE_NAMES: [&str; 3] = ["config.yaml", "config.yml", "ctxroute-config.json"];
/// Each bad key means another pass over the file. Past this many it is no config of ours.
const MOST_BAD_KEYS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub path: PathBuf,
    pub text: String,
    /// Only the valid keys.
    pub json: Json,
    pub config: Arc<Config>,
}

impl Layer {
    /// The config of a root: the first of its config files. Only the user's root needs no `trust`.
    pub fn of_root(root: &Path, trust: Option<&Trust>, problems: &mut Vec<Problem>) -> Self {
        let mut files = FILE_NAMES.iter().map(|name| root.join(name)).filter(|path| path.symlink_metadata().is_ok());
        let Some(first) = files.next() else { return Self::default() };
        let message = format!("this file is ignored, because `{}` is the config here", first.display());
        let ignored = Diagnostic::new(Code::BadConfig, Span::default(), message).help("merge the two");
        problems.extend(files.map(|path| Problem::new(&path, "", ignored.clone())));
        if let Some(Err(refusal)) = trust.map(|trust| trust.check_path(&first)) {
            problems.push(*refusal);
            return Self::default();
        }
        Self::read(&first, trust, problems)
    }

    /// Puts the text of `messageFile` in `message`, while it is known which config the path is relative to.
    fn read_message(&mut self, trust: Option<&Trust>, problems: &mut Vec<Problem>) {
        let wrap_up = &self.config.wrap_up;
        let Some(file) = wrap_up.message_file.as_ref().filter(|_| wrap_up.message.is_none()) else { return };
        let path = self.path.parent().unwrap_or(&self.path).join(file);
        let allowed = trust.map_or(Ok(()), |trust| trust.check_path(&path));
        match allowed.and_then(|()| {
            platform::read(&path, limits::DOC_BYTES).map_err(|error| Problem::unreadable(&path, &error).into())
        }) {
            Ok(bytes) => {
                let message = text::decode(&bytes).0.trim().to_owned();
                self.json["wrapUp"]["message"] = message.as_str().into();
                Arc::make_mut(&mut self.config).wrap_up.message = Some(message);
            }
            Err(problem) => problems.push(*problem),
        }
    }

    fn drop_untrusted(&mut self, trust: &Trust, problems: &mut Vec<Problem>) {
        for (keys, wish) in self.config.clone().wishes() {
            if let Err(refusal) = trust.check(&wish) {
                problems.push(Problem::new(
                    &self.path,
                    &self.text,
                    Diagnostic { span: locate(&self.path, &self.text, &keys), ..refusal },
                ));
                remove(&mut self.json, &keys);
                self.config = Arc::new(clean(&mut self.json, |_, _| ()));
            }
        }
    }

    pub fn read(path: &Path, trust: Option<&Trust>, problems: &mut Vec<Problem>) -> Self {
        match platform::read(path, limits::DOC_BYTES) {
            Ok(bytes) => {
                let (text, malformed) = text::decode(&bytes);
                problems.extend(
                    crate::catalog::index::misencoded(&text, malformed)
                        .map(|warning| Problem::new(path, &text, warning)),
                );
                let mut layer = Self::parse(path, text, problems);
                if let Some(trust) = trust {
                    layer.drop_untrusted(trust, problems);
                }
                layer.read_message(trust, problems);
                layer
            }
            Err(error) => {
                problems.push(Problem::unreadable(path, &error));
                Self::default()
            }
        }
    }

    pub fn parse(path: &Path, text: String, problems: &mut Vec<Problem>) -> Self {
        let mut json = parse(path, &text).unwrap_or_else(|error| {
            problems.push(Problem::new(path, &text, error));
            Json::Object(Map::new())
        });
        let config = clean(&mut json, |keys, message| {
            problems.push(Problem::new(path, &text, bad_key(path, &text, keys, message)))
        });
        Self { path: path.to_owned(), text, json, config: Arc::new(config) }
    }

    /// This layer with `over` on top: maps merge, and all else is replaced.
    pub fn merged(&self, over: &Self) -> Self {
        if over.json.as_object().is_none_or(Map::is_empty) {
            return self.clone();
        }
        if self.json.as_object().is_none_or(Map::is_empty) {
            return over.clone();
        }
        let mut json = self.json.clone();
        merge(&mut json, &over.json);
        let config = Arc::new(clean(&mut json, |_, _| ()));
        Self { json, config, ..over.clone() }
    }
}

fn parse(path: &Path, text: &str) -> Result<Json, Diagnostic> {
    let ignored = |at: usize, why: &dyn std::fmt::Display| {
        Diagnostic::new(Code::BadConfig, Span::new(at, at), format!("the file does not parse, and is ignored: {why}"))
    };
    let mut json: Json = match locate::is_yaml(path) {
        true => {
            serde_yaml::from_str(text).map_err(|error| ignored(error.location().map_or(0, |at| at.index()), &error))?
        }
        false => jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|error| ignored(error.range().start, error.kind()))?,
    };
    drop_nulls(&mut json);
    match json {
        Json::Null => Ok(Json::Object(Map::new())),
        Json::Object(_) => Ok(json),
        _ => Err(ignored(0, &"expected a map of `key: value` entries")),
    }
}

/// A key without a value is a key left out.
fn drop_nulls(json: &mut Json) {
    if let Json::Object(map) = json {
        map.retain(|_, value| !value.is_null());
        map.values_mut().for_each(drop_nulls);
    }
}

/// Takes the bad keys and list items out of `json`, reporting each.
fn clean(json: &mut Json, mut report: impl FnMut(&[Segment], &str)) -> Config {
    for _ in 0..MOST_BAD_KEYS {
        let error = match serde_path_to_error::deserialize(&*json) {
            Ok(config) => return config,
            Err(error) => error,
        };
        let keys = error.path().iter().map_while(|segment| match segment {
            serde_path_to_error::Segment::Map { key } => Some(Segment::Key(key.clone())),
            serde_path_to_error::Segment::Seq { index } => Some(Segment::Item(*index)),
            _ => None,
        });
        let keys: Vec<_> = keys.collect();
        report(&keys, &error.inner().to_string());
        remove(json, &keys);
    }
    report(&[], &format!("more than {MOST_BAD_KEYS} keys are bad"));
    *json = Json::Null;
    Config::default()
}

/// An item of a list is emptied and keeps its place, so that the later ones keep their numbers.
fn remove(json: &mut Json, path: &[Segment]) -> Option<Json> {
    let (last, parents) = path.split_last()?;
    let parent = parents.iter().try_fold(json, |json, segment| match segment {
        Segment::Key(key) => json.get_mut(key),
        Segment::Item(number) => json.get_mut(number),
    })?;
    match last {
        Segment::Key(key) => parent.as_object_mut()?.shift_remove(key),
        Segment::Item(number) => parent.get_mut(number).map(Json::take),
    }
}

/// Rewords serde's message, which lists the names that it expected in backticks.
fn bad_key(file: &Path, text: &str, keys: &[Segment], message: &str) -> Diagnostic {
    let (name, span) = (locate::name(keys), locate(file, text, keys));
    let mut names = message.split('`').skip(1).step_by(2);
    let meant = names.next().filter(|_| message.starts_with("unknown")).and_then(|typo| nearest(typo, names));
    let message = match message.split_once("expected struct") {
        _ if keys.is_empty() => format!("the file is ignored: {message}"),
        _ if message.starts_with("unknown field") => format!("unknown key `{name}` is ignored"),
        Some((found, _)) => format!("`{name}` is ignored: {found}expected a map"),
        None => format!("`{name}` is ignored: {}", message.replace("unknown variant", "unknown value")),
    };
    Diagnostic {
        help: meant.map(|meant| format!("did you mean `{meant}`?")),
        ..Diagnostic::new(Code::BadConfig, span, message)
    }
}

fn merge(under: &mut Json, over: &Json) {
    match (under, over) {
        (Json::Object(under), Json::Object(over)) => {
            over.iter().for_each(|(key, value)| merge(under.entry(key).or_insert(Json::Null), value))
        }
        (under, over) => *under = over.clone(),
    }
}
