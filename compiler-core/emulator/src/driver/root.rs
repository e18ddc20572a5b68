//! The root table of a pipeline that has a resource mapping, and the tables to which it points.

use wavescope_isa::launch::{Binding, DescriptorKind, DescriptorRange, RangeKind, RootContent};

use super::tables::{Builder, put};
use crate::error::{Fault, Outcome};
use crate::memory::little_endian;

/// A mapping may describe tables of a gigabyte, which would not help a test.
const MAX_TABLE_DWORDS: u64 = 1 << 22;

impl Builder<'_> {
    /// Without a mapping, the push constants are all that it holds.
    pub(super) fn root_table(&mut self) -> Outcome<Vec<u32>> {
        let layout = &self.program.layout;
        let push_constants = dwords(&self.resources.push_constants);
        if layout.resources.nodes.is_empty() && push_constants.is_empty() {
            return Fault::Launch.stop("the shader reads push constants, but none are given");
        } else if layout.resources.nodes.is_empty() {
            return Ok(push_constants);
        }
        let mut root = Vec::new();
        for node in layout.resources.nodes.iter().filter(|it| it.stages.iter().any(|it| layout.stages.contains(it))) {
            reserve(&mut root, node.offset, node.size)?;
            match &node.content {
                RootContent::Table(ranges) => {
                    let mut table = Vec::new();
                    ranges.iter().try_for_each(|range| self.fill_range(&mut table, range))?;
                    if let Some(range) = node.indirect_push_constants() {
                        put(
                            &mut table,
                            4 * range.offset,
                            &push_constants[..push_constants.len().min(range.size as usize)],
                        );
                    }
                    put(&mut root, 4 * node.offset, &[self.place(&table) as u32]);
                }
                RootContent::Descriptors(range) => self.fill_range(&mut root, range)?,
                RootContent::PushConstants => {
                    put(&mut root, 4 * node.offset, &push_constants[..push_constants.len().min(node.size as usize)]);
                }
                RootContent::VertexBufferTable | RootContent::StreamOutTable => {}
            }
        }
        Ok(root)
    }

    /// What the shader does not declare stays zero, and so does an immutable sampler.
    fn fill_range(&self, table: &mut Vec<u32>, range: &DescriptorRange) -> Outcome {
        reserve(table, range.offset, range.size)?;
        let (layout, key) = (&self.program.layout, (range.set, range.binding));
        let Some(binding) = layout.bindings.iter().find(|it| (it.set, it.binding) == key) else { return Ok(()) };
        let is_immutable = layout.resources.immutable_samplers.iter().any(|it| (it.set, it.binding) == key);
        let kind = match range.kind {
            RangeKind::Fmask => return Ok(()),
            RangeKind::Sampler if is_immutable => return Ok(()),
            RangeKind::Sampler => DescriptorKind::Sampler,
            RangeKind::Image => DescriptorKind::Image,
            RangeKind::CombinedImageSampler if is_immutable => DescriptorKind::Image,
            RangeKind::CombinedImageSampler if binding.kind == DescriptorKind::Sampler => {
                DescriptorKind::CombinedImageSampler
            }
            _ => binding.kind,
        };
        let (binding, room) = (Binding { kind, ..binding.clone() }, 4 * range.size);
        let offsets = (0..room).step_by(range.stride_bytes().max(4) as usize);
        for (index, (offset, element)) in offsets.zip(self.elements(&binding)?).enumerate() {
            let mut words = self.named_descriptor(&binding, index, element)?;
            match range.kind {
                RangeKind::CompactBuffer => words.truncate(2),
                RangeKind::InlineBuffer => words = dwords(element.bytes().unwrap_or_default()),
                _ => {}
            }
            words.truncate((room - offset) as usize / 4);
            put(table, 4 * range.offset + offset, &words);
        }
        Ok(())
    }
}

fn dwords(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks(4).map(little_endian).collect()
}

fn reserve(table: &mut Vec<u32>, offset: u32, size: u32) -> Outcome {
    if u64::from(offset) + u64::from(size) > MAX_TABLE_DWORDS {
        return Fault::Launch.stop(format_args!("the emulator builds no table of more than {MAX_TABLE_DWORDS} dwords"));
    }
    put(table, 4 * (offset + size), &[]);
    Ok(())
}
