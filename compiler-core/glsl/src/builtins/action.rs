//! What a built-in function does, in terms near to SPIR-V. The checker, the folder and the emitter all go by this.

use spirv::{GlslStd450Op as Glsl, GroupOperation as Group, MemorySemantics, Op, Scope};
use wavescope_source::Stage;

use crate::token::Operator;

/// Where SPIR-V has an instruction for each of floats, signed and unsigned integers, an action names the first
/// that exists, and emission picks the right one.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Core(Op),
    Glsl(Glsl),
    /// An instruction of one of AMD's sets, by number.
    Amd(AmdSet, u8),
    /// An operator applied to each component, even of a matrix.
    Componentwise(Operator),
    /// `mix` with a `bool` selector.
    Select,
    /// An instruction that gives a pair, of which the second goes to an `out` parameter.
    Split(Glsl),
    Carry(Op),
    MultiplyExtended,
    /// An instruction with no operands or result.
    Command(Op),
    /// Makes a geometry shader's vertex, or ends its strip.
    Emit(Op),
    Derivative(Op),
    Interpolate(Glsl),
    InterpolateAtVertex,
    Atomic(Op),
    ControlBarrier(Scope),
    MemoryBarrier(Scope, Memory),
    /// `controlBarrier` and `memoryBarrier` with their scopes as arguments.
    ScopedBarrier(Op),
    /// An instruction whose first operand is the subgroup scope.
    Subgroup(Op),
    /// The same, with a group operation next.
    Reduce(Op, Group),
    QuadSwap(u8),
    /// `ballotARB`: the ballot as one 64-bit integer.
    Ballot64,
    Clock(Scope),
    /// The integer dot product; `swapped` if the unsigned operand is written first.
    IntegerDot {
        op: Op,
        swapped: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AmdSet {
    TrinaryMinMax,
    Ballot,
    Gcn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    All,
    Buffer,
    Shared,
    Image,
}

impl Memory {
    pub fn semantics(self) -> MemorySemantics {
        MemorySemantics::ACQUIRE_RELEASE
            | match self {
                Memory::Buffer => MemorySemantics::UNIFORM_MEMORY,
                Memory::Shared => MemorySemantics::WORKGROUP_MEMORY,
                Memory::Image => MemorySemantics::IMAGE_MEMORY,
                Memory::All => {
                    MemorySemantics::UNIFORM_MEMORY | MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::IMAGE_MEMORY
                }
            }
    }
}

impl Action {
    pub fn exists_in(self, stage: Stage) -> bool {
        use Action::*;
        match self {
            Derivative(_) => matches!(stage, Stage::Fragment | Stage::Compute),
            Emit(_) => stage == Stage::Geometry,
            ControlBarrier(Scope::Workgroup) => matches!(stage, Stage::TessellationControl | Stage::Compute),
            Interpolate(_) | InterpolateAtVertex | Core(Op::IsHelperInvocationEXT) | Command(_) => {
                stage == Stage::Fragment
            }
            MemoryBarrier(Scope::Workgroup, _) | MemoryBarrier(_, Memory::Shared) => stage == Stage::Compute,
            _ => true,
        }
    }

    /// Whether the result depends on the arguments alone, and nothing else happens.
    pub fn is_pure(self) -> bool {
        use Action::*;
        matches!(
            self,
            Core(_) | Glsl(_) | Componentwise(_) | Select | IntegerDot { .. } | Amd(AmdSet::TrinaryMinMax, _)
        )
    }
}

/// How many values an atomic operation takes beside its place.
pub fn atomic_operands(op: Op) -> usize {
    match op {
        Op::AtomicLoad => 0,
        Op::AtomicCompareExchange => 2,
        _ => 1,
    }
}
