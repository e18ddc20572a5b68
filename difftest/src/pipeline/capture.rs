//! Has lavapipe capture the vertices that reach its rasteriser, by giving the last shader other feedback decorations.

use spirv::{Capability, Decoration, ExecutionMode, Op};

use crate::job::Sink;
use crate::reflect::{Export, instructions};

/// Where each output lies in a captured vertex.
pub struct Record<'a> {
    /// With their byte offsets.
    exports: Vec<(&'a Export, u32)>,
    pub stride: u32,
}

impl<'a> Record<'a> {
    /// Holds the outputs that have a part in the sinks.
    pub fn new(exports: &'a [Export], sinks: &[Sink]) -> Self {
        let mut record = Record { exports: Vec::new(), stride: 0 };
        for export in exports.iter().filter(|export| export.is_rasterised()) {
            if export.words.iter().any(|(sink, _)| sinks.contains(sink)) {
                record.exports.push((export, record.stride));
                record.stride += (4 * export.words.len() as u32).next_multiple_of(8);
            }
        }
        record
    }

    /// The module, capturing this record to buffer 0 and nothing else.
    pub fn decorate(&self, module: &[u32]) -> Vec<u32> {
        let is_feedback =
            |decoration: u32| [Decoration::XfbBuffer, Decoration::XfbStride].iter().any(|&it| it as u32 == decoration);
        let is_output =
            |id: u32| self.exports.iter().any(|(export, _)| export.member.is_some_and(|(block, _)| block == id));
        let (mut words, mut is_decorated) = (module[..5].to_vec(), false);
        emit(&mut words, Op::Capability, &[Capability::TransformFeedback as u32]);
        let (mut entry_point, list) = (None, instructions(module));
        let captured_blocks: Vec<u32> = (list.iter().filter(|(op, _)| *op == Op::MemberDecorate))
            .filter_map(|(_, range)| {
                Some(&module[range.clone()]).filter(|operands| operands[2] == Decoration::BuiltIn as u32)
            })
            .map(|operands| operands[0])
            .collect();
        for (op, range) in list {
            match (op, &module[range]) {
                (Op::Decorate, &[_, decoration, ..])
                    if is_feedback(decoration) || decoration == Decoration::Offset as u32 => {}
                (Op::MemberDecorate, &[id, _, decoration, ..])
                    if is_feedback(decoration)
                        || decoration == Decoration::Offset as u32
                            && (is_output(id) || captured_blocks.contains(&id)) => {}
                (op, operands) => {
                    if op != Op::EntryPoint
                        && let Some(function) = entry_point.take()
                    {
                        emit(&mut words, Op::ExecutionMode, &[function, ExecutionMode::Xfb as u32]);
                    }
                    if op.is_type() && !std::mem::replace(&mut is_decorated, true) {
                        self.add_decorations(&mut words);
                    }
                    entry_point = (op == Op::EntryPoint).then(|| operands[1]);
                    emit(&mut words, op, operands);
                }
            }
        }
        words
    }

    fn add_decorations(&self, words: &mut Vec<u32>) {
        for &(export, offset) in &self.exports {
            emit(words, Op::Decorate, &[export.variable, Decoration::XfbBuffer as u32, 0]);
            emit(words, Op::Decorate, &[export.variable, Decoration::XfbStride as u32, self.stride]);
            match export.member {
                Some((block, index)) => {
                    emit(words, Op::MemberDecorate, &[block, index, Decoration::Offset as u32, offset])
                }
                None => emit(words, Op::Decorate, &[export.variable, Decoration::Offset as u32, offset]),
            }
        }
    }

    /// A sink's four words for each of the captured vertices.
    pub fn read(&self, captured: &[u32], sink: Sink) -> Vec<Option<u32>> {
        let mut places = [None; 4];
        for &(export, offset) in &self.exports {
            let words = (offset as usize / 4..).zip(&export.words).filter(|(_, word)| word.0 == sink);
            words.for_each(|(place, &(_, channel))| places[channel] = Some(place));
        }
        let vertices = captured.chunks_exact(self.stride.max(4) as usize / 4);
        vertices.flat_map(|vertex| places.map(|place| place.map(|place| vertex[place]))).collect()
    }
}

fn emit(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push(op as u32 | (operands.len() as u32 + 1) << 16);
    words.extend(operands);
}
