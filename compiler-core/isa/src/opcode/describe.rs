//! What each opcode does, in a sentence or two.
//!
//! Opcodes are named by rule, so most descriptions are put together from the parts of the name: the operation, the
//! types, and for memory the place. The rest are looked up by their whole name.

mod arithmetic;
mod control;
mod memory;

use super::{Family, Flags, Opcode};

impl Opcode {
    pub fn description(self) -> String {
        self.described().unwrap_or_else(|| format!("An instruction of the {:?} family.", self.family()))
    }

    fn described(self) -> Option<String> {
        let name = self.name();
        let mut text = match (look_up(control::WHOLE_NAMES, name), self.family()) {
            (Some(text), _) => text.into(),
            (None, Family::Salu | Family::Valu) => arithmetic::describe(self)?,
            (None, _) => memory::describe(self)?,
        };
        if self.family() == Family::Salu && self.is(Flags::WRITES_SCC) && !text.contains("SCC") {
            text += " It also sets SCC.";
        }
        Some(text)
    }
}

/// Each row has the keys that it answers to, parted by spaces.
type Table = &'static [(&'static str, &'static str)];

fn look_up(table: Table, key: &str) -> Option<&'static str> {
    table.iter().find(|(keys, _)| keys.split(' ').any(|known| known == key)).map(|&(_, text)| text)
}

/// The type that a part of a name stands for, in the singular.
fn type_name(part: &str) -> Option<String> {
    let (kind, bits) = part.split_at(part.find(|c: char| c.is_ascii_digit())?);
    let kind = match kind {
        "f" => "float",
        "bf" | "fp" if bits == "8" => "float",
        "bf" => "bfloat",
        "i" => "signed integer",
        "u" => "unsigned integer",
        "iu" => "integer",
        "b" => "value",
        _ => return None,
    };
    bits.parse::<u8>().ok().map(|bits| format!("{bits}-bit {kind}"))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::Opcode::{self, *};

    #[test]
    fn every_opcode_has_a_description_of_its_own() {
        let missing: Vec<_> = Opcode::ALL.iter().filter(|opcode| opcode.described().is_none()).collect();
        assert!(missing.is_empty(), "{missing:?}");
        for text in Opcode::ALL.iter().map(|opcode| opcode.description()) {
            assert!(text.ends_with('.') && !text.contains(['{', '}']), "{text}");
        }
    }

    #[test]
    fn descriptions_follow_the_parts_of_the_name() {
        let opcodes = [
            s_andn2_b64,
            s_and_saveexec_b32,
            s_cmpk_lt_u32,
            v_cmpx_nge_f16,
            v_fmac_f32,
            v_pk_add_f16,
            v_mad_u32_u24,
            v_cvt_f32_u32,
            v_rsq_f32,
            v_s_rcp_f32,
            v_dot4_i32_i8,
            v_wmma_f32_16x16x16_f16,
            s_buffer_load_dwordx8,
            ds_read2st64_b32,
            ds_max_rtn_i32,
            buffer_load_format_d16_xy,
            global_atomic_cmpswap_x2,
            scratch_store_short,
            image_sample_c_lz_o,
            image_load_mip,
        ];
        let lines = opcodes.map(|opcode| format!("{opcode:?}: {}\n", opcode.description()));
        expect![[r#"
            s_andn2_b64: Computes the bitwise a & ~b of 64-bit values. It runs once for the whole wave. It also sets SCC.
            s_and_saveexec_b32: Saves EXEC, and sets it to a & EXEC, which narrows the wave to the lanes that enter a divergent branch. It also sets SCC.
            s_cmpk_lt_u32: Compares 32-bit unsigned integers; b is a 16-bit constant. Sets SCC if a < b.
            v_cmpx_nge_f16: Compares 16-bit floats. Keeps in EXEC only the lanes in which a < b or either is NaN.
            v_fmac_f32: Adds a × b to the result register, on 32-bit floats, with one rounding. It runs in each active lane.
            v_pk_add_f16: Adds two 16-bit floats. It works on two packed values in each active lane.
            v_mad_u32_u24: Computes a × b + c on 24-bit unsigned integers. It runs in each active lane.
            v_cvt_f32_u32: Converts 32-bit unsigned integers to 32-bit floats. It runs in each active lane.
            v_rsq_f32: Approximates 1 / √a on 32-bit floats. It runs in each active lane, below the full rate.
            v_s_rcp_f32: Approximates 1 / a on 32-bit floats, once for the wave, from a scalar to a scalar register.
            v_dot4_i32_i8: Takes the dot product of two short vectors of 8-bit signed integers, and adds c, as 32-bit signed integers. It runs in each active lane.
            v_wmma_f32_16x16x16_f16: Multiplies two matrices that are spread over the wave, and adds a third. M × N × K is 16 × 16 × 16.
            s_buffer_load_dwordx8: Loads eight dwords from a buffer, once for the wave, through the scalar cache.
            ds_read2st64_b32: Loads a dword from LDS, the workgroup's shared memory. It does so at two offsets, which count in 64 elements.
            ds_max_rtn_i32: Atomically keeps the greater of the data and a 32-bit signed integer. That lies in LDS, the workgroup's shared memory. It returns the old value.
            buffer_load_format_d16_xy: Loads two formatted components from a buffer, whose descriptor bounds the access. Each value takes half a register.
            global_atomic_cmpswap_x2: Atomically replaces a 64-bit value if it equals a given one. That lies in global memory, by a 64-bit address.
            scratch_store_short: Stores 16 bits to the lane's own scratch memory.
            image_sample_c_lz_o: Reads an image through a sampler, which filters the texels around the coordinates. It compares depths with a reference, as for a shadow map. It reads level 0. An offset in texels is added.
            image_load_mip: Reads a texel of an image by its integer coordinates, with no sampler. The mip level is given.
        "#]].assert_eq(&lines.concat());
    }
}
