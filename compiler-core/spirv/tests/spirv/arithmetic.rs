//! The formulas against Rust's own functions. Arguments pass through variables, so that it is the IR's builder that
//! folds them, and not the GLSL front end.

use wavescope_source::Stage;

use crate::{constant_outputs, from_assembly, from_glsl, module};

fn evaluate(variables: &str, ty: &str, expression: &str) -> Vec<u32> {
    let code = format!("layout(location = 0) out {ty} o; void main() {{ {variables}; o = {ty}({expression}); }}");
    constant_outputs(&from_glsl(Stage::Fragment, &code))
}

#[track_caller]
fn check_floats(variables: &str, expression: &str, right: &[f64], tolerance: f64) {
    let ours = evaluate(variables, ["float", "vec2", "vec3", "vec4"][right.len() - 1], expression);
    for (&bits, &right) in ours.iter().zip(right) {
        let ours = f64::from(f32::from_bits(bits));
        assert!(
            (ours - right).abs() <= tolerance * right.abs().max(1e-3),
            "{variables}: {expression} is {ours}, not {right}"
        );
    }
}

#[test]
fn functions_of_one_float_are_within_vulkans_precision() {
    const UNIT: &[f64] = &[-0.99, -0.6, -0.5, -0.01, 0.0, 0.3, 0.49, 0.75];
    const WIDE: &[f64] = &[-20.0, -2.5, -1.0, -0.25, 0.0, 0.5, 1.0, 3.0, 11.0];
    const POSITIVE: &[f64] = &[1.0, 1.5, 40.0, 1e6];
    type Row = (&'static str, fn(f64) -> f64, &'static [f64], f64);
    let rows: [Row; 17] = [
        ("sin", f64::sin, WIDE, 2e-5),
        ("cos", f64::cos, WIDE, 1e-3),
        ("tan", f64::tan, UNIT, 1e-5),
        ("asin", f64::asin, UNIT, 5e-4),
        ("acos", f64::acos, UNIT, 5e-4),
        ("atan", f64::atan, WIDE, 5e-5),
        ("sinh", f64::sinh, WIDE, 1e-5),
        ("cosh", f64::cosh, WIDE, 1e-5),
        ("tanh", f64::tanh, WIDE, 1e-5),
        ("asinh", f64::asinh, WIDE, 1e-5),
        ("acosh", f64::acosh, POSITIVE, 1e-5),
        ("atanh", f64::atanh, UNIT, 1e-4),
        ("exp", f64::exp, WIDE, 1e-5),
        ("log", f64::ln, POSITIVE, 1e-6),
        ("radians", f64::to_radians, WIDE, 1e-6),
        ("degrees", f64::to_degrees, WIDE, 1e-6),
        ("sign", |x| if x == 0.0 { 0.0 } else { x.signum() }, WIDE, 0.0),
    ];
    for (name, right, arguments, tolerance) in rows {
        for &x in arguments {
            check_floats(&format!("float x = {x:?}"), &format!("{name}(x)"), &[right(x)], tolerance);
        }
    }
}

#[test]
fn atan2_finds_every_quadrant() {
    const POINTS: [f64; 6] = [-1e38, -3.0, -0.5, 0.0, 0.5, 2e38];
    for (y, x) in POINTS.into_iter().flat_map(|y| POINTS.map(|x| (y, x))).filter(|&point| point != (0.0, 0.0)) {
        check_floats(&format!("float y = {y:?}, x = {x:?}"), "atan(y, x)", &[y.atan2(x)], 5e-5);
    }
}

#[test]
fn vector_and_matrix_functions_follow_their_definitions() {
    let variables = "float h = 0.25; vec3 a = vec3(1, 2, 2), b = vec3(0, -3, 4), n = vec3(0, 1, 0);
        mat2x3 wide = mat2x3(a, b); mat3 m = mat3(a, b, 5, 0, 1); mat4 big = mat4(a, 1, b, 2, n, 7, 3, 1, 4, 1)";
    let rows: [(&str, &[f64]); 20] = [
        ("mod(-a, 1.5)", &[0.5, 1.0, 1.0]),
        ("mix(a, b, h)", &[0.75, 0.75, 2.5]),
        ("smoothstep(0.0, 1.0, h), step(h, h), pow(a.y, b.y), ldexp(h, 3)", &[0.15625, 1.0, 0.125, 2.0]),
        ("length(a), distance(a, b), dot(a, b)", &[3.0, 30f64.sqrt(), 2.0]),
        ("normalize(b)", &[0.0, -0.6, 0.8]),
        ("cross(a, b)", &[14.0, -4.0, -3.0]),
        ("reflect(b, n)", &[0.0, 3.0, 4.0]),
        ("faceforward(a, b, n)", &[1.0, 2.0, 2.0]),
        ("refract(b / 5, n, 0.75)", &[0.0, -0.8, 0.6]),
        ("refract(b / 5, n, 2.0)", &[0.0, 0.0, 0.0]),
        ("modf(-5.5 * h, h), h", &[-0.375, -1.0]),
        ("wide * vec2(2, 1)", &[2.0, 1.0, 8.0]),
        ("a * wide", &[9.0, 2.0]),
        ("(m * wide)[1]", &[20.0, 9.0, -8.0]),
        ("transpose(wide)[1], outerProduct(a, b.yz)[1].xy", &[2.0, -3.0, 4.0, 8.0]),
        ("determinant(m), determinant(mat2(m)), determinant(big)", &[67.0, -3.0, -178.0]),
        ("inverse(m) * (m * b.zyy)", &[4.0, -3.0, -3.0]),
        ("inverse(big) * (big * vec4(a, 5))", &[1.0, 2.0, 2.0, 5.0]),
        ("unpackSnorm4x8(packSnorm4x8(vec4(-a.y, h, 0, 1)))", &[-1.0, 32.0 / 127.0, 0.0, 1.0]),
        ("unpackHalf2x16(packHalf2x16(b.yz)), unpackUnorm2x16(packUnorm2x16(b.yz))", &[-3.0, 4.0, 0.0, 1.0]),
    ];
    rows.iter().for_each(|(expression, right)| check_floats(variables, expression, right, 1e-4));
}

#[test]
fn integers_of_every_width_wrap_and_keep_their_signs() {
    let variables = "int i = -7, bits = 32; uint u = 0xf00000f0u, c, d; int8_t b = int8_t(-100); uint16_t s = 65535us;
        int64_t l = -5000000000l";
    let rows: [(&str, &[i32]); 14] = [
        ("i / 2, i % 3, abs(i), sign(i)", &[-3, 2, 7, -1]),
        ("findLSB(u), findMSB(u), findMSB(i), findMSB(i + 7)", &[4, 31, 2, -1]),
        ("bitfieldExtract(i, 0, bits), bitfieldExtract(i, 1, 3), bitfieldExtract(u, 4, 0)", &[-7, -4, 0]),
        ("bitfieldInsert(0, i, 0, bits), bitfieldInsert(0, i, 4, 4)", &[-7, 0x90]),
        ("uaddCarry(u, u, c), c, usubBorrow(1u, u, d), d", &[0xe000_01e0_u32 as i32, 1, 0x0fff_ff11, 1]),
        ("b + b, b >> 2, b / int8_t(7), -b", &[56, -25, -14, 100]),
        ("b < int8_t(1), min(b, int8_t(1)), uint8_t(b), abs(b)", &[1, -100, 156, 100]),
        ("s + s, ~s, s << 4, int16_t(s)", &[65534, 0, 65520, -1]),
        ("l >> 32, l / 1000000l, int64_t(i) >> 40, int16_t(l)", &[-2, -5000, -1, 3584]),
        ("float(b), float16_t(b), double(l) / 1e9lf", &[-100, -100, -5]),
        ("unpack8(u)", &[0xf0, 0, 0, 0xf0]),
        ("unpack16(uint64_t(l))", &[0x0e00, 0xd5fa, 0xfffe, 0xffff]),
        ("unpack32(pack64(u16vec4(1, 2, 3, s)))", &[0x2_0001, 0xffff_0003_u32 as i32]),
        ("ivec3(4, 5, 6)[i + 9], isnan(float(i)), isinf(1.0 / float(i + 7))", &[6, 0, 1]),
    ];
    for (expression, right) in rows {
        let ours = evaluate(variables, &format!("ivec{}", right.len()), expression);
        assert_eq!(ours.into_iter().map(|bits| bits as i32).collect::<Vec<_>>(), right, "{expression}");
    }
}

/// The value of `%y`, which has 32 bits, in exact code. `%glsl` is the extended set.
fn exact_result(declarations: &str, code: &str) -> u32 {
    let declarations = format!("%f16 = OpTypeFloat 16 %f64 = OpTypeFloat 64 %i64 = OpTypeInt 64 1 {declarations}");
    let text = module(&declarations, &format!("{code} %bits = OpBitcast %u32 %y OpStore %out %bits OpReturn"));
    let preamble = r#"%glsl = OpExtInstImport "GLSL.std.450" OpExecutionMode %main SignedZeroInfNanPreserve 32"#;
    constant_outputs(&from_assembly(&text.replacen("OpDecorate", &format!("{preamble} OpDecorate"), 1)).unwrap())[0]
}

#[test]
fn exact_functions_give_the_special_values_of_their_specification() {
    const INF: f32 = f32::INFINITY;
    const NAN: f32 = f32::NAN;
    let rows: [(&str, &[(f32, f32)]); 16] = [
        ("Round", &[(-0.0, -0.0), (-INF, -INF)]),
        ("RoundEven", &[(3.5, 4.0), (4.5, 4.0)]),
        ("FSign", &[(0.0, 0.0), (-INF, -1.0)]),
        ("Fract", &[(-0.0, 0.0), (INF, NAN)]),
        ("Tan", &[(INF, NAN)]),
        ("Asin", &[(1.5, NAN)]),
        ("Acos", &[(-1.5, NAN)]),
        ("Sinh", &[(INF, INF), (-INF, -INF)]),
        ("Cosh", &[(-INF, INF)]),
        ("Tanh", &[(INF, 1.0), (-INF, -1.0), (NAN, NAN)]),
        ("Asinh", &[(-INF, -INF)]),
        ("Acosh", &[(INF, INF), (0.5, NAN)]),
        ("Exp", &[(INF, INF), (-INF, 0.0)]),
        ("Log", &[(1.0, 0.0), (-0.0, -INF), (-1.0, NAN)]),
        ("Sqrt", &[(-0.0, -0.0), (-1.0, NAN)]),
        ("InverseSqrt", &[(INF, 0.0), (-0.0, -INF)]),
    ];
    for (name, &(x, right)) in rows.iter().flat_map(|(name, cases)| cases.iter().map(move |case| (name, case))) {
        let code = format!("%f = OpBitcast %f32 %k %y = OpExtInst %f32 %glsl {name} %f");
        let ours = f32::from_bits(exact_result(&format!("%k = OpConstant %u32 {}", x.to_bits()), &code));
        assert!(ours.to_bits() == right.to_bits() || (ours.is_nan() && right.is_nan()), "{name}({x}) is {ours}");
    }
}

#[test]
fn a_negative_zero_of_any_width_lends_its_sign() {
    for ty in ["%f16", "%f64"] {
        let declarations = format!("%zero = OpConstant {ty} -0x0p+0 %pair = OpTypeStruct {ty} {ty}");
        let code = format!(
            "%parts = OpExtInst %pair %glsl ModfStruct %zero %f = OpCompositeExtract {ty} %parts 0
            %y = OpFConvert %f32 %f"
        );
        assert_eq!(exact_result(&declarations, &code), (-0.0f32).to_bits(), "{ty}");
    }
}

#[test]
fn an_exponent_of_64_bits_is_not_cut_short() {
    for (power, right) in [(3, 8.0f32), (-1, 0.5), (-1i64 << 32, 0.0), (i64::MIN, 0.0)] {
        let declarations = format!("%one = OpConstant %f32 1 %power = OpConstant %i64 {power}");
        assert_eq!(exact_result(&declarations, "%y = OpExtInst %f32 %glsl Ldexp %one %power"), right.to_bits());
    }
}

#[test]
fn a_remainder_has_the_sign_of_the_dividend_and_a_modulus_that_of_the_divisor() {
    for (a, b, remainder, modulus) in [(7, 4, 3, 3), (-7, 4, -3, 1), (7, -4, 3, -1), (-7, -4, -3, -3), (-8, 4, 0, 0)] {
        let of = |op: &str, ty: &str| {
            let declarations = format!("%i32 = OpTypeInt 32 1 %a = OpConstant {ty} {a} %b = OpConstant {ty} {b}");
            exact_result(&declarations, &format!("%y = {op} {ty} %a %b"))
        };
        assert_eq!(["OpSRem", "OpSMod"].map(|op| of(op, "%i32") as i32), [remainder, modulus]);
        assert_eq!(["OpFRem", "OpFMod"].map(|op| f32::from_bits(of(op, "%f32"))), [remainder as f32, modulus as f32]);
    }
}
