//! How instructions raise the wait counters, and wait for them. All counters here are the target's own.

use wavescope_isa::{Class, Counter, Family, Flags, Inst, Operand, Target, Waits};

/// The counters that stay raised until the instruction is done.
#[inline]
pub(crate) fn raised(inst: &Inst, target: &Target) -> impl Iterator<Item = Counter> + use<> {
    let access = || if inst.defs.is_empty() && !inst.mods.lds { Counter::Store } else { Counter::Load };
    let (first, second) = match inst.opcode.family() {
        Family::Valu | Family::Salu | Family::Control => (None, None),
        Family::Smem => (Some(Counter::Scalar), None),
        Family::Export | Family::LdsDirect => (Some(Counter::Export), None),
        Family::Ds => (Some(Counter::Lds), None),
        Family::Flat => (Some(access()), Some(Counter::Lds)),
        Family::Image if inst.opcode.is(Flags::RAY) => (Some(Counter::Bvh), None),
        Family::Image if inst.src(1) != Operand::Off || inst.opcode.is(Flags::MSAA_LOAD) => {
            (Some(Counter::Sample), None)
        }
        Family::Buffer | Family::Image | Family::Global | Family::Scratch => (Some(access()), None),
    };
    first.map(|counter| counter.on(target)).into_iter().chain(second)
}

/// What a wait, or an interpolation with a wait of its own, asks of the counters.
#[inline]
pub(crate) fn awaited(inst: &Inst, target: &Target) -> Option<Waits> {
    if inst.opcode.class() == Class::Waitcnt {
        return Waits::of(inst, target);
    }
    (inst.opcode.is(Flags::WAITS_FOR_EXPORTS) && inst.mods.wait < Counter::Export.limit(target)).then(|| {
        let mut waits = Waits::NONE;
        waits.require(Counter::Export, inst.mods.wait);
        waits
    })
}

/// For each counter, one entry for each operation in flight, the oldest first.
#[derive(Clone, Default)]
pub(crate) struct Queues<T>(pub [Vec<T>; Counter::ALL.len()]);

impl<T: Default> Queues<T> {
    /// Removes the operations that are done once the counter is down to `count`.
    pub fn retire(&mut self, counter: Counter, count: u8) -> impl Iterator<Item = T> {
        let queue = &mut self.0[counter as usize];
        queue.drain(..queue.len().saturating_sub(count.into()))
    }

    /// Merges the queues of another path into these. A wait counts from the youngest operation, so they line up there.
    pub fn join<U>(&mut self, other: &Queues<U>, mut merge: impl FnMut(&mut T, &U)) {
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            ours.splice(..0, std::iter::repeat_with(T::default).take(theirs.len().saturating_sub(ours.len())));
            ours.iter_mut().rev().zip(theirs.iter().rev()).for_each(|(ours, theirs)| merge(ours, theirs));
        }
    }
}
