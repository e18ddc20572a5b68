//! Wait counters: which ones a target has, and how the instructions that wait for them are written.

use arrayvec::ArrayVec;

use crate::inst::Inst;
use crate::opcode::Opcode;
use crate::operand::Reg;
use crate::target::{Generation, Target};

/// The counters of gfx12. Older chips count several of these together: see [`Counter::on`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// Vector memory loads: vmcnt, or loadcnt.
    Load,
    /// Vector memory stores: vscnt, or storecnt.
    Store,
    Sample,
    Bvh,
    /// Exports and parameter loads: expcnt.
    Export,
    /// LDS: lgkmcnt, or dscnt.
    Lds,
    /// Scalar memory and messages: kmcnt.
    Scalar,
}

impl Counter {
    pub const ALL: [Counter; 7] =
        [Self::Load, Self::Store, Self::Sample, Self::Bvh, Self::Export, Self::Lds, Self::Scalar];

    /// The counter that does this one's work on a target.
    #[inline]
    pub fn on(self, target: &Target) -> Counter {
        match self {
            _ if target.generation >= Generation::Gfx12 => self,
            Self::Store if target.generation < Generation::Gfx10 => Self::Load,
            Self::Sample | Self::Bvh => Self::Load,
            Self::Scalar => Self::Lds,
            _ => self,
        }
    }

    /// The value of its field that does not wait.
    #[inline]
    pub fn limit(self, target: &Target) -> u8 {
        match self.on(target) {
            Self::Export | Self::Bvh => 7,
            Self::Scalar => 31,
            Self::Load if target.generation < Generation::Gfx9 => 15,
            Self::Lds if target.generation < Generation::Gfx10 => 15,
            _ => 63,
        }
    }
}

/// How many operations each counter may still have outstanding after a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waits([u8; Counter::ALL.len()]);

/// The instruction for each counter on gfx12, in the order of [`Counter::ALL`].
const SPLIT_WAITS: [Opcode; 7] = [
    Opcode::s_wait_loadcnt,
    Opcode::s_wait_storecnt,
    Opcode::s_wait_samplecnt,
    Opcode::s_wait_bvhcnt,
    Opcode::s_wait_expcnt,
    Opcode::s_wait_dscnt,
    Opcode::s_wait_kmcnt,
];

/// gfx12's waits for a counter in bits 13:8 together with dscnt.
const PAIRED_WAITS: [(Opcode, Counter); 2] =
    [(Opcode::s_wait_loadcnt_dscnt, Counter::Load), (Opcode::s_wait_storecnt_dscnt, Counter::Store)];

impl Waits {
    pub const NONE: Waits = Waits([u8::MAX; Counter::ALL.len()]);

    /// Waits until these counters, or those that do their work on the target, are zero.
    pub fn drain(counters: &[Counter], target: &Target) -> Self {
        let mut waits = Self::NONE;
        for counter in counters {
            waits.require(counter.on(target), 0);
        }
        waits
    }

    #[inline]
    pub fn get(&self, counter: Counter) -> Option<u8> {
        Some(self.0[counter as usize]).filter(|&count| count != u8::MAX)
    }

    /// Makes the wait for a counter at least this strict.
    #[inline]
    pub fn require(&mut self, counter: Counter, count: u8) {
        self.0[counter as usize] = self.0[counter as usize].min(count);
    }

    pub fn merge(&mut self, other: Waits) {
        for counter in Counter::ALL {
            self.require(counter, other.0[counter as usize]);
        }
    }

    pub fn take(&mut self, counter: Counter) -> Option<u8> {
        let count = self.get(counter);
        self.0[counter as usize] = u8::MAX;
        count
    }

    /// What a wait instruction waits for, in the target's own counters. `None` for any other instruction.
    pub fn of(inst: &Inst, target: &Target) -> Option<Waits> {
        let imm = inst.mods.imm;
        let mut waits = Self::NONE;
        let mut read = |counter: Counter, field: u32| {
            let limit = counter.limit(target);
            if field as u8 & limit != limit {
                waits.require(counter, field as u8 & limit);
            }
        };
        match inst.opcode {
            Opcode::s_waitcnt => {
                let [load, export, lds] = WaitcntLayout::of(target).unpack(imm);
                read(Counter::Load, load);
                read(Counter::Export, export);
                read(Counter::Lds, lds);
            }
            Opcode::s_waitcnt_vmcnt => read(Counter::Load, imm),
            Opcode::s_waitcnt_vscnt => read(Counter::Store, imm),
            Opcode::s_waitcnt_expcnt => read(Counter::Export, imm),
            Opcode::s_waitcnt_lgkmcnt => read(Counter::Lds, imm),
            opcode => match PAIRED_WAITS.iter().find(|(paired, _)| *paired == opcode) {
                Some(&(_, counter)) => {
                    read(counter, imm >> 8);
                    read(Counter::Lds, imm);
                }
                None => read(Counter::ALL[SPLIT_WAITS.iter().position(|&split| split == opcode)?], imm),
            },
        }
        Some(waits)
    }

    /// The fewest instructions that wait for this.
    pub fn instructions(mut self, target: &Target) -> ArrayVec<Inst, 7> {
        let mut insts = ArrayVec::new();
        if target.generation >= Generation::Gfx12 {
            for (opcode, counter) in PAIRED_WAITS {
                if let (Some(count), Some(lds)) = (self.get(counter), self.get(Counter::Lds)) {
                    insts.push(Inst::control(opcode, u32::from(count) << 8 | u32::from(lds)));
                    self.take(counter);
                    self.take(Counter::Lds);
                }
            }
            let singles = SPLIT_WAITS.into_iter().zip(Counter::ALL);
            insts
                .extend(singles.filter_map(|(opcode, counter)| Some(Inst::control(opcode, self.get(counter)?.into()))));
            return insts;
        }
        if let Some(count) = self.take(Counter::Store) {
            let mut wait = Inst::control(Opcode::s_waitcnt_vscnt, count.into());
            wait.srcs.push(Reg::NULL.into());
            insts.push(wait);
        }
        if self != Self::NONE {
            insts.push(Inst::control(Opcode::s_waitcnt, self.pack(target)));
        }
        insts
    }

    /// The immediate of `s_waitcnt`.
    pub fn pack(&self, target: &Target) -> u32 {
        let field = |counter: Counter| u32::from(self.0[counter as usize].min(counter.limit(target)));
        WaitcntLayout::of(target).pack([field(Counter::Load), field(Counter::Export), field(Counter::Lds)])
    }
}

/// Where vmcnt, expcnt and lgkmcnt lie in the immediate of `s_waitcnt`.
#[derive(Clone, Copy)]
enum WaitcntLayout {
    /// The two high bits of vmcnt, which gfx9 added, are at the top.
    Gfx7,
    Gfx11,
}

impl WaitcntLayout {
    fn of(target: &Target) -> Self {
        if target.generation >= Generation::Gfx11 { Self::Gfx11 } else { Self::Gfx7 }
    }

    fn pack(self, [load, export, lds]: [u32; 3]) -> u32 {
        match self {
            Self::Gfx7 => load & 15 | load >> 4 << 14 | export << 4 | lds << 8,
            Self::Gfx11 => load << 10 | export | lds << 4,
        }
    }

    /// Each field with whatever lies above it.
    fn unpack(self, imm: u32) -> [u32; 3] {
        match self {
            Self::Gfx7 => [imm & 15 | imm >> 14 << 4, imm >> 4, imm >> 8],
            Self::Gfx11 => [imm >> 10, imm, imm >> 4],
        }
    }
}

/// The immediate of `s_waitcnt_depctr`. Each constant waits for one counter to be zero; combine them with `&`.
pub mod depctr {
    pub const NONE: u32 = 0xffff;
    /// Scalar ALU writes of SGPRs.
    pub const SA_SDST: u32 = 0xfffe;
    /// Vector ALU writes of VCC.
    pub const VA_VCC: u32 = 0xfffd;
    /// Memory instructions that have yet to read their sources.
    pub const VM_VSRC: u32 = 0xffe3;
    /// Vector ALU writes of SGPRs.
    pub const VA_SDST: u32 = 0xf1ff;
    /// Vector ALU writes of VGPRs.
    pub const VA_VDST: u32 = 0x0fff;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packs_the_immediates_that_llvm_gives() {
        for (name, immediates) in [
            ("gfx803", [0x0f70, 0x0f0f, 0x007f]),
            ("gfx900", [0x0f70, 0xcf0f, 0xc07f]),
            ("gfx1030", [0x3f70, 0xff0f, 0xc07f]),
            ("gfx1100", [0x03f7, 0xfff0, 0xfc07]),
        ] {
            let target = Target::find(name).unwrap();
            let packed =
                [Counter::Load, Counter::Export, Counter::Scalar].map(|c| Waits::drain(&[c], target).pack(target));
            assert_eq!(packed, immediates, "{name}");
        }
    }

    #[test]
    fn waits_are_read_back_from_their_instructions() {
        for target in Target::all() {
            for subset in 0..1 << Counter::ALL.len() {
                let mut waits = Waits::NONE;
                for counter in Counter::ALL.into_iter().filter(|&counter| subset >> counter as u32 & 1 == 1) {
                    waits.require(counter.on(target), counter.limit(target) - 1);
                }
                let mut read = Waits::NONE;
                for inst in waits.instructions(target) {
                    assert!(inst.opcode.exists_on(target));
                    read.merge(Waits::of(&inst, target).unwrap());
                }
                assert_eq!(read, waits, "{}", target.name);
            }
        }
    }
}
