//! A scratch user: a home, a git project, and ctxroute on `PATH`.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::process;

const GIT_CONFIG: &str = "[user]\nname = Dev\nemail = dev@example.invalid\n";

/// One project of a scratch user.
pub struct Sandbox {
    root: PathBuf,
    project: PathBuf,
}

impl Sandbox {
    /// A new user, in a new folder under `parent`, who has installed `binary` as `ctxroute`.
    /// The files stay until the caller removes `parent`.
    pub fn new(parent: &Path, binary: &Path) -> Result<Self> {
        let root = TempDir::with_prefix_in("user-", parent)?.keep().canonicalize()?;
        for folder in ["home", "bin", "tmp"] {
            fs::create_dir(root.join(folder))?;
        }
        symlink(binary, root.join("bin/ctxroute"))?;
        let user = Self { project: root.clone(), root };
        user.write(user.home().join(".gitconfig"), GIT_CONFIG)?;
        // A login shell takes the system's `PATH` unless the user's profile sets it again.
        let profile = format!("PATH='{}'\n", user.path_variable());
        user.write(user.home().join(".profile"), &profile)?;
        user.another_project("project")
    }

    /// A new, empty repository of the same user.
    pub fn another_project(&self, name: &str) -> Result<Self> {
        let project = self.root.join(name);
        process::stdout(self.command("git").args(["init", "-q"]).arg(&project))?;
        Ok(Self { root: self.root.clone(), project })
    }

    /// The same user in another folder, which is made if it is missing. A relative path is in the project.
    pub fn in_folder(&self, path: &str) -> Result<Self> {
        fs::create_dir_all(self.project.join(path))?;
        Ok(Self { root: self.root.clone(), project: self.project.join(path).canonicalize()? })
    }

    /// The folder that holds the home, the projects and the logs.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn project(&self) -> &Path {
        &self.project
    }

    /// Writes a file and its folders. A relative path is in the project.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) -> Result<()> {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().context("not the path of a file")?)?;
        fs::write(&path, text).with_context(|| format!("cannot write `{}`", path.display()))
    }

    /// Reads a file. A relative path is in the project.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<String> {
        let path = self.project.join(path);
        fs::read_to_string(&path).with_context(|| format!("cannot read `{}`", path.display()))
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.project.join(path).exists()
    }

    /// Writes the project doc `name`. An empty `frontmatter` gives a doc with none.
    pub fn doc(&self, name: &str, frontmatter: &str, body: &str) -> Result<()> {
        let text = match frontmatter {
            "" => format!("{body}\n"),
            _ => format!("---\n{frontmatter}\n---\n{body}\n"),
        };
        self.write(format!(".ctxroute/docs/{name}.md"), &text)
    }

    /// A command that runs in the project and inherits no variable.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", self.home())
            .env("PATH", self.path_variable())
            .env("TMPDIR", self.root.join("tmp"))
            .env("LANG", "C.UTF-8");
        command
    }

    /// Runs ctxroute, which must succeed, and returns its stdout.
    pub fn ctxroute(&self, args: &[&str]) -> Result<String> {
        process::stdout(self.command("ctxroute").args(args))
    }

    /// Runs git, which must succeed, and returns its stdout.
    pub fn git(&self, args: &[&str]) -> Result<String> {
        process::stdout(self.command("git").args(args))
    }

    /// Commits every file that git does not ignore.
    pub fn commit(&self) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "-q", "-m", "Share the project"])?;
        Ok(())
    }

    /// Takes ctxroute off this user's `PATH`.
    pub fn uninstall(&self) -> Result<()> {
        fs::remove_file(self.root.join("bin/ctxroute"))?;
        let other = which::which_in("ctxroute", Some(self.path_variable()), &self.project);
        ensure!(other.is_err(), "the system has a ctxroute too: {other:?}");
        Ok(())
    }

    /// Replaces this user's ctxroute with a shell script.
    pub fn install_instead(&self, script: &str) -> Result<()> {
        self.uninstall()?;
        let path = self.root.join("bin/ctxroute");
        self.write(&path, &format!("#!/bin/sh\n{script}\n"))?;
        Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
    }

    fn path_variable(&self) -> String {
        format!("{}/bin:/usr/bin:/bin:/usr/local/bin", self.root.display())
    }
}
