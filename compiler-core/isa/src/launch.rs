//! The contract between compiled code and whatever launches it, in the manner of PAL's ABI.
//!
//! Tables are addressed by 32-bit pointers whose upper half is the program counter's.

pub use wavescope_source::{
    Binding, DescriptorKind, DescriptorRange, RangeKind, ResourceMapping, RootContent, Varying,
};
use wavescope_source::{FragmentTests, Stage};

use crate::pipeline::Pipeline;

/// The hardware stage that runs a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HardwareStage {
    /// Before gfx9: a vertex shader that feeds tessellation.
    Ls,
    /// The tessellation control shader and, from gfx9, the vertex shader before it.
    Hs,
    /// Before gfx9: the shader that feeds a geometry shader.
    Es,
    /// A geometry shader and, from gfx9, the shader before it; or any NGG primitive shader.
    Gs,
    /// Without NGG: the last shader before the rasteriser, or the one that copies a geometry shader's vertices.
    Vs,
    Ps,
    Cs,
}

/// What the driver puts in one user SGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserData {
    /// Pointer to the driver's own table: see [`global_table`].
    GlobalTable,
    /// Without a resource mapping: pointer to the table of this descriptor set.
    DescriptorSet(u32),
    /// Pointer to a table of pointers, one dword per set number. Used when the sets outnumber the user SGPRs.
    DescriptorSetTable,
    /// This dword of the root table. Without a resource mapping, the root table is the push constants.
    Root(u32),
    /// Pointer to the whole root table.
    SpillTable,
    /// Pointer to the vertex buffers' descriptors, 16 bytes per binding. Without vertex attributes in the pipeline's
    /// state, each location is a binding.
    VertexBufferTable,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    /// The lower half of the 64-bit address of three dwords: the numbers of workgroups dispatched along each axis.
    WorkgroupCountsLow,
    /// The upper half, in the next SGPR.
    WorkgroupCountsHigh,
    /// Pointer to the descriptors of the transform feedback buffers, 16 bytes each.
    StreamOutTable,
    /// From gfx11: pointer to the state of the feedback buffers: see [`stream_out_control`].
    StreamOutControl,
    /// The number of samples in bits 15:0, and in 31:16 the index of their first position: see [`sample_positions`].
    SampleInfo,
    /// Holds nothing.
    Padding,
}

/// Byte offsets of the buffer descriptors in the table of [`UserData::GlobalTable`].
pub mod global_table {
    /// Scratch for graphics stages: swizzled by lane in units of a dword.
    pub const GRAPHICS_SCRATCH: u32 = 0;
    /// The same for compute.
    pub const COMPUTE_SCRATCH: u32 = 16;
    /// The ES-GS ring as ES writes it: swizzled in units of a dword over 64 lanes, which it adds to the index.
    pub const ES_RING_OUT: u32 = 32;
    /// The same memory as plain bytes.
    pub const GS_RING_IN: u32 = 48;
    /// The GS-VS ring for stream 0, and 16 bytes on for each further stream: swizzled in units of a dword over 16
    /// lanes, which it adds to the index. The shader puts in the stride.
    pub const GS_RING_OUT: u32 = 64;
    /// The same memory as plain bytes.
    pub const VS_RING_IN: u32 = 128;
    pub const TESS_FACTOR_RING: u32 = 144;
    pub const OFF_CHIP_RING: u32 = 160;
    /// The attribute ring, from gfx11 on.
    pub const ATTRIBUTE_RING: u32 = 176;
    /// See [`sample_positions`](super::sample_positions).
    pub const SAMPLE_POSITIONS: u32 = 192;
}

/// The buffer of sample positions has a pattern for one sample, then for two, for four and so on.
pub mod sample_positions {
    pub const PER_PATTERN: u32 = 16;
    /// A position starts with two floats: its offset from the pixel's centre.
    pub const BYTES: u32 = 16;
}

/// Byte offsets in the memory of [`UserData::StreamOutControl`]. What they hold counts dwords.
pub mod stream_out_control {
    /// For each buffer, where its counter's zero lies.
    pub const STARTS: u32 = 0;
    /// gfx12: for each buffer, the ordered id whose turn it is and the counter. gfx11 counts in its GS registers.
    pub const COUNTERS: u32 = 80;
}

/// The bits of SPI_PS_INPUT_ENA. A centre's follows its sample's, and a centroid's its centre's.
pub mod ps_input {
    pub const PERSP_SAMPLE: u32 = 0;
    pub const PERSP_CENTER: u32 = 1;
    pub const PERSP_PULL_MODEL: u32 = 3;
    pub const LINEAR_SAMPLE: u32 = 4;
    pub const LINEAR_CENTER: u32 = 5;
    pub const POS_X: u32 = 8;
    pub const POS_W: u32 = 11;
    pub const FRONT_FACE: u32 = 12;
    pub const ANCILLARY: u32 = 13;
    pub const SAMPLE_COVERAGE: u32 = 14;
    /// How many VGPRs each brings.
    pub const VGPRS: [u8; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];
}

/// The values of an export's field in SPI_SHADER_COL_FORMAT, and of SPI_SHADER_Z_FORMAT.
pub mod export_format {
    pub const R32: u32 = 1;
    pub const GR32: u32 = 2;
    pub const AR32: u32 = 3;
    /// This and the next four have all four channels, two to a register.
    pub const FLOAT16: u32 = 4;
    pub const UNORM16: u32 = 5;
    pub const SNORM16: u32 = 6;
    pub const UINT16: u32 = 7;
    pub const SINT16: u32 = 8;
    pub const ABGR32: u32 = 9;

    /// A bit for each channel that an export of this format has.
    pub fn channel_mask(format: u32) -> u32 {
        match format {
            R32 => 0b0001,
            GR32 => 0b0011,
            AR32 => 0b1001,
            _ => 0b1111,
        }
    }
}

/// One parameter slot: `param<n>` of a vertex stage or `attr<n>` of a pixel stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub varying: Varying,
    pub reading: Reading,
}

/// What a pixel wave is given of a parameter, which the driver sets in SPI_PS_INPUT_CNTL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    /// The first vertex's value: FLAT_SHADE.
    Flat,
    /// That value, and how the other two differ from it.
    Interpolated,
    /// The values of all three vertices: FLAT_SHADE, and bit 5 of OFFSET.
    PerVertex,
}

/// Everything about a program's launch that its registers do not say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The shaders that it runs, in order. The copy shader has none.
    pub stages: Vec<Stage>,
    pub pipeline: Pipeline,
    /// One entry per user SGPR, in order.
    pub user_data: Vec<UserData>,
    /// Those of its shaders. Their offsets hold only if `resources` has no nodes.
    pub bindings: Vec<Binding>,
    pub resources: ResourceMapping,
    pub parameters: Vec<Parameter>,
    /// Before gfx10, the address dwords that each image instruction takes from the images that it expects.
    pub image_addresses: Vec<u8>,
}

/// What the last stage before the rasteriser exports after the position: one vector for the first four, if any of them
/// is there, and then one for each half of the distances that is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PositionExtras {
    pub point_size: bool,
    pub shading_rate: bool,
    pub layer: bool,
    pub viewport: bool,
    /// A bit for each clip or cull distance.
    pub distances: u8,
    /// Those of the bits that stand for clip distances.
    pub clip_distances: u8,
}

/// What the hardware around a pixel stage must know of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PixelEffects {
    /// CB_SHADER_MASK: for each colour target, four bits for the channels that its export has. The exports go to the
    /// targets that have any, in order.
    pub colour_channels: u32,
    pub writes_depth: bool,
    pub writes_stencil: bool,
    pub writes_sample_mask: bool,
    pub kills: bool,
    pub alpha_to_coverage: bool,
    pub runs_per_sample: bool,
    pub forces_late_z: bool,
    pub tests: FragmentTests,
}

/// What a program asks of the hardware: the quantities from which its register words are computed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub vgprs: u32,
    pub agprs: u32,
    /// VGPRs of 32 lanes that the halves of a wave64 share, on gfx10.
    pub shared_vgprs: u32,
    /// Addressed SGPRs, without VCC and the other extra ones.
    pub sgprs: u32,
    pub uses_vcc: bool,
    pub uses_flat_scratch: bool,
    pub xnack: bool,
    /// It stores to a buffer or an image.
    pub writes_memory: bool,
    /// Per lane.
    pub scratch_bytes: u32,
    /// Per workgroup.
    pub lds_bytes: u32,
    pub user_sgprs: u32,
    /// The FLOAT_MODE field.
    pub float_mode: u8,
    pub wgp_mode: bool,
    /// For a graphics stage whose waves share LDS, the lanes of a full group; `[1, 1, 1]` for the others.
    pub workgroup_size: [u32; 3],
    /// Which workgroup ids arrive in SGPRs.
    pub workgroup_ids: [bool; 3],
    /// The SGPR with the wave's index in its workgroup arrives.
    pub workgroup_info: bool,
    /// The highest input VGPR that is loaded: TIDIG_COMP_CNT, or the VGPR_COMP_CNT of a vertex or evaluation shader.
    pub input_vgpr_components: u32,
    /// GS_VGPR_COMP_CNT.
    pub primitive_vgpr_components: u32,
    pub position_extras: PositionExtras,
    /// SPI_PS_INPUT_ENA, which SPI_PS_INPUT_ADDR equals.
    pub ps_inputs: u32,
    /// SPI_SHADER_COL_FORMAT.
    pub colour_formats: u32,
    /// SPI_SHADER_Z_FORMAT.
    pub depth_format: u32,
    pub pixel: PixelEffects,
}
