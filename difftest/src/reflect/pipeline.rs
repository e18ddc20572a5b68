//! What only a whole pipeline needs to know: the outputs one by one, and the primitives between the stages.

use anyhow::{Context, Result, ensure};
use spirv::{BuiltIn, Decoration, ExecutionMode, Op};
use wavescope_core::Stage;
use wavescope_source::Topology;

use super::{Descriptor, Fields, Interface, Kind, Module, Scalar};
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

impl Module<'_> {
    /// The outputs that the code refers to. The cull distances follow the clip distances.
    pub(super) fn exports(&self) -> Result<Vec<Export>> {
        let (mut exports, mut distances) = (Vec::new(), 0);
        let mut outputs = Vec::new();
        for &(variable, ty) in &self.outputs {
            let mut next = self.placement(variable, None).unwrap_or(0);
            let members = match self.definition(ty)? {
                (Op::TypeStruct, members) if self.is_block(variable) => {
                    (0..).zip(members).map(|(index, &inner)| (Some((ty, index)), inner)).collect()
                }
                _ => vec![(None, ty)],
            };
            for (member, inner) in members {
                let mut fields = Vec::new();
                let start = member.and_then(|(block, index)| self.placement(block, Some(index)));
                next = self.locations(inner, start.unwrap_or(next), &mut fields)?;
                outputs.push((variable, member, fields));
            }
        }
        for (variable, member, fields) in outputs {
            let decoration = |what| {
                member
                    .and_then(|(block, index)| self.decoration(block, Some(index), what))
                    .or(self.decoration(variable, None, what))
            };
            let is_used =
                self.uses.contains(&(variable, None)) || self.uses.contains(&(variable, member.map(|it| it.1)));
            let dwords = fields.iter().flat_map(|&(offset, scalar)| (offset..offset + scalar.bytes()).step_by(4));
            let words = match decoration(Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
                _ if !is_used => continue,
                None => dwords.map(|offset| (Sink::Location(offset / 16), offset as usize / 4 % 4)).collect(),
                Some(BuiltIn::Position) => (0..4).map(|channel| (Sink::Position, channel)).collect(),
                Some(BuiltIn::PointSize) => vec![(Sink::PointSize, 0)],
                Some(BuiltIn::Layer) => vec![(Sink::Layer, 0)],
                Some(BuiltIn::ViewportIndex) => vec![(Sink::Viewport, 0)],
                Some(BuiltIn::ClipDistance | BuiltIn::CullDistance) => {
                    distances += fields.len();
                    (distances - fields.len()..distances).map(|at| (Sink::Distances(at as u8 / 4), at % 4)).collect()
                }
                Some(_) => continue,
            };
            let [buffer, stride, offset] =
                [Decoration::XfbBuffer, Decoration::XfbStride, Decoration::Offset].map(decoration);
            let feedback = offset.map(|offset| [buffer.unwrap_or(0), stride.unwrap_or(0), offset]);
            let (scalars, stream) =
                (fields.iter().map(|field| field.1).collect(), decoration(Decoration::Stream).unwrap_or(0));
            exports.push(Export { variable, member, words, scalars, stream, feedback });
        }
        Ok(exports)
    }

    /// The byte offsets of the 4 by 4 matrices in a type with an explicit layout.
    pub(super) fn matrices(&self, ty: u32, offset: u32) -> Vec<u32> {
        match self.definition(ty) {
            Ok((Op::TypeStruct, members)) => {
                let start = |index| offset + self.decoration(ty, Some(index), Decoration::Offset).unwrap_or(0);
                (0..).zip(members).flat_map(|(index, &inner)| self.matrices(inner, start(index))).collect()
            }
            Ok((Op::TypeArray, &[element, length]))
                if let Some(stride) = self.decoration(ty, None, Decoration::ArrayStride) =>
            {
                (0..self.constant(length).unwrap_or(0))
                    .flat_map(|index| self.matrices(element, offset + index * stride))
                    .collect()
            }
            Ok((Op::TypeMatrix, &[column, 4])) if let Ok((_, &[cell, 4])) = self.definition(column) => {
                Vec::from_iter(self.scalar(cell).is_ok_and(|cell| cell == Scalar::Float(32)).then_some(offset))
            }
            _ => Vec::new(),
        }
    }
}
