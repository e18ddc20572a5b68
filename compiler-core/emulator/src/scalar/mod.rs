//! The integer scalar ALU. Scalar float instructions run as one lane of the vector ALU.

mod kernels;

use kernels::Kernel;
use wavescope_isa::{Flags, Format, Inst, Machine, Opcode, Operand, Reg};

use crate::wave::{Pair, Wave, Word};

pub struct ScalarOp {
    kernel: Kernel,
    sources: [Operand; 2],
    result: Option<Reg>,
    exec_update: ExecUpdate,
    reads_scc: bool,
    writes_scc: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ExecUpdate {
    None,
    /// EXEC gets the value, and the result the old EXEC.
    Save,
    /// Both get the value.
    Write,
}

impl ScalarOp {
    pub fn new(inst: &Inst, machine: Machine) -> Option<Self> {
        let opcode = inst.opcode;
        let mut sources = [Operand::Const(0); 2];
        sources[..inst.srcs.len().min(2)].copy_from_slice(&inst.srcs[..inst.srcs.len().min(2)]);
        let mut exec_update = ExecUpdate::None;
        if opcode.is(Flags::WRITES_EXEC) {
            sources[1] = Reg::EXEC_LO.with_dwords(inst.defs.first()?.dwords).into();
            exec_update = if opcode.name().contains("saveexec") { ExecUpdate::Save } else { ExecUpdate::Write };
        } else if opcode.format_on(machine.target) == Some(Format::Sopk) {
            let signed = !opcode.name().ends_with("u32");
            let immediate = Operand::from(if signed { inst.mods.imm as i16 as u32 } else { inst.mods.imm });
            let moves = matches!(opcode, Opcode::s_movk_i32 | Opcode::s_cmovk_i32);
            sources = if moves { [immediate, sources[0]] } else { [sources[0], immediate] };
        }
        Some(ScalarOp {
            kernel: kernels::find(opcode)?,
            sources,
            result: inst.defs.first().copied(),
            exec_update,
            reads_scc: opcode.is(Flags::READS_SCC),
            writes_scc: opcode.is(Flags::WRITES_SCC),
        })
    }

    #[inline]
    pub fn execute(&self, wave: &mut Wave) {
        let (a, b) = (read(wave, self.sources[0]), read(wave, self.sources[1]));
        let scc_in = if self.reads_scc { wave.scc } else { Word::default() };
        let (bits, flag) = (self.kernel)(a.bits, b.bits, scc_in.bits != 0);
        let (mut value, mut scc) = (Pair::from(bits), Word::from(u32::from(flag)));
        if a.undefined | b.undefined != 0 || scc_in.undefined != 0 {
            (value.undefined, scc.undefined) = self.undefined_results(a, b, scc_in, (bits, flag));
        }
        if self.writes_scc {
            wave.scc = scc;
        }
        let Some(result) = self.result else { return };
        wave.set_pair(result, if self.exec_update == ExecUpdate::Save { b } else { value });
        if self.exec_update != ExecUpdate::None {
            wave.set_pair(Reg::EXEC_LO.with_dwords(result.dwords), value);
        }
    }

    /// Finds the bits of the result and of SCC that change when the undefined bits of each source are all clear or
    /// all set. That is exact for masks, selects and shifts. A comparison could agree by chance, so it is not probed.
    #[cold]
    fn undefined_results(&self, a: Pair, b: Pair, scc: Word, actual: (u64, bool)) -> (u64, u32) {
        let extremes = |pair: Pair| [pair.bits & !pair.undefined, pair.bits | pair.undefined];
        let (mut bits, mut flag) = (0, self.result.is_none());
        for a in extremes(a) {
            for b in extremes(b) {
                for scc in [scc.bits & !scc.undefined, scc.bits | scc.undefined] {
                    let probe = (self.kernel)(a, b, scc != 0);
                    bits |= probe.0 ^ actual.0;
                    flag |= probe.1 != actual.1;
                }
            }
        }
        (bits, flag.into())
    }
}

/// A scalar register or a constant. An absent operand is zero.
#[inline]
pub fn read(wave: &Wave, operand: Operand) -> Pair {
    match operand {
        Operand::Reg(reg) => wave.pair(reg),
        _ => operand.constant().unwrap_or(0).into(),
    }
}
