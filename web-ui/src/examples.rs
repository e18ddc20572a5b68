//! The example shaders, built into the page so that it opens without a further request.

use crate::document::Document;

pub struct Example {
    pub title: &'static str,
    /// The name and text of each. Several shaders form a pipeline.
    pub files: &'static [(&'static str, &'static str)],
}

impl Example {
    pub fn documents(&self) -> Vec<Document> {
        let document =
            |(name, text): &(&str, &str)| Document { is_example: true, ..Document::new(name, text.as_bytes()) };
        self.files.iter().map(document).collect()
    }
}

macro_rules! example {
    ($title:literal, $($name:literal),+) => {
        Example { title: $title, files: &[$(($name, include_str!(concat!("../../static/examples/", $name)))),+] }
    };
}

/// The page opens with the first.
pub const EXAMPLES: &[Example] = &[
    example!("Textured lighting", "lighting.frag"),
    example!("Tone mapping: a uniform branch", "tonemap.frag"),
    example!("Ray marching: a divergent loop", "raymarch.frag"),
    example!("Blur: loads in flight", "blur.frag"),
    example!("Skinning: register pressure", "skinning.vert"),
    example!("Matrix product: LDS tiles", "matmul.comp"),
    example!("Histogram: atomics", "histogram.comp"),
    example!("Running sum: across the lanes", "scan.comp"),
    example!("Primes: integer division", "primes.comp"),
    example!("Mandelbrot: doubles", "mandelbrot.frag"),
    example!("Four lights: packed halves", "halves.frag"),
    example!("Orbits: an array in scratch", "orbits.frag"),
    example!("Materials: non-uniform textures", "materials.frag"),
    example!("Full-screen triangle", "fullscreen.vert"),
    example!("Terrain: a tessellation pipeline", "terrain.vert", "terrain.tesc", "terrain.tese", "terrain.frag"),
    example!("Formats: a .pipe file", "formats.pipe"),
    example!("Ripples: Shadertoy style", "ripples.glsl"),
    example!("Particles: WGSL", "particles.wgsl"),
];
