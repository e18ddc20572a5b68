//! Finds the push constants and each descriptor: through the pipeline's resource mapping, or else in the tables that
//! we lay out.

use wavescope_source::{
    Binding, DescriptorKind, DescriptorRange, RangeKind, ResourceMapping, RootContent, RootNode, Stage,
};

/// What holds an array of descriptors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// The table of this set, as we lay it out.
    Set(u32),
    /// The table to which this dword of the root table points.
    Table(u32),
    Root,
    /// The samplers of this entry of `ResourceMapping::immutable_samplers`. The offset is that of a copy in the
    /// program's constant data, if any index is not constant.
    Immutable(usize),
}

/// What each element of the array is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Descriptor,
    /// Only a buffer's address.
    Address,
    /// The buffer itself.
    Content,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub home: Home,
    pub element: Element,
    /// These three count bytes.
    pub offset: u32,
    pub stride: u32,
    pub size: u32,
}

impl Place {
    /// `binding` has its offset in the set's table. `is_sampler` picks that half of a combined one.
    pub fn in_set(binding: &Binding, is_sampler: bool) -> Self {
        let is_second = is_sampler && binding.kind == DescriptorKind::CombinedImageSampler;
        let offset = binding.byte_offset + if is_second { DescriptorKind::Image.bytes() } else { 0 };
        let (stride, size) = (binding.kind.bytes(), wanted_kind(binding, is_sampler).bytes());
        Place { home: Home::Set(binding.set), element: Element::Descriptor, offset, stride, size }
    }

    pub fn mapped(
        mapping: &ResourceMapping,
        stage: Stage,
        binding: &Binding,
        is_sampler: bool,
    ) -> Result<Self, String> {
        let (wanted, &Binding { set, binding: number, .. }) = (wanted_kind(binding, is_sampler), binding);
        let size = wanted.bytes();
        let mut immutables = mapping.immutable_samplers.iter();
        if let Some(index) = immutables.position(|it| is_sampler && (it.set, it.binding) == (set, number)) {
            return Ok(Place {
                home: Home::Immutable(index),
                element: Element::Descriptor,
                offset: 0,
                stride: size,
                size,
            });
        }
        let ranges = || mapping.ranges(stage, set, number);
        // An FMASK's descriptor is that of an image too, for a shader that reads the mask itself.
        let fmask = || ranges().find(|(_, range)| range.kind == RangeKind::Fmask && wanted == DescriptorKind::Image);
        let Some((node, range)) = ranges().find(|(_, range)| holds(range.kind, wanted)).or_else(fmask) else {
            let name = format!("set {set}, binding {number}");
            return Err(match ranges().next() {
                Some((_, range)) => format!(
                    "{name} needs a descriptor of kind {wanted:?}, but the resource mapping has {:?}",
                    range.kind
                ),
                None => format!("the resource mapping has no {name} for the {} shader", stage.name()),
            });
        };
        let home = if matches!(node.content, RootContent::Table(_)) { Home::Table(node.offset) } else { Home::Root };
        let (element, size) = match range.kind {
            RangeKind::CompactBuffer => (Element::Address, 8),
            RangeKind::InlineBuffer => (Element::Content, range.size.wrapping_mul(4)),
            _ => (Element::Descriptor, size),
        };
        let is_second = is_sampler && range.kind == RangeKind::CombinedImageSampler;
        let offset =
            range.offset.wrapping_mul(4).wrapping_add(if is_second { DescriptorKind::Image.bytes() } else { 0 });
        Ok(Place { home, element, offset, stride: range.stride_bytes(), size })
    }

    /// The FMASK descriptors that the mapping has in the same table as these images.
    pub fn of_fmask(self, mapping: &ResourceMapping, stage: Stage) -> Option<Self> {
        let is_home = |node: &&RootNode| self.home == Home::Table(node.offset) && node.stages.contains(&stage);
        let ranges = mapping.nodes.iter().find(is_home)?.ranges();
        let images = ranges.iter().find(|it| it.offset.wrapping_mul(4) == self.offset)?;
        let is_theirs =
            |it: &&DescriptorRange| (it.kind, it.set, it.binding) == (RangeKind::Fmask, images.set, images.binding);
        ranges.iter().find(is_theirs).map(|it| Place {
            offset: it.offset.wrapping_mul(4),
            stride: it.stride_bytes(),
            ..self
        })
    }

    /// The dwords of the root table that hold the element with this index, if it can be read from user SGPRs.
    pub fn root_dwords(&self, index: Option<u64>) -> Option<impl Iterator<Item = u32> + Clone + use<>> {
        let first = self.offset.wrapping_add((index? as u32).wrapping_mul(self.stride)) / 4;
        (self.home == Home::Root && self.element != Element::Content).then(|| first..first + self.size / 4)
    }
}

/// Where a stage's push constants start.
#[derive(Clone, Copy)]
pub struct PushConstants {
    /// The dword of the root table that points to their table, unless they are in the root table itself.
    pub pointer: Option<u32>,
    /// In bytes.
    pub offset: u32,
}

impl PushConstants {
    pub fn find(mapping: &ResourceMapping, stage: Stage) -> Option<Self> {
        let mut visible = mapping.nodes.iter().filter(|node| node.stages.contains(&stage));
        let found = visible.find_map(|node| match node.content {
            RootContent::PushConstants => Some((None, node.offset)),
            _ => Some((Some(node.offset), node.indirect_push_constants()?.offset)),
        });
        let (pointer, dwords) = found.or(mapping.nodes.is_empty().then_some((None, 0)))?;
        Some(PushConstants { pointer, offset: dwords.wrapping_mul(4) })
    }
}

fn wanted_kind(binding: &Binding, is_sampler: bool) -> DescriptorKind {
    match binding.kind {
        _ if is_sampler => DescriptorKind::Sampler,
        DescriptorKind::CombinedImageSampler => DescriptorKind::Image,
        kind => kind,
    }
}

fn holds(range: RangeKind, wanted: DescriptorKind) -> bool {
    use DescriptorKind as Wanted;
    match range {
        RangeKind::Buffer | RangeKind::CompactBuffer | RangeKind::InlineBuffer => {
            matches!(wanted, Wanted::UniformBuffer | Wanted::StorageBuffer)
        }
        RangeKind::TexelBuffer => wanted == Wanted::TexelBuffer,
        RangeKind::Image => wanted == Wanted::Image,
        RangeKind::Sampler => wanted == Wanted::Sampler,
        RangeKind::CombinedImageSampler => matches!(wanted, Wanted::Image | Wanted::Sampler),
        RangeKind::Fmask => false,
        RangeKind::Mutable => true,
    }
}
