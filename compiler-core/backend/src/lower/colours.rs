//! A fragment shader's outputs as exports, each in the narrowest format that its target takes.
//!
//! With no targets in the pipeline's state, every output is kept, at 32 bits a component. The exports are numbered
//! without gaps: the hardware gives them in turn to the targets that CB_SHADER_MASK names.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Builder, Launch, Output, Packing, Type, Value};
use wavescope_isa::export_target;
use wavescope_isa::launch::export_format::*;
use wavescope_source::{ColourTarget, Format, Numeric, PipelineState};

use super::exports::{Channels, export};
use super::{Lowering, launch};

const ALPHA: u8 = 1 << 3;

/// Channels, each after their location or their export target.
type Exports = SmallVec<[(u8, Channels); 4]>;

/// The second source of dual-source blending has location 1, and goes to the first target.
fn target_of(state: &PipelineState, location: u8) -> Option<&ColourTarget> {
    match location {
        1 if state.dual_source_blend => state.colour_target(0),
        2.. if state.dual_source_blend => None,
        _ => state.colour_target(location.into()),
    }
}

/// A bit for each channel of an output that the pipeline uses.
pub(super) fn wanted_channels(state: &PipelineState, location: u8) -> u8 {
    let for_coverage = if location == 0 && state.alpha_to_coverage { ALPHA } else { 0 };
    let Some(target) = target_of(state, location) else { return for_coverage };
    let present = target.format.channels().iter().rfold(0, |mask, channel| mask << 1 | u8::from(channel.is_some()));
    let written = target.write_mask & present;
    let reads_alpha = target.blend_reads_alpha || state.dual_source_blend || target.blend && present & ALPHA != 0;
    written | for_coverage | if written != 0 && reads_alpha { ALPHA } else { 0 }
}

/// The narrowest of 32 bits that has these channels.
fn wide_format(channels: u8) -> u32 {
    match channels {
        0b0001 => R32,
        0b0010 | 0b0011 => GR32,
        0b1000 | 0b1001 => AR32,
        _ => ABGR32,
    }
}

/// Chips with RB+ take only these, and every other chip takes them too.
fn export_format(state: &PipelineState, location: u8) -> u32 {
    let Some(&ColourTarget { format, blend, .. }) = target_of(state, location) else { return AR32 };
    match (format.numeric(), format.max_bits()) {
        (Numeric::Unorm, 16) if !blend => UNORM16,
        (Numeric::Snorm, 16) if !blend => SNORM16,
        (Numeric::Unorm | Numeric::Snorm | Numeric::Uscaled | Numeric::Sscaled, 16) | (_, 32..) => {
            let colours = (1 << format.channels().iter().flatten().count()) - 1;
            wide_format(colours | wanted_channels(state, location))
        }
        (Numeric::Uint, _) => UINT16,
        (Numeric::Sint, _) => SINT16,
        _ => FLOAT16,
    }
}

impl Lowering<'_> {
    pub(super) fn export_pixel(&mut self, builder: &mut Builder) {
        let (state, abilities) = (&self.config.options.state, self.config.abilities);
        let mut exports: Exports = self.depth_export().into_iter().collect();
        let mut colours = self.written_colours();
        let is_dual = state.dual_source_blend && target_of(state, 0).is_some() && !colours.is_empty();
        if is_dual {
            colours = both_sources(builder, &colours);
        }
        for (index, (location, channels)) in (0..).zip(colours) {
            let format = match state.colour_targets.is_empty() {
                true => plain_format(channels.mask()),
                false => export_format(state, if is_dual { 0 } else { location }),
            };
            self.launched.usage.colour_formats |= format << (4 * index);
            self.launched.usage.pixel.colour_channels |= channel_mask(format) << (4 * location);
            let target = target_of(state, location).map(|target| target.format);
            exports.push((export_target::MRT0 + index, self.in_format(builder, channels, format, target)));
        }
        if exports.is_empty() && (self.launched.usage.pixel.kills || !abilities.optional_pixel_export) {
            // The valid mask travels in the first target's export memory.
            self.launched.usage.colour_formats = R32;
            exports.push((self.config.null_export_target(), Channels::default()));
        }
        export_all(builder, &exports, is_dual && abilities.pairs_dual_sources);
    }

    /// By location.
    fn written_colours(&self) -> Exports {
        let colour = |(&output, &channels)| match output {
            Output::Location(location) => Some((location, channels)),
            _ => None,
        };
        self.outputs.iter().filter_map(colour).collect()
    }

    fn depth_export(&mut self) -> Option<(u8, Channels)> {
        let mut depth = self.gather([Some(Output::Depth), Some(Output::Stencil), Some(Output::SampleMask), None])?;
        let pixel = &mut self.launched.usage.pixel;
        [pixel.writes_depth, pixel.writes_stencil, pixel.writes_sample_mask, _] = depth.values.map(|it| it.is_some());
        if self.config.options.state.alpha_to_coverage && self.config.abilities.coverage_alpha_beside_depth {
            depth.values[3] = self.output((Output::Location(0), 3));
        }
        self.launched.usage.depth_format = plain_format(depth.mask());
        Some((export_target::MRTZ, depth))
    }

    /// The sources of an export that has this format.
    fn in_format(
        &self,
        builder: &mut Builder,
        mut channels: Channels,
        format: u32,
        target: Option<Format>,
    ) -> Channels {
        let packing = match format {
            FLOAT16 => Packing::Half,
            UNORM16 => Packing::Unorm,
            SNORM16 => Packing::Snorm,
            UINT16 => Packing::Unsigned,
            SINT16 => Packing::Signed,
            _ => {
                if format == AR32 && self.config.abilities.alpha_follows_red {
                    channels.values.swap(1, 3);
                }
                return channels;
            }
        };
        builder.origin = channels.origin.unwrap_or(builder.origin);
        for (value, channel) in channels.values.iter_mut().zip(target.map(Format::channels).unwrap_or_default()) {
            *value = value.map(|value| channel.map_or(value, |channel| clamp(builder, value, packing, channel.bits)));
        }
        let [low, high] = [0, 2].map(|first| {
            let pair = [channels.values[first], channels.values[first + 1]];
            let args = pair.map(|value| value.unwrap_or_else(|| builder.u32(0)));
            (pair != [None; 2]).then(|| launch(builder, Launch::Pack(packing), Type::B32, &args))
        });
        Channels { values: [low, high, None, None], ..channels }
    }
}

/// With `ends_in_pair`, the last two are the sources of a blend, which go out as one.
fn export_all(builder: &mut Builder, exports: &[(u8, Channels)], ends_in_pair: bool) {
    let (single, pair) = exports.split_at(exports.len() - if ends_in_pair { 2 } else { 0 });
    for (index, &(target, channels)) in single.iter().enumerate() {
        export(builder, target, channels, index + 1 == exports.len());
    }
    if let [(_, first), (_, second)] = pair {
        let values: SmallVec<[Value; 8]> = first.values.into_iter().chain(second.values).flatten().collect();
        launch(builder, Launch::ExportSources { mask: first.mask() }, Type::Void, &values);
    }
}

/// Of 32 bits, with each channel in its own place.
fn plain_format(channels: u8) -> u32 {
    wide_format(if channels & ALPHA == 0 { channels } else { 0b1111 })
}

/// The blender wants the same channels of both sources.
fn both_sources(builder: &mut Builder, written: &[(u8, Channels)]) -> Exports {
    let mask = written.iter().fold(0, |mask, (_, channels)| mask | channels.mask());
    let source = |location: u8| {
        let mut channels = written.iter().find(|(own, _)| *own == location).map_or_else(Channels::default, |it| it.1);
        for (_, value) in channels.values.iter_mut().enumerate().filter(|(channel, _)| mask >> channel & 1 != 0) {
            value.get_or_insert_with(|| builder.u32(0));
        }
        (location, channels)
    };
    (0..2).map(source).collect()
}

/// Packing clamps an integer to 16 bits, and the target then drops the bits that it lacks.
fn clamp(builder: &mut Builder, value: Value, packing: Packing, bits: u32) -> Value {
    match packing {
        Packing::Unsigned if bits < 16 => builder.alu_with(Alu::UMin, value, (1 << bits) - 1),
        Packing::Signed if bits < 16 => {
            let most = (1 << (bits - 1)) - 1;
            let below = builder.alu_with(Alu::IMin, value, most);
            builder.alu_with(Alu::IMax, below, !most)
        }
        _ => value,
    }
}
