//! The pure arithmetic operations, one row each.

use crate::Type;

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $arity:literal $($commutative:ident)?,)*) => {
        /// A pure function of its arguments. Float operations take any of the three float widths; integer ones take
        /// 32 or 64 bits. The result has the type of the first argument unless its row says otherwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Alu { $($(#[$doc])* $name,)* }

        impl Alu {
            pub const ALL: &[Alu] = &[$(Alu::$name,)*];

            pub(crate) fn arity(self) -> usize {
                match self { $(Alu::$name => $arity,)* }
            }

            /// Whether the first two arguments may change places.
            pub fn is_commutative(self) -> bool {
                match self { $(Alu::$name => !stringify!($($commutative)?).is_empty(),)* }
            }
        }
    };
}

operations! {
    /// There is no subtraction: add the negation.
    FAdd 2 commutative,
    FMul 2 commutative,
    /// 32 bits. Zero times anything, even infinity or NaN, is zero.
    FMulZero 2 commutative,
    /// `a * b + c`, rounded once if exact; otherwise once or twice.
    FMulAdd 3 commutative,
    FNeg 1,
    FAbs 1,
    /// Clamps to [0, 1]; NaN gives 0.
    FSaturate 1,
    /// The other argument if one is NaN.
    FMin 2 commutative,
    FMax 2 commutative,
    FRcp 1,
    FRsq 1,
    FSqrt 1,
    FExp2 1,
    FLog2 1,
    /// The argument counts whole turns.
    FSin 1,
    FCos 1,
    FFloor 1,
    FCeil 1,
    FTrunc 1,
    FRoundEven 1,
    FFract 1,
    /// The exponent has 32 bits.
    FLdexp 2,
    FrexpMantissa 1,
    /// A 32-bit integer.
    FrexpExponent 1,

    /// Comparisons give a boolean, false if an argument is NaN. The others are these, swapped or under `Not`.
    FEq 2 commutative,
    FLessOrGreater 2 commutative,
    FLt 2,
    FLe 2,
    IEq 2 commutative,
    ILt 2,
    ULt 2,

    IAdd 2 commutative,
    ISub 2,
    IMul 2 commutative,
    /// 32 bits: the product of the low 24 bits of each argument.
    UMul24 2 commutative,
    IMul24 2 commutative,
    /// 32 bits: the upper half of the product.
    UMulHigh 2 commutative,
    IMulHigh 2 commutative,
    UDiv 2,
    URem 2,
    IDiv 2,
    /// Has the sign of the dividend.
    IRem 2,
    IMin 2 commutative,
    IMax 2 commutative,
    UMin 2 commutative,
    UMax 2 commutative,

    /// The logic operations take booleans too.
    And 2 commutative,
    Or 2 commutative,
    Xor 2 commutative,
    Not 1,
    /// The count has 32 bits and is taken modulo the width.
    Shl 2,
    UShr 2,
    IShr 2,
    /// 32 bits: `(value, offset, count)`, the last two modulo 32.
    UBitField 3,
    IBitField 3,
    /// 32 bits: `(mask & a) | (!mask & b)`.
    BitSelect 3,
    /// The bit counts and searches give 32 bits. The searches give -1 when there is no such bit.
    BitCount 1,
    BitReverse 1,
    FindLowestOne 1,
    /// How many bits lie above the highest one.
    LeadingZeros 1,
    /// How many bits lie above the highest that differs from the sign.
    LeadingSigns 1,

    /// `(condition, if true, if false)`, of any type.
    Select 3,

    /// Conversions are made with `Builder::convert`, which names the result's type. Between floats, to nearest even.
    FToF 1,
    /// Towards zero.
    FToI 1,
    FToU 1,
    IToF 1,
    UToF 1,
    /// 64 bits from the low and the high 32.
    Pack64 2,
    Low32 1,
    High32 1,
    /// The bits of a half, extended with zeros to 32.
    HalfToBits 1,
    /// The half in the low 16 of 32 bits.
    BitsToHalf 1,

    /// The cube map face of a direction, as a float.
    CubeFace 3,
    CubeS 3,
    CubeT 3,
    /// Twice the major axis, with its sign.
    CubeMajorAxis 3,
}

impl Alu {
    pub(crate) fn is_conversion(self) -> bool {
        matches!(self, Alu::FToF | Alu::FToI | Alu::FToU | Alu::IToF | Alu::UToF)
    }

    /// Whether the first argument is a float. The rows up to `FLe` are all such.
    pub fn takes_floats(self) -> bool {
        use Alu::*;
        self as u8 <= FLe as u8 || matches!(self, FToF | FToI | FToU | CubeFace | CubeS | CubeT | CubeMajorAxis)
    }

    /// The type of the argument at this position, if it does not go with that of the operands.
    pub(crate) fn fixed_type(self, position: usize) -> Option<Type> {
        match (self, position) {
            (Alu::Select, 0) => Some(Type::Bool),
            (Alu::FLdexp | Alu::Shl | Alu::UShr | Alu::IShr, 1) => Some(Type::B32),
            _ => None,
        }
    }

    /// The position of an argument that has the type of the operands.
    pub(crate) fn first_operand(self) -> usize {
        usize::from(self == Alu::Select)
    }

    /// Of anything but a conversion.
    pub(crate) fn result_type(self, operands: Type) -> Type {
        use Alu::*;
        match self {
            FEq | FLessOrGreater | FLt | FLe | IEq | ILt | ULt => Type::Bool,
            FrexpExponent | BitCount | FindLowestOne | LeadingZeros | LeadingSigns | Low32 | High32 | HalfToBits => {
                Type::B32
            }
            Pack64 => Type::B64,
            BitsToHalf => Type::B16,
            _ => operands,
        }
    }
}
