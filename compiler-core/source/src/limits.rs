//! What the hardware and Vulkan allow a shader. The front ends refuse more, and later passes rely on that.

pub const WORKGROUP_INVOCATIONS: u32 = 1024;
pub const SHARED_BYTES: u32 = 64 << 10;
pub const COLOUR_TARGETS: u32 = 8;
/// Clip and cull distances together.
pub const DISTANCES: u32 = 8;
pub const PATCH_VERTICES: u32 = 32;
/// By one invocation of a geometry shader.
pub const EMITTED_VERTICES: u32 = 1024;
pub const GEOMETRY_INVOCATIONS: u32 = 32;
pub const STREAMS: u32 = 4;
pub const FEEDBACK_BUFFERS: u32 = 4;
/// The bytes of one vertex in a transform feedback buffer.
pub const FEEDBACK_STRIDE: u32 = 2048;
