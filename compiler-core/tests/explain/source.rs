//! Source lines, names and passes.

use wavescope_core::Options;
use wavescope_core::compare::{Verdict, compare};

use crate::{TARGETS, explain, line_of, on};

/// Each line ends with what only its own instructions have in their text.
const ONE_PER_LINE: [(&str, &str); 3] = [
    (
        "a.frag",
        "#version 450
        layout(location = 0) in vec4 inputs;
        layout(binding = 0) uniform sampler2D picture;
        layout(binding = 1) uniform Block { float scale; };
        layout(location = 0) out vec4 colour;
        void main() {
            vec4 own = inputs; // v_interp
            float a = sqrt(own.x); // v_sqrt
            float b = exp2(own.y); // v_exp
            float c = texture(picture, vec2(a, b)).x; // image_sample
            float d = floor(c); // v_floor
            if (d > own.z) { // v_cmp
                d = log2(d); // v_log
                d += textureGather(picture, vec2(d)).y; // image_gather4
            }
            float e = scale; // s_buffer_load
            float f = sin(d * e); // v_sin
            colour = vec4(f); // mrt0
        }",
    ),
    (
        "a.comp",
        "#version 450
        layout(local_size_x = 256) in;
        layout(binding = 0) buffer Block { uint total; uint words[]; };
        shared uint tile[256];
        void main() {
            uint own = gl_LocalInvocationID.x;
            uint a = bitfieldReverse(own); // v_bfrev
            tile[own] = a; // ds_write ds_store
            barrier(); // s_barrier
            uint b = tile[a >> 24]; // ds_read ds_load
            while (b > 9u) {
                b = bitCount(b); // v_bcnt
            }
            uint c = atomicXor(words[own], b); // atomic_xor
            words[c] = b; // buffer_store
        }",
    ),
    (
        "a.vert",
        "#version 450
        layout(location = 0) in vec4 corner;
        void main() {
            vec4 own = corner; // buffer_load
            float a = ceil(own.x); // v_ceil
            float b = inversesqrt(own.y); // v_rsq
            float c = cos(own.z); // v_cos
            gl_Position = vec4(a, b, c, 1); // pos0
        }",
    ),
];

#[test]
fn each_distinctive_operation_has_its_own_line() {
    for (target, (name, source)) in TARGETS.into_iter().flat_map(|target| ONE_PER_LINE.map(|file| (target, file))) {
        let code = explain(&[(name, source)], on(target)).shader.code;
        for (line, marks) in
            (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once("// ")?.1)))
        {
            let marked = code.iter().filter(|row| marks.split(' ').any(|mark| row.text.contains(mark)));
            let lines: Vec<_> = marked.map(|row| row.line).collect();
            assert!(
                !lines.is_empty() && lines.iter().all(|&it| it == Some(line)),
                "{target} {name} {marks}: {lines:?}"
            );
        }
    }
}

#[test]
fn a_wait_has_the_line_that_needs_the_result() {
    let (name, source) = ONE_PER_LINE[0];
    let explained = explain(&[(name, source)], on("gfx1030"));
    let (sample, waits) = (explained.rows("image_sample")[0] as u32, explained.parts.waits.unwrap());
    let wait = waits.iter().find(|wait| wait.waits_for == [sample]).unwrap().row as usize;
    assert_eq!(explained.shader.code[wait].line, Some(line_of(source, "floor")));
    assert!(explained.parts.cycles.unwrap()[wait] > 250);
}

const CALLER: &str = "#version 450
#include \"outer.h\"
layout(location = 0) in vec2 place;
layout(location = 0) out vec2 colour;
void main() {
    colour.x = outer(place.x);
    colour.y = outer(place.y);
}";
const OUTER: &str = "#include \"inner.h\"\nfloat outer(float x) {\n    return inner(x);\n}";
const INNER: &str = "float inner(float x) {\n    return sqrt(x);\n}";

#[test]
fn chains_lead_through_each_call_to_the_shader() {
    let explained = explain(&[("a.frag", CALLER), ("outer.h", OUTER), ("inner.h", INNER)], on("gfx900"));
    let map = explained.parts.source.as_ref().unwrap();
    let chain = |row| Vec::from_iter(map.chain(row).map(|it| format!("{}:{}", map.files[it.file as usize], it.line)));
    let mut chains: Vec<_> = explained.rows("v_sqrt").into_iter().map(|row| chain(row).join(" ")).collect();
    chains.sort();
    assert_eq!(chains, ["inner.h:2 outer.h:3 a.frag:6", "inner.h:2 outer.h:3 a.frag:7"]);
    let call = map.lines.iter().find(|it| map.files[it.file as usize] == "outer.h" && it.line == 3).unwrap();
    assert_eq!((call.instructions, call.total_instructions), (0, 2));
}

#[test]
fn an_included_main_leads_to_its_include() {
    let main = "layout(location = 0) out float colour;\nvoid main() { colour = sqrt(gl_FragCoord.x); }";
    let files = [("a.frag", "#version 450\n\n#include \"a.h\""), ("a.h", "#include \"main.h\""), ("main.h", main)];
    let explained = explain(&files, on("gfx900"));
    let map = explained.parts.source.as_ref().unwrap();
    let chain = map.chain(explained.rows("v_sqrt")[0]).map(|it| (&*map.files[it.file as usize], it.line));
    assert_eq!(Vec::from_iter(chain), [("main.h", 2), ("a.h", 1), ("a.frag", 3)]);
}

const LOOP: &str = "#version 450
layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Block { int count; };
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
void main() {
    vec4 base = texture(picture, place);
    vec3 sum = vec3(0);
    for (int i = 0; i < count; i++)
        sum += textureLod(picture, place * float(i), 0.0).rgb;
    colour = base * sum.xyzx;
}";

#[test]
fn the_values_at_the_peak_have_their_names() {
    for target in TARGETS {
        let values = explain(&[("a.frag", LOOP)], on(target)).parts.pressure.unwrap().peak_values;
        for (name, count, line) in [("base", 4, "vec4 base"), ("sum", 3, "sum +=")] {
            let value = values.iter().find(|it| it.is_vector && it.name.as_deref() == Some(name));
            let found = value.map(|it| (it.count, it.source.as_ref().unwrap().line));
            assert_eq!(found, Some((count, line_of(LOOP, line))), "{target} {name}: {values:#?}");
        }
    }
}

#[test]
fn keeping_the_passes_changes_no_code() {
    let plain = explain(&[("a.frag", LOOP)], on("gfx1030"));
    let kept = explain(&[("a.frag", LOOP)], Options { keep_passes: true, ..on("gfx1030") });
    assert_eq!((plain.parts.passes, &plain.shader), (None, &kept.shader));
    let passes = kept.parts.passes.unwrap();
    let text = |name: &str| &passes.iter().find(|pass| pass.name.ends_with(name)).unwrap().text;
    assert!(text("translation").contains("loop"));
    assert!(text("selection").contains("= image_sample") && !text("selection").contains(":v"));
    assert!(text("allocation").contains(":v0"));
    assert!(text("encoding").contains("s_waitcnt"));
}

#[test]
fn a_comparison_shows_the_edit_and_not_the_renaming() {
    let before = explain(&[("a.s", "v_mul_f32 v1, v0, v0\nv_add_f32 v2, s4, v1\ns_endpgm")], on("gfx900")).shader;
    let after = "v_mul_f32 v5, v3, v3\nv_sqrt_f32 v5, v5\nv_add_f32 v0, s9, v5\ns_endpgm";
    let comparison = compare(&before, &explain(&[("a.s", after)], on("gfx900")).shader);
    let rows: Vec<_> = comparison.rows.iter().map(|pair| (pair.before, pair.after)).collect();
    assert_eq!(rows, [(Some(0), Some(0)), (None, Some(1)), (Some(1), Some(2)), (Some(2), Some(3))]);
    let valu = comparison.changes.iter().find(|change| change.key == "valu").unwrap();
    assert_eq!((valu.before, valu.after, valu.verdict), (2, 3, Verdict::Hurt));
}
