//! Decorations, execution modes and optional operands that change what a module means.

use wavescope_ir::{AccessFlags, BuiltIn, Op, Shader, Slot, move_code};
use wavescope_source::{Diagnostic, PipelineState, Stage};
use wavescope_spirv::{Options, translate};

use crate::{constant_outputs, from_assembly, from_glsl, module, spirv_of};

/// `preamble` holds modes and decorations, and `code` defines `%y`, which is the output.
fn with(preamble: &str, declarations: &str, code: &str) -> Result<Shader, Diagnostic> {
    let text = module(declarations, &format!("{code} OpStore %out %y OpReturn"));
    from_assembly(&text.replacen("OpDecorate", &format!("{preamble}\nOpDecorate"), 1))
}

fn ops(shader: &Shader) -> impl Iterator<Item = Op> {
    shader.body.values().map(|value| shader.body[value].op)
}

fn load_flags(shader: &Shader) -> Vec<AccessFlags> {
    ops(shader).filter_map(|op| if let Op::Load(access) = op { Some(access.flags) } else { None }).collect()
}

#[test]
fn code_is_exact_unless_its_fast_math_mask_allows_everything() {
    let subtracts = |preamble, declarations| {
        let declarations = format!("%all = OpConstant %u32 0x7000f %some = OpConstant %u32 0x7000d {declarations}");
        let code = "%f = OpBitcast %f32 %x %zero = OpFSub %f32 %f %f %y = OpBitcast %u32 %zero";
        with(preamble, &declarations, code).unwrap().body.to_string().contains("FAdd")
    };
    assert!(subtracts("OpDecorate %zero FPFastMathMode None", ""));
    assert!(!subtracts("OpDecorate %zero FPFastMathMode !0x7000f", ""));
    assert!(subtracts("OpExecutionModeId %main FPFastMathDefault %f32 %some", ""));
    assert!(!subtracts("OpExecutionModeId %main FPFastMathDefault %f32 %all", ""));
    assert!(subtracts("OpExecutionModeId %main FPFastMathDefault %f64 %all", "%f64 = OpTypeFloat 64"));
}

#[test]
fn folded_results_are_flushed_on_request() {
    let result = |preamble, operation| {
        let code = format!("%f = {operation} %y = OpBitcast %u32 %f");
        constant_outputs(&with(preamble, "%tiny = OpConstant %f32 0x1p-140", &code).unwrap())[0]
    };
    let flush = "OpExecutionMode %main DenormFlushToZero 32";
    assert_eq!(result("", "OpFAdd %f32 %tiny %tiny"), 0x400);
    assert_eq!(result(flush, "OpFAdd %f32 %tiny %tiny"), 0);
    assert_eq!(result(flush, "OpFNegate %f32 %tiny"), 0x8000_0000);
    assert_eq!(result(flush, "OpCopyObject %f32 %tiny"), 0x200);
}

#[test]
fn a_double_is_rounded_to_a_half_once_on_request() {
    let code = |from| format!("%h = OpFConvert %f16 %{from} %f = OpFConvert %f32 %h %y = OpBitcast %u32 %f");
    let declarations = "%f16 = OpTypeFloat 16 %f64 = OpTypeFloat 64
        %above = OpConstant %f64 0x1.0020000001p+0 %below = OpConstant %f64 0x1.005fffffffp+0";
    for preamble in ["OpExecutionMode %main RoundingModeRTE 16", "OpDecorate %h FPRoundingMode RTE"] {
        for from in ["above", "below"] {
            let shader = with(preamble, declarations, &code(from)).unwrap();
            assert_eq!(constant_outputs(&shader), [(1.0f32 + 1.0 / 1024.0).to_bits()], "{from}");
        }
        let unknown = format!("%d = OpConvertUToF %f64 %x {}", code("d"));
        assert!(with(preamble, declarations, &unknown).unwrap().body.to_string().contains("FLessOrGreater"));
    }
}

#[test]
fn exact_code_keeps_infinities_nans_and_zeros_apart() {
    let import = "%glsl = OpExtInstImport \"GLSL.std.450\"";
    let declarations = "%inf = OpConstant %f32 -0x1p+128 %pair = OpTypeStruct %f32 %f32 %zero = OpConstant %f32 0";
    let code = "%parts = OpExtInst %pair %glsl ModfStruct %inf %f = OpCompositeExtract %f32 %parts 0
        %y = OpBitcast %u32 %f";
    let shader = with(&format!("{import} OpExecutionMode %main SignedZeroInfNanPreserve 32"), declarations, code);
    assert_eq!(constant_outputs(&shader.unwrap()), [0x8000_0000]);

    // The root of a negative number is a NaN, in whose place `NMax` gives that number.
    let code =
        "%f = OpBitcast %f32 %x %root = OpExtInst %f32 %glsl Sqrt %f %either = OpExtInst %f32 %glsl NMax %root %f
        %is_negative = OpFOrdLessThan %bool %either %zero %y = OpSelect %u32 %is_negative %c1 %c7";
    assert!(with(import, declarations, code).unwrap().body.to_string().contains("FLt"));
}

const BUFFERS: &str = "%block = OpTypeStruct %u32 %to_block = OpTypePointer StorageBuffer %block
    %to_u32 = OpTypePointer StorageBuffer %u32
    %a = OpVariable %to_block StorageBuffer %b = OpVariable %to_block StorageBuffer";
const MEMBERS: &str = "%from = OpAccessChain %to_u32 %a %c0 %to = OpAccessChain %to_u32 %b %c0";

#[test]
fn a_copy_takes_the_operands_of_its_source_from_the_second_mask() {
    let flags = |operands| {
        let code = format!("{MEMBERS} OpCopyMemory %to %from {operands} %y = OpCopyObject %u32 %x");
        load_flags(&with("", BUFFERS, &code).unwrap())
    };
    let volatile = AccessFlags::VOLATILE | AccessFlags::COHERENT;
    assert_eq!(flags("Volatile"), [volatile]);
    assert_eq!(flags("Aligned 4 Volatile"), [volatile]);
    assert_eq!(flags("Volatile None"), [AccessFlags::empty()]);
}

#[test]
fn read_only_storage_can_change_through_an_alias() {
    let code = format!(
        "{MEMBERS} %old = OpLoad %u32 %from OpStore %to %x %new = OpLoad %u32 %from %y = OpIAdd %u32 %old %new"
    );
    let loads = |more| {
        let preamble = format!("OpDecorate %a NonWritable OpDecorate %b Binding 1 {more}");
        load_flags(&with(&preamble, BUFFERS, &code).unwrap()).len()
    };
    assert_eq!((loads(""), loads("OpDecorate %a Aliased OpDecorate %b Aliased")), (1, 2));
}

#[test]
fn a_shared_variable_and_a_parameter_can_be_volatile() {
    let loads = |preamble| {
        let text = format!(
            "OpEntryPoint GLCompute %main \"main\" {preamble}
            %void = OpTypeVoid %u32 = OpTypeInt 32 0 %pointer = OpTypePointer Workgroup %u32
            %proc = OpTypeFunction %void %reader = OpTypeFunction %void %pointer %v = OpVariable %pointer Workgroup
            %main = OpFunction %void None %proc %1 = OpLabel %2 = OpFunctionCall %void %read %v OpReturn OpFunctionEnd
            %read = OpFunction %void None %reader %p = OpFunctionParameter %pointer
            %3 = OpLabel %4 = OpLoad %u32 %p %5 = OpLoad %u32 %p OpReturn OpFunctionEnd"
        );
        load_flags(&from_assembly(&text).unwrap()).len()
    };
    assert_eq!(["", "OpDecorate %v Volatile", "OpDecorate %p Volatile"].map(loads), [0, 2, 2]);
}

#[test]
fn a_loop_that_waits_on_coherent_memory_stays() {
    let has_loop = |qualifier| {
        let code = format!(
            "layout(binding = 0) {qualifier} buffer B {{ uint flag, a, b; }};
            void main() {{ while (flag == 0); memoryBarrier(); b = a; }}"
        );
        ops(&from_glsl(Stage::Compute, &code)).any(|op| matches!(op, Op::Loop { .. }))
    };
    assert!(has_loop("coherent") && !has_loop(""));
}

#[test]
fn a_load_through_an_address_stays_behind_the_discard_that_guards_it() {
    let code = "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Ref { float step; }; layout(push_constant) uniform P { Ref ref; bool is_null; };
        layout(location = 0) out float o;
        void main() { o = 0; do { if (is_null) discard; o += ref.step; } while (o < gl_FragCoord.x); }";
    let shader = from_glsl(Stage::Fragment, code);
    let text = move_code(&shader.body).to_string();
    assert!(text.find("Demote").unwrap() < text.find("Global").unwrap(), "{text}");
}

#[test]
fn a_narrow_texel_is_extended_as_its_operand_says() {
    let declarations = "%u16 = OpTypeInt 16 0 %texel = OpConstant %u16 0xfffe
        %image = OpTypeImage %u32 1D 0 0 0 2 R32i %to_image = OpTypePointer UniformConstant %image
        %v = OpVariable %to_image UniformConstant";
    for (operand, stored) in [("SignExtend", 0xffff_fffe), ("ZeroExtend", 0xfffe)] {
        let code = format!("%i = OpLoad %image %v OpImageWrite %i %x %texel {operand} %y = OpCopyObject %u32 %x");
        let body = with("", declarations, &code).unwrap().body;
        let store = body.values().find(|&value| matches!(body[value].op, Op::Image(_))).unwrap();
        assert_eq!(body.constant(body.args(store)[1]), Some(stored));
    }
}

#[test]
fn with_multiview_an_input_attachment_is_read_at_the_views_layer() {
    let code =
        "layout(input_attachment_index = 0, binding = 0) uniform subpassInput s; layout(location = 0) out vec4 o;
        void main() { o = subpassLoad(s); }";
    for multiview in [false, true] {
        let pipeline = (&PipelineState { multiview: Some(multiview), ..Default::default() }).into();
        let shader = translate(&spirv_of(Stage::Fragment, code), &Options { pipeline, ..Default::default() }).unwrap();
        assert_eq!(ops(&shader).any(|op| matches!(op, Op::Image(it) if it.arrayed && it.has(Slot::Layer))), multiview);
        assert_eq!(ops(&shader).any(|op| op == Op::BuiltIn(BuiltIn::ViewIndex)), multiview);
    }
}

#[test]
fn fragment_modes_are_honoured() {
    let declarations = "%v4 = OpTypeVector %f32 4 %to_v4 = OpTypePointer Input %v4 %at = OpVariable %to_v4 Input";
    let code = "%v = OpLoad %v4 %at %f = OpCompositeExtract %f32 %v 0 %y = OpBitcast %u32 %f";
    let under = |modes: &[&str]| {
        let modes: String = modes.iter().map(|mode| format!("OpExecutionMode %main {mode} ")).collect();
        with(&format!("%at {modes} OpDecorate %at BuiltIn FragCoord"), declarations, code).unwrap()
    };
    assert!(under(&["EarlyAndLateFragmentTestsAMD"]).fragment_tests.are_early);
    assert!(!under(&["EarlyAndLateFragmentTestsAMD", "DepthReplacing"]).fragment_tests.are_early);
    assert!(under(&["RequireFullQuadsKHR"]).subgroups_include_helpers);
    assert!(under(&["OriginLowerLeft"]).assumptions[0].contains("upper left"));
    let shifts = |modes| under(modes).body.to_string().contains("FAdd");
    assert!(shifts(&["PixelCenterInteger"]) && !shifts(&[]));
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    for (preamble, declarations, named) in [
        ("OpExecutionMode %main !123456", "", "unknown execution mode"),
        ("OpDecorate %out ViewportRelativeNV", "", "ViewportRelativeNV"),
        ("OpDecorate %out Component 4", "", "component 4"),
        ("%v", "%v = OpVariable %in_u32 Input %c1", "cannot have an initialiser"),
    ] {
        let error = with(preamble, declarations, "%y = OpCopyObject %u32 %x").unwrap_err();
        assert!(error.message.contains(named) && error.line.is_some(), "{error:?}");
    }
}

#[test]
fn a_misaligned_layout_is_refused() {
    let declarations =
        "%list = OpTypeRuntimeArray %u32 %block = OpTypeStruct %list %to_u32 = OpTypePointer Uniform %u32
        %to_block = OpTypePointer Uniform %block %v = OpVariable %to_block Uniform";
    let verdict = |(offset, stride): (u32, u32)| {
        let preamble = format!("OpMemberDecorate %block 0 Offset {offset} OpDecorate %list ArrayStride {stride}");
        let shader = with(&preamble, declarations, "%p = OpAccessChain %to_u32 %v %c0 %x %y = OpLoad %u32 %p");
        shader.map(drop).map_err(|error| error.message.contains("not a multiple of 4"))
    };
    assert_eq!([(4, 12), (2, 4), (u32::MAX, 4), (0, 6)].map(verdict), [Ok(()), Err(true), Err(true), Err(true)]);
}

#[test]
fn a_gather_takes_no_least_level() {
    let declarations = "%v2 = OpTypeVector %f32 2 %v4 = OpTypeVector %u32 4 %at = OpConstantNull %v2
        %level = OpConstant %f32 1 %image = OpTypeImage %u32 2D 0 0 0 1 Unknown %both = OpTypeSampledImage %image
        %to_both = OpTypePointer UniformConstant %both %v = OpVariable %to_both UniformConstant";
    let code = "%s = OpLoad %both %v %y = OpImageGather %v4 %s %at %c0 MinLod %level";
    assert_eq!(with("", declarations, code).unwrap_err().message, "image operand 0x80 does not belong here");
}

#[test]
fn an_array_behind_an_address_reaches_past_4_gib() {
    let high_half = |mode: &str, index: &str| {
        let declarations = "%u64 = OpTypeInt 64 0 %start = OpConstant %u64 0x100000000 %c32 = OpConstant %u32 32
            %far = OpConstant %u32 0x70000000 %list = OpTypeRuntimeArray %u32 %block = OpTypeStruct %list
            %to_block = OpTypePointer PhysicalStorageBuffer %block %to_u32 = OpTypePointer PhysicalStorageBuffer %u32";
        let code = format!(
            "%i = {index} %b = OpConvertUToPtr %to_block %start %p = OpAccessChain %to_u32 %b %c0 %i
            %address = OpConvertPtrToU %u64 %p %high = OpShiftRightLogical %u64 %address %c32 %y = OpUConvert %u32 %high"
        );
        constant_outputs(&with(&format!("{mode} OpDecorate %list ArrayStride 16"), declarations, &code).unwrap())[0]
    };
    for mode in ["", "OpExecutionMode %main Shader64BitIndexingEXT"] {
        let indices = ["OpCopyObject %u32 %c7", "OpCopyObject %u32 %far", "OpSNegate %u32 %c1"];
        assert_eq!(indices.map(|index| high_half(mode, index)), [1, 8, 0]);
    }
}

#[test]
fn an_atomic_takes_a_copy_of_a_texel_pointer_with_its_decoration() {
    let declarations = "%image = OpTypeImage %u32 1D 0 0 0 2 R32ui %images = OpTypeArray %image %c7
        %to_images = OpTypePointer UniformConstant %images %to_image = OpTypePointer UniformConstant %image
        %to_texel = OpTypePointer Image %u32 %v = OpVariable %to_images UniformConstant";
    let code = "%i = OpAccessChain %to_image %v %x %p = OpImageTexelPointer %to_texel %i %c1 %c0
        %q = OpCopyObject %to_texel %p %r = OpCopyObject %to_texel %q %y = OpAtomicIAdd %u32 %r %c1 %c0 %c7";
    for (preamble, non_uniform) in [("", false), ("OpDecorate %r NonUniform", true)] {
        let shader = with(preamble, declarations, code).unwrap();
        assert!(ops(&shader).any(|op| matches!(op, Op::Image(_))));
        assert!(ops(&shader).any(|op| op == Op::Descriptor { binding: 0, sampler: false, non_uniform }));
    }
}

#[test]
fn an_input_of_the_primitive_is_not_interpolated() {
    let declarations = "%to_f32 = OpTypePointer Input %f32 %v = OpVariable %to_f32 Input";
    let under = |decoration: &str| {
        let preamble = format!("%v OpDecorate %v Location 1 OpDecorate %v {decoration}");
        with(&preamble, declarations, "%f = OpLoad %f32 %v %y = OpBitcast %u32 %f").unwrap().body.to_string()
    };
    assert_eq!(under("PerPrimitiveEXT"), under("Flat"));
    assert_ne!(under("PerPrimitiveEXT"), under("RelaxedPrecision"));
}
