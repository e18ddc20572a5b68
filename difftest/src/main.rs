//! The command behind `cargo xtask difftest`.

use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser};
use wavescope_core::Options;
use wavescope_difftest::generator::{Family, generate};
use wavescope_difftest::ours::{self, Configuration, TARGETS, Variant};
use wavescope_difftest::{aco, corpus, liveness, pictures, pipeline, programs, reference};

#[derive(Parser)]
#[command(bin_name = "cargo xtask difftest", about)]
enum Task {
    /// Compares our code for generated programs with lavapipe, and reduces the programs that fail
    Programs {
        #[command(flatten)]
        programs: Selection,
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        choice: Choice,
        /// How many programs to reduce for each cause of failure
        #[arg(long, default_value_t = 1)]
        reduce: usize,
    },
    /// Compares our code for GLSL files and folders with lavapipe
    Corpus(Files),
    /// Compares our code for whole pipelines with lavapipe: `.pipe` files, and GLSL files that share a name
    Pipelines(Files),
    /// Compares the pictures that `wavescope run` draws of fragment shaders with lavapipe's
    Pictures {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// The pictures' width and height
        #[arg(long, default_value_t = 256)]
        size: u32,
        #[command(flatten)]
        common: Common,
    },
    /// Compares ACO's code for generated compute programs, run on the emulator, with lavapipe
    Aco {
        #[command(flatten)]
        programs: Selection,
        #[command(flatten)]
        common: Common,
    },
    /// Prints generated programs
    Print(Selection),
    /// Writes generated pipelines into a folder, for `pipelines` to compare
    WritePipelines {
        folder: PathBuf,
        /// One seed, or a range A..B without B
        #[arg(long, value_parser = parse_seeds, default_value = "0..100")]
        seeds: Range<u64>,
    },
    /// Answers requests for lavapipe's results
    #[command(hide = true)]
    Serve,
}

#[derive(Args)]
struct Files {
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    choice: Choice,
}

#[derive(Args)]
struct Selection {
    #[arg(long, value_enum, default_value_t = Family::Compute)]
    family: Family,
    /// One seed, or a range A..B without B
    #[arg(long, value_parser = parse_seeds, default_value = "0..200")]
    seeds: Range<u64>,
    /// Where failing programs are saved
    #[arg(long, default_value = "target/difftest")]
    output: PathBuf,
}

#[derive(Args)]
struct Common {
    #[arg(long, value_delimiter = ',', default_values = TARGETS)]
    targets: Vec<String>,
    /// Only this wave size [default: each that the target has]
    #[arg(long)]
    wave: Option<u32>,
    /// Name every case that fails or is left out
    #[arg(long)]
    all: bool,
    /// Before each instruction, make every register undefined that the liveness analysis calls dead
    #[arg(long)]
    spoil_dead: bool,
}

/// With neither, a generated program's seed picks its variant.
#[derive(Args)]
struct Choice {
    /// Compile everything with these options
    #[arg(long, value_enum)]
    variant: Option<Variant>,
    /// Compile everything under this limit
    #[arg(long)]
    vgpr_limit: Option<u32>,
}

impl Choice {
    fn options(&self) -> Option<Options> {
        let options = self.variant.or(self.vgpr_limit.map(|_| Variant::Plain))?.options();
        Some(Options { vgpr_limit: self.vgpr_limit.or(options.vgpr_limit), ..options })
    }
}

impl Common {
    fn configurations(&self) -> Result<Vec<Configuration>> {
        liveness::spoil_dead_registers(self.spoil_dead);
        Configuration::list(&self.targets, self.wave)
    }
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    Ok(match text.split_once("..") {
        Some((first, end)) => first.parse()?..end.parse()?,
        None => text.parse()?..text.parse::<u64>()?.checked_add(1).context("the seed is too large")?,
    })
}

fn main() -> Result<ExitCode> {
    ours::quieten_caught_panics();
    let (tally, common) = match Task::parse() {
        Task::Programs { programs: Selection { family, seeds, output }, common, choice, reduce } => {
            let configurations = &common.configurations()?;
            let plan = programs::Plan {
                family,
                seeds,
                configurations,
                options: choice.options(),
                reductions: reduce,
                folder: &output,
            };
            (programs::run(&plan)?, common)
        }
        Task::Pipelines(Files { paths, common, choice }) => {
            (corpus::run_pipelines(&paths, &common.configurations()?, &choice.options().unwrap_or_default())?, common)
        }
        Task::Corpus(Files { paths, common, choice }) => {
            (corpus::run(&paths, &common.configurations()?, &choice.options().unwrap_or_default())?, common)
        }
        Task::Pictures { files, size, common } => (pictures::run(&files, size, &common.configurations()?)?, common),
        Task::Aco { programs: Selection { family, seeds, output }, common } => {
            (aco::run(family, seeds, &common.configurations()?, &output)?, common)
        }
        Task::Print(Selection { family, seeds, .. }) => {
            seeds.for_each(|seed| println!("{}", generate(family, seed)));
            return Ok(ExitCode::SUCCESS);
        }
        Task::WritePipelines { folder, seeds } => {
            std::fs::create_dir_all(&folder)?;
            for seed in seeds {
                std::fs::write(folder.join(format!("{seed}.pipe")), pipeline::generator::generate(seed))?;
            }
            return Ok(ExitCode::SUCCESS);
        }
        Task::Serve => return reference::serve().map(|()| ExitCode::SUCCESS),
    };
    if common.all {
        print!("{tally:#}")
    } else {
        print!("{tally}")
    }
    Ok(if tally.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn the_arguments_are_consistent() {
    <Task as clap::CommandFactory>::command().debug_assert();
}
