//! A folder of results, in which every file is whole and no earlier run's file is replaced unasked.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use orbweft::Error;
use tempfile::NamedTempFile;

use super::Result;

const SCRATCH_PREFIX: &str = ".partial-";

pub struct Output {
    folder: PathBuf,
    /// An earlier run's files that this run has not replaced.
    stale: BTreeSet<String>,
}

impl Output {
    /// Makes sure, before any long work, that the folder can be written. `is_result` knows a run's files by name.
    pub fn open(folder: &Path, overwrite: bool, is_result: fn(&str) -> bool) -> Result<Self> {
        let failed = |error: io::Error| Error::input(folder.display(), error);
        fs::create_dir_all(folder).and_then(|()| scratch_file(folder)).map_err(failed)?;
        let names =
            fs::read_dir(folder).map_err(failed)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        // A run that was killed while it wrote has left a scratch file.
        let stale: BTreeSet<String> =
            names.filter(|name| is_result(name) || name.starts_with(SCRATCH_PREFIX)).collect();
        if let Some(name) = stale.iter().find(|name| is_result(name)).filter(|_| !overwrite) {
            let cause = "already exists: choose another --out, or pass --overwrite to replace the earlier results";
            Err(Error::input(folder.join(name).display(), cause))?;
        }
        Ok(Self { folder: folder.into(), stale })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Spares those of the earlier run's files that this one carries on.
    pub fn keep(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.stale.retain(|name| !is_kept(name));
    }

    /// Writes a file under another name, and renames it once it is all on the disk.
    pub fn write(&mut self, name: &str, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result {
        let path = self.path(name);
        let attempt = || {
            let scratch = scratch_file(&self.folder)?;
            let mut writer = BufWriter::with_capacity(1 << 16, scratch.as_file());
            fill(&mut writer)?;
            writer.flush()?;
            drop(writer);
            scratch.as_file().sync_all()?;
            scratch.persist(&path).map_err(io::Error::from)
        };
        attempt().map_err(|error| Error::input(path.display(), error))?;
        self.stale.remove(name);
        Ok(())
    }

    /// Removes what is left of an overwritten run, so that the folder does not mix two.
    pub fn finish(self) -> Result {
        for path in self.stale.iter().map(|name| self.path(name)) {
            fs::remove_file(&path).map_err(|error| Error::input(path.display(), error))?;
        }
        Ok(())
    }
}

/// Unlike a usual temporary file, this gets the permissions of an ordinary one.
fn scratch_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(SCRATCH_PREFIX).make_in(folder, |path| File::create_new(path))
}

/// What follows the stem of a file in a series. One run's names then sort in the order of their numbers.
pub fn number_suffix(number: u64, last: u64) -> String {
    format!("-{number:0width$}", width = last.to_string().len().max(6))
}

/// Whether `name` is one of a series.
pub fn is_numbered(name: &str, stem: &str, extension: &str) -> bool {
    let number = name.strip_prefix(&format!("{stem}-")).and_then(|rest| rest.strip_suffix(&format!(".{extension}")));
    number.is_some_and(|number| number.len() >= 6 && number.bytes().all(|byte| byte.is_ascii_digit()))
}
