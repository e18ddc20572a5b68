//! What only a whole pipeline needs to know: the outputs one by one, and the primitives between the stages.

use anyhow::{Context, Error, Result, ensure};
use spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use wavescope_core::Stage;
use wavescope_run::reflect::{Module, Variable};
use wavescope_source::Topology;

use super::{Descriptor, Fields, Interface, Kind, Scalar, Uses, scalars};
use crate::job::Sink;
use crate::pipeline::Assembly;

/// An output variable, or a member of an output block.
pub struct Export {
    pub variable: u32,
    /// The block's type, and the member's index.
    pub member: Option<(u32, u32)>,
    /// For each of its dwords, the sink and the channel in it.
    pub words: Vec<(Sink, usize)>,
    pub scalars: Vec<Scalar>,
    stream: u32,
    /// The buffer, its stride and the offset, if the shader has it captured.
    feedback: Option<[u32; 3]>,
}

impl Export {
    pub fn is_rasterised(&self) -> bool {
        self.stream == 0
    }
}

/// A 4 by 4 matrix: its set and binding unless it is a push constant, and its byte offset.
pub type Matrix = (Option<(u32, u32)>, u32);

impl Interface {
    /// Joins the interfaces of a pipeline's stages: the inputs of the first, and the outputs of the last.
    pub fn join(stages: Vec<Interface>) -> Result<Interface> {
        let mut stages = stages.into_iter();
        let mut all = stages.next().context("there is no shader")?;
        for next in stages {
            for new in next.descriptors {
                match all.descriptors.iter_mut().find(|old| (old.set, old.binding) == (new.set, new.binding)) {
                    Some(old) => old.join(new)?,
                    None => all.descriptors.push(new),
                }
            }
            all.push_constants.extend(next.push_constants);
            all.matrices.extend(next.matrices);
            all.compares_depth |= next.compares_depth;
            (all.stage, all.outputs, all.writes_depth) = (next.stage, next.outputs, next.writes_depth);
            all.modes.extend(next.modes);
            if next.stage != Stage::Fragment {
                (all.exports, all.writes_position) = (next.exports, next.writes_position);
            }
        }
        all.matrices.sort_unstable();
        all.matrices.dedup();
        Ok(all)
    }

    fn mode(&self, stage: Stage, mode: ExecutionMode) -> Option<u32> {
        self.modes.iter().find(|found| (found.0, found.1) == (stage, mode)).map(|found| found.2)
    }

    /// The simplest draw that the stages can take. Patches keep their size.
    pub fn usual_assembly(&self) -> Assembly {
        let inputs = [
            (ExecutionMode::InputPoints, Topology::PointList),
            (ExecutionMode::InputLines, Topology::LineList),
            (ExecutionMode::InputLinesAdjacency, Topology::LineListWithAdjacency),
            (ExecutionMode::InputTrianglesAdjacency, Topology::TriangleListWithAdjacency),
        ];
        let input = inputs.into_iter().find(|&(mode, _)| self.mode(Stage::Geometry, mode).is_some());
        match self.mode(Stage::TessellationControl, ExecutionMode::OutputVertices) {
            Some(control_points) => Assembly { topology: Topology::PatchList, control_points },
            None => Assembly { topology: input.map_or(Topology::TriangleList, |input| input.1), control_points: 0 },
        }
    }

    pub fn rasterises_triangles(&self, assembly: Assembly) -> bool {
        let has = |stage, mode| self.mode(stage, mode).is_some();
        if has(Stage::Geometry, ExecutionMode::OutputVertices) {
            return has(Stage::Geometry, ExecutionMode::OutputTriangleStrip);
        }
        let is_thin =
            [ExecutionMode::Isolines, ExecutionMode::PointMode].map(|mode| has(Stage::TessellationEvaluation, mode));
        !is_thin.contains(&true) && assembly.topology.vertices().is_none_or(|corners| corners == 3)
    }

    /// The stride of a feedback buffer, and the scalars that the shader captures there.
    pub fn feedback(&self, buffer: u32) -> (u32, Fields) {
        let (mut stride, mut fields) = (0, Vec::new());
        for export in &self.exports {
            let Some([_, bytes, mut offset]) = export.feedback.filter(|feedback| feedback[0] == buffer) else {
                continue;
            };
            stride = bytes;
            for &scalar in &export.scalars {
                fields.push((offset, scalar));
                offset += scalar.bytes();
            }
        }
        (stride, fields)
    }
}

impl Descriptor {
    /// Two stages may each declare only a part of a block.
    fn join(&mut self, other: Descriptor) -> Result<()> {
        ensure!(
            std::mem::discriminant(&self.kind) == std::mem::discriminant(&other.kind),
            "two variables share a binding"
        );
        if let (Kind::UniformBuffer(old), Kind::UniformBuffer(new))
        | (Kind::StorageBuffer(old), Kind::StorageBuffer(new)) = (&mut self.kind, other.kind)
        {
            old.extend(new);
        }
        (self.count, self.writable) = (self.count.max(other.count), self.writable || other.writable);
        Ok(())
    }
}

/// The outputs that the code refers to. The cull distances follow the clip distances.
pub(super) fn exports(module: &Module, variables: &[Variable], uses: &Uses) -> Result<Vec<Export>> {
    let (mut exports, mut distances) = (Vec::new(), 0);
    for &Variable { id: variable, ty, .. } in variables.iter().filter(|it| it.class == StorageClass::Output) {
        for Part { member, fields } in parts(module, variable, ty)? {
            let is_used = |&(used, index): &(u32, Option<u32>)| {
                used == variable && index.zip(member).is_none_or(|(index, (_, own))| index == own)
            };
            if !uses.iter().any(is_used) {
                continue;
            }
            let decoration = |what| {
                let own = member.and_then(|(block, index)| module.decoration((block, Some(index)), what));
                own.or(module.decoration((variable, None), what))
            };
            let built_in = decoration(Decoration::BuiltIn).and_then(BuiltIn::from_u32);
            let Some(words) = sinks(built_in, &fields, &mut distances) else { continue };
            let [buffer, stride, offset, stream] =
                [Decoration::XfbBuffer, Decoration::XfbStride, Decoration::Offset, Decoration::Stream].map(decoration);
            let feedback = offset.map(|offset| [buffer.unwrap_or(0), stride.unwrap_or(0), offset]);
            let scalars = fields.iter().map(|&(_, scalar)| scalar).collect();
            exports.push(Export { variable, member, words, scalars, stream: stream.unwrap_or(0), feedback });
        }
    }
    Ok(exports)
}

/// A member of an output block, or all of any other output.
struct Part {
    member: Option<(u32, u32)>,
    fields: Fields,
}

fn parts(module: &Module, variable: u32, ty: u32) -> Result<Vec<Part>> {
    let members = match module.ty(ty).map_err(Error::msg)? {
        (Op::TypeStruct, members) if module.has((ty, None), Decoration::Block) => {
            (0..).zip(members).map(|(index, &inner)| (Some((ty, index)), inner)).collect()
        }
        _ => vec![(None, ty)],
    };
    let mut next = module.placement((variable, None)).unwrap_or(0);
    let part = |(member, inner): (Option<(u32, u32)>, u32)| {
        let start = member.and_then(|(block, index)| module.placement((block, Some(index))));
        let (block, end) = module.locations(inner, start.unwrap_or(next)).map_err(Error::msg)?;
        next = end;
        Ok(Part { member, fields: scalars(&block)? })
    };
    members.into_iter().map(part).collect()
}

/// Where each dword of an output goes, unless the harness has no sink for it. `distances` counts those so far.
fn sinks(built_in: Option<BuiltIn>, fields: &Fields, distances: &mut usize) -> Option<Vec<(Sink, usize)>> {
    let dwords = fields.iter().flat_map(|&(offset, scalar)| (offset..offset + scalar.bytes()).step_by(4));
    Some(match built_in {
        None => dwords.map(|offset| (Sink::Location(offset / 16), offset as usize / 4 % 4)).collect(),
        Some(BuiltIn::Position) => (0..4).map(|channel| (Sink::Position, channel)).collect(),
        Some(BuiltIn::PointSize) => vec![(Sink::PointSize, 0)],
        Some(BuiltIn::Layer) => vec![(Sink::Layer, 0)],
        Some(BuiltIn::ViewportIndex) => vec![(Sink::Viewport, 0)],
        Some(BuiltIn::ClipDistance | BuiltIn::CullDistance) => {
            let first = std::mem::replace(distances, *distances + fields.len());
            (first..*distances).map(|at| (Sink::Distances(at as u8 / 4), at % 4)).collect()
        }
        Some(_) => return None,
    })
}
