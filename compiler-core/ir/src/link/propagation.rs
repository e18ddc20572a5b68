//! Gives a stage what is known of its inputs: where they are, which are constant, and which are equal.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavescope_source::Stage;

use super::packing::{Reading, readings};
use super::{Slot, make_constant, reads, redirect};
use crate::compact::compact;
use crate::{Body, Effect, Op, Output, Shader, Value};

/// One write of an output. Two outputs with the same writes are always equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Write {
    /// Counts the stretches of code that run as a whole, and in which no vertex is emitted.
    stretch: u32,
    /// In a control shader the vertex, and otherwise the value again.
    vertex: Value,
    value: Value,
}

type Writes = SmallVec<[Write; 1]>;

/// What is never written reads as zero. Returns whether any input has become a constant.
pub(super) fn propagate(producer: &Shader, consumer: &mut Shader, optimises: bool) -> bool {
    let written = writes_by_slot(&producer.body);
    let readings = readings(&consumer.body);
    let mut first_of_kind: FxHashMap<(&Writes, bool, Reading), Slot> = FxHashMap::default();
    let mut has_constants = false;
    for (read, wanted) in reads(&consumer.body).collect::<Vec<_>>() {
        let source = source_of(wanted, producer, consumer).and_then(|slot| Some((slot, written.get(&slot)?)));
        let constant = source.map_or(Some(0), |(_, writes)| constant_of(&producer.body, writes).filter(|_| optimises));
        if let Some(bits) = constant {
            make_constant(&mut consumer.body, read, bits);
            has_constants = true;
        } else if let Some((slot, writes)) = source {
            let may_share = optimises && (consumer.stage != Stage::Fragment || matches!(slot.0, Output::Location(_)));
            let kind = (writes, slot.0.is_per_patch(), readings[&wanted]);
            let slot = if may_share { *first_of_kind.entry(kind).or_insert(slot) } else { slot };
            redirect(&mut consumer.body, read, slot);
        }
    }
    if has_constants {
        consumer.body = compact(&consumer.body);
    }
    consumer.inputs.clip_distances = producer.outputs.clip_distances;
    has_constants
}

fn writes_by_slot(body: &Body) -> FxHashMap<Slot, Writes> {
    let (mut written, mut stretch) = (FxHashMap::<Slot, Writes>::default(), 0);
    for value in body.values() {
        match (body[value].op, body.args(value)) {
            (Op::Output { output, component }, &[vertex @ value])
            | (Op::StoreOutput { output, component }, &[vertex, value]) => {
                written.entry((output, component)).or_default().push(Write { stretch, vertex, value });
            }
            (Op::EmitVertex { .. } | Op::Barrier(_), _) => stretch += 1,
            (op, _) => stretch += u32::from(op.effect() == Effect::Control),
        }
    }
    written
}

fn constant_of(body: &Body, writes: &[Write]) -> Option<u64> {
    let first = body.constant(writes[0].value)?;
    writes.iter().all(|write| body.constant(write.value) == Some(first)).then_some(first)
}

/// The two stages may count different numbers of clip distances before their cull distances.
fn source_of(slot: Slot, producer: &Shader, consumer: &Shader) -> Option<Slot> {
    let (Output::Distances(group), component) = slot else { return Some(slot) };
    let (index, clips) = (4 * group + component, producer.outputs.clip_distances);
    let index = match index.checked_sub(consumer.inputs.clip_distances) {
        Some(cull) => clips + cull,
        None => (index < clips).then_some(index)?,
    };
    Some((Output::Distances(index / 4), index % 4))
}
