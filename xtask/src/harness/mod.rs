//! What the tasks that measure a folder of shaders share: finding them, and running our command and the references.

pub mod aco;
pub mod cache;
mod compiler;
mod exportable;
pub mod khronos;
mod outcome;
mod selection;
pub mod shaders;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use compiler::{Compiler, Device};
pub use exportable::with_exportable_targets;
pub use outcome::{CodeLine, Compiled, Outcome};
pub use selection::Selection;

use crate::cargo::target_folder;

/// A path for a file that tools exchange.
pub fn work_file(name: &str) -> Result<PathBuf> {
    let folder = target_folder().join("corpus");
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder.join(name))
}

pub fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value.ln()));
    (sum / count).exp()
}
