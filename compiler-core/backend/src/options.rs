//! What the caller may ask of the back end.

use wavescope_isa::Target;
use wavescope_source::PipelineState;

/// Whatever is `None` is chosen as the driver would. The caller has checked that the target has what they ask for.
#[derive(Clone, Debug)]
pub struct Options {
    pub target: &'static Target,
    pub wave_size: Option<u32>,
    pub vgpr_limit: Option<u32>,
    pub sgpr_limit: Option<u32>,
    /// Use few enough registers for this many waves per SIMD.
    pub waves_per_eu: Option<u32>,
    /// Whether 32-bit float arithmetic keeps denormals. That of 16 and 64 bits always does.
    pub keep_denormals: Option<bool>,
    pub wgp_mode: Option<bool>,
    pub robust_buffer_access: bool,
    pub xnack: bool,
    pub state: PipelineState,
    /// The geometry shader's rings are in LDS where they fit and the target has the choice.
    pub gs_on_chip: bool,
    /// The tessellation control shader's outputs go through memory, even where they could stay in LDS.
    pub tess_off_chip: bool,
    /// Unroll, flatten, move and schedule code, and optimise across stages.
    pub optimise: bool,
    pub unroll: bool,
    /// Turn arrays with a run-time index into selects wherever registers can hold them.
    pub lower_dynamic_indices: bool,
    /// Optimise across stages, and fit the fragment shader to the stage before it.
    pub link: bool,
    /// Check the IR after each pass, as debug builds always do.
    pub verify_ir: bool,
}

impl Options {
    pub fn new(target: &'static Target) -> Self {
        Options {
            target,
            wave_size: None,
            vgpr_limit: None,
            sgpr_limit: None,
            waves_per_eu: None,
            keep_denormals: None,
            wgp_mode: None,
            robust_buffer_access: false,
            xnack: false,
            state: PipelineState::default(),
            gs_on_chip: true,
            tess_off_chip: false,
            optimise: true,
            unroll: true,
            lower_dynamic_indices: false,
            link: true,
            verify_ir: false,
        }
    }
}
