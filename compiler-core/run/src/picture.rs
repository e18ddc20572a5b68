//! Pictures of eight bits a channel: what a run shows, and what textures are made from.

use serde::{Deserialize, Serialize};
use wavescope_emulator::{Components, Image};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub size: [u32; 2],
    /// Red, green, blue and alpha, row by row from the top.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Picture {
    /// The largest width and height.
    pub const MOST_ACROSS: u32 = 4096;

    pub fn check_size([width, height]: [u32; 2]) -> Result<(), String> {
        let most = Self::MOST_ACROSS;
        let fits = (1..=most).contains(&width) && (1..=most).contains(&height);
        fits.then_some(())
            .ok_or_else(|| format!("a picture is from 1 to {most} pixels across, not {width} by {height}"))
    }

    pub fn transparent(size: [u32; 2]) -> Self {
        Picture { size, bytes: vec![0; 4 * size[0] as usize * size[1] as usize] }
    }

    pub fn from_fn(size: [u32; 2], mut colour: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let positions = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y)));
        Picture { size, bytes: positions.map(|(x, y)| colour(x, y)).collect::<Vec<_>>().into_flattened() }
    }

    /// The first layer and sample of an image's largest level.
    pub(crate) fn of_image(image: &Image) -> Self {
        let texels = image.bytes.chunks(image.format.bytes()).step_by(image.samples as usize);
        let mut colours = texels.map(|texel| to_colour(image.format.decode(texel), image.format.is_integer()));
        Picture::from_fn([image.extent[0], image.extent[1]], |_, _| colours.next().unwrap_or_default())
    }

    pub fn pixels(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels()[(y * self.size[0] + x) as usize]
    }

    pub(crate) fn set_pixel(&mut self, [x, y]: [u32; 2], colour: [u8; 4]) {
        self.bytes.as_chunks_mut().0[(y * self.size[0] + x) as usize] = colour;
    }

    /// Takes the nearest pixels.
    pub(crate) fn resized(&self, size: [u32; 2]) -> Self {
        Picture::from_fn(size, |x, y| self.pixel(x * self.size[0] / size[0], y * self.size[1] / size[1]))
    }

    /// The next level of detail.
    pub(crate) fn halved(&self) -> Self {
        let [right, bottom] = self.size.map(|length| length - 1);
        Picture::from_fn(self.size.map(|length| (length / 2).max(1)), |x, y| {
            let four = [0, 1, 2, 3].map(|at| self.pixel((2 * x + at % 2).min(right), (2 * y + at / 2).min(bottom)));
            [0, 1, 2, 3].map(|channel| ((four.iter().map(|one| u32::from(one[channel])).sum::<u32>() + 2) / 4) as u8)
        })
    }
}

/// What an 8-bit target would hold: floats are clamped to [0, 1] and integers to [0, 255]. Missing alpha is opaque.
pub(crate) fn to_colour(components: Components, is_integer: bool) -> [u8; 4] {
    let narrow = |bits: u32| match is_integer {
        true => bits.cast_signed().clamp(0, 255) as u8,
        false => (f32::from_bits(bits) * 255.0 + 0.5) as u8,
    };
    std::array::from_fn(|channel| components[channel].map_or(if channel == 3 { 255 } else { 0 }, narrow))
}
