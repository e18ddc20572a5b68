//! Copies, and moves that happen all at once. None of them changes SCC, which a branch may be about to read.

use wavescope_isa::Opcode::*;
use wavescope_isa::{Inst, Modifiers, Operand, Reg, Type, is_inline_constant};

use super::Emitter;
use crate::mir::{File, Move};

impl Emitter<'_> {
    pub(super) fn copy(&mut self, to: Reg, from: Operand) {
        let is_literal = |bits, ty| !is_inline_constant(bits, ty, self.config.target);
        let inst = match from {
            _ if from == to.into() => return,
            _ if to.is_vgpr() => Inst::new(v_mov_b32, &[to], &[from]),
            Operand::Reg(source) if source.is_vgpr() => Inst::new(v_readfirstlane_b32, &[to], &[from]),
            _ if to.dwords == 2 => Inst::new(s_mov_b64, &[to], &[from]),
            Operand::Const(bits) if is_literal(bits, Type::B32) && i16::try_from(bits as i32).is_ok() => {
                Inst::new(s_movk_i32, &[to], &[]).with(Modifiers { imm: bits as u32 & 0xffff, ..Modifiers::default() })
            }
            _ => Inst::new(s_mov_b32, &[to], &[from]),
        };
        self.copies += 1;
        self.push(inst);
    }

    pub(super) fn parallel_moves(&mut self, moves: &[Move]) {
        for file in File::BOTH {
            let moves = moves.iter().filter(|step| step.file == file);
            let pending = moves.map(|step| [step.to, step.from].map(|number| self.register(file, number, 1))).collect();
            self.sequence(pending);
        }
    }

    /// Takes `[to, from]` pairs, no two of which share a source. A move can go once nothing else reads its target;
    /// when none can, only cycles are left.
    fn sequence(&mut self, mut pending: Vec<[Reg; 2]>) {
        while let Some(&[to, from]) = pending.last() {
            let is_ready = |pending: &[[Reg; 2]], to: Reg| pending.iter().all(|&[_, from]| from != to);
            if let Some(index) = pending.iter().position(|&[to, _]| is_ready(&pending, to)) {
                let [to, from] = pending.swap_remove(index);
                let other_half = [to, from].map(|register| Reg::new(register.index ^ 1, 1));
                let is_pair = to.is_scalar() && to.index % 2 == from.index % 2 && is_ready(&pending, other_half[0]);
                match pending.iter().position(|&step| is_pair && step == other_half) {
                    Some(index) => {
                        pending.swap_remove(index);
                        self.copy(Reg::new(to.index & !1, 2), Reg::new(from.index & !1, 2).into());
                    }
                    None => self.copy(to, from.into()),
                }
                continue;
            }
            let displaced = if to.is_vgpr() {
                self.swap(to, from);
                pending.pop();
                from
            } else {
                let spare = self.use_spare();
                self.copy(spare, to.into());
                spare
            };
            pending.iter_mut().filter(|[_, source]| *source == to).for_each(|[_, source]| *source = displaced);
            pending.retain(|[to, from]| to != from);
        }
    }

    fn swap(&mut self, a: Reg, b: Reg) {
        if self.config.has(v_swap_b32) {
            self.copies += 1;
            return self.plain(v_swap_b32, &[a, b], &[b.into(), a.into()]);
        }
        self.copies += 3;
        for result in [a, b, a] {
            self.plain(v_xor_b32, &[result], &[a.into(), b.into()]);
        }
    }
}
