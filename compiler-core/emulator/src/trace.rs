//! Records one wave, so that it can be stepped forwards and backwards.
//!
//! Runs are deterministic. A trace holds the wave's whole path but its state only within a window, and a position
//! outside that is reached by recording again.

use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use wavescope_isa::Reg;

use crate::observe::Moment;
use crate::wave::{Vector, Word};

const LDS_PAGE_BYTES: usize = 1024;

pub struct Trace {
    wave_number: u64,
    /// The index of each instruction that the wave issued. A position counts along this.
    pub path: Vec<u32>,
    /// The wave's SGPRs, VGPRs and AGPRs.
    pub registers: Vec<Reg>,
    group_number: Option<u64>,
    window: Range<usize>,
    snapshots: Vec<Snapshot>,
}

/// A wave and its LDS before an instruction. What is unchanged is shared with the snapshot before.
#[derive(Default)]
pub struct Snapshot {
    /// Indexed as [`Reg::index`] is.
    scalars: Vec<Word>,
    vectors: Vec<Rc<Vector>>,
    lds: Vec<Rc<Page>>,
}

struct Page {
    bytes: Vec<u8>,
    undefined: Vec<u8>,
}

impl Trace {
    pub fn new(wave_number: u64, window: Range<usize>) -> Self {
        let (path, registers, snapshots) = Default::default();
        Trace { wave_number, path, registers, group_number: None, window, snapshots }
    }

    /// Takes every moment of a run, and breaks once the wave's group has ended.
    pub fn record(&mut self, moment: &Moment) -> ControlFlow<()> {
        if self.group_number.is_some_and(|group| group != moment.group_number) {
            return ControlFlow::Break(());
        }
        if moment.wave_number == self.wave_number {
            if self.group_number.replace(moment.group_number).is_none() {
                self.registers = moment.registers().collect();
            }
            if self.window.contains(&self.path.len()) {
                self.snapshots.push(Snapshot::new(moment, self.snapshots.last().unwrap_or(&Snapshot::default())));
            }
            self.path.push(moment.index as u32);
        }
        ControlFlow::Continue(())
    }

    pub fn snapshot(&self, position: usize) -> Option<&Snapshot> {
        self.snapshots.get(position.checked_sub(self.window.start)?)
    }
}

impl Snapshot {
    fn new(moment: &Moment, previous: &Snapshot) -> Self {
        let vectors = moment.wave.vectors().iter().enumerate().map(|(index, vector)| {
            let unchanged = previous.vectors.get(index).filter(|&old| **old == *vector);
            unchanged.map_or_else(|| Rc::new(vector.clone()), Rc::clone)
        });
        let (bytes, undefined) = moment.memory.lds();
        let pages = bytes.chunks(LDS_PAGE_BYTES).zip(undefined.chunks(LDS_PAGE_BYTES));
        let lds = pages.enumerate().map(|(index, (bytes, undefined))| {
            let unchanged = previous.lds.get(index).filter(|old| old.bytes == bytes && old.undefined == undefined);
            unchanged.map_or_else(|| Rc::new(Page { bytes: bytes.into(), undefined: undefined.into() }), Rc::clone)
        });
        let scalars = (0..Reg::FIRST_VGPR).map(|index| moment.wave.scalar(Reg::new(index, 1)));
        Snapshot { scalars: scalars.collect(), vectors: vectors.collect(), lds: lds.collect() }
    }

    /// As [`Moment::read`].
    pub fn read(&self, reg: Reg, lane: usize) -> Option<u32> {
        match reg.index.checked_sub(Reg::FIRST_VGPR) {
            Some(index) => self.vectors.get(usize::from(index))?.get(lane).value(),
            None => self.scalars[usize::from(reg.index)].value(),
        }
    }

    /// Each dword of LDS, unless some of it is undefined.
    pub fn lds(&self) -> impl Iterator<Item = Option<u32>> {
        let dwords = self.lds.iter().flat_map(|page| page.bytes.as_chunks().0.iter().zip(page.undefined.as_chunks().0));
        dwords.map(|(&bytes, undefined)| (*undefined == [0; 4]).then(|| u32::from_le_bytes(bytes)))
    }
}
