//! Replaces what the API promises a shader with what the hardware gives a wave, still in the IR.
//!
//! Built-ins become launch registers, descriptors and push constants become loads from the driver's tables, outputs
//! become exports, and image addresses take the hardware's form. Doing it here lets the builder fold and share all
//! that arithmetic, and keeps selection small.

mod atomics;
mod buffer_images;
mod built_ins;
mod exports;
mod image;
mod lanes;
mod launch;
mod narrow;
mod ngg;
mod resources;

use std::collections::BTreeMap;

use wavescope_ir::{Alu, Barrier, Builder, Divergence, Launch, Op, Output, Pass, Rebuild, Shader, Type, Value};
use wavescope_isa::launch::HardwareStage;
use wavescope_source::Diagnostic;

pub use self::atomics::lower_atomics;
pub use self::lanes::{identity, lower_subgroups};
pub use self::launch::Launched;
use self::narrow::NarrowAccesses;
use crate::config::Config;

pub fn lower(shader: &mut Shader, config: &Config) -> Result<Launched, Diagnostic> {
    let mut launched = Launched::plan(shader, config)?;
    let is_non_uniform = |value| matches!(shader.body[value].op, Op::Descriptor { non_uniform: true, .. });
    let divergence = shader.body.values().any(is_non_uniform).then(|| Divergence::analyse(&shader.body));
    let narrow = NarrowAccesses::find(&shader.body);
    let mut lowering = Lowering { config, launched: &mut launched, divergence, narrow, outputs: BTreeMap::new() };
    let mut rebuild = Rebuild::new(&shader.body);
    if lowering.launched.stage == HardwareStage::Gs {
        lowering.begin_primitive_shader(&mut rebuild.builder);
    }
    lowering.read_launch_vgprs(&mut rebuild.builder);
    rebuild.run(&mut lowering);
    match lowering.launched.stage {
        HardwareStage::Vs | HardwareStage::Gs => lowering.export_vertex(&mut rebuild.builder),
        HardwareStage::Ps => lowering.export_pixel(&mut rebuild.builder),
        HardwareStage::Cs => {}
    }
    if lowering.launched.stage == HardwareStage::Gs {
        rebuild.builder.end();
    }
    shader.body = rebuild.builder.finish();
    Ok(launched)
}

struct Lowering<'a> {
    config: &'a Config,
    launched: &'a mut Launched,
    /// Of the old body, if a descriptor's index may differ between lanes.
    divergence: Option<Divergence>,
    narrow: NarrowAccesses,
    outputs: BTreeMap<Output, exports::Channels>,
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
            Op::BuiltIn(built_in) => {
                let args = rebuild.args(old);
                Some(self.built_in(&mut rebuild.builder, built_in, &args))
            }
            Op::Attribute { location, component } => Some(self.attribute(&mut rebuild.builder, location, component)),
            Op::Output { output, component } => {
                let value = rebuild.args(old)[0];
                let channels = self.outputs.entry(output).or_default();
                (channels.values[usize::from(component)], channels.origin) = (Some(value), Some(inst.origin));
                Some(value)
            }
            Op::Barrier(mut barrier) => {
                // One wave is always in step with itself. What is left of the barrier may need no instruction, but
                // still stops accesses from being reused, merged or moved across it.
                if self.config.workgroup_threads <= self.config.wave_size {
                    barrier -= Barrier::EXECUTION | Barrier::SHARED;
                }
                Some(rebuild.builder.emit(Op::Barrier(barrier), Type::Void, &[]))
            }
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
