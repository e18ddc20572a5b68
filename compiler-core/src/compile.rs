//! The way from input bytes to measured machine code.

use wavescope_glsl::Include;
use wavescope_isa::Target;
use wavescope_isa::program::Program;
use wavescope_source::{Code, Diagnostic, Job, Language, Outline, Severity, Stage, Translation};
use wavescope_spirv::TextModule;

use crate::devices::{default_target, find_target};
use crate::explain::{self, Explanation, Inspection, Part};
use crate::generate::Translated;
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
    /// That of WGSL, whose SPIR-V no longer has the choices.
    wgsl_outline: Option<Outline>,
    /// The stages that wait for the back end.
    translated: Vec<Translated>,
    shaders: Vec<Shader>,
}

/// A shader in another language.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum View {
    Text(String),
    /// naga has yet to write it.
    Job(Job),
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

    /// Analyses of the shader with this index in the report.
    pub fn explain(&self, shader: usize, parts: &[Part]) -> Option<Explanation> {
        Some(explain::explain(self.shaders.get(shader)?, parts))
    }

    /// One instruction of that shader, by its index in `code`. A label has no inspection.
    pub fn inspect(&self, shader: usize, row: u32) -> Option<Inspection> {
        explain::inspect(self.shaders.get(shader)?, row)
    }

    /// The SPIR-V of each file that has some, even if a later step failed.
    pub fn spirv(&self) -> impl Iterator<Item = &[u32]> {
        self.spirv.iter().map(Vec::as_slice)
    }

    /// The entry points and constants of a single file, if the front end could read it.
    pub fn outline(&self) -> Option<Outline> {
        self.wgsl_outline.clone().or_else(|| self.spirv().next().map(wavescope_spirv::outline))
    }

    /// The single file that was compiled, in another language. That needs the front end alone to have succeeded.
    pub fn view(&self, file: &File, options: &Options, language: Language) -> Result<View, Diagnostic> {
        let Some(spirv) = self.spirv().next() else {
            let cause = if self.has_errors() { "the source has errors" } else { "the input is machine code" };
            return Err(Diagnostic::error(format!("there is no {} to show: {cause}", language.name())));
        };
        if language == Language::Spirv {
            return wavescope_spirv::disassemble(spirv).map(View::Text);
        }
        let input = file.wgsl_job(options).map_or_else(|| Code::Spirv(spirv.to_vec()), |job| job.input);
        Ok(View::Job(options.job(&file.name, input, language)))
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
            spirv: Vec::new(),
            wgsl_outline: None,
            translated: Vec::new(),
            shaders: Vec::new(),
        }
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    fn add_file(&mut self, file: &File, options: &Options, include: &Include) -> Result<(), Diagnostic> {
        let File { name, bytes, translation } = file;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Diagnostic::error(format!(
                "the file is larger than the limit of {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        if let Some(translation) = translation {
            return self.add_wgsl(name, translation, options);
        }
        match identify(bytes) {
            Content::Wgsl(_) => Err(Diagnostic::error("WGSL must come with its translation to SPIR-V")),
            Content::Spirv => self.add_spirv(name, wavescope_spirv::words_from_bytes(bytes)?, options),
            Content::SpirvText(text) => {
                let module = TextModule::read(name, &text)?;
                let translated = spirv_options(&module.words, options).and_then(|options| module.translate(&options));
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
                let Some(spirv) = output.spirv else { return Ok(()) };
                self.add_spirv(name, spirv, options)?;
                self.translated
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.shader.debug.includes.clone_from(&output.includes));
                Ok(())
            }
        }
    }

    /// naga has already chosen the entry point and set the constants.
    fn add_wgsl(&mut self, name: &str, translation: &Translation, options: &Options) -> Result<(), Diagnostic> {
        self.wgsl_outline.clone_from(&translation.outline);
        self.assumptions.extend_from_slice(&translation.assumptions);
        let Code::Spirv(spirv) = translation.output.clone()? else {
            return Err(Diagnostic::error("the translation is text, not SPIR-V"));
        };
        let translated = wavescope_spirv::translate(&spirv, &wavescope_spirv::Options::default());
        self.add_translation(name, spirv, translated, options)
    }

    fn add_spirv(&mut self, name: &str, spirv: Vec<u32>, options: &Options) -> Result<(), Diagnostic> {
        let translated =
            spirv_options(&spirv, options).and_then(|options| wavescope_spirv::translate(&spirv, &options));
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
        self.translated.push(Translated { name: name.into(), shader: translated, options: options.clone() });
        Ok(())
    }

    fn check_fits_pipeline(&self, stage: Stage) -> Result<(), Diagnostic> {
        let clashes = |other: Stage| other == stage || other == Stage::Compute || stage == Stage::Compute;
        let Some((other, name)) =
            self.translated.iter().map(|other| (other.shader.stage, &other.name)).find(|&(other, _)| clashes(other))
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
        } else if !self.translated.is_empty() {
            match generate::pipeline(std::mem::take(&mut self.translated), self.target, &mut self.assumptions) {
                Ok(shaders) => self.shaders = shaders,
                Err(errors) => self.diagnostics.extend(errors),
            }
        }
        if self.shaders.len() > 1 {
            let mut seen = std::collections::HashSet::new();
            self.assumptions.retain(|assumption| seen.insert(assumption.clone()));
        }
    }
}

fn spirv_options(spirv: &[u32], options: &Options) -> Result<wavescope_spirv::Options, Diagnostic> {
    let outline = std::cell::LazyCell::new(|| wavescope_spirv::outline(spirv));
    let mut specialisation = Vec::new();
    for (key, value) in &options.specialisation {
        let (constant, value) = (outline.constant(key).map_err(Diagnostic::error)?, value.parse()?);
        specialisation.extend(constant.and_then(|constant| Some((constant.id?, value))));
    }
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
