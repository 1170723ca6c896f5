//! The bytes of the files that a scene names.

use crate::{Error, Result};

/// Files by the names that [`Scene::files`](super::Scene::files) gives. A page fetches them, the command reads them.
#[derive(Clone, Debug, Default)]
pub struct Assets(Vec<(String, Vec<u8>)>);

impl Assets {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, in place of any other of that name.
    pub fn insert(&mut self, name: impl Into<String>, bytes: Vec<u8>) {
        let name = name.into();
        self.0.retain(|(other, _)| *other != name);
        self.0.push((name, bytes));
    }

    /// The bytes of a file.
    pub fn get(&self, name: &str) -> Result<&[u8]> {
        let found = self.0.iter().find(|(other, _)| other == name);
        found.map(|(_, bytes)| &bytes[..]).ok_or_else(|| Error::input(name, "the scene needs this file"))
    }
}
