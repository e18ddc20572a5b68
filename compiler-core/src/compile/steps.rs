//! What follows the front ends: SPIR-V is translated and compiled, or machine code that was read in is measured.

use wavescope_source::{Diagnostic, Stage};

use super::Compilation;
use crate::front_end::{FrontEnd, Output};
use crate::shader::Shader;
use crate::unit::{self, Unit};
use crate::{Host, Options, Phase, generate, import};

impl Compilation {
    pub(super) fn finish(&mut self, output: Output, options: &Options, host: &dyn Host) {
        let Output { units, machine_code, ignored_keys, wgsl_outline, diagnostics, assumptions } = output;
        (self.units, self.ignored_keys, self.wgsl_outline) = (units, ignored_keys, wgsl_outline);
        (self.diagnostics, self.assumptions) = (diagnostics, assumptions);
        let shaders = match machine_code {
            Some(module) => self.measure(module, options).map_err(|error| vec![error.in_file(&self.files[0])]),
            None => self.generate(host),
        };
        match shaders {
            Ok(shaders) => self.shaders = shaders,
            Err(errors) => self.diagnostics.extend(errors),
        }
        if self.shaders.len() > 1 {
            let mut seen = std::collections::HashSet::new();
            self.assumptions.retain(|assumption| seen.insert(assumption.clone()));
        }
    }

    fn measure(&mut self, module: import::Module, options: &Options) -> Result<Vec<Shader>, Diagnostic> {
        if options.target.is_some() && module.target != self.target {
            self.assumptions
                .push(format!("The file is for {}, so it is not read as {}.", module.target.name, self.target.name));
        }
        self.target = module.target;
        self.diagnostics.extend(module.warnings);
        module
            .functions
            .into_iter()
            .map(|function| function.into_shader(module.target, &mut self.assumptions))
            .collect()
    }

    /// Gives no shader if a front end has failed, though the others' errors are still looked for.
    fn generate(&mut self, host: &dyn Host) -> Result<Vec<Shader>, Vec<Diagnostic>> {
        let mut translated = self.translate(host)?;
        if host.replaces_shaders() && self.replace(host) {
            translated = self.translate(host)?;
        }
        if self.has_errors() {
            return Ok(Vec::new());
        }
        generate::pipeline(&self.units, translated, self.target, host, &mut self.assumptions)
    }

    /// The IR of each unit. Both are then in the order of their stages.
    fn translate(&mut self, host: &dyn Host) -> Result<Vec<wavescope_ir::Shader>, Vec<Diagnostic>> {
        self.is_whole = false;
        if self.units.iter().any(|unit| unit.options.validate) {
            host.begin(Phase::Validation);
            all_or_errors(self.units.iter().map(Unit::validate))?;
        }
        host.begin(Phase::Translation);
        if !self.has_errors() {
            unit::specialise(&mut self.units).map_err(|error| vec![error])?;
        }
        let mut shaders = all_or_errors(self.units.iter_mut().map(Unit::translate))?;
        all_or_errors((1..shaders.len()).map(|last| check_fits_pipeline(&self.units, &shaders[..=last])))?;
        self.units.sort_by_key(|unit| unit.options.stage);
        shaders.sort_by_key(|shader| shader.stage);
        self.is_whole = !self.has_errors();
        Ok(shaders)
    }

    /// Whether the host had a replacement for any unit.
    fn replace(&mut self, host: &dyn Host) -> bool {
        let Some(description) = self.description() else { return false };
        let mut has_replaced = false;
        for (unit, &(stage, hash)) in self.units.iter_mut().zip(&description.shaders) {
            let Some(file) = host.replacement(hash, description.hash) else { continue };
            let mut front_end = FrontEnd::new(host, self.target, false);
            front_end.add(&file, &unit.options);
            self.diagnostics.extend(front_end.output.diagnostics);
            if let Some(replacement) = front_end.output.units.pop() {
                self.assumptions.push(format!("The {} shader was replaced with {}.", stage.name(), replacement.name));
                *unit = Unit { constants: std::mem::take(&mut unit.constants), ..replacement };
                has_replaced = true;
            }
        }
        has_replaced
    }
}

fn all_or_errors<T>(results: impl Iterator<Item = Result<T, Diagnostic>>) -> Result<Vec<T>, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let values = results.filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    if errors.is_empty() { Ok(values) } else { Err(errors) }
}

/// Whether the last of the shaders can join those before it.
fn check_fits_pipeline(units: &[Unit], shaders: &[wavescope_ir::Shader]) -> Result<(), Diagnostic> {
    let [earlier @ .., last] = shaders else { return Ok(()) };
    let clashes = |other: Stage| other == last.stage || other == Stage::Compute || last.stage == Stage::Compute;
    let Some((other, unit)) = earlier.iter().zip(units).find(|(other, _)| clashes(other.stage)) else { return Ok(()) };
    let (stage, other, name) = (last.stage.name(), other.stage.name(), &unit.name);
    let message =
        format!("this {stage} shader cannot form a pipeline with the {other} shader {name}; compile each on its own");
    Err(Diagnostic::error(message).in_file(&units[earlier.len()].name))
}
