//! Bad modules get a diagnostic, and whatever is accepted is well formed.

use std::fmt::Write;

use expect_test::expect;
use wavescope_ir::{optimise, validate};
use wavescope_source::Stage;
use wavescope_spirv::{Options, TextModule, disassemble, translate, words_from_bytes};

use crate::{from_assembly, module, spirv_of};

fn refusal(declarations: &str, code: &str) -> String {
    let error = from_assembly(&module(declarations, code)).expect_err(code);
    format!("{}: {}\n", error.line.unwrap(), error.message)
}

#[test]
fn faults_are_named() {
    let huge = "%n = OpConstant %u32 4000000000 %big = OpTypeArray %u32 %n %to_big = OpTypePointer Private %big";
    let messages = [
        refusal("", "%y = OpFAdd %f32 %x %x OpReturn"),
        refusal("", "%y = OpIAdd %f32 %x %x OpReturn"),
        refusal("", "OpStore %out %small OpReturn"),
        refusal("", "OpStore %in %x OpReturn"),
        refusal("", "OpStore %out %later %later = OpNot %u32 %x OpReturn"),
        refusal("", "%x = OpNot %u32 %c1 OpReturn"),
        refusal("", "%y = OpFunctionCall %void %main OpReturn"),
        refusal("", "OpBranch %again %again = OpLabel OpBranch %again"),
        refusal(
            "",
            "OpBranch %a %a = OpLabel OpBranchConditional %small %b %c %c = OpLabel OpReturn \
             %b = OpLabel OpLoopMerge %c %a None OpBranch %a",
        ),
        refusal("", "OpBranch %c1"),
        refusal("", ""),
        refusal("%query = OpTypeRayQueryKHR", "OpReturn"),
        refusal(&format!("{huge} %v = OpVariable %to_big Private"), "OpReturn"),
    ];
    expect![[r#"
        24: %x is made of I32 where floats are needed
        24: the operands give 1 × I32, which is not type %f32
        24: found type %bool where %u32 is needed
        24: an input is read-only
        24: %later is not defined here
        24: %x is defined twice
        24: %main calls itself
        24: blocks form a cycle that has no OpLoopMerge
        24: blocks form a cycle that has no OpLoopMerge
        24: %c1 is not a block of this function
        25: block %entry does not end in a branch
        19: ray queries are not supported yet
        19: type %big is past the limit of 131072 elements
    "#]]
    .assert_eq(&messages.concat());
}

#[test]
fn a_binary_names_the_word_and_the_source_line() {
    let text = module("%path = OpString \"a.hlsl\"", "OpLine %path 9 2 OpStore %in %x OpReturn");
    let error = translate(&TextModule::read("a", &text).unwrap().words, &Options::default()).unwrap_err();
    assert_eq!((error.file.as_deref(), error.line, error.column), (Some("a.hlsl"), Some(9), Some(2)));
    expect!["an input is read-only (OpStore at word 94)"].assert_eq(&error.message);
}

#[test]
fn nesting_up_to_the_limit_fits_a_browsers_stack() {
    let nested = |depth| {
        let mut code = String::new();
        for level in 0..depth {
            write!(code, "OpSelectionMerge %m{level} None OpBranchConditional %small %t{level} %m{level} ").unwrap();
            writeln!(code, "%t{level} = OpLabel").unwrap();
        }
        (0..depth).rev().for_each(|level| writeln!(code, "OpBranch %m{level} %m{level} = OpLabel").unwrap());
        let translate = move || from_assembly(&module("", &(code + "OpReturn"))).map(|_| ());
        std::thread::Builder::new().stack_size(1 << 20).spawn(translate).unwrap().join().unwrap()
    };
    assert_eq!(nested(255), Ok(()));
    assert!(nested(256).unwrap_err().message.contains("more than 256 deep"));
}

#[test]
fn calls_that_double_at_each_level_are_stopped() {
    let mut code = String::new();
    for level in 0..60 {
        writeln!(code, "%a{level} = OpFunctionCall %void %f{level} %b{level} = OpFunctionCall %void %f{level}")
            .unwrap();
        writeln!(code, "OpReturn OpFunctionEnd %f{level} = OpFunction %void None %proc %l{level} = OpLabel").unwrap();
    }
    assert!(refusal("", &(code + "OpReturn")).contains("too large once its calls are inlined"));
}

fn sample() -> Vec<u32> {
    let code = "layout(binding = 0) uniform sampler2DArrayShadow shadows[4];
        layout(binding = 1, r32ui) uniform uimage2D counts;
        layout(binding = 2) buffer B { mat3 m; int16_t n; double d; float data[]; };
        layout(location = 0) in vec4 v[2]; layout(location = 2) flat in int k; layout(location = 0) out vec4 o;
        float find(inout float list[4], float x) {
            for (int i = 0; i < k; i++) { if (list[i] < 0) continue; if (list[i]++ > x) return x; }
            return x > 1 && data[k] > 2 ? float(d) : fwidth(x);
        }
        void main() {
            float list[4] = float[](1, 2, v[k].x, data.length());
            switch (k) { case 1: o.xyz = inverse(m)[k]; case 2: o[k] += find(list, n); break; default: discard; }
            o.w += texture(shadows[k], interpolateAtSample(v[1], k)) + imageAtomicAdd(counts, ivec2(k), 1);
            data[k << 2] = atan(o.x, o.y);
        }";
    spirv_of(Stage::Fragment, code)
}

#[test]
fn every_truncation_is_refused() {
    let words = sample();
    assert!(translate(&words, &Options::default()).is_ok());
    (0..words.len()).for_each(|length| assert!(translate(&words[..length], &Options::default()).is_err(), "{length}"));
    assert!(words_from_bytes(&[3, 2, 0x23, 7, 0]).unwrap_err().message.contains("cut short"));
}

#[test]
fn damaged_modules_are_refused_or_give_valid_ir() {
    let control = "layout(vertices = 2) out; in dvec2 a[]; out dvec2 b[]; patch out float c[2];
        void main() { b[gl_InvocationID] = a[1]; barrier(); c[gl_InvocationID] = gl_out[1].gl_CullDistance[1]; }";
    let geometry = "layout(lines) in; layout(points, max_vertices = 2) out; in vec2 a[];
        layout(stream = 1, xfb_offset = 0) out B { vec2 b; double c; };
        void main() { for (int i = 0; i < gl_PrimitiveIDIn; i++) { EmitStreamVertex(1); b = a[i]; } }";
    let samples = [sample(), spirv_of(Stage::TessellationControl, control), spirv_of(Stage::Geometry, geometry)];
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for (round, original) in (0..9000).zip(samples.iter().cycle()) {
        let mut words = original.clone();
        let at = rng.usize(..words.len());
        words[at] = match rng.u8(..4) {
            0 => rng.u32(..original[3]),
            1 => words[at] ^ 1 << rng.u8(..32),
            _ => words[at].wrapping_add_signed(rng.i32(-4..=4)),
        };
        if round % 16 == 0
            && let Ok(text) = disassemble(&words)
        {
            assert!(text.starts_with("; SPIR-V"));
        }
        if let Ok(mut shader) = translate(&words, &Options::default()) {
            validate(&shader).unwrap_or_else(|error| panic!("round {round}: {error}"));
            accepted += usize::from(
                round % 4 == 0
                    && optimise(&mut shader, &wavescope_ir::Options { has_f16: true, ..Default::default() }).is_ok(),
            );
        }
    }
    assert!(accepted > 100, "only {accepted} reached the optimiser");
}

#[test]
fn float_controls_are_honoured_or_refused() {
    let code = "%f = OpBitcast %f32 %x %zero = OpFSub %f32 %f %f %y = OpBitcast %u32 %zero OpStore %out %y OpReturn";
    let with = |line: &str| from_assembly(&module("", code).replacen("OpDecorate", &format!("{line}\nOpDecorate"), 1));
    let subtracts = |line| with(line).unwrap().body.to_string().contains("FAdd");
    assert!(!subtracts("") && subtracts("OpExecutionMode %main SignedZeroInfNanPreserve 32"));
    assert!(with("OpExecutionMode %main DenormPreserve 32").unwrap().keeps_denormals);
    for (line, named) in [
        ("OpExecutionMode %main RoundingModeRTZ 32", "RoundingModeRTZ"),
        ("OpExecutionMode %main DenormFlushToZero 64", "64-bit"),
        ("OpDecorate %zero FPRoundingMode RTZ", "FPRoundingMode"),
    ] {
        assert!(with(line).unwrap_err().message.contains(named), "{line}");
    }
}
