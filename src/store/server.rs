//! The files of the resident server, which lie in a folder that only its user can enter.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::versioned::{self, ReadError, Versioned};
use crate::platform;
use crate::text::hex;

/// The folder `server` in a state folder.
#[derive(Clone)]
pub struct ServerFiles(pub PathBuf);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Secret {
    token: String,
}

impl Versioned for Secret {
    const VERSION: u32 = 1;
}

impl ServerFiles {
    pub fn of(state_dir: &Path) -> Self {
        Self(state_dir.join("server"))
    }

    /// Makes the folder. Its mode is all that keeps other users from the socket.
    pub fn create(&self) -> io::Result<()> {
        platform::create_private_dir(&self.0).and_then(|()| platform::make_private(&self.0))
    }

    pub fn socket(&self) -> PathBuf {
        self.0.join("socket")
    }

    /// The file that the running server holds locked.
    pub fn lock(&self) -> PathBuf {
        self.0.join("running.lock")
    }

    /// The file with the [name](platform::process_name) of the process that has last taken the lock.
    pub fn process(&self) -> PathBuf {
        self.0.join("process")
    }

    pub fn token_file(&self) -> PathBuf {
        self.0.join("token.json")
    }

    /// The token that an http request must have. It is empty if none has been made.
    pub fn read_token(&self) -> Result<String, ReadError> {
        versioned::read::<Secret>(&self.token_file()).map(|secret| secret.token)
    }

    /// The same, and empty too if it cannot be read, which `doctor` reports.
    pub fn token(&self) -> String {
        self.read_token().unwrap_or_default()
    }

    /// The token, which is made if there is none.
    pub fn ensure_token(&self) -> io::Result<String> {
        let (file, mut random) = (self.token_file(), [0; 24]);
        if let Some(token) = Some(self.token()).filter(|token| !token.is_empty()) {
            return Ok(token);
        }
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        let made = versioned::update(&file, |secret: &mut Secret| {
            secret.token = if secret.token.is_empty() { hex(&random) } else { secret.token.clone() };
            secret.token.clone()
        });
        made.map_err(|error| io::Error::other(format!("{} {error}", file.display())))
    }
}
