//! The regions that each shape of control flow becomes.

use expect_test::{Expect, expect};
use wavescope_ir::{Op, Pass, Rebuild, Shader, Value};
use wavescope_source::Stage;

use crate::{constant_outputs, from_assembly, from_glsl, listing, module};

#[track_caller]
fn check(declarations: &str, code: &str, ir: Expect) {
    ir.assert_eq(&listing(&from_assembly(&module(declarations, code)).unwrap().body));
}

#[test]
fn a_value_leaves_its_loop_through_a_phi() {
    let code = "OpBranch %head
        %head = OpLabel
        %i = OpPhi %u32 %c1 %entry %next %head
        %next = OpIMul %u32 %i %x
        %again = OpULessThan %bool %next %c7
        OpLoopMerge %after %head None
        OpBranchConditional %again %head %after
        %after = OpLabel
        OpStore %out %next
        OpReturn";
    check(
        "",
        code,
        expect![[r#"
            %0: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
            loop @1 1
              %2: B32 = phi
              %3: B32 = IMul %2, %0
              %4: Bool = ULt %3, 7
              %5: Bool = Not %4
              if %5
                break @1 %3
              else (not reached)
              end
            end %3
            %6: B32 = phi
            Output { output: Location(0), component: 0 } %6
        "#]],
    );
}

#[test]
fn phis_take_their_values_at_once() {
    let code = "OpBranch %head
        %head = OpLabel
        %a = OpPhi %u32 %x %entry %b %latch
        %b = OpPhi %u32 %c1 %entry %a %latch
        OpStore %out %b
        %again = OpULessThan %bool %a %c7
        OpLoopMerge %after %latch None
        OpBranchConditional %again %latch %after
        %latch = OpLabel
        OpBranch %head
        %after = OpLabel
        OpReturn";
    check(
        "",
        code,
        expect![[r#"
            %0: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
            loop @1 %0, 1
              %2: B32 = phi
              %3: B32 = phi
              %4: Bool = ULt %2, 7
              %5: Bool = Not %4
              if %5
                break @1 %3
              else (not reached)
              end
            end %3, %2
            %6: B32 = phi
            Output { output: Location(0), component: 0 } %6
        "#]],
    );
}

#[test]
fn a_case_falls_into_the_next_and_the_default_may_stand_between() {
    let code = "OpSelectionMerge %after None
        OpSwitch %x %other 3 %first 4 %last 5 %after
        %first = OpLabel
        OpBranch %other
        %other = OpLabel
        %fell = OpPhi %u32 %c7 %first %c1 %entry
        OpBranch %after
        %last = OpLabel
        OpBranch %after
        %after = OpLabel
        %result = OpPhi %u32 %fell %other %x %last %c0 %entry
        OpStore %out %result
        OpReturn";
    check(
        "",
        code,
        expect![[r#"
            %0: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
            %1: Bool = IEq %0, 3
            %2: Bool = IEq %0, 4
            %3: Bool = IEq %0, 5
            %4: Bool = Or %1, %2
            %5: Bool = Or %4, %3
            %6: Bool = Not %5
            block @7
              if %1
              else 7
              end 1
              %8: B32 = phi
              %9: Bool = Or %6, %1
              if %9
                break @7 %8
              else (not reached)
              end
              if %2
              else %0
              end 0
              %10: B32 = phi
            end %10
            %11: B32 = phi
            Output { output: Location(0), component: 0 } %11
        "#]],
    );
}

#[test]
fn the_only_return_may_be_nested() {
    let code = "OpSelectionMerge %after None
        OpBranchConditional %small %done %after
        %done = OpLabel
        OpStore %out %x
        OpReturn
        %after = OpLabel
        OpStore %out %c1
        OpKill";
    check(
        "",
        code,
        expect![[r#"
            %0: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
            %1: Bool = ULt %0, 7
            block @2
              if %1
                break @2 %0
              else (not reached)
              end
              Discard true
            end 1
            %3: B32 = phi
            Output { output: Location(0), component: 0 } %3
        "#]],
    );
}

#[test]
fn an_arm_that_only_discards_needs_no_branch() {
    let code = "OpSelectionMerge %after None
        OpBranchConditional %small %after %stop
        %stop = OpLabel
        OpKill
        %after = OpLabel
        OpReturn";
    check(
        "",
        code,
        expect![[r#"
            %0: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
            %1: Bool = ULt %0, 7
            %2: Bool = Not %1
            Discard %2
        "#]],
    );
}

#[test]
fn nothing_is_read_past_a_certain_discard() {
    let code = "OpSelectionMerge %after None
        OpBranchConditional %true %stop %go
        %stop = OpLabel
        OpKill
        %go = OpLabel
        %y = OpIAdd %u32 %x %c1
        OpBranch %after
        %after = OpLabel
        OpStore %out %y
        OpReturn";
    check(
        "",
        code,
        expect![[r#"
        Discard true
    "#]],
    );
}

#[test]
fn pointers_and_images_outlive_their_construct() {
    let declarations = "%image = OpTypeImage %u32 Buffer 0 0 0 1 Unknown
        %images = OpTypeArray %image %c7
        %to_images = OpTypePointer UniformConstant %images
        %to_image = OpTypePointer UniformConstant %image
        %all = OpVariable %to_images UniformConstant";
    let code = "OpSelectionMerge %after None
        OpBranchConditional %small %stop %go
        %stop = OpLabel
        OpStore %out %c1
        OpKill
        %go = OpLabel
        %pointer = OpAccessChain %to_image %all %x
        %early = OpLoad %image %pointer
        OpBranch %after
        %after = OpLabel
        %late = OpLoad %image %pointer
        %size = OpImageQuerySize %u32 %early
        %texel = OpImageFetch %u32 %late %size
        OpStore %out %texel
        OpReturn";
    check(
        declarations,
        code,
        expect![[r#"
            %0: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
            %1: Bool = ULt %0, 7
            if %1
              Discard true
            else 0, 0
            end %0, %0
            %2: B32 = phi
            %3: B32 = phi
            %4: Tuple = Descriptor { binding: 0, sampler: false, non_uniform: false } %3
            %5: Tuple = ImageQuerySize Buffer slots=0x1 %4
            %6: B32 = Extract(0) %5
            %7: Tuple = Descriptor { binding: 0, sampler: false, non_uniform: false } %2
            %8: Tuple = ImageLoad Buffer slots=0x20001 %7, %6
            %9: B32 = Extract(0) %8
            Output { output: Location(0), component: 0 } %9
        "#]],
    );
}

#[test]
fn a_case_keeps_its_phi_wherever_the_case_that_falls_into_it_lies() {
    let [first, other] = ["%first = OpLabel OpBranch %second", "%other = OpLabel OpBranch %end"];
    let second = "%second = OpLabel %p = OpPhi %u32 %c1 %first %c7 %entry OpStore %out %p OpBranch %end";
    for [a, b, c] in [[first, second, other], [first, other, second], [second, other, first]] {
        for (selector, output) in [(0, 1), (1, 7)] {
            let switch = "OpSelectionMerge %end None OpSwitch %x %other 0 %first 1 %second";
            let code = format!("{switch} {a} {b} {c} %end = OpLabel OpReturn");
            let mut shader = from_assembly(&module("", &code)).unwrap();
            let mut rebuild = Rebuild::new(&shader.body);
            rebuild.run(&mut KnownInput(selector));
            shader.body = rebuild.builder.finish();
            assert_eq!(constant_outputs(&shader), [output], "{code}");
        }
    }
}

struct KnownInput(u32);

impl Pass for KnownInput {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        matches!(rebuild.old[old].op, Op::VertexValue { .. }).then(|| rebuild.builder.u32(self.0))
    }
}

#[test]
fn a_loop_goes_round_at_its_own_line() {
    let code = "layout(location = 0) out float o; void main() { o = 0;
        while (o < gl_FragCoord.x) {
            o = cos(o);
        } }";
    let Shader { body, debug, .. } = from_glsl(Stage::Fragment, code);
    let begin = body.values().find(|&value| matches!(body[value].op, Op::Loop { .. })).unwrap();
    assert_eq!(debug.position(body[body.region_end(begin)].origin).unwrap().line, 4);
}
