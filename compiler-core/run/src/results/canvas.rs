//! Collects shaded pixels into a picture for each colour target, and remembers which wave shaded each.

use wavescope_emulator::Shaded;

use crate::Picture;
use crate::picture::to_colour;
use crate::reflect::Block;

const NO_WAVE: u32 = u32::MAX;
/// From cheap to dear. It grows lighter throughout, so it reads without its hues too.
const HEAT: [[f32; 3]; 5] =
    [[16.0, 12.0, 60.0], [105.0, 24.0, 120.0], [200.0, 60.0, 75.0], [248.0, 148.0, 20.0], [252.0, 250.0, 170.0]];

pub struct Canvas {
    targets: Vec<Target>,
    waves: WaveMap,
    pub pixels_out: u64,
}

struct Target {
    name: String,
    location: usize,
    is_integer: bool,
    picture: Picture,
}

/// Where each pixel was shaded, and at what cost.
#[derive(Clone, Debug, Default)]
pub struct WaveMap {
    size: [u32; 2],
    /// By pixel, the wave's number times 64, plus the lane.
    lanes: Vec<u32>,
    /// By wave.
    cycles: Vec<u64>,
}

impl Canvas {
    pub fn new(outputs: &Block, size: [u32; 2]) -> Self {
        let mut targets: Vec<Target> = Vec::new();
        for field in &outputs.fields {
            let elements = field.arrays.first().map_or(1, |axis| axis.length.min(8));
            for (index, location) in (0..elements).map(|index| (index, field.element(index).offset as usize / 16)) {
                if location < 8 && targets.iter().all(|target| target.location != location) {
                    let (name, picture) = (field.name.replace("[]", &format!("[{index}]")), Picture::transparent(size));
                    targets.push(Target { name, location, is_integer: !field.scalar.is_float(), picture });
                }
            }
        }
        targets.sort_by_key(|target| target.location);
        let waves = WaveMap { size, lanes: vec![NO_WAVE; (size[0] * size[1]) as usize], cycles: Vec::new() };
        Canvas { targets, waves, pixels_out: 0 }
    }

    pub fn draw(&mut self, &Shaded { position: [x, y], wave_number, lane, ref pixel }: &Shaded) {
        self.waves.lanes[(y * self.waves.size[0] + x) as usize] = (wave_number as u32) << 6 | lane as u32;
        if !pixel.killed {
            self.pixels_out += 1;
            for target in &mut self.targets {
                target.picture.set_pixel([x, y], to_colour(pixel.colours[target.location], target.is_integer));
            }
        }
    }

    pub fn finish(self, cycles: &[u64]) -> (Vec<(String, Picture)>, WaveMap) {
        let pictures = self.targets.into_iter().map(|target| (target.name, target.picture));
        (pictures.collect(), WaveMap { cycles: cycles.into(), ..self.waves })
    }
}

impl WaveMap {
    /// The wave and the lane that shaded a pixel.
    pub fn at(&self, [x, y]: [u32; 2]) -> Option<(u64, u32)> {
        let packed = (x < self.size[0] && y < self.size[1]).then(|| self.lanes[(y * self.size[0] + x) as usize])?;
        (packed != NO_WAVE).then_some((u64::from(packed >> 6), packed & 63))
    }

    /// The cycles of the cheapest and the dearest wave.
    pub fn range(&self) -> [u64; 2] {
        [self.cycles.iter().min(), self.cycles.iter().max()].map(|cycles| cycles.copied().unwrap_or(0))
    }

    /// Colours each pixel by its wave's cycles, on a scale from none to those of the dearest wave.
    pub fn heat(&self) -> Picture {
        let steps = (HEAT.len() - 1) as f32 / self.range()[1].max(1) as f32;
        let colour = |&cycles: &u64| {
            let position = cycles as f32 * steps;
            let below = (position as usize).min(HEAT.len() - 2);
            let mix = |channel: usize| {
                let (low, high) = (HEAT[below][channel], HEAT[below + 1][channel]);
                (low + (high - low) * (position - below as f32)) as u8
            };
            [mix(0), mix(1), mix(2), 255]
        };
        let colours: Vec<[u8; 4]> = self.cycles.iter().map(colour).collect();
        Picture::from_fn(self.size, |x, y| self.at([x, y]).map_or([0; 4], |(wave, _)| colours[wave as usize]))
    }
}
