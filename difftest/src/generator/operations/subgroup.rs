//! Subgroup operations, lane by lane. A row that reads another lane yields zero where that lane is inactive.

use std::ops::Range;

use super::{Meaning, Operation};
use crate::generator::types::Type::{self, Bool, Float, Int, Product, QuadLane, Uint};

/// One subgroup, as one of its active lanes sees it.
pub struct Lanes<'a> {
    pub size: usize,
    pub me: usize,
    /// Where that lane is, in a fragment program.
    pub pixel: [i32; 2],
    /// Shorter than `size` in a workgroup's last subgroup.
    pub active: &'a [bool],
    pub operands: [&'a [u64]; 2],
}

impl Lanes<'_> {
    fn within(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|&lane| self.active.get(lane) == Some(&true))
    }

    fn values(&self, range: Range<usize>) -> impl Iterator<Item = u64> {
        self.within(range).map(|lane| self.operands[0][lane])
    }

    fn all(&self) -> impl Iterator<Item = u64> {
        self.values(0..self.size)
    }

    fn inclusive(&self) -> impl Iterator<Item = u64> {
        self.values(0..self.me + 1)
    }

    fn exclusive(&self) -> impl Iterator<Item = u64> {
        self.values(0..self.me)
    }

    fn cluster(&self, size: usize) -> impl Iterator<Item = u64> {
        let first = self.me / size * size;
        self.values(first..first + size)
    }

    fn ballot(&self) -> u64 {
        self.within(0..self.size).map(|lane| self.operands[0][lane] << lane).sum()
    }

    fn read(&self, lane: usize) -> u64 {
        self.values(lane..lane.saturating_add(1)).next().unwrap_or(0)
    }

    fn second(&self) -> usize {
        self.operands[1][self.me] as usize
    }
}

pub(super) const fn row(
    result: Type,
    text: &'static str,
    operands: &'static [Type],
    meaning: fn(&Lanes) -> u64,
) -> Operation {
    Operation { result, text, operands, meaning: Meaning::Subgroup(meaning), weight: 1, componentwise: false }
}

fn signed(value: u64) -> i32 {
    value as i32
}

fn float_sum(values: impl Iterator<Item = u64>) -> u64 {
    values.map(f64::from_bits).sum::<f64>().to_bits()
}

#[rustfmt::skip]
pub static OPERATIONS: &[Operation] = &[
    row(Bool, "subgroupElect()", &[], |l| (l.within(0..l.size).next() == Some(l.me)).into()),
    row(Bool, "subgroupAll(@0)", &[Bool], |l| l.all().all(|value| value != 0).into()),
    row(Bool, "subgroupAny(@0)", &[Bool], |l| l.all().any(|value| value != 0).into()),
    row(Bool, "subgroupAllEqual(@0)", &[Bool], |l| (l.all().min() == l.all().max()).into()),
    row(Bool, "subgroupAllEqual(@0 >> 4u)", &[Uint], |l| l.all().all(|value| value >> 4 == l.read(l.me) >> 4).into()),
    row(Bool, "subgroupXor(@0)", &[Bool], |l| l.all().sum()),
    row(Bool, "subgroupInclusiveOr(@0)", &[Bool], |l| l.inclusive().any(|value| value != 0).into()),
    row(Bool, "subgroupExclusiveAnd(@0)", &[Bool], |l| l.exclusive().all(|value| value != 0).into()),
    row(Bool, "subgroupBroadcastFirst(@0)", &[Bool], |l| l.all().next().unwrap_or(0)),
    row(Bool, "subgroupInverseBallot(subgroupBallot(@0) ^ 0x33333333u)", &[Bool], |l| l.read(l.me) ^ u64::from(l.me & 2 == 0)),
    row(Uint, "subgroupBallot(@0).x", &[Bool], |l| l.ballot()),
    row(Uint, "subgroupBallot(@0).y", &[Bool], |l| l.ballot() >> 32),
    row(Uint, "subgroupBallotBitCount(subgroupBallot(@0))", &[Bool], |l| l.all().sum()),
    row(Uint, "subgroupBallotInclusiveBitCount(subgroupBallot(@0))", &[Bool], |l| l.inclusive().sum()),
    row(Uint, "subgroupBallotExclusiveBitCount(subgroupBallot(@0))", &[Bool], |l| l.exclusive().sum()),
    row(Uint, "subgroupBallotFindLSB(subgroupBallot(@0) | gl_SubgroupEqMask)", &[Bool], |l| (l.ballot() | 1 << l.me).trailing_zeros().into()),
    row(Uint, "subgroupBallotFindMSB(subgroupBallot(@0) | gl_SubgroupEqMask)", &[Bool], |l| (l.ballot() | 1 << l.me).ilog2().into()),
    row(Uint, "subgroupBallotBitCount(subgroupBallot(@0) & gl_SubgroupGtMask)", &[Bool], |l| l.values(l.me + 1..l.size).sum()),
    row(Uint, "subgroupBroadcastFirst(@0)", &[Uint], |l| l.all().next().unwrap_or(0)),
    row(Uint, "ifActive(subgroupBroadcast(@0, @1 + 2u), @1 + 2u)", &[Uint, QuadLane], |l| l.read(l.second() + 2)),
    row(Uint, "ifActive(subgroupShuffle(@0, @1 % gl_SubgroupSize), @1 % gl_SubgroupSize)", &[Uint, Uint], |l| l.read(l.second() % l.size)),
    row(Uint, "ifActive(subgroupShuffleXor(@0, @1 + 1u), gl_SubgroupInvocationID ^ (@1 + 1u))", &[Uint, QuadLane], |l| l.read(l.me ^ (l.second() + 1))),
    row(Uint, "ifActive(subgroupShuffleXor(@0, gl_SubgroupSize / 2u), gl_SubgroupInvocationID ^ (gl_SubgroupSize / 2u))", &[Uint], |l| l.read(l.me ^ (l.size / 2))),
    row(Uint, "ifActive(subgroupShuffleUp(@0, @1), gl_SubgroupInvocationID - @1)", &[Uint, QuadLane], |l| l.read(l.me.wrapping_sub(l.second()))),
    row(Uint, "ifActive(subgroupShuffleDown(@0, @1), gl_SubgroupInvocationID + @1)", &[Uint, QuadLane], |l| l.read(l.me + l.second())),
    row(Uint, "ifActive(subgroupQuadBroadcast(@0, @1), gl_SubgroupInvocationID & ~3u | @1)", &[Uint, QuadLane], |l| l.read(l.me & !3 | l.second())),
    row(Uint, "ifActive(subgroupQuadSwapVertical(@0), gl_SubgroupInvocationID ^ 2u)", &[Uint], |l| l.read(l.me ^ 2)),
    row(Uint, "subgroupAdd(@0)", &[Uint], |l| l.all().sum()),
    row(Uint, "subgroupInclusiveAdd(@0)", &[Uint], |l| l.inclusive().sum()),
    row(Uint, "subgroupExclusiveAdd(@0)", &[Uint], |l| l.exclusive().sum()),
    row(Uint, "subgroupClusteredAdd(@0, 4u)", &[Uint], |l| l.cluster(4).sum()),
    row(Uint, "subgroupMul(@0 | 1u)", &[Uint], |l| l.all().fold(1, |product, value| product.wrapping_mul(value | 1))),
    row(Uint, "subgroupExclusiveMul(@0 | 1u)", &[Uint], |l| l.exclusive().fold(1, |product, value| product.wrapping_mul(value | 1))),
    row(Uint, "subgroupMin(@0)", &[Uint], |l| l.all().fold(u64::MAX, u64::min)),
    row(Uint, "subgroupExclusiveMin(@0)", &[Uint], |l| l.exclusive().fold(u64::MAX, u64::min)),
    row(Uint, "subgroupInclusiveMax(@0)", &[Uint], |l| l.inclusive().fold(0, u64::max)),
    row(Uint, "subgroupClusteredMax(@0, 8u)", &[Uint], |l| l.cluster(8).fold(0, u64::max)),
    row(Uint, "subgroupAnd(@0)", &[Uint], |l| l.all().fold(u64::MAX, |a, b| a & b)),
    row(Uint, "subgroupInclusiveOr(@0)", &[Uint], |l| l.inclusive().fold(0, |a, b| a | b)),
    row(Uint, "subgroupXor(@0)", &[Uint], |l| l.all().fold(0, |a, b| a ^ b)),
    row(Uint, "subgroupExclusiveXor(@0)", &[Uint], |l| l.exclusive().fold(0, |a, b| a ^ b)),
    row(Int, "subgroupMin(@0)", &[Int], |l| l.all().map(signed).fold(i32::MAX, i32::min) as u64),
    row(Int, "subgroupExclusiveMax(@0)", &[Int], |l| l.exclusive().map(signed).fold(i32::MIN, i32::max) as u64),
    row(Product, "subgroupAdd(@0)", &[Float], |l| float_sum(l.all())),
    row(Product, "subgroupExclusiveAdd(@0)", &[Float], |l| float_sum(l.exclusive())),
    row(Float, "subgroupMax(@0)", &[Float], |l| l.all().map(f64::from_bits).fold(f64::MIN, f64::max).to_bits()),
    row(Float, "subgroupInclusiveMin(@0)", &[Float], |l| l.inclusive().map(f64::from_bits).fold(f64::MAX, f64::min).to_bits()),
];

pub const HELPER: (&str, &str) = (
    "ifActive(",
    "uint ifActive(uint value, uint lane) {
    bool isActive = subgroupBallotBitExtract(subgroupBallot(true), lane % gl_SubgroupSize);
    return mix(0u, value, lane < gl_SubgroupSize && isActive);
}",
);
