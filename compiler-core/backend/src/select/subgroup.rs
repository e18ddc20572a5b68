//! Operations that move values between lanes. What the hardware has no good way to do, `lower::lanes` has turned into
//! loops.

use wavescope_ir::{Subgroup, Value};
use wavescope_isa::Opcode::*;
use wavescope_isa::immediate::swizzle;
use wavescope_isa::{Dpp, Modifiers};
use wavescope_source::Diagnostic;

use super::Selector;
use super::instructions::EXEC;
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
            self.swizzle(result, source, swizzle::xor(bits.into()));
        }
        result
    }

    pub(super) fn swizzle(&mut self, result: Operand, source: Operand, pattern: u32) {
        self.emit(ds_swizzle_b32, &[result], &[source]).modifiers.offset = pattern as i32;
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
}
