//! Each pass does what it is for, and stops where the driver stops.

use expect_test::{Expect, expect};

use super::optimised;
use crate::testing::{input, interpret, observe, shader, word};
use crate::{Alu, Body, Builder, Hint, Launch, Op, Options, Shader, Space, Type, Value, move_code, optimise};

fn check(locals: &[u32], build: impl FnOnce(&mut Builder), expected: Expect) {
    expected.assert_eq(&text(&optimised(shader(locals, build)).body));
}

fn text(body: &Body) -> String {
    body.to_string().replace("Launch(Export { target: 0, mask: 1, done: false })", "observe")
}

fn count(shader: &Shader, is_counted: impl Fn(Op) -> bool) -> usize {
    shader.body.values().filter(|&value| is_counted(shader.body[value].op)).count()
}

/// `for (i = 0; i < limit; i++)`, as a front end builds it.
fn for_loop(builder: &mut Builder, limit: Value, hint: Hint, body: impl FnOnce(&mut Builder, Value)) {
    let counter = builder.variable(Type::B32);
    let begin = builder.begin_loop();
    builder.hint(begin, hint);
    let index = builder.get(counter);
    builder.begin_block();
    let goes_on = builder.alu(Alu::ILt, [index, limit]);
    builder.begin_if(goes_on);
    body(builder, index);
    builder.begin_else();
    builder.break_to(begin);
    builder.end();
    builder.end();
    let next = builder.alu_with(Alu::IAdd, index, 1);
    builder.set(counter, next);
    builder.end();
    builder.retire(counter);
}

fn store(builder: &mut Builder, space: Space, index: Value, value: Value) {
    let args = [builder.u32(0), builder.alu_with(Alu::Shl, index, 2), value];
    builder.emit(Op::Store(word(space)), Type::Void, &args);
}

fn load(builder: &mut Builder, space: Space, index: Value) -> Value {
    let args = [builder.u32(0), builder.alu_with(Alu::Shl, index, 2)];
    builder.emit(Op::Load(word(space)), Type::B32, &args)
}

#[test]
fn an_early_return_becomes_a_select() {
    let build = |builder: &mut Builder| {
        let (result, x, test) =
            (builder.variable(Type::B32), input(builder, Type::B32, 0), input(builder, Type::Bool, 1));
        let function = builder.begin_block();
        builder.set(result, x);
        builder.break_if(test, function);
        let root = builder.alu(Alu::FSqrt, [x]);
        builder.set(result, root);
        builder.end();
        let result = builder.get(result);
        observe(builder, result);
    };
    check(
        &[],
        build,
        expect![[r#"
        %0: B32 = Launch(Vgpr(0))
        %1: Bool = Launch(Vgpr(1))
        %2: B32 = FSqrt %0
        %3: B32 = Select %1, %0, %2
        observe %3
    "#]],
    );
}

#[test]
fn nested_conditions_join_a_discard() {
    let build = |builder: &mut Builder| {
        for test in [input(builder, Type::Bool, 0), input(builder, Type::Bool, 1)] {
            builder.begin_if(test);
        }
        let always = builder.bool(true);
        builder.emit(Op::Discard, Type::Void, &[always]);
        builder.end();
        builder.end();
    };
    check(
        &[],
        build,
        expect![[r#"
        %0: Bool = Launch(Vgpr(0))
        %1: Bool = Launch(Vgpr(1))
        %2: Bool = And %0, %1
        Discard %2
    "#]],
    );
}

#[test]
fn a_loop_that_stays_has_a_plain_exit() {
    let build = |builder: &mut Builder| {
        let limit = input(builder, Type::B32, 0);
        for_loop(builder, limit, Hint::None, observe);
    };
    check(
        &[],
        build,
        expect![[r#"
        %2: B32 = Launch(Vgpr(0))
        loop @3 0
          %4: B32 = phi
          %5: Bool = ILt %4, %2
          %6: Bool = Not %5
          if %6
            break @3
          else (not reached)
          end
          observe %4
          %12: B32 = IAdd %4, 1
        end %12
    "#]],
    );
}

#[test]
fn an_array_that_unrolling_resolves_becomes_values() {
    let build = |builder: &mut Builder| {
        let (x, limit) = (input(builder, Type::B32, 0), builder.u32(3));
        for_loop(builder, limit, Hint::None, |builder, index| {
            let sum = builder.alu(Alu::IAdd, [x, index]);
            store(builder, Space::Local(0), index, sum);
        });
        for_loop(builder, limit, Hint::None, |builder, index| {
            let element = load(builder, Space::Local(0), index);
            observe(builder, element);
        });
    };
    check(
        &[12],
        build,
        expect![[r#"
        %2: B32 = Launch(Vgpr(0))
        %3: B32 = IAdd %2, 1
        %4: B32 = IAdd %2, 2
        observe %2
        observe %3
        observe %4
    "#]],
    );
}

#[test]
fn a_load_reuses_what_is_known_until_a_store_may_change_it() {
    let build = |builder: &mut Builder| {
        let [i, j] = [0, 1].map(|register| input(builder, Type::B32, register));
        for changed in [builder.alu_with(Alu::IAdd, i, 1), i, j] {
            store(builder, Space::Shared, changed, j);
            let element = load(builder, Space::Shared, i);
            observe(builder, element);
        }
    };
    check(
        &[],
        build,
        expect![[r#"
        %3: B32 = Launch(Vgpr(0))
        %4: B32 = Launch(Vgpr(1))
        %5: B32 = Shl %3, 2
        %6: B32 = IAdd %5, 4
        Store Shared[4 bytes at +0] 0, %6, %4
        %8: B32 = Load Shared[4 bytes at +0] 0, %5
        observe %8
        Store Shared[4 bytes at +0] 0, %5, %4
        observe %4
        %12: B32 = Shl %4, 2
        Store Shared[4 bytes at +0] 0, %12, %4
        %14: B32 = Load Shared[4 bytes at +0] 0, %5
        observe %14
    "#]],
    );
}

#[test]
fn an_if_is_flattened_up_to_the_drivers_cost() {
    for (cost, hint, stays) in [(8, Hint::None, 0), (9, Hint::None, 1), (9, Hint::Remove, 0), (1, Hint::Keep, 1)] {
        let shader = optimised(shader(&[], |builder| {
            let (result, x, test) =
                (builder.variable(Type::B32), input(builder, Type::B32, 0), input(builder, Type::Bool, 1));
            let begin = builder.begin_if(test);
            builder.hint(begin, hint);
            let sine = (0..cost).fold(x, |angle, _| builder.alu(Alu::FSin, [angle]));
            builder.set(result, sine);
            builder.end();
            let result = builder.get(result);
            observe(builder, result);
        }));
        assert_eq!(count(&shader, |op| matches!(op, Op::If { .. })), stays, "{cost} {hint:?}");
    }
}

#[test]
fn a_loop_is_unrolled_up_to_the_drivers_trip_count() {
    for (trips, hint, stays) in [(129, Hint::None, 0), (130, Hint::None, 1), (300, Hint::Remove, 0), (2, Hint::Keep, 1)]
    {
        let shader = optimised(shader(&[], |builder| {
            let limit = builder.u32(trips);
            for_loop(builder, limit, hint, observe);
        }));
        assert_eq!(count(&shader, |op| matches!(op, Op::Loop { .. })), stays, "{trips} {hint:?}");
        assert_eq!(interpret(&shader, &[], false), (0..trips.into()).collect::<Vec<u64>>());
    }
}

#[test]
fn a_counted_loop_that_stays_is_tested_at_the_bottom() {
    let build = |builder: &mut Builder| {
        let limit = builder.u32(1000);
        for_loop(builder, limit, Hint::None, observe);
    };
    check(
        &[],
        build,
        expect![[r#"
        loop @3 0
          %4: B32 = phi
          observe %4
          %6: B32 = IAdd %4, 1
          %7: Bool = ILt %6, 1000
          %8: Bool = Not %7
          if %8
            break @3
          else (not reached)
          end
        end %6
    "#]],
    );
}

#[test]
fn a_loop_over_an_array_is_unrolled_to_its_length_and_can_still_go_further() {
    let shader = optimised(shader(&[], |builder| {
        let limit = input(builder, Type::B32, 0);
        for_loop(builder, limit, Hint::None, |builder, index| {
            builder.hint_index(index, 4);
            observe(builder, index);
        });
    }));
    assert_eq!(count(&shader, |op| matches!(op, Op::Launch(Launch::Export { .. }))), 5);
    for limit in 0..7 {
        assert_eq!(interpret(&shader, &[limit], false), (0..limit).collect::<Vec<u64>>());
    }
}

#[test]
fn a_limit_with_a_constant_ceiling_leaves_no_loop() {
    let shader = optimised(shader(&[], |builder| {
        let wanted = input(builder, Type::B32, 0);
        let limit = builder.alu_with(Alu::IMin, wanted, 4);
        for_loop(builder, limit, Hint::None, observe);
    }));
    assert_eq!(count(&shader, |op| matches!(op, Op::Loop { .. })), 0);
    for wanted in 0..7 {
        assert_eq!(interpret(&shader, &[wanted], false), (0..wanted.min(4)).collect::<Vec<u64>>());
    }
}

/// An array of `length` words, filled with constants or with an input, and read at the index of input 0.
fn indexed_array(length: u32, is_table: bool) -> Shader {
    shader(&[4 * length], |builder| {
        let index = input(builder, Type::B32, 0);
        for position in 0..length.min(100) {
            let position = builder.u32(position);
            store(builder, Space::Local(0), position, if is_table { position } else { index });
        }
        let element = load(builder, Space::Local(0), index);
        observe(builder, element);
    })
}

#[test]
fn indexed_arrays_go_where_the_driver_puts_them_and_survive_any_index() {
    for (length, is_table, words, scratch) in [(4, true, 0, 0), (5, true, 5, 0), (64, false, 0, 0), (65, false, 0, 260)]
    {
        let shader = optimised(indexed_array(length, is_table));
        assert_eq!((shader.constant_data.len(), shader.scratch_bytes), (words, scratch));
        assert_eq!(interpret(&shader, &[3], false), [3]);
        for index in [length, 0x3fff_ffff, u32::MAX] {
            assert_eq!(interpret(&shader, &[index.into()], false).len(), 1);
        }
    }
}

#[test]
fn an_array_too_large_for_scratch_memory_is_refused() {
    let error = optimise(&mut indexed_array(1 << 29, false), &Options::default()).expect_err("it cannot fit");
    assert_eq!(error.message, "the local arrays take more than 127 KiB");
}

#[test]
fn a_loop_that_never_ends_is_harmless() {
    let build = |builder: &mut Builder| {
        let test = input(builder, Type::Bool, 0);
        builder.begin_if(test);
        builder.begin_loop();
        builder.end();
        builder.end();
        observe(builder, test);
    };
    check(
        &[],
        build,
        expect![[r#"
        %0: Bool = Launch(Vgpr(0))
        observe %0
    "#]],
    );
}

#[test]
fn deep_nesting_and_long_chains_of_exits_fit_a_small_stack() {
    let build = |builder: &mut Builder| {
        let x = input(builder, Type::B32, 0);
        let targets: Vec<Value> = (0..1000).map(|_| builder.begin_block()).collect();
        for (&target, case) in targets.iter().chain([&targets[999]; 5000]).zip(0..) {
            let is_case = builder.alu_with(Alu::IEq, x, case);
            builder.break_if(is_case, target);
        }
        for _ in &targets {
            observe(builder, x);
            builder.end();
        }
    };
    let run = move || interpret(&optimised(shader(&[], build)), &[7], false).len();
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(run).expect("a thread starts");
    assert_eq!(thread.join().expect("it ends"), 7);
}

#[test]
fn code_moves_out_of_a_loops_head_and_down_to_its_use() {
    let shader = shader(&[], |builder| {
        let [x, y] = [0, 1].map(|register| input(builder, Type::B32, register));
        let (for_the_branch, for_the_loop) = (builder.alu(Alu::FSqrt, [x]), builder.alu(Alu::FRcp, [x]));
        let begin = builder.begin_loop();
        let invariant = builder.alu(Alu::FLt, [x, y]);
        builder.break_if(invariant, begin);
        observe(builder, for_the_loop);
        builder.end();
        let test = builder.alu(Alu::FEq, [x, y]);
        builder.begin_if(test);
        observe(builder, for_the_branch);
        builder.end();
    });
    expect![[r#"
        %0: B32 = Launch(Vgpr(0))
        %1: B32 = Launch(Vgpr(1))
        %2: B32 = FRcp %0
        %3: Bool = FLt %0, %1
        loop @4
          if %3
            break @4
          else (not reached)
          end
          observe %2
        end
        %11: Bool = FEq %0, %1
        if %11
          %13: B32 = FSqrt %0
          observe %13
        else
        end
    "#]]
    .assert_eq(&text(&move_code(&shader.body)));
}

#[test]
fn merge_work_is_known_before_it_is_done() {
    let mut builder = Builder::new(0);
    let (test, block) = (input(&mut builder, Type::Bool, 0), builder.begin_block());
    (0..100).for_each(|_| builder.break_if(test, block));
    for _ in 0..50 {
        let variable = builder.variable(Type::Bool);
        builder.set(variable, test);
    }
    assert_eq!(builder.merge_work(), 100 * 50);
}
