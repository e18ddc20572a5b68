//! The way from input bytes to measured machine code, and what can be had of the result.

mod steps;

use wavescope_glsl::Include;
use wavescope_isa::Target;
use wavescope_isa::program::Program;
use wavescope_pal::code_object;
use wavescope_source::{Code, Diagnostic, Job, Language, Outline, Severity};

use crate::devices::{default_target, find_target};
use crate::explain::{Explanation, Inspection, Part, Study};
use crate::front_end::FrontEnd;
use crate::host::Includes;
use crate::pipeline::{Description, hash_text};
use crate::shader::Shader;
use crate::unit::Unit;
use crate::{File, Hashes, Host, Options, Phase, Report, Request};

/// Machine words, statistics and register words, not yet printed.
pub struct Compilation {
    files: Vec<String>,
    target: &'static Target,
    diagnostics: Vec<Diagnostic>,
    assumptions: Vec<String>,
    /// Present if the input is a pipeline file.
    ignored_keys: Option<Vec<String>>,
    units: Vec<Unit>,
    /// Every shader of the pipeline is a unit, and has been translated.
    is_whole: bool,
    wgsl_outline: Option<Outline>,
    shaders: Vec<Shader>,
}

/// A shader in another language.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum View {
    Text(String),
    /// naga has yet to write it.
    Job(Job),
}

/// Compiles a request whose files name no others.
pub fn compile(request: &Request) -> Compilation {
    compile_with_includes(request, &|_, _| None)
}

/// `include` gets the wanted name and the includer's name, and gives the found file's name and text.
pub fn compile_with_includes(request: &Request, include: &Include) -> Compilation {
    compile_with_host(request, &Includes(include))
}

pub fn compile_with_host(request: &Request, host: &dyn Host) -> Compilation {
    let Request { files, options } = request;
    let mut compilation = Compilation::new(files.iter().map(|file| file.name.clone()).collect(), options);
    if !compilation.has_errors() {
        host.begin(Phase::FrontEnd);
        let mut front_end = FrontEnd::new(host, compilation.target, files.len() == 1);
        files.iter().for_each(|file| front_end.add(file, options));
        compilation.finish(front_end.output, options, host);
    }
    compilation
}

impl Compilation {
    /// For a caller that could not read the files.
    pub fn failed(files: Vec<String>, options: &Options, error: Diagnostic) -> Self {
        let mut compilation = Self::new(files, options);
        compilation.diagnostics.push(error);
        compilation
    }

    pub fn report(&self, compile_us: u32) -> Report {
        Report {
            files: self.files.clone(),
            target: self.target.name.into(),
            compile_us,
            cached: false,
            diagnostics: self.diagnostics.clone(),
            assumptions: self.assumptions.clone(),
            ignored_keys: self.ignored_keys.clone().unwrap_or_default(),
            hashes: self.description().map(|description| Hashes {
                pipeline: hash_text(description.hash),
                shaders: description.shaders.iter().map(|&(stage, hash)| (stage, hash_text(hash))).collect(),
            }),
            shaders: self.shaders.iter().map(Shader::report).collect(),
        }
    }

    /// The pipeline as a code object in PAL's ABI. Absent if there is an error, or if the input is machine code.
    pub fn elf(&self) -> Option<Vec<u8>> {
        let description = self.description().filter(|_| !self.shaders.is_empty())?;
        let launches = self.shaders.iter().map(|Shader { program, usage, .. }| code_object::Launch { program, usage });
        Some(code_object::write(&code_object::Pipeline {
            name: &description.name(),
            hash: description.hash,
            shaders: &description.shaders,
            programs: launches.collect(),
            state: &self.units[0].options.state,
        }))
    }

    /// A pipeline file that compiles to the same code, then the SPIR-V files that it names, and the code object.
    /// All but that are there even if the back end failed.
    pub fn dump(&self) -> Vec<File> {
        let Some(description) = self.description() else { return Vec::new() };
        let mut files = description.files(&self.units, self.target.unique_name());
        files.extend(self.elf().map(|elf| File::new(format!("{}.elf", description.name()), elf)));
        files
    }

    /// Analyses of the shader with this index in the report.
    pub fn explain(&self, shader: usize, parts: &[Part]) -> Option<Explanation> {
        Some(Study::new(self.shaders.get(shader)?).explain(parts))
    }

    /// One instruction of that shader, by its index in `code`. A label has no inspection.
    pub fn inspect(&self, shader: usize, row: u32) -> Option<Inspection> {
        self.inspect_all(shader, &[row]).pop()
    }

    /// The same for several rows, which share one analysis of the shader.
    pub fn inspect_all(&self, shader: usize, rows: &[u32]) -> Vec<Inspection> {
        let Some(study) = self.shaders.get(shader).filter(|_| !rows.is_empty()).map(Study::new) else {
            return Vec::new();
        };
        rows.iter().filter_map(|&row| study.inspect(row)).collect()
    }

    /// The SPIR-V of each shader that has some, even if a later step failed.
    pub fn spirv(&self) -> impl Iterator<Item = &[u32]> {
        self.units.iter().map(|unit| unit.module.words.as_slice())
    }

    /// The same, each with the options that hold for it and the bits of its specialisation constants by id.
    pub fn modules(&self) -> impl Iterator<Item = (&[u32], &Options, Vec<(u32, u64)>)> {
        self.units.iter().map(|unit| (unit.module.words.as_slice(), &unit.options, unit.specialisation()))
    }

    /// The same as assembly text.
    pub fn spirv_texts(&self) -> impl Iterator<Item = Result<String, Diagnostic>> {
        self.spirv().map(wavescope_spirv::disassemble)
    }

    /// The entry points and constants of the first file, if the front end could read it. A pipeline file has made
    /// those choices itself.
    pub fn outline(&self) -> Option<Outline> {
        let spirv = self.first_unit().map(|unit| &unit.module.words[..]).filter(|_| self.ignored_keys.is_none());
        self.wgsl_outline.clone().or_else(|| spirv.map(wavescope_spirv::outline))
    }

    /// The first file that was compiled, in another language; of a pipeline file, the first shader. That needs the
    /// front end alone to have succeeded.
    pub fn view(&self, file: &File, options: &Options, language: Language) -> Result<View, Diagnostic> {
        let Some(unit) = self.first_unit() else {
            let cause = if self.has_errors() { "the source has errors" } else { "the input is machine code" };
            return Err(Diagnostic::error(format!("there is no {} to show: {cause}", language.name())));
        };
        let spirv = &unit.module.words;
        if language == Language::Spirv {
            return wavescope_spirv::disassemble(spirv).map(View::Text);
        }
        Ok(View::Job(match file.wgsl_job(options) {
            Some(job) => Job { output: language, ..job },
            None => unit.options.job(&file.name, Code::Spirv(spirv.clone()), language),
        }))
    }

    /// The shaders that we compiled, ready to run. Machine code that was read in lacks its launch state.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.shaders.iter().filter(|shader| shader.is_compiled).map(|shader| &shader.program)
    }

    fn new(files: Vec<String>, options: &Options) -> Self {
        let (target, mut diagnostics) = match options.target.as_deref().map(find_target).transpose() {
            Ok(target) => (target.unwrap_or_else(default_target), Vec::new()),
            Err(error) => (default_target(), vec![error]),
        };
        if files.is_empty() {
            diagnostics.push(Diagnostic::error("there is no file to compile"));
        }
        Compilation {
            files,
            target,
            diagnostics,
            assumptions: Vec::new(),
            ignored_keys: None,
            units: Vec::new(),
            is_whole: false,
            wgsl_outline: None,
            shaders: Vec::new(),
        }
    }

    /// The first file's shader. The units are in the order of their stages.
    fn first_unit(&self) -> Option<&Unit> {
        let own = self.units.iter().find(|unit| self.files.first() == Some(&unit.name));
        own.or(self.units.first().filter(|_| self.files.len() == 1))
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    fn description(&self) -> Option<Description> {
        self.is_whole.then(|| Description::of(&self.units, self.target)).flatten()
    }
}
