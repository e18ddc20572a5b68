//! Applies the pipeline state that can make code fall away, before the optimiser and the linker look at it.
//!
//! What a vertex format lacks becomes a constant, colours that no target takes go, and with multiview the view picks
//! the layer.

use wavescope_ir::{BuiltIn, Op, Output, Pass, Rebuild, Shader, Type, Value};
use wavescope_source::{Diagnostic, PipelineState, Stage};

use super::colours::wanted_channels;
use super::fetch::{Source, check_attribute, source_of};

pub fn apply_state(shader: &mut Shader, state: &PipelineState) -> Result<(), Diagnostic> {
    let has_attributes = shader.stage == Stage::Vertex && !state.vertex_attributes.is_empty();
    let has_targets = shader.stage == Stage::Fragment && !state.colour_targets.is_empty();
    let has_views = state.multiview == Some(true)
        && matches!(shader.stage, Stage::Vertex | Stage::TessellationEvaluation | Stage::Geometry)
        && !shader.body.values().any(|value| matches!(shader.body[value].op, Op::Output { output: Output::Layer, .. }));
    if has_attributes {
        check_attributes(shader, state)?;
    } else if !has_targets && !has_views {
        return Ok(());
    }
    let mut rebuild = Rebuild::new(&shader.body);
    rebuild.run(&mut Application { state, has_targets, has_views });
    if has_views && shader.stage != Stage::Geometry {
        write_layer(&mut rebuild);
    }
    shader.body = rebuild.builder.finish();
    Ok(())
}

fn check_attributes(shader: &mut Shader, state: &PipelineState) -> Result<(), Diagnostic> {
    for value in shader.body.values() {
        let Op::Attribute { location, component } = shader.body[value].op else { continue };
        match source_of(state, location, component) {
            Source::Missing => {
                let assumption = format!("No vertex attribute has location {location}, so that input reads as 0.");
                if !shader.assumptions.contains(&assumption) {
                    shader.assumptions.push(assumption);
                }
            }
            Source::Dword(attribute, _) | Source::Channel(attribute, _) => {
                check_attribute(state, attribute)
                    .map_err(|message| shader.error(shader.body[value].origin, message))?;
            }
            Source::Default(_) => {}
        }
    }
    Ok(())
}

struct Application<'a> {
    state: &'a PipelineState,
    has_targets: bool,
    has_views: bool,
}

impl Pass for Application<'_> {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        match rebuild.old[old].op {
            Op::Attribute { location, component } => match source_of(self.state, location, component) {
                Source::Missing => Some(rebuild.builder.u32(0)),
                Source::Default(bits) => Some(rebuild.builder.u32(bits)),
                _ => None,
            },
            Op::Output { output: Output::Location(location), component } if self.has_targets => {
                (wanted_channels(self.state, location) >> component & 1 == 0).then(|| rebuild.builder.u32(0))
            }
            Op::EmitVertex { stream } if self.has_views && u32::from(stream) == self.state.raster_stream => {
                write_layer(rebuild);
                None
            }
            _ => None,
        }
    }
}

fn write_layer(rebuild: &mut Rebuild) {
    let view = rebuild.builder.emit(Op::BuiltIn(BuiltIn::ViewIndex), Type::B32, &[]);
    rebuild.builder.emit(Op::Output { output: Output::Layer, component: 0 }, Type::Void, &[view]);
}
