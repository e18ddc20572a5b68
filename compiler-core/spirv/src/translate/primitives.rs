//! The execution modes of tessellation and geometry shaders.

use spirv::ExecutionMode;
use wavescope_source::{Domain, Primitive, Spacing, Stage};

use super::Translator;
use crate::binary::Instruction;
use crate::error::{Result, ensure};
use crate::limits;

impl Translator<'_> {
    pub(super) fn primitive_mode(&mut self, mode: ExecutionMode, inst: Instruction) -> Result<()> {
        match self.shader.stage {
            Stage::TessellationControl | Stage::TessellationEvaluation => self.tessellation_mode(mode, inst),
            Stage::Geometry => self.geometry_mode(mode, inst),
            _ => Ok(()),
        }
    }

    fn tessellation_mode(&mut self, mode: ExecutionMode, inst: Instruction) -> Result<()> {
        use ExecutionMode::*;
        let tessellation = &mut self.shader.tessellation;
        match mode {
            Triangles => tessellation.domain = Some(Domain::Triangles),
            Quads => tessellation.domain = Some(Domain::Quads),
            Isolines => tessellation.domain = Some(Domain::Isolines),
            SpacingEqual => tessellation.spacing = Some(Spacing::Equal),
            SpacingFractionalEven => tessellation.spacing = Some(Spacing::FractionalEven),
            SpacingFractionalOdd => tessellation.spacing = Some(Spacing::FractionalOdd),
            VertexOrderCw | VertexOrderCcw => tessellation.counter_clockwise = Some(mode == VertexOrderCcw),
            PointMode => tessellation.point_mode = true,
            OutputVertices => {
                let (count, limit) = (inst.word(2)?, limits::PATCH_VERTICES);
                ensure!((1..=limit).contains(&count), "a patch has 1 to {limit} vertices, not {count}");
                tessellation.output_vertices = Some(count);
            }
            _ => {}
        }
        Ok(())
    }

    /// GLSL lets the counts be 0, for which the hardware has no setting.
    fn geometry_mode(&mut self, mode: ExecutionMode, inst: Instruction) -> Result<()> {
        use ExecutionMode::*;
        let geometry = &mut self.shader.geometry;
        let count = |what: &str, limit: u32| {
            let count = inst.word(2)?;
            ensure!(count <= limit, "{count} {what} are past a geometry shader's limit of {limit}");
            Ok(count.max(1))
        };
        match mode {
            InputPoints => geometry.input = Primitive::Points,
            InputLines => geometry.input = Primitive::Lines,
            InputLinesAdjacency => geometry.input = Primitive::LinesAdjacency,
            Triangles => geometry.input = Primitive::Triangles,
            InputTrianglesAdjacency => geometry.input = Primitive::TrianglesAdjacency,
            OutputPoints => geometry.output = Primitive::Points,
            OutputLineStrip => geometry.output = Primitive::Lines,
            OutputTriangleStrip => geometry.output = Primitive::Triangles,
            OutputVertices => geometry.max_vertices = count("vertices", limits::EMITTED_VERTICES)?,
            Invocations => geometry.invocations = count("invocations", limits::GEOMETRY_INVOCATIONS)?,
            _ => {}
        }
        Ok(())
    }
}
