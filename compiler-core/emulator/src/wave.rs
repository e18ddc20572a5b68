//! The registers of one wave. Every bit has a value and a flag that says whether anything ever defined it.

use wavescope_isa::Reg;

use crate::error::{Fault, Outcome};
use crate::export::Export;
use crate::float::Mode;
use crate::message::Message;

/// What a register holds before it is written: a NaN, and an address that nothing is mapped at.
const GARBAGE: u32 = 0x7fc5_d3a7;

/// A dword, with a mask of the bits that are undefined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub bits: u32,
    pub undefined: u32,
}

impl Word {
    pub const UNDEFINED: Word = Word { bits: GARBAGE, undefined: u32::MAX };

    pub fn value(self) -> Option<u32> {
        (self.undefined == 0).then_some(self.bits)
    }

    /// The value, for a use that must not depend on anything undefined.
    pub fn require(self, role: &str) -> Outcome<u32> {
        self.value().ok_or_else(|| undefined(role))
    }

    /// Applies a function that only moves, copies or clears bits.
    pub fn rearrange(self, function: impl Fn(u32) -> u32) -> Word {
        Word { bits: function(self.bits), undefined: function(self.undefined) }
    }

    /// Takes the bits under `mask` from `other`.
    pub fn insert(self, other: Word, mask: u32) -> Word {
        Word { bits: self.bits & !mask | other.bits & mask, undefined: self.undefined & !mask | other.undefined & mask }
    }
}

impl From<u32> for Word {
    fn from(bits: u32) -> Self {
        Word { bits, undefined: 0 }
    }
}

impl From<Option<u32>> for Word {
    fn from(bits: Option<u32>) -> Self {
        bits.map_or(Word::UNDEFINED, Word::from)
    }
}

pub fn undefined(role: &str) -> Box<crate::Error> {
    Fault::Undefined.error(format_args!("{role} depends on a register or memory that was never written"))
}

/// Up to 64 bits of scalar registers, such as a lane mask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pair {
    pub bits: u64,
    pub undefined: u64,
}

impl Pair {
    pub fn require(self, role: &str) -> Outcome<u64> {
        if self.undefined == 0 { Ok(self.bits) } else { Err(undefined(role)) }
    }

    /// One defined bit that is set settles this, whatever the rest are.
    pub fn is_zero(self) -> Word {
        let unknown = self.undefined != 0 && self.bits & !self.undefined == 0;
        Word { bits: (self.bits == 0).into(), undefined: unknown.into() }
    }

    pub fn half(self, index: usize) -> Word {
        Word { bits: (self.bits >> (32 * index)) as u32, undefined: (self.undefined >> (32 * index)) as u32 }
    }
}

impl From<u64> for Pair {
    fn from(bits: u64) -> Self {
        Pair { bits, undefined: 0 }
    }
}

/// One dword per lane. Wave32 uses the first half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Lanes(pub [u32; 64]);

impl Lanes {
    pub const ZERO: Lanes = Lanes([0; 64]);
}

/// The numbers of the lanes in a mask.
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// A mask of the lowest `count` bits.
pub fn low_bits(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

/// Every lane of each quad that has a lane in the mask.
pub fn whole_quads(mask: u64) -> u64 {
    ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111) * 15
}

/// A VGPR or an AGPR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector {
    pub bits: Lanes,
    /// The lanes that have undefined bits. Code that keeps this zero never touches `undefined_bits`.
    pub undefined_lanes: u64,
    /// Valid only in `undefined_lanes`.
    undefined_bits: Lanes,
}

impl Vector {
    pub const UNDEFINED: Vector =
        Vector { bits: Lanes([GARBAGE; 64]), undefined_lanes: u64::MAX, undefined_bits: Lanes([u32::MAX; 64]) };

    #[inline]
    pub fn get(&self, lane: usize) -> Word {
        let undefined = if self.undefined_lanes >> lane & 1 == 1 { self.undefined_bits.0[lane] } else { 0 };
        Word { bits: self.bits.0[lane], undefined }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, word: Word) {
        self.bits.0[lane] = word.bits;
        self.undefined_bits.0[lane] = word.undefined;
        self.undefined_lanes = self.undefined_lanes & !(1 << lane) | u64::from(word.undefined != 0) << lane;
    }
}

/// The coefficients of one channel of one parameter: P0, P10 and P20.
pub type Plane = [u32; 3];

pub struct Wave {
    pub size: u32,
    /// Indexed as [`Reg::index`] is.
    scalars: [Word; Reg::FIRST_VGPR as usize],
    /// The VGPRs, then from 256 any AGPRs.
    vectors: Vec<Vector>,
    pub scc: Word,
    pub mode: Mode,
    /// Which operands `s_set_gpr_idx_on` has M0 added to: sources 0 to 2, then the result.
    pub indexed_operands: u32,
    /// The lanes of a pixel wave that run only for the derivatives of their neighbours.
    pub helpers: u64,
    /// What M0 must hold to reach `planes`.
    pub primitive_mask: u32,
    /// By parameter and channel.
    pub planes: Vec<[Plane; 4]>,
    pub exports: Vec<Export>,
    /// Each with the M0 that went with it.
    pub messages: Vec<(Message, u32)>,
}

impl Wave {
    pub fn new(size: u32, vector_registers: usize, mode: Mode) -> Self {
        let mut scalars = [Word::UNDEFINED; Reg::FIRST_VGPR as usize];
        scalars[usize::from(Reg::NULL.index)] = 0.into();
        Wave {
            size,
            scalars,
            vectors: vec![Vector::UNDEFINED; vector_registers],
            scc: Word { bits: 0, undefined: 1 },
            mode,
            indexed_operands: 0,
            helpers: 0,
            primitive_mask: 0,
            planes: Vec::new(),
            exports: Vec::new(),
            messages: Vec::new(),
        }
    }

    #[inline]
    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.size)
    }

    #[inline]
    pub fn exec(&self) -> Pair {
        self.stored_pair(Reg::EXEC_LO.index.into(), self.size == 64)
    }

    pub fn set_exec(&mut self, mask: Pair) {
        self.set_pair(Reg::exec(self.size), mask);
    }

    /// EXEC, for an instruction that has effects beyond registers.
    pub fn active_lanes(&self) -> Outcome<u64> {
        self.exec().require("EXEC")
    }

    #[inline]
    pub fn scalar(&self, reg: Reg) -> Word {
        match reg.with_dwords(1) {
            Reg::VCCZ => self.stored_pair(Reg::VCC_LO.index.into(), self.size == 64).is_zero(),
            Reg::EXECZ => self.exec().is_zero(),
            Reg::SCC => self.scc,
            _ => self.scalars[usize::from(reg.index as u8)],
        }
    }

    #[inline]
    pub fn set_scalar(&mut self, reg: Reg, word: Word) {
        if !reg.is_null() {
            self.scalars[usize::from(reg.index as u8)] = word;
        }
    }

    /// One or two scalar registers.
    #[inline]
    pub fn pair(&self, reg: Reg) -> Pair {
        if reg.dwords == 1 || reg.is_null() || reg.index >= Reg::VCCZ.index {
            let word = self.scalar(reg);
            return Pair { bits: word.bits.into(), undefined: word.undefined.into() };
        }
        self.stored_pair(reg.index.into(), true)
    }

    #[inline]
    fn stored_pair(&self, index: usize, wide: bool) -> Pair {
        let (low, high) = (self.scalars[index], if wide { self.scalars[index + 1] } else { Word::default() });
        let join = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        Pair { bits: join(low.bits, high.bits), undefined: join(low.undefined, high.undefined) }
    }

    #[inline]
    pub fn set_pair(&mut self, reg: Reg, pair: Pair) {
        for (half, index) in reg.indices().enumerate() {
            self.scalars[index] = pair.half(half);
        }
    }

    /// The words of a descriptor. Those past the end of `reg` are zero.
    pub fn descriptor<const N: usize>(&self, reg: Reg) -> Outcome<[u32; N]> {
        let mut words = [0; N];
        for (word, index) in words.iter_mut().zip(reg.indices()) {
            *word = self.scalars[index].require("the descriptor")?;
        }
        Ok(words)
    }

    pub fn vectors(&self) -> &[Vector] {
        &self.vectors
    }

    #[inline]
    pub fn vector(&self, reg: Reg) -> &Vector {
        &self.vectors[usize::from(reg.index - Reg::FIRST_VGPR)]
    }

    #[inline]
    pub fn vector_mut(&mut self, reg: Reg) -> &mut Vector {
        &mut self.vectors[usize::from(reg.index - Reg::FIRST_VGPR)]
    }

    /// The coefficients of a parameter, which lie in LDS at a place that M0 names.
    pub fn plane(&self, attribute: u8, channel: u8) -> Outcome<Plane> {
        if self.scalar(Reg::M0).require("M0")? != self.primitive_mask {
            return Fault::Protocol.stop("M0 does not hold the primitive mask");
        }
        match self.planes.get(usize::from(attribute)) {
            Some(channels) => Ok(channels[usize::from(channel & 3)]),
            None => Fault::Allocation.stop(format_args!("the wave has only {} parameters", self.planes.len())),
        }
    }
}
