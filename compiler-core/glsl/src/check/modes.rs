//! The layout qualifiers that set an execution mode of the whole shader, and which of them exclude each other.

use spirv::ExecutionMode as Mode;
use wavescope_source::Stage;

use super::Checker;
use crate::log::{Result, Span, fail};

/// Qualifiers that set an execution mode, with their stage.
pub(super) const MODES: &[(&str, Stage, Mode)] = &[
    ("early_fragment_tests", Stage::Fragment, Mode::EarlyFragmentTests),
    ("early_and_late_fragment_tests_amd", Stage::Fragment, Mode::EarlyAndLateFragmentTestsAMD),
    ("post_depth_coverage", Stage::Fragment, Mode::PostDepthCoverage),
    ("depth_greater", Stage::Fragment, Mode::DepthGreater),
    ("depth_less", Stage::Fragment, Mode::DepthLess),
    ("depth_unchanged", Stage::Fragment, Mode::DepthUnchanged),
    ("pixel_interlock_ordered", Stage::Fragment, Mode::PixelInterlockOrderedEXT),
    ("pixel_interlock_unordered", Stage::Fragment, Mode::PixelInterlockUnorderedEXT),
    ("sample_interlock_ordered", Stage::Fragment, Mode::SampleInterlockOrderedEXT),
    ("sample_interlock_unordered", Stage::Fragment, Mode::SampleInterlockUnorderedEXT),
    ("full_quads", Stage::Fragment, Mode::RequireFullQuadsKHR),
    ("quad_derivatives", Stage::Fragment, Mode::QuadDerivativesKHR),
    ("derivative_group_quadsnv", Stage::Compute, Mode::DerivativeGroupQuadsKHR),
    ("derivative_group_quadskhr", Stage::Compute, Mode::DerivativeGroupQuadsKHR),
    ("derivative_group_linearnv", Stage::Compute, Mode::DerivativeGroupLinearKHR),
    ("derivative_group_linearkhr", Stage::Compute, Mode::DerivativeGroupLinearKHR),
    ("triangles", Stage::TessellationEvaluation, Mode::Triangles),
    ("quads", Stage::TessellationEvaluation, Mode::Quads),
    ("isolines", Stage::TessellationEvaluation, Mode::Isolines),
    ("equal_spacing", Stage::TessellationEvaluation, Mode::SpacingEqual),
    ("fractional_even_spacing", Stage::TessellationEvaluation, Mode::SpacingFractionalEven),
    ("fractional_odd_spacing", Stage::TessellationEvaluation, Mode::SpacingFractionalOdd),
    ("cw", Stage::TessellationEvaluation, Mode::VertexOrderCw),
    ("ccw", Stage::TessellationEvaluation, Mode::VertexOrderCcw),
    ("point_mode", Stage::TessellationEvaluation, Mode::PointMode),
    ("points", Stage::Geometry, Mode::InputPoints),
    ("lines", Stage::Geometry, Mode::InputLines),
    ("lines_adjacency", Stage::Geometry, Mode::InputLinesAdjacency),
    ("triangles", Stage::Geometry, Mode::Triangles),
    ("triangles_adjacency", Stage::Geometry, Mode::InputTrianglesAdjacency),
    ("line_strip", Stage::Geometry, Mode::OutputLineStrip),
    ("triangle_strip", Stage::Geometry, Mode::OutputTriangleStrip),
];

/// Of each of these groups a shader has at most one.
const RIVAL_MODES: [&[Mode]; 8] = [
    &[Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged],
    &[Mode::DerivativeGroupQuadsKHR, Mode::DerivativeGroupLinearKHR],
    INTERLOCKS,
    DOMAINS,
    SPACINGS,
    WINDINGS,
    INPUT_PRIMITIVES,
    OUTPUT_PRIMITIVES,
];

pub(super) const DOMAINS: &[Mode] = &[Mode::Triangles, Mode::Quads, Mode::Isolines];

/// The first of these, and of the windings, is the default.
pub(super) const SPACINGS: &[Mode] = &[Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd];

pub(super) const WINDINGS: &[Mode] = &[Mode::VertexOrderCcw, Mode::VertexOrderCw];

pub(super) const INPUT_PRIMITIVES: &[Mode] =
    &[Mode::InputPoints, Mode::InputLines, Mode::InputLinesAdjacency, Mode::Triangles, Mode::InputTrianglesAdjacency];

pub(super) const OUTPUT_PRIMITIVES: &[Mode] = &[Mode::OutputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip];

const INTERLOCKS: &[Mode] = &[
    Mode::PixelInterlockOrderedEXT,
    Mode::PixelInterlockUnorderedEXT,
    Mode::SampleInterlockOrderedEXT,
    Mode::SampleInterlockUnorderedEXT,
];

impl Checker<'_> {
    pub(super) fn choose_mode(&mut self, mode: Mode, span: Span) -> Result<()> {
        let rivals = RIVAL_MODES.iter().filter(|rivals| rivals.contains(&mode)).copied().flatten();
        if rivals.filter(|&&rival| rival != mode).any(|rival| self.program.modes.contains(rival)) {
            let text = MODES.iter().find(|row| row.2 == mode).map_or("points", |row| row.0);
            fail!(self.log, span, "`{text}` contradicts an earlier layout qualifier");
        }
        self.add_mode(mode);
        if mode == Mode::PostDepthCoverage {
            self.add_mode(Mode::EarlyFragmentTests);
        }
        Ok(())
    }

    pub fn add_mode(&mut self, mode: Mode) {
        if !self.program.modes.contains(&mode) {
            self.program.modes.push(mode);
        }
    }

    /// A compute shader that takes derivatives must be made of whole quads.
    pub(super) fn check_derivative_groups(&mut self, span: Span) -> Result<()> {
        let has = |mode| self.program.modes.contains(&mode);
        let [x, y, z] =
            self.program.workgroup_size.map(|it| if it.constant_id.is_some() { 4 } else { it.size.unwrap_or(1) });
        match (has(Mode::DerivativeGroupQuadsKHR), has(Mode::DerivativeGroupLinearKHR)) {
            (true, _) if x % 2 + y % 2 != 0 => {
                fail!(self.log, span, "derivatives in quads need an even workgroup width and height")
            }
            (_, true) if x * y * z % 4 != 0 => {
                fail!(self.log, span, "linear derivatives need a workgroup size that 4 divides")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn default_interlock(&mut self) {
        if !self.program.modes.iter().any(|mode| INTERLOCKS.contains(mode)) {
            self.program.modes.push(Mode::PixelInterlockOrderedEXT);
        }
    }
}
