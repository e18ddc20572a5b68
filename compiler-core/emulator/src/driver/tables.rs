//! Lays out emulated memory: the code, the caller's resources, and the tables and user data that lead to them.

use std::collections::{BTreeMap, BTreeSet};

use wavescope_isa::launch::{Binding, DescriptorKind, UserData, global_table, sample_positions};
use wavescope_isa::program::Program;
use wavescope_isa::{Generation, Opcode};

use super::pipeline::{COUNTERS_ADDRESS, feedback_descriptors, ring_descriptors};
use super::{Abi, Draw, Image, Resource, Resources, VertexBuffer};
use crate::descriptor::{BufferDescriptor, ImageDescriptor};
use crate::error::{Fault, Outcome};
use crate::format::{Channels, Format, Numeric};
use crate::memory::{Kind, Memory};
use crate::wave::Word;

/// These fit the 40-bit addresses of gfx7.
const RESOURCES_ADDRESS: u64 = 0x10_0000_0000;
pub const SCRATCH_ADDRESS: u64 = 0xc0_0000_0000;
/// Out of reach of 32-bit pointers, as the arguments of an indirect dispatch may be.
const WORKGROUP_COUNTS_ADDRESS: u64 = 0x0f_0000_0004;
/// The addresses that the caller may choose.
const CALLER_ADDRESSES: std::ops::Range<u64> = 1 << 40..1 << 47;
/// Unmapped space around each region, so that overruns fault.
const GAP: u64 = 1 << 20;

/// The state of a dispatch or draw that user data can hold.
#[derive(Default)]
pub struct Constants<'a> {
    pub groups: [u32; 3],
    pub draw: Option<&'a Draw>,
    pub view_index: u32,
    /// The sizes of the transform feedback buffers.
    pub feedback_bytes: [u32; 4],
}

pub struct Tables {
    /// Without the caller's resources: see [`lend`].
    pub memory: Memory,
    pub code_address: u64,
    pub user_data: Vec<Word>,
}

/// Each resource that has memory, by set, binding and array element, with its address.
fn placements(resources: &Resources) -> BTreeMap<(u32, u32, usize), u64> {
    let mut next = RESOURCES_ADDRESS;
    let mut placed = BTreeMap::new();
    for (&(set, binding), elements) in &resources.bindings {
        for (index, bytes) in elements.iter().enumerate().filter_map(|(index, element)| Some((index, element.bytes()?)))
        {
            placed.insert((set, binding, index), next);
            next = (next + bytes.len() as u64 + GAP).next_multiple_of(GAP);
        }
    }
    placed
}

/// Moves the resources' bytes into emulated memory.
pub fn lend(resources: &mut Resources, memory: &mut Memory) {
    for_each_block(resources, |address, bytes| memory.map(address, Kind::Resource, std::mem::take(bytes)));
}

/// The inverse of [`lend`].
pub fn take_back(resources: &mut Resources, memory: &mut Memory) {
    let mut blocks = memory.take_all(Kind::Resource).into_iter();
    for_each_block(resources, |_, bytes| *bytes = blocks.next().unwrap_or_default());
}

/// Visits the resources' memory in the order of its addresses.
fn for_each_block(resources: &mut Resources, mut visit: impl FnMut(u64, &mut Vec<u8>)) {
    let addresses = placements(resources).into_values();
    let bound = resources.bindings.values_mut().flatten().filter_map(Resource::bytes_mut);
    let addressed = resources.addressed.iter_mut().map(|(&address, bytes)| (address, bytes));
    addresses.zip(bound).chain(addressed).for_each(|(address, bytes)| visit(address, bytes));
}

impl Tables {
    pub fn new(program: &Program, resources: &Resources, constants: &Constants, abi: Abi) -> Outcome<Self> {
        let generation = program.target.generation;
        if let Some(address) = resources.addressed.keys().find(|address| !CALLER_ADDRESSES.contains(address)) {
            return Fault::Launch.stop(format_args!("memory cannot be placed at {address:#x}"));
        }
        // RADV's code has the upper half of its pointers built in.
        let window = match abi {
            _ if generation >= Generation::Gfx9 => 0x8000 << 32,
            Abi::Pal => 0xf0 << 32,
            Abi::Radv => 0,
        };
        let placements = placements(resources);
        let mut builder = Builder {
            program,
            resources,
            constants,
            placements,
            memory: Memory::default(),
            root: Vec::new(),
            next: window + GAP,
        };
        let code_address = builder.place(&program.words);
        if program.layout.user_data.iter().any(|entry| matches!(entry, UserData::Root(_) | UserData::SpillTable)) {
            builder.root = builder.root_table()?;
        }
        let mut user_data =
            program.layout.user_data.iter().map(|&entry| builder.user_data(entry)).collect::<Outcome<Vec<Word>>>()?;
        if abi == Abi::Radv {
            let scratch = BufferDescriptor::scratch(generation, SCRATCH_ADDRESS, program.wave_size).encode();
            user_data.iter_mut().zip(&scratch[..2]).for_each(|(word, &bits)| *word = bits.into());
        }
        Ok(Tables { memory: builder.memory, code_address, user_data })
    }
}

pub(super) struct Builder<'a> {
    pub program: &'a Program,
    pub resources: &'a Resources,
    constants: &'a Constants<'a>,
    placements: BTreeMap<(u32, u32, usize), u64>,
    memory: Memory,
    root: Vec<u32>,
    /// Within the 4 GiB that 32-bit pointers reach.
    next: u64,
}

impl Builder<'_> {
    pub fn place(&mut self, words: &[u32]) -> u64 {
        self.place_bytes(words.iter().flat_map(|word| word.to_le_bytes()).collect())
    }

    fn place_bytes(&mut self, bytes: Vec<u8>) -> u64 {
        let address = self.next;
        self.next = (address + bytes.len() as u64 + GAP).next_multiple_of(GAP);
        self.memory.map(address, Kind::ReadOnly, bytes);
        address
    }

    fn user_data(&mut self, entry: UserData) -> Outcome<Word> {
        let draw = self.constants.draw;
        let value = match entry {
            UserData::GlobalTable => Some(self.global_table() as u32),
            UserData::DescriptorSet(set) => Some(self.descriptor_set(set)? as u32),
            UserData::DescriptorSetTable => Some(self.table_of_sets()? as u32),
            UserData::Root(index) => self.root.get(index as usize).copied(),
            UserData::SpillTable => Some(self.place(&self.root.clone()) as u32),
            UserData::VertexBufferTable => {
                draw.map(|draw| self.vertex_buffers(draw)).transpose()?.map(|address| address as u32)
            }
            UserData::BaseVertex => draw.map(|draw| draw.first_vertex),
            UserData::BaseInstance => draw.map(|draw| draw.first_instance),
            UserData::DrawIndex => draw.map(|draw| draw.draw_index),
            UserData::ViewIndex => Some(self.constants.view_index),
            UserData::WorkgroupCountsLow => Some(self.workgroup_counts() as u32),
            UserData::WorkgroupCountsHigh => Some((WORKGROUP_COUNTS_ADDRESS >> 32) as u32),
            UserData::StreamOutTable => Some(self.feedback_table() as u32),
            UserData::StreamOutControl => Some(COUNTERS_ADDRESS as u32),
            // One sample, of the first pattern.
            UserData::SampleInfo => Some(1),
            UserData::Padding => None,
        };
        Ok(value.into())
    }

    fn workgroup_counts(&mut self) -> u64 {
        let bytes = self.constants.groups.map(u32::to_le_bytes).concat();
        self.memory.map(WORKGROUP_COUNTS_ADDRESS, Kind::ReadOnly, bytes);
        WORKGROUP_COUNTS_ADDRESS
    }

    fn feedback_table(&mut self) -> u64 {
        self.place(feedback_descriptors(self.program, self.constants.feedback_bytes).as_flattened())
    }

    fn global_table(&mut self) -> u64 {
        let scratch =
            BufferDescriptor::scratch(self.program.target.generation, SCRATCH_ADDRESS, self.program.wave_size).encode();
        let mut table = Vec::new();
        put(&mut table, global_table::GRAPHICS_SCRATCH, &scratch);
        put(&mut table, global_table::COMPUTE_SCRATCH, &scratch);
        ring_descriptors(self.program).for_each(|(offset, ring)| put(&mut table, offset, &ring.encode()));
        // In the five patterns of up to 16 samples, every sample lies at the centre.
        let centres = [0; 5 * (sample_positions::PER_PATTERN * sample_positions::BYTES / 4) as usize];
        let bytes = size_of_val(&centres) as u32;
        let positions = BufferDescriptor::raw(self.program.target.generation, self.place(&centres), bytes);
        put(&mut table, global_table::SAMPLE_POSITIONS, &positions.encode());
        self.place(&table)
    }

    fn table_of_sets(&mut self) -> Outcome<u64> {
        let sets: BTreeSet<u32> = self.program.layout.bindings.iter().map(|binding| binding.set).collect();
        let mut table = Vec::new();
        for set in sets {
            put(&mut table, 4 * set, &[self.descriptor_set(set)? as u32]);
        }
        Ok(self.place(&table))
    }

    /// Array elements that are not bound get descriptors of zeros.
    fn descriptor_set(&mut self, set: u32) -> Outcome<u64> {
        let mut table = Vec::new();
        for binding in self.program.layout.bindings.iter().filter(|binding| binding.set == set) {
            let offset = |index: u32| binding.byte_offset + index * binding.kind.bytes();
            put(&mut table, offset(binding.count), &[]);
            for (index, element) in (0..binding.count).zip(self.elements(binding)?) {
                put(&mut table, offset(index), &self.named_descriptor(binding, index as usize, element)?);
            }
        }
        Ok(self.place(&table))
    }

    pub fn elements(&self, &Binding { set, binding, .. }: &Binding) -> Outcome<&[Resource]> {
        match self.resources.bindings.get(&(set, binding)) {
            Some(elements) => Ok(elements),
            None => Fault::Launch.stop(format_args!("nothing is bound to set {set}, binding {binding}")),
        }
    }

    /// Its errors name the binding.
    pub fn named_descriptor(&self, binding: &Binding, index: usize, resource: &Resource) -> Outcome<Vec<u32>> {
        let named =
            |error| Fault::Launch.error(format_args!("set {}, binding {}: {error}", binding.set, binding.binding));
        self.descriptor(binding, index, resource).map_err(named)
    }

    fn descriptor(&self, binding: &Binding, index: usize, resource: &Resource) -> Outcome<Vec<u32>> {
        let generation = self.program.target.generation;
        let address = self.placements.get(&(binding.set, binding.binding, index)).copied().unwrap_or(0);
        let length = |bytes: &[u8]| {
            u32::try_from(bytes.len()).map_err(|_| Fault::Launch.error("a buffer must be smaller than 4 GiB"))
        };
        let image_words = |image: &Image| {
            let descriptor = ImageDescriptor::new(image, address, generation)?;
            if Opcode::image_load.exists_on(self.program.target) {
                return descriptor.encode(generation);
            }
            // With no image instructions, an image is a texel buffer followed by its extent.
            let [a, b, c, d] =
                BufferDescriptor::formatted(generation, address, length(&image.bytes)?, image.format)?.encode();
            let [width, height, depth] = descriptor.extent;
            Ok([a, b, c, d, width, height, depth, 0])
        };
        Ok(match (binding.kind, resource) {
            (DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer, Resource::Buffer(bytes)) => {
                BufferDescriptor::raw(generation, address, length(bytes)?).encode().into()
            }
            (DescriptorKind::TexelBuffer, Resource::TexelBuffer(format, bytes)) => {
                BufferDescriptor::formatted(generation, address, length(bytes)?, *format)?.encode().into()
            }
            (DescriptorKind::Image, Resource::Image(image) | Resource::Combined(image, _)) => {
                image_words(image)?.into()
            }
            (DescriptorKind::Sampler, Resource::Sampler(sampler) | Resource::Combined(_, sampler)) => {
                sampler.encode(generation).into()
            }
            (DescriptorKind::CombinedImageSampler, Resource::Combined(image, sampler)) => {
                [&image_words(image)?[..], &sampler.encode(generation)].concat()
            }
            (kind, _) => return Fault::Launch.stop(format_args!("the shader needs a resource of kind {kind:?}")),
        })
    }

    fn vertex_buffers(&mut self, draw: &Draw) -> Outcome<u64> {
        let format = Format::new(Channels::Rgba32, Numeric::Uint);
        let mut table = Vec::new();
        for (&location, values) in &draw.attributes {
            let (address, bytes) = (self.place(values.as_flattened()), 16 * values.len() as u32);
            put(
                &mut table,
                16 * location,
                &BufferDescriptor::formatted(self.program.target.generation, address, bytes, format)?.encode(),
            );
        }
        for (&binding, VertexBuffer { stride, bytes }) in &draw.buffers {
            let address = self.place_bytes(bytes.clone());
            let descriptor =
                BufferDescriptor::vertex(self.program.target.generation, address, bytes.len() as u32, *stride);
            put(&mut table, 16 * binding, &descriptor.encode());
        }
        Ok(self.place(&table))
    }
}

/// Writes words into a table, which grows with zeros to hold them.
pub fn put(table: &mut Vec<u32>, byte_offset: u32, words: &[u32]) {
    let start = byte_offset as usize / 4;
    table.resize(table.len().max(start + words.len()), 0);
    table[start..][..words.len()].copy_from_slice(words);
}
