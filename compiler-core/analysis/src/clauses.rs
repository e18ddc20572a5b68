//! Counts memory instructions and their clauses.
//!
//! A run is a stretch of vector, or of scalar, memory instructions within one block. It has one clause for each
//! distinct [`Access`] in it.

use wavescope_isa::{Family, Inst, Line, Operand};

#[derive(Default)]
pub(crate) struct Count {
    pub instructions: u32,
    pub clauses: u32,
}

/// Those of vector memory, and those of scalar memory.
pub(crate) fn count(lines: &[Line]) -> (Count, Count) {
    let (mut vector, mut scalar) = (Count::default(), Count::default());
    // Registers can hold few descriptors, so this list stays short.
    let mut run: Vec<Access> = Vec::new();
    for line in lines {
        let access = Access::of(&line.inst);
        if line.label.is_some() || access.map(Access::is_scalar) != run.first().copied().map(Access::is_scalar) {
            run.clear();
        }
        let Some(access) = access else { continue };
        let count = if access.is_scalar() { &mut scalar } else { &mut vector };
        count.instructions += 1;
        if !run.contains(&access) {
            count.clauses += 1;
            run.push(access);
        }
    }
    (vector, scalar)
}

/// Instructions with equal accesses probably touch nearby addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Access {
    family: Family,
    has_result: bool,
    /// The descriptor's first register. All accesses by plain address count as alike.
    descriptor: Option<u16>,
}

impl Access {
    /// Cache controls and the like have no operands, and ACO does not count them.
    fn of(inst: &Inst) -> Option<Self> {
        let family = inst.opcode.family();
        let is_memory = family.is_vector_memory() || family == Family::Smem;
        (is_memory && inst.srcs.iter().any(|&source| source != Operand::Off)).then(|| {
            let descriptor = inst.srcs[0].reg().filter(|reg| reg.is_scalar() && reg.dwords >= 4);
            Access { family, has_result: !inst.defs.is_empty(), descriptor: descriptor.map(|reg| reg.index) }
        })
    }

    fn is_scalar(self) -> bool {
        self.family == Family::Smem
    }
}
