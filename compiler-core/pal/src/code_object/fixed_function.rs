//! The words that PAL expects of a graphics pipeline for the units around its shaders. The report leaves them out,
//! since they say nothing of the code.

use wavescope_isa::Generation;
use wavescope_isa::launch::{HardwareStage, Varying};

use super::{Launch, Pipeline};

/// Dword offsets: before gfx12, and on it.
type Offsets = [u32; 2];

const PA_CL_CLIP_CNTL: Offsets = [0xA204; 2];
const PA_CL_VTE_CNTL: Offsets = [0xA206, 0xA205];
const PA_SC_MODE_CNTL_1: Offsets = [0xA293; 2];
const PA_SU_VTX_CNTL: Offsets = [0xA2F9; 2];
const SPI_INTERP_CONTROL_0: Offsets = [0xA1B5, 0xA191];
const SPI_SHADER_IDX_FORMAT: Offsets = [0xA1C2, 0xA192];
const VGT_HOS_MAX_TESS_LEVEL: Offsets = [0xA286; 2];
const VGT_HOS_MIN_TESS_LEVEL: Offsets = [0xA287; 2];
const VGT_REUSE_OFF: Offsets = [0xA2AD, 0xA2A7];

/// Each register's dword offset and word.
pub(super) fn words(pipeline: &Pipeline) -> impl Iterator<Item = (u32, u32)> {
    let mut words = Vec::new();
    if pipeline.launch(HardwareStage::Hs).is_some() {
        words.extend([(VGT_HOS_MIN_TESS_LEVEL, 1f32.to_bits()), (VGT_HOS_MAX_TESS_LEVEL, 64f32.to_bits())]);
    }
    if let Some(last) = pipeline.last_vertex_stage() {
        words.extend(after_vertices(last, pipeline.state.rasteriser_discard));
    }
    words.extend(pipeline.launch(HardwareStage::Ps).into_iter().flat_map(before_pixels));
    let is_gfx12 = pipeline.programs[0].program.target.generation >= Generation::Gfx12;
    words.into_iter().map(move |(offsets, word)| (offsets[usize::from(is_gfx12)], word))
}

fn after_vertices(Launch { program, usage }: &Launch, discards: bool) -> impl Iterator<Item = (Offsets, u32)> {
    const DX_RASTERIZATION_KILL: u32 = 1 << 22;
    const DX_LINEAR_ATTR_CLIP_ENA: u32 = 1 << 24;
    const VTE_VPORT_PROVOKE_DISABLE: u32 = 1 << 25;
    /// Each axis is scaled and moved by the viewport, and the position has W and not its inverse.
    const VIEWPORT_TRANSFORM: u32 = 0x3f | 1 << 10;
    /// Centres lie at half pixels, and positions are rounded to even, with eight bits of fraction.
    const SNAPPING: u32 = 1 | 2 << 1 | 5 << 3;
    const ONE_COMPONENT: u32 = 1;
    let (pipeline, picks_viewport) = (&program.layout.pipeline, usage.position_extras.viewport);
    let captures_itself = pipeline.is_ngg && pipeline.feedback.iter().any(Option::is_some);
    let clipping = flag(discards, DX_RASTERIZATION_KILL) | flag(picks_viewport, VTE_VPORT_PROVOKE_DISABLE);
    let words = [
        (PA_CL_CLIP_CNTL, DX_LINEAR_ATTR_CLIP_ENA | clipping),
        (PA_CL_VTE_CNTL, VIEWPORT_TRANSFORM),
        (PA_SU_VTX_CNTL, SNAPPING),
        (VGT_REUSE_OFF, (picks_viewport || captures_itself).into()),
    ];
    words.into_iter().chain(pipeline.is_ngg.then_some((SPI_SHADER_IDX_FORMAT, ONE_COMPONENT)))
}

fn before_pixels(Launch { program, usage }: &Launch) -> [(Offsets, u32); 2] {
    const PS_ITER_SAMPLE: u32 = 1 << 16;
    /// Point sprites are on, and their parameter reads as (s, t, 0, 1).
    const POINT_SPRITES: u32 = 1 << 1 | 2 << 2 | 3 << 5 | 1 << 11;
    let reads_point = program.layout.parameters.iter().any(|input| input.varying == Varying::PointCoord);
    [
        (PA_SC_MODE_CNTL_1, flag(usage.pixel.runs_per_sample, PS_ITER_SAMPLE)),
        (SPI_INTERP_CONTROL_0, flag(reads_point, POINT_SPRITES)),
    ]
}

fn flag(is_set: bool, bits: u32) -> u32 {
    if is_set { bits } else { 0 }
}
