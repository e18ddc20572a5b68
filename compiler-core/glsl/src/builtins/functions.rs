//! The built-in functions on numbers: for each name its signatures, and for each signature what it does.

use spirv::{GlslStd450Op as Glsl, GroupOperation as Group, Op, Scope};

use super::action::Action::{self, *};
use super::action::{AmdSet, Memory};
use super::signature::{Passing, Pattern, Signature, Size};
use crate::token::Operator;
use crate::types::Scalar::{self, *};
use crate::types::ScalarSet;

const FLOATS: ScalarSet = ScalarSet::of(&[F16, F32, F64]);
const NARROW_FLOATS: ScalarSet = ScalarSet::of(&[F16, F32]);
const SIGNED: ScalarSet = ScalarSet::of(&[I8, I16, I32, I64]);
const INTEGERS: ScalarSet = SIGNED.union(ScalarSet::of(&[U8, U16, U32, U64]));
const BYTES: ScalarSet = ScalarSet::of(&[I8, U8]);
const SHORTS: ScalarSet = ScalarSet::of(&[I16, U16]);
const UP_TO_WORDS: ScalarSet = BYTES.union(SHORTS).union(ScalarSet::of(&[I32, U32]));
const NUMBERS: ScalarSet = FLOATS.union(INTEGERS);
const BITS: ScalarSet = INTEGERS.union(ScalarSet::of(&[Bool]));
const ALL: ScalarSet = NUMBERS.union(BITS);
const WIDE_INTEGERS: ScalarSet = ScalarSet::of(&[I32, U32, I64, U64]);
const ATOMIC_NUMBERS: ScalarSet = WIDE_INTEGERS.union(FLOATS);
/// For a signature that has no generic scalar.
const FIXED: ScalarSet = ScalarSet::of(&[Bool]);

/// The generic scalar or vector, and one of its components.
const T: Pattern = Pattern::generic(Size::Any);
const S: Pattern = Pattern::generic(Size::Fixed(1));
const SPREAD: Pattern = S.passed(Passing::Spread);
const VECTOR: Pattern = Pattern::generic(Size::Vector);
const MATRIX: Pattern = Pattern::generic(Size::Matrix);
const SQUARE: Pattern = Pattern::generic(Size::Square);
const T3: Pattern = Pattern::generic(Size::Fixed(3));
const MEMORY: Pattern = S.passed(Passing::Memory);
const INPUT: Pattern = T.passed(Passing::Input);
const VOID: Pattern = Pattern::generic(Size::Void);
const BOOL: Pattern = vector(Bool, 1);
const INT: Pattern = vector(I32, 1);
const UINT: Pattern = vector(U32, 1);
const BALLOT: Pattern = vector(U32, 4);
const CONST_INT: Pattern = INT.passed(Passing::Constant);
const CONST_UINT: Pattern = UINT.passed(Passing::Constant);

const fn vector(scalar: Scalar, rows: u8) -> Pattern {
    Pattern::of(scalar, Size::Fixed(rows))
}

/// The generic shape, of a given kind.
const fn like(scalar: Scalar) -> Pattern {
    Pattern::of(scalar, Size::Any)
}

const fn out(pattern: Pattern) -> Pattern {
    pattern.passed(Passing::Out)
}

/// A list of signatures, each written `SCALARS: (PARAMETERS) -> RESULT = ACTION`.
macro_rules! signatures {
    ($($scalars:tt: ($($parameter:expr),*) -> $result:expr => $action:expr);+ $(;)?) => {
        const {
            &[$(Signature { scalars: $scalars, result: $result, parameters: &[$($parameter),*], action: $action }),+]
        }
    };
}

/// Families of functions that share their signatures, each written `{ "name" = VALUE, ... } as NAME { SIGNATURES }`.
macro_rules! table {
    ($({ $($($name:literal)|+ = $value:expr),+ $(,)? } as $binding:ident: $ty:ty => $signatures:tt)+) => {
        pub const NAMES: &[&str] = &[$($($($name),+),+),+];

        /// The signatures in order of preference; none if `name` is no such function.
        pub fn signatures(name: &str) -> &'static [Signature] {
            match name {
                $($($($name)|+ => {
                    const $binding: $ty = $value;
                    signatures! $signatures
                })+)+
                _ => &[],
            }
        }
    };
}

table! {
    {
        "radians" = Glsl::Radians, "degrees" = Glsl::Degrees, "sin" = Glsl::Sin, "cos" = Glsl::Cos, "tan" = Glsl::Tan,
        "asin" = Glsl::Asin, "acos" = Glsl::Acos, "sinh" = Glsl::Sinh, "cosh" = Glsl::Cosh, "tanh" = Glsl::Tanh,
        "asinh" = Glsl::Asinh, "acosh" = Glsl::Acosh, "atanh" = Glsl::Atanh,
        "exp" = Glsl::Exp, "log" = Glsl::Log, "exp2" = Glsl::Exp2, "log2" = Glsl::Log2,
    } as F: Glsl => { NARROW_FLOATS: (T) -> T => Glsl(F) }
    { "atan" = Glsl::Atan } as F: Glsl => {
        NARROW_FLOATS: (T) -> T => Glsl(F);
        NARROW_FLOATS: (T, T) -> T => Glsl(Glsl::Atan2);
    }
    { "pow" = Glsl::Pow } as F: Glsl => { NARROW_FLOATS: (T, T) -> T => Glsl(F) }
    {
        "sqrt" = Glsl::Sqrt, "inversesqrt" = Glsl::InverseSqrt, "floor" = Glsl::Floor, "ceil" = Glsl::Ceil,
        "trunc" = Glsl::Trunc, "round" = Glsl::Round, "roundEven" = Glsl::RoundEven, "fract" = Glsl::Fract,
        "normalize" = Glsl::Normalize,
    } as F: Glsl => { FLOATS: (T) -> T => Glsl(F) }
    { "abs" = Glsl::FAbs, "sign" = Glsl::FSign } as F: Glsl => { (FLOATS.union(SIGNED)): (T) -> T => Glsl(F) }
    { "min" = Glsl::FMin, "max" = Glsl::FMax } as F: Glsl => {
        NUMBERS: (T, T) -> T => Glsl(F);
        NUMBERS: (T, SPREAD) -> T => Glsl(F);
    }
    { "clamp" = Glsl::FClamp } as F: Glsl => {
        NUMBERS: (T, T, T) -> T => Glsl(F);
        NUMBERS: (T, SPREAD, SPREAD) -> T => Glsl(F);
    }
    { "mod" = Op::FMod } as OP: Op => { FLOATS: (T, T) -> T => Core(OP); FLOATS: (T, SPREAD) -> T => Core(OP) }
    { "mix" = Glsl::FMix } as F: Glsl => {
        FLOATS: (T, T, T) -> T => Glsl(F);
        FLOATS: (T, T, SPREAD) -> T => Glsl(F);
        ALL: (T, T, like(Bool)) -> T => Select;
    }
    { "step" = Glsl::Step } as F: Glsl => { FLOATS: (T, T) -> T => Glsl(F); FLOATS: (SPREAD, T) -> T => Glsl(F) }
    { "smoothstep" = Glsl::SmoothStep } as F: Glsl => {
        FLOATS: (T, T, T) -> T => Glsl(F);
        FLOATS: (SPREAD, SPREAD, T) -> T => Glsl(F);
    }
    { "fma" = Glsl::Fma, "faceforward" = Glsl::FaceForward } as F: Glsl => { FLOATS: (T, T, T) -> T => Glsl(F) }
    { "modf" = Glsl::ModfStruct } as F: Glsl => { FLOATS: (T, out(T)) -> T => Split(F) }
    { "frexp" = Glsl::FrexpStruct } as F: Glsl => {
        FLOATS: (T, out(like(I32))) -> T => Split(F);
        FLOATS: (T, out(like(I16))) -> T => Split(F);
    }
    { "ldexp" = Glsl::Ldexp } as F: Glsl => { FLOATS: (T, like(I32)) -> T => Glsl(F) }
    { "isnan" = Op::IsNan, "isinf" = Op::IsInf } as OP: Op => { FLOATS: (T) -> like(Bool) => Core(OP) }

    { "length" = Glsl::Length } as F: Glsl => { FLOATS: (T) -> S => Glsl(F) }
    { "distance" = Glsl::Distance } as F: Glsl => { FLOATS: (T, T) -> S => Glsl(F) }
    { "dot" = Op::Dot } as OP: Op => {
        FLOATS: (VECTOR, VECTOR) -> S => Core(OP);
        FLOATS: (S, S) -> S => Componentwise(Operator::Multiply);
    }
    { "cross" = Glsl::Cross } as F: Glsl => { FLOATS: (T3, T3) -> T3 => Glsl(F) }
    { "reflect" = Glsl::Reflect } as F: Glsl => { FLOATS: (T, T) -> T => Glsl(F) }
    { "refract" = Glsl::Refract } as F: Glsl => { FLOATS: (T, T, S) -> T => Glsl(F) }
    { "matrixCompMult" = Operator::Multiply } as OP: Operator => {
        FLOATS: (MATRIX, MATRIX) -> MATRIX => Componentwise(OP)
    }
    { "outerProduct" = Op::OuterProduct } as OP: Op => {
        FLOATS: (VECTOR, Pattern::generic(Size::Row)) -> Pattern::generic(Size::Outer) => Core(OP)
    }
    { "transpose" = Op::Transpose } as OP: Op => { FLOATS: (MATRIX) -> Pattern::generic(Size::Transposed) => Core(OP) }
    { "determinant" = Glsl::Determinant } as F: Glsl => { FLOATS: (SQUARE) -> S => Glsl(F) }
    { "inverse" = Glsl::MatrixInverse } as F: Glsl => { FLOATS: (SQUARE) -> SQUARE => Glsl(F) }

    {
        "lessThan" = Operator::Less, "lessThanEqual" = Operator::LessEqual,
        "greaterThan" = Operator::Greater, "greaterThanEqual" = Operator::GreaterEqual,
    } as OP: Operator => { NUMBERS: (VECTOR, VECTOR) -> like(Bool) => Componentwise(OP) }
    { "equal" = Operator::Equal, "notEqual" = Operator::NotEqual } as OP: Operator => {
        ALL: (VECTOR, VECTOR) -> like(Bool) => Componentwise(OP)
    }
    { "any" = Op::Any, "all" = Op::All } as OP: Op => { FIXED: (VECTOR) -> BOOL => Core(OP) }
    { "not" = Op::LogicalNot } as OP: Op => { FIXED: (VECTOR) -> VECTOR => Core(OP) }

    {
        "floatBitsToInt" = (F32, I32), "floatBitsToUint" = (F32, U32),
        "intBitsToFloat" = (I32, F32), "uintBitsToFloat" = (U32, F32),
        "doubleBitsToInt64" = (F64, I64), "doubleBitsToUint64" = (F64, U64),
        "int64BitsToDouble" = (I64, F64), "uint64BitsToDouble" = (U64, F64),
        "float16BitsToInt16" | "halfBitsToInt16" = (F16, I16), "float16BitsToUint16" | "halfBitsToUint16" = (F16, U16),
        "int16BitsToFloat16" | "int16BitsToHalf" = (I16, F16), "uint16BitsToFloat16" | "uint16BitsToHalf" = (U16, F16),
    } as CAST: (Scalar, Scalar) => { FIXED: (like(CAST.0)) -> like(CAST.1) => Core(Op::Bitcast) }
    {
        "packDouble2x32" = (U32, 2, F64), "packInt2x32" = (I32, 2, I64), "packUint2x32" = (U32, 2, U64),
        "packFloat2x16" = (F16, 2, U32), "packInt2x16" = (I16, 2, I32), "packUint2x16" = (U16, 2, U32),
        "packInt4x16" = (I16, 4, I64), "packUint4x16" = (U16, 4, U64),
    } as P: (Scalar, u8, Scalar) => { FIXED: (vector(P.0, P.1)) -> vector(P.2, 1) => Core(Op::Bitcast) }
    {
        "unpackDouble2x32" = (U32, 2, F64), "unpackInt2x32" = (I32, 2, I64), "unpackUint2x32" = (U32, 2, U64),
        "unpackFloat2x16" = (F16, 2, U32), "unpackInt2x16" = (I16, 2, I32), "unpackUint2x16" = (U16, 2, U32),
        "unpackInt4x16" = (I16, 4, I64), "unpackUint4x16" = (U16, 4, U64),
    } as P: (Scalar, u8, Scalar) => { FIXED: (vector(P.2, 1)) -> vector(P.0, P.1) => Core(Op::Bitcast) }
    { "pack16" = Core(Op::Bitcast) } as CAST: Action => {
        FIXED: (vector(I8, 2)) -> vector(I16, 1) => CAST;
        FIXED: (vector(U8, 2)) -> vector(U16, 1) => CAST;
    }
    { "pack32" = [I8, U8, I16, U16, I32, U32], "pack64" = [I16, U16, I32, U32, I64, U64] } as K: [Scalar; 6] => {
        FIXED: (vector(K[0], 4)) -> vector(K[4], 1) => Core(Op::Bitcast);
        FIXED: (vector(K[1], 4)) -> vector(K[5], 1) => Core(Op::Bitcast);
        FIXED: (vector(K[2], 2)) -> vector(K[4], 1) => Core(Op::Bitcast);
        FIXED: (vector(K[3], 2)) -> vector(K[5], 1) => Core(Op::Bitcast);
    }
    { "unpack8" = [I8, U8, I16, U16, I32, U32], "unpack16" = [I16, U16, I32, U32, I64, U64] } as K: [Scalar; 6] => {
        FIXED: (vector(K[2], 1)) -> vector(K[0], 2) => Core(Op::Bitcast);
        FIXED: (vector(K[3], 1)) -> vector(K[1], 2) => Core(Op::Bitcast);
        FIXED: (vector(K[4], 1)) -> vector(K[0], 4) => Core(Op::Bitcast);
        FIXED: (vector(K[5], 1)) -> vector(K[1], 4) => Core(Op::Bitcast);
    }
    { "unpack32" = Core(Op::Bitcast) } as CAST: Action => {
        FIXED: (vector(I64, 1)) -> vector(I32, 2) => CAST;
        FIXED: (vector(U64, 1)) -> vector(U32, 2) => CAST;
    }
    {
        "packUnorm2x16" = (Glsl::PackUnorm2x16, 2), "packSnorm2x16" = (Glsl::PackSnorm2x16, 2),
        "packUnorm4x8" = (Glsl::PackUnorm4x8, 4), "packSnorm4x8" = (Glsl::PackSnorm4x8, 4),
        "packHalf2x16" = (Glsl::PackHalf2x16, 2),
    } as P: (Glsl, u8) => { FIXED: (vector(F32, P.1)) -> UINT => Glsl(P.0) }
    {
        "unpackUnorm2x16" = (Glsl::UnpackUnorm2x16, 2), "unpackSnorm2x16" = (Glsl::UnpackSnorm2x16, 2),
        "unpackUnorm4x8" = (Glsl::UnpackUnorm4x8, 4), "unpackSnorm4x8" = (Glsl::UnpackSnorm4x8, 4),
        "unpackHalf2x16" = (Glsl::UnpackHalf2x16, 2),
    } as P: (Glsl, u8) => { FIXED: (UINT) -> vector(F32, P.1) => Glsl(P.0) }

    { "uaddCarry" = Op::IAddCarry, "usubBorrow" = Op::ISubBorrow } as OP: Op => {
        FIXED: (like(U32), like(U32), out(like(U32))) -> like(U32) => Carry(OP)
    }
    { "umulExtended" = like(U32), "imulExtended" = like(I32) } as W: Pattern => {
        FIXED: (W, W, out(W), out(W)) -> VOID => MultiplyExtended
    }
    { "bitfieldExtract" = Op::BitFieldUExtract } as OP: Op => { UP_TO_WORDS: (T, INT, INT) -> T => Core(OP) }
    { "bitfieldInsert" = Op::BitFieldInsert } as OP: Op => { UP_TO_WORDS: (T, T, INT, INT) -> T => Core(OP) }
    { "bitfieldReverse" = Op::BitReverse } as OP: Op => { UP_TO_WORDS: (T) -> T => Core(OP) }
    {
        "bitCount" = Core(Op::BitCount), "findLSB" = Glsl(Glsl::FindILsb), "findMSB" = Glsl(Glsl::FindUMsb),
    } as A: Action => {
        BYTES: (T) -> like(I8) => A;
        SHORTS: (T) -> like(I16) => A;
        WIDE_INTEGERS: (T) -> like(I32) => A;
    }

    {
        "dFdx" = Op::DPdx, "dFdy" = Op::DPdy, "fwidth" = Op::Fwidth,
        "dFdxFine" = Op::DPdxFine, "dFdyFine" = Op::DPdyFine, "fwidthFine" = Op::FwidthFine,
        "dFdxCoarse" = Op::DPdxCoarse, "dFdyCoarse" = Op::DPdyCoarse, "fwidthCoarse" = Op::FwidthCoarse,
    } as OP: Op => { NARROW_FLOATS: (T) -> T => Derivative(OP) }
    { "interpolateAtCentroid" = Glsl::InterpolateAtCentroid } as F: Glsl => {
        NARROW_FLOATS: (INPUT) -> T => Interpolate(F)
    }
    {
        "interpolateAtSample" = (Glsl::InterpolateAtSample, INT),
        "interpolateAtOffset" = (Glsl::InterpolateAtOffset, vector(F32, 2)),
    } as F: (Glsl, Pattern) => { NARROW_FLOATS: (INPUT, F.1) -> T => Interpolate(F.0) }
    { "interpolateAtVertexAMD" = InterpolateAtVertex } as A: Action => { NUMBERS: (INPUT, CONST_UINT) -> T => A }
    { "helperInvocationEXT" = Op::IsHelperInvocationEXT } as OP: Op => { FIXED: () -> BOOL => Core(OP) }

    {
        "atomicAdd" = (Op::AtomicIAdd, ATOMIC_NUMBERS), "atomicExchange" = (Op::AtomicExchange, ATOMIC_NUMBERS),
        "atomicMin" = (Op::AtomicUMin, ATOMIC_NUMBERS), "atomicMax" = (Op::AtomicUMax, ATOMIC_NUMBERS),
        "atomicAnd" = (Op::AtomicAnd, WIDE_INTEGERS), "atomicOr" = (Op::AtomicOr, WIDE_INTEGERS),
        "atomicXor" = (Op::AtomicXor, WIDE_INTEGERS),
    } as A: (Op, ScalarSet) => {
        (A.1): (MEMORY, S) -> S => Atomic(A.0);
        (A.1): (MEMORY, S, CONST_INT, CONST_INT, CONST_INT) -> S => Atomic(A.0);
    }
    { "atomicCompSwap" = Op::AtomicCompareExchange } as OP: Op => {
        WIDE_INTEGERS: (MEMORY, S, S) -> S => Atomic(OP);
        WIDE_INTEGERS: (MEMORY, S, S, CONST_INT, CONST_INT, CONST_INT, CONST_INT, CONST_INT) -> S => Atomic(OP);
    }
    { "atomicLoad" = Op::AtomicLoad } as OP: Op => {
        ATOMIC_NUMBERS: (MEMORY, CONST_INT, CONST_INT, CONST_INT) -> S => Atomic(OP)
    }
    { "atomicStore" = Op::AtomicStore } as OP: Op => {
        ATOMIC_NUMBERS: (MEMORY, S, CONST_INT, CONST_INT, CONST_INT) -> VOID => Atomic(OP)
    }
    {
        "barrier" = ControlBarrier(Scope::Workgroup),
        "subgroupBarrier" = ControlBarrier(Scope::Subgroup),
        "groupMemoryBarrier" = MemoryBarrier(Scope::Workgroup, Memory::All),
        "memoryBarrierBuffer" | "memoryBarrierAtomicCounter" = MemoryBarrier(Scope::Device, Memory::Buffer),
        "memoryBarrierShared" = MemoryBarrier(Scope::Device, Memory::Shared),
        "memoryBarrierImage" = MemoryBarrier(Scope::Device, Memory::Image),
        "subgroupMemoryBarrier" = MemoryBarrier(Scope::Subgroup, Memory::All),
        "subgroupMemoryBarrierBuffer" = MemoryBarrier(Scope::Subgroup, Memory::Buffer),
        "subgroupMemoryBarrierShared" = MemoryBarrier(Scope::Subgroup, Memory::Shared),
        "subgroupMemoryBarrierImage" = MemoryBarrier(Scope::Subgroup, Memory::Image),
        "beginInvocationInterlockARB" = Command(Op::BeginInvocationInterlockEXT),
        "endInvocationInterlockARB" = Command(Op::EndInvocationInterlockEXT),
        "EmitVertex" = Emit(Op::EmitVertex),
        "EndPrimitive" = Emit(Op::EndPrimitive),
    } as A: Action => { FIXED: () -> VOID => A }
    { "EmitStreamVertex" = Op::EmitStreamVertex, "EndStreamPrimitive" = Op::EndStreamPrimitive } as OP: Op => {
        FIXED: (CONST_INT) -> VOID => Emit(OP)
    }
    { "memoryBarrier" = Op::MemoryBarrier } as OP: Op => {
        FIXED: () -> VOID => MemoryBarrier(Scope::Device, Memory::All);
        FIXED: (CONST_INT, CONST_INT, CONST_INT) -> VOID => ScopedBarrier(OP);
    }
    { "controlBarrier" = Op::ControlBarrier } as OP: Op => {
        FIXED: (CONST_INT, CONST_INT, CONST_INT, CONST_INT) -> VOID => ScopedBarrier(OP)
    }

    { "subgroupElect" = Op::GroupNonUniformElect } as OP: Op => { FIXED: () -> BOOL => Subgroup(OP) }
    {
        "subgroupAll" | "allInvocations" | "allInvocationsARB" = Subgroup(Op::GroupNonUniformAll),
        "subgroupAny" | "anyInvocation" | "anyInvocationARB" = Subgroup(Op::GroupNonUniformAny),
        "subgroupQuadAll" = Subgroup(Op::GroupNonUniformQuadAllKHR),
        "subgroupQuadAny" = Subgroup(Op::GroupNonUniformQuadAnyKHR),
    } as A: Action => { FIXED: (BOOL) -> BOOL => A }
    {
        "subgroupAllEqual" | "allInvocationsEqual" | "allInvocationsEqualARB" = Op::GroupNonUniformAllEqual,
    } as OP: Op => { ALL: (T) -> BOOL => Subgroup(OP) }
    {
        "subgroupBroadcastFirst" | "readFirstInvocationARB" = Subgroup(Op::GroupNonUniformBroadcastFirst),
        "subgroupQuadSwapHorizontal" = QuadSwap(0), "subgroupQuadSwapVertical" = QuadSwap(1),
        "subgroupQuadSwapDiagonal" = QuadSwap(2),
    } as A: Action => { ALL: (T) -> T => A }
    {
        "subgroupBroadcast" | "readInvocationARB" = Op::GroupNonUniformBroadcast,
        "subgroupShuffle" = Op::GroupNonUniformShuffle, "subgroupShuffleXor" = Op::GroupNonUniformShuffleXor,
        "subgroupShuffleUp" = Op::GroupNonUniformShuffleUp, "subgroupShuffleDown" = Op::GroupNonUniformShuffleDown,
        "subgroupQuadBroadcast" = Op::GroupNonUniformQuadBroadcast, "subgroupRotate" = Op::GroupNonUniformRotateKHR,
    } as OP: Op => { ALL: (T, UINT) -> T => Subgroup(OP) }
    { "subgroupClusteredRotate" = Op::GroupNonUniformRotateKHR } as OP: Op => {
        ALL: (T, UINT, CONST_UINT) -> T => Subgroup(OP)
    }
    { "subgroupBallot" = Op::GroupNonUniformBallot } as OP: Op => { FIXED: (BOOL) -> BALLOT => Subgroup(OP) }
    { "ballotARB" = Ballot64 } as A: Action => { FIXED: (BOOL) -> vector(U64, 1) => A }
    { "subgroupInverseBallot" = Op::GroupNonUniformInverseBallot } as OP: Op => {
        FIXED: (BALLOT) -> BOOL => Subgroup(OP)
    }
    { "subgroupBallotBitExtract" = Op::GroupNonUniformBallotBitExtract } as OP: Op => {
        FIXED: (BALLOT, UINT) -> BOOL => Subgroup(OP)
    }
    {
        "subgroupBallotBitCount" = Reduce(Op::GroupNonUniformBallotBitCount, Group::Reduce),
        "subgroupBallotInclusiveBitCount" = Reduce(Op::GroupNonUniformBallotBitCount, Group::InclusiveScan),
        "subgroupBallotExclusiveBitCount" = Reduce(Op::GroupNonUniformBallotBitCount, Group::ExclusiveScan),
        "subgroupBallotFindLSB" = Subgroup(Op::GroupNonUniformBallotFindLSB),
        "subgroupBallotFindMSB" = Subgroup(Op::GroupNonUniformBallotFindMSB),
    } as A: Action => { FIXED: (BALLOT) -> UINT => A }
    {
        "subgroupAdd" | "addInvocationsAMD" | "addInvocationsNonUniformAMD" = ADD,
        "subgroupMin" | "minInvocationsAMD" | "minInvocationsNonUniformAMD" = MIN,
        "subgroupMax" | "maxInvocationsAMD" | "maxInvocationsNonUniformAMD" = MAX,
        "subgroupMul" = MUL, "subgroupAnd" = AND, "subgroupOr" = OR, "subgroupXor" = XOR,
    } as R: Reduction => { (R.1): (T) -> T => Reduce(R.0, Group::Reduce) }
    {
        "subgroupInclusiveAdd" | "addInvocationsInclusiveScanAMD" | "addInvocationsInclusiveScanNonUniformAMD" = ADD,
        "subgroupInclusiveMin" | "minInvocationsInclusiveScanAMD" | "minInvocationsInclusiveScanNonUniformAMD" = MIN,
        "subgroupInclusiveMax" | "maxInvocationsInclusiveScanAMD" | "maxInvocationsInclusiveScanNonUniformAMD" = MAX,
        "subgroupInclusiveMul" = MUL, "subgroupInclusiveAnd" = AND, "subgroupInclusiveOr" = OR,
        "subgroupInclusiveXor" = XOR,
    } as R: Reduction => { (R.1): (T) -> T => Reduce(R.0, Group::InclusiveScan) }
    {
        "subgroupExclusiveAdd" | "addInvocationsExclusiveScanAMD" | "addInvocationsExclusiveScanNonUniformAMD" = ADD,
        "subgroupExclusiveMin" | "minInvocationsExclusiveScanAMD" | "minInvocationsExclusiveScanNonUniformAMD" = MIN,
        "subgroupExclusiveMax" | "maxInvocationsExclusiveScanAMD" | "maxInvocationsExclusiveScanNonUniformAMD" = MAX,
        "subgroupExclusiveMul" = MUL, "subgroupExclusiveAnd" = AND, "subgroupExclusiveOr" = OR,
        "subgroupExclusiveXor" = XOR,
    } as R: Reduction => { (R.1): (T) -> T => Reduce(R.0, Group::ExclusiveScan) }
    {
        "subgroupClusteredAdd" = ADD, "subgroupClusteredMin" = MIN, "subgroupClusteredMax" = MAX,
        "subgroupClusteredMul" = MUL, "subgroupClusteredAnd" = AND, "subgroupClusteredOr" = OR,
        "subgroupClusteredXor" = XOR,
    } as R: Reduction => { (R.1): (T, CONST_UINT) -> T => Reduce(R.0, Group::ClusteredReduce) }
    { "subgroupPartitionNV" = Op::GroupNonUniformPartitionEXT } as OP: Op => { ALL: (T) -> BALLOT => Subgroup(OP) }
    {
        "subgroupPartitionedAddNV" = ADD, "subgroupPartitionedMinNV" = MIN,
        "subgroupPartitionedMaxNV" = MAX, "subgroupPartitionedMulNV" = MUL,
        "subgroupPartitionedAndNV" = AND, "subgroupPartitionedOrNV" = OR,
        "subgroupPartitionedXorNV" = XOR,
    } as R: Reduction => { (R.1): (T, BALLOT) -> T => Reduce(R.0, Group::PartitionedReduceEXT) }
    {
        "subgroupPartitionedInclusiveAddNV" = ADD, "subgroupPartitionedInclusiveMinNV" = MIN,
        "subgroupPartitionedInclusiveMaxNV" = MAX, "subgroupPartitionedInclusiveMulNV" = MUL,
        "subgroupPartitionedInclusiveAndNV" = AND, "subgroupPartitionedInclusiveOrNV" = OR,
        "subgroupPartitionedInclusiveXorNV" = XOR,
    } as R: Reduction => { (R.1): (T, BALLOT) -> T => Reduce(R.0, Group::PartitionedInclusiveScanEXT) }
    {
        "subgroupPartitionedExclusiveAddNV" = ADD, "subgroupPartitionedExclusiveMinNV" = MIN,
        "subgroupPartitionedExclusiveMaxNV" = MAX, "subgroupPartitionedExclusiveMulNV" = MUL,
        "subgroupPartitionedExclusiveAndNV" = AND, "subgroupPartitionedExclusiveOrNV" = OR,
        "subgroupPartitionedExclusiveXorNV" = XOR,
    } as R: Reduction => { (R.1): (T, BALLOT) -> T => Reduce(R.0, Group::PartitionedExclusiveScanEXT) }

    { "min3" = 1, "max3" = 4, "mid3" = 7 } as N: u8 => { NUMBERS: (T, T, T) -> T => Amd(AmdSet::TrinaryMinMax, N) }
    { "swizzleInvocationsAMD" = (1, 4), "swizzleInvocationsMaskedAMD" = (2, 3) } as N: (u8, u8) => {
        NUMBERS: (T, vector(U32, N.1).passed(Passing::Constant)) -> T => Amd(AmdSet::Ballot, N.0)
    }
    { "writeInvocationAMD" = 3 } as N: u8 => { NUMBERS: (T, T, UINT) -> T => Amd(AmdSet::Ballot, N) }
    { "mbcntAMD" = 4 } as N: u8 => { FIXED: (vector(U64, 1)) -> UINT => Amd(AmdSet::Ballot, N) }
    { "cubeFaceIndexAMD" = 1, "cubeFaceCoordAMD" = 2 } as N: u8 => {
        FIXED: (vector(F32, 3)) -> vector(F32, N) => Amd(AmdSet::Gcn, N)
    }
    {
        "timeAMD" | "clockARB" = (Scope::Subgroup, vector(U64, 1)), "clock2x32ARB" = (Scope::Subgroup, vector(U32, 2)),
        "clockRealtimeEXT" = (Scope::Device, vector(U64, 1)), "clockRealtime2x32EXT" = (Scope::Device, vector(U32, 2)),
    } as C: (Scope, Pattern) => { FIXED: () -> C.1 => Clock(C.0) }
    { "sparseTexelsResidentARB" = Op::ImageSparseTexelsResident } as OP: Op => { FIXED: (INT) -> BOOL => Core(OP) }
    { "expectEXT" = Op::ExpectKHR } as OP: Op => { BITS: (T, T) -> T => Core(OP) }
    { "assumeEXT" = Op::AssumeTrueKHR } as OP: Op => { FIXED: (BOOL) -> VOID => Core(OP) }

    { "dotPacked4x8EXT" = [Op::SDot, Op::SUDot, Op::UDot] } as OP: [Op; 3] => {
        FIXED: (INT, INT) -> INT => dot(OP[0]);
        FIXED: (INT, UINT) -> INT => dot(OP[1]);
        FIXED: (UINT, INT) -> INT => swapped_dot(OP[1]);
        FIXED: (UINT, UINT) -> UINT => dot(OP[2]);
    }
    { "dotPacked4x8AccSatEXT" = [Op::SDotAccSat, Op::SUDotAccSat, Op::UDotAccSat] } as OP: [Op; 3] => {
        FIXED: (INT, INT, INT) -> INT => dot(OP[0]);
        FIXED: (INT, UINT, INT) -> INT => dot(OP[1]);
        FIXED: (UINT, INT, INT) -> INT => swapped_dot(OP[1]);
        FIXED: (UINT, UINT, UINT) -> UINT => dot(OP[2]);
    }
}

type Reduction = (Op, ScalarSet);
const ADD: Reduction = (Op::GroupNonUniformFAdd, NUMBERS);
const MUL: Reduction = (Op::GroupNonUniformFMul, NUMBERS);
const MIN: Reduction = (Op::GroupNonUniformFMin, NUMBERS);
const MAX: Reduction = (Op::GroupNonUniformFMax, NUMBERS);
const AND: Reduction = (Op::GroupNonUniformBitwiseAnd, BITS);
const OR: Reduction = (Op::GroupNonUniformBitwiseOr, BITS);
const XOR: Reduction = (Op::GroupNonUniformBitwiseXor, BITS);

const fn dot(op: Op) -> Action {
    IntegerDot { op, swapped: false }
}

const fn swapped_dot(op: Op) -> Action {
    IntegerDot { op, swapped: true }
}
