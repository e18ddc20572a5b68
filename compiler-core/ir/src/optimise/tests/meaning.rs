//! The optimiser keeps the meaning of generated programs, and of each operation that it expands.

use fastrand::Rng;

use super::optimised;
use crate::optimise::expand::Expand;
use crate::testing::{self, Program, edge_value, input, interpret, observe};
use crate::validate::alu_types_agree;
use crate::{Alu, Op, Options, Space, Type, move_code, validate};

#[test]
fn generated_programs_keep_their_meaning() {
    let count = std::env::var("PROGRAMS").map_or(1500, |count| count.parse().expect("PROGRAMS is a number"));
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let program = Program::generate(&mut rng);
        let before = program.build();
        let mut after = optimised(before.clone());
        after.body = move_code(&after.body);
        assert_eq!(validate(&after), Ok(()), "seed {seed}");
        let is_local =
            |op| matches!(op, Op::Load(access) | Op::Store(access) if matches!(access.space, Space::Local(_)));
        assert!(!after.body.values().any(|value| is_local(after.body[value].op)), "seed {seed}");
        for _ in 0..6 {
            let inputs = [(); Program::INPUTS].map(|()| edge_value(&mut rng, Type::B32, false));
            let expected = program.run(&inputs);
            assert_eq!(interpret(&before, &inputs, false), expected, "seed {seed}, inputs {inputs:x?}\n{before}");
            assert_eq!(
                interpret(&after, &inputs, false),
                expected,
                "seed {seed}, inputs {inputs:x?}\n{before}\n{after}"
            );
        }
    }
}

/// Whether the result is defined for these arguments.
fn is_defined(alu: Alu, from: Type, to: Type, args: &[u64]) -> bool {
    let limit = 2f64.powi(to.bits() as i32 - 1);
    match alu {
        Alu::UDiv | Alu::URem | Alu::IDiv | Alu::IRem => args[1] != 0,
        Alu::FToI => (-limit..limit).contains(&from.to_float(args[0])),
        Alu::FToU => (-0.9..2.0 * limit).contains(&from.to_float(args[0])),
        // Vulkan lets denormals be flushed.
        Alu::FRcp if from == Type::B64 => {
            !from.to_float(args[0]).is_subnormal() && from.to_float(args[0]).abs() < 1e307
        }
        Alu::FRsq | Alu::FSqrt if from == Type::B64 => !from.to_float(args[0]).is_subnormal(),
        _ => true,
    }
}

/// Checks one operation on edge values. Its last argument may be a constant.
fn check_expansion(alu: Alu, types: &[Type], to: Type, constant: Option<u64>, rng: &mut Rng) {
    let shader = optimised(testing::shader(&[], |builder| {
        let mut args: Vec<_> = types.iter().zip(0..).map(|(&ty, index)| input(builder, ty, index)).collect();
        if let Some(bits) = constant {
            args[1] = builder.constant(types[1], bits);
        }
        builder.exact = true;
        let result = builder.emit(Op::Alu(alu), to, &args);
        observe(builder, result);
    }));
    let is_guess = |value| matches!(shader.body[value].op, Op::Alu(Alu::FRcp | Alu::FRsq)) && to == Type::B64;
    let is_lacking = |value| Expand { options: Options::default() }.is_needed(&shader.body, value) && !is_guess(value);
    assert!(!shader.body.values().any(is_lacking), "{shader}");
    for _ in 0..if constant.is_some() { 60 } else { 300 } {
        let mut args: Vec<u64> = types.iter().map(|&ty| edge_value(rng, ty, false)).collect();
        if let Some(divisor) = constant {
            let near_a_multiple = (args[0] / divisor * divisor).wrapping_sub(rng.u64(..2)) & to.mask();
            args = vec![if rng.bool() { args[0] } else { near_a_multiple }, divisor];
        }
        if is_defined(alu, types[0], to, &args) {
            let (found, expected) = (interpret(&shader, &args, true)[0], alu.evaluate(types[0], to, &args));
            let may_round_twice =
                to == Type::B16 || to == Type::B64 && matches!(alu, Alu::FRcp | Alu::FRsq | Alu::FSqrt);
            let are_nan = alu.gives_float() && to.to_float(found).is_nan() && to.to_float(expected).is_nan();
            let is_right = are_nan || found.abs_diff(expected) <= if may_round_twice { 2 } else { 0 };
            assert!(is_right, "{alu:?} of {args:x?} is {expected:#x}, not {found:#x}\n{shader}");
        }
    }
}

#[test]
fn every_operation_at_every_width_keeps_its_meaning() {
    let mut rng = Rng::with_seed(1);
    let widths = [Type::Bool, Type::B16, Type::B32, Type::B64];
    for &alu in Alu::ALL {
        for (from, to) in widths.into_iter().flat_map(|from| widths.map(|to| (from, to))) {
            let types: Vec<Type> = (0..alu.arity()).map(|position| alu.fixed_type(position).unwrap_or(from)).collect();
            if alu_types_agree(alu, &types, to) {
                check_expansion(alu, &types, to, None, &mut rng);
            }
        }
    }
}

#[test]
fn division_by_constants_is_exact() {
    let mut rng = Rng::with_seed(1);
    for small in 1..400 {
        let large = edge_value(&mut rng, Type::B32, false).max(1);
        for alu in [Alu::UDiv, Alu::URem, Alu::IDiv, Alu::IRem] {
            for divisor in [small, (1 << 32) - small, large] {
                check_expansion(alu, &[Type::B32; 2], Type::B32, Some(divisor), &mut rng);
            }
        }
    }
}
