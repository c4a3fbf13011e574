//! Reads the config file of a root, and leaves out what the project is not trusted with.

use std::path::Path;

use super::trust::Trust;
use crate::config::layer::ConfigLayer;
use crate::config::locate::locate;
use crate::lang::{Code, Diagnostic, Problem, Span};
use crate::{limits, platform, text};

/// The names that a root's config file may have. Only the first that exists is read.
pub const FILE_NAMES: [&str; 3] = ["config.yaml", "config.yml", "ctxroute-config.json"];

impl ConfigLayer {
    /// Reads the config of a root. `trust` is `None` for a root that needs none, such as the user's.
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

    /// Puts the text of `messageFile` in `message`. This comes before merging, as the path is relative to this config.
    fn read_message(&mut self, trust: Option<&Trust>, problems: &mut Vec<Problem>) {
        let Some(file) = &self.settings.wrap_up.message_file else { return };
        let path = self.path.parent().unwrap_or(&self.path).join(file);
        let allowed = trust.map_or(Ok(()), |trust| trust.check_path(&path));
        match allowed.and_then(|()| {
            platform::read(&path, limits::DOC_BYTES).map_err(|error| platform::unreadable(&path, &error).into())
        }) {
            Ok(bytes) => {
                self.json["wrapUp"]["message"] = text::decode(&bytes).0.trim().into();
                self.resolve();
            }
            Err(problem) => problems.push(*problem),
        }
    }

    /// Removes each key that needs a permission which the user has not granted, and reports it.
    fn drop_untrusted(&mut self, trust: &Trust, problems: &mut Vec<Problem>) {
        for (keys, permission) in self.settings.permissions() {
            if let Err(refusal) = trust.check(&permission) {
                problems.push(Problem::new(
                    &self.path,
                    &self.text,
                    Diagnostic { span: locate(&self.path, &self.text, &keys), ..refusal },
                ));
                self.remove(&keys);
            }
        }
    }

    /// Reads one config file. If it cannot be read, that is added to `problems` and the layer is empty.
    pub fn read(path: &Path, trust: Option<&Trust>, problems: &mut Vec<Problem>) -> Self {
        match platform::read(path, limits::DOC_BYTES) {
            Ok(bytes) => {
                let (text, malformed) = text::decode(&bytes);
                problems.extend(
                    crate::lang::format::misencoded(&text, malformed).map(|warning| Problem::new(path, &text, warning)),
                );
                let mut layer = Self::parse(path, text, problems);
                if let Some(trust) = trust {
                    layer.drop_untrusted(trust, problems);
                }
                layer.read_message(trust, problems);
                layer
            }
            Err(error) => {
                problems.push(platform::unreadable(path, &error));
                Self::default()
            }
        }
    }
}
