#![no_main]

wavescope_fuzz::fuzz_target!(Link);
