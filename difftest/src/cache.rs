//! Keeps what the references computed on disk, under a hash of everything that it depends on.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A hash of a value's JSON.
pub fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("keys and results are plain data");
    sha1_smol::Sha1::from(json).digest().to_string()
}

/// The stored value for this key, or else the computed one, which is then stored. Errors are not stored.
pub fn cached<T: Serialize + DeserializeOwned>(key: &impl Serialize, compute: impl FnOnce() -> Result<T>) -> Result<T> {
    let name = digest(key);
    let folder = root()?.join(&name[..2]);
    let path = folder.join(&name[2..]);
    // A file that another run is still writing does not parse, and so counts as missing.
    if let Some(value) = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(value);
    }
    let value = compute()?;
    fs::create_dir_all(&folder)?;
    fs::write(&path, serde_json::to_vec(&value)?).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(value)
}

fn root() -> Result<PathBuf> {
    let usual = || Some(std::env::home_dir()?.join(".cache/wavescope"));
    let caches = std::env::var_os("WAVESCOPE_CACHE").map(PathBuf::from).or_else(usual);
    Ok(caches.context("there is no home folder: set WAVESCOPE_CACHE")?.join("difftest"))
}
