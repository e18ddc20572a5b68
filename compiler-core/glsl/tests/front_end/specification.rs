//! Corners of the GLSL 4.60 specification and of its extensions, each with the result that the text gives.

use spirv::{Decoration, Op};

use crate::module::Module;
use crate::preprocessor::value;
use crate::{compile, messages};

#[test]
fn the_scalar_layout_pads_between_elements_but_not_after_them() {
    let module = Module::compile(
        "a.comp",
        "struct S { double d; float f; };
         layout(scalar) buffer B { S s; float a; S t[2]; float b; }; void main() { a = 1.0; }",
    );
    assert_eq!(module.offsets("B"), [0, 12, 16, 44]);
}

#[test]
fn transform_feedback_pads_a_struct() {
    let module = Module::compile(
        "a.vert",
        "struct S { double d; float f; }; layout(xfb_offset = 0) out B { S s; float a; }; void main() {}",
    );
    assert_eq!(module.offsets("B"), [0, 16]);
}

#[test]
fn push_constants_take_the_default_matrix_order_but_not_the_default_packing() {
    let module = Module::compile(
        "a.comp",
        "layout(row_major, std140) uniform; layout(push_constant) uniform P { mat2x3 m; float z; };
         shared float a; void main() { a = z; }",
    );
    assert_eq!(module.offsets("P"), [0, 24]);
}

#[test]
fn a_promotion_beats_a_conversion() {
    let cases = [("int16_t(1)", "int", "uint16_t"), ("uint8_t(1)", "int", "int16_t"), ("1.0hf", "double", "float")];
    for (argument, better, worse) in cases {
        let text = format!(
            "int f({better} x) {{ return 1; }} void f({worse} x) {{}} void main() {{ int i = f({argument}); }}"
        );
        assert_eq!(messages(&compile("a.comp", &text)), "");
    }
}

#[test]
fn an_exact_built_in_beats_overloads_that_need_conversions() {
    let module = Module::compile(
        "a.frag",
        "uniform sampler2D s; out vec4 color;
         vec4 texelFetch(sampler2D t, vec2 p, int level) { return texelFetch(t, ivec2(p), level); }
         float max(float a, int b) { return a; } float max(int a, float b) { return b; }
         void main() { color = texelFetch(s, vec2(1), max(1, 2)); }",
    );
    assert_eq!((module.all(Op::ImageFetch).count(), module.all(Op::FunctionCall).count()), (1, 1));
}

#[test]
fn a_constant_nan_keeps_its_bits() {
    for bits in [0xff80_0001u32, 0x7fc0_0000, 0x7fbf_ffff] {
        assert_eq!(value("", &format!("floatBitsToInt(uintBitsToFloat({bits}u))")), bits);
    }
    assert_eq!(value("", "float16BitsToUint16(uint16BitsToFloat16(0xfc01us))"), 0xfc01);
    assert_eq!(value("", "int(packHalf2x16(vec2(uintBitsToFloat(0x7f800001u), 0)))"), 0x7e00);
}

#[test]
fn the_address_of_a_reference_may_be_constant() {
    let prelude = "layout(buffer_reference) buffer R { int x; }; const uint64_t A = uint64_t(true ? R(32ul) : R(0ul));";
    assert_eq!(value(prelude, "int(A)"), 32);
}

#[test]
fn the_preprocessor_numbers_lines_and_sources() {
    assert_eq!(value("#line 7 3", "__LINE__ * 10 + __FILE__"), 73);
    assert_eq!(value("#line 0\n", "__LINE__"), 1);
    assert_eq!(value("#define A \\\r5\r", "A"), 5);
    assert_eq!(value("#define M(x) x\nconst int defined = 3;", "M(defined)"), 3);
    assert_eq!(value("#version 450\n#undef VULKAN\nconst int VULKAN = 4;", "VULKAN"), 4);
}

#[test]
fn a_block_may_be_marked_non_uniform() {
    let text = "buffer B { int a; } b[]; shared int s; void main() { s = nonuniformEXT(b[s]).a; }";
    assert_eq!(Module::compile("a.comp", text).count_decorations(Decoration::NonUniform), 2);
}

#[test]
fn a_built_in_constant_may_be_specialised() {
    let text = "layout(constant_id = 3) gl_MaxImageUnits; shared int s; void main() { s = gl_MaxImageUnits; }";
    assert_eq!(Module::compile("a.comp", text).decoration("gl_MaxImageUnits", Decoration::SpecId), Some(3));
}

#[test]
fn a_default_may_come_from_another_specialisation_constant() {
    let module = Module::compile(
        "a.comp",
        "layout(constant_id = 0) const int a = 1; layout(constant_id = 1) const int b = a + 1;
         shared int s; void main() { s = b; }",
    );
    assert!(module.all(Op::SpecConstant).map(|operands| operands[2]).eq([2]));
}

#[test]
fn a_prototype_in_its_own_body_leaves_the_parameters_alone() {
    let text = "shared int s; int f(int a) { int f(int); return -a; } void main() { s = f(s); }";
    let module = Module::compile("a.comp", text);
    let parameter = module.all(Op::FunctionParameter).next().unwrap()[1];
    assert!(module.all(Op::SNegate).map(|operands| operands[2]).eq([parameter]));
}

#[test]
fn what_has_no_value_is_not_loaded() {
    let text = "buffer B { int n, r[]; } b; void main() { b; b.r; b.n = (b.r, 1); }";
    assert_eq!(Module::compile("a.comp", text).all(Op::Load).count(), 0);
}

#[test]
fn these_are_valid() {
    let cases = [
        ("a.frag", "layout(location = 8) flat in dvec3 h; layout(location = 9, component = 2) flat in double i;"),
        ("a.frag", "#version 450\nuniform sampler2D sampler;"),
        ("a.comp", "void f(out in int a) { a++; }"),
        ("a.vert", "#version 100\nvoid f(int k) { int k = 1; }"),
        (
            "a.comp",
            "layout(buffer_reference) buffer R { int a; }; void f(writeonly R r, readonly R q) { q = r; r.a = 1; }",
        ),
        ("a.comp", "#extension GL_NV_compute_shader_derivatives : enable\nfloat f(float x) { return dFdx(x); }"),
        ("a.vert", "float f() { return gl_Point.size * gl_TextureMatrixInverse[1][0].x * gl_MaxImageSamples; }"),
    ];
    for (name, text) in cases {
        assert_eq!(messages(&compile(name, &format!("{text}\nvoid main() {{}}"))), "");
    }
}

#[test]
fn these_are_not() {
    let cases = [
        ("in B { layout(location = 1) vec4 a; } x[2];", "only the block can have a location"),
        ("layout(buffer_reference) buffer R { int a[]; }; int f(R r) { return r.a.length(); }", "is not known"),
        ("void f() { nonuniformEXT(f()); }", "needs a value"),
        ("layout(component = 1) in float a;", "needs a `location`"),
        ("layout(location = 8) flat in dvec3 h; layout(location = 9) flat in double i;", "already in use"),
        ("buffer B { int a; }; buffer B { int b; };", "already such a block"),
        ("layout(r32f) coherent uniform image2D i; void f(image2D a) { f(i); }", "must be `coherent`"),
        ("layout(buffer_reference) buffer R { int a; }; void f(R r) { int(r.a) = 1; }", "not a variable"),
        ("layout(buffer_reference) buffer R; void f(R r) { r++; }", "has no size"),
    ];
    for (text, expected) in cases {
        let messages = messages(&compile("a.frag", &format!("{text}\nvoid main() {{}}")));
        assert!(messages.contains(expected), "{text}: {messages}");
    }
}
