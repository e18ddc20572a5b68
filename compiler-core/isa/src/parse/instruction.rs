//! One instruction's text to an [`Inst`]: the inverse of [`print`](crate::print).

use std::collections::HashMap;

use super::terms::{self, choice, number};
use super::{Result, fault, immediates, modifiers};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::modifiers::{Sdwa, Unused};
use crate::opcode::Opcode::*;
use crate::opcode::{Family, Flags, Format, Opcode, Takes, Type};
use crate::operand::{Operand, Reg};
use crate::print::names::{CHANNELS, EXPORT_TARGETS, INTERPOLATION_PARAMETERS};
use crate::target::Generation;

type Opcodes = HashMap<&'static str, Opcode>;

/// The instruction, and the label that it branches to.
pub fn parse<'a>(text: &'a str, opcodes: &Opcodes, machine: Machine) -> Result<'a, (Inst, Option<&'a str>)> {
    if let Some((first, second)) = text.split_once("::") {
        let half = |text| Reader::new(text, true, opcodes, machine)?.read().map(|(inst, _)| inst);
        return Ok((Inst::pair(&half(first)?, &half(second)?), None));
    }
    Reader::new(text, false, opcodes, machine)?.read()
}

struct Reader<'a> {
    machine: Machine,
    mnemonic: &'a str,
    is_half_of_pair: bool,
    /// The operands that are still to be read, last first.
    operands: Vec<&'a str>,
    inst: Inst,
    label: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, is_half_of_pair: bool, opcodes: &Opcodes, machine: Machine) -> Result<'a, Self> {
        let mut parts = terms::split(text);
        let mnemonic = parts.next().unwrap_or(text);
        let suffix =
            ["_e64_dpp", "_e32", "_e64", "_sdwa", "_dpp"].into_iter().find(|suffix| mnemonic.ends_with(suffix));
        let name = &mnemonic[..mnemonic.len() - suffix.map_or(0, str::len)];
        let opcode = if is_half_of_pair { Opcode::from_dual_name(name, machine) } else { opcodes.get(name).copied() };
        let Some(opcode) = opcode else {
            return fault(mnemonic, format!("{} has no `{mnemonic}`", machine.target.name));
        };
        let mut inst = Inst::new(opcode, &[], &[]);
        inst.srcs.resize(opcode.sources().len(), Operand::Off);
        let mods = &mut inst.mods;
        mods.long =
            matches!(suffix, Some("_e64" | "_e64_dpp")) && opcode.takes_on(machine.target).contains(Takes::LONG);
        let unused = if opcode.results() == [Type::Mask] { Unused::default() } else { Unused::Preserve };
        mods.sdwa = (suffix == Some("_sdwa")).then_some(Sdwa { unused, ..Sdwa::default() });
        match opcode.format_on(machine.target).filter(|_| !is_half_of_pair) {
            Some(Format::Vop3p) if opcode.sources()[0] != Type::Mix && !opcode.is(Flags::MFMA) => mods.opsel_hi = 0b111,
            Some(Format::Mtbuf) => mods.format = 1,
            _ => {}
        }
        let mut operands = Vec::new();
        for term in parts {
            // `a16` is also an AGPR, but only images have it as a modifier, and there it follows the descriptor.
            let is_agpr = term == "a16" && (opcode.family() != Family::Image || operands.len() < 3);
            if is_agpr || !modifiers::apply(term, mods, machine.generation)? {
                operands.push(term);
            }
        }
        operands.reverse();
        Ok(Self { machine, mnemonic, is_half_of_pair, operands, inst, label: None })
    }

    fn read(mut self) -> Result<'a, (Inst, Option<&'a str>)> {
        match self.inst.opcode.family() {
            Family::Salu | Family::Control => self.scalar()?,
            Family::Valu => self.vector()?,
            Family::Smem => self.scalar_memory()?,
            Family::LdsDirect => self.parameter_load()?,
            Family::Ds => self.ds()?,
            Family::Buffer => self.buffer()?,
            Family::Image => self.image()?,
            Family::Flat | Family::Global | Family::Scratch => self.flat()?,
            Family::Export => self.export()?,
        }
        match self.operands.pop() {
            Some(extra) => fault(extra, format!("`{extra}` is neither an operand nor a modifier of this instruction")),
            None => Ok((self.inst, self.label)),
        }
    }

    fn next(&mut self) -> Result<'a, &'a str> {
        self.operands.pop().map_or_else(|| fault(self.mnemonic, "an operand is missing"), Ok)
    }

    fn result(&mut self) -> Result<'a, ()> {
        let ty = self.inst.opcode.results().get(self.inst.defs.len()).copied().unwrap_or(Type::B32);
        let text = self.next()?;
        let parsed = terms::operand(text, ty, ty.dwords(self.machine.wave_size))?;
        self.inst.mods.opsel |= u8::from(parsed.is_high_half) << 3;
        let Operand::Reg(reg) = parsed.operand else { return fault(text, "a result must be a register") };
        self.inst.defs.push(reg);
        Ok(())
    }

    fn results(&mut self) -> Result<'a, ()> {
        self.inst.opcode.results().iter().try_for_each(|_| self.result())
    }

    /// Reads the next operand into this source, unless the opcode has none in that place.
    fn source(&mut self, index: usize) -> Result<'a, ()> {
        let Some(&ty) = self.inst.opcode.sources().get(index).filter(|&&ty| ty != Type::None) else { return Ok(()) };
        let parsed = terms::operand(self.next()?, ty, ty.dwords(self.machine.wave_size))?;
        let mods = &mut self.inst.mods;
        mods.neg |= u8::from(parsed.neg) << index;
        mods.abs |= u8::from(parsed.abs) << index;
        mods.opsel |= u8::from(parsed.is_high_half) << index;
        if parsed.sext {
            mods.sdwa.get_or_insert_default().sext |= 1 << index;
        }
        self.inst.srcs[index] = parsed.operand;
        Ok(())
    }

    fn sources(&mut self, order: impl IntoIterator<Item = usize>) -> Result<'a, ()> {
        order.into_iter().try_for_each(|index| self.source(index))
    }

    /// How many sources the text shows. A tied one is filled in.
    fn shown_sources(&mut self, is_tied: bool) -> usize {
        let shown = self.inst.srcs.len() - usize::from(is_tied);
        if is_tied {
            self.inst.srcs[shown] = self.inst.defs[0].into();
        }
        shown
    }

    fn scalar(&mut self) -> Result<'a, ()> {
        let opcode = self.inst.opcode;
        let sets_register = matches!(opcode, s_setreg_b32 | s_setreg_imm32_b32);
        let leading = if sets_register { Some(self.next()?) } else { None };
        self.results()?;
        let shown = self.shown_sources(opcode.is(Flags::TIED));
        self.sources(0..shown)?;
        if !opcode.has_immediate() {
            return Ok(());
        }
        match (leading, &self.operands[..]) {
            (None, &[label]) if opcode.is(Flags::BRANCH) && terms::integer(label).is_none() => {
                self.label = Some(self.next()?)
            }
            _ => {
                let terms: Vec<_> = leading.into_iter().chain(self.operands.drain(..).rev()).collect();
                self.inst.mods.imm = immediates::immediate(opcode, &terms, self.mnemonic, self.machine)?;
            }
        }
        Ok(())
    }

    fn vector(&mut self) -> Result<'a, ()> {
        let opcode = self.inst.opcode;
        self.move_result_opsel();
        if opcode.is(Flags::WRITES_EXEC) && self.machine.generation >= Generation::Gfx10 {
            self.inst.defs.push(self.machine.exec());
        } else if matches!(opcode, v_swap_b32 | v_swap_b16 | v_swaprel_b32) {
            self.result()?;
            self.source(0)?;
            self.inst.defs.extend(self.inst.src(0).reg());
            self.inst.srcs[1] = self.inst.defs[0].into();
            return Ok(());
        } else {
            self.results()?;
        }
        if opcode == v_interp_mov_f32 {
            self.inst.srcs[0] = Operand::Const(choice(self.next()?, &INTERPOLATION_PARAMETERS)? as u64);
            return self.attribute();
        }
        for index in 0..self.shown_sources(opcode.is(Flags::TIED) || self.is_half_of_pair && opcode == v_dot2_f32_bf16)
        {
            if opcode.sources()[index] == Type::Mask && self.operands.is_empty() {
                self.inst.srcs[index] = self.machine.vcc().into();
            } else {
                self.source(index)?;
            }
            if index == 0 && opcode.is(Flags::INTERPOLATES) {
                self.attribute()?;
            }
        }
        Ok(())
    }

    /// In `op_sel`, the result's bit follows those of the sources.
    fn move_result_opsel(&mut self) {
        let (opcode, opsel) = (self.inst.opcode, self.inst.mods.opsel);
        let count = opcode.listed_opsel_sources();
        if opcode.is(Flags::TIED) {
            // LLVM repeats the result's bit for the tied source.
            self.inst.mods.opsel &= !0b100;
        } else if count < 3 && opcode.format_on(self.machine.target) != Some(Format::Vop3p) {
            self.inst.mods.opsel = opsel & ((1 << count) - 1) | (opsel >> count) << 3;
        }
    }

    fn attribute(&mut self) -> Result<'a, ()> {
        let text = self.next()?;
        let parts = text.strip_prefix("attr").and_then(|rest| rest.split_once('.'));
        let Some((attribute, channel)) = parts else { return fault(text, "expected an attribute such as attr0.x") };
        (self.inst.mods.attribute, self.inst.mods.channel) = (number(attribute)?, choice(channel, &CHANNELS)? as u8);
        Ok(())
    }

    fn parameter_load(&mut self) -> Result<'a, ()> {
        self.result()?;
        if self.inst.opcode == lds_param_load { self.attribute() } else { Ok(()) }
    }

    /// Whether this is an atomic that asks for the old value. The bit that says so is not kept as a modifier.
    fn take_return_bit(&mut self) -> bool {
        let cache = &mut self.inst.mods.cache;
        let returns = self.inst.opcode.is_atomic() && (cache.glc || cache.temporal_hint & 1 == 1);
        if returns {
            (cache.glc, cache.temporal_hint) = (false, cache.temporal_hint & !1);
        }
        returns
    }

    /// The one operand for what is stored and what is loaded.
    fn data(&mut self, stored: usize) -> Result<'a, ()> {
        let opcode = self.inst.opcode;
        if opcode.sources().get(stored).is_none_or(|&ty| ty == Type::None) {
            return if self.inst.mods.lds { Ok(()) } else { self.results() };
        }
        self.source(stored)?;
        if let Some(data) = self.inst.src(stored).reg().filter(|_| self.take_return_bit()) {
            self.inst.defs.push(data.with_dwords(data.dwords.div_ceil(1 + u8::from(opcode.is(Flags::COMPARE_SWAP)))));
        }
        Ok(())
    }

    fn scalar_memory(&mut self) -> Result<'a, ()> {
        let opcode = self.inst.opcode;
        let is_probe = matches!(opcode, s_atc_probe | s_atc_probe_buffer);
        if opcode.is(Flags::IMMEDIATE_DATA) && !is_probe {
            self.source(0)?;
            self.inst.mods.offset = number(self.next()?)?;
            self.source(1)?;
            return number(self.next()?).map(|length| self.inst.mods.imm = length);
        }
        if is_probe {
            self.inst.mods.imm = number(self.next()?)?
        } else {
            self.data(2)?
        }
        self.source(0)?;
        match self.operands.last().filter(|text| terms::integer(text).is_some()) {
            Some(_) => self.inst.mods.offset = number(self.next()?)?,
            None => self.source(1)?,
        }
        if self.machine.generation == Generation::Gfx7 {
            self.inst.mods.offset = self.inst.mods.offset.saturating_mul(4);
        }
        Ok(())
    }

    fn ds(&mut self) -> Result<'a, ()> {
        self.results()?;
        self.sources(self.machine.ds_source_order(self.inst.opcode))
    }

    fn buffer(&mut self) -> Result<'a, ()> {
        self.inst.mods.lds &= self.inst.opcode != buffer_store_lds_dword;
        self.data(3)?;
        self.sources([1, 0, 2])?;
        if self.machine.generation == Generation::Gfx12 && self.inst.src(2) == Reg::NULL.into() {
            self.inst.srcs[2] = Operand::Const(0);
        }
        Ok(())
    }

    fn flat(&mut self) -> Result<'a, ()> {
        if self.take_return_bit() || !self.inst.opcode.is_atomic() && !self.inst.mods.lds {
            self.results()?;
        }
        self.sources([0, 2, 1])
    }

    fn image(&mut self) -> Result<'a, ()> {
        self.data(2)?;
        let address = self.next()?;
        self.inst.srcs.truncate(Inst::FIRST_IMAGE_ADDRESS);
        self.inst.mods.long = address.starts_with('[') && self.machine.generation < Generation::Gfx12;
        for text in terms::split(address.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(address)) {
            self.inst.srcs.push(terms::operand(text, Type::B32, 1)?.operand);
        }
        self.sources([0, 1])
    }

    fn export(&mut self) -> Result<'a, ()> {
        let text = self.next()?;
        let target = EXPORT_TARGETS.iter().find_map(|&(name, first, count)| match text.strip_prefix(name)? {
            "" if count == 1 => Some(first),
            index => index.parse::<u8>().ok().filter(|&index| index < count).map(|index| first + index),
        });
        self.inst.mods.export_target = target.map_or_else(|| fault(text, "there is no such export target"), Ok)?;
        self.sources(0..4)?;
        let inst = &mut self.inst;
        if inst.mods.compressed {
            inst.srcs = [inst.src(0), inst.src(2), Operand::Off, Operand::Off].into();
        }
        let is_enabled =
            |&channel: &usize| inst.src(if inst.mods.compressed { channel / 2 } else { channel }) != Operand::Off;
        inst.mods.dmask = (0..4).filter(is_enabled).map(|channel| 1 << channel).sum();
        Ok(())
    }
}
