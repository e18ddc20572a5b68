//! What a module may ask for. Past any of these it is refused.

pub use wavescope_source::limits::*;

pub const ID_BOUND: u32 = 1 << 20;
/// Decorations, once groups are expanded.
pub const DECORATIONS: usize = 1 << 20;
/// Constructs and calls inside one another.
pub const NESTING: usize = 256;
/// Types inside one another.
pub const TYPE_DEPTH: u8 = 64;
/// The parts of one value, or of a variable that is not in a buffer or in shared memory.
pub const VALUE_PARTS: u32 = 1 << 17;
/// Words read and scalars copied, counted anew for each inlined call.
pub const WORK: usize = 1 << 23;
pub const INSTRUCTIONS: usize = 1 << 20;
/// Exits from constructs, times the variables that those constructs change.
pub const MERGES: usize = 1 << 22;
pub const BINDINGS: usize = 2048;
pub const DESCRIPTOR_SETS: u32 = 32;
pub const DESCRIPTORS_PER_BINDING: u32 = 1 << 20;
pub const LOCATIONS: u32 = 128;
/// The constant part of an address.
pub const OFFSET: u32 = 1 << 31;
