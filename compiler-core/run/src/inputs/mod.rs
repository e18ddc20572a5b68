//! Makes a shader's buffers, images and stage inputs from the settings, or else from defaults.

mod defaults;
mod form;
mod pattern;
mod texture;

use defaults::{POINTED_MEMORY, Role};
pub use form::{Entry, Form, Group, Source};
pub use pattern::{PATTERNS, in_a_square};
use pattern::{Pattern, Places};
pub use texture::TEXTURES;
use texture::Texture;
use wavescope_emulator::{Compare, Filter, Resource, Resources, Sampler};
use wavescope_isa::launch::{Binding, DescriptorKind};

use crate::plan::Dimensions;
use crate::reflect::{Block, Descriptor, Field, ImageType, Kind, Scalar};
use crate::{Picture, Settings, Shader, Slot, Upload};

/// For all that a run generates. Files do not count.
const MOST_BYTES: u64 = 256 << 20;
/// The elements of a descriptor array after these stay unbound.
const MOST_DESCRIPTORS: u32 = 1024;
const POINTED_BYTES: usize = 1 << 20;

type Result<T> = std::result::Result<T, String>;

pub struct Inputs<'a> {
    shader: &'a Shader,
    settings: &'a Settings,
    dimensions: &'a Dimensions,
    bytes: u64,
    has_addresses: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(shader: &'a Shader, settings: &'a Settings, dimensions: &'a Dimensions) -> Self {
        Inputs { shader, settings, dimensions, bytes: 0, has_addresses: false }
    }

    pub fn resources(&mut self) -> Result<Resources> {
        let interface = &self.shader.interface;
        let push_constants = self.block(Slot::PushConstants, &interface.push_constants, Role::PushConstant, 0)?;
        let mut resources = Resources { push_constants, ..Resources::default() };
        for binding in self.shader.programs.iter().flat_map(|program| &program.layout.bindings) {
            let key = (binding.set, binding.binding);
            let mut declared = interface.descriptors.iter().filter(|it| (it.set, it.binding) == key);
            let descriptor = declared.clone().find(|it| !matches!(it.kind, Kind::Sampler)).or_else(|| declared.next());
            if let Some(descriptor) = descriptor.filter(|_| !resources.bindings.contains_key(&key)) {
                resources.bindings.insert(key, self.elements(descriptor, binding)?);
            }
        }
        if self.has_addresses {
            resources.addressed.insert(POINTED_MEMORY, vec![0; POINTED_BYTES]);
        }
        Ok(resources)
    }

    /// By vertex and location.
    pub fn stage_inputs(&mut self, vertices: u32, places: Places) -> Result<Vec<Vec<[u32; 4]>>> {
        let (single, block) = (&self.shader.interface.inputs, self.shader.interface.inputs.repeated(vertices));
        let mut bytes = self.allocate(&block)?;
        for (field, own) in block.fields.iter().zip(&single.fields) {
            let elements = (own.scalars() / u64::from(own.rows.length * own.columns.length)) as usize;
            self.pattern(own, Role::Input)?.fill(field, &mut bytes, &|element| places(element / elements), 0);
        }
        let stride = single.bytes().next_multiple_of(16) as usize;
        bytes.resize(stride * vertices as usize, 0);
        let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let of_vertex = |vertex: usize| words[vertex * stride / 4..][..stride / 4].as_chunks().0.to_vec();
        Ok((0..vertices as usize).map(of_vertex).collect())
    }

    fn uploads(&self, slot: Slot) -> &'a [Upload] {
        self.settings.uploads.get(&slot).map_or(&[], Vec::as_slice)
    }

    fn elements(&mut self, descriptor: &Descriptor, binding: &Binding) -> Result<Vec<Resource>> {
        let slot = Slot::Binding(binding.set, binding.binding);
        let count = match self.uploads(slot) {
            files @ [Upload::Bytes(_), ..] => files.len() as u32,
            _ => binding.count.min(MOST_DESCRIPTORS),
        };
        let is_depth = |it: &Descriptor| matches!(it.kind, Kind::Image(image) if image.depth);
        let has_depth = self.shader.interface.descriptors.iter().any(is_depth);
        let element = |index| match descriptor.kind {
            Kind::UniformBuffer(ref block) | Kind::StorageBuffer(ref block) => {
                self.block(slot, block, Role::Buffer(descriptor), index).map(Resource::Buffer)
            }
            Kind::Image(image) | Kind::Combined(image) => self.texture(descriptor, image, binding, index),
            Kind::Sampler => Ok(Resource::Sampler(sampler(true, has_depth))),
        };
        (0..count).map(element).collect()
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MOST_BYTES {
            return Err(format!("the inputs would take more than the limit of {} MiB", MOST_BYTES >> 20));
        }
        Ok(())
    }

    /// Fields that overlap count as if they did not, since each takes time to fill.
    fn allocate(&mut self, block: &Block) -> Result<Vec<u8>> {
        self.spend(block.bytes().max(block.scalars()))?;
        Ok(vec![0; block.bytes().next_multiple_of(4) as usize])
    }

    fn pattern(&self, field: &Field, role: Role) -> Result<Pattern> {
        let default = || defaults::value(field, role, self.shader.first_stage, self.dimensions);
        let text = self.settings.values.get(&field.name).cloned().unwrap_or_else(default);
        Pattern::parse(&text, field.scalar).map_err(|problem| format!("{}: {problem}", field.name))
    }

    fn block(&mut self, slot: Slot, block: &Block, role: Role, index: u32) -> Result<Vec<u8>> {
        let file = self.uploads(slot).get(index as usize);
        let (mut bytes, block) = match file {
            Some(Upload::Bytes(bytes)) => (bytes.clone(), block.fitted(bytes.len())),
            Some(Upload::Picture(_)) => return Err(format!("{slot} is a buffer, so it cannot take a picture")),
            None => {
                let block = block.with_length(self.dimensions.elements);
                (self.allocate(&block)?, block)
            }
        };
        self.has_addresses |= block.fields.iter().any(|field| field.scalar == Scalar::Address);
        for field in block.fields.iter().filter(|it| file.is_none() || self.settings.values.contains_key(&it.name)) {
            self.spend(if file.is_some() { field.scalars() } else { 0 })?;
            let places = in_a_square(field.arrays.iter().map(|axis| axis.length).product());
            self.pattern(field, role)?.fill(field, &mut bytes, &places, index.into());
        }
        Ok(bytes)
    }

    fn texture(&mut self, descriptor: &Descriptor, ty: ImageType, binding: &Binding, index: u32) -> Result<Resource> {
        let slot = Slot::Binding(binding.set, binding.binding);
        let name = self.settings.values.get(&descriptor.name).map_or(defaults::texture(descriptor, ty), |it| it.trim());
        let uploads = self.uploads(slot);
        let texture = match uploads.get(index as usize % uploads.len().max(1)) {
            Some(Upload::Picture(picture)) => Picture::check_size(picture.size).map(|()| Texture::Given(picture))?,
            Some(Upload::Bytes(bytes)) if binding.kind == DescriptorKind::TexelBuffer => {
                return Ok(Resource::TexelBuffer(texture::format(ty)?, bytes.clone()));
            }
            Some(Upload::Bytes(_)) => return Err(format!("{slot} is an image, so it takes a picture, not bytes")),
            None if TEXTURES.contains(&name) => Texture::BuiltIn(name),
            None => return Err(format!("{}: `{name}` is not one of {}", descriptor.name, TEXTURES.join(", "))),
        };
        let size = match binding.count {
            1 => self.dimensions.size,
            ..=64 => [64; 2],
            _ => [16; 2],
        };
        if binding.kind == DescriptorKind::TexelBuffer {
            let (format, mut bytes) = (texture::format(ty)?, Vec::new());
            texture::encode(&texture.picture(size, index), format, 1, &mut bytes);
            return self.spend(bytes.len() as u64).map(|()| Resource::TexelBuffer(format, bytes));
        }
        let image = texture.image(ty, size, index, |bytes| self.spend(bytes))?;
        Ok(match binding.kind {
            DescriptorKind::Image => Resource::Image(image),
            _ => Resource::Combined(image, sampler(ty.texel.is_float(), ty.depth)),
        })
    }
}

/// It repeats, and passes a comparison with what is not farther away.
fn sampler(filters: bool, compares: bool) -> Sampler {
    let filter = if filters { Filter::Linear } else { Filter::Nearest };
    let compare = if compares { Compare::LessOrEqual } else { Compare::Never };
    Sampler { mag_filter: filter, min_filter: filter, mip_filter: filter, compare, ..Sampler::default() }
}
