//! What a chip can do and which faults it has, and the sets of these that each architecture starts from.

bitflags::bitflags! {
    /// Abilities and faults of a chip.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u128 {
        // The machine as a whole: bits 0 to 31.

        /// Runs vertex and pixel shaders, and has image instructions that go with them.
        const GRAPHICS = 1 << 0;
        /// Runs waves of 32 lanes as well as 64.
        const WAVE32 = 1 << 1;
        /// Compute units come in pairs, which a workgroup may span.
        const WGP = 1 << 2;
        /// Can replay a memory access after a page fault.
        const XNACK = 1 << 3;
        /// Has accumulation registers.
        const AGPRS = 1 << 4;
        /// VGPRs and AGPRs share one file, split at ACCUM_OFFSET.
        const UNIFIED_VGPR_FILE = 1 << 5;
        /// Tuples of VGPRs start at an even register.
        const ALIGNED_VGPR_TUPLES = 1 << 6;
        /// The hardware sets scratch up, so no SGPR holds the wave's offset.
        const ARCHITECTED_SCRATCH = 1 << 7;
        /// The three local invocation ids arrive in v0, 10 bits each.
        const PACKED_LOCAL_IDS = 1 << 8;
        /// Workgroup ids arrive in ttmp7 and ttmp9.
        const IDS_IN_TTMP = 1 << 9;
        /// Can run a vertex shader as a primitive shader.
        const NGG = 1 << 10;
        /// Vertex parameters go through a ring in memory, and the legacy VS stage is gone.
        const ATTRIBUTE_RING = 1 << 11;
        /// Every wave must declare 96 SGPRs.
        const SGPR_INIT_BUG = 1 << 12;
        /// A wave32 launch needs at least 16 user and system SGPRs.
        const USER_SGPR_INIT16_BUG = 1 << 13;
        /// LS and HS run as one program, as do ES and GS.
        const MERGED_STAGES = 1 << 14;
        /// A merged HS wave with no control lanes gets the vertex shader's VGPRs from v0, not v2.
        const LS_VGPR_INIT_BUG = 1 << 15;
        /// LDS has 16 banks, not 32.
        const LDS_16_BANKS = 1 << 20;
        /// A 64-bit shift misreads a count that is in the last VGPR of an allocation block.
        const SHIFT64_HIGH_REGISTER_BUG = 1 << 21;
        /// A gather of half floats fills two VGPRs, but is skipped unless the wave has four from there on.
        const HALF_GATHER_BUG = 1 << 22;
        /// Instruction fetch runs up to 16 cache lines ahead.
        const LONG_PREFETCH = 1 << 23;
        /// Each die has an L2 cache of its own, which an access gets past with `sc1`.
        const SPLIT_L2 = 1 << 24;

        // Instructions: bits 32 to 79.

        /// A 32-bit fused multiply-add runs at full rate.
        const FAST_FMA32 = 1 << 32;
        /// Has `v_fma_mix_f32` in place of `v_mad_mix_f32`.
        const FMA_MIX = 1 << 70;
        /// Has `v_dot2_f32_f16`, `v_dot4_u32_u8` and their like.
        const DOT_PRODUCTS = 1 << 71;
        /// Each 16-bit component of a formatted or image access takes a whole register.
        const UNPACKED_D16 = 1 << 72;
        /// A clause may hold stores, but holds only one kind of access and at most 32.
        const TYPED_CLAUSES = 1 << 73;

        // Hazards: bits 80 to 127. `docs/isa.md` describes each.

        /// Some dependent instructions must be a number of wait states apart.
        const WAIT_STATES = 1 << 80;
        /// A scalar load in flight corrupts VCCZ.
        const VCCZ_BUG = 1 << 81;
        /// Every reader of M0 needs a wait state after a scalar write, not only messages and GDS.
        const LATE_M0 = 1 << 82;
        /// Moves to and from AGPRs need wait states.
        const AGPR_MOVE_HAZARDS = 1 << 83;
        /// The result of a dot product needs wait states.
        const DOT_HAZARDS = 1 << 84;
        /// Scalar, partial and transcendental results of the vector ALU need wait states.
        const FORWARDING_HAZARDS = 1 << 85;
        /// The hazards that gfx10.1 and gfx10.3 share.
        const GFX10_HAZARDS = 1 << 86;
        /// The hazards that gfx10.3 mended.
        const RDNA1_HAZARDS = 1 << 87;
        /// The hazards that gfx11 and gfx12 share.
        const GFX11_HAZARDS = 1 << 88;
        const TRANS_USE_HAZARD = 1 << 89;
        /// Partial forwarding and lane mask writes in wave64.
        const WAVE64_HAZARDS = 1 << 90;
        const SGPR_READ_HAZARD = 1 << 91;
        /// A run of exports must end with a drop in priority.
        const EXPORT_PRIORITY = 1 << 92;
        /// Two vector loads into one register may write it in either order.
        const UNORDERED_LOADS = 1 << 93;
        /// A point sample may take the path of a plain load, and so overtake another sample.
        const POINT_SAMPLE_SHORTCUT = 1 << 94;
    }
}

impl Features {
    const GCN: Self = Self::GRAPHICS.union(Self::WAIT_STATES);
    pub(super) const GCN2: Self = Self::GCN.union(Self::VCCZ_BUG);
    pub(super) const GCN3: Self = Self::GCN.union(Self::UNPACKED_D16);
    pub(super) const GCN5: Self = Self::GCN
        .union(Self::XNACK)
        .union(Self::FAST_FMA32)
        .union(Self::LATE_M0)
        .union(Self::MERGED_STAGES)
        .union(Self::HALF_GATHER_BUG);
    pub(super) const VEGA20: Self = Self::GCN5.union(Self::FMA_MIX).union(Self::DOT_PRODUCTS);

    pub(super) const CDNA1: Self =
        Self::VEGA20.difference(Self::GRAPHICS).union(Self::AGPRS).union(Self::AGPR_MOVE_HAZARDS);
    pub(super) const CDNA2: Self = Self::CDNA1
        .union(Self::UNIFIED_VGPR_FILE)
        .union(Self::ALIGNED_VGPR_TUPLES)
        .union(Self::PACKED_LOCAL_IDS)
        .union(Self::LONG_PREFETCH)
        .difference(Self::HALF_GATHER_BUG)
        .difference(Self::AGPR_MOVE_HAZARDS)
        .union(Self::DOT_HAZARDS);
    pub(super) const CDNA3: Self =
        Self::CDNA2.union(Self::ARCHITECTED_SCRATCH).union(Self::SPLIT_L2).union(Self::FORWARDING_HAZARDS);

    const RDNA: Self = Self::GRAPHICS
        .union(Self::FMA_MIX)
        .union(Self::WAVE32)
        .union(Self::WGP)
        .union(Self::NGG)
        .union(Self::MERGED_STAGES)
        .union(Self::FAST_FMA32);
    pub(super) const RDNA1: Self = Self::RDNA.union(Self::XNACK).union(Self::GFX10_HAZARDS).union(Self::RDNA1_HAZARDS);
    pub(super) const RDNA2: Self = Self::RDNA.union(Self::DOT_PRODUCTS).union(Self::GFX10_HAZARDS);
    const RDNA3_AND_LATER: Self = Self::RDNA2
        .union(Self::ARCHITECTED_SCRATCH)
        .union(Self::PACKED_LOCAL_IDS)
        .union(Self::ATTRIBUTE_RING)
        .difference(Self::GFX10_HAZARDS)
        .union(Self::GFX11_HAZARDS)
        .union(Self::TYPED_CLAUSES);
    pub(super) const RDNA3: Self = Self::RDNA3_AND_LATER.union(Self::TRANS_USE_HAZARD).union(Self::WAVE64_HAZARDS);
    pub(super) const RDNA3_5: Self = Self::RDNA3_AND_LATER
        .union(Self::WAVE64_HAZARDS)
        .union(Self::EXPORT_PRIORITY)
        .union(Self::POINT_SAMPLE_SHORTCUT);
    pub(super) const RDNA4: Self =
        Self::RDNA3_AND_LATER.union(Self::IDS_IN_TTMP).union(Self::SGPR_READ_HAZARD).union(Self::UNORDERED_LOADS);
}
