//! Loading a scene from the file system.

use std::fs;
use std::path::Path;

use super::{Assets, LoadedScene, Scene};
use crate::{Error, Result};

/// The largest file that is read: enough for a table of the most particles.
const MAX_FILE_BYTES: u64 = 16 << 30;

impl LoadedScene {
    /// Loads a scene document, whose files are relative to it, or a bare particle file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = read(path)?;
        let mut assets = Assets::new();
        let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        if !is_json && !bytes.trim_ascii_start().starts_with(b"{") {
            assets.insert(&name, bytes);
            return Scene::for_particle_file(name).load(&assets);
        }
        let scene = Scene::parse(&String::from_utf8_lossy(&bytes)).map_err(|error| Error::input(name, error))?;
        for file in scene.files() {
            assets.insert(file, read(&path.with_file_name(file))?);
        }
        scene.load(&assets)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let failed = |error| Error::input(path.display(), error);
    let size = fs::metadata(path).map_err(failed)?.len();
    if size > MAX_FILE_BYTES {
        let cause = format!("{size} bytes are more than the limit of {} GiB", MAX_FILE_BYTES >> 30);
        return Err(Error::input(path.display(), cause));
    }
    fs::read(path).map_err(failed)
}
