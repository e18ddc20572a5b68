//! Assembly in and out, and hexadecimal in.

use std::io::Write;
use std::process::{Command, Stdio};

use expect_test::expect;
use wavescope_spirv::{TextModule, disassemble, is_text, words_from_bytes};

const LITERALS: &str = r#"; Version: 1.3
    OpCapability Shader ; a comment
    %glsl = OpExtInstImport "GLSL.std.450"
    OpName %5 "a \"name\"; \\"
    OpDecorate %5 BuiltIn FragCoord
    %i16 = OpTypeInt 16 1
    %u64 = OpTypeInt 64 0
    %f16 = OpTypeFloat 16
    %f32 = OpTypeFloat 32
    %f64 = OpTypeFloat 64
    %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
    %a = OpConstant %i16 -2
    %b = OpConstant %u64 0x100000002
    %c = OpConstant %f16 0x1.8p-1
    %d = OpConstant %f32 -0x1p+128
    %e = OpConstant %f32 0x1.8p+128
    %f = OpConstant %f64 1e-300
    %5 = OpSpecConstantOp %i16 IAdd %a %a
    %main = OpFunction %f32 Inline|Pure %1
    %g = OpExtInst %f32 %glsl Sqrt %d
    OpStore %5 %g Volatile|Aligned 16
    %h = OpImageSampleExplicitLod %f32 %2 %3 Grad|ConstOffset %d %e %a
    OpSwitch %b %9 4294967298 %10"#;

fn words(text: &str) -> Vec<u32> {
    TextModule::read("a", text).unwrap().words
}

#[test]
fn a_disassembly_reads_back_as_itself() {
    let text = disassemble(&words(LITERALS)).unwrap();
    expect![[r#"
        ; SPIR-V
        ; Version: 1.3
        ; Bound: 23
                       OpCapability Shader
                  %4 = OpExtInstImport "GLSL.std.450"
                       OpName %a__name____ "a \"name\"; \\"
                       OpDecorate %a__name____ BuiltIn FragCoord
                %i16 = OpTypeInt 16 1
                %u64 = OpTypeInt 64 0
                %f16 = OpTypeFloat 16
                %f32 = OpTypeFloat 32
                %f64 = OpTypeFloat 64
                 %13 = OpTypeImage %f32 2D 0 0 0 1 Unknown
             %i16_n2 = OpConstant %i16 -2
        %u64_4294967298 = OpConstant %u64 4294967298
           %f16_0_75 = OpConstant %f16 0.75
        %f32_n0x1p_128 = OpConstant %f32 -0x1p+128
        %f32_0x1_8p_128 = OpConstant %f32 0x1.8p+128
         %f64_1en300 = OpConstant %f64 1e-300
        %a__name____ = OpSpecConstantOp %i16 IAdd %i16_n2 %i16_n2
                 %20 = OpFunction %f32 Inline|Pure %1
                 %21 = OpExtInst %f32 %4 Sqrt %f32_n0x1p_128
                       OpStore %a__name____ %21 Volatile|Aligned 16
                 %22 = OpImageSampleExplicitLod %f32 %2 %3 Grad|ConstOffset %f32_n0x1p_128 %f32_0x1_8p_128 %i16_n2
                       OpSwitch %u64_4294967298 %9 4294967298 %10
    "#]]
    .assert_eq(&text);
    let code = |text: &str| text.lines().skip(3).collect::<String>();
    assert_eq!(code(&disassemble(&words(&text)).unwrap()), code(&text));
}

#[test]
#[ignore = "needs spirv-as"]
fn our_words_are_those_of_spirv_as() {
    for text in [LITERALS, &disassemble(&words(LITERALS)).unwrap(), &crate::module("", "OpReturn")] {
        let mut command = Command::new("spirv-as");
        let command = command.args(["--preserve-numeric-ids", "-o", "-", "-"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let theirs = words_from_bytes(&child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(words(text)[3..], theirs[3..]);
    }
}

#[test]
fn mistakes_have_a_line_and_a_column() {
    let mistakes = [
        "OpCapability Shader\n  OpCapabilty Shader",
        "OpCapability Shadre",
        "OpMemoryModel Logical\nOpNop",
        "OpReturn %1",
        "OpTypeVoid",
        "%1 = OpReturn",
        "OpName 1 \"a\"",
        "OpName %1 \"é",
        "%1 = OpTypeInt 8 0 %2 = OpConstant %1 256",
        "%1 =",
        "0x07230203,\n 0x0001000g",
    ];
    let message = |text| {
        let error = TextModule::read("a", text).expect_err(text);
        format!("{}:{}: {}\n", error.line.unwrap(), error.column.unwrap(), error.message)
    };
    expect![[r#"
        2:3: `OpCapabilty` is not an instruction
        1:14: `Shadre` is not a valid Capability
        1:15: OpMemoryModel needs another operand: MemoryModel
        1:10: `%1` is one operand too many for OpReturn
        1:1: OpTypeVoid needs a result: `%name = OpTypeVoid`
        1:6: OpReturn has no result
        1:8: expected an id, found `1`
        1:11: expected a string in quotes, found `"é`
        1:39: `256` is not a valid LiteralContextDependentNumber
        1:4: the text ends inside an instruction
        2:2: `0x0001000g` is not a hexadecimal number of the size of the first
    "#]]
    .assert_eq(&mistakes.map(message).concat());
}

#[test]
fn damaged_text_is_read_or_refused() {
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..2000 {
        let mut letters: Vec<char> = LITERALS.chars().collect();
        let at = rng.usize(..letters.len());
        letters[at] = rng.choice("0123456789-%=\"\\;!|.p é\n".chars().collect::<Vec<_>>()).unwrap();
        letters.truncate(rng.usize(at..2 * letters.len()));
        refused += usize::from(TextModule::read("a", &String::from_iter(letters)).is_err());
    }
    assert!((500..1900).contains(&refused), "{refused} were refused");
}

#[test]
fn a_binary_is_the_same_in_every_form() {
    let right = [0x0723_0203, 0x0001_0600];
    let forms = [
        "// 1116.0.0\r\n\t0x07230203,0x00010600\r\n",
        "#pragma once\nconst uint32_t code[] = {0x07230203u, 0x00010600u};\nint other[] = {1};",
        "unsigned char code[] = {\n  0x03, 0x02, 0x23, 0x07, 0x00, 0x06, 0x01, 0x00\n};\nunsigned length = 8;",
        "03022307 00060100",
    ];
    for form in forms {
        assert!(is_text(form));
        assert_eq!(words(form), right);
    }
    assert_eq!(words_from_bytes(&right.map(u32::to_be_bytes).concat()).unwrap(), right);
    assert!(!["", "; v_mov\ns_endpgm", "Optional x;", "void main() { 3; }"].into_iter().any(is_text));
}
