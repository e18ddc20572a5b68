//! What the hardware needs and the emulator does not notice: cache bits, and room for its faults.

use super::*;

/// What follows the operands of the first instruction that contains this text.
fn modifiers(shader: &ShaderReport, text: &str) -> String {
    let line = shader.code.iter().find(|line| line.text.contains(text)).expect("there is such an instruction");
    line.text.split_once("offen").expect("it has an offset").1.trim().into()
}

#[test]
fn coherent_accesses_and_atomics_reach_the_whole_device() {
    let source = "layout(local_size_x = 64) in;
        layout(binding = 0) coherent buffer Shared { uint c[]; };
        layout(binding = 1) buffer Plain { uint p[]; };
        void main() { uint i = gl_LocalInvocationID.x; c[i] = c[i * i]; atomicAdd(p[i], 1u); }";
    for (target, expected) in [
        ("gfx900", ["glc", "glc", ""]),
        ("gfx942", ["sc1", "sc1", ""]),
        ("gfx1030", ["glc dlc", "glc", ""]),
        ("gfx1100", ["glc", "", ""]),
        ("gfx1201", ["scope:SCOPE_DEV"; 3]),
    ] {
        let shader = shader("a.comp", source, on(target));
        let found = ["buffer_load", "buffer_store", "buffer_atomic"].map(|access| modifiers(&shader, access));
        assert_eq!(found, expected, "{target}");
    }
}

#[test]
fn tessellation_levels_go_past_the_caches_on_gfx12() {
    let source = "layout(vertices = 3) out;
        void main() { gl_TessLevelOuter = float[](1., 2., 3., 4.); gl_TessLevelInner = float[](5., 6.); }";
    assert_ne!(count(&shader("a.tesc", source, on("gfx1201")), "scope:SCOPE_SYS"), 0);
}

#[test]
fn a_gather_of_halves_has_room_for_four_vgprs_on_gfx9() {
    let body = "f16vec4 t = f16vec4(textureGather(map, st)); shade = float(t.x * t.y + t.z * t.w);";
    let limited = Options { vgpr_limit: Some(8), ..on("gfx900") };
    let shader = shader("a.frag", &format!("{PIXEL}void main() {{ {body} }}"), limited);
    let gather = shader.code.iter().find(|line| line.text.contains("gather4")).unwrap();
    assert!(gather.text.ends_with("d16"), "{}", gather.text);
    let first: u32 = gather.text.split(['[', ':']).nth(1).unwrap().parse().unwrap();
    assert!(first + 4 <= 4 * (field(&shader, "VGPRS") + 1), "{}", listing(&shader));
}

#[test]
fn with_xnack_no_access_is_in_flight_at_a_barrier() {
    let source = "layout(local_size_x = 128) in;
        layout(binding = 0) buffer Out { uint r[]; };
        void main() { r[gl_LocalInvocationID.x] = 1u; barrier(); }";
    let shader = shader("a.comp", source, Options { xnack: true, ..on("gfx902") });
    assert!(listing(&shader).contains("s_waitcnt vmcnt(0)\ns_barrier"), "{}", listing(&shader));
}
