//! Prints a pipeline as a `.pipe` file. Keys that have their default are left out.

use std::fmt::{self, Display};

use wavescope_source::{DescriptorRange, InputRate, PipelineState, ResourceMapping, RootContent, RootNode, Stage};

use super::names::*;
use super::{Constant, Pipeline, PipelineOptions, Shader, Source};

impl Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "[Version]\nversion = {VERSION}")?;
        self.shaders.iter().try_for_each(|shader| write_shader(f, shader, &self.state))?;
        resources(&self.state.resources).write(f, "ResourceMapping")?;
        let is_compute = self.shaders.iter().any(|shader| shader.stage == Stage::Compute);
        let section = if is_compute { "ComputePipelineState" } else { "GraphicsPipelineState" };
        state(&self.state, &self.options).write(f, section)?;
        vertex_input(&self.state).write(f, "VertexInputState")?;
        own_options(&self.options).write(f, "WavescopeOptions")
    }
}

/// The body of one section.
#[derive(Default)]
struct Lines {
    text: String,
    /// Goes before each key.
    prefix: String,
}

impl Lines {
    fn write(&self, f: &mut fmt::Formatter, section: &str) -> fmt::Result {
        if self.text.is_empty() { Ok(()) } else { write!(f, "\n[{section}]\n{}", self.text) }
    }

    fn item(&mut self, array: &str, index: impl Display) -> &mut Self {
        self.prefix = format!("{array}[{index}].");
        self
    }

    fn set(&mut self, key: &str, value: impl Display) -> &mut Self {
        self.text += &format!("{}{key} = {value}\n", self.prefix);
        self
    }

    fn optional(&mut self, key: &str, value: Option<impl Display>) -> &mut Self {
        match value {
            Some(value) => self.set(key, value),
            None => self,
        }
    }

    fn nonzero(&mut self, key: &str, value: impl Into<u32>) -> &mut Self {
        self.optional(key, Some(value.into()).filter(|&value| value != 0))
    }
}

/// The format has no way to quote.
fn can_be_value(text: &str) -> bool {
    text == text.trim() && !text.contains(|letter: char| letter == ';' || letter.is_control())
}

fn list(values: impl Iterator<Item = impl fmt::LowerHex>) -> String {
    values.map(|value| format!("{value:#x}")).collect::<Vec<_>>().join(", ")
}

fn write_shader(f: &mut fmt::Formatter, shader: &Shader, state: &PipelineState) -> fmt::Result {
    let prefix = STAGES[shader.stage as usize].prefix;
    match &shader.source {
        Source::Glsl(text) => writeln!(f, "\n[{prefix}Glsl]\n{}", text.trim()),
        Source::Assembly(text) => writeln!(f, "\n[{prefix}Spirv]\n{}", text.trim()),
        Source::File(name, _) => writeln!(f, "\n[{prefix}SpvFile]\nfileName = {name}"),
    }?;
    let (mut lines, options) = (Lines::default(), &shader.options);
    lines
        .optional("entryPoint", shader.entry_point.as_ref().filter(|name| can_be_value(name)))
        .optional("options.waveSize", options.wave_size)
        .nonzero("options.wgpMode", options.wgp_mode == Some(true))
        .optional("options.vgprLimit", options.vgpr_limit)
        .optional("options.sgprLimit", options.sgpr_limit)
        .optional("options.fp32DenormalMode", options.keep_denormals.map(|keep| name_of(&DENORMAL_MODES, Some(keep))))
        .nonzero("options.disableLoopUnroll", options.disable_unrolling)
        .nonzero("options.disableFMA", options.disable_fma)
        .nonzero("options.viewIndexFromDeviceIndex", state.view_is_device[shader.stage as usize])
        .nonzero("options.forceLateZ", state.force_late_z && shader.stage == Stage::Fragment);
    for (axis, length) in AXES.iter().zip(options.workgroup_size.iter().flatten()) {
        lines.set(&format!("options.overrideShaderThreadGroupSize{axis}"), length);
    }
    if !shader.constants.is_empty() {
        lines.set("specConst.uint64Data", list(shader.constants.iter().map(|constant| constant.bits)));
    }
    for (index, &Constant { id, bytes, .. }) in shader.constants.iter().enumerate() {
        lines.item("specConst.mapEntry", index).set("constantID", id).set("offset", index * 8).set("size", bytes);
    }
    lines.write(f, &format!("{prefix}Info"))
}

fn resources(mapping: &ResourceMapping) -> Lines {
    let mut lines = Lines::default();
    for (index, node) in mapping.nodes.iter().enumerate() {
        root_node(lines.item("userDataNode", index), node);
    }
    for (index, sampler) in mapping.immutable_samplers.iter().enumerate() {
        lines
            .item("descriptorRangeValue", index)
            .set("type", "DescriptorSampler")
            .set("set", sampler.set)
            .set("binding", sampler.binding)
            .set("arraySize", sampler.words.len() / 4)
            .set("uintData", list(sampler.words.iter()));
    }
    lines
}

fn root_node(lines: &mut Lines, node: &RootNode) {
    /// The task shader's bit: a mask of 0 would mean every stage.
    const NO_STAGE_OF_OURS: u32 = 1;
    let mask = node.stages.iter().fold(0, |mask, &stage| mask | STAGES[stage as usize].visibility);
    lines.set("visibility", mask.max(NO_STAGE_OF_OURS));
    let node_type = match &node.content {
        RootContent::Descriptors(descriptors) => return range(lines, descriptors),
        RootContent::Table(_) => NodeType::Table,
        RootContent::PushConstants => NodeType::PushConstants,
        RootContent::VertexBufferTable => NodeType::VertexBufferTable,
        RootContent::StreamOutTable => NodeType::StreamOutTable,
    };
    extent(lines, node_type, node.offset, node.size);
    let array = format!("{}next", lines.prefix);
    for (index, descriptors) in node.ranges().iter().enumerate() {
        range(lines.item(&array, index), descriptors);
    }
}

fn range(lines: &mut Lines, range: &DescriptorRange) {
    extent(lines, NodeType::Range(range.kind), range.offset, range.size);
    lines.set("set", range.set).set("binding", range.binding).nonzero("strideInDwords", range.stride);
}

fn extent(lines: &mut Lines, node_type: NodeType, offset: u32, size: u32) {
    lines.set("type", name_of(&NODE_TYPES, node_type)).set("offsetInDwords", offset).set("sizeInDwords", size);
}

fn state(state: &PipelineState, options: &PipelineOptions) -> Lines {
    let mut lines = Lines::default();
    lines
        .nonzero("deviceIndex", state.device_index)
        .optional("topology", state.topology.map(|topology| name_of(&TOPOLOGIES, topology)))
        .optional("patchControlPoints", state.patch_control_points)
        .nonzero("switchWinding", state.switch_winding)
        .nonzero("forceDisableStreamOut", state.disable_feedback)
        .optional("enableMultiView", state.multiview.map(u32::from))
        .optional("provokingVertexMode", state.provoking_vertex_last.then(|| name_of(&PROVOKING_VERTICES, true)))
        .nonzero("rasterizerDiscardEnable", state.rasteriser_discard)
        .nonzero("rasterStream", state.raster_stream)
        .optional("nggState.enableNgg", state.ngg.map(u32::from))
        .optional("numSamples", state.samples)
        .nonzero("perSampleShading", state.per_sample_shading)
        .nonzero("alphaToCoverageEnable", state.alpha_to_coverage)
        .nonzero("dualSourceBlendEnable", state.dual_source_blend)
        .nonzero("unlinked", options.unlinked)
        .nonzero("options.robustBufferAccess", options.robust_buffer_access)
        .optional("options.optimizationLevel", options.disable_optimisation.then_some(0))
        .optional("options.shadowDescriptorTableUsage", state.shadow_table_high.map(|_| name_of(&SHADOW_USAGES, true)))
        .optional("options.shadowDescriptorTablePtrHigh", state.shadow_table_high);
    for target in &state.colour_targets {
        lines
            .item("colorBuffer", target.location)
            .set("format", format_args!("VK_FORMAT_{}", target.format))
            .set("channelWriteMask", target.write_mask)
            .nonzero("blendEnable", target.blend)
            .nonzero("blendSrcAlphaToColor", target.blend_reads_alpha);
    }
    lines
}

fn vertex_input(state: &PipelineState) -> Lines {
    let (mut lines, mut divisors) = (Lines::default(), Vec::new());
    for (index, binding) in state.vertex_bindings.iter().enumerate() {
        let rate = name_of(&INPUT_RATES, binding.rate != InputRate::Vertex);
        lines
            .item("binding", index)
            .set("binding", binding.binding)
            .set("stride", binding.stride)
            .set("inputRate", rate);
        if let InputRate::Instance { divisor: divisor @ (0 | 2..) } = binding.rate {
            divisors.push((binding.binding, divisor));
        }
    }
    for (index, (binding, divisor)) in divisors.into_iter().enumerate() {
        lines.item("divisor", index).set("binding", binding).set("divisor", divisor);
    }
    for (index, attribute) in state.vertex_attributes.iter().enumerate() {
        lines
            .item("attribute", index)
            .set("location", attribute.location)
            .set("binding", attribute.binding)
            .set("format", format_args!("VK_FORMAT_{}", attribute.format))
            .set("offset", attribute.offset);
    }
    lines
}

fn own_options(options: &PipelineOptions) -> Lines {
    let mut lines = Lines::default();
    lines
        .nonzero("xnack", options.xnack)
        .nonzero("disableGsOnChip", options.disable_gs_on_chip)
        .nonzero("enableTessOffChip", options.tess_off_chip)
        .nonzero("lowerDynIndex", options.lower_dynamic_indices)
        .optional("minWavesPerEu", options.min_waves)
        .optional("maxWavesPerEu", options.max_waves);
    lines
}
