//! Counts the bytes that a memory instruction moves to and from registers, and the LDS bank conflicts that it causes.

use arrayvec::ArrayVec;
use wavescope_isa::{Family, Features, Inst, Reg, Target};

use super::address::Space;
use super::{Access, AtomicOperands, data_registers, element_starts};
use crate::code::{Action, Step};
use crate::image::ImageOp;
use crate::wave::{Wave, lanes_of, low_bits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub bytes_read: u32,
    pub bytes_written: u32,
    /// The cycles that LDS takes beyond those of an access without conflicts.
    pub bank_conflicts: u32,
}

#[inline]
pub fn of(step: &Step, wave: &Wave, target: &Target) -> Traffic {
    match &step.action {
        Action::ScalarLoad(load) => {
            let dwords = step.inst.defs.first().map_or(0, |reg| u32::from(reg.dwords));
            Traffic { bytes_read: dwords * load.element.bytes, ..Traffic::default() }
        }
        Action::Access(_) | Action::Image(_) => of_lanes(step, wave, target),
        _ => Traffic::default(),
    }
}

fn of_lanes(step: &Step, wave: &Wave, target: &Target) -> Traffic {
    let (inst, lanes) = (&step.inst, wave.exec().bits.count_ones());
    let size = |reg: Option<Reg>| reg.map_or(0, |reg| 4 * u32::from(reg.dwords));
    let (read, written) = match &step.action {
        &Action::Access(Access::Load(element)) => (element.bytes * element_starts(inst, element).count() as u32, 0),
        &Action::Access(Access::Store(element)) => (0, element.bytes * element_starts(inst, element).count() as u32),
        Action::Access(Access::Atomic(_)) | Action::Image(ImageOp::Atomic(_)) => {
            let bytes = 4 * u32::from(AtomicOperands::of(inst).dwords);
            (if inst.defs.is_empty() { 0 } else { bytes }, bytes)
        }
        Action::Image(ImageOp::Size | ImageOp::QueryLod) => (0, 0),
        _ if inst.defs.is_empty() => (0, size(data_registers(inst).next())),
        _ => (size(inst.defs.first().copied()), 0),
    };
    let bank_conflicts = match &step.action {
        Action::Access(access) if inst.opcode.family() == Family::Ds => bank_conflicts(access, inst, wave, target),
        _ => 0,
    };
    Traffic { bytes_read: lanes * read, bytes_written: lanes * written, bank_conflicts }
}

/// Each cycle, LDS serves as many adjacent lanes as fill its banks with a dword each. Every further dword that those
/// lanes want of one bank costs a cycle. Lanes share a dword for nothing, except in atomics.
fn bank_conflicts(access: &Access, inst: &Inst, wave: &Wave, target: &Target) -> u32 {
    let (bytes, starts): (u32, ArrayVec<u32, 2>) = match *access {
        Access::Load(element) | Access::Store(element) => (element.bytes, element_starts(inst, element).collect()),
        _ => (4 * u32::from(AtomicOperands::of(inst).dwords), [0].into_iter().collect()),
    };
    let Ok(space) = Space::of(inst, wave, target) else { return 0 };
    let (banks, dwords) = (if target.has(Features::LDS_16_BANKS) { 16 } else { 32 }, bytes.div_ceil(4));
    let lanes_per_cycle = banks / dwords.next_power_of_two();
    let conflicts = |start: u32, first_lane: u32| {
        let lanes = lanes_of(wave.exec().bits & low_bits(lanes_per_cycle) << first_lane);
        let addresses = lanes.filter_map(|lane| space.locate(space.lane_address(wave, lane).ok()?, start, bytes));
        let mut wanted: ArrayVec<u64, 32> =
            addresses.flat_map(|address| address / 4..address / 4 + u64::from(dwords)).collect();
        wanted.sort_unstable();
        let mut queues = [0u32; 32];
        for same in wanted.chunk_by(|first, second| first == second && !inst.opcode.is_atomic()) {
            queues[(same[0] % u64::from(banks)) as usize] += 1;
        }
        queues.into_iter().max().unwrap_or(0).saturating_sub(1)
    };
    let first_lanes = || (0..wave.size).step_by(lanes_per_cycle as usize);
    starts.into_iter().flat_map(|start| first_lanes().map(move |lane| conflicts(start, lane))).sum()
}
