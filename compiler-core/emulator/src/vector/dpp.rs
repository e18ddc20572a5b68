//! Which lane each lane reads under DPP.

use wavescope_isa::{Dpp, Dpp8};

use crate::wave::lanes_of;

#[derive(Clone)]
pub struct Permutation {
    sources: [Option<u8>; 64],
    /// The lanes in the enabled rows and banks.
    enabled: u64,
    /// A lane that has nothing to read gets zero. Otherwise it is not written.
    zero_fill: bool,
    fetch_inactive: bool,
}

impl Permutation {
    pub fn of_dpp(dpp: Dpp) -> Option<Self> {
        let mut sources = [None; 64];
        let mut enabled = 0;
        for (lane, source) in (0..).zip(&mut sources) {
            *source = dpp_source(dpp.control, lane)?;
            enabled |= u64::from(dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1) << lane;
        }
        Some(Permutation { sources, enabled, zero_fill: dpp.bound_ctrl, fetch_inactive: dpp.fetch_inactive })
    }

    pub fn of_dpp8(dpp: Dpp8) -> Self {
        Self::everywhere(dpp.fetch_inactive, |lane| lane & !7 | (dpp.lanes >> (3 * (lane & 7)) & 7) as usize)
    }

    /// Every lane reads one lane of its quad, active or not.
    pub fn quad_broadcast(member: usize) -> Self {
        Self::everywhere(true, |lane| lane & !3 | member)
    }

    fn everywhere(fetch_inactive: bool, source: impl Fn(usize) -> usize) -> Self {
        let sources = std::array::from_fn(|lane| Some(source(lane) as u8));
        Permutation { sources, enabled: u64::MAX, zero_fill: true, fetch_inactive }
    }

    #[inline]
    pub fn source(&self, lane: usize, exec: u64) -> Option<usize> {
        self.sources[lane].map(usize::from).filter(|from| self.fetch_inactive || exec >> from & 1 == 1)
    }

    pub fn written_lanes(&self, exec: u64) -> u64 {
        if self.zero_fill {
            return self.enabled;
        }
        lanes_of(self.enabled).filter(|&lane| self.source(lane, exec).is_some()).fold(0, |mask, lane| mask | 1 << lane)
    }
}

/// `None` for a control that does not exist, and `Some(None)` for a lane whose source is out of range.
fn dpp_source(control: u16, lane: u8) -> Option<Option<u8>> {
    let (row, column, amount) = (lane & !15, lane & 15, control as u8 & 15);
    Some(match (control & !15, control) {
        (..0x100, _) => Some(lane & !3 | (control >> (2 * (lane & 3)) & 3) as u8),
        (Dpp::ROW_SHL, _) => (column + amount < 16).then_some(lane + amount),
        (Dpp::ROW_SHR, _) => column.checked_sub(amount).map(|column| row | column),
        (Dpp::ROW_ROR, _) => Some(row | column.wrapping_sub(amount) & 15),
        (Dpp::ROW_SHARE, _) => Some(row | amount),
        (Dpp::ROW_XMASK, _) => Some(lane ^ amount),
        (_, Dpp::WAVE_SHL1) => (lane < 63).then_some(lane + 1),
        (_, Dpp::WAVE_ROL1) => Some((lane + 1) % 64),
        (_, Dpp::WAVE_SHR1) => lane.checked_sub(1),
        (_, Dpp::WAVE_ROR1) => Some((lane + 63) % 64),
        (_, Dpp::ROW_MIRROR) => Some(lane ^ 15),
        (_, Dpp::ROW_HALF_MIRROR) => Some(lane ^ 7),
        (_, Dpp::ROW_BCAST15) => row.checked_sub(1),
        (_, Dpp::ROW_BCAST31) => (lane >= 32).then_some(31),
        _ => return None,
    })
}
