//! Reductions and scans across the lanes of a wave, by DPP where the target has it and otherwise by swizzles.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Scan, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::immediate::swizzle;
use wavescope_isa::{Dpp, Format, Modifiers, is_inline_constant};
use wavescope_source::Diagnostic;

use super::instructions::EXEC;
use super::{Selector, opcodes};
use crate::lower::identity;
use crate::mir::{File, Fixed, Operand, Order};

/// DPP's mask has a bit for each row of 16 lanes.
const ALL_ROWS: u8 = 0b1111;
/// What this bit of `opsel` means to `v_permlanex16_b32`.
const FETCH_INACTIVE: u8 = 1;

impl Selector<'_> {
    /// Runs with every lane on, the inactive ones holding the operation's identity.
    pub(super) fn scan(&mut self, value: Value, alu: Alu, scan: Scan) -> Result<Operand, Diagnostic> {
        let ty = self.body[value].ty;
        let opcode = opcodes::vector(alu, ty, ty).map(|opcode| self.config.nearest(opcode));
        let opcode = opcode.ok_or_else(|| self.unsupported(format_args!("the subgroup operation {alu:?}")))?;
        let (source, wave_size) = (self.in_vgpr(self.arg(value, 0)), self.config.wave_size);
        let lanes = match scan {
            Scan::Clustered(lanes) => u32::from(lanes).min(wave_size),
            _ => wave_size,
        };
        let is_uniform = matches!(scan, Scan::Reduce | Scan::Clustered(_)) && lanes == wave_size;
        let result = self.fresh(if is_uniform { File::Scalar } else { File::Vector }, 1);
        let (total, bits) = (self.whole_wave(0), identity(alu, ty));
        self.bundle(Order::Free, |this| {
            let saved = this.new_mask(s_or_saveexec_b64, &[this.all_lanes()]);
            let mut identity = Operand::Constant(bits);
            let mut steps = Steps { selector: this, opcode, identity, total };
            if !is_inline_constant(bits, wavescope_isa::Type::B32, steps.selector.config.target) {
                steps.selector.emit(v_mov_b32, &[total], &[std::mem::replace(&mut identity, total)]);
            }
            steps.selector.emit(v_cndmask_b32, &[total], &[identity, source, saved]);
            match scan {
                Scan::Reduce | Scan::Clustered(_) => steps.reduce(lanes),
                Scan::Inclusive => steps.inclusive(),
                Scan::Exclusive => {
                    steps.shift_up();
                    steps.inclusive();
                }
            }
            this.emit_mask(s_mov_b64, EXEC, &[saved]);
            if is_uniform {
                this.emit(v_readlane_b32, &[result], &[total, Operand::Constant(u64::from(wave_size) - 1)]);
            } else {
                this.emit(v_mov_b32, &[result], &[total]);
            }
        });
        Ok(result)
    }
}

/// The steps of a scan, which all work on `total`.
struct Steps<'s, 'a> {
    selector: &'s mut Selector<'a>,
    opcode: Opcode,
    identity: Operand,
    total: Operand,
}

impl Steps<'_, '_> {
    /// Leaves each cluster's result in all its lanes, or that of the whole wave in its last.
    fn reduce(&mut self, lanes: u32) {
        let config = self.selector.config;
        let within_rows = [Dpp::quad_perm([1, 0, 3, 2]), Dpp::quad_perm([2, 3, 0, 1])]
            .into_iter()
            .chain([Dpp::ROW_HALF_MIRROR, Dpp::ROW_MIRROR].map(Dpp::new));
        for (dpp, step) in within_rows.zip(0..lanes.ilog2()) {
            if config.abilities.dpp { self.with_dpp(dpp.control, ALL_ROWS) } else { self.with_partner(1 << step) }
        }
        if lanes == 64 && config.abilities.dpp_across_rows {
            return self.broadcast_rows();
        }
        if lanes >= 32 {
            if config.has(v_permlanex16_b32) { self.with_other_row(0) } else { self.with_partner(16) }
        }
        if lanes == 64 {
            self.with_lower_half();
        }
    }

    fn inclusive(&mut self) {
        let config = self.selector.config;
        if config.abilities.dpp {
            [1, 2, 4, 8].into_iter().for_each(|distance| self.with_dpp(Dpp::ROW_SHR + distance, ALL_ROWS));
            if config.abilities.dpp_across_rows {
                return self.broadcast_rows();
            }
            self.only_lanes([0xffff_0000; 2]);
            self.with_other_row(u32::MAX);
        } else {
            // The upper half of each run of lanes takes in the last lane of its lower half.
            for (step, upper) in
                [0xaaaa_aaaa, 0xcccc_cccc, 0xf0f0_f0f0, 0xff00_ff00, 0xffff_0000].into_iter().enumerate()
            {
                self.only_lanes([u32::MAX; 2]);
                let other = self.swizzled(swizzle::masks(!((2 << step) - 1), (1 << step) - 1, 0));
                self.only_lanes([upper; 2]);
                self.combine(other);
            }
        }
        if config.wave_size == 64 {
            self.only_lanes([0, u32::MAX]);
            self.with_lower_half();
        }
    }

    /// Gives each lane the value of the one below it.
    fn shift_up(&mut self) {
        let across_rows = self.selector.config.abilities.dpp_across_rows;
        let shifted = self.moved(if across_rows { Dpp::WAVE_SHR1 } else { Dpp::ROW_SHR + 1 }, ALL_ROWS);
        for lane in (16..u64::from(self.selector.config.wave_size)).step_by(16).filter(|_| !across_rows) {
            let carried = self.read_lane(lane - 1);
            self.selector.emit(v_writelane_b32, &[shifted], &[carried, Operand::Constant(lane), shifted]);
        }
        self.selector.emit(v_mov_b32, &[self.total], &[shifted]);
    }

    fn broadcast_rows(&mut self) {
        self.with_dpp(Dpp::ROW_BCAST15, 0b1010);
        self.with_dpp(Dpp::ROW_BCAST31, 0b1100);
    }

    fn dpp(control: u16, row_mask: u8) -> Modifiers {
        Modifiers { dpp: Some(Dpp { row_mask, bound_ctrl: false, ..Dpp::new(control) }), ..Modifiers::default() }
    }

    /// The totals of other lanes, and the identity in lanes that have no source.
    fn moved(&mut self, control: u16, row_mask: u8) -> Operand {
        let other = self.selector.whole_wave(1);
        self.selector.emit(v_mov_b32, &[other], &[self.identity]);
        self.selector.emit(v_mov_b32, &[other], &[self.total]).modifiers = Self::dpp(control, row_mask);
        other
    }

    fn with_dpp(&mut self, control: u16, row_mask: u8) {
        if self.opcode.format_on(self.selector.config.target) == Some(Format::Vop2) && self.opcode.results().len() == 1
        {
            self.selector.emit(self.opcode, &[self.total], &[self.total; 2]).modifiers = Self::dpp(control, row_mask);
        } else {
            let other = self.moved(control, row_mask);
            self.combine(other);
        }
    }

    fn swizzled(&mut self, pattern: u32) -> Operand {
        let other = self.selector.whole_wave(1);
        self.selector.swizzle(other, self.total, pattern);
        other
    }

    /// Takes in the lane whose number differs in these bits.
    fn with_partner(&mut self, bits: u32) {
        let other = self.swizzled(swizzle::xor(bits));
        self.combine(other);
    }

    /// Takes in a lane of the neighbouring row: `selectors` has four bits for each of eight lanes.
    fn with_other_row(&mut self, selectors: u32) {
        let (other, selectors) = (self.selector.whole_wave(1), Operand::Constant(selectors.into()));
        self.selector.emit(v_permlanex16_b32, &[other], &[self.total, selectors, selectors]).modifiers.opsel =
            FETCH_INACTIVE;
        self.combine(other);
    }

    fn with_lower_half(&mut self) {
        let lower = self.read_lane(31);
        self.combine(lower);
    }

    fn read_lane(&mut self, lane: u64) -> Operand {
        let value = self.selector.fresh(File::Scalar, 1);
        self.selector.emit(v_readlane_b32, &[value], &[self.total, Operand::Constant(lane)]);
        value
    }

    fn combine(&mut self, other: Operand) {
        let carry = (self.opcode.results().len() > 1).then(|| self.selector.fresh_mask());
        let results: SmallVec<[Operand; 2]> = std::iter::once(self.total).chain(carry).collect();
        self.selector.emit(self.opcode, &results, &[other, self.total]);
    }

    fn only_lanes(&mut self, halves: [u32; 2]) {
        let registers = [Fixed::ExecLow, Fixed::ExecHigh].into_iter().take(self.selector.config.mask_dwords());
        for (register, bits) in registers.zip(halves) {
            self.selector.emit(s_mov_b32, &[Operand::Fixed(register)], &[Operand::Constant(bits.into())]);
        }
    }
}
