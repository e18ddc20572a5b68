//! Where each component that passes between two stages lies in a vertex or a patch.

use wavescope_ir::{Op, Output, Shader};

/// A component of an output.
pub type Slot = (Output, u8);

/// Components packed in order, a dword each.
#[derive(Clone, Debug, Default)]
pub struct Slots(Vec<Slot>);

impl FromIterator<Slot> for Slots {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        let mut slots: Vec<Slot> = slots.into_iter().collect();
        slots.sort_unstable();
        slots.dedup();
        Slots(slots)
    }
}

impl Slots {
    /// What a shader reads of the stage before it.
    pub fn read_by(shader: &Shader) -> Self {
        Self::of(shader, |op| matches!(op, Op::StageInput { .. }))
    }

    pub fn of(shader: &Shader, counts: impl Fn(Op) -> bool) -> Self {
        shader.body.values().map(|value| shader.body[value].op).filter(|&op| counts(op)).filter_map(slot_of).collect()
    }

    pub fn filtered(&self, keep: impl Fn(Slot) -> bool) -> Self {
        Slots(self.iter().filter(|&slot| keep(slot)).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = Slot> + '_ {
        self.0.iter().copied()
    }

    pub fn dwords(&self) -> u32 {
        self.0.len() as u32
    }

    /// The slot's dword, if it has one.
    pub fn index(&self, slot: Slot) -> Option<u32> {
        self.0.binary_search(&slot).ok().map(|index| index as u32)
    }
}

pub fn slot_of(op: Op) -> Option<Slot> {
    match op {
        Op::Output { output, component }
        | Op::StageInput { output, component }
        | Op::StoreOutput { output, component }
        | Op::LoadOutput { output, component } => Some((output, component)),
        _ => None,
    }
}

/// The bytes from one record in LDS to the next. An odd number of dwords puts neighbours in different banks.
pub fn padded_bytes(dwords: u32) -> u32 {
    if dwords == 0 { 0 } else { 4 * (dwords | 1) }
}
