//! From instructions with physical registers to machine words.
//!
//! The input says what to compute. These passes add what the hardware needs to compute it correctly and quickly,
//! and each takes time in proportion to the code.
//!
//! - A memory barrier is written as the instructions of [`Waits::drain`](wavescope_isa::Waits::drain). They are
//!   merged with other waits, and dropped where nothing is outstanding.
//! - The `wait` and `skip_vsrc_wait` modifiers are set here.
//! - After `s_getpc_b64`, an `s_add_u32` whose second source is an [`Operand::Literal`](wavescope_isa::Operand)
//!   adds the address of that byte of the constant data.

mod assemble;
mod clauses;
mod delays;
mod export_priority;
mod flow;
mod footprint;
mod hazards;
mod interleave;
mod islands;
mod pairs;
#[cfg(test)]
mod tests;
mod timing;
mod waits;

use wavescope_isa::{Family, Generation, Inst, Machine};

/// The note of an instruction that no source line caused.
pub const NO_NOTE: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Noted {
    pub inst: Inst,
    /// Passed through untouched.
    pub note: u32,
}

impl From<Inst> for Noted {
    fn from(inst: Inst) -> Self {
        Self { inst, note: NO_NOTE }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// In layout order. A branch, which may stand anywhere in a block, has its target's index in `mods.imm`. A
    /// block falls through unless it ends in `s_branch` or `s_endpgm`.
    pub blocks: Vec<Vec<Noted>>,
    pub constant_data: Vec<u32>,
}

impl Code {
    /// The dwords of each image instruction's address, where its words do not show them.
    pub fn image_addresses(&self, machine: Machine) -> Vec<u8> {
        let blocks = self.blocks.iter().take_while(|_| machine.target.generation < Generation::Gfx10);
        let images = blocks.flatten().map(|noted| &noted.inst).filter(|inst| inst.opcode.family() == Family::Image);
        let addresses = images.map(|inst| inst.srcs.iter().skip(Inst::FIRST_IMAGE_ADDRESS));
        addresses.map(|parts| parts.filter_map(|part| part.reg()).map(|reg| reg.dwords).sum()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assembled {
    /// The code, any padding, then the constant data.
    pub words: Vec<u32>,
    pub code_words: usize,
    /// One per instruction of the code.
    pub notes: Vec<u32>,
}

/// An instruction that the target cannot run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub note: u32,
    pub message: String,
}

pub fn finish(code: &mut Code, machine: Machine, xnack: bool) -> Result<Assembled, Error> {
    pairs::form(code, machine);
    interleave::reorder(code, machine);
    complete(code, machine, xnack)
}

/// Adds what is missing and moves nothing.
fn complete(code: &mut Code, machine: Machine, xnack: bool) -> Result<Assembled, Error> {
    waits::insert(code, machine);
    hazards::resolve(code, machine, xnack);
    export_priority::insert(code, machine);
    clauses::form(code, machine, xnack);
    delays::insert(code, machine);
    assemble::assemble(code, machine)
}
