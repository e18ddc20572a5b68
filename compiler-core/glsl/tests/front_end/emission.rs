//! The shape of the SPIR-V.

use expect_test::expect;
use spirv::{Decoration, MemoryAccess, Op};

use crate::module::Module;
use crate::{SHADERS, compile, compile_with, messages, spirv};

#[test]
fn the_sample_shaders_compile_without_a_message() {
    for (name, text) in SHADERS {
        let output = compile(name, text);
        assert_eq!(messages(&output), "");
        assert!(output.spirv.is_some());
    }
}

#[test]
fn locals_written_once_and_unused_functions_cost_nothing() {
    let module = Module::compile(
        "a.frag",
        "in vec2 uv; out vec4 color;
         float unused(float x) { return sin(x); }
         void main() { vec2 p = uv * 2.0; float d = dot(p, p); color = vec4(p, d, sqrt(4.0)); }",
    );
    expect!["Function Label Load VectorTimesScalar Dot CompositeConstruct Store Return FunctionEnd"]
        .assert_eq(&module.code());
}

#[test]
fn only_harmless_operands_lose_their_short_circuit() {
    let branches = |condition: &str| {
        let text = format!("buffer B {{ int n, r[]; }}; void main() {{ int i = n; r[0] = int({condition}); }}");
        Module::compile("a.comp", &text).all(Op::BranchConditional).count()
    };
    assert_eq!(branches("i > 0 && i < 4"), 0);
    for guarded in ["i > 0 && r[i] > 0", "i == 0 || 8 / i > 0", "i > 0 && i++ > 1", "i > 0 ? r[i] : 0"] {
        assert_eq!(branches(guarded), 1, "{guarded}");
    }
}

#[test]
fn built_in_functions_fold() {
    let module = Module::read(&spirv(compile_with("a.comp", SHADERS[1].1, &[("FOLDED", "")], &[])));
    assert_eq!(module.all(Op::ExtInst).count(), 1, "only the `floor` in `put` is left");
}

#[test]
fn blocks_follow_their_packing() {
    let offsets = |packing: &str| {
        let text = format!(
            "struct S {{ float x; }};
             layout({packing}) buffer B {{ float a; vec3 b; float c[2]; mat2 d; S e; bool f; double g; }};
             void main() {{ a = 1.0; }}"
        );
        Module::compile("a.comp", &text).offsets("B")
    };
    assert_eq!(offsets("std140"), [0, 16, 32, 64, 96, 112, 120]);
    assert_eq!(offsets("std430"), [0, 16, 28, 40, 56, 60, 64]);
    assert_eq!(offsets("scalar"), [0, 4, 16, 24, 40, 44, 48]);
}

#[test]
fn missing_locations_and_bindings_avoid_the_given_ones() {
    let module = Module::compile(
        "a.vert",
        "in mat2 a; layout(location = 2) in vec4 b; in dvec4 c; in float d;
         uniform sampler2D unused, first; layout(binding = 1) uniform sampler2D given; uniform sampler2D second;
         void main() {
             gl_Position = b * d + vec4(c) + texture(second, a[0]) + texture(first, a[1]) + texture(given, a[1]);
         }",
    );
    assert_eq!(["a", "b", "c", "d"].map(|name| module.decoration(name, Decoration::Location)), [0, 2, 3, 5].map(Some));
    assert_eq!(
        ["first", "given", "second"].map(|name| module.decoration(name, Decoration::Binding)),
        [0, 1, 2].map(Some)
    );
}

#[test]
fn precise_reaches_back_through_variables_and_calls() {
    let module = Module::compile(
        "a.vert",
        "in float x; out float loose; precise out float exact; invariant gl_Position;
         void square(float a, out float result) { result = a * a; }
         void main() { float t = x * x, s; square(t, s); exact = s + x; loose = x * x + x; gl_Position = vec4(x); }",
    );
    assert_eq!(module.count_decorations(Decoration::NoContraction), 3);
    assert_eq!(module.count_decorations(Decoration::Invariant), 1);
}

#[test]
fn positions_follow_includes_and_line_directives() {
    let text =
        "#include \"h\"\nin float x; out float y;\nvoid main() {\n y = f(x)\n  * x;\n#line 40 \"gen\"\n y *= x; }";
    let module =
        Module::read(&spirv(compile_with("a.frag", text, &[], &[("h", "\nfloat f(float a) { return a * a; }")])));
    assert_eq!(module.lines_of(Op::FMul), [("a.frag".into(), 5), ("gen".into(), 40), ("h".into(), 2)]);
}

#[test]
fn a_specialised_length_stays_a_specialisation_constant() {
    let module = Module::compile(
        "a.comp",
        "layout(local_size_x_id = 3) in; shared int tile[gl_WorkGroupSize.x * 2]; void main() { tile[5] = 1; }",
    );
    assert!(module.all(Op::SpecConstantOp).any(|operands| operands[2] == Op::IMul as u32));
    assert_eq!(module.all(Op::ExecutionModeId).count(), 1);
}

#[test]
fn discard_leaves_a_helper_invocation() {
    let code = |statement: &str| Module::compile("a.frag", &format!("void main() {{ {statement}; }}")).code();
    assert_eq!(code("discard"), "Function Label DemoteToHelperInvocation Return FunctionEnd");
    assert_eq!(code("terminateInvocation"), "Function Label TerminateInvocation FunctionEnd");
}

#[test]
fn a_reference_gives_each_access_its_alignment_and_volatility() {
    let module = Module::compile(
        "a.comp",
        "layout(buffer_reference) buffer R { int a, b; };
         void main() { R plain = R(16ul); volatile R shaky = plain; plain.a = 1; shaky.b = 2; }",
    );
    let (aligned, volatile) = (MemoryAccess::ALIGNED.bits(), MemoryAccess::VOLATILE.bits());
    assert!(module.all(Op::Store).map(|operands| &operands[2..]).eq([[aligned, 16], [aligned | volatile, 4]]));
}
