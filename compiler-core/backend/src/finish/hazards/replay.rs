//! With XNACK, memory accesses in a row are replayed together after a page fault. So such a run must not overwrite
//! what it reads: neither its own registers, nor with a store the memory that it has loaded. An `s_nop` ends a run.

use wavescope_isa::{Family, Flags, Inst, Opcode};

use crate::finish::Noted;
use crate::finish::flow::{self, Edits, State};
use crate::finish::footprint::Footprint;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Run {
    /// Where paths join, it may be both.
    is_scalar: bool,
    is_vector: bool,
    read: Footprint,
    written: Footprint,
}

impl State for Run {
    fn join(&mut self, other: &Self) -> bool {
        flow::replace_if_different(self, self.union(*other))
    }

    fn step(&mut self, rest: &[Noted], edits: &mut Edits) {
        let inst = &rest[0].inst;
        let alone = Run::of(inst);
        let continues = self.is_scalar && alone.is_scalar || self.is_vector && alone.is_vector;
        let longer = self.union(alone);
        let stores_after_load = inst.opcode.is(Flags::STORE) && self.written != Footprint::default();
        let must_end = continues && (stores_after_load || longer.read.overlaps(longer.written));
        if must_end {
            edits.insert_before(Inst::control(Opcode::s_nop, 0));
        }
        *self = if continues && !must_end { longer } else { alone };
    }
}

impl Run {
    fn of(inst: &Inst) -> Self {
        let family = inst.opcode.family();
        let mut run = Run { is_scalar: family == Family::Smem, is_vector: family.is_vector_memory(), ..Run::default() };
        if run.is_scalar || run.is_vector {
            run.read.add(inst.source_regs());
            run.written.add(inst.defs.iter().copied());
        }
        run
    }

    fn union(self, other: Self) -> Self {
        Run {
            is_scalar: self.is_scalar | other.is_scalar,
            is_vector: self.is_vector | other.is_vector,
            read: self.read.union(other.read),
            written: self.written.union(other.written),
        }
    }
}
