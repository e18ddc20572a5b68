//! The way from input bytes to measured machine code.

use wavescope_glsl::Include;
use wavescope_isa::Target;
use wavescope_isa::program::Program;
use wavescope_source::{Diagnostic, Severity, Stage};
use wavescope_spirv::TextModule;

use crate::devices::{default_target, find_target};
use crate::import::{self, Module};
use crate::input::{Content, MAX_FILE_BYTES, identify, stage_from_name, unsupported_kind};
use crate::shader::Shader;
use crate::{File, Options, Report, Request, generate};

/// Machine words, statistics and register words, not yet printed.
pub struct Compilation {
    files: Vec<String>,
    target: &'static Target,
    diagnostics: Vec<Diagnostic>,
    assumptions: Vec<String>,
    spirv: Vec<Vec<u32>>,
    shaders: Vec<Shader>,
}

/// Compiles a request whose files include no others.
pub fn compile(request: &Request) -> Compilation {
    compile_with_includes(request, &|_, _| None)
}

/// `include` gets the wanted name and the includer's name, and gives the found file's name and text.
pub fn compile_with_includes(request: &Request, include: &Include) -> Compilation {
    let Request { files, options } = request;
    let mut compilation = Compilation::new(files.iter().map(|file| file.name.clone()).collect(), options);
    if compilation.has_errors() {
        return compilation;
    }
    for file in files {
        if let Err(mut error) = compilation.add_file(file, options, include) {
            error.file.get_or_insert_with(|| file.name.clone());
            compilation.diagnostics.push(error);
        }
    }
    compilation.finish();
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
            shaders: self.shaders.iter().map(Shader::report).collect(),
        }
    }

    /// The SPIR-V of each file that has some, even if a later step failed.
    pub fn spirv(&self) -> impl Iterator<Item = &[u32]> {
        self.spirv.iter().map(Vec::as_slice)
    }

    /// The shaders that we compiled, ready to run. Machine code that was read in lacks its launch state.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.shaders.iter().filter(|shader| shader.stage.is_some()).map(|shader| &shader.program)
    }

    fn new(files: Vec<String>, options: &Options) -> Self {
        let (target, mut diagnostics) = match options.target.as_deref().map(find_target).transpose() {
            Ok(target) => (target.unwrap_or_else(default_target), Vec::new()),
            Err(error) => (default_target(), vec![error]),
        };
        if files.is_empty() {
            diagnostics.push(Diagnostic::error("there is no file to compile"));
        }
        Compilation { files, target, diagnostics, assumptions: Vec::new(), spirv: Vec::new(), shaders: Vec::new() }
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    fn add_file(&mut self, file: &File, options: &Options, include: &Include) -> Result<(), Diagnostic> {
        let File { name, bytes } = file;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Diagnostic::error(format!(
                "the file is larger than the limit of {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        match identify(bytes) {
            Content::Spirv => self.add_spirv(name, wavescope_spirv::words_from_bytes(bytes)?, options),
            Content::SpirvText(text) => {
                let module = TextModule::read(name, &text)?;
                let translated = module.translate(&spirv_options(options)?);
                self.add_translation(name, module.words, translated, options)
            }
            Content::Elf => self.add_module(import::read_elf(bytes, self.target, options.wave_size)?, options),
            Content::Assembly(text) => {
                self.add_module(import::read_text(name, &text, self.target, options.wave_size)?, options)
            }
            Content::Glsl(text) => {
                let stage = glsl_stage(name, &text, options)?;
                let input = wavescope_glsl::Input { name, text: &text, stage, defines: &options.defines, include };
                let output = wavescope_glsl::compile(&input);
                self.diagnostics.extend(output.diagnostics);
                self.assumptions.extend(output.assumptions);
                output.spirv.map_or(Ok(()), |spirv| self.add_spirv(name, spirv, options))
            }
        }
    }

    fn add_spirv(&mut self, name: &str, spirv: Vec<u32>, options: &Options) -> Result<(), Diagnostic> {
        let translated = wavescope_spirv::translate(&spirv, &spirv_options(options)?);
        self.add_translation(name, spirv, translated, options)
    }

    fn add_translation(
        &mut self,
        name: &str,
        spirv: Vec<u32>,
        translated: Result<wavescope_ir::Shader, Diagnostic>,
        options: &Options,
    ) -> Result<(), Diagnostic> {
        self.spirv.push(spirv);
        let translated = translated?;
        self.check_fits_pipeline(translated.stage)?;
        self.shaders.push(generate::shader(name, translated, self.target, options, &mut self.assumptions)?);
        Ok(())
    }

    fn check_fits_pipeline(&self, stage: Stage) -> Result<(), Diagnostic> {
        let clashes = |other: Stage| other == stage || other == Stage::Compute || stage == Stage::Compute;
        let Some((other, name)) =
            self.shaders.iter().find_map(|shader| Some((shader.stage.filter(|&other| clashes(other))?, &shader.name)))
        else {
            return Ok(());
        };
        let (stage, other) = (stage.name(), other.name());
        Err(Diagnostic::error(format!(
            "this {stage} shader cannot form a pipeline with the {other} shader {name}; compile each on its own"
        )))
    }

    fn add_module(&mut self, module: Module, options: &Options) -> Result<(), Diagnostic> {
        if self.files.len() > 1 {
            return Err(Diagnostic::error(
                "machine code cannot form a pipeline with other files; give each on its own",
            ));
        }
        if options.target.is_some() && module.target != self.target {
            self.assumptions
                .push(format!("The file is for {}, so it is not read as {}.", module.target.name, self.target.name));
        }
        self.target = module.target;
        self.diagnostics.extend(module.warnings);
        for function in module.functions {
            self.shaders.push(function.into_shader(module.target, &mut self.assumptions)?);
        }
        Ok(())
    }

    fn finish(&mut self) {
        if self.has_errors() {
            self.shaders.clear();
        } else if self.files.len() > 1 {
            self.shaders.sort_by_key(|shader| shader.stage.map(|stage| stage as u8));
            self.assumptions.push("The stages are not linked: each is compiled as if it stood alone.".into());
        }
        if self.shaders.len() > 1 {
            let mut seen = std::collections::HashSet::new();
            self.assumptions.retain(|assumption| seen.insert(assumption.clone()));
        }
    }
}

fn spirv_options(options: &Options) -> Result<wavescope_spirv::Options, Diagnostic> {
    let values = options.specialisation.iter().map(|(id, value)| Ok((*id, value.parse()?)));
    let specialisation = values.collect::<Result<_, Diagnostic>>()?;
    Ok(wavescope_spirv::Options { entry_point: options.entry_point.clone(), stage: options.stage, specialisation })
}

/// The stage that the options or the name give, for text that can be GLSL.
fn glsl_stage(name: &str, text: &str, options: &Options) -> Result<Option<Stage>, Diagnostic> {
    let problem = if text.trim_start().is_empty() {
        "the file is empty".into()
    } else if name.ends_with(".spv") {
        "this is no SPIR-V binary: it does not start with the magic number 0x07230203".into()
    } else if name.ends_with(".spvas") || name.ends_with(".spvasm") {
        "this is no SPIR-V assembly: it does not start with an instruction".into()
    } else if text.contains('\0') {
        "the file is neither SPIR-V, nor ELF, nor text in UTF-8 or in UTF-16 with a byte order mark".into()
    } else if options.stage.is_some() {
        return Ok(options.stage);
    } else if let Some(kind) = unsupported_kind(name) {
        format!("{kind} are not supported yet")
    } else {
        return Ok(stage_from_name(name));
    };
    Err(Diagnostic::error(problem))
}
