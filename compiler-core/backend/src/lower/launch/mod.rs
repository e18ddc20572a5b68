//! Works out what a shader needs in its registers at launch, and where each thing goes.

mod descriptors;
mod pixel;
mod user_data;
mod vertex;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavescope_ir::{BuiltIn, Effect, Op, Origin, Output, SamplePoint, Shader, Space, Value};
use wavescope_isa::Features;
use wavescope_isa::launch::{HardwareStage, Layout, Parameter, PixelEffects, Reading, Usage, UserData, ps_input};
use wavescope_source::limits::COLOUR_TARGETS;
use wavescope_source::{Diagnostic, InputRate, PipelineState, Stage, Varying};

pub(super) use self::descriptors::{Element, Home, Place, PushConstants};
pub(super) use self::pixel::ps_input_bit;
use super::fetch::rate_of;
use super::registers::{System, VERTEX_PRIMITIVE_ID, evaluation_input, system_sgprs};
use crate::config::Config;
use crate::pipeline::{Part, Plan};

/// A merged stage's user data follows its system SGPRs.
const MERGED_SYSTEM_SGPRS: u8 = 8;
const MERGED_SCRATCH_OFFSET: u8 = 5;
const MAX_PARAMETERS: usize = 32;
/// The inputs of a control shader, and of a geometry shader that is not merged.
const CONTROL_VGPRS: u8 = 2;
const GEOMETRY_VGPRS: u8 = 8;

pub struct Launched {
    pub stage: HardwareStage,
    /// It has lanes for two shaders, and must set EXEC itself.
    pub is_merged: bool,
    /// The waves of a group work together, so its size matters to the code.
    pub has_own_group: bool,
    pub layout: Layout,
    /// All but the registers and the scratch that the code turns out to use.
    pub usage: Usage,
    pub first_user_sgpr: u8,
    /// The first after the user data.
    pub first_system_sgpr: u8,
    /// How many registers the hardware fills, not counting the scratch offset.
    pub sgprs: u8,
    pub vgprs: u8,
    pub(super) system: SmallVec<[System; 8]>,
    /// Where the inputs of a vertex or evaluation shader start.
    pub(super) first_vertex_vgpr: u8,
    /// The index of each of the shader's bindings in the plan's.
    binding_order: Vec<usize>,
    /// By stage, binding, and whether it is the sampler.
    places: FxHashMap<(Stage, u16, bool), Place>,
    /// By stage, for those that read any.
    pub(super) push_constants: [Option<PushConstants>; Stage::ALL.len()],
    /// The shader's own, then the immutable samplers that it indexes.
    pub(super) constant_data: Vec<u32>,
}

/// What the code asks of the user SGPRs.
#[derive(Default)]
struct Wishes {
    fixed: Vec<UserData>,
    sets: BTreeSet<u32>,
    root_dwords: BTreeSet<u32>,
    /// Where each array of immutable samplers lies in the constant data.
    copied_samplers: BTreeMap<usize, u32>,
    /// Each with a place in the source that names it.
    varyings: BTreeMap<Varying, (Reading, Origin)>,
}

impl Wishes {
    fn add(&mut self, entry: UserData) {
        if !self.fixed.contains(&entry) {
            self.fixed.push(entry);
        }
    }

    /// Any reading of a parameter gives its first vertex's value too.
    fn add_varying(&mut self, varying: Varying, reading: Reading, origin: Origin) -> Result<(), String> {
        let (known, _) = self.varyings.entry(varying).or_insert((reading, origin));
        if *known != reading && reading.min(*known) != Reading::Flat {
            return Err("an input cannot be both interpolated and read vertex by vertex".into());
        }
        *known = reading.max(*known);
        Ok(())
    }

    fn parameters(&self, shader: &Shader) -> Result<Vec<Parameter>, Diagnostic> {
        if self.varyings.len() > MAX_PARAMETERS {
            let mut origins = self.varyings.values().rev().map(|&(_, origin)| origin);
            let origin = origins.find(|&origin| origin != Origin::NONE).unwrap_or(Origin::NONE);
            return Err(shader.error(origin, format!("the shader has more than {MAX_PARAMETERS} varyings")));
        }
        Ok(self.varyings.iter().map(|(&varying, &(reading, _))| Parameter { varying, reading }).collect())
    }
}

/// What follows from the shader's declarations and the options.
fn declared_usage(shader: &Shader, config: &Config) -> Usage {
    let state = &config.options.state;
    let pixel = PixelEffects {
        tests: shader.fragment_tests,
        alpha_to_coverage: state.alpha_to_coverage,
        runs_per_sample: state.per_sample_shading && state.samples != Some(1),
        forces_late_z: state.force_late_z,
        ..PixelEffects::default()
    };
    Usage {
        lds_bytes: shader.shared_bytes,
        workgroup_size: shader.workgroup_size,
        float_mode: config.float_mode(),
        wgp_mode: config.wgp_mode,
        xnack: config.options.xnack,
        pixel,
        ..Usage::default()
    }
}

impl Launched {
    pub fn plan(
        shader: &mut Shader,
        parts: &[Part],
        stage: HardwareStage,
        plan: &Plan,
        config: &Config,
    ) -> Result<Self, Diagnostic> {
        let mut launched = Launched::new(shader, parts, stage, plan, config);
        launched.list_bindings(&shader.bindings, plan);
        let mut wishes = Wishes::default();
        for part in parts {
            for value in part.body.values() {
                let noted = launched.note(part, plan, config, value, &mut wishes);
                noted.map_err(|message| shader.error(part.body[value].origin, message))?;
            }
            launched.note_plumbing(part.stage, plan, config);
        }
        if launched.feeds_rasteriser() {
            launched.note_exports(parts, plan, config, &mut wishes);
        }
        launched.layout.parameters = wishes.parameters(shader)?;
        shader.constant_data = std::mem::take(&mut launched.constant_data);
        launched.assign_user_data(wishes, config);
        launched.count_registers(config);
        Ok(launched)
    }

    /// What is known before the code has been looked at.
    fn new(shader: &mut Shader, parts: &[Part], stage: HardwareStage, plan: &Plan, config: &Config) -> Self {
        let (state, is_merged) = (&config.options.state, stage.is_merged(config.target));
        let stages = parts.iter().map(|part| part.stage).collect();
        let layout =
            Layout { stages, pipeline: plan.pipeline, resources: state.resources.clone(), ..Layout::default() };
        let passes_through = stage == HardwareStage::Gs && plan.rings.is_none();
        Launched {
            stage,
            is_merged,
            has_own_group: !passes_through || plan.pipeline.pass_through_group.is_some(),
            system: system_sgprs(stage, &layout, config.target),
            first_vertex_vgpr: match stage {
                HardwareStage::Hs if is_merged => CONTROL_VGPRS,
                HardwareStage::Gs if is_merged => config.abilities.primitive_vgprs(),
                _ => 0,
            },
            layout,
            usage: declared_usage(shader, config),
            first_user_sgpr: if is_merged { MERGED_SYSTEM_SGPRS } else { 0 },
            first_system_sgpr: 0,
            sgprs: 0,
            vgprs: 0,
            binding_order: Vec::new(),
            places: FxHashMap::default(),
            push_constants: Default::default(),
            constant_data: std::mem::take(&mut shader.constant_data),
        }
    }

    /// The pipeline state that the code relies on and that a lone shader does not give.
    pub fn assumptions(&self, plan: &Plan, state: &PipelineState) -> impl Iterator<Item = String> {
        let is_last = self.feeds_rasteriser();
        let assumed = [
            (
                !self.layout.bindings.is_empty() && state.resources.nodes.is_empty(),
                "Each descriptor set is a table of the shader's own bindings, in order.",
            ),
            (
                self.user_sgpr(UserData::VertexBufferTable).is_some() && state.vertex_attributes.is_empty(),
                "Each vertex input has a buffer of its own, with 32-bit components, stepped per vertex.",
            ),
            (is_last && plan.wanted.is_none(), "Every output is kept, since no fragment shader says which it reads."),
            (
                is_last && self.is_merged && plan.rings.is_none(),
                "The primitive shader passes its primitives through, without culling.",
            ),
            (
                self.layout.parameters.iter().any(|input| input.reading == Reading::PerVertex),
                "A primitive's vertices are numbered as the rasteriser hands them over, which may rotate a triangle.",
            ),
            (
                self.usage.colour_formats != 0 && state.colour_targets.is_empty(),
                "Each colour target has 32-bit components.",
            ),
        ];
        assumed.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text.to_owned())
    }

    pub fn scratch_offset_sgpr(&self) -> u8 {
        if self.is_merged { MERGED_SCRATCH_OFFSET } else { self.sgprs }
    }

    /// Whether code outside every region has lanes to run in. A merged stage then turns them all on there.
    pub fn starts_with_lanes(&self) -> bool {
        !self.is_merged || self.has_own_group
    }

    fn note(
        &mut self,
        part: &Part,
        plan: &Plan,
        config: &Config,
        value: Value,
        wishes: &mut Wishes,
    ) -> Result<(), String> {
        let (body, inst) = (&part.body, &part.body[value]);
        match inst.op {
            Op::BuiltIn(built_in) => self.note_built_in(part.stage, built_in, config, wishes),
            Op::Attribute { location, component } => {
                wishes.add(UserData::VertexBufferTable);
                let index = match rate_of(&config.options.state, location, component) {
                    InputRate::Vertex => BuiltIn::VertexIndex,
                    InputRate::Instance { divisor: 0 } => BuiltIn::BaseInstance,
                    InputRate::Instance { .. } => BuiltIn::InstanceIndex,
                };
                self.note_built_in(part.stage, index, config, wishes);
            }
            Op::Descriptor { binding, sampler, .. } => {
                let index = body.constant(body.args(value)[0]);
                self.note_descriptor((part.stage, binding, sampler), index, plan, wishes)?;
            }
            Op::Load(access) if access.space == Space::PushConstant => {
                let address =
                    body.constant(body.args(value)[1]).map(|offset| (offset as u32).wrapping_add(access.offset));
                self.note_push_constant(part.stage, address, wishes)?;
            }
            Op::Interpolate { varying, .. } => wishes.add_varying(varying, Reading::Interpolated, inst.origin)?,
            Op::VertexValue { varying, vertex: 0, .. } => wishes.add_varying(varying, Reading::Flat, inst.origin)?,
            Op::VertexValue { varying, .. } => wishes.add_varying(varying, Reading::PerVertex, inst.origin)?,
            Op::Output { output: Output::Location(target), .. }
                if self.stage == HardwareStage::Ps && u32::from(target) >= COLOUR_TARGETS =>
            {
                return Err(format!("there is no colour target {target}: the hardware has {COLOUR_TARGETS}"));
            }
            Op::Output { output: Output::ShadingRate, .. } if config.abilities.shading_rate_bits.is_none() => {
                return Err(format!("{} has no variable shading rate", config.target.name));
            }
            Op::Output { .. } | Op::EmitVertex { .. } | Op::EndPrimitive { .. } => {}
            Op::Discard | Op::Demote => self.usage.pixel.kills = true,
            op => self.usage.writes_memory |= op.effect() == Effect::Writes,
        }
        Ok(())
    }

    fn note_built_in(&mut self, stage: Stage, built_in: BuiltIn, config: &Config, wishes: &mut Wishes) {
        self.usage.pixel.runs_per_sample |=
            matches!(built_in, BuiltIn::SampleId | BuiltIn::Barycentric { at: SamplePoint::Sample, .. });
        let usage = &mut self.usage;
        let ids_in_sgprs = !config.target.has(Features::IDS_IN_TTMP);
        match built_in {
            BuiltIn::VertexIndex | BuiltIn::BaseVertex => wishes.add(UserData::BaseVertex),
            BuiltIn::InstanceIndex => {
                wishes.add(UserData::BaseInstance);
                self.load_vertex_input(config.abilities.instance_id_distance);
            }
            BuiltIn::PrimitiveId => match stage {
                Stage::TessellationControl => {}
                Stage::TessellationEvaluation => self.load_vertex_input(evaluation_input::PATCH_ID),
                Stage::Vertex if self.stage == HardwareStage::Vs => self.load_vertex_input(VERTEX_PRIMITIVE_ID),
                _ => self.load_primitive_input(config.abilities.primitive_id_vgpr()),
            },
            BuiltIn::InvocationId if stage == Stage::Geometry && !config.abilities.packs_geometry_inputs => {
                self.load_primitive_input(3);
            }
            BuiltIn::BaseInstance => wishes.add(UserData::BaseInstance),
            BuiltIn::SamplePosition(_) if config.options.state.samples.is_none() => wishes.add(UserData::SampleInfo),
            BuiltIn::DrawIndex => wishes.add(UserData::DrawIndex),
            BuiltIn::ViewIndex => wishes.add(UserData::ViewIndex),
            BuiltIn::WorkgroupCount(_) => {
                wishes.add(UserData::WorkgroupCountsLow);
                wishes.add(UserData::WorkgroupCountsHigh);
            }
            BuiltIn::WorkgroupId(axis) => usage.workgroup_ids[usize::from(axis)] = true,
            BuiltIn::SubgroupId if stage == Stage::Compute => {
                usage.workgroup_info = ids_in_sgprs && config.workgroup_threads > config.wave_size
            }
            BuiltIn::LocalInvocationId(axis) if usage.workgroup_size[usize::from(axis)] > 1 => {
                usage.input_vgpr_components = usage.input_vgpr_components.max(axis.into());
            }
            _ => usage.ps_inputs |= ps_input_bit(built_in).map_or(0, |bit| 1 << bit),
        }
    }

    fn count_registers(&mut self, config: &Config) {
        if self.stage == HardwareStage::Ps {
            self.complete_ps_inputs();
        }
        let (target, usage) = (config.target, &mut self.usage);
        let system_sgprs = match self.stage {
            HardwareStage::Cs if !target.has(Features::IDS_IN_TTMP) => {
                usage.workgroup_ids.iter().chain([&usage.workgroup_info]).filter(|&&is_on| is_on).count()
            }
            HardwareStage::Ps => 1,
            _ if self.is_merged => 0,
            _ => self.system.len(),
        };
        if target.has(Features::USER_SGPR_INIT16_BUG) && config.wave_size == 32 && !self.is_merged {
            let padded = self.layout.user_data.len().max(16 - system_sgprs);
            self.layout.user_data.resize(padded, UserData::Padding);
        }
        usage.user_sgprs = self.layout.user_data.len() as u32;
        self.first_system_sgpr = self.first_user_sgpr + usage.user_sgprs as u8;
        self.sgprs = self.first_system_sgpr + system_sgprs as u8;
        let last_input = usage.input_vgpr_components as u8;
        self.vgprs = match self.stage {
            HardwareStage::Ps => self.ps_input_vgpr(ps_input::VGPRS.len() as u32),
            HardwareStage::Cs if target.has(Features::PACKED_LOCAL_IDS) => 1,
            HardwareStage::Cs => last_input + 1,
            HardwareStage::Hs if !self.is_merged => CONTROL_VGPRS,
            HardwareStage::Gs if !self.is_merged => GEOMETRY_VGPRS,
            _ => self.first_vertex_vgpr + last_input + 1,
        };
    }
}
