//! Draws with a lone vertex or fragment shader, and a companion shader that stands for the rest of the pipeline.
//!
//! The companions declare every location as a `vec4`. lavapipe passes the bits through whatever the other side's type.

use anyhow::{Result, ensure};
use ash::vk;
use wavescope_emulator::{Channels, Draw, Format, Image, Numeric, Triangle};
use wavescope_isa::Dim;
use wavescope_isa::launch::Varying;

use super::memory::{Buffer, Contents, vulkan_format};
use super::{Run, Shader};
use crate::job::{CLEAR_WORD, TARGET_SIZE, to_bytes};

const MAX_LOCATIONS: u32 = 32;
const AREA: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: TARGET_SIZE, height: TARGET_SIZE },
};

/// What differs between the pipelines of the two kinds of draw.
#[derive(Default)]
struct State<'a> {
    /// Of the shader under test and of its companion.
    stages: [vk::ShaderStageFlags; 2],
    /// The companion's specialisation constants after the buffer's address.
    constants: [u32; 2],
    vertex_input: vk::PipelineVertexInputStateCreateInfo<'a>,
    colour_formats: &'a [vk::Format],
    depth_format: vk::Format,
}

impl Run<'_> {
    /// Returns the positions, then the values of each location.
    pub unsafe fn draw_vertices(
        &mut self,
        shader: &Shader,
        layout: vk::PipelineLayout,
        draw: &Draw,
        locations: &[u32],
    ) -> Result<Vec<Contents>> {
        let count = locations.iter().max().map_or(0, |last| last + 1);
        ensure!(
            count <= MAX_LOCATIONS && draw.attributes.keys().all(|&location| location < MAX_LOCATIONS),
            "more locations than lavapipe has"
        );
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        unsafe {
            for (&location, values) in &draw.attributes {
                let buffer = self.buffer(&to_bytes(values.as_flattened()))?;
                self.device.cmd_bind_vertex_buffers(self.commands, location, &[buffer.handle], &[0]);
                bindings.push(vk::VertexInputBindingDescription::default().binding(location).stride(16));
                let attribute = vk::VertexInputAttributeDescription::default().location(location).binding(location);
                attributes.push(attribute.format(vk::Format::R32G32B32A32_UINT));
            }
            let bytes_each = 16 * draw.vertices as usize;
            let captured = self.buffer(&vec![0; bytes_each * (count as usize + 1)])?;
            let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
            let state = State {
                stages: [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::GEOMETRY],
                constants: [count, draw.vertices],
                vertex_input: vertex_input
                    .vertex_binding_descriptions(&bindings)
                    .vertex_attribute_descriptions(&attributes),
                ..State::default()
            };
            self.graphics_pipeline(shader, layout, captured, &state)?;
            self.render(vk::RenderingInfo::default(), draw);
            let pieces = std::iter::once(0).chain(locations.iter().map(|&location| location as usize + 1));
            Ok(pieces.map(|index| Contents::Buffer(captured.piece(index, bytes_each))).collect())
        }
    }

    /// Returns the colour targets, then the depth target if there is one.
    pub unsafe fn draw_pixels(
        &mut self,
        shader: &Shader,
        layout: vk::PipelineLayout,
        triangle: &Triangle,
        targets: &[(u32, Numeric)],
        depth: bool,
    ) -> Result<Vec<Contents>> {
        let slots = targets.iter().map(|&(target, _)| target as usize + 1).max().unwrap_or(0);
        let (mut formats, mut colours) =
            (vec![vk::Format::UNDEFINED; slots], vec![vk::RenderingAttachmentInfo::default(); slots]);
        let (mut drawn, mut depth_attachment) = (Vec::new(), vk::RenderingAttachmentInfo::default());
        let depth_format = if depth { vk::Format::D32_SFLOAT } else { vk::Format::UNDEFINED };
        let (locations, corners) = corner_words(triangle)?;
        unsafe {
            for &(target, numeric) in targets {
                formats[target as usize] = vulkan_format(Format::new(Channels::Rgba32, numeric))?;
                colours[target as usize] = self.attachment(formats[target as usize], &mut drawn)?;
            }
            if depth {
                depth_attachment = self.attachment(depth_format, &mut drawn)?;
            }
            let stages = [vk::ShaderStageFlags::FRAGMENT, vk::ShaderStageFlags::VERTEX];
            let state =
                State { stages, constants: [locations, 0], colour_formats: &formats, depth_format, ..State::default() };
            let corners = self.buffer(&to_bytes(&corners))?;
            self.graphics_pipeline(shader, layout, corners, &state)?;
            let rendering =
                vk::RenderingInfo::default().color_attachments(&colours).depth_attachment(&depth_attachment);
            self.render(rendering, &Draw { vertices: 3, ..Draw::default() });
        }
        Ok(drawn)
    }

    unsafe fn attachment(
        &mut self,
        format: vk::Format,
        drawn: &mut Vec<Contents>,
    ) -> Result<vk::RenderingAttachmentInfo<'static>> {
        let (channels, usage) = match format {
            vk::Format::D32_SFLOAT => (Channels::R32, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT),
            _ => (Channels::Rgba32, vk::ImageUsageFlags::COLOR_ATTACHMENT),
        };
        let texel = Format::new(channels, Numeric::Uint);
        let bytes = CLEAR_WORD.to_le_bytes().repeat(texel.bytes() / 4 * TARGET_SIZE.pow(2) as usize);
        let image = Image {
            dim: Dim::D2,
            format: texel,
            extent: [TARGET_SIZE, TARGET_SIZE, 1],
            layers: 1,
            levels: 1,
            samples: 1,
            bytes,
        };
        let (contents, view) = unsafe { self.image(&image, format, vk::ImageViewType::TYPE_2D, usage)? };
        drawn.push(contents);
        Ok(vk::RenderingAttachmentInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL))
    }

    /// Makes and binds a pipeline whose companion shader uses `buffer`.
    unsafe fn graphics_pipeline(
        &mut self,
        shader: &Shader,
        layout: vk::PipelineLayout,
        buffer: Buffer,
        state: &State,
    ) -> Result<()> {
        let address = unsafe {
            self.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer.handle))
        };
        let constants = to_bytes(&[address as u32, (address >> 32) as u32, state.constants[0], state.constants[1]]);
        let entries = [0, 1, 2, 3].map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 });
        let specialisation = vk::SpecializationInfo::default().map_entries(&entries).data(&constants);
        let stages = unsafe {
            [
                self.stage(state.stages[0], shader.spirv)?,
                self.stage(state.stages[1], shader.companion)?.specialization_info(&specialisation),
            ]
        };
        let rasterises = state.stages[0] == vk::ShaderStageFlags::FRAGMENT;
        let topology =
            if rasterises { vk::PrimitiveTopology::TRIANGLE_LIST } else { vk::PrimitiveTopology::POINT_LIST };
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let viewports = [vk::Viewport::default().width(TARGET_SIZE as f32).height(TARGET_SIZE as f32).max_depth(1.0)];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
        let rasterisation = vk::PipelineRasterizationStateCreateInfo::default().rasterizer_discard_enable(!rasterises);
        let rasterisation = rasterisation.front_face(vk::FrontFace::CLOCKWISE).line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
        let depth = depth.depth_compare_op(vk::CompareOp::ALWAYS);
        let write_all =
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let attachments = vec![write_all; state.colour_formats.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(state.colour_formats);
        let mut formats = formats.depth_attachment_format(state.depth_format);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&state.vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterisation)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut formats);
        unsafe {
            let made = self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
            self.use_pipeline(vk::PipelineBindPoint::GRAPHICS, made)
        }
    }

    unsafe fn render(&self, rendering: vk::RenderingInfo, draw: &Draw) {
        unsafe {
            self.device.cmd_begin_rendering(self.commands, &rendering.render_area(AREA).layer_count(1));
            self.device.cmd_draw(self.commands, draw.vertices, 1, draw.first_vertex, draw.first_instance);
            self.device.cmd_end_rendering(self.commands);
        }
    }
}

/// The number of locations, and the buffer that `feed.vert` reads.
fn corner_words(triangle: &Triangle) -> Result<(u32, Vec<u32>)> {
    let locations = triangle.corners[0].parameters.len().max(1) as u32;
    ensure!(locations <= MAX_LOCATIONS, "more locations than lavapipe has");
    let mut words = Vec::new();
    for corner in &triangle.corners {
        let [x, y, z, w] = corner.position;
        let [x, y] = [x, y].map(|window| window * 2.0 / TARGET_SIZE as f32 - 1.0);
        words.extend([x, y, z, 1.0].map(|coordinate| (coordinate * w).to_bits()));
        words.extend(
            (0..locations).flat_map(|at| corner.parameters.get(&Varying::Location(at)).copied().unwrap_or_default()),
        );
    }
    Ok((locations, words))
}
