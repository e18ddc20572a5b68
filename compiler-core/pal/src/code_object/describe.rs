//! The MessagePack metadata of a pipeline, in PAL's version 2, which gives registers as raw words.

use std::collections::BTreeMap;

use rmpv::Value;
use wavescope_isa::pipeline::Pipeline as State;
use wavescope_isa::register::Register;
use wavescope_isa::{Features, Target};
use wavescope_source::Stage;

use super::user_data::{RootTable, first_register};
use super::{Launch, Pipeline, SHADER_KEYS, entry_symbol, fixed_function, pixel_inputs, stage_key};

const VERSION: [u32; 2] = [2, 6];

pub(super) fn metadata(pipeline: &Pipeline) -> Vec<u8> {
    let root = RootTable::new(pipeline);
    let shaders =
        pipeline.shaders.iter().map(|&(stage, hash)| (SHADER_KEYS[stage as usize], shader(pipeline, stage, hash)));
    let stages = pipeline.programs.iter().map(|launch| (stage_key(launch.program.stage), hardware_stage(launch)));
    let description: [(_, Value); _] = [
        (".name", pipeline.name.into()),
        (".type", kind(pipeline).into()),
        (".api", "Vulkan".into()),
        (".internal_pipeline_hash", array([pipeline.hash; 2])),
        (".shaders", map(shaders)),
        (".hardware_stages", map(stages)),
        (".user_data_limit", root.limit.into()),
        (".spill_threshold", root.spill_threshold.into()),
        (".registers", map(registers(pipeline, &root))),
    ];
    let description = map(description.into_iter().chain(vertex_outputs(pipeline)));
    let mut bytes = Vec::new();
    let document = map([("amdpal.version", array(VERSION)), ("amdpal.pipelines", array([description]))]);
    rmpv::encode::write_value(&mut bytes, &document).expect("writing to a vector cannot fail");
    bytes
}

/// What the driver must know of the stage that feeds the rasteriser.
fn vertex_outputs(pipeline: &Pipeline) -> Vec<(&'static str, Value)> {
    let Some(Launch { program, usage }) = pipeline.last_vertex_stage() else { return Vec::new() };
    let strides = program.layout.pipeline.feedback.map(|buffer| buffer.map_or(0, |buffer| buffer.stride / 4));
    let mut entries = vec![(".uses_viewport_array_index", usage.position_extras.viewport.into())];
    entries.extend(ngg_group_size(&program.layout.pipeline).map(|size| (".ngg_subgroup_size", size.into())));
    entries.extend((strides != [0; 4]).then(|| (".streamout_vertex_strides", array(strides))));
    entries
}

fn ngg_group_size(state: &State) -> Option<u32> {
    state.is_ngg.then(|| match state.rings {
        Some(rings) => rings.vertices_per_group.max(rings.primitives_per_group),
        None => state.pass_through_size(),
    })
}

fn map<K: Into<Value>, V: Into<Value>>(entries: impl IntoIterator<Item = (K, V)>) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
}

fn array<T: Into<Value>>(elements: impl IntoIterator<Item = T>) -> Value {
    elements.into_iter().collect()
}

fn kind(pipeline: &Pipeline) -> &'static str {
    let has = |stage| pipeline.programs.iter().any(|launch| launch.program.layout.stages.contains(&stage));
    let is_ngg = pipeline.programs.iter().any(|it| it.program.layout.pipeline.is_ngg);
    match (has(Stage::TessellationControl) || has(Stage::TessellationEvaluation), has(Stage::Geometry)) {
        _ if has(Stage::Compute) => "Cs",
        (true, _) if is_ngg => "NggTess",
        (false, _) if is_ngg => "Ngg",
        (true, true) => "GsTess",
        (true, false) => "Tess",
        (false, true) => "Gs",
        (false, false) => "VsPs",
    }
}

/// The copy shader counts as a part of the geometry shader.
fn shader(pipeline: &Pipeline, stage: Stage, hash: u64) -> Value {
    let runs = |stages: &[Stage]| stages.contains(&stage) || stages.is_empty() && stage == Stage::Geometry;
    let programs = pipeline.programs.iter().map(|launch| launch.program);
    let hardware = programs.filter(|program| runs(&program.layout.stages)).map(|program| stage_key(program.stage));
    map([(".api_shader_hash", array([hash, 0])), (".hardware_mapping", array(hardware))])
}

fn hardware_stage(&Launch { program, usage, .. }: &Launch) -> Value {
    let target = program.target;
    let mut entries: Vec<(&str, Value)> = vec![
        (".entry_point", entry_symbol(program.stage).into()),
        (".entry_point_symbol", entry_symbol(program.stage).into()),
        (".sgpr_count", (usage.sgprs + usage.extra_sgprs(target)).into()),
        (".vgpr_count", usage.total_vgprs(target).into()),
        (".sgpr_limit", target.addressable_sgprs.into()),
        (".vgpr_limit", Target::ADDRESSABLE_VGPRS.into()),
        (".lds_size", usage.lds_bytes.into()),
        (".scratch_memory_size", usage.scratch_bytes.into()),
        (".threadgroup_dimensions", array(usage.workgroup_size)),
        (".uses_uavs", usage.writes_memory.into()),
        (".writes_uavs", usage.writes_memory.into()),
        (".writes_depth", usage.pixel.writes_depth.into()),
    ];
    if target.has(Features::WAVE32) {
        entries.push((".wavefront_size", program.wave_size.into()));
    }
    map(entries)
}

/// By dword offset. The only register that several stages set is the scratch size, of which the largest holds.
fn registers(pipeline: &Pipeline, root: &RootTable) -> BTreeMap<u32, u32> {
    let mut words: BTreeMap<_, _> = fixed_function::words(pipeline).chain(pixel_inputs::controls(pipeline)).collect();
    for Launch { program, .. } in &pipeline.programs {
        for word in &program.registers {
            let Some(offset) = Register::find(word.name).and_then(|it| it.offset(program.target)) else { continue };
            words.entry(offset).and_modify(|value| *value = word.value.max(*value)).or_insert(word.value);
        }
        let user_data = (first_register(program.stage, program.target)..).zip(&program.layout.user_data);
        words.extend(user_data.filter_map(|(offset, &entry)| Some((offset, root.mapping_of(entry)?))));
    }
    words
}
