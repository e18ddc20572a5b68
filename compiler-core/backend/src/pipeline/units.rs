//! Deals a pipeline's shaders out to the hardware's stages.

use wavescope_ir::{Body, Shader};
use wavescope_isa::Features;
use wavescope_isa::launch::HardwareStage;
use wavescope_source::Stage;

use super::{MAX_GROUP_THREADS, find, last_before_rasteriser};
use crate::Options;

/// The shaders that one hardware stage runs, by their positions in the pipeline. The copy shader runs none.
pub struct Unit {
    pub stage: HardwareStage,
    pub shaders: std::ops::Range<usize>,
}

impl Unit {
    /// The shaders whose options it has.
    pub fn configured_by(&self) -> std::ops::Range<usize> {
        self.shaders.start - usize::from(self.shaders.is_empty())..self.shaders.end
    }
}

/// One shader's code within a program.
pub struct Part {
    pub stage: Stage,
    pub body: Body,
}

/// Takes the code out of the shaders of one hardware stage, and gives one shader that has all that it refers to.
pub fn merge(mut shaders: impl Iterator<Item = Shader>) -> (Shader, Vec<Part>) {
    let Some(mut merged) = shaders.next() else { return (Shader::new(Stage::Vertex), Vec::new()) };
    let mut parts = vec![Part { stage: merged.stage, body: std::mem::take(&mut merged.body) }];
    parts.extend(shaders.map(|shader| Part { stage: shader.stage, body: merged.absorb(shader) }));
    (merged, parts)
}

/// Known before optimisation, because the wave size depends on it.
pub fn uses_ngg(shaders: &[Shader], options: &Options) -> bool {
    let has_feedback = last_before_rasteriser(shaders).is_some_and(|last| !last.feedback.captures.is_empty());
    let tessellates = find(shaders, Stage::TessellationEvaluation).is_some();
    // gfx10 cannot give each invocation a group of its own after tessellation.
    let overflows = find(shaders, Stage::Geometry).is_some_and(|Shader { geometry, .. }| {
        geometry.max_vertices.saturating_mul(if tessellates { geometry.invocations } else { 1 }) > MAX_GROUP_THREADS
    });
    let is_wanted = options.state.ngg != Some(false) && !has_feedback && !overflows;
    options.target.has(Features::ATTRIBUTE_RING) || options.target.has(Features::NGG) && is_wanted
}

/// The hardware stages, in the order in which data goes through them.
pub fn units(shaders: &[Shader], options: &Options, is_ngg: bool) -> Vec<Unit> {
    let merges = options.target.has(Features::MERGED_STAGES);
    let mut units: Vec<Unit> = Vec::new();
    for (index, shader) in shaders.iter().map(|shader| shader.stage).enumerate() {
        let stage = match (shader, shaders.get(index + 1).map(|next| next.stage)) {
            (Stage::Compute, _) => HardwareStage::Cs,
            (Stage::Fragment, _) => HardwareStage::Ps,
            (Stage::TessellationControl, _) => HardwareStage::Hs,
            (Stage::Geometry, _) => HardwareStage::Gs,
            (_, Some(Stage::TessellationControl)) if merges => HardwareStage::Hs,
            (_, Some(Stage::TessellationControl)) => HardwareStage::Ls,
            (_, Some(Stage::Geometry)) if !merges => HardwareStage::Es,
            (_, Some(Stage::Geometry)) => HardwareStage::Gs,
            _ if is_ngg => HardwareStage::Gs,
            _ => HardwareStage::Vs,
        };
        match units.last_mut() {
            Some(last) if last.stage == stage => last.shaders.end += 1,
            _ => units.push(Unit { stage, shaders: index..index + 1 }),
        }
        if shader == Stage::Geometry && !is_ngg {
            units.push(Unit { stage: HardwareStage::Vs, shaders: index + 1..index + 1 });
        }
    }
    units
}
