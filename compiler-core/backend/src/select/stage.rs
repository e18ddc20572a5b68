//! The start and the end of a program, and the plumbing that `lower` leaves for the hardware stage.

use smallvec::SmallVec;
use wavescope_ir::{AccessFlags, Launch, Op, Space, Subgroup, Value};
use wavescope_isa::Opcode::*;
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::{Modifiers, Reg, export_target};

use super::Selector;
use super::instructions::EXEC;
use super::memory::Request;
use crate::mir::{File, Fixed, Kind, Operand, Order};

const M0: Operand = Operand::Fixed(Fixed::M0);
const MSG_GS_ALLOC_REQ: u32 = 9;

impl Selector<'_> {
    pub(super) fn prologue(&mut self) {
        let mut arguments = SmallVec::<[(File, u8, Operand); 16]>::new();
        let mut argument = |this: &mut Self, file: File, register: u8| {
            let known = arguments.iter().find(|&&(in_file, number, _)| (in_file, number) == (file, register));
            known.map(|&(.., temp)| temp).unwrap_or_else(|| {
                let temp = this.fresh(file, 1);
                this.emit_kind(Kind::Argument(register), &[temp], &[]).order = Order::Fence;
                arguments.push((file, register, temp));
                temp
            })
        };
        let (mut uses_lds, mut interpolates) = (false, false);
        for value in self.body.values() {
            self.places[value.index()][0] = match self.body[value].op {
                Op::Launch(Launch::Sgpr(register)) if u16::from(register) < Reg::FIRST_TTMP => {
                    argument(self, File::Scalar, register)
                }
                Op::Launch(Launch::Vgpr(register)) => argument(self, File::Vector, register),
                Op::Const(bits) => {
                    self.constant(value, bits);
                    continue;
                }
                op => {
                    uses_lds |= matches!(op, Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) if access.space == Space::Shared);
                    uses_lds |= op == Op::Subgroup(Subgroup::Shuffle);
                    interpolates |= matches!(op, Op::Interpolate { .. } | Op::VertexValue { .. });
                    continue;
                }
            };
        }
        if interpolates {
            let primitive_mask = argument(self, File::Scalar, self.launched.first_system_sgpr);
            self.emit(s_mov_b32, &[M0], &[primitive_mask]);
        } else if uses_lds && self.config.abilities.lds_needs_m0 {
            self.emit(s_mov_b32, &[M0], &[Operand::Constant(u32::MAX.into())]);
        }
        match self.launched.stage {
            HardwareStage::Ps => self.enter_whole_quad_mode(),
            // Until a vertex wave has exported, the pixel waves behind it cannot start.
            HardwareStage::Vs | HardwareStage::Gs => self.emit_control(s_setprio, 3),
            HardwareStage::Cs => {}
        }
    }

    pub(super) fn epilogue(&mut self) {
        self.origin = wavescope_ir::Origin::NONE;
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

    pub(super) fn launch(&mut self, value: Value, launch: Launch) {
        let args = self.body.args(value);
        match launch {
            Launch::Sgpr(register) => {
                if let Some(ttmp) = u16::from(register).checked_sub(Reg::FIRST_TTMP) {
                    let result = self.define(value);
                    self.copy(result, Operand::Fixed(Fixed::Ttmp(ttmp as u8)));
                }
            }
            // The copy can be spilled, now that EXEC is set; the launch register cannot.
            Launch::Vgpr(_) => {
                let (argument, result) = (self.get(value), self.define(value));
                self.copy(result, argument);
            }
            Launch::Table => {
                let (pointer, address) = (self.uniform(self.get(args[0])), self.define(value));
                self.bundle(Order::Free, |this| {
                    this.emit(s_getpc_b64, &[address], &[]);
                    this.emit(s_mov_b32, &[this.dword(address, 0)], &[pointer]);
                });
            }
            Launch::ConstantData => {
                let address = self.define(value);
                self.emit_kind(Kind::ConstantData, &[address], &[]);
            }
            // Only ever the condition of an outermost `if`, which sets EXEC from it.
            Launch::LanesBelow => {}
            Launch::Export { target, mask, done } => self.export(target, mask, done, args),
            Launch::AllocateOutputs => {
                let payload = self.uniform(self.get(args[0]));
                self.emit(s_mov_b32, &[M0], &[payload]);
                self.emit_control(s_sendmsg, MSG_GS_ALLOC_REQ);
            }
            Launch::StoreAttribute { parameter } => {
                let index = self.in_vgpr(self.get(args[1]));
                let wave_offset = self.in_file(self.get(args[2]), File::Scalar);
                let data = self.tuple(File::Vector, &args[3..].iter().map(|&arg| self.get(arg)).collect::<Vec<_>>());
                let request = Request {
                    sources: SmallVec::from_slice(&[self.get(args[0]), index, wave_offset, data]),
                    modifiers: Modifiers { idxen: true, offset: 16 * i32::from(parameter), ..Modifiers::default() },
                    flags: AccessFlags::COHERENT,
                    is_private: false,
                };
                self.issue(buffer_store_dwordx4, None, request);
            }
        }
    }

    fn export(&mut self, target: u8, mask: u8, done: bool, values: &[Value]) {
        let mut values = values.iter();
        let sources: [Operand; 4] = std::array::from_fn(|channel| match mask >> channel & 1 {
            0 => Operand::Off,
            _ => self.in_vgpr(self.get(*values.next().expect("a value for each channel"))),
        });
        let valid_mask = done && target <= export_target::NULL && self.config.abilities.null_exports;
        let export = self.emit(exp, &[], &sources);
        export.modifiers = Modifiers { export_target: target, dmask: mask, done, valid_mask, ..Modifiers::default() };
        export.order = Order::Store;
    }
}
