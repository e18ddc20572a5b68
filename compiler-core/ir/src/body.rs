//! The flat list of instructions.

use std::ops::Index;

use crate::{Alu, BuiltIn, Op};

/// An instruction, and the value that it gives: its index in the [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn next(self) -> Value {
        Value(self.0 + 1)
    }
}

/// Values are bits: whether they are floats or integers is up to the operation. Integers of 8 and 16 bits live in
/// 32, so 16 bits are always a half float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Bool,
    B16,
    B32,
    B64,
    /// A descriptor, or what an image operation gives. Never goes through a phi or a select.
    Tuple,
}

impl Type {
    /// The width of a scalar; 0 for the others.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Type::Void | Type::Tuple => 0,
            Type::Bool => 1,
            Type::B16 => 16,
            Type::B32 => 32,
            Type::B64 => 64,
        }
    }

    /// The value with every bit set.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits()).unwrap_or(0)
    }
}

/// The source position that caused an instruction: an index into `DebugInfo::positions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin(pub u32);

impl Origin {
    pub const NONE: Origin = Origin(u32::MAX);
}

/// What the source says of an `if` or a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    None,
    /// Flatten the `if`, or unroll the loop, whatever it costs.
    Remove,
    Keep,
    /// On a loop's phi: it indexes an array that ends with this element.
    Index {
        last: u8,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    /// The source asked for this very operation: no rewrite may change its result for any input.
    pub exact: bool,
    pub hint: Hint,
    pub origin: Origin,
    first_arg: u32,
    arg_count: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    insts: Vec<Inst>,
    args: Vec<Value>,
    /// Phis have given way to other values since the builder saw their uses.
    pub(crate) may_fold_further: bool,
}

impl Body {
    pub(crate) fn with_capacity(insts: usize) -> Self {
        Body { insts: Vec::with_capacity(insts), args: Vec::with_capacity(2 * insts), may_fold_further: false }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.insts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.insts.is_empty()
    }

    /// The value that the next instruction would be.
    #[inline]
    pub fn end(&self) -> Value {
        Value(self.insts.len() as u32)
    }

    #[inline]
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.end().0).map(Value)
    }

    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        let inst = &self[value];
        &self.args[inst.first_arg as usize..][..inst.arg_count as usize]
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The arguments of `value`, if it is this operation.
    pub fn matches<const N: usize>(&self, value: Value, alu: Alu) -> Option<[Value; N]> {
        matches!(self[value].op, Op::Alu(found) if found == alu).then(|| self.args(value).try_into().ok())?
    }

    /// The phis that follow a `Loop` or `End` marker.
    pub fn phis(&self, marker: Value) -> impl Iterator<Item = Value> + '_ {
        (marker.0 + 1..self.end().0).map(Value).take_while(|&value| matches!(self[value].op, Op::Phi { .. }))
    }

    /// The `End` of the region that this marker opens or divides.
    pub fn region_end(&self, marker: Value) -> Value {
        match self[marker].op {
            Op::If { otherwise } => self.region_end(otherwise),
            Op::Else { end, .. } | Op::Block { end } | Op::Loop { end } => end,
            op => unreachable!("{op:?} opens no region"),
        }
    }

    /// Whether this marker is an `Else` or `End` that the code before it runs into.
    pub(crate) fn is_reached(&self, marker: Value) -> bool {
        matches!(self[marker].op, Op::Else { reached: true, .. } | Op::End { reached: true, .. })
    }

    /// Whether this marker opens a loop that can go round.
    pub(crate) fn repeats(&self, marker: Value) -> bool {
        matches!(self[marker].op, Op::Loop { end } if self.is_reached(end))
    }

    /// If `value` is an edge, the marker whose phis take its arguments.
    pub fn edge_destination(&self, value: Value) -> Option<Value> {
        match self[value].op {
            Op::Loop { .. } => Some(value),
            Op::Else { end, reached: true } => Some(end),
            Op::End { begin, reached: true } if matches!(self[begin].op, Op::Loop { .. }) => Some(begin),
            Op::End { reached: true, .. } => Some(value),
            Op::Break { target } => Some(self.region_end(target)),
            _ => None,
        }
    }

    /// Whether an instruction is a constant or a plain input. Those hold everywhere, wherever they were made.
    #[inline]
    pub(crate) fn is_global(&self, op: Op, args: &[Value]) -> bool {
        match op {
            Op::Const(_) | Op::Attribute { .. } | Op::VertexValue { .. } => true,
            Op::BuiltIn(_) => args.is_empty(),
            Op::Interpolate { .. } => {
                args.iter().all(|&arg| matches!(self[arg].op, Op::BuiltIn(BuiltIn::Barycentric { .. })))
            }
            _ => false,
        }
    }

    /// Whether `value` still holds after the region that began at `begin`.
    pub(crate) fn outlives(&self, value: Value, begin: Value) -> bool {
        match self[value].op {
            Op::Phi { after } => after < begin,
            op => value < begin || self.is_global(op, self.args(value)),
        }
    }

    /// How often each value is an argument.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.len()];
        for value in self.values() {
            for arg in self.args(value) {
                counts[arg.index()] += 1;
            }
        }
        counts
    }

    #[inline]
    pub(crate) fn push(&mut self, op: Op, ty: Type, exact: bool, origin: Origin, args: &[Value]) -> Value {
        let inst = Inst { op, ty, exact, hint: Hint::None, origin, first_arg: 0, arg_count: 0 };
        self.push_copy(inst, args.iter().copied())
    }

    /// Adds an instruction like `inst`, with other arguments.
    #[inline]
    pub(crate) fn push_copy(&mut self, inst: Inst, args: impl Iterator<Item = Value>) -> Value {
        let (value, first) = (self.end(), self.args.len());
        // There are too few to be worth a call that copies them.
        for arg in args {
            self.args.push(arg);
        }
        self.insts.push(Inst { first_arg: first as u32, arg_count: (self.args.len() - first) as u32, ..inst });
        value
    }

    /// The same instructions in another order.
    pub(crate) fn reordered(&self, order: &[Value]) -> Body {
        let mut renamed = vec![Value(0); self.len()];
        for (position, value) in order.iter().enumerate() {
            renamed[value.index()] = Value(position as u32);
        }
        let rename = |value: Value| renamed[value.index()];
        let insts = order.iter().map(|&value| Inst { op: self[value].op.with_markers(rename), ..self[value] });
        Body { insts: insts.collect(), args: self.args.iter().copied().map(rename).collect(), ..*self }
    }

    pub(crate) fn insts_mut(&mut self) -> &mut [Inst] {
        &mut self.insts
    }

    pub(crate) fn set_op(&mut self, value: Value, op: Op) {
        self.insts[value.index()].op = op;
    }

    pub(crate) fn set_hint(&mut self, value: Value, hint: Hint) {
        self.insts[value.index()].hint = hint;
    }

    pub(crate) fn set_args(&mut self, value: Value, args: impl IntoIterator<Item = Value>) {
        let first = self.args.len();
        self.args.extend(args);
        let inst = &mut self.insts[value.index()];
        (inst.first_arg, inst.arg_count) = (first as u32, (self.args.len() - first) as u32);
    }
}

impl Index<Value> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}
