//! Decides which values live in VGPRs.
//!
//! A value does if it is divergent, if the scalar unit cannot compute it, or if an argument does: going back to an
//! SGPR costs an instruction, so that is left until something needs it. Booleans are always lane masks.

use rustc_hash::FxHashMap;
use wavescope_ir::{AccessFlags, Alu, Body, Divergence, Launch, Op, Scan, Space, Subgroup, Type, Value};

use super::opcodes;
use crate::config::Config;

pub struct Banks {
    in_vgpr: Vec<bool>,
    /// For a phi after a region: the value that all its edges bring, if there is one.
    common: FxHashMap<Value, Option<Value>>,
}

impl Banks {
    pub fn assign(body: &Body, divergence: &Divergence, config: &Config) -> Self {
        let mut banks = Banks { in_vgpr: vec![false; body.len()], common: FxHashMap::default() };
        while banks.sweep(body, divergence, config) {}
        banks
    }

    pub fn is_vector(&self, value: Value) -> bool {
        self.in_vgpr[value.index()]
    }

    /// The value whose registers can serve a phi as they are. A VGPR keeps what each lane had when it left a masked
    /// region; an SGPR or a lane mask goes on changing with the lanes that stay.
    pub fn alias(&self, phi: Value, is_masked: bool) -> Option<Value> {
        self.common.get(&phi).copied()?.filter(|&value| !is_masked || self.is_vector(value))
    }

    /// Returns whether a loop's phi has changed, so that its loop needs another look.
    fn sweep(&mut self, body: &Body, divergence: &Divergence, config: &Config) -> bool {
        let mut again = false;
        for value in body.values() {
            if let Some(marker) = body.edge_destination(value) {
                for (phi, &incoming) in body.phis(marker).zip(body.args(value)) {
                    if self.is_vector(incoming) && !std::mem::replace(&mut self.in_vgpr[phi.index()], true) {
                        again |= marker < value;
                    }
                    if matches!(body[marker].op, Op::End { .. }) {
                        let common = self.common.entry(phi).or_insert(Some(incoming));
                        *common = common.filter(|&other| other == incoming);
                    }
                }
            } else if !matches!(body[value].ty, Type::Bool | Type::Void) {
                self.in_vgpr[value.index()] |= divergence.is_divergent(value) || self.needs_vgpr(body, value, config);
            }
        }
        again
    }

    fn needs_vgpr(&self, body: &Body, value: Value, config: &Config) -> bool {
        let args = body.args(value);
        match body[value].op {
            Op::Alu(alu) => args.iter().any(|&arg| self.is_vector(arg)) || !has_scalar_form(body, value, alu, config),
            Op::Extract(_) => self.is_vector(args[0]),
            Op::Load(access) => {
                let is_constant = access.flags == AccessFlags::READ_ONLY && access.bytes >= 4;
                !is_constant || !matches!(access.space, Space::Buffer | Space::Global)
            }
            Op::Const(_)
            | Op::Tuple
            | Op::Phi { .. }
            | Op::Clock { .. }
            | Op::Launch(Launch::Sgpr(_) | Launch::Table | Launch::ConstantData)
            | Op::Subgroup(Subgroup::Ballot | Subgroup::ReadFirst | Subgroup::ReadLane)
            | Op::Subgroup(Subgroup::Scan(_, Scan::Reduce)) => false,
            _ => true,
        }
    }
}

fn has_scalar_form(body: &Body, value: Value, alu: Alu, config: &Config) -> bool {
    let args = body.args(value);
    match alu {
        Alu::UBitField | Alu::IBitField => args[1..].iter().all(|&arg| body.constant(arg).is_some()),
        Alu::FNeg | Alu::FAbs | Alu::IAdd | Alu::ISub | Alu::Select => true,
        Alu::Pack64 | Alu::Low32 | Alu::High32 | Alu::HalfToBits | Alu::BitsToHalf => true,
        _ => opcodes::scalar(alu, body[value].ty, body[args[0]].ty).is_some_and(|opcode| config.has(opcode)),
    }
}
