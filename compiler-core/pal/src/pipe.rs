//! amdllpc's pipeline files. [`read`] gives a [`Pipeline`], and printing one gives a file that reads back the same.

mod document;
mod names;
mod resources;
mod shaders;
mod state;
mod write;

use std::collections::BTreeMap;

use wavescope_isa::Target;
use wavescope_source::{Diagnostic, PipelineState, Stage};

use self::document::{Keys, Result, Section, Span};
use self::names::{STAGES, UNSUPPORTED, VERSION};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pipeline {
    /// In the order of their stages.
    pub shaders: Vec<Shader>,
    pub state: PipelineState,
    pub options: PipelineOptions,
}

/// How all the stages are compiled. The last six have no key in amdllpc, and stand in a section of our own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PipelineOptions {
    pub robust_buffer_access: bool,
    pub disable_optimisation: bool,
    /// Every output is kept.
    pub unlinked: bool,
    pub xnack: bool,
    pub disable_gs_on_chip: bool,
    pub tess_off_chip: bool,
    pub lower_dynamic_indices: bool,
    pub min_waves: Option<u32>,
    pub max_waves: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    pub stage: Stage,
    pub source: Source,
    pub entry_point: Option<String>,
    pub constants: Vec<Constant>,
    pub options: StageOptions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Preceded by empty lines, so that its lines have the numbers that they have in the pipeline file.
    Glsl(String),
    /// SPIR-V assembly, preceded likewise.
    Assembly(String),
    /// The name of a file, and the line and column at which it is given.
    File(String, [u32; 2]),
}

/// The value of a specialisation constant, as the application hands it over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    pub id: u32,
    pub bytes: u32,
    pub bits: u64,
}

/// Whatever is `None` is left to the compiler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageOptions {
    pub wave_size: Option<u32>,
    pub wgp_mode: Option<bool>,
    pub vgpr_limit: Option<u32>,
    pub sgpr_limit: Option<u32>,
    pub keep_denormals: Option<bool>,
    pub disable_unrolling: bool,
    pub disable_fma: bool,
    pub workgroup_size: Option<[u32; 3]>,
}

/// Whether the text starts, after any comments, with a section.
pub fn is_pipeline(text: &str) -> bool {
    text.lines().find(|line| !document::is_blank(line)).and_then(document::section_name).is_some()
}

/// The pipeline, and the keys that have no effect on this target, each as `Section.key`. An error has no file name.
pub fn read(text: &str, target: &Target) -> Result<(Pipeline, Vec<String>), Diagnostic> {
    let mut file = File::default();
    document::sections(text).into_iter().try_for_each(|section| file.add(section))?;
    check_version(file.section("Version"))?;
    let shaders = shaders::read(&file, target)?;
    let (mut state, options) = state::read(&file, &shaders, target)?;
    state.resources = resources::read(&file)?;
    Ok((Pipeline { shaders, state, options }, file.unread_keys()))
}

/// The sections that are not those of one stage.
const STATE_SECTIONS: [&str; 9] = [
    "Version",
    "ResourceMapping",
    "GraphicsPipelineState",
    "ComputePipelineState",
    "VertexInputState",
    "WavescopeOptions",
    "RtState",
    "FsOutput",
    "ApiXfbOutInfo",
];

/// The sections of a file, by what they are for.
struct File<'a> {
    sources: BTreeMap<Stage, Source>,
    sections: BTreeMap<&'a str, Keys<'a>>,
    no_keys: Keys<'a>,
}

impl Default for File<'_> {
    fn default() -> Self {
        let no_keys = Keys::new(Span { text: "", line: 1, column: 1 });
        File { sources: BTreeMap::new(), sections: BTreeMap::new(), no_keys }
    }
}

impl<'a> File<'a> {
    fn add(&mut self, section: Section<'a>) -> Result<()> {
        let name = section.name.text;
        let of_stage = STAGES.iter().find_map(|names| {
            Some((names.stage, name.strip_prefix(names.prefix).or(name.strip_prefix(names.long_prefix))?))
        });
        let inline = || "\n".repeat(section.name.line as usize) + section.body;
        let (stage, source) = match of_stage {
            // A driver's dump ends in a log of free text.
            _ if name == "CompileLog" => return Ok(()),
            _ if STATE_SECTIONS.contains(&name) => return self.add_keys(&section).map(drop),
            Some((_, "Info")) => return self.add_keys(&section).map(drop),
            Some((stage, "Glsl")) => (stage, Source::Glsl(inline())),
            Some((stage, "Spirv")) => (stage, Source::Assembly(inline())),
            Some((stage, "GlslFile" | "SpvFile" | "SpvasmFile")) => {
                let keys = self.add_keys(&section)?;
                let file = keys.value("fileName").ok_or_else(|| keys.missing("fileName"))?;
                (stage, Source::File(file.text.into(), [file.line, file.column]))
            }
            Some((_, "Hlsl" | "HlslFile")) => return Err(section.name.error("HLSL sources are not supported yet")),
            _ => return Err(unknown_section(section.name)),
        };
        match self.sources.insert(stage, source) {
            Some(_) => Err(section.name.error(format!("the pipeline has a {} shader already", stage.name()))),
            None => Ok(()),
        }
    }

    fn add_keys(&mut self, section: &Section<'a>) -> Result<&Keys<'a>> {
        let name = section.name.text;
        if let Some(first) = self.sections.insert(name, section.keys()?) {
            return Err(section.name.error(format!("there is a [{name}] on line {} already", first.start.line)));
        }
        Ok(self.section(name))
    }

    fn section(&self, name: &str) -> &Keys<'a> {
        self.sections.get(name).unwrap_or(&self.no_keys)
    }

    fn info(&self, stage: Stage) -> &Keys<'a> {
        self.section(&format!("{}Info", STAGES[stage as usize].prefix))
    }

    fn unread_keys(&self) -> Vec<String> {
        let mut all = Vec::new();
        for (name, keys) in &self.sections {
            let mut unread = Vec::new();
            keys.unread(&mut unread);
            all.extend(unread.into_iter().map(|key| (key.line, format!("{name}.{}", key.text))));
        }
        all.sort_unstable();
        all.into_iter().map(|(_, key)| key).collect()
    }
}

fn unknown_section(name: Span) -> Diagnostic {
    let unsupported = UNSUPPORTED.iter().find(|(starts, _)| starts.iter().any(|start| name.text.starts_with(start)));
    name.error(match unsupported {
        Some((_, kind)) => format!("{kind} are not supported yet"),
        None => format!("[{}] is no section of a pipeline file", name.text),
    })
}

fn check_version(keys: &Keys) -> Result<()> {
    match keys.value("version") {
        Some(version) if version.integer(32)? > VERSION.into() => {
            Err(version
                .error(format!("the file has version {}, and the newest that we know is {VERSION}", version.text)))
        }
        _ => Ok(()),
    }
}
