//! Builds the left side of every rule at random, applies that rule, and evaluates both sides.

use fastrand::Rng;

use super::index::INDEX;
use super::term::{Rule, Term, VARIABLES};
use crate::testing::{self, edge_value};
use crate::validate::alu_types_agree;
use crate::{Alu, Builder, Op, Type, Value};

const TYPES: [Type; 5] = [Type::Bool, Type::B16, Type::B32, Type::B32, Type::B64];
const MATCHES_PER_RULE: usize = 200;
const MAX_ATTEMPTS: usize = 200_000;
const INPUTS_PER_MATCH: usize = 40;

#[test]
fn both_sides_of_every_rule_agree() {
    let mut rng = Rng::with_seed(1);
    let mut failures = Vec::new();
    for rule in &INDEX.rules {
        let matches = (0..MAX_ATTEMPTS).filter_map(|_| check(rule, &mut rng)).take(MATCHES_PER_RULE);
        match matches.sum::<Result<usize, String>>() {
            Ok(100..) => {}
            Ok(_) => failures.push(format!("{:?} was hardly tested", rule.pattern)),
            Err(error) => failures.push(format!("{:?}: {error}", rule.pattern)),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_wrong_rule_is_caught() {
    mod wrong {
        rules! {
            exact   FAdd(A, 0.0) => A;
            inexact FMax(A, 0.0) => A;
            exact   Shl(Shl(A, K), M) => Shl(A, IAdd(K, M));
        }
    }
    let mut rng = Rng::with_seed(1);
    for rule in wrong::RULES {
        let mut verdicts = (0..MAX_ATTEMPTS).filter_map(|_| check(rule, &mut rng)).take(MATCHES_PER_RULE);
        assert!(verdicts.any(|verdict| verdict.is_err()), "{:?}", rule.pattern);
    }
}

#[test]
fn an_exact_instruction_holds_back_inexact_rules() {
    for (inner_is_exact, outer_is_exact) in [(false, false), (true, false), (false, true)] {
        let mut builder = Builder::new(8);
        let input = testing::input(&mut builder, Type::B32, 0);
        builder.exact = inner_is_exact;
        let inner = builder.alu(Alu::FRcp, [input]);
        builder.exact = outer_is_exact;
        let outer = builder.alu(Alu::FRcp, [inner]);
        assert_eq!(outer == input, !inner_is_exact && !outer_is_exact);
    }
}

/// If the rule matches this time, on how many inputs the sides were found equal.
fn check(rule: &Rule, rng: &mut Rng) -> Option<Result<usize, String>> {
    let types = [(); 2].map(|()| TYPES[rng.usize(..TYPES.len())]);
    let mut instance =
        Instance { builder: Builder::new(0), rng, bound: [None; VARIABLES], is_tame: !rule.is_exact, types };
    let left = instance.build(rule.pattern, types[0], false)?;
    let Instance { mut builder, rng, is_tame, .. } = instance;
    let (Op::Alu(alu), ty) = (builder.body()[left].op, builder.ty(left)) else { unreachable!() };
    let args = builder.body().args(left).to_vec();
    builder.exact = rule.is_exact;
    let right = super::apply(&mut builder, rule, ty, &args)?;
    let body = builder.body();
    let error = |what: String| Some(Err(format!("{what}; {left} became {right} in\n{body}")));
    if !super::index::candidates(body, alu, &args).any(|found| std::ptr::eq(found, rule))
        && INDEX.rules.as_ptr_range().contains(&std::ptr::from_ref(rule))
    {
        return error("the index misses it".into());
    }
    if body[right].ty != ty {
        return error("the type changed".into());
    }
    let mut comparisons = 0;
    for _ in 0..INPUTS_PER_MATCH {
        let values = testing::evaluate_straight(body, |ty| edge_value(rng, ty, is_tame));
        let is_float = |value: Value| matches!(body[value].op, Op::Alu(alu) if alu.gives_float());
        let float = |value: Value| body[value].ty.to_float(values[value.index()]);
        let is_wild =
            |value: Value| is_float(value) && !(float(value) == 0.0 || (1e-2..1e3).contains(&float(value).abs()));
        if is_tame && body.values().take(left.index() + 1).any(is_wild) {
            continue;
        }
        let (a, b) = (float(left), float(right));
        let tolerance = if ty == Type::B16 { 2e-2 } else { 1e-5 };
        let is_close = is_tame && ty != Type::Bool && (a - b).abs() <= tolerance * a.abs().max(1.0);
        if values[left.index()] != values[right.index()] && !is_close && !(is_float(left) && a.is_nan() && b.is_nan()) {
            return error(format!("they differ on {values:x?}"));
        }
        comparisons += 1;
    }
    Some(Ok(comparisons))
}

/// The left side of a rule, built as it stands.
struct Instance<'a> {
    builder: Builder,
    rng: &'a mut Rng,
    bound: [Option<Value>; VARIABLES],
    /// Floats are ordinary numbers, as inexact rules assume.
    is_tame: bool,
    /// The types to use where there is a choice.
    types: [Type; 2],
}

impl Instance<'_> {
    fn build(&mut self, term: Term, ty: Type, is_float: bool) -> Option<Value> {
        match term {
            Term::Any(slot) | Term::Constant(slot) => {
                let value = self.bound[usize::from(slot)].or_else(|| self.variable(term, ty, is_float))?;
                self.bound[usize::from(slot)] = Some(value);
                (self.builder.ty(value) == ty).then_some(value)
            }
            Term::Integer(_) | Term::Float(_) => Some(self.builder.constant(ty, term.bits(ty)?)),
            Term::Once(&inner) => self.build(inner, ty, is_float).inspect(|&value| self.builder.expect_uses(value, 1)),
            Term::Apply(alu, terms) => {
                let operands = match alu {
                    _ if !alu.is_conversion() && alu.result_type(ty) == ty && self.rng.u8(..4) != 0 => ty,
                    _ => self.types[self.rng.usize(..2)],
                };
                let types: Vec<Type> = (0..terms.len()).map(|at| alu.fixed_type(at).unwrap_or(operands)).collect();
                alu_types_agree(alu, &types, ty).then_some(())?;
                let takes_floats = alu.takes_floats() || alu == Alu::Select && is_float;
                let args = terms.iter().zip(types).map(|(&term, ty)| self.build(term, ty, takes_floats));
                let args: Vec<Value> = args.collect::<Option<_>>()?;
                Some(self.builder.push(Op::Alu(alu), ty, &args))
            }
        }
    }

    /// A constant, an input, or an expression of which the guards can tell something.
    fn variable(&mut self, term: Term, ty: Type, is_float: bool) -> Option<Value> {
        if term.is_constant() {
            let bits = edge_value(self.rng, ty, self.is_tame);
            return Some(self.builder.constant(ty, bits));
        }
        if self.rng.bool() {
            return Some(testing::input(&mut self.builder, ty, 0));
        }
        let is_of_kind = |alu: Alu| alu.takes_floats() == is_float && alu.gives_float() == is_float;
        let suits = |alu: &Alu| is_of_kind(*alu) && alu_types_agree(*alu, &[ty; 3][..alu.arity()], ty);
        let alu = self.rng.choice(Alu::ALL.iter().copied().filter(suits).collect::<Vec<_>>())?;
        let args =
            (0..alu.arity()).map(|at| self.variable(if at == 1 { Term::Constant(0) } else { term }, ty, is_float));
        let args: Vec<Value> = args.collect::<Option<_>>()?;
        Some(self.builder.push(Op::Alu(alu), ty, &args))
    }
}
