//! What the programs of a graphics pipeline agree on with the fixed-function units between them.
//!
//! How each program lays out LDS and its share of a ring is the compiler's own business. `docs/stages.md` gives the
//! launch state of each stage.

use wavescope_source::{Domain, Geometry, Spacing, Stage};

/// The same for all the programs of a pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pipeline {
    /// The last stage before the rasteriser is a primitive shader.
    pub is_ngg: bool,
    pub patches: Option<Patches>,
    pub rings: Option<Rings>,
    pub feedback: [Option<FeedbackBuffer>; 4],
    /// The geometry shader's stream that is rasterised.
    pub raster_stream: u8,
    /// A vertex shader passes the primitive's id on, so no two primitives may share a provoking vertex.
    pub vertices_carry_primitive_id: bool,
    /// The most vertices, and primitives, in a group of a primitive shader that has no geometry shader but needs LDS.
    pub pass_through_group: Option<u32>,
    /// Of the primitives that reach the rasteriser.
    pub primitive_vertices: u32,
    /// The parameters that the pixel stage reads.
    pub pixel_inputs: u32,
}

impl Pipeline {
    /// The largest group of a primitive shader that has no geometry shader.
    pub const MAX_PASS_THROUGH_GROUP: u32 = 128;

    pub fn pass_through_size(&self) -> u32 {
        self.pass_through_group.unwrap_or(Self::MAX_PASS_THROUGH_GROUP)
    }
}

/// The state of tessellation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Patches {
    /// The most that one LS and HS group holds.
    pub per_group: u32,
    pub input_points: u32,
    pub output_points: u32,
    pub domain: Domain,
    pub spacing: Spacing,
    pub counter_clockwise: bool,
    pub point_mode: bool,
    /// The evaluation shader reads the off-chip ring, and not the LDS that the HS group leaves behind.
    pub is_off_chip: bool,
    pub control_wave_size: u32,
}

impl Patches {
    /// A group's share of the off-chip ring.
    pub const OFF_CHIP_BYTES: u32 = 32 << 10;

    /// How many outer and inner levels a patch has in the factor ring.
    pub fn levels(&self) -> (u8, u8) {
        match self.domain {
            Domain::Isolines => (2, 0),
            Domain::Triangles => (3, 1),
            Domain::Quads => (4, 2),
        }
    }

    /// The lanes of a full group: one for each control point, coming in or going out.
    pub fn threads(&self) -> u32 {
        self.per_group * self.input_points.max(self.output_points)
    }
}

/// The state of a geometry shader, and of the rings before and after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rings {
    pub geometry: Geometry,
    /// The stage that feeds it, if the pipeline has one.
    pub source: Option<Stage>,
    /// The dwords of one input vertex. From gfx9 the hardware is told 1, and so gives the indices of vertices.
    pub input_dwords: u32,
    /// The dwords of one emitted vertex, by stream.
    pub output_dwords: [u32; 4],
    /// Without NGG: both rings are in LDS. From gfx9 the first one always is.
    pub is_on_chip: bool,
    /// The most input vertices and primitives of one group. Off-chip on gfx7 and gfx8, there are no groups.
    pub vertices_per_group: u32,
    pub primitives_per_group: u32,
    /// With NGG: one primitive's invocations make too much for a group, so each is a group of its own.
    pub has_group_per_invocation: bool,
}

impl Rings {
    /// The lanes of a full group that run the geometry shader.
    pub fn invocations_per_group(&self) -> u32 {
        if self.has_group_per_invocation { 1 } else { self.primitives_per_group * self.geometry.invocations }
    }

    /// The dwords that one invocation can emit to the streams below this one; to all of them, for 4.
    pub fn dwords_before(&self, stream: usize) -> u32 {
        self.output_dwords[..stream].iter().sum::<u32>() * self.geometry.max_vertices
    }
}

/// A buffer that transform feedback writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FeedbackBuffer {
    pub stream: u8,
    /// In bytes, from one vertex to the next.
    pub stride: u32,
}
