//! Gathers a shader's outputs, and exports those of a vertex.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Barrier, Builder, Launch, Op, Origin, Output, Type, Value};
use wavescope_isa::launch::PositionExtras;
use wavescope_isa::{Features, export_target};

use super::{Lowering, launch};
use crate::pipeline::Slot;

/// The channels of the export that follows the position.
const EXTRAS: [Output; 4] = [Output::PointSize, Output::ShadingRate, Output::Layer, Output::ViewportIndex];

#[derive(Clone, Copy, Default)]
pub struct Channels {
    pub values: [Option<Value>; 4],
    pub origin: Option<Origin>,
}

impl Channels {
    pub fn single(value: Value) -> Self {
        Channels { values: [Some(value), None, None, None], origin: None }
    }

    /// A bit for each that has a value.
    pub fn mask(&self) -> u8 {
        self.values.iter().rfold(0, |mask, value| mask << 1 | u8::from(value.is_some()))
    }
}

pub(super) fn export(builder: &mut Builder, target: u8, channels: Channels, done: bool) {
    let values: SmallVec<[Value; 4]> = channels.values.into_iter().flatten().collect();
    builder.origin = channels.origin.unwrap_or(Origin::NONE);
    launch(builder, Launch::Export { target, mask: channels.mask(), done }, Type::Void, &values);
}

/// Vulkan has the horizontal rate in bits 3:2 and the vertical one in 1:0. The hardware's coarsest is two pixels.
fn hardware_shading_rate(builder: &mut Builder, flags: Value, [across, down]: [u32; 2]) -> Value {
    let halves = [(0b1100, across), (0b0011, down)].map(|(mask, bit)| {
        let rate = builder.alu_with(Alu::And, flags, mask);
        let is_coarse = builder.alu_with(Alu::UMin, rate, 1);
        builder.alu_with(Alu::Shl, is_coarse, bit)
    });
    builder.alu(Alu::Or, halves)
}

impl Lowering<'_> {
    pub(super) fn set_output(&mut self, (output, component): Slot, value: Value, origin: Origin) {
        let channels = self.outputs.entry(output).or_default();
        (channels.values[usize::from(component)], channels.origin) = (Some(value), Some(origin));
    }

    pub(super) fn output(&self, (output, component): Slot) -> Option<Value> {
        self.outputs.get(&output)?.values[usize::from(component)]
    }

    /// Visits each component that is written, with the builder at the position where it was.
    pub(super) fn for_each_output(&self, builder: &mut Builder, mut visit: impl FnMut(&mut Builder, Slot, Value)) {
        for (&output, channels) in &self.outputs {
            builder.origin = channels.origin.unwrap_or(Origin::NONE);
            for (component, value) in (0..).zip(channels.values) {
                value.into_iter().for_each(|value| visit(builder, (output, component), value));
            }
        }
    }

    /// One export of several scalar outputs, each in its channel, if any of them is written.
    pub(super) fn gather(&self, outputs: [Option<Output>; 4]) -> Option<Channels> {
        let written = outputs.map(|output| self.outputs.get(&output?));
        let origin = written.iter().flatten().next()?.origin;
        Some(Channels { values: written.map(|channels| channels?.values[0]), origin })
    }

    pub(super) fn export_vertex(&mut self, builder: &mut Builder) {
        let parameters = &self.launched.layout.parameters;
        let parameters = self.outputs.iter().filter_map(|(&output, &channels)| {
            let varying = output.varying()?;
            Some((parameters.iter().position(|parameter| parameter.varying == varying)? as u8, channels))
        });
        let parameters: SmallVec<[(u8, Channels); 8]> = parameters.collect();
        let uses_ring = self.config.target.has(Features::ATTRIBUTE_RING);
        if uses_ring {
            self.store_attributes(builder, &parameters);
        }
        // Pixel waves may start once the position is out, unless parameter exports hold them back.
        let may_start_early = self.config.target.has(Features::NGG) && (uses_ring || parameters.is_empty());
        let waits_for_ring = !parameters.is_empty() && self.config.abilities.ring_stores_need_wait;
        if may_start_early && (self.launched.usage.writes_memory || waits_for_ring) {
            builder.emit(Op::Barrier(Barrier::MEMORY | Barrier::DEVICE), Type::Void, &[]);
        }
        self.launched.usage.position_extras = self.position_extras();
        let positions = self.positions(builder);
        for (index, &channels) in positions.iter().enumerate() {
            export(builder, export_target::POS0 + index as u8, channels, index + 1 == positions.len());
        }
        for (parameter, channels) in parameters.into_iter().filter(|_| !uses_ring) {
            export(builder, export_target::PARAM0 + parameter, channels, false);
        }
    }

    fn position_extras(&self) -> PositionExtras {
        let is_written = |plane: &u8| self.output((Output::Distances(plane / 4), plane % 4)).is_some();
        let mask = |planes: u8| (0..planes).filter(is_written).map(|plane| 1 << plane).sum();
        let [point_size, shading_rate, layer, viewport] = EXTRAS.map(|output| self.outputs.contains_key(&output));
        let (distances, clip_distances) = (mask(8), mask(self.plan.clip_distances));
        PositionExtras { point_size, shading_rate, layer, viewport, distances, clip_distances }
    }

    /// The position, then those of the point size with its three companions, and the distances, that are written.
    fn positions(&self, builder: &mut Builder) -> SmallVec<[Channels; 4]> {
        let mut position = self.outputs.get(&Output::Position).copied().unwrap_or_default();
        for (value, default) in position.values.iter_mut().zip([0.0, 0.0, 0.0, 1.0]) {
            value.get_or_insert_with(|| builder.float(Type::B32, default));
        }
        let mut extras = self.gather(EXTRAS.map(Some));
        if let Some(Channels { values: [_, Some(rate), ..], .. }) = &mut extras
            && let Some(bits) = self.config.abilities.shading_rate_bits
        {
            *rate = hardware_shading_rate(builder, *rate, bits);
        }
        if let Some(Channels { values: [_, _, layer, viewport], .. }) = &mut extras
            && let Some(viewport) = viewport.take_if(|_| self.config.abilities.viewport_beside_layer)
        {
            let above = builder.alu_with(Alu::Shl, viewport, 16);
            *layer = Some(layer.map_or(above, |layer| builder.alu(Alu::Or, [layer, above])));
        }
        let distances = [0, 1].map(|half| self.outputs.get(&Output::Distances(half)).copied());
        [Some(position), extras].into_iter().chain(distances).flatten().collect()
    }
}
