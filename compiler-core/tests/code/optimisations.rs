//! One test for each optimisation that shows in the listing.

use super::*;

#[track_caller]
fn check(target: &str, body: &str, expected: &[(&str, usize)]) {
    assert_counts(&kernel(body, on(target)), expected);
}

#[track_caller]
fn check_pixel(target: &str, body: &str, expected: &[(&str, usize)]) {
    assert_counts(&shader("a.frag", &format!("{PIXEL}void main() {{ {body} }}"), on(target)), expected);
}

/// The numbers of the lines that contain the text.
fn lines(shader: &ShaderReport, text: &str) -> Vec<usize> {
    (0..shader.code.len()).filter(|&index| shader.code[index].text.contains(text)).collect()
}

#[test]
fn a_short_if_becomes_a_select() {
    let body = "uint x = r[i]; if (x > 9u) x = x * x; else x ^= 5u; r[i] = x;";
    check("gfx900", body, &[("v_cndmask", 1), ("exec", 0)]);
}

#[test]
fn nested_conditions_become_one() {
    check("gfx900", "uint x = r[i]; if (x > 9u) { if (i < 20u) r[0] = x; }", &[("s_cbranch", 1)]);
}

#[test]
fn a_whole_wave_branches_with_one_comparison_from_rdna_on() {
    check("gfx1030", "if (i < 20u) r[i] = 1u;", &[("v_cmpx", 1), ("saveexec", 0)]);
}

#[test]
fn invariant_work_leaves_its_loop() {
    let shader = kernel("float x = f[i]; do x = x * x + sqrt(float(i)); while (x < 9.0); f[i] = x;", on("gfx900"));
    assert!(lines(&shader, "v_sqrt")[0] < lines(&shader, ".L1:")[0], "{}", listing(&shader));
}

#[test]
fn a_load_of_a_constant_sinks_to_its_branch() {
    let shader = kernel("uint x = m; if (r[i] > 9u) r[i] = x;", on("gfx900"));
    assert!(lines(&shader, "s_buffer_load")[0] > lines(&shader, "s_cbranch")[0], "{}", listing(&shader));
}

#[test]
fn neighbouring_accesses_merge() {
    let body = "uvec3 v = uvec3(r[4u * i], r[4u * i + 1u], r[4u * i + 2u]); r[n] = v.z; r[n + 1u] = v.x + v.y;";
    check("gfx900", body, &[("buffer_load_dwordx3", 1), ("buffer_store_dwordx2", 1), ("offen", 1)]);
}

#[test]
fn distant_lds_accesses_pair_up() {
    let source = format!(
        "{BUFFERS}shared uint tile[256];
        void main() {{ tile[i] = n; tile[i + 70u] = m; barrier(); r[i] = tile[i + 3u] * tile[i + 40u]; }}"
    );
    assert_counts(&shader("a.comp", &source, on("gfx900")), &[("ds_write2_b32", 1), ("ds_read2_b32", 1), ("ds_", 2)]);
}

#[test]
fn constant_parts_of_addresses_become_offsets() {
    check("gfx900", "r[i + 100u] = r[i];", &[("offset:400", 1), ("v_add", 0)]);
}

#[test]
fn a_binding_that_is_never_written_is_loaded_once() {
    check("gfx900", "r[i] = uint(f[i]); r[i + 64u] = uint(f[i] * 3.0);", &[("buffer_load", 1)]);
}

#[test]
fn division_by_a_constant_multiplies() {
    check("gfx900", "r[i] /= 7u;", &[("v_mul_hi_u32", 1), ("v_rcp", 0)]);
    check("gfx900", "r[i] %= 16u;", &[("v_and_b32", 1), ("v_mul", 0)]);
}

#[test]
fn small_factors_multiply_in_24_bits() {
    check("gfx900", "r[i] = (r[i] & 0xfffu) * i;", &[("v_mul_u32_u24", 1), ("v_mul_lo", 0)]);
    check("gfx900", "r[i] = r[i] * i;", &[("v_mul_lo", 1)]);
}

#[test]
fn two_operations_become_one_instruction() {
    for (target, expression, wanted) in [
        ("gfx900", "x + y + i", "v_add3_u32"),
        ("gfx900", "(x << n) + y", "v_lshl_add_u32"),
        ("gfx900", "x << 3 | y", "v_lshl_or_b32"),
        ("gfx900", "x & y | i", "v_and_or_b32"),
        ("gfx900", "min(min(x, y), i)", "v_min3_u32"),
        ("gfx900", "clamp(x, 3u, 9u)", "v_med3_u32"),
        ("gfx900", "x >> 5 & 7u", "v_bfe_u32"),
        ("gfx900", "x & i | y & ~i", "v_bfi_b32"),
        ("gfx1030", "x ^ y ^ i", "v_xor3_b32"),
        ("gfx1100", "min(max(x, y), i)", "v_maxmin_u32"),
    ] {
        check(target, &format!("uint x = r[i], y = r[i + 64u]; r[i] = {expression};"), &[(wanted, 1)]);
    }
}

#[test]
fn a_negated_sum_costs_one_instruction() {
    check("gfx900", "f[i] = -(f[i] + f[i + 64u]);", &[("v_xor", 0), ("_f32", 1)]);
}

#[test]
fn half_floats_are_computed_in_pairs() {
    let body = "f16vec4 h = f16vec4(unpackFloat2x16(r[i]), unpackFloat2x16(r[i + 64u]));
        h = max(h * h.xxww + 2.0hf, h);
        r[i] = packFloat2x16(h.xy * h.zw);";
    check("gfx1030", body, &[("v_pk_fma_f16", 2), ("v_pk_max_f16", 2), ("v_pk_mul_f16", 1), ("_f16", 5)]);
}

#[test]
fn a_half_float_enters_a_product_without_a_conversion() {
    check("gfx1030", "f[i] = unpackHalf2x16(r[i]).y * f[i] + 2.0;", &[("v_fma_mix_f32", 1), ("v_cvt", 0)]);
}

#[test]
fn texels_that_become_half_floats_arrive_as_them() {
    let body = "f16vec2 h = f16vec2(texture(map, st).xy); shade = float(h.x * h.y);";
    check_pixel("gfx1030", body, &[(" d16", 1), ("v_cvt_f16", 0)]);
}

#[test]
fn a_uniform_condition_stays_in_scc() {
    check("gfx900", "if (n > 3u) r[i] = m;", &[("s_cmp", 1), ("s_cbranch_scc", 1), ("exec", 0), ("v_cmp", 0)]);
    check("gfx900", "r[i] = n > 3u ? n : m;", &[("s_cselect_b32", 1), ("v_cndmask", 0)]);
}

#[test]
fn one_lane_makes_the_atomics_that_share_an_address() {
    check("gfx1030", "r[i + 1u] = atomicAdd(r[0], 1u);", &[("v_mbcnt_lo", 1), ("v_readfirstlane", 1), ("_atomic_", 1)]);
    check("gfx1030", "atomicAdd(r[i], 1u);", &[("v_mbcnt_lo", 0), ("exec", 0)]);
}

#[test]
fn values_go_round_a_loop_and_into_a_tuple_without_copies() {
    let body = "vec2 v = vec2(f[i], f[i + 64u]);
        for (uint k = 0u; k < n; k++) v = v * v + 1.0;
        f[2u * i] = v.x; f[2u * i + 1u] = v.y;";
    check("gfx1030", body, &[("v_mov", 0), ("buffer_store_dwordx2", 1)]);
}

#[test]
fn constants_are_made_again_and_not_spilled() {
    let stores: String = (0..40).map(|k| format!("r[i * 99u + {}u] = {}u;", 2 * k, 1000 + k)).collect();
    let shader =
        kernel(&format!("{stores} memoryBarrier(); {stores}"), Options { vgpr_limit: Some(12), ..on("gfx900") });
    assert_eq!(shader.statistics.spilled_vgprs, Some(0), "{}", listing(&shader));
}

#[test]
fn loads_move_up_into_a_clause() {
    let body = "float x = sqrt(f[i]); x = sin(x) * f[i + 64u]; x = cos(x) * f[i + 128u]; r[i] = uint(x);";
    let shader = kernel(body, on("gfx1030"));
    let clause = lines(&shader, "s_clause 0x2")[0];
    assert_eq!(lines(&shader, "buffer_load"), [clause + 1, clause + 2, clause + 3], "{}", listing(&shader));
}

#[test]
fn an_exchange_between_neighbours_is_part_of_its_user() {
    let source = format!(
        "#extension GL_KHR_shader_subgroup_shuffle : enable
        {BUFFERS}void main() {{ f[i] = f[i] + subgroupShuffleXor(f[i], 1u); }}"
    );
    assert_counts(&shader("a.comp", &source, on("gfx1030")), &[("v_add_f32_dpp", 1), ("v_mov", 0), ("ds_", 0)]);
}

#[test]
fn a_shuffle_of_64_lanes_needs_no_loop() {
    let source = format!(
        "#extension GL_KHR_shader_subgroup_shuffle : enable
        {BUFFERS}void main() {{ f[i] = subgroupShuffle(f[i], r[i]); }}"
    );
    for target in ["gfx900", "gfx1030", "gfx1100"] {
        assert_counts(&shader("a.comp", &source, Options { wave_size: Some(64), ..on(target) }), &[("branch", 0)]);
    }
}

#[test]
fn stores_of_one_constant_share_its_registers() {
    let body = "for (uint k = 0u; k < 12u; k++) r[16u * i + k] = 0u;";
    check("gfx900", body, &[("buffer_store_dwordx4", 3), ("v_mov", 4)]);
}

#[test]
fn an_if_around_a_sample_is_flattened_only_on_request() {
    for (attribute, branches) in [("", 1), ("[[flatten]]", 0)] {
        let source = format!(
            "#extension GL_EXT_control_flow_attributes : enable
            {PIXEL}void main() {{ float x = st.x; {attribute} if (x > 0.5) x = textureLod(map, st, 0.0).x; shade = x; }}"
        );
        assert_counts(&shader("a.frag", &source, on("gfx900")), &[("s_cbranch", branches)]);
    }
}

#[test]
fn mixed_precision_takes_its_constants_from_registers() {
    let body = "r[i] = packFloat2x16(f16vec2(f[i] * 0.3, f[i + 64u] * 0.7));";
    check("gfx1030", body, &[("v_fma_mix", 2), (", 0x3e99999a,", 0), (", 0x3f333333,", 0)]);
}

#[test]
fn a_spilled_value_goes_round_a_loop_in_one_slot() {
    let start: String = (0..=40).map(|k| format!("uint v{k} = i + {k}u;")).collect();
    let steps: String = (0..40).map(|k| format!("v{k} = 3u * v{};", k + 1)).collect();
    let body = format!("{start} for (uint k = 0; k < n; k++) {{ {steps} v40 = r[k]; }} r[i] = v0;");
    let shader = kernel(&body, Options { vgpr_limit: Some(16), ..on("gfx1100") });
    // Each is stored before the loop and once in it, and loaded once.
    assert!((25..=41).contains(&count(&shader, "scratch_load")), "{}", listing(&shader));
    assert!(count(&shader, "scratch_store") <= 2 * count(&shader, "scratch_load"), "{}", listing(&shader));
}
