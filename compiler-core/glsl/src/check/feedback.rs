//! Vertex streams and transform feedback.
//!
//! An output inherits its stream and its buffer where it is declared. Once all sizes are known, each buffer is checked
//! and gets its stride. Only what is captured has a stride in the end.

use spirv::ExecutionMode;
use wavescope_source::Stage;

use super::{Checker, Declarator};
use crate::layout::{Extent, Rules};
use crate::limits::{FEEDBACK_BUFFERS, FEEDBACK_STRIDE};
use crate::log::{Result, Span, fail};
use crate::qualifiers::{Key, Packing, Qualifiers, Storage};
use crate::tree::VariableId;
use crate::types::Type;

/// The keys of any varying, then those of the last stage before the rasteriser, then that of a geometry shader.
pub(super) const OUTPUT_KEYS: [Key; 6] =
    [Key::Component, Key::Location, Key::XfbBuffer, Key::XfbOffset, Key::XfbStride, Key::Stream];

#[derive(Default)]
pub(super) struct Feedback {
    /// What `layout(...) out;` has set.
    default_stream: u32,
    default_buffer: u32,
    strides: [Option<u32>; FEEDBACK_BUFFERS as usize],
}

/// The bytes that one output, or one member of a block, takes in a buffer.
struct Capture {
    buffer: u32,
    offset: u32,
    extent: Extent,
    variable: VariableId,
}

impl Checker<'_> {
    /// `layout(...) out;`
    pub(super) fn default_outputs(&mut self, qualifiers: &Qualifiers, span: Span) -> Result<()> {
        self.feedback.default_stream = qualifiers.get(Key::Stream).unwrap_or(self.feedback.default_stream);
        self.feedback.default_buffer = qualifiers.get(Key::XfbBuffer).unwrap_or(self.feedback.default_buffer);
        self.with_output_defaults(*qualifiers, span).map(drop)
    }

    /// Gives an output its stream and buffer, and that buffer the stride which the output names.
    pub(super) fn with_output_defaults(&mut self, mut qualifiers: Qualifiers, span: Span) -> Result<Qualifiers> {
        if qualifiers.storage != Storage::Out {
            return Ok(qualifiers);
        }
        for (key, default) in
            [(Key::Stream, self.feedback.default_stream), (Key::XfbBuffer, self.feedback.default_buffer)]
        {
            if qualifiers.get(key).is_none() && default != 0 {
                qualifiers.set(key, default);
            }
        }
        let buffer = qualifiers.get(Key::XfbBuffer).unwrap_or(0);
        if let Some(stride) = qualifiers.take(Key::XfbStride)
            && let Some(old) = self.feedback.strides[buffer as usize].replace(stride).filter(|&old| old != stride)
        {
            fail!(self.log, span, "the `xfb_stride` of buffer {buffer} is already {old}");
        }
        Ok(qualifiers)
    }

    /// A member is in the stream and the buffer of its block.
    pub(super) fn in_block_buffer(
        &mut self,
        member: Declarator,
        mut qualifiers: Qualifiers,
        block: &Qualifiers,
    ) -> Result<Qualifiers> {
        for (key, text) in [(Key::Stream, "stream"), (Key::XfbBuffer, "xfb_buffer")] {
            let inherited = block.get(key).unwrap_or(0);
            if qualifiers.get(key).is_some_and(|own| own != inherited) {
                fail!(self.log, member.span, "a member's `{text}` must be that of its block, which is {inherited}");
            }
            if self.feedback_keys(block.storage).contains(&key) {
                qualifiers.set(key, inherited);
            }
        }
        self.with_output_defaults(qualifiers, member.span)
    }

    pub(super) fn settle_feedback(&mut self) -> Result<()> {
        if !self.program.modes.contains(&ExecutionMode::Xfb) {
            return Ok(());
        }
        let mut captures = Vec::new();
        for id in self.varyings(Storage::Out, true) {
            self.find_captures(id, &mut captures)?;
        }
        captures.sort_by_key(|capture| (capture.buffer, capture.offset));
        captures.chunk_by(|a, b| a.buffer == b.buffer).try_for_each(|captures| self.settle_buffer(captures))
    }

    fn find_captures(&mut self, variable: VariableId, captures: &mut Vec<Capture>) -> Result<()> {
        let (types, layouts) = (&mut self.program.types, &mut self.layouts);
        let output = &mut self.program.variables[variable];
        let rules = Rules { packing: Packing::Captured, row_major: false };
        let buffer = output.qualifiers.get(Key::XfbBuffer).unwrap_or(0);
        output.qualifiers.set(Key::XfbBuffer, buffer);
        let element = types.innermost(output.ty);
        let (Type::Struct(block), true) = (element, types.is_block(element)) else {
            let capture =
                |offset| Capture { buffer, offset, extent: layouts.extent(types, output.ty, rules), variable };
            captures.extend(output.qualifiers.get(Key::XfbOffset).map(capture));
            return Ok(());
        };
        // Each block of an array has a buffer of its own.
        let blocks = (types.scalar_count(output.ty) / types.scalar_count(element)) as u32;
        let mut next = output.qualifiers.take(Key::XfbOffset);
        for index in 0..types.structs[block].members.len() {
            let member = types.structs[block].members[index];
            let extent = layouts.extent(types, member.ty, rules);
            let aligned = |next: u32| if index == 0 { next } else { next.next_multiple_of(extent.alignment) };
            let Some(offset) = member.qualifiers.get(Key::XfbOffset).or(next.map(aligned)) else { continue };
            if buffer.saturating_add(blocks) > FEEDBACK_BUFFERS {
                fail!(self.log, output.span, "each block of an array takes a buffer, and there are {FEEDBACK_BUFFERS}");
            }
            types.structs[block].members[index].qualifiers.set(Key::XfbOffset, offset);
            next = next.map(|_| offset.saturating_add(extent.size).min(FEEDBACK_STRIDE + 8));
            captures.extend((buffer..buffer + blocks).map(|buffer| Capture { buffer, offset, extent, variable }));
        }
        Ok(())
    }

    /// The captures are those of one buffer, in order.
    fn settle_buffer(&mut self, captures: &[Capture]) -> Result<()> {
        let Capture { buffer, variable: first, .. } = captures[0];
        let stream = |id: VariableId| self.program.variables[id].qualifiers.get(Key::Stream).unwrap_or(0);
        let (mut end, mut alignment, mut span) = (0, 1, Span::default());
        for &Capture { offset, extent, variable, .. } in captures {
            span = self.program.variables[variable].span;
            if !offset.is_multiple_of(extent.alignment) {
                fail!(self.log, span, "`xfb_offset = {offset}` is not a multiple of {}", extent.alignment);
            } else if offset < end {
                fail!(self.log, span, "offset {offset} of feedback buffer {buffer} is already in use");
            } else if stream(variable) != stream(first) {
                fail!(self.log, span, "feedback buffer {buffer} already takes stream {}", stream(first));
            }
            (end, alignment) = (offset.saturating_add(extent.size), alignment.max(extent.alignment));
        }
        if end > FEEDBACK_STRIDE {
            fail!(self.log, span, "a vertex takes at most {FEEDBACK_STRIDE} bytes of a feedback buffer");
        }
        let stride = self.feedback.strides[buffer as usize].unwrap_or(end.next_multiple_of(alignment));
        if stride < end || !stride.is_multiple_of(alignment) {
            fail!(
                self.log,
                span,
                "the `xfb_stride` of buffer {buffer} must be a multiple of {alignment}, and at least {end}"
            );
        }
        for capture in captures {
            let output = &mut self.program.variables[capture.variable];
            // SPIR-V has one stride for all the buffers of an array of blocks.
            if output.qualifiers.get(Key::XfbStride).is_some_and(|other| other != stride) {
                fail!(self.log, output.span, "the buffers of an array of blocks must have the same stride");
            }
            output.qualifiers.set(Key::XfbStride, stride);
        }
        Ok(())
    }

    /// Those of streams and feedback that an input or output may have.
    pub(super) fn feedback_keys(&self, storage: Storage) -> &'static [Key] {
        match (self.stage, storage) {
            (Stage::Geometry, Storage::Out) => &OUTPUT_KEYS[2..],
            (Stage::Vertex | Stage::TessellationEvaluation, Storage::Out) => &OUTPUT_KEYS[2..5],
            _ => &[],
        }
    }
}
