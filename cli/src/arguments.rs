//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, value_parser};
use wavescope_core::devices::find_target;
use wavescope_core::{Denormals, Options, Stage, Target, parse_define};

use crate::compile::CompileArguments;
use crate::decode::DecodeArguments;
use crate::link::LinkArguments;
use crate::run::RunArguments;
use crate::targets::TargetsArguments;

/// Compiles GLSL, WGSL and SPIR-V to AMD machine code, and shows its statistics and registers.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
#[command(after_help = "As in amdllpc, -gfxip, -vgpr-limit, -sgpr-limit and -waves-per-eu also work with one dash.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub compile: CompileArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Runs a compute shader's machine code on the emulator
    Run(Box<RunArguments>),
    /// Takes register words apart into fields, or builds words from fields
    Decode(DecodeArguments),
    /// Lists the GPUs, with their register files and limits
    Targets(TargetsArguments),
    /// Makes a link that opens files in the playground, or unpacks one
    Link(Box<LinkArguments>),
    #[command(hide = true)]
    RunNaga,
}

impl Arguments {
    pub fn from_command_line() -> Self {
        let mut past_options = false;
        Self::parse_from(std::env::args_os().map(|argument| {
            past_options |= argument == "--";
            if past_options { argument } else { with_two_dashes(argument) }
        }))
    }
}

/// clap has no long options with one dash.
fn with_two_dashes(argument: OsString) -> OsString {
    const ONE_DASH: [&str; 5] = ["-gfxip", "-vgpr-limit", "-sgpr-limit", "-waves-per-eu", "-help"];
    match argument.to_str() {
        Some(text) if text.split('=').next().is_some_and(|name| ONE_DASH.contains(&name)) => format!("-{text}").into(),
        _ => argument,
    }
}

/// Ends the program with status 2.
pub fn usage_error(message: &str) -> ! {
    Arguments::command().error(ErrorKind::ArgumentConflict, message).exit()
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The GPU and its wave size.
#[derive(Args)]
pub struct Machine {
    /// The GPU, by LLVM name (gfx1030), gfxip (10.3.0) or ASIC name (navi21) [default: gfx802]
    #[arg(long, visible_alias = "gfxip", value_parser = parse_target, overrides_with = "target")]
    pub target: Option<&'static Target>,
    /// Lanes per wave [default: the driver's choice]
    #[arg(long, value_parser = one_of(&[("32", 32u32), ("64", 64)]))]
    pub wave: Option<u32>,
}

/// Everything that decides which code a source becomes.
#[derive(Args)]
pub struct CodeOptions {
    #[command(flatten)]
    machine: Machine,
    /// The stage [default: from the file's name, or else its content]
    #[arg(long, value_parser = one_of(&Stage::ALL.map(|stage| (stage.key(), stage))))]
    stage: Option<Stage>,
    /// The entry point, where SPIR-V or WGSL has several [default: the first]
    #[arg(long, value_name = "NAME")]
    entry_point: Option<String>,
    /// Gives a specialisation constant or a WGSL override, by id or name, a value: a number, true or false
    #[arg(long, value_name = "ID=VALUE", value_parser = parse_constant)]
    constant: Vec<(String, String)>,
    /// Defines a preprocessor macro; the value is 1 unless given
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = parse_define)]
    defines: Vec<(String, String)>,
    /// A folder to search for #include files, after the including file's own
    #[arg(short = 'I', value_name = "DIR")]
    pub include_folders: Vec<PathBuf>,
    /// Uses at most N VGPRs and spills the rest; 0 sets no limit
    #[arg(long, value_name = "N")]
    vgpr_limit: Option<u32>,
    /// Uses at most N SGPRs and spills the rest; 0 sets no limit
    #[arg(long, value_name = "N")]
    sgpr_limit: Option<u32>,
    /// Uses few enough registers for N waves per SIMD
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    waves_per_eu: Option<u32>,
    /// What 32-bit float arithmetic does with denormal numbers [default: flush]
    #[arg(long, value_parser = one_of(&[("flush", Denormals::Flush), ("keep", Denormals::Keep)]))]
    denormals: Option<Denormals>,
    /// From gfx10: whether a workgroup may span both compute units of a WGP [default: false]
    #[arg(long, value_name = "BOOL", require_equals = true, num_args = 0..=1, default_missing_value = "true")]
    wgp_mode: Option<bool>,
    /// Keeps every buffer access within its descriptor's range
    #[arg(long)]
    robust_buffer_access: bool,
    /// Makes code that survives the replay of a memory access
    #[arg(long)]
    xnack: bool,
}

impl CodeOptions {
    pub fn to_options(&self) -> Options {
        Options {
            target: self.machine.target.map(|target| target.unique_name().into()),
            stage: self.stage,
            entry_point: self.entry_point.clone(),
            specialisation: self.constant.clone(),
            wave_size: self.machine.wave,
            vgpr_limit: self.vgpr_limit.filter(|&limit| limit > 0),
            sgpr_limit: self.sgpr_limit.filter(|&limit| limit > 0),
            waves_per_eu: self.waves_per_eu,
            denormals: self.denormals,
            wgp_mode: self.wgp_mode,
            robust_buffer_access: self.robust_buffer_access,
            xnack: self.xnack,
            defines: self.defines.clone(),
            ..Options::default()
        }
    }
}

pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &[(&'static str, T)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let choices = choices.to_vec();
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name))
        .map(move |chosen| choices.iter().find(|(name, _)| *name == chosen).expect("clap has checked the value").1)
}

fn parse_target(name: &str) -> Result<&'static Target, String> {
    find_target(name).map_err(|error| format!("{}\n`wavescope targets` lists them all.", error.message))
}

fn parse_constant(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("give the constant's id or name, then = and its value")?;
    Ok((key.into(), value.into()))
}
