//! `wavescope run`: compiles a shader or a pipeline, and runs its machine code on the emulator.

mod arguments;
mod files;
mod print;

use std::io::{self, Write};

pub use arguments::RunArguments;
use arguments::{BoundFile, Inputs};
use print::Results;
use wavescope_core::Diagnostic;
use wavescope_counters::Definitions;
use wavescope_emulator::{Fault, Resource};
use wavescope_run::{Entry, Form, Group, Plan, Settings, Shader, Slot, Source, Stop, Upload};

use crate::arguments::usage_error;
use crate::pipeline::Pipeline;
use crate::{Outcome, counters};

pub fn run(arguments: &RunArguments, out: &mut impl Write) -> io::Result<Outcome> {
    let is_bound = |saved: &&BoundFile| arguments.inputs.buffer.iter().any(|bound| bound.slot == saved.slot);
    if let Some(BoundFile { slot: (set, binding), .. }) = arguments.outputs.save.iter().find(|saved| !is_bound(saved)) {
        usage_error(&format!("--save names {set}.{binding}, which no --buffer binds"));
    }
    let mut pipeline = Pipeline::compile(&arguments.files, &arguments.options, 1);
    let mut definitions = Definitions::default();
    if let Some(path) = &arguments.outputs.counters {
        definitions = counters::definitions(path, &pipeline.sources);
        std::mem::take(&mut definitions.errors).into_iter().for_each(|error| pipeline.fail(error));
    }
    let mut results = None;
    if !pipeline.report.has_errors() {
        results = emulate(arguments, &pipeline, &definitions).map_err(|error| pipeline.fail(error)).ok();
    }
    match results {
        Some(results) => results.print(&pipeline, arguments, out)?,
        None => pipeline.print(arguments.format, out)?,
    }
    Ok(Outcome::bad_input_if(pipeline.report.has_errors()))
}

/// Files are saved only after a run that has finished.
fn emulate(arguments: &RunArguments, pipeline: &Pipeline, definitions: &Definitions) -> Result<Results, Diagnostic> {
    files::check_outputs(&arguments.inputs, &arguments.outputs, &pipeline.sources)?;
    let shader = Shader::new(&pipeline.compilation, &pipeline.report)?;
    let settings = files::settings(&arguments.inputs)?;
    let form = Form::new(&shader, &settings);
    check(&form, &settings, &arguments.inputs).map_err(Diagnostic::error)?;
    let mut plan = Plan::new(shader, &settings)?;
    bind_undeclared(&mut plan, &settings);
    let outcome = plan.run(&|_, _| {});
    if let Some(Stop { fault, diagnostic, .. }) = outcome.stop {
        let hint = if fault == Fault::Budget { "; --budget raises it" } else { "" };
        let file = diagnostic.file.or_else(|| pipeline.report.files.first().cloned());
        return Err(Diagnostic { message: diagnostic.message + hint, file, ..diagnostic });
    }
    files::save(&arguments.outputs, &outcome)?;
    let guessed = form.inputs.iter().filter(|group| !settings.uploads.contains_key(&group.slot));
    let defaults = guessed.flat_map(|group| &group.entries).filter(|entry| !settings.values.contains_key(&entry.name));
    Ok(Results {
        defaults: defaults.cloned().collect(),
        readings: outcome.events.read(definitions),
        own_readings: definitions.counters.len(),
        has_vertices: form.vertices.is_some(),
        outcome,
    })
}

/// Whoever binds a compute shader's data by hand has not meant to leave some of it to a guess.
fn check(form: &Form, settings: &Settings, inputs: &Inputs) -> Result<(), String> {
    let names: Vec<&str> = form.inputs.iter().flat_map(|group| &group.entries).map(|entry| &*entry.name).collect();
    if let Some(unknown) = settings.values.keys().find(|name| !names.contains(&name.as_str())) {
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(format!("the shader has no input `{unknown}`; it has {known}"));
    }
    let has_texture = |slot| form.inputs.iter().any(|group| (group.slot, group.source) == (slot, Source::Texture));
    let mut images = inputs.image.iter().map(|image| Slot::Binding(image.slot.0, image.slot.1));
    if let Some(slot) = images.find(|&slot| !has_texture(slot)) {
        return Err(format!("the shader has no image at {slot}"));
    }
    let is_by_hand = form.groups.is_some() && (!inputs.buffer.is_empty() || inputs.push_constants.is_some());
    let is_set = |entry: &Entry| settings.values.contains_key(&entry.name);
    let is_open = |group: &&Group| {
        group.source == Source::Buffer
            && !settings.uploads.contains_key(&group.slot)
            && !group.entries.iter().any(is_set)
    };
    match form.inputs.iter().rev().find(is_open) {
        Some(group) if is_by_hand => Err(format!("nothing is bound to {}", group.slot)),
        _ => Ok(()),
    }
}

/// A script may bind the same files to shaders that declare only some of them, and save them all.
fn bind_undeclared(plan: &mut Plan, settings: &Settings) {
    let buffer =
        |upload: &Upload| if let Upload::Bytes(bytes) = upload { Some(Resource::Buffer(bytes.clone())) } else { None };
    for (&slot, uploads) in &settings.uploads {
        if let Slot::Binding(set, binding) = slot {
            plan.resources
                .bindings
                .entry((set, binding))
                .or_insert_with(|| uploads.iter().filter_map(buffer).collect());
        }
    }
}
