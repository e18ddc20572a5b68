//! The command line.

use std::ffi::OsString;
use std::num::{NonZeroU32, ParseIntError};
use std::path::PathBuf;

use clap::builder::{BoolishValueParser, OsStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use wavescope_core::devices::find_target;
use wavescope_core::{Denormals, Options, PipelineState, Stage, Statistics, Target, parse_define};

use crate::compile::CompileArguments;
use crate::counters::CountersArguments;
use crate::decode::DecodeArguments;
use crate::diff::DiffArguments;
use crate::link::LinkArguments;
use crate::llvm;
use crate::replace::ReplaceOptions;
use crate::run::RunArguments;
use crate::sweep::SweepArguments;
use crate::targets::TargetsArguments;

/// Compiles GLSL, WGSL, SPIR-V and pipeline files to AMD machine code, and shows its statistics and registers.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
#[command(after_help = "As in amdllpc, every option also works with one dash: -gfxip=10.3.0 -val.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub compile: CompileArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Runs a shader's machine code on the emulator, and prints its results and counters
    Run(Box<RunArguments>),
    /// Evaluates derived counters in GPUPerfAPI's format over values from a CSV file
    Counters(CountersArguments),
    /// Compiles a shader over values of its macros and constants, wave sizes and targets, into one table
    Sweep(Box<SweepArguments>),
    /// Compares two shaders or two folders of them, and can fail on a regression
    Diff(Box<DiffArguments>),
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
        let command = with_flag_values(llvm::accept(Self::command()));
        let mut past_options = false;
        let words: Vec<_> = (std::env::args_os())
            .map(|word| {
                past_options |= word == "--";
                if past_options { word } else { with_two_dashes(word) }
            })
            .collect();
        let matches = command.get_matches_from(words);
        llvm::give_notice(&matches);
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

/// As in amdllpc, a flag may be given a value, as in `-val=false` or `-val=1`, and a later option overrides an earlier.
fn with_flag_values(command: clap::Command) -> clap::Command {
    let with_value = |flag: Arg| {
        let flag = if flag.get_default_values().is_empty() { flag.default_value("false") } else { flag };
        optional_truth(flag.action(ArgAction::Set).required(false)).hide_default_value(true)
    };
    let command = command.args_override_self(true).mut_subcommands(with_flag_values);
    command.mut_args(|option| match option.get_action() {
        ArgAction::SetTrue => with_value(option),
        _ if option.get_value_names().is_some_and(|names| names == ["BOOL"]) => optional_truth(option),
        _ => option,
    })
}

fn optional_truth(option: Arg) -> Arg {
    let option = option.value_name("BOOL").value_parser(BoolishValueParser::new()).hide_possible_values(true);
    option.num_args(0..=1).require_equals(true).default_missing_value("true")
}

/// clap has no long options with one dash. Only `-D` and `-I` have their values joined on, so a word such as
/// `-optimize` is an unknown option, and names no output file.
fn with_two_dashes(word: OsString) -> OsString {
    let name = word.to_str().and_then(|text| text.strip_prefix('-')?.split('=').next());
    let is_long = name.is_some_and(|name| name.len() > 1 && name.starts_with(|first: char| first.is_ascii_lowercase()));
    if is_long { OsString::from_iter(["-".into(), word]) } else { word }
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
    #[arg(long, visible_alias = "gfxip", value_parser = parse_target)]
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
    /// The entry point, where SPIR-V or WGSL has several [default: main, or else the first]
    #[arg(long, visible_alias = "entry-target", value_name = "NAME")]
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
    #[arg(long, value_name = "N", value_parser = parse_number)]
    vgpr_limit: Option<u32>,
    /// Uses at most N SGPRs and spills the rest; 0 sets no limit
    #[arg(long, value_name = "N", value_parser = parse_number)]
    sgpr_limit: Option<u32>,
    /// Uses few enough registers for MIN waves per SIMD, and declares so many that at most MAX run
    #[arg(long, value_name = "MIN[,MAX]", value_parser = parse_waves)]
    waves_per_eu: Option<[Option<u32>; 2]>,
    /// What 32-bit float arithmetic does with denormal numbers [default: flush]
    #[arg(long, value_parser = one_of(&[("flush", Denormals::Flush), ("keep", Denormals::Keep)]))]
    denormals: Option<Denormals>,
    /// The same as --denormals=flush, or with =false as --denormals=keep
    #[arg(long, value_name = "BOOL", conflicts_with = "denormals")]
    disable_fp32_denormals: Option<bool>,
    /// From gfx10: whether a workgroup may span both compute units of a WGP [default: false]
    #[arg(long, value_name = "BOOL")]
    wgp_mode: Option<bool>,
    /// Keeps every buffer access within its descriptor's range
    #[arg(long)]
    robust_buffer_access: bool,
    /// Makes code that survives the replay of a memory access
    #[arg(long)]
    xnack: bool,
    /// On gfx10: whether the last stage before the rasteriser is a primitive shader [default: true]
    #[arg(long, value_name = "BOOL")]
    enable_ngg: Option<bool>,
    /// Keeps a geometry shader's rings in memory, where they could be in LDS
    #[arg(long)]
    disable_gs_onchip: bool,
    /// Passes tessellation data through memory, where it could stay in LDS
    #[arg(long)]
    enable_tess_offchip: bool,
    /// Keeps every output, and does not fit the fragment shader to the stage before it
    #[arg(long)]
    unlinked: bool,
    /// Turns off unrolling, flattening, code motion, scheduling and the optimisation across stages
    #[arg(long)]
    disable_lower_opt: bool,
    /// Turns a run-time index into a local array into selects, where the array would go to memory
    #[arg(long)]
    lower_dyn_index: bool,
    /// Exports 32-bit components, whatever the pipeline's colour formats
    #[arg(long)]
    ignore_color_attachment_formats: bool,
    /// Lays the descriptors out from the shaders, even if the pipeline has a resource mapping
    #[arg(long)]
    auto_layout_desc: bool,
    /// Before gfx11: reads multisampled images through FMASK, whose descriptors are in shadow tables
    #[arg(long)]
    enable_shadow_desc: bool,
    /// The upper half of the shadow tables' address
    #[arg(long, value_name = "N", default_value = "2", value_parser = parse_number)]
    shadow_desc_table_ptr_high: u32,
    /// Validates the SPIR-V
    #[arg(long, alias = "validate-spirv")]
    val: bool,
    /// Checks the IR after each pass
    #[arg(long)]
    verify_ir: bool,
    #[command(flatten)]
    pub replace: ReplaceOptions,
}

impl CodeOptions {
    pub fn to_options(&self) -> Options {
        let [waves_per_eu, max_waves_per_eu] = self.waves_per_eu.unwrap_or_default();
        let flushing = self.disable_fp32_denormals.map(|flush| if flush { Denormals::Flush } else { Denormals::Keep });
        let shadow_table_high = self.enable_shadow_desc.then_some(self.shadow_desc_table_ptr_high);
        Options {
            target: self.machine.target.map(|target| target.unique_name().into()),
            stage: self.stage,
            entry_point: self.entry_point.clone().filter(|name| !name.is_empty()),
            specialisation: self.constant.clone(),
            wave_size: self.machine.wave,
            vgpr_limit: self.vgpr_limit.filter(|&limit| limit > 0),
            sgpr_limit: self.sgpr_limit.filter(|&limit| limit > 0),
            waves_per_eu,
            max_waves_per_eu,
            denormals: self.denormals.or(flushing),
            wgp_mode: self.wgp_mode,
            robust_buffer_access: self.robust_buffer_access,
            xnack: self.xnack,
            defines: self.defines.clone(),
            state: PipelineState { ngg: self.enable_ngg, shadow_table_high, ..PipelineState::default() },
            disable_gs_on_chip: self.disable_gs_onchip,
            tess_off_chip: self.enable_tess_offchip,
            disable_optimisation: self.disable_lower_opt,
            lower_dynamic_indices: self.lower_dyn_index,
            unlinked: self.unlinked,
            ignore_colour_formats: self.ignore_color_attachment_formats,
            auto_layout: self.auto_layout_desc,
            validate: self.val,
            verify_ir: self.verify_ir,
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

/// The name in JSON of a statistic that is a number.
pub fn statistic_key() -> PossibleValuesParser {
    PossibleValuesParser::new(Statistics::default().rows().into_iter().map(|row| row.key).filter(|&key| key != "hash"))
}

fn parse_target(name: &str) -> Result<&'static Target, String> {
    find_target(name).map_err(|error| format!("{}\n`wavescope targets` lists them all.", error.message))
}

/// A folder's name, which is empty for the current one.
pub fn folder() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

fn parse_number(text: &str) -> Result<u32, ParseIntError> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    hexadecimal.map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16))
}

/// A bound that is empty or 0 is none.
fn parse_waves(text: &str) -> Result<[Option<u32>; 2], String> {
    let (least, most) = text.split_once(',').unwrap_or((text, ""));
    let bound = |text: &str| match text.trim() {
        "" | "0" => Ok(None),
        text => text.parse().map(|count: NonZeroU32| Some(count.get())),
    };
    match (bound(least), bound(most)) {
        (Ok(Some(least)), Ok(Some(most))) if most < least => Err("the maximum is below the minimum".into()),
        (Ok(least), Ok(most)) => Ok([least, most]),
        _ => Err("give one count of waves, or two with a comma between them".into()),
    }
}

fn parse_constant(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("give the constant's id or name, then = and its value")?;
    Ok((key.into(), value.into()))
}
