//! The regions that each shape of control flow becomes.

use expect_test::{Expect, expect};

use crate::{from_assembly, module};

#[track_caller]
fn check(declarations: &str, code: &str, ir: Expect) {
    ir.assert_eq(&from_assembly(&module(declarations, code)).unwrap().body.to_string());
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
        %2: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
        loop @3 1
          %4: B32 = phi
          %5: B32 = IMul %2, %4
          %6: Bool = ULt %5, 7
          %7: Bool = Not %6
          if %7
            break @3 %5
          else (not reached)
          end
        end %5
        %13: B32 = phi
        Output { output: Location(0), component: 0 } %13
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
        %2: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
        loop @3 %2, 1
          %4: B32 = phi
          %5: B32 = phi
          %6: Bool = ULt %4, 7
          %7: Bool = Not %6
          if %7
            break @3 %5
          else (not reached)
          end
        end %5, %4
        %13: B32 = phi
        Output { output: Location(0), component: 0 } %13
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
        %6: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
        %7: Bool = IEq %6, 3
        %8: Bool = IEq %6, 4
        %9: Bool = IEq %6, 5
        %10: Bool = Or %7, %8
        %11: Bool = Or %9, %10
        %12: Bool = Not %11
        block @13
          if %7
          else 7
          end 1
          %17: B32 = phi
          %18: Bool = Or %7, %12
          if %18
            break @13 %17
          else (not reached)
          end
          if %8
          else %6
          end 0
          %26: B32 = phi
        end %26
        %28: B32 = phi
        Output { output: Location(0), component: 0 } %28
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
            %3: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
            %4: Bool = ULt %3, 7
            block @5
              if %4
                break @5 %3
              else (not reached)
              end
              Discard true
            end 1
            %12: B32 = phi
            Output { output: Location(0), component: 0 } %12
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
        %1: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
        %2: Bool = ULt %1, 7
        %3: Bool = Not %2
        Discard %3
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
        %3: B32 = VertexValue { varying: Location(0), component: 0, vertex: 0 }
        %4: Bool = ULt %3, 7
        if %4
          Discard true
        else 0, 0
        end %3, %3
        %9: B32 = phi
        %10: B32 = phi
        %11: Tuple = Descriptor { binding: 0, sampler: false, non_uniform: false } %10
        %12: Tuple = ImageQuerySize Buffer slots=0x1 %11
        %13: B32 = Extract(0) %12
        %14: Tuple = Descriptor { binding: 0, sampler: false, non_uniform: false } %9
        %15: Tuple = ImageLoad Buffer slots=0x20001 %14, %13
        %16: B32 = Extract(0) %15
        Output { output: Location(0), component: 0 } %16
    "#]],
    );
}
