//! Inputs, outputs, bindings, memory layouts, options and source positions.

use expect_test::expect;
use wavescope_ir::{AccessFlags, Alu, Op, Shader};
use wavescope_source::Stage;
use wavescope_spirv::{Options, TextModule, translate};

use crate::{constant_outputs, from_assembly, from_glsl, listing, module, spirv_of};

fn ops(shader: &Shader) -> impl Iterator<Item = Op> {
    shader.body.values().map(|value| shader.body[value].op)
}

#[test]
fn matrices_are_read_as_their_decorations_say() {
    let code = "layout(std140, binding = 0) uniform U { float pad; layout(row_major) mat2x3 rows; mat2x3 columns[2]; };
        layout(location = 0) out vec2 o;
        void main() { o = vec2(rows[1][2], columns[1][1][2]); }";
    let shader = from_glsl(Stage::Fragment, code);
    let offsets: Vec<u32> =
        ops(&shader).filter_map(|op| if let Op::Load(it) = op { Some(it.offset) } else { None }).collect();
    assert_eq!(offsets, [16 + 2 * 16 + 4, 64 + 32 + 16 + 8]);
}

#[test]
fn a_buffer_is_read_only_while_the_shader_writes_none() {
    let is_read_only = |statement: &str| {
        let code = format!(
            "layout(binding = 0) buffer B {{ uint a, b; }}; layout(location = 0) out uint o;
            void main() {{ {statement}; o = a; }}"
        );
        ops(&from_glsl(Stage::Fragment, &code))
            .any(|op| matches!(op, Op::Load(it) if it.flags == AccessFlags::READ_ONLY))
    };
    assert_eq!(["uint c = 1", "b = 1", "atomicAdd(b, 1)"].map(is_read_only), [true, false, false]);
}

#[test]
fn only_what_was_stored_is_output_and_wide_values_take_two_components() {
    let code = "layout(location = 1) in dvec3 wide; layout(location = 2) out dvec3 o; layout(location = 0) out vec4 c;
        out float gl_ClipDistance[3]; out float gl_CullDistance[2];
        void main() { o.z = wide.z; c.y = 1; gl_ClipDistance[0] = 2; gl_CullDistance[1] = 3; }";
    expect![[r#"
        %0: B32 = Attribute { location: 2, component: 0 }
        %1: B32 = Attribute { location: 2, component: 1 }
        Output { output: Distances(0), component: 0 } 0x40000000
        Output { output: Distances(1), component: 0 } 0x40400000
        Output { output: Location(0), component: 1 } 0x3f800000
        Output { output: Location(3), component: 0 } %0
        Output { output: Location(3), component: 1 } %1
    "#]]
    .assert_eq(&listing(&from_glsl(Stage::Vertex, code).body));
}

#[test]
fn every_binding_is_listed_once() {
    let code = "layout(binding = 3) uniform texture2D image; layout(binding = 3) uniform sampler its_sampler;
        layout(set = 1, binding = 0) uniform samplerBuffer texels[6]; layout(location = 0) out vec4 o;
        void main() { o = texture(sampler2D(image, its_sampler), vec2(0)) + texelFetch(texels[5], 0); }";
    expect![[r#"
        ; fragment shader
        ; binding 0: 0.3 CombinedImageSampler[1]
        ; binding 1: 1.0 TexelBuffer[6]
        %0: Tuple = Descriptor { binding: 0, sampler: false, non_uniform: false } 0
        %1: Tuple = Descriptor { binding: 0, sampler: true, non_uniform: false } 0
        %2: Tuple = ImageSample Two slots=0x60003 %0, %1, 0, 0
        %3: B32 = Extract(0) %2
        %4: B32 = Extract(1) %2
        %5: B32 = Extract(2) %2
        %6: B32 = Extract(3) %2
        %7: Tuple = Descriptor { binding: 1, sampler: false, non_uniform: false } 5
        %8: Tuple = ImageLoad Buffer slots=0x20001 %7, 0
        %9: B32 = Extract(0) %8
        %10: B32 = Extract(1) %8
        %11: B32 = Extract(2) %8
        %12: B32 = Extract(3) %8
        %13: B32 = FAdd %3, %9
        %14: B32 = FAdd %4, %10
        %15: B32 = FAdd %5, %11
        %16: B32 = FAdd %6, %12
        Output { output: Location(0), component: 0 } %13
        Output { output: Location(0), component: 1 } %14
        Output { output: Location(0), component: 2 } %15
        Output { output: Location(0), component: 3 } %16
    "#]]
    .assert_eq(&listing(&from_glsl(Stage::Fragment, code)));
}

#[test]
fn only_an_array_with_a_run_time_index_is_local_memory() {
    let code = "layout(location = 0) flat in int i; layout(location = 0) out float o;
        void main() { float fixed_[2]; vec3 moving[5]; fixed_[1] = 2; moving[i].y = 3; o = fixed_[1] + moving[2].y; }";
    assert_eq!(from_glsl(Stage::Fragment, code).locals, [60]);
}

#[test]
fn what_feeds_an_invariant_output_is_exact() {
    let code = "invariant gl_Position; layout(location = 0) in vec2 v; layout(location = 0) out float other;
        void square(inout float x) { x *= x; }
        void main() { float x = v.x; square(x); gl_Position = vec4(x); other = v.x + v.y; }";
    let body = from_glsl(Stage::Vertex, code).body;
    let is_exact = |alu| body.values().find(|&value| body[value].op == Op::Alu(alu)).map(|value| body[value].exact);
    assert_eq!([Alu::FMul, Alu::FAdd].map(is_exact), [Some(true), Some(false)]);
}

#[test]
fn specialisation_reaches_constant_expressions() {
    let code = "layout(constant_id = 4) const int n = 1; layout(constant_id = 5) const float f = 1;
        const int twice = 2 * n; layout(location = 0) out ivec2 o; void main() { o = ivec2(twice, f); }";
    let specialised = |values: [&str; 2]| {
        let spirv = spirv_of(Stage::Fragment, code);
        let constants = wavescope_spirv::outline(&spirv).constants;
        let bits = constants.iter().zip(values).map(|(constant, text)| wavescope_spirv::constant_value(constant, text));
        let specialisation =
            (4..).zip(bits).map(|(id, bits)| bits.map(|(_, bits)| (id, bits))).collect::<Result<_, _>>()?;
        translate(&spirv, &Options { specialisation, ..Options::default() })
    };
    assert_eq!(constant_outputs(&specialised(["0x10", "9"]).unwrap()), [32, 9]);
    assert!(specialised(["1.5", "9"]).unwrap_err().message.contains("constant 4 cannot hold the float 1.5"));
}

#[test]
fn an_entry_point_is_chosen_by_name_or_stage() {
    let second = "OpEntryPoint Vertex %main \"second\" %in %out\nOpDecorate %in";
    let text = TextModule::read("a", &module("", "OpReturn").replace("OpDecorate %in", second)).unwrap();
    let stage = |entry_point: Option<&str>, stage| {
        let options = Options { entry_point: entry_point.map(Into::into), stage, ..Options::default() };
        text.translate(&options).map(|shader| shader.stage).map_err(|error| error.message)
    };
    assert_eq!(stage(None, None), Ok(Stage::Fragment));
    assert_eq!(stage(Some("second"), None), Ok(Stage::Vertex));
    assert_eq!(stage(None, Some(Stage::Vertex)), Ok(Stage::Vertex));
    expect!["the module has no entry point named `third`; it has `main` (Fragment), `second` (Vertex)"]
        .assert_eq(&stage(Some("third"), None).unwrap_err());
}

#[test]
fn an_output_has_the_line_of_its_store() {
    let place = |declarations: &str, marker: &str| {
        let shader = from_assembly(&module(declarations, &format!("{marker} OpStore %out %x\nOpReturn"))).unwrap();
        let error = shader.error(shader.body[shader.body.values().next_back().unwrap()].origin, "");
        (error.file.unwrap(), error.line.unwrap())
    };
    let path = "%path = OpString \"a.hlsl\"";
    let debug = format!(
        "{path} %debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.102\"
        %source = OpExtInst %void %debug DebugSource %path %path %c0 %gone = OpUndef %out_u32"
    );
    assert_eq!(place("", ""), ("a.spvasm".into(), 24));
    assert_eq!(place(path, "OpLine %path 9 0"), ("a.hlsl".into(), 9));
    assert_eq!(place(&debug, "%_ = OpExtInst %void %debug DebugLine %source %c7 %c7 %c0 %c0"), ("a.hlsl".into(), 7));
}

#[test]
fn an_access_that_is_not_private_is_coherent() {
    let declarations = "OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        %block = OpTypeStruct %u32
        %to_block = OpTypePointer StorageBuffer %block
        %to_word = OpTypePointer StorageBuffer %u32
        %buffer = OpVariable %to_block StorageBuffer";
    let is_coherent = |operands: &str| {
        let code = format!("%word = OpAccessChain %to_word %buffer %c0\nOpStore %word %x {operands}\nOpReturn");
        let body = from_assembly(&module(declarations, &code)).unwrap().body;
        body.values().any(|value| matches!(body[value].op, Op::Store(access) if access.flags == AccessFlags::COHERENT))
    };
    assert_eq!((is_coherent(""), is_coherent("NonPrivatePointer")), (false, true));
}
