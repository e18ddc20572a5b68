//! Buffers and images: making them, filling them and reading them back.

use anyhow::{Result, bail};
use ash::vk;
use wavescope_emulator::{Channels, Format, Image, Numeric};
use wavescope_isa::Dim;

use super::Run;
use crate::job::to_words;

/// A mapped buffer, or a range of one.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    bytes: *const u8,
    length: usize,
}

/// Where something that a shader may write is kept.
pub enum Contents {
    Buffer(Buffer),
    /// With the buffer that it was filled from, and the copies between the two.
    Image(vk::Image, Buffer, Vec<vk::BufferImageCopy>),
}

impl Buffer {
    pub unsafe fn words(&self) -> Vec<u32> {
        to_words(unsafe { std::slice::from_raw_parts(self.bytes, self.length) })
    }

    /// The `index`th run of `length` bytes.
    pub fn piece(self, index: usize, length: usize) -> Buffer {
        assert!((index + 1) * length <= self.length);
        Buffer { bytes: self.bytes.wrapping_add(index * length), length, ..self }
    }
}

impl Run<'_> {
    unsafe fn allocate(&mut self, requirements: vk::MemoryRequirements) -> Result<vk::DeviceMemory> {
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(requirements.size).push_next(&mut flags);
        unsafe { Ok(self.own(self.device.allocate_memory(&info, None)?, ash::Device::free_memory)) }
    }

    /// A buffer for any use.
    pub unsafe fn buffer(&mut self, bytes: &[u8]) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let shaders =
            Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        let usage =
            shaders | Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::VERTEX_BUFFER | Usage::SHADER_DEVICE_ADDRESS;
        let usage = usage | Usage::TRANSFORM_FEEDBACK_BUFFER_EXT | Usage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT;
        let (device, info) = (self.device, vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage));
        unsafe {
            let handle = self.own(device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory = self.allocate(device.get_buffer_memory_requirements(handle))?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            mapped.copy_from(bytes.as_ptr(), bytes.len());
            Ok(Buffer { handle, bytes: mapped, length: bytes.len() })
        }
    }

    /// An image with the given texels, and a view of all of it.
    pub unsafe fn image(
        &mut self,
        image: &Image,
        format: vk::Format,
        view_type: vk::ImageViewType,
        usage: vk::ImageUsageFlags,
    ) -> Result<(Contents, vk::ImageView)> {
        let aspect =
            if format == vk::Format::D32_SFLOAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(image.levels)
            .layer_count(image.layers);
        let (device, copies) = (self.device, copies(image, aspect));
        let info = image_info(image, format)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        unsafe {
            let handle = self.own(device.create_image(&info, None)?, ash::Device::destroy_image);
            device.bind_image_memory(handle, self.allocate(device.get_image_memory_requirements(handle))?, 0)?;
            let (all, general) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::ImageLayout::GENERAL);
            let barrier = vk::ImageMemoryBarrier::default().image(handle).subresource_range(range).new_layout(general);
            device.cmd_pipeline_barrier(self.commands, all, all, Default::default(), &[], &[], &[barrier]);
            let staging = self.buffer(&image.bytes)?;
            device.cmd_copy_buffer_to_image(self.commands, staging.handle, handle, general, &copies);
            let info = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(view_type)
                .format(format)
                .subresource_range(range);
            let view = self.own(device.create_image_view(&info, None)?, ash::Device::destroy_image_view);
            Ok((Contents::Image(handle, staging, copies), view))
        }
    }

    /// A buffer that holds the contents once the commands have run.
    pub unsafe fn read_back(&self, contents: &Contents) -> Buffer {
        match contents {
            Contents::Buffer(buffer) => *buffer,
            Contents::Image(image, staging, copies) => {
                let layout = vk::ImageLayout::GENERAL;
                unsafe { self.device.cmd_copy_image_to_buffer(self.commands, *image, layout, staging.handle, copies) };
                *staging
            }
        }
    }
}

fn image_info(image: &Image, format: vk::Format) -> vk::ImageCreateInfo<'static> {
    let (image_type, flags) = match image.dim {
        Dim::D1 | Dim::D1Array => (vk::ImageType::TYPE_1D, Default::default()),
        Dim::D3 => (vk::ImageType::TYPE_3D, Default::default()),
        Dim::Cube => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE),
        _ => (vk::ImageType::TYPE_2D, Default::default()),
    };
    let info =
        vk::ImageCreateInfo::default().flags(flags).image_type(image_type).format(format).extent(extent(image, 0));
    info.mip_levels(image.levels).array_layers(image.layers).samples(vk::SampleCountFlags::TYPE_1)
}

fn extent(image: &Image, level: u32) -> vk::Extent3D {
    let [width, height, depth] = image.extent.map(|size| (size >> level).max(1));
    vk::Extent3D { width, height, depth }
}

/// One for each level.
fn copies(image: &Image, aspect: vk::ImageAspectFlags) -> Vec<vk::BufferImageCopy> {
    let mut offset = 0;
    let copy = |level| {
        let layers =
            vk::ImageSubresourceLayers::default().aspect_mask(aspect).mip_level(level).layer_count(image.layers);
        let size = extent(image, level);
        let copy = vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layers).image_extent(size);
        offset += u64::from(size.width * size.height * size.depth * image.layers) * image.format.bytes() as u64;
        copy
    };
    (0..image.levels).map(copy).collect()
}

pub fn vulkan_format(format: Format) -> Result<vk::Format> {
    use Channels::*;
    use Numeric::{Float, Sint, Uint, Unorm};
    use vk::Format as F;
    let [unsigned, signed, other] = match (format.channels, format.numeric) {
        (Rgba8, Uint | Sint | Unorm) => [F::R8G8B8A8_UINT, F::R8G8B8A8_SINT, F::R8G8B8A8_UNORM],
        (Rg16, Uint | Sint | Float) => [F::R16G16_UINT, F::R16G16_SINT, F::R16G16_SFLOAT],
        (Rgba16, Uint | Sint | Float) => [F::R16G16B16A16_UINT, F::R16G16B16A16_SINT, F::R16G16B16A16_SFLOAT],
        (R32, Uint | Sint | Float) => [F::R32_UINT, F::R32_SINT, F::R32_SFLOAT],
        (Rg32, Uint | Sint | Float) => [F::R32G32_UINT, F::R32G32_SINT, F::R32G32_SFLOAT],
        (Rgba32, Uint | Sint | Float) => [F::R32G32B32A32_UINT, F::R32G32B32A32_SINT, F::R32G32B32A32_SFLOAT],
        _ => bail!("the harness lacks {format:?}"),
    };
    Ok(match format.numeric {
        Uint => unsigned,
        Sint => signed,
        _ => other,
    })
}
