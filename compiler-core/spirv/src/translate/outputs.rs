//! Writes a stage's outputs.
//!
//! Outputs are variables, and those that were stored to are written at the end, or at each vertex that a geometry
//! shader emits. A tessellation control shader shares its outputs with the rest of its patch, so it writes at once.

use smallvec::SmallVec;
use spirv::BuiltIn;
use wavescope_ir::{Capture, Op, Output, Value};
use wavescope_source::Stage;

use super::Translator;
use super::slots::{Captured, Side, Slot, stream};
use super::variables::Cell;
use crate::binary::Instruction;
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::term::{Scalar, Term};

impl<'a> Translator<'a> {
    /// A store later in a loop can feed an earlier `OpEmitVertex`, so what the walk before stored counts from the start.
    pub(super) fn recall_stored_outputs(&mut self) {
        for &(cell, origin) in &self.interface.hindsight.stored_outputs {
            if let Cell::Variable { stored, .. } = &mut self.cells[cell] {
                *stored = Some(origin);
            }
        }
    }

    pub(super) fn finish_outputs(&mut self) -> Result<()> {
        self.capture_outputs()?;
        if self.shader.stage == Stage::Geometry {
            let stored: Vec<_> = self.stored_outputs().map(|(cell, _, origin)| (cell, origin)).collect();
            self.interface.is_outdated |=
                self.interface.stored_at_first_vertex.is_some_and(|count| count < stored.len());
            self.interface.hindsight.stored_outputs = stored;
        } else if self.regions.has_lanes() {
            self.write_outputs(None)?;
        }
        self.shader.inputs.clip_distances = self.clip_count(Side::Input).min(limits::DISTANCES) as u8;
        self.shader.outputs.clip_distances = self.clip_count(Side::Output).min(limits::DISTANCES) as u8;
        Ok(())
    }

    /// `OpEmitVertex`, `OpEndPrimitive` and their forms with a stream.
    pub(super) fn geometry_instruction(&mut self, inst: Instruction) -> Result<()> {
        use spirv::Op::{EmitStreamVertex, EmitVertex, EndStreamPrimitive};
        self.require_stage(Stage::Geometry)?;
        let has_stream = matches!(inst.op, EmitStreamVertex | EndStreamPrimitive);
        let stream = if has_stream { stream(self.constant(inst.word(0)?)?)? } else { 0 };
        if !matches!(inst.op, EmitVertex | EmitStreamVertex) {
            self.code.effect(Op::EndPrimitive { stream }, &[]);
            return Ok(());
        }
        let (origin, count) = (self.code.builder().origin, self.stored_outputs().count());
        self.charge(self.interface.outputs.len())?;
        self.interface.stored_at_first_vertex.get_or_insert(count);
        self.write_outputs(Some(stream))?;
        self.code.builder().origin = origin;
        self.code.effect(Op::EmitVertex { stream }, &[]);
        Ok(())
    }

    /// Each with its cell and the place of its last store.
    fn stored_outputs(&self) -> impl Iterator<Item = (usize, Slot, wavescope_ir::Origin)> {
        self.interface.outputs.iter().filter_map(|&(cell, slot)| match self.cells[cell] {
            Cell::Variable { stored, .. } => Some((cell, slot, stored?)),
            _ => None,
        })
    }

    fn write_outputs(&mut self, stream: Option<u8>) -> Result<()> {
        let mut stored: SmallVec<[_; 32]> = self.stored_outputs().collect();
        if stored.iter().any(|(_, slot, _)| slot.built_in == Some(BuiltIn::ClipDistance)) {
            self.use_clip_distances(Side::Output);
        }
        stored.retain(|(_, slot, _)| stream.is_none_or(|stream| stream == slot.stream));
        self.code.builder().exact = false;
        let mut written = SmallVec::<[_; 32]>::new();
        for (cell, slot, origin) in stored {
            self.code.builder().origin = origin;
            let value = self.read_cell(self.cells[cell], self.zero)?;
            for (index, dword) in (0..).zip(slot.widen(value).dwords()) {
                written.push((self.destination(slot, index, Side::Output)?, dword.value, origin));
            }
        }
        written.sort_unstable_by_key(|&(destination, ..)| destination);
        for (index, &((output, component), value, origin)) in written.iter().enumerate() {
            self.code.builder().origin = origin;
            let is_repeated = written.get(index + 1).is_some_and(|next| next.0 == (output, component));
            ensure!(!is_repeated, "two outputs overlap at component {component} of {output:?}");
            self.code.effect(Op::Output { output, component }, &[value]);
        }
        Ok(())
    }

    pub(super) fn store_patch_output(&mut self, slot: Slot, vertex: Value, value: Term) -> Result<()> {
        for (index, dword) in (0..).zip(slot.widen(value).dwords()) {
            let (output, component) = self.destination(slot, index, Side::Output)?;
            self.code.effect(Op::StoreOutput { output, component }, &[vertex, dword.value]);
        }
        Ok(())
    }

    /// Reads what the stage before wrote, or what this tessellation control shader has.
    pub(super) fn read_written(&mut self, slot: Slot, vertex: Value, side: Side) -> Result<Term<'a>> {
        let last = slot.scalar.bits().div_ceil(32) - 1;
        let places = [self.destination(slot, 0, side)?, self.destination(slot, last, side)?];
        Ok(slot.narrow(|index| {
            let (output, component) = places[index as usize];
            let op = match side {
                Side::Input => Op::StageInput { output, component },
                Side::Output => Op::LoadOutput { output, component },
            };
            self.code.emit(op, Scalar::I32, &[vertex])
        }))
    }

    /// Where one dword of a slot goes to, or where the stage before put it.
    fn destination(&mut self, slot: Slot, dword: u32, side: Side) -> Result<(Output, u8)> {
        use BuiltIn::*;
        let (stage, position) = (self.shader.stage, slot.position + dword);
        ensure!(stage != Stage::Compute, "a compute shader has no outputs");
        let has_patches = stage == Stage::TessellationControl && side == Side::Output
            || stage == Stage::TessellationEvaluation && side == Side::Input;
        let Some(built_in) = slot.built_in else {
            let (location, limit) = (position / 4, limits::COLOUR_TARGETS);
            ensure!(stage != Stage::Fragment || location < limit, "there are only {limit} colour targets");
            ensure!(has_patches || !slot.per_patch, "only what passes between tessellation shaders is per patch");
            let output = if slot.per_patch { Output::Patch } else { Output::Location };
            return Ok((output(location as u8), position as u8 % 4));
        };
        let makes_vertices = stage != Stage::Fragment;
        let may_be_last = makes_vertices && stage != Stage::TessellationControl && side == Side::Output;
        let output = match (built_in, position) {
            (Position, 0..4) if makes_vertices => Output::Position,
            (PointSize, 0) if makes_vertices => Output::PointSize,
            (ClipDistance | CullDistance, _) if makes_vertices => {
                let (group, component) = self.distance(built_in, position, side)?;
                return Ok((Output::Distances(group), component));
            }
            (TessLevelOuter, 0..4) if has_patches => Output::TessLevelOuter,
            (TessLevelInner, 0..2) if has_patches => Output::TessLevelInner,
            (Layer, 0) if may_be_last => Output::Layer,
            (ViewportIndex, 0) if may_be_last => Output::ViewportIndex,
            (PrimitiveShadingRateKHR, 0) if may_be_last => Output::ShadingRate,
            (PrimitiveId, 0) if may_be_last && stage == Stage::Geometry => Output::PrimitiveId,
            (FragDepth, 0) if !makes_vertices => Output::Depth,
            (FragStencilRefEXT, 0) if !makes_vertices => Output::Stencil,
            (SampleMask, 0) if !makes_vertices => Output::SampleMask,
            _ => {
                let what = if side == Side::Input { "an input" } else { "an output" };
                bail!("the built-in {built_in:?} is not supported as {what} of a {} shader", stage.name())
            }
        };
        Ok((output, position as u8))
    }

    /// Fills in the shader's transform feedback, if its entry point asks for it.
    fn capture_outputs(&mut self) -> Result<()> {
        let can_capture = matches!(self.shader.stage, Stage::Vertex | Stage::TessellationEvaluation | Stage::Geometry);
        if !self.modes.has_feedback || !can_capture {
            return Ok(());
        }
        let mut captured = std::mem::take(&mut self.interface.captured);
        captured.sort_by_key(|captured| (captured.buffer, captured.offset));
        captured.into_iter().try_for_each(|captured| self.capture(captured))
    }

    /// They come in order of buffer and offset.
    fn capture(&mut self, Captured { slot, buffer, offset, stride }: Captured) -> Result<()> {
        use limits::{FEEDBACK_BUFFERS, FEEDBACK_STRIDE};
        let (bytes, stream) = (slot.scalar.bits() / 8, slot.stream);
        ensure!(bytes >= 4, "transform feedback of numbers narrower than 32 bits is not supported");
        ensure!(buffer < FEEDBACK_BUFFERS, "feedback buffer {buffer} is past the limit of {FEEDBACK_BUFFERS} buffers");
        ensure!(
            stride <= FEEDBACK_STRIDE,
            "a feedback stride of {stride} is past the limit of {FEEDBACK_STRIDE} bytes"
        );
        ensure!(stride.is_multiple_of(4), "the stride of feedback buffer {buffer} is not a multiple of 4");
        ensure!(
            offset.saturating_add(bytes) <= stride,
            "offset {offset} lies outside the stride of feedback buffer {buffer}"
        );
        let feedback = &mut self.shader.feedback;
        if let Some(before) = feedback.captures.last().filter(|before| u32::from(before.buffer) == buffer) {
            ensure!(before.offset < offset, "two outputs overlap at offset {offset} of feedback buffer {buffer}");
            ensure!(before.stream == stream, "feedback buffer {buffer} takes outputs of two streams");
            ensure!(feedback.strides[buffer as usize] == stride, "feedback buffer {buffer} has two strides");
        }
        feedback.strides[buffer as usize] = stride;
        for dword in 0..bytes / 4 {
            let (output, component) = self.destination(slot, dword, Side::Output)?;
            let capture = Capture { output, component, stream, buffer: buffer as u8, offset: offset + 4 * dword };
            self.shader.feedback.captures.push(capture);
        }
        Ok(())
    }
}
