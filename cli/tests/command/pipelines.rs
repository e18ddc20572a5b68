//! Pipeline files in, and code objects out.

use serde_json::{Value, json};

use crate::{FRAGMENT, Folder, VERTEX};

pub const TRIANGLE: &str = "; One vertex and one fragment shader.
[VsGlsl]
#version 450
layout(location = 0) in vec4 corner;
layout(location = 0) out vec4 tint;
layout(set = 1, binding = 2) uniform Scene { vec4 shift; };
void main() { gl_Position = corner + shift; tint = corner; }

[FsGlsl]
#version 450
layout(constant_id = 7) const float gain = 1;
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 colour;
void main() {
    colour = sqrt(tint) * gain;
}

[FsInfo]
entryPoint = main
specConst.mapEntry[0].constantID = 7
specConst.mapEntry[0].size = 4
specConst.floatData = 2.75
options.waveSize = 32

[ResourceMapping]
userDataNode[0].type = DescriptorTableVaPtr
userDataNode[0].offsetInDwords = 5
userDataNode[0].sizeInDwords = 1
userDataNode[0].next[0].type = DescriptorConstBuffer
userDataNode[0].next[0].offsetInDwords = 60
userDataNode[0].next[0].sizeInDwords = 4
userDataNode[0].next[0].set = 1
userDataNode[0].next[0].binding = 2

[GraphicsPipelineState]
cullMode = VK_CULL_MODE_NONE
colorBuffer[0].format = VK_FORMAT_R8G8B8A8_UNORM

[VertexInputState]
binding[0].stride = 4
attribute[0].format = VK_FORMAT_R8G8B8A8_SNORM
";

pub const CONTROL: &str = "#version 450
layout(vertices = 3) out;
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 4;
}";
pub const EVALUATION: &str = "#version 450
layout(triangles) in;
void main() { gl_Position = gl_in[1].gl_Position * gl_TessCoord.x; }";
pub const GEOMETRY: &str = "#version 450
layout(triangles) in;
layout(points, max_vertices = 1) out;
layout(location = 0) out vec4 tint;
void main() { tint = gl_Position = gl_in[2].gl_Position; EmitVertex(); }";

pub fn all_stages(name: &str) -> Folder {
    let stages = [("a.vert", VERTEX), ("a.tesc", CONTROL), ("a.tese", EVALUATION), ("a.geom", GEOMETRY)];
    Folder::new(name, &[&stages[..], &[("a.frag", FRAGMENT), ("b.pipe", TRIANGLE)]].concat())
}

#[test]
fn a_pipeline_file_gives_the_state_and_names_its_idle_keys() {
    let folder = all_stages("pipe");
    let code = folder.code("-gfxip=10.3 b.pipe");
    for part in ["0x40300000", "v_cvt_pkrtz", "8_SNORM", "0xf0"] {
        assert!(code.contains(part), "{part} in {code}");
    }
    let report = folder.report("-gfxip=10.3 b.pipe");
    assert_eq!([0, 1].map(|index| &report["shaders"][index]["wave_size"]), [64, 32]);
    assert_eq!(report["ignored_keys"], json!(["GraphicsPipelineState.cullMode"]));
    assert_eq!(folder.report("-gfxip=9 b.pipe")["ignored_keys"][0], "FsInfo.options.waveSize");
    assert!(folder.run("b.pipe").output.contains("Keys that have no effect\n  FsInfo.options.waveSize\n"));
    assert_eq!(folder.report("-gfxip=10.3 --wave=64 b.pipe")["shaders"][1]["wave_size"], 64);
    assert_eq!(folder.report("--stage=fragment b.pipe")["shaders"].as_array().unwrap().len(), 1);
}

#[test]
fn lines_of_an_inline_shader_are_those_of_the_pipeline_file() {
    let folder = Folder::new("pipe-lines", &[("a.pipe", TRIANGLE), ("b.pipe", &TRIANGLE.replace("* gain", "* loss"))]);
    let report = folder.report("a.pipe");
    let mut code = report["shaders"][1]["code"].as_array().unwrap().iter();
    assert_eq!(code.find(|line| line["text"].as_str().unwrap().starts_with("v_sqrt")).unwrap()["line"], 15);
    let run = folder.run("b.pipe");
    assert!(run.status == 1 && run.errors.contains("b.pipe:15:27"), "{}", run.errors);
    assert!(folder.run("--format=json b.pipe").output.contains("\"hashes\":null"));
}

#[test]
fn a_pipeline_file_is_the_same_however_it_was_saved() {
    let folder = Folder::new("pipe-saved", &[("a.pipe", TRIANGLE)]);
    let windows = format!("\u{feff}{}", TRIANGLE.replace('\n', "\r\n"));
    folder.write("bom.pipe", &windows);
    folder.write("wide.txt", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for name in ["bom.pipe", "wide.txt"] {
        assert_eq!(folder.report(name)["hashes"], folder.report("a.pipe")["hashes"]);
        assert_eq!(folder.code(name), folder.code("a.pipe"));
    }
    assert_eq!(folder.run("--format=json a.pipe bom.pipe").output.lines().count(), 2);
}

#[test]
fn a_pipeline_file_finds_its_shaders_beside_itself() {
    let pipe = "[VsSpvFile]\nfileName = v.spv\n[FsGlslFile]\nfileName = f.txt\n";
    let vertex = VERTEX.replace("void main() {", "layout(location = 0) out vec4 tint; void main() { tint = corner;");
    let folder = Folder::new(
        "pipe-files",
        &[("in/a.pipe", pipe), ("in/f.txt", FRAGMENT), ("a.vert", &vertex), ("a.frag", FRAGMENT)],
    );
    let run = folder.run("in/a.pipe");
    assert!(run.errors.contains("cannot find `v.spv`") && run.errors.contains("a.pipe:2:12"), "{}", run.errors);
    folder.report("a.vert --emit-spirv=in/v.spv");
    assert_eq!(folder.code("in/a.pipe"), folder.code("a.vert a.frag"));
    folder.write("in/v.spv", pipe);
    assert!(folder.run("in/a.pipe").errors.contains("cannot be one part of a pipeline"));
}

#[test]
fn a_code_object_loads_with_the_same_code_registers_and_statistics() {
    let spilling = "#version 450
        layout(binding = 0) buffer B { uint n; float v[]; };
        const float table[6] = float[](2, 3, 5, 7, 11, 13);
        void main() { float own[99]; own[n] = table[n]; v[0] = own[n / 2]; }";
    let folder = all_stages("elf");
    folder.write("a.comp", spilling);
    for target in ["gfx700", "gfx802", "gfx900", "gfx1030", "gfx1100", "gfx1201"] {
        for files in ["a.vert a.tesc a.tese a.geom a.frag", "a.comp"] {
            let compiled = folder.report(&format!("--target={target} -o a.elf {files}"));
            let loaded = folder.report("a.elf");
            assert_eq!(loaded["target"], target);
            let [compiled, loaded] = [&compiled, &loaded].map(|report| report["shaders"].as_array().unwrap());
            assert_eq!(compiled.len(), loaded.len());
            compiled.iter().zip(loaded).for_each(|(compiled, loaded)| assert_same_program(compiled, loaded));
        }
    }
    assert!(folder.run("a.elf -o b.elf").errors.contains("the input is machine code"));
    let piped = folder.command("--target=gfx1201 a.comp -o -").output().unwrap().stdout;
    assert_eq!(piped, std::fs::read(folder.0.join("a.elf")).unwrap());
}

fn assert_same_program(compiled: &Value, loaded: &Value) {
    for key in ["stages", "hardware_stage", "wave_size", "registers", "data"] {
        assert_eq!(compiled[key], loaded[key], "{key}");
    }
    for (key, value) in loaded["statistics"].as_object().unwrap() {
        let is_the_compilers = key == "copies" || key.starts_with("presched") || key.starts_with("spilled");
        assert!(is_the_compilers || *value == compiled["statistics"][key], "{key}");
    }
}
