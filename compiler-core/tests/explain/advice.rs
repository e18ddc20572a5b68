//! Advice, and the occupancy chart.

use wavescope_core::Options;
use wavescope_core::explain::AdviceKind::{self, *};

use crate::{TARGETS, explain, on};

const HEADER: &str = "#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D pictures[8];
layout(binding = 1) buffer Block { uint same; vec4 table[]; };
layout(location = 0) flat in uint own;
layout(location = 0) out vec4 colour;
void main() {
";

/// Each piece of advice, with its line within the body.
#[track_caller]
fn advice(body: &str, options: Options) -> Vec<(AdviceKind, u32)> {
    let advice = explain(&[("a.frag", &format!("{HEADER}{body}\n}}"))], options).parts.advice.unwrap();
    let lasting = advice.into_iter().filter(|advice| advice.kind != NearNextWave);
    lasting.map(|advice| (advice.kind, advice.source.unwrap().line - HEADER.lines().count() as u32)).collect()
}

#[track_caller]
fn check(body: &str, expected: &[(AdviceKind, u32)]) {
    TARGETS.into_iter().for_each(|target| assert_eq!(advice(body, on(target)), expected, "{target}"));
}

#[test]
fn descriptor_indices_are_judged_by_whether_lanes_differ() {
    check("\ncolour = texture(pictures[own], vec2(0));", &[(MissingNonUniform, 2)]);
    check("\ncolour = texture(pictures[nonuniformEXT(own)], vec2(0));", &[(DescriptorLoop, 2)]);
    check("colour = texture(pictures[same], vec2(0));", &[]);
    check("colour = texture(pictures[nonuniformEXT(same)], vec2(0));", &[]);
}

#[test]
fn only_division_by_a_variable_is_named() {
    check("uint a = own / 7u;\nuint b = own % same;\ncolour = vec4(a + b);", &[(IntegerDivision, 2)]);
    check("uint unused = own / same;\ncolour = vec4(1);", &[]);
}

#[test]
fn doubles_are_named() {
    check("float x = table[own].x;\ncolour = vec4(double(x) * 0.1lf + 1e-20lf);", &[(Doubles, 2)]);
}

#[test]
fn a_large_array_with_a_varying_index_is_in_scratch() {
    let body = "vec4 local[200];\nfor (uint i = 0; i < same; i++) local[i] = table[i];\ncolour = local[own];";
    for target in TARGETS {
        let mut found = advice(body, on(target));
        found.sort();
        assert_eq!(found, [(Scratch, 2), (Scratch, 3)], "{target}");
    }
}

#[test]
fn spills_are_named_once() {
    let body = "vec4 kept[10]; for (uint i = 0; i < 10; i++) kept[i] = table[own + i];
                for (uint n = 0; n < same; n++) for (uint i = 0; i < 10; i++) kept[i] *= kept[(i + 3) % 10];
                colour = kept[0] + kept[1];";
    for target in TARGETS {
        assert_eq!(advice(body, on(target)), [], "{target}");
        assert_eq!(advice(body, Options { vgpr_limit: Some(24), ..on(target) }), [(Spill, 2)], "{target}");
    }
}

#[test]
fn a_few_registers_over_a_step_are_named() {
    let using = |last: u32| explain(&[("a.s", &format!("v_mov_b32 v{last}, 0\ns_endpgm"))], on("gfx900")).parts;
    let near = using(65);
    let (chart, advice) = (near.occupancy.unwrap(), near.advice.unwrap());
    let next = chart.next_wave.unwrap();
    assert_eq!((chart.waves, next.waves, next.max_vgprs, next.max_sgprs), (3, 4, Some(64), None));
    assert_eq!(Vec::from_iter(advice.iter().map(|advice| advice.kind)), [NearNextWave]);
    assert!(advice[0].message.starts_with("4 waves per SIMD need at most 64 VGPRs (now 66)."));
    // The table of AMD's manuals for GCN.
    let steps: Vec<_> = chart.by_vgprs.steps.iter().map(|step| (step.up_to, step.waves)).collect();
    assert_eq!(steps, [(24, 10), (28, 9), (32, 8), (36, 7), (40, 6), (48, 5), (64, 4), (84, 3), (128, 2), (256, 1)]);
    assert_eq!(using(83).advice.unwrap(), []);
    assert_eq!(using(23).occupancy.unwrap().next_wave, None);
}

#[test]
fn what_the_next_wave_asks_for_gives_it() {
    let chart = |threads: u32, bytes: u32| {
        let source = format!(
            "#version 450
            layout(local_size_x = {threads}) in;
            layout(binding = 0) buffer Block {{ uint words[]; }};
            shared uint tile[{bytes} / 4];
            void main() {{ tile[words[1]] = words[2]; barrier(); words[0] = tile[words[3]]; }}"
        );
        explain(&[("a.comp", &source)], on("gfx900")).parts.occupancy.unwrap()
    };
    let next = chart(256, 20_000).next_wave.unwrap();
    assert_eq!((next.waves, next.max_lds_bytes), (4, Some(16_384)));
    assert_eq!((chart(256, 16_384).waves, chart(256, 16_388).waves), (4, 3));
    let next = chart(128, 4).next_wave.unwrap();
    assert_eq!((chart(128, 4).waves, next.workgroup_size, chart(64, 4).waves), (8, Some(64), next.waves));
}
