//! The graphics shaders of `cases/`, and text as people save it.

use wavescope_core::{File, Report};
use wavescope_difftest::job::{Job, Launch, by_location};
use wavescope_emulator::{Draw, Resource, Resources, Sampler};

use crate::{bits, bound, buffer, check, image, one_pixel, report};

const TARGETS: [&str; 3] = ["gfx900", "gfx1030", "gfx1201"];

fn text(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn case(name: &str) -> File {
    File::new(name, text(name))
}

fn code(report: &Report) -> Vec<&str> {
    assert!(!report.has_errors(), "{:?}", report.diagnostics);
    report.shaders[0].code.iter().map(|line| line.text.as_str()).collect()
}

fn count(report: &Report, mnemonic: &str) -> usize {
    code(report).iter().filter(|line| line.starts_with(mnemonic)).count()
}

/// The source line of the last export.
fn export_place(report: &Report) -> (Option<&str>, Option<u32>) {
    let export = report.shaders[0].code.iter().rfind(|line| line.text.starts_with("exp")).unwrap();
    (export.file.as_deref(), export.line)
}

fn one_vertex(resources: Resources, index: u32, attribute: [f32; 4]) -> Job {
    let attributes = [(0, vec![attribute.map(f32::to_bits); 2])].into();
    let draw = Draw { attributes, vertices: 1, first_vertex: index, ..Draw::default() };
    Job { resources, written: Vec::new(), launch: Launch::Vertices { draw, locations: Vec::new() } }
}

#[test]
fn a_sampler_as_an_argument() {
    let map = Resource::Combined(image(1, 1, &[1., 0.5, 0., 1.]), Sampler::default());
    let job = one_pixel(bound([(3, map)]), |triangle| triangle.corners[0].parameters = by_location([[0; 4]]));
    check(&case("combined-sampler.frag"), &job, &bits(&[0.5, 0.25, 0., 0.5]));
    for target in TARGETS {
        assert_eq!(count(&report(case("combined-sampler.frag"), target), "image_sample"), 1);
    }
}

#[test]
fn shadertoy_as_pasted() {
    let pasted = File::new("pasted", text("shadertoy-const-macro.frag"));
    let (resolution, time) = ([6., 4., 1.], 2.);
    let uniforms = buffer(&bits(&[&resolution[..], &[time]].concat()));
    check(&pasted, &one_pixel(bound([(0, uniforms)]), |_| {}), &bits(&[0.25, 0.5, 0.75, 1.5 / 6. + time]));
    let lines: Vec<_> = report(pasted, "gfx1030").shaders[0].code.iter().filter_map(|line| line.line).collect();
    assert!(lines.contains(&6) && lines.iter().all(|line| (4..=8).contains(line)), "{lines:?}");
}

#[test]
fn loose_uniforms_in_es() {
    let job = one_vertex(bound([(0, buffer(&bits(&[10., 20., 30., 2.])))]), 0, [1., 2., 3., 1.]);
    for version in ["310", "300"] {
        let file = File::new("a.vert", text("es-loose-uniforms.vert").replace("310", version));
        check(&file, &job, &bits(&[12., 24., 36., 1.]));
    }
}

#[test]
fn no_version_and_opengl_s_vertex_id() {
    check(&case("no-version-vertexid.vert"), &one_vertex(bound([]), 1, [0.; 4]), &bits(&[3., 1., 0.25, 1.]));
    let assumptions = report(case("no-version-vertexid.vert"), "gfx1030").assumptions;
    assert!(assumptions.iter().any(|line| line.contains("version 460 is assumed")), "{assumptions:?}");
}

#[test]
fn a_lone_vertex_input_stays_live() {
    check(&case("lone-vertex-input.vert"), &one_vertex(bound([]), 0, [0., 1., 2., -1.]), &bits(&[1., 2., 4., 0.5]));
    for target in TARGETS {
        assert_eq!(count(&report(case("lone-vertex-input.vert"), target), "v_exp_f32"), 4);
    }
}

#[test]
fn line_markers_among_types() {
    let name = "opline-among-types.spvasm";
    let without: String = text(name).split_inclusive('\n').filter(|line| !line.contains("Line")).collect();
    for target in TARGETS {
        let marked = report(case(name), target);
        assert_eq!(code(&marked), code(&report(File::new(name, without.as_str()), target)));
        assert_eq!(export_place(&marked), (Some("flat.frag"), Some(4)));
    }
}

#[test]
fn a_missing_header_is_one_error_that_names_it() {
    let diagnostics = report(case("include-no-extension.comp"), "gfx1030").diagnostics;
    let [error] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert!(error.line == Some(2) && error.message.contains("include-no-extension.h.glsl"), "{error:?}");
}

#[test]
fn the_code_is_the_same_however_the_text_was_saved() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    for (name, comment) in
        [("shadertoy-const-macro.frag", "//"), ("short-circuit.comp", "//"), ("opline-among-types.spvasm", ";")]
    {
        let clean = text(name);
        let commented = clean.replace('\n', &format!(" {comment} größe, 色 🎨\n"));
        let in_latin_1 = clean.replace('\n', &format!(" {comment} größe\n")).chars().map(|it| it as u8).collect();
        let forms: [Vec<u8>; 8] = [
            format!("\u{feff}{clean}").into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace(' ', "\t").into(),
            clean.trim_end().into(),
            utf16(&commented.replace('\n', "\r\n"), u16::to_le_bytes),
            utf16(&clean, u16::to_be_bytes),
            commented.into(),
            in_latin_1,
        ];
        let right = report(case(name), "gfx1030");
        for (index, bytes) in forms.into_iter().enumerate() {
            assert_eq!(code(&report(File::new(name, bytes), "gfx1030")), code(&right), "{name}, form {index}");
        }
    }
}
