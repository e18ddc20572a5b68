//! Launches pixel programs over the quads that a triangle touches.

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::program::Program;
use wavescope_isa::{Generation, export_target};

use super::launch::{Launch, exported};
use super::tables::Constants;
use super::{Components, Options, Resources, Triangle};
use crate::error::{Error, Fault, Outcome};
use crate::export::Export;
use crate::format::Numeric;
use crate::wave::{Wave, lanes_of, low_bits, undefined};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pixel {
    /// The pixel's centre lies in the triangle.
    pub covered: bool,
    /// It is covered, but the shader discarded it. It then has no exports.
    pub killed: bool,
    /// By colour target. 16-bit export formats are widened to 32 bits.
    pub colours: [Components; 8],
    pub depth: Option<u32>,
    pub stencil: Option<u32>,
    pub sample_mask: Option<u32>,
}

/// The largest render target.
const MOST_PIXELS_ACROSS: u32 = 1 << 14;
/// The wave has one primitive, whose parameters start at this offset in LDS.
const PRIMITIVE_MASK: u32 = 0x180;
/// How many VGPRs each bit of SPI_PS_INPUT_ADDR stands for.
const INPUT_WIDTHS: [u16; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];

/// Runs a pixel program, and gives the rectangle's pixels row by row.
pub fn shade_pixels(
    program: &Program,
    resources: &mut Resources,
    triangle: &Triangle,
    options: &Options,
) -> Result<Vec<Pixel>, Error> {
    let constants = Constants { view_index: triangle.view_index, ..Constants::default() };
    Launch::run(program, &[HardwareStage::Ps], resources, &constants, options, |launch| {
        let ([left, top], [width, height]) = (triangle.origin, triangle.size);
        if left.saturating_add(width).max(top.saturating_add(height)) > MOST_PIXELS_ACROSS {
            return Fault::Launch.stop("the rectangle lies outside the largest render target");
        }
        let mut pixels = vec![Pixel::default(); (width * height) as usize];
        for positions in touched_quads(triangle).as_flattened().chunks(program.wave_size as usize) {
            let mut waves = [start_wave(launch, triangle, positions)?];
            let covered = waves[0].exec().bits;
            launch.run_group(&mut waves)?;
            let alive = surviving_lanes(program, &waves[0], covered)?;
            for lane in lanes_of(covered) {
                let [x, y] = positions[lane];
                let pixel = &mut pixels[((y - top) * width + x - left) as usize];
                (pixel.covered, pixel.killed) = (true, alive >> lane & 1 == 0);
                for export in waves[0].exports.iter().filter(|export| (export.lanes & alive) >> lane & 1 == 1) {
                    record(program, export, lane, pixel)
                        .map_err(|error| launch.runner.code.blame(export.offset, error))?;
                }
            }
        }
        Ok(pixels)
    })
}

fn touched_quads(triangle: &Triangle) -> Vec<[[u32; 2]; 4]> {
    let starts = |axis: usize| (triangle.origin[axis] & !1..triangle.origin[axis] + triangle.size[axis]).step_by(2);
    let quads = starts(1).flat_map(|y| starts(0).map(move |x| [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]]));
    quads.filter(|quad| quad.iter().any(|&pixel| triangle.covers(pixel))).collect()
}

/// Helper lanes get their inputs, but start outside EXEC.
fn start_wave(launch: &Launch, triangle: &Triangle, positions: &[[u32; 2]]) -> Outcome<Wave> {
    let program = launch.program;
    let [enabled, addressed] =
        ["SPI_PS_INPUT_ENA", "SPI_PS_INPUT_ADDR"].map(|name| program.register(name).unwrap_or(0));
    if enabled & 0x7f == 0 || enabled & 1 << 11 != 0 && enabled & 0xf == 0 || enabled & !addressed & 0xffff != 0 {
        return Fault::Launch.stop(format_args!("SPI_PS_INPUT_ENA cannot be {enabled:#x}"));
    }
    let mut wave = launch.wave(0, 0, &[PRIMITIVE_MASK])?;
    let lanes = low_bits(positions.len() as u32);
    let covered = lanes_of(lanes).fold(0, |mask, lane| mask | u64::from(triangle.covers(positions[lane])) << lane);
    wave.set_exec(covered.into());
    wave.helpers = !covered;
    wave.primitive_mask = PRIMITIVE_MASK;
    let interpolants = program.field("SPI_PS_IN_CONTROL", "NUM_INTERP").map_or(usize::MAX, |count| count as usize);
    wave.planes =
        program.layout.parameters.iter().take(interpolants).map(|parameter| triangle.planes(parameter)).collect();
    let mut vgpr = 0;
    for input in lanes_of(u64::from(addressed & 0xffff)) {
        for part in (0..INPUT_WIDTHS[input]).filter(|_| enabled >> input & 1 == 1) {
            launch.load_vgpr(&mut wave, vgpr + part, lanes, |lane| {
                input_value(triangle, input, positions[lane])[usize::from(part)]
            })?;
        }
        vgpr += INPUT_WIDTHS[input];
    }
    Ok(wave)
}

/// With one sample per pixel, the sample, the centre and the centroid are the same place.
fn input_value(triangle: &Triangle, input: usize, pixel: [u32; 2]) -> [u32; 3] {
    let ([x, y], [_, i, j], perspective) = (pixel, triangle.weights(pixel), triangle.perspective_weights(pixel));
    let inverse_w: f64 = perspective.iter().sum();
    let floats = match input {
        0..=2 => [perspective[1] / inverse_w, perspective[2] / inverse_w, 0.0],
        3 => [perspective[1], perspective[2], inverse_w],
        4..=6 => [i, j, 0.0],
        7 => [0.0; 3],
        8 | 9 => [f64::from(pixel[input - 8]) + 0.5; 3],
        10 => [triangle.depth(pixel); 3],
        11 => [1.0 / inverse_w; 3],
        12 => [if triangle.front_facing { 1.0 } else { -1.0 }; 3],
        13 => return [triangle.layer << 16; 3],
        14 => return [triangle.covers(pixel).into(); 3],
        _ => return [x | y << 16; 3],
    };
    floats.map(|value| (value as f32).to_bits())
}

/// From gfx10 on, a wave with nothing to export need not say so.
fn surviving_lanes(program: &Program, wave: &Wave, covered: u64) -> Outcome<u64> {
    let has_formats =
        ["SPI_SHADER_COL_FORMAT", "SPI_SHADER_Z_FORMAT"].iter().any(|name| program.register(name).unwrap_or(0) != 0);
    if wave.exports.is_empty() && !has_formats && program.target.generation >= Generation::Gfx10 {
        return Ok(covered);
    }
    match wave.exports.iter().rfind(|export| export.sets_coverage) {
        Some(export) if wave.exports.iter().any(|export| export.done) => Ok(covered & export.lanes),
        _ => Fault::Protocol
            .stop("a pixel wave ends without an export that is marked as the last and gives the coverage"),
    }
}

fn record(program: &Program, export: &Export, lane: usize, pixel: &mut Pixel) -> Outcome {
    let format = |register: &str, index: u8| program.register(register).unwrap_or(0) >> (4 * index) & 15;
    match export.target {
        export_target::NULL => {}
        export_target::MRTZ => {
            let format = format("SPI_SHADER_Z_FORMAT", 0);
            [pixel.depth, pixel.stencil, pixel.sample_mask, _] =
                convert(export, lane, format, program.target.generation)?;
        }
        target @ ..export_target::MRTZ => {
            let format = format("SPI_SHADER_COL_FORMAT", target);
            pixel.colours[usize::from(target)] = convert(export, lane, format, program.target.generation)?;
        }
        _ => return Fault::Unsupported.stop("the emulator does not model this export target in a pixel stage"),
    }
    Ok(())
}

/// The components that an export format takes from the sources.
fn convert(export: &Export, lane: usize, format: u32, generation: Generation) -> Outcome<Components> {
    let numeric = match format {
        0 => return Ok([None; 4]),
        1 => return exported(export, lane, 0b0001),
        2 => return exported(export, lane, 0b0011),
        3 if generation >= Generation::Gfx10 => {
            return exported(export, lane, 0b0011).map(|[r, a, ..]| [r, None, None, a]);
        }
        3 => return exported(export, lane, 0b1001),
        4 => Numeric::Float,
        5 => Numeric::Unorm,
        6 => Numeric::Snorm,
        7 => Numeric::Uint,
        8 => Numeric::Sint,
        _ => return exported(export, lane, 0b1111),
    };
    // Two channels share a source, and a shader may write only one of them.
    if (0..2).any(|index| export.source(index, lane).is_some_and(|word| word.undefined == u32::MAX)) {
        return Err(undefined("the exported value"));
    }
    Ok(std::array::from_fn(|channel| {
        let half = export.source(channel / 2, lane)?.rearrange(|bits| bits >> (16 * (channel % 2)) & 0xffff);
        half.value().map(|bits| numeric.expand(bits, 16))
    }))
}
