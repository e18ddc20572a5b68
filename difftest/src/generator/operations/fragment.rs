//! Derivatives and sampling, with exact results.
//!
//! The texture has 16 by 16 integer texels and five levels, and is not filtered. Coordinates stay clear of texel
//! borders, and implicit levels of detail are whole numbers.

use super::{Meaning, Operation};
use crate::generator::types::Type::{self, Float, Product, Uint};

const fn row(result: Type, text: &'static str, operands: &'static [Type]) -> Operation {
    Operation { result, text, operands, meaning: Meaning::Unmodelled, weight: 1, componentwise: false }
}

/// These need the whole quad to be running.
pub static QUAD_OPERATIONS: &[Operation] = &[
    row(Product, "dFdxFine(@0)", &[Float]),
    row(Product, "dFdyFine(@0)", &[Float]),
    row(Product, "fwidthFine(@0)", &[Float]),
    row(Product, "dFdxFine(dFdyFine(@0) + @1)", &[Float, Float]),
    row(Product, "dFdyCoarse(gl_FragCoord.y * float(dFdxFine(dFdyFine(@0)) > 0.0))", &[Float]),
    row(Uint, "texture(image, (gl_FragCoord.xy + dFdxFine(dFdyFine(floor(@0)))) / 16.0).x", &[Float]),
    row(Uint, "texture(image, (gl_FragCoord.xy + dFdxFine(dFdyFine(floor(@0)))) / 4.0).y", &[Float]),
    row(Uint, "texture(image, gl_FragCoord.yx / 8.0, 1.0).z", &[]),
    row(Uint, "textureOffset(image, gl_FragCoord.xy / 16.0, ivec2(3, -2)).w", &[]),
];

pub static OPERATIONS: &[Operation] = &[
    row(Uint, "texelFetch(image, ivec2(@0 & 7u, @1 & 7u), 1).x", &[Uint, Uint]),
    row(Uint, "textureLod(image, (floor(vec2(@0, @1)) + 0.5) / 16.0, float(@2 & 3u)).y", &[Float, Float, Uint]),
    row(Uint, "textureGather(image, (floor(vec2(@0, @1)) + 0.25) / 16.0, 2).z", &[Float, Float]),
    row(Uint, "textureGrad(image, vec2(floor(@0) + 0.5) / 16.0, vec2(0.125, 0.0), vec2(0.0, 0.125)).w", &[Float]),
];
