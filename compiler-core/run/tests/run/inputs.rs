//! Inputs go where the shader's layout says, and results come back typed by it.

use expect_test::expect;
use wavescope_run::{Outcome, Settings, Slot, Upload};

use crate::{finish, plan, with_values};

fn tables(outcome: &Outcome, rows: u32) -> String {
    let mut text = String::new();
    for table in &outcome.tables {
        let headings: Vec<_> = table.headings().into_iter().map(|(name, ty)| format!("{name} ({ty})")).collect();
        text += &format!("{}, {} rows: {}\n", table.title, table.rows, headings.join(" | "));
        (0..rows.min(table.rows)).for_each(|row| text += &format!("  {}\n", table.row(row).join(" | ")));
    }
    text
}

#[test]
fn values_follow_the_layout_of_their_block() {
    const SHADER: &str = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(constant_id = 0) const int PAIRS = 1;
        struct Light { vec3 place; int16_t kind; float steps[2 * PAIRS]; };
        layout(binding = 0, std140) uniform U { layout(row_major) mat2x3 turn; Light lights[2]; uint64_t wide; } u;
        layout(binding = 1) buffer B { uint64_t wide; mat2x3 turn; float16_t small; Light lights[]; };
        void main() {
            wide = u.wide + 1;
            turn = u.turn;
            small = 0.1hf;
            for (int i = 0; i < 2; i++) {
                lights[i].place = u.lights[i].place;
                lights[i].kind = u.lights[i].kind;
                lights[i].steps[0] = u.lights[i].steps[1];
            }
        }";
    let values = [
        ("u.turn", "index"),
        ("u.wide", "0xfffffffffffffffe"),
        ("u.lights[].place", "1, 2, 3, 4"),
        ("u.lights[].kind", "-7, 300"),
        ("u.lights[].steps[]", "index"),
        ("lights[].steps[]", "-1"),
    ];
    let settings = Settings { elements: Some(2), ..with_values(&values) };
    expect![[r#"
        B, 1 rows: wide (u64) | turn (f32×2×3) | small (f16)
          18446744073709551615 | 0.0, 1.0, 2.0, 3.0, 4.0, 5.0 | 0.099975586
        B: lights, 2 rows: place (f32×3) | kind (i16) | steps[] (f32 [2])
          1.0, 2.0, 3.0 | -7 | 1.0, -1.0
          4.0, 1.0, 2.0 | 300 | 3.0, -1.0
    "#]]
    .assert_eq(&tables(&finish(&plan("a.comp", "gfx1030", SHADER, &settings).0), 9));
}

#[test]
fn a_file_decides_the_length_of_an_array() {
    const SHADER: &str = "layout(binding = 0) buffer B { uint length; ivec2 pairs[]; };
        void main() { length = pairs.length(); }";
    let mut settings = with_values(&[]);
    settings.uploads.insert(Slot::Binding(0, 0), vec![Upload::Bytes(vec![0xff; 8 + 3 * 8 + 4])]);
    expect![[r#"
        B, 1 rows: length (u32)
          3
        B: pairs, 3 rows: pairs (i32×2)
          -1, -1
    "#]]
    .assert_eq(&tables(&finish(&plan("a.comp", "gfx1030", SHADER, &settings).0), 1));
}

#[test]
fn vertices_show_every_output_and_what_was_not_written() {
    const SHADER: &str = "layout(location = 0) in vec2 position;
        layout(location = 1) in mat2 turn;
        layout(location = 0) out Out { flat ivec2 cell; float weights[2]; } next;
        layout(location = 3, component = 1) out vec2 partial;
        void main() {
            gl_Position = vec4(turn * position, 0.0, 1.0);
            next.cell = ivec2(gl_VertexIndex, -1);
            next.weights = float[](position.x, 0.25);
            partial.x = 5.0;
        }";
    let settings = Settings { vertices: Some(4), ..Settings::default() };
    expect![[r#"
        Vertices, 4 rows: gl_Position (f32×4) | next.cell (i32×2) | next.weights (f32 [2]) | partial (f32×2)
          -1.0, -1.0, 0.0, 1.0 | 0, -1 | -1.0, 0.25 | 5.0, –
          1.0, -1.0, 0.0, 1.0 | 1, -1 | 1.0, 0.25 | 5.0, –
          -1.0, 1.0, 0.0, 1.0 | 2, -1 | -1.0, 0.25 | 5.0, –
          1.0, 1.0, 0.0, 1.0 | 3, -1 | 1.0, 0.25 | 5.0, –
    "#]]
    .assert_eq(&tables(&finish(&plan("a.vert", "gfx900", SHADER, &settings).0), 4));
}

#[test]
fn a_picture_shows_its_inputs_and_the_cost_of_its_waves() {
    const SHADER: &str = "layout(location = 0) in vec2 uv;
        layout(location = 1) flat in uint turns;
        layout(location = 0) out vec4 colour;
        layout(location = 2) out uvec4 count;
        void main() {
            float blue = 0.0;
            for (uint turn = 0; turn < turns && uv.x > 0.5; turn++) blue += 0.1;
            colour = vec4(uv, blue, 2.0);
            count = uvec4(turns);
        }";
    let outcome = finish(&plan("a.frag", "gfx1030", SHADER, &with_values(&[("turns", "6")])).0);
    let [(_, colour), (name, count)] = &outcome.pictures[..] else { panic!("there are two targets") };
    assert_eq!([colour.pixel(0, 15), colour.pixel(15, 0)], [[8, 247, 0, 255], [247, 8, 153, 255]]);
    assert_eq!((name.as_str(), count.pixel(3, 3)), ("count", [6; 4]));
    let (waves, heat) = (outcome.waves.as_ref().unwrap(), outcome.waves.as_ref().unwrap().heat());
    assert_eq!([waves.at([7, 7]), waves.at([9, 8]), waves.at([16, 0])], [Some((0, 63)), Some((3, 1)), None]);
    assert!(heat.pixel(0, 0) == heat.pixel(7, 15) && heat.pixel(0, 0)[1] < heat.pixel(8, 0)[1]);
}

#[test]
fn every_kind_of_descriptor_has_a_default() {
    const SHADER: &str = "#extension GL_EXT_buffer_reference : require
        #extension GL_EXT_nonuniform_qualifier : require
        layout(buffer_reference) buffer Far { vec4 value; };
        layout(push_constant) uniform P { Far far; };
        uniform sampler1DArray line; uniform sampler3D volume; uniform samplerCubeArray cubes;
        uniform sampler2DShadow shadow; uniform usampler2DArray layers; uniform sampler2DMS samples;
        uniform samplerBuffer texels; uniform texture2D bare[]; uniform sampler filtering;
        layout(rgba16_snorm) uniform image2D canvas;
        layout(r32ui) uniform uimageBuffer tally;
        void main() {
            vec4 at = vec4(0.3), sum = far.value + texture(line, at.xy) + texture(volume, at.xyz) + texture(cubes, at);
            sum += texture(shadow, at.xyz) + vec4(texture(layers, at.xyz)) + texelFetch(samples, ivec2(1), 3);
            sum += texelFetch(texels, 5) + texture(sampler2D(bare[9], filtering), at.xy);
            imageStore(canvas, ivec2(1, 0), sign(sum));
            imageAtomicAdd(tally, 1, 7u);
        }";
    for target in crate::TARGETS {
        let outcome = finish(&plan("a.comp", target, SHADER, &with_values(&[])).0);
        assert_eq!(outcome.pictures[0].1.pixel(1, 0), [255; 4]);
        assert_eq!(outcome.tables[0].row(1), ["7, –, –, –"]);
    }
}
