//! Declares a stage's inputs and outputs: each scalar gets a slot, which says where it comes from or goes to.
//!
//! An array with an element for each vertex has the slots of one element. The pointer carries the vertex.

use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration};
use wavescope_ir::{Number, Port, SamplePoint};
use wavescope_source::Stage;

use super::Translator;
use super::interface::Sampling;
use super::pointers::{Pointer, Root};
use super::variables::Cell;
use crate::binary::Id;
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::module::{Annotation, Marks};
use crate::term::Scalar;
use crate::types::{Kind, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

/// Where one scalar comes from or goes to.
#[derive(Clone, Copy)]
pub struct Slot {
    pub scalar: Scalar,
    pub signed: bool,
    pub built_in: Option<BuiltIn>,
    /// Counts a built-in's scalars, or else components from the start of location 0.
    pub position: u32,
    pub sampling: Sampling,
    pub per_patch: bool,
    pub stream: u8,
}

/// An output that has a place in a transform feedback buffer.
#[derive(Clone, Copy)]
pub struct Captured {
    pub slot: Slot,
    pub buffer: u32,
    pub offset: u32,
    pub stride: u32,
}

/// The decorations in force while a variable's type is walked.
#[derive(Clone, Copy, Default)]
struct Qualifiers {
    built_in: Option<BuiltIn>,
    location: Option<u32>,
    component: u32,
    /// The second colour of dual-source blending goes to the next target.
    index: u32,
    per_vertex: bool,
    per_patch: bool,
    sampling: Sampling,
    stream: u8,
    buffer: Option<u32>,
    stride: u32,
    offset: Option<u32>,
}

impl Qualifiers {
    fn apply(&mut self, annotation: Annotation) -> Result<()> {
        let Annotation { decoration, value, .. } = annotation;
        match decoration {
            Decoration::BuiltIn => {
                self.built_in = BuiltIn::from_u32(value);
                ensure!(self.built_in.is_some(), "unknown built-in {value}");
            }
            Decoration::Location => self.location = Some(value),
            Decoration::Component => self.component = value,
            Decoration::Index => self.index = value & 1,
            Decoration::PerVertexKHR => self.per_vertex = true,
            Decoration::Patch => self.per_patch = true,
            Decoration::Flat | Decoration::ExplicitInterpAMD | Decoration::PerPrimitiveEXT => {
                self.sampling.vertex = Some(0)
            }
            Decoration::NoPerspective => self.sampling.perspective = false,
            Decoration::Centroid => self.sampling.at = SamplePoint::Centroid,
            Decoration::Sample => self.sampling.at = SamplePoint::Sample,
            Decoration::Stream => self.stream = stream(value)?,
            Decoration::XfbBuffer => self.buffer = Some(value),
            Decoration::XfbStride => self.stride = value,
            // Inside what is captured as a whole, the parts simply follow one another.
            Decoration::Offset => self.offset = self.offset.or(Some(value)),
            _ => {}
        }
        Ok(())
    }

    fn align_offset(&mut self, bytes: u32) {
        self.offset = self.offset.map(|offset| offset.checked_next_multiple_of(bytes).unwrap_or(u32::MAX));
    }
}

pub fn stream(number: u32) -> Result<u8> {
    ensure!(number < limits::STREAMS, "stream {number} is past the limit of {} streams", limits::STREAMS);
    Ok(number as u8)
}

/// The variable that is being declared.
struct Declared {
    side: Side,
    name: String,
    slots: SmallVec<[Slot; 16]>,
}

impl Translator<'_> {
    pub(super) fn interface_variable(&mut self, id: Id, ty: TypeId, side: Side) -> Result<Pointer> {
        self.admit(ty)?;
        let mut qualifiers = Qualifiers::default();
        self.module.annotations(id).try_for_each(|annotation| qualifiers.apply(annotation))?;
        let is_arrayed = self.has_element_for_each_vertex(ty, &qualifiers, side);
        ensure!(
            !is_arrayed || self.types[ty].kind == Kind::Array,
            "%{id} must be an array with an element for each vertex"
        );
        let element = if is_arrayed { self.types[ty].element } else { ty };
        let mut declared = Declared { side, name: self.module.name(id), slots: SmallVec::new() };
        self.assign_slots(element, &mut qualifiers, &mut declared)?;
        let slots = declared.slots;
        self.interface.distances[side as usize].declared_clips +=
            slots.iter().filter(|slot| slot.built_in == Some(BuiltIn::ClipDistance)).count() as u32;

        let root = if is_arrayed { Root::Vertices } else { Root::cells() };
        let pointer = self.pointer_to(root, ty).at(self.cells.len() as u32);
        match side {
            Side::Input => self.cells.extend(slots.into_iter().map(Cell::Input)),
            Side::Output if self.shader.stage == Stage::TessellationControl => {
                self.cells.extend(slots.into_iter().map(Cell::PatchOutput));
            }
            Side::Output => {
                self.interface.outputs.extend((self.cells.len()..).zip(slots));
                self.cells(ty)?;
            }
        }
        Ok(pointer)
    }

    fn has_element_for_each_vertex(&self, ty: TypeId, qualifiers: &Qualifiers, side: Side) -> bool {
        use BuiltIn::{ClipDistance, CullDistance, PointSize, Position};
        let sees_many_vertices = match self.shader.stage {
            Stage::TessellationControl => true,
            Stage::TessellationEvaluation | Stage::Geometry => side == Side::Input,
            _ => false,
        };
        sees_many_vertices
            && matches!(qualifiers.built_in, None | Some(Position | PointSize | ClipDistance | CullDistance))
            && !qualifiers.per_patch
            && !self.module.is(self.types[self.innermost(ty)].id, Marks::PATCH)
    }

    fn innermost(&self, ty: TypeId) -> TypeId {
        if self.types[ty].kind == Kind::Array { self.innermost(self.types[ty].element) } else { ty }
    }

    /// Leaves the location and the offset of `qualifiers` at the next free ones.
    fn assign_slots(&mut self, ty: TypeId, qualifiers: &mut Qualifiers, declared: &mut Declared) -> Result<()> {
        let whole = self.types[ty];
        match (whole.scalar, whole.kind) {
            _ if qualifiers.built_in.is_some() => {
                let mut scalars = SmallVec::<[Scalar; 8]>::new();
                self.types.for_each_scalar(ty, &mut |scalar| scalars.push(scalar));
                for (position, scalar) in (0..).zip(scalars) {
                    self.add_slot(scalar, false, position, qualifiers, declared);
                }
            }
            (Some(scalar), _) => self.assign_location(ty, scalar, qualifiers, declared)?,
            (_, Kind::Array) if qualifiers.per_vertex => {
                ensure!(whole.length <= 3, "a primitive has at most three vertices");
                for vertex in 0..whole.length as u8 {
                    let sampling = Sampling { vertex: Some(vertex), ..qualifiers.sampling };
                    let mut own = Qualifiers { per_vertex: false, sampling, ..*qualifiers };
                    self.assign_slots(whole.element, &mut own, declared)?;
                }
            }
            (_, Kind::Array | Kind::Matrix) => {
                let is_block = self.module.is(self.types[whole.element].id, Marks::BLOCK);
                for _ in 0..whole.length {
                    self.assign_slots(whole.element, qualifiers, declared)?;
                    // Each block of an array is captured in a buffer of its own.
                    qualifiers.buffer = qualifiers.buffer.map(|buffer| buffer.saturating_add(is_block.into()));
                }
            }
            (_, Kind::Struct { .. }) => self.assign_members(ty, qualifiers, declared)?,
            _ => bail!("type %{} cannot be an input or output", whole.id),
        }
        Ok(())
    }

    fn assign_members(&mut self, ty: TypeId, qualifiers: &mut Qualifiers, declared: &mut Declared) -> Result<()> {
        let whole = self.types[ty];
        qualifiers.align_offset(whole.alignment.max(1));
        for index in 0..whole.length {
            let mut own = *qualifiers;
            for annotation in self.module.annotations(whole.id) {
                self.charge(1)?;
                if annotation.member == Some(index) {
                    own.apply(annotation)?;
                }
            }
            self.assign_slots(self.types.child(ty, index)?.0, &mut own, declared)?;
            qualifiers.location = own.location;
            qualifiers.offset = qualifiers.offset.and(own.offset);
        }
        qualifiers.align_offset(whole.alignment.max(1));
        Ok(())
    }

    /// For a scalar or a vector.
    fn assign_location(
        &mut self,
        ty: TypeId,
        scalar: Scalar,
        qualifiers: &mut Qualifiers,
        declared: &mut Declared,
    ) -> Result<()> {
        let Some(location) = qualifiers.location else { bail!("an input or output has no location") };
        ensure!(location < limits::LOCATIONS, "location {location} is past the limit of {}", limits::LOCATIONS);
        let (signed, width) = (self.types.is_signed(ty), scalar.bits().div_ceil(32));
        let (component, needed) = (qualifiers.component, width * self.types[ty].scalars() as u32);
        let fits = component == 0 || (component.is_multiple_of(width) && component.saturating_add(needed) <= 4);
        ensure!(fits, "type %{} does not fit at component {component} of a location", self.types[ty].id);
        let port = Port {
            name: declared.name.clone(),
            location: (location + qualifiers.index) as u8,
            component: component as u8,
            per_patch: qualifiers.per_patch,
            number: match signed {
                _ if scalar.is_float() => Number::Float,
                true => Number::Signed,
                false => Number::Unsigned,
            },
            bits: scalar.bits() as u8,
            length: self.types[ty].scalars() as u8,
            origin: self.code.builder().origin,
        };
        for position in port.components().step_by(width as usize) {
            self.add_slot(scalar, signed, position, qualifiers, declared);
        }
        qualifiers.location = Some(location + (port.components().len() as u32).div_ceil(4));
        self.charge(port.name.len())?;
        match declared.side {
            Side::Input => self.shader.inputs.list.push(port),
            Side::Output => self.shader.outputs.list.push(port),
        }
        Ok(())
    }

    fn add_slot(
        &mut self,
        scalar: Scalar,
        signed: bool,
        position: u32,
        qualifiers: &mut Qualifiers,
        declared: &mut Declared,
    ) {
        let bytes = scalar.bits().div_ceil(8);
        qualifiers.align_offset(bytes);
        let Qualifiers { built_in, sampling, per_patch, stream, stride, .. } = *qualifiers;
        let slot = Slot { scalar, signed, built_in, position, sampling, per_patch, stream };
        declared.slots.push(slot);
        if let (Side::Output, Some(buffer), Some(offset)) = (declared.side, qualifiers.buffer, qualifiers.offset) {
            self.interface.captured.push(Captured { slot, buffer, offset, stride });
            qualifiers.offset = Some(offset.saturating_add(bytes));
        }
    }
}
