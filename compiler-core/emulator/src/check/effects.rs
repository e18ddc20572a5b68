//! What the checks need to know of an instruction, worked out once.

use smallvec::SmallVec;
use wavescope_isa::Opcode::*;
use wavescope_isa::wait::depctr;
use wavescope_isa::{Class, Counter, Family, Flags, Generation, Inst, Machine, Reg, Type, Waits};

use super::spacing::Spacing;
use super::waits::Stream;

pub struct Effects {
    pub family: Family,
    /// The registers that operands name.
    pub reads: SmallVec<[Reg; 4]>,
    pub writes: SmallVec<[Reg; 2]>,
    /// The [`footprint`] of all those.
    pub footprint: u128,
    /// A bit for each scalar register that an operand reads.
    pub scalar_reads: u128,
    /// The same for a lane mask source of the vector ALU.
    pub mask_reads: u128,
    /// With EXEC where it is implied.
    pub scalar_writes: u128,
    /// The numbers of the VGPRs.
    pub vector_reads: SmallVec<[u8; 8]>,
    pub vector_writes: SmallVec<[u8; 8]>,
    pub transcendental: bool,
    pub waits: Option<Waits>,
    pub stream: Option<Stream>,
    /// The dependency counters that are zero before it runs, as the immediate of `s_waitcnt_depctr` would say it.
    dependencies: u32,
    /// An export or a wait for dependency counters.
    pub synchronises: bool,
    pub spacing: Spacing,
}

/// What an interpolation holds in its wait field if it waits for no parameter load.
const NO_EXPORT_WAIT: u8 = 7;

pub const VCC: u128 = 3 << Reg::VCC_LO.index;
pub const EXEC: u128 = 3 << Reg::EXEC_LO.index;
pub const SGPRS: u128 = (1 << Reg::VCC_LO.index) - 1;

/// A set of registers in which several share each bit: enough to tell quickly that two sets are apart.
pub fn footprint(reg: Reg) -> u128 {
    reg.indices().fold(0, |set, index| set | 1 << (if reg.is_scalar() { index } else { !index } % 128))
}

fn scalar_set<'a>(registers: impl IntoIterator<Item = &'a Reg>) -> u128 {
    let indices = registers.into_iter().flat_map(|reg| reg.indices());
    indices.filter(|&index| index < 128).fold(0, |set, index| set | 1 << index)
}

fn vgpr_numbers(registers: &[Reg]) -> SmallVec<[u8; 8]> {
    registers.iter().filter(|reg| reg.is_vgpr()).flat_map(|reg| reg.indices()).map(|index| index as u8).collect()
}

impl Effects {
    pub fn new(inst: &Inst, words: u32, machine: Machine) -> Self {
        let (opcode, family) = (inst.opcode, inst.opcode.family());
        let mut reads: SmallVec<[Reg; 4]> = inst.source_regs().collect();
        let scalar_reads = scalar_set(&reads);
        reads.extend(opcode.is(Flags::READS_VCC).then_some(machine.vcc()));
        let writes: SmallVec<[Reg; 2]> = inst.defs.iter().copied().collect();
        let implied_exec = opcode.is(Flags::WRITES_EXEC).then_some(machine.exec());
        let mask =
            inst.srcs.last().and_then(|source| source.reg()).filter(|_| opcode.sources().last() == Some(&Type::Mask));
        let mut effects = Effects {
            family,
            footprint: reads.iter().chain(&writes).fold(0, |set, &reg| set | footprint(reg)),
            scalar_reads,
            mask_reads: scalar_set(&mask),
            scalar_writes: scalar_set(writes.iter().chain(&implied_exec)),
            vector_reads: vgpr_numbers(&reads),
            vector_writes: vgpr_numbers(&writes),
            reads,
            writes,
            transcendental: matches!(
                opcode.class(),
                Class::ValuTranscendental32 | Class::ValuDoubleTranscendental | Class::ValuPseudoScalarTranscendental
            ),
            waits: waits(inst, machine),
            stream: Stream::of(inst, machine.target),
            dependencies: depctr::NONE,
            synchronises: family == Family::Export || opcode == s_waitcnt_depctr,
            spacing: Spacing::default(),
        };
        effects.dependencies = dependencies(inst, &effects, machine.target.generation);
        effects.spacing = Spacing::new(inst, &effects, words, machine);
        effects
    }

    /// Whether a counter is zero before the instruction runs. `counter` is one of the constants of [`depctr`].
    #[inline]
    pub fn drains(&self, counter: u32) -> bool {
        self.dependencies & !counter & 0xffff == 0
    }

    pub fn waits_for_all(&self, counter: Counter) -> bool {
        self.waits.is_some_and(|waits| waits.get(counter) == Some(0))
    }
}

fn waits(inst: &Inst, machine: Machine) -> Option<Waits> {
    if inst.opcode == s_wait_idle {
        return Some(Waits::drain(&Counter::ALL, machine.target));
    }
    if inst.opcode.name().ends_with("_inreg") && inst.mods.wait < NO_EXPORT_WAIT {
        let mut waits = Waits::NONE;
        waits.require(Counter::Export, inst.mods.wait);
        return Some(waits);
    }
    Waits::of(inst, machine.target)
}

/// From gfx11 on, most instructions wait for some of the counters by themselves.
fn dependencies(inst: &Inst, effects: &Effects, generation: Generation) -> u32 {
    use depctr::*;
    let only_if = |condition: bool, counter: u32| if condition { counter } else { NONE };
    let scalars = effects.scalar_reads | effects.scalar_writes;
    match (inst.opcode, effects.family) {
        (s_waitcnt_depctr, _) => inst.mods.imm,
        _ if generation < Generation::Gfx11 => NONE,
        (s_cbranch_vccz | s_cbranch_vccnz, _) => VA_VCC & SA_SDST,
        (s_cbranch_scc0 | s_cbranch_scc1, _) => SA_SDST,
        (_, Family::Control) => NONE,
        (_, Family::Salu) => only_if(scalars & SGPRS != 0, VA_SDST) & only_if(scalars & VCC != 0, VA_VCC),
        (_, Family::Valu) => only_if(inst.defs.iter().any(|reg| reg.is_scalar()), SA_SDST),
        (_, Family::Smem) => SA_SDST & VA_SDST & VA_VCC,
        (_, Family::Ds | Family::Export) => VA_VDST,
        (_, Family::LdsDirect) => {
            let waits_for_sources = generation >= Generation::Gfx12 && !inst.mods.skip_vsrc_wait;
            only_if(inst.mods.wait == 0, VA_VDST) & only_if(waits_for_sources, VM_VSRC)
        }
        _ => VA_VDST & SA_SDST & VA_SDST & VA_VCC,
    }
}
