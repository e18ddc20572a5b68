//! One run of a shader, described so that lavapipe and the emulator can both do it, and what comes of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wavescope_emulator::{
    self as emulator, Corner, Draw, Error, Numeric, Options, Pixel, Resources, Tessellator, Triangle,
};
use wavescope_isa::launch::Varying;
use wavescope_isa::program::Program;

use crate::pipeline::PipelineDraw;

/// The width and height of the colour and depth targets.
pub const TARGET_SIZE: u32 = 16;
/// What targets hold before the draw. As a float it is about 0.0003, so it can be a depth.
pub const CLEAR_WORD: u32 = 0x399d_1234;

#[derive(Clone, Debug)]
pub struct Job {
    pub resources: Resources,
    /// The sets and bindings that the shader may write.
    pub written: Vec<(u32, u32)>,
    pub launch: Launch,
}

#[derive(Clone, Debug)]
pub enum Launch {
    Dispatch([u32; 3]),
    Vertices { draw: Draw, locations: Vec<u32> },
    Pixels { triangle: Triangle, targets: Vec<(u32, Numeric)>, depth: bool },
    Pipeline(Box<PipelineDraw>),
}

/// Somewhere that a shader leaves results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sink {
    /// All the array elements of a set and binding, one after the other.
    Memory(u32, u32),
    /// Four words per vertex.
    Position,
    Location(u32),
    /// These three use only the first of the four.
    PointSize,
    Layer,
    Viewport,
    /// Four of the clip distances, which the cull distances follow.
    Distances(u8),
    /// A whole transform feedback buffer.
    Feedback(u32),
    /// How far each of the four is filled.
    FeedbackCounters,
    /// Four words per pixel.
    Colour(u32),
    Depth,
}

/// The words of each sink, in the order of [`Job::sinks`]. `None` where the shader exported nothing.
pub type Output = Vec<Vec<Option<u32>>>;

impl Job {
    pub fn sinks(&self) -> Vec<Sink> {
        let mut sinks: Vec<_> = self.written.iter().map(|&(set, binding)| Sink::Memory(set, binding)).collect();
        match &self.launch {
            Launch::Dispatch(_) => {}
            Launch::Pipeline(pipeline) => sinks.extend(pipeline.sinks()),
            Launch::Vertices { locations, .. } => {
                sinks.extend(std::iter::once(Sink::Position).chain(locations.iter().copied().map(Sink::Location)));
            }
            Launch::Pixels { targets, depth, .. } => {
                sinks.extend(
                    targets.iter().map(|&(target, _)| Sink::Colour(target)).chain(depth.then_some(Sink::Depth)),
                );
            }
        }
        sinks
    }

    /// Only a pipeline has more than one program.
    pub fn emulate(
        &self,
        programs: &[Program],
        tessellator: Option<Tessellator>,
        options: &Options,
    ) -> Result<Output, Error> {
        let (program, mut resources) = (&programs[0], self.resources.clone());
        let (mut vertices, mut pixels) = (Vec::new(), Vec::new());
        match &self.launch {
            Launch::Dispatch(groups) => drop(emulator::dispatch(program, &mut resources, *groups, options)?),
            Launch::Vertices { draw, .. } => {
                vertices = emulator::shade_vertices(program, &mut resources, draw, options)?
            }
            Launch::Pixels { triangle, .. } => {
                pixels = emulator::shade_pixels(program, &mut resources, triangle, options)?
            }
            Launch::Pipeline(pipeline) => return pipeline.emulate(programs, &mut resources, tessellator, options),
        }
        let words = |sink| match sink {
            Sink::Memory(set, binding) => {
                let elements = resources.bindings[&(set, binding)].iter().filter_map(|resource| resource.bytes());
                elements.flat_map(to_words).map(Some).collect()
            }
            Sink::Position => vertices.iter().flat_map(|vertex| vertex.positions[0]).collect(),
            Sink::Location(location) => {
                let exported = vertices.iter().map(|vertex| vertex.parameters.get(&Varying::Location(location)));
                exported.flat_map(|components| components.copied().unwrap_or_default()).collect()
            }
            _ => pixel_words(&pixels, sink),
        };
        Ok(self.sinks().into_iter().map(words).collect())
    }
}

/// A colour target, or else the depth target, once the pixels are drawn.
pub fn pixel_words(pixels: &[Pixel], sink: Sink) -> Vec<Option<u32>> {
    let drawn = |pixel: &Pixel| pixel.covered && !pixel.killed;
    if let Sink::Colour(target) = sink {
        let colour = |pixel| if drawn(pixel) { pixel.colours[target as usize] } else { [Some(CLEAR_WORD); 4] };
        return pixels.iter().flat_map(colour).collect();
    }
    let clamped = |word| f32::from_bits(word).clamp(0.0, 1.0).to_bits();
    pixels.iter().map(|pixel| if drawn(pixel) { pixel.depth.map(clamped) } else { Some(CLEAR_WORD) }).collect()
}

/// A triangle over about half of the target, with many partly covered quads and no pixel centre on an edge.
const CORNERS: [[f32; 2]; 3] = [[0.25, 0.125], [15.75, 2.0], [3.0, 15.875]];

pub fn triangle() -> Triangle {
    triangle_at(CORNERS)
}

/// Whether [`triangle`] covers the pixel's centre.
pub fn is_covered(x: u32, y: u32) -> bool {
    let (x, y) = (x as f32 + 0.5, y as f32 + 0.5);
    (0..3).all(|edge| {
        let ([from_x, from_y], [to_x, to_y]) = (CORNERS[edge], CORNERS[(edge + 1) % 3]);
        (to_x - from_x) * (y - from_y) > (to_y - from_y) * (x - from_x)
    })
}

pub fn triangle_at(places: [[f32; 2]; 3]) -> Triangle {
    let depths = [[0.25, 1.0], [0.5, 2.0], [0.75, 1.5]];
    let corners = std::array::from_fn(|index| {
        let ([x, y], [z, w]) = (places[index], depths[index]);
        Corner { position: [x, y, z, w], parameters: BTreeMap::new() }
    });
    Triangle { corners, size: [TARGET_SIZE; 2], front_facing: true, ..Triangle::default() }
}

pub fn by_location(values: impl IntoIterator<Item = [u32; 4]>) -> BTreeMap<Varying, [u32; 4]> {
    (0..).map(Varying::Location).zip(values).collect()
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}
