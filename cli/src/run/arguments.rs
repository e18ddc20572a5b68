//! The options of `wavescope run`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use crate::arguments::{CodeOptions, Format};

#[derive(Args)]
pub struct RunArguments {
    /// A shader as GLSL, WGSL or SPIR-V, or the stages of a pipeline; `-` is the standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub options: CodeOptions,
    /// Text is for people; JSON is the compile's line, with the counters and tables
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub outputs: Outputs,
}

#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub struct Inputs {
    /// How many workgroups to run; an axis that is left out has one
    #[arg(long, value_name = "X,Y,Z", default_value = "1,1,1", value_parser = parse_groups)]
    pub groups: [u32; 3],
    /// The size of the picture and of built-in textures [default: 256,256, or the invocations of a 2D dispatch]
    #[arg(long, value_name = "W,H", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// How many vertices to draw [default: 36, or for a pipeline enough to fill 4 by 4 cells]
    #[arg(long, value_name = "N")]
    pub vertices: Option<u32>,
    /// The length of arrays that have none [default: one element per invocation, and at least 1024]
    #[arg(long, value_name = "N")]
    pub elements: Option<u32>,
    /// Gives a uniform, a buffer's member or an input numbers or a pattern, or a texture a built-in picture
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_value)]
    pub set: Vec<(String, String)>,
    /// Binds a file's bytes as a uniform or storage buffer; naming a binding again adds an array element
    #[arg(long, value_name = "SET.BINDING=IN.bin", value_parser = parse_binding)]
    pub buffer: Vec<BoundFile>,
    /// Binds a picture as a texture or a storage image; naming a binding again adds an array element
    #[arg(long, value_name = "SET.BINDING=IN.png", value_parser = parse_binding)]
    pub image: Vec<BoundFile>,
    /// The bytes of the push constants
    #[arg(long, value_name = "IN.bin")]
    pub push_constants: Option<PathBuf>,
    /// Stops when one workgroup has run this many instructions [default: 100000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub budget: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
pub struct Outputs {
    /// Writes a buffer to a file after the run; naming a binding again takes the next array element
    #[arg(long, value_name = "SET.BINDING=OUT.bin", value_parser = parse_binding)]
    pub save: Vec<BoundFile>,
    /// Writes the first colour target or storage image; giving it again takes the next
    #[arg(long, value_name = "OUT.png", value_parser = parse_picture)]
    pub picture: Vec<PathBuf>,
    /// Writes a picture of the cost of each pixel's wave
    #[arg(long, value_name = "OUT.png", value_parser = parse_picture)]
    pub heat_map: Option<PathBuf>,
    /// Further derived counters, in GPUPerfAPI's format
    #[arg(long, value_name = "DEFINITIONS.txt")]
    pub counters: Option<PathBuf>,
    /// Adds what each instruction and each source line did
    #[arg(long)]
    pub profile: bool,
    /// How many rows of each table to print [default: 64 vertices, and 8 of a buffer]
    #[arg(long, value_name = "N")]
    pub rows: Option<u32>,
}

#[derive(Clone)]
pub struct BoundFile {
    /// The set and the binding.
    pub slot: (u32, u32),
    pub path: PathBuf,
}

fn parse_numbers(text: &str) -> Option<Vec<u32>> {
    text.split([',', 'x']).map(|number| number.trim().parse().ok()).collect()
}

fn parse_groups(text: &str) -> Result<[u32; 3], &'static str> {
    let groups = match parse_numbers(text).as_deref() {
        Some(&[x]) => [x, 1, 1],
        Some(&[x, y]) => [x, y, 1],
        Some(&[x, y, z]) => [x, y, z],
        _ => return Err("expected up to three whole numbers, such as 4,1,1"),
    };
    (groups[1].max(groups[2]) <= u16::MAX.into()).then_some(groups).ok_or("Y and Z can be at most 65535")
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    parse_numbers(text).and_then(|numbers| numbers.try_into().ok()).ok_or("expected two whole numbers, such as 640,360")
}

fn parse_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, such as time=2.5")?;
    Ok((name.trim().into(), value.into()))
}

fn parse_binding(text: &str) -> Result<BoundFile, &'static str> {
    let parts = text.split_once('=').and_then(|(slot, path)| {
        let (set, binding) = slot.split_once('.')?;
        Some(BoundFile { slot: (set.parse().ok()?, binding.parse().ok()?), path: path.into() })
    });
    parts.ok_or("expected a set, a binding and a file, such as 0.1=data.bin")
}

/// With the name forgotten, the next argument would be taken for it, and a shader overwritten.
fn parse_picture(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_png = path.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("png"));
    is_png.then_some(path).ok_or("a picture is written as PNG, so its name must end in .png")
}
