//! Writes the files that are asked for, but never over one that the command reads.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;

use same_file::Handle;
use wavescope_core::Diagnostic;

/// The files that must stay as they are, under whatever name.
pub struct Guard {
    /// Hashes of their handles, since a handle would keep its file open.
    inputs: HashSet<u64>,
}

impl Guard {
    /// `-` is the file from which the standard input comes.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let identity = |path: &Path| if path == "-" { hash(Handle::stdin()) } else { identity(path) };
        Guard { inputs: inputs.into_iter().filter_map(|path| identity(path.as_ref())).collect() }
    }

    pub fn check(&self, path: &Path) -> Result<(), Diagnostic> {
        if identity(path).is_some_and(|file| self.inputs.contains(&file)) {
            return Err(cannot_write(path, "it is one of the inputs"));
        }
        Ok(())
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.check(path)?;
        fs::write(path, bytes).map_err(|error| cannot_write(path, error))
    }
}

/// Whether both names lead to one regular file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    identity(one).is_some_and(|one| identity(other) == Some(one))
}

/// Absent unless it is a regular file: a device has nothing to lose, and opening a pipe would block.
fn identity(path: &Path) -> Option<u64> {
    path.is_file().then(|| hash(Handle::from_path(path)))?
}

fn hash(handle: io::Result<Handle>) -> Option<u64> {
    Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(handle.ok()?))
}

pub fn cannot_write(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {cause}", path.display()))
}
