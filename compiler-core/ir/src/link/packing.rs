//! Packs the components that a fragment shader reads into as few parameters as will hold them.
//!
//! The hardware makes a whole parameter flat or interpolated, but each instruction brings its own barycentric
//! coordinates. So smooth, linear, centroid and per-sample components can all share one.

use std::collections::{BTreeMap, BTreeSet};

use bitflags::bitflags;

use super::{Slot, reads, redirect, writes};
use crate::{Body, Op, Output, Shader};

bitflags! {
    /// The ways in which a fragment shader reads one component.
    #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub(super) struct Reading: u8 {
        const INTERPOLATED = 1;
        const FLAT = 2;
        const PER_VERTEX = 4;
    }
}

pub(super) fn readings(body: &Body) -> BTreeMap<Slot, Reading> {
    let mut readings = BTreeMap::<Slot, Reading>::new();
    for (read, slot) in reads(body) {
        *readings.entry(slot).or_default() |= match body[read].op {
            Op::Interpolate { .. } => Reading::INTERPOLATED,
            Op::VertexValue { vertex: 0, .. } => Reading::FLAT,
            Op::VertexValue { .. } => Reading::FLAT | Reading::PER_VERTEX,
            _ => Reading::empty(),
        };
    }
    readings
}

/// Leaves the locations as the source has them, unless packing saves a parameter.
pub(super) fn pack(producer: &mut Shader, fragment: &mut Shader) {
    let mut readings = readings(&fragment.body);
    readings.retain(|slot, _| matches!(slot.0, Output::Location(_)));
    let mut order: Vec<(Reading, Slot)> = readings.iter().map(|(&slot, &reading)| (reading, slot)).collect();
    order.sort_unstable();
    let mut places = Places::default();
    order.chunk_by(|a, b| a.0 == b.0).for_each(|alike| places.add_group(alike.iter().map(|&(_, slot)| slot)));
    if places.locations >= readings.keys().map(|slot| slot.0).collect::<BTreeSet<_>>().len() {
        return;
    }
    // What is only captured goes behind the rest, where it takes no parameter.
    let captured: BTreeSet<Slot> = producer.feedback.captures.iter().map(|it| (it.output, it.component)).collect();
    places.add_group(
        captured.into_iter().filter(|slot| matches!(slot.0, Output::Location(_)) && !readings.contains_key(slot)),
    );

    let (written, read): (Vec<_>, Vec<_>) = (writes(&producer.body).collect(), reads(&fragment.body).collect());
    written.into_iter().for_each(|(write, slot)| redirect(&mut producer.body, write, places.of(slot)));
    read.into_iter().for_each(|(read, slot)| redirect(&mut fragment.body, read, places.of(slot)));
    for capture in &mut producer.feedback.captures {
        (capture.output, capture.component) = places.of((capture.output, capture.component));
    }
}

#[derive(Default)]
struct Places {
    moved: BTreeMap<Slot, Slot>,
    locations: usize,
}

impl Places {
    /// The group starts a location of its own.
    fn add_group(&mut self, slots: impl Iterator<Item = Slot>) {
        for (component, slot) in (0..4).cycle().zip(slots) {
            self.locations += usize::from(component == 0);
            self.moved.insert(slot, (Output::Location(self.locations as u8 - 1), component));
        }
    }

    fn of(&self, slot: Slot) -> Slot {
        self.moved.get(&slot).copied().unwrap_or(slot)
    }
}
