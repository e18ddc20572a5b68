//! A few seconds of what the fuzzer does, from the project's own files and the same each time.

use clap::ValueEnum;
use fastrand::Rng;
use wavescope_fuzz::{Target, own_folders};

const RUNS: u64 = 600;

#[test]
fn damaged_input_gives_a_result_or_a_message() {
    for &target in Target::value_variants() {
        let seeds = target.seeds(&own_folders());
        assert!(!seeds.is_empty(), "{target:?} has no seeds");
        for (seed, input) in (0..RUNS).zip(seeds.iter().cycle()) {
            let mut random = Rng::with_seed(seed);
            let input = (0..random.u8(1..3)).fold(input.clone(), |input, _| target.mutate(&input, &mut random));
            let outcome = std::panic::catch_unwind(|| target.check(&input));
            assert!(outcome.is_ok(), "{target:?}, seed {seed}:\n{}", String::from_utf8_lossy(&input));
        }
    }
}
