//! The one way to make code. Constants are folded, rules applied and equal values shared before an instruction is
//! added, so what a later pass would delete is never made.

mod memory;
mod regions;
mod variables;

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use self::memory::Known;
use self::regions::Region;
pub use self::variables::Variable;
use self::variables::Variables;
use crate::{Alu, Body, Effect, ImageArgs, ImageOp, Op, Origin, Slot, Space, Type, Value, compact, rules};

/// How deep rules may set off other rules.
const MAX_RULE_DEPTH: u32 = 12;

pub struct Builder {
    body: Body,
    /// Given to each new instruction.
    pub origin: Origin,
    /// Given to each new instruction: see [`Inst::exact`](crate::Inst::exact).
    pub exact: bool,
    numbered: HashTable<Numbered>,
    scope_is_open: Vec<bool>,
    scope: u32,
    regions: Vec<Region>,
    /// How many edges the open regions have, and how many variables the edges of the closed ones carried.
    open_edges: usize,
    merged: usize,
    variables: Variables,
    memory: Vec<Known>,
    /// How often each value will be used, as far as that is known.
    expected_uses: Vec<u8>,
    reachable: bool,
    rule_depth: u32,
}

impl Builder {
    /// `capacity` is a guess at the number of instructions.
    pub fn new(capacity: usize) -> Self {
        Builder {
            body: Body::with_capacity(capacity),
            origin: Origin::NONE,
            exact: false,
            numbered: HashTable::with_capacity(capacity),
            scope_is_open: vec![true],
            scope: 0,
            regions: Vec::new(),
            open_edges: 0,
            merged: 0,
            variables: Variables::default(),
            memory: Vec::new(),
            expected_uses: Vec::new(),
            reachable: true,
            rule_depth: 0,
        }
    }

    /// The code so far. Until [`finish`](Self::finish), a loop's phis lie where they were first needed.
    pub fn body(&self) -> &Body {
        &self.body
    }

    #[inline]
    pub fn set_origin(&mut self, value: Value, origin: Origin) {
        self.body.set_origin(value, origin);
    }

    /// The finished code, without whatever has no effect.
    pub fn finish(self) -> Body {
        debug_assert!(self.regions.is_empty(), "a region is still open");
        compact::compact(&self.body)
    }

    pub(crate) fn expected_uses(&self) -> &[u8] {
        &self.expected_uses
    }

    /// Says that `value` stands for one that had this many uses.
    pub(crate) fn expect_uses(&mut self, value: Value, count: u32) {
        if self.expected_uses.len() <= value.index() {
            self.expected_uses.resize(2 * self.body.len().max(32), 0);
        }
        let uses = &mut self.expected_uses[value.index()];
        *uses = uses.saturating_add(count.min(2) as u8);
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body[value].ty
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.number(Op::Const(bits), ty, &[])
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::Bool, value.into())
    }

    pub fn u32(&mut self, value: u32) -> Value {
        self.constant(Type::B32, value.into())
    }

    /// The float of this width that is nearest to `value`.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, ty.float_bits(value))
    }

    /// Any operation but a conversion.
    pub fn alu<const N: usize>(&mut self, alu: Alu, args: [Value; N]) -> Value {
        debug_assert!(N == alu.arity() && !alu.is_conversion(), "{alu:?}");
        let ty = alu.result_type(self.ty(args[alu.first_operand()]));
        self.emit(Op::Alu(alu), ty, &args)
    }

    /// A two-argument operation whose second argument is a 32-bit constant.
    pub fn alu_with(&mut self, alu: Alu, value: Value, constant: u32) -> Value {
        let constant = self.u32(constant);
        self.alu(alu, [value, constant])
    }

    pub fn convert(&mut self, alu: Alu, to: Type, value: Value) -> Value {
        self.emit(Op::Alu(alu), to, &[value])
    }

    pub fn extract(&mut self, tuple: Value, component: u8) -> Value {
        self.emit(Op::Extract(component), Type::B32, &[tuple])
    }

    pub fn image(&mut self, op: ImageOp, ty: Type, args: &ImageArgs) -> Value {
        self.emit(Op::Image(ImageOp { slots: args.slots(), ..op }), ty, &args.range(Slot::Image, Slot::MinLod))
    }

    /// Any instruction but a region marker. The result may be an older value, or a simpler instruction.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        debug_assert!(self.reachable, "{op:?} in unreachable code");
        match op {
            Op::Alu(alu) => self.arithmetic(alu, ty, args),
            Op::Extract(component) if self.body[args[0]].op == Op::Tuple => {
                self.body.args(args[0])[usize::from(component)]
            }
            Op::Discard | Op::Demote if self.body.constant(args[0]) == Some(0) => args[0],
            _ if op.effect() == Effect::Pure => self.number(op, ty, args),
            Op::Load(access) | Op::Store(access) if access.space == Space::Shared => {
                let mut args = SmallVec::<[Value; 3]>::from_slice(args);
                args[1] = self.with_constant_outermost(args[1]);
                self.access(op, ty, &args)
            }
            _ => self.access(op, ty, args),
        }
    }

    pub(crate) fn arithmetic(&mut self, alu: Alu, ty: Type, args: &[Value]) -> Value {
        let mut ordered = [args[0], args[1.min(args.len() - 1)], args[args.len() - 1]];
        let constants =
            [self.body.constant(ordered[0]), self.body.constant(ordered[1]), self.body.constant(ordered[2])];
        if let [Some(a), Some(b), Some(c)] = constants {
            return self.constant(ty, alu.evaluate(self.ty(args[0]), ty, &[a, b, c][..args.len()]));
        }
        // Otherwise the source's order stays, since the back end copies the second of two scalars, as the driver does.
        if alu.is_commutative() && constants[0].is_some() && constants[1].is_none() {
            ordered.swap(0, 1);
        }
        let args = &ordered[..args.len()];
        self.rule_depth += 1;
        let simpler = if self.rule_depth < MAX_RULE_DEPTH { rules::simplify(self, alu, ty, args) } else { None };
        self.rule_depth -= 1;
        simpler.unwrap_or_else(|| self.number(Op::Alu(alu), ty, args))
    }

    pub(crate) fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.body.push(op, ty, self.exact, self.origin, args)
    }

    /// Finds an equal instruction that is still in scope, or adds this one. Inlined, so that each caller compares and
    /// hashes only the kind of operation that it has.
    #[inline(always)]
    fn number(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let Self { body, numbered, .. } = self;
        let exact = self.exact && matches!(op, Op::Alu(alu) if alu.takes_floats());
        let scope = if self.scope == 0 || body.is_global(op, args) { 0 } else { self.scope };
        let commutes = matches!(op, Op::Alu(alu) if alu.is_commutative());
        let hash = hash(op, args, commutes);
        let is_swapped = |old: &[Value]| commutes && (old[0], old[1]) == (args[1], args[0]) && old[2..] == args[2..];
        let is_equal = |old: &Numbered| {
            let inst = &body[old.value];
            old.hash == hash
                && inst.op == op
                && (inst.ty, inst.exact) == (ty, exact)
                && (body.args(old.value).iter().eq(args) || is_swapped(body.args(old.value)))
        };
        let new = Numbered { value: body.end(), scope, hash };
        match numbered.find_mut(spread(hash), is_equal) {
            Some(old) if self.scope_is_open[old.scope as usize] => return old.value,
            Some(lapsed) => *lapsed = new,
            None => drop(numbered.insert_unique(spread(hash), new, |old| spread(old.hash))),
        }
        body.push(op, ty, exact, self.origin, args)
    }
}

/// A pure instruction and the scope that holds it. The entry lapses when that scope closes.
#[derive(Clone, Copy)]
struct Numbered {
    value: Value,
    scope: u32,
    hash: u32,
}

#[inline(always)]
fn hash(op: Op, args: &[Value], commutes: bool) -> u32 {
    let mut hasher = FxHasher::default();
    match op {
        Op::Alu(alu) => alu.hash(&mut hasher),
        Op::Const(bits) => bits.hash(&mut hasher),
        _ => op.hash(&mut hasher),
    }
    match *args {
        [a, b, ..] if commutes => (a.min(b), a.max(b)).hash(&mut hasher),
        _ => args.iter().for_each(|arg| arg.hash(&mut hasher)),
    }
    hasher.finish() as u32
}

/// The table looks at both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
