//! What a declaration says beside its type and name.

use bitflags::bitflags;
use spirv::ImageFormat;

/// The storage keyword. `attribute` and `varying` become `In` or `Out` as they are read.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Storage {
    #[default]
    None,
    In,
    Out,
    InOut,
    Uniform,
    Buffer,
    Shared,
}

impl Storage {
    pub fn is_varying(self) -> bool {
        matches!(self, Storage::In | Storage::Out)
    }

    pub fn is_resource(self) -> bool {
        matches!(self, Storage::Uniform | Storage::Buffer)
    }

    pub fn is_output(self) -> bool {
        matches!(self, Storage::Out | Storage::InOut)
    }
}

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        const CONST = 1 << 0;
        const PRECISE = 1 << 1;
        const INVARIANT = 1 << 2;
        const FLAT = 1 << 3;
        const SMOOTH = 1 << 4;
        const NO_PERSPECTIVE = 1 << 5;
        const EXPLICIT_INTERPOLATION = 1 << 6;
        const PER_VERTEX = 1 << 7;
        const CENTROID = 1 << 8;
        const SAMPLE = 1 << 9;
        const COHERENT = 1 << 10;
        const VOLATILE = 1 << 11;
        const RESTRICT = 1 << 12;
        const READ_ONLY = 1 << 13;
        const WRITE_ONLY = 1 << 14;
        const NON_PRIVATE = 1 << 15;
        const NON_UNIFORM = 1 << 16;
        /// Any of `lowp`, `mediump` and `highp`. The driver ignores them, and so do we.
        const PRECISION = 1 << 17;
        const ROW_MAJOR = 1 << 18;
        const COLUMN_MAJOR = 1 << 19;
        const PUSH_CONSTANT = 1 << 20;
        const BUFFER_REFERENCE = 1 << 21;
        /// There is a `layout(...)`.
        const LAYOUT = 1 << 22;
        /// There is a layout qualifier that concerns the whole shader and goes with `in`, such as `local_size_x`.
        const OF_INPUTS = 1 << 23;
        /// The same with `out`, such as `max_vertices`.
        const OF_OUTPUTS = 1 << 24;
        /// `layout(points)`, which goes with either.
        const POINTS = 1 << 25;
        const PATCH = 1 << 26;

        const INTERPOLATION = Self::FLAT.bits() | Self::SMOOTH.bits() | Self::NO_PERSPECTIVE.bits()
            | Self::EXPLICIT_INTERPOLATION.bits() | Self::PER_VERTEX.bits();
        const SAMPLING = Self::CENTROID.bits() | Self::SAMPLE.bits();
        const MEMORY = Self::COHERENT.bits() | Self::VOLATILE.bits() | Self::RESTRICT.bits() | Self::READ_ONLY.bits()
            | Self::WRITE_ONLY.bits() | Self::NON_PRIVATE.bits();
        const SHADER_WIDE = Self::OF_INPUTS.bits() | Self::OF_OUTPUTS.bits() | Self::POINTS.bits();
        const MATRIX_ORDER = Self::ROW_MAJOR.bits() | Self::COLUMN_MAJOR.bits();
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    /// Aligned to single numbers, with no padding at the end of a struct or an array.
    Scalar,
    /// As `Scalar`, but with that padding: what transform feedback writes.
    Captured,
}

/// The layout qualifiers of the form `name = number` that belong to one declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Location,
    Component,
    Index,
    Set,
    Binding,
    Offset,
    Align,
    ConstantId,
    InputAttachment,
    ReferenceAlign,
    Stream,
    XfbBuffer,
    XfbOffset,
    XfbStride,
}

impl Key {
    pub const SPELLED: [(Key, &str); 14] = [
        (Key::Location, "location"),
        (Key::Binding, "binding"),
        (Key::Set, "set"),
        (Key::Component, "component"),
        (Key::Index, "index"),
        (Key::Offset, "offset"),
        (Key::Align, "align"),
        (Key::ConstantId, "constant_id"),
        (Key::InputAttachment, "input_attachment_index"),
        (Key::ReferenceAlign, "buffer_reference_align"),
        (Key::Stream, "stream"),
        (Key::XfbBuffer, "xfb_buffer"),
        (Key::XfbOffset, "xfb_offset"),
        (Key::XfbStride, "xfb_stride"),
    ];
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub storage: Storage,
    pub flags: Flags,
    pub packing: Option<Packing>,
    pub format: Option<ImageFormat>,
    /// For each key its value plus one, or zero.
    numbers: [u32; Key::SPELLED.len()],
}

impl Qualifiers {
    pub fn stored(storage: Storage) -> Self {
        Qualifiers { storage, ..Qualifiers::default() }
    }

    pub fn with_flags(self, flags: Flags) -> Self {
        Qualifiers { flags: self.flags | flags, ..self }
    }

    /// Takes the packing and the matrix order from `outer`, unless they are given here.
    pub fn inheriting_layout(self, outer: &Qualifiers) -> Self {
        let order = if self.has(Flags::MATRIX_ORDER) { Flags::empty() } else { outer.flags & Flags::MATRIX_ORDER };
        Qualifiers { packing: self.packing.or(outer.packing), ..self.with_flags(order) }
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn get(&self, key: Key) -> Option<u32> {
        self.numbers[key as usize].checked_sub(1)
    }

    pub fn take(&mut self, key: Key) -> Option<u32> {
        std::mem::take(&mut self.numbers[key as usize]).checked_sub(1)
    }

    /// The value is below 2³¹.
    pub fn set(&mut self, key: Key, value: u32) {
        self.numbers[key as usize] = value + 1;
    }

    /// What the address of a `buffer_reference` block is a multiple of. The extension gives the default.
    pub fn reference_alignment(&self) -> u32 {
        self.get(Key::ReferenceAlign).unwrap_or(16)
    }

    pub fn has_numbers(&self) -> bool {
        self.numbers != [0; Key::SPELLED.len()]
    }

    pub fn without(mut self, keys: &[Key]) -> Self {
        keys.iter().for_each(|&key| self.numbers[key as usize] = 0);
        self
    }
}

/// How GLSL spells the flag of this name.
pub fn spelling(flag: &str) -> String {
    match flag {
        "NON_UNIFORM" => "nonuniformEXT".to_owned(),
        "PER_VERTEX" => "pervertexEXT".to_owned(),
        "EXPLICIT_INTERPOLATION" => "__explicitInterpAMD".to_owned(),
        "NO_PERSPECTIVE" | "READ_ONLY" | "WRITE_ONLY" | "NON_PRIVATE" => flag.replace('_', "").to_lowercase(),
        _ => flag.to_lowercase(),
    }
}
