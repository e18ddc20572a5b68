//! Asks Mesa's RADV driver, whose compiler is ACO, for a shader's statistics and compile time.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Compiled, cache};
use crate::process::{self, command};

/// The statistics that are compared, by our name and by ACO's.
pub const COMPARED: [(&str, &str); 6] = [
    ("instructions", "Instructions"),
    ("valu", "VALU"),
    ("salu", "SALU"),
    ("vmem", "VMEM"),
    ("smem", "SMEM"),
    ("vgprs_allocated", "VGPRs"),
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Shader {
    file: String,
    pub wave: u32,
    pub us: f64,
    #[serde(flatten)]
    statistics: HashMap<String, serde_json::Value>,
}

impl Shader {
    pub fn statistic(&self, name: &str) -> f64 {
        self.statistics[name].as_f64().unwrap_or(f64::NAN)
    }

    /// Our figure over ACO's, with a count of 0 taken as 1.
    pub fn ratio(&self, ours: &Compiled, (our_name, name): (&str, &str)) -> f64 {
        ours.statistic(our_name).max(1.0) / self.statistic(name).max(1.0)
    }
}

/// The name under which `on-radv` pretends to be this target, if it can.
pub fn gpu(target: &str) -> Option<&'static str> {
    Some(match target {
        "gfx704" => "bonaire",
        "gfx803" => "polaris10",
        "gfx810" => "stoney",
        "gfx900" => "vega10",
        "gfx902" => "raven",
        "gfx906" => "vega20",
        "gfx909" => "raven2",
        "gfx90c" => "renoir",
        "gfx1010" => "navi10",
        "gfx1030" => "navi21",
        "gfx1033" => "vangogh",
        "gfx1036" => "raphael_mendocino",
        "gfx1100" => "navi31",
        "gfx1102" => "navi33",
        "gfx1103" => "phoenix",
        "gfx1150" => "strix1",
        "gfx1201" => "gfx1201",
        _ => return None,
    })
}

/// Like [`compile`], but remembered from earlier runs.
pub fn statistics(gpu: &str, binaries: &[&Path]) -> Result<Vec<Option<Shader>>> {
    let keyed: Vec<_> = binaries.iter().map(|&path| Ok((cache::key(fs::read(path)?), path))).collect::<Result<_>>()?;
    cache::answers(&format!("aco-{gpu}"), &keyed, |new| {
        compile(gpu, &new.iter().map(|&&path| path).collect::<Vec<_>>(), 1)
    })
}

/// One entry per binary, empty where the driver refuses it. Times are the fastest of `repeat` compiles.
pub fn compile(gpu: &str, binaries: &[&Path], repeat: u32) -> Result<Vec<Option<Shader>>> {
    let output = process::output(
        command("on-radv").args([gpu, "aco-reference", "--repeat", &repeat.to_string()]).args(binaries),
    )?;
    let shaders = output.lines().filter_map(|line| serde_json::from_str::<Shader>(line).ok());
    let by_file: HashMap<_, _> = shaders.map(|shader| (shader.file.clone(), shader)).collect();
    Ok(binaries.iter().map(|path| by_file.get(&*path.to_string_lossy()).cloned()).collect())
}
