//! Algebraic rules, which the builder tries on each arithmetic instruction before it is made.
//!
//! ```text
//! exact   IAdd(IAdd(A, K), M) => IAdd(A, IAdd(K, M));
//! inexact FMax(A, 0.0) => A, if is_not_negative(A);
//! ```
//!
//! `A` to `D` match any value, and `K`, `M` and `N` any constant. A number matches that constant at any width. The
//! conditions are the methods in [`guards`]. Constants come last in commutative operations; other arguments are tried
//! in both orders. The first rule that matches wins, and its right side goes through the builder again, which folds it.
//!
//! `Once(…)` matches only a value that has no other use, which is known in a rebuild but not during translation.
//!
//! An `inexact` rule may change a float's rounding, a zero's sign, or the result for NaN and infinity. It is held back
//! if any instruction that it matches is exact. No rule may make an operation that `optimise` expands, or more
//! instructions than it can save. The tests find each rule in the table and evaluate both of its sides.

/// One side of a rule.
macro_rules! term {
    (Once($($inner:tt)*)) => { Term::Once(&term!($($inner)*)) };
    ($alu:ident ($($head:tt $(($($inner:tt)*))?),*)) => {
        Term::Apply(crate::Alu::$alu, &[$(term!($head $(($($inner)*))?)),*])
    };
    ($number:literal) => { Term::number($number as f64, stringify!($number)) };
    ($name:ident) => { $name };
}

macro_rules! rules {
    ($(
        $exactness:ident $root:ident $args:tt => $head:tt $(($($inner:tt)*))?
        $(, if $($guard:ident $guard_args:tt)&&+)?;
    )*) => {
        use crate::rules::term::*;

        pub(super) const RULES: &[Rule] = &[$(Rule {
            is_exact: rules!(@ $exactness),
            pattern: term!($root $args),
            replacement: term!($head $(($($inner)*))?),
            guard: |_found| true $($(&& _found.$guard $guard_args)+)?,
        }),*];
    };
    (@ exact) => { true };
    (@ inexact) => { false };
}

mod bits;
mod comparisons;
mod conversions;
mod floats;
mod guards;
mod index;
mod integers;
mod selects;
mod term;
#[cfg(test)]
mod tests;

use self::term::{Rule, Term, VARIABLES};
use crate::{Alu, Body, Builder, Op, Type, Value};

const TOPICS: &[&[Rule]] =
    &[floats::RULES, integers::RULES, bits::RULES, comparisons::RULES, selects::RULES, conversions::RULES];

/// Builds the replacement that the first matching rule gives.
#[inline]
pub(crate) fn simplify(builder: &mut Builder, alu: Alu, ty: Type, args: &[Value]) -> Option<Value> {
    index::candidates(builder.body(), alu, args).find_map(|rule| apply(builder, rule, ty, args))
}

#[inline(never)]
fn apply(builder: &mut Builder, rule: &Rule, ty: Type, args: &[Value]) -> Option<Value> {
    let Match { bound, meets_exact, .. } = Match::find(builder, rule, ty, args)?;
    let was_exact = std::mem::replace(&mut builder.exact, meets_exact);
    let replacement = build(builder, rule.replacement, ty, &bound);
    builder.exact = was_exact;
    Some(replacement)
}

/// A pattern laid over an instruction that is about to be made.
struct Match<'a> {
    body: &'a Body,
    uses: &'a [u8],
    /// The type of that instruction.
    ty: Type,
    bound: [Option<Value>; VARIABLES],
    meets_exact: bool,
    /// One bit for each choice of order, taken from the low end.
    swaps: u32,
    choices: u32,
}

impl<'a> Match<'a> {
    fn find(builder: &'a Builder, rule: &Rule, ty: Type, args: &[Value]) -> Option<Self> {
        let (body, uses, exact) = (builder.body(), builder.expected_uses(), builder.exact);
        let Term::Apply(alu, terms) = rule.pattern else { return None };
        let (mut swaps, mut choices) = (0, 0);
        while swaps < 1 << choices {
            let mut found = Match { body, uses, ty, bound: [None; VARIABLES], meets_exact: exact, swaps, choices: 0 };
            if found.args(alu, terms, args) && (rule.is_exact || !found.meets_exact) && (rule.guard)(&found) {
                return Some(found);
            }
            (swaps, choices) = (swaps + 1, choices.max(found.choices));
        }
        None
    }

    fn args(&mut self, alu: Alu, terms: &[Term], args: &[Value]) -> bool {
        let mut swap = 0;
        if alu.is_commutative() && !terms[1].is_constant() {
            swap = (self.swaps >> self.choices & 1) as usize;
            self.choices += 1;
        }
        terms.iter().enumerate().all(|(at, &term)| self.term(term, args[if at < 2 { at ^ swap } else { at }]))
    }

    fn term(&mut self, term: Term, value: Value) -> bool {
        let inst = &self.body[value];
        match (term, inst.op) {
            (Term::Any(slot), _) | (Term::Constant(slot), Op::Const(_)) => {
                *self.bound[usize::from(slot)].get_or_insert(value) == value
            }
            (Term::Integer(_) | Term::Float(_), Op::Const(bits)) => term.bits(inst.ty) == Some(bits),
            (Term::Once(&inner), _) => self.uses.get(value.index()) == Some(&1) && self.term(inner, value),
            (Term::Apply(alu, terms), Op::Alu(found)) if alu == found => {
                self.meets_exact |= inst.exact;
                self.args(alu, terms, self.body.args(value))
            }
            _ => false,
        }
    }
}

/// `ty` is the type of the term where nothing in it says: that of a number, or the result of a conversion.
fn build(builder: &mut Builder, term: Term, ty: Type, bound: &[Option<Value>; VARIABLES]) -> Value {
    let (alu, terms) = match term {
        Term::Any(slot) | Term::Constant(slot) => return bound[usize::from(slot)].expect("the pattern binds it"),
        Term::Integer(_) | Term::Float(_) => return builder.constant(ty, term.bits(ty).expect("it is a number")),
        Term::Apply(alu, terms) => (alu, terms),
        Term::Once(_) => unreachable!("only patterns count uses"),
    };
    // Numbers take their type from the other arguments, so those come first.
    let mut args = [Value(0); 3];
    let mut operand_ty = ty;
    for numbers in [false, true] {
        for (position, &term) in terms.iter().enumerate().filter(|(_, term)| term.is_number() == numbers) {
            let fixed = alu.fixed_type(position);
            args[position] = build(builder, term, fixed.unwrap_or(operand_ty), bound);
            operand_ty = if fixed.is_some() { operand_ty } else { builder.ty(args[position]) };
        }
    }
    let result = if alu.is_conversion() { ty } else { alu.result_type(operand_ty) };
    builder.emit(Op::Alu(alu), result, &args[..terms.len()])
}
