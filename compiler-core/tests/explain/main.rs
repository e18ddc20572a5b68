//! The analyses, on compiled shaders and on pasted code.

mod advice;
mod machine_code;
mod source;

use wavescope_core::explain::{Explanation, Part};
use wavescope_core::{Compilation, File, Options, Request, ShaderReport, compile_with_includes};

const TARGETS: [&str; 4] = ["gfx803", "gfx900", "gfx1030", "gfx1201"];

struct Explained {
    compilation: Compilation,
    shader: ShaderReport,
    parts: Explanation,
}

fn on(target: &str) -> Options {
    Options { target: Some(target.into()), wave_size: Some(64), ..Options::default() }
}

/// The first file is the shader, and it may include the others.
#[track_caller]
fn explain(files: &[(&str, &str)], options: Options) -> Explained {
    let include = |wanted: &str, _: &str| {
        files.iter().find(|(name, _)| *name == wanted).map(|&(name, text)| (name.to_owned(), text.to_owned()))
    };
    let request = Request { files: vec![File::new(files[0].0, files[0].1)], options };
    let compilation = compile_with_includes(&request, &include);
    let mut report = compilation.report(0);
    assert!(!report.has_errors(), "{:?}", report.diagnostics);
    let parts = compilation.explain(0, &Part::ALL).unwrap();
    Explained { compilation, shader: report.shaders.remove(0), parts }
}

impl Explained {
    /// The rows whose text has this in it. There must be some.
    #[track_caller]
    fn rows(&self, text: &str) -> Vec<usize> {
        let rows: Vec<_> =
            (0..self.shader.code.len()).filter(|&row| self.shader.code[row].text.contains(text)).collect();
        assert!(!rows.is_empty(), "no {text} in {:#?}", Vec::from_iter(self.shader.code.iter().map(|row| &row.text)));
        rows
    }
}

/// The number of the line that has this in it.
#[track_caller]
fn line_of(source: &str, text: &str) -> u32 {
    source.lines().position(|line| line.contains(text)).unwrap() as u32 + 1
}

#[test]
fn every_example_is_explained_consistently() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../static/examples")).unwrap() {
        let name = entry.as_ref().unwrap().file_name().into_string().unwrap();
        if ![".vert", ".frag", ".comp"].iter().any(|ending| name.ends_with(ending)) {
            continue;
        }
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let Explained { compilation, shader, parts } = explain(&[(&name, &text)], on("gfx1100"));
        let (statistics, map, pressure) = (&shader.statistics, parts.source.unwrap(), parts.pressure.unwrap());
        assert!(shader.code.iter().all(|row| row.line.is_some() != row.words.is_empty()), "{name}");
        assert_eq!(map.lines.iter().map(|line| line.instructions).sum::<u32>(), statistics.instructions, "{name}");
        let cycles: u32 = map.lines.iter().map(|line| line.cycles).sum();
        assert!(cycles.abs_diff(statistics.latency.unwrap()) <= map.lines.len() as u32, "{name}");

        let peak = u32::from(pressure.vgprs[pressure.peak_row as usize]);
        assert!(peak <= statistics.vgprs, "{name}");
        assert_eq!(
            pressure.peak_values.iter().filter(|it| it.is_vector).map(|it| it.count).sum::<u32>(),
            peak,
            "{name}"
        );
        let split = parts.occupancy.unwrap().vgprs;
        assert_eq!(split.source + split.scheduling + split.rounding, statistics.vgprs_allocated, "{name}");
        assert_eq!(compilation.inspect(0, pressure.peak_row).unwrap().live, pressure.peak_values, "{name}");
    }
}
