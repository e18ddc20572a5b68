//! Sorts instructions by the kind of work that they do.

use serde::{Deserialize, Serialize};
use wavescope_isa::{Class, Family, Flags, Opcode};

/// What kind of work a line of a listing does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Valu,
    Salu,
    Vmem,
    Smem,
    Lds,
    Export,
    Branch,
    /// Waits, no-ops and scheduling hints.
    Wait,
    /// Barriers, messages, the end of the program and the like.
    Control,
    /// No instruction, but the target of a branch.
    Label,
}

impl Unit {
    pub fn of(opcode: Opcode) -> Self {
        match opcode.family() {
            Family::Valu => Unit::Valu,
            Family::Smem => Unit::Smem,
            Family::Ds | Family::LdsDirect => Unit::Lds,
            Family::Export => Unit::Export,
            Family::Buffer | Family::Image | Family::Flat | Family::Global | Family::Scratch => Unit::Vmem,
            _ if opcode.class() == Class::Waitcnt || matches!(opcode, Opcode::s_nop | Opcode::s_clause) => Unit::Wait,
            Family::Salu => Unit::Salu,
            Family::Control if opcode.is(Flags::BRANCH) => Unit::Branch,
            Family::Control => Unit::Control,
        }
    }
}
