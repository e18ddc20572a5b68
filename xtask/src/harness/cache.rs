//! Remembers what reference tools said, by the content that they were given.
//!
//! A tool's version is no part of the key: delete `target/corpus` after upgrading one.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::work_file;

pub fn key(content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}

/// An answer for each keyed item. `ask` gets all the items that have none yet, at once.
pub fn answers<Item, Answer: Clone + Serialize + DeserializeOwned>(
    tool: &str,
    items: &[(u64, Item)],
    ask: impl FnOnce(&[&Item]) -> Result<Vec<Answer>>,
) -> Result<Vec<Answer>> {
    let path = work_file(&format!("{tool}.json"))?;
    let stored = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let mut known: HashMap<u64, Answer> = stored.unwrap_or_default();
    let (keys, missing): (Vec<u64>, Vec<_>) =
        items.iter().filter(|(key, _)| !known.contains_key(key)).map(|(key, item)| (key, item)).unzip();
    if !missing.is_empty() {
        let new = ask(&missing)?;
        ensure!(new.len() == missing.len(), "{tool} gave {} answers for {} shaders", new.len(), missing.len());
        known.extend(keys.into_iter().zip(new));
        fs::write(&path, serde_json::to_vec(&known)?)?;
    }
    Ok(items.iter().map(|(key, _)| known[key].clone()).collect())
}
