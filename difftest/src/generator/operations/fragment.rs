//! Derivatives and sampling, with exact results.
//!
//! The texture is not filtered. Coordinates stay clear of texel borders, and implicit levels of detail are whole.

use super::subgroup::{Lanes, row};
use super::{Operands, Operation, table};
use crate::generator::environment::texel;
use crate::generator::types::Type::{Float, Product, Uint};

/// These need the whole quad, which is their subgroup, to be running.
#[rustfmt::skip]
pub static QUAD_OPERATIONS: &[Operation] = &[
    row(Product, "dFdxFine(@0)", &[Float], |quad| difference(quad, 0, ACROSS).to_bits()),
    row(Product, "dFdyFine(@0)", &[Float], |quad| difference(quad, 0, DOWN).to_bits()),
    row(Product, "fwidthFine(@0)", &[Float], |quad| (difference(quad, 0, ACROSS).abs() + difference(quad, 0, DOWN).abs()).to_bits()),
    row(Product, "dFdxFine(dFdyFine(@0) + @1)", &[Float, Float], |quad| (twist(quad, |x| x) + difference(quad, 1, ACROSS)).to_bits()),
    row(Product, "dFdyCoarse(gl_FragCoord.y * float(dFdxFine(dFdyFine(@0)) > 0.0))", &[Float], |quad| f64::from(twist(quad, |x| x) > 0.0).to_bits()),
    row(Uint, "texture(image, (gl_FragCoord.xy + dFdxFine(dFdyFine(floor(@0)))) / 16.0).x", &[Float], |quad| shifted_texel(quad, 0, 0)),
    row(Uint, "texture(image, (gl_FragCoord.xy + dFdxFine(dFdyFine(floor(@0)))) / 4.0).y", &[Float], |quad| shifted_texel(quad, 2, 1)),
    row(Uint, "texture(image, (gl_FragCoord.yx + 0.25) / 8.0, 1.0).z", &[], |quad| texel(2, [quad.pixel[1] / 2, quad.pixel[0] / 2], 2).into()),
    row(Uint, "textureOffset(image, gl_FragCoord.xy / 16.0, ivec2(3, -2)).w", &[], |quad| texel(0, [quad.pixel[0] + 3, quad.pixel[1] - 2], 3).into()),
];

pub static OPERATIONS: &[Operation] = table! {
    1 Uint "texelFetch(image, ivec2(@0 & 7u, @1 & 7u), 1).x" (Uint, Uint) |x| texel(1, [x.int(0), x.int(1)], 0);
    1 Uint "textureLod(image, (floor(vec2(@0, @1)) + 0.5) / 16.0, float(@2 & 3u)).y" (Float, Float, Uint)
        |x| texel(x.uint(2) & 3, [0, 1].map(|axis| floor(x, axis) >> (x.uint(2) & 3)), 1);
    1 Uint "textureGather(image, (floor(vec2(@0, @1)) + 0.25) / 16.0, 2).z" (Float, Float)
        |x| texel(0, [floor(x, 0), floor(x, 1) - 1], 2);
    1 Uint "textureGrad(image, vec2(floor(@0) + 0.5) / 16.0, vec2(0.125, 0.0), vec2(0.0, 0.125)).w" (Float)
        |x| texel(1, [floor(x, 0) >> 1; 2], 3);
};

/// The bits of a lane's place in its quad.
const ACROSS: usize = 1;
const DOWN: usize = 2;

fn floor(operands: Operands, index: usize) -> i32 {
    operands.float(index).floor() as i32
}

fn difference(quad: &Lanes, operand: usize, direction: usize) -> f64 {
    let at = |lane: usize| f64::from_bits(quad.operands[operand][lane]);
    at(quad.me | direction) - at(quad.me & !direction)
}

/// The derivative in both directions of a function of the first operand, which is the same in the whole quad.
fn twist(quad: &Lanes, function: fn(f64) -> f64) -> f64 {
    let at = |lane: usize| function(f64::from_bits(quad.operands[0][lane]));
    at(3) - at(2) - at(1) + at(0)
}

fn shifted_texel(quad: &Lanes, level: u32, channel: u32) -> u64 {
    texel(level, quad.pixel.map(|coordinate| coordinate + twist(quad, f64::floor) as i32), channel).into()
}
