//! Does two half-float operations in one instruction.
//!
//! The IR is scalar, so the components of a vector have to be found again: they are operations of one kind that read
//! the same registers, or that lie close together and whose sources are cheap to put side by side.

use rustc_hash::{FxHashMap, FxHashSet};
use wavescope_ir::Value;
use wavescope_isa::Opcode::{self, *};

use super::Refiner;
use crate::select::form::{Form, Half, Source};
use crate::select::patterns::Cover;

/// How many instructions apart the components of one vector operation may be.
const MAX_DISTANCE: u32 = 12;

/// The packed opcode, the clamp, and the register of each source that is no constant.
type Key = (Opcode, bool, [Option<Value>; 3]);

/// What is known of the current block.
#[derive(Default)]
pub struct Pairing {
    /// The operations that could take a partner, each with its form as the low half of a pair.
    unpaired: FxHashMap<Key, (Value, Form)>,
    latest: FxHashMap<Opcode, Key>,
    /// The sources that have been put side by side.
    packs: FxHashSet<[Half; 2]>,
    /// The registers that hold two halves which belong together.
    wholes: FxHashSet<Value>,
}

impl Pairing {
    pub fn end_block(&mut self) {
        if !self.latest.is_empty() {
            *self = Pairing { wholes: std::mem::take(&mut self.wholes), ..Pairing::default() };
        }
    }
}

fn half_of(form: &Form, index: usize) -> Option<Half> {
    let Source::Value(whole) = form.sources[index] else { return None };
    Some(Half { whole, is_high: form.opsel >> index & 1 != 0 })
}

impl Refiner<'_> {
    /// Returns whether `value` has become the high half of an earlier operation.
    pub(super) fn pair_up(&mut self, value: Value) -> bool {
        let Some(high) = self.as_low_half(value) else { return false };
        let registers = [0, 1, 2].map(|index| (index < high.sources.len()).then(|| half_of(&high, index))?);
        let key = (high.opcode, high.clamp, registers.map(|half| Some(half?.whole)));
        let neighbour = self.pairing.latest.insert(high.opcode, key).filter(|other| {
            let low = self.pairing.unpaired.get(other);
            low.is_some_and(|(first, low)| {
                value.0 - first.0 <= MAX_DISTANCE && self.is_worth_packing(*first, low, &high)
            })
        });
        let partner = self.pairing.unpaired.remove(&key).or_else(|| self.pairing.unpaired.remove(&neighbour?));
        let Some((first, low)) = partner else {
            self.pairing.unpaired.insert(key, (value, high));
            return false;
        };
        self.covers[first.index()] = Cover::Single(self.join(low, &high));
        self.covers[value.index()] = Cover::HighHalf(first);
        self.pairing.wholes.insert(first);
        true
    }

    /// The pair takes the place of its first member, and saves one instruction, which may go on packing.
    fn is_worth_packing(&self, first: Value, low: &Form, high: &Form) -> bool {
        let cost = |index: usize| match [low, high].map(|form| half_of(form, index)) {
            [None, None] => Some(0),
            [Some(low), Some(high)] if low.whole == high.whole || self.pairing.packs.contains(&[low, high]) => Some(0),
            [Some(low), Some(high)] if high.whole < first => {
                let is_single = |half: Half| !half.is_high && !self.pairing.wholes.contains(&half.whole);
                (is_single(low) && is_single(high)).then_some(u32::from(!self.can_write_high_half(high.whole)))
            }
            _ => None,
        };
        low.clamp == high.clamp && (0..low.sources.len()).map(cost).sum::<Option<u32>>().is_some_and(|cost| cost <= 1)
    }

    fn can_write_high_half(&self, value: Value) -> bool {
        self.form(value).is_some_and(|form| form.on_high_half(self.config).is_some())
    }

    fn join(&mut self, low: Form, high: &Form) -> Form {
        let mut pair = Form { opsel_hi: high.opsel, neg_hi: high.neg, ..low.clone() };
        for (index, source) in pair.sources.iter_mut().enumerate() {
            *source = match (*source, high.sources[index], [&low, high].map(|form| half_of(form, index))) {
                (low, high, _) if low == high => continue,
                (Source::Constant(low), Source::Constant(high), _) => Source::Constant(low | high << 16),
                (.., [Some(low), Some(high)]) => {
                    self.pairing.packs.insert([low, high]);
                    Source::Halves([low, high])
                }
                _ => unreachable!("a constant is paired only with another"),
            };
            (pair.opsel, pair.opsel_hi) = (pair.opsel & !(1 << index), pair.opsel_hi | 1 << index);
        }
        pair
    }

    fn as_low_half(&self, value: Value) -> Option<Form> {
        let form = self.form(value).filter(|form| form.abs == 0)?;
        let (opcode, neg) = match form.opcode {
            v_add_f16 => (v_pk_add_f16, form.neg),
            v_sub_f16 => (v_pk_add_f16, form.neg ^ 0b10),
            v_mul_f16 => (v_pk_mul_f16, form.neg),
            v_fma_f16 => (v_pk_fma_f16, form.neg),
            v_min_f16 => (v_pk_min_f16, form.neg),
            v_max_f16 => (v_pk_max_f16, form.neg),
            _ => return None,
        };
        let mut low = Form { opcode, neg, ..form.clone() };
        for (index, source) in low.sources.iter_mut().enumerate() {
            if let Some(bits) = self.bits(*source) {
                *source = Source::Constant(bits);
            } else if let Source::Value(value) = *source {
                let Half { whole, is_high } = self.half(value);
                (*source, low.opsel) = (Source::Value(whole), low.opsel | u8::from(is_high) << index);
            }
        }
        self.config.has(opcode).then_some(low)
    }
}
