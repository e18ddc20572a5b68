//! Set-up, build, test and measurement tasks.

mod bench;
mod corpus;
mod process;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Sets up what is missing and runs the tests
    Test,
    /// Compiles a folder of shaders and checks the results against spirv-val, llvm-mc and ACO
    Corpus(corpus::Corpus),
    /// Times compiles of a folder of shaders, beside glslang and ACO
    Bench(bench::Bench),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test => process::run(process::command("cargo").args(["test", "--workspace"])),
        Task::Corpus(options) => corpus::run(&options),
        Task::Bench(options) => bench::run(&options),
    }
}
