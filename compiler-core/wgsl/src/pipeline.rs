//! What creating a pipeline does to a module: one entry point is chosen, and the constants get their values.

use std::borrow::Cow;

use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::common::wgsl::TryToWgsl;
use naga::valid::ModuleInfo;
use naga::{Expression, Literal, Module, Override, ShaderStage};
use wavescope_source::{Constant, Diagnostic, EntryPoint, Job, Outline, Stage};

use crate::describe;

pub fn outline(module: &Module) -> Outline {
    let entry_points = module
        .entry_points
        .iter()
        .filter_map(|entry| Some(EntryPoint { name: entry.name.clone(), stage: stage_of(entry).ok()? }));
    let constants = module.overrides.iter().filter(|(_, it)| it.id.is_some() || it.name.is_some());
    Outline { entry_points: entry_points.collect(), constants: constants.map(|(_, it)| constant(module, it)).collect() }
}

fn constant(module: &Module, constant: &Override) -> Constant {
    let scalar = module.types[constant.ty].inner.scalar().and_then(TryToWgsl::try_to_wgsl).unwrap_or_default();
    let default = constant.init.and_then(|init| match module.global_expressions[init] {
        Expression::Literal(Literal::Bool(value)) => Some(value.to_string()),
        Expression::Literal(Literal::I32(value)) => Some(value.to_string()),
        Expression::Literal(Literal::U32(value)) => Some(value.to_string()),
        Expression::Literal(Literal::F16(value)) => Some(value.to_string()),
        Expression::Literal(Literal::F32(value)) => Some(value.to_string()),
        _ => None,
    });
    Constant { id: constant.id.map(Into::into), name: constant.name.clone(), scalar: scalar.into(), default }
}

fn stage_of(entry: &naga::EntryPoint) -> Result<Stage, &'static str> {
    match entry.stage {
        ShaderStage::Vertex => Ok(Stage::Vertex),
        ShaderStage::Fragment => Ok(Stage::Fragment),
        ShaderStage::Compute => Ok(Stage::Compute),
        ShaderStage::Task | ShaderStage::Mesh => Err("task and mesh shaders are not supported yet"),
        _ => Err("ray tracing shaders are not supported yet"),
    }
}

/// The first that fits the job and can be compiled.
pub fn choose_entry_point<'a>(
    module: &'a Module,
    job: &Job,
    assumptions: &mut Vec<String>,
) -> Result<&'a naga::EntryPoint, Diagnostic> {
    let fits = |entry: &&naga::EntryPoint| {
        job.entry_point.as_ref().is_none_or(|name| *name == entry.name)
            && job.stage.is_none_or(|stage| stage_of(entry) == Ok(stage))
    };
    let fitting: Vec<_> = module.entry_points.iter().filter(fits).collect();
    let Some(&chosen) = fitting.iter().find(|entry| stage_of(entry).is_ok()).or(fitting.first()) else {
        return Err(no_entry_point(module, job));
    };
    let stage = stage_of(chosen).map_err(Diagnostic::error)?.name();
    if let count @ 2.. = fitting.len() {
        assumptions.push(format!("Of {count} entry points, the {stage} shader `{}` was compiled.", chosen.name));
    }
    Ok(chosen)
}

fn no_entry_point(module: &Module, job: &Job) -> Diagnostic {
    let names: Vec<_> = module.entry_points.iter().take(8).map(|entry| format!("`{}`", entry.name)).collect();
    if names.is_empty() {
        return Diagnostic::error("there is no entry point: mark a function @vertex, @fragment or @compute");
    }
    let stage = job.stage.map(|stage| format!("{} ", stage.name())).unwrap_or_default();
    let named = job.entry_point.as_ref().map(|name| format!(" named `{name}`")).unwrap_or_default();
    Diagnostic::error(format!("the module has no {stage}entry point{named}; it has {}", names.join(", ")))
}

/// The module with this entry point alone, and no constant left open.
pub fn specialise<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
    entry: &naga::EntryPoint,
    outline: &Outline,
    job: &Job,
) -> Result<(Cow<'a, Module>, Cow<'a, ModuleInfo>), Diagnostic> {
    let mut values = PipelineConstants::default();
    for (key, text) in &job.constants {
        if let Some(constant) = outline.constant(key).map_err(Diagnostic::error)? {
            values.insert(constant.key(), value_for(constant, text)?);
        }
    }
    process_overrides(module, info, Some((entry.stage, &entry.name)), &values).map_err(|error| {
        Diagnostic::error(match error {
            PipelineConstantError::MissingValue(key) => format!("the override `{key}` has no default: give it a value"),
            _ => describe(&error),
        })
    })
}

/// naga would drop the fraction of a float that is given for an integer.
fn value_for(constant: &Constant, text: &str) -> Result<f64, Diagnostic> {
    let truth = text.parse::<bool>().ok().map(f64::from);
    let hexadecimal = || u32::from_str_radix(text.strip_prefix("0x")?, 16).ok().map(f64::from);
    let value = truth.or_else(hexadecimal).or_else(|| text.parse().ok());
    value.filter(|value| constant.scalar.starts_with('f') || value.fract() == 0.0).ok_or_else(|| {
        Diagnostic::error(format!("`{text}` is no value for the {} constant `{}`", constant.scalar, constant.key()))
    })
}
