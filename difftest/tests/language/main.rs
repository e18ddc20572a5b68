//! Runs shaders on the emulator, on every generation, against values that the tests work out. No reference is needed.

mod cases;
mod compute;
mod graphics;
mod images;

use wavescope_core::{File, Options, Report, Request};
use wavescope_difftest::job::{self, Job, Launch};
use wavescope_difftest::ours::{Configuration, TARGETS};
use wavescope_emulator::{Channels, Format, Image, Numeric, Resource, Resources, Triangle};
use wavescope_isa::Dim;

/// The words of a run's sinks, one after the other.
type Words = Vec<Option<u32>>;

fn configurations() -> impl Iterator<Item = Configuration> {
    Configuration::list(&TARGETS, None).unwrap().into_iter()
}

/// What each configuration that can run the job gives. CDNA has no graphics, and little or nothing for images.
fn run(file: &File, job: &Job) -> impl Iterator<Item = (Configuration, Words)> {
    let mut resources = job.resources.bindings.values().flatten();
    let is_plain = matches!(job.launch, Launch::Dispatch(_)) && resources.all(|it| matches!(it, Resource::Buffer(_)));
    configurations().filter(move |it| is_plain || it.has_graphics()).map(|it| (it, run_on(it, file, job)))
}

fn run_on(configuration: Configuration, file: &File, job: &Job) -> Words {
    let output = configuration.run(file, &Options::default(), job);
    output.unwrap_or_else(|failure| panic!("{configuration}: {}", failure.detail)).concat()
}

/// The output must start with the expected words.
#[track_caller]
fn check(file: &File, job: &Job, expected: &[u32]) {
    let expected: Words = expected.iter().copied().map(Some).collect();
    for (configuration, words) in run(file, job) {
        assert_eq!(words[..expected.len()], expected, "{configuration}");
    }
}

fn report(file: File, target: &str) -> Report {
    let options = Options { target: Some(target.into()), ..Options::default() };
    wavescope_core::compile(&Request { files: vec![file], options }).report(0)
}

fn bits(floats: &[f32]) -> Vec<u32> {
    floats.iter().map(|float| float.to_bits()).collect()
}

fn buffer(words: &[u32]) -> Resource {
    Resource::Buffer(job::to_bytes(words))
}

/// The resources at their bindings of set 0.
fn bound(list: impl IntoIterator<Item = (u32, Resource)>) -> Resources {
    let mut resources = Resources::default();
    list.into_iter().for_each(|(binding, resource)| resources.bind(0, binding, resource));
    resources
}

/// A workgroup whose body writes `uint r[]`, and has its index in `i`.
fn compute_shader(size: u32, declarations: &str, body: &str) -> File {
    let head = format!("#version 460\nlayout(local_size_x = {size}) in; layout(binding = 0) buffer R {{ uint r[]; }};");
    File::new("a.comp", format!("{head}\n{declarations}\nvoid main() {{ uint i = gl_LocalInvocationIndex; {body} }}"))
}

/// The job for a [`compute_shader`], with its other resources.
fn dispatch(others: impl IntoIterator<Item = (u32, Resource)>) -> Job {
    let resources = bound(others.into_iter().chain([(0, buffer(&[0; 1024]))]));
    Job { resources, written: vec![(0, 0)], launch: Launch::Dispatch([1; 3]) }
}

/// Shades only the pixel (1, 1), into one target. There the corners weigh 5/8, 3/16 and 3/16 on the screen.
fn one_pixel(resources: Resources, prepare: impl FnOnce(&mut Triangle)) -> Job {
    let mut triangle = Triangle { origin: [1, 1], size: [1, 1], ..job::triangle_at([[0., 0.], [8., 0.], [0., 8.]]) };
    prepare(&mut triangle);
    let launch = Launch::Pixels { triangle, targets: vec![(0, Numeric::Float)], depth: false };
    Job { resources, written: Vec::new(), launch }
}

/// A square image of four floats a texel, level after level.
fn image(size: u32, levels: u32, floats: &[f32]) -> Image {
    let (format, bytes) = (Format::new(Channels::Rgba32, Numeric::Float), job::to_bytes(&bits(floats)));
    Image { dim: Dim::D2, format, extent: [size, size, 1], layers: 1, levels, samples: 1, bytes }
}
