//! The entries of `layout(...)`, and declarations that hold nothing but qualifiers.

use spirv::ExecutionMode as Mode;
use wavescope_source::Stage;

use super::formats::FORMATS;
use super::modes::{MODES, OUTPUT_PRIMITIVES};
use super::primitives::COUNTS;
use super::{Checker, Symbol};

use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Key, Packing, Qualifiers, Storage};
use crate::tree::ExprId;
use crate::types::Type;
use crate::{limits, suggest};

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

    /// `name = value`.
    pub fn layout_number(&mut self, qualifiers: &mut Qualifiers, name: Name, value: ExprId, span: Span) -> Result<()> {
        let value = self.fixed_integer(value, "the value of a layout qualifier")?;
        let text = &self.names[name];
        let Ok(value @ ..=limits::LARGEST_INT) = u32::try_from(value) else {
            fail!(self.log, span, "`{text}` cannot be {value}")
        };
        if let Some(&(key, _)) = Key::SPELLED.iter().find(|(_, known)| known.eq_ignore_ascii_case(text)) {
            self.check_key(key, name, value, span)?;
            qualifiers.set(key, value);
            Ok(())
        } else if let Some(index) = COUNTS.iter().position(|row| row.0.eq_ignore_ascii_case(text)) {
            self.set_count(qualifiers, index, name, value, span)
        } else if let Some(index) = WORKGROUP_KEYS.iter().position(|known| known.eq_ignore_ascii_case(text)) {
            qualifiers.flags |= Flags::OF_INPUTS;
            self.set_workgroup_key(index, name, value, span)
        } else {
            self.unknown_layout(name, span)
        }
    }

    fn check_key(&mut self, key: Key, name: Name, value: u32, span: Span) -> Result<()> {
        let most = match key {
            Key::Component => 3,
            Key::Index => 1,
            Key::Stream => limits::STREAMS - 1,
            Key::XfbBuffer => limits::FEEDBACK_BUFFERS - 1,
            Key::XfbOffset | Key::XfbStride => limits::FEEDBACK_STRIDE,
            _ => u32::MAX,
        };
        if value > most {
            fail!(self.log, span, "`{}` must be from 0 to {most}", &self.names[name]);
        } else if matches!(key, Key::Align | Key::ReferenceAlign) && !value.is_power_of_two() {
            fail!(self.log, span, "`{}` must be a power of two", &self.names[name]);
        }
        if matches!(key, Key::XfbBuffer | Key::XfbOffset | Key::XfbStride) {
            self.add_mode(Mode::Xfb);
        }
        Ok(())
    }

    /// `name = value`, for the entry `index` of `WORKGROUP_KEYS`.
    fn set_workgroup_key(&mut self, index: usize, name: Name, value: u32, span: Span) -> Result<()> {
        self.require_stage(&[Stage::Compute], name, span)?;
        let (text, dimension, is_size) = (&self.names[name], &mut self.program.workgroup_size[index % 3], index < 3);
        if is_size && !(1..=limits::WORKGROUP_INVOCATIONS).contains(&value) {
            fail!(self.log, span, "`{text}` must be from 1 to {}", limits::WORKGROUP_INVOCATIONS);
        }
        dimension.span = span;
        match if is_size { &mut dimension.size } else { &mut dimension.constant_id }.replace(value) {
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
        let limit = limits::WORKGROUP_INVOCATIONS;
        if x * y * z > limit {
            fail!(self.log, span, "a workgroup has 1 to {limit} invocations, not {x} × {y} × {z}");
        }
        Ok(())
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
        if let Some(reason) = suggest::explain_foreign_word(text) {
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
