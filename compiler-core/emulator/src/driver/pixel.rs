//! Launches pixel programs over the quads that a triangle touches.

use wavescope_isa::launch::{HardwareStage, export_format};
use wavescope_isa::program::Program;
use wavescope_isa::{Generation, export_target};

use super::launch::{Launch, exported};
use super::raster::Sample;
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

/// A covered pixel, with the place where it was shaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shaded {
    pub position: [u32; 2],
    pub wave_number: u64,
    pub lane: usize,
    pub pixel: Pixel,
}

/// The largest render target.
const MOST_PIXELS_ACROSS: u32 = 1 << 14;
/// The wave has one primitive, whose parameters start at this offset in LDS.
const PRIMITIVE_MASK: u32 = 0x180;
/// How many VGPRs each bit of SPI_PS_INPUT_ADDR stands for.
const INPUT_WIDTHS: [u16; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];

/// The bits of SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR.
mod input {
    pub const PERSPECTIVE_SAMPLE: usize = 0;
    pub const PERSPECTIVE_CENTROID: usize = 2;
    pub const PULL_MODEL: usize = 3;
    pub const LINEAR_SAMPLE: usize = 4;
    pub const LINEAR_CENTROID: usize = 6;
    pub const LINE_STIPPLE: usize = 7;
    pub const X: usize = 8;
    pub const Y: usize = 9;
    pub const Z: usize = 10;
    pub const W: usize = 11;
    pub const FRONT_FACE: usize = 12;
    pub const ANCILLARY: usize = 13;
    pub const COVERAGE: usize = 14;
}

/// Runs a pixel program, and gives the rectangle's pixels row by row.
pub fn shade_pixels(
    program: &Program,
    resources: &mut Resources,
    triangle: &Triangle,
    options: &Options,
) -> Result<Vec<Pixel>, Error> {
    let ([left, top], [width, height], mut pixels) = (triangle.origin, triangle.size, Vec::new());
    check_rectangle(triangle).map_err(|error| *error)?;
    pixels.resize((width * height) as usize, Pixel::default());
    let mut keep = |Shaded { position: [x, y], pixel, .. }: &Shaded| {
        pixels[((y - top) * width + x - left) as usize] = pixel.clone();
    };
    shade_each_pixel(program, resources, std::slice::from_ref(triangle), options, &mut keep)?;
    Ok(pixels)
}

/// Runs a pixel program over triangles of one view in turn, and hands over each covered pixel once its wave has ended.
pub fn shade_each_pixel(
    program: &Program,
    resources: &mut Resources,
    triangles: &[Triangle],
    options: &Options,
    take: &mut dyn FnMut(&Shaded),
) -> Result<(), Error> {
    let constants =
        Constants { view_index: triangles.first().map_or(0, |first| first.view_index), ..Default::default() };
    Launch::run(program, &[HardwareStage::Ps], resources, &constants, options, |launch| {
        let stage = PixelStage::new(program)?;
        for triangle in triangles {
            check_rectangle(triangle)?;
            let (mut quads, mut samples) = (triangle.touched_quads().peekable(), Vec::new());
            while quads.peek().is_some() {
                samples.clear();
                samples.extend(quads.by_ref().take(program.wave_size as usize / 4).flatten());
                stage.run_wave(launch, triangle, &samples, take)?;
            }
        }
        Ok(())
    })
}

fn check_rectangle(Triangle { origin: [left, top], size: [width, height], .. }: &Triangle) -> Outcome {
    if left.saturating_add(*width).max(top.saturating_add(*height)) > MOST_PIXELS_ACROSS {
        return Fault::Launch.stop("the rectangle lies outside the largest render target");
    }
    Ok(())
}

/// The hardware needs some barycentric coordinates, and for w some that are perspective.
fn can_enable(inputs: u32) -> bool {
    let has_any_up_to = |last: usize| inputs.trailing_zeros() as usize <= last;
    has_any_up_to(if inputs >> input::W & 1 == 1 { input::PULL_MODEL } else { input::LINEAR_CENTROID })
}

/// What the registers say of every wave.
struct PixelStage<'a> {
    program: &'a Program,
    enabled_inputs: u32,
    addressed_inputs: u32,
    interpolants: usize,
    colour_formats: u32,
    colour_channels: u32,
    depth_format: u32,
}

impl<'a> PixelStage<'a> {
    fn new(program: &'a Program) -> Outcome<Self> {
        let names = ["SPI_PS_INPUT_ENA", "SPI_PS_INPUT_ADDR", "SPI_SHADER_COL_FORMAT", "SPI_SHADER_Z_FORMAT"];
        let [enabled, addressed, colour_formats, depth_format] = names.map(|name| program.register(name).unwrap_or(0));
        if !can_enable(enabled) || enabled & !addressed & 0xffff != 0 {
            return Fault::Launch.stop(format_args!("SPI_PS_INPUT_ENA cannot be {enabled:#x}"));
        }
        Ok(PixelStage {
            program,
            enabled_inputs: enabled,
            addressed_inputs: addressed,
            interpolants: program.field("SPI_PS_IN_CONTROL", "NUM_INTERP").map_or(usize::MAX, |count| count as usize),
            colour_formats,
            colour_channels: program.register("CB_SHADER_MASK").unwrap_or(u32::MAX),
            depth_format,
        })
    }

    fn run_wave(
        &self,
        launch: &mut Launch,
        triangle: &Triangle,
        samples: &[Sample],
        take: &mut dyn FnMut(&Shaded),
    ) -> Outcome {
        let (wave_number, mut waves) = (launch.runner.counts.waves, [self.start_wave(launch, triangle, samples)?]);
        let covered = waves[0].exec().bits;
        launch.run_group(&mut waves)?;
        let alive = self.surviving_lanes(&waves[0], covered)?;
        for lane in lanes_of(covered) {
            let pixel = Pixel { covered: true, killed: alive >> lane & 1 == 0, ..Pixel::default() };
            let mut shaded = Shaded { position: samples[lane].position, wave_number, lane, pixel };
            for export in waves[0].exports.iter().filter(|export| (export.lanes & alive) >> lane & 1 == 1) {
                let recorded = self.record(export, lane, &mut shaded.pixel);
                recorded.map_err(|error| launch.runner.code.blame(export.offset, error))?;
            }
            take(&shaded);
        }
        Ok(())
    }

    /// Helper lanes get their inputs, but start outside EXEC.
    fn start_wave(&self, launch: &Launch, triangle: &Triangle, samples: &[Sample]) -> Outcome<Wave> {
        let mut wave = launch.wave(0, 0, &[PRIMITIVE_MASK])?;
        let covered = samples.iter().rfold(0, |mask, sample| mask << 1 | u64::from(sample.is_covered));
        wave.set_exec(covered.into());
        wave.helpers = !covered;
        wave.primitive_mask = PRIMITIVE_MASK;
        let parameters = self.program.layout.parameters.iter().take(self.interpolants);
        wave.planes = parameters.map(|parameter| triangle.planes(parameter)).collect();
        let (lanes, mut vgpr) = (low_bits(samples.len() as u32), 0);
        for input in lanes_of(u64::from(self.addressed_inputs & 0xffff)) {
            for part in (0..INPUT_WIDTHS[input]).filter(|_| self.enabled_inputs >> input & 1 == 1) {
                let value = |lane: usize| input_value(triangle, input, &samples[lane])[usize::from(part)];
                launch.load_vgpr(&mut wave, vgpr + part, lanes, value)?;
            }
            vgpr += INPUT_WIDTHS[input];
        }
        Ok(wave)
    }

    /// From gfx10 on, a wave with nothing to export need not say so.
    fn surviving_lanes(&self, wave: &Wave, covered: u64) -> Outcome<u64> {
        let has_formats = self.colour_formats | self.depth_format != 0;
        if wave.exports.is_empty() && !has_formats && self.program.target.generation >= Generation::Gfx10 {
            return Ok(covered);
        }
        match wave.exports.iter().rfind(|export| export.sets_coverage) {
            Some(export) if wave.exports.iter().any(|export| export.done) => Ok(covered & export.lanes),
            _ => Fault::Protocol
                .stop("a pixel wave ends without an export that is marked as the last and gives the coverage"),
        }
    }

    fn record(&self, export: &Export, lane: usize, pixel: &mut Pixel) -> Outcome {
        let generation = self.program.target.generation;
        let converted = |formats: u32| convert(export, lane, formats & 15, generation);
        match export.target {
            export_target::NULL => {}
            export_target::MRTZ => [pixel.depth, pixel.stencil, pixel.sample_mask, _] = converted(self.depth_format)?,
            target @ ..export_target::MRTZ => {
                // The exports go in turn to the targets that have any channel.
                let mut targets = (0..8).filter(|target| self.colour_channels >> (4 * target) & 15 != 0);
                let colour = converted(self.colour_formats >> (4 * target))?;
                targets.nth(target.into()).into_iter().for_each(|target| pixel.colours[target] = colour);
            }
            // Each of the two has both sources of every other pixel, in that pixel's pair of lanes.
            target
                if generation >= Generation::Gfx11
                    && let Some(parity @ 0..2) = target.checked_sub(export_target::DUAL_SOURCE0) =>
            {
                for source in (0..2).filter(|_| lane % 2 == usize::from(parity)) {
                    pixel.colours[source] =
                        convert(export, lane & !1 | source, self.colour_formats >> (4 * source) & 15, generation)?;
                }
            }
            _ => return Fault::Unsupported.stop("the emulator does not model this export target in a pixel stage"),
        }
        Ok(())
    }
}

/// With one sample per pixel, the sample, the centre and the centroid are the same place.
fn input_value(triangle: &Triangle, input: usize, sample: &Sample) -> [u32; 3] {
    let &Sample { position: [x, y], weights, is_covered } = sample;
    let perspective = || {
        let [first, i, j] = triangle.perspective_weights(weights);
        [i, j, first + i + j]
    };
    let floats = match input {
        input::PERSPECTIVE_SAMPLE..=input::PERSPECTIVE_CENTROID => {
            let [i, j, inverse_w] = perspective();
            [i / inverse_w, j / inverse_w, 0.0]
        }
        input::PULL_MODEL => perspective(),
        input::LINEAR_SAMPLE..=input::LINEAR_CENTROID => [weights[1], weights[2], 0.0],
        input::LINE_STIPPLE => [0.0; 3],
        input::X | input::Y => [f64::from(sample.position[input - input::X]) + 0.5; 3],
        input::Z => [triangle.depth(weights); 3],
        input::W => [1.0 / perspective()[2]; 3],
        input::FRONT_FACE => [if triangle.front_facing { 1.0 } else { -1.0 }; 3],
        input::ANCILLARY => return [triangle.layer << 16; 3],
        input::COVERAGE => return [is_covered.into(); 3],
        _ => return [x | y << 16; 3],
    };
    floats.map(|value| (value as f32).to_bits())
}

/// The components that an export format takes from the sources.
fn convert(export: &Export, lane: usize, format: u32, generation: Generation) -> Outcome<Components> {
    use export_format::*;
    let numeric = match format {
        0 => return Ok([None; 4]),
        R32 => return exported(export, lane, 0b0001),
        GR32 => return exported(export, lane, 0b0011),
        AR32 if generation >= Generation::Gfx10 => {
            return exported(export, lane, 0b0011).map(|[r, a, ..]| [r, None, None, a]);
        }
        AR32 => return exported(export, lane, 0b1001),
        FLOAT16 => Numeric::Float,
        UNORM16 => Numeric::Unorm,
        SNORM16 => Numeric::Snorm,
        UINT16 => Numeric::Uint,
        SINT16 => Numeric::Sint,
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
