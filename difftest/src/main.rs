//! The command behind `cargo xtask difftest`.

use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser};
use wavescope_difftest::generator::{Family, generate};
use wavescope_difftest::ours::{self, Configuration, TARGETS};
use wavescope_difftest::{aco, corpus, programs, reference};

#[derive(Parser)]
#[command(bin_name = "cargo xtask difftest", about)]
enum Task {
    /// Compares our code for generated programs with lavapipe, and reduces the programs that fail
    Programs {
        #[command(flatten)]
        programs: Selection,
        #[command(flatten)]
        common: Common,
        /// Compile every program under this limit [default: 24 for every fourth seed]
        #[arg(long)]
        vgpr_limit: Option<u32>,
        /// How many programs to reduce for each cause of failure
        #[arg(long, default_value_t = 1)]
        reduce: usize,
    },
    /// Compares our code for GLSL files and folders with lavapipe
    Corpus {
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        common: Common,
        #[arg(long)]
        vgpr_limit: Option<u32>,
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
    /// Answers requests for lavapipe's results
    #[command(hide = true)]
    Serve,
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
}

impl Common {
    fn configurations(&self) -> Result<Vec<Configuration>> {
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
        Task::Programs { programs: Selection { family, seeds, output }, common, vgpr_limit, reduce } => {
            let configurations = &common.configurations()?;
            let plan =
                programs::Plan { family, seeds, configurations, vgpr_limit, reductions: reduce, folder: &output };
            (programs::run(&plan)?, common)
        }
        Task::Corpus { paths, common, vgpr_limit } => {
            (corpus::run(&paths, &common.configurations()?, vgpr_limit)?, common)
        }
        Task::Aco { programs: Selection { family, seeds, output }, common } => {
            (aco::run(family, seeds, &common.configurations()?, &output)?, common)
        }
        Task::Print(Selection { family, seeds, .. }) => {
            seeds.for_each(|seed| println!("{}", generate(family, seed)));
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
