//! Brings the files of a request to SPIR-V: a [`Unit`] for each shader.

use wavescope_isa::Target;
use wavescope_pal::pipe;
use wavescope_source::{Code, Diagnostic, Outline, Position, Stage, Translation};
use wavescope_spirv::{TextModule, words_from_bytes};

use crate::import;
use crate::input::{Content, MAX_FILE_BYTES, decode_text, identify_file, stage_from_name, unsupported_kind};
use crate::unit::Unit;
use crate::{File, Host, Options};

pub(crate) struct FrontEnd<'a> {
    host: &'a dyn Host,
    target: &'static Target,
    /// The request has one file.
    is_alone: bool,
    pub output: Output,
}

/// What the files hold, as far as they could be read.
#[derive(Default)]
pub(crate) struct Output {
    pub units: Vec<Unit>,
    pub machine_code: Option<import::Module>,
    /// The keys of a pipeline file that have no effect, if there is such a file.
    pub ignored_keys: Option<Vec<String>>,
    /// That of WGSL, whose SPIR-V no longer has the choices.
    pub wgsl_outline: Option<Outline>,
    pub diagnostics: Vec<Diagnostic>,
    pub assumptions: Vec<String>,
}

impl<'a> FrontEnd<'a> {
    pub fn new(host: &'a dyn Host, target: &'static Target, is_alone: bool) -> Self {
        FrontEnd { host, target, is_alone, output: Output::default() }
    }

    pub fn add(&mut self, file: &File, options: &Options) {
        let mut options = options.clone();
        options.stage = file.stage.or(options.stage);
        options.entry_point = file.entry_point.clone().or(options.entry_point);
        let result = self.add_file(file, options);
        self.note(&file.name, result);
    }

    fn note(&mut self, file: &str, result: Result<(), Diagnostic>) {
        self.output.diagnostics.extend(result.err().map(|error| error.in_file(file)));
    }

    fn add_file(&mut self, file: &File, options: Options) -> Result<(), Diagnostic> {
        let (name, bytes) = (file.name.as_str(), &file.bytes);
        if bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(Diagnostic::error(format!("the file is larger than the limit of {limit} MiB")));
        }
        if let Some(translation) = &file.translation {
            return self.add_wgsl(name, translation, options);
        }
        match identify_file(name, bytes) {
            Content::Wgsl(_) => return Err(Diagnostic::error("WGSL must come with its translation to SPIR-V")),
            Content::Spirv => self.add_spirv(name, words_from_bytes(bytes)?.into(), options),
            Content::SpirvText(text) => self.add_spirv(name, TextModule::read(name, &text)?, options),
            Content::Glsl(text) => self.add_glsl(name, &text, glsl_stage(name, &text, &options)?, options),
            Content::Pipeline(_) if !self.is_alone => {
                return Err(Diagnostic::error("a pipeline file cannot be one part of a pipeline; give it on its own"));
            }
            Content::Pipeline(text) => self.add_pipeline(name, &text, &options)?,
            Content::Elf | Content::Assembly(_) if !self.is_alone => {
                return Err(Diagnostic::error(
                    "machine code cannot form a pipeline with other files; give each on its own",
                ));
            }
            Content::Elf => self.output.machine_code = Some(import::read_elf(bytes, self.target, options.wave_size)?),
            Content::Assembly(text) => {
                self.output.machine_code = Some(import::read_text(name, &text, self.target, options.wave_size)?);
            }
        }
        Ok(())
    }

    fn add_spirv(&mut self, name: &str, module: TextModule, options: Options) {
        self.output.units.push(Unit::new(name, module, options));
    }

    fn add_glsl(&mut self, name: &str, text: &str, stage: Option<Stage>, options: Options) {
        let include = &|wanted: &str, includer: &str| {
            let file = self.host.open(wanted, includer).filter(|file| file.bytes.len() <= MAX_FILE_BYTES)?;
            Some((file.name, decode_text(&file.bytes).into_owned()))
        };
        let output =
            wavescope_glsl::compile(&wavescope_glsl::Input { name, text, stage, defines: &options.defines, include });
        self.output.diagnostics.extend(output.diagnostics);
        self.output.assumptions.extend(output.assumptions);
        let unit = output.spirv.map(|spirv| Unit {
            includes: output.includes,
            is_generated: true,
            ..Unit::new(name, spirv.into(), options)
        });
        self.output.units.extend(unit);
    }

    /// naga has already chosen the entry point and set the constants.
    fn add_wgsl(&mut self, name: &str, translation: &Translation, options: Options) -> Result<(), Diagnostic> {
        self.output.wgsl_outline.clone_from(&translation.outline);
        self.output.assumptions.extend_from_slice(&translation.assumptions);
        let Code::Spirv(spirv) = translation.output.clone()? else {
            return Err(Diagnostic::error("the translation is text, not SPIR-V"));
        };
        let options = Options { entry_point: None, stage: None, specialisation: Vec::new(), ..options };
        self.output.units.push(Unit { is_generated: true, ..Unit::new(name, spirv.into(), options) });
        Ok(())
    }

    /// A stage in the options picks that shader alone.
    fn add_pipeline(&mut self, name: &str, text: &str, options: &Options) -> Result<(), Diagnostic> {
        let (mut pipeline, ignored_keys) = pipe::read(text, self.target)?;
        self.output.ignored_keys = Some(ignored_keys);
        if let Some(stage) = options.stage {
            pipeline.shaders.retain(|shader| shader.stage == stage);
            if pipeline.shaders.is_empty() {
                return Err(Diagnostic::error(format!("the pipeline has no {} shader", stage.name())));
            }
        }
        // What the pipeline file names is a part of it, so it cannot be another pipeline file.
        self.is_alone = false;
        for shader in &pipeline.shaders {
            let first = self.output.units.len();
            let result = self.add_stage(name, &shader.source, options.with_pipeline(&pipeline, shader));
            self.note(name, result);
            self.output.units[first..].iter_mut().for_each(|unit| unit.constants.clone_from(&shader.constants));
        }
        Ok(())
    }

    /// GLSL's entry point is `main`, whatever name the pipeline gives it.
    fn add_stage(&mut self, name: &str, source: &pipe::Source, mut options: Options) -> Result<(), Diagnostic> {
        match source {
            pipe::Source::Glsl(text) => {
                self.add_glsl(name, text, options.stage, Options { entry_point: None, ..options })
            }
            pipe::Source::Assembly(text) => self.add_spirv(name, TextModule::read(name, text)?, options),
            &pipe::Source::File(ref wanted, [line, column]) => {
                let file = self.host.open(wanted, name).ok_or_else(|| {
                    Diagnostic::error(format!("cannot find `{wanted}`")).at(Position {
                        file: name.into(),
                        line,
                        column,
                    })
                })?;
                if matches!(identify_file(&file.name, &file.bytes), Content::Glsl(_)) {
                    options.entry_point = None;
                }
                self.add(&file, &options);
            }
        }
        Ok(())
    }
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
