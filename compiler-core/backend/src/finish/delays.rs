//! Inserts `s_delay_alu` where an ALU instruction would stall on an earlier one, so that another wave runs instead.
//!
//! The code is correct without it. The pass follows a clock through the code with ACO's latencies, and assumes that
//! a taken branch outlasts them all.

use wavescope_isa::immediate::delay::{LONGEST_SKIP, SALU_CYCLE_1, SECOND_SHIFT, SKIP_SHIFT, TRANS_DEP_1, VALU_DEP_1};
use wavescope_isa::{Class, Family, Inst, Machine, Opcode, Reg, Type};

use super::flow::{Edits, ends_path};
use super::hazards::Drained;
use super::timing::timing;
use super::{Code, Noted};

/// As long as the longest latency.
const TAKEN_BRANCH_CYCLES: u32 = 32;

pub fn insert(code: &mut Code, machine: Machine) {
    if !Opcode::s_delay_alu.exists_on(machine.target) {
        return;
    }
    let writes = vec![Write::default(); Reg::COUNT];
    let mut pipeline =
        Pipeline { machine, writes, now: 0, vector_done: 0, scalar_done: 0, vector_count: 0, trans_count: 0 };
    let mut edits = Edits::default();
    for block in &mut code.blocks {
        for (index, Noted { inst, .. }) in block.iter().enumerate() {
            edits.at = index;
            add_delay(&mut edits, pipeline.stall(inst));
            pipeline.issue(inst);
        }
        edits.apply(block);
    }
}

/// One `s_delay_alu` can also serve a second instruction a little further on.
fn add_delay(edits: &mut Edits, causes: u32) {
    let is_single = |causes: u32| causes >> SECOND_SHIFT == 0;
    match edits.last_inserted() {
        _ if causes == 0 => {}
        Some((skip @ ..=LONGEST_SKIP, earlier)) if is_single(earlier.mods.imm) && is_single(causes) => {
            earlier.mods.imm |= (skip as u32) << SKIP_SHIFT | causes << SECOND_SHIFT;
        }
        _ => edits.insert_before(Inst::control(Opcode::s_delay_alu, causes)),
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Unit {
    #[default]
    Scalar,
    Vector,
    Transcendental,
}

/// The last write of a register.
#[derive(Clone, Copy, Default)]
struct Write {
    unit: Unit,
    ready: u32,
    /// How many instructions its unit had issued before it.
    serial: u32,
    /// A lane mask from the vector ALU reaches `v_cndmask` at once.
    is_lane_mask: bool,
}

struct Pipeline {
    machine: Machine,
    writes: Vec<Write>,
    now: u32,
    /// When each ALU will be idle.
    vector_done: u32,
    scalar_done: u32,
    vector_count: u32,
    trans_count: u32,
}

impl Pipeline {
    /// Advances the clock until the sources are ready, and returns the causes that need a delay.
    fn stall(&mut self, inst: &Inst) -> u32 {
        let family = inst.opcode.family();
        let drained = Drained::by(inst);
        if drained.vector_results {
            self.now = self.now.max(self.vector_done);
        }
        if drained.scalar_results {
            self.now = self.now.max(self.scalar_done);
        }
        if !matches!(family, Family::Valu | Family::Salu) {
            return 0;
        }
        let selects = [Some(inst.opcode), inst.mods.dual].contains(&Some(Opcode::v_cndmask_b32));
        let (mut vector, mut trans, mut scalar, mut ready) = (u32::MAX, u32::MAX, 0, self.now);
        inst.reads(self.machine.wave_size).for_each(|reg| {
            for write in &self.writes[reg.indices()] {
                match write.unit {
                    _ if write.ready <= self.now || selects && write.is_lane_mask => continue,
                    Unit::Scalar => scalar = scalar.max(write.ready - self.now),
                    // The hardware holds a scalar instruction back by itself.
                    _ if family == Family::Salu => {}
                    Unit::Vector if self.vector_count - write.serial <= 4 => {
                        vector = vector.min(self.vector_count - write.serial)
                    }
                    Unit::Transcendental if self.trans_count - write.serial <= 3 => {
                        trans = trans.min(self.trans_count - write.serial)
                    }
                    _ => continue,
                }
                ready = ready.max(write.ready);
            }
        });
        if std::mem::replace(&mut self.now, ready) == ready {
            return 0;
        }
        let causes = [
            (trans != u32::MAX).then(|| TRANS_DEP_1 + trans - 1),
            (vector != u32::MAX).then(|| VALU_DEP_1 + vector - 1),
            (scalar != 0).then(|| SALU_CYCLE_1 + scalar.min(3) - 1),
        ];
        causes.into_iter().flatten().zip([0, SECOND_SHIFT]).map(|(cause, shift)| cause << shift).sum()
    }

    fn issue(&mut self, inst: &Inst) {
        let (class, family) = (inst.opcode.class(), inst.opcode.family());
        let (latency, issue_cycles) = timing(inst, self.machine);
        let is_trans = inst.opcode.is_transcendental() && class != Class::ValuDoubleTranscendental;
        let (unit, serial) = match family {
            _ if is_trans => (Unit::Transcendental, self.trans_count),
            Family::Valu => (Unit::Vector, self.vector_count),
            _ => (Unit::Scalar, 0),
        };
        let ready = self.now + latency;
        inst.writes(self.machine.wave_size).for_each(|reg| {
            let is_lane_mask = reg.is_scalar() && inst.opcode.results().last() == Some(&Type::Mask);
            self.writes[reg.indices()].fill(Write { unit, ready, serial, is_lane_mask });
        });
        if family == Family::Valu {
            self.vector_count += 1;
            self.trans_count += u32::from(is_trans);
            self.vector_done = self.vector_done.max(ready);
        } else {
            self.scalar_done = self.scalar_done.max(ready);
        }
        self.now += if ends_path(inst) { TAKEN_BRANCH_CYCLES } else { issue_cycles };
    }
}
