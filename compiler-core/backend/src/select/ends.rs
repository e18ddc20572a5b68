//! The start and the end of a program.

use smallvec::SmallVec;
use wavescope_ir::{Launch, Op, Origin, Space, Subgroup};
use wavescope_isa::Opcode::*;
use wavescope_isa::Reg;
use wavescope_isa::launch::HardwareStage;

use super::Selector;
use super::instructions::{EXEC, M0};
use crate::mir::{File, Kind, Operand, Order};

const HIGHEST_PRIORITY: u32 = 3;

/// The launch registers that have a temporary so far.
type Arguments = SmallVec<[(File, u8, Operand); 16]>;

fn goes_through_lds(op: Op) -> bool {
    match op {
        Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => access.space == Space::Shared,
        _ => op == Op::Subgroup(Subgroup::Shuffle),
    }
}

impl Selector<'_> {
    pub(super) fn prologue(&mut self) {
        self.take_arguments();
        match self.launched.stage {
            HardwareStage::Ps => self.enter_whole_quad_mode(),
            HardwareStage::Hs | HardwareStage::Gs if !self.launched.is_merged => {}
            HardwareStage::Cs => {}
            // Until a vertex wave has exported, the pixel waves behind it cannot start.
            _ => self.emit_control(s_setprio, HIGHEST_PRIORITY),
        }
        if self.launched.is_merged && self.launched.starts_with_lanes() {
            self.emit_mask(s_mov_b64, EXEC, &[self.all_lanes()]);
        }
    }

    /// Places the launch registers and the constants, and sets M0.
    fn take_arguments(&mut self) {
        let (mut arguments, mut uses_lds, mut interpolates) = (Arguments::new(), false, false);
        for value in self.body.values() {
            match self.body[value].op {
                Op::Launch(Launch::Sgpr(register)) if u16::from(register) < Reg::FIRST_TTMP => {
                    self.places[value.index()][0] = self.argument(&mut arguments, File::Scalar, register);
                }
                Op::Launch(Launch::Vgpr(register)) => {
                    self.places[value.index()][0] = self.argument(&mut arguments, File::Vector, register);
                }
                Op::Const(bits) => self.constant(value, bits),
                Op::Interpolate { .. } | Op::VertexValue { .. } => interpolates = true,
                op => uses_lds |= goes_through_lds(op),
            }
        }
        if interpolates {
            let primitive_mask = self.argument(&mut arguments, File::Scalar, self.launched.first_system_sgpr);
            self.emit(s_mov_b32, &[M0], &[primitive_mask]);
        }
        self.keeps_lds_limit = !interpolates && uses_lds && self.config.abilities.lds_needs_m0;
        self.set_lds_limit();
    }

    fn argument(&mut self, arguments: &mut Arguments, file: File, register: u8) -> Operand {
        if let Some(&(.., temp)) = arguments.iter().find(|known| (known.0, known.1) == (file, register)) {
            return temp;
        }
        let temp = self.fresh(file, 1);
        self.emit_kind(Kind::Argument(register), &[temp], &[]).order = Order::Fence;
        arguments.push((file, register, temp));
        temp
    }

    pub(super) fn epilogue(&mut self) {
        self.origin = Origin::NONE;
        self.end_block_with(s_endpgm, 0);
        let no_lanes_left = std::mem::take(&mut self.no_lanes_left);
        if no_lanes_left.is_used() {
            self.bind(no_lanes_left);
            if self.launched.stage == HardwareStage::Ps {
                if self.helpers.were_used {
                    self.emit_mask(s_mov_b64, EXEC, &[Operand::Constant(0)]);
                }
                self.export(self.config.null_export_target(), 0, true, &[]);
            }
            self.end_block_with(s_endpgm, 0);
        }
    }
}
