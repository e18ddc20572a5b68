//! Set-up, build, test and measurement tasks.

mod agreement;
mod bench;
mod browsers;
mod cargo;
mod check;
mod corpus;
mod fuzz;
mod harness;
mod opcodes;
mod packages;
mod process;
mod setup;
mod site;

use anyhow::Result;
use clap::Parser;

use crate::setup::WebTools;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Sets up what is missing, builds the playground and serves it on loopback
    Serve(site::Serve),
    /// Sets up what is missing and writes the static site to dist/
    Build(site::Profile),
    /// Sets up what is missing and runs the tests, browser tests included
    Test(check::Test),
    /// Builds the site, and from it the npm package's tarball in target/npm/
    Package(site::Profile),
    /// Compiles a shader with the installed command, the crates, the npm package and the site, outside the checkout
    CheckPackages(site::Profile),
    /// Runs rustfmt, Clippy, ESLint and tsc, with warnings denied
    Lint,
    /// Compiles a folder of shaders and checks the results against spirv-val, llvm-mc and ACO
    Corpus(corpus::Corpus),
    /// Measures how well our statistics predict those of ACO
    Agreement(agreement::Agreement),
    /// Measures how time and memory grow with the size of a shader
    Scaling(bench::scaling::Scaling),
    /// Times compiles of a folder of shaders, beside glslang and ACO
    Bench(bench::Bench),
    /// Times every feature of the command, the JS API and the embed, on small and large inputs
    BenchFeatures(bench::features::Features),
    /// Times the page in Chromium: from a key to the painted listing, its longest tasks, and a run on the emulator
    BenchPage(bench::page::BenchPage),
    /// Measures the first view: its download, and the time from navigation to its listing
    BenchLoad(bench::page::Site),
    /// Measures what the page and its workers hold along 5,000 edits
    BenchMemory(bench::page::Site),
    /// Measures how many wave instructions the emulator runs in a second
    BenchEmulator,
    /// Fuzzes the parsers and the compiler with libFuzzer
    Fuzz(fuzz::Fuzz),
    /// Rewrites the numbers in the opcode table by asking llvm-mc
    Opcodes(opcodes::Opcodes),
    /// Runs our code and ACO's on the emulator, and compares the results with lavapipe's
    #[command(disable_help_flag = true)]
    Difftest {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<String>,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve(options) => site::serve(&WebTools::set_up()?, &options),
        Task::Build(profile) => site::build(&WebTools::set_up()?, profile, "dist"),
        Task::Test(options) => check::test(&options),
        Task::Package(profile) => {
            packages::pack(&WebTools::set_up()?, profile).map(|path| println!("{}", path.display()))
        }
        Task::CheckPackages(profile) => packages::check(profile),
        Task::Lint => check::lint(),
        Task::Corpus(options) => corpus::run(&options),
        Task::Agreement(options) => agreement::run(&options),
        Task::Scaling(options) => bench::scaling::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::BenchFeatures(options) => bench::features::run(&options),
        Task::BenchPage(options) => bench::page::run(&options),
        Task::BenchLoad(site) => bench::page::run_load(&site),
        Task::BenchMemory(site) => bench::page::run_memory(&site),
        Task::BenchEmulator => {
            process::run(process::command("cargo").args(["bench", "--package=wavescope-emulator", "--bench=alu"]))
        }
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Opcodes(options) => opcodes::run(&options),
        Task::Difftest { arguments } => process::run(
            process::command("cargo").args(["run", "--package", "wavescope-difftest", "--"]).args(arguments),
        ),
    }
}
