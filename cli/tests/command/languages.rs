//! WGSL as input, the choices that a module offers, and a shader printed in other languages.

use std::fs;

use serde_json::json;

use crate::{FRAGMENT, Folder};

const SHORT_CIRCUITS: &str = "
override scale: u32 = 3;
@id(7) override offset = 0u;
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<private> calls: u32;
var<workgroup> total: atomic<u32>;

fn note(mark: u32, answer: bool) -> bool {
    calls += mark;
    return answer;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) own: u32) {
    let x = data[own];
    let both = (x & 1u) != 0u && note(1u, (x & 2u) != 0u);
    let either = (x & 2u) != 0u || note(10u, (x & 4u) != 0u);
    for (var i = 0u; i < x && note(100u, true); i++) {}
    atomicAdd(&total, x);
    workgroupBarrier();
    data[own] = calls;
    data[8u + own] = u32(both) + 2u * u32(either);
    data[16u + own] = atomicLoad(&total) * scale / x + offset;
}
";

const TWO_STAGES: &str = "@vertex fn place(@location(0) corner: vec4f) -> @builtin(position) vec4f { return corner; }
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;
@fragment fn shade(@location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = textureSample(image, filtering, uv);
    return sqrt(texel);
}
";

const TEXTURED: &str = "#version 450
layout(constant_id = 3) const float gain = 1.5;
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
    colour = gain * texture(image, uv);
    if (colour.a < 0.5) discard;
}
";

#[test]
fn wgsl_computes_what_it_says() {
    let folder = Folder::new("wgsl-run", &[("a.wgsl", SHORT_CIRCUITS)]);
    fs::write(folder.0.join("in.bin"), (0..24u32).flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let changed = "--constant=scale=5 --constant=7=0x10";
    for (options, scale, offset) in [("gfx900", 3u32, 0), ("gfx1030", 3, 0), (&format!("gfx1201 {changed}"), 5, 16)] {
        folder.report(&format!("run a.wgsl --target={options} --buffer=0.0=in.bin --save=0.0=out.bin"));
        let calls = (0..8).map(|x| (x & 1) + if x & 2 == 0 { 10 } else { 0 } + 100 * x);
        let truths = (0..8).map(|x| u32::from(x & 3 == 3) + 2 * u32::from(x & 6 != 0));
        // In WGSL a division by zero gives the dividend.
        let quotients = (0..8u32).map(|x| 28 * scale / x.max(1) + offset);
        let expected: Vec<u8> = calls.chain(truths).chain(quotients).flat_map(u32::to_le_bytes).collect();
        assert_eq!(fs::read(folder.0.join("out.bin")).unwrap(), expected, "{options}");
    }
}

#[test]
fn wgsl_has_a_choice_of_entry_points_and_lines_in_its_listing() {
    let saved = format!("\u{feff}{}", TWO_STAGES.replace('\n', "\r\n"));
    let folder = Folder::new("wgsl-entries", &[("a.wgsl", TWO_STAGES), ("pasted.frag", &saved)]);
    let first = folder.report("--target=gfx1030 a.wgsl");
    assert_eq!(first["shaders"][0]["stages"], json!(["vertex"]));
    assert_eq!(first["assumptions"][0], "Of 2 entry points, the vertex shader `place` was compiled.");

    let shade = folder.report("--target=gfx1030 --entry-point=shade a.wgsl");
    let code = shade["shaders"][0]["code"].as_array().unwrap();
    let line_of = |start| &code.iter().find(|line| line["text"].as_str().unwrap().starts_with(start)).unwrap()["line"];
    assert_eq!([line_of("image_sample"), line_of("v_sqrt_f32")], [5, 6]);
    assert_eq!(shade["shaders"][0]["statistics"]["hash"], folder.hash("--target=gfx1030 --stage=fragment pasted.frag"));
    assert!(folder.run("--entry-point=main a.wgsl").errors.contains("it has `place`, `shade`"));
}

#[test]
fn wgsl_errors_have_their_place() {
    let entry = "@compute @workgroup_size(1) fn main() {";
    let cases = [
        (format!("{entry}\n/* é */ let a = missing;\n}}"), "a.wgsl:2:17", "missing"),
        (format!("{entry}\n    let a = 1\n}}"), "a.wgsl:3:1", "expected `;`"),
        (format!("{entry}\r\n\r let a = missing; }}"), "a.wgsl:3:10", "missing"),
        (format!("{entry}\n    discard;\n}}"), "a.wgsl:1:32", "stage"),
        (format!("override n: u32;\n{entry} _ = n; }}"), "a.wgsl", "`n` has no default"),
        (format!("@group(0) @binding(0) var video: texture_external;\n{entry} }}"), "a.wgsl", "`texture_external`"),
        (String::new(), "a.wgsl", "no entry point"),
    ];
    for (text, place, message) in cases {
        let run = Folder::new("wgsl-errors", &[("a.wgsl", &text)]).run("a.wgsl");
        assert!(run.status == 1 && run.errors.contains(place) && run.errors.contains(message), "{}", run.errors);
    }
}

#[test]
fn the_command_outlives_naga() {
    let sum =
        format!("@fragment fn f(@location(0) x: f32) -> @location(0) f32 {{ return x{}; }}", "+x".repeat(300_000));
    let folder = Folder::new("wgsl-crash", &[("sum.wgsl", &sum), ("a.wgsl", TWO_STAGES)]);
    let run = folder.run("--each --target=gfx900 sum.wgsl a.wgsl");
    assert!(run.status == 1 && run.errors.contains("naga gave up"), "{:.300}", run.errors);
    assert!(run.output.contains("s_endpgm"));
}

#[test]
fn printed_spirv_and_wgsl_compile_again() {
    let folder = Folder::new("print-again", &[("a.frag", FRAGMENT)]);
    for language in ["spirv", "wgsl"] {
        fs::write(folder.0.join("printed"), folder.run(&format!("--print={language} a.frag")).output).unwrap();
        assert_eq!(folder.hash("--target=gfx900 printed"), folder.hash("--target=gfx900 a.frag"), "{language}");
    }
}

#[test]
fn views_have_constants_samplers_and_discard() {
    let folder = Folder::new("print", &[("a.frag", TEXTURED), ("a.wgsl", TWO_STAGES)]);
    for (language, sample) in [("wgsl", "textureSample(image"), ("hlsl", "image.Sample("), ("msl", "image.sample(")] {
        let text = folder.run(&format!("--print={language} --constant=gain=2.25 a.frag")).output;
        assert!(text.contains(sample) && text.contains("2.25") && text.contains("discard"), "{text}");
        let text = folder.run(&format!("--print={language} --stage=fragment a.wgsl")).output;
        assert!(text.contains(sample) && !text.contains("corner"), "{text}");
    }
}

#[test]
fn a_view_that_cannot_be_made_says_why() {
    let linked = "#version 450
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Node { uint value; };
        layout(push_constant) uniform Push { Node node; };
        void main() { node.value = 1; }";
    let folder = Folder::new("print-fails", &[("a.comp", linked), ("a.s", "s_endpgm")]);
    for (file, cause) in [("a.comp", "naga cannot write this shader as MSL: "), ("a.s", "the input is machine code")] {
        let run = folder.run(&format!("--target=gfx900 --print=msl {file}"));
        assert!(run.status == 1 && run.output.is_empty() && run.errors.contains(cause), "{}", run.errors);
    }
}

#[test]
fn constants_are_set_by_id_or_name() {
    let folder = Folder::new("constants", &[("a.frag", TEXTURED), ("b.frag", &TEXTURED.replace("1.5", "2.5"))]);
    for key in ["3", "gain"] {
        assert_eq!(folder.hash(&format!("--constant={key}=2.5 a.frag")), folder.hash("b.frag"));
    }
    assert!(folder.run("--constant=loss=1 a.frag").errors.contains("no specialisation constant named `loss`"));
}
