//! Separates instructions that the hardware would get wrong next to each other. `docs/isa.md` lists the hazards.

mod gcn;
mod gfx10;
mod gfx11;
mod replay;
mod scalar_reads;

use wavescope_isa::wait::depctr;
use wavescope_isa::{Family, Features, Flags, Inst, Machine, Opcode, Reg};

use super::{Code, flow};

pub fn resolve(code: &mut Code, machine: Machine, xnack: bool) {
    let insts = || code.blocks.iter().flatten().map(|noted| &noted.inst);
    if machine.target.has(Features::WAIT_STATES) {
        let tracks_vgprs = machine.target.has(Features::AGPRS) || insts().any(|inst| inst.mods.dpp.is_some());
        flow::run(code, gcn::Recent::new(machine, tracks_vgprs));
    } else if machine.target.has(Features::GFX10_HAZARDS) {
        if machine.target.has(Features::RDNA1_HAZARDS) || insts().any(gfx10::may_need_care_on_rdna2) {
            flow::run(code, gfx10::Recent::new(machine));
        }
    } else if machine.target.has(Features::GFX11_HAZARDS) {
        flow::run(code, gfx11::Recent::new(machine));
    }
    if xnack {
        flow::run(code, replay::Run::default());
    }
}

/// The wait states that an instruction provides.
fn wait_states(inst: &Inst) -> u8 {
    if inst.opcode == Opcode::s_nop { inst.mods.imm as u8 % 16 + 1 } else { 1 }
}

fn writes_exec(inst: &Inst) -> bool {
    inst.opcode.is(Flags::WRITES_EXEC) || inst.defs.first().is_some_and(|reg| reg.index & !1 == Reg::EXEC_LO.index)
}

fn is_permlane(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        v_permlane16_b32 | v_permlanex16_b32 | v_permlane64_b32 | v_permlane16_var_b32 | v_permlanex16_var_b32
    )
}

/// The kinds of earlier work that are finished by the time an instruction issues, from gfx10 on.
#[derive(Clone, Copy, Default)]
pub struct Drained {
    /// The vector ALU's writes of VGPRs.
    pub vector_results: bool,
    /// Its writes of SGPRs.
    vector_sgprs: bool,
    vector_vcc: bool,
    /// The scalar ALU's writes of SGPRs.
    pub scalar_results: bool,
    /// The reading of their sources by memory instructions.
    memory_sources: bool,
}

impl Drained {
    #[inline]
    pub fn by(inst: &Inst) -> Self {
        let scalars = Self { vector_sgprs: true, vector_vcc: true, scalar_results: true, ..Self::default() };
        match inst.opcode.family() {
            Family::Control if inst.opcode == Opcode::s_waitcnt_depctr => Self::by_depctr(inst.mods.imm),
            Family::Valu | Family::Control | Family::LdsDirect => Self::default(),
            Family::Salu => {
                let regs = || inst.source_regs().chain(inst.defs.iter().copied());
                let vector_vcc = regs().any(|reg| reg.overlaps(Reg::vcc(64)));
                Self { vector_sgprs: regs().any(Reg::is_sgpr), vector_vcc, ..Self::default() }
            }
            Family::Smem => scalars,
            Family::Ds | Family::Export => Self { vector_results: true, ..Self::default() },
            _ => Self { vector_results: true, ..scalars },
        }
    }

    fn by_depctr(imm: u32) -> Self {
        let drains = |counter: u32| imm & !counter == 0;
        Self {
            vector_results: drains(depctr::VA_VDST),
            vector_sgprs: drains(depctr::VA_SDST),
            vector_vcc: drains(depctr::VA_VCC),
            scalar_results: drains(depctr::SA_SDST),
            memory_sources: drains(depctr::VM_VSRC),
        }
    }
}
