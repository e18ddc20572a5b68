//! Covers arithmetic with single instructions, each swallowing what it can of its arguments.
//!
//! The body is read backwards, so a value that all its users have swallowed is known to be unneeded when its turn
//! comes. What takes more than one instruction gets no [`Form`], and is left to `arithmetic`.

use wavescope_ir::{Alu, Body, Effect, Op, Type, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{self as isa, Omod, Takes, is_inline_constant};

use super::banks::Banks;
use super::form::{Form, Half, Source};
use super::opcodes;
use crate::config::Config;

pub enum Cover {
    Unneeded,
    Single(Form),
    /// It is what this value's register holds.
    Same(Value),
    /// It is these two half floats side by side.
    Packed([Half; 2]),
    /// It is in the high half of this value's register.
    HighHalf(Value),
    Other,
}

/// The `kept` values are computed by themselves, whatever their users could swallow.
pub fn cover(
    body: &Body,
    banks: &Banks,
    config: &Config,
    uses: &mut [u32],
    kept: impl Iterator<Item = Value>,
) -> Vec<Cover> {
    let mut covers: Vec<Cover> = body.values().map(|_| Cover::Unneeded).collect();
    let mut is_needed = vec![false; body.len()];
    for value in kept {
        is_needed[value.index()] = true;
        uses[value.index()] += 1;
    }
    let matcher = Matcher { body, banks, config, uses, only_added: only_added(body, config) };
    for value in body.values().rev() {
        if !is_needed[value.index()] && matches!(body[value].op.effect(), Effect::Pure | Effect::Reads) {
            continue;
        }
        covers[value.index()] = match matcher.form(value) {
            Some(form) => {
                for source in &form.sources {
                    if let Source::Value(source) = source {
                        is_needed[source.index()] = true;
                    }
                }
                Cover::Single(form)
            }
            None => {
                body.args(value).iter().for_each(|arg| is_needed[arg.index()] = true);
                Cover::Other
            }
        };
    }
    covers
}

/// Which values are used only by additions that may fuse with them. Fusing any other product would compute it twice.
fn only_added(body: &Body, config: &Config) -> Vec<bool> {
    let mut only_added = vec![true; body.len()];
    for value in body.values().rev() {
        let fuses = match body[value].op {
            Op::Alu(Alu::FAdd) => !body[value].exact || (config.prefers_mad() && body[value].ty == Type::B32),
            Op::Alu(Alu::FNeg) => only_added[value.index()],
            _ => false,
        };
        body.args(value).iter().for_each(|arg| only_added[arg.index()] &= fuses);
    }
    only_added
}

struct Matcher<'a> {
    body: &'a Body,
    banks: &'a Banks,
    config: &'a Config,
    uses: &'a [u32],
    only_added: Vec<bool>,
}

impl Matcher<'_> {
    fn form(&self, value: Value) -> Option<Form> {
        let Op::Alu(alu) = self.body[value].op else { return None };
        match self.body[value].ty {
            Type::Bool => self.comparison(value, alu),
            _ if !self.banks.is_vector(value) => self.scalar(value, alu),
            _ if alu == Alu::FSaturate => Some(self.saturated(value)),
            _ => self.scaled(value),
        }
    }

    /// Takes the negations and absolute values of the sources as modifiers, where the opcode has them.
    fn make(&self, opcode: Opcode, values: &[Value]) -> Form {
        let mut form = Form::new(opcode);
        let takes_sign = opcode.takes_on(self.config.target).sign_mask();
        for (index, mut value) in values.iter().copied().enumerate() {
            let bit = 1 << index;
            // v_cndmask_b32 has the modifiers of a 32-bit float, whatever it holds.
            while takes_sign & bit != 0 && (opcode != v_cndmask_b32 || self.body[value].ty == Type::B32) {
                match self.body[value].op {
                    Op::Alu(Alu::FNeg) => form.neg ^= bit & !form.abs,
                    Op::Alu(Alu::FAbs) => form.abs |= bit,
                    _ => break,
                }
                value = self.body.args(value)[0];
            }
            form.sources.push(Source::Value(value));
        }
        form
    }

    fn with_constant(&self, opcode: Opcode, value: Value, constant: u32) -> Form {
        let mut form = self.make(opcode, &[value]);
        form.sources.push(Source::Constant(constant));
        form
    }

    /// The operation and arguments of a value that nothing else uses, and that runs on the same unit as `user`.
    fn inner(&self, value: Value, user: Value) -> Option<(Alu, &[Value])> {
        let Op::Alu(alu) = self.body[value].op else { return None };
        // A scalar shift rides along in a vector instruction for nothing.
        let can_go = self.uses[value.index()] == 1
            && (self.banks.is_vector(value) == self.banks.is_vector(user) || alu == Alu::Shl);
        can_go.then(|| (alu, self.body.args(value)))
    }

    /// Both orders of the arguments of a commutative operation, and otherwise the one.
    fn orders(&self, value: Value, alu: Alu) -> impl Iterator<Item = [Value; 2]> + use<> {
        let pair = <[Value; 2]>::try_from(self.body.args(value)).ok();
        pair.into_iter().chain(pair.filter(|_| alu.is_commutative()).map(|[a, b]| [b, a]))
    }

    fn comparison(&self, value: Value, alu: Alu) -> Option<Form> {
        let negated = alu == Alu::Not;
        let (alu, args) =
            if negated { self.inner(self.body.args(value)[0], value)? } else { (alu, self.body.args(value)) };
        let opcodes = opcodes::vector_comparison(alu, self.body[args[0]].ty)?;
        let is_scalar = scalar_comparison(self.body, self.banks, self.config, alu, args).is_some();
        (!is_scalar).then(|| self.make(opcodes[usize::from(negated)], args))
    }

    fn scalar(&self, value: Value, alu: Alu) -> Option<Form> {
        let (args, ty) = (self.body.args(value), self.body[value].ty);
        if let Some(form) = self.on_bits(value, alu, [s_xor_b32, s_and_b32]) {
            return Some(form);
        }
        if let Alu::UBitField | Alu::IBitField = alu {
            let field = (self.body.constant(args[1])? & 31) | (self.body.constant(args[2])? & 31) << 16;
            return Some(self.with_constant(
                if alu == Alu::UBitField { s_bfe_u32 } else { s_bfe_i32 },
                args[0],
                field as u32,
            ));
        }
        let plain = opcodes::scalar(alu, ty, self.body[args[0]].ty)?;
        let fused = self.orders(value, alu).filter(|_| ty == Type::B32).find_map(|[first, other]| {
            let (inner, args) = self.inner(first, value)?;
            let is_exact = self.body[value].exact || self.body[first].exact;
            let (opcode, sources): (_, &[Value]) = match (alu, inner) {
                (Alu::And, Alu::Not) => (s_andn2_b32, &[other, args[0]]),
                (Alu::Or, Alu::Not) => (s_orn2_b32, &[other, args[0]]),
                (Alu::FAdd, Alu::FNeg) => (s_sub_f32, &[other, args[0]]),
                (Alu::FAdd, Alu::FMul) if !is_exact => (s_fmac_f32, &[args[0], args[1], other]),
                (Alu::IAdd, Alu::Shl) => {
                    let shifted = [s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32];
                    (*shifted.get((self.body.constant(args[1])? as usize).checked_sub(1)?)?, &[args[0], other])
                }
                _ => return None,
            };
            self.config.has(opcode).then(|| self.make(opcode, sources))
        });
        Some(fused.unwrap_or_else(|| self.make(plain, args)))
    }

    /// What only flips or clears bits of a 16- or 32-bit value.
    fn on_bits(&self, value: Value, alu: Alu, [xor, and]: [Opcode; 2]) -> Option<Form> {
        let arg = self.body.args(value)[0];
        let sign = match self.body[arg].ty {
            Type::B16 => 1 << 15,
            Type::B32 => 1 << 31,
            _ => return None,
        };
        match alu {
            Alu::FNeg => Some(self.with_constant(xor, arg, sign)),
            Alu::FAbs => Some(self.with_constant(and, arg, sign - 1)),
            Alu::HalfToBits => Some(self.with_constant(and, arg, 0xffff)),
            _ => None,
        }
    }

    fn saturated(&self, value: Value) -> Form {
        let (arg, ty) = (self.body.args(value)[0], self.body[value].ty);
        let inner = self.inner(arg, value).and_then(|_| self.scaled(arg)).filter(|form| self.takes(form, Takes::CLAMP));
        let maximum = opcodes::vector(Alu::FMax, ty, ty).expect("every float has a maximum");
        Form { clamp: true, ..inner.unwrap_or_else(|| self.make(maximum, &[arg, arg])) }
    }

    fn takes(&self, form: &Form, modifier: Takes) -> bool {
        form.opcode.results()[0].is_float() && form.opcode.takes_on(self.config.target).contains(modifier)
    }

    /// A product with 2, 4 or 1/2 as an output modifier, which works only while denormals are flushed.
    fn scaled(&self, value: Value) -> Option<Form> {
        let inst = &self.body[value];
        let may_scale = !inst.exact && inst.ty == Type::B32 && !self.config.keeps_denormals();
        let scaled = self.body.matches(value, Alu::FMul).filter(|_| may_scale).and_then(|[arg, factor]| {
            let omod = match f32::from_bits(self.body.constant(factor)? as u32) {
                2.0 => Omod::Mul2,
                4.0 => Omod::Mul4,
                0.5 => Omod::Div2,
                _ => return None,
            };
            let form = self.inner(arg, value).and_then(|_| self.vector(arg))?;
            self.takes(&form, Takes::OMOD).then_some(Form { omod, ..form })
        });
        scaled.or_else(|| self.vector(value))
    }

    fn vector(&self, value: Value) -> Option<Form> {
        let Op::Alu(alu) = self.body[value].op else { return None };
        let (args, ty) = (self.body.args(value), self.body[value].ty);
        if alu == Alu::Select {
            return (ty != Type::B64).then(|| self.make(v_cndmask_b32, &[args[2], args[1], args[0]]));
        }
        let Some(opcode) = opcodes::vector(alu, ty, self.body[args[0]].ty) else {
            if let Some(form) = self.negated(value, alu) {
                return Some(form);
            }
            return self.on_bits(value, alu, [v_xor_b32, v_and_b32]);
        };
        let opcode = self.config.nearest(opcode);
        Some(match alu {
            Alu::FAdd => self.product_sum(value).unwrap_or_else(|| self.sum(opcode, args)),
            Alu::FMulAdd if ty == Type::B32 && !self.body[value].exact && self.config.prefers_mad() => {
                self.make(v_mad_f32, args)
            }
            Alu::BitCount => self.with_constant(opcode, args[0], 0),
            Alu::Or if let Some(form) = self.two_halves(value) => form,
            _ if let Some(form) = self.three_operand(value, alu) => form,
            Alu::Shl | Alu::UShr | Alu::IShr if self.config.has(opcode) => self.make(opcode, &[args[1], args[0]]),
            Alu::Shl | Alu::UShr | Alu::IShr => self.make(opcode.commuted()?, args),
            _ => self.make(opcode, args),
        })
    }

    /// The negation of a product or a sum, as that of its terms. A sum of zero then has the other sign.
    fn negated(&self, value: Value, alu: Alu) -> Option<Form> {
        let arg = self.body.args(value)[0];
        let (inner, _) = self.inner(arg, value).filter(|_| alu == Alu::FNeg)?;
        let is_sum = inner == Alu::FAdd && !self.body[arg].exact && !self.body[value].exact;
        let form = (inner == Alu::FMul || is_sum).then(|| self.vector(arg))??;
        let terms = if !is_sum {
            0b001
        } else if form.sources.len() == 3 {
            0b101
        } else {
            0b011
        };
        Some(Form { neg: form.neg ^ terms, ..form })
    }

    /// A subtraction keeps the short encoding, which a modifier would not.
    fn sum(&self, opcode: Opcode, args: &[Value]) -> Form {
        let mut form = self.make(opcode, args);
        if matches!((opcode, form.neg, form.abs), (v_add_f16 | v_add_f32, 0b01 | 0b10, 0)) {
            if form.neg == 0b01 {
                form.sources.swap(0, 1);
            }
            (form.opcode, form.neg) = (if opcode == v_add_f16 { v_sub_f16 } else { v_sub_f32 }, 0);
        }
        form
    }

    fn product_sum(&self, value: Value) -> Option<Form> {
        let candidates = self.orders(value, Alu::FAdd).filter_map(|[term, addend]| {
            let negated = self.body.matches(term, Alu::FNeg);
            let product = negated.map_or(term, |[product]| product);
            let Op::Alu(alu @ (Alu::FMul | Alu::FMulZero)) = self.body[product].op else { return None };
            let opcode = self.config.multiply_add(alu, self.body[value].ty)?;
            let rounds_alike = !self.body[product].exact || opcode == v_mad_f32;
            let fuses = self.only_added[product.index()] && self.banks.is_vector(product) && rounds_alike;
            let fuses = fuses && self.leaves_bus_for(self.body.args(product), addend);
            fuses.then_some((product, opcode, negated.is_some(), addend))
        });
        // Of two products, the later one is the likelier to be the end of a chain.
        let (product, opcode, negated, addend) =
            candidates.min_by_key(|&(product, ..)| (self.uses[product.index()], std::cmp::Reverse(product)))?;
        let factors = self.body.args(product);
        let mut form = self.make(opcode, &[factors[0], factors[1], addend]);
        form.neg ^= u8::from(negated);
        Some(form)
    }

    fn two_halves(&self, value: Value) -> Option<Form> {
        self.orders(value, Alu::Or).filter(|_| self.config.has(v_pack_b32_f16)).find_map(|[low, high]| {
            let [high, _] = self.body.matches(high, Alu::Shl).filter(|&[_, by]| self.body.constant(by) == Some(16))?;
            let [[low], [high]] = [self.body.matches(low, Alu::HalfToBits)?, self.body.matches(high, Alu::HalfToBits)?];
            Some(self.make(v_pack_b32_f16, &[low, high]))
        })
    }

    fn three_operand(&self, value: Value, alu: Alu) -> Option<Form> {
        let candidates =
            self.orders(value, alu).filter(|_| self.body[value].ty == Type::B32).filter_map(|[first, other]| {
                let (inner, args) = self.inner(first, value)?;
                let opcode =
                    self.median(value, alu, inner, *args.last()?, other).or_else(|| opcodes::fused(alu, inner))?;
                let fits = self.config.has(opcode) && self.leaves_bus_for(args, other);
                fits.then(|| (inner == alu, self.make(opcode, &[args[0], args[1], other])))
            });
        // An inner operation of the same kind can still swallow something itself.
        candidates.min_by_key(|&(is_same_kind, _)| is_same_kind).map(|(_, form)| form)
    }

    /// Whether an instruction that reads `inner` can read `other` too, with no more copies than the two apart need.
    fn leaves_bus_for(&self, inner: &[Value], other: Value) -> bool {
        let on_bus = |mut value: Value| {
            while let Op::Alu(Alu::FNeg | Alu::FAbs) = self.body[value].op {
                value = self.body.args(value)[0];
            }
            let ty = if self.body[value].ty == Type::B16 { isa::Type::F16 } else { isa::Type::F32 };
            let is_inline =
                self.body.constant(value).is_some_and(|bits| is_inline_constant(bits, ty, self.config.target));
            (!self.banks.is_vector(value) && !is_inline).then_some(value)
        };
        let Some(other) = on_bus(other) else { return true };
        let [first, second] = [inner[0], inner[1]].map(on_bus);
        let others = [first, second.filter(|_| second != first)].into_iter().flatten().filter(|&value| value != other);
        others.count() < self.config.machine().constant_bus_limit(v_fma_f32)
    }

    /// A clamp between constants that are in order.
    fn median(&self, value: Value, outer: Alu, inner: Alu, low: Value, high: Value) -> Option<Opcode> {
        let (low, high) = (self.body.constant(low)? as u32, self.body.constant(high)? as u32);
        match (outer, inner) {
            (Alu::UMin, Alu::UMax) if low <= high => Some(v_med3_u32),
            (Alu::IMin, Alu::IMax) if low as i32 <= high as i32 => Some(v_med3_i32),
            (Alu::FMin, Alu::FMax) if f32::from_bits(low) <= f32::from_bits(high) && !self.body[value].exact => {
                Some(v_med3_f32)
            }
            _ => None,
        }
    }
}

/// The scalar instruction for a comparison, if there is one and its arguments are in SGPRs.
pub fn scalar_comparison(body: &Body, banks: &Banks, config: &Config, alu: Alu, args: &[Value]) -> Option<Opcode> {
    let opcode = opcodes::scalar_comparison(alu, body[args[0]].ty)?;
    (config.has(opcode) && !args.iter().any(|&arg| banks.is_vector(arg))).then_some(opcode)
}
