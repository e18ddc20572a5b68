//! The entries of `layout(...)`, and declarations that hold nothing but qualifiers.

use spirv::{ExecutionMode as Mode, ImageFormat};
use wavescope_source::Stage;

use super::primitives::COUNTS;
use super::{Checker, Symbol};
use crate::builtins::variables::MAX_WORKGROUP_SIZE;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Key, Packing, Qualifiers, Storage};
use crate::tree::ExprId;
use crate::types::{Scalar, Type};
use crate::{dialects, limits, suggest};

#[rustfmt::skip]
const FORMATS: &[(&str, ImageFormat)] = {
    use ImageFormat::*;
    &[
        ("rgba32f", Rgba32f), ("rgba16f", Rgba16f), ("rg32f", Rg32f), ("rg16f", Rg16f), ("r32f", R32f), ("r16f", R16f),
        ("r11f_g11f_b10f", R11fG11fB10f), ("rgb10_a2", Rgb10A2), ("rgb10_a2ui", Rgb10a2ui),
        ("rgba16", Rgba16), ("rgba8", Rgba8), ("rg16", Rg16), ("rg8", Rg8), ("r16", R16), ("r8", R8),
        ("rgba16_snorm", Rgba16Snorm), ("rgba8_snorm", Rgba8Snorm), ("rg16_snorm", Rg16Snorm), ("rg8_snorm", Rg8Snorm),
        ("r16_snorm", R16Snorm), ("r8_snorm", R8Snorm),
        ("rgba32i", Rgba32i), ("rgba16i", Rgba16i), ("rgba8i", Rgba8i), ("rg32i", Rg32i), ("rg16i", Rg16i),
        ("rg8i", Rg8i), ("r32i", R32i), ("r16i", R16i), ("r8i", R8i), ("r64i", R64i),
        ("rgba32ui", Rgba32ui), ("rgba16ui", Rgba16ui), ("rgba8ui", Rgba8ui), ("rg32ui", Rg32ui), ("rg16ui", Rg16ui),
        ("rg8ui", Rg8ui), ("r32ui", R32ui), ("r16ui", R16ui), ("r8ui", R8ui), ("r64ui", R64ui),
    ]
};

/// The kind of texel that a format holds.
pub(super) fn texel_of(format: ImageFormat) -> Scalar {
    match FORMATS.iter().find(|(_, known)| *known == format).map_or("", |(name, _)| name) {
        "r64i" => Scalar::I64,
        "r64ui" => Scalar::U64,
        name if name.ends_with("ui") => Scalar::U32,
        name if name.ends_with('i') => Scalar::I32,
        _ => Scalar::F32,
    }
}

/// Qualifiers that set an execution mode, with their stage.
const MODES: &[(&str, Stage, Mode)] = &[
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

pub(super) const INTERLOCKS: &[Mode] = &[
    Mode::PixelInterlockOrderedEXT,
    Mode::PixelInterlockUnorderedEXT,
    Mode::SampleInterlockOrderedEXT,
    Mode::SampleInterlockUnorderedEXT,
];

const WORKGROUP_KEYS: [&str; 6] =
    ["local_size_x", "local_size_y", "local_size_z", "local_size_x_id", "local_size_y_id", "local_size_z_id"];

impl Checker<'_> {
    /// `name` alone. Like glslang, we ignore its case.
    pub fn layout_flag(&mut self, qualifiers: &mut Qualifiers, name: Name, span: Span) -> Result<()> {
        match self.names[name].to_ascii_lowercase().as_str() {
            "std140" => qualifiers.packing = Some(Packing::Std140),
            "std430" => qualifiers.packing = Some(Packing::Std430),
            "scalar" => qualifiers.packing = Some(Packing::Scalar),
            "shared" | "packed" => {
                self.log.assume("Blocks with the shared or packed layout are laid out as std140.");
                qualifiers.packing = Some(Packing::Std140);
            }
            "row_major" => qualifiers.flags = (qualifiers.flags - Flags::MATRIX_ORDER) | Flags::ROW_MAJOR,
            "column_major" => qualifiers.flags = (qualifiers.flags - Flags::MATRIX_ORDER) | Flags::COLUMN_MAJOR,
            "push_constant" => qualifiers.flags |= Flags::PUSH_CONSTANT,
            "buffer_reference" => qualifiers.flags |= Flags::BUFFER_REFERENCE,
            "depth_any" | "origin_upper_left" => qualifiers.flags |= Flags::OF_INPUTS,
            "pixel_center_integer" => self.has_integer_pixel_centers = true,
            text if let Some(&(_, format)) = FORMATS.iter().find(|(known, _)| *known == text) => {
                qualifiers.format = Some(format)
            }
            text if let Some(&(_, _, mode)) = MODES.iter().find(|(known, ..)| *known == text) => {
                let stages: Vec<Stage> = MODES.iter().filter(|row| row.2 == mode).map(|row| row.1).collect();
                self.require_stage(&stages, name, span)?;
                if mode == Mode::InputPoints {
                    qualifiers.flags |= Flags::POINTS;
                    return Ok(());
                }
                qualifiers.flags |=
                    if OUTPUT_PRIMITIVES.contains(&mode) { Flags::OF_OUTPUTS } else { Flags::OF_INPUTS };
                self.choose_mode(mode, span)?;
            }
            _ => return self.unknown_layout(name, span),
        }
        Ok(())
    }

    fn choose_mode(&mut self, mode: Mode, span: Span) -> Result<()> {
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

    /// `name = value`.
    pub fn layout_number(&mut self, qualifiers: &mut Qualifiers, name: Name, value: ExprId, span: Span) -> Result<()> {
        let value = self.fixed_integer(value, "the value of a layout qualifier")?;
        let text = &self.names[name];
        let Ok(value @ ..=limits::LARGEST_INT) = u32::try_from(value) else {
            fail!(self.log, span, "`{text}` cannot be {value}")
        };
        if let Some(&(key, _)) = Key::SPELLED.iter().find(|(_, known)| known.eq_ignore_ascii_case(text)) {
            let most = match key {
                Key::Component => 3,
                Key::Index => 1,
                Key::Stream => limits::STREAMS - 1,
                Key::XfbBuffer => limits::FEEDBACK_BUFFERS - 1,
                Key::XfbOffset | Key::XfbStride => limits::FEEDBACK_STRIDE,
                _ => u32::MAX,
            };
            if value > most {
                fail!(self.log, span, "`{text}` must be from 0 to {most}");
            } else if matches!(key, Key::Align | Key::ReferenceAlign) && !value.is_power_of_two() {
                fail!(self.log, span, "`{text}` must be a power of two");
            }
            if matches!(key, Key::XfbBuffer | Key::XfbOffset | Key::XfbStride) {
                self.add_mode(Mode::Xfb);
            }
            qualifiers.set(key, value);
            return Ok(());
        }
        if let Some(index) = COUNTS.iter().position(|row| row.0.eq_ignore_ascii_case(text)) {
            return self.set_count(qualifiers, index, name, value, span);
        }
        let Some(at) = WORKGROUP_KEYS.iter().position(|known| known.eq_ignore_ascii_case(text)) else {
            return self.unknown_layout(name, span);
        };
        self.require_stage(&[Stage::Compute], name, span)?;
        qualifiers.flags |= Flags::OF_INPUTS;
        let (text, dimension) = (&self.names[name], &mut self.program.workgroup_size[at % 3]);
        let setting = if at < 3 { &mut dimension.size } else { &mut dimension.constant_id };
        if at < 3 && !(1..=MAX_WORKGROUP_SIZE[at]).contains(&value) {
            fail!(self.log, span, "`{text}` must be from 1 to {}", MAX_WORKGROUP_SIZE[at]);
        }
        match setting.replace(value) {
            Some(old) if old != value => fail!(self.log, span, "`{text}` is already {old}"),
            None if self.has_read_workgroup_size => {
                fail!(self.log, span, "`{text}` must be set before `gl_WorkGroupSize` is used")
            }
            _ => Ok(()),
        }
    }

    /// A size that may be specialised counts as 1, since the pipeline has the last word.
    fn check_workgroup_invocations(&mut self, span: Span) -> Result<()> {
        let [x, y, z] = self.program.workgroup_size.map(|it| it.size.filter(|_| it.constant_id.is_none()).unwrap_or(1));
        let limit = wavescope_source::limits::WORKGROUP_INVOCATIONS;
        if x * y * z > limit {
            fail!(self.log, span, "a workgroup has 1 to {limit} invocations, not {x} × {y} × {z}");
        }
        Ok(())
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

    pub(super) fn require_stage(&mut self, stages: &[Stage], name: Name, span: Span) -> Result<()> {
        if !stages.contains(&self.stage) {
            fail!(
                self.log,
                span,
                "`{}` is for {} shaders, and this is a {} shader",
                &self.names[name],
                stages.iter().map(|stage| stage.name()).collect::<Vec<_>>().join(" and "),
                self.stage.name()
            );
        }
        Ok(())
    }

    fn unknown_layout(&mut self, name: Name, span: Span) -> Result<()> {
        let text = &self.names[name];
        if let Some(reason) = dialects::explain_foreign_word(text) {
            fail!(self.log, span, "`{text}` {reason}");
        }
        let keys = || Key::SPELLED.iter().map(|(_, key)| *key).chain(WORKGROUP_KEYS).chain(COUNTS.map(|row| row.0));
        let flags = || {
            let plain =
                ["std140", "std430", "scalar", "row_major", "column_major", "push_constant", "buffer_reference"];
            plain.into_iter().chain(FORMATS.iter().map(|row| row.0)).chain(MODES.iter().map(|row| row.0))
        };
        if keys().any(|key| key == text) {
            fail!(self.log, span, "`{text}` needs a value, as in `{text} = 0`");
        }
        if flags().any(|flag| flag == text) {
            fail!(self.log, span, "`{text}` takes no value");
        }
        fail!(
            self.log,
            span,
            "there is no layout qualifier named `{text}`{}",
            suggest::hint(text, keys().chain(flags()))
        )
    }

    /// `layout(...) in;` and its kin.
    pub fn default_qualifiers(&mut self, qualifiers: Qualifiers, span: Span) -> Result<()> {
        let is_shader_wide = qualifiers.has(Flags::SHADER_WIDE);
        let others = qualifiers.without(self.feedback_keys(qualifiers.storage));
        let is_plain = qualifiers.packing.is_none() && qualifiers.get(Key::XfbOffset).is_none();
        let defaults = match qualifiers.storage {
            _ if others.has_numbers() || qualifiers.has(Flags::PUSH_CONSTANT) => None,
            Storage::In if qualifiers.has(Flags::OF_OUTPUTS) => fail!(self.log, span, "this layout goes with `out`"),
            Storage::Out if qualifiers.has(Flags::OF_INPUTS) => fail!(self.log, span, "this layout goes with `in`"),
            storage @ (Storage::In | Storage::Out) if is_plain => {
                if qualifiers.has(Flags::POINTS) {
                    self.choose_mode(
                        if storage == Storage::In { Mode::InputPoints } else { Mode::OutputPoints },
                        span,
                    )?;
                }
                self.check_workgroup_invocations(span)?;
                self.default_outputs(&qualifiers, span)?;
                return self.size_earlier_arrays();
            }
            Storage::Uniform if !is_shader_wide => Some(&mut self.uniform_defaults),
            Storage::Buffer if !is_shader_wide => Some(&mut self.buffer_defaults),
            _ => None,
        };
        let Some(defaults) = defaults else { fail!(self.log, span, "these qualifiers need something to qualify") };
        *defaults = qualifiers.inheriting_layout(defaults);
        Ok(())
    }

    /// `invariant name;` or `precise name;`.
    pub fn requalify(&mut self, qualifiers: Qualifiers, name: Name, span: Span) -> Result<()> {
        if let Some(constant_id) = qualifiers.get(Key::ConstantId) {
            return self.specialize_built_in(name, constant_id, span);
        }
        if qualifiers.storage != Storage::None || !(Flags::INVARIANT | Flags::PRECISE).contains(qualifiers.flags) {
            fail!(self.log, span, "expected a type before `{}`", &self.names[name]);
        }
        self.name(name, span)?;
        let (storage, target) = match self.symbol(name) {
            Symbol::Variable(id) => {
                (self.program.variables[id].qualifiers.storage, &mut self.program.variables[id].qualifiers)
            }
            Symbol::Member(id, index) if let Type::Struct(block) = self.program.variables[id].ty => {
                let member = &mut self.program.types.structs[block].members[usize::from(index)];
                (self.program.variables[id].qualifiers.storage, &mut member.qualifiers)
            }
            _ => fail!(self.log, span, "`{}` cannot take a qualifier", &self.names[name]),
        };
        if qualifiers.has(Flags::INVARIANT) && !storage.is_varying() {
            fail!(self.log, span, "only outputs can be `invariant`");
        }
        target.flags |= qualifiers.flags;
        Ok(())
    }
}
