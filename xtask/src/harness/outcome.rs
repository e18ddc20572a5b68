//! What the command's JSON says about one file.

use std::collections::HashMap;

use serde::Deserialize;

pub enum Outcome {
    /// One for each hardware stage.
    Compiled(Vec<Compiled>),
    /// The first error.
    Refused(String),
    Crashed(String),
}

#[derive(Deserialize)]
pub struct Compiled {
    #[serde(skip)]
    pub microseconds: f64,
    #[serde(skip)]
    pub pipeline_hash: String,
    pub stages: Vec<String>,
    pub hardware_stage: String,
    pub wave_size: u32,
    pub statistics: HashMap<String, serde_json::Value>,
    pub registers: Vec<Register>,
    pub code: Vec<CodeLine>,
}

#[derive(Deserialize, PartialEq)]
pub struct Register {
    pub name: String,
    pub value: u32,
}

#[derive(Deserialize, Hash, PartialEq)]
pub struct CodeLine {
    pub words: Vec<String>,
    pub text: String,
}

#[derive(Deserialize)]
pub(super) struct Report {
    compile_us: f64,
    diagnostics: Vec<Diagnostic>,
    hashes: Option<Hashes>,
    shaders: Vec<Compiled>,
}

#[derive(Deserialize)]
struct Hashes {
    pipeline: String,
}

#[derive(Deserialize)]
struct Diagnostic {
    severity: String,
    message: String,
}

impl Outcome {
    pub(super) fn new(report: Report) -> Self {
        let Report { compile_us: microseconds, diagnostics, hashes, shaders } = report;
        let hash = hashes.map(|hashes| hashes.pipeline).unwrap_or_default();
        let complete = |shader| Compiled { microseconds, pipeline_hash: hash.clone(), ..shader };
        match diagnostics.into_iter().find(|diagnostic| diagnostic.severity == "error") {
            Some(error) => Outcome::Refused(error.message),
            None if shaders.is_empty() => Outcome::Crashed("neither code nor an error".into()),
            None => Outcome::Compiled(shaders.into_iter().map(complete).collect()),
        }
    }

    /// Empty for a failure.
    pub fn programs(&self) -> &[Compiled] {
        if let Outcome::Compiled(programs) = self { programs } else { &[] }
    }

    /// The first hardware stage, which of a lone shader is the one that runs it.
    pub fn compiled(&self) -> Option<&Compiled> {
        self.programs().first()
    }

    pub fn into_compiled(self) -> Option<Compiled> {
        if let Outcome::Compiled(programs) = self { programs.into_iter().next() } else { None }
    }

    pub fn failure(&self) -> Option<&str> {
        if let Outcome::Refused(message) | Outcome::Crashed(message) = self { Some(message) } else { None }
    }
}

impl Compiled {
    /// Its name in a code object.
    pub fn symbol(&self) -> String {
        format!("_amdgpu_{}_main", self.hardware_stage)
    }

    /// 1 outside compute.
    pub fn workgroup_threads(&self) -> u32 {
        self.registers
            .iter()
            .filter(|register| register.name.starts_with("COMPUTE_NUM_THREAD"))
            .map(|axis| axis.value)
            .product()
    }

    pub fn statistic(&self, key: &str) -> f64 {
        self.statistics[key].as_f64().unwrap_or(f64::NAN)
    }
}
