//! The page's examples run with their defaults, and whole pipelines draw what their inputs say.

use std::collections::{BTreeMap, BTreeSet};

use wavescope_core::{File, Options, Request};
use wavescope_run::{Outcome, Settings};

use crate::{TARGETS, finish, plan_request, with_values};

fn run(files: Vec<File>, target: &str, settings: &Settings) -> Outcome {
    let options = Options { target: Some(target.into()), ..Options::default() };
    finish(&plan_request(&Request { files, options }, settings).0)
}

/// The stages of a pipeline share the stem of their names. WGSL needs naga, so the browser tests run that.
fn examples() -> BTreeMap<String, Vec<File>> {
    let mut examples: BTreeMap<String, Vec<File>> = BTreeMap::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/examples")).unwrap() {
        let (name, path) = entry.map(|entry| (entry.file_name().into_string().unwrap(), entry.path())).unwrap();
        if let Some((stem, _)) = name.split_once('.').filter(|&(_, ending)| ending != "wgsl") {
            examples.entry(stem.into()).or_default().push(File::new(&name, std::fs::read(path).unwrap()));
        }
    }
    examples
}

#[test]
fn every_example_shows_something_with_its_defaults() {
    for (name, files) in examples() {
        let outcome = run(files, "gfx1100", &Settings { size: Some([40; 2]), ..Settings::default() });
        let distinct = match (outcome.pictures.first(), outcome.tables.first()) {
            (Some((_, picture)), _) => picture.pixels().iter().collect::<BTreeSet<_>>().len(),
            (_, table) => table.map_or(0, |it| (0..it.rows).map(|row| it.row(row)).collect::<BTreeSet<_>>().len()),
        };
        assert!(distinct > 2, "{name} gives {distinct} different results");
    }
}

#[test]
fn a_pipeline_fills_the_picture_from_vertices_in_their_formats() {
    let files = examples().remove("formats").unwrap();
    for target in TARGETS {
        let outcome = run(files.clone(), target, &with_values(&[("paint", "1, 0.4, 0, 1")]));
        assert!(outcome.pictures[0].1.pixels().iter().all(|&pixel| pixel == [255, 102, 0, 255]), "{target}");
    }
}

#[test]
fn a_geometry_shader_may_draw_lines() {
    let files = [
        ("a.vert", "layout(location = 0) in vec4 position; void main() { gl_Position = position; }"),
        (
            "a.geom",
            "layout(points) in; layout(line_strip, max_vertices = 2) out;
            void main() {
                gl_Position = gl_in[0].gl_Position; EmitVertex();
                gl_Position = gl_in[0].gl_Position + vec4(0.5, 0, 0, 0); EmitVertex();
            }",
        ),
        ("a.frag", "layout(location = 0) out vec4 colour; void main() { colour = vec4(1); }"),
    ];
    let files: Vec<File> = files.map(|(name, text)| File::new(name, format!("#version 450\n{text}"))).into();
    for target in TARGETS {
        let outcome = run(files.clone(), target, &Settings { vertices: Some(1), ..with_values(&[]) });
        let lit = (0..256).filter(|index| outcome.pictures[0].1.pixels()[*index] == [255; 4]);
        assert!(lit.eq([7, 8].into_iter().flat_map(|y| (7..13).map(move |x| 16 * y + x))), "{target}");
        assert_eq!(outcome.tables[0].rows, 2);
    }
}
