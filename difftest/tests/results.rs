//! Checks the results of our code on every generation, with no reference tool.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use wavescope_core::{File, Options, Request};
use wavescope_difftest::generator::{Family, generate};
use wavescope_difftest::job::{Job, Launch};
use wavescope_difftest::ours::{self, Configuration, TARGETS, Variant};
use wavescope_difftest::programs::Case;
use wavescope_emulator::{Abi, Resource, Resources};

fn configurations() -> Vec<Configuration> {
    Configuration::list(&TARGETS, None).unwrap()
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

#[track_caller]
fn check_everywhere(name: &str, case: &Case) {
    for configuration in configurations().into_iter().filter(|&configuration| case.runs_on(configuration)) {
        for variant in Variant::value_variants() {
            if let Err(failure) = case.check(configuration, &variant.options()) {
                panic!("{name} on {configuration}, {variant:?}: {}", failure.detail);
            }
        }
    }
}

#[test]
fn reduced_programs_give_their_stated_results() {
    let paths: Vec<_> = folder("regressions").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        check_everywhere(&path.to_string_lossy(), &Case::load(&path).unwrap());
    }
}

#[test]
fn generated_programs_give_the_models_results() {
    for &family in Family::value_variants() {
        for seed in 0..5 {
            check_everywhere(&format!("{family:?} {seed}"), &Case::from_model(&generate(family, seed)));
        }
    }
}

#[test]
fn spoiling_dead_registers_changes_no_result() {
    wavescope_difftest::liveness::spoil_dead_registers(true);
    let configurations = Configuration::list(&["gfx900", "gfx1030", "gfx1201"], None).unwrap();
    for &family in Family::value_variants() {
        for seed in 0..8 {
            let case = Case::from_model(&generate(family, seed));
            for &configuration in &configurations {
                let outcome = case.check(configuration, &Variant::of_seed(seed).options());
                assert_eq!(outcome.map_err(|failure| failure.detail), Ok(()), "{family:?} {seed} on {configuration}");
            }
        }
    }
}

/// Runs one workgroup of a file of `cases/`, and compares the start of its buffer with what the wave size calls for.
#[track_caller]
fn check_case(name: &str, expected: impl Fn(u32) -> Vec<u32>) {
    let read = |name: &str| std::fs::read(folder("cases").join(name));
    let include = |name: &str, _: &str| Some((name.to_owned(), String::from_utf8(read(name).ok()?).ok()?));
    let mut resources = Resources::default();
    resources.bind(0, 0, Resource::Buffer(vec![0; 1024]));
    let job = Job { resources, written: vec![(0, 0)], launch: Launch::Dispatch([1; 3]) };
    for configuration in configurations() {
        let options = configuration.options(&Options::default());
        let request = Request { files: vec![File::new(name, read(name).unwrap())], options };
        let compilation = wavescope_core::compile_with_includes(&request, &include);
        let program =
            compilation.programs().next().unwrap_or_else(|| panic!("{:?}", compilation.report(0).diagnostics));
        let output = ours::emulate(std::slice::from_ref(program), Abi::Pal, &job, None).unwrap();
        let expected: Vec<_> = expected(configuration.wave_size).into_iter().map(Some).collect();
        assert_eq!(output[0][..expected.len()], expected, "{configuration}");
    }
}

#[test]
fn every_form_of_switch() {
    check_case("switch-braces-fallthrough.comp", |_| vec![7, 320, 300, 4000, 3999]);
}

#[test]
fn side_effects_under_short_circuits() {
    check_case("short-circuit.comp", |_| vec![1, 0, 111, 110]);
}

#[test]
fn a_file_saved_on_windows() {
    check_case("bom-crlf.comp", |_| vec![7, 10, 13, 16]);
}

#[test]
fn a_reduction_spans_the_wave() {
    check_case("wave-size-reduce.comp", |size| if size == 64 { vec![2016; 4] } else { vec![496, 496, 1520, 1520] });
}

#[test]
fn a_barrier_within_one_wave() {
    check_case("barrier-in-one-wave.comp", |_| vec![32, 43, 4, 0]);
}

#[test]
fn half_of_the_lds() {
    check_case("lds-occupancy.comp", |_| (0..256).map(|index| 8191 - 32 * index).collect());
}

#[test]
fn spirv_text_in_the_style_of_hlsl() {
    check_case("hlsl-style-spirv.spv.txt", |_| vec![5, 6, 9, 14]);
}

#[test]
fn halves_on_chips_without_them() {
    check_case("u16-to-half-old-gpu.comp", |_| vec![0x5550_0000, 0x5bf8_5950]);
}

#[test]
fn an_include_without_the_extension() {
    check_case("include-no-extension.comp", |_| vec![0, 1, 8, 27]);
}
