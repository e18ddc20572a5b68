//! Vector ALU instructions as text.

use std::fmt;

use super::Printer;
use super::names::{CHANNELS, DPP_CONTROLS, INTERPOLATION_PARAMETERS, OMODS, SELECTS, UNUSED};
use crate::codec::has_half_registers;
use crate::modifiers::{Dpp, Omod, Sdwa};
use crate::opcode::{Dialect, Flags, Format, Opcode, Takes, Type};
use crate::operand::{Operand, is_inline_constant};
use crate::target::Generation;

fn bits(value: u8, count: usize) -> impl Iterator<Item = u32> {
    (0..count).map(move |index| u32::from(value >> index & 1))
}

impl Printer<'_> {
    pub(super) fn vector(&mut self) -> fmt::Result {
        let (inst, format) = (self.inst, self.format().unwrap_or(Format::Vop3));
        let has_long = inst.opcode.takes_on(self.machine.target).contains(Takes::LONG);
        let is_long = matches!(format, Format::Vop3 | Format::Vop3p) || has_long && self.machine.needs_long_form(inst);
        self.out.write_str(match (inst.mods.dpp.is_some() || inst.mods.dpp8.is_some(), is_long) {
            (true, true) => "_e64_dpp",
            (true, false) => "_dpp",
            _ if inst.mods.sdwa.is_some() => "_sdwa",
            (_, true) if has_long => "_e64",
            _ if has_long && !inst.srcs.is_empty() => "_e32",
            _ => "",
        })?;
        let halves = self.names_halves(format);
        let names_all_high_halves =
            halves && (0..3).all(|index| inst.mods.opsel >> index & 1 == 0 || inst.src(index).is_vgpr());
        self.vector_operands(halves)?;
        self.flag("high", inst.mods.high)?;
        match format {
            Format::Vop3p if inst.opcode.is(Flags::MFMA) => self.matrix_controls()?,
            Format::Vop3p => self.packed_modifiers()?,
            _ if is_long && !names_all_high_halves => self.half_selection()?,
            _ => {}
        }
        self.flag("clamp", inst.mods.clamp)?;
        self.flag(OMODS[inst.mods.omod as usize], inst.mods.omod != Omod::None)?;
        if format == Format::Vinterp {
            write!(self.out, " wait_exp:{}", inst.mods.wait)?;
        }
        inst.mods.sdwa.map_or(Ok(()), |sdwa| self.sdwa(sdwa, format))?;
        inst.mods.dpp.map_or(Ok(()), |dpp| self.dpp(dpp))?;
        if let Some(dpp8) = inst.mods.dpp8 {
            self.list("dpp8", (0..8).map(|lane| dpp8.lanes >> (3 * lane) & 7))?;
            self.number("fi", dpp8.fetch_inactive)?;
        }
        Ok(())
    }

    pub(super) fn half_of_pair(&mut self) -> fmt::Result {
        let inst = self.inst;
        let accumulates = inst.opcode == Opcode::v_dot2_f32_bf16;
        write!(self.out, "v_dual_{}", inst.opcode.dual_name(self.machine))?;
        self.results()?;
        let is_implied = |index| index == 2 && (accumulates || inst.opcode == Opcode::v_cndmask_b32);
        self.shown_sources().filter(|&index| !is_implied(index)).try_for_each(|index| self.source(index))
    }

    /// Whether 16-bit VGPRs are written `v0.l` and `v0.h`. For gfx12, LLVM takes that only with `+real-true16`, so
    /// there it is kept for what cannot be said otherwise.
    fn names_halves(&self, format: Format) -> bool {
        let (opcode, generation) = (self.inst.opcode, self.machine.generation);
        let is_short = matches!(format, Format::Vop1 | Format::Vop2 | Format::Vopc);
        let mods = &self.inst.mods;
        // Only halves can be named in these, whose two sources are 16-bit integers.
        let is_plain_integer = opcode.sources().starts_with(&[Type::I16; 2])
            && opcode.sources().get(2) != Some(&Type::I16)
            && !opcode.takes_on(self.machine.target).contains(Takes::CLAMP);
        let lacks_op_sel =
            is_short || is_plain_integer || format == Format::Vinterp || mods.dpp.is_some() || mods.dpp8.is_some();
        let has_no_other_spelling =
            mods.opsel != 0 && lacks_op_sel || matches!(opcode, Opcode::v_mov_b16 | Opcode::v_swap_b16);
        format != Format::Vop3p
            && has_half_registers(opcode, generation)
            && (is_short && generation < Generation::Gfx12 || has_no_other_spelling)
    }

    fn vector_operands(&mut self, halves: bool) -> fmt::Result {
        let (inst, opcode) = (self.inst, self.inst.opcode);
        let swaps = inst.defs.len() == 2 && opcode.results().get(1) != Some(&Type::Mask);
        let hides_exec = opcode.is(Flags::WRITES_EXEC) && self.machine.generation >= Generation::Gfx10;
        for (reg, ty) in
            inst.defs.iter().zip(opcode.results()).take(if hides_exec { 0 } else { 2 - usize::from(swaps) })
        {
            self.item(reg)?;
            self.half(halves && ty.is_16_bit(), 3)?;
        }
        if opcode == Opcode::v_interp_mov_f32 {
            self.item(INTERPOLATION_PARAMETERS[inst.src(0).constant().unwrap_or(3).min(3) as usize])?;
            return self.attribute();
        }
        // The fourth source is the VCC of v_div_fmas.
        for index in self.shown_sources().take(if swaps { 1 } else { 3 }) {
            self.modified_source(index, halves)?;
            if index == 0 && opcode.is(Flags::INTERPOLATES) {
                self.attribute()?;
            }
        }
        Ok(())
    }

    pub(super) fn attribute(&mut self) -> fmt::Result {
        let mods = &self.inst.mods;
        self.item(format_args!("attr{}.{}", mods.attribute, CHANNELS[usize::from(mods.channel & 3)]))
    }

    fn half(&mut self, is_named: bool, opsel_bit: usize) -> fmt::Result {
        if is_named {
            self.out.write_str([".l", ".h"][usize::from(self.inst.mods.opsel >> opsel_bit & 1)])
        } else {
            Ok(())
        }
    }

    fn modified_source(&mut self, index: usize, halves: bool) -> fmt::Result {
        let (mods, source, ty) = (&self.inst.mods, self.inst.src(index), self.source_type(index));
        let is_set = |bits: u8| bits >> index & 1 == 1;
        let neg = is_set(mods.neg) && (self.format() != Some(Format::Vop3p) || ty == Type::Mix);
        let (before, after) = match (neg, is_set(mods.abs)) {
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // A minus sign would become part of the constant.
            (true, false) if source.constant().is_some() => ("neg(", ")"),
            (true, false) => ("-", ""),

            _ => ("", ""),
        };
        let is_extended = mods.sdwa.is_some_and(|sdwa| is_set(sdwa.sext));
        self.item(before)?;
        if is_extended {
            self.out.write_str("sext(")?;
        }
        match source {
            // LLVM applies modifiers to a double only if it is written as one.
            Operand::Const(bits)
                if ty == Type::F64 && !before.is_empty() && !is_inline_constant(bits, ty, self.machine.target) =>
            {
                write!(self.out, "{:.17e}", f64::from_bits(bits))?;
            }
            _ => self.bare_source(index)?,
        }
        self.half(halves && ty.is_16_bit() && source.is_vgpr(), index)?;
        if is_extended {
            self.out.write_str(")")?;
        }
        self.out.write_str(after)
    }

    /// `op_sel` lists the sources, and then the result.
    fn half_selection(&mut self) -> fmt::Result {
        let (opcode, opsel) = (self.inst.opcode, self.inst.mods.opsel);
        let count = opcode.listed_opsel_sources();
        match opcode {
            _ if opsel == 0 => Ok(()),
            Opcode::v_permlane16_b32
            | Opcode::v_permlanex16_b32
            | Opcode::v_permlane16_var_b32
            | Opcode::v_permlanex16_var_b32 => self.list("op_sel", bits(opsel, 2)),

            _ if opcode.results() == [Type::Mask] => self.list("op_sel", bits(opsel, count)),
            _ => self.list("op_sel", bits(opsel, count).chain(bits(opsel >> 3, 1))),
        }
    }

    fn packed_modifiers(&mut self) -> fmt::Result {
        let (opcode, mods) = (self.inst.opcode, &self.inst.mods);
        let (count, mixes) = (opcode.sources().len(), self.source_type(0) == Type::Mix);
        let all = (1 << count) - 1;
        if opcode.is(Flags::SPARSE) {
            self.number("index_key", mods.opsel)?;
        } else if mods.opsel != 0 {
            self.list("op_sel", bits(mods.opsel, count))?;
        }
        let selects = opcode.takes_on(self.machine.target).contains(Takes::OPSEL) && !opcode.is(Flags::WMMA);
        if selects && mods.opsel_hi & all != if mixes { 0 } else { all } {
            self.list("op_sel_hi", bits(mods.opsel_hi, count))?;
        }
        for (name, value) in [("neg_lo", mods.neg), ("neg_hi", mods.neg_hi)] {
            if value != 0 && !mixes {
                self.list(name, bits(value, count))?;
            }
        }
        Ok(())
    }

    fn matrix_controls(&mut self) -> fmt::Result {
        let imm = self.inst.mods.imm;
        self.number("cbsz", imm & 7)?;
        self.number("abid", imm >> 4 & 15)?;
        let negates = self.machine.dialect == Dialect::Gfx942 && self.inst.opcode.name().ends_with("f64");
        if negates && imm >> 8 != 0 {
            self.list("neg", bits((imm >> 8) as u8, 3))
        } else {
            self.number("blgp", imm >> 8)
        }
    }

    fn sdwa(&mut self, sdwa: Sdwa, format: Format) -> fmt::Result {
        if format != Format::Vopc {
            write!(self.out, " dst_sel:{} dst_unused:{}", SELECTS[sdwa.dst as usize], UNUSED[sdwa.unused as usize])?;
        }
        let selects = sdwa.src.iter().enumerate().take(if format == Format::Vop1 { 1 } else { 2 });
        selects
            .into_iter()
            .try_for_each(|(index, &select)| write!(self.out, " src{index}_sel:{}", SELECTS[select as usize]))
    }

    fn dpp(&mut self, dpp: Dpp) -> fmt::Result {
        let named = DPP_CONTROLS.iter().find_map(|(name, first, operands)| {
            let operand = dpp.control.checked_sub(*first)? + operands.start;
            operands.contains(&operand).then_some((*name, operand, operands.end > 1))
        });
        match named {
            _ if dpp.control < Dpp::ROW_SHL => {
                self.list("quad_perm", (0..4).map(|lane| u32::from(dpp.control >> (2 * lane) & 3)))?;
            }
            Some(("row_share", lane, _)) if self.machine.generation < Generation::Gfx10 => {
                write!(self.out, " row_newbcast:{lane}")?;
            }
            Some((name, operand, true)) => write!(self.out, " {name}:{operand}")?,
            Some((name, ..)) => self.flag(name, true)?,
            None => write!(self.out, " dpp_ctrl:{:#x}", dpp.control)?,
        }
        write!(self.out, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask)?;
        self.number("bound_ctrl", dpp.bound_ctrl)?;
        self.number("fi", dpp.fetch_inactive)
    }
}
