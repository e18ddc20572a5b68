//! A stage's inputs and outputs. Each scalar has a slot; an input is read where it is used, and the outputs that
//! were stored to are written once, at the end.

use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration, ExecutionMode};
use wavescope_ir::{Op, Output, SamplePoint};
use wavescope_source::{Stage, Varying};

use super::Translator;
use super::objects::Class;
use super::pointers::Pointer;
use super::variables::Cell;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::module::Annotation;
use crate::term::{Scalar, Term};
use crate::types::{Kind, TypeId};

#[derive(Default)]
pub struct Interface {
    /// The constant that is decorated as the workgroup's size.
    pub workgroup_size: Option<Id>,
    pub derivative_group: Option<ExecutionMode>,
    /// How many clip distances come before the cull distances of a fragment shader.
    pub clip_inputs: u32,
    /// How many bytes at the start of shared memory begin as zeros.
    pub zeroed_bytes: u32,
    /// Each with the index of its cell.
    outputs: Vec<(usize, Slot)>,
}

/// Where one scalar comes from or goes to.
#[derive(Clone, Copy)]
pub struct Slot {
    pub scalar: Scalar,
    signed: bool,
    built_in: Option<BuiltIn>,
    /// Counts a built-in's scalars, or else components from the start of location 0.
    position: u32,
    sampling: Sampling,
}

#[derive(Clone, Copy)]
pub struct Sampling {
    /// The vertex whose value is taken as it is.
    vertex: Option<u8>,
    pub perspective: bool,
    pub at: SamplePoint,
}

impl Sampling {
    pub const SMOOTH: Sampling = Sampling { vertex: None, perspective: true, at: SamplePoint::Centre };
    pub const FLAT: Sampling = Sampling { vertex: Some(0), ..Sampling::SMOOTH };
}

/// Where an `interpolateAt` function reads an input.
#[derive(Clone, Copy)]
pub enum Interpolant<'a> {
    Centroid,
    /// From the pixel's centre.
    Offset([Term<'a>; 2]),
    Vertex(u8),
}

/// The decorations in force while a variable's type is walked.
#[derive(Clone, Copy)]
struct Qualifiers {
    built_in: Option<BuiltIn>,
    location: Option<u32>,
    component: u32,
    /// The second colour of dual-source blending goes to the next target.
    index: u32,
    per_vertex: bool,
    sampling: Sampling,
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
            Decoration::Component => self.component = value & 3,
            Decoration::Index => self.index = value & 1,
            Decoration::PerVertexKHR => self.per_vertex = true,
            Decoration::Flat | Decoration::ExplicitInterpAMD => self.sampling.vertex = Some(0),
            Decoration::NoPerspective => self.sampling.perspective = false,
            Decoration::Centroid => self.sampling.at = SamplePoint::Centroid,
            Decoration::Sample => self.sampling.at = SamplePoint::Sample,
            _ => {}
        }
        Ok(())
    }
}

type Slots = SmallVec<[Slot; 16]>;

impl<'a> Translator<'a> {
    pub(super) fn interface_variable(&mut self, id: Id, ty: TypeId, is_output: bool) -> Result<Pointer> {
        self.admit(ty)?;
        let mut qualifiers = Qualifiers {
            built_in: None,
            location: None,
            component: 0,
            index: 0,
            per_vertex: false,
            sampling: Sampling::SMOOTH,
        };
        self.module.annotations(id).try_for_each(|annotation| qualifiers.apply(annotation))?;
        let mut slots = Slots::new();
        self.assign_slots(ty, &mut qualifiers, &mut slots)?;
        if is_output {
            self.interface.outputs.extend((self.cells.len()..).zip(slots));
            return self.cells(ty);
        }
        self.interface.clip_inputs +=
            slots.iter().filter(|it| it.built_in == Some(BuiltIn::ClipDistance)).count() as u32;
        let pointer = self.pointer_to_next_cell(ty);
        self.cells.extend(slots.into_iter().map(Cell::Input));
        Ok(pointer)
    }

    /// Leaves `qualifiers.location` at the next free one.
    fn assign_slots(&mut self, ty: TypeId, qualifiers: &mut Qualifiers, slots: &mut Slots) -> Result<()> {
        let whole = self.types[ty];
        let Qualifiers { built_in, sampling, .. } = *qualifiers;
        match (whole.scalar, whole.kind) {
            _ if built_in.is_some() => {
                let mut position = 0;
                self.types.for_each_scalar(ty, &mut |scalar| {
                    slots.push(Slot { scalar, signed: false, built_in, position, sampling });
                    position += 1;
                });
            }
            (Some(scalar), _) => {
                let Some(location) = qualifiers.location else { bail!("an input or output has no location") };
                ensure!(location < limits::LOCATIONS, "location {location} is past the limit of {}", limits::LOCATIONS);
                let (signed, width) = (self.types.is_signed(ty), scalar.bits().div_ceil(32));
                let (first, count) = (4 * (location + qualifiers.index) + qualifiers.component, whole.scalars() as u32);
                slots.extend((0..count).map(|at| Slot {
                    scalar,
                    signed,
                    built_in,
                    position: first + at * width,
                    sampling,
                }));
                qualifiers.location = Some(location + (count * width).div_ceil(4));
            }
            (_, Kind::Array) if qualifiers.per_vertex => {
                ensure!(whole.length <= 3, "a primitive has at most three vertices");
                for vertex in 0..whole.length as u8 {
                    let sampling = Sampling { vertex: Some(vertex), ..sampling };
                    self.assign_slots(
                        whole.element,
                        &mut Qualifiers { per_vertex: false, sampling, ..*qualifiers },
                        slots,
                    )?;
                }
            }
            (_, Kind::Array | Kind::Matrix) => {
                (0..whole.length).try_for_each(|_| self.assign_slots(whole.element, qualifiers, slots))?;
            }
            (_, Kind::Struct { .. }) => {
                for index in 0..whole.length {
                    let mut own = *qualifiers;
                    for annotation in self.module.annotations(whole.id) {
                        self.charge(1)?;
                        if annotation.member == Some(index) {
                            own.apply(annotation)?;
                        }
                    }
                    self.assign_slots(self.types.child(ty, index)?.0, &mut own, slots)?;
                    qualifiers.location = own.location;
                }
            }
            _ => bail!("type %{} cannot be an input or output", whole.id),
        }
        Ok(())
    }

    pub(super) fn read_input(&mut self, slot: Slot, at: Option<Interpolant<'a>>) -> Result<Term<'a>> {
        let Slot { scalar, position, sampling, .. } = slot;
        if let Some(built_in) = slot.built_in {
            let value = self.qualified_built_in(built_in, position, sampling, at)?;
            return match (value.scalar, scalar) {
                (found, wanted) if found == wanted => Ok(value),
                (Scalar::I32, wanted) if wanted.is_integer() => Ok(value.resize(wanted)),
                _ => bail!("the built-in {built_in:?} has the wrong type"),
            };
        }
        let stage = self.shader.stage;
        ensure!(stage != Stage::Compute, "a compute shader has no inputs other than built-ins");
        let sampling = match scalar {
            Scalar::F16 | Scalar::F32 => sampling,
            _ => Sampling { vertex: sampling.vertex.or(Some(0)), ..sampling },
        };
        let dword = |index| {
            let (location, component) = ((position + index) / 4, (position + index) as u8 % 4);
            match stage {
                Stage::Vertex => {
                    self.code.emit(Op::Attribute { location: location as u8, component }, Scalar::I32, &[])
                }
                _ => self.varying(Varying::Location(location), component, sampling, at).retyped(Scalar::I32),
            }
        };
        // Narrow values travel as 32 bits.
        Ok(match scalar {
            Scalar::F16 => dword(0).retyped(Scalar::F32).to_float(scalar),
            Scalar::I8 | Scalar::I16 => dword(0).resize(scalar),
            _ => Term::from_dwords(scalar, dword),
        })
    }

    pub(super) fn varying(
        &self,
        varying: Varying,
        component: u8,
        sampling: Sampling,
        at: Option<Interpolant<'a>>,
    ) -> Term<'a> {
        match (at, sampling.vertex) {
            (Some(Interpolant::Vertex(vertex)), _) | (_, Some(vertex)) => {
                self.code.emit(Op::VertexValue { varying, component, vertex }, Scalar::F32, &[])
            }
            _ => {
                let weights = self.barycentrics(sampling, at).map(|weight| weight.value);
                self.code.emit(Op::Interpolate { varying, component }, Scalar::F32, &weights)
            }
        }
    }

    pub(super) fn barycentrics(&self, sampling: Sampling, at: Option<Interpolant<'a>>) -> [Term<'a>; 2] {
        let point = match at {
            None => sampling.at,
            Some(Interpolant::Centroid) => SamplePoint::Centroid,
            Some(_) => SamplePoint::Centre,
        };
        [0, 1].map(|component| {
            let built_in =
                wavescope_ir::BuiltIn::Barycentric { perspective: sampling.perspective, at: point, component };
            let weight = self.code.emit(Op::BuiltIn(built_in), Scalar::F32, &[]);
            match at {
                Some(Interpolant::Offset([x, y])) => {
                    weight.derivative(true, false) * y + (weight.derivative(false, false) * x + weight)
                }
                _ => weight,
            }
        })
    }

    /// Reads the input that the first argument points to.
    pub(super) fn interpolate(&mut self, inst: Instruction, at: Interpolant<'a>) -> Result<()> {
        self.require_stage(Stage::Fragment)?;
        let pointer = self.pointer(inst.word(2)?)?;
        self.admit(pointer.place.ty)?;
        let value = self.next_value(pointer.place.ty);
        self.load_cells(pointer, |translator, cell| match cell {
            Cell::Input(slot) => translator.read_input(slot, Some(at)),
            Cell::Variable { .. } => bail!("only an input can be interpolated"),
        })?;
        self.define_value(inst, value)
    }

    pub(super) fn write_outputs(&mut self) -> Result<()> {
        if !self.regions.has_lanes() {
            return Ok(());
        }
        let outputs = std::mem::take(&mut self.interface.outputs);
        let is_stored = |&(cell, _): &(usize, Slot)| matches!(self.cells[cell], Cell::Variable { stored: Some(_), .. });
        let clips = outputs.iter().filter(|(_, slot)| slot.built_in == Some(BuiltIn::ClipDistance));
        let clip_count = if clips.clone().any(is_stored) { clips.count() as u32 } else { 0 };

        self.code.builder().exact = false;
        let mut written = SmallVec::<[_; 32]>::new();
        for &(cell, slot) in &outputs {
            let Cell::Variable { variable, scalar, stored: Some(origin) } = self.cells[cell] else { continue };
            self.code.builder().origin = origin;
            let value = self.code.term(scalar, self.code.builder().get(variable));
            let widened = match scalar {
                Scalar::F16 => value.to_32_bits(),
                Scalar::I8 | Scalar::I16 if slot.signed => value.signed(),
                _ => value,
            };
            for (position, dword) in (slot.position..).zip(widened.dwords()) {
                let (output, component) = self.destination(slot.built_in, position, clip_count)?;
                written.push((output, component, dword.value, origin));
            }
        }
        written.sort_unstable_by_key(|&(output, component, ..)| (output, component));
        for (index, &(output, component, value, origin)) in written.iter().enumerate() {
            self.code.builder().origin = origin;
            let is_repeated = written.get(index + 1).is_some_and(|next| (next.0, next.1) == (output, component));
            ensure!(!is_repeated, "two outputs overlap at component {component} of {output:?}");
            self.code.effect(Op::Output { output, component }, &[value]);
        }
        Ok(())
    }

    fn destination(&self, built_in: Option<BuiltIn>, position: u32, clip_count: u32) -> Result<(Output, u8)> {
        use BuiltIn::*;
        let stage = self.shader.stage;
        let Some(built_in) = built_in else {
            let (location, limit) = (position / 4, limits::COLOUR_TARGETS);
            ensure!(stage != Stage::Compute, "a compute shader has no outputs");
            ensure!(stage == Stage::Vertex || location < limit, "there are only {limit} colour targets");
            return Ok((Output::Location(location as u8), position as u8 % 4));
        };
        let output = match (stage, built_in, position) {
            (Stage::Vertex, Position, 0..4) => Output::Position,
            (Stage::Vertex, PointSize, 0) => Output::PointSize,
            (Stage::Vertex, Layer, 0) => Output::Layer,
            (Stage::Vertex, ViewportIndex, 0) => Output::ViewportIndex,
            (Stage::Vertex, PrimitiveShadingRateKHR, 0) => Output::ShadingRate,
            (Stage::Vertex, ClipDistance | CullDistance, _) => {
                let (group, component) = distance(built_in, position, clip_count)?;
                return Ok((Output::Distances(group), component));
            }
            (Stage::Fragment, FragDepth, 0) => Output::Depth,
            (Stage::Fragment, FragStencilRefEXT, 0) => Output::Stencil,
            (Stage::Fragment, SampleMask, 0) => Output::SampleMask,
            _ => bail!("the built-in {built_in:?} is not supported as an output of a {} shader", stage.name()),
        };
        Ok((output, position as u8))
    }

    /// The point that `interpolateAtSample` or `interpolateAtOffset` names.
    pub(super) fn interpolant(&mut self, id: Id, is_sample: bool) -> Result<Interpolant<'a>> {
        self.require_stage(Stage::Fragment)?;
        Ok(Interpolant::Offset(if is_sample {
            let sample = self.integer(id)?;
            [0, 1].map(|axis| self.sample_position(sample, axis) - 0.5)
        } else {
            let offset = self.vector_of(id, Class::Float, 2)?;
            [0, 1].map(|axis| offset[axis].to_32_bits())
        }))
    }
}

/// The group of four that holds a clip or cull distance, and its component there.
pub fn distance(built_in: BuiltIn, index: u32, clip_count: u32) -> Result<(u8, u8)> {
    let index = if built_in == BuiltIn::CullDistance { clip_count + index } else { index };
    ensure!(index < limits::DISTANCES, "more than {} clip and cull distances", limits::DISTANCES);
    Ok((index as u8 / 4, index as u8 % 4))
}
