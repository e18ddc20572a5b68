//! The limits of what only the command and the page read: WGSL, links, sweeps, counters and runs.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec;

use super::text::{each, glsl, vertex_input};
use super::{Excess, excess};

/// The name and text of a file that lies beside every input.
pub(super) const SOUND_DEFINITIONS: (&str, &str) = ("sound.txt", "name=A\ntype=gpa_float64\nX\neqn=0\n");

const FINE_PATCHES: &str = "[VsGlsl]
void main() {}
[TcsGlsl]
layout(vertices = 1) out;
void main() { gl_TessLevelOuter = float[](64, 64, 64, 64); gl_TessLevelInner = float[](64, 64); }
[TesGlsl]
layout(quads) in;
void main() { gl_Position = vec4(gl_TessCoord, 1); }
[GraphicsPipelineState]
topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
patchControlPoints = 1
";

/// Packed here, since the product refuses to make it.
fn link(text: &str, further_files: usize, further_keys: &str) -> Vec<u8> {
    let others = each(further_files, r#",{"name":"@.h","text":""}"#);
    let json = format!(r#"{{"files":[{{"name":"a.comp","text":"{text}"}}{others}],"target":"gfx900"{further_keys}}}"#);
    format!("#v1={}", URL_SAFE_NO_PAD.encode(compress_to_vec(json.as_bytes(), 1))).into()
}

fn counter(inputs: &str, formula: &str) -> String {
    format!("name=C@\ntype=gpa_float64\n{inputs}\neqn={formula}\n")
}

fn one_counter(inputs: &str, formula: &str) -> Vec<u8> {
    each(1, &counter(inputs, formula)).into()
}

pub const REQUESTS: &[Excess] = &[
    excess("large.wgsl", "WGSL may have up to 1 MiB", || each(100_000, "fn f@() {}\n").into()),
    excess("size.link", "may unpack to 16 MiB", || link(&" ".repeat(17 << 20), 0, "")).given_to("link --unpack -"),
    excess("files.link", "may hold 256 files", || link("", 256, "")).given_to("link --unpack -"),
    excess("values.link", "may hold 100000 keys", || link("", 0, &each(200_000, r#","k@":0"#)))
        .given_to("link --unpack -"),
    excess("sweep.comp", "1024", || glsl("", "")).given_to("sweep @ --vary A=1..40 --vary B=1..40"),
    excess("size.txt", "limit of 1 MiB", || each(40_000, &counter("X", "0")).into()).given_to("counters @"),
    excess("values.txt", "limit of 1048576 inputs and computed values", || {
        each(300, &counter("X*[0..4000]", "0")).into()
    })
    .given_to("counters @"),
    excess("tokens.txt", "limit of 1024 tokens", || one_counter("X", &format!("0{}", ",0,+".repeat(600))))
        .given_to("counters @"),
    excess("inputs.txt", "limit of 4096 inputs", || one_counter("X*[0..5000]", "0")).given_to("counters @"),
    excess("lines.txt", "limit of 1024 lines", || one_counter(&each(1100, "X@\n"), "0")).given_to("counters @"),
    excess("name.txt", "limit of 128 letters", || one_counter(&"X".repeat(200), "0")).given_to("counters @"),
    excess("lines.csv", "262144 lines", || each(300_000, "X@,1\n").into()).given_to("counters sound.txt @"),
    excess("cells.csv", "8388608 cells", || "1,".repeat(9 << 20).into()).given_to("counters sound.txt @"),
    excess("picture.frag", "4096", || glsl("", "")).given_to("run @ --size=5000,1"),
    excess("draw.vert", "1 to 65536 vertices", || glsl("", "")).given_to("run @ --vertices=70000"),
    excess("grid.comp", "at most 65535", || glsl("", "")).given_to("run @ --groups=1,70000"),
    excess("stride.pipe", "at most 4096 bytes", || vertex_input(0, 0)).given_to("run @"),
    excess("patches.pipe", "limit of 1048576 vertices", || FINE_PATCHES.into()).given_to("run @ --vertices=1000"),
    excess("block.comp", "limit of 16384 members", || {
        let (inner, outer) = (each(200, "int m@;"), each(200, "S s@;"));
        glsl(&format!("struct S {{ {inner} }}; layout(binding = 1) buffer C {{ {outer} }};"), "s0.m0++;")
    })
    .given_to("run @"),
    excess("inputs.comp", "limit of 256 MiB", || {
        glsl("layout(binding = 1) buffer C { dvec4 c[16000000]; };", "c[n] = dvec4(1);")
    })
    .given_to("run @"),
];
