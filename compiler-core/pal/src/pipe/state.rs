//! Reads the fixed-function state and the options of the whole pipeline.
//!
//! A key is only asked for if the pipeline has a stage that it concerns, and the target the choice that it makes.

use std::collections::BTreeMap;

use wavescope_isa::{Generation, Target};
use wavescope_source::limits::{COLOUR_TARGETS, PATCH_VERTICES, STREAMS};
use wavescope_source::{ColourTarget, Format, InputRate, PipelineState, Stage, VertexAttribute, VertexBinding};

use super::document::{Keys, Result};
use super::names::{INPUT_RATES, PROVOKING_VERTICES, SHADOW_USAGES, TOPOLOGIES};
use super::{File, PipelineOptions, Shader};

pub(super) fn read(file: &File, shaders: &[Shader], target: &Target) -> Result<(PipelineState, PipelineOptions)> {
    let has = |stage| shaders.iter().any(|shader| shader.stage == stage);
    let keys = file.section(if has(Stage::Compute) { "ComputePipelineState" } else { "GraphicsPipelineState" });
    let mut state = PipelineState { device_index: keys.number("deviceIndex")?, ..PipelineState::default() };
    if target.generation < Generation::Gfx11 {
        state.shadow_table_high = shadow_table(keys)?;
    }
    if !has(Stage::Compute) {
        read_primitives(keys, &mut state, target)?;
    }
    for stage in shaders.iter().map(|shader| shader.stage).filter(|&stage| stage != Stage::Compute) {
        state.view_is_device[stage as usize] = file.info(stage).flag("options.viewIndexFromDeviceIndex")?;
    }
    if shaders.iter().any(|shader| shader.stage < Stage::Fragment) {
        // Older files have a section for it.
        let older = file.section("ApiXfbOutInfo");
        state.disable_feedback = keys.flag("forceDisableStreamOut")? | older.flag("forceDisableStreamOut")?;
    }
    if has(Stage::Vertex) {
        read_vertex_input(file.section("VertexInputState"), &mut state)?;
    }
    if has(Stage::TessellationControl) || has(Stage::TessellationEvaluation) {
        state.patch_control_points = control_points(keys)?;
        state.switch_winding = keys.flag("switchWinding")?;
    }
    if has(Stage::Geometry) {
        read_raster_stream(keys, &mut state)?;
    }
    if has(Stage::Fragment) {
        read_fragment_state(keys, &mut state)?;
        state.force_late_z = file.info(Stage::Fragment).flag("options.forceLateZ")?;
    }
    Ok((state, options(keys, file.section("WavescopeOptions"))?))
}

fn options(keys: &Keys, ours: &Keys) -> Result<PipelineOptions> {
    Ok(PipelineOptions {
        robust_buffer_access: keys.flag("options.robustBufferAccess")?
            | keys.flag("options.extendedRobustness.robustBufferAccess")?,
        disable_optimisation: keys.optional_number("options.optimizationLevel")? == Some(0),
        unlinked: keys.flag("unlinked")?,
        xnack: ours.flag("xnack")?,
        disable_gs_on_chip: ours.flag("disableGsOnChip")?,
        tess_off_chip: ours.flag("enableTessOffChip")?,
        lower_dynamic_indices: ours.flag("lowerDynIndex")?,
        min_waves: ours.nonzero("minWavesPerEu")?,
        max_waves: ours.nonzero("maxWavesPerEu")?,
    })
}

fn shadow_table(keys: &Keys) -> Result<Option<u32>> {
    let is_on = keys.choice("options.shadowDescriptorTableUsage", &SHADOW_USAGES)? == Some(true);
    is_on.then(|| keys.number("options.shadowDescriptorTablePtrHigh")).transpose()
}

fn read_primitives(keys: &Keys, state: &mut PipelineState, target: &Target) -> Result<()> {
    state.topology = keys.choice("topology", &TOPOLOGIES)?;
    state.multiview = keys.optional_flag("enableMultiView")?;
    state.provoking_vertex_last = keys.choice("provokingVertexMode", &PROVOKING_VERTICES)?.unwrap_or(false);
    state.rasteriser_discard = keys.flag("rasterizerDiscardEnable")?;
    if (Generation::Gfx10..Generation::Gfx11).contains(&target.generation) {
        state.ngg = keys.optional_flag("nggState.enableNgg")?;
    }
    Ok(())
}

fn control_points(keys: &Keys) -> Result<Option<u32>> {
    let count = keys.nonzero("patchControlPoints")?;
    match keys.value("patchControlPoints").filter(|_| count > Some(PATCH_VERTICES)) {
        Some(value) => Err(value.error(format!("a patch has at most {PATCH_VERTICES} control points"))),
        None => Ok(count),
    }
}

/// All ones stand for no stream.
fn read_raster_stream(keys: &Keys, state: &mut PipelineState) -> Result<()> {
    let Some(value) = keys.value("rasterStream") else { return Ok(()) };
    match value.integer(32)? as u32 {
        stream @ ..STREAMS => state.raster_stream = stream,
        u32::MAX => state.rasteriser_discard = true,
        _ => return Err(value.error(format!("a geometry shader has {STREAMS} streams"))),
    }
    Ok(())
}

fn read_vertex_input(keys: &Keys, state: &mut PipelineState) -> Result<()> {
    let divisors = keys.items("divisor").map(|(_, it)| Ok((it.number("binding")?, it.number("divisor")?)));
    let divisors = divisors.collect::<Result<BTreeMap<_, _>>>()?;
    for (_, keys) in keys.items("binding") {
        let binding = keys.number("binding")?;
        let rate = match keys.choice("inputRate", &INPUT_RATES)? {
            Some(true) => InputRate::Instance { divisor: divisors.get(&binding).copied().unwrap_or(1) },
            _ => InputRate::Vertex,
        };
        state.vertex_bindings.push(VertexBinding { binding, stride: keys.number("stride")?, rate });
    }
    for (_, keys) in keys.items("attribute") {
        state.vertex_attributes.push(VertexAttribute {
            location: keys.number("location")?,
            binding: keys.number("binding")?,
            format: format(keys)?.ok_or_else(|| keys.missing("format"))?,
            offset: keys.number("offset")?,
        });
    }
    Ok(())
}

fn read_fragment_state(keys: &Keys, state: &mut PipelineState) -> Result<()> {
    state.samples = keys.nonzero("numSamples")?;
    state.per_sample_shading = keys.flag("perSampleShading")?;
    state.alpha_to_coverage = keys.flag("alphaToCoverageEnable")?;
    state.dual_source_blend = keys.flag("dualSourceBlendEnable")?;
    for (location, keys) in keys.items("colorBuffer") {
        if location >= COLOUR_TARGETS {
            return Err(keys.start.error(format!("the hardware has {COLOUR_TARGETS} colour targets")));
        }
        let Some(format) = format(keys)? else { continue };
        state.colour_targets.push(ColourTarget {
            location,
            format,
            write_mask: keys.optional_number("channelWriteMask")?.unwrap_or(u32::MAX) as u8 & 0xf,
            blend: keys.flag("blendEnable")?,
            blend_reads_alpha: keys.flag("blendSrcAlphaToColor")?,
        });
    }
    Ok(())
}

/// Absent if it is not given, or undefined.
fn format(keys: &Keys) -> Result<Option<Format>> {
    let value = keys.value("format").filter(|value| !matches!(value.text, "VK_FORMAT_UNDEFINED" | "0"));
    let Some(value) = value else { return Ok(None) };
    let by_number = value.text.parse().ok().and_then(Format::from_number);
    by_number.map_or_else(|| value.text.parse(), Ok).map(Some).map_err(|message| value.error(message))
}
