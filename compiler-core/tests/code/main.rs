//! What kind of code a source gets. Whether that code computes the right thing is `difftest`'s business.

mod habits;
mod hardware;
mod optimisations;

use expect_test::expect;
use wavescope_core::{Denormals, File, Options, Report, Request, ShaderReport, compile};

const BUFFERS: &str = "layout(local_size_x = 64) in;
    layout(binding = 0) buffer Out { uint r[]; };
    layout(binding = 1) buffer Floats { float f[]; };
    layout(binding = 2) uniform In { uint n; uint m; };
    #define i gl_LocalInvocationID.x\n";
const PIXEL: &str = "layout(binding = 0) uniform sampler2D map;
    layout(location = 0) in vec2 st;
    layout(location = 0) out float shade;\n";

fn on(target: &str) -> Options {
    Options { target: Some(target.into()), ..Options::default() }
}

fn report(name: &str, source: &str, options: Options) -> Report {
    let text = format!("#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : enable\n{source}");
    compile(&Request { files: vec![File::new(name, text)], options }).report(0)
}

fn shader(name: &str, source: &str, options: Options) -> ShaderReport {
    let mut report = report(name, source, options);
    assert_eq!(report.diagnostics, []);
    report.shaders.remove(0)
}

fn kernel(body: &str, options: Options) -> ShaderReport {
    shader("a.comp", &format!("{BUFFERS}void main() {{ {body} }}"), options)
}

fn listing(shader: &ShaderReport) -> String {
    shader.code.iter().map(|line| format!("{}\n", line.text)).collect()
}

fn count(shader: &ShaderReport, text: &str) -> usize {
    shader.code.iter().filter(|line| line.text.contains(text)).count()
}

/// How many lines contain each text.
#[track_caller]
fn assert_counts(shader: &ShaderReport, expected: &[(&str, usize)]) {
    let found: Vec<_> = expected.iter().map(|&(text, _)| (text, count(shader, text))).collect();
    assert_eq!(found, expected, "\n{}", listing(shader));
}

fn field(shader: &ShaderReport, name: &str) -> u32 {
    let mut fields = shader.registers.iter().flat_map(|register| &register.fields);
    fields.find(|field| field.name == name).expect("the field exists").value
}

/// Keeps `count` values live across a barrier.
fn pressure(count: usize) -> String {
    let loads: String = (0..count).map(|k| format!("uint v{k} = r[i * 1024u + {k}u];")).collect();
    let stores: String = (0..count).map(|k| format!("r[v{k}] = v{};", count - 1 - k)).collect();
    format!("{loads} memoryBarrier(); {stores}")
}

#[test]
fn uniform_work_is_scalar() {
    expect![[r#"
        s_getpc_b64 s[2:3]
        s_mov_b32 s2, s1
        s_load_dwordx8 s[0:7], s[2:3], 0x0
        v_lshlrev_b32_e32 v0, 2, v0
        s_waitcnt lgkmcnt(0)
        s_buffer_load_dwordx2 s[4:5], s[4:7], 0x0
        s_waitcnt lgkmcnt(0)
        s_mul_i32 s4, s4, s5
        s_add_u32 s4, s4, 7
        v_mov_b32_e32 v1, s4
        buffer_store_dword v1, v0, s[0:3], 0 offen
        s_endpgm
    "#]]
    .assert_eq(&listing(&kernel("r[i] = n * m + 7u;", on("gfx900"))));
}

#[test]
fn a_divergent_loop_masks_lanes_and_keeps_its_counter_scalar() {
    let body = "uint sum = 0u; for (uint k = 0u; k < i; k++) sum += r[k]; r[i] = sum;";
    expect![[r#"
        s_mov_b32 s0, 0
        v_mov_b32_e32 v1, 0
        s_mov_b64 s[2:3], exec
        .L1:
        v_cmp_ge_u32_e32 vcc, s0, v0
        s_andn2_b64 exec, exec, vcc
        s_cbranch_execz .L2
        s_getpc_b64 s[4:5]
        s_mov_b32 s4, s1
        s_load_dwordx4 s[4:7], s[4:5], null
        s_lshl_b32 s8, s0, 2
        s_waitcnt lgkmcnt(0)
        buffer_load_dword v2, off, s[4:7], s8
        s_add_u32 s0, s0, 1
        s_waitcnt vmcnt(0)
        v_add_nc_u32_e32 v1, v1, v2
        s_branch .L1
        .L2:
        s_mov_b64 exec, s[2:3]
        s_getpc_b64 s[2:3]
        s_mov_b32 s2, s1
        s_load_dwordx4 s[0:3], s[2:3], null
        v_lshlrev_b32_e32 v0, 2, v0
        s_waitcnt lgkmcnt(0)
        buffer_store_dword v1, v0, s[0:3], 0 offen
        s_endpgm
    "#]]
    .assert_eq(&listing(&kernel(body, on("gfx1030"))));
}

#[test]
fn helpers_run_until_the_last_derivative() {
    let source = format!("{PIXEL}void main() {{ float a = texture(map, st).a; if (a < 0.5) discard; shade = a; }}");
    expect![[r#"
        s_mov_b32 m0, s2
        s_mov_b64 s[2:3], exec
        s_wqm_b64 exec, exec
        s_getpc_b64 s[4:5]
        s_mov_b32 s4, s1
        s_clause 0x1
        s_load_dwordx8 s[8:15], s[4:5], null
        s_load_dwordx4 s[4:7], s[4:5], 0x20
        v_interp_p1_f32_e32 v2, v0, attr0.x
        v_interp_p1_f32_e32 v0, v0, attr0.y
        v_interp_p2_f32_e32 v2, v1, attr0.x
        v_interp_p2_f32_e32 v0, v1, attr0.y
        s_waitcnt lgkmcnt(0)
        image_sample v2, [v2, v0], s[8:15], s[4:7] dmask:0x8 dim:SQ_RSRC_IMG_2D
        s_waitcnt vmcnt(0)
        v_cmp_gt_f32_e32 vcc, 0.5, v2
        s_mov_b64 exec, s[2:3]
        s_andn2_b64 exec, exec, vcc
        s_cbranch_execz .L1
        exp mrt0 v2, off, off, off done vm
        s_endpgm
        .L1:
        s_mov_b64 exec, 0
        exp null off, off, off, off done vm
        s_endpgm
    "#]]
    .assert_eq(&listing(&shader("a.frag", &source, on("gfx1030"))));
}

#[test]
fn modifiers_and_constants_cost_no_instruction() {
    let source = format!("{PIXEL}void main() {{ shade = clamp((4.0 - abs(st.x) * st.y) * 2.0, 0.0, 1.0); }}");
    expect![[r#"
        s_mov_b32 m0, s1
        v_interp_p1_f32_e32 v2, v0, attr0.x
        v_interp_p1_f32_e32 v0, v0, attr0.y
        v_interp_p2_f32_e32 v2, v1, attr0.x
        v_interp_p2_f32_e32 v0, v1, attr0.y
        v_fma_f32 v2, -|v2|, v0, 4.0 clamp mul:2
        exp mrt0 v2, off, off, off done vm
        s_endpgm
    "#]]
    .assert_eq(&listing(&shader("a.frag", &source, on("gfx1030"))));
}

#[test]
fn precise_arithmetic_is_not_fused() {
    let source = |qualifier| format!("{PIXEL}void main() {{ {qualifier} float x = st.x * st.y + st.x; shade = x; }}");
    assert_eq!(count(&shader("a.frag", &source(""), on("gfx1030")), "v_fma"), 1);
    assert_eq!(count(&shader("a.frag", &source("precise"), on("gfx1030")), "v_fma"), 0);
}

#[test]
fn each_generation_gets_its_own_instructions() {
    let halves = "f16vec2 h = unpackFloat2x16(r[i]); r[i] = packFloat2x16(h * h + h.yx);";
    let bytes = "r[i] = (r[i] >> 24) * r[i + 1u] + (r[i] & 255u) ^ (r[i + 2u] - (r[i] >> 16));";
    let sums = "f[i] = f[i] + 3.0; f[i + 64u] = f[i + 64u] * 5.0 + float(n) * float(m);";
    let twins = "vec2 v = vec2(f[2u * i], f[2u * i + 1u]) + 3.0; f[2u * i] = v.x; f[2u * i + 1u] = v.y;";
    let wave32 = |target| Options { wave_size: Some(32), ..on(target) };
    for (body, options, wanted) in [
        (halves, on("gfx704"), "v_cvt_f32_f16"),
        (halves, on("gfx803"), "_f16"),
        (halves, on("gfx900"), "v_pk_fma_f16"),
        (halves, on("gfx1201"), "v_pk_fma_f16"),
        (bytes, on("gfx803"), "_sdwa"),
        (bytes, on("gfx1030"), "_sdwa"),
        (sums, on("gfx1100"), "s_delay_alu"),
        (sums, on("gfx1150"), "s_mul_f32"),
        (sums, on("gfx1201"), "s_wait_loadcnt"),
        (twins, wave32("gfx1100"), "v_dual_add_f32"),
        ("r[gl_GlobalInvocationID.x] = 1u;", on("gfx1201"), "ttmp9"),
    ] {
        let shader = kernel(body, options.clone());
        assert!(count(&shader, wanted) > 0, "no {wanted} on {:?}:\n{}", options.target, listing(&shader));
    }
}

#[test]
fn vertex_shaders_run_as_their_generation_has_them() {
    let source =
        "layout(location = 0) in vec4 p; layout(location = 0) out vec4 q; void main() { gl_Position = q = p; }";
    for (target, stage, parameter) in
        [("gfx900", "vs", "param0"), ("gfx1030", "gs", "param0"), ("gfx1100", "gs", "buffer_store_b128")]
    {
        let shader = shader("a.vert", source, on(target));
        assert_eq!((shader.hardware_stage.as_str(), count(&shader, parameter)), (stage, 1), "{target}");
    }
    let refused = report("a.vert", source, on("gfx90a"));
    expect!["gfx90a runs only compute shaders, and this is a vertex shader"].assert_eq(&refused.diagnostics[0].message);
}

#[test]
fn a_vgpr_limit_spills_to_scratch_or_to_agprs() {
    let free = kernel(&pressure(60), on("gfx900")).statistics;
    assert!(free.vgprs >= 60 && free.spilled_vgprs == Some(0), "{free:?}");
    let limited = kernel(&pressure(60), Options { vgpr_limit: Some(24), ..on("gfx900") });
    assert!(limited.statistics.vgprs <= 24 && limited.statistics.spilled_vgprs > Some(30));
    assert_eq!(field(&limited, "SCRATCH_EN"), 1);
    let accumulating = kernel(&pressure(300), on("gfx90a"));
    assert!(count(&accumulating, "v_accvgpr_write") > 40);
    assert_eq!(field(&accumulating, "SCRATCH_EN"), 0);
}

#[test]
fn far_spill_slots_share_their_offset() {
    let shader = kernel(&pressure(1500), Options { vgpr_limit: Some(24), ..on("gfx900") });
    assert!(shader.statistics.scratch_bytes > Some(4096));
    assert!((1..10).contains(&count(&shader, "s_add_u32")), "{}", count(&shader, "s_add_u32"));
}

#[test]
fn what_follows_an_endless_loop_is_dropped() {
    let body = "float v = 1.3;
        for (int a = 0; a < 2; a++) {
            for (int b = 0; b < 2; b++) { f[b] = v; for (int c = 0; c < 2;) { f[a + b + c] = v; v += 0.4; } }
            f[a] = v;
            v += 0.4;
        }
        r[9] = 2u;";
    for target in ["gfx803", "gfx1100"] {
        assert_eq!(count(&kernel(body, on(target)), "offset:36"), 0);
    }
}

#[test]
fn an_sgpr_limit_spills_to_lanes() {
    let loads: String = (0..40).map(|k| format!("uint s{k} = n * {}u + m;", 2 * k + 3)).collect();
    let uses: String = (0..40).map(|k| format!("r[x + s{k}] = s{};", 39 - k)).collect();
    let body = format!("{loads} for (uint x = i; x < m; x++) {{ {uses} }}");
    let limited = kernel(&body, Options { sgpr_limit: Some(32), ..on("gfx900") });
    assert!(limited.statistics.sgprs <= 32 && count(&limited, "v_writelane") > 0, "{}", listing(&limited));
}

#[test]
fn a_limit_that_cannot_be_met_is_an_error() {
    let source = format!("{PIXEL}void main() {{ shade = textureGrad(map, st, st * 2.0, st * 3.0).x; }}");
    let refused = report("a.frag", &source, Options { vgpr_limit: Some(4), ..on("gfx900") });
    expect!["this shader cannot be made to fit in 4 VGPRs, even with spilling"]
        .assert_eq(&refused.diagnostics[0].message);
}

#[test]
fn a_refused_sgpr_limit_is_named_as_it_was_given() {
    let source = format!("{PIXEL}void main() {{ shade = texture(map, st).x; }}");
    let refused = report("a.frag", &source, Options { sgpr_limit: Some(12), ..on("gfx900") });
    expect!["this shader cannot be made to fit in 12 SGPRs, even with spilling"]
        .assert_eq(&refused.diagnostics[0].message);
}

#[test]
fn waves_per_eu_bounds_the_registers() {
    let shader = kernel(&pressure(60), Options { waves_per_eu: Some(8), ..on("gfx900") });
    assert!(shader.statistics.waves_per_simd >= Some(8), "{:?}", shader.statistics);
}

#[test]
fn kept_denormals_rule_out_the_flushing_multiply_add() {
    let body = "f[i] = f[i] * f[i + 1u] + f[i + 2u];";
    let (flushed, kept) =
        (kernel(body, on("gfx900")), kernel(body, Options { denormals: Some(Denormals::Keep), ..on("gfx900") }));
    assert_eq!((field(&flushed, "FLOAT_MODE"), count(&flushed, "v_fma")), (0xc0, 0));
    assert_eq!((field(&kept, "FLOAT_MODE"), count(&kept, "v_fma")), (0xf0, 1));
}

#[test]
fn robust_access_keeps_offsets_where_they_are_checked() {
    let offen =
        |robust_buffer_access| count(&kernel("r[n] = i;", Options { robust_buffer_access, ..on("gfx900") }), "offen");
    assert_eq!((offen(false), offen(true)), (0, 1));
}

#[test]
fn wgp_mode_reaches_its_field() {
    let mode = |wgp_mode| field(&kernel("r[i] = i;", Options { wgp_mode, ..on("gfx1030") }), "WGP_MODE");
    assert_eq!((mode(None), mode(Some(true))), (0, 1));
}

#[test]
fn a_workgroup_on_two_compute_units_drops_stale_cache_lines() {
    let source =
        BUFFERS.replace("64", "256") + "void main() { r[i] = n; groupMemoryBarrier(); barrier(); f[i] = r[255u - i]; }";
    for (target, invalidation) in [("gfx1030", "buffer_gl0_inv"), ("gfx1201", "global_inv scope:SCOPE_SE")] {
        let code = |wgp_mode| listing(&shader("a.comp", &source, Options { wgp_mode, ..on(target) }));
        assert!(code(Some(true)).rsplit_once("s_barrier").unwrap().1.contains(invalidation), "{}", code(Some(true)));
        assert!(!code(Some(false)).contains(invalidation));
    }
}

#[test]
fn memory_that_is_not_private_goes_past_the_cache() {
    let bypasses = |qualifier: &str| {
        let source = format!(
            "#extension GL_KHR_memory_scope_semantics : enable\n#pragma use_vulkan_memory_model
            layout(binding = 0) {qualifier} buffer B {{ uint r[]; }}; void main() {{ r[0] = r[r[1]]; }}"
        );
        count(&shader("a.comp", &source, on("gfx900")), "glc")
    };
    assert_eq!((bypasses(""), bypasses("nonprivate")), (0, 3));
}

#[test]
fn a_shader_that_runs_per_sample_sees_only_its_own_coverage() {
    let masks = |qualifier: &str| {
        let source = format!(
            "layout(location = 0) {qualifier} in float v; layout(location = 0) out uvec2 o;
            void main() {{ o = uvec2(v, gl_SampleMaskIn[0]); }}"
        );
        count(&shader("a.frag", &source, on("gfx803")), "v_and_b32")
    };
    assert_eq!((masks("centroid"), masks("sample")), (0, 1));
}

#[test]
fn with_xnack_a_load_keeps_its_address() {
    let overwrites =
        |xnack| count(&kernel("r[0] = r[i * 3u];", Options { xnack, ..on("gfx900") }), "buffer_load_dword v0, v0");
    assert_eq!((overwrites(false), overwrites(true)), (1, 0));
}

#[test]
fn an_offset_folds_even_where_its_sum_could_be_one_instruction() {
    let source =
        format!("{BUFFERS}shared uint tile[99]; void main() {{ tile[r[i]] = i; r[i] = tile[r[i + 64u] + 3u]; }}");
    assert_eq!(count(&shader("a.comp", &source, on("gfx900")), "offset:12"), 1);
}

#[test]
fn a_global_past_a_limit_is_refused_at_its_declaration() {
    for declaration in ["layout(set = 40, binding = 0) buffer B { uint a[]; };", "uint a[1000000];"] {
        let refused = report("a.comp", &format!("{declaration}\nvoid main() {{ a[a[0]] = 1u; }}"), on("gfx900"));
        assert_eq!(refused.diagnostics[0].line, Some(3), "{:?}", refused.diagnostics);
    }
}
