//! Appends instructions to the current block, as they are given.

use std::ops::Range;

use smallvec::SmallVec;
use wavescope_isa::{Flags, Modifiers, Opcode};

use super::{Selector, opcodes};
use crate::mir::{Constraint, File, Fixed, Inst, Kind, Operand, Order, Shape, Temp};

pub const EXEC: Operand = Operand::Fixed(Fixed::Exec);
pub const M0: Operand = Operand::Fixed(Fixed::M0);

impl Selector<'_> {
    pub(super) fn emit_kind(&mut self, kind: Kind, results: &[Operand], sources: &[Operand]) -> &mut Inst {
        let id = self.program.make(kind, results, sources, self.origin);
        self.current_insts().push(id);
        &mut self.program.insts[id as usize]
    }

    pub(super) fn current_insts(&mut self) -> &mut Vec<u32> {
        &mut self.program.blocks.last_mut().expect("there is always a block").insts
    }

    pub(super) fn emit(&mut self, opcode: Opcode, results: &[Operand], sources: &[Operand]) -> &mut Inst {
        self.claimed.clear();
        let inst = self.emit_kind(Kind::Machine(opcode), results, sources);
        if opcode.is(Flags::WRITES_EXEC) || matches!(results, [Operand::Fixed(_)] | []) {
            inst.order = Order::Fence;
        }
        inst
    }

    pub(super) fn emit_control(&mut self, opcode: Opcode, imm: u32) {
        self.emit(opcode, &[], &[]).modifiers = Modifiers { imm, ..Modifiers::default() };
    }

    pub(super) fn copy(&mut self, to: Operand, from: Operand) {
        self.emit_kind(Kind::Copy, &[to], &[from]);
    }

    /// New temporaries that lie side by side.
    pub(super) fn fresh(&mut self, file: File, dwords: usize) -> Operand {
        if dwords == 1 {
            return Operand::Temp(self.program.temp(file));
        }
        let temps: SmallVec<[Temp; 16]> = (0..dwords).map(|_| self.program.temp(file)).collect();
        Operand::Tuple(self.program.list(&temps))
    }

    pub(super) fn fresh_mask(&mut self) -> Operand {
        self.fresh(File::Scalar, self.config.mask_dwords())
    }

    pub(super) fn all_lanes(&self) -> Operand {
        Operand::Constant(u64::MAX >> (64 - self.config.wave_size))
    }

    /// The opcode for this wave's lane masks, given the 64-bit one.
    pub(super) fn mask_opcode(&self, opcode: Opcode) -> Opcode {
        if self.config.wave_size == 32 { opcodes::narrow_mask(opcode) } else { opcode }
    }

    /// Emits an operation on lane masks, given its 64-bit opcode.
    pub(super) fn emit_mask(&mut self, opcode: Opcode, result: Operand, sources: &[Operand]) -> &mut Inst {
        self.emit(self.mask_opcode(opcode), &[result], sources)
    }

    pub(super) fn new_mask(&mut self, opcode: Opcode, sources: &[Operand]) -> Operand {
        let result = self.fresh_mask();
        self.emit_mask(opcode, result, sources);
        result
    }

    pub(super) fn whole_wave(&mut self, index: u8) -> Operand {
        self.program.whole_wave_vgprs = self.program.whole_wave_vgprs.max(u32::from(index) + 1);
        Operand::Fixed(Fixed::WholeWave(index))
    }

    /// Makes one instruction of those that `build` emits. Their sources must be ready beforehand.
    pub(super) fn bundle(&mut self, order: Order, build: impl FnOnce(&mut Self)) -> &mut Inst {
        let (first, block_len) = (self.program.insts.len(), self.current_insts().len());
        build(self);
        self.current_insts().truncate(block_len);
        let members = first..self.program.insts.len();

        let (results, sources) = self.outer_operands(members.clone());
        self.emit_kind(Kind::Bundle(members.start as u32..members.end as u32), &results, &sources);
        let outer = self.program.insts[members.end].mentions();
        for index in self.program.insts[first].mentions().start..outer.start {
            let temp = self.program.mentions[index].temp;
            let position = self.program.mentions[outer.clone()].iter().position(|mention| mention.temp == temp);
            self.program.mentions[index].register =
                position.expect("the bundle mentions all that its members do") as u8;
        }
        let bundle = &mut self.program.insts[members.end];
        (bundle.order, bundle.constraint) = (order, Constraint::EarlyClobber);
        bundle
    }

    /// All that these instructions write, and what they read before they have written it.
    fn outer_operands(&mut self, members: Range<usize>) -> (SmallVec<[Operand; 4]>, SmallVec<[Operand; 8]>) {
        let (mut results, mut sources) = (SmallVec::<[Operand; 4]>::new(), SmallVec::<[Operand; 8]>::new());
        for id in members {
            let inst = self.program.insts[id].clone();
            let operands =
                inst.sources().map(|operand| (false, operand)).chain(inst.results().map(|result| (true, result)));
            for (is_result, (shape, mentions)) in operands.filter(|(_, (_, mentions))| !mentions.is_empty()) {
                let temps: SmallVec<[Temp; 16]> = self.program.mentions[mentions].iter().map(|m| m.temp).collect();
                let covers = |operand: &Operand| temps.iter().all(|temp| self.program.temps(operand).contains(temp));
                let is_same = |operand: &Operand| self.program.temps(operand) == &temps[..];
                if results.iter().any(covers) || (!is_result && sources.iter().any(is_same)) {
                    continue;
                }
                if is_result {
                    results.retain(|part| !temps.contains(&self.program.temps(part)[0]));
                }
                let list = self.program.list(&temps);
                let operand =
                    if matches!(shape, Shape::Scattered(_)) { Operand::Scattered(list) } else { Operand::Tuple(list) };
                if is_result { results.push(operand) } else { sources.push(operand) }
            }
        }
        (results, sources)
    }
}
