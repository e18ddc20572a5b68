//! Between options and pipeline files, both ways; and the hashes by which shaders and pipelines are known.
//!
//! A pipeline's hash is that of its dump, which names each shader by its hash. So it covers all that decides the code
//! but the target, and a dump that is compiled again has the same.

use std::hash::Hasher;

use siphasher::sip::SipHasher13;
use wavescope_pal::pipe::{self, PipelineOptions, StageOptions};
use wavescope_source::Stage;

use crate::unit::Unit;
use crate::{Denormals, File, Options};

impl Options {
    /// The options for one shader of a pipeline file. Where both give a value, ours holds.
    pub(crate) fn with_pipeline(&self, pipeline: &pipe::Pipeline, shader: &pipe::Shader) -> Options {
        let (all, own) = (pipeline.options, shader.options);
        let mut state = pipeline.state.clone();
        state.shadow_table_high = self.state.shadow_table_high.or(state.shadow_table_high);
        state.ngg = self.state.ngg.or(state.ngg);
        let denormals = own.keep_denormals.map(|keep| if keep { Denormals::Keep } else { Denormals::Flush });
        Options {
            state,
            stage: Some(shader.stage),
            entry_point: shader.entry_point.clone().or_else(|| self.entry_point.clone()),
            wave_size: self.wave_size.or(own.wave_size),
            wgp_mode: self.wgp_mode.or(own.wgp_mode),
            vgpr_limit: self.vgpr_limit.or(own.vgpr_limit),
            sgpr_limit: self.sgpr_limit.or(own.sgpr_limit),
            denormals: self.denormals.or(denormals),
            disable_unrolling: self.disable_unrolling || own.disable_unrolling,
            disable_fma: self.disable_fma || own.disable_fma,
            workgroup_size: self.workgroup_size.or(own.workgroup_size),
            robust_buffer_access: self.robust_buffer_access || all.robust_buffer_access,
            disable_optimisation: self.disable_optimisation || all.disable_optimisation,
            unlinked: self.unlinked || all.unlinked,
            xnack: self.xnack || all.xnack,
            disable_gs_on_chip: self.disable_gs_on_chip || all.disable_gs_on_chip,
            tess_off_chip: self.tess_off_chip || all.tess_off_chip,
            lower_dynamic_indices: self.lower_dynamic_indices || all.lower_dynamic_indices,
            waves_per_eu: self.waves_per_eu.or(all.min_waves),
            max_waves_per_eu: self.max_waves_per_eu.or(all.max_waves),
            ..self.clone()
        }
    }

    /// Forgets the state that the options say to ignore.
    pub(crate) fn drop_ignored_state(&mut self) {
        if self.ignore_colour_formats {
            self.state.colour_targets.clear();
        }
        if self.auto_layout {
            self.state.resources = Default::default();
        }
    }

    fn pipeline_options(&self) -> PipelineOptions {
        PipelineOptions {
            robust_buffer_access: self.robust_buffer_access,
            disable_optimisation: self.disable_optimisation,
            unlinked: self.unlinked,
            xnack: self.xnack,
            disable_gs_on_chip: self.disable_gs_on_chip,
            tess_off_chip: self.tess_off_chip,
            lower_dynamic_indices: self.lower_dynamic_indices,
            min_waves: self.waves_per_eu,
            max_waves: self.max_waves_per_eu,
        }
    }

    fn stage_options(&self) -> StageOptions {
        StageOptions {
            wave_size: self.wave_size,
            wgp_mode: self.wgp_mode,
            vgpr_limit: self.vgpr_limit,
            sgpr_limit: self.sgpr_limit,
            keep_denormals: self.denormals.map(|mode| mode == Denormals::Keep),
            disable_unrolling: self.disable_unrolling,
            disable_fma: self.disable_fma,
            workgroup_size: self.workgroup_size,
        }
    }
}

/// A hash as file names and reports show it.
pub fn hash_text(hash: u64) -> String {
    format!("0x{hash:016X}")
}

/// Translated units as a pipeline file.
pub(crate) struct Description {
    text: String,
    pub hash: u64,
    /// The stage and the hash of each unit.
    pub shaders: Vec<(Stage, u64)>,
}

impl Description {
    /// Absent if there is no unit, or one whose stage is unknown.
    pub fn of(units: &[Unit], target: &wavescope_isa::Target) -> Option<Self> {
        let shaders: Vec<_> =
            units.iter().map(|unit| Some((unit.options.stage?, shader_hash(unit)))).collect::<Option<_>>()?;
        let describe = |(unit, &(stage, hash)): (&Unit, _)| pipe::Shader {
            stage,
            source: pipe::Source::File(shader_file(hash), [0; 2]),
            entry_point: unit.options.entry_point.clone().or_else(|| entry_point_of(unit, stage)),
            constants: unit.constants.clone(),
            options: unit.options.stage_options(),
        };
        let options = &units.first()?.options;
        let pipeline = pipe::Pipeline {
            shaders: units.iter().zip(&shaders).map(describe).collect(),
            state: options.state.clone(),
            options: options.pipeline_options(),
        };
        // Reading it back drops the state that concerns none of its stages, as reading the dump will.
        let text = pipe::read(&pipeline.to_string(), target).map_or(pipeline, |(essence, _)| essence).to_string();
        Some(Description { hash: SipHasher13::new().hash(text.as_bytes()), text, shaders })
    }

    /// amdllpc's name for such a pipeline.
    pub fn name(&self) -> String {
        let has = |wanted: &[Stage]| self.shaders.iter().any(|(stage, _)| wanted.contains(stage));
        let kind = match (has(&[Stage::TessellationControl, Stage::TessellationEvaluation]), has(&[Stage::Geometry])) {
            _ if has(&[Stage::Compute]) => "Cs",
            (true, true) => "GsTess",
            (true, false) => "Tess",
            (false, true) => "Gs",
            (false, false) => "VsFs",
        };
        format!("Pipeline{kind}_{}", hash_text(self.hash))
    }

    /// The pipeline file, then the SPIR-V that it names.
    pub fn files(&self, units: &[Unit], target: &str) -> Vec<File> {
        let text = format!("; Compiled with --target={target}\n\n{}", self.text);
        let binaries = units.iter().zip(&self.shaders).map(|(unit, &(_, hash))| {
            File::new(
                shader_file(hash),
                unit.module.words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
            )
        });
        [File::new(format!("{}.pipe", self.name()), text)].into_iter().chain(binaries).collect()
    }
}

fn shader_file(hash: u64) -> String {
    format!("Shader_{}.spv", hash_text(hash))
}

fn entry_point_of(unit: &Unit, stage: Stage) -> Option<String> {
    let entry_points = wavescope_spirv::outline(&unit.module.words).entry_points;
    entry_points.into_iter().find(|entry| entry.stage == stage).map(|entry| entry.name)
}

/// Leaves out file names and line numbers, so that a source keeps its hash when it moves or gains a comment.
fn shader_hash(unit: &Unit) -> u64 {
    let mut hasher = SipHasher13::new();
    wavescope_spirv::without_positions(&unit.module.words).for_each(|word| hasher.write(&word.to_le_bytes()));
    hasher.finish()
}
