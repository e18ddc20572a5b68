//! Checks against spirv-val, and against what glslang's SPIR-V computes on lavapipe.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::robustness::mutate;
use crate::{SHADERS, compile, compile_with, spirv};

fn scratch(name: &str, bytes: &[u8]) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn save(name: &str, words: &[u32]) -> PathBuf {
    scratch(name, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
}

#[track_caller]
fn run(command: &mut Command, context: &str) {
    let output = command.output().expect("the reference tool is on PATH");
    let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{context}\n{out}{errors}");
}

/// The buffer, zero at first, after one workgroup has run.
fn dispatch(module: &Path) -> Vec<i32> {
    let buffer = scratch("buffer.bin", &[0; 2048]);
    run(Command::new("on-lavapipe").arg("dispatch-reference").arg(module).arg("1,1,1").arg(&buffer), "lavapipe");
    std::fs::read(buffer).unwrap().as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes)).collect()
}

#[test]
#[ignore = "needs spirv-val"]
fn all_that_compiles_is_valid() {
    let mut random = fastrand::Rng::with_seed(2);
    let originals = SHADERS.map(|(name, text)| (name, text.to_owned()));
    let mutants = SHADERS.into_iter().cycle().take(600).map(|(name, text)| (name, mutate(text, &mut random)));
    for (name, text) in originals.into_iter().chain(mutants) {
        if let Some(words) = compile(name, &text).spirv {
            let module = save("valid.spv", &words);
            run(
                Command::new("spirv-val").args(["--target-env", "vulkan1.3", "--scalar-block-layout"]).arg(module),
                &text,
            );
        }
    }
}

#[test]
#[ignore = "needs glslang and lavapipe"]
fn shaders_compute_what_glslang_makes_them_compute() {
    for (name, text) in &SHADERS[..2] {
        let (source, theirs) = (scratch(name, text.as_bytes()), scratch("theirs.spv", &[]));
        run(
            Command::new("glslang")
                .args(["-V", "-DGLSLANG", "--target-env", "vulkan1.3", "-o"])
                .args([&theirs, &source]),
            name,
        );
        let expected = dispatch(&theirs);
        assert!(expected.iter().filter(|&&word| word != 0).count() > 60, "{name} writes its results");
        for defines in [&[][..], &[("FOLDED", "")]] {
            let ours = save("ours.spv", &spirv(compile_with(name, text, defines, &[])));
            assert_eq!(dispatch(&ours), expected, "{name} with {defines:?}");
        }
    }
}
