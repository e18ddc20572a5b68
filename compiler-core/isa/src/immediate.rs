//! The immediates that have fields of their own, for the compiler and the parser to put together.

/// The offset of `ds_swizzle_b32`.
pub mod swizzle {
    /// All bits of a lane's number among 32.
    pub const LANE_BITS: u32 = 31;

    /// Each lane reads lane `(lane & and | or) ^ xor` of its 32.
    pub const fn masks(and: u32, or: u32, xor: u32) -> u32 {
        and & LANE_BITS | or << 5 | xor << 10
    }

    pub const fn xor(bits: u32) -> u32 {
        masks(LANE_BITS, 0, bits)
    }

    /// Two bits of `pattern` for each lane of a quad name the lane that it reads.
    pub const fn quad(pattern: u32) -> u32 {
        0x8000 | pattern
    }
}

/// The immediate of `s_delay_alu`: a cause, how many instructions on the second applies, and a second cause.
pub mod delay {
    /// Each kind of cause counts on from its first, by distance or by cycles.
    pub const VALU_DEP_1: u32 = 1;
    pub const TRANS_DEP_1: u32 = 5;
    pub const SALU_CYCLE_1: u32 = 9;
    pub const SKIP_SHIFT: u32 = 4;
    pub const SECOND_SHIFT: u32 = 7;
    pub const LONGEST_SKIP: usize = 5;
}

/// The immediate of `s_getreg_b32` and `s_setreg_b32` for some bits of a hardware register.
pub const fn hardware_register(number: u32, lowest: u32, width: u32) -> u32 {
    number | lowest << 6 | (width - 1) << 11
}
