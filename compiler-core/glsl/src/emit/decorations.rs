//! The decorations that qualifiers and built-in variables give.

use spirv::{BuiltIn, Capability, Decoration, StorageClass, Word};
use wavescope_source::Stage;

use super::Emitter;
use crate::builtins::variables::{Meaning, VARIABLES, VERTEX_MEMBERS};
use crate::qualifiers::{Flags, Key, Qualifiers};
use crate::tree::{Home, Variable};
use crate::types::Member;

const FLAG_DECORATIONS: [(Flags, Decoration); 13] = [
    (Flags::PATCH, Decoration::Patch),
    (Flags::FLAT, Decoration::Flat),
    (Flags::NO_PERSPECTIVE, Decoration::NoPerspective),
    (Flags::CENTROID, Decoration::Centroid),
    (Flags::SAMPLE, Decoration::Sample),
    (Flags::EXPLICIT_INTERPOLATION, Decoration::ExplicitInterpAMD),
    (Flags::PER_VERTEX, Decoration::PerVertexKHR),
    (Flags::INVARIANT, Decoration::Invariant),
    (Flags::COHERENT.union(Flags::VOLATILE).union(Flags::NON_PRIVATE), Decoration::Coherent),
    (Flags::VOLATILE, Decoration::Volatile),
    (Flags::RESTRICT, Decoration::Restrict),
    (Flags::READ_ONLY, Decoration::NonWritable),
    (Flags::WRITE_ONLY, Decoration::NonReadable),
];

const KEY_DECORATIONS: [(Key, Decoration); 7] = [
    (Key::Location, Decoration::Location),
    (Key::Component, Decoration::Component),
    (Key::Index, Decoration::Index),
    (Key::InputAttachment, Decoration::InputAttachmentIndex),
    (Key::XfbBuffer, Decoration::XfbBuffer),
    (Key::XfbOffset, Decoration::Offset),
    (Key::XfbStride, Decoration::XfbStride),
];

pub const EXPLICIT_VERTEX_PARAMETER: &str = "SPV_AMD_shader_explicit_vertex_parameter";

impl Emitter<'_> {
    pub(super) fn decorate_global(&mut self, pointer: Word, variable: &Variable, class: StorageClass) {
        let (mut qualifiers, element) = (variable.qualifiers, self.program.types.innermost(variable.ty));
        if let Home::BuiltIn(row) = variable.home
            && let Meaning::System(built_in, capability) = row.meaning
        {
            self.decorate_built_in(pointer, built_in, capability);
            qualifiers.flags.set(Flags::PATCH, matches!(built_in, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
            let is_integer = element.numeric().is_some_and(|numeric| numeric.scalar.is_integer());
            qualifiers
                .flags
                .set(Flags::FLAT, is_integer && self.stage == Stage::Fragment && class == StorageClass::Input);
        }
        match class {
            StorageClass::Private | StorageClass::Workgroup => return,
            StorageClass::UniformConstant => _ = qualifiers.take(Key::Location),
            // The members of a block carry its flags.
            _ if self.program.types.is_block(element) => qualifiers.flags &= Flags::PER_VERTEX | Flags::PATCH,
            _ => {}
        }
        if qualifiers.get(Key::XfbStride).is_none() {
            qualifiers.take(Key::XfbBuffer);
        }
        if let Some(stream @ 1..) = qualifiers.get(Key::Stream) {
            self.module.decorate(pointer, None, Decoration::Stream, &[stream]);
            self.module.require(Capability::GeometryStreams);
        }
        self.decorate_qualifiers(pointer, None, &qualifiers);
    }

    /// A member of `gl_in` or `gl_out`. It needs its capability only if it is used.
    pub(super) fn decorate_vertex_member(&mut self, block: Word, index: u32, member: &Member) {
        let row = VARIABLES[VERTEX_MEMBERS].iter().find(|row| row.name == &self.names[member.name]);
        if let Some(Meaning::System(built_in, capability)) = row.map(|row| row.meaning) {
            self.module.decorate(block, Some(index), Decoration::BuiltIn, &[built_in as Word]);
            if member.is_used {
                self.require_built_in(built_in, capability);
            }
        }
    }

    fn decorate_built_in(&mut self, pointer: Word, built_in: BuiltIn, capability: Capability) {
        self.module.decorate(pointer, None, Decoration::BuiltIn, &[built_in as Word]);
        self.require_built_in(built_in, capability);
        if (BuiltIn::BaryCoordNoPerspAMD..=BuiltIn::BaryCoordPullModelAMD).contains(&built_in) {
            self.module.require_extension(EXPLICIT_VERTEX_PARAMETER);
        }
        if built_in == BuiltIn::HelperInvocation {
            // `demote` changes it.
            self.module.decorate(pointer, None, Decoration::Volatile, &[]);
        }
    }

    pub(super) fn decorate_qualifiers(&mut self, id: Word, member: Option<u32>, qualifiers: &Qualifiers) {
        for (key, decoration) in KEY_DECORATIONS {
            if let Some(value) = qualifiers.get(key) {
                self.module.decorate(id, member, decoration, &[value]);
            }
        }
        if (qualifiers.flags - Flags::LAYOUT).is_empty() {
            return;
        }
        for (_, decoration) in FLAG_DECORATIONS.into_iter().filter(|&(flags, _)| qualifiers.has(flags)) {
            self.module.decorate(id, member, decoration, &[]);
            match decoration {
                Decoration::Sample => self.module.require(Capability::SampleRateShading),
                Decoration::PerVertexKHR => self.module.require(Capability::FragmentBarycentricKHR),
                Decoration::ExplicitInterpAMD => self.module.require_extension(EXPLICIT_VERTEX_PARAMETER),
                _ => {}
            }
        }
    }
}
