//! Finds the parts of an image instruction's address among its registers.

use arrayvec::ArrayVec;
use wavescope_isa::{Dim, Flags, Generation, Inst, Reg};

use crate::access::Parts;
use crate::float::from_half;
use crate::wave::Wave;

/// One value: a whole register, or the half at a shift.
#[derive(Clone, Copy)]
pub struct Slot {
    reg: Reg,
    half: Option<u32>,
}

impl Slot {
    /// `None` if the value is undefined.
    pub fn integer(self, wave: &Wave, lane: usize) -> Option<u32> {
        let word = wave.vector(self.reg).get(lane);
        self.half.map_or(word, |shift| word.rearrange(|bits| bits >> shift & 0xffff)).value()
    }

    pub fn float(self, wave: &Wave, lane: usize) -> Option<f32> {
        self.integer(wave, lane).map(if self.half.is_some() { from_half } else { f32::from_bits })
    }
}

pub struct Address {
    pub dim: Dim,
    pub texel_offset: Option<Slot>,
    pub bias: Option<Slot>,
    pub reference: Option<Slot>,
    /// Along x and along y.
    pub gradients: [ArrayVec<Slot, 3>; 2],
    pub coordinates: ArrayVec<Slot, 4>,
    pub lod: Option<Slot>,
    pub lod_clamp: Option<Slot>,
    /// The registers that are read though the instruction's words do not name them.
    pub implied: Vec<Reg>,
}

impl Address {
    /// Before gfx10 the descriptor's type decides how many values there are, and the instruction only whether there
    /// is a layer.
    pub fn new(inst: &Inst, image_dim: Dim, generation: Generation) -> Self {
        let dim = match (image_dim, inst.mods.dim.has_layers()) {
            _ if generation >= Generation::Gfx10 => inst.mods.dim,
            (Dim::D1 | Dim::D1Array, layered) => [Dim::D1, Dim::D1Array][usize::from(layered)],
            (Dim::D2 | Dim::D2Array, layered) => [Dim::D2, Dim::D2Array][usize::from(layered)],
            (Dim::D2Msaa | Dim::D2MsaaArray, layered) => [Dim::D2Msaa, Dim::D2MsaaArray][usize::from(layered)],
            (dim, _) => dim,
        };
        let named = inst.srcs[Inst::FIRST_IMAGE_ADDRESS..].iter().filter_map(|source| source.reg());
        let registers: Vec<Reg> = named.flat_map(Parts::parts).collect();
        let mut cursor = Cursor { named: registers.len(), registers, halves: 0 };
        let (has, a16) = (|flag| inst.opcode.is(flag), inst.mods.a16);
        let short_gradients = has(Flags::G16) || a16 && generation < Generation::Gfx10;
        let texel_offset = has(Flags::TEXEL_OFFSET).then(|| cursor.next(false));
        let bias = has(Flags::BIAS).then(|| cursor.next(a16));
        let reference = has(Flags::COMPARE).then(|| cursor.next(false));
        let axes = if has(Flags::GRADIENTS) { dim.gradient_axes() } else { 0 };
        let gradients = [(); 2].map(|()| cursor.group(axes, short_gradients));
        let coordinates = cursor.group(if has(Flags::NO_COORDINATES) { 0 } else { dim.coordinates() }, a16);
        let lod = has(Flags::LOD).then(|| cursor.next(a16));
        let lod_clamp = has(Flags::LOD_CLAMP).then(|| cursor.next(a16));
        let implied = cursor.registers.split_off(cursor.named);
        Address { dim, texel_offset, bias, reference, gradients, coordinates, lod, lod_clamp, implied }
    }
}

struct Cursor {
    registers: Vec<Reg>,
    named: usize,
    /// How many 16-bit halves have been taken.
    halves: usize,
}

impl Cursor {
    fn next(&mut self, short: bool) -> Slot {
        let position = if short { self.halves } else { self.halves.next_multiple_of(2) };
        self.halves = position + if short { 1 } else { 2 };
        if position / 2 == self.registers.len() {
            self.registers.push(self.registers[position / 2 - 1].part(1));
        }
        Slot { reg: self.registers[position / 2], half: short.then_some(16 * (position as u32 % 2)) }
    }

    /// A group starts in a register of its own.
    fn group<const N: usize>(&mut self, count: u8, short: bool) -> ArrayVec<Slot, N> {
        self.halves = self.halves.next_multiple_of(2);
        (0..count).map(|_| self.next(short)).collect()
    }
}
