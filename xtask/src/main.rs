//! Set-up, build, test and measurement tasks.

mod process;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Sets up what is missing and runs the tests
    Test,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test => process::run(process::command("cargo").args(["test", "--workspace"])),
    }
}
