//! Decides whether our output of a real shader agrees with lavapipe's.
//!
//! Integers must match. Vulkan bounds the error of each float operation, not that of a shader, so a float may be off
//! by a small fraction, plus a multiple of how far lavapipe's own result moves when the inputs are disturbed. A value
//! that moves by more than a hundredth says nothing and is skipped, as is one that is not finite. A shader counts only
//! if most of its values are compared.

use std::collections::HashMap;

use half::f16;
use wavescope_emulator::{Numeric, Resource};

use super::inputs;
use crate::job::{CLEAR_WORD, Job, Launch, Output, Sink, to_words};
use crate::pipeline::doubtful_pixels;
use crate::reflect::{Fields, Interface, Kind, Scalar};

/// The error allowed to a float of 32 or 64 bits and to one of 16, as a fraction of its size or of [`SMALLEST_SCALE`].
const FULL_PRECISION: f64 = 1.0 / 65536.0;
const HALF_PRECISION: f64 = 1.0 / 256.0;
const SMALLEST_SCALE: f64 = 1.0 / 16.0;
const SPREADS_ALLOWED: f64 = 8.0;
const ILL_CONDITIONED: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Agrees,
    IllConditioned,
}

/// One scalar of an output.
pub struct Field {
    sink: Sink,
    sink_index: usize,
    offset: u32,
    /// As it is stored.
    scalar: Scalar,
    /// It was computed as a float of 16 bits.
    is_half: bool,
    /// It is a normalised integer, which may be rounded either way.
    rounded: bool,
    /// lavapipe changed it from what was there before.
    written: bool,
}

impl Field {
    fn bits(&self, words: &[Option<u32>]) -> Option<u64> {
        let index = self.offset as usize / 4;
        let high = if self.scalar.bytes() == 8 { u64::from(words[index + 1]?) << 32 } else { 0 };
        Some((u64::from(words[index]?) | high) >> (self.offset % 4 * 8) & u64::MAX >> (64 - 8 * self.scalar.bytes()))
    }

    fn value(&self, bits: u64) -> f64 {
        match self.scalar {
            Scalar::Float(16) => f16::from_bits(bits as u16).into(),
            Scalar::Float(32) => f32::from_bits(bits as u32).into(),
            Scalar::Float(_) => f64::from_bits(bits),
            _ => bits as f64,
        }
    }

    fn tolerance(&self, scale: f64) -> Option<f64> {
        match self.scalar {
            _ if self.is_half => Some(HALF_PRECISION * scale),
            Scalar::Float(_) => Some(FULL_PRECISION * scale),
            _ => self.rounded.then_some(1.0),
        }
    }
}

pub fn fields(interface: &Interface, job: &Job, right: &Output) -> Vec<Field> {
    let mut all = Vec::new();
    for ((sink_index, sink), words) in job.sinks().into_iter().enumerate().zip(right) {
        let (pattern, period, rounded) = pattern(interface, job, sink);
        let before: Vec<_> = match sink {
            Sink::Memory(set, binding) => job.resources.bindings[&(set, binding)]
                .iter()
                .filter_map(Resource::bytes)
                .flat_map(to_words)
                .map(Some)
                .collect(),
            _ => vec![Some(CLEAR_WORD); words.len()],
        };
        for start in (0..4 * words.len() as u32).step_by(period.max(1)) {
            all.extend(pattern.iter().map(|&(offset, declared)| {
                // The colour targets have 32 bits a channel, whatever the shader writes to them.
                let scalar = if matches!(sink, Sink::Colour(_)) { declared.widened() } else { declared };
                let (offset, is_half) = (start + offset, declared == Scalar::Float(16));
                let field = Field { sink, sink_index, offset, scalar, is_half, rounded, written: false };
                Field { written: field.bits(words) != field.bits(&before), ..field }
            }));
        }
    }
    if matches!(&job.launch, Launch::Pipeline(pipeline) if pipeline.has_picture()) {
        let doubtful = doubtful_pixels(&right[0]);
        all.retain(|field| match field.sink {
            Sink::Colour(_) => !doubtful[field.offset as usize / 16],
            Sink::Depth => !doubtful[field.offset as usize / 4],
            _ => true,
        });
    }
    all
}

/// The scalars of one element of a sink, the element's size, and whether they are normalised integers.
fn pattern(interface: &Interface, job: &Job, sink: Sink) -> (Fields, usize, bool) {
    match sink {
        Sink::Position if !interface.writes_position => (Vec::new(), 4, false),
        Sink::Position | Sink::Depth => (vec![(0, Scalar::Float(32))], 4, false),
        Sink::PointSize => (vec![(0, Scalar::Float(32))], 16, false),
        Sink::Layer | Sink::Viewport => (vec![(0, Scalar::Uint(32))], 16, false),
        Sink::Distances(_) => (vec![(0, Scalar::Float(32))], 4, false),
        Sink::FeedbackCounters => (vec![(0, Scalar::Uint(32))], 4, false),
        Sink::Feedback(buffer) => {
            let (stride, captured) = interface.feedback(buffer);
            let is_gap =
                |at: &u32| !captured.iter().any(|&(offset, scalar)| (offset..offset + scalar.bytes()).contains(at));
            let gaps = (0..stride).step_by(4).filter(is_gap).map(|offset| (offset, Scalar::Uint(32)));
            (captured.iter().copied().chain(gaps).collect(), stride as usize, false)
        }
        Sink::Location(location) | Sink::Colour(location) => {
            let here = interface.outputs.iter().filter(|(offset, _)| offset / 16 == location);
            (here.map(|&(offset, scalar)| (offset % 16, scalar)).collect(), 16, false)
        }
        Sink::Memory(set, binding) => match &job.resources.bindings[&(set, binding)][0] {
            &Resource::TexelBuffer(format, _) | &Resource::Image(wavescope_emulator::Image { format, .. }) => {
                let channel = inputs::channel(format);
                (vec![(0, channel)], channel.bytes() as usize, format.numeric == Numeric::Unorm)
            }
            buffer => {
                let block = interface.descriptors.iter().find_map(|descriptor| match &descriptor.kind {
                    Kind::StorageBuffer(fields) if (descriptor.set, descriptor.binding) == (set, binding) => {
                        Some(fields)
                    }
                    _ => None,
                });
                (block.cloned().unwrap_or_default(), buffer.bytes().map_or(0, <[u8]>::len), false)
            }
        },
    }
}

/// Fails with a description of the first value that is wrong.
pub fn judge(fields: &[Field], ours: &Output, right: &Output, disturbed: &[Output]) -> Result<Verdict, String> {
    if let Some((ours, right)) = ours.iter().zip(right).find(|(ours, right)| ours.len() != right.len()) {
        return Err(format!("there are {} vertices, not {}", ours.len() / 4, right.len() / 4));
    }
    // A disturbance may change how many vertices there are, and then says nothing about any one of them.
    let disturbed: Vec<_> =
        disturbed.iter().filter(|output| output.first().map(Vec::len) == right.first().map(Vec::len)).collect();
    let (mut compared, mut skipped) = (0, 0);
    for field in fields {
        let read = |output: &Output| field.bits(&output[field.sink_index]);
        if read(ours).is_none() && !field.written {
            continue;
        }
        // lavapipe gives zero for a component that is never written.
        let (our_bits, right_bits) = (read(ours).unwrap_or(0), read(right).unwrap_or(0));
        let (our_value, right_value) = (field.value(our_bits), field.value(right_bits));
        let moved = |&output| (field.value(read(output).unwrap_or(0)) - right_value).abs();
        let spread = disturbed
            .iter()
            .filter(|_| field.written)
            .map(moved)
            .fold(0.0, |most, it| if it <= most { most } else { it });
        let scale = right_value.abs().max(SMALLEST_SCALE);
        let is_close = field
            .tolerance(scale)
            .is_some_and(|tolerance| (our_value - right_value).abs() <= tolerance + SPREADS_ALLOWED * spread);
        let is_stable =
            if field.tolerance(scale).is_some() { spread <= ILL_CONDITIONED * scale } else { spread == 0.0 };
        if !right_value.is_finite() || !is_stable {
            skipped += 1;
        } else if our_bits == right_bits || (field.written || field.rounded) && is_close {
            compared += u32::from(field.written);
        } else {
            let (sink, offset, scalar) = (field.sink, field.offset, field.scalar);
            let ours = if read(ours).is_some() { our_value.to_string() } else { "missing".into() };
            return Err(format!(
                "the {scalar:?} at byte {offset} of {sink:?} is {ours}, not {right_value} (spread {spread:.1e})"
            ));
        }
    }
    Ok(if skipped > compared { Verdict::IllConditioned } else { Verdict::Agrees })
}

/// Whether some output takes more than one finite value, over invocations or seeds. Where there is a picture, the
/// vertices do not count.
pub fn varies<'a>(trials: impl Iterator<Item = (&'a [Field], &'a Output)>) -> bool {
    let mut first_values = HashMap::new();
    let mut values = trials.flat_map(|(fields, output)| {
        let has_picture = fields.iter().any(|field| matches!(field.sink, Sink::Colour(_) | Sink::Depth));
        let is_of_vertex = |sink| matches!(sink, Sink::Position | Sink::Layer | Sink::Viewport | Sink::Distances(_));
        fields
            .iter()
            .filter(move |field| field.written && !(has_picture && is_of_vertex(field.sink)))
            .filter_map(|field| Some((field, field.bits(&output[field.sink_index])?)))
    });
    values.any(|(field, bits)| {
        let place = if matches!(field.sink, Sink::Memory(..)) { field.offset } else { field.offset % 16 };
        field.value(bits).is_finite() && *first_values.entry((field.sink_index, place)).or_insert(bits) != bits
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(scalar: Scalar, ours: f32, right: f32, disturbed: &[f32]) -> Option<Verdict> {
        let (is_half, rounded) = (false, false);
        let field = Field { sink: Sink::Depth, sink_index: 0, offset: 0, scalar, is_half, rounded, written: true };
        let output = |value: &f32| vec![vec![Some(value.to_bits())]];
        judge(&[field], &output(&ours), &output(&right), &disturbed.iter().map(output).collect::<Vec<_>>()).ok()
    }

    #[test]
    fn floats_may_differ_by_their_precision_and_spread_only() {
        let float = Scalar::Float(32);
        assert_eq!(verdict(float, 1.000_01, 1.0, &[]), Some(Verdict::Agrees));
        assert_eq!(verdict(float, 1.001, 1.0, &[1.000_01]), None);
        assert_eq!(verdict(float, 1.001, 1.0, &[0.999_5]), Some(Verdict::Agrees));
        assert_eq!(verdict(float, f32::NAN, 1.0, &[1.0]), None);
    }

    #[test]
    fn integers_must_match() {
        assert_eq!(verdict(Scalar::Uint(32), 1f32.next_up(), 1.0, &[1.0]), None);
    }

    #[test]
    fn unstable_values_do_not_count_as_agreement() {
        assert_eq!(verdict(Scalar::Float(32), 1.0, 1.0, &[1.5]), Some(Verdict::IllConditioned));
        assert_eq!(verdict(Scalar::Float(32), 1.0, f32::NAN, &[]), Some(Verdict::IllConditioned));
    }
}
