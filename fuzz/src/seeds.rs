//! Sound inputs to start from, found in folders or made from the shaders there.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wavescope_core::{Compilation, File, Request};
use wavescope_link::Link;

use crate::{Target, checks};

/// Larger ones make each run slow, and reach little more.
const MAX_SEED_BYTES: usize = 16 << 10;
const GLSL_ENDINGS: [&str; 7] = ["vert", "tesc", "tese", "geom", "frag", "comp", "glsl"];

/// Where the project keeps inputs of every kind.
pub fn own_folders() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    ["static/examples", "difftest/tests", "compiler-core", "link/tests"].map(|folder| root.join(folder)).into()
}

/// The files under some folders that have one of these endings, in a fixed order.
pub fn files(folders: &[PathBuf], endings: &[&str]) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()).flatten();
    let is_wanted = |path: &PathBuf| path.extension().is_some_and(|ending| endings.iter().any(|&it| ending == it));
    let paths = entries.map(walkdir::DirEntry::into_path).filter(is_wanted);
    paths.filter_map(|path| std::fs::read(&path).ok().map(|bytes| (path, bytes))).collect()
}

impl Target {
    /// The endings of the files that are its inputs as they are.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Target::Glsl => &GLSL_ENDINGS,
            Target::SpirvBinary => &["spv"],
            Target::SpirvText => &["spvasm", "spvas"],
            Target::Pipe => &["pipe"],
            Target::IsaText => &["s"],
            Target::IsaWords => &["elf"],
            Target::Counters => &["txt", "csv"],
            Target::Link => &["json", "links"],
        }
    }

    pub fn seeds(self, folders: &[PathBuf]) -> Vec<Vec<u8>> {
        let mut seeds: Vec<Vec<u8>> = files(folders, self.endings()).into_iter().map(|(_, bytes)| bytes).collect();
        match self {
            Target::Glsl | Target::Pipe => {}
            Target::Counters => seeds = seeds.iter().flat_map(|file| file.chunks(4 << 10)).map(Vec::from).collect(),
            _ => {
                let shaders = files(folders, &GLSL_ENDINGS);
                seeds.extend(shaders.iter().flat_map(|(path, bytes)| self.made_from(path, bytes)));
            }
        }
        seeds.retain(|seed| seed.len() <= MAX_SEED_BYTES);
        seeds
    }

    fn made_from(self, path: &Path, glsl: &[u8]) -> Vec<Vec<u8>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let request = Request { files: vec![File::new(name, glsl)], options: checks::options(glsl.len()) };
        if self == Target::Link {
            let link = Link::from_request(&request);
            let address = link.to_fragment().map(|fragment| format!("#{fragment}"));
            return address.into_iter().chain([link.to_json()]).map(String::into_bytes).collect();
        }
        let compilation = wavescope_core::compile(&request);
        let spirv = compilation.spirv();
        match self {
            Target::SpirvBinary => spirv.map(bytes_of).collect(),
            Target::SpirvText => spirv.flat_map(wavescope_spirv::disassemble).map(String::into_bytes).collect(),
            Target::IsaText => listings(&compilation),
            _ => machine_words(&compilation),
        }
    }
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Each names its target, so that it is read as what it is.
fn listings(compilation: &Compilation) -> Vec<Vec<u8>> {
    let report = compilation.report(0);
    let listings = report.shaders.iter().map(|shader| {
        let lines: String = shader.code.iter().map(|line| format!("{}\n", line.text)).collect();
        format!(".amdgcn_target \"amdgcn-amd-amdpal--{}\"\n{lines}", report.target).into_bytes()
    });
    listings.collect()
}

fn machine_words(compilation: &Compilation) -> Vec<Vec<u8>> {
    let bare = compilation.programs().map(|program| {
        let target = wavescope_isa::Target::all().iter().position(|target| target == program.target).unwrap_or(0);
        let choice = 2 * target as u8 + u8::from(program.wave_size == 64);
        [vec![choice], bytes_of(program.code())].concat()
    });
    bare.chain(compilation.elf()).collect()
}
