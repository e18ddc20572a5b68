//! Where IR values are, and how to get them into the register file and the shape that an instruction wants.

use smallvec::SmallVec;
use wavescope_ir::{Type, Value};
use wavescope_isa::Opcode;

use super::Selector;
use super::form::Half;
use crate::mir::{File, Kind, Operand, Temp};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum CopyKey {
    Constant {
        bits: u32,
        is_vector: bool,
    },
    Sgpr(usize),
    Halves([Half; 2]),
    /// A member of a tuple that holds one constant throughout.
    Filler {
        bits: u32,
        count: u8,
        position: u8,
    },
    /// An address plus a constant.
    Sum(usize, u32),
}

impl Selector<'_> {
    /// A value of at most 32 bits, a lane mask or a tuple.
    pub(super) fn get(&self, value: Value) -> Operand {
        self.places[value.index()][0]
    }

    pub(super) fn arg(&self, value: Value, index: usize) -> Operand {
        self.get(self.body.args(value)[index])
    }

    /// One operand for each dword, or a lane mask whole.
    pub(super) fn parts(&self, value: Value) -> SmallVec<[Operand; 2]> {
        self.places[value.index()][..self.part_count(value)].into()
    }

    pub(super) fn part_count(&self, value: Value) -> usize {
        if self.body[value].ty == Type::B64 { 2 } else { 1 }
    }

    /// A value as one operand. 64 bits become a pair of registers, unless they are a constant.
    pub(super) fn whole(&mut self, value: Value) -> Operand {
        match self.places[value.index()] {
            [only, Operand::Off] => only,
            [Operand::Constant(low), Operand::Constant(high)] => Operand::Constant(low | high << 32),
            halves => self.tuple(self.file_of(value), &halves),
        }
    }

    pub(super) fn file_of(&self, value: Value) -> File {
        if self.banks.is_vector(value) { File::Vector } else { File::Scalar }
    }

    pub(super) fn is_in(&self, operand: Operand, file: File) -> bool {
        match operand {
            Operand::Temp(temp) => temp.file() == file,
            _ => self.program.temps(&operand).first().is_some_and(|temp| temp.file() == file),
        }
    }

    /// Makes the registers that are to hold a value, and returns them as one operand.
    pub(super) fn define(&mut self, value: Value) -> Operand {
        let operand = match self.body[value].ty {
            Type::Bool => self.fresh_mask(),
            _ => self.fresh(self.file_of(value), self.part_count(value)),
        };
        self.places[value.index()] = match self.body[value].ty {
            Type::B64 => [0, 1].map(|half| self.dword(operand, half)),
            _ => [operand, Operand::Off],
        };
        operand
    }

    /// Records that a value is in these places, after a copy if they are not in the file that it was assigned.
    pub(super) fn settle(&mut self, value: Value, parts: &[Operand]) {
        for (index, &part) in parts.iter().enumerate() {
            let stays = matches!(part, Operand::Constant(_)) || matches!(self.body[value].ty, Type::Bool | Type::Tuple);
            self.places[value.index()][index] = if stays { part } else { self.in_file(part, self.file_of(value)) };
        }
    }

    pub(super) fn constant(&mut self, value: Value, bits: u64) {
        self.places[value.index()] = match self.body[value].ty {
            Type::Bool if bits != 0 => [self.all_lanes(), Operand::Off],
            Type::B64 => [bits & 0xffff_ffff, bits >> 32].map(Operand::Constant),
            _ => [Operand::Constant(bits), Operand::Off],
        };
    }

    pub(super) fn dword(&self, tuple: Operand, index: usize) -> Operand {
        Operand::Temp(self.program.temps(&tuple)[index])
    }

    /// A tuple holds just the components that are used, unless it is a descriptor.
    pub(super) fn extract(&mut self, value: Value, component: u8) {
        let [tuple, present] = self.places[self.body.args(value)[0].index()];
        let present = if let Operand::Constant(mask) = present { mask } else { u64::MAX };
        let dword = self.dword(tuple, (present & ((1 << component) - 1)).count_ones() as usize);
        self.settle(value, &[dword]);
    }

    /// The only tuples that are put together, and not just taken apart, are descriptors.
    pub(super) fn descriptor(&mut self, value: Value) {
        let dwords: SmallVec<[Operand; 8]> = self.body.args(value).iter().map(|&dword| self.get(dword)).collect();
        let tuple = self.tuple(File::Scalar, &dwords);
        self.settle(value, &[tuple]);
    }

    /// A dword in a register of this file. A VGPR that goes to an SGPR must be uniform.
    pub(super) fn in_file(&mut self, operand: Operand, file: File) -> Operand {
        if self.is_in(operand, file) {
            return operand;
        }
        if self.is_in(operand, File::Vector) {
            let result = self.fresh(File::Scalar, 1);
            self.emit_kind(Kind::Machine(Opcode::v_readfirstlane_b32), &[result], &[operand]);
            return result;
        }
        let temp = self.shared_copy(operand, file).unwrap_or_else(|| self.copy_to_new(operand, file));
        self.copies.insert(Self::copy_key(operand, file), temp);
        Operand::Temp(temp)
    }

    pub(super) fn in_vgpr(&mut self, operand: Operand) -> Operand {
        self.in_file(operand, File::Vector)
    }

    /// A uniform dword as a constant or in an SGPR.
    pub(super) fn uniform(&mut self, operand: Operand) -> Operand {
        if matches!(operand, Operand::Constant(_)) { operand } else { self.in_file(operand, File::Scalar) }
    }

    fn shared_copy(&self, operand: Operand, file: File) -> Option<Temp> {
        self.copies.get(&Self::copy_key(operand, file)).copied()
    }

    fn copy_key(operand: Operand, file: File) -> CopyKey {
        match operand {
            Operand::Constant(bits) => CopyKey::Constant { bits: bits as u32, is_vector: file == File::Vector },
            Operand::Temp(temp) => CopyKey::Sgpr(temp.index()),
            _ => unreachable!("{operand:?} is not a dword"),
        }
    }

    pub(super) fn copy_to_new(&mut self, operand: Operand, file: File) -> Temp {
        let temp = self.program.temp(file);
        self.copy(Operand::Temp(temp), operand);
        temp
    }

    /// These dwords side by side. A temporary has one place, so a second claim on it gets a copy.
    pub(super) fn tuple(&mut self, file: File, dwords: &[Operand]) -> Operand {
        if let [only] = dwords {
            return self.in_file(*only, file);
        }
        let mut temps = SmallVec::<[Temp; 16]>::new();
        let is_filled = file == File::Vector && dwords.iter().all(|&dword| dword == dwords[0]);
        for (position, &dword) in (0..).zip(dwords) {
            let is_copied = matches!(dword, Operand::Constant(_)) || (file == File::Vector && !self.is_in(dword, file));
            let temp = match if is_copied { dword } else { self.in_file(dword, file) } {
                Operand::Temp(temp) if !is_copied && !self.claimed.contains(&temp) => temp,
                Operand::Constant(bits) if is_filled => self.filler(bits as u32, dwords.len() as u8, position),
                source => self.copy_to_new(source, file),
            };
            self.claimed.push(temp);
            temps.push(temp);
        }
        Operand::Tuple(self.program.list(&temps))
    }

    /// The stores that clear a buffer share one tuple.
    fn filler(&mut self, bits: u32, count: u8, position: u8) -> Temp {
        let key = CopyKey::Filler { bits, count, position };
        let shared = self.copies.get(&key).copied().filter(|temp| !self.claimed.contains(temp));
        let temp = shared.unwrap_or_else(|| self.copy_to_new(Operand::Constant(bits.into()), File::Vector));
        self.copies.insert(key, temp);
        temp
    }

    /// A copy of these dwords for an instruction to overwrite.
    pub(super) fn private_tuple(&mut self, dwords: &[Operand]) -> SmallVec<[Temp; 8]> {
        dwords.iter().map(|&dword| self.copy_to_new(dword, File::Vector)).collect()
    }

    /// An operand of one or two dwords in registers of this file.
    pub(super) fn move_to(&mut self, operand: Operand, dwords: u8, file: File) -> Operand {
        let halves = match operand {
            _ if dwords == 1 => return self.in_file(operand, file),
            Operand::Constant(bits) => [bits & 0xffff_ffff, bits >> 32].map(Operand::Constant),
            _ => [0, 1].map(|half| self.dword(operand, half)),
        };
        self.tuple(file, &halves)
    }
}
