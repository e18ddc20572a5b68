//! Chooses which of a module's entry points to translate.

use spirv::ExecutionModel;
use wavescope_source::{Diagnostic, Stage};

use crate::Options;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail};
use crate::module::{Marks, Module};

pub struct EntryPoint {
    pub stage: Stage,
    pub function: Id,
    /// The word offset of its `OpEntryPoint`.
    pub at: usize,
    /// Says which was taken, if there was a choice.
    pub assumption: Option<String>,
}

impl Module<'_> {
    /// `offsets` are those of the `OpEntryPoint`s.
    pub fn choose_entry_point(&mut self, offsets: &[usize], options: &Options) -> Result<(), Diagnostic> {
        let words = self.words;
        let read = |&at: &usize| {
            Instruction::read(words, at)
                .and_then(|inst| Candidate::new(inst, at))
                .map_err(|error| self.diagnostic(error, at))
        };
        let all = offsets.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let mut fitting: Vec<&Candidate> = all.iter().filter(|candidate| candidate.fits(options)).collect();
        fitting.sort_by_key(|candidate| candidate.name != "main");
        let Some(chosen) = fitting.iter().find(|candidate| candidate.stage().is_ok()).or(fitting.first()) else {
            return Err(no_entry_point(&all, options));
        };
        let stage = chosen.stage().map_err(|error| self.diagnostic(error, chosen.at))?;
        let assumption = (fitting.len() > 1).then(|| {
            format!("Of {} entry points, the {} shader `{}` was compiled.", fitting.len(), stage.name(), chosen.name)
        });
        self.entry_point = EntryPoint { stage, function: chosen.function, at: chosen.at, assumption };
        chosen.interface.iter().for_each(|&id| _ = self.mark(id, Marks::INTERFACE));
        Ok(())
    }
}

/// What an `OpEntryPoint` offers, if it can be compiled.
pub fn describe(inst: Instruction) -> Option<wavescope_source::EntryPoint> {
    let candidate = Candidate::new(inst, 0).ok()?;
    Some(wavescope_source::EntryPoint { stage: candidate.stage().ok()?, name: candidate.name })
}

struct Candidate<'a> {
    at: usize,
    model: Option<ExecutionModel>,
    function: Id,
    name: String,
    interface: &'a [Id],
}

impl<'a> Candidate<'a> {
    fn new(inst: Instruction<'a>, at: usize) -> Result<Self> {
        let ([model, function], (name, interface)) = (inst.take(0)?, inst.string(2)?);
        Ok(Candidate { at, model: ExecutionModel::from_u32(model), function, name, interface })
    }

    fn fits(&self, options: &Options) -> bool {
        options.entry_point.as_ref().is_none_or(|name| *name == self.name)
            && options.stage.is_none_or(|stage| self.stage().is_ok_and(|own| own == stage))
    }

    fn stage(&self) -> Result<Stage> {
        use ExecutionModel::*;
        let kind = match self.model {
            Some(Vertex) => return Ok(Stage::Vertex),
            Some(Fragment) => return Ok(Stage::Fragment),
            Some(GLCompute) => return Ok(Stage::Compute),
            Some(TessellationControl) => return Ok(Stage::TessellationControl),
            Some(TessellationEvaluation) => return Ok(Stage::TessellationEvaluation),
            Some(Geometry) => return Ok(Stage::Geometry),
            Some(TaskNV | MeshNV | TaskEXT | MeshEXT) => "task and mesh shaders",
            Some(Kernel) => "OpenCL kernels",
            Some(_) => "ray tracing shaders",
            None => bail!("unknown execution model"),
        };
        bail!("{kind} are not supported yet")
    }
}

fn no_entry_point(all: &[Candidate], options: &Options) -> Diagnostic {
    let mut message = String::from("the module has no ");
    message.extend(options.stage.map(|stage| format!("{} ", stage.name())));
    message += "entry point";
    message.extend(options.entry_point.iter().map(|name| format!(" named `{name}`")));
    for (index, candidate) in all.iter().take(8).enumerate() {
        message += if index == 0 { "; it has " } else { ", " };
        message += &format!("`{}`", candidate.name);
        message.extend(candidate.model.map(|model| format!(" ({model:?})")));
    }
    Diagnostic::error(message)
}
