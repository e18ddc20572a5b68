//! Which hardware stages a pipeline's shaders become, and what they tell the hardware. Whether they compute the right
//! thing is `difftest`'s business.

use expect_test::expect;
use wavescope_core::{Compilation, File, Options, PipelineState, Report, Request, Topology, compile};

const SOURCES: [(&str, &str); 6] = [
    ("a.vert", "layout(location = 0) out vec2 st; void main() { st = vec2(gl_VertexIndex); gl_Position = st.xyxy; }"),
    (
        "a.tesc",
        "layout(vertices = 4) out; layout(location = 0) in vec2 st[]; layout(location = 0) out vec2 next[];
        void main() { next[gl_InvocationID] = st[gl_InvocationID]; gl_TessLevelOuter[0] = 2; }",
    ),
    (
        "a.tese",
        "layout(triangles, fractional_odd_spacing, cw) in;
        layout(location = 0) in vec2 st[]; layout(location = 0) out vec2 next;
        void main() { next = st[1] * gl_TessCoord.z; gl_Position = next.xyxy; }",
    ),
    (
        "a.geom",
        "layout(triangles) in; layout(points, max_vertices = 2) out;
        layout(location = 0) in vec2 st[]; layout(location = 0) out vec2 next;
        void main() { next = st[2]; gl_Position = next.xyxy; EmitVertex(); }",
    ),
    ("a.frag", "layout(location = 0) in vec2 st; layout(location = 0) out vec2 shade; void main() { shade = st; }"),
    (
        "a.xfb.vert",
        "layout(location = 0, xfb_buffer = 2, xfb_offset = 4) out float x; void main() { x = gl_VertexIndex; }",
    ),
];

fn compilation(target: &str, endings: &str, options: Options) -> Compilation {
    let source = |ending: &str| SOURCES.iter().find(|(name, _)| name[2..] == *ending).expect("there is such a shader");
    let files = endings.split(' ').map(source).map(|(name, text)| File::new(*name, format!("#version 450\n{text}")));
    let options = Options { target: Some(target.into()), ..options };
    compile(&Request { files: files.collect(), options })
}

fn report(target: &str, endings: &str, options: Options) -> Report {
    let report = compilation(target, endings, options).report(0);
    assert_eq!(report.diagnostics, []);
    report
}

/// Each hardware stage, and how many shaders it runs.
fn stages(report: &Report) -> String {
    let names = report.shaders.iter().map(|shader| format!("{}({})", shader.hardware_stage, shader.stages.len()));
    names.collect::<Vec<_>>().join(" ")
}

fn field(report: &Report, register: &str, field: &str) -> u32 {
    let registers = report.shaders.iter().flat_map(|shader| &shader.registers);
    let mut fields = registers.filter(|it| it.name == register).flat_map(|it| &it.fields);
    fields.find(|it| it.name == field).expect("the field is set").value
}

#[test]
fn each_generation_has_its_own_stages() {
    let mut table = String::new();
    for endings in ["vert geom frag", "vert tesc tese", "geom tese frag tesc vert", "xfb.vert", "tesc", "tese", "geom"]
    {
        let row = ["gfx803", "gfx900", "gfx1030", "gfx1201"].map(|it| stages(&report(it, endings, Options::default())));
        table += &format!("{endings}: {}\n", row.join(" | "));
    }
    expect![[r#"
        vert geom frag: es(1) gs(1) vs(0) ps(1) | gs(2) vs(0) ps(1) | gs(2) ps(1) | gs(2) ps(1)
        vert tesc tese: ls(1) hs(1) vs(1) | hs(2) vs(1) | hs(2) gs(1) | hs(2) gs(1)
        geom tese frag tesc vert: ls(1) hs(1) es(1) gs(1) vs(0) ps(1) | hs(2) gs(2) vs(0) ps(1) | hs(2) gs(2) ps(1) | hs(2) gs(2) ps(1)
        xfb.vert: vs(1) | vs(1) | vs(1) | gs(1)
        tesc: hs(1) | hs(1) | hs(1) | hs(1)
        tese: vs(1) | vs(1) | gs(1) | gs(1)
        geom: gs(1) vs(0) | gs(1) vs(0) | gs(1) | gs(1)
    "#]].assert_eq(&table);
}

#[test]
fn gfx10_alone_can_turn_ngg_off() {
    let legacy = || Options { state: PipelineState { ngg: Some(false), ..Default::default() }, ..Options::default() };
    assert_eq!(stages(&report("gfx1030", "vert geom", legacy())), "gs(2) vs(0)");
    assert_eq!(stages(&report("gfx1100", "vert geom", legacy())), "gs(2)");
}

#[test]
fn the_tessellator_is_told_what_the_shaders_declare() {
    let state = PipelineState { patch_control_points: Some(5), ..Default::default() };
    let report = report("gfx1030", "vert tesc tese", Options { state, ..Options::default() });
    let patch = ["HS_NUM_INPUT_CP", "HS_NUM_OUTPUT_CP"].map(|name| field(&report, "VGT_LS_HS_CONFIG", name));
    assert_eq!(patch, [5, 4]);
    assert!(field(&report, "VGT_LS_HS_CONFIG", "NUM_PATCHES") * 5 <= 256);
    assert_eq!(["TYPE", "PARTITIONING", "TOPOLOGY"].map(|name| field(&report, "VGT_TF_PARAM", name)), [1, 2, 2]);
}

#[test]
fn feedback_enables_its_own_buffer() {
    let report = report("gfx900", "xfb.vert", Options::default());
    assert_eq!(["SO_BASE0_EN", "SO_BASE2_EN"].map(|name| field(&report, "SPI_SHADER_PGM_RSRC2_VS", name)), [0, 1]);
    assert_eq!(field(&report, "VGT_STRMOUT_VTX_STRIDE_2", "STRIDE"), 2);
}

#[test]
fn what_a_missing_stage_would_have_said_is_listed() {
    let assumed = |endings| report("gfx900", endings, Options::default()).assumptions.join("\n");
    assert!(assumed("tesc").contains("The tessellator makes triangles"));
    assert!(assumed("tesc").contains("The input patch has 4 control points"));
    assert!(assumed("tese").contains("The evaluated patch has 3 control points"));
    assert!(assumed("geom").contains("The stage before the geometry shader"));
    assert!(assumed("vert tese").contains("There is no control shader"));
}

#[test]
fn a_primitive_shader_with_no_geometry_shader_sets_up_its_groups() {
    let state = PipelineState { topology: Some(Topology::LineStrip), ..Default::default() };
    let report = report("gfx1201", "vert frag", Options { state, ..Options::default() });
    for (register, name, value) in [
        ("VGT_GS_OUT_PRIM_TYPE", "OUTPRIM_TYPE", 1),
        ("GE_CNTL", "VERTS_PER_SUBGRP", 128),
        ("GE_MAX_OUTPUT_PER_SUBGROUP", "MAX_VERTS_PER_SUBGROUP", 128),
        ("GE_NGG_SUBGRP_CNTL", "PRIM_AMP_FACTOR", 1),
        ("SPI_SHADER_GS_OUT_CONFIG_PS", "NUM_INTERP", 1),
        ("SPI_SHADER_GS_OUT_CONFIG_PS", "NO_PC_EXPORT", 0),
    ] {
        assert_eq!(field(&report, register, name), value, "{name}");
    }
}

fn pipe(target: &str, sections: &str) -> Compilation {
    let files = vec![File::new("a.pipe", sections.replace("Glsl]", "Glsl]\n#version 450\n"))];
    compile(&Request { files, options: Options { target: Some(target.into()), ..Options::default() } })
}

#[test]
fn keys_turn_the_winding_the_depth_test_the_feedback_and_the_view() {
    let with = |flag: u32| {
        let sections = format!(
            "[TesGlsl]layout(quads) in; layout(xfb_offset = 0) out float x; void main() {{ x = 1; }}
[FsGlsl]#extension GL_EXT_multiview : require\nout int view; void main() {{ view = gl_ViewIndex; }}
[TcsGlsl]layout(vertices = 1) out; void main() {{}}
[FsInfo]\noptions.forceLateZ = {flag}\noptions.viewIndexFromDeviceIndex = {flag}
[GraphicsPipelineState]\nswitchWinding = {flag}\nforceDisableStreamOut = {flag}\ndeviceIndex = 77"
        );
        let report = pipe("gfx900", &sections).report(0);
        assert_eq!((&report.diagnostics[..], &report.ignored_keys[..]), (&[][..], &[][..]));
        let fields =
            [("VGT_TF_PARAM", "TOPOLOGY"), ("DB_SHADER_CONTROL", "Z_ORDER"), ("SPI_SHADER_PGM_RSRC2_VS", "SO_EN")];
        let has_device = report.shaders[2].code.iter().any(|line| line.text.ends_with("0x4d"));
        (fields.map(|(register, name)| field(&report, register, name)), has_device, report.hashes.unwrap().pipeline)
    };
    let (off, on) = (with(0), with(1));
    assert_eq!([(off.0, off.1), (on.0, on.1)], [([3, 1, 1], false), ([2, 0, 0], true)]);
    assert_ne!(off.2, on.2);
}

#[test]
fn the_centroid_is_computed_wherever_the_code_takes_it_as_given() {
    for (sum, is_disabled) in [("centre + inside", 1), ("inside", 0)] {
        let source =
            format!("[FsGlsl]in float centre; centroid in float inside; out float o; void main() {{ o = {sum}; }}");
        assert_eq!(field(&pipe("gfx1030", &source).report(0), "SPI_PS_IN_CONTROL", "BC_OPTIMIZE_DISABLE"), is_disabled);
    }
}

#[test]
fn too_many_varyings_or_invocations_are_refused_at_their_line() {
    for (source, message) in [
        ("[VsGlsl]out vec4 o[33];\nvoid main() { for (int i = 0; i < 33; i++) o[i] = vec4(i); }", "32 varyings"),
        ("[CsGlsl]\nlayout(local_size_x = 64, local_size_y = 64) in;\nvoid main() {}", "1024 invocations"),
    ] {
        let error = pipe("gfx1030", source).report(0).diagnostics.remove(0);
        assert!(error.message.contains(message) && error.line == Some(4), "{error:?}");
    }
}

#[test]
fn a_code_object_reads_back_with_the_same_registers() {
    for target in ["gfx803", "gfx900", "gfx1030", "gfx1201"] {
        for endings in ["vert frag", "vert tesc tese geom frag"] {
            let compilation = compilation(target, endings, Options::default());
            let files = vec![File::new("a.elf", compilation.elf().unwrap())];
            let read = compile(&Request { files, options: Options::default() });
            let registers =
                |it: Compilation| it.report(0).shaders.into_iter().map(|it| it.registers).collect::<Vec<_>>();
            assert_eq!(registers(read), registers(compilation), "{endings} on {target}");
        }
    }
}

#[test]
fn a_code_object_turns_point_sprites_on_for_a_shader_that_reads_them() {
    // In MessagePack: SPI_INTERP_CONTROL_0's offset, then the word that LLPC gives it.
    const ENTRY: [u8; 6] = [0xcd, 0xa1, 0xb5, 0xcd, 0x08, 0x6a];
    let has_sprites = |input| {
        let elf = pipe("gfx1030", &format!("[FsGlsl]out vec2 o; void main() {{ o = {input}.xy; }}")).elf().unwrap();
        elf.windows(ENTRY.len()).any(|bytes| bytes == ENTRY)
    };
    assert_eq!(["gl_PointCoord", "gl_FragCoord"].map(has_sprites), [true, false]);
}

#[test]
fn a_workgroup_that_is_too_large_is_an_error_where_its_size_is_given() {
    let glsl = "#version 450\n\nlayout(local_size_x_id = 0, local_size_x = 64, local_size_y = 64) in;\nvoid main() {}";
    let assembly = "OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 64 64 1
        %void = OpTypeVoid
        %type = OpTypeFunction %void
        %main = OpFunction %void None %type
        %start = OpLabel
        OpReturn
        OpFunctionEnd";
    for (name, text, line) in [("a.comp", glsl, 3), ("a.spvasm", assembly, 4)] {
        let request = Request { files: vec![File::new(name, text)], options: Options::default() };
        let error = &wavescope_core::compile(&request).report(0).diagnostics[0];
        assert!(error.message.contains("not 64 × 64 × 1"), "{error:?}");
        assert_eq!(error.line, Some(line), "{name}");
    }
}
