//! The way from input bytes to machine code.

use wavescope_glsl::Include;
use wavescope_isa::program::Program;
use wavescope_isa::{Features, Target};
use wavescope_source::{Diagnostic, Severity, Stage};

use crate::devices::{default_target, find_target};
use crate::input::{Content, MAX_FILE_BYTES, identify, stage_from_name, unsupported_kind};
use crate::{File, Options, Report, Request};

/// Machine words, statistics and register words, not yet printed.
pub struct Compilation {
    files: Vec<String>,
    target: &'static Target,
    diagnostics: Vec<Diagnostic>,
    assumptions: Vec<String>,
    spirv: Vec<Vec<u32>>,
    shaders: Vec<Program>,
}

/// Compiles a request whose files include no others.
pub fn compile(request: &Request) -> Compilation {
    compile_with_includes(request, &|_, _| None)
}

/// `include` gets the wanted name and the includer's name, and gives the found file's name and text.
pub fn compile_with_includes(request: &Request, include: &Include) -> Compilation {
    let Request { files, options } = request;
    let names = files.iter().map(|file| file.name.clone()).collect();
    let mut compilation = Compilation::new(names, options);
    if files.is_empty() {
        compilation.diagnostics.push(Diagnostic::error("there is no file to compile"));
    }
    if compilation.has_errors() {
        return compilation;
    }
    for file in files {
        if let Err(mut error) = compilation.add_file(file, options, include) {
            error.file.get_or_insert_with(|| file.name.clone());
            compilation.diagnostics.push(error);
        }
    }
    if compilation.has_errors() {
        compilation.shaders.clear();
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
            diagnostics: self.diagnostics.clone(),
            assumptions: self.assumptions.clone(),
            shaders: Vec::new(),
        }
    }

    /// The SPIR-V of each file that has some, even if a later step failed.
    pub fn spirv(&self) -> impl Iterator<Item = &[u32]> {
        self.spirv.iter().map(Vec::as_slice)
    }

    /// The compiled shaders, ready to run.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.shaders.iter()
    }

    fn new(files: Vec<String>, options: &Options) -> Self {
        let (target, diagnostics) = match options.target.as_deref().map(find_target).transpose() {
            Ok(target) => (target.unwrap_or_else(default_target), Vec::new()),
            Err(error) => (default_target(), vec![error]),
        };
        Compilation { files, target, diagnostics, assumptions: Vec::new(), spirv: Vec::new(), shaders: Vec::new() }
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    fn add_file(&mut self, file: &File, options: &Options, include: &Include) -> Result<(), Diagnostic> {
        if file.bytes.len() > MAX_FILE_BYTES {
            return Err(Diagnostic::error(format!(
                "the file is larger than the limit of {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        let spirv = match identify(&file.bytes) {
            Content::Spirv => wavescope_spirv::words_from_bytes(&file.bytes)?,
            Content::Assembly(_) | Content::Elf => return Err(Diagnostic::error("machine code cannot be read yet")),
            Content::Glsl(text) => {
                let stage = glsl_stage(&file.name, &text, options)?;
                let input =
                    wavescope_glsl::Input { name: &file.name, text: &text, stage, defines: &options.defines, include };
                let output = wavescope_glsl::compile(&input);
                self.diagnostics.extend(output.diagnostics);
                self.assumptions.extend(output.assumptions);
                let Some(spirv) = output.spirv else { return Ok(()) };
                spirv
            }
        };
        let shader = wavescope_spirv::translate(
            &spirv,
            &wavescope_spirv::Options { stage: options.stage, ..Default::default() },
        );
        self.spirv.push(spirv);
        shader?;
        check_options(options, self.target)?;
        Err(Diagnostic::error("the back end is not connected yet"))
    }
}

fn glsl_stage(name: &str, text: &str, options: &Options) -> Result<Stage, Diagnostic> {
    let problem = if text.trim_start().is_empty() {
        "the file is empty".into()
    } else if text.contains('\0') {
        "the file is neither text nor a SPIR-V binary nor an ELF file".into()
    } else if let Some(stage) = options.stage {
        return Ok(stage);
    } else if let Some(kind) = unsupported_kind(name) {
        format!("{kind} are not supported yet")
    } else if let Some(stage) = stage_from_name(name) {
        return Ok(stage);
    } else {
        "the name does not tell the shader's stage: end it in .vert, .frag or .comp, or choose a stage".into()
    };
    Err(Diagnostic::error(problem))
}

/// Refuses what the target does not have.
fn check_options(options: &Options, target: &Target) -> Result<(), Diagnostic> {
    let lacks = if let Some(size) = options.wave_size.filter(|size| !target.wave_sizes().contains(size)) {
        format!("wave{size}")
    } else if options.wgp_mode == Some(true) && !target.has(Features::WGP) {
        "WGP mode".into()
    } else if options.xnack && !target.has(Features::XNACK) {
        "XNACK".into()
    } else if let Some(waves) = options.waves_per_eu.filter(|waves| !(1..=target.max_waves_per_simd).contains(waves)) {
        format!("room for {waves} waves per SIMD: it runs 1 to {}", target.max_waves_per_simd)
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("{} has no {lacks}", target.name)))
}
