//! One shader of a pipeline as SPIR-V, with the options that hold for it.

use wavescope_pal::pipe;
use wavescope_source::{Diagnostic, Position};
use wavescope_spirv::{TextModule, constant_value, outline};

use crate::Options;

pub(crate) struct Unit {
    /// The file that holds its source.
    pub name: String,
    pub module: TextModule,
    /// It was made from GLSL or WGSL.
    pub is_generated: bool,
    /// Where GLSL included its other files.
    pub includes: Vec<(String, Position)>,
    /// Once the unit has been translated, they name its stage.
    pub options: Options,
    /// The values of specialisation constants. Of two for one id, the later holds.
    pub constants: Vec<pipe::Constant>,
}

impl Unit {
    pub fn new(name: &str, module: TextModule, mut options: Options) -> Self {
        options.drop_ignored_state();
        Unit { name: name.into(), module, is_generated: false, includes: Vec::new(), options, constants: Vec::new() }
    }

    pub fn validate(&self) -> Result<(), Diagnostic> {
        self.module.validate().map_err(|error| error.in_file(&self.name))
    }

    pub fn specialisation(&self) -> Vec<(u32, u64)> {
        self.constants.iter().map(|constant| (constant.id, constant.bits)).collect()
    }

    pub fn translate(&mut self) -> Result<wavescope_ir::Shader, Diagnostic> {
        let choice = wavescope_spirv::Options {
            entry_point: self.options.entry_point.clone(),
            stage: self.options.stage,
            is_generated: self.is_generated,
            pipeline: (&self.options.state).into(),
            specialisation: self.specialisation(),
            disable_fma: self.options.disable_fma,
            workgroup_size: self.options.workgroup_size,
        };
        let mut shader = self.module.translate(&choice).map_err(|error| error.in_file(&self.name))?;
        self.options.stage = Some(shader.stage);
        if self.options.state.disable_feedback {
            shader.feedback = Default::default();
        }
        shader.debug.includes.clone_from(&self.includes);
        shader.debug.passes.0 = self.options.keep_passes.then(Vec::new);
        Ok(shader)
    }

    /// Adds the constants that the options give as text, in the types that they have in this module.
    fn specialise(&mut self) -> Result<(), Diagnostic> {
        let outline = std::cell::LazyCell::new(|| outline(&self.module.words));
        for (key, value) in &self.options.specialisation {
            if let Ok(Some(constant)) = outline.constant(key)
                && let Some(id) = constant.id
            {
                let (bytes, bits) = constant_value(constant, value)?;
                self.constants.push(pipe::Constant { id, bytes, bits });
            }
        }
        Ok(())
    }
}

/// A constant that the options name must be in some shader of the pipeline, but need not be in each.
pub(crate) fn specialise(units: &mut [Unit]) -> Result<(), Diagnostic> {
    if let Some(first) = units.iter().find(|unit| !unit.options.specialisation.is_empty()) {
        let constants = units.iter().flat_map(|unit| outline(&unit.module.words).constants).collect();
        let all = wavescope_source::Outline { constants, entry_points: Vec::new() };
        let unknown = first.options.specialisation.iter().find_map(|(key, _)| all.constant(key).err());
        unknown.map_or(Ok(()), |message| Err(Diagnostic::error(message).in_file(&first.name)))?;
    }
    units.iter_mut().try_for_each(|unit| unit.specialise().map_err(|error| error.in_file(&unit.name)))
}
