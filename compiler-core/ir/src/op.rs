//! What an instruction does. Each variant's comment lists its arguments in brackets.

use bitflags::bitflags;
use wavescope_source::Varying;

use crate::{Alu, ImageAction, ImageOp, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits, extended with zeros. True is 1.
    Const(u64),
    Alu(Alu),
    /// `[tuple]`
    Extract(u8),
    /// `[dwords…]`
    Tuple,

    /// `[condition]`
    If {
        otherwise: Value,
    },
    /// `[results of the first arm…]`; `reached` is false, and there are no arguments, if that arm never gets here.
    Else {
        end: Value,
        reached: bool,
    },
    Block {
        end: Value,
    },
    /// `[initial values…]`
    Loop {
        end: Value,
    },
    /// `[results, or a loop's next values…]`
    End {
        begin: Value,
        reached: bool,
    },
    /// `[results of the target…]`. Always the last instruction of its region or arm.
    Break {
        target: Value,
    },
    /// The n-th phi after the `Loop` or `End` marker `after` takes the n-th argument of each edge that leads there.
    Phi {
        after: Value,
    },

    BuiltIn(BuiltIn),
    /// 32 bits of a vertex attribute.
    Attribute {
        location: u8,
        component: u8,
    },
    /// `[i, j]`: a fragment input at those barycentric coordinates.
    Interpolate {
        varying: Varying,
        component: u8,
    },
    /// A fragment input as the primitive's given vertex wrote it; flat inputs are those of vertex 0.
    VertexValue {
        varying: Varying,
        component: u8,
        vertex: u8,
    },
    /// `[vertex]`: 32 bits that the stage before wrote, in a tessellation or geometry shader. What belongs to the whole
    /// patch has vertex 0.
    StageInput {
        output: Output,
        component: u8,
    },
    /// `[32 bits]`. Outputs stand outside every region, at the end, each component once. In a geometry shader they
    /// stand directly before each `EmitVertex` instead, and a tessellation control shader has none.
    Output {
        output: Output,
        component: u8,
    },
    /// `[vertex, 32 bits]`: an output of a tessellation control shader, which the patch's other invocations can read.
    StoreOutput {
        output: Output,
        component: u8,
    },
    /// `[vertex]`: what a `StoreOutput` left there.
    LoadOutput {
        output: Output,
        component: u8,
    },
    /// Makes a vertex of the `Output`s before it: each component of the stream that may have been written by then.
    EmitVertex {
        stream: u8,
    },
    /// Ends the stream's strip.
    EndPrimitive {
        stream: u8,
    },

    /// `[array index]`: a tuple. `binding` indexes `Shader::bindings`; `sampler` is set for a sampler, even as half of a combined one.
    Descriptor {
        binding: u16,
        sampler: bool,
        non_uniform: bool,
    },
    /// `[descriptor]`: a buffer's size in bytes.
    BufferSize,
    /// `[base, offset]`: 32 bits, extended with zeros.
    Load(Access),
    /// `[base, offset, 32 bits]`
    Store(Access),
    /// `[base, offset, value]`, and the comparand last for a compare-and-swap: the old value.
    Atomic(Atomic, Access),
    /// See [`ImageArgs`](crate::ImageArgs).
    Image(ImageOp),
    Barrier(Barrier),

    /// `[float]`
    Derivative {
        vertical: bool,
        fine: bool,
    },
    /// `[condition]`: those lanes stop for good. The code goes on, so this ends no region.
    Discard,
    /// `[condition]`: those lanes go on as helpers.
    Demote,
    IsHelper,
    Subgroup(Subgroup),
    /// 64 bits: the wave's own count of cycles, or the time that the whole device shares.
    Clock {
        real_time: bool,
    },

    /// Only in code that the back end has lowered.
    Launch(Launch),
}

/// Values that the pipeline supplies, 32 bits each unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltIn {
    VertexIndex,
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    /// The control point that a tessellation control shader makes, or the instance of a geometry shader.
    InvocationId,
    /// In tessellation and geometry shaders; a fragment shader reads it as a varying.
    PrimitiveId,
    /// How many vertices the input patch has.
    PatchVertices,
    /// A float; there are three.
    TessCoord(u8),
    FragCoord(u8),
    /// A boolean.
    FrontFacing,
    SampleId,
    SampleMask,
    /// The position within the pixel of sample `[index]`, along this axis.
    SamplePosition(u8),
    Layer,
    ShadingRate,
    /// The weight of vertex 1 (`i`, component 0) or vertex 2 (`j`, component 1).
    Barycentric {
        perspective: bool,
        at: SamplePoint,
        component: u8,
    },
    /// `i`/W, `j`/W and 1/W at the pixel's centre.
    PullModel(u8),
    LocalInvocationId(u8),
    WorkgroupId(u8),
    WorkgroupCount(u8),
    SubgroupId,
    SubgroupSize,
    SubgroupInvocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplePoint {
    Sample,
    Centre,
    Centroid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Output {
    Position,
    PointSize,
    Layer,
    ViewportIndex,
    /// The primitive's shading rate, as Vulkan's flags.
    ShadingRate,
    /// Clip distances, then cull distances: 0 is the first four, 1 the rest.
    Distances(u8),
    /// A varying, or a colour target.
    Location(u8),
    /// A varying that a whole patch shares.
    Patch(u8),
    TessLevelOuter,
    TessLevelInner,
    PrimitiveId,
    Depth,
    Stencil,
    SampleMask,
}

impl Output {
    /// What a fragment shader may read of it.
    pub fn varying(self) -> Option<Varying> {
        match self {
            Output::Location(location) => Some(Varying::Location(location.into())),
            Output::Distances(half) => Some(Varying::Distances(half)),
            Output::PrimitiveId => Some(Varying::PrimitiveId),
            Output::ViewportIndex => Some(Varying::ViewportIndex),
            _ => None,
        }
    }

    /// Whether a patch has one of it, rather than each of its vertices.
    pub fn is_per_patch(self) -> bool {
        matches!(self, Output::Patch(_) | Output::TessLevelOuter | Output::TessLevelInner)
    }
}

/// Where memory lies, and so what the `base` argument is. Where there is none, it is the constant 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// The base is a descriptor.
    Buffer,
    /// The base is a 64-bit address; the offset is unsigned.
    Global,
    Shared,
    PushConstant,
    /// One of `Shader::locals`. The optimiser leaves none of these.
    Local(u16),
    /// Each lane's own `Shader::scratch_bytes`.
    Scratch,
    /// `Shader::constant_data`.
    ConstantData,
    /// A vertex buffer: the base is a descriptor, and the offset is the index of the element. Made by the back end.
    Vertex,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AccessFlags: u8 {
        /// Nothing writes this memory while the shader runs, so a load is a pure function of its address.
        const READ_ONLY = 1;
        /// Other waves must see it, or be seen: it bypasses the caches that they do not share.
        const COHERENT = 2;
        /// Never merged, moved or removed.
        const VOLATILE = 4;
        /// One of two volatile dwords in a row that are an atomic access of 64 bits, and must become one instruction.
        const PAIRED = 8;
        /// With `COHERENT`: a fixed-function unit reads it, which may lie beyond the cache that all waves share.
        const FIXED_FUNCTION = 16;
    }
}

/// The address is `base + offset argument + self.offset`, and is a multiple of `bytes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// 1, 2 or 4. An atomic may have 8, and the back end loads a descriptor of 16 or 32 as a tuple.
    pub bytes: u8,
    pub flags: AccessFlags,
    /// Adding this to the offset argument never wraps round.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Add,
    Sub,
    IMin,
    IMax,
    UMin,
    UMax,
    And,
    Or,
    Xor,
    Exchange,
    CompareExchange,
    FAdd,
    FMin,
    FMax,
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Barrier: u8 {
        /// Waits for the whole workgroup.
        const EXECUTION = 1;
        /// Orders accesses to shared memory.
        const SHARED = 2;
        /// Orders accesses to buffers and images.
        const MEMORY = 4;
        /// The order holds for the device, not just the workgroup.
        const DEVICE = 8;
    }
}

/// Operations across the active lanes. Values have 32 bits unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subgroup {
    /// `[boolean]`: 64 bits, one per lane.
    Ballot,
    /// `[64 bits]`: how many of them are set below this lane's.
    CountBelow,
    /// `[value]`
    ReadFirst,
    /// `[value, lane]`, the lane being the same for all.
    ReadLane,
    /// `[value, lane]`
    Shuffle,
    /// `[value]`: from the lane whose index differs in these bits, the low five. Made by the back end.
    ShuffleXor(u8),
    /// `[value]`: two bits for each lane of a quad name the lane that it reads.
    QuadPermute(u8),
    /// `[value of any width]`, combined by an associative operation.
    Scan(Alu, Scan),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scan {
    Reduce,
    /// A reduction within each run of this many lanes, a power of two.
    Clustered(u8),
    Inclusive,
    Exclusive,
}

/// The hardware's own stage plumbing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Launch {
    /// What this scalar register holds when the wave starts.
    Sgpr(u8),
    Vgpr(u8),
    /// `[32-bit pointer]`: the 64-bit address of one of the driver's tables.
    Table,
    /// The 64-bit address of `Shader::constant_data`.
    ConstantData,
    /// `[count]`: true in the lanes below bits 22:16 of a uniform count, whose bits 5:0 are zero.
    LanesBelow,
    /// `[descriptor, index]`: the channels of a vertex buffer's element, converted from a format of the target's.
    Fetch {
        format: u8,
        offset: u16,
    },
    /// `[low, high]`: two channels of 16 bits, for an export.
    Pack(Packing),
    /// `[a value per bit of the mask…, the same of the second source…]`: the last export, for dual-source blending where
    /// neighbouring lanes exchange their colours.
    ExportSources {
        mask: u8,
    },
    /// `[a value per bit of the mask…]`
    Export {
        target: u8,
        mask: u8,
        done: bool,
    },
    /// `[payload]`: `s_sendmsg` with this immediate.
    Message(u16),
    /// `[descriptor, lane's offset, wave's offset, value]`: a dword into a swizzled ring, this many bytes further on.
    StoreSwizzled {
        offset: u32,
    },
    /// `[ordered id]`: waits until the groups before this one have had their turn at the feedback counters, or ends
    /// its own.
    TakeTurn {
        ends: bool,
    },
    /// `[dwords]`: changes a feedback buffer's counter, and gives its old value.
    CountFeedback {
        buffer: u8,
        subtracts: bool,
    },
    /// `[address, offset, ordered id and addend]`: adds if the id in memory is that one. Gives what memory held.
    AddInOrder,
    /// `[descriptor, vertex index, wave's offset, four values]`: one parameter into the attribute ring.
    StoreAttribute {
        parameter: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// Rounds towards zero.
    Half,
    Unorm,
    Snorm,
    Unsigned,
    Signed,
}

/// How far an instruction is from being a function of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Equal instructions give equal results, so an earlier one can stand in for a later.
    Pure,
    /// The result depends on memory, on the time or on which lanes are active. Removed when unused, but never moved.
    Reads,
    Writes,
    /// A region marker or a phi.
    Control,
}

impl Op {
    #[inline]
    pub fn effect(self) -> Effect {
        let of_load = |flags: AccessFlags| match flags {
            _ if flags.contains(AccessFlags::VOLATILE) => Effect::Writes,
            _ if flags.contains(AccessFlags::READ_ONLY) => Effect::Pure,
            _ => Effect::Reads,
        };
        match self {
            Op::If { .. }
            | Op::Else { .. }
            | Op::Block { .. }
            | Op::Loop { .. }
            | Op::End { .. }
            | Op::Break { .. }
            | Op::Phi { .. } => Effect::Control,
            Op::Load(access) => of_load(access.flags),
            Op::Image(image) => match image.action {
                ImageAction::Store | ImageAction::Atomic(_) => Effect::Writes,
                ImageAction::Load => of_load(image.flags),
                _ => Effect::Pure,
            },
            Op::Subgroup(Subgroup::CountBelow) => Effect::Pure,
            Op::LoadOutput { .. } | Op::IsHelper | Op::Subgroup(_) | Op::Clock { .. } => Effect::Reads,
            Op::Output { .. }
            | Op::StoreOutput { .. }
            | Op::EmitVertex { .. }
            | Op::EndPrimitive { .. }
            | Op::Store(_)
            | Op::Atomic(..)
            | Op::Barrier(_)
            | Op::Discard
            | Op::Demote => Effect::Writes,
            Op::Launch(
                Launch::Sgpr(_)
                | Launch::Vgpr(_)
                | Launch::Table
                | Launch::ConstantData
                | Launch::LanesBelow
                | Launch::Fetch { .. }
                | Launch::Pack(_),
            ) => Effect::Pure,
            Op::Launch(_) => Effect::Writes,
            _ => Effect::Pure,
        }
    }

    /// Empty for what does not access memory.
    pub(crate) fn access_flags(self) -> AccessFlags {
        match self {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => access.flags,
            Op::Image(image) => image.flags,
            _ => AccessFlags::empty(),
        }
    }

    /// The same operation, with the markers that it names renamed.
    #[inline]
    pub(crate) fn with_markers(self, rename: impl Fn(Value) -> Value) -> Op {
        match self {
            Op::If { otherwise } => Op::If { otherwise: rename(otherwise) },
            Op::Else { end, reached } => Op::Else { end: rename(end), reached },
            Op::Block { end } => Op::Block { end: rename(end) },
            Op::Loop { end } => Op::Loop { end: rename(end) },
            Op::End { begin, reached } => Op::End { begin: rename(begin), reached },
            Op::Break { target } => Op::Break { target: rename(target) },
            Op::Phi { after } => Op::Phi { after: rename(after) },
            op => op,
        }
    }

    /// Whether it reads the other lanes of its quad, which must then be running, if only as helpers.
    pub fn needs_whole_quads(self) -> bool {
        match self {
            Op::Derivative { .. } | Op::Subgroup(Subgroup::QuadPermute(_)) => true,
            Op::Image(image) => image.has_implicit_derivatives(),
            _ => false,
        }
    }
}
