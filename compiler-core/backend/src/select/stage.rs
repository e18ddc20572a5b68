//! The plumbing that `lower` leaves for the hardware stage: launch registers, messages, rings and vertex fetch.

use smallvec::SmallVec;
use wavescope_ir::{AccessFlags, Launch, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Modifiers, Reg};

use super::Selector;
use super::instructions::M0;
use super::memory::Request;
use crate::mir::{File, Fixed, Kind, Operand, Order};

/// The second offset byte of `ds_ordered_count`: release the lock, and do not come back.
const RELEASE_AND_DONE: i32 = 3 << 8;

impl Selector<'_> {
    pub(super) fn set_lds_limit(&mut self) {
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
            Launch::Pack(packing) => self.pack_channels(value, packing),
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
            Launch::AddInOrder => self.add_in_order(value, args),
            Launch::StoreAttribute { parameter } => self.store_attribute(args, parameter),
        }
    }

    fn add_in_order(&mut self, value: Value, args: &[Value]) {
        let (offset, base) = (self.in_vgpr(self.get(args[1])), self.tuple(File::Scalar, &self.parts(args[0])));
        let (data, old) = self.atomic_data(value, &args[2..]);
        self.issue(global_atomic_ordered_add_b64, old, shared_request(&[offset, base, data], Modifiers::default()));
    }

    fn store_attribute(&mut self, args: &[Value], parameter: u8) {
        let index = self.in_vgpr(self.get(args[1]));
        let wave_offset = self.in_file(self.get(args[2]), File::Scalar);
        let channels: SmallVec<[Operand; 4]> = args[3..].iter().map(|&arg| self.get(arg)).collect();
        let sources = [self.get(args[0]), index, wave_offset, self.tuple(File::Vector, &channels)];
        let modifiers = Modifiers { idxen: true, offset: 16 * i32::from(parameter), ..Modifiers::default() };
        self.issue(buffer_store_dwordx4, None, shared_request(&sources, modifiers));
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
}

/// An access to memory that another stage reads.
fn shared_request(sources: &[Operand], modifiers: Modifiers) -> Request {
    Request { sources: sources.into(), modifiers, flags: AccessFlags::COHERENT, is_private: false }
}
