//! Makes seeded inputs for any shader from its interface.
//!
//! Integers are small, since they are often indices and trip counts. Floats are positive and near one, so that few
//! results are undefined. A disturbed variation moves every float a little, to show how sensitive each output is.

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use half::f16;
use serde::{Deserialize, Serialize};
use spirv::{ImageFormat, Op};
use wavescope_core::Stage;
use wavescope_emulator::{
    Channels, Compare, Draw, FeedbackBuffer, Filter, Format, Image, Numeric, Resource, Resources, Sampler, Wrap,
};
use wavescope_isa::Dim;

use crate::job::{self, CLEAR_WORD, Job, Launch, Sink, TARGET_SIZE, to_bytes, to_words};
use crate::pipeline::{Assembly, PipelineDraw};
use crate::reflect::{self, Descriptor, Fields, ImageType, Interface, Kind, Scalar};

const VERTICES: u32 = 70;
/// Enough for several groups. A picture has fewer, since most of them end up hidden.
const PRIMITIVES: u32 = 150;
const DRAWN_PRIMITIVES: u32 = 48;
/// How many vertices a feedback buffer holds with the first seed; with the others, it overflows.
const FEEDBACK_VERTICES: u32 = 1500;
const MAX_DESCRIPTORS: u32 = 256;
const BUFFER_TEXELS: u32 = 60;
/// How far a disturbed float moves, relative to its size: 32 units in the last place.
const DISTURBANCE: f64 = 1.0 / (1 << 18) as f64;
/// How far a disturbed texel moves. Vulkan lets filter weights have as few as four bits; AMD's have eight.
const TEXEL_DISTURBANCE: f64 = 1.0 / 2048.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Variation {
    pub seed: u64,
    /// Zero leaves the inputs as they are; any other value seeds a disturbance.
    pub disturbance: u64,
}

impl Variation {
    /// Moves the module's fractional constants too, since not every sensitive value comes from an input.
    pub fn disturb_constants(self, spirv: &mut [u32]) {
        let (mut values, mut float_type) = (Values::new(self), None);
        for (op, range) in reflect::instructions(spirv) {
            match (op, &mut spirv[range]) {
                (Op::TypeFloat, &mut [id, 32]) => float_type = Some(id),
                (Op::Constant, [ty, _, bits])
                    if Some(*ty) == float_type && (f32::from_bits(*bits) * 16.0).fract() != 0.0 =>
                {
                    *bits = (values.disturbed(f32::from_bits(*bits).into(), DISTURBANCE) as f32).to_bits();
                }
                _ => {}
            }
        }
    }
}

/// With an assembly, the interface is that of a whole pipeline.
pub fn job(interface: &Interface, variation: Variation, assembly: Option<Assembly>) -> Result<Job> {
    let is_narrow_or_wide = |(_, scalar): &(u32, Scalar)| scalar.bytes() != 4;
    let has_other_attributes =
        (interface.stage == Stage::Vertex || assembly.is_some()) && interface.inputs.iter().any(is_narrow_or_wide);
    ensure!(!has_other_attributes, "vertex attributes that are not of 32 bits");
    let mut values = Values { has_levels: variation.seed > 0 && assembly.is_none(), ..Values::new(variation) };
    let mut resources = Resources { push_constants: values.block(&interface.push_constants), ..Resources::default() };
    for descriptor in &interface.descriptors {
        ensure!(descriptor.count <= MAX_DESCRIPTORS, "a descriptor array too large for the harness");
        for _ in 0..descriptor.count {
            resources.bind(descriptor.set, descriptor.binding, values.resource(descriptor, interface.compares_depth)?);
        }
    }
    let writable = interface.descriptors.iter().filter(|descriptor| descriptor.writable);
    let written: Vec<_> = writable.map(|descriptor| (descriptor.set, descriptor.binding)).collect();
    // Graphics invocations run in no fixed order, so a shader that writes memory gets just one.
    let alone = !written.is_empty();
    let launch = match interface.stage {
        _ if let Some(assembly) = assembly => {
            ensure!(!alone, "it writes memory, in an order that is open");
            tame_matrices(interface, &mut resources);
            Launch::Pipeline(Box::new(values.pipeline(interface, assembly)?))
        }
        Stage::Compute => Launch::Dispatch([1; 3]),
        Stage::Vertex => Launch::Vertices {
            draw: values.draw(interface, if alone { 1 } else { VERTICES }),
            locations: used_locations(&interface.outputs).iter().map(|&(location, _)| location).collect(),
        },
        Stage::Fragment => values.pixels(interface, alone),
        other => bail!("a {} shader does not run alone", other.name()),
    };
    Ok(Job { resources, written, launch })
}

/// Brings each 4 by 4 matrix close to the identity, so that the triangles stay in the picture.
fn tame_matrices(interface: &Interface, resources: &mut Resources) {
    for &(binding, offset) in &interface.matrices {
        let bytes = match binding.and_then(|binding| resources.bindings.get_mut(&binding)?.first_mut()) {
            Some(Resource::Buffer(bytes)) => bytes,
            _ => &mut resources.push_constants,
        };
        for (index, cell) in bytes[offset as usize..][..64].as_chunks_mut().0.iter_mut().enumerate() {
            *cell = (f32::from(index % 5 == 0) + (f32::from_le_bytes(*cell) - 0.5) / 8.0).to_le_bytes();
        }
    }
}

/// The format that an image of this type gets.
pub fn image_format(image: ImageType) -> Result<Format> {
    use ImageFormat as F;
    ensure!(image.texel.bytes() == 4, "16-bit or 64-bit texels");
    let channels = match image.format {
        F::Unknown if image.depth => Channels::R32,
        F::Unknown | F::Rgba32f | F::Rgba32i | F::Rgba32ui => Channels::Rgba32,
        F::Rg32f | F::Rg32i | F::Rg32ui => Channels::Rg32,
        F::R32f | F::R32i | F::R32ui => Channels::R32,
        F::Rgba16f | F::Rgba16i | F::Rgba16ui => Channels::Rgba16,
        F::Rg16f | F::Rg16i | F::Rg16ui => Channels::Rg16,
        F::Rgba8 => return Ok(Format::new(Channels::Rgba8, Numeric::Unorm)),
        F::Rgba8i | F::Rgba8ui => Channels::Rgba8,
        other => bail!("the image format {other:?}, which the harness lacks"),
    };
    Ok(Format::new(channels, numeric(image.texel)))
}

/// How one channel of a format of [`image_format`] is stored.
pub fn channel(format: Format) -> Scalar {
    let bits = match format.channels {
        Channels::Rgba8 => 8,
        Channels::Rg16 | Channels::Rgba16 => 16,
        _ => 32,
    };
    if format.numeric == Numeric::Float { Scalar::Float(bits) } else { Scalar::Uint(bits) }
}

fn numeric(scalar: Scalar) -> Numeric {
    match scalar {
        Scalar::Float(_) => Numeric::Float,
        Scalar::Int(_) => Numeric::Sint,
        Scalar::Uint(_) | Scalar::Address => Numeric::Uint,
    }
}

struct Values {
    seed: u64,
    rng: Rng,
    noise: Option<Rng>,
    /// Sampled images have several. Not in pipelines: across their steep triangles, the level is too approximate.
    has_levels: bool,
}

impl Values {
    fn new(Variation { seed, disturbance }: Variation) -> Self {
        Values {
            seed,
            rng: Rng::with_seed(seed),
            noise: (disturbance != 0).then(|| Rng::with_seed(disturbance)),
            has_levels: false,
        }
    }

    fn disturbed(&mut self, value: f64, by: f64) -> f64 {
        value * (1.0 + self.noise.as_mut().map_or(0.0, |noise| by * (2.0 * noise.f64() - 1.0)))
    }

    fn scalar(&mut self, scalar: Scalar, disturbance: f64) -> Vec<u8> {
        let Scalar::Float(bits) = scalar else {
            let integer = if self.seed == 0 { self.rng.u64(..2) } else { self.rng.u64(1..4) };
            return integer.to_le_bytes()[..scalar.bytes() as usize].to_vec();
        };
        let value = 0.05 + 0.9 * self.rng.f64();
        match bits {
            16 => f16::from_f64(self.disturbed(value, 1.0 / 512.0)).to_le_bytes().to_vec(),
            32 => (self.disturbed(value, disturbance) as f32).to_le_bytes().to_vec(),
            _ => self.disturbed(value, disturbance).to_le_bytes().to_vec(),
        }
    }

    fn block(&mut self, fields: &Fields) -> Vec<u8> {
        let end = fields.iter().map(|(offset, scalar)| offset + scalar.bytes()).max().unwrap_or(0);
        let mut bytes = vec![0; end.next_multiple_of(16) as usize];
        for &(offset, scalar) in fields {
            bytes[offset as usize..][..scalar.bytes() as usize].copy_from_slice(&self.scalar(scalar, DISTURBANCE));
        }
        bytes
    }

    fn locations(&mut self, fields: &Fields) -> Vec<[u32; 4]> {
        to_words(&self.block(fields)).as_chunks().0.to_vec()
    }

    fn resource(&mut self, descriptor: &Descriptor, compares_depth: bool) -> Result<Resource> {
        Ok(match descriptor.kind {
            Kind::UniformBuffer(ref fields) | Kind::StorageBuffer(ref fields) => Resource::Buffer(self.block(fields)),
            Kind::Image(image) | Kind::Combined(image) if image.dim == spirv::Dim::DimBuffer => {
                let format = image_format(image)?;
                Resource::TexelBuffer(format, self.texels(format, BUFFER_TEXELS))
            }
            Kind::Image(image) => Resource::Image(self.image(image)?),
            Kind::Combined(image) => Resource::Combined(
                self.image(image)?,
                self.sampler(image.depth, matches!(image.texel, Scalar::Float(_))),
            ),
            Kind::Sampler => Resource::Sampler(self.sampler(compares_depth, true)),
        })
    }

    fn texels(&mut self, format: Format, count: u32) -> Vec<u8> {
        let channel = channel(format);
        let channels = 0..count * format.bytes() as u32 / channel.bytes();
        if format.numeric == Numeric::Unorm {
            return channels.map(|_| self.rng.u8(..)).collect();
        }
        channels.flat_map(|_| self.scalar(channel, TEXEL_DISTURBANCE)).collect()
    }

    fn image(&mut self, ty: ImageType) -> Result<Image> {
        ensure!(!ty.multisampled, "a multisampled image, which the harness cannot fill");
        let is_sampled = !ty.storage && ty.dim != spirv::Dim::DimSubpassData;
        let size = if is_sampled { 8 } else { TARGET_SIZE + 4 };
        let layers = if ty.arrayed { 3 } else { 1 };
        let (dim, extent, layers) = match ty.dim {
            spirv::Dim::Dim1D => (if ty.arrayed { Dim::D1Array } else { Dim::D1 }, [size, 1, 1], layers),
            spirv::Dim::Dim3D => (Dim::D3, [size, size, 4], 1),
            spirv::Dim::DimCube => (Dim::Cube, [size, size, 1], 6 * layers),
            _ => (if ty.arrayed { Dim::D2Array } else { Dim::D2 }, [size, size, 1], layers),
        };
        let (format, levels) = (image_format(ty)?, if is_sampled && self.has_levels { 3 } else { 1 });
        let texels =
            (0..levels).map(|level| extent.iter().map(|size| (size >> level).max(1)).product::<u32>() * layers).sum();
        Ok(Image { dim, format, extent, layers, levels, samples: 1, bytes: self.texels(format, texels) })
    }

    fn sampler(&mut self, compares: bool, filters: bool) -> Sampler {
        let filter = if filters { Filter::Linear } else { Filter::Nearest };
        Sampler {
            mag_filter: filter,
            min_filter: filter,
            mip_filter: filter,
            wrap: [if self.seed == 0 { Wrap::ClampToEdge } else { Wrap::Repeat }; 3],
            compare: if compares { Compare::Less } else { Compare::Never },
            // Levels of detail are approximate too.
            lod_bias: self.disturbed(1.0, 1.0 / 16.0) as f32 - 1.0,
            ..Sampler::default()
        }
    }

    fn draw(&mut self, interface: &Interface, vertices: u32) -> Draw {
        let first = self.seed.min(1) as u32;
        let mut draw = Draw { vertices, first_vertex: first, first_instance: first, ..Draw::default() };
        let locations = used_locations(&interface.inputs);
        for _ in 0..first + vertices {
            let values = self.locations(&interface.inputs);
            locations.iter().for_each(|&(at, _)| draw.attributes.entry(at).or_default().push(values[at as usize]));
        }
        draw
    }

    /// Linking may do anything to the varyings of a pipeline with a fragment shader, so only its picture shows them.
    fn pipeline(&mut self, interface: &Interface, assembly: Assembly) -> Result<PipelineDraw> {
        let is_drawn = interface.stage == Stage::Fragment;
        let mut vertex_sinks = vec![Sink::Position];
        for export in interface.exports.iter().filter(|export| export.is_rasterised()) {
            ensure!(
                is_drawn || export.scalars.iter().all(|scalar| scalar.bytes() >= 4),
                "16-bit outputs, which cannot be captured"
            );
            for &(sink, _) in &export.words {
                let is_open = is_drawn && matches!(sink, Sink::Location(_) | Sink::PointSize);
                vertex_sinks.extend(Some(sink).filter(|sink| !is_open && !vertex_sinks.contains(sink)));
            }
        }
        let feedback = [0, 1, 2, 3].map(|buffer| {
            let (stride, (start, vertices)) = (
                interface.feedback(buffer).0,
                if self.seed == 0 { (0, FEEDBACK_VERTICES) } else { (5, 121 - 7 * buffer) },
            );
            FeedbackBuffer {
                bytes: to_bytes(&vec![CLEAR_WORD; (vertices * stride / 4) as usize]),
                filled: start * stride,
            }
        });
        Ok(PipelineDraw {
            draw: self.draw(interface, assembly.vertices(if is_drawn { DRAWN_PRIMITIVES } else { PRIMITIVES })),
            assembly,
            vertex_sinks,
            feedback,
            targets: if is_drawn { used_locations(&interface.outputs) } else { Vec::new() },
            depth: interface.writes_depth,
        })
    }

    fn pixels(&mut self, interface: &Interface, alone: bool) -> Launch {
        let mut triangle =
            if alone { job::triangle_at([[2.0, 1.0], [3.25, 1.25], [2.25, 2.25]]) } else { job::triangle() };
        for corner in &mut triangle.corners {
            for coordinate in &mut corner.position[2..] {
                *coordinate = self.disturbed((*coordinate).into(), DISTURBANCE) as f32;
            }
            corner.parameters = job::by_location(self.locations(&interface.inputs));
        }
        Launch::Pixels { triangle, targets: used_locations(&interface.outputs), depth: interface.writes_depth }
    }
}

fn used_locations(fields: &Fields) -> Vec<(u32, Numeric)> {
    let mut locations: Vec<_> = fields.iter().map(|&(offset, scalar)| (offset / 16, numeric(scalar))).collect();
    locations.sort_by_key(|&(location, _)| location);
    locations.dedup_by_key(|&mut (location, _)| location);
    locations
}
