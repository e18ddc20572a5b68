//! Loads, stores and atomics, each in the addressing form of its memory.

use smallvec::SmallVec;
use wavescope_ir::{Access, AccessFlags, Alu, Atomic, Space, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Family, Flags, Modifiers};

use super::patterns::Cover;
use super::transfers::{Address, Transfer};
use super::values::CopyKey;
use super::{Selector, cache, opcodes};
use crate::mir::{File, Fixed, Operand, Order};

/// A memory instruction that lacks only its opcode, its results and its data.
pub struct Request {
    pub sources: SmallVec<[Operand; 6]>,
    pub modifiers: Modifiers,
    pub flags: AccessFlags,
    /// Helper lanes may write it too.
    pub is_private: bool,
}

/// The opcodes for 1 and 2 bytes and for 1 to 4 dwords.
type Widths = [Opcode; 6];

#[rustfmt::skip]
fn loads_and_stores(family: Family) -> [Widths; 2] {
    match family {
        Family::Ds => [
            [ds_read_u8, ds_read_u16, ds_read_b32, ds_read_b64, ds_read_b96, ds_read_b128],
            [ds_write_b8, ds_write_b16, ds_write_b32, ds_write_b64, ds_write_b96, ds_write_b128]],
        Family::Buffer => [
            [buffer_load_ubyte, buffer_load_ushort, buffer_load_dword, buffer_load_dwordx2, buffer_load_dwordx3,
                buffer_load_dwordx4],
            [buffer_store_byte, buffer_store_short, buffer_store_dword, buffer_store_dwordx2, buffer_store_dwordx3,
                buffer_store_dwordx4]],
        Family::Global => [
            [global_load_ubyte, global_load_ushort, global_load_dword, global_load_dwordx2, global_load_dwordx3,
                global_load_dwordx4],
            [global_store_byte, global_store_short, global_store_dword, global_store_dwordx2, global_store_dwordx3,
                global_store_dwordx4]],
        Family::Scratch => [
            [scratch_load_ubyte, scratch_load_ushort, scratch_load_dword, scratch_load_dwordx2, scratch_load_dwordx3,
                scratch_load_dwordx4],
            [scratch_store_byte, scratch_store_short, scratch_store_dword, scratch_store_dwordx2,
                scratch_store_dwordx3, scratch_store_dwordx4]],
        _ => [
            [flat_load_ubyte, flat_load_ushort, flat_load_dword, flat_load_dwordx2, flat_load_dwordx3,
                flat_load_dwordx4],
            [flat_store_byte, flat_store_short, flat_store_dword, flat_store_dwordx2, flat_store_dwordx3,
                flat_store_dwordx4]],
    }
}

impl Selector<'_> {
    pub(super) fn transfer(&mut self, value: Value) {
        let Some(transfer) = self.transfers.at(value) else { return };
        let &Transfer { address, constant, dwords, .. } = transfer;
        if !address.is_store && transfer.members.iter().all(|(member, _)| self.is_unneeded(*member)) {
            return;
        }
        let file = if address.is_store { File::Vector } else { self.file_of(value) };
        let (opcode, mut request) = match file {
            File::Scalar => self.scalar_request(address, constant, dwords),
            File::Vector => self.vector_request(transfer),
        };
        if address.is_store {
            let data: SmallVec<[Operand; 4]> = transfer.members.iter().map(|&(store, _)| self.arg(store, 2)).collect();
            for part in data.chunks(if opcode == ds_write2_b32 { 1 } else { dwords }) {
                request.sources.push(self.tuple(File::Vector, part));
            }
            return self.issue(opcode, None, request);
        }
        let result = self.fresh(file, dwords);
        self.issue(opcode, Some(result), request);
        let unit = usize::from(address.access.bytes).div_ceil(4);
        for &(member, dword) in &transfer.members {
            let temps: SmallVec<[_; 8]> = self.program.temps(&result)[dword..][..unit].into();
            let place = if unit == 1 { Operand::Temp(temps[0]) } else { Operand::Tuple(self.program.list(&temps)) };
            self.settle(member, &[place]);
        }
    }

    pub(super) fn is_unneeded(&self, value: Value) -> bool {
        matches!(self.covers[value.index()], Cover::Unneeded)
    }

    pub(super) fn issue(&mut self, opcode: Opcode, result: Option<Operand>, request: Request) {
        let Request { mut sources, mut modifiers, flags, is_private } = request;
        if opcode.family() != Family::Image {
            let updated = sources.iter().position(|source| matches!(source, Operand::Updated(_)));
            let absent = opcode.sources().len().saturating_sub(updated.unwrap_or(sources.len()));
            sources.insert_many(updated.unwrap_or(sources.len()), std::iter::repeat_n(Operand::Off, absent));
        }
        let is_write = opcode.is(Flags::STORE);
        modifiers.cache = cache::policy(self.config, opcode, flags);
        let order = match flags {
            _ if is_write || flags.contains(AccessFlags::VOLATILE) => Order::Store,
            _ if flags.contains(AccessFlags::READ_ONLY) => Order::Free,
            _ => Order::Load,
        };
        let constraint = self.config.load_constraint(opcode);
        let emit = |this: &mut Self| {
            let inst = this.emit(opcode, result.as_slice(), &sources);
            (inst.modifiers, inst.order, inst.constraint) = (modifiers, order, constraint);
        };
        if is_write && !is_private { self.without_helpers(emit) } else { emit(self) }
    }

    pub(super) fn plus(&mut self, offset: Option<Operand>, constant: u32, file: File) -> Operand {
        match (offset, Operand::Constant(constant.into())) {
            (Some(offset), Operand::Constant(0)) => self.in_file(offset, file),
            (Some(offset @ Operand::Temp(temp)), addend) if temp.file() == file => {
                let key = CopyKey::Sum(temp.index(), constant);
                let known = self.copies.get(&key).map(|&sum| Operand::Temp(sum));
                let sum = known.unwrap_or_else(|| self.word(Alu::IAdd, file, &[offset, addend]));
                self.copies.insert(key, self.program.temps(&sum)[0]);
                sum
            }
            (Some(offset), constant) => self.word(Alu::IAdd, file, &[offset, constant]),
            (None, constant) => self.in_file(constant, file),
        }
    }

    fn scalar_request(&mut self, address: Address, constant: u32, dwords: usize) -> (Opcode, Request) {
        const MAX_OFFSET: u32 = (1 << 20) - 1;
        let width = dwords.trailing_zeros() as usize;
        let (opcode, base) = if address.access.space == Space::Buffer {
            let opcodes = [
                s_buffer_load_dword,
                s_buffer_load_dwordx2,
                s_buffer_load_dwordx4,
                s_buffer_load_dwordx8,
                s_buffer_load_dwordx16,
            ];
            (opcodes[width], self.get(address.base))
        } else {
            let opcodes = [s_load_dword, s_load_dwordx2, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16];
            (opcodes[width], self.tuple(File::Scalar, &self.parts(address.base)))
        };
        let offset = address.offset.map(|offset| self.get(offset));
        let fits = constant <= MAX_OFFSET && (offset.is_none() || self.config.abilities.smem_adds_both);
        let immediate = if fits { constant } else { 0 };
        let offset = match (offset, constant - immediate) {
            (None, 0) => Operand::Off,
            (offset, rest) => self.plus(offset, rest, File::Scalar),
        };
        (opcode, Self::request(address.access, &[base, offset], immediate))
    }

    fn request(access: Access, sources: &[Operand], immediate: u32) -> Request {
        let modifiers = Modifiers { offset: immediate as i32, ..Modifiers::default() };
        Request { sources: sources.into(), modifiers, flags: access.flags, is_private: access.space == Space::Scratch }
    }

    fn vector_request(&mut self, transfer: &Transfer) -> (Opcode, Request) {
        let &Transfer { address, constant, dwords, gap, .. } = transfer;
        if let Some(gap) = gap {
            // Each of the two offsets counts up to 255 dwords. A round base is likely to serve other accesses too.
            let immediate = Some(constant % 1024).filter(|near| near % 4 == 0 && near / 4 + gap < 256).unwrap_or(0);
            let offset = self.plus(address.offset.map(|offset| self.get(offset)), constant - immediate, File::Vector);
            let mut request = Self::request(address.access, &[offset], immediate / 4);
            request.modifiers.offset1 = (immediate / 4 + gap) as u8;
            return (if address.is_store { ds_write2_b32 } else { ds_read2_b32 }, request);
        }
        let (family, request) = self.address(address, constant);
        let width = if address.access.bytes < 4 { usize::from(address.access.bytes) - 1 } else { dwords + 1 };
        (loads_and_stores(family)[usize::from(address.is_store)][width], request)
    }

    fn address(&mut self, address: Address, constant: u32) -> (Family, Request) {
        let (access, abilities) = (address.access, self.config.abilities);
        let offset = address.offset.map(|offset| self.get(offset));
        let (family, max_immediate) = match access.space {
            Space::Shared => (Family::Ds, 0xffff),
            Space::Global if self.config.has(global_load_dword) => (Family::Global, abilities.max_global_offset),
            Space::Global => (Family::Flat, 0),
            Space::Scratch if self.config.has_scratch_instructions() => (Family::Scratch, abilities.max_global_offset),
            _ => (Family::Buffer, abilities.max_buffer_offset),
        };
        let (immediate, rest) = (constant & max_immediate, constant & !max_immediate);
        let has_offset = offset.is_some() || rest != 0;
        let is_uniform = offset.is_none_or(|offset| !self.is_in(offset, File::Vector));
        let offset_in = |this: &mut Self, file| if has_offset { this.plus(offset, rest, file) } else { Operand::Off };
        let zero = Operand::Constant(0);
        let sources: &[Operand] = match (access.space, family) {
            (Space::Shared, _) => &[self.plus(offset, rest, File::Vector)],
            (Space::Global, _) => &self.global_address(address.base, offset, rest, family),
            (_, Family::Scratch) if is_uniform => &[Operand::Off, offset_in(self, File::Scalar)],
            (_, Family::Scratch) => &[offset_in(self, File::Vector), Operand::Off],
            (Space::Scratch, _) => {
                let [descriptor, wave] = [Fixed::ScratchDescriptor, Fixed::ScratchOffset].map(Operand::Fixed);
                &[descriptor, offset_in(self, File::Vector), wave]
            }
            _ if access.space != Space::Vertex && has_offset && is_uniform && self.config.may_offset_by_sgpr() => {
                &[self.get(address.base), Operand::Off, offset_in(self, File::Scalar)]
            }
            _ => &[self.get(address.base), offset_in(self, File::Vector), zero],
        };
        let mut request = Self::request(access, sources, immediate);
        request.modifiers.idxen = access.space == Space::Vertex;
        request.modifiers.offen =
            family == Family::Buffer && access.space != Space::Vertex && sources[1] != Operand::Off;
        (family, request)
    }

    fn global_address(&mut self, base: Value, offset: Option<Operand>, constant: u32, family: Family) -> [Operand; 2] {
        let mut halves = self.places[base.index()];
        if family == Family::Global && !self.banks.is_vector(base) {
            return [self.plus(offset, constant, File::Vector), self.tuple(File::Scalar, &halves)];
        }
        if offset.is_some() || constant != 0 {
            let total = if offset.is_some() {
                self.plus(offset, constant, File::Vector)
            } else {
                Operand::Constant(constant.into())
            };
            halves = self.with_carry(Alu::IAdd, File::Vector, halves, [total, Operand::Constant(0)]);
        }
        [self.tuple(File::Vector, &halves), Operand::Off]
    }

    pub(super) fn atomic(&mut self, value: Value, atomic: Atomic, access: Access) {
        let args = self.body.args(value);
        let constant = self.body.constant(args[1]).map(|bits| bits as u32);
        let address = Address { access, base: args[0], offset: constant.is_none().then_some(args[1]), is_store: true };
        let (family, mut request) = self.address(address, access.offset.wrapping_add(constant.unwrap_or(0)));
        let (row, width) = (opcodes::atomics(atomic), usize::from(access.bytes == 8));
        let opcode = match family {
            Family::Ds if self.is_used(value) => row.lds_returning[width],
            Family::Ds => row.lds[width],
            Family::Global => row.global[width],
            Family::Flat => row.flat[width],
            _ => row.buffer[width],
        };
        let result = if family == Family::Ds {
            request.sources.extend(args[2..].iter().rev().map(|&arg| self.tuple(File::Vector, &self.parts(arg))));
            (!opcode.results().is_empty()).then(|| self.define(value))
        } else {
            let (data, result) = self.atomic_data(value, &args[2..]);
            request.sources.push(data);
            result
        };
        self.issue(opcode, result, request);
    }

    /// The data of an atomic in vector memory and, if the old value is wanted, the part of it which that replaces.
    pub(super) fn atomic_data(&mut self, value: Value, data: &[Value]) -> (Operand, Option<Operand>) {
        let dwords: SmallVec<[Operand; 4]> = data.iter().flat_map(|&arg| self.parts(arg)).collect();
        if !self.is_used(value) {
            return (self.tuple(File::Vector, &dwords), None);
        }
        let temps = self.private_tuple(&dwords);
        let old = &temps[..self.part_count(value)];
        self.settle(value, &old.iter().copied().map(Operand::Temp).collect::<SmallVec<[_; 2]>>());
        (Operand::Tuple(self.program.list(&temps)), Some(Operand::Tuple(self.program.list(old))))
    }

    fn is_used(&self, value: Value) -> bool {
        self.uses[value.index()] != 0
    }
}
