//! How long instructions take on RDNA, by ACO's model. Only the order and the delays of the code depend on it.

use wavescope_isa::{Class, Family, Inst, Machine, Opcode};

/// The cycles until an ALU result is ready, and until the next instruction can issue.
pub fn timing(inst: &Inst, machine: Machine) -> (u32, u32) {
    let (latency, cycles) = timing_of_pass(inst.opcode.class());
    // A wave of 64 takes two passes, except where gfx11 runs the halves side by side.
    let is_single = machine.wave_size == 32 || inst.opcode.family() != Family::Valu;
    if is_single || Opcode::s_delay_alu.exists_on(machine.target) { (latency, cycles) } else { (latency, 2 * cycles) }
}

/// The same, with a guess at how long a load takes.
pub fn timing_with_memory(inst: &Inst, machine: Machine) -> (u32, u32) {
    let (latency, cycles) = timing(inst, machine);
    let latency = match inst.opcode.family() {
        Family::Smem => 30,
        Family::Ds => 20,
        Family::LdsDirect => 13,
        family if family.is_vector_memory() => 320,
        _ => latency,
    };
    (latency, cycles)
}

fn timing_of_pass(class: Class) -> (u32, u32) {
    match class {
        Class::Valu32 | Class::ValuFma => (5, 1),
        Class::Valu64 => (6, 2),
        Class::ValuQuarterRate32 => (8, 4),
        Class::ValuTranscendental32 => (10, 4),
        Class::ValuPseudoScalarTranscendental => (7, 1),
        Class::ValuDouble | Class::ValuDoubleAdd | Class::ValuDoubleConvert => (22, 16),
        Class::ValuDoubleTranscendental => (24, 16),
        Class::Matrix => (32, 32),
        Class::Salu => (2, 1),
        Class::Sfpu => (4, 1),
        Class::Branch | Class::Sendmsg => (0, 3),
        Class::Smem | Class::Ds | Class::Vmem | Class::Export => (0, 1),
        Class::Barrier | Class::Waitcnt | Class::Other => (0, 0),
    }
}
