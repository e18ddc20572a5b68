//! What must hold for any input at all, and ways to make inputs that nearly make sense.
//!
//! libFuzzer and the seeded tests run the same checks. A check fails by panicking. Built with debug assertions, the
//! compiler also validates its IR after each pass and its register allocation at the end.

mod checks;
mod limits;
mod mutate;
mod seeds;

pub use checks::compile;
pub use limits::{REQUESTS, SHADERS};
pub use mutate::tokens;
pub use seeds::{bytes_of, files, own_folders};

/// A parser, and whatever runs on its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Target {
    Glsl,
    SpirvBinary,
    SpirvText,
    Pipe,
    IsaText,
    /// Machine words, bare or in a code object.
    IsaWords,
    Counters,
    Link,
}

/// Makes a crate the libFuzzer program of a [`Target`]. Half of its mutations are of bytes, and half are ours.
#[macro_export]
macro_rules! fuzz_target {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $crate::Target::$target.check(input));

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            if seed.is_multiple_of(2) {
                return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
            }
            let mutated = $crate::Target::$target.mutate(&data[..size], &mut fastrand::Rng::with_seed(seed.into()));
            let size = mutated.len().min(max_size);
            data[..size].copy_from_slice(&mutated[..size]);
            size
        });
    };
}
