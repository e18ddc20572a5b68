//! A few seconds of what the fuzzer does, from the project's own files and the same each time.

use std::path::Path;

use clap::ValueEnum;
use fastrand::Rng;
use wavescope_fuzz::Target;

const RUNS: u64 = 600;

#[test]
fn damaged_input_gives_a_result_or_a_message() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["static/examples", "difftest/tests", "compiler-core", "link/tests"].map(|folder| root.join(folder));
    for &target in Target::value_variants() {
        let seeds = target.seeds(&folders);
        assert!(!seeds.is_empty(), "{target:?} has no seeds");
        for (seed, input) in (0..RUNS).zip(seeds.iter().cycle()) {
            let mut random = Rng::with_seed(seed);
            let input = (0..random.u8(1..3)).fold(input.clone(), |input, _| target.mutate(&input, &mut random));
            let outcome = std::panic::catch_unwind(|| target.check(&input));
            assert!(outcome.is_ok(), "{target:?}, seed {seed}:\n{}", String::from_utf8_lossy(&input));
        }
    }
}
