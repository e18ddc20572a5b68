//! One dword of a vector instruction's source: where it comes from and what happens to it on the way to the kernel.

use multiversion::multiversion;
use wavescope_isa::{Operand, Reg};

use super::dpp::Permutation;
use super::lanes::spread;
use crate::error::Outcome;
use crate::float::from_half;
use crate::scalar;
use crate::wave::{Lanes, Wave, Word, low_bits};

#[derive(Clone)]
pub struct Input {
    /// Its place among the kernel's [`Inputs`](super::lanes::Inputs).
    pub slot: usize,
    pub origin: Origin,
    pub shape: Option<Shape>,
    /// The bits that the kernel looks at.
    pub used_bits: u32,
    /// Bits of the result may be defined though bits of this are not.
    pub probed: bool,
}

#[derive(Clone)]
#[repr(u8)]
pub enum Origin {
    Vector(Reg),
    /// The same in every run, so it is spread over the lanes only once.
    Fixed(Box<Lanes>),
    Scalar(Reg),
    Mask(Operand),
    Permuted(Reg, Box<Permutation>),
    Coefficient {
        attribute: u8,
        channel: u8,
        index: usize,
    },
}

/// Selection of a byte or a half, and the sign modifiers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Shape {
    /// The field is moved to the top of the dword and then to the bottom.
    pub left: u32,
    pub right: u32,
    pub signed: bool,
    /// Converts a half to a single.
    pub widen: bool,
    pub clear: u32,
    pub flip: u32,
}

impl Origin {
    pub fn constant(bits: u32) -> Self {
        Origin::Fixed(Box::new(Lanes([bits; 64])))
    }

    /// One half of each lane's mask of the lanes below it.
    pub fn lanes_below(half: u32) -> Self {
        Origin::Fixed(Box::new(Lanes(std::array::from_fn(|lane| (low_bits(lane as u32) >> (32 * half)) as u32))))
    }
}

impl Shape {
    pub fn select(&mut self, offset: u32, width: u32) {
        (self.left, self.right) = (32 - offset - width, 32 - width);
    }

    #[inline(always)]
    fn field(self, bits: u32) -> u32 {
        let top = bits << self.left;
        if self.signed { (top as i32 >> self.right) as u32 } else { top >> self.right }
    }

    #[inline(always)]
    fn apply(self, bits: u32) -> u32 {
        let field = self.field(bits);
        (if self.widen { from_half(field).to_bits() } else { field }) & !self.clear ^ self.flip
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn reshape(lanes: &mut Lanes, shape: Shape) {
    for bits in &mut lanes.0 {
        *bits = shape.apply(*bits);
    }
}

impl Input {
    /// The values, if they exist as the kernel needs them, and the lanes in which they have undefined bits.
    #[inline(always)]
    pub fn in_place<'a>(&'a self, wave: &'a Wave) -> Option<(&'a Lanes, u64)> {
        match (&self.origin, &self.shape) {
            (Origin::Vector(reg), None) => Some(wave.vector(*reg)).map(|vector| (&vector.bits, vector.undefined_lanes)),
            (Origin::Fixed(lanes), None) => Some((lanes, 0)),
            _ => None,
        }
    }

    /// Computes the values, and gives the lanes that DPP does not disable.
    pub fn fetch(&self, wave: &Wave, into: &mut Lanes) -> Outcome<u64> {
        let mut written = u64::MAX;
        match &self.origin {
            Origin::Vector(reg) => *into = wave.vector(*reg).bits,
            Origin::Fixed(lanes) => *into = **lanes,
            Origin::Scalar(reg) => into.0.fill(wave.scalar(*reg).bits),
            Origin::Mask(mask) => spread(into, scalar::read(wave, *mask).bits),
            Origin::Permuted(reg, permutation) => {
                let (values, exec) = (&wave.vector(*reg).bits, wave.exec().bits);
                into.0 = std::array::from_fn(|lane| permutation.source(lane, exec).map_or(0, |from| values.0[from]));
                written = permutation.written_lanes(exec);
            }
            &Origin::Coefficient { attribute, channel, index } => into.0.fill(wave.plane(attribute, channel)?[index]),
        }
        if let Some(shape) = self.shape {
            reshape(into, shape);
        }
        Ok(written)
    }

    /// At least the lanes in which the input has undefined bits.
    pub fn suspect_lanes(&self, wave: &Wave) -> u64 {
        let all_if = |condition: bool| if condition { u64::MAX } else { 0 };
        match &self.origin {
            Origin::Vector(reg) => wave.vector(*reg).undefined_lanes,
            Origin::Scalar(reg) => all_if(wave.scalar(*reg).undefined != 0),
            Origin::Mask(mask) => scalar::read(wave, *mask).undefined,
            Origin::Permuted(reg, _) => all_if(wave.vector(*reg).undefined_lanes & wave.all_lanes() != 0),
            Origin::Fixed(_) | Origin::Coefficient { .. } => 0,
        }
    }

    pub fn undefined_bits(&self, wave: &Wave, lane: usize) -> u32 {
        let word = match &self.origin {
            Origin::Vector(reg) => wave.vector(*reg).get(lane),
            Origin::Scalar(reg) => wave.scalar(*reg),
            Origin::Mask(mask) if scalar::read(wave, *mask).undefined >> lane & 1 == 1 => Word::UNDEFINED,
            Origin::Permuted(reg, permutation) => {
                permutation.source(lane, wave.exec().bits).map(|from| wave.vector(*reg).get(from)).unwrap_or_default()
            }
            _ => Word::default(),
        };
        let shape = self.shape.unwrap_or_default();
        let field = shape.field(word.undefined);
        (if shape.widen && field != 0 { u32::MAX } else { field }) & self.used_bits
    }
}
