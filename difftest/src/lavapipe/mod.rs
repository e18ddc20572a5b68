//! Runs jobs on lavapipe, Mesa's Vulkan driver for CPUs.
//!
//! All of `ash` is `unsafe`, since Vulkan trusts its caller. Here every object of a run belongs to one [`Run`], which
//! waits for its single submission before it reads or destroys anything. Memory is coherent and images stay in the
//! general layout.

mod descriptors;
mod graphics;
mod memory;
mod pipeline;
pub mod widen;

use anyhow::{Context, Result, anyhow, bail};
use ash::ext::transform_feedback;
use ash::vk;

use crate::glslang::Language;
use crate::job::{Job, Launch, Output, Sink, TARGET_SIZE};
use crate::reflect::Interface;
use memory::Buffer;

/// The shader that captures a vertex shader's outputs, and the one that feeds a fragment shader.
pub const COMPANIONS: [(Language, &str); 2] =
    [(Language::Geometry, include_str!("capture.geom")), (Language::Vertex, include_str!("feed.vert"))];

pub const SUBGROUP_SIZE: u32 = 8;

/// How hard lavapipe's compiler works.
#[derive(Clone, Copy)]
pub enum Effort {
    /// Faster, but it crashes on a few more shaders.
    Quick,
    Optimised,
}

impl Effort {
    /// Subgroups of eight lanes, one thread, and sampling without shortcuts.
    pub fn environment(self) -> [(&'static str, &'static str); 3] {
        let switches = match self {
            Self::Quick => "no_rho_approx,no_aos_sampling,nopt",
            Self::Optimised => "no_rho_approx,no_aos_sampling",
        };
        [("LP_NATIVE_VECTOR_WIDTH", "256"), ("LP_NUM_THREADS", "0"), ("GALLIVM_PERF", switches)]
    }
}

pub struct Shader<'a> {
    pub spirv: &'a [u32],
    pub interface: &'a Interface,
    /// The one of [`COMPANIONS`] that its stage needs.
    pub companion: &'a [u32],
}

pub struct Device {
    device: ash::Device,
    feedback: transform_feedback::Device,
    /// Keeps the loader in memory.
    _entry: ash::Entry,
}

impl Device {
    /// Opens the first device with every feature that it has.
    pub fn open() -> Result<Self> {
        // SAFETY: see the module's comment.
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let physical = *instance.enumerate_physical_devices()?.first().context("there is no Vulkan device")?;
            let mut version_1 = vk::PhysicalDeviceVulkan11Features::default();
            let mut version_2 = vk::PhysicalDeviceVulkan12Features::default();
            let mut version_3 = vk::PhysicalDeviceVulkan13Features::default();
            let mut feedback = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut feedback)
                .push_next(&mut version_1)
                .push_next(&mut version_2)
                .push_next(&mut version_3);
            instance.get_physical_device_features2(physical, &mut features);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
            let extensions = [transform_feedback::NAME.as_ptr()];
            let device = instance.create_device(physical, &info.enabled_extension_names(&extensions), None)?;
            Ok(Device { feedback: transform_feedback::Device::new(&instance, &device), device, _entry: entry })
        }
    }

    pub fn run(&self, shader: &Shader, job: &Job) -> Result<Output> {
        // SAFETY: see the module's comment.
        unsafe {
            let mut run = Run::begin(&self.device)?;
            let bound = run.bind(shader.interface, &job.resources)?;
            let drawn = match &job.launch {
                Launch::Dispatch(groups) => run.dispatch(shader, bound.layout, *groups).map(|()| Vec::new())?,
                Launch::Vertices { draw, locations } => run.draw_vertices(shader, bound.layout, draw, locations)?,
                Launch::Pixels { triangle, targets, depth } => {
                    run.draw_pixels(shader, bound.layout, triangle, targets, *depth)?
                }
                Launch::Pipeline(_) => bail!("a pipeline is not one shader"),
            };
            run.barrier();
            let mut sources: Vec<Vec<Buffer>> = Vec::new();
            for sink in job.sinks() {
                if let Sink::Memory(set, binding) = sink {
                    sources
                        .push(bound.contents[&(set, binding)].iter().map(|contents| run.read_back(contents)).collect());
                }
            }
            sources.extend(drawn.iter().map(|contents| vec![run.read_back(contents)]));
            run.submit()?;
            Ok(sources
                .iter()
                .map(|buffers| buffers.iter().flat_map(|buffer| buffer.words()).map(Some).collect())
                .collect())
        }
    }
}

type Destructor = Box<dyn FnOnce(&ash::Device)>;

struct Run<'a> {
    device: &'a ash::Device,
    commands: vk::CommandBuffer,
    destructors: Vec<Destructor>,
    /// The width and height of the targets.
    size: [u32; 2],
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);

impl<'a> Run<'a> {
    unsafe fn begin(device: &'a ash::Device) -> Result<Self> {
        let mut run =
            Run { device, commands: vk::CommandBuffer::null(), destructors: Vec::new(), size: [TARGET_SIZE; 2] };
        unsafe {
            let pool =
                run.own(device.create_command_pool(&Default::default(), None)?, ash::Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            run.commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(run.commands, &Default::default())?;
        }
        Ok(run)
    }

    /// Has an object destroyed at the end of the run.
    unsafe fn own<T: Copy + 'static>(&mut self, object: T, destroy: Destroy<T>) -> T {
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, object, None) }));
        object
    }

    unsafe fn stage(
        &mut self,
        stage: vk::ShaderStageFlags,
        spirv: &[u32],
    ) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        unsafe {
            let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)?;
            self.own(module, ash::Device::destroy_shader_module);
            Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
        }
    }

    unsafe fn use_pipeline(
        &mut self,
        point: vk::PipelineBindPoint,
        made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<()> {
        let pipeline = made.map_err(|(_, error)| anyhow!("lavapipe refuses it: {error:?}"))?[0];
        unsafe {
            self.own(pipeline, ash::Device::destroy_pipeline);
            self.device.cmd_bind_pipeline(self.commands, point, pipeline);
            self.barrier();
        }
        Ok(())
    }

    unsafe fn dispatch(&mut self, shader: &Shader, layout: vk::PipelineLayout, [x, y, z]: [u32; 3]) -> Result<()> {
        unsafe {
            let stage = self.stage(vk::ShaderStageFlags::COMPUTE, shader.spirv)?;
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let made = self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            self.use_pipeline(vk::PipelineBindPoint::COMPUTE, made)?;
            self.device.cmd_dispatch(self.commands, x, y, z);
        }
        Ok(())
    }

    /// Orders everything so far before everything to come.
    unsafe fn barrier(&self) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let barrier = vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access);
        unsafe { self.device.cmd_pipeline_barrier(self.commands, all, all, Default::default(), &[barrier], &[], &[]) }
    }

    unsafe fn submit(&self) -> Result<()> {
        unsafe {
            self.device.end_command_buffer(self.commands)?;
            let (queue, commands) = (self.device.get_device_queue(0, 0), [self.commands]);
            self.device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            Ok(self.device.queue_wait_idle(queue)?)
        }
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy(self.device));
    }
}
