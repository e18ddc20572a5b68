//! The entry point's execution modes. Each is honoured, is refused, or only allows what the compiler need not do.

use spirv::ExecutionMode;
use wavescope_ir::Origin;
use wavescope_source::{DepthBound, Domain, Primitive, Spacing, Stage};

use super::Translator;
use super::float_controls::FloatControls;
use super::objects::Class;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::term::Scalar;

/// What the modes say to the translation itself. The rest goes into the shader.
#[derive(Default)]
pub struct Modes {
    pub floats: FloatControls,
    /// The constant that is decorated as the workgroup's size.
    pub size_constant: Option<Id>,
    /// The word offset and the source position of what gives the size.
    pub size_given_at: Option<(usize, Origin)>,
    /// The specialisation constants that have a source position.
    pub constant_origins: Vec<(Id, Origin)>,
    pub derivative_group: Option<ExecutionMode>,
    pub has_feedback: bool,
    /// `FragCoord` is whole at a pixel's centre.
    pub has_integer_centres: bool,
    tests_early_and_late: bool,
    replaces_depth_or_stencil: bool,
}

impl Translator<'_> {
    /// `offsets` are those of the modes of all entry points.
    pub(super) fn execution_modes(&mut self, offsets: &[usize]) -> Result<()> {
        for &at in offsets {
            let inst = self.read(at)?;
            let [function, mode] = inst.take(0)?;
            if function == self.module.entry_point.function {
                let Some(mode) = ExecutionMode::from_u32(mode) else { bail!("unknown execution mode {mode}") };
                self.execution_mode(mode, inst)?;
            }
        }
        self.at = self.module.entry_point.at;
        self.shader.fragment_tests.are_early |=
            self.modes.tests_early_and_late && !self.modes.replaces_depth_or_stencil;
        match self.shader.stage {
            Stage::Compute => self.settle_workgroup_size(),
            Stage::Geometry if self.shader.geometry.max_vertices == 0 => {
                bail!("a geometry shader needs OutputVertices")
            }
            _ => Ok(()),
        }
    }

    fn execution_mode(&mut self, mode: ExecutionMode, inst: Instruction) -> Result<()> {
        use ExecutionMode::*;
        match (mode, self.shader.stage) {
            (
                DenormPreserve
                | DenormFlushToZero
                | SignedZeroInfNanPreserve
                | RoundingModeRTE
                | RoundingModeRTZ
                | FPFastMathDefault,
                _,
            ) => self.float_mode(mode, inst)?,
            (Shader64BitIndexingEXT, _) => {
                self.assume("Only an array behind a buffer reference can pass 4 GiB: a descriptor reaches no further.");
            }
            (Xfb, _) => self.modes.has_feedback = true,
            (_, Stage::Vertex) => {}
            (_, Stage::TessellationControl | Stage::TessellationEvaluation) => self.tessellation_mode(mode, inst)?,
            (_, Stage::Geometry) => self.geometry_mode(mode, inst)?,
            (_, Stage::Fragment) => self.fragment_mode(mode),
            (_, Stage::Compute) => self.compute_mode(mode, inst)?,
        }
        Ok(())
    }

    fn fragment_mode(&mut self, mode: ExecutionMode) {
        use ExecutionMode::*;
        let tests = &mut self.shader.fragment_tests;
        match mode {
            EarlyFragmentTests => tests.are_early = true,
            EarlyAndLateFragmentTestsAMD => self.modes.tests_early_and_late = true,
            DepthReplacing | StencilRefReplacingEXT => self.modes.replaces_depth_or_stencil = true,
            PostDepthCoverage => tests.narrow_coverage = true,
            DepthLess => tests.depth_bound = DepthBound::Less,
            DepthGreater => tests.depth_bound = DepthBound::Greater,
            RequireFullQuadsKHR => self.shader.subgroups_include_helpers = true,
            PixelCenterInteger => self.modes.has_integer_centres = true,
            OriginLowerLeft => self.assume("Pixels are counted from the upper left, as in Vulkan, not the lower left."),
            _ => {}
        }
    }

    fn compute_mode(&mut self, mode: ExecutionMode, inst: Instruction) -> Result<()> {
        use ExecutionMode::*;
        match mode {
            LocalSize => {
                self.shader.workgroup_size = inst.args()?;
                self.modes.size_given_at.get_or_insert((self.at, Origin::NONE));
            }
            LocalSizeId => {
                let [x, y, z] = inst.args()?;
                self.shader.workgroup_size = [self.constant(x)?, self.constant(y)?, self.constant(z)?];
                self.modes.size_given_at.get_or_insert_with(|| {
                    let placed = self.modes.constant_origins.iter().find(|(id, _)| [x, y, z].contains(id));
                    (self.at, placed.map_or(Origin::NONE, |&(_, origin)| origin))
                });
            }
            DerivativeGroupQuadsKHR | DerivativeGroupLinearKHR => self.modes.derivative_group = Some(mode),
            _ => {}
        }
        Ok(())
    }

    /// A constant that is decorated as the size overrides the execution mode, and the options override both.
    fn settle_workgroup_size(&mut self) -> Result<()> {
        if let Some(size) = self.options.workgroup_size {
            self.shader.workgroup_size = size;
        } else if let Some(id) = self.modes.size_constant {
            let size = self.vector_of(id, Class::Exactly(Scalar::I32), 3)?;
            self.shader.workgroup_size = std::array::from_fn(|axis| size[axis].constant().unwrap_or(0) as u32);
        }
        if let Some(given_at) = self.modes.size_given_at.filter(|_| self.options.workgroup_size.is_none()) {
            (self.at, self.code.builder().origin) = given_at;
        }
        self.check_workgroup_size()?;
        (self.at, self.code.builder().origin) = (self.module.entry_point.at, Origin::NONE);
        Ok(())
    }

    fn check_workgroup_size(&self) -> Result<()> {
        let [x, y, z] = self.shader.workgroup_size;
        let limit = limits::WORKGROUP_INVOCATIONS;
        let fits = (1..=limit).contains(&x.saturating_mul(y).saturating_mul(z));
        ensure!(fits, "a workgroup has 1 to {limit} invocations, not {x} × {y} × {z}");
        let in_quads = self.modes.derivative_group == Some(ExecutionMode::DerivativeGroupQuadsKHR);
        ensure!(!in_quads || (x | y) & 1 == 0, "a workgroup of quads needs an even width and height");
        Ok(())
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
