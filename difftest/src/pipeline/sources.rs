//! Finds the GLSL of pipelines: in `.pipe` files, and in files that share a name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wavescope_core::{File, Stage};
use wavescope_source::Topology;

use super::Assembly;

/// The sections of a `.pipe` file that hold GLSL, in the order of [`Stage::ALL`].
const SECTIONS: [&str; 5] = ["VsGlsl", "TcsGlsl", "TesGlsl", "GsGlsl", "FsGlsl"];

#[derive(Clone, Default)]
pub struct Sources {
    /// In the order in which they run.
    pub shaders: Vec<(Stage, File)>,
    /// With none, the shaders say what they take.
    pub assembly: Option<Assembly>,
}

impl Sources {
    pub fn of_files(paths: &[PathBuf]) -> Result<Self> {
        let mut shaders = Vec::new();
        for (stage, path) in paths.iter().filter_map(|path| Some((stage_of(path)?, path))) {
            shaders.push((stage, File::new(path.to_string_lossy(), std::fs::read(path)?)));
        }
        shaders.sort_by_key(|&(stage, _)| stage);
        Ok(Sources { shaders, assembly: None })
    }

    /// Takes the inline GLSL and the topology. The rest of the state is the harness's own.
    pub fn of_pipe(text: &str) -> Self {
        let text = format!("\n{text}");
        let sections: BTreeMap<&str, &str> = text.split("\n[").filter_map(|section| section.split_once(']')).collect();
        let shaders = Stage::ALL.into_iter().zip(SECTIONS).filter_map(|(stage, name)| {
            Some((stage, File::new(format!("pipeline.{}", stage.extension()), sections.get(name)?.trim_start())))
        });
        let value = |key: &str| {
            let mut lines = sections.get("GraphicsPipelineState")?.lines().filter_map(|line| line.split_once('='));
            lines.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
        };
        let topology = value("topology").and_then(|name| {
            serde_json::from_value(name.strip_prefix("VK_PRIMITIVE_TOPOLOGY_")?.to_lowercase().into()).ok()
        });
        let control_points = value("patchControlPoints").and_then(|count| count.parse().ok()).unwrap_or(0);
        let is_whole = |&topology: &Topology| topology != Topology::PatchList || control_points > 0;
        let assembly = topology.filter(is_whole).map(|topology| Assembly { topology, control_points });
        Sources { shaders: shaders.collect(), assembly }
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.shaders.iter().any(|shader| shader.0 == stage)
    }
}

pub fn stage_of(path: &Path) -> Option<Stage> {
    Stage::ALL.into_iter().find(|stage| path.extension().is_some_and(|found| found == stage.extension()))
}

/// The pipelines among some files, each with the path that names it.
pub fn pipelines(files: &[PathBuf]) -> Result<Vec<(PathBuf, Sources)>> {
    let mut by_name = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
    let mut found = Vec::new();
    for path in files {
        if path.extension().is_some_and(|extension| extension == "pipe") {
            found.push((path.clone(), Sources::of_pipe(&String::from_utf8_lossy(&std::fs::read(path)?))));
        } else if stage_of(path).is_some_and(|stage| stage != Stage::Compute) {
            by_name.entry(path.with_extension("")).or_default().push(path.clone());
        }
    }
    for (name, paths) in by_name {
        found.push((name, Sources::of_files(&paths)?));
    }
    found.retain(|(_, sources)| sources.has(Stage::Vertex) && sources.shaders.len() > 1);
    Ok(found)
}
