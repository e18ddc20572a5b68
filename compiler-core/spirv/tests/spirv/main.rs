//! The reader, through its public interface. Inputs are assembly where the shape of the SPIR-V matters, and GLSL
//! elsewhere.

mod arithmetic;
mod control_flow;
mod decorations;
mod interface;
mod linking;
mod primitives;
mod refusals;
mod text;
mod validation;

use wavescope_ir::{Shader, validate};
use wavescope_source::{Diagnostic, Stage};
use wavescope_spirv::{Options, TextModule, translate};

/// A fragment shader with an integer input `%in` and output `%out`. `code` follows the first label, `%entry`.
fn module(declarations: &str, code: &str) -> String {
    format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %out
        OpDecorate %in Location 0
        OpDecorate %out Location 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %u32 = OpTypeInt 32 0
        %f32 = OpTypeFloat 32
        %proc = OpTypeFunction %void
        %in_u32 = OpTypePointer Input %u32
        %out_u32 = OpTypePointer Output %u32
        %in = OpVariable %in_u32 Input
        %out = OpVariable %out_u32 Output
        %true = OpConstantTrue %bool
        %c0 = OpConstant %u32 0
        %c1 = OpConstant %u32 1
        %c7 = OpConstant %u32 7
        {declarations}
        %main = OpFunction %void None %proc
        %entry = OpLabel
        %x = OpLoad %u32 %in
        %small = OpULessThan %bool %x %c7
        {code}
        OpFunctionEnd"#
    )
}

fn from_assembly(text: &str) -> Result<Shader, Diagnostic> {
    TextModule::read("a.spvasm", text)?.translate(&Options::default()).inspect(|shader| validate(shader).unwrap())
}

fn spirv_of(stage: Stage, code: &str) -> Vec<u32> {
    let text = &format!("#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : enable\n{code}");
    let output = wavescope_glsl::compile(&wavescope_glsl::Input {
        name: "a",
        text,
        stage: Some(stage),
        defines: &[],
        include: &|_, _| None,
    });
    output.spirv.unwrap_or_else(|| panic!("{:?} in\n{text}", output.diagnostics))
}

fn from_glsl(stage: Stage, code: &str) -> Shader {
    let shader = translate(&spirv_of(stage, code), &Options::default()).unwrap();
    validate(&shader).unwrap();
    shader
}

/// The IR as text, with its values numbered as they appear, so that it does not matter where the constants lie.
fn listing(shader: &impl ToString) -> String {
    let (text, mut seen) = (shader.to_string(), Vec::new());
    let mut pieces = text.split_inclusive(['%', '@']);
    let mut listing = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (number, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        if !seen.contains(&number) {
            seen.push(number);
        }
        listing += &format!("{}{rest}", seen.iter().take_while(|&&earlier| earlier != number).count());
    }
    listing
}

/// The outputs, each of which must have folded to a constant.
fn constant_outputs(shader: &Shader) -> Vec<u32> {
    let body = &shader.body;
    let outputs = body.values().filter(|&value| matches!(body[value].op, wavescope_ir::Op::Output { .. }));
    outputs.map(|output| body.constant(body.args(output)[0]).unwrap_or_else(|| panic!("{shader}")) as u32).collect()
}
