//! Puts `s_clause` ahead of each run of similar memory accesses, so that no other wave comes between them and
//! evicts what they share in the cache. The runs are those that ACO would form.

use wavescope_isa::{Family, Features, Flags, Inst, Machine, Opcode, Operand};

use super::Code;
use super::flow::Edits;

pub fn form(code: &mut Code, machine: Machine, xnack: bool) {
    // After a page fault a whole clause is replayed, which is wrong if it has overwritten its own addresses.
    if !Opcode::s_clause.exists_on(machine.target) || xnack {
        return;
    }
    let longest = if machine.target.has(Features::TYPED_CLAUSES) { 32 } else { 63 };
    let mut edits = Edits::default();
    for block in &mut code.blocks {
        edits.at = 0;
        while let [first, rest @ ..] = &block[edits.at..] {
            let followers = kind(&first.inst, machine).map_or(0, |first_kind| {
                let joins = |next: &Inst| belong_together(&first.inst, next) && kind(next, machine) == Some(first_kind);
                rest.iter().take(longest - 1).take_while(|next| joins(&next.inst)).count()
            });
            if followers > 0 {
                edits.insert_before(Inst::control(Opcode::s_clause, followers as u32));
            }
            edits.at += 1 + followers;
        }
        edits.apply(block);
    }
}

/// Whether two accesses are likely to touch nearby addresses.
pub fn belong_together(first: &Inst, next: &Inst) -> bool {
    let family = first.opcode.family();
    if family != next.opcode.family() || first.defs.is_empty() != next.defs.is_empty() {
        return false;
    }
    let is_pointer = |inst: &Inst| inst.src(0).reg().is_some_and(|base| base.dwords == 2);
    match family {
        _ if first.srcs.is_empty() || next.srcs.is_empty() => false,
        Family::Flat | Family::Global | Family::Scratch | Family::Export => true,
        Family::Smem if is_pointer(first) && is_pointer(next) => true,
        Family::Smem | Family::Buffer | Family::Image => first.src(0) == next.src(0),
        _ => false,
    }
}

pub fn uses_sampler(image: &Inst) -> bool {
    image.src(1) != Operand::Off || image.opcode.is(Flags::MSAA_LOAD)
}

/// The words that an image instruction has beyond the usual two, for addresses that are not consecutive.
pub fn extra_address_words(inst: &Inst, machine: Machine) -> usize {
    if inst.opcode.family() == Family::Image { machine.encoded_words(inst).map_or(0, |words| words - 2) } else { 0 }
}

/// What the members of one clause must have in common, beyond their family.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Atomic,
    Sample,
    Ray,
}

fn kind(inst: &Inst, machine: Machine) -> Option<Kind> {
    let family = inst.opcode.family();
    if family != Family::Smem && !family.is_vector_memory() {
        None
    } else if !machine.target.has(Features::TYPED_CLAUSES) {
        let is_barred = machine.target.has(Features::RDNA1_HAZARDS) && extra_address_words(inst, machine) > 0;
        (!inst.defs.is_empty() && !is_barred).then_some(Kind::Plain)
    } else if inst.opcode.is_atomic() {
        Some(Kind::Atomic)
    } else if inst.opcode.is(Flags::RAY) {
        Some(Kind::Ray)
    } else if family == Family::Image && uses_sampler(inst) {
        // Two samples may take different paths there.
        (!machine.target.has(Features::POINT_SAMPLE_SHORTCUT)).then_some(Kind::Sample)
    } else {
        Some(Kind::Plain)
    }
}
