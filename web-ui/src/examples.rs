//! The example shaders, built into the page so that it opens without a further request.

use crate::document::Document;

pub struct Example {
    pub title: &'static str,
    pub name: &'static str,
    pub text: &'static str,
}

impl Example {
    pub fn document(&self) -> Document {
        Document { is_example: true, ..Document::new(self.name, self.text.as_bytes()) }
    }
}

macro_rules! example {
    ($title:literal, $name:literal) => {
        Example { title: $title, name: $name, text: include_str!(concat!("../../static/examples/", $name)) }
    };
}

/// The page opens with the first.
pub const EXAMPLES: [Example; 9] = [
    example!("Textured lighting", "lighting.frag"),
    example!("Ray marching: a divergent loop", "raymarch.frag"),
    example!("Tone mapping: a uniform branch", "tonemap.frag"),
    example!("Skinning: register pressure", "skinning.vert"),
    example!("Full-screen triangle", "fullscreen.vert"),
    example!("Matrix product: LDS tiles", "matmul.comp"),
    example!("Histogram: atomics", "histogram.comp"),
    example!("Ripples: Shadertoy style", "ripples.glsl"),
    example!("Particles: WGSL", "particles.wgsl"),
];
