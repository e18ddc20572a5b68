//! Which qualifiers and types suit the inputs and outputs of each stage.

use wavescope_source::Stage;

use super::allowed::Allowed;
use super::feedback::OUTPUT_KEYS;
use super::{Checker, Declarator};
use crate::log::{Result, Span, fail};
use crate::qualifiers::{Flags, Key, Qualifiers, Storage};
use crate::types::{Numeric, Scalar, Type};

const VARYING_FLAGS: Flags = Flags::INTERPOLATION.union(Flags::SAMPLING).union(Flags::INVARIANT);

impl Checker<'_> {
    pub(super) fn allowed_on_varying(&mut self, storage: Storage, span: Span) -> Result<Allowed> {
        let passed_on = VARYING_FLAGS - Flags::PER_VERTEX;
        let (flags, what) = match (self.stage, storage) {
            (Stage::Compute, _) => fail!(self.log, span, "compute shaders have no inputs or outputs"),
            (Stage::Vertex, Storage::In) => (Flags::empty(), "a vertex input"),
            (Stage::Vertex, _) => (passed_on, "a vertex output"),
            (Stage::TessellationControl, Storage::In) => (passed_on, "a tessellation control input"),
            (Stage::TessellationControl, _) => (passed_on | Flags::PATCH, "a tessellation control output"),
            (Stage::TessellationEvaluation, Storage::In) => {
                (passed_on | Flags::PATCH, "a tessellation evaluation input")
            }
            (Stage::TessellationEvaluation, _) => (passed_on, "a tessellation evaluation output"),
            (Stage::Geometry, Storage::In) => (passed_on, "a geometry input"),
            (Stage::Geometry, _) => (passed_on, "a geometry output"),
            (Stage::Fragment, Storage::In) => (VARYING_FLAGS | Flags::NON_UNIFORM, "a fragment input"),
            (Stage::Fragment, _) => (Flags::INVARIANT, "a fragment output"),
        };
        let keys: &[Key] = match (self.stage, self.feedback_keys(storage)) {
            (Stage::Fragment, _) if storage == Storage::Out => &[Key::Component, Key::Location, Key::Index],
            (_, feedback) => &OUTPUT_KEYS[..2 + feedback.len()],
        };
        Ok(Allowed { flags, keys, what })
    }

    /// An input or an output, or a member of a block of them.
    pub(super) fn check_varying(&mut self, declarator: Declarator, qualifiers: &Qualifiers) -> Result<()> {
        let Declarator { ty, span, .. } = declarator;
        let allowed = self.allowed_on_varying(qualifiers.storage, span)?;
        if qualifiers.has(Flags::PATCH) && qualifiers.has(Flags::INTERPOLATION) {
            fail!(self.log, span, "what belongs to a `patch` is not interpolated");
        }
        self.require_allowed(qualifiers, allowed, declarator)?;
        let (summary, element) = (self.program.types.summary(ty), self.program.types.innermost(ty));
        let suits = match (self.stage, qualifiers.storage, element) {
            _ if summary.has_opaque || summary.kinds.contains(Scalar::Bool) => false,
            (Stage::Fragment, Storage::Out, _) => {
                element.numeric().is_some_and(|it| !it.is_matrix() && it.scalar.bits() < 64)
            }
            (Stage::Vertex, Storage::In, Type::Struct(_)) | (_, _, Type::Reference(_)) => false,
            _ => true,
        };
        if !suits {
            fail!(self.log, span, "{} cannot be of type `{}`", allowed.what, self.type_name(ty));
        }
        let interpolates = !qualifiers.has(Flags::FLAT | Flags::EXPLICIT_INTERPOLATION | Flags::PER_VERTEX);
        if (self.stage, qualifiers.storage) == (Stage::Fragment, Storage::In)
            && interpolates
            && summary.kinds.iter().any(|kind| !matches!(kind, Scalar::F16 | Scalar::F32))
        {
            fail!(self.log, span, "a fragment input of type `{}` must be `flat`", self.type_name(ty));
        }
        if qualifiers.get(Key::XfbOffset).is_some() {
            self.require_sized(ty, span)?;
        }
        if let Some(component) = qualifiers.get(Key::Component) {
            let fits = |it: Numeric| {
                let words = it.scalar.bits().div_ceil(32);
                !it.is_matrix() && component.is_multiple_of(words) && component + words * u32::from(it.rows) <= 4
            };
            if !element.numeric().is_some_and(fits) {
                fail!(self.log, span, "`{}` cannot start at component {component}", self.type_name(ty));
            }
        }
        Ok(())
    }
}
