//! The start and the end of a program, and the plumbing that `lower` leaves for the hardware stage.

use smallvec::SmallVec;
use wavescope_ir::{AccessFlags, Launch, Op, Packing, Space, Subgroup, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::launch::{HardwareStage, export_format};
use wavescope_isa::{Modifiers, Reg, export_target};

use super::Selector;
use super::instructions::EXEC;
use super::memory::Request;
use crate::mir::{File, Fixed, Kind, Operand, Order};

const M0: Operand = Operand::Fixed(Fixed::M0);
/// The second offset byte of `ds_ordered_count`: release the lock, and do not come back.
const RELEASE_AND_DONE: i32 = 3 << 8;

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
        }
        self.keeps_lds_limit = !interpolates && uses_lds && self.config.abilities.lds_needs_m0;
        self.set_lds_limit();
        match self.launched.stage {
            HardwareStage::Ps => self.enter_whole_quad_mode(),
            HardwareStage::Hs | HardwareStage::Gs if !self.launched.is_merged => {}
            HardwareStage::Cs => {}
            // Until a vertex wave has exported, the pixel waves behind it cannot start.
            _ => self.emit_control(s_setprio, 3),
        }
        if self.launched.is_merged && self.launched.starts_with_lanes() {
            self.emit_mask(s_mov_b64, EXEC, &[self.all_lanes()]);
        }
    }

    fn set_lds_limit(&mut self) {
        if self.keeps_lds_limit {
            self.emit(s_mov_b32, &[M0], &[Operand::Constant(u32::MAX.into())]);
        }
    }

    fn set_m0(&mut self, value: Value) {
        let held = Some((value, self.program.blocks.len()));
        if std::mem::replace(&mut self.m0, held) != held || self.keeps_lds_limit {
            let payload = self.uniform(self.get(value));
            self.emit(s_mov_b32, &[M0], &[payload]);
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
            Launch::Fetch { format, offset } => self.fetch(value, format, offset),
            Launch::Pack(packing) => {
                let opcode = match packing {
                    Packing::Half => v_cvt_pkrtz_f16_f32,
                    Packing::Unorm => v_cvt_pknorm_u16_f32,
                    Packing::Snorm => v_cvt_pknorm_i16_f32,
                    Packing::Unsigned => v_cvt_pk_u16_u32,
                    Packing::Signed => v_cvt_pk_i16_i32,
                };
                let packed = self.compute(opcode, &[self.get(args[0]), self.get(args[1])]);
                self.settle(value, &[packed]);
            }
            Launch::Export { target, mask, done } => {
                let sources = self.export_sources(args);
                self.export(target, mask, done, &sources);
            }
            Launch::ExportSources { mask } => self.export_both_sources(mask, args),
            Launch::Message(message) => {
                self.set_m0(args[0]);
                self.emit_control(s_sendmsg, message.into());
                self.set_lds_limit();
            }
            Launch::StoreSwizzled { offset } => self.store_swizzled(args, offset),
            Launch::TakeTurn { ends } => {
                let (zero, unused) = (self.in_vgpr(Operand::Constant(0)), self.fresh(File::Vector, 1));
                self.set_m0(args[0]);
                self.access_gds(ds_ordered_count, unused, &[zero], if ends { RELEASE_AND_DONE } else { 0 });
            }
            Launch::CountFeedback { buffer, subtracts } => {
                let (bytes, old) = (self.in_vgpr(self.get(args[0])), self.fresh(File::Vector, 2));
                let opcode = if subtracts { ds_sub_gs_reg_rtn } else { ds_add_gs_reg_rtn };
                self.access_gds(opcode, old, &[Operand::Off, bytes], 4 * i32::from(buffer));
                self.settle(value, &[self.dword(old, 0)]);
            }
            Launch::AddInOrder => {
                let (offset, base) = (self.in_vgpr(self.get(args[1])), self.tuple(File::Scalar, &self.parts(args[0])));
                let (data, old) = self.atomic_data(value, &args[2..]);
                self.issue(
                    global_atomic_ordered_add_b64,
                    old,
                    shared_request(&[offset, base, data], Modifiers::default()),
                );
            }
            Launch::StoreAttribute { parameter } => {
                let index = self.in_vgpr(self.get(args[1]));
                let wave_offset = self.in_file(self.get(args[2]), File::Scalar);
                let data = self.tuple(File::Vector, &args[3..].iter().map(|&arg| self.get(arg)).collect::<Vec<_>>());
                let modifiers = Modifiers { idxen: true, offset: 16 * i32::from(parameter), ..Modifiers::default() };
                self.issue(
                    buffer_store_dwordx4,
                    None,
                    shared_request(&[self.get(args[0]), index, wave_offset, data], modifiers),
                );
            }
        }
    }

    fn access_gds(&mut self, opcode: Opcode, result: Operand, sources: &[Operand], offset: i32) {
        let access = self.emit(opcode, &[result], sources);
        (access.modifiers, access.order) = (Modifiers { gds: true, offset, ..Modifiers::default() }, Order::Fence);
    }

    /// The wave's offset is added after swizzling, so no part of the lane's can go there.
    fn store_swizzled(&mut self, args: &[Value], constant: u32) {
        let known = self.body.constant(args[1]).map(|bits| bits as u32);
        let constant = constant.wrapping_add(known.unwrap_or(0));
        let immediate = constant & self.config.abilities.max_buffer_offset;
        let lane_offset = match (known, constant - immediate) {
            (Some(_), 0) => Operand::Off,
            (_, rest) => self.plus(known.is_none().then(|| self.get(args[1])), rest, File::Vector),
        };
        let (wave_offset, data) = (self.uniform(self.get(args[2])), self.in_vgpr(self.get(args[3])));
        let modifiers =
            Modifiers { offen: lane_offset != Operand::Off, offset: immediate as i32, ..Modifiers::default() };
        self.issue(
            buffer_store_dword,
            None,
            shared_request(&[self.get(args[0]), lane_offset, wave_offset, data], modifiers),
        );
    }

    /// Loads as far as the last channel that is used.
    fn fetch(&mut self, value: Value, format: u8, offset: u16) {
        let count = (u8::BITS - self.used_components[value.index()].leading_zeros()).max(1) as usize;
        let opcodes =
            [tbuffer_load_format_x, tbuffer_load_format_xy, tbuffer_load_format_xyz, tbuffer_load_format_xyzw];
        let (index, result) = (self.in_vgpr(self.arg(value, 1)), self.fresh(File::Vector, count));
        let request = Request {
            sources: [self.arg(value, 0), index, Operand::Constant(0)][..].into(),
            modifiers: Modifiers { idxen: true, format, offset: offset.into(), ..Modifiers::default() },
            flags: AccessFlags::READ_ONLY,
            is_private: false,
        };
        self.issue(opcodes[count - 1], Some(result), request);
        self.places[value.index()] = [result, Operand::Off];
    }

    fn export_sources(&mut self, values: &[Value]) -> SmallVec<[Operand; 8]> {
        values.iter().map(|&value| self.in_vgpr(self.get(value))).collect()
    }

    /// The first export has both colours of each even lane's pixel, and the second those of each odd lane's. So a lane
    /// must take part even if only its neighbour has a pixel.
    fn export_both_sources(&mut self, mask: u8, values: &[Value]) {
        const NEIGHBOUR: u8 = 0b10_11_00_01;
        let sources = self.export_sources(values);
        let (first, second) = sources.split_at(sources.len() / 2);
        let [even, odd] = [0x5555_5555, 0xaaaa_aaaa]
            .map(|lanes| self.tuple(File::Scalar, &[Operand::Constant(lanes); 2][..self.config.mask_dwords()]));
        self.bundle(Order::Fence, |this| {
            let saved = this.new_mask(s_mov_b64, &[EXEC]);
            this.emit_mask(s_wqm_b64, EXEC, &[EXEC]);
            let exchanged = [(first, second, even), (second, first, odd)].map(|(kept, taken, keepers)| {
                let exchange = |(&kept, &taken)| {
                    let result = this.fresh(File::Vector, 1);
                    this.emit(v_cndmask_b32, &[result], &[taken, kept, keepers]).modifiers = this.quad_dpp(NEIGHBOUR);
                    result
                };
                kept.iter().zip(taken).map(exchange).collect::<SmallVec<[Operand; 4]>>()
            });
            this.emit_mask(s_mov_b64, EXEC, &[saved]);
            this.export(export_target::DUAL_SOURCE0, mask, false, &exchanged[0]);
            this.export(export_target::DUAL_SOURCE0 + 1, mask, true, &exchanged[1]);
        });
    }

    /// Takes a VGPR for each bit of the mask.
    fn export(&mut self, target: u8, mask: u8, done: bool, values: &[Operand]) {
        let mut values = values.iter();
        let sources: [Operand; 4] = std::array::from_fn(|channel| match mask >> channel & 1 {
            0 => Operand::Off,
            _ => *values.next().expect("a value for each channel"),
        });
        let valid_mask = done && target <= export_target::NULL && self.config.abilities.null_exports;
        let format = self.launched.usage.colour_formats.checked_shr(4 * u32::from(target)).unwrap_or(0) & 15;
        let compressed = self.config.abilities.compressed_exports
            && (export_format::FLOAT16..=export_format::SINT16).contains(&format);
        let dmask = if compressed { (mask & 1) * 0b11 + (mask & 2) * 0b110 } else { mask };
        let export = self.emit(exp, &[], &sources);
        export.modifiers =
            Modifiers { export_target: target, dmask, done, valid_mask, compressed, ..Modifiers::default() };
        export.order = Order::Store;
    }
}

/// An access to memory that another stage reads.
fn shared_request(sources: &[Operand], modifiers: Modifiers) -> Request {
    Request { sources: sources.into(), modifiers, flags: AccessFlags::COHERENT, is_private: false }
}
