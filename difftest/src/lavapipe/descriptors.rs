//! Binds a job's resources to the descriptors that the shader declares.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ash::vk;
use wavescope_emulator::{Compare, Image, Resource, Resources, Sampler, Wrap};
use wavescope_isa::Dim;

use super::Run;
use super::memory::{Contents, vulkan_format};
use crate::reflect::{Descriptor, Interface, Kind};

/// lavapipe's limits.
const MAX_SETS: u32 = 8;
const MAX_PUSH_CONSTANT_BYTES: u32 = 256;

pub struct Bound {
    pub layout: vk::PipelineLayout,
    /// By set and binding, one per array element.
    pub contents: BTreeMap<(u32, u32), Vec<Contents>>,
}

impl Run<'_> {
    pub unsafe fn bind(&mut self, interface: &Interface, resources: &Resources) -> Result<Bound> {
        let set_count = interface.descriptors.iter().map(|descriptor| descriptor.set + 1).max().unwrap_or(1);
        ensure!(set_count <= MAX_SETS, "more descriptor sets than lavapipe has");
        ensure!(
            resources.push_constants.len() as u32 <= MAX_PUSH_CONSTANT_BYTES,
            "more push constants than lavapipe has"
        );
        let (device, all) = (self.device, vk::ShaderStageFlags::ALL);
        unsafe {
            let set_layouts = (0..set_count).map(|set| self.set_layout(interface, set)).collect::<Result<Vec<_>>>()?;
            let ranges = [vk::PushConstantRange::default().stage_flags(all).size(MAX_PUSH_CONSTANT_BYTES)];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&ranges);
            let layout = self.own(device.create_pipeline_layout(&info, None)?, ash::Device::destroy_pipeline_layout);

            let size = |descriptor: &Descriptor| vk::DescriptorPoolSize {
                ty: descriptor_type(descriptor),
                descriptor_count: descriptor.count,
            };
            let sizes: Vec<_> = interface.descriptors.iter().map(size).collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(set_count).pool_sizes(&sizes);
            let pool = self.own(device.create_descriptor_pool(&info, None)?, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts);
            let sets = device.allocate_descriptor_sets(&info)?;

            let mut contents = BTreeMap::<_, Vec<_>>::new();
            for descriptor in &interface.descriptors {
                let key = (descriptor.set, descriptor.binding);
                for (element, resource) in (0..).zip(&resources.bindings[&key]) {
                    let write = vk::WriteDescriptorSet::default()
                        .dst_set(sets[descriptor.set as usize])
                        .dst_array_element(element);
                    contents.entry(key).or_default().extend(self.write(write, descriptor, resource)?);
                }
            }
            for point in [vk::PipelineBindPoint::COMPUTE, vk::PipelineBindPoint::GRAPHICS] {
                device.cmd_bind_descriptor_sets(self.commands, point, layout, 0, &sets, &[]);
            }
            if !resources.push_constants.is_empty() {
                device.cmd_push_constants(self.commands, layout, all, 0, &resources.push_constants);
            }
            Ok(Bound { layout, contents })
        }
    }

    unsafe fn set_layout(&mut self, interface: &Interface, set: u32) -> Result<vk::DescriptorSetLayout> {
        let binding = |descriptor: &Descriptor| {
            let binding = vk::DescriptorSetLayoutBinding::default()
                .binding(descriptor.binding)
                .descriptor_count(descriptor.count);
            binding.descriptor_type(descriptor_type(descriptor)).stage_flags(vk::ShaderStageFlags::ALL)
        };
        let bindings: Vec<_> =
            interface.descriptors.iter().filter(|descriptor| descriptor.set == set).map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        unsafe {
            Ok(self.own(
                self.device.create_descriptor_set_layout(&info, None)?,
                ash::Device::destroy_descriptor_set_layout,
            ))
        }
    }

    unsafe fn write(
        &mut self,
        write: vk::WriteDescriptorSet,
        descriptor: &Descriptor,
        resource: &Resource,
    ) -> Result<Option<Contents>> {
        let (device, write) =
            (self.device, write.dst_binding(descriptor.binding).descriptor_type(descriptor_type(descriptor)));
        let mut info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        let mut contents = None;
        unsafe {
            if let Resource::Buffer(bytes) | Resource::TexelBuffer(_, bytes) = resource {
                let buffer = self.buffer(bytes)?;
                if let Resource::TexelBuffer(format, _) = resource {
                    let info = vk::BufferViewCreateInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
                    let view = device.create_buffer_view(&info.format(vulkan_format(*format)?), None)?;
                    device.update_descriptor_sets(
                        &[write.texel_buffer_view(&[self.own(view, ash::Device::destroy_buffer_view)])],
                        &[],
                    );
                } else {
                    let info = vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
                    device.update_descriptor_sets(&[write.buffer_info(&[info])], &[]);
                }
                return Ok(Some(Contents::Buffer(buffer)));
            }
            if let Resource::Image(image) | Resource::Combined(image, _) = resource {
                let is_storage = write.descriptor_type == vk::DescriptorType::STORAGE_IMAGE;
                let usage = if is_storage {
                    vk::ImageUsageFlags::STORAGE
                } else {
                    vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::INPUT_ATTACHMENT
                };
                let (made, view) = self.image(image, vulkan_format(image.format)?, view_type(image), usage)?;
                (contents, info.image_view) = (Some(made), view);
            }
            if let Resource::Sampler(sampler) | Resource::Combined(_, sampler) = resource {
                info.sampler =
                    self.own(device.create_sampler(&sampler_info(sampler), None)?, ash::Device::destroy_sampler);
            }
            device.update_descriptor_sets(&[write.image_info(&[info])], &[]);
        }
        Ok(contents)
    }
}

fn descriptor_type(descriptor: &Descriptor) -> vk::DescriptorType {
    use vk::DescriptorType as Type;
    match descriptor.kind {
        Kind::UniformBuffer(_) => Type::UNIFORM_BUFFER,
        Kind::StorageBuffer(_) => Type::STORAGE_BUFFER,
        Kind::Sampler => Type::SAMPLER,
        Kind::Image(image) | Kind::Combined(image) => match (image.dim, image.storage) {
            (spirv::Dim::DimBuffer, true) => Type::STORAGE_TEXEL_BUFFER,
            (spirv::Dim::DimBuffer, false) => Type::UNIFORM_TEXEL_BUFFER,
            (spirv::Dim::DimSubpassData, _) => Type::INPUT_ATTACHMENT,
            (_, true) => Type::STORAGE_IMAGE,
            _ if matches!(descriptor.kind, Kind::Combined(_)) => Type::COMBINED_IMAGE_SAMPLER,
            _ => Type::SAMPLED_IMAGE,
        },
    }
}

fn view_type(image: &Image) -> vk::ImageViewType {
    match image.dim {
        Dim::D1 => vk::ImageViewType::TYPE_1D,
        Dim::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
        Dim::D2 | Dim::D2Msaa => vk::ImageViewType::TYPE_2D,
        Dim::D2Array | Dim::D2MsaaArray => vk::ImageViewType::TYPE_2D_ARRAY,
        Dim::D3 => vk::ImageViewType::TYPE_3D,
        Dim::Cube if image.layers > 6 => vk::ImageViewType::CUBE_ARRAY,
        Dim::Cube => vk::ImageViewType::CUBE,
    }
}

/// Filters and comparisons have the same numbers in Vulkan as in a descriptor.
fn sampler_info(sampler: &Sampler) -> vk::SamplerCreateInfo<'static> {
    let [address_mode_u, address_mode_v, address_mode_w] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::MirrorClampToEdge => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
        Wrap::ClampToBorder => vk::SamplerAddressMode::CLAMP_TO_BORDER,
    });
    vk::SamplerCreateInfo {
        mag_filter: vk::Filter::from_raw(sampler.mag_filter as i32),
        min_filter: vk::Filter::from_raw(sampler.min_filter as i32),
        mipmap_mode: vk::SamplerMipmapMode::from_raw(sampler.mip_filter as i32),
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mip_lod_bias: sampler.lod_bias,
        compare_enable: (sampler.compare != Compare::Never).into(),
        compare_op: vk::CompareOp::from_raw(sampler.compare as i32),
        min_lod: sampler.min_lod,
        max_lod: sampler.max_lod,
        border_color: vk::BorderColor::from_raw(2 * sampler.border as i32),
        unnormalized_coordinates: sampler.unnormalized.into(),
        ..Default::default()
    }
}
