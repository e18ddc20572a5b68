//! Memory instructions and exports as text.

use std::fmt;

use super::Printer;
use super::names::{
    ATOMIC_HINTS, DATA_FORMATS, DIMS, EXPORT_TARGETS, LOAD_HINTS, NUMBER_FORMATS, SCOPES, STORE_HINTS, unified_formats,
};
use super::swizzle::Swizzle;
use crate::inst::Inst;
use crate::opcode::{Dialect, Family, Flags, Format, Opcode, Type};
use crate::operand::{Operand, Reg};
use crate::target::Generation;

/// A signed number in hexadecimal.
struct Hex(i32);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{:#x}", if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs())
    }
}

impl Printer<'_> {
    /// The next operand is this source, unless the opcode has none in that place.
    fn source_if_any(&mut self, index: usize) -> fmt::Result {
        if self.inst.opcode.sources().get(index).is_some_and(|&ty| ty != Type::None) {
            self.source(index)
        } else {
            Ok(())
        }
    }

    /// The one operand for what is stored and what is loaded.
    fn data(&mut self, stored: usize) -> fmt::Result {
        if self.inst.src(stored) == Operand::Off { self.results() } else { self.source(stored) }
    }

    fn cache_policy(&mut self) -> fmt::Result {
        let (opcode, cache) = (self.inst.opcode, self.inst.mods.cache);
        let returns = opcode.is_atomic() && !self.inst.defs.is_empty();
        if self.machine.generation < Generation::Gfx12 {
            let is_renamed = self.machine.dialect == Dialect::Gfx942 && opcode.family() != Family::Smem;
            let [glc, slc, scc] = if is_renamed { ["sc0", "nt", "sc1"] } else { ["glc", "slc", "scc"] };
            let flags = [(glc, cache.glc || returns), (slc, cache.slc), ("dlc", cache.dlc), (scc, cache.scc)];
            return flags.into_iter().try_for_each(|(name, is_set)| self.flag(name, is_set));
        }
        let (kind, names) = match (opcode.is_atomic(), opcode.is(Flags::STORE)) {
            (true, _) => ("ATOMIC", &ATOMIC_HINTS),
            (_, true) => ("STORE", &STORE_HINTS),
            _ => ("LOAD", &LOAD_HINTS),
        };
        match usize::from(cache.temporal_hint & 7 | u8::from(returns)) {
            0 => {}
            3 if cache.scope == 3 && !opcode.is_atomic() => write!(self.out, " th:TH_{kind}_BYPASS")?,
            hint => write!(self.out, " th:TH_{kind}_{}", names[hint])?,
        }
        if cache.scope == 0 { Ok(()) } else { write!(self.out, " scope:{}", SCOPES[usize::from(cache.scope & 3)]) }
    }

    pub(super) fn scalar_memory(&mut self) -> fmt::Result {
        let (inst, mods) = (self.inst, &self.inst.mods);
        let offset = Hex(if self.machine.generation == Generation::Gfx7 { mods.offset / 4 } else { mods.offset });
        let is_probe = matches!(inst.opcode, Opcode::s_atc_probe | Opcode::s_atc_probe_buffer);
        if inst.opcode.is(Flags::IMMEDIATE_DATA) && !is_probe {
            self.source_if_any(0)?;
            self.item(offset)?;
            self.item(inst.src(1).reg().unwrap_or(Reg::NULL))?;
            return self.item(mods.imm);
        }
        if is_probe {
            self.item(mods.imm)?
        } else {
            self.data(2)?
        }
        self.source_if_any(0)?;
        match inst.src(1) {
            _ if inst.opcode.sources().is_empty() => {}
            // LLVM's disassembler shows the register field where both it and the offset are empty.
            Operand::Off
                if mods.offset == 0 && (Generation::Gfx10..Generation::Gfx12).contains(&self.machine.generation) =>
            {
                self.item(Reg::NULL)?
            }
            Operand::Off => self.item(offset)?,
            _ if mods.offset == 0 && !mods.long && self.machine.generation < Generation::Gfx12 => self.source(1)?,
            _ => self.source(1).and_then(|()| write!(self.out, " offset:{offset}"))?,
        }
        self.cache_policy()
    }

    pub(super) fn parameter_load(&mut self) -> fmt::Result {
        let mods = &self.inst.mods;
        self.results()?;
        if self.inst.opcode == Opcode::lds_param_load {
            self.attribute()?;
        }
        if self.machine.generation < Generation::Gfx12 {
            write!(self.out, " wait_vdst:{}", mods.wait)
        } else {
            write!(self.out, " wait_va_vdst:{} wait_vm_vsrc:{}", mods.wait, u8::from(mods.skip_vsrc_wait))
        }
    }

    pub(super) fn ds(&mut self) -> fmt::Result {
        let (opcode, mods) = (self.inst.opcode, &self.inst.mods);
        self.results()?;
        self.machine.ds_source_order(opcode).into_iter().try_for_each(|index| self.source_if_any(index))?;
        if opcode == Opcode::ds_swizzle_b32 {
            write!(self.out, " offset:{}", Swizzle(mods.offset as u32))?;
        } else {
            self.number(if opcode.is(Flags::TWO_OFFSETS) { "offset0" } else { "offset" }, mods.offset)?;
        }
        self.number("offset1", mods.offset1)?;
        self.flag("gds", mods.gds)
    }

    pub(super) fn buffer(&mut self) -> fmt::Result {
        let mods = &self.inst.mods;
        self.data(3)?;
        self.source_if_any(1)?;
        self.source_if_any(0)?;
        if self.machine.generation == Generation::Gfx12 && self.inst.src(2) == Operand::Const(0) {
            self.item(Reg::NULL)?;
        } else {
            self.source_if_any(2)?;
        }
        if self.format() == Some(Format::Mtbuf) {
            self.buffer_format()?;
        }
        self.flag("idxen", mods.idxen)?;
        self.flag("offen", mods.offen)?;
        self.flag("addr64", mods.addr64)?;
        self.number("offset", mods.offset)?;
        let stores_from_lds = self.inst.opcode == Opcode::buffer_store_lds_dword;
        self.flag("lds", stores_from_lds)?;
        self.cache_policy()?;
        self.flag("lds", mods.lds && !stores_from_lds)?;
        self.flag("tfe", mods.tfe)
    }

    fn buffer_format(&mut self) -> fmt::Result {
        let (format, generation) = (self.inst.mods.format, self.machine.generation);
        let names = |(data, number): (u8, u8)| (DATA_FORMATS[usize::from(data)], NUMBER_FORMATS[usize::from(number)]);
        // LLVM leaves out what a format has by default: one channel of 8 bits, and UNORM.
        if format == 1 {
            return Ok(());
        } else if generation < Generation::Gfx10 {
            // Number format 6 has a different name on each generation.
            if let (data, number) = names((format & 15, format >> 4 & 7))
                && format >> 4 != 6
            {
                return match (format & 15, format >> 4) {
                    (1, _) => write!(self.out, " format:[BUF_NUM_FORMAT_{number}]"),
                    (_, 0) => write!(self.out, " format:[BUF_DATA_FORMAT_{data}]"),
                    _ => write!(self.out, " format:[BUF_DATA_FORMAT_{data},BUF_NUM_FORMAT_{number}]"),
                };
            }
        } else if let Some(index) = format.checked_sub(1)
            && let Some((data, number)) = unified_formats(generation).nth(index.into()).map(names)
        {
            return write!(self.out, " format:[BUF_FMT_{data}_{number}]");
        }
        write!(self.out, " format:{format}")
    }

    pub(super) fn flat(&mut self) -> fmt::Result {
        self.results()?;
        [0, 2, 1].into_iter().try_for_each(|index| self.source_if_any(index))?;
        self.number("offset", self.inst.mods.offset)?;
        self.cache_policy()?;
        self.flag("lds", self.inst.mods.lds)
    }

    pub(super) fn image(&mut self) -> fmt::Result {
        let (mods, generation) = (&self.inst.mods, self.machine.generation);
        self.data(2)?;
        self.image_address()?;
        self.source(0)?;
        self.source_if_any(1)?;
        if !self.inst.opcode.is(Flags::RAY) {
            write!(self.out, " dmask:{:#x}", mods.dmask)?;
            if generation >= Generation::Gfx10 {
                write!(self.out, " dim:SQ_RSRC_IMG_{}", DIMS[mods.dim as usize])?;
            }
        }
        self.flag("unorm", mods.unorm)?;
        self.cache_policy()?;
        let has_layers = generation < Generation::Gfx10 && mods.dim.has_layers();
        let flags = [
            ("r128", mods.r128),
            ("a16", mods.a16),
            ("tfe", mods.tfe),
            ("lwe", mods.lwe),
            ("da", has_layers),
            ("d16", mods.d16),
        ];
        flags.into_iter().try_for_each(|(name, is_set)| self.flag(name, is_set))
    }

    fn image_address(&mut self) -> fmt::Result {
        let addresses = Inst::FIRST_IMAGE_ADDRESS..self.inst.srcs.len();
        if addresses.len() == 1 {
            return self.source(addresses.start);
        }
        self.item("[")?;
        self.separator = "";
        addresses.into_iter().try_for_each(|index| self.source(index))?;
        self.out.write_str("]")
    }

    pub(super) fn export(&mut self) -> fmt::Result {
        let mods = &self.inst.mods;
        match EXPORT_TARGETS.iter().find(|(_, first, count)| (*first..first + count).contains(&mods.export_target)) {
            Some((name, _, 1)) => write!(self.out, " {name}")?,
            Some((name, first, _)) => write!(self.out, " {name}{}", mods.export_target - first)?,
            None => write!(self.out, " invalid_target_{}", mods.export_target)?,
        }
        (0..4).try_for_each(|channel| self.source(if mods.compressed { channel / 2 } else { channel }))?;
        let flags = [("done", mods.done), ("compr", mods.compressed), ("vm", mods.valid_mask), ("row_en", mods.row)];
        flags.into_iter().try_for_each(|(name, is_set)| self.flag(name, is_set))
    }
}
