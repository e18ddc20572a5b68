//! The codes of the scalar registers, which move about between generations.

use crate::machine::Machine;
use crate::operand::Reg;
use crate::target::Generation;

/// A run of special registers, and the code of its first.
type Run = (Reg, u16);

const VCC: Run = (Reg::vcc(64), 106);
const EXEC: Run = (Reg::exec(64), 126);
/// VCCZ, EXECZ, SCC and LDS direct.
const CONDITIONS: Run = (Reg::VCCZ.with_dwords(4), 251);
const APERTURES: Run = (Reg::SHARED_BASE.with_dwords(5), 235);
const GFX11_APERTURES: Run = (Reg::SHARED_BASE.with_dwords(4), 235);
const TTMPS: Run = (Reg::ttmp(0, 16), 108);
const OLD_TRAP: [Run; 3] = [(Reg::TBA, 108), (Reg::TMA, 110), (Reg::ttmp(0, 12), 112)];

fn special_registers(generation: Generation) -> impl Iterator<Item = &'static Run> {
    let own: &[Run] = match generation {
        Generation::Gfx7 => &[(Reg::M0, 124), (Reg::FLAT_SCRATCH, 104), OLD_TRAP[0], OLD_TRAP[1], OLD_TRAP[2]],
        Generation::Gfx8 => {
            &[(Reg::M0, 124), (Reg::FLAT_SCRATCH, 102), (Reg::XNACK_MASK, 104), OLD_TRAP[0], OLD_TRAP[1], OLD_TRAP[2]]
        }
        Generation::Gfx9 => &[(Reg::M0, 124), (Reg::FLAT_SCRATCH, 102), (Reg::XNACK_MASK, 104), TTMPS, APERTURES],
        Generation::Gfx10 | Generation::Gfx10_3 => &[(Reg::M0, 124), (Reg::NULL, 125), TTMPS, APERTURES],
        _ => &[(Reg::M0, 125), (Reg::NULL, 124), TTMPS, GFX11_APERTURES, (Reg::SCC, 253)],
    };
    let conditions: &[Run] = if generation < Generation::Gfx11 { &[CONDITIONS] } else { &[] };
    [VCC, EXEC].iter().chain(own).chain(conditions)
}

/// Whether a register reads as a value of any width, rather than as the first of a tuple.
fn has_any_width(reg: Reg) -> bool {
    reg.is_null() || reg.index >= Reg::SHARED_BASE.index
}

/// `None` if the target lacks the register, or the tuple runs past the end of its kind.
#[inline]
pub(super) fn scalar_code(reg: Reg, machine: Machine) -> Option<u16> {
    if reg.is_sgpr() {
        // From gfx10 on VCC directly follows the SGPRs, and ACO lets a wide load run on into it.
        let sgprs = machine.target.addressable_sgprs as usize;
        let end = if sgprs == Reg::VCC_LO.indices().start && reg.dwords >= 4 { sgprs + 2 } else { sgprs };
        return (reg.indices().end <= end).then_some(reg.index);
    }
    let end = reg.index + if has_any_width(reg) { 1 } else { u16::from(reg.dwords) };
    let holds = |run: Reg| run.index <= reg.index && end <= run.index + u16::from(run.dwords);
    let (run, code) = special_registers(machine.generation).find(|(run, _)| holds(*run))?;
    Some(code + (reg.index - run.index))
}

#[inline]
pub(super) fn scalar_register(code: u16, dwords: u8, machine: Machine) -> Option<Reg> {
    let reg = if u32::from(code) < machine.target.addressable_sgprs {
        Reg::sgpr(code, dwords)
    } else {
        let holds = |&&(run, first): &&Run| (first..first + u16::from(run.dwords)).contains(&code);
        let (run, first) = special_registers(machine.generation).find(holds)?;
        Reg::new(run.index + (code - first), dwords)
    };
    scalar_code(reg, machine).map(|_| reg)
}

/// The code that stands for no register in a field that has `NULL` for that.
pub(super) fn null_code(machine: Machine) -> u32 {
    if machine.generation >= Generation::Gfx11 { 124 } else { 125 }
}

pub(super) fn is_aligned_scalar(reg: Reg) -> bool {
    has_any_width(reg) || reg.index.is_multiple_of(u16::from(reg.dwords).next_power_of_two().min(4))
}
