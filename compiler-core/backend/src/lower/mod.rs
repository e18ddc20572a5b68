//! Replaces what the API promises a shader with what the hardware gives a wave, still in the IR.
//!
//! Built-ins become launch registers, descriptors and push constants become loads from the driver's tables, outputs
//! become exports, and image addresses take the hardware's form. Doing it here lets the builder fold and share all
//! that arithmetic, and keeps selection small.

mod atomics;
mod buffer_images;
mod built_ins;
mod colours;
mod exports;
mod fetch;
mod fmask;
mod image;
mod lanes;
mod launch;
mod narrow;
mod registers;
mod resources;
mod stages;
mod state;

use std::collections::BTreeMap;

use wavescope_ir::{
    Alu, Barrier, Builder, Divergence, Launch, Op, Output, Pass, Rebuild, Shader, Subgroup, Type, Value, Variable,
};
use wavescope_isa::launch::HardwareStage;
use wavescope_source::{Diagnostic, Stage};

pub use self::atomics::lower_atomics;
pub use self::lanes::{identity, lower_subgroups};
pub use self::launch::Launched;
use self::narrow::NarrowAccesses;
pub use self::state::apply_state;
use crate::config::Config;
use crate::pipeline::{Part, Plan};

/// Gives `shader` the code of the whole hardware stage, and `config` the size of that stage's groups.
pub fn lower(
    shader: &mut Shader,
    parts: &[Part],
    stage: HardwareStage,
    plan: &Plan,
    config: &mut Config,
) -> Result<Launched, Diagnostic> {
    if stage != HardwareStage::Cs {
        (config.workgroup_threads, shader.shared_bytes) = plan.group(stage, config.target);
        shader.workgroup_size = [config.workgroup_threads, 1, 1];
    }
    let mut launched = Launched::plan(shader, parts, stage, plan, config)?;
    let size: usize = parts.iter().map(|part| part.body.len()).sum();
    let mut builder = Builder::new(size + size / 2 + 32);
    let mut lowering = Lowering {
        config,
        plan,
        launched: &mut launched,
        stage: Stage::Geometry,
        divergence: None,
        narrow: NarrowAccesses::default(),
        outputs: BTreeMap::new(),
        levels: Vec::new(),
        counters: Vec::new(),
    };
    lowering.program(&mut builder, parts);
    shader.body = builder.finish();
    Ok(launched)
}

struct Lowering<'a> {
    config: &'a Config,
    plan: &'a Plan,
    launched: &'a mut Launched,
    /// Of the shader that is being copied, or was last.
    stage: Stage,
    /// Of its old body, if a descriptor's index, or the lane that a shuffle reads, may differ between lanes.
    divergence: Option<Divergence>,
    narrow: NarrowAccesses,
    outputs: BTreeMap<Output, exports::Channels>,
    /// A control shader's `levels_in_registers`.
    levels: Vec<Variable>,
    /// A geometry shader's, by stream.
    counters: Vec<stages::Counters>,
}

impl Lowering<'_> {
    fn copy_part(&mut self, builder: &mut Builder, Part { stage, body }: &Part) {
        let may_need_loop = |value| {
            matches!(body[value].op, Op::Descriptor { non_uniform: true, .. } | Op::Subgroup(Subgroup::Shuffle))
        };
        self.stage = *stage;
        self.divergence = body.values().any(may_need_loop).then(|| Divergence::analyse(body));
        self.narrow = NarrowAccesses::find(body);
        builder.append(body, self);
    }

    fn barrier(&self, builder: &mut Builder, mut barrier: Barrier) -> Value {
        let wave_size = self.config.wave_size;
        let has_whole_patches =
            self.stage == Stage::TessellationControl && wave_size.is_multiple_of(self.patches().state.output_points);
        // One wave is always in step with itself. What is left of the barrier may need no instruction, but still stops
        // accesses from being reused, merged or moved across it.
        if self.config.workgroup_threads <= wave_size || has_whole_patches {
            barrier -= Barrier::EXECUTION | Barrier::SHARED;
        }
        builder.emit(Op::Barrier(barrier), Type::Void, &[])
    }

    /// What a shader reads of the stage before it, or hands to the next.
    fn between_stages(&mut self, rebuild: &mut Rebuild, old: Value) -> Value {
        let (inst, args, builder) = (rebuild.old[old], rebuild.args(old), &mut rebuild.builder);
        match inst.op {
            Op::StageInput { output, component } if self.stage == Stage::Geometry => {
                return self.load_geometry_input(builder, (output, component), args[0]);
            }
            Op::StageInput { output, component } => {
                return self.load_patch_input(builder, (output, component), args[0]);
            }
            Op::LoadOutput { output, component } => {
                return self.load_own_output(builder, (output, component), args[0]);
            }
            Op::StoreOutput { output, component } => {
                self.store_own_output(builder, (output, component), args[0], args[1])
            }
            Op::Output { output, component } => self.set_output((output, component), args[0], inst.origin),
            Op::EmitVertex { stream } => self.emit_vertex(builder, stream.into()),
            Op::EndPrimitive { stream } => self.end_primitive(builder, stream.into()),
            op => unreachable!("{op:?} passes nothing between stages"),
        }
        builder.u32(0)
    }
}

impl Pass for Lowering<'_> {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let inst = rebuild.old[old];
        match inst.op {
            Op::Alu(alu @ (Alu::FSin | Alu::FCos)) if !self.config.abilities.full_range_trigonometry => {
                let turns = rebuild.args(old)[0];
                let turns = rebuild.builder.alu(Alu::FFract, [turns]);
                Some(rebuild.builder.alu(alu, [turns]))
            }
            Op::Alu(Alu::FrexpExponent) if rebuild.old[rebuild.old.args(old)[0]].ty == Type::B16 => {
                let half = rebuild.args(old)[0];
                let single = rebuild.builder.convert(Alu::FToF, Type::B32, half);
                Some(rebuild.builder.alu(Alu::FrexpExponent, [single]))
            }
            // The half instruction has only 16 bits for the exponent.
            Op::Alu(Alu::FLdexp) if inst.ty == Type::B16 => {
                let (args, builder) = (rebuild.args(old), &mut rebuild.builder);
                let single = builder.convert(Alu::FToF, Type::B32, args[0]);
                let scaled = builder.alu(Alu::FLdexp, [single, args[1]]);
                Some(builder.convert(Alu::FToF, Type::B16, scaled))
            }
            Op::Subgroup(Subgroup::Shuffle) => self.shuffle(rebuild, old),
            Op::BuiltIn(built_in) => {
                let args = rebuild.args(old);
                Some(self.built_in(&mut rebuild.builder, built_in, &args))
            }
            Op::Attribute { location, component } => Some(self.attribute(&mut rebuild.builder, location, component)),
            Op::StageInput { .. }
            | Op::LoadOutput { .. }
            | Op::StoreOutput { .. }
            | Op::Output { .. }
            | Op::EmitVertex { .. }
            | Op::EndPrimitive { .. } => Some(self.between_stages(rebuild, old)),
            Op::Barrier(barrier) => Some(self.barrier(&mut rebuild.builder, barrier)),
            op @ (Op::Load(_) | Op::Store(_))
                if let Some(position) = self.narrow.position(old)
                    && !self.is_divergent_descriptor(rebuild.old, rebuild.old.args(old)[0]) =>
            {
                let args = rebuild.args(old);
                Some(self.narrow.join(&mut rebuild.builder, op, position, &args))
            }
            _ => self.resource(rebuild, old),
        }
    }
}

fn launch(builder: &mut Builder, launch: Launch, ty: Type, args: &[Value]) -> Value {
    builder.emit(Op::Launch(launch), ty, args)
}

fn sgpr(builder: &mut Builder, register: u8) -> Value {
    launch(builder, Launch::Sgpr(register), Type::B32, &[])
}

fn vgpr(builder: &mut Builder, register: u8) -> Value {
    launch(builder, Launch::Vgpr(register), Type::B32, &[])
}

fn bit_field(builder: &mut Builder, value: Value, (lowest, width): (u32, u32)) -> Value {
    let (lowest, width) = (builder.u32(lowest), builder.u32(width));
    builder.alu(Alu::UBitField, [value, lowest, width])
}
