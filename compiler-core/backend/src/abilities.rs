//! What the choice of instructions needs to know of a generation, beyond which opcodes it has.

use wavescope_isa::Generation;

#[derive(Clone, Copy)]
pub struct Abilities {
    /// The long vector encodings take a literal.
    pub long_literals: bool,
    /// SDWA takes SGPRs, inline constants, an output modifier and any lane mask as a result.
    pub flexible_sdwa: bool,
    /// `v_fma_mix_f32` keeps the denormals of halves.
    pub mix_keeps_denormals: bool,
    pub cmpx_writes_only_exec: bool,
    pub dpp: bool,
    /// DPP can read lanes that are switched off.
    pub dpp_fetches_inactive: bool,
    /// DPP can broadcast between rows and shift the whole wave.
    pub dpp_across_rows: bool,
    /// `ds_bpermute_b32` reaches across this many lanes.
    pub permute_lanes: u32,
    /// `v_sin` and `v_cos` take any number of turns.
    pub full_range_trigonometry: bool,
    /// DS instructions check their address against M0.
    pub lds_needs_m0: bool,
    /// A scalar load adds a register and an immediate, not just one of them.
    pub smem_adds_both: bool,
    /// A buffer access may take its offset from an SGPR. On gfx7 that escapes the bounds check altogether.
    pub buffer_scalar_offset: bool,
    pub max_buffer_offset: u32,
    pub max_global_offset: u32,
    /// How many of an image instruction's addresses may lie anywhere.
    pub scattered_addresses: usize,
    /// One-dimensional images are laid out, and addressed, as two-dimensional ones.
    pub one_dimension_as_two: bool,
    /// Image loads, stores and atomics have the bit that says their coordinates count texels.
    pub images_take_unorm: bool,
    /// An image store fills the channels that it is not given from its first, not with zero.
    pub stores_repeat_first_channel: bool,
    /// The sampler rounds an array layer to the nearest.
    pub rounds_layers: bool,
    /// A cube array's layer is clamped only after the face is added, so a negative one picks the wrong face.
    pub cube_layer_needs_clamp: bool,
    /// A gather of integers starts at the nearest texel, not half a texel before it.
    pub gathers_integers_from_nearest: bool,
    /// A texel buffer's descriptor counts bytes, not elements.
    pub texel_buffers_count_bytes: bool,
    /// The lowest bit and the width of LAST_LEVEL in dword 3 of an image descriptor.
    pub last_level_field: (u32, u32),
    /// A pixel shader may end without an export, unless it kills.
    pub optional_pixel_export: bool,
    /// Exports have a null target and a valid-mask bit.
    pub null_exports: bool,
    /// An export of 16-bit channels says so, and enables them by channel and not by register.
    pub compressed_exports: bool,
    /// An export of only red and alpha has alpha in its second register, not its fourth.
    pub alpha_follows_red: bool,
    /// Neighbouring lanes exchange the sources of dual-source blending.
    pub pairs_dual_sources: bool,
    /// Where there is a depth export, coverage is made from an alpha in that.
    pub coverage_alpha_beside_depth: bool,
    /// A typed load that is not aligned to its whole size can hang the GPU.
    pub typed_loads_need_alignment: bool,
    /// A typed load extends the sign of a two-bit alpha.
    pub signs_two_bit_alpha: bool,
    /// The last dword of the descriptor of a buffer of plain bytes.
    pub plain_buffer_word: u32,
    /// The viewport index is exported above the layer, not in a channel of its own.
    pub viewport_beside_layer: bool,
    /// The bits of the export beside the point size that halve the shading rate across and down, if it can vary.
    pub shading_rate_bits: Option<[u32; 2]>,
    /// A slot of the attribute ring can be reused before the stores to it have landed.
    pub ring_stores_need_wait: bool,
    pub graphics_user_sgprs: u32,
    /// How many VGPRs after the vertex id the instance id comes. An earlier copy depends on a register that PAL leaves unset.
    pub instance_id_distance: u8,
    /// A shader that feeds tessellation gets its vertex's index in the group in a VGPR.
    pub tells_vertex_in_group: bool,
    /// A geometry lane's inputs take three VGPRs and not five, with 9 bits and not 10 for a vertex of a primitive.
    pub packs_geometry_inputs: bool,
    /// The lowest bit and the width of the wave's index in the workgroup's info register.
    pub wave_index_field: (u32, u32),
    /// `s_getpc_b64` extends the 48-bit address with zeros, where addresses need its sign.
    pub program_counter_lacks_sign: bool,
    pub layer_bits: u32,
    /// How an access is made to miss the caches that other compute units do not share.
    pub coherence: Coherence,
    pub cycle_counter: CycleCounter,
}

/// Where a wave reads its count of cycles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CycleCounter {
    Memory,
    /// A hardware register of 20 bits.
    Register,
    RegisterPair,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coherence {
    Glc,
    /// GLC, and on a load DLC too, for the cache of the shader array.
    GlcAndDlc,
    /// Every store goes through to the shared cache.
    GlcOnLoads,
    Scope,
}

const GFX7: Abilities = Abilities {
    long_literals: false,
    flexible_sdwa: false,
    mix_keeps_denormals: false,
    cmpx_writes_only_exec: false,
    dpp: false,
    dpp_fetches_inactive: false,
    dpp_across_rows: false,
    permute_lanes: 0,
    full_range_trigonometry: false,
    lds_needs_m0: true,
    smem_adds_both: false,
    buffer_scalar_offset: false,
    max_buffer_offset: 0xfff,
    max_global_offset: 0,
    scattered_addresses: 1,
    one_dimension_as_two: false,
    images_take_unorm: true,
    stores_repeat_first_channel: false,
    rounds_layers: false,
    cube_layer_needs_clamp: true,
    gathers_integers_from_nearest: true,
    texel_buffers_count_bytes: false,
    last_level_field: (16, 4),
    optional_pixel_export: false,
    null_exports: true,
    compressed_exports: true,
    alpha_follows_red: false,
    pairs_dual_sources: false,
    coverage_alpha_beside_depth: false,
    typed_loads_need_alignment: false,
    signs_two_bit_alpha: false,
    plain_buffer_word: 0x0002_4fac,
    viewport_beside_layer: false,
    shading_rate_bits: None,
    ring_stores_need_wait: false,
    graphics_user_sgprs: 16,
    instance_id_distance: 3,
    tells_vertex_in_group: true,
    packs_geometry_inputs: false,
    wave_index_field: (6, 6),
    program_counter_lacks_sign: false,
    layer_bits: 13,
    coherence: Coherence::Glc,
    cycle_counter: CycleCounter::Memory,
};

const GFX8: Abilities = Abilities {
    dpp: true,
    dpp_across_rows: true,
    permute_lanes: 64,
    buffer_scalar_offset: true,
    texel_buffers_count_bytes: true,
    ..GFX7
};

const GFX9: Abilities = Abilities {
    signs_two_bit_alpha: true,
    flexible_sdwa: true,
    full_range_trigonometry: true,
    lds_needs_m0: false,
    smem_adds_both: true,
    max_global_offset: 0xfff,
    one_dimension_as_two: true,
    cube_layer_needs_clamp: false,
    gathers_integers_from_nearest: false,
    texel_buffers_count_bytes: false,
    viewport_beside_layer: true,
    graphics_user_sgprs: 32,
    ..GFX8
};

const GFX10: Abilities = Abilities {
    alpha_follows_red: true,
    typed_loads_need_alignment: true,
    plain_buffer_word: 0x3101_4fac,
    mix_keeps_denormals: true,
    cmpx_writes_only_exec: true,
    dpp_fetches_inactive: true,
    long_literals: true,
    dpp_across_rows: false,
    permute_lanes: 32,
    max_global_offset: 0x7ff,
    scattered_addresses: 5,
    one_dimension_as_two: false,
    optional_pixel_export: true,
    coherence: Coherence::GlcAndDlc,
    ..GFX9
};

const GFX10_3: Abilities = Abilities {
    scattered_addresses: 13,
    shading_rate_bits: Some([2, 4]),
    wave_index_field: (20, 5),
    cycle_counter: CycleCounter::Register,
    ..GFX10
};

const GFX11: Abilities = Abilities {
    max_global_offset: 0xfff,
    scattered_addresses: 5,
    rounds_layers: true,
    shading_rate_bits: Some([4, 2]),
    ring_stores_need_wait: true,
    null_exports: false,
    compressed_exports: false,
    pairs_dual_sources: true,
    coverage_alpha_beside_depth: true,
    plain_buffer_word: 0x3001_4fac,
    tells_vertex_in_group: false,
    coherence: Coherence::GlcOnLoads,
    ..GFX10_3
};

const GFX12: Abilities = Abilities {
    permute_lanes: 64,
    max_buffer_offset: 0x7f_ffff,
    max_global_offset: 0x7f_ffff,
    scattered_addresses: 4,
    images_take_unorm: false,
    stores_repeat_first_channel: true,
    ring_stores_need_wait: false,
    last_level_field: (15, 5),
    instance_id_distance: 1,
    packs_geometry_inputs: true,
    wave_index_field: (25, 5),
    program_counter_lacks_sign: true,
    layer_bits: 14,
    coherence: Coherence::Scope,
    cycle_counter: CycleCounter::RegisterPair,
    ..GFX11
};

impl Abilities {
    pub fn primitive_index_bits(&self) -> u32 {
        if self.packs_geometry_inputs { 9 } else { 10 }
    }

    pub fn primitive_id_vgpr(&self) -> u8 {
        if self.packs_geometry_inputs { 1 } else { 2 }
    }

    /// How many VGPRs of a merged GS stage come before the vertex's.
    pub fn primitive_vgprs(&self) -> u8 {
        if self.packs_geometry_inputs { 3 } else { 5 }
    }

    pub fn of(generation: Generation) -> &'static Abilities {
        match generation {
            Generation::Gfx7 => &GFX7,
            Generation::Gfx8 => &GFX8,
            Generation::Gfx9 => &GFX9,
            Generation::Gfx10 => &GFX10,
            Generation::Gfx10_3 => &GFX10_3,
            Generation::Gfx11 | Generation::Gfx11_5 => &GFX11,
            Generation::Gfx12 => &GFX12,
        }
    }
}
