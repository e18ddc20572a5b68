//! What the walk knows of a stage's inputs and outputs, and how an input is read: where it is used.

use spirv::BuiltIn;
use wavescope_ir::{Op, Origin, SamplePoint, Value};
use wavescope_source::{Stage, Varying};

use super::Translator;
use super::objects::Class;
use super::slots::{Captured, Side, Slot};
use super::variables::Cell;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::term::{Scalar, Term};

#[derive(Default)]
pub struct Interface {
    /// How many bytes at the start of shared memory begin as zeros.
    pub zeroed_bytes: u32,
    /// By `Side`.
    pub distances: [Distances; 2],
    /// Each with the index of its cell.
    pub outputs: Vec<(usize, Slot)>,
    /// How many of them had been stored to when a geometry shader first emitted a vertex.
    pub stored_at_first_vertex: Option<usize>,
    pub captured: Vec<Captured>,
    pub hindsight: Hindsight,
    /// Code was made without something that `hindsight` has since learnt, so the walk must be made again.
    pub is_outdated: bool,
}

/// What one walk tells the next.
#[derive(Default)]
pub struct Hindsight {
    /// By `Side`. Clip distances that are only declared take no room before the cull distances.
    pub uses_clips: [bool; 2],
    /// The cells of a geometry shader's outputs, each with the place of a store.
    pub stored_outputs: Vec<(usize, Origin)>,
}

#[derive(Default)]
pub struct Distances {
    pub declared_clips: u32,
    has_placed_culls: bool,
}

#[derive(Clone, Copy)]
pub struct Sampling {
    /// The vertex whose value is taken as it is.
    pub vertex: Option<u8>,
    pub perspective: bool,
    pub at: SamplePoint,
}

impl Sampling {
    pub const SMOOTH: Sampling = Sampling { vertex: None, perspective: true, at: SamplePoint::Centre };
    pub const FLAT: Sampling = Sampling { vertex: Some(0), ..Sampling::SMOOTH };
}

impl Default for Sampling {
    fn default() -> Self {
        Sampling::SMOOTH
    }
}

/// Where an `interpolateAt` function reads an input.
#[derive(Clone, Copy)]
pub enum Interpolant<'a> {
    Centroid,
    /// From the pixel's centre.
    Offset([Term<'a>; 2]),
    Vertex(u8),
}

/// Narrow values travel as 32 bits.
impl Slot {
    pub fn widen(self, value: Term) -> Term {
        match self.scalar {
            Scalar::F16 => value.to_32_bits(),
            Scalar::I8 | Scalar::I16 if self.signed => value.signed(),
            _ => value,
        }
    }

    pub fn narrow<'a>(self, dword: impl Fn(u32) -> Term<'a>) -> Term<'a> {
        match self.scalar {
            Scalar::F16 => dword(0).retyped(Scalar::F32).to_float(self.scalar),
            Scalar::I8 | Scalar::I16 => dword(0).resize(self.scalar),
            _ => Term::from_dwords(self.scalar, dword),
        }
    }
}

impl<'a> Translator<'a> {
    /// `vertex` matters where the stage sees several.
    pub(super) fn read_input(&mut self, slot: Slot, vertex: Value, at: Option<Interpolant<'a>>) -> Result<Term<'a>> {
        use BuiltIn::*;
        let Slot { scalar, position, sampling, .. } = slot;
        match (self.shader.stage, slot.built_in) {
            (
                Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry,
                None | Some(Position | PointSize | ClipDistance | CullDistance | TessLevelOuter | TessLevelInner),
            ) => self.read_written(slot, vertex, Side::Input),
            (Stage::Fragment, Some(built_in @ (ClipDistance | CullDistance))) if scalar == Scalar::F32 => {
                let (group, component) = self.distance(built_in, position, Side::Input)?;
                Ok(self.varying(Varying::Distances(group), component, sampling, at))
            }
            (_, Some(built_in)) => {
                let value = self.qualified_built_in(built_in, position, sampling, at)?;
                match (value.scalar, scalar) {
                    (found, wanted) if found == wanted => Ok(value),
                    (Scalar::I32, wanted) if wanted.is_integer() => Ok(value.resize(wanted)),
                    _ => bail!("the built-in {built_in:?} has the wrong type"),
                }
            }
            (Stage::Compute, None) => bail!("a compute shader has no inputs other than built-ins"),
            (Stage::Vertex, None) => Ok(slot.narrow(|index| {
                let (location, component) = (((position + index) / 4) as u8, (position + index) as u8 % 4);
                self.code.emit(Op::Attribute { location, component }, Scalar::I32, &[])
            })),
            (Stage::Fragment, None) => {
                let sampling = match scalar {
                    Scalar::F16 | Scalar::F32 => sampling,
                    _ => Sampling { vertex: sampling.vertex.or(Some(0)), ..sampling },
                };
                Ok(slot.narrow(|index| {
                    let (location, component) = ((position + index) / 4, (position + index) as u8 % 4);
                    self.varying(Varying::Location(location), component, sampling, at).retyped(Scalar::I32)
                }))
            }
        }
    }

    /// The group of four that holds a clip or cull distance, and its component there.
    pub(super) fn distance(&mut self, built_in: BuiltIn, mut index: u32, side: Side) -> Result<(u8, u8)> {
        if built_in == BuiltIn::CullDistance {
            self.interface.distances[side as usize].has_placed_culls = true;
            index += self.clip_count(side);
        } else {
            self.use_clip_distances(side);
        }
        ensure!(index < limits::DISTANCES, "more than {} clip and cull distances", limits::DISTANCES);
        Ok((index as u8 / 4, index as u8 % 4))
    }

    pub(super) fn use_clip_distances(&mut self, side: Side) {
        let is_news = !std::mem::replace(&mut self.interface.hindsight.uses_clips[side as usize], true);
        self.interface.is_outdated |= is_news && self.interface.distances[side as usize].has_placed_culls;
    }

    /// A fragment shader may be compiled without the stage before it, so there what is declared counts.
    pub(super) fn clip_count(&self, side: Side) -> u32 {
        let counts = self.interface.hindsight.uses_clips[side as usize] || self.shader.stage == Stage::Fragment;
        if counts { self.interface.distances[side as usize].declared_clips } else { 0 }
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
            _ if self.options.pipeline.has_one_sample => SamplePoint::Centre,
            None if self.options.pipeline.shades_each_sample => SamplePoint::Sample,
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
        self.load_cells(pointer, |translator, cell, vertex| match cell {
            Cell::Input(slot) => translator.read_input(slot, vertex, Some(at)),
            _ => bail!("only an input can be interpolated"),
        })?;
        self.define_value(inst, value)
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
