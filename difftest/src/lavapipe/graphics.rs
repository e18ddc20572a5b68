//! Draws with a lone vertex or fragment shader, and a companion shader that stands for the rest of the pipeline.
//!
//! The companions declare every location as a `vec4`. lavapipe passes the bits through whatever the other side's type.

use anyhow::{Result, ensure};
use ash::vk;
use wavescope_emulator::{Channels, Draw, Format, Image, Numeric, Triangle};
use wavescope_isa::Dim;
use wavescope_isa::launch::Varying;
use wavescope_source::Topology;

use super::memory::{Buffer, Contents, vulkan_format};
use super::{Run, Shader};
use crate::job::{CLEAR_WORD, to_bytes};
use crate::pipeline::Assembly;

const MAX_LOCATIONS: u32 = 32;
/// They are all the same, so a shader may pick any.
const VIEWPORTS: usize = 16;

/// What differs between the pipelines of the kinds of draw.
pub struct State<'a> {
    pub assembly: Assembly,
    pub draw: &'a Draw,
    pub targets: &'a Targets,
    pub rasterises: bool,
    /// Depth is clamped, and no primitive is clipped by it.
    pub clamps_depth: bool,
}

#[derive(Default)]
pub struct Targets {
    colour_formats: Vec<vk::Format>,
    colours: Vec<vk::RenderingAttachmentInfo<'static>>,
    depth_format: vk::Format,
    depth: vk::RenderingAttachmentInfo<'static>,
    /// The colour targets, then the depth target if there is one.
    pub contents: Vec<Contents>,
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
        ensure!(count <= MAX_LOCATIONS, "more locations than lavapipe has");
        let (bytes_each, assembly) =
            (16 * draw.vertices as usize, Assembly { topology: Topology::PointList, control_points: 0 });
        let state = State { assembly, draw, targets: &Targets::default(), rasterises: false, clamps_depth: false };
        unsafe {
            let captured = self.buffer(&vec![0; bytes_each * (count as usize + 1)])?;
            self.draw_with_companion(shader, layout, captured, [count, draw.vertices], &state)?;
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
        self.size = triangle.size;
        let (locations, corners) = corner_words(triangle)?;
        let (draw, assembly) = (
            &Draw { vertices: 3, ..Draw::default() },
            Assembly { topology: Topology::TriangleList, control_points: 0 },
        );
        unsafe {
            let (targets, corners) = (self.targets(targets, depth)?, self.buffer(&to_bytes(&corners))?);
            let state = State { assembly, draw, targets: &targets, rasterises: true, clamps_depth: false };
            self.draw_with_companion(shader, layout, corners, [locations, 0], &state)?;
            Ok(targets.contents)
        }
    }

    pub unsafe fn targets(&mut self, colours: &[(u32, Numeric)], depth: bool) -> Result<Targets> {
        let slots = colours.iter().map(|&(target, _)| target as usize + 1).max().unwrap_or(0);
        let mut targets = Targets::default();
        targets.colour_formats.resize(slots, vk::Format::UNDEFINED);
        targets.colours.resize(slots, Default::default());
        for &(target, numeric) in colours {
            let format = vulkan_format(Format::new(Channels::Rgba32, numeric))?;
            targets.colour_formats[target as usize] = format;
            targets.colours[target as usize] = unsafe { self.attachment(format, &mut targets.contents)? };
        }
        if depth {
            targets.depth_format = vk::Format::D32_SFLOAT;
            targets.depth = unsafe { self.attachment(targets.depth_format, &mut targets.contents)? };
        }
        Ok(targets)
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
        let bytes = CLEAR_WORD.to_le_bytes().repeat(texel.bytes() / 4 * (self.size[0] * self.size[1]) as usize);
        let image = Image {
            dim: Dim::D2,
            format: texel,
            extent: [self.size[0], self.size[1], 1],
            layers: 1,
            levels: 1,
            samples: 1,
            bytes,
        };
        let (contents, view) = unsafe { self.image(&image, format, vk::ImageViewType::TYPE_2D, usage)? };
        drawn.push(contents);
        Ok(vk::RenderingAttachmentInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL))
    }

    /// The companion's specialisation constants are the address of `buffer`, and then `constants`.
    unsafe fn draw_with_companion(
        &mut self,
        shader: &Shader,
        layout: vk::PipelineLayout,
        buffer: Buffer,
        constants: [u32; 2],
        state: &State,
    ) -> Result<()> {
        let address = unsafe {
            self.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer.handle))
        };
        let constants = to_bytes(&[address as u32, (address >> 32) as u32, constants[0], constants[1]]);
        let entries = [0, 1, 2, 3].map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 });
        let specialisation = vk::SpecializationInfo::default().map_entries(&entries).data(&constants);
        let [own, companion] = match state.rasterises {
            true => [vk::ShaderStageFlags::FRAGMENT, vk::ShaderStageFlags::VERTEX],
            false => [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::GEOMETRY],
        };
        unsafe {
            let stages = [
                self.stage(own, shader.spirv)?,
                self.stage(companion, shader.companion)?.specialization_info(&specialisation),
            ];
            self.graphics_pipeline(&stages, layout, state)?;
            self.render(state, || (), || ());
        }
        Ok(())
    }

    /// Makes and binds a pipeline, and binds the draw's vertex buffers.
    pub unsafe fn graphics_pipeline(
        &mut self,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
        state: &State,
    ) -> Result<()> {
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for (&location, values) in &state.draw.attributes {
            ensure!(location < MAX_LOCATIONS, "more locations than lavapipe has");
            unsafe {
                let buffer = self.buffer(&to_bytes(values.as_flattened()))?;
                self.device.cmd_bind_vertex_buffers(self.commands, location, &[buffer.handle], &[0]);
            }
            bindings.push(vk::VertexInputBindingDescription::default().binding(location).stride(16));
            let attribute = vk::VertexInputAttributeDescription::default().location(location).binding(location);
            attributes.push(attribute.format(vk::Format::R32G32B32A32_UINT));
        }
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default().vertex_binding_descriptions(&bindings);
        let vertex_input = vertex_input.vertex_attribute_descriptions(&attributes);
        let topology = vk::PrimitiveTopology::from_raw(state.assembly.topology as i32);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let tessellation =
            vk::PipelineTessellationStateCreateInfo::default().patch_control_points(state.assembly.control_points);
        let viewports =
            [vk::Viewport::default().width(self.size[0] as f32).height(self.size[1] as f32).max_depth(1.0); VIEWPORTS];
        let scissors = [self.area(); VIEWPORTS];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let rasterisation =
            vk::PipelineRasterizationStateCreateInfo::default().rasterizer_discard_enable(!state.rasterises);
        let rasterisation =
            rasterisation.front_face(vk::FrontFace::CLOCKWISE).line_width(1.0).depth_clamp_enable(state.clamps_depth);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
        let depth = depth.depth_compare_op(vk::CompareOp::ALWAYS);
        let write_all =
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let attachments = vec![write_all; state.targets.colours.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let formats =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&state.targets.colour_formats);
        let mut formats = formats.depth_attachment_format(state.targets.depth_format);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&vertex_input)
            .tessellation_state(&tessellation)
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

    fn area(&self) -> vk::Rect2D {
        vk::Extent2D { width: self.size[0], height: self.size[1] }.into()
    }

    /// `before` and `after` record what must come just around the draw.
    pub unsafe fn render(&self, &State { draw, targets, .. }: &State, before: impl Fn(), after: impl Fn()) {
        let rendering =
            vk::RenderingInfo::default().color_attachments(&targets.colours).depth_attachment(&targets.depth);
        unsafe {
            self.device.cmd_begin_rendering(self.commands, &rendering.render_area(self.area()).layer_count(1));
            before();
            self.device.cmd_draw(self.commands, draw.vertices, 1, draw.first_vertex, draw.first_instance);
            after();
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
        let [x, y] = [x / triangle.size[0] as f32, y / triangle.size[1] as f32].map(|share| 2.0 * share - 1.0);
        words.extend([x, y, z, 1.0].map(|coordinate| (coordinate * w).to_bits()));
        words.extend(
            (0..locations).flat_map(|at| corner.parameters.get(&Varying::Location(at)).copied().unwrap_or_default()),
        );
    }
    Ok((locations, words))
}
