//! Operations across lanes. What the hardware has no good way to do, `lower::lanes` has turned into loops.

use wavescope_ir::{Alu, Scan, Subgroup, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Dpp, Format, Modifiers, is_inline_constant};
use wavescope_source::Diagnostic;

use super::instructions::EXEC;
use super::{Selector, opcodes};
use crate::lower::identity;
use crate::mir::{File, Fixed, Operand, Order};

const ZERO: Operand = Operand::Constant(0);

impl Selector<'_> {
    pub(super) fn subgroup(&mut self, value: Value, operation: Subgroup) -> Result<(), Diagnostic> {
        let source = self.arg(value, 0);
        let is_wave64 = self.config.wave_size == 64;
        let result = match operation {
            Subgroup::Ballot => {
                let mask = self.new_mask(s_and_b64, &[source, EXEC]);
                let high = if is_wave64 { self.dword(mask, 1) } else { ZERO };
                self.settle(value, &[self.dword(mask, 0), high]);
                return Ok(());
            }
            Subgroup::CountBelow => {
                let halves = self.parts(self.body.args(value)[0]);
                let low = self.compute(v_mbcnt_lo_u32_b32, &[halves[0], ZERO]);
                if is_wave64 { self.compute(v_mbcnt_hi_u32_b32, &[halves[1], low]) } else { low }
            }
            Subgroup::Scan(alu, scan) => self.scan(value, alu, scan)?,
            _ if !self.is_in(source, File::Vector) => source,
            Subgroup::ReadFirst => self.uniform(source),
            Subgroup::ReadLane => self.compute(v_readlane_b32, &[source, self.arg(value, 1)]),
            Subgroup::Shuffle => self.shuffle(source, self.arg(value, 1)),
            Subgroup::ShuffleXor(bits) => self.shuffle_xor(source, bits),
            Subgroup::QuadPermute(pattern) => {
                let result = self.fresh(File::Vector, 1);
                self.permute_quad(result, source, pattern);
                result
            }
        };
        self.settle(value, &[result]);
        Ok(())
    }

    fn shuffle_xor(&mut self, source: Operand, bits: u8) -> Operand {
        let result = self.fresh(File::Vector, 1);
        if bits < 4 {
            self.permute_quad(result, source, 0b11_10_01_00 ^ (bits * 0b01_01_01_01));
        } else if bits < 16 && self.config.has(v_permlanex16_b32) {
            let dpp = Some(Dpp::new(Dpp::ROW_XMASK + u16::from(bits)));
            self.emit(v_mov_b32, &[result], &[source]).modifiers = Modifiers { dpp, ..Modifiers::default() };
        } else {
            self.emit(ds_swizzle_b32, &[result], &[source]).modifiers.offset = 0x1f | i32::from(bits) << 10;
        }
        result
    }

    /// Runs with every lane on. gfx10 goes through two VGPRs that the halves of a wave share.
    fn swap_halves(&mut self, result: Operand, source: Operand) {
        if self.config.has(v_permlane64_b32) {
            self.emit(v_permlane64_b32, &[result], &[source]);
            return;
        }
        self.program.uses_shared_vgprs = true;
        let [from_low, from_high] = [0, 1].map(|index| Operand::Fixed(Fixed::SharedVgpr(index)));
        self.emit(s_bfm_b64, &[EXEC], &[Operand::Constant(32), ZERO]);
        self.emit(v_mov_b32, &[from_low], &[source]);
        self.emit(s_not_b64, &[EXEC], &[EXEC]);
        self.emit(v_mov_b32, &[from_high], &[source]);
        self.emit(v_mov_b32, &[result], &[from_low]);
        self.emit(s_not_b64, &[EXEC], &[EXEC]);
        self.emit(v_mov_b32, &[result], &[from_high]);
        self.emit(s_mov_b64, &[EXEC], &[self.all_lanes()]);
    }

    fn shuffle(&mut self, source: Operand, lane: Operand) -> Operand {
        if !self.is_in(lane, File::Vector) {
            return self.compute(v_readlane_b32, &[source, lane]);
        }
        let address = self.compute(v_lshlrev_b32, &[Operand::Constant(2), lane]);
        let near = self.fresh(File::Vector, 1);
        self.emit(ds_bpermute_b32, &[near], &[address, source, Operand::Off]);
        if self.config.abilities.permute_lanes >= self.config.wave_size {
            return near;
        }
        // The permute stays within each half of the wave, so it is done again with the halves exchanged.
        let is_near = self.compute(v_cmp_gt_u32, &[Operand::Constant(32), lane]);
        let upper_half = self.dword(is_near, 1);
        self.emit(s_not_b32, &[upper_half], &[upper_half]);
        let (far, result) = (self.whole_wave(0), self.fresh(File::Vector, 1));
        self.bundle(Order::Free, |this| {
            let saved = this.new_mask(s_or_saveexec_b64, &[this.all_lanes()]);
            this.swap_halves(far, source);
            this.emit(ds_bpermute_b32, &[far], &[address, far, Operand::Off]);
            this.emit_mask(s_mov_b64, EXEC, &[saved]);
            this.emit(v_cndmask_b32, &[result], &[far, near, is_near]);
        });
        result
    }

    /// Runs with every lane on, the inactive ones holding the operation's identity.
    fn scan(&mut self, value: Value, alu: Alu, scan: Scan) -> Result<Operand, Diagnostic> {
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
            if config.abilities.dpp { self.with_dpp(dpp.control, 0xf) } else { self.with_swizzle(0x1f, 0, 1 << step) }
        }
        if lanes == 64 && config.abilities.dpp_across_rows {
            return self.broadcast_rows();
        }
        if lanes >= 32 {
            if config.has(v_permlanex16_b32) { self.with_other_row(0) } else { self.with_swizzle(0x1f, 0, 16) }
        }
        if lanes == 64 {
            self.with_lower_half();
        }
    }

    fn inclusive(&mut self) {
        let config = self.selector.config;
        if config.abilities.dpp {
            [1, 2, 4, 8].into_iter().for_each(|distance| self.with_dpp(Dpp::ROW_SHR + distance, 0xf));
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
                let other = self.swizzle(0x1f & !((2 << step) - 1), (1 << step) - 1, 0);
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
        let shifted = self.moved(if across_rows { Dpp::WAVE_SHR1 } else { Dpp::ROW_SHR + 1 }, 0xf);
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

    /// The totals of the lanes `((lane & and) | or) ^ xor` of each 32.
    fn swizzle(&mut self, and: i32, or: i32, xor: i32) -> Operand {
        let other = self.selector.whole_wave(1);
        self.selector.emit(ds_swizzle_b32, &[other], &[self.total]).modifiers.offset = and | or << 5 | xor << 10;
        other
    }

    fn with_swizzle(&mut self, and: i32, or: i32, xor: i32) {
        let other = self.swizzle(and, or, xor);
        self.combine(other);
    }

    /// Takes in a lane of the neighbouring row: `selectors` has four bits for each of eight lanes.
    fn with_other_row(&mut self, selectors: u32) {
        let (other, selectors) = (self.selector.whole_wave(1), Operand::Constant(selectors.into()));
        self.selector.emit(v_permlanex16_b32, &[other], &[self.total, selectors, selectors]).modifiers.opsel = 1;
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
        let results: smallvec::SmallVec<[Operand; 2]> = std::iter::once(self.total).chain(carry).collect();
        self.selector.emit(self.opcode, &results, &[other, self.total]);
    }

    fn only_lanes(&mut self, halves: [u32; 2]) {
        let registers = [Fixed::ExecLow, Fixed::ExecHigh].into_iter().take(self.selector.config.mask_dwords());
        for (register, bits) in registers.zip(halves) {
            self.selector.emit(s_mov_b32, &[Operand::Fixed(register)], &[Operand::Constant(bits.into())]);
        }
    }
}
