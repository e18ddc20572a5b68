//! Where we do as the driver does, though other code would be as right.

use super::*;

#[test]
fn mediump_changes_nothing() {
    let code = |precision| {
        let body = format!("{precision} vec2 v = st * st.yx + 3.0; shade = v.x * v.y;");
        listing(&shader("a.frag", &format!("{PIXEL}void main() {{ {body} }}"), on("gfx1030")))
    };
    assert_eq!(code("mediump"), code("highp"));
}

#[test]
fn a_workgroup_of_one_wave_has_no_barrier() {
    let source =
        format!("{BUFFERS}shared uint tile[64]; void main() {{ tile[i] = n; barrier(); r[i] = tile[63u - i]; }}");
    for (wave_size, barriers) in [(64, 0), (32, 1)] {
        let options = Options { wave_size: Some(wave_size), ..on("gfx1030") };
        assert_counts(&shader("a.comp", &source, options), &[("s_barrier", barriers)]);
    }
}

#[test]
fn a_uniform_index_gets_no_loop_however_it_is_marked() {
    for (index, loops) in [("n", 0), ("i", 1)] {
        let source = format!(
            "#extension GL_EXT_nonuniform_qualifier : enable
            {BUFFERS}layout(binding = 3) uniform sampler2D maps[];
            void main() {{ f[i] = textureLod(maps[nonuniformEXT({index})], vec2(0.5), 0.0).x; }}"
        );
        assert_counts(&shader("a.comp", &source, on("gfx1030")), &[("s_cbranch_execnz", loops)]);
    }
}

#[test]
fn an_invariant_position_is_not_rearranged() {
    for (qualifier, products) in [("", 1), ("invariant gl_Position;", 2)] {
        let source = format!(
            "layout(location = 0) in float x; {qualifier} void main() {{ gl_Position = vec4(x * 3.0 * 5.0); }}"
        );
        assert_counts(&shader("a.vert", &source, on("gfx900")), &[("v_mul_f32", products)]);
    }
}

#[test]
fn a_test_for_nan_is_kept() {
    assert_counts(&kernel("r[i] = uint(isnan(f[i]));", on("gfx900")), &[("v_cmp", 1)]);
    assert_counts(&kernel("r[i] = uint(!(f[i] < 2.0));", on("gfx900")), &[("v_cmp_le_f32", 0), ("v_cmp_ge_f32", 0)]);
}

#[test]
fn waves_are_given_up_to_start_loads_early() {
    let taps: String = (0..24).map(|k| format!("sum = sum * sum + textureLod(map, st + {k}.5, 0.0);")).collect();
    let source = format!("{PIXEL}void main() {{ vec4 sum = vec4(0); {taps} shade = length(sum); }}");
    let waves = |options| shader("a.frag", &source, options).statistics.waves_per_simd.unwrap();
    assert!((4..10).contains(&waves(on("gfx900"))));
    assert_eq!(waves(Options { waves_per_eu: Some(10), ..on("gfx900") }), 10);
}
